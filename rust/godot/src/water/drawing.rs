//! The nodes that draw some bodies of water, and what their shaders are told.

use super::rings;
use crate::convert::{transform, vector3};
use crate::shaders::{self, shared};
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles, dvec3};
use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::image::Format;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{Image, ImageTexture, Mesh, MeshInstance3D, QuadMesh, ShaderMaterial};
use godot::prelude::*;
use std::collections::BTreeMap;
use surefoot_session::WaterLook;
use surefoot_sim::level::ColliderId;
use surefoot_sim::water::WaterBody;

/// As in `water.gdshaderinc`.
const NOISE_PERIOD: f64 = 256.0;
const OUTLINE_PIXELS: i32 = 256;
/// How far above the highest crest a camera's lens may still dip into the water, in metres.
const LENS_REACH: f64 = 1.0;

struct Drawn {
    body: WaterBody,
    /// The surface, and the view from inside.
    nodes: [Gd<MeshInstance3D>; 2],
    materials: [Gd<ShaderMaterial>; 2],
    /// The height down to which a camera is in it.
    bottom: f64,
}

fn vector2(vector: DVec2) -> Vector2 {
    Vector2::new(vector.x as f32, vector.y as f32)
}

fn linear(srgb: Vec3) -> Vector3 {
    let color = Color::from_rgb(srgb.x, srgb.y, srgb.z).srgb_to_linear();
    Vector3::new(color.r, color.g, color.b)
}

fn outline(body: &WaterBody) -> Option<Gd<ImageTexture>> {
    let along = |pixel: i32| (f64::from(pixel) + 0.5) / f64::from(OUTLINE_PIXELS) * 2.0 - 1.0;
    let point =
        |x, z| body.frame.transform_point3(dvec3(along(x) * body.half_size.x, 0.0, along(z) * body.half_size.y));
    let pixels =
        (0..OUTLINE_PIXELS).flat_map(|z| (0..OUTLINE_PIXELS).map(move |x| 255 * u8::from(body.covers(point(x, z)))));
    ImageTexture::create_from_image(&Image::create_from_data(
        OUTLINE_PIXELS,
        OUTLINE_PIXELS,
        false,
        Format::R8,
        &pixels.collect(),
    )?)
}

impl Drawn {
    fn new(body: &WaterBody, parent: &mut Gd<Node3D>) -> Self {
        let mut materials = ["water_surface.gdshader", "underwater.gdshader"].map(shaders::material);
        // Both go before other transparent things, since they replace what is behind them.
        let nodes = [(0, -1), (1, -2)].map(|(index, priority)| {
            let mut node = MeshInstance3D::new_alloc();
            materials[index].set_render_priority(priority);
            node.set_material_override(&materials[index]);
            node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            node.set_gi_mode(GiMode::DISABLED);
            node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
            parent.add_child_ex(&node).internal(InternalMode::BACK).done();
            node
        });
        let mut drawn = Self { body: body.clone(), nodes, materials, bottom: f64::NAN };
        drawn.nodes[1].set_ignore_occlusion_culling(true);
        drawn.nodes[1].set_mesh(&shared::<Mesh>("screen", || {
            let mut quad = QuadMesh::new_gd();
            quad.set_size(Vector2::splat(2.0));
            quad.upcast()
        }));
        drawn
    }

    fn set(&mut self, name: &str, value: impl ToGodot) {
        self.materials.iter_mut().for_each(|material| material.set_shader_parameter(name, &value.to_variant()));
    }

    /// A box around it, between two heights from its surface.
    fn aabb(&self, from: f64, to: f64, margin: f64) -> Aabb {
        let half = self.body.half_size + margin;
        Aabb::new(vector3(dvec3(-half.x, from, -half.y)), vector3(dvec3(2.0 * half.x, to - from, 2.0 * half.y)))
    }

