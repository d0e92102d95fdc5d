//! A scene's collision, water, props and spawn points as a map, and a map as a scene.

use super::bodies::godot_shape;
use super::meshes;
use crate::convert::{spawn_transform, transform, vector3};
use crate::files::resolve;
use crate::level::{Changes, Level, Poll, descendants};
use crate::nodes::map::SurefootMap;
use crate::nodes::prop::SurefootProp;
use crate::nodes::spawn::SurefootSpawn;
use crate::nodes::surface::{SurefootMaterial, SurefootSurface};
use crate::nodes::water_material::WaterMaterial;
use crate::nodes::water_volume::WaterVolume;
use crate::report::{self, Code};
use crate::world::SurefootWorld;
use glam::DAffine3;
use godot::classes::{
    BoxMesh, BoxShape3D, CollisionShape3D, Mesh, MeshInstance3D, PhysicsBody3D, StandardMaterial3D, StaticBody3D,
};
use godot::prelude::*;
use surefoot_session::PlaceId;
use surefoot_sim::level::{Collider, Edit, Surface};
use surefoot_sim::map::{Entries, Form, Map, Piece};
use surefoot_sim::water::WaterSpec;

/// The plain colour that a body is drawn in, if it has one.
fn color_of(body: &Gd<Node3D>) -> Option<[f32; 3]> {
    let near = [body.clone().upcast()].into_iter().chain(body.get_children().iter_shared().collect::<Vec<_>>());
    let material = near.chain(body.get_parent()).find_map(|node| match node.try_cast::<MeshInstance3D>() {
        Ok(drawn) => drawn.get_active_material(0)?.try_cast::<StandardMaterial3D>().ok(),
        Err(node) => node.get("material").try_to().ok(),
    });
    material.map(|material| material.get_albedo()).map(|color| [color.r, color.g, color.b])
}

/// Also names what was left out. If `root` holds a world, that is what is converted.
pub fn to_map(root: &Gd<Node>) -> Result<(String, Vec<String>), String> {
    let world = descendants(root.clone().upcast(), false).find_map(|node| node.try_cast::<SurefootWorld>().ok());
    let root = world.map(Gd::upcast).or(root.clone().try_cast::<Node3D>().ok()).filter(|root| root.is_inside_tree());
    let root = root.ok_or("a map is made from a Node3D or a world, which has to be in the scene tree")?;
    let (changes, mut level) = (Changes::default(), Level::default());
    let mut left_out = Vec::new();
    for node in descendants(root.clone().upcast(), false) {
        match_class! { node.clone(),
            _ @ SurefootSurface => node.get_parent().iter().for_each(|it| changes.set_modifier(it, node.clone(), true)),
            _ @ SurefootMap => left_out.push(root.get_path_to(&node).to_string()),
        }
    }
    changes.flag(root.instance_id());
    let mut update = level.update(&root, &changes, Poll::Not);
    let own = update.places.remove(&PlaceId::DEFAULT).unwrap_or_default();
    let piece = |edit| {
        let Edit::Put(collider) = edit else { return None };
        let node = level.node_of(collider.id)?;
        Some(Piece { name: root.get_path_to(&node).to_string().replace('/', "-"), color: color_of(&node), collider })
    };
    let pieces: Vec<_> = own.edits.into_iter().filter_map(piece).collect();
    let (entries, unfit) = Entries::describing(&pieces, &own.spawns.unwrap_or_default());
    left_out.extend(unfit);
    left_out.dedup();
    let text = entries.to_text();
    surefoot_sim::map::decode(text.as_bytes()).map(|_| (text, left_out)).map_err(|fault| fault.to_string())
}

fn water_material(surface: &Surface) -> Option<Gd<WaterMaterial>> {
    let mut material = WaterMaterial::new_gd();
    material.bind_mut().spec = WaterSpec::describing(surface.water.as_deref()?);
    Some(material)
}

