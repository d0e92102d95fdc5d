use crate::common::Common;
use crate::game::Viewer;
use crate::limits::MAX_PACKET_BYTES;
use crate::protocol::Packet;
use crate::{
    Appearance, Client, Code, Controls, Diagnostics, Event, Identity, PawnId, PlaceId, PlayerId, Server, Settings,
    Stats, Transmit,
};
use glam::{DAffine3, DQuat};
use surefoot_prefs::Registry;
use surefoot_sim::Tick;
use surefoot_sim::collision::Place;
use surefoot_sim::level::{Edit, Track};
use surefoot_sim::map::Spawn;
use surefoot_wire::WireError;

/// One world: a server, which may have nobody else in it, or a client of one.
pub enum Session {
    Server(Box<Server>),
    Client(Box<Client>),
}

/// Evaluates the same expression on whichever role the session has.
macro_rules! either {
    ($session:expr, $role:ident => $expression:expr) => {
        match $session {
            Session::Server($role) => $expression,
            Session::Client($role) => $expression,
        }
    };
}
pub(crate) use either;

impl Session {
    /// An offline world with no level and no players. `entropy` must be secret and random.
    pub fn new(prefs: Registry, entropy: [u8; 32]) -> Self {
        Session::Server(Box::new(Server::new(Common::new(prefs, entropy))))
    }

    pub fn server(&self) -> Option<&Server> {
        if let Session::Server(server) = self { Some(server) } else { None }
    }

    pub fn server_mut(&mut self) -> Option<&mut Server> {
        if let Session::Server(server) = self { Some(server) } else { None }
    }

    pub fn client(&self) -> Option<&Client> {
        if let Session::Client(client) = self { Some(client) } else { None }
    }

    pub fn is_hosting(&self) -> bool {
        self.server().is_some_and(|server| server.hosting)
    }

    /// Lets others join. Play goes on as it was. A client must [`leave`](Self::leave) first.
    pub fn host(&mut self) {
        self.server_mut().into_iter().for_each(|server| server.hosting = true);
    }

    /// Becomes a client of the peer [`PlayerId::HOST`]. The level stays, so that only what differs is sent.
    /// `address` is where that peer was reached, which a server's identity is checked against.
    pub fn join(&mut self, address: String) {
        let (common, place) = self.close();
        *self = Session::Client(Box::new(Client::new(common, place, address)));
        self.clear_fake_link();
    }

    /// Has a client give up unless a world answers within `seconds`. Otherwise it waits for one.
    pub fn expect_answer_within(&mut self, seconds: f64) {
        if let Session::Client(client) = self {
            client.deadline = client.common.now + seconds;
        }
    }

    /// Ends a client whose connection has closed, for `reason` unless the server gave one.
    pub fn handle_connection_lost(&mut self, reason: String) {
        self.receive_held(f64::INFINITY);
        if let Session::Client(client) = self {
            client.end(reason);
        }
    }

    /// Goodbyes leave at once, and what the old connection was yet to deliver is void.
    fn clear_fake_link(&mut self) {
        let common = self.common_mut();
        common.outbox.extend(std::iter::from_fn(|| common.fake.outgoing.poll(f64::INFINITY)));
        common.fake.incoming.forget(|_| true);
    }

    /// Goes offline. A host keeps its world, without guests or overrides; a client gets an empty one.
    pub fn leave(&mut self) {
        match self {
            Session::Server(server) => server.stop_hosting(),
            Session::Client(_) => {
                let common = self.close().0;
                *self = Session::Server(Box::new(Server::new(Common { maps: Default::default(), ..common })));
            }
        }
        self.clear_fake_link();
    }

    fn close(&mut self) -> (Common, Place) {
        let (mut common, place) =
            either!(std::mem::replace(self, Session::new(Registry::default(), [0; 32])), role => role.close());
        common.avatars.reset();
        common.diagnostics.forget_unsent();
        (Common { era: common.era + 1, news: Vec::new(), hitboxes: Default::default(), ..common }, place)
    }

    pub(crate) fn common(&self) -> &Common {
        either!(self, role => &role.common)
    }

    pub(crate) fn common_mut(&mut self) -> &mut Common {
        either!(self, role => &mut role.common)
    }

