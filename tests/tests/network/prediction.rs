//! The client's own pawn.

use crate::{assert_converges, pair, play};
use glam::{DVec2, DVec3, Quat, Vec3, dvec3, vec3};
use surefoot_session::Event;
use surefoot_sim::mover::{Buttons, Cue};
use surefoot_tests::assert_near;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::{Scene, track};

#[test]
fn a_minute_of_running_jumping_and_climbing_needs_no_correction() {
    for (setup, frame_rate) in
        [("", 60.0), ("", 144.0), ("", 25.0), ("server.tickRate 30", 60.0), ("server.tickRate 128", 60.0)]
    {
        let scene = Scene::test_map();
        let mut game = Match::configured(&scene, Link::clean(0.1), setup);
        game.join(&scene);
        game.machines[1].frame_seconds = 1.0 / frame_rate;
        game.machines[1].controls().movement = DVec2::NEG_Y;
        game.run(3.5);
        assert_near!(game.truth(1).position.y, 2.0, 1e-3, "it climbed the stairs");
        play(&mut game, 1);
        game.run(60.0);
        assert!(game.truth(1).cues.jumps > 15);
        assert_converges(&mut game);
        let stats = game.machines[1].session.stats();
        assert_eq!((stats.corrections, stats.baseline_adopts), (0, 0), "{setup} at {frame_rate} frames a second");
    }
}

#[test]
fn a_change_on_the_server_is_one_correction_and_is_drawn_smoothly() {
    let mut game = pair(&Scene::floor(200.0));
    let pawn = game.machines[1].pawn();
    game.server().change_state(pawn, |state| state.position.x += 1.0);
    let mut drawn = vec![0.0];
    game.run_until(1.0, |game| {
        drawn.push(game.machines[1].session.appearance(pawn).unwrap().position.x);
        false
    });
    assert_eq!(game.corrections(1), 1);
    assert!(drawn.windows(2).all(|pair| (0.0..0.25).contains(&(pair[1] - pair[0]))));
    assert_near!(drawn[drawn.len() - 1], 1.0, 1e-4);
    assert_converges(&mut game);
}

#[test]
fn the_drawn_pawn_moves_evenly_at_any_frame_rate() {
    for frame_rate in [50.0, 75.0, 144.0, 240.0] {
        let mut game = pair(&Scene::floor(400.0));
        let pawn = game.machines[1].pawn();
        game.machines[1].frame_seconds = 1.0 / frame_rate;
        game.machines[1].controls().movement = DVec2::NEG_Y;
        game.run(10.0);
        let mut drawn = Vec::new();
        while drawn.len() < 300 {
            if game.next_frame() == 1 {
                drawn.push(game.machines[1].session.appearance(pawn).unwrap().position.z);
            }
        }
        drawn.windows(2).for_each(|pair| assert_near!((pair[0] - pair[1]) * frame_rate, 5.08, 0.1, "at {frame_rate}"));
    }
}

#[test]
fn a_rule_changed_on_the_host_changes_the_clients_jump() {
    let mut game = pair(&Scene::floor(200.0));
    game.host().run("world.jumpHeight 2");
    game.run(0.5);
    game.machines[1].controls().hold(Buttons::JUMP);
    let (mut predicted, mut real) = (0.0f64, 0.0f64);
    game.run_until(2.0, |game| {
        (predicted, real) =
            (predicted.max(game.machines[1].predicted().position.y), real.max(game.truth(1).position.y));
        false
    });
    assert_near!(predicted, 2.0, 2e-3);
    assert_eq!((real, game.corrections(1)), (predicted, 0));
}

#[test]
fn a_rule_or_override_changed_in_mid_play_is_at_most_one_correction() {
    for line in ["world.gravity 9.8", "world.maxSpeed 3; world.friction 1", "players.2.maxSpeed 9", "players.2.scale 2"]
    {
        let mut game = pair(&Scene::floor(200.0));
        play(&mut game, 1);
        game.run(2.0);
        game.host().run(line);
        game.run(5.0);
        assert_converges(&mut game);
        assert!(game.corrections(1) <= 1, "{line}: {}", game.corrections(1));
    }
}

