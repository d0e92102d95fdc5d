//! What the server says over the reliable stream.

use super::snapshots::Decoder;
use super::travel::Passage;
use super::{Client, Known};
use crate::limits::{MAX_PAWNS, MAX_PEERS};
use crate::protocol::{FromServer, display_name, level_digest};
use crate::remote::Remote;
use crate::{Event, PawnId, PawnInfo};
use surefoot_wire::WireError;
use surefoot_wire::message::{self, MAX_MESSAGE_BYTES};

impl Client {
    pub(super) fn read_messages(&mut self) -> Result<(), WireError> {
        while let Some(bytes) = self.channel.poll_message(MAX_MESSAGE_BYTES)?.filter(|_| !self.ended) {
            self.handle_message(message::decode::<_, { 2 * MAX_MESSAGE_BYTES }>(&bytes)?)?;
        }
        Ok(())
    }

    fn handle_message(&mut self, message: FromServer) -> Result<(), WireError> {
        match message {
            FromServer::Goodbye(reason) => self.end(reason),
            FromServer::Challenge(challenge) if self.challenge.is_none() && challenge.is_plausible() => {
                self.answer(challenge)
            }
            FromServer::Challenge(_) => return Err(WireError::Malformed("its challenge is out of place".into())),
            FromServer::Setting(row, name) => {
                self.decoder.iter_mut().for_each(|decoder| decoder.learn_setting(row, name.clone()))
            }
            FromServer::Text(name, text) => {
                self.decoder.iter_mut().for_each(|decoder| decoder.learn_text(name.clone(), text.clone()));
            }
            FromServer::Operator(is_operator) => self.is_operator = is_operator,
            FromServer::Welcome(welcome) => {
                self.player = Some(welcome.player);
                self.decoder = Some(Decoder::new(welcome)?);
            }
            FromServer::Enter { visit, place, tick, arrival } => self.enter(visit, place, tick, arrival),
            FromServer::Reverted => self.common.events.push_back(Event::Reverted(self.level.id)),
            FromServer::Shape(shape) => self.level.shapes.add(shape)?,
            FromServer::Level { stale, edits, maps, digest } => {
                self.level.correct(&stale, edits, maps, &mut self.common)?;
                self.passage = Passage::Arrived;
                if level_digest(&self.level.place) != digest {
                    self.end("This game could not build the same collision as the server's. Use the same version of the game.".into());
                }
            }
            FromServer::Edits { tick, edits, maps } => {
                self.level.queue(tick, edits, maps);
                self.level.catch_up(
                    self.decoder.as_ref().and_then(Decoder::newest).unwrap_or_default() + 1,
                    &mut self.common,
                )?;
            }
            FromServer::Player(id, name) => {
                if self.players.insert(id, display_name(&name)).is_none() {
                    self.common.events.push_back(Event::PlayerJoined(id));
                }
                if self.players.len() > MAX_PEERS {
                    return Err(WireError::OverLimit { what: "the number of players", limit: MAX_PEERS });
                }
            }
            FromServer::PlayerGone(id) => {
                self.common.events.extend(self.players.remove(&id).map(|_| Event::PlayerLeft(id)))
            }
            FromServer::Pawn(id, info) => self.learn_pawn(id, info)?,
            FromServer::PawnGone(id) => self.forget_pawn(id),
            FromServer::PawnHidden(id, tick) => {
                self.pawns.get_mut(&id).into_iter().for_each(|known| known.remote.hide_after(tick))
            }
            FromServer::News(tick, batch) => self.hear_news(tick, batch),
            FromServer::Wearing(id, _) if !self.players.contains_key(&id) => {}
            FromServer::Wearing(id, avatar) => self.common.avatars.present.note_wearing(id, avatar),
            FromServer::Refused(avatar) => self.common.avatars.present.note_refusal(avatar),
            FromServer::Notice(text) => self.common.events.push_back(Event::Notice(text)),
        }
        Ok(())
    }

    fn learn_pawn(&mut self, id: PawnId, info: PawnInfo) -> Result<(), WireError> {
        let known = self.pawns.entry(id).or_insert_with(|| Known {
            info: info.clone(),
            remote: Remote::default(),
            shown: false,
        });
        known.info = info.clone();
        if known.shown {
            self.common.events.push_back(Event::PawnChanged(id, info));
        }
        if self.pawns.len() > MAX_PAWNS {
            Err(WireError::OverLimit { what: "the number of pawns", limit: MAX_PAWNS })
        } else {
            Ok(())
        }
    }

    pub(super) fn forget_pawn(&mut self, id: PawnId) {
        if self.pawns.remove(&id).is_some_and(|known| known.shown) {
            self.common.events.push_back(Event::PawnRemoved(id));
        }
        self.predictor.take_if(|predictor| predictor.id == id);
        self.traveller.take_if(|traveller| traveller.id == id);
    }
}
