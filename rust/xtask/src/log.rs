//! Finds trouble in Godot's output. Godot exits with 0 after most errors, so its exit code is not enough.

/// The colons and phrases keep a test named after an error or a leak from counting as one.
const MARKERS: &[&str] = &[
    "ERROR:",
    "WARNING:",
    "panicked at",
    "[panic",
    "handle_crash:",
    "Leaked instance",
    "leaked at exit",
    "were leaked",
    "was leaked",
    "still in use at exit",
    "Orphan StringName",
];

/// Whole lines that come from the test machine and not from the project.
const UNAVOIDABLE: &[&str] = &[
    // The Compatibility renderer, on the software GPU.
    "WARNING: Could not set V-Sync mode, as changing V-Sync mode is not supported by the graphics driver.",
];

fn is_unavoidable(line: &str) -> bool {
    // Debian's release template says this when it frees any container, in a project without Surefoot too. Only a
    // release build leaves the callable unnamed.
    let is_template_fault = line.starts_with("ERROR: Attempt to disconnect a nonexistent connection")
        && ["'size_flags_changed'", "'visibility_changed'"]
            .iter()
            .any(|signal| line.ends_with(&format!("{signal}, callable: ''.")));
    is_template_fault || UNAVOIDABLE.contains(&line)
}

/// The lines that should fail a run. `EXPECT: text` excuses one later line that contains the text.
pub fn problems(log: &str) -> Vec<String> {
    let mut expected: Vec<&str> = Vec::new();
    let mut problems = Vec::new();
    for line in log.lines().map(str::trim) {
        if let Some(text) = line.strip_prefix("EXPECT:") {
            expected.push(text.trim());
        } else if MARKERS.iter().any(|marker| line.contains(marker)) && !is_unavoidable(line) {
            // The longest match is spent first, which leaves a vaguer one for a line that only it can excuse.
            let matches = expected.iter().enumerate().filter(|(_, text)| !text.is_empty() && line.contains(**text));
            match matches.max_by_key(|(_, text)| text.len()) {
                Some((index, _)) => drop(expected.remove(index)),
                None => problems.push(line.to_owned()),
            }
        }
    }
    problems.extend(expected.iter().map(|text| format!("expected an error or warning containing \"{text}\"")));
    problems
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_warnings_panics_and_leaks_are_problems() {
        for line in [
            "ERROR: Condition \"!p_node\" is true.",
            "SCRIPT ERROR: Parse Error: Expected expression.",
            "SHADER ERROR: Unknown identifier.",
            "WARNING: ObjectDB instances leaked at exit (run with --verbose for details).",
            "thread '<unnamed>' panicked at src/lib.rs:1:1:",
            "Leaked instance: Node:1234 - Node path:",
            "handle_crash: Program crashed with signal 11",
        ] {
            assert_eq!(problems(&format!("before\r\n{line}\r\n   at: somewhere\r\n")), [line]);
        }
    }

    #[test]
    fn ordinary_output_is_clean() {
        assert!(problems("Godot Engine v4.6\nok test_error_does_not_panic_or_leak\n3 passed, 0 failed\n").is_empty());
    }

    #[test]
    fn an_expectation_excuses_exactly_one_later_line() {
        assert!(problems("EXPECT: bad shape\nWARNING: a bad shape here").is_empty());
        assert_eq!(problems("EXPECT: bad\nERROR: bad 1\nERROR: bad 2"), ["ERROR: bad 2"]);
        assert_eq!(problems("ERROR: bad\nEXPECT: bad").len(), 2);
        assert_eq!(problems("EXPECT: bad\nERROR: other\nERROR: bad"), ["ERROR: other"]);
    }

    #[test]
    fn an_unmet_expectation_is_a_problem() {
        assert_eq!(problems("EXPECT: bad\nbad, but not an error"), ["expected an error or warning containing \"bad\""]);
    }

    #[test]
    fn an_expectation_may_quote_a_marker_but_not_be_empty() {
        assert!(problems("EXPECT: ERROR: bad\nERROR: bad").is_empty());
        assert_eq!(problems("EXPECT:\nERROR: bad").len(), 2);
    }

    #[test]
    fn overlapping_expectations_are_all_met() {
        assert!(problems("EXPECT: bad\nEXPECT: bad map\nERROR: bad map\nERROR: bad shape").is_empty());
    }
}
