//! The text of a map, and errors that point into it.

use crate::level::{Prop, Simulator, Surface, WORLD_EXTENT};
use crate::look::Look;
use crate::water::WaterSpec;
use glam::{DAffine3, DQuat, DVec3, EulerRot, Vec3};
use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::Deserialize;
use std::collections::BTreeMap;
use surefoot_prefs::Value;

/// The newest version of the format that this release reads.
pub const FORMAT_VERSION: u32 = 1;
pub const MAX_MAP_BYTES: usize = 64 << 20;

/// What is wrong with a map, and where. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{line}:{column}: {cause}")]
pub struct MapError {
    pub line: usize,
    pub column: usize,
    pub cause: String,
}

/// Where an entry begins in the map's text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Location {
    line: usize,
    column: usize,
}

impl Location {
    const START: Self = Self { line: 1, column: 1 };

    pub fn error(self, cause: String) -> MapError {
        MapError { line: self.line, column: self.column, cause }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Map {
    /// The world's rules on this map, by name.
    pub settings: BTreeMap<String, Value>,
    pub materials: BTreeMap<String, Material>,
    pub brushes: Vec<Brush>,
    pub models: Vec<Model>,
    pub spawns: Vec<Spawn>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Red, green and blue in sRGB, from 0 to 1.
    pub color: Option<[f32; 3]>,
    pub surface: Surface,
}

#[derive(Clone, Debug)]
pub struct Brush {
    /// Of its centre, without scale.
    pub transform: DAffine3,
    pub size: Vec3,
    pub material: Option<String>,
    /// If it is a prop.
    pub prop: Option<Prop>,
    pub(super) at: Location,
}

#[derive(Clone, Debug)]
pub struct Model {
    /// Relative to the map's folder.
    pub path: String,
    pub transform: DAffine3,
    pub collision: bool,
    pub(super) at: Location,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spawn {
    pub position: DVec3,
    /// In radians.
    pub yaw: f64,
}

/// Entries stay as text at first, which is how each learns its place in the file.
#[derive(Deserialize)]
#[serde(rename = "Map", deny_unknown_fields)]
struct MapText<'a> {
    #[serde(rename = "version")]
    _version: Version,
    #[serde(default, deserialize_with = "surefoot_prefs::plain_values")]
    settings: BTreeMap<String, Value>,
    #[serde(default, borrow)]
    look: Option<&'a RawValue>,
    #[serde(default, borrow)]
    materials: BTreeMap<String, &'a RawValue>,
    #[serde(default, borrow)]
    brushes: Vec<&'a RawValue>,
    #[serde(default, borrow)]
    props: Vec<&'a RawValue>,
    #[serde(default, borrow)]
    models: Vec<&'a RawValue>,
    #[serde(default, borrow)]
    spawns: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(try_from = "u32")]
struct Version;

impl TryFrom<u32> for Version {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            1..=FORMAT_VERSION => Ok(Version),
            _ => Err(format!("the map is version {version}, and this Surefoot reads up to version {FORMAT_VERSION}")),
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
struct Number(f64);

impl TryFrom<f64> for Number {
    type Error = String;

    fn try_from(number: f64) -> Result<Self, String> {
        let is_valid = number.abs() <= WORLD_EXTENT;
        is_valid.then_some(Self(number)).ok_or_else(|| format!("{number} is not a number within ±{WORLD_EXTENT}"))
    }
}

type Triple = [Number; 3];

fn vector(triple: Triple) -> DVec3 {
    DVec3::from_array(triple.map(|number| number.0))
}

/// Degrees about x, y and z, applied in Godot's order.
fn placed(position: Triple, degrees: Triple) -> DAffine3 {
    let [x, y, z] = degrees.map(|number| number.0.to_radians());
    DAffine3::from_rotation_translation(DQuat::from_euler(EulerRot::YXZ, y, x, z), vector(position))
}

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

#[derive(Deserialize)]
#[serde(rename = "Brush", deny_unknown_fields)]
struct BrushText {
    position: Triple,
    size: Triple,
    #[serde(default)]
    rotation: Triple,
    #[serde(default)]
    material: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename = "Prop", deny_unknown_fields)]
struct PropText {
    position: Triple,
    size: Triple,
    mass: f32,
    #[serde(default)]
    rotation: Triple,
    #[serde(default)]
    material: Option<String>,
    #[serde(default)]
    sim: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename = "Model", deny_unknown_fields)]
struct ModelText {
    path: String,
    #[serde(default)]
    position: Triple,
    #[serde(default)]
    rotation: Triple,
    #[serde(default)]
    scale: Option<Triple>,
    #[serde(default)]
    collision: Option<bool>,
}

#[derive(Deserialize)]
#[serde(rename = "Spawn", deny_unknown_fields)]
struct SpawnText {
    position: Triple,
    #[serde(default)]
    yaw: Number,
}

fn parse_at<'a, T: Deserialize<'a>>(text: &'a str, at: Location) -> Result<T, MapError> {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).from_str(text).map_err(|error| {
        let within = error.span.start;
        let column = if within.line == 1 { at.column + within.col - 1 } else { within.col };
        MapError { line: at.line + within.line - 1, column, cause: error.code.to_string() }
    })
}

/// Finds entries' places in the text. It is quick when they are asked for in order.
struct Locator<'a> {
    text: &'a str,
    offset: usize,
    at: Location,
}

