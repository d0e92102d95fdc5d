//! Large levels and large pawns.

use crate::godot::{self, number};
use crate::timing::{race, verdict};
use anyhow::Result;
use glam::{DVec3, dvec3};
use serde_json::json;
use surefoot_sim::mover::Buttons;
use surefoot_tests::herd::{Herd, starts};
use surefoot_tests::scenes::Scene;

/// Widths in metres that give 30,258 and 1,002,528 triangles.
const SMALL: u32 = 123;
const LARGE: u32 = 708;

pub fn run() -> Result<()> {
    println!("\nA million triangles");
    let (small, large) = (Scene::terrain(SMALL), Scene::terrain(LARGE));
    let herd = |scene, width: u32| Herd::new(scene, &starts(scene, 64, f64::from(width) - 32.0));
    let (mut on_small, mut on_large) = (herd(&small, SMALL), herd(&large, LARGE));
    let [near, far] =
        race(600, [&mut || on_small.tick(), &mut || on_large.tick()]).map(|seconds| seconds * 1.0e6 / 64.0);
    println!(
        "step: {far:.2} µs against {near:.2} µs on 30,000, {:.2} times (target: 1.5)  {}",
        far / near,
        verdict(far / near <= 1.5)
    );

    let result = godot::start("import", "import", &json!({ "scene": godot::describe(&large) }))?.result()?;
    let seconds = number(&result, "seconds")?;
    println!("import from a ConcavePolygonShape3D: {seconds:.2} s (target: 2)  {}", verdict(seconds < 2.0));

    // At 1,016 m/s they would soon leave any level, so each runs a lane of its own and starts it again.
    let lanes: Vec<_> = (0..8).map(|lane| dvec3(f64::from(lane) * 82.0 - 287.0, 2.0, 300.0)).collect();
    let mut giants = Herd::new(&large, &lanes);
    giants.pawns.iter_mut().for_each(|pawn| (pawn.scale, pawn.wanted_scale) = (100.0, 100.0));
    (giants.buttons, giants.circles) = (Buttons::SPRINT, false);
    let mut grounded = true;
    let [seconds] = race(
        120,
        [&mut || {
            giants.tick();
            for (pawn, start) in giants.pawns.iter_mut().zip(&lanes) {
                grounded &= pawn.ground.is_some();
                if pawn.position.z < -290.0 {
                    (pawn.position, pawn.velocity) = (*start, DVec3::NEG_Z * pawn.velocity.length());
                }
            }
        }],
    );
    anyhow::ensure!(grounded && giants.pawns[0].velocity.length() > 1000.0, "the giants did not sprint on the ground");
    let share = seconds * 60.0;
    println!(
        "eight sprinting scale-100 pawns: {:.2} ms, {share:.3} of a tick (target: 0.25)  {}",
        seconds * 1.0e3,
        verdict(share <= 0.25)
    );
    Ok(())
}
