// Day and night. Each branch on a mask only skips work that the mask would multiply by zero.
shader_type sky;
render_mode use_debanding;

// The sines of their radii.
const float SUN_SIZE = 0.016;
const float MOON_SIZE = 0.032;

uniform mat3 to_stars;
uniform vec3 sun;
uniform vec3 moon;
uniform vec3 zenith;
uniform vec3 horizon;
uniform vec3 glow;
uniform float night;
uniform float star_density;

float hash(ivec3 cell) {
	uvec3 parts = uvec3(cell) * uvec3(374761393u, 668265263u, 2246822519u);
	uint mixed = parts.x + parts.y + parts.z;
	mixed = (mixed ^ (mixed >> 15u)) * 1274126177u;
	return float((mixed ^ (mixed >> 16u)) & 65535u) / 65536.0;
}

float noise(vec3 point) {
	ivec3 cell = ivec3(floor(point));
	vec3 part = smoothstep(0.0, 1.0, fract(point));
	vec4 near = vec4(hash(cell), hash(cell + ivec3(1, 0, 0)), hash(cell + ivec3(0, 1, 0)), hash(cell + ivec3(1, 1, 0)));
	cell.z += 1;
	vec4 far = vec4(hash(cell), hash(cell + ivec3(1, 0, 0)), hash(cell + ivec3(0, 1, 0)), hash(cell + ivec3(1, 1, 0)));
	vec4 square = mix(near, far, part.z);
	vec2 line = mix(square.xy, square.zw, part.y);
	return mix(line.x, line.y, part.x);
}

float clouds(vec3 point) {
	return 0.5 * noise(point) + 0.28 * noise(point * 2.1) + 0.14 * noise(point * 4.3) + 0.08 * noise(point * 8.9);
}

// `on_face` is a point on a cube around the sky, and the face's number. A star never reaches beyond its own cell.
vec3 stars(vec3 on_face, float cells, float share, float brightness) {
	vec2 point = on_face.xy * cells;
	ivec3 cell = ivec3(ivec2(floor(point)), int(on_face.z + cells * 8.0));
	float star_mask = step(hash(cell), share * star_density);
	vec3 light = vec3(0.0);
	if (star_mask > 0.0) {
		vec2 centre = vec2(hash(cell + ivec3(0, 0, 7919)), hash(cell + ivec3(0, 0, 104729)));
		float kind = hash(cell + ivec3(0, 0, 15485));
		vec2 offset = fract(point) - 0.3 - 0.4 * centre;
		float width = min(0.0011 * cells, 0.16);
		float shape = exp(-dot(offset, offset) / (width * width)) * (1.0 - smoothstep(0.2, 0.3, length(offset)));
		vec3 tint = mix(vec3(1.0, 0.76, 0.55), vec3(0.68, 0.8, 1.0), fract(kind * 37.0));
		light = tint * (shape * brightness * (0.15 + kind * kind * kind) * star_mask);
	}
	return light;
}

vec3 night_sky(vec3 eye) {
	vec3 direction = to_stars * eye;
	vec3 size = abs(direction);
	float longest = max(size.x, max(size.y, size.z));
	vec3 turned = longest == size.x ? direction.yzx : (longest == size.y ? direction.zxy : direction);
	vec3 on_face = vec3(turned.xy / longest, (longest == size.x ? 0.0 : (longest == size.y ? 2.0 : 4.0)) + step(0.0, turned.z));

	float across = dot(direction, vec3(0.62, 0.18, 0.7637));
	float band_mask = 1.0 - smoothstep(0.0, 0.24, abs(across));
	vec3 light = stars(on_face, 24.0, 0.07, 3.0) + stars(on_face, 130.0, 0.025 + 0.1 * band_mask, 0.5);
	if (band_mask > 0.0) {
		float dust = clouds(direction * 9.0);
		float lane = smoothstep(0.0, 0.07, abs(across + 0.16 * (dust - 0.5)));
		light += mix(vec3(0.11, 0.12, 0.18), vec3(0.2, 0.17, 0.16), dust) * (dust * dust * (0.35 + 0.65 * lane) * band_mask);
	}

	vec3 offset = (eye - moon) / MOON_SIZE;
	float outward = dot(offset, offset);
	float moon_mask = 1.0 - smoothstep(0.9, 1.0, outward);
	if (moon_mask > 0.0) {
		vec3 normal = offset - moon * sqrt(max(1.0 - outward, 0.0));
		vec3 spot = to_stars * normal;
		float seas = smoothstep(0.38, 0.6, clouds(spot * 1.7 + 5.0));
		float rough = clouds(spot * 8.0);
		float lit = sqrt(max(dot(normal, sun), 0.002));
		light += (vec3(1.0, 0.97, 0.9) * ((0.42 + 0.5 * seas) * (0.7 + 0.6 * rough) * lit) - light) * moon_mask;
	}
	return light + vec3(0.05, 0.065, 0.1) / (1.0 + 0.4 * outward);
}

void sky() {
	float down = 1.0 - max(EYEDIR.y, 0.0);
	down *= down;
	float toward = max(dot(EYEDIR, sun), 0.0);
	float halo = toward * toward * toward;
	// The glow ends at the horizon, so that fog meets the sky there without a seam.
	float above = smoothstep(0.0, 0.06, EYEDIR.y);
	COLOR = mix(zenith, horizon, down * down) + glow * (halo * halo * down * above);
	if (AT_CUBEMAP_PASS) {
		// What lights the world. It is greyer than the sky, and never so dark that players cannot see.
		COLOR = mix(COLOR, horizon, 0.3) + vec3(0.04, 0.055, 0.09) * min(3.0 * night, 1.0);
	} else if (EYEDIR.y > 0.0) {
		float disc = 1.0 - smoothstep(0.85 * SUN_SIZE, SUN_SIZE, distance(EYEDIR, sun));
		COLOR += (glow + 0.15) * (30.0 * disc * smoothstep(0.0, 0.015, EYEDIR.y));
		if (night > 0.0) {
			COLOR += night_sky(EYEDIR) * (night * above);
		}
	}
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	// That renderer takes a sky's colour in sRGB.
	COLOR = max(1.055 * pow(COLOR, vec3(1.0 / 2.4)) - 0.055, 0.0);
#endif
}
