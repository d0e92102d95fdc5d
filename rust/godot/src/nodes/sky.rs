use crate::convert::{alive, vector3};
use crate::report::or_refuse;
use crate::shaders;
use crate::world::Runtime;
use glam::{DVec3, Vec3};
use godot::classes::directional_light_3d::SkyMode;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::notify::NodeNotification;
use godot::classes::rendering_server::{EnvironmentBg, EnvironmentFogMode};
use godot::classes::sky::{ProcessMode, RadianceSize};
use godot::classes::{
    DirectionalLight3D, Environment, IWorldEnvironment, RenderingServer, ShaderMaterial, Sky, WorldEnvironment,
};
use godot::prelude::*;
use surefoot_sim::sky::Daylight;

/// The sky is drawn anew this often in a day's hour. The sun moves a thirtieth of a degree between.
const STEPS_PER_HOUR: f64 = 500.0;
/// The Compatibility renderer adds a light with shadows in sRGB, which makes it far brighter. This makes up for that.
const COMPATIBILITY_GAIN: f32 = 0.3;

/// A `WorldEnvironment` with day and night.
///
/// It has a sun, a moon, stars and the milky way, and the light that they give. It follows the world's time of day,
/// which is the same for every player. Its `environment` itself is never changed.
#[derive(GodotClass)]
#[class(tool, init, base = WorldEnvironment)]
pub struct SurefootSky {
    /// The hour that it shows in the editor, and while no world runs.
    #[export(range = (0.0, 24.0, suffix = "h"))]
    #[init(val = 10.0)]
    preview_hour: f64,
    /// In degrees north. The sun rises at +x, and at noon it is this far from overhead, toward +z.
    #[export(range = (-80.0, 80.0, degrees))]
    #[init(val = 35.0)]
    latitude: f64,
    /// How many stars there are, as a share of the usual number.
    #[export(range = (0.0, 4.0))]
    #[init(val = 1.0)]
    star_density: f64,
    /// Gives the environment's fog the colour of the horizon, and keeps it off the sky.
    #[export]
    #[init(val = true)]
    tints_fog: bool,
    light: Option<Gd<DirectionalLight3D>>,
    drawn: Option<(Gd<Sky>, Gd<ShaderMaterial>)>,
    /// The hour, the latitude and the density, as the shader has them.
    shown: Option<[f64; 3]>,
    horizon: Color,
    has_tinted: bool,
    /// The one that the rendering server has been told of.
    patched: Option<Gd<Environment>>,
    base: Base<WorldEnvironment>,
}

/// One that is outside every world, and so is seen in all of a world's places, follows the newest.
fn world_for(node: &Node) -> Option<std::rc::Rc<Runtime>> {
    Runtime::above(node).or_else(|| crate::world::debugger::worlds().pop())
}

fn color(linear: Vec3) -> Color {
    Color::from_rgb(linear.x, linear.y, linear.z).linear_to_srgb()
}

#[godot_api]
impl IWorldEnvironment for SurefootSky {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => {
                if self.base().get_environment().is_none() {
                    self.base_mut().set_environment(&Environment::new_gd());
                }
                self.base_mut().set_process_internal(true);
            }
            NodeNotification::READY | NodeNotification::INTERNAL_PROCESS => self.show(),
            NodeNotification::EXIT_TREE => self.release(),
            _ => {}
        }
    }
}

#[godot_api]
impl SurefootSky {
    /// The world's time of day, in hours from 0 to 24. While no world runs, it is `preview_hour`.
    #[func]
    fn get_hour(&self) -> f64 {
        let hour = |runtime: std::rc::Rc<Runtime>| runtime.session.try_borrow().ok().map(|session| session.hour());
        world_for(&self.base()).and_then(hour).unwrap_or(self.preview_hour)
    }

    /// On the server: makes it this hour, from 0 to 24, for everyone. It is refused on a client, and while no world
    /// runs.
    #[func(gd_self)]
    fn set_hour(this: Gd<Self>, hour: f64) {
        let runtime = world_for(this.upcast_ref()).ok_or("no world is running, so set preview_hour".to_owned());
        let set =
            runtime.and_then(|it| it.session.borrow_mut().server_mut().ok_or("only the server can")?.set_hour(hour));
        or_refuse(set, "set_hour", &this);
    }

