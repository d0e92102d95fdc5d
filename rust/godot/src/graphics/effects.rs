//! A tier's resolution, effects and geometry, in one viewport.

use godot::classes::rendering_server::ViewportMsaa;
use godot::classes::{Environment, RenderingServer, Viewport};
use godot::prelude::*;
use surefoot_session::graphics::{TIERS, Tier};

/// Dropping it leaves the viewport as the game set it.
pub struct Effects {
    viewport: Gd<Viewport>,
    /// The game's own threshold for levels of detail, and ours. The server has no call for that.
    thresholds: (f32, f32),
    muted: Option<Gd<Environment>>,
}

impl Effects {
    pub fn new(viewport: Gd<Viewport>) -> Self {
        Self { viewport, thresholds: (f32::NAN, f32::NAN), muted: None }
    }

    /// Call in each frame, since the game may have changed any of them.
    pub fn apply(&mut self, tier: &Tier) {
        let (mut server, viewport) = (RenderingServer::singleton(), &mut self.viewport);
        let own =
            Some(viewport.get_mesh_lod_threshold()).filter(|&it| it != self.thresholds.1).unwrap_or(self.thresholds.0);
        self.thresholds = (own, own * tier.coarseness);
        viewport.set_mesh_lod_threshold(self.thresholds.1);
        server.viewport_set_scaling_3d_scale(
            viewport.get_viewport_rid(),
            viewport.get_scaling_3d_scale() * tier.resolution,
        );
        let samples = if tier.has_effects { viewport.get_msaa_3d().ord() } else { 0 };
        server.viewport_set_msaa_3d(viewport.get_viewport_rid(), ViewportMsaa::from_ord(samples));

        let shared =
            || viewport.find_world_3d().and_then(|world| world.get_environment().or(world.get_fallback_environment()));
        let muted =
            viewport.get_camera_3d().and_then(|it| it.get_environment()).or_else(shared).filter(|_| !tier.has_effects);
        if let Some(mut old) = std::mem::replace(&mut self.muted, muted).filter(|old| Some(old) != self.muted.as_ref())
        {
            // Setting what it has already makes it tell the server again.
            for property in ["ssao_enabled", "ssr_enabled", "volumetric_fog_enabled"] {
                old.get(property).booleanize().then(|| old.set(property, &true.to_variant()));
            }
        }
        let Some((own, rid)) = self.muted.as_ref().map(|own| (own, own.get_rid())) else { return };
        own.is_ssao_enabled().then(|| server.environment_set_ssao(rid, false, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0));
        own.is_ssr_enabled().then(|| server.environment_set_ssr(rid, false, 1, 0.0, 0.0, 0.0));
        if own.is_volumetric_fog_enabled() {
            server.environment_set_volumetric_fog(
                rid,
                false,
                0.0,
                Color::BLACK,
                Color::BLACK,
                0.0,
                0.0,
                1.0,
                1.0,
                0.0,
                false,
                0.0,
                0.0,
                0.0,
            );
        }
    }
}

impl Drop for Effects {
    fn drop(&mut self) {
        if self.viewport.is_instance_valid() {
            self.apply(&TIERS[0]);
        }
    }
}
