//! What an avatar may hold. Each bounds the time or memory that every peer spends on it.

/// The model's JSON, with any files that it embeds, in bytes.
pub const MAX_JSON_BYTES: u64 = 64 << 20;
/// Counted once for each node that draws them.
pub const MAX_TRIANGLES: usize = 250_000;
/// Counted as triangles are.
pub const MAX_VERTICES: usize = 3 * MAX_TRIANGLES;
/// The meshes' primitives, counted as triangles are.
pub const MAX_SURFACES: usize = 256;
/// In the model, and also of the joints in one skin.
pub const MAX_NODES: usize = 2048;
/// Levels of nodes, counting the root.
pub const MAX_NODE_DEPTH: usize = 128;
/// Of each of meshes, materials, textures, images, skins and clips.
pub const MAX_ITEMS: usize = 256;
/// In pixels.
pub const MAX_TEXTURE_SIDE: usize = 4096;
/// All textures together, once decoded: 256 MiB.
pub const MAX_PIXELS: usize = 4 * MAX_TEXTURE_SIDE * MAX_TEXTURE_SIDE;
/// Keys of all clips together, as they are stored or as Godot samples them, whichever is more.
pub const MAX_KEYS: usize = 4_000_000;

pub(crate) fn within(what: &str, count: usize, limit: usize) -> Result<(), String> {
    if count <= limit { Ok(()) } else { Err(format!("it has {count} {what}, and the limit is {limit}")) }
}
