//! Carries a session's packets over Godot's multiplayer API, beside the game's own traffic.

use crate::level::Connection;
use godot::classes::enet_packet_peer::PeerState;
use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::{
    ENetMultiplayerPeer, ENetPacketPeer, MultiplayerApi, MultiplayerPeer, OfflineMultiplayerPeer, SceneMultiplayer,
};
use godot::global::Error;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;
use surefoot_session::limits::MAX_PEERS;
use surefoot_session::{PlayerId, Session};

/// Our packets start with this byte, which no UTF-8 text or `var_to_bytes` does, and then the world's network id.
const MARK: u8 = 0xf5;
/// ENet gives up at its first retry after this, which is at 7.5 s.
const JOIN_TIMEOUT_MS: i32 = 5000;
const ENET_DEFAULT_RETRIES: i32 = 32;
/// A dismissed peer has this many seconds to receive the reason and hang up.
const DISMISSAL_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    #[default]
    Offline,
    Host,
    Client,
}

pub struct RoleChange {
    pub was: Role,
    pub role: Role,
    /// A client's connection failed or ended by itself.
    pub lost_because: Option<String>,
}

#[derive(Default)]
pub struct Transport {
    api: Option<Gd<SceneMultiplayer>>,
    connections: Vec<Connection>,
    network_id: u8,
    peer: Option<Gd<MultiplayerPeer>>,
    role: Role,
    /// The role has changed and the session has yet to follow, so what it queues is not for this peer.
    switching: bool,
    was_connected: bool,
    /// Where `join` was asked to go.
    destination: Option<String>,
    dismissed: Vec<(PlayerId, f64)>,
    /// ENet's own view of each connection.
    links: FxHashMap<PlayerId, Option<Gd<ENetPacketPeer>>>,
}

fn port(port: i64) -> Result<i32, (Error, String)> {
    u16::try_from(port).map(i32::from).map_err(|_| (Error::ERR_INVALID_PARAMETER, format!("{port} is not a port")))
}

impl Transport {
    pub fn role(&self) -> Role {
        self.role
    }

    /// Looks at the connection as it is now. Returns how it has changed, if it has; then call [`resume`](Self::resume).
    pub fn follow(
        &mut self,
        api: Option<Gd<MultiplayerApi>>,
        network_id: u8,
        session: &Rc<RefCell<Session>>,
    ) -> Option<RoleChange> {
        let api = api.and_then(|api| api.try_cast::<SceneMultiplayer>().ok());
        if api != self.api || network_id != self.network_id {
            self.connections = api.as_ref().map(|api| Self::listen(api, network_id, session)).unwrap_or_default();
            (self.api, self.network_id) = (api, network_id);
        }
        let is_open = |peer: &Gd<MultiplayerPeer>| {
            peer.clone().try_cast::<OfflineMultiplayerPeer>().is_err()
                && peer.get_connection_status() != ConnectionStatus::DISCONNECTED
        };
        let peer = self.api.as_ref().and_then(|api| api.get_multiplayer_peer()).filter(is_open);
        let role = match &peer {
            None => Role::Offline,
            Some(peer) if peer.get_unique_id() == 1 => Role::Host,
            Some(_) => Role::Client,
        };
        if peer == self.peer && role == self.role {
            self.was_connected |= peer.is_some_and(|peer| peer.get_connection_status() == ConnectionStatus::CONNECTED);
            return None;
        }
        let was = std::mem::replace(&mut self.role, role);
        let lost_because = (was == Role::Client && role == Role::Offline).then(|| {
            match (self.was_connected, self.destination.take()) {
                (true, _) => "The connection to the host was lost.".into(),
                (false, Some(destination)) => {
                    format!("Nothing answered at {destination}. Check the address, and that the port is open.")
                }
                (false, None) => "The connection to the host could not be made.".into(),
            }
        });
        (self.peer, self.switching, self.was_connected) = (peer, true, false);
        self.dismissed.clear();
        self.links.clear();
        Some(RoleChange { was, role, lost_because })
    }

    /// Where a client reached its server, as far as the peer tells.
    pub fn address(&self) -> String {
        let server = self.peer.clone().and_then(|peer| peer.try_cast::<ENetMultiplayerPeer>().ok()?.get_peer(1));
        let dialled = server.map(|server| format!("{}:{}", server.get_remote_address(), server.get_remote_port()));
        self.destination.clone().or(dialled).unwrap_or_default()
    }

    pub fn resume(&mut self) {
        self.switching = false;
    }

    fn listen(api: &Gd<SceneMultiplayer>, network_id: u8, session: &Rc<RefCell<Session>>) -> Vec<Connection> {
        let id = |arguments: &[&Variant]| PlayerId(arguments.first().and_then(|id| id.try_to().ok()).unwrap_or(0));
        let (receiver, roster, weak_api) = (session.clone(), session.clone(), api.instance_id());
        vec![
            Connection::new(api, "peer_packet", move |arguments| {
                let bytes: PackedByteArray = arguments.get(1).and_then(|bytes| bytes.try_to().ok()).unwrap_or_default();
                if let Some(bytes) = bytes.as_slice().strip_prefix(&[MARK, network_id]) {
                    receiver.borrow_mut().handle_packet(id(arguments), bytes);
                }
            }),
            Connection::new(api, "peer_disconnected", move |arguments| {
                roster.borrow_mut().handle_disconnect(id(arguments))
            }),
            Connection::new(api, "peer_connected", move |arguments| {
                let peer = Gd::<SceneMultiplayer>::try_from_instance_id(weak_api)
                    .ok()
                    .and_then(|api| api.get_multiplayer_peer());
                peer.and_then(|peer| peer.try_cast().ok()).inspect(|peer| tune(peer, id(arguments)));
            }),
        ]
    }

