// What the surface and the view under water share. Colours are linear, and lengths in metres.

uniform sampler2D screen : hint_screen_texture, repeat_disable, filter_linear;
uniform sampler2D depths : hint_depth_texture, repeat_disable, filter_nearest;

uniform vec2 half_size;
// Where the water is within its rectangle.
uniform sampler2D outline : hint_default_white, repeat_disable, filter_linear;
uniform vec3 color;
uniform vec3 tint;
uniform float clarity;
uniform float caustic_strength;
uniform float dispersion;
// Runs from 0 to NOISE_PERIOD and starts again, which no pattern shows.
uniform float drift;

const float NOISE_PERIOD = 256.0;
// The surface's mesh is true to within this at the lens, and a line this thick hides the difference.
const float WATERLINE = 0.001;

// The Compatibility renderer keeps sRGB on the screen, and takes it from a shader.
vec3 seen_at(vec2 uv) {
	vec3 seen = max(textureLod(screen, uv, 0.0).rgb, 0.0);
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	seen = pow(seen, vec3(2.2));
#endif
	return seen;
}

vec3 for_output(vec3 linear) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	linear = pow(linear, vec3(1.0 / 2.2));
#endif
	return linear;
}

// In view space. A depth of 1 is the lens.
vec3 unproject(vec2 uv, float depth, mat4 inverse_projection) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 point = inverse_projection * vec4(uv * 2.0 - 1.0, depth, 1.0);
	return point.xyz / point.w;
}

vec3 solid_at(vec2 uv, mat4 inverse_projection) {
	return unproject(uv, max(textureLod(depths, uv, 0.0).r, 1e-6), inverse_projection);
}

bool is_in_outline(vec2 at) {
	return textureLod(outline, at / half_size * 0.5 + 0.5, 0.0).r > 0.05;
}

// How far under the waves a point on the lens is. It is negative above them, or beside the water.
float lens_depth(vec3 lens) {
	bool is_over = all(lessThan(abs(lens.xz), half_size)) && is_in_outline(lens.xz);
	return is_over ? swell_at(lens.xz, vec2(0.0), 0.0, 3).height - lens.y : -1.0;
}

// The share of light that gets through `path` of water, and the share that the water's own colour replaces.
vec3 transmitted(float path) {
	return pow(max(tint, 1e-4), vec3(path / clarity)) * exp(-0.2 * path / clarity);
}

float veiled(float path) {
	return 1.0 - exp(-0.55 * path / clarity);
}

vec2 random(vec2 cell) {
	uvec2 bits = uvec2(mod(cell, NOISE_PERIOD)) * uvec2(2654435761u, 2246822519u);
	uint mixed = bits.x ^ bits.y;
	mixed = (mixed ^ (mixed >> 15u)) * 3266489917u;
	mixed ^= mixed >> 13u;
	return vec2(uvec2(mixed >> 16u, mixed & 65535u)) / 65535.0;
}

// Smooth noise from about -0.5 to 0.5, and its slope.
vec3 noise(vec2 at) {
	vec2 cell = floor(at);
	vec2 inside = at - cell;
	vec3 sum = vec3(0.0);
	for (int index = 0; index < 4; index++) {
		vec2 corner = vec2(float(index & 1), float(index >> 1));
		vec2 offset = inside - corner;
		vec2 lean = random(cell + corner) * 2.0 - 1.0;
		float reach = max(1.0 - dot(offset, offset), 0.0);
		float rise = dot(lean, offset);
		sum += reach * reach * vec3(reach * rise, reach * lean - 6.0 * rise * offset);
	}
	return sum * 1.5;
}

// How far a point is from the nearest wall between cells whose centres wander.
float wall_distance(vec2 at) {
	vec2 cell = floor(at);
	vec2 nearest = vec2(9.0);
	for (int index = 0; index < 9; index++) {
		vec2 other = cell + vec2(float(index % 3 - 1), float(index / 3 - 1));
		float away = length(other + 0.5 + 0.4 * sin(TAU * (random(other) + drift)) - at);
		nearest = vec2(min(nearest.x, away), max(nearest.x, min(nearest.y, away)));
	}
	return nearest.y - nearest.x;
}

// What the net of light on a submerged point multiplies it by. `blur` is the size of a pixel there.
vec3 caustics(vec3 point, float blur) {
	float strength = caustic_strength * smoothstep(0.0, 0.4, -point.y) * exp(0.12 * point.y) / (1.0 + blur * 14.0);
	if (strength < 0.01) {
		return vec3(1.0);
	}
	vec2 at = (point.xz + point.y * vec2(0.45, 0.3)) * 1.5;
	at += 0.3 * noise(at * 0.7 + drift).yz;
	vec3 width = (0.11 + blur * 2.0) * (1.0 + dispersion * vec3(1.2, 0.0, -1.2));
	vec3 coarse = exp(-wall_distance(at) / width);
	vec3 fine = exp(-wall_distance(at.yx * 1.6 + 40.0) / width);
	return 1.0 + strength * (0.9 * coarse + 0.45 * fine + 1.6 * coarse * fine - 0.3);
}
