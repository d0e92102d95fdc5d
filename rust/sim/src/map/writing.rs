//! Any collision as a map.

use super::syntax::quote;
use super::{Change, Entries, Entry, Location, Section, Spawn};
use crate::level::{Collider, Motion, Shape, Simulator, Surface};
use crate::water::{Water, WaterSpec};
use glam::{DAffine3, DVec3, EulerRot, Vec3};

/// Collision for a map, with the name of what it came from and the colour that that has.
pub struct Piece {
    pub name: String,
    pub collider: Collider,
    pub color: Option<[f32; 3]>,
}

/// To a hundredth of a millimetre, which hides the rounding of a scene's own numbers.
fn triple(vector: DVec3) -> String {
    let [x, y, z] = vector.to_array().map(|number| (number * 1.0e5).round() / 1.0e5 + 0.0);
    format!("({x}, {y}, {z})")
}

fn fields(all: impl IntoIterator<Item = (&'static str, Option<String>)>) -> String {
    let set: Vec<_> = all.into_iter().filter_map(|(name, value)| Some(format!("{name}: {}", value?))).collect();
    format!("({})", set.join(", "))
}

fn water(water: &Water) -> String {
    let mut spec = WaterSpec::describing(water);
    let names = water.numbers().map(|(name, ..)| name);
    let numbers: Vec<_> =
        names.map(|name| (name, spec.number_mut(name).and_then(|it| *it).map(|it| it.to_string()))).collect();
    let colors = [("color", spec.color), ("tint", spec.tint)]
        .map(|(name, it)| (name, it.map(|it| triple(Vec3::from(it).as_dvec3()))));
    fields([("preset", spec.preset.as_deref().map(quote))].into_iter().chain(numbers).chain(colors))
}

fn material(surface: &Surface, color: Option<[f32; 3]>) -> String {
    fields([
        ("color", color.map(|color| triple(Vec3::from(color).as_dvec3().clamp(DVec3::ZERO, DVec3::ONE)))),
        ("grip", surface.grip.map(|grip| grip.to_string())),
        ("tag", (!surface.tag.is_empty()).then(|| quote(&surface.tag))),
        ("climbable", surface.climbable.then(|| "true".into())),
        ("launch", (surface.launch != Vec3::ZERO).then(|| triple(surface.launch.as_dvec3()))),
        ("water", surface.water.as_deref().map(water)),
    ])
}

/// A brush is neither skewed nor mirrored, so the points of one that is take that on.
fn unskewed(collider: &Collider) -> (Shape, DAffine3) {
    let (scale, rotation, position) = collider.transform.to_scale_rotation_translation();
    let rebuilt = DAffine3::from_scale_rotation_translation(scale, rotation.normalize(), position);
    let is_plain = scale.min_element() > 0.0 && rebuilt.abs_diff_eq(collider.transform, 1.0e-5 * scale.max_element());
    if let (&Shape::HalfSpace { normal, distance }, false) = (collider.shape.shape(), is_plain) {
        let on_plane = collider.transform.transform_point3(normal.as_dvec3().normalize() * f64::from(distance));
        let normal = (collider.transform.matrix3.inverse().transpose() * normal.as_dvec3()).normalize().as_vec3();
        return (Shape::HalfSpace { normal, distance: 0.0 }, DAffine3::from_translation(on_plane));
    }
    let Some(mesh) = collider.shape.mesh(scale.abs().max_element()).filter(|_| !is_plain) else {
        return (collider.shape.shape().clone(), collider.transform);
    };
    // A hole in a height map is a vertex that is not a number, and that no triangle uses.
    let turned = |it: &Vec3| {
        if it.is_finite() { collider.transform.transform_vector3(it.as_dvec3()).as_vec3() } else { Vec3::ZERO }
    };
    let vertices = mesh.vertices.iter().map(turned).collect();
    let shape = match mesh.solid {
        true => Shape::Convex { points: vertices },
        false => Shape::Mesh { vertices, triangles: mesh.triangles.clone(), surfaces: Vec::new() },
    };
    (shape, DAffine3::from_translation(position))
}

#[derive(Default)]
struct Writer {
    entries: Entries,
    names: std::collections::BTreeSet<String>,
}

impl Writer {
    fn add(&mut self, section: Section, key: &str, text: &str) {
        let (index, new) = (self.entries.of(section).len(), vec![Entry::new(section, key, text, Location::default())]);
        _ = self.entries.apply(&[Change { section, index, old: Vec::new(), new }]);
    }

    /// The name of a material that says this. `None` for one that says nothing.
    fn material(&mut self, surface: &Surface, color: Option<[f32; 3]>) -> Option<String> {
        let (text, known) =
            (Some(material(surface, color)).filter(|it| it != "()")?, self.entries.of(Section::Materials));
        if let Some(same) = known.iter().find(|entry| *entry.text == text) {
            return Some(quote(&same.name));
        }
        let name = format!("{} {}", if surface.water.is_some() { "water" } else { "material" }, known.len() + 1);
        self.add(Section::Materials, &name, &text);
        Some(quote(&name))
    }

    fn piece(&mut self, Piece { name, collider, color }: &Piece) {
        for collider in collider.split_by_surface() {
            let (shape, transform) = unskewed(&collider);
            let (mut size, rotation, position) = transform.to_scale_rotation_translation();
            let shape = match shape {
                Shape::Box { size: own } if own.min_element() > 0.0 => {
                    size *= own.as_dvec3();
                    None
                }
                shape => ron::to_string(&shape).ok(),
            };
            let (y, x, z) = rotation.normalize().to_euler(EulerRot::YXZ);
            let rotation = Some(triple(DVec3::new(x, y, z).map(|it| (it.to_degrees() * 1.0e4).round() / 1.0e4)));
            let prop = collider.prop();
            let text = fields([
                ("name", self.names.insert(name.clone()).then(|| quote(name))),
                ("position", Some(triple(position))),
                ("size", Some(triple(size))),
                ("rotation", rotation.filter(|text| text != "(0, 0, 0)")),
                ("material", self.material(collider.surfaces.first().unwrap_or(&Surface::DEFAULT), *color)),
                ("layers", (collider.layers > 1).then(|| collider.layers.to_string())),
                ("mass", prop.map(|prop| prop.mass.to_string())),
                ("sim", prop.filter(|prop| prop.simulator == Simulator::Client).map(|_| quote("client"))),
                ("shape", shape),
            ]);
            self.add(if prop.is_some() { Section::Props } else { Section::Brushes }, "", &text);
        }
    }
}

impl Entries {
    /// Also returns the names of the pieces that a map cannot hold: those that move by themselves or block nothing.
    pub fn describing(pieces: &[Piece], spawns: &[Spawn]) -> (Self, Vec<String>) {
        let fits = |piece: &&Piece| {
            let Collider { motion, layers, .. } = &piece.collider;
            matches!(motion, Motion::Fixed | Motion::Loose(_)) && (*layers != 0 || piece.collider.water().is_some())
        };
        let ((kept, left_out), mut writer) = (pieces.iter().partition::<Vec<_>, _>(fits), Writer::default());
        kept.into_iter().for_each(|piece| writer.piece(piece));
        for spawn in spawns {
            let yaw = Some((spawn.yaw.to_degrees() * 1.0e3).round() / 1.0e3).filter(|yaw| *yaw != 0.0);
            let text = fields([("position", Some(triple(spawn.position))), ("yaw", yaw.map(|yaw| yaw.to_string()))]);
            writer.add(Section::Spawns, "", &text);
        }
        (writer.entries, left_out.into_iter().map(|piece| piece.name.clone()).collect())
    }
}
