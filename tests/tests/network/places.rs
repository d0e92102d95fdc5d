//! Several places on one server, and travel between them.

use crate::games::shells;
use crate::recordings::verify;
use crate::{assert_converges, play};
use glam::{DAffine3, DVec2, DVec3, dvec3};
use surefoot_session::game::{Anchor, Effect, EntityId, GameError, Placement, Viewer};
use surefoot_session::{Event, PawnInfo, PawnSource, PlaceId, TravelError};
use surefoot_sim::collision::Capsule;
use surefoot_sim::level::{ColliderId, Simulator};
use surefoot_sim::map::Spawn;
use surefoot_tests::assert_near;
use surefoot_tests::files::Files;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

const HERE: Placement = Placement {
    pose: surefoot_sim::level::Pose { position: glam::Vec3::ZERO, rotation: glam::Quat::IDENTITY },
    scale: glam::Vec3::ONE,
};

/// Its floor is 10 m lower than the default place's, and it has water and a prop.
pub fn open_cave(game: &mut Match) -> PlaceId {
    let mut scene = Scene::default().block(dvec3(-99.0, -11.0, -99.0), dvec3(99.0, -10.0, 99.0));
    scene = scene.water(dvec3(50.0, -10.0, 50.0), dvec3(60.0, -8.0, 60.0), "lake", None);
    scene = scene.prop(dvec3(55.0, -5.0, 55.0), DVec3::ONE, 100.0, Simulator::Server);
    scene.colliders.iter_mut().for_each(|collider| collider.id = ColliderId(collider.id.0 + 100));
    let cave = game.server().open_place("Cave").expect("there is room");
    game.host().session.furnish(cave, scene.edits(), Some(vec![Spawn { position: DVec3::NEG_Y * 10.0, yaw: 1.0 }]));
    cave
}

fn two_places(link: Link, clients: usize) -> (Match, PlaceId) {
    let scene = Scene::floor(200.0);
    let mut game = Match::configured(&scene, link, "server.placeGrace 600; world.playerCollision 0");
    game.host().script = shells;
    (0..clients).for_each(|_| _ = game.join(&scene));
    let cave = open_cave(&mut game);
    (game, cave)
}

#[test]
fn nothing_of_the_last_place_is_left_after_travel_on_a_bad_link() {
    let (mut game, cave) = two_places(Link { loss: 0.25, burstiness: 0.3, duplication: 0.3, ..Link::POOR }, 3);
    // One unreliable packet in ten comes again, as much as eight journeys later.
    let (mut held, mut random) = (Vec::new(), fastrand::Rng::with_seed(2));
    game.tap = Some(Box::new(move |from, packet| {
        held.extend((!packet.reliable && random.u8(..10) == 0).then(|| (from, packet.clone())));
        let late = Some(random.usize(..4000)).filter(|&at| held.get(at).is_some_and(|(own, _)| *own == from));
        [packet].into_iter().chain(late.map(|at| held.swap_remove(at).1)).collect()
    }));
    (1..=3).for_each(|client| play(&mut game, client));
    let ([traveller, _, local], places) =
        ([1, 2, 3].map(|client| game.machines[client].pawn()), [PlaceId::DEFAULT, cave]);
    let stayers = [game.machines[2].pawn(), local];
    game.server().travel(local, cave, None).unwrap();
    let things = places.map(|place| game.server().spawn_entity(place, PawnSource::Scene(1), HERE).unwrap());
    let mut random = fastrand::Rng::with_seed(4);
    game.run(6.0);
    for journey in 1..=41 {
        let (now, before) = (journey % 2, (journey + 1) % 2);
        game.server().travel(traveller, places[now], None).unwrap();
        // Some journeys begin before the last has ended.
        let is_hurried = random.bool() && journey < 41;
        game.run_until(if is_hurried { random.f64() * 0.4 } else { 6.0 }, |game| {
            let moved = Placement::of(&DAffine3::from_translation(DVec3::X * game.now.sin()));
            things.iter().for_each(|&thing| game.server().move_entity(thing, moved, false).unwrap());
            let session = &game.machines[1].session;
            let other = usize::from(session.place_id() != cave);
            assert!(
                !session.pawns().contains(&stayers[other])
                    && session.replica_of(things[other]).entity(things[other]).is_none()
            );
            assert!(session.place().colliders().all(|it| (it.id.0 > 100) == (other == 0)));
            session.draw_entities(|id, _| assert!(id != things[other] && id.owner != Some(stayers[other])));
            session.draw_props(|_, _| assert_eq!(other, 0));
            assert_eq!(session.local_pawn(), Some(traveller));
            false
        });
        let session = &game.machines[1].session;
        if !is_hurried {
            assert!(
                session.pawns() == [traveller, stayers[now]]
                    && session.replica_of(things[now]).entity(things[now]).is_some()
            );
            assert_eq!(session.place().waters().count(), now);
            assert_eq!(game.machines[2 + before].session.pawns(), [stayers[before]]);
        }
    }
    (game.link, game.tap) = (Link::clean(0.1), None);
    assert_converges(&mut game);
    assert_near!(game.truth(1).position.y, -10.0, 1e-9);
}