    /// The light of the sun by day and of the moon by night. The sky sets its direction, colour and energy, and the
    /// rest is yours.
    #[func]
    fn get_light(&mut self) -> Gd<DirectionalLight3D> {
        // The editor keeps a node's children when it reloads this library.
        let kept = self.light.as_ref().and_then(alive).or_else(|| self.base().try_get_node_as("_Light"));
        let light = kept.unwrap_or_else(|| {
            let mut light = DirectionalLight3D::new_alloc();
            light.set_name("_Light");
            light.set_shadow(true);
            light.set_sky_mode(SkyMode::LIGHT_ONLY);
            light.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            self.base_mut().add_child_ex(&light).internal(InternalMode::BACK).done();
            light
        });
        self.light.insert(light).clone()
    }
}

impl SurefootSky {
    fn show(&mut self) {
        let wanted = [(self.get_hour() * STEPS_PER_HOUR).round() / STEPS_PER_HOUR, self.latitude, self.star_density];
        if wanted.iter().all(|it| it.is_finite()) && self.shown.replace(wanted) != Some(wanted) {
            self.paint(&Daylight::at(wanted[0], self.latitude.to_radians()));
        }
        if self.patched != self.base().get_environment() || (self.has_tinted && !self.tints_fog) {
            self.release();
        }
        let Some((own, (sky, _))) = self.base().get_environment().zip(self.drawn.as_ref()) else { return };
        // In each frame, since a change to the resource makes it tell the server its own values again.
        let (mut server, rid) = (RenderingServer::singleton(), own.get_rid());
        server.environment_set_background(rid, EnvironmentBg::SKY);
        server.environment_set_sky(rid, sky.get_rid());
        if self.tints_fog && own.is_fog_enabled() {
            let [density, height, by_height] =
                [own.get_fog_density(), own.get_fog_height(), own.get_fog_height_density()];
            let (scatter, aerial) = (own.get_fog_sun_scatter(), own.get_fog_aerial_perspective());
            let tinted = server.environment_set_fog_ex(
                rid,
                true,
                self.horizon,
                1.0,
                scatter,
                density,
                height,
                by_height,
                aerial,
                0.0,
            );
            tinted.fog_mode(EnvironmentFogMode::from_ord(own.get_fog_mode().ord())).done();
        }
        (self.patched, self.has_tinted) = (Some(own), self.tints_fog);
    }

    fn paint(&mut self, day: &Daylight) {
        let (_, material) = self.drawn.get_or_insert_with(|| {
            let (mut sky, material) = (Sky::new_gd(), shaders::material("sky.gdshader"));
            sky.set_material(&material);
            sky.set_radiance_size(RadianceSize::SIZE_64);
            sky.set_process_mode(ProcessMode::INCREMENTAL);
            (sky, material)
        });
        let rows = [day.turn.x_axis, day.turn.y_axis, day.turn.z_axis].map(vector3);
        material.set_shader_parameter("to_stars", &Basis::from_rows(rows[0], rows[1], rows[2]).to_variant());
        let colors = [("zenith", day.zenith), ("horizon", day.horizon), ("glow", day.glow)]
            .map(|(name, it)| (name, it.as_dvec3()));
        for (name, value) in colors.into_iter().chain([("sun", day.turn.y_axis), ("moon", day.moon)]) {
            material.set_shader_parameter(name, &vector3(value).to_variant());
        }
        material.set_shader_parameter("night", &day.night.to_variant());
        material.set_shader_parameter("star_density", &self.star_density.to_variant());
        self.horizon = color(day.horizon);
        let (mut light, (toward, tint)) = (self.get_light(), day.light);
        // From just above the horizon, so that it never shines up through the ground.
        let toward = toward.max(DVec3::new(-1.0, 0.02, -1.0));
        light.set_basis(Basis::looking_at_ex(vector3(-toward)).up(vector3(day.turn.z_axis)).done());
        light.set_color(color(tint / tint.max_element().max(1.0e-6)));
        let is_compatibility = RenderingServer::singleton().get_rendering_device().is_none();
        let gain = if is_compatibility && light.has_shadow() { COMPATIBILITY_GAIN } else { 1.0 };
        light.set_param(godot::classes::light_3d::Param::ENERGY, gain * tint.max_element());
    }

    /// Gives the rendering server the environment's own values again.
    fn release(&mut self) {
        if let Some(mut own) = self.patched.take() {
            let (background, sky, has_fog) = (own.get_background(), own.get_sky(), own.is_fog_enabled());
            let mut server = RenderingServer::singleton();
            server.environment_set_background(own.get_rid(), EnvironmentBg::from_ord(background.ord()));
            server.environment_set_sky(own.get_rid(), sky.map_or(Rid::Invalid, |it| it.get_rid()));
            own.set_fog_enabled(has_fog);
        }
    }
}
