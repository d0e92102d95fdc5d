//! Editing a map while people play in it.

use crate::{assert_converges, play};
use glam::{DVec2, DVec3};
use surefoot_session::maps::Mount;
use surefoot_session::{Code, Event, PawnInfo, PawnSource, Session};
use surefoot_sim::map::{Entries, Map, Spawn};
use surefoot_tests::assert_near;
use surefoot_tests::files::Files;
use surefoot_tests::maps::{MAP, patch, town};
use surefoot_tests::network::{Link, Match};
use surefoot_tests::offline::drawn_prop;
use surefoot_tests::scenes::Scene;

pub fn load(session: &mut Session, text: &str) {
    let map = Map::read(text.as_bytes(), &mut |_| Ok(Vec::new())).expect("it is a map");
    session.load_map(MAP, Some(("res://town.ron".into(), map, Mount::default())));
}

pub fn join_with(game: &mut Match, text: Option<&str>) -> usize {
    let client = game.connect(&Scene::default());
    text.inspect(|text| load(&mut game.machines[client].session, text));
    game.run_until(30.0, |game| game.machines[client].session.local_pawn().is_some()).expect("it joins");
    client
}

pub fn hosting(text: &str, link: Link) -> Match {
    let mut game = Match::new(&Scene::default(), link);
    load(&mut game.host().session, text);
    game
}

fn entries(game: &Match, machine: usize) -> &Entries {
    game.machines[machine].session.maps()[&MAP].map.entries()
}

#[test]
fn a_client_is_sent_the_map_only_when_its_own_differs() {
    let text = town(2000);
    let other = text.replace("(60, 1, 0)", "(61, 1, 0)");
    let sent = [Some(&text), Some(&other), None].map(|own| {
        let mut game = hosting(&text, Link::clean(0.1));
        join_with(&mut game, own.map(String::as_str));
        assert!(entries(&game, 1) == entries(&game, 0) && game.machines[1].session.place().colliders().count() == 2000);
        game.machines[1].session.stats().bytes_received as usize
    });
    assert!(sent[0] < 8000 && sent[1] > text.len() / 2 && sent[2] > sent[1], "{sent:?}");
}

#[test]
fn a_patch_reaches_everyone_in_one_frame_and_on_one_tick() {
    let mut game = hosting(&town(100), Link::clean(0.1));
    join_with(&mut game, Some(&town(100)));
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.run(1.0);
    game.machines[1].session.take_redraws();
    let (bytes, corrections) = (game.machines[1].session.stats().stream_bytes, game.corrections(1));
    let patches = [
        ("materials.pond", "(water: (preset: pool))"),
        ("brushes.pond", "(position: (0, 0, -12), size: (9, 1, 4), material: pond)"),
        ("brushes.wall", "(position: (0, 0, -12.9), size: (9, 9, 1))"),
    ];
    game.server().patch(MAP, &patches.map(|(path, value)| patch(path, value)), None).unwrap();
    let first = game.server().tick() + 1;
    game.run_until(1.0, |game| {
        let session = &mut game.machines[1].session;
        let drawn = session.take_redraws().remove(&MAP).map_or(0, |redraw| redraw.parts.len());
        let seen = (session.place().colliders().count(), session.place().waters().count(), drawn);
        assert!([(100, 0, 0), (102, 1, 2)].contains(&seen), "{seen:?}");
        drawn > 0 && session.tick() >= first
    })
    .unwrap();
    game.run(3.0);
    assert_near!(game.machines[1].predicted().position.z, -12.0, 1e-3);
    assert!(game.machines[1].predicted().water_level() == 1 && game.corrections(1) == corrections);
    assert!(game.machines[1].session.stats().stream_bytes - bytes < 1000);
}

