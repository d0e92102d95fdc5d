//! Reading snapshots by the server's schema, and acting on them.

use super::Client;
use super::clock::Clock;
use super::predictor::Predictor;
use super::travel::Passage;
use crate::PawnId;
use crate::limits::{KEPT_SNAPSHOTS, MAX_PREFERENCES};
use crate::protocol::StateHasher;
use crate::protocol::{
    ENTITIES, OVERRIDES, OWNER, PAWNS, PROPS, Record, SECTION_COUNT, Seen, Setting, SnapshotHeader, WORLD, Welcome,
    is_of_visit, schema,
};
use crate::{Cause, Code};
use std::collections::BTreeMap;
use std::sync::LazyLock;
use surefoot_prefs::{Access, Flags, Layer, MAX_LINE_BYTES, Registry, Value};
use surefoot_sim::Tick;
use surefoot_sim::mover::PawnState;
use surefoot_wire::{Basis, Delta};
use surefoot_wire::{BitReader, Projection, Schema, Table, WireError};

pub(super) struct Decoder {
    schema: Schema,
    /// For each of our sections.
    projections: [Projection; SECTION_COUNT],
    pub hasher: StateHasher,
    /// The name of each row in the server's tables of settings, and its settings that are text.
    names: BTreeMap<u32, String>,
    texts: BTreeMap<String, String>,
    /// The baseline that came with the welcome. Tables are in the server's order and fields.
    first: Vec<Table>,
    received: BTreeMap<Tick, Vec<Table>>,
    /// The newest snapshot, until a frame acts on it.
    pending: Option<SnapshotHeader>,
    /// The world and override tables that are in force, and how many preferences we had then.
    applied: Option<([Table; 2], usize)>,
}

impl Decoder {
    pub fn new(welcome: Welcome) -> Result<Self, WireError> {
        let Welcome { schema: theirs, settings: rows, .. } = welcome;
        theirs.validate()?;
        let ours = schema();
        let projections: [_; SECTION_COUNT] = std::array::from_fn(|index| Projection::new(&theirs.0, &ours.0[index]));
        let mut first = vec![Table::default(); theirs.0.len()];
        if let Some(section) = projections[WORLD].section() {
            let width = theirs.0[section].fields.len();
            if !rows.is_sorted_by(|a, b| a.0 < b.0) || rows.iter().any(|(_, _, cells)| cells.len() != width) {
                return Err(WireError::Malformed("its settings do not match its schema".into()));
            }
            first[section] = rows.iter().map(|(row, _, cells)| (*row, cells[..].into())).collect();
        }
        let names = rows.into_iter().map(|(row, name, _)| (row, name)).collect();
        let (texts, received) = Default::default();
        Ok(Self {
            hasher: StateHasher::new(&theirs.0),
            schema: theirs,
            projections,
            names,
            texts,
            first,
            received,
            pending: None,
            applied: None,
        })
    }

    pub fn learn_setting(&mut self, row: u32, name: String) {
        self.names.extend((self.names.len() < MAX_PREFERENCES).then_some((row, name)));
        self.applied = None;
    }

    pub fn learn_text(&mut self, name: String, text: String) {
        if self.texts.len() < MAX_PREFERENCES && text.len() <= MAX_LINE_BYTES {
            self.texts.insert(name, text);
        }
        self.applied = None;
    }

    pub fn forget_snapshots(&mut self) {
        (self.received, self.pending) = Default::default();
    }

    pub fn newest(&self) -> Option<Tick> {
        self.received.keys().next_back().copied()
    }

    /// Our `section` of the snapshot at `tick`. It is empty if the server has no such section.
    fn table(&self, tick: Option<Tick>, section: usize) -> &Table {
        static EMPTY: LazyLock<Table> = LazyLock::new(Table::default);
        let tables = tick.map_or(Some(&self.first), |tick| self.received.get(&tick));
        self.projections[section].section().zip(tables).map_or(&*EMPTY, |(index, tables)| &tables[index])
    }

    fn record<T: Record<N>, const N: usize>(&self, section: usize, row: &[u64]) -> T {
        T::from_row(self.projections[section].apply(row))
    }

