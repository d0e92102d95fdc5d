// The colours of a thin film, such as oil on water: Airy's sum of its inner reflections, over the visible spectrum.

// How much of a wave's amplitude a boundary reflects, for each of the two polarisations.
vec2 boundary(float index_above, float cos_above, float index_below, float cos_below) {
	vec2 above = vec2(index_above, index_below) * cos_above;
	vec2 below = vec2(index_below, index_above) * cos_below;
	return (above - below) / (above + below);
}

// The share of white light that is reflected, in linear RGB. `thickness` is in nanometres.
vec3 thin_film(float cos_view, float thickness, float film_index, float base_index) {
	const int BANDS = 16;
	float sin_squared = 1.0 - cos_view * cos_view;
	float cos_film = sqrt(1.0 - sin_squared / (film_index * film_index));
	float cos_base = sqrt(max(1.0 - sin_squared / (base_index * base_index), 1e-4));
	vec2 top = boundary(1.0, cos_view, film_index, cos_film);
	vec2 bottom = boundary(film_index, cos_film, base_index, cos_base);
	vec3 reflected = vec3(0.0);
	vec3 white = vec3(0.0);
	for (int band = 0; band < BANDS; band++) {
		float wavelength = mix(410.0, 680.0, float(band) / float(BANDS - 1));
		vec2 beat = 2.0 * top * bottom * cos(2.0 * TAU * film_index * thickness * cos_film / wavelength);
		vec2 airy = (top * top + bottom * bottom + beat) / (1.0 + top * top * bottom * bottom + beat);
		vec3 off_peak = (wavelength - vec3(610.0, 545.0, 455.0)) / vec3(36.0, 38.0, 32.0);
		vec3 response = exp(-off_peak * off_peak);
		reflected += response * 0.5 * (airy.x + airy.y);
		white += response;
	}
	return reflected / white;
}
