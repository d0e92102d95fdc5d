//! A map's versions on disk: `journal.jsonl`, which only grows, and `NUMBER.ron` for each version that is kept whole.
//!
//! A line counts once it has its line end, so a crash can leave no wrong version.

use super::write_whole;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use surefoot_session::maps::Version;
use surefoot_sim::map::{Change, rewrite};

const FORMAT: u32 = 1;

/// The map's own file held a version.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Filed {
    pub number: u64,
    /// What the file's `revision` said.
    pub revision: u64,
    pub digest: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Line {
    Format(u32),
    Whole(Version),
    /// From the version before it.
    Changed(Version, Vec<Change>),
    Filed(Filed),
}

pub(super) struct Journal {
    folder: PathBuf,
    file: File,
    /// In bytes, of the lines that have been read.
    length: u64,
    /// Each with where its line starts, and whether it is whole.
    pub versions: Vec<(Version, u64, bool)>,
    pub filed: Vec<Filed>,
}

/// Keeps other processes out of the journal and the map's file.
pub(super) struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}

impl Journal {
    pub fn path(folder: &Path) -> PathBuf {
        folder.join("journal.jsonl")
    }

    pub fn open(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let file = File::options().read(true).write(true).create(true).truncate(false).open(Self::path(folder))?;
        Ok(Self { folder: folder.into(), file, length: 0, versions: Vec::new(), filed: Vec::new() })
    }

    /// Whether another process has added to it.
    pub fn has_news(&self) -> bool {
        self.file.metadata().is_ok_and(|it| it.len() != self.length)
    }

    /// Also reads what is new.
    pub fn lock(&mut self) -> io::Result<Lock> {
        self.file.lock()?;
        let lock = Lock(self.file.try_clone()?);
        for line in self.lines(self.length)? {
            let (line, length) = line?;
            self.note(line, length)?;
        }
        if self.has_news() {
            self.file.set_len(self.length)?;
        }
        if self.length == 0 {
            self.append(vec![Line::Format(FORMAT)])?;
        }
        Ok(lock)
    }

    /// Each with its length in bytes.
    fn lines(&self, start: u64) -> io::Result<impl Iterator<Item = io::Result<(Line, u64)>> + use<>> {
        let mut reader = BufReader::new(self.file.try_clone()?);
        reader.seek(SeekFrom::Start(start))?;
        Ok(std::iter::from_fn(move || {
            let mut text = Vec::new();
            let damaged =
                |cause| io::Error::other(format!("its journal is damaged, or from a newer Surefoot ({cause})"));
            match reader.read_until(b'\n', &mut text) {
                Ok(_) if !text.ends_with(b"\n") => None,
                read => {
                    Some(read.and_then(|length| Ok((serde_json::from_slice(&text).map_err(damaged)?, length as u64))))
                }
            }
        }))
    }

    fn note(&mut self, line: Line, length: u64) -> io::Result<()> {
        let (is_whole, next) = (matches!(line, Line::Whole(_)), self.versions.len() as u64 + 1);
        match line {
            Line::Format(..=FORMAT) => {}
            Line::Format(_) => return Err(io::Error::other("its journal is from a newer Surefoot")),
            Line::Whole(version) | Line::Changed(version, _) if version.number == next => {
                self.versions.push((version, self.length, is_whole))
            }
            Line::Filed(filed) if filed.number < next => self.filed.push(filed),
            _ => return Err(io::Error::other("its journal is damaged: a version is missing")),
        }
        self.length += length;
        Ok(())
    }

    /// They are on the disk itself when this returns. If it fails, none of them counts.
    pub fn append(&mut self, lines: Vec<Line>) -> io::Result<()> {
        let texts = lines.iter().map(|line| serde_json::to_string(line).map(|text| text + "\n"));
        let texts = texts.collect::<Result<Vec<_>, _>>()?;
        self.file.seek(SeekFrom::Start(self.length))?;
        let written = self.file.write_all(texts.concat().as_bytes()).and_then(|()| self.file.sync_data());
        written.inspect_err(|_| drop(self.file.set_len(self.length)))?;
        lines.into_iter().zip(texts).try_for_each(|(line, text)| self.note(line, text.len() as u64))
    }

    /// Call before appending its line.
    pub fn keep_whole(&self, number: u64, text: &str) -> io::Result<()> {
        write_whole(&self.folder.join(format!("{number}.ron")), text.as_bytes())
    }

    /// `None` for a version that there has never been.
    pub fn text(&self, number: u64) -> io::Result<Option<String>> {
        let earlier = usize::try_from(number).ok().and_then(|count| self.versions.get(..count)).unwrap_or_default();
        let Some((whole, start, _)) = earlier.iter().rfind(|(.., is_whole)| *is_whole) else { return Ok(None) };
        let (text, mut changes) = (fs::read_to_string(self.folder.join(format!("{}.ron", whole.number)))?, Vec::new());
        for line in self.lines(*start)? {
            match line?.0 {
                Line::Whole(version) | Line::Changed(version, _) if version.number > number => break,
                Line::Changed(_, own) => changes.extend(own),
                _ => {}
            }
        }
        let damaged = || io::Error::other(format!("version {} is damaged", whole.number));
        if whole.number == number {
            Ok(Some(text))
        } else {
            rewrite(&text, &changes, Some(number)).map(Some).ok_or_else(damaged)
        }
    }
}
