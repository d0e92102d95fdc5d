//! Streaming a terrain, the night sky, and lights that come and go.

use crate::godot::{self, number};
use crate::timing::verdict;
use anyhow::Result;
use serde_json::{Value, json};

const LAND: &str = "terrain: (size: (8000, 8000), height: 90, seed: 7), spawns: [(position: (0, 0, 1000))], \
    decorations: [(shape: Sphere(radius: 0.4), density: 200, distance: 150), (shape: Cylinder(radius: 0.3, height: 9), density: 30, distance: 600)]";

fn measure(kind: &str, renderer: &str) -> Result<Value> {
    let options = ["--rendering-method", renderer, "--audio-driver", "Dummy", "--disable-vsync", "--fixed-fps", "60"];
    godot::start_with("outdoors", kind, &json!({"kind": kind, "map": LAND}), &options)?.result()
}

pub fn run() -> Result<()> {
    let sprint = measure("sprint", "forward_plus")?;
    let [metres, corrections, worst, rare] =
        ["metres", "corrections", "worst", "rare"].map(|name| number(&sprint, name));
    let (metres, corrections, worst) = (metres?, corrections?, worst?);
    println!("\nA client sprints {metres:.0} m across 8 km of terrain, at 100 ms round trip");
    println!("corrections: {corrections}  {}", verdict(corrections == 0.0 && metres >= 2000.0));
    println!(
        "ms of streaming in a frame: {worst:.2} at worst, {:.2} in one of 1,000 (target: under 2)  {}",
        rare?,
        verdict(worst < 2.0)
    );
    println!("frames over 2 ms: {} of {}", sprint["over"], sprint["frames"]);
    println!("the process's MB at each 500 m: {}", sprint["memory"]);
    println!("ms to patch in a sculpt: {:.2}", number(&sprint, "sculpt")?);

    let night = measure("night", "forward_plus")?;
    let plain = number(&night, "plain")?;
    let (gated, ungated) = (number(&night, "gated")? - plain, number(&night, "ungated")? - plain);
    println!("\nThe night sky at 1280×720, in ms over a sky of one colour (target: a third)");
    println!(
        "gated {gated:.1}, ungated {ungated:.1}, a share of {:.2}  {}",
        gated / ungated,
        verdict(3.0 * gated <= ungated)
    );

    println!(
        "\nA light with shadows comes or goes: its frame beside a steady one, shaders compiled, and bytes of textures added"
    );
    for renderer in ["forward_plus", "mobile", "gl_compatibility"] {
        let lights = measure("lights", renderer)?;
        println!(
            "{renderer:18} {:5.2} {:4} {:9}",
            number(&lights, "ratio")?,
            number(&lights, "compiles")?,
            number(&lights, "bytes")?
        );
    }
    Ok(())
}
