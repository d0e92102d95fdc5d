//! Scenes that each machine shows once.

use super::variables::{decode, encode};
use crate::convert::{affine, describe, transform};
use crate::nodes::has_display;
use crate::report::Code;
use crate::world::{Runtime, Scenes};
use godot::prelude::*;
use surefoot_session::game::{Effect, Placement};

impl Runtime {
    /// In a mover's tick it is predicted.
    pub fn play_effect(
        &self,
        scene: &Gd<PackedScene>,
        global: Transform3D,
        data: Option<&Variant>,
    ) -> Result<(), String> {
        let source = self.game.act.borrow().as_ref().map(|act| act.source.get());
        let (scene, placement) = (self.scenes().number_of(scene)?, Placement::of(&affine(self.localize(global)?)));
        let effect = Effect { source, scene, placement, data: data.map(encode).unwrap_or_default() };
        let place = self.place_to_make("play_effect");
        self.session.borrow_mut().play_effect(place, effect).map_err(|cause| cause.to_string())
    }

    pub(super) fn show_effect(&self, effect: &Effect, scenes: &Scenes) {
        let is_watched = self.session.borrow().local_player().is_some() || has_display();
        let Some((mut scenery, world)) = self.scenery().zip(self.world()).filter(|_| is_watched) else { return };
        let mut node = match self.instantiate(scenes.get(effect.scene).as_ref()) {
            Ok(node) => node,
            Err(cause) => {
                return self.game.report_once(&world, Code::SceneUnusable, format!("cannot show an effect: {cause}"));
            }
        };
        self.make_room_for_effect();
        self.game.effects.borrow_mut().push_back(node.clone().upcast());
        node.set_transform(transform(effect.placement.affine()));
        if node.has_signal("finished") {
            let free = node.callable("queue_free");
            node.connect("finished", &free);
        }
        let here = self.session.borrow().place_id();
        self.within(here, || scenery.add_child(&node));
        // Godot saves one-shot particles as not emitting.
        if node.is_instance_valid() && node.get("one_shot").booleanize() {
            node.set("emitting", &true.to_variant());
        }
        if let Some(data) = decode(&effect.data).filter(|_| node.is_instance_valid()) {
            match node.has_method("_play") {
                true => _ = node.call("_play", &[data]),
                false => self.game.report_once(
                    &node,
                    Code::SceneUnusable,
                    "was played with data. Give its script a _play(data) to take that.",
                ),
            }
        }
    }

    /// They end with the showing of their place.
    pub fn clear_effects(&self) {
        for mut effect in self.game.effects.take().into_iter().filter(Gd::is_instance_valid) {
            effect.get_parent().inspect(|parent| parent.clone().remove_child(&effect));
            effect.is_instance_valid().then(|| effect.queue_free());
        }
    }

    fn make_room_for_effect(&self) {
        let (limit, mut effects) =
            (self.session.borrow().settings().client.max_effects as usize, self.game.effects.borrow_mut());
        if effects.len() >= limit {
            effects.retain(|effect| effect.is_instance_valid() && !effect.is_queued_for_deletion());
        }
        while effects.len() >= limit
            && let Some(mut oldest) = effects.pop_front()
        {
            if self.game.effects_culled.replace(self.game.effects_culled.get() + 1) == 0 {
                let first = Some(oldest.get_scene_file_path().to_string()).filter(|path| !path.is_empty());
                let first = first.unwrap_or_else(|| describe(&oldest));
                let cause =
                    format!("{limit} effects are alive, so the oldest are being removed, starting with {first}");
                self.diagnostics.report(Code::EffectsCulled, "effects", cause);
            }
            oldest.queue_free();
        }
    }
}
