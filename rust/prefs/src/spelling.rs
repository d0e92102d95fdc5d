//! Guesses what a mistyped name was meant to be.

/// The one of `names` that `typed` is most likely a slip for. A bare leaf finds its full name.
pub fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.6;
    const LONGEST_NAME_BYTES: usize = 128;
    let typed = typed.to_lowercase();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    names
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
