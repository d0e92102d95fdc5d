//! Source-style movement of an upright capsule. Server, predictor and replay all call [`step`].

mod air;
mod clip;
mod footing;
mod hull;
mod input;
mod ladder;
mod platform;
mod rules;
mod state;
mod swim;
mod thrust;
mod tuning;
mod walk;

pub use input::{Angle, Buttons, Input, MAX_AXES};
pub use rules::MoveRules;
pub use state::{Cue, Cues, Ground, MAX_SCALE, MAX_SPEED_SCALE, MIN_SCALE, PawnState};
pub use swim::WAIST_DEEP;
pub use tuning::{Hull, Rules};

use crate::collision::{Candidates, Capsule, Hit, Nearby, Surroundings};
use crate::level::{ColliderId, Surface, TagId, WORLD_EXTENT};
use glam::{DVec3, Vec3Swizzles};
use std::cell::Cell;
use tuning::Tuning;

/// What a step did that the drawn view has to know, beyond the new state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct StepReport {
    /// A platform carried the pawn.
    pub rode: bool,
    /// How far that platform turned it about the vertical, in radians.
    pub turn: f64,
    /// How far crouching or standing up in the air moved the feet, in metres.
    pub tuck: f64,
}

/// Moves one pawn by one tick. `state` must be [valid](PawnState::is_valid).
pub fn step(
    state: &mut PawnState,
    input: &Input,
    rules: &Rules,
    surroundings: Surroundings,
    candidates: &mut Candidates,
) -> StepReport {
    let mut nearby = Nearby::new(surroundings, rules.tick_seconds, candidates);
    if !rules.values.player_collision {
        nearby.ignore_pawns();
    }
    let tuning = Tuning::new(rules, state.scale);
    let mut mover = Mover {
        state,
        input,
        rules,
        tuning,
        nearby,
        report: StepReport::default(),
        carry: DVec3::ZERO,
        underfoot: Cell::new(None),
    };
    mover.tick();
    mover.report
}

/// One pawn during one tick.
struct Mover<'a> {
    state: &'a mut PawnState,
    input: &'a Input,
    rules: &'a Rules,
    tuning: Tuning,
    nearby: Nearby<'a>,
    report: StepReport,
    /// The velocity of the platform that it stood on as the tick began.
    carry: DVec3,
    /// The surface that was last looked up, which most rules ask for again.
    underfoot: Cell<Option<((ColliderId, u8), &'a Surface)>>,
}

impl<'a> Mover<'a> {
    fn tick(&mut self) {
        (self.state.yaw, self.state.pitch) = (self.input.yaw, self.input.pitch);
        self.expect_move();
        if self.state.noclip {
            self.fly();
        } else {
            self.ride_platform();
            self.leave_overlaps();
            self.resize();
            self.find_ground_if_placed();
            if self.state.frozen {
                self.state.velocity = DVec3::ZERO;
            } else {
                self.move_by_input();
            }
        }
        self.state.jump_held = self.input.buttons.contains(Buttons::JUMP);
        self.state.position = self.state.position.clamp(DVec3::splat(-WORLD_EXTENT), DVec3::splat(WORLD_EXTENT));
        self.sense_water();
    }

    fn move_by_input(&mut self) {
        self.crouch_or_stand();
        let water = self.sense_water();
        if self.climb_out() || self.climb_ladder() {
            return;
        }
        if let Some(water) = water.filter(|_| self.state.is_swimming()) {
            return self.swim(water);
        }
        let drag = water.map_or(0.0, |water| self.wading_drag(water));
        let start = self.state.position;
        self.jump();
        self.fall_for_half_a_tick();
        self.apply_friction(drag);
        self.accelerate(drag);
        self.limit_speed();
        match self.state.ground {
            Some(_) => self.walk(self.rules.tick_seconds),
            None => self.move_through_air(),
        }
        self.count_footsteps((self.state.position - start).xz().length());
        self.launch_from_pad();
        self.keep_platform_momentum();
        self.fall_for_half_a_tick();
        self.limit_speed();
        self.count_air_time();
    }

