//! The console of one offline world: layers, files, policy, completion and a game's own declarations.

use std::collections::BTreeMap;
use surefoot_prefs::{Declaration, Flags, Layer, Saved, Shelf, Value};
use surefoot_session::{Event, Policy, Session, reference, registry};
use surefoot_tests::files::Files;

fn world(texts: &[(&str, &str)]) -> Session {
    let (mut session, files) = (Session::new(registry(), [0; 32]), Files::default());
    files.lock().extend(texts.iter().map(|(name, text)| (name.to_string(), text.as_bytes().into())));
    session.set_machine(Box::new(files));
    session.server_mut().expect("it is offline").add_local_player();
    session.load_saved(Saved::default(), true);
    session
}

fn run(session: &mut Session, line: &str) -> String {
    let reply = session.execute(line);
    assert!(reply.ok, "{line}: {}", reply.text);
    reply.text
}

fn refusal(session: &mut Session, line: &str) -> String {
    let reply = session.execute(line);
    assert!(!reply.ok, "{line}: {}", reply.text);
    reply.text
}

fn arguments(line: &str) -> Vec<String> {
    line.split(' ').map(Into::into).collect()
}

#[test]
fn a_number_that_is_clamped_at_the_start_gives_a_warning() {
    let session = &mut world(&[("autoexec.cfg", "server.maxPlayers 100000")]);
    assert!(run(session, "server.snapshotRate 100000").contains("clamped"));
    assert!(session.run_autoexec().ok && session.run_arguments(&arguments("+server.port 99999 +world.gravity 3")).ok);
    let warnings = session.diagnostics().all();
    let subjects: Vec<_> = warnings.iter().map(|it| (it.code.name(), it.subject.as_str())).collect();
    assert_eq!(subjects, [("setting-clamped", "server.maxPlayers"), ("setting-clamped", "server.port")]);
    assert!(warnings[1].cause.starts_with("server.port = 65535 (clamped"), "{}", warnings[1].cause);
}

#[test]
fn each_layer_beats_the_one_below_and_help_names_the_winner() {
    let session = &mut world(&[("autoexec.cfg", "world.gravity 4"), ("presets/moon.cfg", "world.gravity 5")]);
    let expect =
        |session: &mut Session, start: &str| assert!(run(session, "help world.gravity").starts_with(start), "{start}");
    expect(session, "world.gravity = 20.32 m/s², from the default");
    session.set_preference("world.gravity", Value::Int(1), Layer::Scene).unwrap();
    expect(session, "world.gravity = 1 m/s², from the scene");
    session.set_map("a", "a", &[("world.gravity".into(), Value::Int(2))].into());
    expect(session, "world.gravity = 2 m/s², from the map");
    session.load_saved(Saved::parse(br#"(version: 1, maps: {"a": {"world.gravity": 3}})"#).unwrap(), true);
    expect(session, "world.gravity = 3 m/s², from the saved");
    assert!(session.run_autoexec().ok);
    expect(session, "world.gravity = 4 m/s², from autoexec");
    assert!(session.run_arguments(&arguments("--preset moon")).ok);
    expect(session, "world.gravity = 5 m/s², from the launch preset");
    assert!(
        session
            .run_arguments(&arguments("game.tscn +world.gravity +6 +world.killHeight -5 --preset=moon --other 1"))
            .ok
    );
    expect(session, "world.gravity = 6 m/s², from the command line");
    assert_eq!(
        (run(session, "world.killHeight").as_str(), session.take_saved_edits()),
        ("world.killHeight = -5 m", vec![])
    );
    assert_eq!(run(session, "reset world.gravity"), "world.gravity = 2 m/s²");
}

#[test]
fn only_what_a_person_changed_is_saved_and_rules_stay_with_their_map() {
    let (session, mut saved) = (&mut world(&[]), Saved::default());
    session.set_map("a", "a", &BTreeMap::new());
    session.set_preference("world.friction", Value::Int(1), Layer::Script).unwrap();
    run(
        session,
        "world.gravity 3; world.cheats 1; world.timeScale 2; client.name Me; client.password x; players.1.maxSpeed 9",
    );
    run(session, "world.maxSpeed 1; reset world.maxSpeed; bind N noclip on");
    session.take_saved_edits().into_iter().for_each(|edit| saved.apply(edit));
    let keys = |shelf| saved.entries(&shelf).map(|(key, _)| key.to_owned()).collect::<Vec<_>>();
    assert_eq!(
        [Shelf::Values, Shelf::Map("a".into()), Shelf::Binds].map(keys),
        [["client.name"], ["world.gravity"], ["n"]]
    );
    for (map, gravity) in [("b", 20.32), ("a", 3.0)] {
        session.set_map(map, map, &BTreeMap::new());
        assert_eq!((session.settings().rules.values.gravity, session.settings().rules.values.friction), (gravity, 1.0));
    }

    let from_editor = &mut world(&[]);
    from_editor.set_map("a", "a", &BTreeMap::new());
    from_editor.load_saved(saved, false);
    assert_eq!(run(from_editor, "world.gravity; client.name"), "world.gravity = 20.32 m/s²\nclient.name = \"Me\"");
    run(from_editor, "world.gravity 4");
    assert_eq!(from_editor.take_saved_edits(), []);
}

#[test]
fn a_config_reads_the_same_however_it_was_saved_and_names_its_bad_lines() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = "\u{feff}// rules\n\n\tworld.gravity\t5 \nworld.gravity 0,5\nsay \"open\nworld.maxJumps 2 # double"
            .replace('\n', ending);
        let session = &mut world(&[("autoexec.cfg", &text)]);
        let reply = session.run_autoexec();
        assert!(
            !reply.ok && reply.text.contains("autoexec.cfg:4: world.gravity: \"0,5\" has a comma"),
            "{}",
            reply.text
        );
        assert!(reply.text.contains("autoexec.cfg:5: a quote is never closed"));
        assert_eq!((session.settings().rules.values.gravity, session.settings().rules.values.max_jumps), (5.0, 2));
    }
}

