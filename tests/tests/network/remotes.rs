//! Other players' pawns.

use crate::{assert_converges, pair, play};
use glam::{DVec2, DVec3, Vec3};
use std::collections::BTreeMap;
use surefoot_session::{Event, PlayerId};
use surefoot_tests::assert_near;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::{Scene, shuttle};

#[test]
fn a_remote_pawn_is_drawn_on_its_true_path_a_moment_late() {
    let scene = Scene::test_map();
    let mut game = pair(&scene);
    game.join(&scene);
    play(&mut game, 1);
    let (pawn, mut path, mut checked) = (game.machines[1].pawn(), BTreeMap::new(), 0);
    game.run_until(20.0, |game| {
        path.insert(game.server().tick().0, game.truth(1).position);
        let watcher = &game.machines[2].session;
        let time = watcher.client().unwrap().remote_time();
        if let (Some(from), Some(to)) = (path.get(&(time as u64)), path.get(&(time as u64 + 1))) {
            assert_near!(watcher.appearance(pawn).unwrap().position.distance(from.lerp(*to, time.fract())), 0.0, 0.002);
            checked += 1;
        }
        false
    });
    let delay = game.server().tick().0 as f64 - game.machines[2].session.client().unwrap().remote_time();
    assert!(checked > 3000 && (3.0..7.0).contains(&delay), "{checked} frames, {delay} ticks late");
    assert_converges(&mut game);
    let cues = |machine: usize| {
        game.machines[machine].events.iter().filter(|event| matches!(event, Event::Cue(id, _) if *id == pawn)).count()
    };
    assert_eq!(cues(2), cues(0));
}

#[test]
fn a_remote_rider_is_drawn_on_its_platform() {
    let scene = Scene::floor(40.0).last(|collider| collider.motion = shuttle(Vec3::X * 40.0, 10.0));
    let mut game = pair(&scene);
    game.join(&scene);
    game.run(1.0);
    let [other, own] = [1, 2].map(|client| game.machines[client].pawn());
    let apart = |game: &Match| {
        let [other, own] = [other, own].map(|pawn| game.machines[2].session.appearance(pawn).unwrap());
        other.position - own.position
    };
    let expected = game.truth(1).position - game.truth(2).position;
    assert_eq!(game.run_until(10.0, |game| apart(game).distance(expected) > 0.04), None);
}

#[test]
fn players_block_each_other_unless_the_rule_is_off() {
    for (rule, blocked) in [(1, true), (0, false)] {
        let scene = Scene::floor(100.0);
        let mut game = pair(&scene);
        game.join(&scene);
        game.host().run(&format!("world.playerCollision {rule}"));
        let pawn = game.machines[2].pawn();
        game.server().teleport(pawn, DVec3::Z * 4.0, Some(0.0));
        game.run(0.5);
        game.machines[2].controls().movement = DVec2::NEG_Y;
        game.run(2.0);
        assert_eq!(game.truth(2).position.z > 0.79, blocked);
        assert_converges(&mut game);
    }
}

#[test]
fn players_spawn_apart_and_everyone_learns_who_comes_and_goes() {
    let scene = Scene::floor(100.0);
    let mut game = Match::new(&scene, Link::clean(0.05));
    (0..12).for_each(|_| _ = game.connect(&scene));
    game.run(2.0);
    let positions: Vec<_> = (1..=12).map(|client| game.truth(client).position).collect();
    for (index, position) in positions.iter().enumerate() {
        assert!(position.length() < 3.0 && positions[..index].iter().all(|other| other.distance(*position) >= 0.8));
    }
    let pawn = game.machines[3].pawn();
    game.disconnect(3);
    game.run(1.0);
    for machine in &game.machines {
        assert_eq!((machine.session.players().len(), machine.session.pawns().len()), (11, 11));
        assert!(
            machine.events.contains(&Event::PlayerLeft(PlayerId(4)))
                && machine.events.contains(&Event::PawnRemoved(pawn))
        );
        assert_eq!(machine.session.stats().corrections, 0);
    }
}
