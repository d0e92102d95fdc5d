//! A session's files on a disk. Every call may block, so keep it off the tick.
//!
//! For avatars, start with [`Store::run`], which does a session's [`Job`]s and holds each model to the [`limits`]. For a
//! map, start with [`maps::Keeper`], which keeps its file and its versions on a thread.

mod check;
mod folder;
mod import;
pub mod limits;
pub mod maps;
mod model;
mod pack;

use folder::{Folder, Partial};
use model::Model;
use std::collections::BTreeMap;
use std::path::Path;
use surefoot_session::avatars::{Closure, Done, Job, Member, Shelf, Ticket};

/// The avatars on one disk: those that a server keeps, and those that a player has cached.
pub struct Store {
    /// By [`Shelf`].
    folders: [Folder; 2],
    partials: BTreeMap<Ticket, Partial>,
}

/// Without the path, which is nothing to another player.
fn disk(cause: std::io::Error) -> String {
    format!("a file could not be read or written ({})", cause.kind())
}

impl Store {
    /// Several processes may share `root`. The folders' names have the version of their layout.
    pub fn new(root: &Path) -> Self {
        Self { folders: ["store-1", "cache-1"].map(|name| Folder(root.join(name))), partials: BTreeMap::new() }
    }

    /// Does one job. `report` hears all that comes of it, which may be nothing.
    pub fn run(&mut self, job: Job, mut report: impl FnMut(Done)) {
        let done = match job {
            Job::Open(shelf) => Done::Opened(shelf, self.folder(shelf).open()),
            Job::Import { ticket, path, limit } => {
                let kept = |member| report(Done::Kept(Shelf::Cache, member));
                Done::Imported(ticket, import::import(Path::new(&path), limit, self.folder(Shelf::Cache), kept))
            }
            Job::Read { shelf, digest, first, offset, length, to } => {
                let bytes = folder::read(&self.folder(shelf).path(&digest), offset, length as u64).unwrap_or_default();
                Done::Read { to, digest, first, bytes }
            }
            Job::Write { shelf, ticket, pieces } => Done::Step(
                ticket,
                self.partial(shelf, ticket).and_then(|mut partial| {
                    pieces.iter().try_for_each(|(offset, bytes)| partial.write(*offset, bytes)).map_err(disk)?;
                    self.partials.insert(ticket, partial);
                    Ok(())
                }),
            ),
            Job::Finish { shelf, ticket, member } => {
                let kept = self.partial(shelf, ticket).and_then(|partial| self.folder(shelf).keep(partial, &member));
                Done::Step(ticket, kept.map(|()| report(Done::Kept(shelf, member))))
            }
            Job::Copy { ticket, member } => {
                let [store, cache] = &self.folders;
                let kept = store
                    .copy_of(&cache.path(&member.digest), member.length)
                    .and_then(|partial| store.keep(partial, &member));
                Done::Step(ticket, kept.map(|()| report(Done::Kept(Shelf::Store, member))))
            }
            Job::Check { shelf, ticket, closure } => {
                let folder = self.folder(shelf);
                closure
                    .0
                    .iter()
                    .filter(|member| !folder.verify(member))
                    .for_each(|member| report(Done::Lost(shelf, member.digest)));
                Done::Step(ticket, self.model(shelf, &closure).map(drop))
            }
            Job::Abandon(ticket) => return drop(self.partials.remove(&ticket)),
            Job::Remove(shelf, digests) => {
                return digests.iter().for_each(|digest| self.folder(shelf).remove(digest));
            }
        };
        report(done);
    }

    /// One self-contained `.glb` of all that is safe to draw of a closure.
    pub fn pack(&self, shelf: Shelf, closure: &Closure) -> Result<Vec<u8>, String> {
        pack::pack(self.model(shelf, closure)?)
    }

    fn folder(&self, shelf: Shelf) -> &Folder {
        &self.folders[shelf as usize]
    }

    fn model(&self, shelf: Shelf, closure: &Closure) -> Result<Model, String> {
        let path = |member: &Member| self.folder(shelf).path(&member.digest);
        let (model, others) = closure.0.split_first().ok_or("it has no files")?;
        let find = |uri: &str| {
            others
                .iter()
                .find(|member| member.name == uri)
                .map(path)
                .ok_or(format!("it needs {uri:?}, which is not among its files"))
        };
        Model::read(&path(model), find)
    }

    fn partial(&mut self, shelf: Shelf, ticket: Ticket) -> Result<Partial, String> {
        self.partials.remove(&ticket).map_or_else(|| self.folder(shelf).begin().map_err(disk), Ok)
    }
}
