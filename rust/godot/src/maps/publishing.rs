//! `publish`, and a live server's following of what is published.

use super::{history_folder, is_writable};
use crate::files::{MapSource, find_files, globalized, model_files, resolve};
use crate::nodes::map::SurefootMap;
use crate::report::Code;
use crate::worker::Worker;
use crate::world::Runtime;
use godot::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use surefoot_session::PlayerId;
use surefoot_sim::map::{Entries, MAX_MODEL_BYTES, Map};
use surefoot_store::maps::{History, Publication, publish};

/// How often a live server looks for a new publication.
const INTERVAL: Duration = Duration::from_millis(250);

/// A publication's number, and what to tell those who asked for it.
type Outcome = Result<(u64, String), String>;

/// A map that is not in play.
struct Shelved {
    path: String,
    is_needed: bool,
    /// Its file and the folder of its versions, if it can be edited.
    history: Option<(PathBuf, PathBuf)>,
}

#[derive(Default)]
pub struct Publishing {
    pub(super) source: MapSource,
    looked: Option<Instant>,
    /// Those who have asked for a publication that has yet to begin.
    pub wanted: Vec<PlayerId>,
    running: Option<(Vec<PlayerId>, Worker<Outcome>)>,
}

/// The maps that are in play go as they are played, and `others` as saved.
fn pin(root: &Path, mut maps: BTreeMap<String, Entries>, others: Vec<Shelved>) -> Outcome {
    for Shelved { path, is_needed, history } in others {
        // After a crash, a file may be behind its versions.
        if let Some(((file, folder), (text, _))) = history.zip(MapSource::Working.read_map(&path).ok()) {
            History::new(path.clone(), file, folder, text).run([]);
        }
        match MapSource::Working.read_map(&path) {
            Ok((_, entries)) => drop(maps.entry(path).or_insert(entries)),
            Err(cause) if is_needed && !maps.contains_key(&path) => return Err(cause),
            Err(_) => {}
        }
    }
    let models = BTreeSet::from_iter(maps.iter().flat_map(|(path, entries)| model_files(path, entries)));
    let models =
        models.into_iter().map(|path| MapSource::Working.read(&path, MAX_MODEL_BYTES).map(|bytes| (path, bytes)));
    let texts = maps.iter().map(|(path, entries)| Ok((path.clone(), entries.to_text().into_bytes())));
    let fault = |(path, entries): (&String, &Entries)| {
        let map = Map::of(entries, &mut |name| MapSource::Working.read(&resolve(path, name), MAX_MODEL_BYTES));
        let fault = map.map_or_else(Some, |map| map.faults().next().map(|(_, fault)| fault))?;
        Some(format!("\nwarning: it is without a broken entry, {}", fault.in_file(path)))
    };
    let (number, plural) = (publish(root, texts.chain(models))?.number, if maps.len() == 1 { "" } else { "s" });
    let faults: String = maps.iter().filter_map(fault).collect();
    Ok((number, format!("published number {number}, with {} map{plural}{faults}", maps.len())))
}

impl Runtime {
    pub fn follow_publishing(&self) {
        let finished = self.publishing.borrow_mut().running.take_if(|(_, thread)| thread.is_finished());
        if let Some((askers, thread)) = finished {
            self.announce_publication(askers, thread.join().unwrap_or(Err("it was cut short".into())));
        }
        let Publishing { wanted, running, .. } = &mut *self.publishing.borrow_mut();
        let Some(world) = (!wanted.is_empty() && running.is_none()).then(|| self.world()).flatten() else { return };
        // A file may have been saved a moment ago.
        self.maps.borrow().values().filter_map(|shown| shown.keeper.as_ref()).for_each(|keeper| keeper.catch_up());
        self.exchange_versions();
        let session = self.session.borrow();
        let named = session.maps().values().filter(|live| !live.path.is_empty());
        let maps: BTreeMap<_, _> = named.map(|live| (live.path.clone(), live.map.entries().clone())).collect();
        let places = self.place_nodes().into_iter().filter_map(|node| Some((node.bind().map_path()?, true)));
        let listed = find_files(&world.bind().maps_folder.to_string(), "ron").into_iter().map(|path| (path, false));
        let shelved = |(path, is_needed): (String, bool)| {
            let history = is_writable(&path).then(|| (globalized(&path), history_folder(&path)));
            Shelved { path, is_needed, history }
        };
        let others = places.chain(listed).filter(|(path, _)| !maps.contains_key(path)).map(shelved).collect();
        let root = globalized(&session.settings().server.published);
        *running = Some((std::mem::take(wanted), Worker::spawn(move || pin(&root, maps, others))));
    }

    fn announce_publication(&self, askers: Vec<PlayerId>, result: Outcome) {
        let text = match &result {
            Ok((_, text)) => text.clone(),
            Err(cause) => format!("nothing was published: {cause}"),
        };
        if let Some(server) = self.session.borrow_mut().server_mut() {
            askers.into_iter().for_each(|player| server.notify(player, text.clone()));
        }
        match result {
            Ok((number, _)) => self.emit("published", &[(number as i64).to_variant()]),
            Err(_) => self.diagnostics.report(Code::PublishFailed, "publish", text),
        }
    }

    /// Has every map read again when the server becomes live or stops being so, or something new is published.
    pub fn follow_publication(&self) {
        let (mut publishing, mut session) = (self.publishing.borrow_mut(), self.session.borrow_mut());
        let is_live = session.settings().server.live && session.server().is_some();
        let was_live = publishing.source != MapSource::Working;
        if is_live == was_live && (!is_live || publishing.looked.is_some_and(|then| then.elapsed() < INTERVAL)) {
            return;
        }
        publishing.looked = Some(Instant::now());
        let source = match is_live.then(|| Publication::current(&globalized(&session.settings().server.published))) {
            None => MapSource::Working,
            Some(Ok(new)) if new.objection().is_some() => {
                let objection = new.objection().unwrap_or_default();
                session.server_mut().into_iter().for_each(|server| server.drain(&objection));
                if was_live { publishing.source.clone() } else { MapSource::Published(Err(objection)) }
            }
            Some(found) if publishing.source == MapSource::Published(found.clone()) => return,
            Some(found) => match found.and_then(Publication::whole) {
                Err(_) if was_live => return,
                found => MapSource::Published(found),
            },
        };
        if std::mem::replace(&mut publishing.source, source.clone()) == source {
            return;
        }
        drop((publishing, session));
        self.diagnostics.resolve(|it| it.code == Code::NotPublished);
        match &source {
            MapSource::Published(Ok(publication)) => tracing::info!(event = "publication", number = publication.number),
            MapSource::Published(Err(cause)) => self.diagnostics.report(Code::NotPublished, "server", cause),
            MapSource::Working => {}
        }
        self.place_nodes().into_iter().for_each(|mut node| node.bind_mut().pin(is_live));
        let nodes: Vec<_> = self.maps.borrow().keys().filter_map(|&id| self.map_node(id)).collect();
        nodes.into_iter().for_each(|mut node: Gd<SurefootMap>| node.bind_mut().load_anew());
    }
}
