//! Files under the names of their hashes. One gets its name only when it is whole, so a crash can leave no wrong one.

use crate::disk;
use sha2::{Digest as _, Sha256};
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use surefoot_session::avatars::{Digest, Member};
use tempfile::NamedTempFile;

const PARTIAL_PREFIX: &str = "partial-";

pub struct Folder(pub PathBuf);

/// It is locked while a process has it, and removed when dropped.
pub struct Partial(NamedTempFile);

impl Partial {
    pub fn write(&mut self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        self.0.seek(SeekFrom::Start(offset)).and_then(|_| self.0.write_all(bytes))
    }

    pub fn measure(&mut self) -> Result<(Digest, u64), String> {
        self.0.rewind().and_then(|()| measure(self.0.as_file())).map_err(disk)
    }
}

fn measure(mut file: &File) -> io::Result<(Digest, u64)> {
    let (mut hasher, mut buffer, mut length) = (Sha256::new(), vec![0; 64 << 10], 0);
    while let count @ 1.. = file.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
        length += count as u64;
    }
    Ok((Digest(hasher.finalize().into()), length))
}

/// Up to `length` bytes.
pub fn read(path: &Path, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(offset))?;
    file.take(length).read_to_end(&mut bytes).map(|_| bytes)
}

impl Folder {
    pub fn path(&self, digest: &Digest) -> PathBuf {
        self.0.join(hex::encode(digest.0))
    }

    /// Its files and their lengths, the longest unused first. It removes the partial ones that no process has.
    pub fn open(&self) -> Vec<(Digest, u64)> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let (name, mut digest) = (entry.file_name().to_string_lossy().into_owned(), [0; 32]);
            if name.starts_with(PARTIAL_PREFIX) && File::open(entry.path()).is_ok_and(|file| file.try_lock().is_ok()) {
                fs::remove_file(entry.path()).ok();
            } else if let (Ok(()), Ok(metadata)) = (hex::decode_to_slice(name, &mut digest), entry.metadata()) {
                files.push((metadata.modified().ok(), Digest(digest), metadata.len()));
            }
        }
        files.sort();
        files.into_iter().map(|(_, digest, length)| (digest, length)).collect()
    }

    pub fn begin(&self) -> io::Result<Partial> {
        fs::create_dir_all(&self.0)?;
        let file = NamedTempFile::with_prefix_in(PARTIAL_PREFIX, &self.0)?;
        // Without locks, the worst is that another process's start ends this transfer.
        file.as_file().try_lock().ok();
        Ok(Partial(file))
    }

    /// Of up to `length` bytes of a file.
    pub fn copy_of(&self, path: &Path, length: u64) -> Result<Partial, String> {
        let mut partial = self.begin().map_err(disk)?;
        File::open(path).and_then(|file| io::copy(&mut file.take(length), &mut partial.0)).map_err(disk)?;
        Ok(partial)
    }

    pub fn keep(&self, mut partial: Partial, member: &Member) -> Result<(), String> {
        if partial.measure()? != (member.digest, member.length) {
            return Err(format!("its file {:?} does not match its hash", member.name));
        }
        partial.0.as_file().sync_all().map_err(disk)?;
        partial.0.persist(self.path(&member.digest)).map(drop).map_err(|failure| disk(failure.error))
    }

    /// Marks a file as just used if it is whole, and otherwise removes it.
    pub fn verify(&self, member: &Member) -> bool {
        let file = File::options().read(true).write(true).open(self.path(&member.digest));
        match file.and_then(|file| Ok((measure(&file)?.0, file))) {
            Ok((digest, file)) if digest == member.digest => _ = file.set_modified(SystemTime::now()),
            _ => self.remove(&member.digest),
        }
        self.path(&member.digest).exists()
    }

    pub fn remove(&self, digest: &Digest) {
        fs::remove_file(self.path(digest)).ok();
    }
}
