//! An entity's node.

use super::parts::Parts;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use surefoot_session::PawnSource;
use surefoot_session::game::Values;

pub struct Live {
    pub node: Gd<Node3D>,
    pub parts: Rc<Parts>,
    pub source: PawnSource,
    /// Where we have put it.
    pub parent: Cell<Option<InstanceId>>,
    /// For an actor of the level: the parent and transform that it started with.
    pub home: Cell<Option<(InstanceId, Transform3D)>>,
    /// The node that we made to follow a bone for it.
    pub socket: Cell<Option<InstanceId>>,
    /// As the last two ticks left it, and what was drawn between those.
    ticked: Cell<[Transform3D; 2]>,
    drawn: Cell<Option<Transform3D>>,
    /// What the core last heard from it, or told it.
    pub told: Cell<Option<Transform3D>>,
    pub leapt: Cell<bool>,
    /// A predicted one that does not exist at present, but that a replay may want.
    pub is_dormant: Cell<bool>,
    /// A predicted one's variables after its `_ready`, which a replay that spawns it again goes back to.
    pub at_birth: RefCell<Values>,
    /// While it is concealed: its own visibility and mode.
    unconcealed: Cell<Option<(bool, ProcessMode)>>,
}

impl Live {
    pub fn new(node: Gd<Node3D>, parts: Rc<Parts>, source: PawnSource) -> Rc<Self> {
        let (parent, home, socket, ticked, drawn, told, leapt, is_dormant, at_birth, unconcealed) = Default::default();
        Rc::new(Self {
            node,
            parts,
            source,
            parent,
            home,
            socket,
            ticked,
            drawn,
            told,
            leapt,
            is_dormant,
            at_birth,
            unconcealed,
        })
    }

    /// The game has not freed it.
    pub fn exists(&self) -> bool {
        self.node.is_instance_valid() && !self.node.is_queued_for_deletion()
    }

    pub fn is_alive(&self) -> bool {
        !self.is_dormant.get() && self.exists()
    }

    /// Its local transform as the latest tick left it, unless a script has moved it since.
    pub fn exact(&self) -> Transform3D {
        let now = self.node.get_transform();
        if self.drawn.get() == Some(now) { self.ticked.get()[1] } else { now }
    }

    /// Puts it exactly there, with nothing to draw it from.
    pub fn put(&self, transform: Transform3D) {
        self.ticked.set([transform; 2]);
        self.drawn.set(None);
        self.node.clone().set_transform(transform);
    }

    /// Draws one that ticks move at `fraction` of the way from the previous tick to the latest.
    pub fn draw(&self, fraction: f32) {
        let ([previous, latest], exact) = (self.ticked.get(), self.exact());
        let is_moved_between_ticks = self.drawn.get().is_some() && exact != latest;
        let from = if is_moved_between_ticks || self.leapt.get() { exact } else { previous };
        let drawn = if from == exact || fraction >= 1.0 { exact } else { from.interpolate_with(&exact, fraction) };
        let drawn = if drawn.is_finite() { drawn } else { exact };
        self.ticked.set([from, exact]);
        self.drawn.set(Some(drawn));
        self.node.clone().set_transform(drawn);
    }

    /// Hides and stops it, or gives it back its own settings.
    pub fn conceal(&self, is_concealed: bool) {
        if is_concealed == self.unconcealed.get().is_some() || !self.node.is_instance_valid() {
            return;
        }
        let mut node = self.node.clone();
        let own = self.unconcealed.replace(is_concealed.then(|| (node.is_visible(), node.get_process_mode())));
        let (is_visible, mode) = own.unwrap_or((false, ProcessMode::DISABLED));
        node.set_process_mode(mode);
        node.is_instance_valid().then(|| node.set_visible(is_visible));
    }
}
