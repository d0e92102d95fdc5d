//! Acceleration, friction, jumps and noclip.

use glam::{DVec2, DVec3, dvec3};
use surefoot_sim::mover::{Buttons, Cue, Input};
use surefoot_tests::assert_near;
use surefoot_tests::scenes::Scene;
use surefoot_tests::walker::{NONE, Walker, forward, highest, still};

const RATES: [u32; 3] = [30, 60, 128];

fn on_floor(rate: u32) -> Walker {
    Walker::new(&Scene::floor(2000.0), DVec3::ZERO).ruled(rate, |_| {}).settled()
}

/// On a tower that ends at z = -2, having just walked off it.
fn off_a_ledge(walker: impl FnOnce(Walker) -> Walker) -> Walker {
    let tower = Scene::default().block(dvec3(-5.0, -1.0, -2.0), dvec3(5.0, 0.0, 5.0));
    let mut walker = walker(Walker::new(&tower, DVec3::ZERO)).settled();
    walker.run_until(forward(NONE), 5.0, |state| state.ground.is_none()).expect("it falls");
    walker
}

#[test]
fn walking_speed_is_reached_in_eight_ticks() {
    assert_eq!(on_floor(60).run_until(forward(NONE), 1.0, |state| state.velocity.length() > 5.08 - 1e-9), Some(8));
}

#[test]
fn stopping_takes_the_stated_ticks_and_distance() {
    for (speed, ticks, distance) in [(5.08, 26, 0.8890), (8.128, 32, 1.6002)] {
        let mut walker = on_floor(60);
        walker.state.velocity = DVec3::X * speed;
        assert_eq!(walker.run_until(still(NONE), 2.0, |state| state.velocity == DVec3::ZERO), Some(ticks));
        assert_near!(walker.state.position.x, distance, 5e-5);
    }
}

#[test]
fn stopping_follows_the_friction_law_at_every_tick_rate() {
    for rate in RATES {
        let (mut walker, mut speed, seconds) = (on_floor(rate), 5.08f64, 1.0 / f64::from(rate));
        walker.state.velocity = DVec3::X * speed;
        for state in walker.run(still(NONE), 1.0) {
            speed = (speed - speed.max(2.54) * 4.0 * seconds).max(0.0);
            assert_near!(state.velocity.x, speed, 1e-12, "at {rate} Hz");
        }
    }
}

#[test]
fn each_gait_reaches_its_speed_in_every_direction() {
    for rate in RATES {
        for (buttons, speed) in
            [(NONE, 5.08), (Buttons::SPRINT, 10.16), (Buttons::CROUCH | Buttons::SPRINT, 5.08 / 3.0)]
        {
            for degrees in (0..360).step_by(15) {
                let mut walker = on_floor(rate);
                walker.run(Input::new(DVec2::from_angle(f64::from(degrees).to_radians()), 0.3, 0.0, buttons), 2.0);
                assert_near!(walker.speed(), speed, 1e-6, "at {rate} Hz and {degrees}°");
            }
        }
    }
}

#[test]
fn a_gentle_tilt_or_a_slow_rule_gives_its_speed() {
    let mut walker = on_floor(60);
    walker.run(Input { movement: [0, -13], ..Input::default() }, 2.0);
    assert_near!(walker.speed(), 5.08 * 13.0 / 127.0, 1e-9);
    let mut walker = on_floor(60).ruled(60, |rules| rules.max_speed = 0.3);
    walker.run(forward(NONE), 2.0);
    assert_near!(walker.speed(), 0.3, 1e-9);
}

#[test]
fn the_best_air_strafe_adds_the_cap_squared_each_tick() {
    for rate in [30, 60] {
        let mut walker = Walker::new(&Scene::default(), DVec3::ZERO).ruled(rate, |_| {});
        walker.state.velocity = DVec3::NEG_Z * 5.0;
        for _ in 0..60 {
            let (before, velocity) = (walker.speed(), walker.state.velocity);
            walker.step(Input::new(DVec2::X, (-velocity.x).atan2(-velocity.z), 0.0, NONE));
            assert_near!(walker.speed().powi(2) - before.powi(2), 0.762 * 0.762, 1e-5);
        }
    }
}

#[test]
fn a_jump_peaks_at_the_jump_height() {
    let rise_seconds = (2.0 * 1.143 / 20.32f64).sqrt();
    for rate in RATES {
        let states = on_floor(rate).run(still(Buttons::JUMP), 2.0);
        let peak = states.iter().position(|state| state.position.y == highest(&states)).unwrap() + 1;
        assert_eq!(peak, (rise_seconds * f64::from(rate)).round() as usize);
        let late = peak as f64 / f64::from(rate) - rise_seconds;
        assert_near!(highest(&states), 1.143 - 0.5 * 20.32 * late * late, 1e-9);
        assert_near!(highest(&states), 1.143, 1e-4);
        let last = states.last().unwrap();
        assert_eq!((last.cues.jumps, last.cues.landings), (1, 1), "a held key jumps once");
        assert_near!(last.position.y, 0.0, 1e-9);
    }
}

