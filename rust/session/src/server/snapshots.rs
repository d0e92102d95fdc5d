//! Each client's snapshots: deltas against what it has acknowledged, in one packet each.

use super::peers::{Peer, Stage};
use super::{Server, Site};
use crate::PawnId;
use crate::limits::MAX_SNAPSHOT_BYTES;
use crate::protocol::{
    ENTITIES, FromServer, OVERRIDES, OWNER, PAWNS, PROPS, Packet, Record, SECTION_COUNT, STATE_PART_BYTES, Seen,
    SeenProp, Setting, SnapshotHeader, WORLD,
};
use glam::Vec3;
use surefoot_prefs::{Flags, Value};
use surefoot_sim::Tick;
use surefoot_sim::level::{ColliderId, Motion};
use surefoot_wire::{Basis, Delta, Table};

/// A row at this many metres is sent half as often as one close by, when not all fit.
const HALF_PRIORITY_METRES: f32 = 15.0;
/// Beyond this all are alike, so that none waits more than eight times as long as another.
const FAR_METRES: f32 = 105.0;

/// Looks up ids that ascend in a list whose ids do.
fn seeker<'a, T: Copy>(mut list: &'a [(u32, T)]) -> impl FnMut(u32) -> Option<T> + 'a {
    move |id| {
        list = &list[list.iter().take_while(|(other, _)| *other < id).count()..];
        list.first().filter(|(found, _)| *found == id).map(|(_, value)| *value)
    }
}

/// The rows that have waited longest for their distance go first. `waiting` becomes those left out, and since when.
fn fit_by_priority(
    delta: &mut Delta,
    bits: u32,
    (centre, positions): (Vec3, &[(u32, Vec3)]),
    tick: Tick,
    waiting: &mut Vec<(u32, Tick)>,
) {
    if delta.bits() <= bits {
        return waiting.clear();
    }
    let earlier = std::mem::take(waiting);
    let (mut position, mut since) = (seeker(positions), seeker(&earlier));
    let rank = |id| {
        let waited = since(id).map_or(0, |since| tick - since) + 1;
        (position(id).unwrap_or(centre).distance(centre).min(FAR_METRES) + HALF_PRIORITY_METRES) / waited as f32
    };
    delta.fit(bits, rank, |id| waiting.push((id, tick + -1)));
    waiting.sort_unstable_by_key(|(id, _)| *id);
    let mut since = seeker(&earlier);
    waiting.iter_mut().for_each(|(id, first)| *first = since(*id).unwrap_or(*first));
}

impl Site {
    /// Of its props, and of its entities that are attached to nothing, by row.
    fn positions(&self) -> [Vec<(u32, Vec3)>; 2] {
        let props =
            self.props.rows().map(|(id, row)| (id, SeenProp::from_row(row.iter().copied()).pose.pose().position));
        let free = self.entities.moved.iter().filter(|(_, seen)| seen.anchorings == 0);
        [props.collect(), free.map(|(&row, seen)| (row, seen.pose.pose().position)).collect()]
    }
}

