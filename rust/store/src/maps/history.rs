//! Keeps a server's map, the map's file and its versions in step, whoever changes which.
//!
//! The journal is the authority. An edit is a version once its line is there, and the file follows. The file's
//! `revision` says which version it was written from, so that a save from an editor that has missed some is merged.

use super::file::MapFile;
use super::follower::Follower;
use super::journal::{Filed, Journal, Line};
use super::{digest, write_whole};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};
use surefoot_session::Code;
use surefoot_session::maps::{MapDone, MapJob, Version};
use surefoot_sim::map::{Change, Entries, rewrite};

/// The file is written once edits pause, or after this long if they do not.
const LONGEST_DELAY: Duration = Duration::from_secs(2);

/// A version as text and as entries.
struct Draft {
    number: u64,
    entries: Entries,
    /// It lacks `unwritten`, since writing those into it takes as long as reading it.
    text: String,
    unwritten: Vec<Change>,
}

impl Draft {
    fn text(&mut self) -> io::Result<&str> {
        if !self.unwritten.is_empty() {
            (self.text, self.unwritten) = (rewritten(&self.text, &self.unwritten, self.number)?, Vec::new());
        }
        Ok(&self.text)
    }
}

fn parse(text: &str) -> io::Result<(Entries, u64)> {
    Entries::parse(text).map_err(io::Error::other)
}

fn draft(journal: &Journal, number: u64) -> io::Result<Draft> {
    let text = journal.text(number)?.ok_or(io::Error::other(format!("there is no version {number}")))?;
    Ok(Draft { number, entries: parse(&text)?.0, text, unwritten: Vec::new() })
}

fn rewritten(text: &str, changes: &[Change], number: u64) -> io::Result<String> {
    rewrite(text, changes, Some(number)).ok_or(io::Error::other("an edit does not fit the file"))
}

fn version(number: u64, note: &str) -> Version {
    Version { number, time: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(), note: note.into() }
}

/// Keeps a server's map, the map's file and its versions in step, whoever changes which.
pub struct History {
    file: MapFile,
    folder: PathBuf,
    /// As the server loaded it.
    loaded: String,
    /// With the newest version. It is read again after any failure.
    open: Option<(Journal, Draft)>,
    /// There is none until the journal has first been opened.
    follower: Option<Follower>,
    jobs: VecDeque<MapJob>,
    results: Vec<MapDone>,
    /// When the file last had the newest version.
    filed_at: Instant,
}

impl History {
    /// `name` is what messages call the map. Nothing is written to `folder` before the map's first edit.
    pub fn new(name: String, path: PathBuf, folder: PathBuf, loaded: String) -> Self {
        let unread = Journal::path(&folder).exists().then(|| parse(&loaded).ok()).flatten();
        let file = MapFile { name, path, stamp: None, is_at_rest: false, text: Ok(loaded.clone()), unread };
        Self {
            file,
            folder,
            loaded,
            open: None,
            follower: None,
            jobs: VecDeque::new(),
            results: Vec::new(),
            filed_at: Instant::now(),
        }
    }

    /// For a map whose own file cannot be written: a copy in `folder` takes its place.
    pub fn of_copy(name: String, folder: PathBuf, loaded: String) -> Self {
        let path = folder.join("current.ron");
        // A failure shows as soon as there is a version to save.
        fs::create_dir_all(&folder).and_then(|()| write_whole(&path, loaded.as_bytes())).ok();
        Self::new(name, path, folder, loaded)
    }

    /// Does `jobs`, and takes in any save from outside. Call it a few times a second: what fails is tried again.
    pub fn run(&mut self, jobs: impl IntoIterator<Item = MapJob>) -> Vec<MapDone> {
        let known = self.jobs.len();
        self.jobs.extend(jobs);
        let is_busy = self.jobs.range(known..).any(|job| matches!(job, MapJob::Save { .. }));
        self.results.extend(self.file.look(is_busy));
        let is_behind = |(journal, head): &(Journal, Draft)| {
            journal.has_news()
                || (self.file.text.is_ok() && journal.filed.last().is_some_and(|it| it.number < head.number))
        };
        if self.file.unread.is_some()
            || !self.jobs.is_empty()
            || self.open.as_ref().map_or(self.follower.is_some(), is_behind)
        {
            let result = match self.catch_up(is_busy) {
                Ok(()) => MapDone::Cured(Code::VersionUnsaved),
                Err(cause) => {
                    let (name, folder) = (&self.file.name, self.folder.display());
                    MapDone::Trouble(
                        Code::VersionUnsaved,
                        format!("{name}, or a version of it in {folder}, cannot be saved: {cause}"),
                    )
                }
            };
            self.results.push(result);
        }
        std::mem::take(&mut self.results)
    }

