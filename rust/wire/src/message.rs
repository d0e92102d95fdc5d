//! Reliable control messages as bytes. The only module that knows bincode.

use crate::WireError;
use serde::{Serialize, de::DeserializeOwned};

/// The largest message: a mesh of some ten million triangles.
pub const MAX_MESSAGE_BYTES: usize = 256 << 20;

/// The bytes of a message, for [`decode`].
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(message, bincode::config::standard()).expect("our messages are plain data")
}

/// Decodes a message that takes at most `LIMIT` bytes of memory, whatever lengths it claims.
pub fn decode<T: DeserializeOwned, const LIMIT: usize>(bytes: &[u8]) -> Result<T, WireError> {
    bincode::serde::borrow_decode_from_slice(bytes, bincode::config::standard().with_limit::<LIMIT>())
        .map(|(message, _)| message)
        .map_err(|error| WireError::Malformed(error.to_string()))
}
