//! The server's collision is every client's.

use crate::{assert_converges, pair, play};
use glam::{DAffine3, DVec2, DVec3, dvec3};
use surefoot_session::PlaceId;
use surefoot_sim::level::{ColliderId, Edit};
use surefoot_tests::assert_near;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

fn digests(game: &Match, machine: usize) -> Vec<u64> {
    let mut digests: Vec<_> =
        game.machines[machine].session.place().colliders().map(|collider| collider.digest()).collect();
    digests.sort_unstable();
    digests
}

#[test]
fn a_client_is_sent_only_what_differs_in_its_level() {
    let scene = Scene::terrain(128).block(dvec3(3.0, -3.0, 3.0), dvec3(9.0, 2.0, 9.0));
    let rounded = scene.clone().last(|collider| collider.transform.translation.y += 1e-7);
    let extra = scene.clone().block(dvec3(-9.0, -3.0, -9.0), dvec3(-3.0, 9.0, -3.0));
    let mut empty = Match::new(&Scene::default(), Link::clean(0.1));
    empty.join(&Scene::default());
    let greeting = empty.machines[1].session.stats().bytes_received;
    for (own, most_bytes) in [(&scene, 300), (&rounded, 300), (&extra, 300), (&Scene::default(), 590_000)] {
        let mut game = Match::new(&scene, Link::clean(0.1));
        game.join(own);
        assert_eq!(digests(&game, 1), digests(&game, 0));
        assert!(game.machines[1].session.stats().bytes_received < greeting + most_bytes);
        play(&mut game, 1);
        game.run(10.0);
        assert_eq!(game.corrections(1), 0);
    }
}

#[test]
fn clients_follow_a_body_that_is_added_moved_and_removed() {
    let floor = Scene::floor(200.0);
    let wall = floor.clone().block(dvec3(-9.0, 0.0, -6.0), dvec3(9.0, 3.0, -5.0)).colliders.remove(1);
    let moved = DAffine3::from_translation(dvec3(0.0, 1.5, -12.5));
    let mut game = pair(&floor);
    game.machines[1].controls().movement = DVec2::NEG_Y;
    for (edit, stop) in [(Edit::Put(wall), -4.6), (Edit::Move(ColliderId(2), moved), -11.6)] {
        assert_eq!(game.server().edit(PlaceId::DEFAULT, vec![edit]), []);
        game.run(3.0);
        assert_near!(game.machines[1].predicted().position.z, stop, 1e-3);
    }
    let late = game.join(&floor);
    assert_eq!(digests(&game, late), digests(&game, 0));
    game.server().edit(PlaceId::DEFAULT, vec![Edit::Remove(ColliderId(2))]);
    game.run(3.0);
    assert!(game.machines[1].predicted().position.z < -20.0);
    assert_eq!(game.corrections(1), 2, "one for each time that the wall left from under its hands");
    assert_converges(&mut game);
}

#[test]
fn an_edit_that_cannot_be_used_is_refused_and_changes_nothing() {
    let mut game = pair(&Scene::floor(20.0));
    let before = digests(&game, 0);
    for scale in [DVec3::NAN, DVec3::ZERO, DVec3::splat(1e9)] {
        assert_eq!(
            game.server().edit(PlaceId::DEFAULT, vec![Edit::Move(ColliderId(1), DAffine3::from_scale(scale))]).len(),
            1
        );
    }
    game.run(1.0);
    assert_eq!([digests(&game, 0), digests(&game, 1)], [before.clone(), before]);
}