impl Locator<'_> {
    fn parse<'a, T: Deserialize<'a>>(&mut self, entry: &'a RawValue) -> Result<(T, Location), MapError> {
        let entry = entry.trim().get_ron();
        let offset = entry.as_ptr().addr() - self.text.as_ptr().addr();
        if offset < self.offset {
            (self.offset, self.at) = (0, Location::START);
        }
        for character in self.text[self.offset..offset].chars() {
            let Location { line, column } = self.at;
            self.at = if character == '\n' {
                Location { line: line + 1, column: 1 }
            } else {
                Location { line, column: column + 1 }
            };
        }
        self.offset = offset;
        Ok((parse_at(entry, self.at)?, self.at))
    }
}

impl Map {
    /// Reads a map in UTF-8, or in UTF-16 with a byte order mark.
    pub fn parse(bytes: &[u8]) -> Result<Map, MapError> {
        if bytes.len() > MAX_MAP_BYTES {
            return Err(Location::START.error(format!("the map is over the limit of {MAX_MAP_BYTES} bytes")));
        }
        let text = surefoot_prefs::decode_text(bytes);
        let entries: MapText = parse_at(&text, Location::START)?;
        let locator = &mut Locator { text: &text, offset: 0, at: Location::START };
        let mut map = Map { settings: entries.settings, ..Map::default() };
        if let Some(entry) = entries.look {
            let (slug, at): (String, _) = locator.parse(entry)?;
            for (name, value) in Look::named(&slug).map_err(|cause| at.error(cause))? {
                let is_set = map.settings.keys().any(|own| own.eq_ignore_ascii_case(&name));
                map.settings.extend(value.filter(|_| !is_set).map(|value| (name, value)));
            }
        }
        let mut materials: Vec<_> = entries.materials.into_iter().collect();
        materials.sort_by_key(|(_, entry)| entry.get_ron().as_ptr());
        for (name, entry) in materials {
            map.materials.insert(name, material(locator.parse(entry)?)?);
        }
        for entry in entries.brushes {
            map.brushes.push(brush(locator.parse(entry)?, &map.materials)?);
        }
        for entry in entries.props {
            map.brushes.push(prop(locator.parse(entry)?, &map.materials)?);
        }
        for entry in entries.models {
            let (text, at): (ModelText, _) = locator.parse(entry)?;
            let transform =
                placed(text.position, text.rotation) * DAffine3::from_scale(text.scale.map_or(DVec3::ONE, vector));
            map.models.push(Model {
                path: text.path.replace('\\', "/"),
                transform,
                collision: text.collision.unwrap_or(true),
                at,
            });
        }
        for entry in entries.spawns {
            let (text, _): (SpawnText, _) = locator.parse(entry)?;
            map.spawns.push(Spawn { position: vector(text.position), yaw: text.yaw.0.to_radians() });
        }
        Ok(map)
    }
}

fn material((text, at): (MaterialText, Location)) -> Result<Material, MapError> {
    let MaterialText { color, grip, tag, climbable, launch, water } = text;
    let water = water.map(|water| water.resolve()).transpose();
    let water = water.map_err(|cause| at.error(format!("this material cannot be used: {cause}")))?.map(Into::into);
    let surface =
        Surface { grip: grip.map(|grip| grip.0 as f32), tag, climbable, launch: vector(launch).as_vec3(), water };
    surface.validate().map_err(|cause| at.error(format!("this material cannot be used: {cause}")))?;
    let color = color.map(|color| color.map(|part| part.0 as f32));
    if color.iter().flatten().any(|part| !(0.0..=1.0).contains(part)) {
        return Err(at.error("each part of a color is from 0 to 1".into()));
    }
    Ok(Material { color, surface })
}

fn brush((text, at): (BrushText, Location), materials: &BTreeMap<String, Material>) -> Result<Brush, MapError> {
    if vector(text.size).min_element() <= 0.0 {
        return Err(at.error("a brush's size must be above zero on every axis".into()));
    }
    if let Some(name) = text.material.as_ref().filter(|name| !materials.contains_key(*name)) {
        let nearest = surefoot_prefs::nearest(name, materials.keys().map(String::as_str));
        let hint = nearest.map(|nearest| format!("; did you mean \"{nearest}\"?")).unwrap_or_default();
        return Err(at.error(format!("the map has no material \"{name}\"{hint}")));
    }
    Ok(Brush {
        transform: placed(text.position, text.rotation),
        size: vector(text.size).as_vec3(),
        material: text.material,
        prop: None,
        at,
    })
}

fn prop((text, at): (PropText, Location), materials: &BTreeMap<String, Material>) -> Result<Brush, MapError> {
    let PropText { position, size, mass, rotation, material, sim } = text;
    let simulator = match sim.map(|sim| sim.to_lowercase()).as_deref() {
        None | Some("server") => Simulator::Server,
        Some("client") => Simulator::Client,
        Some(other) => return Err(at.error(format!("a prop's sim is \"server\" or \"client\", not \"{other}\""))),
    };
    let color = material.as_ref().and_then(|name| materials.get(name)?.color).map_or(Prop::default().color, Vec3::from);
    let prop = Some(Prop { mass, simulator, color, ..Prop::default() });
    Ok(Brush { prop, ..brush((BrushText { position, size, rotation, material }, at), materials)? })
}
