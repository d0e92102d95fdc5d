//! What a map's terrain, sculpts and decorations may say, and the one part that they become together.

use super::format::{Number, Triple, find_material, parse, placed, vector};
use super::{Entry, Files, Form, MapError, Materials, Part, ReadFile};
use crate::level::{Collider, ColliderId, LevelError, Shape, Surface, WORLD_EXTENT, within};
use crate::terrain::{Band, Decoration, Field, Figure, Image, Land, MAX_SHOWN, Noise, Relief, Sculpt, Tile};
use glam::{DAffine3, DVec2, DVec3};
use serde::Deserialize;
use std::ops::RangeInclusive;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Each tile keeps the sculpts that reach it, and this many of those take 56 MB.
const MAX_SCULPTS_ON_TILES: usize = 1_000_000;
const GRASS: [f32; 3] = [0.4, 0.52, 0.3];

/// A terrain before its sculpts.
pub(super) struct Ground {
    field: Field,
    surfaces: Vec<Surface>,
    colors: Vec<[f32; 3]>,
    layers: u32,
}

type Pair = [Number; 2];

#[derive(Deserialize)]
#[serde(rename = "Terrain", deny_unknown_fields)]
struct TerrainText {
    size: Pair,
    height: Number,
    #[serde(default)]
    position: Triple,
    cell: Option<Number>,
    image: Option<String>,
    #[serde(default)]
    seed: u32,
    scale: Option<Number>,
    octaves: Option<Number>,
    ridges: Option<Number>,
    shore: Option<Number>,
    material: Option<String>,
    #[serde(default)]
    bands: Vec<BandText>,
    #[serde(default)]
    layers: u32,
}

#[derive(Deserialize)]
#[serde(rename = "Band", deny_unknown_fields)]
struct BandText {
    material: String,
    heights: Option<Pair>,
    slopes: Option<Pair>,
}

#[derive(Deserialize)]
#[serde(rename = "Sculpt", deny_unknown_fields)]
struct SculptText {
    #[serde(rename = "name")]
    _name: Option<String>,
    at: Pair,
    radius: Number,
    softness: Option<Number>,
    level: Option<Number>,
    raise: Option<Number>,
}

#[derive(Deserialize)]
#[serde(rename = "Decoration", deny_unknown_fields)]
struct DecorationText {
    #[serde(rename = "name")]
    _name: Option<String>,
    path: Option<String>,
    shape: Option<Shape>,
    material: Option<String>,
    size: Option<Triple>,
    #[serde(default)]
    position: Triple,
    #[serde(default)]
    rotation: Triple,
    density: Number,
    scales: Option<Pair>,
    heights: Option<Pair>,
    slopes: Option<Pair>,
    distance: Option<Number>,
    seed: Option<u64>,
}

fn ranged(entry: &Entry, name: &str, number: f64, range: RangeInclusive<f64>) -> Result<f64, MapError> {
    let cause = || entry.at.error(name, format!("it must be from {} to {}, not {number}", range.start(), range.end()));
    range.contains(&number).then_some(number).ok_or_else(cause)
}

fn or(number: Option<Number>, default: f64) -> f64 {
    number.map_or(default, |it| it.0)
}

/// All of `range` if it is not given.
fn span(entry: &Entry, name: &str, pair: Option<Pair>, range: RangeInclusive<f64>) -> Result<[f64; 2], MapError> {
    let [from, to] = pair.map_or([*range.start(), *range.end()], |pair| pair.map(|it| it.0));
    Ok([ranged(entry, name, from.min(to), range.clone())?, ranged(entry, name, from.max(to), range)?])
}

fn band(entry: &Entry, prefix: &str, heights: Option<Pair>, slopes: Option<Pair>) -> Result<Band, MapError> {
    let [flattest, steepest] = span(entry, &format!("{prefix}slopes"), slopes, 0.0..=90.0)?;
    let heights = span(entry, "heights", heights, -WORLD_EXTENT..=WORLD_EXTENT)?;
    Ok(Band { heights, uprightness: [steepest, flattest].map(|degrees| libm::cos(degrees.to_radians())) })
}

