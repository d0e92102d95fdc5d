//! Puts our passes after the game's own compositor effects.

use super::passes::Passes;
use godot::classes::compositor_effect::EffectCallbackType;
use godot::classes::{
    Camera3D, Compositor, CompositorEffect, ICompositorEffect, RenderData, RenderingServer, Viewport, World3D,
    WorldEnvironment,
};
use godot::prelude::*;
use surefoot_sim::look::Look;

#[derive(GodotClass)]
#[class(tool, init, internal, base = CompositorEffect)]
struct SurefootLookEffect {
    look: Look,
    /// Made on the rendering thread, once.
    passes: Option<Passes>,
    base: Base<CompositorEffect>,
}

#[godot_api]
impl ICompositorEffect for SurefootLookEffect {
    fn render_callback(&mut self, _stage: i32, data: Option<Gd<RenderData>>) {
        let buffers = data.and_then(|data| data.get_render_scene_buffers()?.try_cast().ok());
        if let Some((buffers, device)) = buffers.zip(RenderingServer::singleton().get_rendering_device()) {
            self.passes.get_or_insert_with(|| Passes::new(device)).draw(&self.look, buffers);
        }
    }
}

pub struct Hook {
    effect: Gd<SurefootLookEffect>,
    /// For a game that has no compositor.
    own: Gd<Compositor>,
    /// The world that has been given that one.
    world: Option<Gd<World3D>>,
    extended: Vec<Gd<Compositor>>,
}

fn tell_effects(compositor: &Gd<Compositor>, last: Option<Rid>) {
    let effects = compositor
        .get("compositor_effects")
        .try_to::<AnyArray>()
        .into_iter()
        .flat_map(|all| all.iter_shared().collect::<Vec<_>>());
    let rids = effects.filter_map(|effect| effect.try_to::<Gd<Resource>>().ok()).map(|effect| effect.get_rid());
    RenderingServer::singleton()
        .compositor_set_compositor_effects(compositor.get_rid(), &rids.chain(last).collect::<Array<_>>());
}

fn compositor_of(world: &Gd<World3D>, viewport: &Gd<Viewport>) -> Option<Gd<Compositor>> {
    // Godot lists a WorldEnvironment that has a compositor in this group.
    let group = format!("_world_compositor_{}", world.get_scenario().to_u64());
    viewport.get_tree().get_first_node_in_group(&group)?.try_cast::<WorldEnvironment>().ok()?.get_compositor()
}

impl Hook {
    pub fn new() -> Self {
        let mut effect = SurefootLookEffect::new_gd();
        effect.set_effect_callback_type(EffectCallbackType::POST_TRANSPARENT);
        Self { effect, own: Compositor::new_gd(), world: None, extended: Vec::new() }
    }

    pub fn attach(&mut self, look: &Look, viewport: &Gd<Viewport>, world: &Gd<World3D>, cameras: &[Gd<Camera3D>]) {
        self.effect.bind_mut().look = look.clone();
        let shared = compositor_of(world, viewport);
        let cameras = cameras.iter().filter_map(|camera| camera.get_compositor());
        let targets: Vec<_> = cameras.chain(shared.clone().or(Some(self.own.clone()))).collect();
        if targets != self.extended {
            self.extended.iter().for_each(|compositor| tell_effects(compositor, None));
        }
        targets.iter().for_each(|compositor| tell_effects(compositor, Some(self.effect.get_rid())));
        if shared.is_none() {
            RenderingServer::singleton().scenario_set_compositor(world.get_scenario(), self.own.get_rid());
        }
        (self.extended, self.world) = (targets, shared.is_none().then(|| world.clone()));
    }

    pub fn detach(&mut self) {
        self.extended.drain(..).for_each(|compositor| tell_effects(&compositor, None));
        self.world
            .take()
            .inspect(|world| RenderingServer::singleton().scenario_set_compositor(world.get_scenario(), Rid::Invalid));
    }
}

impl Drop for Hook {
    fn drop(&mut self) {
        self.detach();
    }
}
