// A body of water's surface, from above and below. Its mesh is rings of ever coarser cells around the camera: each
// vertex holds its place in its ring as x and z, and the ring's number as y.
shader_type spatial;
render_mode cull_disabled, depth_draw_always;

#include "waves.gdshaderinc"
#include "water.gdshaderinc"
#include "iridescence.gdshaderinc"

// Cells from a ring's centre to its edge.
const float RING_CELLS = 48.0;

// Of the innermost ring.
uniform float cell_size;
uniform float ior;
uniform float refraction;
uniform bool reflections;
uniform float foam;
uniform float ripples;
uniform float roughness;
uniform float film;

varying vec2 origin;
varying flat mat4 view_to_water;

void vertex() {
	view_to_water = inverse(MODELVIEW_MATRIX);
	vec2 eye = clamp(view_to_water[3].xz, -half_size, half_size);
	float cell = cell_size * exp2(VERTEX.y);
	// A ring's inner edge follows the ring within it, whose outer cells melt into this one's.
	bool is_inner_edge = VERTEX.y > 0.5 && max(abs(VERTEX.x), abs(VERTEX.z)) < RING_CELLS / 2.0 + 0.5;
	float snap = is_inner_edge ? cell : 2.0 * cell;
	vec2 at = floor(eye / snap + 0.5) * snap + VERTEX.xz * cell;
	vec2 away = abs(at - eye);
	at -= mod(VERTEX.xz, 2.0) * cell * smoothstep(0.72, 0.95, max(away.x, away.y) / (RING_CELLS * cell));
	at = clamp(at, -half_size, half_size);
	Swell swell = swell_at(at, vec2(0.0), distance(at, eye) / RING_CELLS, 3);
	VERTEX = vec3(at.x, swell.height, at.y);
	origin = swell.origin;
}

vec2 ripple_slope(vec2 at, float blur) {
	vec2 slope = vec2(0.0);
	mat2 turn = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8));
	float size = 1.3;
	for (int octave = 0; octave < 4; octave++) {
		vec2 speed = vec2(float(octave / 2 + 1), float(octave % 2)) * (octave % 2 == 0 ? 1.0 : -1.0);
		slope += noise(turn * at / size + drift * speed).yz * turn * (1.0 - smoothstep(0.15, 0.7, blur / size));
		turn *= mat2(vec2(0.28, 0.96), vec2(-0.96, 0.28));
		size *= 0.47;
	}
	return slope * 0.035 * ripples;
}

vec2 project(vec3 point, mat4 projection) {
	vec4 clip = projection * vec4(point, 1.0);
	return clip.xy / clip.w * 0.5 + 0.5;
}

// What a ray meets on the screen, with how sure that is. Its length is added to `path`.
vec4 mirrored(vec3 from, vec3 way, mat4 projection, mat4 inverse_projection, inout float path) {
	float near = 0.0;
	float far = 0.08 - 0.01 * from.z;
	bool is_met = false;
	for (int pass = 0; pass < 22; pass++) {
		float reach = is_met ? (near + far) / 2.0 : far;
		vec3 point = from + way * reach;
		vec2 uv = project(point, projection);
		if (point.z > 0.0 || uv != clamp(uv, 0.0, 1.0)) {
			return vec4(0.0);
		}
		float behind = solid_at(uv, inverse_projection).z - point.z;
		if (behind > 0.0 && (is_met || behind < 1.5 * (far - near) + 0.2)) {
			is_met = true;
			far = reach;
		} else {
			near = reach;
			far *= is_met ? 1.0 : 1.45;
		}
		if (is_met && far - near < 0.02 * far) {
			break;
		}
	}
	vec2 uv = project(from + way * far, projection);
	path += far;
	vec2 margin = smoothstep(0.0, 0.08, min(uv, 1.0 - uv));
	return is_met ? vec4(seen_at(uv), margin.x * margin.y) : vec4(0.0);
}

