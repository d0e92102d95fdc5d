//! The same inputs give the same bits. This runs in debug and in release, and a Godot test runs the same file.

use glam::dvec2;
use surefoot_session::{PawnInfo, PlaceId, PlayerId, Session, registry};
use surefoot_sim::mover::Buttons;
use surefoot_tests::scenes::Scene;

#[test]
fn the_recorded_run_gives_the_pinned_hash() {
    let mut lines = include_str!("../godot/recorded_run.txt").lines().filter(|line| !line.starts_with('#'));
    let (pinned, scene) = (lines.next().unwrap(), Scene::test_map());
    let mut session = Session::new(registry(), [0; 32]);
    let server = session.server_mut().unwrap();
    server.edit(PlaceId::DEFAULT, scene.edits());
    server.set_spawn_points(PlaceId::DEFAULT, scene.spawns);
    server.add_local_player();
    let pawn = server.spawn(PawnInfo::of(PlayerId::HOST), None).unwrap();
    for line in lines {
        let numbers: Vec<f64> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        let controls = session.controls_mut(pawn).unwrap();
        controls.movement = dvec2(numbers[1], numbers[2]);
        controls.look(numbers[3], numbers[4]);
        controls.hold(Buttons::from_bits_retain(numbers[5] as u32));
        session.server_mut().unwrap().step(numbers[0] as u64);
    }
    assert_eq!(format!("{:016x}", session.server().unwrap().state_hash()), pinned);
}