#[test]
fn the_time_scale_changes_the_cadence_and_prediction_follows() {
    for scale in [0.05, 0.5, 2.0, 10.0] {
        let mut game = pair(&Scene::floor(200.0));
        assert!(!game.host().session.execute(&format!("world.timeScale {scale}")).ok);
        game.host().run(&format!("world.cheats 1; world.timeScale {scale}"));
        play(&mut game, 1);
        game.run(3.0);
        let (tick, before) = (game.server().tick(), game.machines[1].session.stats());
        game.run(20.0);
        assert_near!((game.server().tick() - tick) as f64, 1200.0 * scale, 1.0 + 2.0 * scale);
        let after = game.machines[1].session.stats();
        assert_eq!(
            (after.corrections, after.baseline_adopts),
            (before.corrections, before.baseline_adopts),
            "at {scale}"
        );
        assert!(before.corrections <= 3 && before.baseline_adopts <= 1, "at {scale}: {before:?}");
        game.host().run("world.cheats 0");
        assert_converges(&mut game);
    }
}

#[test]
fn riding_a_moving_turning_platform_needs_no_correction_and_turns_the_view() {
    let motion = track(8.0, |share| {
        let angle = share * std::f32::consts::TAU;
        (vec3(6.0 * angle.sin(), 2.0 - 2.0 * angle.cos(), 0.0), Quat::from_rotation_y(angle))
    });
    let mut game = pair(&Scene::floor(80.0).last(|collider| collider.motion = motion));
    game.run(2.0);
    let yaw = game.machines[1].controls().yaw();
    game.run(1.0);
    assert_near!(
        (game.machines[1].controls().yaw() - yaw).rem_euclid(std::f64::consts::TAU),
        std::f64::consts::FRAC_PI_4,
        0.03
    );
    play(&mut game, 1);
    game.run(30.0);
    assert!(game.truth(1).position.y > -0.01 && game.truth(1).cues.jumps > 5);
    assert_eq!(game.corrections(1), 0);
}

#[test]
fn cues_fire_once_however_often_their_ticks_are_replayed() {
    let mut game = pair(&Scene::floor(200.0));
    let pawn = game.machines[1].pawn();
    play(&mut game, 1);
    for _ in 0..400 {
        game.server().change_state(pawn, |state| state.position.x += 0.001);
        game.run(0.05);
    }
    assert_converges(&mut game);
    assert!(game.corrections(1) > 300);
    let cues = game.truth(1).cues;
    for machine in &game.machines {
        let count = |wanted: fn(&Cue) -> bool| {
            machine.events.iter().filter(|event| matches!(event, Event::Cue(_, cue) if wanted(cue))).count()
        };
        assert_eq!(count(|cue| matches!(cue, Cue::Jumped)), usize::from(cues.jumps));
        assert_eq!(count(|cue| matches!(cue, Cue::Landed(_))), usize::from(cues.landings));
        assert_eq!(count(|cue| matches!(cue, Cue::Footstep(_))), usize::from(cues.footsteps));
    }
    assert!(cues.jumps > 3 && cues.footsteps > 20);
}

#[test]
fn a_teleport_is_not_smoothed_and_turns_the_players_view() {
    let mut game = pair(&Scene::floor(200.0));
    let pawn = game.machines[1].pawn();
    assert!(!game.server().teleport(pawn, DVec3::NAN, None));
    assert!(game.server().teleport(pawn, DVec3::X, Some(1.5)));
    game.run_until(1.0, |game| ![0.0, 1.0].contains(&game.machines[1].session.appearance(pawn).unwrap().position.x))
        .ok_or(())
        .unwrap_err();
    assert_near!(game.machines[1].controls().yaw(), 1.5, 1e-4);
    assert_near!(game.truth(1).yaw.radians(), 1.5, 1e-4);
}

#[test]
fn a_pawn_that_falls_out_of_the_world_respawns() {
    let mut game = pair(&Scene::floor(4.0));
    game.host().run("world.killHeight -10");
    let pawn = game.machines[1].pawn();
    game.server().change_state(pawn, |state| state.set_velocity(vec3(10.0, 5.0, 0.0).as_dvec3()));
    game.run(4.0);
    assert_eq!(game.host().events.iter().filter(|event| **event == Event::Fell(pawn)).count(), 1);
    assert!(
        game.machines[1].predicted().position.distance(dvec3(0.0, 0.0, 0.0)) < 1e-6
            && game.truth(1).velocity.as_vec3() == Vec3::ZERO
    );
}
