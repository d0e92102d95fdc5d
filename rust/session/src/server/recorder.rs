//! Writes down all that the server's ticks depend on.

use super::Server;
use crate::limits::MAX_RECORDING_BYTES;
use crate::protocol::{FromServer, Manifest, PROPS, Record, StateHasher, state_section};
use crate::recording::{Entry, header};
use crate::settings::Overrides;
use crate::{Code, Diagnostics, Event, PawnId, PlaceId, PlayerId};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use surefoot_prefs::{CHEATS, Flags, Value};
use surefoot_sim::mover::{Input, PawnState};
use surefoot_wire::{Basis, BitWriter, Delta, DeltaCache, Section, Table};

/// Every pawn's state is written, and the file flushed, once in this many ticks.
const KEYFRAME_TICKS: u64 = 120;
/// The viewer of a playback sets these.
const UNRECORDED: [&str; 2] = [CHEATS, "world.timeScale"];

pub(super) struct Recorder {
    path: String,
    diagnostics: Diagnostics,
    file: BufWriter<Box<dyn Write + Send>>,
    written: usize,
    failure: Option<io::Error>,
    /// It starts as a tick ends, when no edit is half way to taking effect.
    ticks: Option<u64>,
    input_section: Section,
    hasher: StateHasher,
    /// These are as the file has them so far.
    settings: (u64, BTreeMap<String, Value>),
    overrides: BTreeMap<PlayerId, Overrides>,
    states: Vec<(PawnId, PawnState)>,
    inputs: Table,
    props: BTreeMap<PlaceId, Table>,
    place: PlaceId,
}

/// Makes `new` what the file has, and returns the delta that says so.
fn advance(known: &mut Table, new: Table, section: &Section) -> Vec<u8> {
    let (cache, mut writer) = (&mut DeltaCache::default(), BitWriter::after(Vec::new()));
    *known = Delta::new(&new, Basis::of(known), section, cache).write(cache, &mut writer);
    writer.finish()
}

impl Recorder {
    fn write(&mut self, entry: Entry) {
        let bytes = entry.encode();
        self.written += bytes.len();
        if self.written > MAX_RECORDING_BYTES {
            self.failure = Some(io::Error::other(format!("it reached the limit of {MAX_RECORDING_BYTES} bytes")));
        } else if self.failure.is_none() {
            self.failure = self.file.write_all(&bytes).err();
        }
    }

    fn write_in(&mut self, place: Option<&str>, entry: Entry) {
        if let Some(name) = place.filter(|name| PlaceId::named(name) != self.place) {
            self.place = PlaceId::named(name);
            self.write(Entry::Place(name.into()));
        }
        self.write(entry);
    }

    pub fn close_place(&mut self, id: PlaceId) {
        if self.ticks.is_some() {
            self.props.remove(&id);
            self.place = PlaceId::DEFAULT;
            self.write(Entry::PlaceClosed(id));
        }
    }

    /// Takes what the clients in the place of this name are told, or all of them.
    pub fn hear(&mut self, place: Option<&str>, message: &FromServer) {
        let entry = match message {
            _ if self.ticks.is_none() => return,
            FromServer::Shape(shape) => Entry::Shape(shape.clone()),
            FromServer::Level { edits, maps, .. } | FromServer::Edits { edits, maps, .. } => {
                if !maps.is_empty() {
                    self.write_in(place, Entry::Maps(maps.clone()));
                }
                Entry::Edits(edits.clone())
            }
            FromServer::Player(id, name) => Entry::Player(*id, name.clone()),
            FromServer::PlayerGone(id) => {
                self.overrides.remove(id);
                Entry::PlayerGone(*id)
            }
            FromServer::Pawn(id, info) => Entry::Pawn(*id, info.clone()),
            FromServer::PawnGone(id) => Entry::PawnGone(*id),
            FromServer::News(_, news) => Entry::News(news.clone()),
            _ => return,
        };
        self.write_in(place, entry);
    }

    fn finish(&mut self) -> io::Result<()> {
        if self.ticks.take().is_some() {
            self.write(Entry::End);
        }
        self.file.flush().and(self.failure.take().map_or(Ok(()), Err))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Err(cause) = self.finish() {
            self.diagnostics.report(Code::FileUnwritten, &self.path, format!("{} is cut short: {cause}", self.path));
        }
    }
}

impl Server {
    pub(crate) fn is_recording(&self) -> bool {
        self.recorder.is_some()
    }

    pub(crate) fn start_recording(&mut self, path: String, file: Box<dyn Write + Send>) {
        let mut file = BufWriter::new(file);
        self.recorder = Some(Recorder {
            path,
            failure: file.write_all(&header()).err(),
            file,
            written: header().len(),
            ticks: None,
            input_section: Input::section("input"),
            hasher: StateHasher::new(&self.schema.0),
            settings: Default::default(),
            overrides: BTreeMap::new(),
            states: Vec::new(),
            inputs: Table::default(),
            props: BTreeMap::new(),
            place: PlaceId::DEFAULT,
            diagnostics: self.common.diagnostics.clone(),
        });
    }

