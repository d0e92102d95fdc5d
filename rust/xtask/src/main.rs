//! `cargo xtask`: plays, tests, benchmarks, packages and exports Surefoot on a machine that has only Rust.

mod addon;
mod bots;
mod display;
mod export;
mod files;
mod godot;
mod licences;
mod log;
mod process;
mod project;
mod stages;
mod tools;
mod workspace;

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Parser;

use crate::bots::Match;
use crate::display::VirtualDisplay;
use crate::godot::Godot;
use crate::process::Launch;
use crate::stages::Stage;
use crate::workspace::Workspace;

/// Nobody can close a window on a virtual display.
const UNSEEN_WINDOW_TIMEOUT: Duration = Duration::from_secs(600);

/// Builds, plays and tests Surefoot. Godot and the other tools are fetched when first needed.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Open the demo or, without a display, have a host and two bots play it
    Play {
        /// Run the bots even if there is a display
        #[arg(long)]
        headless: bool,
    },
    /// Run the lints and tests
    Test {
        /// The stages to run [default: all]
        #[arg(value_name = "STAGE")]
        stages: Vec<Stage>,
        /// Run only the tests of the `godot` and `display` stages that match TEXT
        #[arg(long, value_name = "TEXT")]
        filter: Option<String>,
    },
    /// Run the benchmarks
    Bench {
        /// Run only the benchmarks that match
        filter: Option<String>,
    },
    /// Write the addon to target/package/surefoot.zip
    Package {
        /// Build nothing, and take the libraries that are in addons/surefoot/bin
        #[arg(long)]
        prebuilt: bool,
    },
    /// Export the demo and its dedicated server for this system, to target/export
    Export,
    /// Build, stage the demo, and run Godot with the arguments after `--`
    Godot {
        /// Run on a virtual display, with the software GPU
        #[arg(long)]
        display: bool,
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Result<()> {
    let workspace = Workspace::locate()?;
    match command {
        Command::Play { headless } => play(&workspace, headless),
        Command::Test { stages, filter } => stages::run(&workspace, &stages, filter.as_deref()),
        Command::Bench { filter } => bench(&workspace, filter),
        Command::Package { prebuilt } => package(&workspace, prebuilt),
        Command::Export => export(&workspace),
        Command::Godot { display, arguments } => run_godot(&workspace, display, arguments),
    }
}

fn play(workspace: &Workspace, headless: bool) -> Result<()> {
    let godot = Godot::find()?;
    addon::build(workspace)?;
    let demo = project::stage_demo(workspace)?;
    let imported = project::import(workspace, &godot, &demo);
    let game = Launch::godot(&godot, &demo);
    if headless || !display::has_desktop() {
        imported?;
        return Match { label: "play", seconds: 10, least_distance: 5.0 }.play(workspace, &game);
    }
    // A complaint about this machine is no reason to keep someone from playing.
    warn_of(imported);
    game.env(godot.best_gpu()).command().run().context("the demo failed")?;
    Ok(())
}

fn bench(workspace: &Workspace, filter: Option<String>) -> Result<()> {
    let _lock = workspace::lock(&workspace.scratch())?;
    let godot = Godot::find()?;
    addon::build(workspace)?;
    let project = project::stage_tests(workspace)?;
    project::import(workspace, &godot, &project)?;
    let program = workspace.target.join(addon::profile()).join(format!("surefoot-bench{EXE_SUFFIX}"));
    let peers = vec![("SUREFOOT_GODOT", Some((&godot.program).into())), ("SUREFOOT_PROJECT", Some(project.into()))];
    let display = VirtualDisplay::start()?;
    let launch = display.lend(&godot, Launch::new(&program).args(filter).env(peers))?.isolated(workspace, "bench")?;
    launch.dir(&workspace.root).command().run().context("the benchmarks failed")?;
    Ok(())
}

fn package(workspace: &Workspace, prebuilt: bool) -> Result<()> {
    if !prebuilt {
        addon::build(workspace)?;
    }
    println!("{}", addon::package(workspace)?.display());
    Ok(())
}

fn export(workspace: &Workspace) -> Result<()> {
    let _lock = workspace::lock(&workspace.scratch())?;
    let godot = Godot::find()?;
    addon::build(workspace)?;
    let demo = export::demo(workspace, &godot, &workspace.target.join("export"))?;
    println!("{}\n{}", demo.game.display(), demo.server.display());
    Ok(())
}

fn run_godot(workspace: &Workspace, virtual_display: bool, arguments: Vec<OsString>) -> Result<()> {
    let godot = Godot::find()?;
    addon::build(workspace)?;
    // A demo that doesn't import is a good reason to open the editor.
    warn_of(project::import(workspace, &godot, &project::stage_demo(workspace)?));
    let launch = Launch::new(&godot.program);
    if !virtual_display {
        launch.env(godot.best_gpu()).args(arguments).command().run().context("Godot failed")?;
        return Ok(());
    }
    let display = VirtualDisplay::start()?;
    let launch = display.attach(&godot, launch)?.args(arguments).isolated(workspace, "virtual-display")?;
    let running = launch.command().start()?;
    if running.wait_timeout(UNSEEN_WINDOW_TIMEOUT).context("Godot failed")?.is_none() {
        running.kill()?;
        bail!("Godot was still running after {} s", UNSEEN_WINDOW_TIMEOUT.as_secs());
    }
    Ok(())
}

fn warn_of(outcome: Result<()>) {
    if let Err(error) = outcome {
        eprintln!("warning: {error:#}");
    }
}
