//! Props on land, and pawns among them.

use glam::{DAffine3, DVec2, DVec3, Vec3, dvec3};
use surefoot_session::{PawnId, PawnInfo, PlaceId, PlayerId};
use surefoot_sim::level::{ColliderId, Edit, Pose, Simulator, Surface};
use surefoot_sim::map::Spawn;
use surefoot_sim::props::PropChange;
use surefoot_tests::assert_near;
use surefoot_tests::offline::Offline;
use surefoot_tests::scenes::{Scene, shuttle};

const CRATE: DVec3 = DVec3::splat(0.7);

fn with_pawn(scene: &Scene, position: DVec3, setup: &str) -> (Offline, PawnId) {
    let mut world = Offline::new(scene, setup);
    let pawn = world
        .server()
        .place_pawn(PawnInfo::of(PlayerId::HOST), PlaceId::DEFAULT, Spawn { position, yaw: 0.0 })
        .expect("there is room");
    (world, pawn)
}

/// How far a pawn and the crate in its way have gone after three seconds.
fn walked_into(mass: f32, simulator: Simulator, setup: &str) -> [f64; 2] {
    let scene = Scene::floor(90.0).prop(dvec3(0.0, 0.35, -1.0), CRATE, mass, simulator);
    let (mut world, pawn) = with_pawn(&scene, DVec3::ZERO, setup);
    world.0.controls_mut(pawn).expect("it is the host's").movement = DVec2::NEG_Y;
    world.run(3.0);
    [-world.server().state(pawn).expect("it is there").position.z, -1.0 - world.prop(scene.last_id()).translation.z]
}

#[test]
fn a_pawn_pushes_what_its_force_can_move() {
    let [pawn, light] = walked_into(30.0, Simulator::Server, "");
    assert!((4.0..=7.5).contains(&light) && pawn < light + 0.3, "{pawn} {light}");
    // 1,500 N against a friction of 0.6 moves up to 123 kg.
    assert!(walked_into(100.0, Simulator::Server, "")[1] > 1.0);
    for (mass, setup) in [(150.0, ""), (30.0, "world.prop.pushForce 0")] {
        let [pawn, heavy] = walked_into(mass, Simulator::Server, setup);
        assert!(heavy < 0.05 && pawn < 0.3, "{pawn} {heavy}");
    }
}

#[test]
fn a_client_prop_is_kicked_along_but_never_blocks() {
    let [free, _] = walked_into(1.0e6, Simulator::Client, "");
    let [pawn, light] = walked_into(5.0, Simulator::Client, "");
    assert!(free > 14.5 && pawn == free && light > 2.0, "{free} {pawn} {light}");
}

#[test]
fn a_pawn_stands_on_a_raft_and_weighs_it_down() {
    let scene = Scene::pool("lake", Some(0.0), 1.0).prop(
        dvec3(0.0, 0.2, -20.0),
        dvec3(2.0, 0.4, 2.0),
        100.0,
        Simulator::Server,
    );
    let (mut world, pawn) = with_pawn(&scene, dvec3(0.5, 1.0, -20.0), "");
    world.run(5.0);
    let state = *world.server().state(pawn).unwrap();
    assert_eq!(state.ground.unwrap().collider, scene.last_id());
    assert_near!(state.position.y, 0.4 - 180.0 / 4000.0, 0.003);
    world.0.change_prop(scene.last_id(), PropChange::Velocity(Vec3::X * 2.0));
    world.run(1.0);
    assert_near!(world.server().state(pawn).unwrap().position.x - 0.5, world.prop(scene.last_id()).translation.x, 0.01);
}

#[test]
fn a_falling_prop_does_not_go_through_a_pawn() {
    let scene = Scene::floor(90.0).prop(dvec3(0.0, 4.0, 0.0), CRATE, 30.0, Simulator::Server);
    let (mut world, pawn) = with_pawn(&scene, DVec3::ZERO, "");
    world.run(1.0);
    let (state, prop) = (*world.server().state(pawn).unwrap(), world.prop(scene.last_id()).translation);
    assert!(state.position.y > -0.002 && (prop.y > 2.0 || prop.distance(state.position) > 0.74), "{state:?} {prop}");
}

#[test]
fn grip_sets_how_far_a_prop_slides() {
    for (grip, setup, expected) in [(None, "", 1.0), (Some(0.12), "", 0.12), (None, "world.surfaceFriction 0.5", 0.5)] {
        let scene = Scene::floor(200.0).surfaced(Surface { grip, ..Surface::DEFAULT }).prop(
            DVec3::Y * 0.1,
            dvec3(1.0, 0.2, 1.0),
            30.0,
            Simulator::Server,
        );
        let mut world = Offline::new(&scene, setup);
        world.run(1.0);
        assert!(world.0.change_prop(scene.last_id(), PropChange::Impulse(Vec3::X * 150.0, Vec3::ZERO)));
        world.run(5.0);
        let distance = 25.0 / (2.0 * 0.6 * expected * 20.32);
        assert_near!(world.prop(scene.last_id()).translation.x, distance, 0.05 * distance);
    }
}

#[test]
fn props_meet_meshes_platforms_and_edits_and_come_back_when_lost() {
    let small = DVec3::splat(0.1);
    let scene = Scene::default()
        .height_map(DVec3::ZERO, 8, |_, _| 0.0)
        .block(dvec3(19.0, -1.0, -1.0), dvec3(21.0, 0.0, 1.0))
        .last(|it| it.motion = shuttle(Vec3::Y * 4.0, 16.0))
        .prop(dvec3(0.3, 60.0, 0.2), small, 1.0, Simulator::Server)
        .prop(dvec3(20.0, 0.05, 0.0), small, 1.0, Simulator::Client);
    let mut world = Offline::new(&scene, "world.killHeight -20");
    world.run(5.0);
    assert_near!(world.prop(ColliderId(3)).translation.y, 0.05, 0.01, "it fell at 49 m/s onto a sheet");
    let deck = world.0.place().transform_at(ColliderId(2), 5.0).unwrap().translation.y + 0.5;
    assert_near!(world.prop(ColliderId(4)).translation.y, deck + 0.05, 0.02);
    world.server().edit(PlaceId::DEFAULT, vec![Edit::Remove(ColliderId(1))]);
    world.run(1.6);
    assert!(world.prop(ColliderId(3)).translation.y > 55.0);
    let nowhere = Pose { position: Vec3::NAN, ..Pose::of(&DAffine3::IDENTITY) };
    assert!(!world.0.change_prop(ColliderId(3), PropChange::Teleport(nowhere)));
}

#[test]
fn prop_drop_makes_a_crate_ahead_until_a_restart() {
    let (mut world, _) = with_pawn(&Scene::floor(50.0), DVec3::ZERO, "");
    for line in ["prop.drop 0", "prop.drop 1 -5", "prop.drop big", "prop.drop 5000"] {
        assert!(!world.0.execute(line).ok, "{line}");
    }
    assert_eq!(world.0.execute("prop.drop").text, "dropped a 0.7 m crate of 30 kg");
    world.run(2.0);
    let id = world.0.place().props().next().unwrap().id;
    assert_near!(world.prop(id).translation.distance(dvec3(0.0, 0.35, -2.6)), 0.0, 0.02);
    world.0.execute("restart");
    assert_eq!(world.0.place().props().count(), 0);
}
