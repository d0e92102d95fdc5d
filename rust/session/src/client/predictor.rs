//! This player's pawn, run ahead of the server with the server's own step.

use crate::body::Body;
use crate::limits::MAX_LEAD_TICKS;
use crate::protocol::{Record, stand_in};
use crate::{Appearance, PawnId};
use glam::DVec3;
use std::collections::VecDeque;
use surefoot_sim::Tick;
use surefoot_sim::collision::{Candidates, Crowd, Place, Surroundings};
use surefoot_sim::mover::{self, Input, PawnState, Rules};
use surefoot_sim::view::StepSmoothing;

/// A correction is drawn as an offset that halves in this many seconds.
const CORRECTION_HALF_LIFE: f64 = 0.05;
/// One of more than this many hull heights is drawn at once.
const LONGEST_EASED_CORRECTION: f64 = 2.0;

/// What a predicted step needs.
pub(super) struct Scene<'a> {
    pub place: &'a Place,
    pub crowd: &'a Crowd,
    pub mask: u32,
    pub rules: &'a Rules,
    pub smoothing: &'a StepSmoothing,
    pub candidates: &'a mut Candidates,
}

impl<'a> Scene<'a> {
    fn surroundings(&self, tick: Tick) -> Surroundings<'a> {
        Surroundings { place: self.place, crowd: self.crowd, own_index: None, mask: self.mask, tick }
    }
}

/// A tick's input, and the state that it led to.
#[derive(Clone, Copy)]
struct Frame {
    input: Input,
    state: PawnState,
}

pub(super) struct Predictor {
    pub id: PawnId,
    pub body: Body,
    /// One for each tick from `first` to the present. It is never empty.
    frames: VecDeque<Frame>,
    first: Tick,
    /// What is left to ease out of past corrections, in metres. It is separate from step smoothing.
    offset: DVec3,
}

impl Predictor {
    pub fn new(id: PawnId, tick: Tick, state: PawnState) -> Self {
        let input = Input { yaw: state.yaw, pitch: state.pitch, ..Input::default() };
        Self {
            id,
            body: Body::new(state, true),
            frames: [Frame { input, state }].into(),
            first: tick,
            offset: DVec3::ZERO,
        }
    }

    fn present(&self) -> Tick {
        self.first + (self.frames.len() as i64 - 1)
    }

    /// `missed` counts the ticks in a row whose input cannot reach the server in time.
    pub fn predict(&mut self, tick: Tick, missed: Option<i64>, scene: &mut Scene) {
        let input = match missed {
            Some(ticks) => stand_in(&self.frames[self.frames.len() - 1].input, ticks, scene.rules),
            None => self.body.controls.as_mut().map(|controls| controls.sample()).unwrap_or_default(),
        };
        self.body.tick(&input, scene.rules, scene.smoothing, scene.surroundings(tick), scene.candidates);
        if self.frames.len() > MAX_LEAD_TICKS {
            self.frames.pop_front();
            self.first = self.first + 1;
        }
        self.frames.push_back(Frame { input, state: self.body.state });
    }

    /// For inputs that the server never got and that it is too late to send again.
    pub fn forget_inputs_after(&mut self, tick: Tick) {
        self.frames.truncate(usize::try_from(tick - self.first).map_or(usize::MAX, |index| index + 1));
    }

    /// Takes in a snapshot of `tick`, which has the true state unless the server saw that ours was right, and makes
    /// `present` the latest tick. Returns whether the prediction had been wrong.
    pub fn reconcile(&mut self, tick: Tick, truth: Option<&PawnState>, present: Tick, scene: &mut Scene) -> bool {
        let before = self.body.state;
        let resized = present != self.present();
        // Inputs for ticks that were skipped come too late, so the server will have run its stand-ins.
        let (last, last_tick) = (self.frames[self.frames.len() - 1], self.present());
        let skipped_to_past = (tick - last_tick).max(0);
        if skipped_to_past > 0 {
            (self.first, self.frames) =
                (tick, [Frame { input: stand_in(&last.input, skipped_to_past, scene.rules), ..last }].into());
        }
        let known = self.frames.len();
        let fill = (self.present() - last_tick + 1..=present - last_tick)
            .map(|ticks| stand_in(&last.input, ticks, scene.rules));
        self.frames.extend(fill.map(|input| Frame { input, ..last }));
        self.frames.truncate((present - self.first + 1).max(1) as usize);

        let mut replay_from = known;
        let mut was_wrong = false;
        if let Some(index) = usize::try_from(tick - self.first).ok().filter(|&index| index < self.frames.len()) {
            self.frames.drain(..index);
            (self.first, replay_from) = (tick, known.saturating_sub(index));
            if let Some(truth) = truth.filter(|truth| truth.to_row() != self.frames[0].state.to_row()) {
                (self.frames[0].state, replay_from, was_wrong) = (*truth, 1, true);
            }
        }
        if !was_wrong && !resized {
            return false;
        }
        for index in replay_from.max(1)..self.frames.len() {
            let mut state = self.frames[index - 1].state;
            let surroundings = scene.surroundings(self.first + index as i64);
            mover::step(&mut state, &self.frames[index].input, scene.rules, surroundings, scene.candidates);
            self.frames[index].state = state;
        }
        self.show_replay(&before, scene.rules);
        was_wrong
    }

    /// Makes the replay's end the pawn's state, while the drawn pawn stays where it was.
    fn show_replay(&mut self, before: &PawnState, rules: &Rules) {
        let state = self.frames[self.frames.len() - 1].state;
        let moved = state.position - before.position;
        self.body.state = state;
        self.body.previous.position += moved;
        self.offset -= moved;
        if state.teleports != before.teleports {
            self.body.arrive();
            self.offset = DVec3::ZERO;
        } else if self.offset.length() > LONGEST_EASED_CORRECTION * rules.hull(state.scale).stand_height {
            self.offset = DVec3::ZERO;
        }
    }

    pub fn fade_correction(&mut self, seconds: f64) {
        const GONE_METRES: f64 = 1.0e-5;
        self.offset *= 0.5f64.powf(seconds / CORRECTION_HALF_LIFE);
        if self.offset.length() < GONE_METRES {
            self.offset = DVec3::ZERO;
        }
    }

    /// Up to `count`, newest first.
    pub fn newest_inputs(&self, count: usize) -> Vec<Input> {
        self.frames.iter().rev().take(count).map(|frame| frame.input).collect()
    }

    pub fn state_at(&self, tick: Tick) -> &PawnState {
        usize::try_from(tick - self.first)
            .ok()
            .and_then(|index| self.frames.get(index))
            .map_or(&self.body.state, |frame| &frame.state)
    }

    pub fn appearance(&self, rules: &Rules, fraction: f64) -> Appearance {
        let appearance = self.body.appearance(rules, fraction);
        Appearance { position: appearance.position + self.offset, ..appearance }
    }
}
