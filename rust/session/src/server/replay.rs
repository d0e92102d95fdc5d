//! A server that takes its players, rules and inputs from a recording, and checks that it gets the same states.

use super::Server;
use crate::limits::MAX_PEERS;
use crate::protocol::{InputFormat, OWNER, PROPS, Record, SeenProp, Shapes, StateHasher, schema};
use crate::recording::{Entry, Reader};
use crate::{PawnId, PawnInfo, PlaceId, PlayerId};
use glam::DVec3;
use std::collections::BTreeMap;
use surefoot_prefs::{Access, Flags, Layer, Value};
use surefoot_sim::Tick;
use surefoot_sim::level::WORLD_EXTENT;
use surefoot_sim::map::Spawn;
use surefoot_sim::mover::PawnState;
use surefoot_wire::{Basis, BitReader, Delta, Projection, Section, Table, WireError};

/// Whoever watches. No transport gives out this id.
pub(crate) const VIEWER: PlayerId = PlayerId(u32::MAX);
/// It steps last and blocks nobody, so the others move as if it were not there.
const VIEWER_PAWN: PawnId = PawnId(u32::MAX);
/// Half a million years, and all that a packet can name.
const MAX_TICK: u64 = 1 << 44;

pub(super) struct Replay {
    reader: Reader,
    first: Tick,
    input_format: InputFormat,
    state_projection: Projection,
    hasher: StateHasher,
    shapes: Shapes,
    inputs: Table,
    props: (BTreeMap<PlaceId, Table>, Section, Projection),
    /// Of the entries that are being read.
    place: PlaceId,
    /// Of the states after the tick that is next.
    expected: u32,
    first_difference: Option<Tick>,
    /// Known once it is over.
    verdict: Option<Result<String, String>>,
}

fn malformed(cause: impl ToString) -> WireError {
    WireError::Malformed(cause.to_string())
}

impl Server {
    pub(super) fn recorded_hash(&self, hasher: &StateHasher) -> u32 {
        let recorded = self.pawns.iter().filter(|pawn| pawn.id != VIEWER_PAWN);
        recorded.fold(0, |hash, pawn| hasher.hash(&pawn.body.state, hash)) as u32
    }

    /// The server must be new.
    pub(crate) fn start_replay(&mut self, bytes: Vec<u8>) -> Result<(), String> {
        let mut reader = Reader::new(bytes)?;
        let Some(Entry::Start { tick: tick @ Tick(..MAX_TICK), state, input, props }) =
            reader.next_entry().map_err(|it| it.to_string())?
        else {
            return Err("it holds no ticks".into());
        };
        input.validate().and(props.validate()).map_err(|cause| cause.to_string())?;
        let state = [state];
        self.tick = tick;
        self.replay = Some(Replay {
            reader,
            first: tick,
            input_format: InputFormat::new(input),
            state_projection: Projection::new(&state, &schema().0[OWNER]),
            hasher: StateHasher::new(&state),
            shapes: Shapes::default(),
            inputs: Table::default(),
            place: PlaceId::DEFAULT,
            props: (BTreeMap::new(), props.clone(), Projection::new(&[props], &schema().0[PROPS])),
            expected: 0,
            first_difference: None,
            verdict: None,
        });
        self.load_next_tick();
        Ok(())
    }

    /// What came of it, once it has ended. It is an error if the states differed, or the file is damaged.
    pub(crate) fn replay_verdict(&self) -> Option<Result<String, String>> {
        self.replay.as_ref()?.verdict.clone()
    }

    /// Gives the viewer a pawn that flies, a little behind the first of the others.
    pub(crate) fn spawn_viewer(&mut self) {
        let state = self.pawns.first().map(|pawn| pawn.body.state).unwrap_or_default();
        let (sin, cos) = state.yaw.sin_cos();
        let home = Spawn { position: state.position + DVec3::new(3.0 * sin, 1.0, 3.0 * cos), yaw: state.yaw.radians() };
        if self.pawn(VIEWER_PAWN).is_none()
            && self
                .add_pawn(VIEWER_PAWN, PawnInfo { layers: 0, ..PawnInfo::of(VIEWER) }, PlaceId::DEFAULT, home)
                .is_ok()
        {
            self.set_flying(VIEWER, true);
        }
    }

    /// After a tick: checks it, and readies the next.
    pub(super) fn replay_next(&mut self) {
        let Some(replay) = self.replay.as_ref().filter(|replay| replay.verdict.is_none()) else { return };
        if replay.first_difference.is_none() && self.recorded_hash(&replay.hasher) != replay.expected {
            self.replay.iter_mut().for_each(|replay| replay.first_difference = Some(self.tick));
            self.notify(VIEWER, format!("tick {} is the first to differ from the recording", self.tick.0));
        }
        self.load_next_tick();
    }

