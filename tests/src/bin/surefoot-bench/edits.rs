//! Editing one brush, in small maps and in large ones.

use crate::godot::{self, number};
use crate::timing::verdict;
use anyhow::Result;
use serde_json::json;
use surefoot_tests::maps::town;

/// How many times the cost in the small map still counts as about the same.
const ABOUT: f64 = 1.5;
/// The sizes take turns, and the middle round counts, since a machine's speed drifts by more than that.
const ROUNDS: usize = 5;

pub fn run() -> Result<()> {
    let counts = [100, 10_000, 100_000];
    let measure = |count| godot::start("edits", "edits", &json!({ "text": town(count) }))?.result();
    let results = counts.repeat(ROUNDS).into_iter().map(measure).collect::<Result<Vec<_>>>()?;
    println!(
        "\nOne brush edited, through Godot (target: at 10,000 brushes the main thread pays about what it does at 100)"
    );
    println!("{:44}{}", "brushes", counts.map(|count| format!("{count:10}")).concat());
    for (key, title, is_judged) in [
        ("script", "a script's patch, µs", true),
        ("console", "the console's patch, µs", true),
        ("both", "adding or removing one, µs", true),
        ("edited_frame", "a patch and its whole frame, µs", true),
        ("frame", "a frame without one, µs", false),
        ("save", "taking in a save of the file, µs", false),
        ("on_disk", "from a patch to its version on disk, ms", false),
        ("followed", "from a save to the game, ms", false),
        ("load", "loading the map, ms", false),
    ] {
        let all = results.iter().map(|result| number(result, key)).collect::<Result<Vec<_>>>()?;
        let numbers = [0, 1, 2].map(|size| {
            let mut rounds = Vec::from_iter(all[size..].iter().step_by(counts.len()).copied());
            *rounds.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1
        });
        let met = if is_judged { verdict(numbers[1] <= ABOUT * numbers[0]) } else { "" };
        println!("{title:44}{}  {met}", String::from_iter(numbers.iter().map(|number| format!("{number:10.1}"))));
    }
    Ok(())
}