#[test]
fn two_operators_who_patch_at_once_on_a_poor_link_lose_no_edit() {
    let mut game = hosting(&town(30), Link::POOR);
    for client in 1..=2 {
        join_with(&mut game, None);
        play(&mut game, client);
    }
    assert!(!game.machines[1].session.execute("patch brushes.b0.size (9, 9, 9)").ok);
    let operators = [1, 2].map(|client| game.machines[client].session.identity().fingerprint()).join(",");
    game.host().run(&format!("server.operators {operators}"));
    game.run(2.0);
    for index in 0..20 {
        game.machines[1].run(&format!("patch brushes.b{index}.size (1, 7, 1)"));
        game.machines[2].run(&format!("patch brushes.b{index} (rotation: (0, 8, 0))"));
        game.run(0.15);
    }
    game.machines[1]
        .run("patch settings.world.gravity 9; patch settings.world.gravity soft; patch settings.server.port 1");
    assert_converges(&mut game);
    let text = entries(&game, 0).to_text();
    assert_eq!([text.matches("(1, 7, 1)").count(), text.matches("(0, 8, 0)").count()], [20, 20]);
    assert!(entries(&game, 1) == entries(&game, 0) && entries(&game, 2) == entries(&game, 0));
    assert_eq!(game.machines[2].session.settings().rules.values.gravity, 9.0);
    let notices = game.machines[1].notices().join("\n");
    assert!(
        notices.contains("settings.world.gravity: ")
            && notices.contains("server.port is not a rule that a map can set")
    );
}

#[test]
fn a_client_skips_an_entry_that_it_cannot_build_and_its_host_hears_of_that() {
    let (mut game, files) = (hosting(&town(3), Link::clean(0.1)), Files::default());
    files.lock().insert("statue.glb".into(), Vec::new());
    game.host().session.set_machine(Box::new(files));
    join_with(&mut game, None);
    game.host()
        .run(r#"patch models.statue "(path: \"statue.glb\", collision: false)"; patch brushes.b0.size (9, 9, 9)"#);
    game.run(1.0);
    assert_eq!([0, 1].map(|machine| game.machines[machine].session.maps()[&MAP].map.parts().count()), [4, 3]);
    let heard = game.host().session.diagnostics().all();
    assert!(heard.len() == 1 && heard[0].code == Code::MapEntrySkipped && heard[0].player == Some(game.machines[1].id));
    assert!(
        heard[0].cause.starts_with("res://town.ron: models.statue.path: ") && entries(&game, 1) == entries(&game, 0)
    );
}

#[test]
fn a_revert_resets_props_authored_pawns_and_the_look_but_no_player_or_late_joiner() {
    let mut game = hosting(&town(3), Link::clean(0.1));
    join_with(&mut game, None);
    game.host().run("patch props.box (position: (9, 20, 9), size: (1, 1, 1), mass: 9)");
    let info = PawnInfo { source: PawnSource::Placed("Guard".into()), player: None, layers: 1, mask: 1 };
    let guard = game.server().place_pawn(info, MAP.place, Spawn { position: DVec3::X * 5.0, yaw: 0.0 }).unwrap();
    game.server().teleport(guard, DVec3::X * 30.0, None);
    game.host().run("look source; world.gravity 30; players.2.exposure 2");
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.run(3.0);
    let (before, corrections) = (game.truth(1), game.corrections(1));
    game.host().run("revert");
    let prop = game.host().session.place().props().next().unwrap().id;
    assert_near!(drawn_prop(&game.host().session, prop).unwrap().translation.y, 20.0, 1e-6);
    assert!(game.truth(1) == before && game.server().state(guard).unwrap().position == DVec3::X * 5.0);
    assert_eq!(game.host().run("look; world.gravity"), "look = neutral\nworld.gravity = 30 m/s²");
    let late = join_with(&mut game, None);
    game.run(1.0);
    let reverts =
        |machine: usize| game.machines[machine].events.iter().filter(|it| matches!(it, Event::Reverted(_))).count();
    assert_eq!([0, 1, late].map(reverts), [1, 1, 0]);
    assert!(game.corrections(1) == corrections && game.machines[1].session.look().exposure == 2.0);
}

#[test]
fn a_live_server_takes_no_edit_and_drains_with_a_notice() {
    let mut game = Match::configured(&Scene::default(), Link::clean(0.1), "server.live 1; server.drainSeconds 3");
    load(&mut game.host().session, &town(3));
    join_with(&mut game, None);
    for line in ["patch brushes.b0.size (9, 9, 9)", "erase brushes.b0", "revert 1", "publish", "server.live 0"] {
        assert!(!game.host().session.execute(line).ok, "{line}");
    }
    game.server().drain("it is old");
    let late = game.connect(&Scene::default());
    game.run(2.0);
    assert!(game.machines[late].ending().is_some_and(|reason| reason.contains("restarting for an update")));
    assert!(game.machines[1].ending().is_none() && game.machines[1].notices()[0].contains("restarts within 3 seconds"));
    game.run(2.0);
    assert!(game.machines[1].ending() == game.machines[late].ending() && game.host().events.contains(&Event::Quit));
}
