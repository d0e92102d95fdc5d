//! Each client's snapshots: deltas against what it has acknowledged, in one packet each.

use super::Server;
use super::peers::{Peer, Stage};
use crate::PawnId;
use crate::limits::{KEPT_SNAPSHOTS, MAX_SNAPSHOT_BYTES};
use crate::protocol::{
    FromServer, OVERRIDES, OWNER, PAWNS, Record, SECTION_COUNT, Seen, Setting, SnapshotHeader, WORLD,
};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use surefoot_prefs::{Flags, Value};
use surefoot_sim::Tick;
use surefoot_sim::level::{ColliderId, Motion};
use surefoot_wire::{BitWriter, DeltaCache, Schema, Section, Table};

type Tables = [Table; SECTION_COUNT];

/// A pawn at this many metres is sent half as often as one close by, when not all fit.
const HALF_PRIORITY_METRES: f64 = 15.0;

/// What one client has been sent.
pub(super) struct Feed {
    /// The baseline that came with the welcome.
    first: Tables,
    /// Oldest first. Nothing older than the acknowledged one is kept.
    sent: VecDeque<(Tick, Tables)>,
    acknowledged: Option<Tick>,
    last_sent: Tick,
    /// For each pawn that was last left out: since when.
    waiting: FxHashMap<u32, Tick>,
}

impl Feed {
    pub fn new(world: Table) -> Self {
        let mut first = Tables::default();
        first[WORLD] = world;
        Self { first, sent: VecDeque::new(), acknowledged: None, last_sent: Tick(0), waiting: FxHashMap::default() }
    }

    pub fn acknowledge(&mut self, tick: Option<Tick>) {
        if let Some(index) = self.sent.iter().position(|(sent, _)| Some(*sent) == tick) {
            self.sent.drain(..index);
            self.acknowledged = tick;
        }
    }

    fn baseline(&self) -> (Option<Tick>, &Tables) {
        let acknowledged = self.sent.front().filter(|(tick, _)| Some(*tick) == self.acknowledged);
        acknowledged.map_or((None, &self.first), |(tick, tables)| (Some(*tick), tables))
    }

    fn encode(&self, header: &SnapshotHeader, tables: &Tables, schema: &Schema, deltas: &mut DeltaCache) -> BitWriter {
        let mut writer = header.write(64 + 8 * tables[PAWNS].rows().size_hint().0);
        for ((table, baseline), section) in tables.iter().zip(self.baseline().1).zip(&schema.0) {
            table.write(baseline, section, deltas, &mut writer);
        }
        writer
    }

    /// As much of `wanted` as `bits` can hold. The pawns that have waited longest for their distance go first.
    fn most_urgent(
        &mut self,
        wanted: &Table,
        mut bits: i64,
        tick: Tick,
        distance: impl Fn(u32) -> f64,
        section: &Section,
        deltas: &mut DeltaCache,
    ) -> Table {
        // What a row costs beyond its fields: its place among the rows, and its id if it is new.
        const PLACE_BITS: i64 = 3;
        const ID_BITS: i64 = 8;
        let baseline = &self.baseline().1[PAWNS];
        let pairs: Vec<_> = wanted.against(baseline).collect();
        let waited = |id| self.waiting.get(&id).map_or(0, |since| tick - *since) as f64 + 1.0;
        let changed = pairs.iter().enumerate().filter(|(_, pair)| pair.is_changed());
        let mut order: Vec<_> = changed
            .map(|(index, pair)| ((distance(pair.id) + HALF_PRIORITY_METRES) / waited(pair.id), index))
            .collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let mut rows: Vec<_> = pairs.iter().map(|pair| pair.old).collect();
        let mut waiting = FxHashMap::default();
        for (_, index) in order {
            let pair = &pairs[index];
            if bits > 0 {
                bits -= i64::from(deltas.delta(pair, section).1)
                    + PLACE_BITS
                    + if pair.old.is_none() { ID_BITS } else { 0 };
            }
            if bits > 0 {
                rows[index] = Some(pair.row);
            } else {
                waiting.insert(pair.id, self.waiting.get(&pair.id).copied().unwrap_or(tick + -1));
            }
        }
        let table = pairs.iter().zip(rows).filter_map(|(pair, row)| Some((pair.id, row?.clone()))).collect();
        self.waiting = waiting;
        table
    }
}

