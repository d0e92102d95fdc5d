//! Exports for Linux into a folder outside the checkout, and runs the results.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::Run;
use crate::bots::Match;
use crate::process::Launch;
use crate::{export, project};

pub fn play_exported(run: &Run) -> Result<()> {
    if !cfg!(target_os = "linux") {
        println!("This stage doesn't apply here: it runs a Linux export.");
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let demo = export::demo(run.workspace, run.godot()?, folder.path())?;
    let game = Launch::new(&demo.game).dir(folder.path());
    #[cfg(unix)]
    super::dedicated::serve(run.workspace, &Launch::new(&demo.server).dir(folder.path()), &game)?;
    Match { label: "export", seconds: 3, least_distance: 2.0 }.play(run.workspace, &game)?;

    let project = folder.path().join("project");
    project::stage_with_package(run.workspace, "stripped", &project)?;
    fs::copy(run.workspace.root.join("tests/godot/models/deck.gltf"), project.join("deck.gltf"))?;
    project::import(run.workspace, run.godot()?, &project)?;
    strip_visuals(run, &project, &folder.path().join("stripped"))?;
    break_the_map(run, &project, &folder.path().join("broken"))?;
    lack_the_library(run, &project, &folder.path().join("foreign"))
}

/// The project checks its own collision and water.
fn strip_visuals(run: &Run, project: &Path, folder: &Path) -> Result<()> {
    let server = folder.join("server");
    export::for_this_machine(run.workspace, run.godot()?, project, "Server", &server)?;
    let launch = Launch::new(&server).dir(folder);
    let log = launch.start(run.workspace, "stripped", Duration::from_secs(40))?.finish()?;
    ensure!(log.contains("ALL AS BUILT"), "the stripped server said: {log}");
    println!("stripped server: ok");
    Ok(())
}

/// Neither an export nor a server goes on without its map.
fn break_the_map(run: &Run, project: &Path, folder: &Path) -> Result<()> {
    let (map, server) = (project.join("maps/tower.ron"), folder.join("server"));
    let whole = fs::read(&map)?;
    let faults = [("Map(version: 1, models: [(path: \"gone.glb\")])", "gone.glb"), ("Map(version: 1,\n[", ".ron:2:")];
    for (text, cause) in faults {
        fs::write(&map, text)?;
        let log = export::start(run.workspace, run.godot()?, project, "Server", &server)?.fail()?;
        ensure!(log.contains(cause), "the export said: {log}");
    }
    let options = ["--headless", "--server", "served.tscn", "--", "+server.bind", "127.0.0.1", "+server.port", "0"];
    let served = Launch::godot(run.godot()?, project).args(options);
    let log = served.start(run.workspace, "broken-map", Duration::from_secs(20))?.fail()?;
    ensure!(log.lines().any(|line| line.starts_with('{') && line.contains("tower.ron:2:")), "the server said: {log}");
    fs::write(&map, whole)?;
    println!("a broken map: refused");
    Ok(())
}

fn lack_the_library(run: &Run, project: &Path, folder: &Path) -> Result<()> {
    // Godot reads only a template's magic number and its machine, here RISC-V.
    let template = project.with_file_name("template");
    fs::write(&template, [b"\x7fELF".as_slice(), &[0; 14], &[0xf3, 0]].concat())?;
    export::use_template(project, "Server", &template, "rv64")?;
    let log = export::start(run.workspace, run.godot()?, project, "Server", &folder.join("server"))?.fail()?;
    ensure!(log.contains("no library for Linux rv64"), "the export said: {log}");
    println!("export without the library: refused");
    Ok(())
}