    pub(crate) fn stop_recording(&mut self) -> Result<String, String> {
        let mut recorder = self.recorder.take().ok_or("nothing is being recorded or played back")?;
        let ticks = recorder.ticks.unwrap_or(0);
        match recorder.finish() {
            Ok(()) => Ok(format!("recorded {ticks} ticks to {}", recorder.path)),
            Err(cause) => Err(format!("the recording {} has stopped, because {cause}", recorder.path)),
        }
    }

    /// Before a tick: whatever has changed since the last, by any means.
    pub(super) fn record_changes(&mut self) {
        let Some(recorder) = &mut self.recorder else { return };
        let (Some(ticks), prefs) = (recorder.ticks, &self.common.prefs) else { return };
        if std::mem::replace(&mut recorder.settings.0, prefs.revision()) != prefs.revision() {
            for entry in prefs.entries().iter().filter(|it| it.has(Flags::REPLICATED)) {
                let (name, value) = (&entry.declaration.name, entry.value());
                if !UNRECORDED.contains(&name.as_str())
                    && recorder.settings.1.insert(name.clone(), value.clone()).as_ref() != Some(value)
                {
                    recorder.write(Entry::Setting(name.clone(), value.to_string()));
                }
            }
        }
        for (&id, player) in &self.players {
            if *recorder.overrides.entry(id).or_default() != player.overrides {
                recorder.overrides.insert(id, player.overrides.clone());
                let named = |(&index, value): (&usize, &Value)| {
                    (prefs.entries()[index].declaration.name.clone(), value.to_string())
                };
                recorder.write(Entry::Overrides(id, player.overrides.iter().map(named).collect()));
            }
        }
        for pawn in &self.pawns {
            let known =
                recorder.states.binary_search_by_key(&pawn.id, |(id, _)| *id).map(|at| recorder.states[at].1.to_row());
            if ticks % KEYFRAME_TICKS == 0 || known != Ok(pawn.body.state.to_row()) {
                recorder.write(Entry::State(pawn.id, pawn.body.state.to_row().into()));
            }
        }
    }

    /// How each place's entities and props have moved.
    fn record_bodies(&mut self, recorder: &mut Recorder) {
        for (&id, site) in &mut self.sites {
            if !site.entities.moves.is_empty() {
                recorder.write_in(Some(&site.name), Entry::News(std::mem::take(&mut site.entities.moves)));
            }
            if self.replay.is_none() {
                site.update_prop_table();
            }
            let known = recorder.props.entry(id).or_default();
            if site.props != *known {
                let delta = advance(known, site.props.clone(), &self.schema.0[PROPS]);
                recorder.write_in(Some(&site.name), Entry::Props(delta));
            }
        }
    }

    /// After a tick: its inputs, and a hash of what they led to.
    pub(super) fn record_tick(&mut self) {
        let Some(mut recorder) = self.recorder.take() else { return };
        match recorder.ticks {
            None => {
                recorder.ticks = Some(0);
                let (state, input) = (state_section(), recorder.input_section.clone());
                recorder.write(Entry::Start { tick: self.tick, state, input, props: self.schema.0[PROPS].clone() });
                self.roster().iter().for_each(|message| recorder.hear(None, message));
                for (id, name) in self.open_places() {
                    self.place_for(id, &Manifest::default())
                        .iter()
                        .for_each(|message| recorder.hear(Some(name), message));
                }
                self.sites.values_mut().for_each(|site| site.entities.moves.clear());
                self.record_bodies(&mut recorder);
            }
            Some(ticks) => {
                self.record_bodies(&mut recorder);
                let inputs = recorder.inputs.updated(self.pawns.iter().map(|pawn| (pawn.id.0, pawn.ran.0.to_row())));
                let inputs = advance(&mut recorder.inputs, inputs, &recorder.input_section);
                recorder.states.clear();
                recorder.states.extend(self.pawns.iter().map(|pawn| (pawn.id, pawn.body.state)));
                let forgiven = self.pawns.iter().filter_map(|pawn| Some((pawn.id, pawn.ran.1?))).collect();
                recorder.write(Entry::Tick { inputs, forgiven, hash: self.recorded_hash(&recorder.hasher) });
                recorder.ticks = Some(ticks + 1);
                if ticks % KEYFRAME_TICKS == 0 && recorder.failure.is_none() {
                    recorder.failure = recorder.file.flush().err();
                }
            }
        }
        if self.recorder.insert(recorder).failure.is_some() {
            let (Ok(text) | Err(text)) = self.stop_recording();
            self.common.diagnostics.report(Code::FileUnwritten, "recording", &text);
            self.common.events.push_back(Event::Notice(text));
        }
    }
}