#[test]
fn auto_jump_repeats_on_landing_without_spending_air_jumps() {
    let mut walker = on_floor(60).ruled(60, |rules| (rules.auto_jump, rules.max_jumps) = (true, 2));
    assert_near!(highest(&walker.run(still(Buttons::JUMP), 1.9)), 1.143, 1e-4);
    assert_eq!(walker.state.cues.jumps, 3);
}

#[test]
fn the_coyote_window_is_a_tenth_of_a_second_at_every_rate() {
    for (rate, seconds, window) in [(30, 0.1, 3), (60, 0.1, 6), (128, 0.1, 13), (60, 0.0, 0)] {
        for ticks_late in 1..window + 3 {
            let mut walker = off_a_ledge(|walker| walker.ruled(rate, |rules| rules.coyote_time = seconds));
            (1..ticks_late).for_each(|_| _ = walker.step(forward(NONE)));
            walker.step(forward(Buttons::JUMP));
            assert_eq!(walker.state.velocity.y > 0.0, ticks_late <= window, "{ticks_late} ticks late at {rate} Hz");
        }
    }
}

fn mash_jump(walker: &mut Walker, presses: usize) -> u8 {
    for _ in 0..presses {
        walker.step(still(Buttons::JUMP));
        walker.step(still(NONE));
    }
    walker.state.cues.jumps
}

#[test]
fn the_jump_budget_counts_the_ground_a_ledge_and_the_coyote_jump() {
    let double = |walker: Walker| walker.ruled(60, |rules| rules.max_jumps = 2);
    assert_eq!(mash_jump(&mut on_floor(60), 5), 1, "no coyote jump follows a real one");
    assert_eq!(mash_jump(&mut on_floor(60).ruled(60, |rules| rules.max_jumps = 16), 20), 16);
    assert_eq!(mash_jump(&mut off_a_ledge(double), 5), 2, "a coyote jump, then the air jump");
    let mut late = off_a_ledge(double);
    late.run(still(NONE), 0.3);
    assert_eq!(mash_jump(&mut late, 5), 1, "falling has spent the first");

    let mut refilled = double(on_floor(60));
    mash_jump(&mut refilled, 5);
    refilled.run(still(NONE), 2.0);
    assert_eq!(mash_jump(&mut refilled, 5), 4);
}

#[test]
fn an_air_jump_replaces_the_vertical_speed() {
    for fall_seconds in [0.2, 1.0] {
        let mut walker = off_a_ledge(|walker| walker.ruled(60, |rules| rules.max_jumps = 2));
        walker.run(forward(NONE), fall_seconds);
        let from = walker.state.position.y;
        assert_near!(highest(&walker.run(forward(Buttons::JUMP), 1.0)) - from, 1.143, 1e-4);
    }
}

#[test]
fn an_upward_impulse_leaves_the_ground_and_lands_at_the_same_speed() {
    let mut walker = on_floor(60);
    let before = walker.state.cues;
    walker.state.set_velocity(DVec3::Y * 12.0);
    assert_near!(highest(&walker.run(still(Buttons::JUMP), 2.0)), 12.0 * 12.0 / (2.0 * 20.32), 1e-3);
    let [Cue::Landed(speed)] = walker.state.cues.since(&before).collect::<Vec<_>>()[..] else {
        panic!("only a landing")
    };
    assert_near!(speed.into(), 12.0, 20.32 / 60.0);
}

#[test]
fn falling_stops_gaining_at_the_top_speed_which_scales() {
    for scale in [0.1, 1.0] {
        let mut walker = Walker::new(&Scene::default(), DVec3::ZERO).sized(scale);
        walker.run(still(NONE), 8.0);
        assert_near!(walker.state.velocity.y, -100.0 * scale, 1e-9);
    }
}

#[test]
fn noclip_ramps_up_passes_walls_and_bleeds_off() {
    for friction in [4.0, 16.0] {
        let wall = Scene::floor(100.0).block(dvec3(-9.0, 0.0, -3.0), dvec3(9.0, 9.0, -2.0));
        let mut walker = Walker::new(&wall, DVec3::ZERO).ruled(60, |rules| rules.noclip_friction = friction);
        walker.state.noclip = true;
        walker.step(forward(NONE));
        assert_near!(walker.speed(), 5.0 * 12.0 / 60.0, 1e-12);
        walker.run(forward(NONE), 4.0);
        assert_near!(walker.speed(), 12.0, 1e-6);
        assert!(walker.state.position.z < -30.0 && walker.state.position.y == 0.0);
        walker.step(still(NONE));
        assert_near!(walker.speed(), 12.0 * (1.0 - friction.min(5.0) / 60.0), 1e-6);
    }
}

#[test]
fn a_frozen_pawn_only_looks() {
    let mut walker = Walker::new(&Scene::floor(10.0), DVec3::Y * 3.0);
    walker.state.frozen = true;
    let input = Input::new(DVec2::NEG_Y, 1.0, 0.0, Buttons::JUMP | Buttons::CROUCH);
    walker.run(input, 1.0);
    assert_eq!((walker.state.position, walker.state.crouched, walker.state.yaw), (DVec3::Y * 3.0, false, input.yaw));
}
