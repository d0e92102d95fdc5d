//! A pawn that this peer simulates, and how any pawn is drawn.

use crate::game::{Acting, SharedState};
use crate::{Controls, Event, PawnId};
use glam::DVec3;
use std::collections::VecDeque;
use surefoot_sim::collision::{Candidates, Occupant, Surroundings};
use surefoot_sim::mover::{self, Cues, Input, PawnState, Rules, StepReport};
use surefoot_sim::props::Pusher;
use surefoot_sim::view::{EyeLag, StepSmoothing};

/// A pawn on one drawn frame. Lengths are in metres and angles in radians.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Appearance {
    /// Of the feet.
    pub position: DVec3,
    pub velocity: DVec3,
    pub yaw: f64,
    pub pitch: f64,
    pub scale: f64,
    /// A remote pawn's is always 1.
    pub speed_scale: f64,
    pub radius: f64,
    pub height: f64,
    pub eye_height: f64,
    /// What step smoothing adds to the height of the drawn view, and to nothing else.
    pub view_offset: f64,
    /// `None` in the air. A remote pawn's is always straight up.
    pub floor_normal: Option<DVec3>,
    pub water_level: u8,
    pub crouched: bool,
    pub on_ladder: bool,
    pub noclip: bool,
    pub frozen: bool,
}

pub(crate) struct Body {
    pub state: PawnState,
    /// One tick earlier.
    pub previous: PawnState,
    /// Present on the peer whose player or script steers it.
    pub controls: Option<Controls>,
    /// As of the previous tick, and of this one.
    lag: [EyeLag; 2],
    report: StepReport,
    announced: Cues,
    pub game: SharedState,
}

impl Body {
    pub fn new(state: PawnState, steered_here: bool) -> Self {
        let mut controls = Controls::default();
        controls.look(state.yaw.radians(), state.pitch.radians());
        let controls = steered_here.then_some(controls);
        Self {
            state,
            previous: state,
            controls,
            lag: Default::default(),
            report: StepReport::default(),
            announced: state.cues,
            game: SharedState::default(),
        }
    }

    /// A real tick, as opposed to a replayed one.
    pub fn tick(
        &mut self,
        input: &Input,
        rules: &Rules,
        smoothing: &StepSmoothing,
        surroundings: Surroundings,
        candidates: &mut Candidates,
    ) {
        self.previous = self.state;
        self.report = mover::step(&mut self.state, input, rules, surroundings, candidates);
        if let Some(controls) = &mut self.controls {
            self.lag =
                [self.lag[1], self.lag[1].after_tick((&self.previous, &self.state), &self.report, rules, smoothing)];
            controls.look_by(self.report.turn, 0.0);
        }
    }

    pub fn announce_cues(&mut self, id: PawnId, events: &mut VecDeque<Event>) {
        if self.announced != self.state.cues {
            events.extend(self.state.cues.since(&self.announced).map(|cue| Event::Cue(id, cue)));
            self.announced = self.state.cues;
        }
    }

    /// Returns false, and changes nothing, if the result is not valid.
    pub fn change_state(&mut self, change: impl FnOnce(&mut PawnState)) -> bool {
        let mut state = self.state;
        change(&mut state);
        if state.is_valid() {
            self.state = state;
        }
        state.is_valid()
    }

    /// Without the smoothing that only some peers have, so that a script finds the same on all.
    pub fn exactly(&self, rules: &Rules) -> Appearance {
        let (state, eye_height) = (&self.state, rules.hull(self.state.scale).eye_height(self.state.crouched));
        Appearance {
            yaw: state.yaw.radians(),
            pitch: state.pitch.radians(),
            eye_height,
            view_offset: 0.0,
            ..self.appearance(rules, 1.0)
        }
    }

    pub fn acting(&self, input: Input, rules: &Rules) -> Acting {
        let appearance = Appearance { yaw: input.yaw.radians(), pitch: input.pitch.radians(), ..self.exactly(rules) };
        Acting { input, appearance, teleports: self.state.teleports }
    }

    /// Call when the state has been teleported: nothing is smoothed across that, and the view turns as asked.
    pub fn arrive(&mut self) {
        (self.previous, self.lag, self.report) = (self.state, Default::default(), StepReport::default());
        if let Some((controls, facing)) = self.controls.as_mut().zip(self.state.facing) {
            controls.look(facing.radians(), 0.0);
        }
    }

    pub fn occupant(&self, rules: &Rules, layers: u32) -> Occupant {
        let capsule = rules.hull(self.state.scale).capsule(self.state.position, self.state.crouched);
        Occupant { capsule, layers: if self.state.noclip || !rules.values.player_collision { 0 } else { layers } }
    }

    /// `None` for a pawn that passes through things.
    pub fn pusher(&self, rules: &Rules, input: &Input) -> Option<Pusher> {
        let state = Some(&self.state).filter(|state| !state.noclip)?;
        Some(Pusher {
            capsule: rules.hull(state.scale).capsule(state.position, state.crouched),
            wish: if state.frozen { DVec3::ZERO } else { input.level_wish() },
            velocity: state.velocity,
            scale: state.scale,
            ground: state.ground.map(|ground| ground.collider),
        })
    }

    /// At `fraction` of the way from the previous tick to this one. At 1 it is exactly the simulated pawn.
    pub fn appearance(&self, rules: &Rules, fraction: f64) -> Appearance {
        let (state, previous, behind) = (&self.state, &self.previous, 1.0 - fraction);
        let between = |from: f64, to: f64| to + (from - to) * behind;
        let eye = |state: &PawnState, lag: &EyeLag| rules.hull(state.scale).eye_height(state.crouched) + lag.crouch;
        let (yaw, pitch) = match &self.controls {
            Some(controls) => (controls.yaw() - self.report.turn * behind, controls.pitch()),
            None => (previous.yaw.lerp(state.yaw, fraction), previous.pitch.lerp(state.pitch, fraction)),
        };
        let hull = rules.hull(state.scale);
        Appearance {
            position: state.position + (previous.position - state.position) * behind,
            velocity: state.velocity,
            yaw,
            pitch,
            scale: state.scale,
            speed_scale: state.speed_scale,
            radius: hull.radius,
            height: hull.height(state.crouched),
            eye_height: between(eye(previous, &self.lag[0]), eye(state, &self.lag[1])),
            view_offset: between(self.lag[0].step, self.lag[1].step),
            floor_normal: state.ground.map(|ground| ground.normal),
            water_level: state.water_level(),
            crouched: state.crouched,
            on_ladder: state.ladder.is_some(),
            noclip: state.noclip,
            frozen: state.frozen,
        }
    }
}