/// The image or model that an entry of the terrain or the decorations names.
pub(super) fn file_of(entry: &Entry) -> Option<String> {
    let image = parse::<TerrainText>(entry).ok().and_then(|text| text.image);
    image.or_else(|| parse::<DecorationText>(entry).ok()?.path)
}

pub(super) fn ground(entry: &Entry, materials: &Materials, read: ReadFile) -> Result<Ground, MapError> {
    let text: TerrainText = parse(entry)?;
    let side = |index: usize| ranged(entry, "size", text.size[index].0, 1.0..=WORLD_EXTENT);
    let size = DVec2::new(side(0)?, side(1)?);
    let relief = match text.image.map(|path| path.replace('\\', "/")) {
        Some(path) => {
            let image = read(&path).and_then(|bytes| Image::from_png(&bytes));
            Relief::Image(image.map_err(|cause| entry.at.error("image", format!("{path}: {cause}")))?)
        }
        None => Relief::Noise(Noise {
            seed: (text.seed ^ text.seed >> 24) as i32,
            scale: ranged(entry, "scale", or(text.scale, 500.0), 1.0..=WORLD_EXTENT)?,
            octaves: ranged(entry, "octaves", or(text.octaves, 6.0), 1.0..=12.0)? as u8,
            ridges: ranged(entry, "ridges", or(text.ridges, 0.0), 0.0..=1.0)?,
        }),
    };
    let cells = match (text.cell, &relief) {
        (None, Relief::Image(image)) => image.size - 1,
        (cell, _) => (size / ranged(entry, "cell", or(cell, 2.0), 0.1..=1000.0)?).round().max(DVec2::ONE).as_ivec2(),
    };
    let (mut surfaces, mut colors, mut bands) = (Vec::new(), Vec::new(), Vec::new());
    let mut paint = |field: &str, name: Option<&String>| {
        let material = name.map(|name| find_material(entry, field, name, materials)).transpose()?;
        if material.is_some_and(|it| it.surface.water.is_some()) {
            return Err(entry.at.error(field, "ground cannot be water; lay a brush of water over it"));
        }
        surfaces.push(material.map(|it| it.surface.clone()).unwrap_or_default());
        colors.push(material.and_then(|it| it.color).unwrap_or(GRASS));
        Ok(())
    };
    paint("material", text.material.as_ref())?;
    for (index, own) in text.bands.iter().enumerate() {
        paint(&format!("bands[{index}].material"), Some(&own.material))?;
        bands.push(band(entry, &format!("bands[{index}]."), own.heights, own.slopes)?);
    }
    let field = Field {
        corner: vector(text.position) - DVec3::new(size.x, 0.0, size.y) / 2.0,
        cells,
        cell: size / cells.as_dvec2(),
        height: ranged(entry, "height", text.height.0, 0.0..=100_000.0)?,
        shore: ranged(entry, "shore", or(text.shore, 0.0), 0.0..=1.0)?,
        relief,
        sculpts: Vec::new(),
        bands,
    };
    field.validate().map_err(|cause| entry.at.error("", cause))?;
    Ok(Ground { field, surfaces, colors, layers: text.layers })
}

pub(super) fn sculpt(entry: &Entry) -> Result<Sculpt, MapError> {
    let SculptText { at, radius, softness, level, raise, .. } = parse(entry)?;
    if level.is_none() && raise.is_none() {
        return Err(entry.at.error("", "a sculpt needs a raise or a level"));
    }
    Ok(Sculpt {
        at: DVec2::new(at[0].0, at[1].0),
        radius: ranged(entry, "radius", radius.0, 0.01..=WORLD_EXTENT)?,
        softness: ranged(entry, "softness", or(softness, if level.is_some() { 0.5 } else { 1.0 }), 0.0..=1.0)?,
        level: level.map(|it| it.0),
        raise: or(raise, 0.0),
    })
}

