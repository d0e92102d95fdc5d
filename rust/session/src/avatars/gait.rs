//! Which of a model's clips shows how a pawn is moving.

use crate::Appearance;
use surefoot_sim::mover::WAIST_DEEP;

/// A way of moving that a model may have a clip for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gait {
    Idle,
    Walk,
    Run,
    Crouch,
    Jump,
    Climb,
    Swim,
}

impl Gait {
    /// Also returns how fast to play its clip.
    pub fn of(pawn: &Appearance) -> (Self, f64) {
        // In m/s at scale 1: what counts as moving, and the speeds that clips are taken to be made for.
        const LEAST: f64 = 0.3;
        const WALK: f64 = 2.0;
        const RUN: f64 = 5.0;
        let speed = pawn.velocity.with_y(0.0).length() / pawn.scale;
        match pawn {
            _ if pawn.on_ladder => (Gait::Climb, (pawn.velocity.length() / pawn.scale / WALK).min(2.0)),
            _ if pawn.water_level >= WAIST_DEEP => (Gait::Swim, 1.0),
            _ if pawn.crouched => (Gait::Crouch, (speed / WALK).min(2.0)),
            _ if pawn.floor_normal.is_none() && !pawn.frozen => (Gait::Jump, 1.0),
            _ if speed < LEAST => (Gait::Idle, 1.0),
            _ if speed < (WALK + RUN) / 2.0 => (Gait::Walk, (speed / WALK).max(0.5)),
            _ => (Gait::Run, (speed / RUN).min(1.6)),
        }
    }

    /// Words in the names of clips that would do, best first.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Gait::Idle => &["idle", "stand"],
            Gait::Walk => &["walk", "jog", "run"],
            Gait::Run => &["run", "sprint", "jog", "walk"],
            Gait::Crouch => &["crouch", "sneak", "walk", "idle"],
            Gait::Jump => &["jump", "fall", "run", "idle"],
            Gait::Climb => &["climb", "walk"],
            Gait::Swim => &["swim", "walk"],
        }
    }

    /// The shortest name that has the best word, so that "Walk" beats "WalkBack". With none, any clip beats a still pose.
    pub fn choose(self, clips: &[String]) -> Option<&String> {
        let with =
            |word: &&str| clips.iter().filter(|clip| clip.to_lowercase().contains(word)).min_by_key(|clip| clip.len());
        self.words().iter().chain(Gait::Idle.words()).find_map(with).or(clips.first())
    }
}
