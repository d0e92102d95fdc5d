//! Clients that cheat, or send too much.

use crate::{assert_converges, pair, play};
use glam::{DVec2, DVec3, dvec3};
use surefoot_session::limits::{CLIENT_PACKET_RATE, CLIENT_STREAM_RATE, MAX_PACKET_BYTES};
use surefoot_session::{PlayerId, Transmit};
use surefoot_sim::level::Edit;
use surefoot_tests::assert_near;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

#[test]
fn a_fast_clock_and_repeated_input_gain_no_speed() {
    for rate in [1.1, 3.0, 10.0] {
        let mut game = pair(&Scene::floor(400.0));
        game.machines[1].clock_rate = rate;
        game.machines[1].controls().movement = DVec2::NEG_Y;
        game.tap = Some(Box::new(|_, packet| vec![packet.clone(); if packet.reliable { 1 } else { 3 }]));
        let start = game.server().tick();
        game.run(10.0);
        let most = 5.08 * (game.server().tick() - start) as f64 / 60.0;
        assert!((0.5 * most..=most).contains(&-game.truth(1).position.z), "{rate}: {:?}", game.truth(1).position);
    }
}

#[test]
fn a_packet_acts_only_for_the_connection_that_it_came_on() {
    let scene = Scene::floor(100.0);
    let mut game = pair(&scene);
    game.join(&scene);
    game.host().run("world.playerCollision 0");
    game.run(1.0);
    let (still, seen) = (game.truth(1), game.machines[1].predicted());
    play(&mut game, 2);
    // Godot's relay lets one client write to another, so the second passes on all that it sends and is sent.
    for _ in 0..300 {
        game.run(0.01);
        game.machines[2].session.advance(1.0 / 60.0);
        for sender in [0, 2] {
            while let Some(packet) = game.machines[sender].session.poll_transmit() {
                game.machines[1].session.handle_packet(PlayerId(3), &packet.bytes);
                game.host().session.handle_packet(PlayerId(3), &packet.bytes);
                game.host().session.handle_packet(PlayerId::HOST, &packet.bytes);
                game.host().session.handle_packet(PlayerId(9), &packet.bytes);
            }
        }
    }
    assert!(game.truth(2).position.length() > 2.0);
    assert_eq!((game.truth(1), game.machines[1].predicted()), (still, seen));
}

/// The server has a client walk toward -z at 3 m/s, and each snapshot that would tell it so is lost.
fn distance_of_a_liar(scene: &Scene, radius: f64) -> f64 {
    let mut game = pair(scene);
    game.host().run(&format!("server.forgivenessRadiusAt0 {radius}"));
    game.run(0.5);
    game.tap = Some(Box::new(|from, packet| Vec::from_iter((from != PlayerId::HOST).then_some(packet))));
    game.host().run("world.maxSpeed 3");
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.run(1.0);
    -game.truth(1).position.z
}

#[test]
fn forgiveness_is_a_budget_for_each_second() {
    let scene = Scene::floor(100.0);
    let [strict, some, ample] = [0.0, 0.2, 5.0].map(|radius| distance_of_a_liar(&scene, radius));
    assert!(strict < 3.0 && ample > 4.0, "{strict} {ample}");
    assert!((strict + 0.1..=strict + 0.4).contains(&some), "{strict} {some}");
}

#[test]
fn forgiveness_never_passes_a_wall() {
    let mut game = pair(&Scene::floor(100.0));
    game.host().run("server.forgivenessRadiusAt0 10");
    game.run(0.5);
    // The client never hears of the wall.
    game.tap = Some(Box::new(|from, packet| Vec::from_iter((from != PlayerId::HOST).then_some(packet))));
    let walled = Scene::floor(100.0).block(dvec3(-9.0, 0.0, -1.05), dvec3(9.0, 5.0, -1.0));
    game.server().edit(surefoot_session::PlaceId::DEFAULT, vec![Edit::Put(walled.colliders[1].clone())]);
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.run(1.0);
    assert!(game.machines[1].predicted().position.z < -3.0);
    assert_near!(game.truth(1).position.z, -0.6, 0.03);
}

#[test]
fn a_flood_is_refused_at_its_limit_and_others_play_on() {
    let scene = Scene::floor(100.0);
    let mut game = Match::configured(&scene, Link::clean(0.1), "world.playerCollision 0");
    (0..2).for_each(|_| _ = game.join(&scene));
    (1..=2).for_each(|client| play(&mut game, client));
    game.tap =
        Some(Box::new(|from, packet| vec![packet.clone(); if from.0 == 3 && !packet.reliable { 200 } else { 1 }]));
    game.run(5.0);
    let refused = game.host().session.stats().packets_refused as f64;
    let (sent, allowed) = (200.0 * 62.0 * 5.0, CLIENT_PACKET_RATE.1 + 5.0 * CLIENT_PACKET_RATE.0);
    assert_near!(refused, sent - allowed, 0.05 * sent);
    game.tap = None;
    assert_converges(&mut game);
    assert_eq!(game.corrections(1), 0);

    let before = game.host().session.stats().packets_refused;
    game.host().session.handle_packet(PlayerId(3), &vec![0; MAX_PACKET_BYTES + 1]);
    game.host().session.handle_packet(PlayerId(3), &[]);
    assert_eq!(game.host().session.stats().packets_refused, before + 2);

    // A chunk of the stream with nothing in it.
    let empty = |packet: &Transmit| Transmit { bytes: packet.bytes[..2].into(), ..packet.clone() };
    let count = CLIENT_STREAM_RATE.1 as usize + 1;
    game.tap =
        Some(Box::new(move |from, it| if from.0 == 3 && it.reliable { vec![empty(&it); count] } else { vec![it] }));
    game.machines[2].run("client.name Flood");
    game.run(0.5);
    assert_eq!(game.machines[2].ending(), Some("This game sent more than the server accepts."));
    assert!(game.machines[1].ending().is_none() && game.truth(1).position != DVec3::ZERO);
}
