//! A map's own file, which anybody may save at any time.

use atomic_write_file::AtomicWriteFile;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use surefoot_session::Code;
use surefoot_session::maps::MapDone;
use surefoot_sim::map::{Entries, MAX_MAP_BYTES, decode};

/// The coarsest that a disk keeps a file's time. Within this of a save, another may leave the time as it is.
const TIME_STEP: Duration = Duration::from_secs(2);

pub(super) struct MapFile {
    /// What messages call it.
    pub name: String,
    pub path: PathBuf,
    /// Its time and length when it was last read.
    pub stamp: Option<(SystemTime, u64)>,
    /// It was old enough then that any further save has to change that stamp.
    pub is_at_rest: bool,
    /// Or why it is no map.
    pub text: Result<String, String>,
    /// What that text holds and its revision, until those have been taken in.
    pub unread: Option<(Entries, u64)>,
}

impl MapFile {
    fn read(&self) -> Result<String, String> {
        let mut bytes = Vec::new();
        let read = File::open(&self.path).and_then(|file| file.take(MAX_MAP_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|cause| format!("cannot open {}: {cause}", self.name))?;
        decode(&bytes).map_err(|fault| fault.in_file(&self.name))
    }

    /// Its text decides whether it has changed, and never its time or who wrote last. While edits pour in,
    /// a file that looks the same is not read for each of them, but once they pause or it has come to rest.
    pub fn look(&mut self, is_busy: bool) -> Option<MapDone> {
        let stamp = fs::metadata(&self.path).and_then(|it| Ok((it.modified()?, it.len()))).ok();
        let is_old = stamp.is_some_and(|(time, _)| time.elapsed().is_ok_and(|age| age > TIME_STEP));
        if stamp.is_some() && stamp == self.stamp && (self.is_at_rest || (is_busy && !is_old)) {
            return None;
        }
        let text = self.read().and_then(|text| {
            if self.text.as_ref() != Ok(&text) {
                self.unread = Some(Entries::parse(&text).map_err(|fault| fault.in_file(&self.name))?);
            }
            Ok(text)
        });
        self.unread.take_if(|_| text.is_err());
        let is_same = text == self.text;
        (self.stamp, self.is_at_rest) = (stamp, is_same && is_old);
        match (std::mem::replace(&mut self.text, text), &self.text) {
            // Only a fault that stays is told, since a save may be half done.
            (_, Err(cause)) if is_same => Some(MapDone::Trouble(Code::MapUnreadable, cause.clone())),
            (_, Ok(_)) if !is_same => Some(MapDone::Cured(Code::MapUnreadable)),
            _ => None,
        }
    }

    /// Returns false, and leaves the file alone, if it holds anything that has not been taken in.
    pub fn replace(&mut self, text: &str) -> io::Result<bool> {
        if self.unread.is_some() || self.text.is_err() {
            return Ok(false);
        }
        let mut file = AtomicWriteFile::open(fs::canonicalize(&self.path)?)?;
        file.write_all(text.as_bytes())?;
        // The slow part comes before the last look, so that a save has only microseconds in which to slip between.
        file.sync_all()?;
        if self.read() != self.text {
            return Ok(false);
        }
        file.commit()?;
        (self.text, self.stamp) = (Ok(text.into()), None);
        Ok(true)
    }
}