fn surface_node(surface: &Surface, placement: &DAffine3) -> Gd<SurefootSurface> {
    let (mut node, mut material) = (SurefootSurface::new_alloc(), SurefootMaterial::new_gd());
    let values = vdict! {
        "grip" => surface.grip.unwrap_or(-1.0), "tag" => surface.tag.as_str(), "climbable" => surface.climbable,
        "launch_velocity" => vector3(surface.turned(&placement.inverse()).launch.as_dvec3()),
        "water" => &water_material(surface).to_variant(),
    };
    values.iter_shared().for_each(|(name, value)| material.set(&name.to_string(), &value));
    node.set_name("Surface");
    node.bind_mut().material = Some(material);
    node
}

/// With a mesh if it is given a colour.
fn body(collider: &Collider, color: Option<Color>) -> Gd<Node3D> {
    let ((shape, placement), surface) = (godot_shape(collider), collider.surfaces.first().unwrap_or(&PLAIN));
    let size = shape.clone().try_cast::<BoxShape3D>().ok().map(|shape| shape.get_size());
    if let Some((material, size)) = water_material(surface).zip(size) {
        let mut volume = WaterVolume::new_alloc();
        volume.set("size", &size.to_variant());
        volume.bind_mut().material = Some(material);
        volume.set_transform(transform(placement));
        return volume.upcast();
    }
    let mut body = collider.prop().map_or_else(
        || StaticBody3D::new_alloc().upcast::<PhysicsBody3D>(),
        |prop| {
            let mut node = SurefootProp::new_alloc();
            node.bind_mut().describe(prop);
            node.upcast()
        },
    );
    body.set_transform(transform(placement));
    body.set_collision_layer(collider.layers.max(1));
    let mut holder = CollisionShape3D::new_alloc();
    holder.set_name("Shape");
    holder.set_shape(&shape);
    body.add_child(&holder);
    if *surface != PLAIN {
        body.add_child(&surface_node(surface, &placement));
    }
    let local = Collider { transform: placement.inverse() * collider.transform, ..collider.clone() };
    let mesh = size.map_or_else(
        || meshes::flat_mesh(&local, Color::WHITE).map(Gd::upcast::<Mesh>),
        |size| {
            let mut mesh = BoxMesh::new_gd();
            mesh.set_size(size);
            Some(mesh.upcast())
        },
    );
    if let Some((mesh, color)) = mesh.zip(color).filter(|_| surface.water.is_none()) {
        let (mut drawn, mut material) = (MeshInstance3D::new_alloc(), StandardMaterial3D::new_gd());
        material.set_albedo(color);
        drawn.set_name("Mesh");
        drawn.set_mesh(&mesh);
        drawn.set_material_override(&material);
        body.add_child(&drawn);
    }
    body.upcast()
}

static PLAIN: Surface = Surface::DEFAULT;

pub fn to_scene(map: &Map, path: &str) -> Gd<Node3D> {
    let mut root = Node3D::new_alloc();
    root.set_name(&GString::from(path).get_file().get_basename().to_pascal_case().to_string());
    let mut add = |mut node: Gd<Node3D>, name: &str, kind: &str| {
        node.set_name(if name.is_empty() { kind } else { name });
        root.add_child_ex(&node).force_readable_name(true).done();
    };
    let mut models = super::models::Models::default();
    for (number, part) in (1..).zip(map.parts()) {
        match &part.form {
            Form::Brush { color, .. } => {
                let node = body(&part.colliders[0], Some(meshes::color(*color)));
                add(node, &part.name, &format!("Brush{number}"));
            }
            Form::Terrain(_) => {
                report::about(path, Code::TerrainUnconverted, format!("a scene cannot hold the terrain of {path}"))
            }
            Form::Model { path: file, transform, waters } => {
                let mut holder = Node3D::new_alloc();
                models.place(&resolve(path, file), transform, waters).inspect(|drawn| holder.add_child(drawn));
                let solids = part.colliders.iter().flat_map(Collider::split_by_surface);
                solids
                    .for_each(|collider| holder.add_child_ex(&body(&collider, None)).force_readable_name(true).done());
                add(holder, &part.name, &format!("Model{number}"));
            }
        }
    }
    for (number, spawn) in (1..).zip(map.spawns()) {
        let mut node = SurefootSpawn::new_alloc();
        node.set_transform(spawn_transform(&spawn));
        add(node.upcast(), "", &format!("Spawn{number}"));
    }
    descendants(root.clone().upcast(), false).skip(1).for_each(|mut node| node.set_owner(&root));
    root
}
