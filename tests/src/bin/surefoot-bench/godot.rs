//! Runs a benchmark script of the test project in Godot.

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use surefoot_sim::level::Shape;
use surefoot_tests::scenes::Scene;
use wait_timeout::ChildExt;

const TIMEOUT: Duration = Duration::from_secs(120);

/// A scene as `bench/case.gd` rebuilds it.
pub fn describe(scene: &Scene) -> Value {
    let colliders = scene.colliders.iter().map(|collider| {
        let shape = match collider.shape.shape() {
            Shape::Box { size } => json!({ "box": size }),
            Shape::Cylinder { radius, height } => json!({ "cylinder": [radius, height] }),
            Shape::Mesh { vertices, triangles, .. } => json!({ "vertices": vertices, "triangles": triangles }),
            _ => Value::Null,
        };
        json!({ "shape": shape, "transform": collider.transform })
    });
    colliders.collect()
}

/// A running script. Dropping it ends the process.
pub struct Run {
    child: Child,
    log: PathBuf,
}

/// Starts `bench/SCRIPT.gd`, which reads `task`. Its frames count as a 60th of a second each, and never wait.
pub fn start(script: &str, label: &str, task: &Value) -> Result<Run> {
    start_with(script, label, task, &["--headless"])
}

pub fn start_with(script: &str, label: &str, task: &Value, options: &[&str]) -> Result<Run> {
    let script = format!("res://bench/{script}.gd");
    launch(label, task, &[options, &["--fixed-fps", "60", "--script", &script, "--"]].concat())
}

/// The path of a file that holds `task` follows the arguments.
pub fn launch(label: &str, task: &Value, arguments: &[&str]) -> Result<Run> {
    let variable =
        |name: &str| std::env::var_os(name).with_context(|| format!("{name} is not set; use `cargo xtask bench`"));
    let project = PathBuf::from(variable("SUREFOOT_PROJECT")?);
    let (input, log) = (project.join(format!(".godot/{label}.json")), project.join(format!(".godot/{label}.log")));
    std::fs::write(&input, task.to_string())?;
    let output = std::fs::File::create(&log)?;
    let child = Command::new(variable("SUREFOOT_GODOT")?)
        .arg("--path")
        .arg(&project)
        .args(arguments)
        .arg(&input)
        .env("GODOT_EDITOR_CUSTOM_FEATURES", "jolt")
        .stdin(Stdio::null())
        .stderr(output.try_clone()?)
        .stdout(output)
        .spawn()?;
    Ok(Run { child, log })
}

impl Run {
    /// What it printed after `RESULT`.
    pub fn result(mut self) -> Result<Value> {
        let succeeded = self.child.wait_timeout(TIMEOUT)?.is_some_and(|status| status.success());
        let log = std::fs::read_to_string(&self.log)?;
        match log.lines().find_map(|line| line.strip_prefix("RESULT ")) {
            Some(result) if succeeded && !log.contains("ERROR") => Ok(serde_json::from_str(result)?),
            _ => bail!("the benchmark failed in Godot:\n{log}"),
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

pub fn number(result: &Value, key: &str) -> Result<f64> {
    result[key].as_f64().with_context(|| format!("the result has no {key}"))
}