    /// The values in a table of settings, by name.
    fn values<'a>(&'a self, section: usize, table: &'a Table) -> impl Iterator<Item = (&'a String, Value)> + 'a {
        table.rows().filter_map(move |(row, cells)| {
            Some((self.names.get(&row)?, self.record::<Setting, 2>(section, cells).value()))
        })
    }
}

impl Client {
    pub(super) fn handle_snapshot(&mut self, reader: &mut BitReader) -> Result<(), WireError> {
        let Some(decoder) = &mut self.decoder else { return Ok(()) };
        let header = SnapshotHeader::read(reader, self.link.server_tick)?;
        let find = |tick: Option<Tick>| tick.map_or(Some(&decoder.first), |tick| decoder.received.get(&tick));
        let is_current =
            self.visit.is_some_and(|(visit, since)| is_of_visit(header.visit, visit) && header.tick >= since);
        let is_news = is_current && !decoder.received.contains_key(&header.tick);
        let Some((baselines, older)) = find(header.baseline).zip(find(header.older)).filter(|_| is_news) else {
            return Ok(());
        };
        let mut tables = Vec::with_capacity(baselines.len());
        for (index, section) in decoder.schema.0.iter().enumerate() {
            let (start, basis) = (
                reader.read_bits(),
                Basis { baseline: &baselines[index], older: &older[index], trend: header.trend() },
            );
            tables.push(Delta::read(basis, section, reader)?);
            if let Some(ours) = decoder.projections.iter().position(|it| it.section() == Some(index)) {
                self.common.stats.section_bits[ours] += u64::from(reader.read_bits() - start);
            }
        }
        decoder.received.insert(header.tick, tables);
        if decoder.newest() == Some(header.tick) {
            (decoder.pending, self.link.server_tick) = (Some(header), header.tick);
        }
        self.clock.iter_mut().for_each(|clock| clock.count(&header));

        // A row never makes a pawn: one that the stream has not announced, or has removed, is passed over.
        for entry in decoder.table(Some(header.tick), PAWNS).entries() {
            let known = self.pawns.get_mut(&PawnId(entry.id));
            if let Some(known) = known.filter(|known| entry.age == 0 || !known.remote.is_visible()) {
                let seen: Seen = decoder.record(PAWNS, &entry.row);
                if seen.is_plausible() {
                    known.remote.add(header.tick + -i64::from(entry.age), seen);
                }
            }
        }
        if decoder.received.len() > KEPT_SNAPSHOTS {
            decoder.received.pop_first();
        }
        Ok(())
    }

