//! What each kind of entry may say, and what it becomes.

use super::syntax::options;
use super::{Entry, Files, MapError, Section, land};
use crate::level::{
    Collider, ColliderId, LevelError, Motion, Prop, Shape, SharedShape, Simulator, Surface, WORLD_EXTENT,
};
use crate::look::Look;
use crate::terrain::{Decoration, Land, Sculpt};
use crate::water::{WaterError, WaterSpec};
use glam::{DAffine3, DQuat, DVec3, EulerRot, Vec3};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use surefoot_prefs::{Plain, Value, did_you_mean};

/// How a part of a map looks, and what it is like underfoot.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Red, green and blue in sRGB, from 0 to 1.
    pub color: Option<[f32; 3]>,
    pub surface: Surface,
}

/// A map's materials, by name.
pub type Materials = BTreeMap<String, Material>;

/// A brush, prop or model, or the terrain.
#[derive(Debug)]
pub struct Part {
    /// It follows from what the entry says, so no edit of another entry changes it.
    pub id: u64,
    pub name: Arc<str>,
    pub form: Form,
    /// In the map's axes, with ids that are unique within the map.
    pub colliders: Vec<Collider>,
}

/// What a [`Part`] is drawn as.
#[derive(Debug)]
pub enum Form {
    /// It looks like its one collider.
    Brush {
        material: Option<String>,
        color: Option<[f32; 3]>,
    },
    /// `path` is from the map's folder. Its triangles of the materials in `waters` are not to be drawn.
    Model {
        path: String,
        transform: DAffine3,
        waters: Vec<String>,
    },
    Terrain(Arc<Land>),
}

/// Where a player starts, and facing which way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spawn {
    pub position: DVec3,
    /// In radians.
    pub yaw: f64,
}

pub(super) enum Item {
    Rules(Vec<(String, Value)>),
    /// Materials are built apart, ahead of the entries that name them.
    Material,
    /// With a hash of what it says.
    Part(Arc<Part>, u64),
    Spawn(Spawn),
    Ground(Box<land::Ground>),
    Sculpt(Sculpt),
    Decoration(Box<Decoration>),
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub(super) struct Number(pub f64);

impl TryFrom<f64> for Number {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let is_valid = number.abs() <= WORLD_EXTENT;
        is_valid.then_some(Self(number)).ok_or_else(|| format!("{number} is not a number within ±{WORLD_EXTENT}"))
    }
}

pub(super) type Triple = [Number; 3];

pub(super) fn vector(triple: Triple) -> DVec3 {
    DVec3::from_array(triple.map(|number| number.0))
}

/// Degrees about x, y and z, applied in Godot's order.
pub(super) fn placed(position: Triple, degrees: Triple, scale: DVec3) -> DAffine3 {
    let [x, y, z] = degrees.map(|number| number.0.to_radians());
    DAffine3::from_rotation_translation(DQuat::from_euler(EulerRot::YXZ, y, x, z), vector(position))
        * DAffine3::from_scale(scale)
}

/// The fields that hold text, which a patch need not put in quotes.
pub(super) const TEXT_FIELDS: [&str; 8] = ["name", "material", "tag", "path", "sim", "preset", "look", "image"];

#[derive(Default, Deserialize)]
#[serde(rename = "Material", default, deny_unknown_fields)]
struct MaterialText {
    color: Option<Triple>,
    grip: Option<Number>,
    tag: String,
    climbable: bool,
    launch: Triple,
    water: Option<WaterSpec>,
}

macro_rules! brush_text {
    ($type:ident as $title:literal { $($extra:tt)* }) => {
        #[derive(Deserialize)]
        #[serde(rename = $title, deny_unknown_fields)]
        struct $type {
            #[serde(rename = "name")]
            _name: Option<String>,
            position: Triple,
            size: Option<Triple>,
            #[serde(default)]
            rotation: Triple,
            material: Option<String>,
            shape: Option<Shape>,
            layers: Option<u32>,
            $($extra)*
        }
    };
}

brush_text!(BrushText as "Brush" {});
brush_text!(PropText as "Prop" { mass: f32, sim: Option<String>, });