#[test]
fn exec_stops_loops_and_explosions() {
    let fans: Vec<_> =
        (0..7).map(|level| (format!("{level}.cfg"), format!("exec {}\n", level + 1).repeat(50))).collect();
    let mut files: Vec<_> = fans.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    files.extend([("7.cfg", "world.gravity"), ("a.cfg", "exec b"), ("b.cfg", "exec a.cfg\nworld.gravity 1")]);
    let session = &mut world(&files);
    assert!(refusal(session, "exec a").contains("a.cfg is running already"));
    assert!(refusal(session, "exec 0").contains("past the limit of 20000 statements"));
    assert_eq!(run(session, "world.gravity"), "world.gravity = 1 m/s²");
}

#[test]
fn exec_and_map_stay_inside_their_folders() {
    let session = &mut world(&[("good.ron", "(version: 1)"), ("bad.ron", "(version: 1, x: 1)")]);
    for name in ["../x", "a/../../x", "/etc/x", "res://x", "C:/x", "a\\..\\x", ".hidden", "a//b"] {
        for command in ["exec", "map"] {
            assert!(refusal(session, &format!("{command} {name}")).contains("inside the folder"), "{name}");
        }
    }
    assert!(
        refusal(session, "map bad").starts_with("bad.ron:1:")
            && refusal(session, "map gone").ends_with("maps: bad, good")
    );
    run(session, "map good");
    let loads: Vec<_> =
        std::iter::from_fn(|| session.poll_event()).filter(|event| matches!(event, Event::LoadMap(_))).collect();
    assert_eq!(loads, [Event::LoadMap("good.ron".into())]);
}

#[test]
fn presets_set_their_rows() {
    let session = &mut world(&[]);
    assert!(session.run_arguments(&arguments("--preset competitive")).ok);
    assert!(run(session, "scale 2").contains("clamped to 1"));
    assert!(session.run_arguments(&arguments("--preset sandbox")).ok && session.settings().world.noclip_allowed);
    assert!(session.run_arguments(&arguments("--preset nope")).text.contains("default, sandbox, competitive"));
}

#[test]
fn a_bound_key_runs_its_line() {
    let session = &mut world(&[]);
    run(session, "bind G \"toggle world.autoJump; world.gravity 1\"");
    assert_eq!(session.press_key("g").unwrap().text, "world.autoJump = true\nworld.gravity = 1 m/s²");
    assert!(
        refusal(session, "bind Nope noclip").contains("no key")
            && refusal(session, "client.keys.jump Nope").contains("no key")
    );
    run(session, "unbind g");
    assert_eq!(session.press_key("g"), None);
}