pub(super) fn decoration(entry: &Entry, materials: &Materials, files: &mut Files) -> Result<Decoration, MapError> {
    const HECTARE: f64 = 10_000.0;
    let text: DecorationText = parse(entry)?;
    let material = text.material.map(|name| find_material(entry, "material", &name, materials)).transpose()?;
    let color = material.and_then(|it| it.color);
    let figure = match (text.path.map(|path| path.replace('\\', "/")), text.shape) {
        (Some(path), None) => {
            let parts = files.model(&path, materials);
            let checked = parts.and_then(|parts| parts.first().map(drop).ok_or("it has no mesh".into()));
            checked.map_err(|cause| entry.at.error("path", format!("{path}: {cause}")))?;
            Figure::Model(path)
        }
        (None, Some(shape)) if !matches!(shape, Shape::HalfSpace { .. } | Shape::Terrain(_)) => {
            Figure::Shape(shape.share().map_err(|cause| entry.at.error("shape", cause))?, color)
        }
        _ => {
            return Err(entry.at.error("", "a decoration needs either the path of a model or a shape that has an end"));
        }
    };
    let placement = placed(text.position, text.rotation, text.size.map_or(DVec3::ONE, vector));
    crate::level::validate_transform(&placement).map_err(|cause| entry.at.error("size", cause))?;
    let distance = ranged(entry, "distance", or(text.distance, 300.0), 4.0..=10_000.0)?;
    let densest = (MAX_SHOWN as f64 * HECTARE / (std::f64::consts::PI * distance * distance)).floor();
    Ok(Decoration {
        figure,
        placement,
        density: ranged(entry, "density", text.density.0, 0.0..=densest)? / HECTARE,
        scales: span(entry, "scales", text.scales.or(Some([Number(1.0); 2])), 0.001..=1000.0)?,
        band: band(entry, "", text.heights, text.slopes)?,
        distance,
        seed: text
            .seed
            .unwrap_or_else(|| xxh3_64(if entry.name.is_empty() { &entry.text } else { &entry.name }.as_bytes())),
        digest: xxh3_64_with_seed(entry.text.as_bytes(), xxh3_64(bytemuck::cast_slice(color.as_slice()))),
    })
}

impl Ground {
    /// `known` are the tiles of this same ground before an edit. Those that have the same sculpts are kept.
    pub fn part(
        &self,
        sculpts: Vec<Sculpt>,
        decorations: Vec<Decoration>,
        known: &[Collider],
    ) -> Result<Part, LevelError> {
        within("decorations", decorations.len(), crate::terrain::MAX_DECORATIONS)?;
        let field = Field { sculpts, ..self.field.clone() };
        field.validate()?;
        let mut kept = 0;
        let collider = |(index, tile): (u64, Tile)| {
            kept += tile.field.sculpts.len();
            within("sculpts, counted for each square of 128 cells that they reach", kept, MAX_SCULPTS_ON_TILES)?;
            let is_same = |old: &&Collider| matches!(old.shape.shape(), Shape::Terrain(old) if old.field.sculpts == tile.field.sculpts);
            if let Some(old) = known.get(index as usize).filter(is_same) {
                return Ok(old.clone());
            }
            let plain = Collider::new(
                ColliderId::of("terrain", index),
                Shape::Terrain(Box::new(tile.alone())).share()?,
                DAffine3::IDENTITY,
            );
            Ok(Collider { surfaces: self.surfaces.clone(), layers: self.layers, ..plain })
        };
        let colliders = (0..).zip(field.tiles()).map(collider).collect::<Result<_, LevelError>>()?;
        let land = Land::new(field, self.colors.clone(), decorations);
        Ok(Part { id: xxh3_64(b"terrain"), name: "terrain".into(), form: Form::Terrain(land.into()), colliders })
    }
}
