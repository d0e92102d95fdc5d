//! Holds a model to the limits, and to what Godot's loader takes on trust.

use crate::limits::{
    MAX_ITEMS, MAX_KEYS, MAX_NODE_DEPTH, MAX_NODES, MAX_PIXELS, MAX_SURFACES, MAX_TEXTURE_SIDE, MAX_TRIANGLES,
    MAX_VERTICES, within,
};
use crate::model::{Blob, Model};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Semantic;
use gltf::{Accessor, Document, Node};

/// The rate at which Godot samples a clip.
const SAMPLES_PER_SECOND: f32 = 30.0;
/// A picture's size is looked for in this many of its first bytes.
const PICTURE_HEADER_BYTES: u64 = 1 << 20;

fn ensure(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(format!("it is not valid glTF: {fault}")) }
}

impl Model {
    /// Godot's loader trusts a file more than we can, so this also checks every number that it will use as an index.
    pub(crate) fn check(&self, document: &Document) -> Result<(), String> {
        let root = &self.root;
        within("nodes", root.nodes.len(), MAX_NODES)?;
        let lists = [
            ("meshes", root.meshes.len()),
            ("materials", root.materials.len()),
            ("textures", root.textures.len()),
            ("images", root.images.len()),
            ("skins", root.skins.len()),
            ("clips", root.animations.len()),
        ];
        lists.into_iter().try_for_each(|(what, count)| within(what, count, MAX_ITEMS))?;
        check_tree(document)?;
        self.check_meshes(document)?;
        self.check_clips(document)?;
        self.check_pictures()
    }

    /// Where its elements are, if they all lie within its view.
    fn span(&self, accessor: &Accessor, dimensions: &[Dimensions]) -> Result<Blob, String> {
        let view = accessor
            .view()
            .filter(|_| accessor.sparse().is_none())
            .ok_or("it has a sparse accessor; export it without those")?;
        let stride = view.stride().unwrap_or(accessor.size());
        ensure(
            dimensions.contains(&accessor.dimensions()) && stride >= accessor.size() && accessor.count() > 0,
            "an accessor is of the wrong kind",
        )?;
        let length = (accessor.count() as u64 - 1).saturating_mul(stride as u64).saturating_add(accessor.size() as u64);
        self.views[view.index()].slice(accessor.offset() as u64, length)
    }