#[test]
fn a_game_locks_and_hides_but_its_scripts_are_not_bound() {
    let session = &mut world(&[]);
    session.set_policy(&Policy { locked: arguments("world.grav* noclip"), hidden: arguments("WORLD.CHEATS kick") });
    for line in ["world.gravity 1", "reset world.gravity", "players.1.gravity 1", "noclip"] {
        assert!(refusal(session, line).contains("locked"), "{line}");
    }
    for line in ["world.cheats", "toggle world.cheats", "help world.cheats", "kick 2"] {
        let text = refusal(session, line);
        assert!(text.starts_with("there is no command or preference") && !text.contains("mean world.cheats"), "{text}");
    }
    assert!(session.complete("world.che").is_empty() && !run(session, "help").contains("kick"));
    session.load_saved(Saved::parse(br#"(version: 1, maps: {"": {"world.gravity": 3}})"#).unwrap(), true);
    assert_eq!(run(session, "world.gravity"), "world.gravity = 20.32 m/s²");
    assert_eq!(session.set_preference("world.gravity", Value::Int(2), Layer::Script), Ok(()));
}

#[test]
fn a_lock_holds_through_the_commands_that_reach_it_another_way() {
    let session = &mut world(&[]);
    session.set_policy(&Policy { locked: arguments("patch client.avatar players"), hidden: Vec::new() });
    for line in ["within main patch spawns[0].yaw 3", "avatar robot", "reset players.1.gravity"] {
        assert!(refusal(session, line).contains("locked"), "{line}");
    }
}

#[test]
fn toggle_and_help_take_a_players_override() {
    let session = &mut world(&[]);
    run(session, "toggle players.1.autoJump");
    assert!(run(session, "players.1.autoJump").contains("true"));
    assert!(run(session, "world.autoJump").contains("false"));
    assert!(refusal(session, "toggle players.1.gravity").contains("not a switch"));
    assert_eq!(run(session, "help players.1.gravity"), run(session, "help world.gravity"));
}

#[test]
fn a_scale_given_before_there_is_a_player_becomes_the_preference() {
    let session = &mut Session::new(registry(), [0; 32]);
    assert!(session.run_arguments(&arguments("+scale 2")).ok);
    assert_eq!(run(session, "client.scale"), "client.scale = 2");
}

#[test]
fn completion_offers_names_with_values_and_then_arguments() {
    let session = &mut world(&[("duel.cfg", "")]);
    run(session, "client.name \"A b\"; server.password secret");
    let lines = |line| session.complete(line).into_iter().map(|it| it.line).collect::<Vec<_>>();
    assert_eq!(lines("noclip; WORLD.GRAV"), ["noclip; world.gravity "]);
    assert_eq!(lines("scale")[..2], ["scale ", "world.timeScale "]);
    assert_eq!(lines("toggle auto"), ["toggle world.autoJump "]);
    assert_eq!(
        [lines("exec "), lines("kick "), lines("world.friction ")],
        [["exec duel "], ["kick \"A b\" "], ["world.friction 4 "]]
    );
    assert_eq!(lines("players.\"a b\".grav"), ["players.\"A b\".gravity "]);
    assert_eq!(
        (session.complete("world.gravity")[0].value.as_str(), lines("server.password ").len()),
        ("20.32 m/s²", 0)
    );
    assert!(
        run(session, "find ledge").contains("world.coyoteTime")
            && !run(session, "find password; server.password").contains("secret")
    );
}

#[test]
fn a_games_preference_is_like_ours() {
    let declaration = |name: &str, flags| Declaration {
        alias: None,
        choices: &[],
        name: name.into(),
        section: "Game".into(),
        default: Value::Int(20),
        range: Some(1.0..=99.0),
        unit: String::new(),
        help: "Frags to win.".into(),
        flags,
    };
    let session = &mut world(&[]);
    session.load_saved(Saved::parse(br#"(version: 1, values: {"game.frags": 7})"#).unwrap(), true);
    session.declare(declaration("game.frags", Flags::RULE)).unwrap();
    assert_eq!(
        run(session, "game.frags; game.frags 500"),
        "game.frags = 7\ngame.frags = 99 (clamped: it goes from 1 to 99)"
    );
    assert!(refusal(session, "game.frgas").contains("did you mean game.frags?"));
    run(session, "players.1.frags 3");
    assert_eq!(session.player_value(surefoot_session::PlayerId::HOST, "game.frags"), Some(&Value::Int(3)));
    for name in ["world.gravity", "help", "players.x", "two words", "game.gravity"] {
        assert!(session.declare(declaration(name, Flags::RULE)).is_err(), "{name}");
    }
}

/// `SUREFOOT_UPDATE_DOCS=1` rewrites the page instead.
#[test]
fn the_manuals_reference_is_current() {
    let (path, current) = (concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference.md"), reference(&registry()));
    if std::env::var_os("SUREFOOT_UPDATE_DOCS").is_some() {
        std::fs::write(path, &current).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == current, "run this test with SUREFOOT_UPDATE_DOCS=1");
}
