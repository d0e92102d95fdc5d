// Planks in a frame, for a prop that the game has no node for.
shader_type spatial;

uniform vec3 color : source_color;

varying vec3 point;
varying flat vec3 facing;
uniform vec3 half_size;

void vertex() {
	point = VERTEX;
	facing = abs(NORMAL);
}

void fragment() {
	vec2 at = facing.y > 0.5 ? point.xz : (facing.x > 0.5 ? point.zy : point.xy);
	vec2 extent = facing.y > 0.5 ? half_size.xz : (facing.x > 0.5 ? half_size.zy : half_size.xy);
	float board = min(0.22 * min(extent.x, extent.y), 0.12);
	vec2 inset = extent - abs(at);
	float past_frame = min(inset.x, inset.y) - board;
	float blur = length(fwidth(at)) + 0.06 * board;
	float planks = at.y / (1.8 * board);
	float to_gap = min(abs(fract(planks + 0.5) - 0.5) * 1.8 * board, abs(past_frame));
	float shade = past_frame < 0.0 ? 0.72 : 0.92 + 0.08 * sin(floor(planks) * 12.0);
	shade *= mix(0.55, 1.0, smoothstep(0.0, blur, past_frame < 0.0 ? -past_frame : to_gap));
	ALBEDO = color * shade;
	ROUGHNESS = 0.8;
}