    pub(super) fn apply_newest_snapshot(&mut self) {
        let Some(header) = self.decoder.as_mut().and_then(|decoder| decoder.pending.take()) else { return };
        self.apply_settings(header.tick);
        if let Err(error) = self.level.catch_up(header.tick + 1, &mut self.common) {
            return self.end(format!("This game could not follow the server's level: {error}."));
        }
        if let Some(decoder) = self.decoder.take() {
            for entry in decoder.table(Some(header.tick), PROPS).entries() {
                self.see_prop(header.tick + -i64::from(entry.age), decoder.record(PROPS, &entry.row));
            }
            for entry in decoder.table(Some(header.tick), ENTITIES).entries() {
                self.see_entity(
                    entry.id,
                    header.tick + -i64::from(entry.age),
                    header.spacing,
                    decoder.record(ENTITIES, &entry.row),
                );
            }
            self.decoder = Some(decoder);
        }
        self.crowd.rebuild(self.pawns.values().filter_map(|known| known.remote.occupant(known.info.layers)));
        let timing = self.timing();
        if self.clock.as_mut().is_some_and(|clock| clock.doubts(&header, timing)) {
            return;
        }
        let before = self.tick();
        let jumped = self.clock.as_mut().is_some_and(|clock| clock.observe(&header, timing));
        if jumped {
            self.common.stats.baseline_adopts += 1;
            self.jumped_at = self.common.now;
        }
        let present = self.clock.get_or_insert_with(|| Clock::new(header.tick, timing)).tick;

        if let Some((predictor, (newest, _))) =
            self.predictor.as_mut().zip(header.newest_input).filter(|_| present > before)
        {
            predictor.forget_inputs_after(newest);
        }

        let truth = self.decoder.as_ref().and_then(|decoder| {
            let (id, row) = decoder.table(Some(header.tick), OWNER).rows().next()?;
            let state: PawnState = decoder.record(OWNER, row);
            let predicted = self.predictor.as_ref().map_or(&state, |predictor| predictor.state_at(header.tick));
            Some((PawnId(id), decoder.hasher.fill(&state, predicted))).filter(|(_, state)| state.is_valid())
        });
        let truth = truth.zip(self.state_parts.take(&header)).filter(|_| self.passage == Passage::Arrived);
        if let Some(((id, state), game)) =
            truth.clone().filter(|((id, _), _)| self.predictor.is_none() && self.pawns.contains_key(id))
        {
            let predictor = self.predictor.insert(Predictor::new(id, header.tick, state, game));
            if let Some(traveller) = self.traveller.take().filter(|traveller| traveller.id == id) {
                predictor.body.controls = traveller.body.controls;
            }
        }
        let Some(predictor) = &mut self.predictor else { return };
        let truth = truth.filter(|((id, _), _)| *id == predictor.id).map(|((_, state), game)| (state, game));
        let was_wrong = predictor.reconcile(header.tick, truth, present, &self.rules);
        predictor.replays_after().into_iter().for_each(|tick| self.played.roll_back(tick));
        if was_wrong {
            let has_just_jumped = self.common.now - self.jumped_at < 2.0 * timing.round_trip + 0.3;
            let cause = if has_just_jumped { Cause::Stall } else { header.dispute.unwrap_or(Cause::Unexplained) };
            self.common.stats.corrections += 1;
            self.common.stats.causes[cause as usize] += 1;
        }
    }

    fn apply_settings(&mut self, tick: Tick) {
        let Some(decoder) = &mut self.decoder else { return };
        let tables = [WORLD, OVERRIDES].map(|section| decoder.table(Some(tick), section));
        if decoder
            .applied
            .as_ref()
            .is_some_and(|(applied, known)| applied.each_ref() == tables && *known == self.common.prefs.entries().len())
        {
            return;
        }
        let prefs = &mut self.common.prefs;
        // A rule that the server lacks takes our default, never this machine's own value.
        let replicated = prefs.entries().iter().enumerate().filter(|(_, entry)| entry.has(Flags::REPLICATED));
        let mut values: BTreeMap<_, _> =
            replicated.map(|(index, entry)| (index, entry.declaration.default.clone())).collect();
        // Only what we declare as replicated: a server cannot set this player's own preferences.
        let ours = |prefs: &Registry, (name, value): (&String, Value)| {
            Some((prefs.index(name).ok().filter(|&index| prefs.entries()[index].has(Flags::REPLICATED))?, value))
        };
        let texts = decoder.texts.iter().map(|(name, text)| (name, Value::Text(text.clone())));
        values.extend(decoder.values(WORLD, tables[0]).chain(texts).filter_map(|setting| ours(prefs, setting)));
        for (index, value) in values {
            let name = prefs.entries()[index].declaration.name.clone();
            if let Err(error) = prefs.set(&name, value, Layer::Server, Access::Trusted) {
                self.common.diagnostics.report(
                    Code::ServerValueSkipped,
                    &name,
                    format!("the server's value was ignored: {error}"),
                );
            }
        }
        let fitted =
            |(index, value): (usize, Value)| Some((index, prefs.entries()[index].declaration.fit(value).ok()?.0));
        self.overrides =
            decoder.values(OVERRIDES, tables[1]).filter_map(|setting| fitted(ours(prefs, setting)?)).collect();
        decoder.applied = Some((tables.map(Table::clone), prefs.entries().len()));
        self.refresh();
        self.rules = self.common.settings.rules_with(&self.common.prefs, &self.overrides);
    }
}
