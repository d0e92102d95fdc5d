//! Variables, buttons and axes travel by position, so peers must have them in one order.

use super::Value;
use crate::protocol::FromClient;
use crate::{PawnId, Session};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// Stands for the names of a mover's or entity's variables, unless it has none. It goes before their shared values.
pub fn signature(shared: &[String], private: &[String]) -> Option<Value> {
    let hash = xxh3_64(format!("{}/{}", shared.join(" "), private.join(" ")).as_bytes()) as u32;
    (shared.len() + private.len() > 0).then(|| hash.to_le_bytes().into())
}

/// Hashes of the names that a game has given one pawn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Names {
    variables: Option<Value>,
    buttons: Vec<u64>,
    axes: Vec<u64>,
}

impl Names {
    pub fn new(signature: Option<&Value>, buttons: &[String], axes: &[String]) -> Self {
        let hashes = |names: &[String]| names.iter().map(|name| xxh3_64(name.as_bytes())).collect();
        Self { variables: signature.cloned(), buttons: hashes(buttons), axes: hashes(axes) }
    }

    /// Which of them keep two peers from playing together. More buttons or axes at the end of a list do no harm.
    pub(crate) fn conflict(&self, other: &Self) -> Option<&'static str> {
        let clash = |ours: &[u64], theirs: &[u64]| ours.iter().zip(theirs).any(|(ours, theirs)| ours != theirs);
        let kinds = [
            (self.variables != other.variables, "variables"),
            (clash(&self.buttons, &other.buttons), "buttons"),
            (clash(&self.axes, &other.axes), "axes"),
        ];
        kinds.into_iter().find_map(|(differs, kind)| differs.then_some(kind))
    }
}

impl Session {
    /// Call on every peer once a pawn is ready. The server dismisses a player whose own pawn's names conflict with its.
    pub fn set_names(&mut self, pawn: PawnId, names: Names) {
        match self {
            Session::Server(server) => server.set_names(pawn, names),
            Session::Client(client) if client.own_pawn() == Some(pawn) => client.send(&FromClient::Names(pawn, names)),
            Session::Client(_) => {}
        }
    }
}