#[derive(Deserialize)]
#[serde(rename = "Model", deny_unknown_fields)]
struct ModelText {
    #[serde(rename = "name")]
    _name: Option<String>,
    path: String,
    #[serde(default)]
    position: Triple,
    #[serde(default)]
    rotation: Triple,
    scale: Option<Triple>,
    collision: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename = "Spawn", deny_unknown_fields)]
struct SpawnText {
    #[serde(rename = "name")]
    _name: Option<String>,
    position: Triple,
    #[serde(default)]
    yaw: Number,
}

pub(super) fn parse<'a, T: Deserialize<'a>>(entry: &'a Entry) -> Result<T, MapError> {
    let mut reader =
        ron::Deserializer::from_str_with_options(&entry.text, &options()).map_err(|it| entry.at.locate("", &it))?;
    serde_path_to_error::deserialize(&mut reader).map_err(|error| {
        let path = error.path().to_string();
        entry.at.locate(path.trim_end_matches(['.', '?']), &reader.span_error(error.into_inner()))
    })
}

/// An error's path starts below the entry.
pub(super) fn build(
    section: Section,
    entry: &Entry,
    materials: &Materials,
    files: &mut Files,
) -> Result<Item, MapError> {
    match section {
        Section::Settings => Ok(Item::Rules(vec![(entry.name.to_string(), parse::<Plain>(entry)?.into())])),
        Section::Look => {
            let fields = Look::named(&parse::<String>(entry)?).map_err(|cause| entry.at.error("", cause))?;
            Ok(Item::Rules(fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()))
        }
        Section::Materials => material(entry).map(|_| Item::Material),
        Section::Brushes => brush(entry, parse(entry)?, None, materials),
        Section::Props => prop(entry, materials),
        Section::Models => placed_model(entry, materials, files),
        Section::Terrain => land::ground(entry, materials, files.read).map(|it| Item::Ground(it.into())),
        Section::Sculpts => land::sculpt(entry).map(Item::Sculpt),
        Section::Decorations => land::decoration(entry, materials, files).map(|it| Item::Decoration(it.into())),
        Section::Spawns => {
            let text: SpawnText = parse(entry)?;
            Ok(Item::Spawn(Spawn { position: vector(text.position), yaw: text.yaw.0.to_radians() }))
        }
    }
}

impl super::Entries {
    /// The files of its models and its terrain's image, from the map's folder.
    pub fn file_paths(&self) -> impl Iterator<Item = String> {
        let models = self.of(Section::Models).iter().filter_map(|entry| Some(parse::<ModelText>(entry).ok()?.path));
        let others = self.of(Section::Terrain).iter().chain(self.of(Section::Decorations)).filter_map(land::file_of);
        models.chain(others).map(|path| path.replace('\\', "/"))
    }
}

pub(super) fn find_material<'a>(
    entry: &Entry,
    field: &str,
    name: &str,
    materials: &'a Materials,
) -> Result<&'a Material, MapError> {
    materials.get(name).ok_or_else(|| {
        let hint = did_you_mean(name, materials.keys().map(String::as_str));
        entry.at.error(field, format!("the map has no material \"{name}\"{hint}"))
    })
}

pub(super) fn material(entry: &Entry) -> Result<Material, MapError> {
    let MaterialText { color, grip, tag, climbable, launch, water } = parse(entry)?;
    let water = water.map(|water| water.resolve()).transpose().map_err(|cause| {
        let field = if let WaterError::OutOfRange { name, .. } = cause { name } else { "preset" };
        entry.at.error(&format!("water.{field}"), cause)
    })?;
    let gripping = Surface { grip: grip.map(|grip| grip.0 as f32), ..Surface::DEFAULT };
    gripping.validate().map_err(|_| entry.at.error("grip", "a grip cannot be negative"))?;
    let surface =
        Surface { tag, climbable, launch: vector(launch).as_vec3(), water: water.map(Into::into), ..gripping };
    surface.validate().map_err(|cause| entry.at.error("tag", cause))?;
    let color = color.map(|color| color.map(|part| part.0 as f32));
    if color.iter().flatten().any(|part| !(0.0..=1.0).contains(part)) {
        return Err(entry.at.error("color", "each part of a color is from 0 to 1"));
    }
    Ok(Material { color, surface })
}

