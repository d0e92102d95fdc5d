//! Draws a look. It speaks to the rendering server, so that no node or resource of the game's stays changed.

mod effect;
mod environment;
mod lighting;
mod passes;

use effect::Hook;
use environment::Patch;
use godot::classes::{Camera3D, RenderingServer, Viewport, World3D};
use godot::prelude::*;
use lighting::Lighting;
use surefoot_session::{Overrides, Session};
use surefoot_sim::look::{Falloff, Look, Tonemap};

/// Dropping it, or giving it the default look, leaves everything as Godot would draw it.
#[derive(Default)]
pub struct Presenter {
    pub look: Look,
    /// Of the session's preferences and its player's overrides, as `look` has them.
    revision: u64,
    overrides: Option<Overrides>,
    hook: Option<Hook>,
    patch: Option<Patch>,
    lighting: Option<Lighting>,
}

/// One for each view of `world`, as in a split screen.
pub fn cameras_in(world: &Gd<World3D>, viewport: &Gd<Viewport>) -> Vec<Gd<Camera3D>> {
    // Godot lists every viewport in this group.
    let viewports = viewport.get_tree().get_nodes_in_group("_viewports");
    let cameras = viewports.iter_shared().filter_map(|node| node.try_cast::<Viewport>().ok()?.get_camera_3d());
    cameras.filter(|camera| camera.get_world_3d().as_ref() == Some(world)).collect()
}

impl Presenter {
    pub fn follow(&mut self, session: &Session) {
        let (revision, overrides) = session.look_version();
        if (self.revision, self.overrides.as_ref()) != (revision, overrides) {
            (self.look, self.revision, self.overrides) = (session.look(), revision, overrides.cloned());
        }
    }

    /// Call before each frame, since the game may have changed its environment, compositor or lights.
    pub fn show(&mut self, viewport: &Gd<Viewport>) {
        let look = &self.look;
        let has_passes = look.tonemap != Tonemap::Godot || look.exposure != 1.0 || look.bloom_gain() > 0.0;
        let has_lighting = look.half_lambert || look.falloff != Falloff::Godot;
        let Some(world) = (has_passes || has_lighting).then(|| viewport.find_world_3d()).flatten() else {
            self.hook.iter_mut().for_each(Hook::detach);
            return (self.patch, self.lighting) = (None, None);
        };
        let cameras = cameras_in(&world, viewport);
        let has_device = RenderingServer::singleton().get_rendering_device().is_some();
        if has_passes && has_device {
            self.hook.get_or_insert_with(Hook::new).attach(look, viewport, &world, &cameras);
        } else {
            self.hook.iter_mut().for_each(Hook::detach);
        }
        self.patch.take_if(|patch| !has_passes || !patch.is_for(&world));
        if has_passes {
            self.patch.get_or_insert_with(|| Patch::new(&world)).apply(look, &cameras, has_device);
        }
        self.lighting.take_if(|_| !has_lighting);
        if has_lighting {
            self.lighting.get_or_insert_with(|| Lighting::new(viewport)).apply(look, &world);
        }
    }
}
