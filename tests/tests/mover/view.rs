//! Step smoothing of the drawn eye.

use glam::{DVec3, Vec3, dvec3};
use surefoot_sim::mover::{Buttons, Input};
use surefoot_sim::view::{EyeLag, StepSmoothing};
use surefoot_tests::assert_near;
use surefoot_tests::scenes::{Scene, shuttle};
use surefoot_tests::walker::{NONE, Walker, forward, still};

fn lags(walker: &mut Walker, inputs: impl Iterator<Item = Input>, smoothing: &StepSmoothing) -> Vec<EyeLag> {
    let lags = inputs.scan(EyeLag::default(), |lag, input| {
        let (before, report) = (walker.state, walker.step(input));
        *lag = lag.after_tick((&before, &walker.state), &report, &walker.rules, smoothing);
        Some(*lag)
    });
    lags.collect()
}

fn walk_lags(mut walker: Walker, smoothing: &StepSmoothing) -> Vec<f64> {
    lags(&mut walker, std::iter::repeat_n(forward(NONE), 90), smoothing)
        .iter()
        .map(|lag| lag.step)
        .filter(|lag| *lag != 0.0)
        .collect()
}

fn before_step(height: f64, scale: f64) -> Walker {
    let scene = Scene::floor(100.0).block(dvec3(-9.0, 0.0, -40.0), dvec3(9.0, height, 0.0));
    Walker::new(&scene.scaled(scale), DVec3::Z * 2.0 * scale).sized(scale).settled()
}

#[test]
fn a_step_is_absorbed_at_a_constant_speed_that_scales() {
    for scale in [0.1, 1.0, 10.0] {
        let lags = walk_lags(before_step(0.5, scale), &StepSmoothing::default());
        let explained = 5.08 / 60.0 * 0.7f64.acos().tan();
        assert_near!(lags[0] / scale, explained - 0.5, 1e-5);
        assert_eq!(lags.len(), 7);
        lags.windows(2).for_each(|pair| assert_near!((pair[1] - pair[0]) / scale, 4.0 / 60.0, 1e-9));
    }
}

#[test]
fn ramps_small_bumps_tall_rises_and_platforms_are_not_smoothed() {
    let default = &StepSmoothing::default();
    assert_eq!(walk_lags(Walker::new(&Scene::slope(45.0, 100.0), DVec3::Y).settled(), default), [0.0; 0]);
    assert_eq!(walk_lags(before_step(0.1, 1.0), default), [0.0; 0]);
    assert_eq!(walk_lags(before_step(0.8, 1.0).ruled(60, |rules| rules.step_height = 1.0), default), [0.0; 0]);
    assert_eq!(walk_lags(before_step(0.5, 1.0), &StepSmoothing { seconds: 0.0, ..default.clone() }), [0.0; 0]);
    let lift = Scene::floor(100.0).last(|collider| collider.motion = shuttle(Vec3::Y * 60.0, 8.0));
    assert_eq!(walk_lags(Walker::new(&lift, DVec3::Y).settled(), default), [0.0; 0]);
}

#[test]
fn leaving_the_ground_drops_the_lag() {
    let mut walker = before_step(0.5, 1.0);
    let ticks = before_step(0.5, 1.0).run_until(forward(NONE), 2.0, |state| state.position.y > 0.4).unwrap();
    let inputs = std::iter::repeat_n(forward(NONE), ticks).chain(std::iter::repeat_n(still(Buttons::JUMP), 60));
    let lags = lags(&mut walker, inputs, &StepSmoothing::default());
    assert!(lags[ticks - 1].step < -0.4 && lags[ticks..].iter().all(|lag| lag.step == 0.0));
}

#[test]
fn the_eye_eases_into_a_crouch_on_the_ground_and_stays_put_in_the_air() {
    let crouch = || std::iter::repeat_n(still(Buttons::CROUCH), 9);
    let on_ground = lags(&mut before_step(0.5, 1.0), crouch(), &StepSmoothing::default());
    assert!(on_ground[0].crouch > 0.75 && on_ground[8].crouch == 0.0);
    let in_air = lags(&mut Walker::new(&Scene::default(), DVec3::ZERO), crouch(), &StepSmoothing::default());
    assert!(in_air.iter().all(|lag| lag.crouch == 0.0));
}
