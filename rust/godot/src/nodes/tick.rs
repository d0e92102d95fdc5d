use super::mover::CharacterMover;
use super::mover_link::SharedLink;
use crate::convert::{alive, given};
use crate::game::Act;
use crate::report::{self, Code};
use crate::world::Runtime;
use godot::prelude::*;
use std::cell::Cell;
use std::rc::{Rc, Weak};
use surefoot_sim::level::ColliderId;
use surefoot_sim::mover::Input;

/// One tick, as a `SurefootActor` or a `SurefootTrigger`'s handler sees it.
///
/// It is good only until the function that was given it returns, so neither keep it nor `await` there.
#[derive(GodotClass)]
#[class(no_init)]
pub struct SurefootTick {
    /// Counts ticks since the world began. It is the same on every peer.
    #[var(no_set)]
    number: i64,
    /// The tick's length, in seconds.
    #[var(no_set)]
    delta: f64,
    /// Whether a client is running it again after a correction. Spawns and effects need no care, but a sound of your
    /// own does.
    #[var(no_set)]
    is_replay: bool,
    /// Whether this is the server, or an offline world.
    #[var(no_set)]
    is_server: bool,
    /// The mover whose tick it is. For an entity of the server's own, it is `null`.
    #[var(get = get_mover, no_set)]
    mover: PhantomVar<Option<Gd<CharacterMover>>>,
    /// The movement input of `mover`, as from `Input.get_vector`. Without a mover it is zero.
    #[var(no_set)]
    movement: Vector2,
    steered: Option<Steered>,
    runtime: Weak<Runtime>,
    act: Rc<Act>,
    rolls: Cell<u64>,
}

/// The mover whose tick it is.
pub struct Steered {
    pub mover: Gd<CharacterMover>,
    pub link: SharedLink,
    pub input: Input,
    /// The buttons of its last tick.
    pub before: u32,
}

impl SurefootTick {
    pub fn new(runtime: &Runtime, act: &Rc<Act>, steered: Option<Steered>) -> Gd<Self> {
        let (session, tilt) =
            (runtime.session.borrow(), steered.as_ref().map(|it| it.input.tilt().as_vec2()).unwrap_or_default());
        Gd::from_object(Self {
            number: act.turn.tick.0 as i64,
            delta: session.settings().rules.tick_seconds,
            is_replay: act.turn.is_replay,
            is_server: session.server().is_some(),
            mover: PhantomVar::default(),
            movement: Vector2::new(tilt.x, tilt.y),
            steered,
            runtime: runtime.weak.clone(),
            act: act.clone(),
            rolls: Cell::new(0),
        })
    }

    /// Whether a button is down, and whether it was on the last tick.
    fn button(&self, name: &str) -> (bool, bool) {
        let Some(Steered { link, input, before, .. }) = &self.steered else { return (false, false) };
        let bits = self.declared(link.borrow().button(name)).map_or(0, |button| button.bits());
        (input.buttons.bits() & bits != 0, before & bits != 0)
    }

    fn declared<T>(&self, found: Result<T, String>) -> Option<T> {
        let report = |cause: &String| {
            _ = self
                .runtime
                .upgrade()
                .zip(self.get_mover())
                .inspect(|(runtime, mover)| runtime.game.report_once(mover, Code::CallRefused, cause))
        };
        found.inspect_err(report).ok()
    }

    /// The call must not hold this object, since the scripts that it runs may use it.
    fn run<T>(this: Gd<Self>, call: &str, work: impl FnOnce(&Runtime, &Act) -> Result<T, String>) -> Option<T> {
        let (runtime, act) = (this.bind().runtime.upgrade(), this.bind().act.clone());
        let current = runtime
            .as_ref()
            .filter(|_| !act.is_over.get())
            .ok_or("its tick is over. Do not keep it, or await in a _tick".to_string());
        let result = current.and_then(|runtime| work(runtime, &act));
        let source = || runtime.as_ref().and_then(|it| it.game.node(act.source.get()));
        result.inspect_err(|cause| report::refusal(call, source().as_ref().map(Gd::upcast_ref), cause)).ok()
    }
}

#[godot_api]
impl SurefootTick {
    /// Whether a button is down: one of the mover's `buttons`, or "jump", "crouch" or "sprint". It is `false` for any
    /// other name, and without a mover.
    #[func]
    fn is_pressed(&self, button: String) -> bool {
        self.button(&button).0
    }

    /// Whether a button, named as for `is_pressed`, is down and was up on the last tick.
    #[func]
    fn is_just_pressed(&self, button: String) -> bool {
        self.button(&button) == (true, false)
    }

    /// Whether a button, named as for `is_pressed`, is up and was down on the last tick.
    #[func]
    fn is_just_released(&self, button: String) -> bool {
        self.button(&button) == (false, true)
    }

    /// The value of one of the mover's `axes`. It is 0 for any other name, and without a mover. A client can send any
    /// number, so clamp it.
    #[func]
    fn get_axis(&self, axis: String) -> f64 {
        let Some(Steered { link, input, .. }) = &self.steered else { return 0.0 };
        self.declared(link.borrow().axis(&axis)).map_or(0.0, |index| f64::from(input.axes[index]) * Input::AXIS_STEP)
    }

    /// A random number from 0 up to 1. Each call gives another, and the server and every replay get the same ones.
    #[func]
    fn randf(&self) -> f64 {
        let roll = self.rolls.replace(self.rolls.get() + 1);
        let hash = ColliderId::of(&format!("{} {roll}", self.number), self.act.source.get().to_bits()).0;
        (hash >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Spawns one of the world's `spawnable_scenes` at a global transform, or returns `null` if that is refused. In a
    /// mover's tick it is predicted: it appears at once for that player, its own `_tick` runs with the mover's from the
    /// next tick on, and it goes when the mover does.
    #[func(gd_self)]
    fn spawn(this: Gd<Self>, scene: Option<Gd<PackedScene>>, transform: Transform3D) -> Option<Gd<Node3D>> {
        Self::run(this, "spawn", |runtime, act| match act.pawn {
            Some(pawn) => runtime.spawn_predicted(pawn, given(&scene)?, transform),
            None => runtime.spawn_entity(given(&scene)?, transform),
        })
    }

    /// As `SurefootWorld.play_effect`. In a mover's tick it is predicted, and still plays once.
    #[func(gd_self)]
    fn play_effect(this: Gd<Self>, scene: Option<Gd<PackedScene>>, transform: Transform3D) {
        Self::run(this, "play_effect", |runtime, _| runtime.play_effect(given(&scene)?, transform, None));
    }

    /// As `play_effect`, and passes `data` to the effect's `_play`. The data must hold no objects.
    #[func(gd_self)]
    fn play_effect_with(this: Gd<Self>, scene: Option<Gd<PackedScene>>, transform: Transform3D, data: Variant) {
        Self::run(this, "play_effect_with", |runtime, _| runtime.play_effect(given(&scene)?, transform, Some(&data)));
    }

    /// Returns `mover`.
    #[func]
    fn get_mover(&self) -> Option<Gd<CharacterMover>> {
        alive(&self.steered.as_ref()?.mover)
    }
}
