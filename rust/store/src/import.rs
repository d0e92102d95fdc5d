//! Takes a model that a player has picked into the cache.

use crate::folder::Folder;
use crate::model::Model;
use std::path::{Path, PathBuf};
use surefoot_session::avatars::{Closure, Digest, Member};

/// A model from a stranger must not be able to have any other file of the player's uploaded. So only files in or below
/// its own folder are read, and only as buffers in `.bin` files or as pictures.
fn beside(model: &Path, uri: &str) -> Result<PathBuf, String> {
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
    let folder = model.parent().unwrap_or(model);
    let path = folder.join(&name).canonicalize().map_err(|_| format!("it needs {name:?}, which is not beside it"))?;
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if path.starts_with(folder)
        && path.is_file()
        && ["bin", "png", "jpg", "jpeg"].iter().any(|known| extension == *known)
    {
        Ok(path)
    } else {
        Err(format!("it needs {name:?}, which is not a .bin, .png or .jpg file in or below its own folder"))
    }
}

/// `kept` hears of each file as the cache gets it.
pub fn import(path: &Path, limit: u64, cache: &Folder, mut kept: impl FnMut(Member)) -> Result<Closure, String> {
    let model = path
        .canonicalize()
        .ok()
        .filter(|path| path.is_file())
        .ok_or("the game has no avatar of that name, and there is no such file")?;
    let mut files = vec![(model.file_name().unwrap_or_default().to_string_lossy().into_owned(), model.clone())];
    Model::read(&model, |uri| {
        let path = beside(&model, uri)?;
        files.extend((!files[1..].iter().any(|(name, _)| name == uri)).then(|| (uri.into(), path.clone())));
        Ok(path)
    })?;
    let unhashed = |(name, path): &(String, PathBuf)| Member {
        name: name.clone(),
        digest: Digest([0; 32]),
        length: path.metadata().map_or(0, |it| it.len()),
    };
    let mut members: Vec<_> = files.iter().map(unhashed).collect();
    Closure::from(members.clone()).check_size(limit)?;
    for (member, (_, path)) in members.iter_mut().zip(&files) {
        let mut partial = cache.copy_of(path, member.length)?;
        (member.digest, member.length) = partial.measure()?;
        cache.keep(partial, member)?;
        kept(member.clone());
    }
    Ok(members.into())
}
