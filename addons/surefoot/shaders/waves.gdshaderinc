// The waves that the simulation uses, in the axes of one body of water, whose surface rests at height 0.

const int WAVES = 6;

// Turns per metre along x and z, then the sideways sway in metres.
uniform vec4 wave_shapes[WAVES];
// The amplitude in metres, and the phase at the origin in turns. The phase is worked out in double precision.
uniform vec2 wave_states[WAVES];

struct Swell {
	float height;
	vec2 slope;
	// How tightly the water is bunched: 0 at rest, and toward 1 on a sharp crest.
	float squeeze;
	// From the point to where the water now over it rests.
	vec2 origin;
};

// Waves move water sideways, so each of `steps` gets closer to which water is over `at`, from the guess `origin`.
// Waves too short to be drawn with samples `spacing` metres apart fade out.
Swell swell_at(vec2 at, vec2 origin, float spacing, int steps) {
	Swell swell = Swell(0.0, vec2(0.0), 0.0, origin);
	for (int pass = 0; pass < steps; pass++) {
		vec2 miss = swell.origin;
		mat2 stretch = mat2(1.0);
		vec2 gradient = vec2(0.0);
		float height = 0.0;
		for (int index = 0; index < WAVES; index++) {
			vec2 number = wave_shapes[index].xy;
			float share = 1.0 - smoothstep(0.25, 0.5, spacing * length(number));
			float angle = TAU * fract(dot(number, at + swell.origin) + wave_states[index].y);
			vec2 turn = share * vec2(sin(angle), cos(angle));
			vec2 sway = wave_shapes[index].zw;
			miss += sway * turn.y;
			stretch -= outerProduct(sway, number) * (turn.x * TAU);
			height += wave_states[index].x * turn.x;
			gradient += number * (wave_states[index].x * turn.y * TAU);
		}
		mat2 unstretch = inverse(stretch);
		vec2 move = unstretch * miss;
		swell = Swell(height - dot(gradient, move), unstretch * gradient, 1.0 - determinant(stretch), swell.origin - move);
	}
	return swell;
}