    /// `from` is the sender's peer id on the transport.
    pub fn handle_packet(&mut self, from: PlayerId, bytes: &[u8]) {
        let common = self.common_mut();
        if bytes.len() > MAX_PACKET_BYTES || common.fake.incoming.is_clear(&common.settings.net) {
            return self.receive(from, bytes);
        }
        let reliable = Packet::decode(bytes).is_ok_and(|packet| packet.is_reliable());
        let packet = Transmit { to: from, bytes: bytes.into(), reliable };
        if let Some(packet) = common.fake.incoming.pass(packet, common.now, &common.settings.net) {
            self.receive(packet.to, &packet.bytes);
        }
    }

    pub(crate) fn receive_held(&mut self, until: f64) {
        while let Some(packet) = self.common_mut().fake.incoming.poll(until) {
            self.receive(packet.to, &packet.bytes);
        }
    }

    fn receive(&mut self, from: PlayerId, bytes: &[u8]) {
        let packet = match bytes.len() {
            ..=MAX_PACKET_BYTES => Packet::decode(bytes),
            _ => Err(WireError::OverLimit { what: "a packet's size in bytes", limit: MAX_PACKET_BYTES }),
        };
        let (stats, length) = (&mut self.common_mut().stats, bytes.len() as u64);
        stats.bytes_received += length;
        match &packet {
            Ok(Packet::Input(_)) => stats.input_bytes += length,
            Ok(packet) if packet.is_reliable() => stats.stream_bytes += length,
            _ => {}
        }
        let handled = packet.and_then(|packet| match packet {
            Packet::Request(bytes) => self.handle_request(from, bytes),
            Packet::Block(bytes) => self.handle_block(from, bytes),
            packet => either!(self, role => role.handle_packet(from, packet)),
        });
        if let Err(error) = handled {
            tracing::debug!("a packet from peer {} was dropped: {error}", from.0);
            self.common_mut().stats.packets_refused += 1;
        }
        if let Some(address) = self.client().filter(|client| client.is_outdated()).map(|client| client.address.clone())
        {
            self.join(address);
        }
        self.run_remote_commands();
    }

    /// Tells a server that a peer's connection has closed.
    pub fn handle_disconnect(&mut self, peer: PlayerId) {
        if self.is_hosting() {
            self.common_mut().fake.incoming.forget(|other| other == peer);
        }
        self.server_mut().into_iter().for_each(|server| server.handle_disconnect(peer));
    }

    /// The next packet to send. Take them all after each frame.
    pub fn poll_transmit(&mut self) -> Option<Transmit> {
        self.common_mut().outbox.pop_front()
    }