    pub fn detach(&mut self) {
        *self = Self::default();
    }

    /// The game is closing the connection itself, so that is not reported as losing it.
    pub fn forget_peer(&mut self) {
        (self.peer, self.role, self.destination) = (None, Role::Offline, None);
    }

    pub fn dismiss(&mut self, id: PlayerId) {
        self.dismissed.push((id, DISMISSAL_SECONDS));
    }

    /// Sends what the session has queued. `seconds` have passed since the last call.
    pub fn flush(&mut self, session: &RefCell<Session>, seconds: f64) {
        let is_up = |peer: &Gd<MultiplayerPeer>| peer.get_connection_status() == ConnectionStatus::CONNECTED;
        let mut api = self.api.clone().filter(|api| {
            !self.switching && api.get_multiplayer_peer() == self.peer && self.peer.as_ref().is_some_and(is_up)
        });
        // Godot logs an error for a packet to a peer that has gone, or has not finished authenticating.
        let present = api.as_ref().map(|api| api.get_peers()).unwrap_or_default();
        if self.links.len() > present.len() {
            self.links.retain(|id, _| present.as_slice().contains(&(id.0 as i32)));
        }
        while let Some(transmit) = { session.borrow_mut().poll_transmit() } {
            if let Some(api) = api
                .as_mut()
                .filter(|_| present.as_slice().contains(&(transmit.to.0 as i32)) && self.is_listening(transmit.to))
            {
                let bytes = PackedByteArray::from([&[MARK, self.network_id], &transmit.bytes[..]].concat());
                let mode = if transmit.reliable { TransferMode::RELIABLE } else { TransferMode::UNRELIABLE };
                api.send_bytes_ex(&bytes).id(transmit.to.0 as i32).mode(mode).done();
            }
        }
        self.dismissed.retain_mut(|(id, left)| {
            *left -= seconds;
            if let Some(peer) =
                self.peer.as_mut().filter(|_| *left <= 0.0 && present.as_slice().contains(&(id.0 as i32)))
            {
                peer.call_deferred("disconnect_peer", &[id.0.to_variant()]);
            }
            *left > 0.0
        });
    }

    /// False for a peer that the game has begun to disconnect, which Godot still lists.
    fn is_listening(&mut self, id: PlayerId) -> bool {
        let find = || self.peer.clone()?.try_cast::<ENetMultiplayerPeer>().ok()?.get_peer(id.0 as i32);
        self.links.entry(id).or_insert_with(find).as_ref().is_none_or(|link| link.get_state() == PeerState::CONNECTED)
    }

    pub fn host(
        &mut self,
        mut api: Gd<MultiplayerApi>,
        number: i64,
        bind_address: &GString,
    ) -> Result<(), (Error, String)> {
        if *bind_address != "*" && !bind_address.is_valid_ip_address() {
            return Err((Error::ERR_INVALID_PARAMETER, format!("\"{bind_address}\" is not an IP address")));
        }
        let mut peer = ENetMultiplayerPeer::new_gd();
        peer.set_bind_ip(bind_address);
        // The session applies server.maxPlayers itself, so that it can tell a player why they were turned away.
        match peer.create_server_ex(port(number)?).max_clients(MAX_PEERS as i32 / 2).done() {
            Error::OK => api.set_multiplayer_peer(&peer),
            error => return Err((error, format!("UDP port {number} is in use or not allowed"))),
        }
        Ok(())
    }

    pub fn join(&mut self, mut api: Gd<MultiplayerApi>, address: &GString, number: i64) -> Result<(), (Error, String)> {
        let (mut peer, address) = (ENetMultiplayerPeer::new_gd(), address.strip_edges());
        match peer.create_client(&address, port(number)?) {
            Error::OK => api.set_multiplayer_peer(&peer),
            error => return Err((error, format!("the address \"{address}\" with port {number} cannot be reached"))),
        }
        peer.get_peer(1)
            .into_iter()
            .for_each(|mut link| link.set_timeout(ENET_DEFAULT_RETRIES, JOIN_TIMEOUT_MS, JOIN_TIMEOUT_MS));
        self.destination = Some(format!("{address}:{number}"));
        Ok(())
    }

    pub fn close(mut api: Gd<MultiplayerApi>) {
        if let Some(mut peer) =
            api.get_multiplayer_peer().filter(|peer| peer.clone().try_cast::<OfflineMultiplayerPeer>().is_err())
        {
            api.set_multiplayer_peer(&OfflineMultiplayerPeer::new_gd());
            peer.close();
        }
    }
}

/// Stops ENet from dropping snapshots to ease congestion, and from taking a stall of a few seconds for a lost peer.
fn tune(peer: &Gd<ENetMultiplayerPeer>, id: PlayerId) {
    const THROTTLE_INTERVAL_MS: i32 = 5000;
    const TIMEOUT_MS: (i32, i32) = (15_000, 30_000);
    // A client is told of other clients too, but has a link only to the server.
    if (peer.get_unique_id() == 1 || id == PlayerId::HOST)
        && let Some(mut link) = peer.get_peer(id.0 as i32)
    {
        link.throttle_configure(THROTTLE_INTERVAL_MS, 32, 0);
        link.set_timeout(ENET_DEFAULT_RETRIES, TIMEOUT_MS.0, TIMEOUT_MS.1);
    }
}
