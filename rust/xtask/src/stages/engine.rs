//! The stages that run the Godot test project.

use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::Run;
use crate::display::VirtualDisplay;
use crate::files;
use crate::process::{self, Launch, Process};

const SUITE_TIMEOUT: Duration = Duration::from_secs(600);
const MATCH_TIMEOUT: Duration = Duration::from_secs(90);
/// Every refusal past a limit has to fit in this.
const MEMORY_CAP_BYTES: u64 = 2 << 30;

fn launch(run: &Run) -> Result<Launch> {
    Ok(Launch::godot(run.godot()?, run.test_project()?))
}

pub fn headless(run: &Run) -> Result<()> {
    let launch = launch(run)?.args(["--headless", "--fixed-fps", "60", "--script", "res://run.gd", "--"]);
    suite(run, "godot", launch.clone())?;
    let limits = launch.clone().args(["--suite", "limits"]);
    let cap = format!("--data={MEMORY_CAP_BYTES}");
    suite(run, "limits", if cfg!(target_os = "linux") { limits.under("prlimit", cap)? } else { limits })?;
    // A mover is another kind of body there.
    let on_jolt = launch.env(vec![("GODOT_EDITOR_CUSTOM_FEATURES", Some("jolt".into()))]);
    suite(run, "godot-jolt", on_jolt.args(["--filter", "areas_and_rays"]))
}

pub fn display(run: &Run) -> Result<()> {
    // Compiling shaders keeps only one core busy. Two at once need a display each, for the mouse.
    let at_once = if cfg!(target_os = "linux") { 2 } else { 1 };
    let displays = [VirtualDisplay::start()?, VirtualDisplay::start()?];
    for renderers in ["forward_plus", "mobile", "gl_compatibility"].chunks(at_once) {
        let start = |(renderer, display): (&&str, &VirtualDisplay)| {
            let launch = display.attach(run.godot()?, launch(run)?)?.args(["--rendering-method", renderer]);
            let launch = launch.args(["--script", "res://run.gd", "--", "--suite", "display"]);
            start_suite(run, &format!("display-{renderer}"), launch)
        };
        let started = renderers.iter().zip(&displays).map(start).collect::<Result<Vec<_>>>()?;
        process::finish_all(started)?.iter().try_for_each(|log| judge(run, log))?;
    }
    let launch = displays[0].attach(run.godot()?, launch(run)?)?;
    avatar_trio(run, &launch)?;
    // The test project's own plugin drives the editor, and quits it.
    suite(run, "editor", launch.args(["--editor", "--rendering-method", "gl_compatibility", "--", "--drive-editor"]))
}

/// One process uploads an avatar, and two others draw it.
fn avatar_trio(run: &Run, launch: &Launch) -> Result<()> {
    let port = process::free_udp_port()?;
    let start = |role: &str, options: &[&str]| {
        let launch =
            launch.clone().args(options).args(["--script", "res://processes/avatar_trio.gd", "--", role, &port]);
        launch.start(run.workspace, &format!("avatar-{role}"), MATCH_TIMEOUT)
    };
    let window = ["--rendering-method", "gl_compatibility", "--resolution", "480x360"];
    let host = start("host", &window)?;
    host.wait_for("LISTENING")?;
    process::finish_all([start("viewer", &window)?, start("uploader", &["--headless"])?, host])?;
    println!("avatar_trio: ok");
    Ok(())
}

pub fn processes(run: &Run) -> Result<()> {
    let scripts = files::list(&run.test_project()?.join("processes"))?;
    let names = scripts.iter().map(|script| files::with_slashes(script));
    let matches: Vec<_> = names.filter(|name| name.ends_with("_match.gd") && !name.contains('/')).collect();
    ensure!(!matches.is_empty(), "tests/godot/processes holds no *_match.gd");
    for script in matches {
        let (name, port) = (script.trim_end_matches(".gd"), process::free_udp_port()?);
        let peer = launch(run)?.args(["--headless", "--script", &format!("res://processes/{script}"), "--"]);
        let start = |role: &str| {
            peer.clone().args([role, &port]).start(run.workspace, &format!("{name}-{role}"), MATCH_TIMEOUT)
        };
        let host = start("host")?;
        host.wait_for("LISTENING")?;
        process::finish_all([start("client")?, host])?;
        println!("{name}: ok");
    }
    Ok(())
}

fn suite(run: &Run, name: &str, launch: Launch) -> Result<()> {
    judge(run, &start_suite(run, name, launch)?.finish()?)
}

fn start_suite(run: &Run, name: &str, launch: Launch) -> Result<Process> {
    let filter = run.filter.into_iter().flat_map(|text| ["--filter", text]);
    launch.args(filter).start(run.workspace, name, SUITE_TIMEOUT)
}

fn judge(run: &Run, log: &str) -> Result<()> {
    // A runner that quits early, or finds no tests, exits with 0 too.
    let (passed, failed) = log.lines().rev().find_map(totals).context("the test runner printed no totals")?;
    println!("{passed} passed, {failed} failed");
    ensure!(failed == 0, "{failed} tests failed");
    ensure!(passed > 0 || run.filter.is_some(), "the test runner found no tests");
    Ok(())
}

fn totals(line: &str) -> Option<(u32, u32)> {
    let (passed, rest) = line.trim().split_once(" passed, ")?;
    Some((passed.parse().ok()?, rest.split_once(" failed")?.0.parse().ok()?))
}