#[test]
fn a_traveller_keeps_their_overrides_keys_and_what_they_carry_and_is_not_corrected() {
    let (mut game, cave) = two_places(Link::clean(0.1), 2);
    let [pawn, watcher] = [1, 2].map(|client| game.machines[client].pawn());
    game.host().run("players.2.maxSpeed 2; players.2.scale 2; travel cave 3");
    let [hat, feather] =
        [(); 2].map(|()| game.server().spawn_entity(PlaceId::DEFAULT, PawnSource::Scene(1), HERE).unwrap());
    let anchor = |holder| Some(Anchor { holder, path: ".".into(), bone: String::new() });
    assert_eq!(game.server().attach_entity(hat, anchor(EntityId::of(watcher)), HERE), Err(GameError::Elsewhere));
    game.server().attach_entity(hat, anchor(EntityId::of(pawn)), HERE).unwrap();
    game.server().attach_entity(feather, anchor(hat), HERE).unwrap();
    game.server().share_values(feather, &[[7].into()]).unwrap();
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.run(2.0);
    let (corrections, speed) = (game.corrections(1), game.truth(1).velocity.length());
    assert_eq!(
        game.server().travel(pawn, cave, Some(Spawn { position: DVec3::NAN, yaw: 0.0 })),
        Err(TravelError::OutOfRange)
    );
    game.server().travel(pawn, cave, None).unwrap();
    game.run(2.0);
    let state = game.machines[1].predicted();
    assert_near!(state.velocity.length(), speed, 1e-9);
    assert!(
        (1.0..5.0).contains(&speed)
            && state.scale == 2.0
            && (state.yaw.radians() - 1.0).abs() < 1e-3
            && state.position.y == -10.0
    );
    assert_eq!(game.corrections(1), corrections);
    assert_eq!(game.machines[2].session.replica_of(feather).values(feather), [[7].into()]);
    assert_eq!(game.host().run("travel"), "main: empty\nCave: Player, Player");
}

#[test]
fn queries_effects_and_pawns_keep_to_their_own_place() {
    let (mut game, cave) = two_places(Link::clean(0.05), 2);
    let [first, second] = [1, 2].map(|client| game.machines[client].pawn());
    game.host().run("world.playerCollision 1");
    let spot = game.truth(1).position;
    game.server().travel(second, cave, Some(Spawn { position: spot, yaw: 0.0 })).unwrap();
    assert_eq!(game.truth(2).position, spot, "nobody is in the way there");
    let gone = game.server().spawn_entity(cave, PawnSource::Scene(1), HERE).unwrap();
    game.server().despawn_entity(gone);
    game.run(2.0);
    game.host()
        .session
        .play_effect(cave, Effect { source: Some(gone), scene: 1, placement: HERE, data: [].into() })
        .unwrap();
    game.run(1.0);
    assert_eq!([0, 1, 2].map(|machine| game.machines[machine].effects), [0, 0, 1]);
    let mut down = |viewer| {
        game.host().session.cast(Capsule::sphere(spot + DVec3::Y * 5.0, 0.0), DVec3::NEG_Y * 99.0, 1, viewer, &[])
    };
    assert_near!(down(Viewer::Pawn(first)).unwrap().hit.point.y, 1.83, 1e-5);
    assert_near!(down(Viewer::Place(cave)).unwrap().hit.point.y, -10.0 + 1.83, 1e-5);
}

#[test]
fn an_empty_place_unloads_after_its_grace_with_all_in_it_and_the_default_one_never_does() {
    let (mut game, cave) = two_places(Link::clean(0.05), 1);
    game.host().run("server.placeGrace 2; travel Cave 2");
    let info = PawnInfo { player: None, ..PawnInfo::of(game.machines[1].id) };
    let bot = game.server().place_pawn(info, cave, Spawn { position: DVec3::ZERO, yaw: 0.0 }).unwrap();
    let thing = game.server().spawn_entity(cave, PawnSource::Scene(1), HERE).unwrap();
    game.run(5.0);
    game.host().run("travel main 2");
    assert_near!(game.run_until(5.0, |game| game.server().place(cave).is_none()).unwrap(), 2.0, 0.05);
    assert!(game.host().events.contains(&Event::PlaceClosed(cave)));
    assert!(game.server().state(bot).is_none() && game.server().place_of(thing).is_none());
    assert_eq!(game.server().spawn_entity(cave, PawnSource::Scene(1), HERE), Err(GameError::NoPlace));
    assert!(game.host().session.execute("travel cave 2").text.starts_with("there is no place \"cave\""));
    assert!(!game.machines[1].session.execute("travel main").ok);
    assert_converges(&mut game);
}

#[test]
fn a_player_whose_pawn_goes_on_the_way_arrives_without_it_and_spawns_there() {
    let (mut game, cave) = two_places(Link::clean(0.2), 1);
    let (pawn, player) = (game.machines[1].pawn(), game.machines[1].id);
    game.server().travel(pawn, cave, None).unwrap();
    game.server().despawn(pawn);
    game.run(1.0);
    assert!(game.machines[1].session.pawns().is_empty() && game.machines[1].session.place_name() == "Cave");
    game.server().spawn(PawnInfo::of(player), None).unwrap();
    game.run(1.0);
    assert_eq!(game.machines[1].predicted().position.y, -10.0);
}

#[test]
fn a_match_in_two_places_plays_back_bit_for_bit() {
    let ((mut game, _), files) = (two_places(Link::POOR, 2), Files::default());
    game.host().session.set_machine(Box::new(files.clone()));
    (1..=2).for_each(|client| play(&mut game, client));
    for line in ["travel cave 2", "record", "travel cave 3", "travel main 2", "server.placeGrace 1; travel main 3", ""]
    {
        game.host().run(line);
        game.run(2.0);
    }
    open_cave(&mut game);
    game.host().run("travel cave 2");
    game.run(2.0);
    game.host().run("stop");
    assert!(verify(&files.lock()["match-1.recording"]).unwrap().ends_with("every one matched."));
}
