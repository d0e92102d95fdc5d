//! The stages of `cargo xtask test`.

#[cfg(unix)]
mod agones;
#[cfg(unix)]
mod dedicated;
mod engine;
mod export;
mod source;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;

use crate::godot::Godot;
use crate::workspace::{self, Workspace};
use crate::{addon, project};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Stage {
    /// rustfmt, clippy and gdlint
    Lint,
    /// The Rust tests, and the determinism test again at another level of optimisation
    Rust,
    /// Godot's type check of the addon's and the demo's GDScript
    Types,
    /// The tests inside a headless Godot
    Godot,
    /// Matches between two Godot processes on loopback
    Processes,
    /// The tests that render, and the editor, on a virtual display
    Display,
    /// Games and servers exported for Linux, outside the checkout
    Export,
}

/// What the stages share. Each part is prepared for the first stage that needs it, and only tried once.
struct Run<'a> {
    workspace: &'a Workspace,
    filter: Option<&'a str>,
    godot: OnceCell<Result<Godot>>,
    test_project: OnceCell<Result<PathBuf>>,
}

impl Run<'_> {
    /// Godot, with the addon built for it to load.
    fn godot(&self) -> Result<&Godot> {
        prepared(&self.godot, || {
            let godot = Godot::find()?;
            addon::build(self.workspace)?;
            Ok(godot)
        })
    }

    fn test_project(&self) -> Result<&Path> {
        let project = prepared(&self.test_project, || {
            let godot = self.godot()?;
            let project = project::stage_tests(self.workspace)?;
            project::import(self.workspace, godot, &project)?;
            Ok(project)
        });
        project.map(PathBuf::as_path)
    }

    fn stage(&self, stage: Stage) -> Result<()> {
        match stage {
            Stage::Lint => source::lint(self.workspace),
            Stage::Rust => source::rust_tests(self.workspace),
            Stage::Types => source::types(self.workspace, self.godot()?),
            Stage::Godot => engine::headless(self),
            Stage::Processes => engine::processes(self),
            Stage::Display => engine::display(self),
            Stage::Export => export::play_exported(self),
        }
    }
}

fn prepared<T>(cell: &OnceCell<Result<T>>, prepare: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_init(prepare).as_ref().map_err(|error| anyhow!("{error:#}"))
}

/// Runs the chosen stages, or all if none is chosen. It goes on after a failure, so that one run shows them all.
pub fn run(workspace: &Workspace, chosen: &[Stage], filter: Option<&str>) -> Result<()> {
    let _lock = workspace::lock(&workspace.scratch())?;
    let run = Run { workspace, filter, godot: OnceCell::new(), test_project: OnceCell::new() };
    let (mut summary, mut failed) = (String::new(), Vec::new());
    for &stage in Stage::value_variants().iter().filter(|stage| chosen.is_empty() || chosen.contains(stage)) {
        let name = format!("{stage:?}").to_lowercase();
        println!("\n== {name} ==");
        let start = Instant::now();
        let outcome = run.stage(stage);
        let verdict = if outcome.is_ok() { "ok" } else { "FAILED" };
        summary += &format!("{name:<10} {verdict:<6} {:>5.0} s\n", start.elapsed().as_secs_f32());
        if let Err(error) = outcome {
            eprintln!("error: {error:#}");
            failed.push(name);
        }
    }
    print!("\n{summary}");
    ensure!(failed.is_empty(), "to repeat what failed: cargo xtask test {}", failed.join(" "));
    Ok(())
}