    /// Each component, as an integer of its size.
    fn components(&self, accessor: &Accessor, dimensions: Dimensions) -> Result<Vec<u32>, String> {
        let (bytes, size) = (self.span(accessor, &[dimensions])?.read(u64::MAX)?, accessor.data_type().size());
        let elements = bytes.chunks(accessor.view().and_then(|view| view.stride()).unwrap_or(accessor.size()));
        let number = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte));
        Ok(elements.flat_map(|element| element.chunks(size).take(dimensions.multiplicity()).map(number)).collect())
    }

    fn check_meshes(&self, document: &Document) -> Result<(), String> {
        let is_whole =
            |accessor: &Accessor| [DataType::U8, DataType::U16, DataType::U32].contains(&accessor.data_type());
        let (mut surfaces, mut vertices, mut corners) = (0, 0usize, 0usize);
        for mesh in document.meshes() {
            let users: Vec<_> =
                document.nodes().filter(|node| node.mesh().is_some_and(|own| own.index() == mesh.index())).collect();
            let joints = users.iter().filter_map(|node| node.skin()).map(|skin| skin.joints().count()).min();
            for primitive in mesh.primitives() {
                let (count, copies) =
                    (primitive.get(&Semantic::Positions).map_or(0, |it| it.count()), users.len().max(1));
                let drawn = primitive.indices().map_or(count, |it| it.count());
                surfaces += copies;
                (vertices, corners) = (
                    vertices.saturating_add(count.saturating_mul(copies)),
                    corners.saturating_add(drawn.saturating_mul(copies)),
                );
                within("surfaces", surfaces, MAX_SURFACES)
                    .and(within("triangles", corners / 3, MAX_TRIANGLES))
                    .and(within("vertices", vertices, MAX_VERTICES))?;
                ensure(
                    primitive.mode() == gltf::mesh::Mode::Triangles && drawn % 3 == 0,
                    "a mesh is not a list of triangles",
                )?;
                for (semantic, accessor) in primitive.attributes() {
                    let dimensions: &[_] = match semantic {
                        Semantic::Positions | Semantic::Normals => &[Dimensions::Vec3],
                        Semantic::TexCoords(_) => &[Dimensions::Vec2],
                        Semantic::Colors(_) => &[Dimensions::Vec3, Dimensions::Vec4],
                        _ => &[Dimensions::Vec4],
                    };
                    ensure(accessor.count() == count, "a mesh's attributes differ in length")
                        .and(self.span(&accessor, dimensions))?;
                    if let (Semantic::Joints(_), Some(joints)) = (semantic, joints) {
                        let is_known = self
                            .components(&accessor, Dimensions::Vec4)?
                            .iter()
                            .all(|&joint| (joint as usize) < joints);
                        ensure(is_whole(&accessor) && is_known, "a vertex names a joint that is missing")?;
                    }
                }
                if let Some(indices) = primitive.indices() {
                    let is_known =
                        self.components(&indices, Dimensions::Scalar)?.iter().all(|&index| (index as usize) < count);
                    ensure(is_whole(&indices) && is_known, "a triangle names a vertex that is missing")?;
                }
            }
        }
        for skin in document.skins() {
            within("joints in a skin", skin.joints().count(), MAX_NODES)?;
            let Some(poses) = skin.inverse_bind_matrices() else { continue };
            ensure(poses.count() == skin.joints().count(), "a skin lacks a pose for each joint")
                .and(self.span(&poses, &[Dimensions::Mat4]))?;
        }
        if document.nodes().any(|node| node.mesh().is_some()) { Ok(()) } else { Err("it has no mesh".into()) }
    }

    fn check_clips(&self, document: &Document) -> Result<(), String> {
        use gltf::animation::{Interpolation, Property};
        let mut keys = 0usize;
        for channel in document.animations().flat_map(|clip| clip.channels().collect::<Vec<_>>()) {
            let (times, values) = (channel.sampler().input(), channel.sampler().output());
            within("animation keys", keys.saturating_add(times.count()), MAX_KEYS)?;
            let seconds: Vec<_> =
                self.components(&times, Dimensions::Scalar)?.into_iter().map(f32::from_bits).collect();
            ensure(
                times.data_type() == DataType::F32 && seconds.is_sorted() && seconds[0] >= 0.0,
                "a clip's times are out of order",
            )?;
            let per_key = if channel.sampler().interpolation() == Interpolation::CubicSpline { 3 } else { 1 };
            let dimensions =
                if channel.target().property() == Property::Rotation { Dimensions::Vec4 } else { Dimensions::Vec3 };
            ensure(values.count() == per_key * times.count(), "a clip lacks a value for each time")
                .and(self.span(&values, &[dimensions]))?;
            /// A channel costs this much even if it is short.
            const LEAST_KEYS: usize = 32;
            keys = keys.saturating_add(
                ((seconds[seconds.len() - 1] * SAMPLES_PER_SECOND) as usize).max(times.count()).max(LEAST_KEYS),
            );
        }
        within("animation keys", keys, MAX_KEYS)
    }

    fn check_pictures(&self) -> Result<(), String> {
        let mut pixels = 0;
        for picture in &self.pictures {
            let size = imagesize::blob_size(&picture.read(PICTURE_HEADER_BYTES)?)
                .map_err(|_| "it has a texture that is not a PNG or a JPEG")?;
            within("pixels along a texture's side", size.width.max(size.height), MAX_TEXTURE_SIDE)?;
            pixels += size.width * size.height;
        }
        within("pixels in its textures", pixels, MAX_PIXELS)
    }
}

/// The nodes must be trees, which the scene names by their roots.
fn check_tree(document: &Document) -> Result<(), String> {
    let mut parents = vec![None; document.nodes().len()];
    for (parent, child) in document
        .nodes()
        .flat_map(|node| node.children().map(move |child| (node.index(), child.index())).collect::<Vec<_>>())
    {
        ensure(parents[child].replace(parent).is_none(), "a node has two parents")?;
    }
    let lineage = |node: Node| std::iter::successors(Some(node.index()), |&index| parents[index]);
    let depths = document.nodes().map(|node| lineage(node).take(MAX_NODE_DEPTH + 1).count());
    within("levels of nodes", depths.max().unwrap_or(0), MAX_NODE_DEPTH)?;
    let has_size = |node: Node| node.transform().matrix()[..3].as_flattened().iter().any(|&part| part != 0.0);
    let sized: Vec<_> = document.nodes().map(has_size).collect();
    let mut meshes = document.nodes().filter(|node| node.mesh().is_some()).peekable();
    if meshes.peek().is_some() && !meshes.any(|node| lineage(node).all(|index| sized[index])) {
        return Err("it is scaled to no size".into());
    }
    let scene = document.scenes().next().ok_or("it has no scene")?;
    let roots: std::collections::BTreeSet<_> =
        scene.nodes().map(|node| node.index()).filter(|&root| parents[root].is_none()).collect();
    ensure(roots.len() == scene.nodes().count(), "its scene does not start at the roots of its nodes")
}
