//! A tier's shadow atlases, their bias, and which lights may use them.

use crate::level::descendants;
use crate::signals::Connection;
use godot::classes::light_3d::Param;
use godot::classes::rendering_device::Limit;
use godot::classes::{Light3D, ProjectSettings, RenderingServer, Viewport};
use godot::prelude::*;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use surefoot_session::graphics::{TIERS, Tier, grant_shadows};

#[derive(Default)]
struct Known {
    is_granted: bool,
    /// While they differ: the game's own bias, and ours.
    biases: Option<(f32, f32)>,
}

impl Known {
    /// It is set only when it changes, since that has Godot draw the light's shadow again.
    fn scale_bias(&mut self, light: &mut Gd<Light3D>, scale: f32) {
        if scale != 1.0 || self.biases.is_some() {
            let now = light.get_param(Param::SHADOW_BIAS);
            let own = self.biases.filter(|(_, ours)| *ours == now).map_or(now, |(own, _)| own);
            (now != own * scale).then(|| light.set_param(Param::SHADOW_BIAS, own * scale));
            self.biases = (scale != 1.0).then_some((own, own * scale));
        }
    }
}

/// Dropping it leaves the atlases and lights as the game set them.
pub struct Shadows {
    viewport: Gd<Viewport>,
    lights: Rc<RefCell<BTreeMap<InstanceId, Known>>>,
    /// Godot has no handle by which to tell the server about a light, so these lose their shadow just while a frame draws.
    denied: Rc<RefCell<Vec<Gd<Light3D>>>>,
    _connections: [Connection; 3],
    /// The sides that the server was last given: the sun's, and the other lights'.
    sides: Option<[u32; 2]>,
    device_limit: u32,
}

impl Shadows {
    pub fn new(viewport: Gd<Viewport>) -> Self {
        /// Godot does not tell OpenGL's limit. This is the least of any desktop GPU that it runs on.
        const OPENGL_LIMIT: u32 = 8192;
        let present = descendants(viewport.clone().upcast(), true).filter(|node| node.is_class("Light3D"));
        let lights =
            Rc::new(RefCell::new(BTreeMap::from_iter(present.map(|node| (node.instance_id(), Known::default())))));
        let known = lights.clone();
        let arrivals = Connection::new(&viewport.get_tree(), "node_added", move |arguments| {
            let light = arguments.first().and_then(|node| node.try_to::<Gd<Node>>().ok()?.try_cast::<Light3D>().ok());
            light.inspect(|light| _ = known.borrow_mut().entry(light.instance_id()).or_default());
        });
        let denied = Rc::new(RefCell::new(Vec::<Gd<Light3D>>::new()));
        let [before, after] = [("frame_pre_draw", false), ("frame_post_draw", true)].map(|(signal, casts)| {
            let denied = denied.clone();
            Connection::new(&RenderingServer::singleton(), signal, move |_| {
                denied.borrow_mut().retain(|light| light.is_instance_valid() && light.has_shadow() != casts);
                denied.borrow_mut().iter_mut().for_each(|light| light.set_shadow(casts));
            })
        });
        let device = RenderingServer::singleton().get_rendering_device();
        let device_limit = device.map_or(OPENGL_LIMIT, |it| it.limit_get(Limit::MAX_TEXTURE_SIZE_2D) as u32);
        Self { viewport, lights, denied, _connections: [arrivals, before, after], sides: None, device_limit }
    }

    /// Returns what the bias of each kind of light is to be multiplied by.
    fn fit_atlases(&mut self, tier: &Tier) -> [f32; 2] {
        let setting = |name: &str| {
            ProjectSettings::singleton()
                .get_setting_with_override(&format!("rendering/lights_and_shadows/directional_shadow/{name}"))
        };
        let own = [setting("size").try_to().unwrap_or(4096), self.viewport.get_positional_shadow_atlas_size() as u32];
        let fitted = own.map(|side| tier.shadow_atlas(side, self.device_limit));
        let (sides, mut server) = (fitted.map(|(side, _)| side), RenderingServer::singleton());
        if self.sides.replace(sides).unwrap_or(own) != sides {
            server.directional_shadow_atlas_set_size(sides[0] as i32, setting("16_bits").booleanize());
            let resize =
                server.viewport_set_positional_shadow_atlas_size_ex(self.viewport.get_viewport_rid(), sides[1] as i32);
            resize.use_16_bits(self.viewport.get_positional_shadow_atlas_16_bits()).done();
        }
        fitted.map(|(_, scale)| scale)
    }

    /// Returns how many lights go without the shadows that they want.
    pub fn apply(&mut self, tier: &Tier, budget: usize) -> usize {
        let scales = self.fit_atlases(tier);
        let eye = self.viewport.get_camera_3d().map(|camera| camera.get_global_position()).unwrap_or_default();
        let (world, mut lights, mut wanting) = (self.viewport.find_world_3d(), self.lights.borrow_mut(), Vec::new());
        lights.retain(|&id, known| {
            let Some(mut light) = Gd::<Light3D>::try_from_instance_id(id).ok() else { return false };
            let wants = light.has_shadow()
                && light.is_inside_tree()
                && light.is_visible_in_tree()
                && light.get_world_3d() == world;
            let is_sun = wants && light.is_class("DirectionalLight3D");
            // Godot scales the normal bias with the texel by itself.
            known.scale_bias(&mut light, if wants { scales[usize::from(!is_sun)] } else { 1.0 });
            if wants {
                let distance = if is_sun { 0.0 } else { light.get_global_position().distance_to(eye) + 1.0 };
                wanting.push((light, (distance, known.is_granted)));
            }
            true
        });
        let granted = grant_shadows(&Vec::from_iter(wanting.iter().map(|it| it.1)), budget);
        let mut denied = self.denied.borrow_mut();
        denied.clear();
        for ((light, _), is_granted) in wanting.into_iter().zip(granted) {
            lights.entry(light.instance_id()).or_default().is_granted = is_granted;
            denied.extend((!is_granted).then_some(light));
        }
        denied.len()
    }
}

impl Drop for Shadows {
    fn drop(&mut self) {
        if self.viewport.is_instance_valid() {
            self.apply(&TIERS[0], usize::MAX);
        }
    }
}