    fn catch_up(&mut self, is_busy: bool) -> io::Result<()> {
        let (mut journal, known) = match self.open.take() {
            Some((journal, head)) => (journal, Some(head)),
            None => (Journal::open(&self.folder)?, None),
        };
        let _lock = journal.lock()?;
        if journal.filed.is_empty() {
            let number = journal.versions.len() as u64 + 1;
            let filed = Filed { number, revision: parse(&self.loaded)?.1, digest: digest(&self.loaded) };
            journal.keep_whole(number, &self.loaded)?;
            journal.append(vec![Line::Whole(version(number, "as it was loaded")), Line::Filed(filed)])?;
        }
        let newest = journal.versions.len() as u64;
        let known = known.filter(|head| head.number == newest);
        let is_news = known.is_none();
        if is_news {
            self.results.push(MapDone::Found(journal.versions.iter().map(|(version, ..)| version.clone()).collect()));
        }
        let mut head = known.map_or_else(|| draft(&journal, newest), Ok)?;
        // Another process may have written the file while this one waited for the lock.
        self.results.extend(self.file.look(is_busy));
        self.take_in_file(&mut journal, &mut head)?;
        let mut follower = self.follower.take().map_or_else(|| parse(&self.loaded).map(|it| Follower::of(it.0)), Ok)?;
        if is_news || head.number != newest {
            follower.fall_behind();
        }
        if journal.filed.last().is_some_and(|it| it.number == newest) {
            self.filed_at = Instant::now();
        }
        let done = self.do_jobs(&mut journal, &mut head, &mut follower);
        self.results.extend(self.follower.insert(follower).ask(&head.entries));
        done?;
        let is_due = !is_busy || self.filed_at.elapsed() > LONGEST_DELAY;
        if is_due
            && journal.filed.last().is_some_and(|it| it.number < head.number)
            && self.file.replace(head.text()?)?
        {
            journal.append(vec![Line::Filed(Filed {
                number: head.number,
                revision: head.number,
                digest: digest(&head.text),
            })])?;
        }
        self.open = Some((journal, head));
        Ok(())
    }

    fn append(&mut self, journal: &mut Journal, lines: Vec<Line>) -> io::Result<()> {
        let known = journal.versions.len();
        journal.append(lines)?;
        self.results.extend(journal.versions[known..].iter().map(|(version, ..)| MapDone::Saved(version.clone())));
        Ok(())
    }

    fn take_in_file(&mut self, journal: &mut Journal, head: &mut Draft) -> io::Result<()> {
        let text = self.file.text.as_ref().ok().filter(|_| self.file.unread.is_some());
        let Some((text, last)) = text.zip(journal.filed.last()).filter(|(text, last)| digest(text) != last.digest)
        else {
            self.file.unread = None;
            return Ok(());
        };
        let (theirs, revision) = self.file.unread.clone().unwrap_or_default();
        let base = match journal.filed.iter().rfind(|filed| filed.revision == revision) {
            // A file that was put back as it was, or changed while no game ran, means just what it says.
            Some(known) if self.follower.is_some() && known.digest != digest(text) => known.number,
            None if (last.number..=head.number).contains(&revision) => revision,
            _ => last.number,
        };
        let older = (base != head.number).then(|| draft(journal, base)).transpose()?;
        let merged = older.as_ref().unwrap_or(head).entries.merge(&head.entries, &theirs);
        let (number, changes) = (head.number + 1, theirs.changes_to(&merged.entries));
        let filed = Filed { number, revision, digest: digest(text) };
        let mut lines = vec![Line::Whole(version(number, "saved from outside")), Line::Filed(filed)];
        let mut new = Draft { number, text: text.clone(), entries: merged.entries, unwritten: changes.clone() };
        journal.keep_whole(number, text)?;
        if !changes.is_empty() {
            new.number += 1;
            lines.push(Line::Changed(version(new.number, &format!("merge of {number} and {}", head.number)), changes));
        }
        self.append(journal, lines)?;
        if new.number > number {
            let cause = format!(
                "{} was saved without some edits since version {base}, so they were made again",
                self.file.name
            );
            self.results.push(MapDone::Trouble(Code::EditsMerged, cause));
        }
        self.tell_conflicts(&merged.conflicts, head.number);
        (*head, self.file.unread) = (new, None);
        Ok(())
    }

