//! Each feature through the interface that users call, at its usual size and at ten times that.

use crate::godot::{self, number};
use anyhow::{Context, Result};
use serde_json::json;

pub fn run() -> Result<()> {
    println!("\n{:56}{:>7}{:>10}{:>12}{:>8}", "Through each interface", "usual", "ms", "10 times", "growth");
    let editor = ["--editor", "--rendering-method", "gl_compatibility", "--audio-driver", "Dummy", "--", "--time-dock"];
    for file in ["levels", "scripts", "console", "network", "dock"] {
        let task = json!({ "file": file });
        let run =
            if file == "dock" { godot::launch(file, &task, &editor) } else { godot::start("interfaces", file, &task) };
        let rows = run?.result()?;
        for row in rows.as_array().context("the result is no list")? {
            let (title, count) = (row["title"].as_str().unwrap_or_default(), number(row, "count")?);
            let [usual, large]: [f64; 2] = serde_json::from_value(row["times"].clone())?;
            println!("{title:56}{count:7}{usual:10.2}{large:12.2}{:8.1}", large / usual);
        }
    }
    Ok(())
}
