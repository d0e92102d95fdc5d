//! Delay, jitter, loss and stalls.

use crate::{assert_converges, pair, play};
use glam::DVec2;
use surefoot_session::{Cause, Event};
use surefoot_sim::mover::Buttons;
use surefoot_tests::assert_near;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

fn runner(link: Link, seed: u64) -> Match {
    let scene = Scene::test_map();
    let mut game = Match::new(&scene, link).seeded(seed);
    game.join(&scene);
    play(&mut game, 1);
    game
}

#[test]
fn a_lone_runner_on_a_poor_link_has_under_one_correction_a_minute() {
    const MINUTES: u64 = 3;
    let links = [
        Link::POOR,
        Link { round_trip: 0.07, ..Link::POOR },
        Link { jitter: 0.0, ..Link::POOR },
        Link { round_trip: 0.12, loss: 0.02, ..Link::POOR },
        Link { loss: 0.0, ..Link::POOR },
    ];
    for (seed, link) in (0..10).zip(links.into_iter().cycle()) {
        let mut game = runner(link, seed);
        game.run(60.0 * MINUTES as f64);
        let stats = game.machines[1].session.stats();
        assert!(stats.corrections < MINUTES && stats.baseline_adopts == 0, "seed {seed}: {stats:?}");
        assert_near!(game.machines[1].session.client().unwrap().loss(), link.loss, 0.04);
        assert_converges(&mut game);
    }
}

#[test]
fn states_converge_once_heavy_bursts_of_loss_clear() {
    for seed in 0..4 {
        // Bursts of ten packets on average, which makes a quarter of all.
        let mut game = runner(Link { loss: 1.0 / 30.0, burstiness: 0.9, ..Link::POOR }, seed);
        game.join(&Scene::test_map());
        play(&mut game, 2);
        game.run(60.0);
        assert!(game.machines[1].session.stats().causes[Cause::LateInput as usize] > 0, "the bursts were felt");
        game.link = Link::clean(0.1);
        assert_converges(&mut game);
        let other = game.machines[2].pawn();
        assert_near!(
            game.machines[1].session.appearance(other).unwrap().position.distance(game.truth(2).position),
            0.0,
            0.002
        );
    }
}

#[test]
fn a_stall_on_either_side_costs_at_most_one_adopt_and_one_correction() {
    let links = [Link::clean(0.0), Link::clean(0.1), Link::POOR];
    for (seed, link) in (0..30).zip(links.into_iter().cycle()) {
        for (stalled, seconds) in [0, 1].into_iter().flat_map(|side| [0.5, 2.0, 8.0].map(|seconds| (side, seconds))) {
            let case = format!("seed {seed}, machine {stalled} for {seconds} s");
            let mut game = runner(link, seed);
            game.run(5.0);
            let before = game.machines[1].session.stats();
            game.machines[stalled].stalled_until = game.now + seconds;
            game.run(seconds + 1.0);
            let after = game.machines[1].session.stats();
            assert!(after.baseline_adopts - before.baseline_adopts <= 1, "{case}: {after:?}");
            assert!(after.corrections - before.corrections <= 1, "{case}: {after:?}");
            let lead = (game.machines[1].session.tick() - game.server().tick()) as f64 / 60.0;
            assert!((link.round_trip / 2.0..link.round_trip / 2.0 + 0.3).contains(&lead), "{case}: {lead} s ahead");
            game.run(5.0);
            let later = game.machines[1].session.stats();
            assert_eq!(
                (later.corrections, later.baseline_adopts),
                (after.corrections, after.baseline_adopts),
                "{case}"
            );
        }
    }
}

#[test]
fn a_server_that_stalls_in_mid_frame_costs_one_adopt_too() {
    for seconds in [0.5, 2.0, 8.0] {
        let mut game = runner(Link::clean(0.02), 1);
        game.run(5.0);
        game.machines[0].stalled_until = game.now + seconds;
        game.machines[0].clock_rate = 1.0 / 60.0 / seconds;
        while game.next_frame() != 0 {}
        game.machines[0].clock_rate = 15.0;
        while game.next_frame() != 0 {}
        game.machines[0].clock_rate = 1.0;
        game.run(3.0);
        let stats = game.machines[1].session.stats();
        assert!(stats.corrections <= 1 && stats.baseline_adopts <= 1, "{seconds} s: {stats:?}");
    }
}

#[test]
fn a_hitch_of_a_few_frames_costs_at_most_one_correction() {
    for (stalled, frames) in [0, 1].into_iter().flat_map(|side| (2..30).map(move |frames| (side, frames))) {
        let mut game = runner(Link::clean(0.1), frames);
        game.run(10.0);
        game.machines[stalled].stalled_until = game.now + frames as f64 / 60.0;
        game.run(3.0);
        let stats = game.machines[1].session.stats();
        assert!(stats.corrections <= 1 && stats.baseline_adopts <= 1, "machine {stalled}, {frames} frames: {stats:?}");
    }
}

#[test]
fn a_machine_too_slow_to_keep_time_still_plays() {
    let mut game = pair(&Scene::floor(200.0));
    // Godot reports no frame as longer than eight physics ticks.
    (game.machines[1].frame_seconds, game.machines[1].clock_rate) = (0.2, 8.0 / 12.0);
    game.run(1.0);
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.run(10.0);
    assert_near!(game.truth(1).position.z, -50.8, 3.0);
}