    fn load_next_tick(&mut self) {
        let ending = loop {
            let Some(replay) = &mut self.replay else { return };
            match replay.reader.next_entry() {
                Ok(None) => break Ok("stops short"),
                Ok(Some(Entry::End)) => break Ok("ends"),
                Ok(Some(entry)) => {
                    let is_tick = matches!(entry, Entry::Tick { .. });
                    match self.apply(entry) {
                        Ok(()) if is_tick => return,
                        Ok(()) => {}
                        Err(cause) => break Err(cause),
                    }
                }
                Err(cause) => break Err(cause),
            }
        };
        let Some(replay) = &mut self.replay else { return };
        let (ticks, seconds) = (self.tick - replay.first, self.common.settings.rules.tick_seconds);
        replay.verdict = Some(match (ending, replay.first_difference) {
            (Err(cause), _) => Err(format!("The recording is damaged after {ticks} ticks: {cause}.")),
            (Ok(how), None) => Ok(format!("The recording {how} after {ticks} ticks, and every one matched.")),
            (Ok(how), Some(tick)) => {
                let time = (tick - replay.first) as f64 * seconds;
                Err(format!(
                    "The recording {how} after {ticks} ticks. Tick {}, at {time:.2} s, was the first to differ.",
                    tick.0
                ))
            }
        });
    }

    fn apply(&mut self, entry: Entry) -> Result<(), WireError> {
        let is_known = matches!(entry, Entry::Pawn(id, _) if self.pawn(id).is_some());
        let Some(replay) = &mut self.replay else { return Ok(()) };
        let place = replay.place;
        match entry {
            Entry::Place(name) => {
                replay.place = PlaceId::named(&name);
                self.open_place(&name).map_err(malformed)?;
            }
            Entry::PlaceClosed(id) => {
                replay.place = PlaceId::DEFAULT;
                replay.props.0.remove(&id);
                self.close_place(id);
            }
            Entry::Maps(maps) => {
                maps.iter().try_for_each(|news| self.common.follow_map(place, news))?;
                self.edit_with_maps(place, Vec::new(), maps);
            }
            Entry::Start { .. } | Entry::End => return Err(malformed("it starts twice")),
            Entry::Player(VIEWER, _) | Entry::Pawn(VIEWER_PAWN, _) => return Err(malformed("an id is out of range")),
            // A preference that this game does not have is passed over.
            Entry::Setting(name, text) if self.common.prefs.find(&name).is_ok_and(|it| it.has(Flags::REPLICATED)) => {
                self.common.prefs.set(&name, Value::Text(text), Layer::Script, Access::Trusted).map_err(malformed)?;
                self.refresh();
            }
            Entry::Setting(..) => {}
            Entry::Shape(shape) => replay.shapes.add(shape)?,
            Entry::Edits(edits) => {
                let edits = std::mem::take(&mut replay.shapes).resolve(edits, &self.sites[&place].place)?;
                self.edit(place, edits);
            }
            Entry::Player(id, name) if self.players.contains_key(&id) => self.rename(id, &name),
            Entry::Player(..) if self.players.len() >= MAX_PEERS - 1 => {
                return Err(malformed("it has too many players"));
            }
            Entry::Player(id, name) => self.add_player(id, &name, 1.0, None),
            Entry::PlayerGone(id) => self.remove_player(id),
            Entry::Overrides(id, named) => {
                self.set_overrides(id, named.into_iter().map(|(name, text)| (name, Value::Text(text))))
            }
            Entry::Pawn(id, info) if is_known => {
                self.set_layers(id, info.layers, info.mask);
                info.player.into_iter().for_each(|_| self.give_to_host(id));
            }
            Entry::Pawn(id, info) => {
                self.add_pawn(id, info, place, Spawn { position: DVec3::ZERO, yaw: 0.0 }).map_err(malformed)?
            }
            Entry::PawnGone(id) => self.despawn(id),
            // A move may be of an entity that was gone by the end of its tick.
            Entry::News(news) => news.into_iter().for_each(|news| _ = self.publish(place, news)),
            Entry::State(id, row) => {
                let recorded = PawnState::from_row(replay.state_projection.apply(&row));
                let hasher = replay.hasher;
                if !self.change_state(id, |state| *state = hasher.fill(&recorded, state)) {
                    return Err(malformed("a pawn's state is impossible"));
                }
                self.pawn_mut(id).into_iter().for_each(|pawn| pawn.requested_scale = recorded.wanted_scale);
            }
            Entry::Props(delta) => {
                let ((tables, section, projection), site) = (&mut replay.props, self.sites.entry(place).or_default());
                let table = tables.entry(place).or_default();
                *table = Delta::read(Basis::of(table), section, &mut BitReader::new(&delta))?;
                let seen: Vec<_> =
                    table.rows().map(|(id, row)| (id, SeenProp::from_row(projection.apply(row)))).collect();
                seen.iter().for_each(|(_, seen)| site.place.move_prop(seen.collider, seen.pose, self.tick + 1));
                site.props = site.props.updated(seen.iter().map(|(id, seen)| (*id, seen.to_row())));
            }
            Entry::Tick { inputs, forgiven, hash } => {
                replay.inputs =
                    Delta::read(Basis::of(&replay.inputs), &replay.input_format.section, &mut BitReader::new(&inputs))?;
                replay.expected = hash;
                for pawn in self.pawns.iter_mut().filter(|pawn| pawn.id != VIEWER_PAWN) {
                    let row = replay.inputs.row(pawn.id.0).ok_or_else(|| malformed("a pawn has no input"))?;
                    let claim = forgiven.binary_search_by_key(&pawn.id, |(id, _)| *id).ok().map(|at| forgiven[at].1);
                    let claim = claim.filter(|claim| claim.length() < WORLD_EXTENT);
                    pawn.inputs.replay(replay.input_format.input(row), claim);
                }
            }
        }
        Ok(())
    }
}
