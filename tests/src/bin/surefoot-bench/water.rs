//! Floating crates beside a GDScript sampler on Jolt, and the cost of asking for the water's height.

use crate::godot::{self, number};
use crate::timing::{race, verdict};
use anyhow::Result;
use glam::{DVec3, dvec3};
use serde_json::json;
use std::f64::consts::TAU;
use std::hint::black_box;
use surefoot_sim::water::{WaterSpec, Waves};
use surefoot_tests::scenes::Scene;

pub fn run() -> Result<()> {
    println!("\nAwake crates on ocean waves, in ms per frame (target: a fifth of the script's, for 1,000)");
    println!("{:>6} {:>8} {:>17} {:>17} {:>7}", "crates", "props", "SurefootBuoyancy", "GDScript on Jolt", "ratio");
    let waves = Waves::of(&WaterSpec::of("ocean").resolve()?).0;
    let waves =
        waves.map(|it| [it.number.x * TAU, it.number.y * TAU, it.frequency * TAU, it.amplitude, it.sway.x, it.sway.y]);
    for count in [50, 1000] {
        let result = godot::start("crates", "crates", &json!({ "count": count, "waves": waves }))?.result()?;
        let (own, helped, peer) = (number(&result, "props")?, number(&result, "helped")?, number(&result, "scripted")?);
        let note = if count == 1000 { verdict(own <= peer / 5.0) } else { "" };
        println!("{count:6} {own:8.2} {helped:17.2} {peer:17.2} {:7.1}  {note}", peer / own);
        let (rough, [error, rough_error]) =
            (number(&result, "rough")?, ["error", "rough_error"].map(|key| number(&result, key)));
        println!(
            "{:6} the script is within {:.1} mm; one that is up to {:.0} mm off takes {rough:.2}, {:.1} times",
            "",
            error? * 1.0e3,
            rough_error? * 1.0e3,
            rough / own
        );
    }

    let places = [1, 10_000].map(|count: u32| {
        let corner = |index: u32| dvec3(f64::from(index % 100) * 30.0, -2.0, f64::from(index / 100) * 30.0);
        let add =
            |scene: Scene, index| scene.water(corner(index), corner(index) + dvec3(20.0, 2.0, 20.0), "lake", None);
        (0..count).fold(Scene::default(), add).place()
    });
    let [mut few, mut many] = places.each_ref().map(|place| {
        let mut time = 0.0;
        move || {
            time += 0.01;
            black_box(place.water_at(black_box(DVec3::splat(5.0)), time));
        }
    });
    let [few, many] = race(100_000, [&mut few, &mut many]).map(|seconds| seconds * 1.0e9);
    println!("a height: {few:.0} ns with one pool, and {many:.0} ns with 10,000  {}", verdict(many <= 1.2 * few));
    Ok(())
}
