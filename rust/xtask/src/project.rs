//! Assembles Godot projects from the checkout's parts, and imports them.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use zip::ZipArchive;

use crate::godot::Godot;
use crate::process::Launch;
use crate::workspace::Workspace;
use crate::{addon, files};

const EXTENSION: &str = "res://addons/surefoot/surefoot.gdextension";
const IMPORT_TIMEOUT: Duration = Duration::from_secs(180);

/// Completes the demo where it is, so that the editor saves into the checkout.
pub fn stage_demo(workspace: &Workspace) -> Result<PathBuf> {
    let project = workspace.demo();
    add_addon_and_maps(workspace, &project)?;
    Ok(project)
}

/// A fresh copy of the demo, with `settings` overriding those of its `project.godot`.
pub fn stage_demo_copy(workspace: &Workspace, name: &str, settings: &str) -> Result<PathBuf> {
    let project = workspace.scratch().join(name);
    fresh_copy(&workspace.demo(), &project)?;
    add_addon_and_maps(workspace, &project)?;
    write!(File::options().append(true).open(project.join("project.godot"))?, "\n{settings}")?;
    Ok(project)
}

/// A fresh copy of the project in `tests/NAME`. Its addon comes out of the zip, so tests cover what users install.
pub fn stage_with_package(workspace: &Workspace, name: &str, project: &Path) -> Result<()> {
    fresh_copy(&workspace.root.join("tests").join(name), project)?;
    Ok(ZipArchive::new(File::open(addon::package(workspace)?)?)?.extract(project)?)
}

pub fn stage_tests(workspace: &Workspace) -> Result<PathBuf> {
    let project = workspace.scratch().join("tests");
    stage_with_package(workspace, "godot", &project)?;
    files::mirror(&workspace.root.join("maps"), &project.join("maps"))?;
    write_tutorial(&fs::read_to_string(workspace.root.join("docs").join("tutorial.md"))?, &project.join("tutorial"))?;
    Ok(project)
}

/// Saves each code block under the name in its first line, so that tests run what people will paste.
fn write_tutorial(text: &str, folder: &Path) -> Result<()> {
    for block in text.replace('\r', "").split("```gdscript\n# ").skip(1) {
        let (name, code) =
            block.split("```").next().and_then(|it| it.split_once('\n')).context("a code block is empty")?;
        fs::write(folder.join(name), code)?;
    }
    Ok(())
}

pub fn import(workspace: &Workspace, godot: &Godot, project: &Path) -> Result<()> {
    // Godot aborts on exit if it first learns of an extension during the import.
    let known_extensions = project.join(".godot").join("extension_list.cfg");
    let known = fs::read_to_string(&known_extensions).unwrap_or_default();
    if !known.contains(EXTENSION) {
        fs::create_dir_all(project.join(".godot"))?;
        fs::write(known_extensions, format!("{EXTENSION}\n{known}"))?;
    }
    let name = project.file_name().context("a project needs a folder")?.to_string_lossy();
    eprintln!("Importing {}", project.display());
    let launch = Launch::godot(godot, project).args(["--headless", "--import"]);
    launch.start(workspace, &format!("import-{name}"), IMPORT_TIMEOUT)?.finish().map(drop)
}

fn fresh_copy(source: &Path, project: &Path) -> Result<()> {
    files::make_empty(project)?;
    files::mirror(source, project)
}

fn add_addon_and_maps(workspace: &Workspace, project: &Path) -> Result<()> {
    files::mirror(&workspace.addon(), &project.join("addons").join("surefoot"))?;
    files::mirror(&workspace.root.join("maps"), &project.join("maps"))
}