    /// Take them all after each frame. A client does not finish joining until [`Event::Entered`] has been taken.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.common_mut().events.pop_front()
    }

    pub fn has_events(&self) -> bool {
        !self.common().events.is_empty()
    }

    pub fn prefs(&self) -> &Registry {
        &self.common().prefs
    }

    pub fn settings(&self) -> &Settings {
        &self.common().settings
    }

    pub fn identity(&self) -> &Identity {
        &self.common().identity
    }

    /// Replaces the one that the session made up. Do it before hosting or joining.
    pub fn set_identity(&mut self, identity: Identity) {
        self.common_mut().identity = identity;
    }

    /// Counts its changes between server and client, and a client's of place. No entity outlives one.
    pub fn era(&self) -> u64 {
        self.common().era
    }

    pub fn stats(&self) -> Stats {
        self.common().stats
    }

    pub(crate) fn refresh(&mut self) {
        either!(self, role => role.refresh());
    }

    /// The latest tick that has run. A client's is ahead of its server's.
    pub fn tick(&self) -> Tick {
        either!(self, role => role.tick())
    }

    /// How far the drawn frame is from the previous tick to the latest, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        either!(self, role => role.fraction())
    }

    /// The moment that the local pawn, platforms and waves are drawn at, in seconds since the world began.
    pub fn drawn_time(&self) -> f64 {
        (self.tick().0 as f64 - 1.0 + self.fraction()) * self.settings().rules.tick_seconds
    }

    /// Where to draw a platform. It goes straight from tick to tick as pawns do, so that a rider stays put on it.
    pub fn drawn_pose(&self, track: &Track) -> DAffine3 {
        let (tick_seconds, fraction) = (self.settings().rules.tick_seconds, self.fraction());
        let time = self.tick().0 as f64 * tick_seconds;
        let to = track.pose_at(time);
        let from = track.motion(time - tick_seconds, time).inverse() * to;
        let rotation = DQuat::from_mat3(&from.matrix3).slerp(DQuat::from_mat3(&to.matrix3), fraction);
        DAffine3::from_rotation_translation(rotation, from.translation.lerp(to.translation, fraction))
    }

    /// The place that this machine's player is in, or else the default one.
    pub fn place_id(&self) -> PlaceId {
        match self {
            Session::Server(server) => server.place_of_player(PlayerId::HOST),
            Session::Client(client) => client.place_id(),
        }
    }

    pub fn place_name(&self) -> &str {
        match self {
            Session::Server(server) => server.own_site().0,
            Session::Client(client) => client.place_name(),
        }
    }

    pub fn place(&self) -> &Place {
        match self {
            Session::Server(server) => server.own_site().1,
            Session::Client(client) => client.place(),
        }
    }

    /// Every place that this peer has.
    pub fn places(&self) -> impl Iterator<Item = (PlaceId, &Place)> {
        let own = self.client().map(|client| (self.place_id(), client.place()));
        let open =
            self.server().into_iter().flat_map(|it| it.open_places().filter_map(|(id, _)| Some((id, it.place(id)?))));
        open.chain(own)
    }

    /// Gives a place what the game's own level has. A client takes that only on entering it, to be sent less.
    pub fn furnish(&mut self, place: PlaceId, mut edits: Vec<Edit>, spawns: Option<Vec<Spawn>>) {
        let known = self.place_for(Viewer::Place(place));
        if edits.iter().all(|edit| matches!(edit, Edit::Put(_))) {
            edits.retain(|edit| !matches!(edit, Edit::Put(new) if known.collider(new.id) == Some(new)));
        }
        match self {
            Session::Server(server) => {
                spawns.into_iter().for_each(|spawns| server.set_spawn_points(place, spawns));
                if let Some((_, cause)) = server.edit(place, edits).first() {
                    let cause = format!("some of the level does not block pawns, because {cause}");
                    server.common.diagnostics.report(Code::CollisionSkipped, "the level", cause);
                }
            }
            Session::Client(client) if client.takes_own_copy(place) => client.furnish(edits),
            Session::Client(_) => {}
        }
    }

    pub fn diagnostics(&self) -> &Diagnostics {
        &self.common().diagnostics
    }

    /// `None` on a dedicated server, and on a client that has not yet been welcomed.
    pub fn local_player(&self) -> Option<PlayerId> {
        match self {
            Session::Server(server) => server.players.contains_key(&PlayerId::HOST).then_some(PlayerId::HOST),
            Session::Client(client) => client.player,
        }
    }

    pub fn local_pawn(&self) -> Option<PawnId> {
        match self {
            Session::Server(server) => server.players.get(&PlayerId::HOST)?.pawn,
            Session::Client(client) => client.own_pawn(),
        }
    }

    /// Each player with their name, by id.
    pub fn players(&self) -> Vec<(PlayerId, &str)> {
        match self {
            Session::Server(server) => server.players.iter().map(|(&id, player)| (id, player.name.as_str())).collect(),
            Session::Client(client) => client.players.iter().map(|(&id, name)| (id, name.as_str())).collect(),
        }
    }

    pub fn player_name(&self, id: PlayerId) -> Option<&str> {
        match self {
            Session::Server(server) => server.players.get(&id).map(|player| player.name.as_str()),
            Session::Client(client) => client.players.get(&id).map(String::as_str),
        }
    }

    pub fn pawns(&self) -> Vec<PawnId> {
        either!(self, role => role.pawn_ids().collect())
    }

    /// `None` for a pawn that another peer steers.
    pub fn controls_mut(&mut self, pawn: PawnId) -> Option<&mut Controls> {
        either!(self, role => role.controls_mut(pawn))
    }

    /// How to draw a pawn on this frame.
    pub fn appearance(&self, pawn: PawnId) -> Option<Appearance> {
        either!(self, role => role.appearance(pawn))
    }
}
