//! The console across the network.

use crate::{assert_converges, pair};
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

#[test]
fn a_guest_reads_the_rules_and_cannot_change_them() {
    let mut game = pair(&Scene::floor(20.0));
    game.host().run("world.gravity 9.8");
    game.run(0.5);
    assert_eq!(game.machines[1].run("WORLD.GRAVITY"), "world.gravity = 9.8 m/s²");
    for line in ["world.gravity 1", "reset world.gravity", "toggle world.cheats"] {
        let reply = game.machines[1].session.execute(line);
        assert!(!reply.ok && reply.text.contains("only the host"), "{line}");
    }
    game.machines[1].session.execute("players.2.gravity 1; reset players");
    game.run(0.5);
    assert_eq!(
        game.host().run("players.2.gravity"),
        "players.Player.gravity = 9.8 m/s² (inherited; a jump starts at 4.733 m/s)"
    );

    game.machines[1].session.leave();
    assert_eq!(game.machines[1].run("world.gravity"), "world.gravity = 20.32 m/s²");
}

#[test]
fn a_guest_flies_only_while_it_is_allowed() {
    for allowance in ["world.noclipAllowed", "world.cheats"] {
        let mut game = pair(&Scene::floor(20.0));
        assert!(!game.machines[1].session.execute("noclip").ok);
        game.host().run(&format!("{allowance} 1"));
        game.run(0.5);
        game.machines[1].run("noclip");
        game.run(0.5);
        assert!(game.truth(1).noclip && game.machines[1].predicted().noclip);
        game.host().run(&format!("{allowance} 0"));
        assert!(!game.truth(1).noclip);
        assert_converges(&mut game);
    }
}

#[test]
fn the_server_checks_noclip_itself() {
    let mut game = pair(&Scene::floor(20.0));
    game.host().run("world.noclipAllowed 1");
    game.run(0.5);
    game.machines[1].run("noclip");
    game.host().run("world.noclipAllowed 0");
    game.run(0.5);
    assert!(!game.truth(1).noclip && game.machines[1].notices()[0].contains("world.noclipAllowed"));
}

#[test]
fn a_scale_past_the_limits_lands_at_the_limit_with_a_notice() {
    let scene = Scene::floor(2000.0);
    let mut game = Match::new(&scene, Link::clean(0.1));
    game.host().run("server.playerScale.max 4");
    let client = game.connect(&scene);
    game.machines[client].run("client.scale 9");
    game.run(2.0);
    assert_eq!(game.machines[1].notices(), ["scale 9 was clamped to 4: this server allows 0.1 to 4"]);
    for (machine, line, scale) in [
        (1, "scale 0.01", 0.1),
        (1, "scale 2", 2.0),
        (0, "players.Player.scale 50", 4.0),
        (0, "server.playerScale.max 3", 3.0),
        (0, "reset players.2.scale", 2.0),
    ] {
        game.machines[machine].run(line);
        game.run(0.5);
        assert_eq!((game.truth(1).scale, game.machines[1].predicted().scale), (scale, scale), "{line}");
    }
    assert!(!game.machines[1].session.execute("scale nan").ok);
}
