//! More pawns than a packet holds, and pawns that a player may not know of.

use crate::{assert_converges, pair, play};
use glam::{DVec2, dvec3};
use std::collections::BTreeSet;
use surefoot_session::limits::MAX_SNAPSHOT_BYTES;
use surefoot_session::{Event, PawnId, PawnInfo, PlayerId};
use surefoot_sim::map::Spawn;
use surefoot_tests::assert_near;
use surefoot_tests::hand::Hand;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

#[test]
fn a_crowd_that_does_not_fit_is_sent_nearest_most_often_and_none_starves() {
    let scene = Scene::floor(2000.0);
    let mut game = Match::configured(&scene, Link { round_trip: 0.1, ..Link::POOR }, "world.playerCollision 0");
    game.join(&scene);
    let add = |index: u64| {
        let home = Spawn { position: dvec3(index as f64 / 2.0, 0.0, 0.0), yaw: 0.0 };
        let info = PawnInfo { player: None, ..PawnInfo::of(PlayerId::HOST) };
        (game.server().place_pawn(info, surefoot_session::PlaceId::DEFAULT, home).unwrap(), Hand::new(index, 1000.0))
    };
    let mut crowd: Vec<(PawnId, Hand)> = (0..1000).map(add).collect();
    let mut gaps = vec![0.0f64; crowd.len()];
    for frame in 0..480 {
        for ((pawn, hand), gap) in crowd.iter_mut().zip(&mut gaps) {
            let position = game.server().state(*pawn).unwrap().position;
            hand.play(game.host().session.controls_mut(*pawn).unwrap(), position, 1.0 / 60.0);
            if frame > 180 {
                *gap = gap.max(game.machines[1].session.appearance(*pawn).unwrap().position.distance(position));
            }
        }
        while game.next_frame() != 0 {}
    }
    assert!((MAX_SNAPSHOT_BYTES - 50..=MAX_SNAPSHOT_BYTES).contains(&game.largest_packet), "{}", game.largest_packet);
    let mean = |gaps: &[f64]| gaps.iter().sum::<f64>() / gaps.len() as f64;
    let (near, far, worst) = (mean(&gaps[..50]), mean(&gaps[950..]), gaps.iter().copied().fold(0.0, f64::max));
    // The worst is what a sprinter covers in a second.
    assert!(near < 0.7 * far && worst < 10.16, "{near} m behind nearby, {far} m far off, {worst} m at worst");

    for (pawn, _) in &crowd {
        *game.host().session.controls_mut(*pawn).unwrap() = Default::default();
    }
    assert_converges(&mut game);
    for (pawn, _) in &crowd {
        let position = game.server().state(*pawn).unwrap().position;
        assert_near!(game.machines[1].session.appearance(*pawn).unwrap().position.distance(position), 0.0, 0.002);
    }
    assert!(!game.machines[1].events.iter().any(|event| matches!(event, Event::PawnRemoved(_))));
}

#[test]
fn a_hidden_pawn_is_not_sent_and_comes_back_where_it_is() {
    let scene = Scene::floor(200.0);
    let mut game = pair(&scene);
    game.join(&scene);
    let pawn = game.machines[2].pawn();
    game.machines[2].controls().movement = DVec2::X;
    game.run(1.0);
    game.server().hide_from(PlayerId(2), [pawn].into());
    game.run(0.5);
    assert!(game.machines[1].events.contains(&Event::PawnRemoved(pawn)) && game.machines[1].session.pawns().len() == 1);
    let pawn_bits = |game: &Match| game.machines[1].session.stats().section_bits[3];
    let before = pawn_bits(&game);
    game.run(2.0);
    assert!(pawn_bits(&game) - before <= 121, "one bit a snapshot says that there is nothing");
    game.server().hide_from(PlayerId(2), BTreeSet::new());
    game.run_until(1.0, |game| game.machines[1].session.pawns().len() == 2).unwrap();
    assert_near!(game.machines[1].session.appearance(pawn).unwrap().position.x, game.truth(2).position.x, 0.6);
}

#[test]
fn a_late_snapshot_brings_no_pawn_back() {
    let scene = Scene::floor(200.0);
    let mut game = Match::new(&scene, Link { round_trip: 0.4, jitter: 0.2, duplication: 0.5, ..Link::POOR });
    game.join(&scene);
    for _ in 0..10 {
        let visitor = game.join(&scene);
        play(&mut game, visitor);
        game.run(2.0);
        let pawn = game.machines[visitor].pawn();
        game.disconnect(visitor);
        game.run(3.0);
        let count = |wanted: fn(&Event) -> Option<PawnId>| {
            game.machines[1].events.iter().filter(|it| wanted(it) == Some(pawn)).count()
        };
        assert_eq!(count(|event| if let Event::PawnAdded(id, _) = event { Some(*id) } else { None }), 1);
        assert_eq!(game.machines[1].session.pawns().len(), 1);
    }
}
