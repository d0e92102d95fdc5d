// The view from inside a body of water, drawn over the screen wherever the lens is under its waves.
shader_type spatial;
render_mode cull_disabled, depth_test_disabled, depth_draw_never, shadows_disabled, fog_disabled, specular_disabled,
		skip_vertex_transform;

#include "waves.gdshaderinc"
#include "water.gdshaderinc"

// A camera between these heights may be in the water.
uniform vec2 span;

varying flat mat4 view_to_water;

void vertex() {
	view_to_water = inverse(MODELVIEW_MATRIX);
	vec3 eye = view_to_water[3].xyz;
	bool is_near = eye.y > span.x && eye.y < span.y && all(lessThan(abs(eye.xz), half_size + 1.0));
	POSITION = is_near ? vec4(VERTEX.xy, 0.5, 1.0) : vec4(0.0, 0.0, 0.0, 1.0);
	VERTEX = vec3(0.0, 0.0, -1.0);
}

void fragment() {
	vec3 lens = (view_to_water * vec4(unproject(SCREEN_UV, 1.0, INV_PROJECTION_MATRIX), 1.0)).xyz;
	float depth = lens_depth(lens);
	vec3 solid = (view_to_water * vec4(solid_at(SCREEN_UV, INV_PROJECTION_MATRIX), 1.0)).xyz;
	float blur = length(fwidth(solid));
	if (depth < -WATERLINE) {
		discard;
	}
	vec3 way = normalize(solid - lens);
	vec2 to_sides = (half_size - lens.xz * sign(way.xz)) / max(abs(way.xz), 1e-6);
	float path = min(distance(solid, lens), min(to_sides.x, to_sides.y));
	float below = max(-(lens.y + way.y * min(path, 3.0 * clarity)), 0.0);
	float rim = mix(0.45, 1.0, smoothstep(-WATERLINE, 2.0 * WATERLINE, depth));
	vec3 lit = seen_at(SCREEN_UV) * caustics(solid, min(blur, 1.0));
	EMISSION = for_output(max(lit * transmitted(path + 0.5 * below) * rim, 0.0));
	ALBEDO = for_output(color * veiled(path) * rim * 1.15 * mix(0.45, 1.0, exp(-0.6 * below / clarity)));
	NORMAL = normalize(transpose(mat3(view_to_water))[1]);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
}