impl Server {
    pub(super) fn update_world_table(&mut self) {
        let replicated = || (0..).zip(self.common.prefs.entries()).filter(|(_, entry)| entry.has(Flags::REPLICATED));
        let table = self
            .world_table
            .updated(replicated().filter_map(|(row, it)| Some((row, Setting::of(it.value())?.to_row()))));
        let mut news = Vec::new();
        for (row, entry) in replicated() {
            let name = &entry.declaration.name;
            match entry.value() {
                Value::Text(text) if self.texts.get(name) != Some(text) => {
                    self.texts.insert(name.clone(), text.clone());
                    news.push(FromServer::Text(name.clone(), text.clone()));
                }
                Value::Text(_) => {}
                _ => news.extend(self.world_table.row(row).is_none().then(|| FromServer::Setting(row, name.clone()))),
            }
        }
        self.world_table = table;
        for peer in self.peers.values_mut().filter(|peer| matches!(peer.stage, Stage::Joined(_))) {
            news.iter().for_each(|message| peer.channel.push(message));
        }
    }

    fn update_seen_tables(&mut self) {
        for (&id, site) in &mut self.sites {
            let is_platform =
                |id: &ColliderId| site.place.collider(*id).is_some_and(|it| matches!(it.motion, Motion::Track(_)));
            site.seen = site.seen.updated(self.pawns.iter().filter(|pawn| pawn.place == id).map(|pawn| {
                let platform = pawn.body.state.ground.map(|ground| ground.collider).filter(is_platform);
                (pawn.id.0, Seen::of(&pawn.body.state, &pawn.rules, platform.unwrap_or(ColliderId::NONE)).to_row())
            }));
        }
    }

    pub(super) fn send_snapshots(&mut self) {
        const MOST_BITS: i64 = 8 * MAX_SNAPSHOT_BYTES as i64;
        self.update_seen_tables();
        self.deltas.clear();
        let pawns = &self.pawns;
        let find = |id: PawnId| pawns.binary_search_by_key(&id, |pawn| pawn.id).ok().map(|index| &pawns[index]);
        for (&id, peer) in &mut self.peers {
            let (Peer { stage: Stage::Joined(guest), .. }, Some(player)) = (peer, self.players.get(&id)) else {
                continue;
            };
            let (feed, own) = (&mut guest.feed, player.pawn.and_then(find));
            let mut tables = Tables::default();
            tables[WORLD] = self.world_table.clone();
            tables[OVERRIDES] = player.overrides_table.clone();
            if let Some(own) = own.filter(|own| !own.inputs.in_agreement) {
                tables[OWNER].push(own.id.0, own.body.state.to_row().into());
            }
            let others = self.sites[&guest.place]
                .seen
                .rows()
                .filter(|(id, _)| Some(PawnId(*id)) != player.pawn && !player.hidden.contains(&PawnId(*id)));
            tables[PAWNS] = others.map(|(id, row)| (id, row.clone())).collect();

            let mut header = SnapshotHeader {
                visit: guest.visit,
                tick: self.tick,
                spacing: if feed.sent.is_empty() {
                    1
                } else {
                    (self.tick - feed.last_sent).min(u16::MAX.into()) as u16
                },
                baseline: feed.baseline().0,
                newest_input: own.and_then(|own| own.inputs.newest),
                complete: true,
            };
            let mut writer = feed.encode(&header, &tables, &self.schema, &mut self.deltas);
            if i64::from(writer.written_bits()) > MOST_BITS {
                header.complete = false;
                let wanted = std::mem::replace(&mut tables[PAWNS], feed.baseline().1[PAWNS].clone());
                let mut room =
                    MOST_BITS - i64::from(feed.encode(&header, &tables, &self.schema, &mut self.deltas).written_bits());
                let centre = own.map(|own| own.body.state.position).unwrap_or_default();
                let distance = |id| find(PawnId(id)).map_or(0.0, |pawn| pawn.body.state.position.distance(centre));
                // A row's cost is known only roughly, so a choice that turns out too big is made again with less room.
                loop {
                    tables[PAWNS] =
                        feed.most_urgent(&wanted, room, self.tick, distance, &self.schema.0[PAWNS], &mut self.deltas);
                    writer = feed.encode(&header, &tables, &self.schema, &mut self.deltas);
                    let excess = i64::from(writer.written_bits()) - MOST_BITS;
                    if excess <= 0 || room <= 0 {
                        break;
                    }
                    room -= excess + 64;
                }
            } else {
                feed.waiting.clear();
            }
            self.common.send_bytes(id, writer.finish(), false);
            if feed.sent.len() == KEPT_SNAPSHOTS {
                feed.sent.pop_front();
            }
            feed.sent.push_back((self.tick, tables));
            feed.last_sent = self.tick;
        }
    }
}
