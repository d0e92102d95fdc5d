//! Swimming and props across the network.

use crate::{assert_converges, pair};
use glam::{DVec2, DVec3, dvec3};
use std::f64::consts::PI;
use surefoot_session::Event;
use surefoot_sim::level::{ColliderId, Simulator};
use surefoot_sim::map::Spawn;
use surefoot_sim::mover::{Buttons, Cue};
use surefoot_tests::assert_near;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::offline::drawn_prop;
use surefoot_tests::scenes::Scene;

const CRATE: DVec3 = DVec3::splat(0.7);

fn shore(preset: &str, waves: Option<f32>) -> Scene {
    Scene { spawns: vec![Spawn { position: dvec3(0.0, 0.4, 3.0), yaw: 0.0 }], ..Scene::pool(preset, waves, 0.4) }
}

fn prop_bits(game: &mut Match, seconds: f64) -> u64 {
    let before = game.machines[1].session.stats().section_bits[4];
    game.run(seconds);
    game.machines[1].session.stats().section_bits[4] - before
}

#[test]
fn walking_in_swimming_through_waves_and_climbing_out_needs_no_correction() {
    let mut game = Match::new(&shore("ocean", None), Link::clean(0.1));
    game.server().step(7 * 86_400 * 6);
    game.join(&Scene::default());
    game.host().run("players.2.swimSpeed 3; players.2.playerDensity 900");
    game.run(1.0);
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.run(4.0);
    assert_near!(game.truth(1).velocity.z, -3.0, 1e-6);
    game.machines[1].controls().look(PI, 0.0);
    game.machines[1].controls().hold(Buttons::JUMP);
    game.run_until(15.0, |game| game.truth(1).position.z > 2.0).unwrap();
    assert_converges(&mut game);
    assert_eq!(game.corrections(1), 0);
    let changes = |machine: usize| {
        Vec::from_iter(game.machines[machine].events.iter().filter(|it| matches!(it, Event::Cue(_, Cue::Water(..)))))
    };
    assert!(changes(1).len() >= 4 && changes(0) == changes(1));
}

#[test]
fn the_servers_crate_and_a_clients_have_one_draft_and_sleep_for_free() {
    let scene = shore("lake", Some(0.0)).prop(dvec3(-3.0, 2.0, -9.0), CRATE, 30.0, Simulator::Server).prop(
        dvec3(3.0, 2.0, -9.0),
        CRATE,
        30.0,
        Simulator::Client,
    );
    let mut game = pair(&scene);
    game.run(4.0);
    game.join(&Scene::default());
    game.run(4.0);
    for (client, id) in [(1, 4), (1, 5), (2, 4), (2, 5)] {
        assert_near!(
            0.35 - drawn_prop(&game.machines[client].session, ColliderId(id)).unwrap().translation.y,
            30.0 / 490.0,
            0.0012
        );
    }
    assert_eq!(
        drawn_prop(&game.host().session, ColliderId(5)).unwrap().translation.y,
        2.0,
        "a dedicated server leaves it alone"
    );
    assert!(prop_bits(&mut game, 2.0) <= 121, "one bit a snapshot says that nothing has changed");
}

#[test]
fn a_floating_crate_is_drawn_on_the_waves_that_the_client_draws() {
    let scene = shore("ocean", None).prop(dvec3(0.0, 1.0, -20.0), CRATE, 30.0, Simulator::Server);
    let mut game = Match::new(&scene, Link::POOR);
    game.join(&scene);
    game.run(4.0);
    game.run_until(10.0, |game| {
        let session = &game.machines[1].session;
        let centre = drawn_prop(session, scene.last_id()).unwrap().translation;
        assert_near!(session.water_at(centre).unwrap().1.height - centre.y + 0.35, 30.0 / 490.0, 0.04);
        false
    });
}

#[test]
fn standing_on_a_prop_at_rest_is_predicted_and_pushing_one_converges() {
    let scene = Scene::floor(90.0).prop(dvec3(0.0, 0.4, -3.0), dvec3(3.0, 0.3, 3.0), 900.0, Simulator::Server).prop(
        dvec3(0.0, 0.35, -12.0),
        CRATE,
        30.0,
        Simulator::Server,
    );
    let mut game = pair(&scene);
    game.run(2.0);
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.run_until(2.0, |game| game.truth(1).ground.is_some_and(|ground| ground.collider == ColliderId(2))).unwrap();
    game.run(1.0);
    assert_eq!(game.corrections(1), 0);
    game.run(2.0);
    assert_converges(&mut game);
    let [server, client] = [0, 1].map(|machine| drawn_prop(&game.machines[machine].session, ColliderId(3)).unwrap());
    assert!(server.translation.z < -13.0 && server.abs_diff_eq(client, 0.001));
}

#[test]
fn a_thousand_floating_props_and_the_pawns_share_the_snapshots() {
    let position = |index: u32| dvec3(f64::from(index % 40) * 1.9 - 38.0, 0.3, f64::from(index / 40) * -1.5 - 2.0);
    let scene =
        (0..1000).fold(shore("lake", None), |scene, index| scene.prop(position(index), CRATE, 30.0, Simulator::Server));
    let mut game = pair(&scene);
    game.join(&scene);
    game.machines[2].controls().movement = DVec2::Y;
    game.run(2.0);
    assert!(game.largest_packet <= 1200 && prop_bits(&mut game, 0.5) > 30 * 8000);
    let session = &game.machines[1].session;
    let mut drawn = 0;
    session.draw_props(|_, it| drawn += usize::from((it.translation.y - 0.29).abs() < 0.06));
    assert_eq!(drawn, 1000);
    assert_near!(session.appearance(game.machines[2].pawn()).unwrap().velocity.z, 5.08, 0.1);
}