// Lace that closes up as `cover` goes from 0 to 1.
float froth(vec2 at, float cover, float blur) {
	if (cover <= 0.0) {
		return 0.0;
	}
	vec3 swirl = noise(at * 1.1 + drift * vec2(1.0, 0.0));
	float holes = 0.65 * wall_distance(at * 3.0 + 0.3 * swirl.yz) + 0.45 * wall_distance(at.yx * 8.0);
	float lace = smoothstep(0.0, 0.3, cover * (0.75 + swirl.x) - holes);
	return mix(lace, min(cover * cover * 0.8, 1.0), smoothstep(0.02, 0.15, blur));
}

void fragment() {
	vec3 point = (view_to_water * vec4(VERTEX, 1.0)).xyz;
	float blur = length(fwidth(point.xz));
	// From below, the top of a far wave shows only through cracks of rounding.
	if (!is_in_outline(point.xz) || (FRONT_FACING && view_to_water[3].y < -4.0 * wave_states[0].x)) {
		discard;
	}
	// Only a camera among the waves has a waterline. No crest is four times the longest wave.
	if (abs(view_to_water[3].y) < 4.0 * wave_states[0].x + 0.5) {
		float depth = lens_depth((view_to_water * vec4(unproject(SCREEN_UV, 1.0, INV_PROJECTION_MATRIX), 1.0)).xyz);
		if (abs(depth) < WATERLINE || (depth > 0.0 && FRONT_FACING)) {
			discard;
		}
	}
	Swell swell = swell_at(point.xz, origin, blur, 1);
	vec2 rest = point.xz + swell.origin;
	vec2 slope = swell.slope + ripple_slope(rest, blur);
	mat3 to_view = transpose(mat3(view_to_water));
	vec3 up = to_view[1] * (FRONT_FACING ? 1.0 : -1.0);
	vec3 normal = normalize(to_view * vec3(-slope.x, 1.0, -slope.y)) * (FRONT_FACING ? 1.0 : -1.0);
	// The mesh is flat between its vertices. Each pixel's depth is that of the wave itself.
	float closing = dot(to_view * vec3(-swell.slope.x, 1.0, -swell.slope.y), VIEW);
	vec4 clip = PROJECTION_MATRIX * vec4(VERTEX + VIEW * (swell.height - point.y) * closing / max(closing * closing, 0.02), 1.0);
	DEPTH = clip.z / clip.w;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	DEPTH = DEPTH * 0.5 + 0.5;
#endif
	// A ripple that faces away would be hidden by the one before it.
	normal = normalize(normal + VIEW * max(0.03 - dot(normal, VIEW), 0.0));
	float cos_view = dot(normal, VIEW);

	vec3 solid = solid_at(SCREEN_UV, INV_PROJECTION_MATRIX);
	float path = distance(solid, VERTEX);
	float shallowness = point.y - (view_to_water * vec4(solid, 1.0)).y;
	vec3 bend = (up - normal) * (1.0 - 1.0 / ior) * refraction * min(path, 2.5) * 1.6;
	vec2 shift = project(VERTEX + bend, PROJECTION_MATRIX) - project(VERTEX, PROJECTION_MATRIX);
	shift *= min(1.0, 0.05 / max(length(shift), 1e-6));
	vec3 bent = solid_at(SCREEN_UV + shift * (1.0 + dispersion), INV_PROJECTION_MATRIX);
	// What stands in front of the water is not seen through it.
	shift *= float(bent.z < VERTEX.z);
	solid = solid_at(SCREEN_UV + shift, INV_PROJECTION_MATRIX);
	vec3 behind = vec3(
		seen_at(SCREEN_UV + shift * (1.0 - dispersion)).r,
		seen_at(SCREEN_UV + shift).g,
		seen_at(SCREEN_UV + shift * (1.0 + dispersion)).b
	);

	float surf = exp(-max(shallowness, 0.0) / (0.02 + 0.16 * foam)) * (0.85 + 0.25 * sin(TAU * drift + shallowness * 14.0));
	float cover = foam > 0.0 ? max(surf * min(foam + 0.3, 1.3) - 0.12, (swell.squeeze - 0.27) * 2.6 * foam) : 0.0;
	float white = froth(rest, FRONT_FACING ? cover : 0.0, blur);
	if (FRONT_FACING) {
		vec3 bed = (view_to_water * vec4(solid, 1.0)).xyz;
		// Light has also come down through the water to reach the bed.
		path = distance(solid, VERTEX) + 0.5 * max(point.y - bed.y, 0.0);
		float head_on = pow((ior - 1.0) / (ior + 1.0), 2.0);
		float fresnel = mix(head_on, 1.0, pow(1.0 - cos_view, 5.0));
		float edge = smoothstep(0.0, 0.03, path);
		// Crests are thin, and light shows through them.
		vec3 body = mix(color, tint * 0.5, clamp(swell.squeeze, 0.0, 0.5) * min(clarity, 1.0) * 0.6) * veiled(path);
		// Murky water is never evenly mixed.
		if (clarity < 0.5) {
			vec2 stirred = rest + 0.25 * noise(rest * 0.8).yz;
			float clouds = noise(stirred * 0.9).x + 0.6 * noise(stirred * 3.1).x + 0.5 * noise(rest * 23.0).x / (1.0 + 40.0 * blur);
			body *= exp(clouds * (1.3 - roughness));
		}
		ALBEDO = mix(body * (1.0 - fresnel), mix(vec3(0.9), tint * 1.6, step(clarity, 0.5)), white);
		EMISSION = behind * caustics(bed, blur) * transmitted(path) * (1.0 - fresnel * edge) * (1.0 - white);
		SPECULAR = sqrt(head_on / 0.16) * edge;
		ROUGHNESS = mix(roughness + 0.16 * smoothstep(0.05, 1.5, blur) * min(ripples, 1.0), 0.8, white);
		METALLIC = 0.0;
		if (film > 0.0) {
			vec2 swirled = rest * 0.6 + 0.45 * noise(rest * 0.5 + drift * vec2(0.0, 1.0)).yz;
			float thickness = 400.0 + 420.0 * noise(swirled).x + 110.0 * noise(swirled * 2.7).x;
			vec3 sheen = thin_film(cos_view, thickness, 1.5, ior);
			// As a metal's colour, it replaces the plain reflection. A real film is fainter than eyes remember it.
			METALLIC = film * edge * 0.7;
			ALBEDO = mix(ALBEDO, min(sheen * vec3(3.2, 2.6, 2.0), 1.0), film * edge * smoothstep(230.0, 400.0, thickness));
		}
		RADIANCE = vec4(0.0);
		if (reflections && roughness < 0.25) {
			vec3 way = reflect(-VIEW, normalize(mix(up, normal, 0.6)));
			RADIANCE = mirrored(VERTEX, way, PROJECTION_MATRIX, INV_PROJECTION_MATRIX, path);
		}
		NORMAL = normal;
	} else {
		// Past the critical angle, the surface mirrors the deep instead of showing the sky.
		float window = smoothstep(0.0, 0.25, 1.0 - ior * ior * (1.0 - cos_view * cos_view) + 0.08);
		path = length(VERTEX);
		float glint = 1.0 + 3.0 * (cos_view - dot(up, VIEW));
		vec3 way = reflect(-VIEW, normal);
		vec4 deep = reflections ? mirrored(VERTEX, way, PROJECTION_MATRIX, INV_PROJECTION_MATRIX, path) : vec4(0.0);
		vec3 shown = mix(deep.rgb * deep.a * transmitted(path), behind * transmitted(length(VERTEX)), window);
		float veil = mix(mix(glint, veiled(path), deep.a), veiled(length(VERTEX)), window);
		ALBEDO = color * veil * 1.15;
		EMISSION = shown;
		SPECULAR = 0.0;
		ROUGHNESS = 1.0;
		METALLIC = 0.0;
		RADIANCE = vec4(0.0);
		NORMAL = -up;
	}
	ALBEDO = for_output(max(ALBEDO, 0.0));
	EMISSION = for_output(max(EMISSION, 0.0));
}
