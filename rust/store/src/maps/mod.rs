//! A map's file with its versions, and the copies that are published.

mod file;
mod follower;
mod history;
mod journal;
mod keeper;
mod publication;

pub use history::History;
pub use keeper::Keeper;
pub use publication::{Publication, publish};

use atomic_write_file::AtomicWriteFile;
use sha2::{Digest as _, Sha256};
use std::io::{self, Write};
use std::path::Path;

/// The file is replaced whole, or not at all.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(bytes)?;
    file.commit()
}

fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

/// The name of the folder that holds the versions of the map at `path`.
pub fn history_name(path: &str) -> String {
    let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem: String = file.chars().take_while(|it| *it != '.').filter(|it| it.is_alphanumeric()).take(40).collect();
    format!("{stem}-{}", &digest(path)[..8])
}
