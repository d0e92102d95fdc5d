//! Authority, and the `players` scope.

use crate::pair;
use surefoot_prefs::{Declaration, Flags, Saved, Value};
use surefoot_session::{Event, PlayerId};
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

/// Client 1 is an operator, and client 2 a guest of the same name.
fn with_operator() -> Match {
    let scene = Scene::floor(50.0);
    let mut game = pair(&scene);
    game.join(&scene);
    let fingerprint = game.machines[1].run("identity");
    assert!(game.host().run("status").contains(&fingerprint));
    game.host().run(&format!("server.operators {fingerprint}"));
    game.run(0.5);
    game
}

fn gravity(game: &Match) -> f64 {
    game.machines[0].session.settings().rules.values.gravity
}

#[test]
fn an_operator_sets_rules_and_a_namesake_does_not() {
    let mut game = with_operator();
    assert!(!game.host().session.execute("server.operators Player").ok);
    assert!(!game.machines[2].session.execute("world.gravity 2").ok);
    game.machines[1].run("world.gravity 1; players.3.maxSpeed 2; noclip");
    game.run(0.5);
    assert_eq!((gravity(&game), game.truth(1).noclip), (1.0, true));
    assert_eq!(game.machines[2].session.player_value(PlayerId(3), "world.maxSpeed"), Some(&Value::Float(2.0)));
    for line in ["server.operators \"\"", "server.password", "server.tickRate 30"] {
        assert!(game.machines[1].session.execute(line).text.contains("host-only"), "{line}");
    }
    game.machines[1].run("client.name Changed");
    game.host().run("reset server.operators");
    game.machines[1].run("world.gravity 3");
    game.run(0.5);
    assert_eq!(
        (gravity(&game), game.truth(1).noclip),
        (1.0, false),
        "the server decides, whatever the client believes"
    );
    assert_eq!(game.host().run("client.name"), "client.name = \"Player\"");
}

#[test]
fn an_operators_traffic_is_worth_nothing_again_or_from_another() {
    let mut game = with_operator();
    game.machines[1].run("world.gravity 1");
    game.machines[1].session.advance(0.0);
    let chunk =
        std::iter::from_fn(|| game.machines[1].session.poll_transmit()).find(|packet| packet.reliable).unwrap().bytes;
    game.host().session.handle_packet(PlayerId(2), &chunk);
    assert_eq!(gravity(&game), 1.0, "the command works once");
    game.host().run("world.gravity 2");
    game.host().session.handle_packet(PlayerId(2), &chunk);
    for conversation in 0..=255 {
        game.host().session.handle_packet(PlayerId(3), &[&[chunk[0], conversation], &chunk[2..]].concat());
    }
    game.run(0.5);
    assert_eq!(gravity(&game), 2.0);
    assert!(
        [1, 2].iter().all(|&client| game.machines[client].notices().iter().any(|text| text.contains("only the host")))
    );
}

#[test]
fn a_client_signs_nothing_for_a_known_server_at_a_new_address_until_told_to() {
    let scene = Scene::floor(50.0);
    let mut game = Match::new(&scene, Link::clean(0.05));
    let saved = format!("(version: 1, servers: {{\"{}\": \"elsewhere\"}})", game.host().run("identity"));
    game.connect(&scene);
    game.machines[1].session.load_saved(Saved::parse(saved.as_bytes()).unwrap(), true);
    let fingerprint = game.machines[1].run("identity");
    game.host().run(&format!("server.operators {fingerprint}"));
    game.run(1.0);
    assert!(game.machines[1].session.execute("world.gravity 1").text.contains("last met at elsewhere"));
    assert!(game.host().run("status").contains("(no identity)"));
    game.machines[1].run("trust");
    game.machines[1].session.join("server".into());
    game.run(2.0);
    game.machines[1].run("world.gravity 1");
    game.run(0.5);
    assert_eq!(gravity(&game), 1.0);
}

#[test]
fn a_server_sets_only_what_the_client_declares_as_replicated_and_none_of_it_is_saved() {
    let mut game = pair(&Scene::floor(50.0));
    let declaration = |name: &str, default, flags| {
        let (section, unit, help) = Default::default();
        Declaration { name: name.into(), alias: None, choices: &[], section, default, range: None, unit, help, flags }
    };
    for (name, default, own) in [
        ("a.mode", Value::Text("duel".into()), Flags::RULE - Flags::PER_PLAYER),
        ("a.frags", Value::Int(1), Flags::RULE),
        ("a.volume", Value::Int(1), Flags::OPTION),
    ] {
        game.host().session.declare(declaration(name, default.clone(), Flags::REPLICATED)).unwrap();
        game.run(0.3);
        game.machines[1].session.declare(declaration(name, default, own)).unwrap();
    }
    game.machines[1].session.take_saved_edits();
    game.host().run("a.mode free for all; a.frags 5; a.volume 9");
    game.run(0.5);
    assert_eq!(
        game.machines[1].run("a.mode; a.frags; a.volume"),
        "a.mode = \"free for all\"\na.frags = 5\na.volume = 1"
    );
    assert_eq!(game.machines[1].session.take_saved_edits(), []);
}

#[test]
fn targets_are_ids_or_names_with_spaces_or_dots() {
    let mut game = with_operator();
    assert!(game.host().session.execute("players.player.gravity 1").text.contains("use one of their ids: 2, 3"));
    game.machines[1].run("client.name \"Dr. A.gravity\"");
    game.machines[2].run("client.name \"2\u{202e}\"");
    game.run(0.5);
    let host = game.host();
    assert!(
        host.run("players.\"dr. a.gravity\".jumpHeight 2")
            .starts_with("players.Dr. A.gravity.jumpHeight = 2 m (override; a jump starts at 9.016")
    );
    host.run("players.2.gravity 1; players.3.gravity 1");
    assert_eq!(host.run("players"), "2 Dr. A.gravity: scale 1, 2 overrides\n3 2: scale 1, 1 override");
    assert_eq!(host.run("players.\"Dr. A.gravity\"").lines().count(), 3);
    assert!(
        host.session
            .execute("players.2.gravty 1")
            .text
            .contains("did you mean gravity?\nThey have: scale, look, maxSpeed")
    );
    assert!(host.run("reset players.2.gravity").contains("20.32 m/s² (inherited"));
    assert_eq!(host.run("reset players.3; reset players"), "cleared 1 override\ncleared the overrides of 1 player");
}

#[test]
fn overrides_outlive_a_pawn_but_not_a_restart_or_a_kick() {
    let mut game = with_operator();
    let speed = |game: &mut Match, id: u32| game.host().session.player_value(PlayerId(id), "world.maxSpeed").cloned();
    game.host().run("players.2.maxSpeed 1; players.3.maxSpeed 1; world.cheats 1");
    let pawn = game.machines[1].pawn();
    game.server().despawn(pawn);
    game.server().spawn(surefoot_session::PawnInfo::of(PlayerId(2)), None).unwrap();
    game.host().run("kick 3 too slow");
    game.run(0.5);
    assert!(game.machines[2].events.contains(&Event::Ended("You were kicked: too slow".into())));
    assert_eq!([speed(&mut game, 2), speed(&mut game, 3)], [1.0, 5.08].map(|speed| Some(Value::Float(speed))));
    game.host().run("restart");
    assert_eq!((speed(&mut game, 2), game.host().session.settings().world.cheats), (Some(Value::Float(5.08)), false));
}