impl Server {
    pub(super) fn update_world_table(&mut self) {
        let replicated = || (0..).zip(self.common.prefs.entries()).filter(|(_, entry)| entry.has(Flags::REPLICATED));
        let table = self.world_table.updated(
            replicated().filter_map(|(row, it)| Some((row, Setting::of(it.value(), it.declaration.choices)?.to_row()))),
        );
        let mut news = Vec::new();
        for (row, entry) in replicated() {
            let name = &entry.declaration.name;
            match entry.declaration.choices.is_empty().then(|| entry.value()) {
                Some(Value::Text(text)) if self.texts.get(name) != Some(text) => {
                    self.texts.insert(name.clone(), text.clone());
                    news.push(FromServer::Text(name.clone(), text.clone()));
                }
                Some(Value::Text(_)) => {}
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
            site.seen = site.seen.updated(self.pawns.iter_mut().filter(|pawn| pawn.place == id).map(|pawn| {
                let platform = pawn.body.state.ground.map(|ground| ground.collider).filter(is_platform);
                let seen = Seen::of(&pawn.body.state, &pawn.rules, platform.unwrap_or(ColliderId::NONE));
                pawn.past.add(self.tick, seen);
                pawn.past.forget_before(self.tick.0 as f64 - self.common.settings.longest_rewind());
                (pawn.id.0, seen.to_row())
            }));
            if self.replay.is_none() {
                site.update_prop_table();
            }
            site.entities.update_table();
        }
    }

    pub(super) fn send_snapshots(&mut self) {
        self.update_seen_tables();
        self.deltas.clear();
        let (pawns, tick, nothing) = (&self.pawns, self.tick, Table::default());
        let find = |id: PawnId| pawns.binary_search_by_key(&id, |pawn| pawn.id).ok().map(|index| &pawns[index]);
        let positions: Vec<_> = pawns.iter().map(|pawn| (pawn.id.0, pawn.body.state.position.as_vec3())).collect();
        let bodies: Vec<_> = self.sites.iter().map(|(&id, site)| (id, site.positions())).collect();
        for (&id, peer) in &mut self.peers {
            let (Peer { stage: Stage::Joined(guest), .. }, Some(player)) = (peer, self.players.get(&id)) else {
                continue;
            };
            let Some((_, [props, entities])) = bodies.iter().find(|(id, _)| *id == guest.place && guest.arrived) else {
                continue;
            };
            let (feed, own, site) = (&mut guest.feed, player.pawn.and_then(find), &self.sites[&guest.place]);
            let parts = own.map_or(&[][..], |own| &own.body.game.bytes).chunks(STATE_PART_BYTES);
            // A large state goes less often, so that a client cannot have the server send much by being wrong.
            let disputed = own.filter(|own| own.inputs.dispute.is_some() && feed.is_turn_of_state(parts.len()));
            let owner = disputed.map(|own| {
                (0..).zip(parts.clone()).for_each(|(index, bytes)| {
                    self.common.send(id, &Packet::StatePart { tick: tick.0 as u16, index, bytes })
                });
                Table::from_iter([(own.id.0, own.body.state.to_row().into())])
            });
            let mut others = site.seen.without(player.pawn.map(|pawn| pawn.0));
            if !player.hidden.is_empty() {
                let shown = others.rows().filter(|(id, _)| !player.hidden.contains(&PawnId(*id)));
                others = shown.map(|(id, row)| (id, row.clone())).collect();
            }
            let mut wanted = [(&nothing, &[][..]); SECTION_COUNT];
            wanted[WORLD].0 = &self.world_table;
            wanted[OVERRIDES].0 = &player.overrides_table;
            wanted[OWNER].0 = owner.as_ref().unwrap_or(&nothing);
            wanted[PAWNS] = (&others, &positions);
            wanted[PROPS] = (&site.props, props);
            wanted[ENTITIES] = (&site.entities.table, entities);

            let [baseline, older] = feed.choose_baselines(tick);
            let header = SnapshotHeader {
                visit: guest.visit,
                tick,
                spacing: feed.ticks_since_last(tick),
                baseline,
                older,
                dispute: disputed.and_then(|own| own.inputs.dispute),
                state_parts: parts.len() as u8,
                newest_input: own.and_then(|own| own.inputs.newest),
            };
            let (mut writer, mut waiting) = (header.write(), std::mem::take(&mut feed.waiting));
            let (baselines, older) = (feed.tables(baseline), feed.tables(older));
            let mut deltas: [_; SECTION_COUNT] = std::array::from_fn(|index| {
                let basis = Basis { baseline: &baselines[index], older: &older[index], trend: header.trend() };
                Delta::new(wanted[index].0, basis, &self.schema.0[index], &mut self.deltas)
            });
            // However many pawns there are, props and entities each keep a share.
            let shares =
                [PROPS, ENTITIES].map(|index| (index, deltas[index].bits().min(8 * MAX_SNAPSHOT_BYTES as u32 / 3)));
            let centre = own.map(|own| own.body.state.position.as_vec3()).unwrap_or_default();
            let tables = std::array::from_fn(|index| {
                let start = writer.written_bits();
                let kept_back = (SECTION_COUNT - index) as u32
                    + shares.iter().filter(|(later, _)| *later > index).map(|(_, bits)| bits).sum::<u32>();
                let room = (8 * MAX_SNAPSHOT_BYTES as u32).saturating_sub(start + kept_back);
                fit_by_priority(&mut deltas[index], room, (centre, wanted[index].1), tick, &mut waiting[index]);
                let sent = deltas[index].write(&self.deltas, &mut writer);
                self.common.stats.section_bits[index] += u64::from(writer.written_bits() - start);
                sent
            });
            feed.waiting = waiting;
            feed.note_sent(tick, self.common.now, tables);
            self.common.send_bytes(id, writer.finish(), false);
        }
    }
}
