//! What is particular to ENet.

use godot::classes::{ENetMultiplayerPeer, ENetPacketPeer, MultiplayerPeer};
use godot::global::Error;
use godot::prelude::*;
use surefoot_session::PlayerId;
use surefoot_session::limits::MAX_PEERS;

pub type Failure = (Error, String);

fn port(port: i64) -> Result<i32, Failure> {
    u16::try_from(port).map(i32::from).map_err(|_| (Error::ERR_INVALID_PARAMETER, format!("{port} is not a port")))
}

pub fn listen(number: i64, bind_address: &GString) -> Result<Gd<ENetMultiplayerPeer>, Failure> {
    if *bind_address != "*" && !bind_address.is_valid_ip_address() {
        return Err((Error::ERR_INVALID_PARAMETER, format!("\"{bind_address}\" is not an IP address")));
    }
    let mut peer = ENetMultiplayerPeer::new_gd();
    peer.set_bind_ip(bind_address);
    // The session applies server.maxPlayers itself, so that it can tell a player why they were turned away.
    match peer.create_server_ex(port(number)?).max_clients(MAX_PEERS as i32 / 2).done() {
        Error::OK => Ok(peer),
        error => Err((error, format!("UDP port {number} is in use or not allowed"))),
    }
}

pub fn dial(address: &GString, number: i64) -> Result<Gd<ENetMultiplayerPeer>, Failure> {
    let mut peer = ENetMultiplayerPeer::new_gd();
    match peer.create_client(address, port(number)?) {
        Error::OK => Ok(peer),
        error => Err((error, format!("the address \"{address}\" with port {number} cannot be reached"))),
    }
}

/// `None` for another kind of peer. A client is told of other clients too, but has a link only to the server.
pub fn link(peer: &Gd<MultiplayerPeer>, id: PlayerId) -> Option<Gd<ENetPacketPeer>> {
    let peer = peer.clone().try_cast::<ENetMultiplayerPeer>().ok()?;
    (peer.get_unique_id() == 1 || id == PlayerId::HOST).then(|| peer.get_peer(id.0 as i32))?
}

/// Stops ENet from dropping snapshots to ease congestion, and from taking a stall of a few seconds for a lost peer.
pub fn tune(mut link: Gd<ENetPacketPeer>) {
    const THROTTLE_INTERVAL_MS: i32 = 5000;
    const DEFAULT_RETRIES: i32 = 32;
    const TIMEOUT_MS: (i32, i32) = (15_000, 30_000);
    link.throttle_configure(THROTTLE_INTERVAL_MS, 32, 0);
    link.set_timeout(DEFAULT_RETRIES, TIMEOUT_MS.0, TIMEOUT_MS.1);
}
