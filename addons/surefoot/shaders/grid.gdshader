// A measuring grid in world space: metre squares with quarter lines, tinted by the vertex colour (sRGB).
shader_type spatial;

uniform float roughness : hint_range(0.0, 1.0) = 0.85;
instance uniform bool half_lambert = false;

varying vec3 world_position;
varying flat vec3 world_normal;

void vertex() {
	world_position = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	world_normal = normalize(mat3(MODEL_MATRIX) * NORMAL);
}

// Lines of `width` cells at whole coordinates. They fade to their average where they would shimmer.
float lines(vec2 cells, float width) {
	vec2 pixel = fwidth(cells);
	vec2 drawn = max(vec2(width), pixel);
	vec2 to_line = abs(fract(cells + 0.5) - 0.5) * 2.0;
	vec2 cover = (1.0 - smoothstep(drawn - 1.5 * pixel, drawn + 1.5 * pixel, to_line)) * width / drawn;
	cover = mix(cover, vec2(width), clamp(pixel * 2.0 - 1.0, 0.0, 1.0));
	return max(cover.x, cover.y);
}

float checker(vec2 cells) {
	vec2 pixel = fwidth(cells) + 0.001;
	vec2 wave = 2.0 * (abs(fract((cells - 0.5 * pixel) * 0.5) - 0.5) - abs(fract((cells + 0.5 * pixel) * 0.5) - 0.5));
	return wave.x * wave.y / (pixel.x * pixel.y);
}

void fragment() {
	vec3 facing = abs(world_normal);
	vec2 metres = facing.y > 0.5 ? world_position.xz : (facing.x > facing.z ? world_position.zy : world_position.xy);
	// The Compatibility renderer takes ALBEDO in sRGB.
	vec3 tint = OUTPUT_IS_SRGB ? COLOR.rgb : pow(COLOR.rgb, vec3(2.2));
	float shade = 1.0 + 0.05 * checker(metres) - 0.14 * lines(metres * 4.0, 0.03) - 0.4 * lines(metres, 0.02);
	ALBEDO = tint * (OUTPUT_IS_SRGB ? pow(shade, 1.0 / 2.2) : shade);
	ROUGHNESS = roughness;
}

void light() {
	float facing = dot(NORMAL, LIGHT);
	float wrapped = 0.5 * facing + 0.5;
	float gloss = 2.0 / pow(max(ROUGHNESS, 0.1), 4.0);
	vec3 arriving = LIGHT_COLOR * ATTENUATION / PI;
	DIFFUSE_LIGHT += arriving * (half_lambert ? wrapped * wrapped : max(facing, 0.0));
	float highlight = pow(max(dot(NORMAL, normalize(LIGHT + VIEW)), 0.0), gloss) * (gloss + 8.0) / 8.0;
	SPECULAR_LIGHT += arriving * 0.04 * highlight * max(facing, 0.0) * SPECULAR_AMOUNT;
}