fn part(entry: &Entry, form: Form, colliders: Vec<Collider>, transform: &DAffine3, seed: ColliderId) -> Item {
    let hash = xxhash_rust::xxh3::xxh3_64_with_seed(bytemuck::bytes_of(&transform.to_cols_array()), seed.0);
    Item::Part(Part { id: hash, name: entry.name.clone(), form, colliders }.into(), hash)
}

fn brush(entry: &Entry, text: BrushText, prop: Option<Prop>, materials: &Materials) -> Result<Item, MapError> {
    static CUBE: LazyLock<SharedShape> =
        LazyLock::new(|| Shape::Box { size: Vec3::ONE }.share().expect("a unit cube is valid"));
    let size = text.size.map(vector).or(text.shape.as_ref().map(|_| DVec3::ONE));
    let size = size.ok_or_else(|| entry.at.error("size", "a brush needs a size or a shape"))?;
    if size.min_element() <= 0.0 {
        return Err(entry.at.error("size", "a brush's size must be above zero on every axis"));
    }
    let material = text.material.as_ref().map(|name| find_material(entry, "material", name, materials)).transpose()?;
    let shape = text.shape.map_or(Ok(CUBE.clone()), Shape::share).map_err(|cause| entry.at.error("shape", cause))?;
    let (color, transform) = (material.and_then(|it| it.color), placed(text.position, text.rotation, size));
    let colored = |prop: Prop| Motion::Loose(Prop { color: color.map_or(prop.color, Vec3::from), ..prop });
    let seed = ColliderId::of(if prop.is_some() { "prop" } else { "brush" }, shape.id().0);
    let collider = Collider {
        surfaces: material.iter().map(|material| material.surface.clone()).collect(),
        motion: prop.map_or(Motion::Fixed, colored),
        // Zero stands for the layers of the map.
        layers: text.layers.unwrap_or(0),
        ..Collider::new(ColliderId::NONE, shape, transform)
    };
    collider
        .validate()
        .map_err(|cause| entry.at.error(if cause == LevelError::Mass { "mass" } else { "size" }, cause))?;
    Ok(part(entry, Form::Brush { material: text.material, color }, vec![collider], &transform, seed))
}

fn prop(entry: &Entry, materials: &Materials) -> Result<Item, MapError> {
    let PropText { _name, position, size, rotation, material, shape, layers, mass, sim } = parse(entry)?;
    let simulator = match sim.map(|sim| sim.to_lowercase()).as_deref() {
        None | Some("server") => Simulator::Server,
        Some("client") => Simulator::Client,
        Some(other) => {
            return Err(entry.at.error("sim", format!("a prop's sim is \"server\" or \"client\", not \"{other}\"")));
        }
    };
    let text = BrushText { _name, position, size, rotation, material, shape, layers };
    brush(entry, text, Some(Prop { mass, simulator, ..Prop::default() }), materials)
}

fn placed_model(entry: &Entry, materials: &Materials, files: &mut Files) -> Result<Item, MapError> {
    let text: ModelText = parse(entry)?;
    let transform = placed(text.position, text.rotation, text.scale.map_or(DVec3::ONE, vector));
    crate::level::validate_transform(&transform).map_err(|cause| entry.at.error("scale", cause))?;
    let path = text.path.replace('\\', "/");
    let colliders = match text.collision.unwrap_or(true) {
        true => files.place(&path, materials, transform),
        false => (files.read)(&path).map(|_| Vec::new()),
    };
    let colliders = colliders.map_err(|cause| entry.at.error("path", format!("{path}: {cause}")))?;
    let waters = materials.iter().filter(|(_, it)| it.surface.water.is_some()).map(|(name, _)| name.clone()).collect();
    let seed = ColliderId::of(&path, 0);
    Ok(part(entry, Form::Model { path, transform, waters }, colliders, &transform, seed))
}
