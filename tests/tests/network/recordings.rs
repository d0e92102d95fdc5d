//! `record`, `playback` and `dump`.

use crate::{pair, play};
use glam::{DAffine3, DVec3, Vec3};
use surefoot_session::{Event, PlaceId, Session, registry};
use surefoot_sim::level::{ColliderId, Edit, Simulator};
use surefoot_tests::files::Files;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::{Scene, shuttle};

/// A match in which everything happens that a tick depends on.
pub fn eventful_match(seconds: f64) -> (Match, Files) {
    let scene =
        Scene::floor(80.0).block(DVec3::ONE, DVec3::splat(1.4)).last(|it| it.motion = shuttle(Vec3::X * 4.0, 2.0));
    let scene = scene.water(DVec3::new(-9.0, 0.0, -20.0), DVec3::new(9.0, 1.4, 0.0), "ocean", Some(0.4)).prop(
        DVec3::new(0.0, 0.2, -3.0),
        DVec3::new(4.0, 0.3, 4.0),
        200.0,
        Simulator::Server,
    );
    let mut game = Match::configured(&scene, Link::POOR, "server.forgivenessRadiusAt0 0.3; world.gravity 15");
    let files = Files::default();
    game.host().session.set_machine(Box::new(files.clone()));
    game.join(&scene);
    play(&mut game, 1);
    game.run(1.0);
    assert!(!game.machines[1].session.execute("record").ok);
    game.host().run("record");
    let client = game.join(&scene);
    play(&mut game, client);
    for line in ["world.friction 2", "players.2.maxSpeed 8", "players.3.scale 2", "players.2.gravity 5", "restart"] {
        game.run(seconds / 7.0);
        game.host().run(line);
    }
    game.server().edit(PlaceId::DEFAULT, vec![Edit::Move(ColliderId(1), DAffine3::from_translation(DVec3::NEG_Y))]);
    game.run(seconds / 7.0);
    game.disconnect(1);
    game.run(seconds / 7.0);
    (game, files)
}

pub fn recorded(seconds: f64) -> (Vec<u8>, usize) {
    let (mut game, files) = eventful_match(seconds);
    let ticks = game.host().run("stop").split(' ').find_map(|word| word.parse().ok()).expect("it says how many");
    (files.lock()["match-1.recording"].clone(), ticks)
}

pub fn verify(bytes: &[u8]) -> Result<String, String> {
    Session::new(registry(), [0; 32]).verify_recording(bytes.into())
}

#[test]
fn a_match_plays_back_bit_for_bit() {
    let (bytes, ticks) = recorded(30.0);
    assert!(ticks > 1800);
    assert_eq!(verify(&bytes), Ok(format!("The recording ends after {ticks} ticks, and every one matched.")));
}

/// The file is never written again: every later release has to read it.
#[test]
fn a_version_1_recording_still_plays() {
    let verdict = verify(include_bytes!("version-1.recording")).unwrap();
    assert!(verdict.starts_with("The recording ends after") && verdict.ends_with("every one matched."));
}

#[test]
fn the_first_tick_to_differ_is_named() {
    let scene = Scene::floor(80.0);
    let (mut game, files) = (pair(&scene), Files::default());
    game.host().session.set_machine(Box::new(files.clone()));
    game.host().run("world.jumpHeight 1.25; record jump");
    game.run(3.0);
    game.machines[1].controls().hold(surefoot_sim::mover::Buttons::JUMP);
    game.run_until(1.0, |game| game.truth(1).cues.jumps == 1).unwrap();
    let tick = game.server().tick().0;
    game.run(3.0);
    game.host().run("stop");
    let mut bytes = files.lock()["jump.recording"].clone();
    let at = bytes.windows(4).position(|text| text == b"1.25").unwrap();
    bytes[at] = b'2';
    assert!(verify(&bytes).unwrap_err().contains(&format!("Tick {tick}, at 3.")), "{:?}", verify(&bytes));
}

#[test]
fn a_recording_that_was_cut_short_plays_as_far_as_it_goes_and_other_files_are_refused() {
    let (mut bytes, _) = recorded(3.0);
    assert!(verify(&bytes[..bytes.len() - 500]).unwrap().contains("stops short"));
    assert_eq!(verify(b"").unwrap_err(), "it is not a recording");
    bytes[19] = 2;
    assert_eq!(verify(&bytes).unwrap_err(), "it is version 2, from a newer Surefoot");
}

#[test]
fn a_full_disk_ends_the_recording_and_not_the_match() {
    let (mut game, files) = eventful_match(1.0);
    files.lock().clear();
    game.run(3.0);
    assert!(game.host().notices().iter().any(|text| text.contains("has stopped, because no storage space")));
    assert!(game.machines[1].ending().is_none() && !game.host().session.execute("stop").ok);
}

#[test]
fn a_viewer_sees_the_players_move_and_keeps_its_own_rules_afterwards() {
    let (bytes, ticks) = recorded(5.0);
    let mut session = Session::new(registry(), [0; 32]);
    session.play_recording(bytes).unwrap();
    let (mut most_pawns, mut farthest, mut frames) = (0, 0.0f64, 0usize);
    let verdict = loop {
        session.advance(1.0 / 60.0);
        frames += 1;
        most_pawns = most_pawns.max(session.pawns().len());
        farthest = session
            .pawns()
            .iter()
            .filter_map(|&pawn| session.appearance(pawn))
            .map(|it| it.position.length())
            .fold(farthest, f64::max);
        assert!(session.poll_transmit().is_none() && frames < ticks + 60);
        if let Some(Event::Ended(verdict)) = std::iter::from_fn(|| session.poll_event()).last() {
            break verdict;
        }
    };
    assert!(verdict.ends_with("every one matched.") && frames >= ticks, "{verdict}");
    assert!(most_pawns == 3 && farthest > 5.0 && session.settings().rules.values.gravity == 15.0);
    session.leave();
    assert_eq!(session.settings().rules.values.gravity, 20.32);
}

#[test]
fn a_dump_has_the_figures_and_no_secret() {
    let (mut game, files) = (pair(&Scene::floor(80.0)), Files::default());
    game.machines[1].session.set_machine(Box::new(files.clone()));
    game.machines[1].run("client.password swordfish; net.fakeJitter 1; dump");
    let text = String::from_utf8(files.lock()["dump-1.json"].clone()).unwrap();
    let dump: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert!(!text.contains("swordfish") && dump["preferences"]["net.fakeJitter"] == "1 ms");
    assert!((100.0..135.0).contains(&dump["history"]["round_trip_ms"][119].as_f64().unwrap()));
}