    /// Tells the collision queries how far this tick can reach.
    fn expect_move(&mut self) {
        let Tuning { hull, step_height, ground_reach, .. } = self.tuning;
        let margin = DVec3::new(hull.radius / 8.0, step_height + hull.radius + 2.0 * ground_reach, hull.radius / 8.0);
        let motion = self.state.velocity * self.rules.tick_seconds;
        self.nearby.expect(self.capsule_at(self.state.position).bounds().swept(motion).grown(margin));
    }

    fn jump(&mut self) {
        let (state, values) = (&mut *self.state, &self.rules.values);
        if state.velocity.y > 0.0 && state.ground.take().is_some() {
            // Something else threw it upward. A coyote jump would replace that speed.
            state.jumps_used = 1;
        }
        let wanted = !state.jump_held || (values.auto_jump && state.ground.is_some());
        if self.input.buttons.contains(Buttons::JUMP) && wanted && i64::from(state.jumps_used) < values.max_jumps {
            self.state.velocity.y = self.jump_speed();
            self.leave_by_jump();
        }
    }

    fn leave_by_jump(&mut self) {
        self.state.ground = None;
        self.state.jumps_used = self.state.jumps_used.saturating_add(1);
        self.state.cues.jumps = self.state.cues.jumps.wrapping_add(1);
    }

    fn jump_speed(&self) -> f64 {
        (2.0 * self.rules.values.gravity * self.tuning.jump_height).sqrt()
    }

    fn fall_for_half_a_tick(&mut self) {
        if self.state.ground.is_none() {
            self.state.velocity.y -= 0.5 * self.rules.values.gravity * self.rules.tick_seconds;
        }
    }

    fn limit_speed(&mut self) {
        self.state.velocity = self.state.velocity.clamp_length_max(self.tuning.top_speed);
    }

    /// Being in the air for longer than the coyote window spends the first jump.
    fn count_air_time(&mut self) {
        let state = &mut *self.state;
        if state.ground.is_some() {
            (state.air_ticks, state.jumps_used) = (0, 0);
        } else if state.jumps_used == 0 {
            state.air_ticks = state.air_ticks.saturating_add(1);
            if state.air_ticks > self.rules.coyote_ticks {
                state.jumps_used = 1;
            }
        }
    }

    fn count_footsteps(&mut self, distance: f64) {
        let Some(ground) = self.state.ground else { return };
        // A pawn that slides without a key held takes no steps.
        if self.input.movement != [0, 0] {
            self.state.since_footstep += distance;
        }
        if self.state.since_footstep >= self.tuning.hull.stand_height {
            self.state.since_footstep = 0.0;
            self.state.cues.footsteps = self.state.cues.footsteps.wrapping_add(1);
            self.state.cues.surface = TagId::of(&self.surface(&ground).tag);
        }
    }

    /// A pad that throws straight up leaves the pawn its run; an aimed one replaces it.
    fn launch_from_pad(&mut self) {
        let Some(ground) = self.state.ground else { return };
        let launch = self.surface(&ground).launch.as_dvec3();
        if launch != DVec3::ZERO {
            let run = if launch.xz() == glam::DVec2::ZERO { self.state.velocity.with_y(0.0) } else { DVec3::ZERO };
            self.state.velocity = run + launch;
            self.state.ground = None;
            self.state.jumps_used = 1;
            // The closing half of gravity follows, and this flight has not had the opening half.
            self.state.velocity.y += 0.5 * self.rules.values.gravity * self.rules.tick_seconds;
        }
    }

    fn surface(&self, ground: &Ground) -> &'a Surface {
        let key = (ground.collider, ground.surface);
        let known = self.underfoot.get().filter(|(known, _)| *known == key).map(|(_, surface)| surface);
        let surface = known.unwrap_or_else(|| self.nearby.surroundings.place.surface(key.0, key.1));
        self.underfoot.set(Some((key, surface)));
        surface
    }

    fn capsule_at(&self, feet: DVec3) -> Capsule {
        self.tuning.hull.capsule(feet, self.state.crouched)
    }

    #[inline]
    fn sweep(&mut self, feet: DVec3, motion: DVec3) -> Option<Hit> {
        self.nearby.sweep_with_skin(self.capsule_at(feet), self.tuning.skin, motion)
    }

    /// Where the feet end up when they move in a straight line until something stops them.
    fn advance(&mut self, feet: DVec3, motion: DVec3) -> DVec3 {
        feet + motion * self.sweep(feet, motion).map_or(1.0, |hit| hit.fraction)
    }
}
