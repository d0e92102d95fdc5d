//! A terrain's pieces as nodes.

use super::streaming::Made;
use crate::convert::{affine, made, vector3};
use crate::level::descendants;
use crate::maps::meshes;
use glam::{DAffine3, Vec3};
use godot::classes::base_material_3d::{CullMode, Flags, ShadingMode, TextureParam};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::mesh::ArrayType;
use godot::classes::multi_mesh::TransformFormat;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{
    BoxMesh, CapsuleMesh, CylinderMesh, FastNoiseLite, Gradient, Material, Mesh, MeshInstance3D, MultiMesh,
    MultiMeshInstance3D, NoiseTexture2D, SphereMesh, StandardMaterial3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use surefoot_sim::level::{Collider, ColliderId, Shape, SharedShape};
use surefoot_sim::terrain::{Content, Figure, Land, Skin};

/// One mesh of a decoration.
#[derive(Clone)]
struct Limb {
    mesh: Gd<Mesh>,
    placement: DAffine3,
    material: Option<Gd<Material>>,
}

/// By the digest of their decoration.
#[derive(Default)]
pub struct Figures(FxHashMap<u64, Vec<Limb>>);

/// Round ones are far coarser than a brush, as there are thousands.
fn shaped(shape: &SharedShape) -> Option<Gd<Mesh>> {
    const SIDES: i32 = 8;
    Some(match *shape.shape() {
        Shape::Box { size } => made!(BoxMesh { set_size: vector3(size.as_dvec3()) }),
        Shape::Sphere { radius } => {
            made!(SphereMesh { set_radial_segments: SIDES, set_rings: 3, set_radius: radius, set_height: 2.0 * radius })
        }
        Shape::Capsule { radius, height } => {
            made!(CapsuleMesh { set_radial_segments: SIDES, set_rings: 1, set_radius: radius, set_height: height })
        }
        Shape::Cylinder { radius, height } => {
            made!(CylinderMesh {
                set_radial_segments: SIDES,
                set_rings: 0,
                set_top_radius: radius,
                set_bottom_radius: radius,
                set_height: height
            })
        }
        _ => meshes::flat_mesh(&Collider::new(ColliderId::NONE, shape.clone(), DAffine3::IDENTITY), Color::WHITE)?
            .upcast(),
    })
}

fn limbs_of(model: Gd<Node3D>) -> Vec<Limb> {
    let limb = |node: Gd<Node>| {
        let above = std::iter::successors(Some(node.clone()), |it| it.get_parent())
            .filter_map(|it| it.try_cast::<Node3D>().ok());
        let placement = above.fold(DAffine3::IDENTITY, |below, it| affine(it.get_transform()) * below);
        Some(Limb { mesh: node.try_cast::<MeshInstance3D>().ok()?.get_mesh()?, placement, material: None })
    };
    let limbs = descendants(model.clone().upcast(), false).filter_map(limb).collect();
    model.free();
    limbs
}

impl Figures {
    /// `load` takes a model's path from the map's folder.
    pub fn follow(&mut self, land: &Land, load: impl Fn(&str) -> Option<Gd<Node3D>>) {
        let make = |figure: &Figure| match figure {
            Figure::Model(path) => load(path).map(limbs_of).unwrap_or_default(),
            Figure::Shape(shape, color) => {
                let mut material = StandardMaterial3D::new_gd();
                material.set_albedo(meshes::color(*color));
                let material = Some(material.upcast());
                Vec::from_iter(shaped(shape).map(|mesh| Limb { mesh, placement: DAffine3::IDENTITY, material }))
            }
        };
        let kept = |it: &surefoot_sim::terrain::Decoration| {
            self.0.get(&it.digest).cloned().unwrap_or_else(|| make(&it.figure))
        };
        self.0 = land.decorations.iter().map(|it| (it.digest, kept(it))).collect();
    }
}

/// Vertex colours, mottled so that movement shows.
pub fn ground_material() -> Gd<Material> {
    let (mut material, mut texture, mut noise) =
        (StandardMaterial3D::new_gd(), NoiseTexture2D::new_gd(), FastNoiseLite::new_gd());
    let mut ramp = Gradient::new_gd();
    ramp.set_color(0, Color::from_rgb(0.78, 0.78, 0.78));
    noise.set_frequency(0.04);
    noise.set_fractal_gain(0.75);
    texture.set_width(256);
    texture.set_height(256);
    texture.set_seamless(true);
    texture.set_color_ramp(&ramp);
    texture.set_noise(&noise);
    material.set_texture(TextureParam::ALBEDO, &texture);
    material.set_uv1_scale(Vector3::splat(1.0 / 16.0));
    material.set_specular(0.1);
    material.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
    material.set_flag(Flags::SRGB_VERTEX_COLOR, true);
    material.upcast()
}

fn ground(skin: Skin, origin: Vec3) -> Option<Gd<MeshInstance3D>> {
    let vectors =
        |all: &[Vec3]| PackedVector3Array::from(Vec::from_iter(all.iter().map(|it| Vector3::new(it.x, it.y, it.z))));
    let colors = Vec::from_iter(skin.colors.iter().map(|&it| meshes::color(Some(it))));
    let metres = Vec::from_iter(skin.positions.iter().map(|it| Vector2::new(it.x + origin.x, it.z + origin.z)));
    // Godot's faces wind clockwise.
    let indices = Vec::from_iter(skin.triangles.iter().flat_map(|&[a, b, c]| [a, c, b].map(|index| index as i32)));
    let mut node = (!indices.is_empty()).then(MeshInstance3D::new_alloc)?;
    node.set_mesh(&meshes::of_arrays([
        (ArrayType::VERTEX, vectors(&skin.positions).to_variant()),
        (ArrayType::NORMAL, vectors(&skin.normals).to_variant()),
        (
            ArrayType::COLOR,
            if colors.is_empty() { Variant::nil() } else { PackedColorArray::from(colors).to_variant() },
        ),
        (ArrayType::TEX_UV, PackedVector2Array::from(metres).to_variant()),
        (ArrayType::INDEX, PackedInt32Array::from(indices).to_variant()),
    ]));
    Some(node)
}

fn copies(limb: &Limb, placements: &[DAffine3]) -> Gd<MultiMeshInstance3D> {
    let rows = |it: &DAffine3| {
        glam::DMat4::from(*it * limb.placement).as_mat4().transpose().to_cols_array().into_iter().take(12)
    };
    let (mut node, mut all) = (MultiMeshInstance3D::new_alloc(), MultiMesh::new_gd());
    all.set_transform_format(TransformFormat::TRANSFORM_3D);
    all.set_mesh(&limb.mesh);
    all.set_instance_count(placements.len() as i32);
    all.set_buffer(&PackedFloat32Array::from(Vec::from_iter(placements.iter().flat_map(rows))));
    node.set_multimesh(&all);
    node.set_material_override(limb.material.as_ref());
    node
}

/// Adds it to `parent`, unless it is empty.
pub fn of(made: Made, material: &Gd<Material>, figures: &Figures, parent: &mut Gd<Node3D>) -> Option<Gd<Node3D>> {
    let mut node = match made.content {
        Content::Ground(skin) if made.is_ring => {
            let mut node = ground(skin, Vec3::ZERO)?;
            // It is wholly in solid fog, which gives it the very colour that the terrain would have had.
            node.set_material_override(&crate::shaders::shared::<Material>("horizon", || {
                let mut plain = StandardMaterial3D::new_gd();
                plain.set_shading_mode(ShadingMode::UNSHADED);
                plain.set_cull_mode(CullMode::DISABLED);
                plain.upcast()
            }));
            node.set_cast_shadows_setting(ShadowCastingSetting::OFF);
            node.upcast()
        }
        Content::Ground(skin) => {
            let mut node = ground(skin, made.origin.as_vec3())?;
            node.set_material_override(material);
            node.upcast()
        }
        Content::Copies(decoration, placements) => {
            let limbs = figures.0.get(&decoration).filter(|_| !placements.is_empty())?;
            let mut node = Node3D::new_alloc();
            limbs.iter().for_each(|limb| node.add_child(&copies(limb, &placements)));
            node
        }
    };
    node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    node.set_position(vector3(made.origin));
    parent.add_child(&node);
    Some(node)
}
