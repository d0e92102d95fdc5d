//! Exports the demo for Linux, and has bots play the result.

use std::env::consts::ARCH;
use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Run;
use crate::bots::Match;
use crate::process::Launch;
use crate::{files, godot, project};

const PRESET: &str = "Linux";
/// A release build holds back what it prints, so the host's LISTENING would only arrive when it exits.
const FLUSH_OUTPUT: &str = "[application]\nrun/flush_stdout_on_print=true\n";

pub fn play_exported(run: &Run) -> Result<()> {
    if !cfg!(target_os = "linux") {
        println!("This stage doesn't apply here: it runs a Linux export.");
        return Ok(());
    }
    let (workspace, godot) = (run.workspace, run.godot()?);
    let project = project::stage_demo_copy(workspace, "export-project", FLUSH_OUTPUT)?;
    let template = godot.linux_template()?;
    let architecture = godot::linux_architecture(ARCH);
    let options =
        [("custom_template/release", &*template.to_string_lossy()), ("binary_format/architecture", architecture)];
    let presets = project.join("export_presets.cfg");
    let text = fs::read_to_string(&presets).context("cannot read the demo's export_presets.cfg")?;
    fs::write(presets, with_options(&text, PRESET, &options)?)?;
    project::import(workspace, godot, &project)?;

    let folder = workspace.scratch().join("export");
    files::make_empty(&folder)?;
    let game = folder.join(format!("surefoot-demo.{architecture}"));
    let export = Launch::godot(godot, &project).args(["--headless", "--export-release", PRESET]).args([&game]);
    export.start(workspace, "export", Duration::from_secs(180))?.finish()?;
    #[cfg(unix)]
    super::dedicated::serve(workspace, &Launch::new(&game))?;
    Match { label: "export", seconds: 3, least_distance: 2.0 }.play(workspace, &Launch::new(&game))
}

/// Sets options of the named preset. In Godot's config files a repeated section adds to the first, and later values win.
fn with_options(presets: &str, name: &str, options: &[(&str, &str)]) -> Result<String> {
    let name_line = format!("name=\"{name}\"");
    let lines: Vec<_> = presets.lines().map(str::trim).collect();
    let at = lines.iter().position(|line| *line == name_line);
    let section =
        at.and_then(|at| lines[..at].iter().rev().find_map(|line| line.strip_prefix("[preset.")?.strip_suffix(']')));
    let index = section.with_context(|| format!("the demo has no export preset named {name}"))?;
    let mut text = format!("{presets}\n[preset.{index}.options]\n");
    for (key, value) in options {
        text += &format!("{key}={}\n", serde_json::to_string(value)?);
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_go_to_the_named_preset() {
        let presets = "[preset.0]\nname=\"Windows\"\n[preset.0.options]\n[preset.1]\nname=\"Linux\"\n";
        let changed = with_options(presets, "Linux", &[("template", "/a \"b\"")]).unwrap();
        assert!(changed.ends_with("[preset.1.options]\ntemplate=\"/a \\\"b\\\"\"\n"));
        assert!(with_options(presets, "Web", &[]).is_err());
    }
}