#[test]
fn silence_is_an_interruption_only_when_it_is_the_servers() {
    for (stalled, expected) in [(0, &[Event::Interrupted, Event::Recovered][..]), (1, &[])] {
        let mut game = pair(&Scene::floor(50.0));
        game.machines[1].events.clear();
        game.machines[stalled].stalled_until = game.now + 3.0;
        game.run(4.0);
        assert_eq!(game.machines[1].events, expected);
    }
}

#[test]
fn the_margins_follow_the_link_both_ways() {
    let margins = |game: &mut Match, link| {
        game.link = link;
        game.run(40.0);
        let (tick, client) = (game.server().tick().0 as f64, game.machines[1].session.client().unwrap());
        [client.tick().0 as f64 - tick, tick - client.remote_time()].map(|ticks| ticks / 60.0 - link.round_trip / 2.0)
    };
    let mut game = runner(Link::clean(0.25), 1);
    let [clean, poor, cleared] =
        [Link::clean(0.25), Link::POOR, Link::clean(0.25)].map(|link| margins(&mut game, link));
    for side in 0..2 {
        assert!(clean[side] < 0.07 && poor[side] > clean[side] + 1.0 / 60.0, "{clean:?} {poor:?}");
        assert_near!(cleared[side], clean[side], 0.025);
    }
}

#[test]
fn a_clock_that_drifts_is_steered_without_a_correction() {
    for rate in [0.99, 1.01] {
        let mut game = runner(Link::clean(0.1), 1);
        game.machines[1].clock_rate = rate;
        game.run(60.0);
        let stats = game.machines[1].session.stats();
        assert_eq!((stats.corrections, stats.baseline_adopts), (0, 0));
    }
}

#[test]
fn taps_between_ticks_each_jump_once_and_a_released_stick_stops_the_pawn() {
    let scene = Scene::floor(400.0);
    let mut game = Match::new(&scene, Link::POOR);
    game.join(&scene);
    game.machines[1].frame_seconds = 1.0 / 240.0;
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.run(2.0);
    for _ in 0..30 {
        game.machines[1].controls().hold(Buttons::JUMP);
        game.machines[1].controls().hold(Buttons::empty());
        game.run(0.903);
    }
    game.machines[1].controls().movement = DVec2::ZERO;
    game.run(1.5);
    assert_eq!((game.truth(1).cues.jumps, game.truth(1).velocity.length()), (30, 0.0));
}

#[test]
fn the_fake_link_adds_what_it_says() {
    let mut game = runner(Link::clean(0.0), 1);
    game.machines[1].run("net.fakeLag 200; net.fakeJitter 10; net.fakeLoss 10");
    game.run(40.0);
    let latest = |game: &Match, name: &str| {
        let series = game.machines[1].session.history().iter().find(|series| series.name == name).unwrap();
        f64::from(series.samples[series.samples.len() - 1])
    };
    // Each of the four legs waits for a frame.
    assert_near!(latest(&game, "round_trip_ms"), 230.0, 35.0);
    assert_near!(latest(&game, "loss_percent"), 10.0, 4.0);
    game.machines[1].run("reset net.fakeLag; reset net.fakeJitter; reset net.fakeLoss");
    assert_converges(&mut game);
    assert!(latest(&game, "round_trip_ms") < 35.0);
}

#[test]
fn a_correction_is_put_down_to_its_cause() {
    type Provoke = fn(&mut Match);
    let causes: [(Cause, Provoke); 4] = [
        (Cause::Server, |game| {
            let pawn = game.machines[1].pawn();
            game.server().change_state(pawn, |state| state.position.y += 1.0);
        }),
        (Cause::Rules, |game| _ = game.host().run("world.maxSpeed 1; world.sprintSpeed 1; world.gravity 5")),
        (Cause::Stall, |game| game.machines[1].stalled_until = game.now + 2.0),
        (Cause::LateInput, |game| {
            game.tap = Some(Box::new(|_, packet| Vec::from_iter((packet.to.0 != 1).then_some(packet))));
            game.run(0.15);
            game.tap = None;
        }),
    ];
    for (cause, provoke) in causes {
        let mut game = pair(&Scene::floor(200.0));
        play(&mut game, 1);
        game.run(10.0);
        provoke(&mut game);
        game.run(4.0);
        let stats = game.machines[1].session.stats();
        assert!(stats.corrections > 0 && stats.causes[cause as usize] == stats.corrections, "{cause:?}: {stats:?}");
    }
}

#[test]
fn an_hour_of_joins_and_leaves_holds_flat_memory() {
    let scene = Scene::test_map();
    let mut game = Match::new(&scene, Link { loss: 0.25, duplication: 0.25, ..Link::POOR });
    let mut minutes = |count: usize| {
        let kept = allocation_counter::measure(|| {
            for _ in 0..3 * count {
                // The first client stays throughout.
                if game.machines.len() > 3 {
                    game.disconnect(2);
                }
                let client = game.connect(&scene);
                play(&mut game, client);
                game.run(20.0);
                assert!(game.machines[client].session.local_pawn().is_some());
                game.machines.iter_mut().for_each(|machine| machine.events = Vec::new());
            }
        });
        kept.bytes_current
    };
    let (first, rest) = (minutes(5), minutes(55));
    // Keeping one number a tick, or 600 bytes a visitor, would be more.
    assert!(rest < 100_000, "{first} bytes after five minutes, and {rest} more after an hour");
}