    fn tell_conflicts(&mut self, paths: &[String], loser: u64) {
        if !paths.is_empty() {
            let (name, paths) = (&self.file.name, paths.join(", "));
            let cause =
                format!("two edits of {name} changed {paths}. The later one holds, and version {loser} has the other");
            self.results.push(MapDone::Trouble(Code::EditsConflict, cause));
        }
    }

    /// A job leaves the queue only once it is done.
    fn do_jobs(&mut self, journal: &mut Journal, head: &mut Draft, follower: &mut Follower) -> io::Result<()> {
        while let Some(job) = self.jobs.front() {
            match *job {
                MapJob::Save { .. } => {
                    self.save_edits(journal, head, follower)?;
                    continue;
                }
                MapJob::Followed(ref made) => follower.answer(made.as_deref()),
                MapJob::Revert { number, by } if !(1..=head.number).contains(&number) => {
                    let refusal = format!("there is no version {number}: {} has 1 to {}", self.file.name, head.number);
                    self.results.push(
                        by.map_or(MapDone::Trouble(Code::CallRefused, refusal.clone()), |by| {
                            MapDone::Tell(by, refusal)
                        }),
                    );
                }
                MapJob::Revert { number, by } => {
                    let (old, next) = (draft(journal, number)?, head.number + 1);
                    let mut answer = format!("the map was as in version {number} already, and the place was reset");
                    if old.entries != head.entries {
                        let text = rewritten(&old.text, &[], next)?;
                        journal.keep_whole(next, &text)?;
                        self.append(journal, vec![Line::Whole(version(next, &format!("revert to {number}")))])?;
                        *head = Draft { number: next, text, ..old };
                        answer = format!("reverted to version {number}, as version {next}");
                    }
                    follower.fall_behind();
                    follower.is_reverting = true;
                    self.results.extend(by.map(|by| MapDone::Tell(by, answer)));
                }
            }
            self.jobs.pop_front();
        }
        Ok(())
    }

    /// All the edits at the front of the queue, in one write.
    fn save_edits(&mut self, journal: &mut Journal, head: &mut Draft, follower: &mut Follower) -> io::Result<()> {
        // While the server has other entries than the disk, each edit is made again on the disk's.
        let is_apart = !follower.is_in_step && follower.entries != head.entries;
        let mut apart = is_apart.then(|| (follower.entries.clone(), head.entries.clone()));
        let (mut lines, mut fitted, mut answers, mut conflicts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (number, job) in (head.number + 1..).zip(&self.jobs) {
            let MapJob::Save { changes, note, by } = job else { break };
            let changes = apart.as_mut().map_or(changes.clone(), |(own, disk)| {
                let before = own.clone();
                _ = own.apply(changes);
                let mut merged = before.merge(disk, own);
                conflicts.append(&mut merged.conflicts);
                std::mem::replace(disk, merged.entries).changes_to(disk)
            });
            fitted.extend(changes.iter().cloned());
            lines.push(Line::Changed(version(number, note), changes));
            answers.extend(by.map(|by| MapDone::Tell(by, format!("saved as version {number}"))));
        }
        let count = lines.len();
        self.append(journal, lines)?;
        self.jobs.drain(..count);
        self.results.append(&mut answers);
        self.tell_conflicts(&conflicts, head.number);
        _ = head.entries.apply(&fitted);
        match apart {
            Some((own, _)) => {
                follower.entries = own;
                follower.fall_behind();
            }
            None => _ = follower.entries.apply(&fitted),
        }
        head.number += count as u64;
        head.unwritten.append(&mut fitted);
        Ok(())
    }
}
