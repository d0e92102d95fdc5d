//! The stages that check source code, and the Rust tests.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::godot::Godot;
use crate::process::Launch;
use crate::workspace::Workspace;
use crate::{addon, files, project, tools};

/// Godot exempts `res://addons` from warnings unless told otherwise, even from those that are set to be errors.
const STRICT_TYPES: &str = "[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/directory_rules={}
";
const OUTSIDE_CORE: [&str; 4] = ["--exclude", "surefoot-godot", "--exclude", "surefoot-xtask"];
const TYPE_CHECKER: &str = include_str!("check_types.gd");

pub fn lint(workspace: &Workspace) -> Result<()> {
    tools::rust_components(workspace)?;
    let checks = [
        ("rustfmt", workspace.cargo(&["fmt", "--all", "--check"])),
        ("clippy", workspace.cargo(&["clippy", "--workspace", "--all-targets", "--", "-D", "warnings"])),
        ("gdlint", duct::cmd(tools::gdlint()?, our_scripts(workspace)?).dir(&workspace.root)),
    ];
    let mut failed = Vec::new();
    for (name, check) in checks {
        if !check.unchecked().run()?.status.success() {
            failed.push(name);
        }
    }
    ensure!(failed.is_empty(), "{} found problems", failed.join(" and "));
    Ok(())
}

/// Every GDScript file in the checkout, relative to it, apart from staged copies.
fn our_scripts(workspace: &Workspace) -> Result<Vec<PathBuf>> {
    let staged = [workspace.demo().join("addons"), workspace.demo().join("maps")];
    let walk = walkdir::WalkDir::new(&workspace.root).min_depth(1).sort_by_file_name().into_iter();
    let mut scripts = Vec::new();
    for entry in walk.filter_entry(|entry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let is_output = entry.path() == workspace.target || entry.file_name() == "target";
        !is_hidden && !is_output && !staged.iter().any(|copy| copy == entry.path())
    }) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "gd") {
            scripts.push(path.strip_prefix(&workspace.root)?.to_owned());
        }
    }
    Ok(scripts)
}

pub fn rust_tests(workspace: &Workspace) -> Result<()> {
    // The extension has no tests of its own, and leaving it out saves a debug build of Godot's bindings.
    let in_dev = |command: &[&str]| workspace.cargo(&[command, &["--workspace"], &OUTSIDE_CORE].concat());
    // Optimisation must not change a single bit of the simulation, so this runs in the other profile too.
    let determinism = ["test", "--test", "determinism"];
    let (all, again) = match addon::profile().as_str() {
        "release" => (in_dev(&["test"]), addon::cargo(workspace, &determinism)),
        _ => (addon::cargo(workspace, &["test"]), in_dev(&determinism)),
    };
    // Later stages need it anyway, and one build keeps both cores busier than two.
    addon::build(workspace)?;
    all.run().context("the Rust tests failed")?;
    again.run().context("the determinism test failed in its second profile")?;
    workspace.cargo(&["test", "--profile", "tool", "-p", "surefoot-xtask"]).run().context("xtask's tests failed")?;
    Ok(())
}

/// Compiles every script in one process. `--check-only` takes one script at a time, and doesn't know autoloads.
pub fn types(workspace: &Workspace, godot: &Godot) -> Result<()> {
    let project = project::stage_demo_copy(workspace, "types", STRICT_TYPES)?;
    let files = files::list(&project)?;
    let scripts = files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "gd"));
    let scripts: Vec<_> = scripts.map(|script| format!("res://{}", files::with_slashes(script))).collect();
    project::import(workspace, godot, &project)?;

    fs::write(project.join("xtask_check_types.gd"), TYPE_CHECKER)?;
    let checker = Launch::godot(godot, &project).args(["--headless", "--script", "res://xtask_check_types.gd", "--"]);
    checker.args(&scripts).start(workspace, "types", Duration::from_secs(120))?.finish()?;
    println!("{} scripts are well typed", scripts.len());
    Ok(())
}
