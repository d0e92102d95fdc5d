//! The cost of one pawn's step, beside rapier's controller and Godot's `move_and_slide`.

use crate::godot::{self, number};
use crate::rapier::RapierHerd;
use crate::timing::{race, verdict};
use anyhow::Result;
use serde_json::json;
use surefoot_tests::herd::{Herd, TURN_RATE, starts, yaw};
use surefoot_tests::scenes::Scene;

const PAWNS: usize = 64;
const SPREAD_METRES: f64 = 96.0;

fn scenes() -> [(&'static str, Scene); 3] {
    [("terrain", Scene::terrain(128)), ("stairs", Scene::staircases()), ("interior", Scene::interior())]
}

pub fn core() -> Result<()> {
    const TICKS: usize = 120;
    println!("\nCore step, {PAWNS} pawns: µs per pawn-step, and mean speed in m/s (target: 15 times rapier)");
    println!("{:10} {:>9} {:>9} {:>7} {:>9} {:>9}", "scene", "Surefoot", "rapier", "ratio", "our speed", "its speed");
    for (name, scene) in scenes() {
        let starts = starts(&scene, PAWNS, SPREAD_METRES);
        let (mut ours, mut theirs) = (Herd::new(&scene, &starts), RapierHerd::new(&scene, &starts)?);
        let [own, peer] =
            race(TICKS, [&mut || ours.tick(), &mut || theirs.tick()]).map(|seconds| seconds * 1.0e6 / PAWNS as f64);
        let speeds = (0..TICKS).map(|_| {
            ours.tick();
            ours.pawns.iter().map(|pawn| pawn.velocity.with_y(0.0).length()).sum::<f64>()
        });
        let (speed, ratio) = (speeds.sum::<f64>() / (TICKS * PAWNS) as f64, peer / own);
        println!(
            "{name:10} {own:9.2} {peer:9.1} {ratio:7.1} {speed:9.2} {:9.2}  {}",
            theirs.speed(),
            verdict(ratio >= 15.0)
        );
    }
    Ok(())
}

pub fn through_godot() -> Result<()> {
    println!("\nThrough Godot, {PAWNS} pawns: µs per pawn-step (target: 6 times move_and_slide on Jolt)");
    println!(
        "{:10} {:>9} {:>15} {:>7} {:>9} {:>9}",
        "scene", "step(1)", "move_and_slide", "ratio", "our speed", "its speed"
    );
    for (name, scene) in scenes() {
        let yaws: Vec<_> = (0..PAWNS).map(|pawn| yaw(pawn, 0)).collect();
        let task = json!({ "scene": godot::describe(&scene), "starts": starts(&scene, PAWNS, SPREAD_METRES), "yaws": yaws, "turn_rate": TURN_RATE });
        let result = godot::start("movers", name, &task)?.result()?;
        let [own, peer, speed, peer_speed] =
            ["ours", "theirs", "our_speed", "their_speed"].map(|key| number(&result, key));
        let (own, peer) = (own?, peer?);
        println!(
            "{name:10} {own:9.2} {peer:15.1} {:7.1} {:9.2} {:9.2}  {}",
            peer / own,
            speed?,
            peer_speed?,
            verdict(peer / own >= 6.0)
        );
    }
    Ok(())
}
