//! Finding games on the local network: a broadcast question, and each host's answer.

use crate::Session;
use crate::protocol::display_name;
use serde::{Deserialize, Serialize};
use surefoot_wire::message;

/// A question is padded to this many bytes, and no answer is longer. So a forged sender gains no amplification.
pub const DATAGRAM_BYTES: usize = 400;
const QUESTION: &[u8] = b"surefoot?1";
const ANSWER: &[u8] = b"surefoot!1";

/// What a host says of its game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advert {
    /// The same at each of a host's addresses.
    pub id: u32,
    pub port: u16,
    pub name: String,
    pub map: String,
    pub players: u16,
    pub max_players: u16,
    pub needs_password: bool,
}

/// Other games made with Surefoot have other names, and ignore each other.
fn opening(kind: &[u8], game: &str) -> Vec<u8> {
    [kind, &xxhash_rust::xxh3::xxh3_64(game.as_bytes()).to_le_bytes()].concat()
}

/// The datagram to broadcast.
pub fn question(game: &str) -> Vec<u8> {
    let mut bytes = opening(QUESTION, game);
    bytes.resize(DATAGRAM_BYTES, 0);
    bytes
}

/// What a host that listens on `port` says to a datagram, if anything.
pub fn answer(datagram: &[u8], game: &str, session: &Session, port: u16) -> Option<Vec<u8>> {
    let prefs = &session.settings().server;
    let server = session.server().filter(|_| session.is_hosting() && prefs.lan && datagram == question(game))?;
    let map = prefs.map.rsplit('/').next().unwrap_or_default().trim_end_matches(".ron");
    let advert = Advert {
        id: server.nonce,
        port,
        name: display_name(&prefs.name),
        map: map.chars().take(32).collect(),
        players: server.players.len() as u16,
        max_players: prefs.max_players as u16,
        needs_password: !prefs.password.is_empty(),
    };
    Some([opening(ANSWER, game), message::encode(&advert)].concat())
}

/// `None` for a datagram that is not from a host of this game.
pub fn read_answer(datagram: &[u8], game: &str) -> Option<Advert> {
    let advert: Advert =
        message::decode::<_, DATAGRAM_BYTES>(datagram.strip_prefix(&opening(ANSWER, game)[..])?).ok()?;
    let map = if advert.map.is_empty() { String::new() } else { display_name(&advert.map) };
    Some(Advert { name: display_name(&advert.name), map, ..advert })
}