    fn describe(&mut self, body: &WaterBody, look: &WaterLook) {
        (self.body, self.bottom) = (body.clone(), f64::NAN);
        let (water, (mesh, cell_size), crest) =
            (body.water, rings::for_body(body), f64::from(body.water.wave_height) / 2.0);
        let aabb = self.aabb(-crest - 0.01, crest + 0.01, 0.0);
        self.nodes[0].set_mesh(&mesh);
        self.nodes[0].set_custom_aabb(aabb);
        for node in &mut self.nodes {
            node.set_transform(transform(body.frame));
            // Godot has already passed on this frame's moves.
            if node.is_inside_tree() {
                node.force_update_transform();
            }
        }
        let local = |vector: DVec2| (body.frame.matrix3.transpose() * dvec3(vector.x, 0.0, vector.y)).xz().as_vec2();
        let shapes = body.waves.0.map(|wave| (local(wave.number), local(wave.sway)));
        self.set(
            "wave_shapes",
            PackedVector4Array::from(shapes.map(|(k, sway)| Vector4::new(k.x, k.y, sway.x, sway.y))),
        );
        self.set("outline", (!body.is_rectangle()).then(|| outline(body)).flatten());
        self.set("half_size", vector2(body.half_size));
        self.set("color", linear(water.color));
        self.set("tint", linear(water.tint));
        self.set("reflections", look.reflections);
        let on = |is_on: bool| f32::from(u8::from(is_on));
        let numbers = [
            ("cell_size", cell_size as f32),
            ("clarity", water.clarity),
            ("ior", water.index_of_refraction()),
            ("dispersion", water.dispersion),
            ("ripples", water.ripples),
            ("roughness", water.roughness),
            ("film", water.film),
            ("refraction", on(look.refraction)),
            ("foam", water.foam * on(look.foam)),
            ("caustic_strength", water.caustic_strength * on(look.caustics)),
        ];
        numbers.into_iter().for_each(|(name, value)| self.set(name, value));
    }

    fn animate(&mut self, time: f64, eye: Option<DVec3>) {
        const DRIFT_PER_SECOND: f64 = 0.35;
        let WaterBody { waves, frame, water, .. } = &self.body;
        let states =
            waves.0.map(|wave| Vector2::new(wave.amplitude as f32, wave.phase(frame.translation.xz(), time) as f32));
        let (drift, top) =
            (time * f64::from(water.wave_speed) * DRIFT_PER_SECOND, f64::from(water.wave_height) / 2.0 + LENS_REACH);
        self.set("wave_states", PackedVector2Array::from(states));
        self.set("drift", drift.rem_euclid(NOISE_PERIOD) as f32);
        let bottom = eye.map_or(f64::INFINITY, |eye| eye.y - LENS_REACH).min(self.body.bottom) - self.body.level();
        if std::mem::replace(&mut self.bottom, bottom) != bottom {
            let aabb = self.aabb(bottom, top, LENS_REACH);
            self.nodes[1].set_custom_aabb(aabb);
            self.set("span", vector2(DVec2::new(bottom, top)));
        }
    }
}

#[derive(Default)]
pub struct Drawing {
    drawn: BTreeMap<ColliderId, Drawn>,
    look: WaterLook,
}

impl Drawing {
    /// Makes the nodes below `parent` those of `bodies`, which are in its axes.
    pub fn show<'a>(&mut self, bodies: impl Iterator<Item = &'a WaterBody>, look: &WaterLook, parent: &mut Gd<Node3D>) {
        if !crate::nodes::has_display() {
            return;
        }
        let (mut old, is_same_look) =
            (std::mem::take(&mut self.drawn), std::mem::replace(&mut self.look, look.clone()) == *look);
        for body in bodies {
            let kept = old.remove(&body.id);
            let is_current = is_same_look && kept.as_ref().is_some_and(|kept| kept.body.digest == body.digest);
            let mut drawn = kept.unwrap_or_else(|| Drawn::new(body, parent));
            if !is_current {
                drawn.describe(body, look);
                drawn.animate(0.0, None);
            }
            self.drawn.insert(body.id, drawn);
        }
        for mut node in old.into_values().flat_map(|drawn| drawn.nodes) {
            node.hide();
            node.queue_free();
        }
    }

    /// `time` is in seconds since the world began. `eye` is a camera, and the water that the field says it is in.
    pub fn animate(&mut self, time: f64, eye: Option<(DVec3, ColliderId)>) {
        for (id, drawn) in &mut self.drawn {
            drawn.animate(time, eye.filter(|(_, water)| water == id).map(|(eye, _)| eye));
        }
    }
}
