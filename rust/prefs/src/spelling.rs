//! Guesses what a mistyped name was meant to be.

/// The one of `names` that `typed` is most likely a slip for. A bare leaf finds its full name.
pub fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.6;
    /// A map may have this many faults too, each of which asks.
    const MOST_NAMES: usize = 1000;
    const LONGEST_NAME_BYTES: usize = 128;
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let lengths = [&*typed, name].map(|text| text.chars().count());
        let likeness_after = |edits: usize| 1.0 - edits as f64 / lengths[0].max(lengths[1]).max(1) as f64;
        let at_best = likeness_after(lengths[0].abs_diff(lengths[1]));
        if at_best < LEAST_LIKENESS { 0.0 } else { likeness_after(strsim::osa_distance(&typed, &name.to_lowercase())) }
    };
    names
        .take(MOST_NAMES)
        .take_while(|_| typed.len() <= LONGEST_NAME_BYTES)
        .map(|name| (likeness(name).max(name.rsplit('.').next().map_or(0.0, likeness)), name))
        .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// `; did you mean NAME?` for the end of an error, or nothing if none of `names` is near.
pub fn did_you_mean<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> String {
    nearest(typed, names).map(|name| format!("; did you mean {name}?")).unwrap_or_default()
}
