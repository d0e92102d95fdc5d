//! A whole match in one thread, on a virtual clock and a seeded, imperfect network.

use crate::hand::Hand;
use crate::scenes::Scene;
use std::collections::BTreeMap;
use surefoot_session::game::{News, Turn};
use surefoot_session::{Controls, Event, PawnId, PawnInfo, PlaceId, PlayerId, Server, Session, Transmit, registry};
use surefoot_sim::mover::PawnState;
use surefoot_store::Store;

/// About as many small packets as Linux keeps for a process that is not reading.
const SOCKET_PACKETS: usize = 256;

/// What the network does to each packet. Times are in seconds.
#[derive(Clone, Copy, Default)]
pub struct Link {
    pub round_trip: f64,
    /// Each packet's delay varies by up to this either way, which also reorders packets.
    pub jitter: f64,
    pub loss: f64,
    /// The chance that a lost packet takes the next with it.
    pub burstiness: f64,
    pub duplication: f64,
    /// In bytes a second each way, headers included. Packets queue for it. Zero is no limit.
    pub bandwidth: f64,
}

impl Link {
    /// The worst on which play has to feel normal.
    pub const POOR: Self =
        Self { round_trip: 0.25, jitter: 0.03, loss: 0.1, burstiness: 0.0, duplication: 0.1, bandwidth: 0.0 };

    pub fn clean(round_trip: f64) -> Self {
        Self { round_trip, ..Self::default() }
    }
}

/// All that reaches a machine in one frame.
#[derive(Clone)]
pub struct Frame {
    seconds: f64,
    packets: Vec<(PlayerId, Vec<u8>)>,
}

pub struct Machine {
    pub id: PlayerId,
    pub session: Session,
    pub hand: Option<Hand>,
    pub events: Vec<Event>,
    /// The game's turn in each tick.
    pub script: fn(&mut Session, Turn),
    pub effects: usize,
    /// Its disk, on which each job takes a frame.
    pub store: Option<Store>,
    /// Its process is stopped until then. Packets wait for it.
    pub stalled_until: f64,
    pub frame_seconds: f64,
    /// How fast it believes that time passes.
    pub clock_rate: f64,
    /// If it has one, its frames are added to it.
    pub journal: Option<Vec<Frame>>,
    last_frame: f64,
    /// By arrival time in nanoseconds, then by the order sent.
    inbox: BTreeMap<(u64, u64), (PlayerId, Vec<u8>)>,
}

impl Machine {
    pub fn run_frame(&mut self, Frame { seconds, packets }: &Frame) {
        let session = &mut self.session;
        packets.iter().for_each(|(from, bytes)| session.handle_packet(*from, bytes));
        if let Some((hand, pawn)) = self.hand.as_mut().zip(session.local_pawn()) {
            let position = session.appearance(pawn).unwrap_or_default().position;
            hand.play(session.controls_mut(pawn).expect("it steers its own pawn"), position, seconds.min(0.1));
        }
        if let Some(store) = &mut self.store {
            while let Some(job) = session.poll_job() {
                store.run(job, |done| session.handle_done(done));
            }
        }
        session.begin_frame(seconds * self.clock_rate);
        while let Some(turn) = session.next_turn() {
            (self.script)(session, turn);
        }
        session.end_frame();
        self.effects += session.take_news().iter().filter(|news| matches!(news, News::Effect(_))).count();
        while let Some(event) = session.poll_event() {
            if let (Event::PlayerJoined(player), Some(server)) = (&event, session.server_mut()) {
                server.spawn(PawnInfo::of(*player), None).ok();
            }
            self.events.push(event);
        }
    }

    pub fn pawn(&self) -> PawnId {
        self.session.local_pawn().expect("it has a pawn")
    }

    pub fn controls(&mut self) -> &mut Controls {
        self.session.controls_mut(self.pawn()).expect("it steers its own pawn")
    }

    pub fn predicted(&self) -> PawnState {
        *self.session.client().and_then(|client| client.state()).expect("it is predicting")
    }

    pub fn notices(&self) -> Vec<&str> {
        self.events
            .iter()
            .filter_map(|event| if let Event::Notice(text) = event { Some(text.as_str()) } else { None })
            .collect()
    }

    /// Why its session ended, if it has.
    pub fn ending(&self) -> Option<&str> {
        self.events.iter().find_map(|event| if let Event::Ended(reason) = event { Some(reason.as_str()) } else { None })
    }

    pub fn run(&mut self, line: &str) -> String {
        let reply = self.session.execute(line);
        assert!(reply.ok, "{line}: {}", reply.text);
        reply.text
    }
}

type Tap = dyn FnMut(PlayerId, Transmit) -> Vec<Transmit>;

/// Machine 0 is a dedicated server, and the others are its clients.
pub struct Match {
    pub machines: Vec<Machine>,
    pub link: Link,
    pub now: f64,
    /// The largest unreliable packet so far, in bytes.
    pub largest_packet: usize,
    /// If it has this, how long each small packet has waited for bandwidth is added to it.
    pub queued: Option<Vec<f64>>,
    /// Is given each packet and its sender, and returns what travels in its place.
    pub tap: Option<Box<Tap>>,
    random: fastrand::Rng,
    sent: u64,
    last_id: PlayerId,
    /// For each sender and receiver: when the last reliable packet arrives, whether the last packet was lost, and when
    /// the queue for its bandwidth is empty.
    routes: BTreeMap<(PlayerId, PlayerId), (f64, bool, f64)>,
}

impl Match {
    pub fn new(scene: &Scene, link: Link) -> Self {
        Self::configured(scene, link, "")
    }

    /// `setup` is run on the server before it starts hosting.
    pub fn configured(scene: &Scene, link: Link, setup: &str) -> Self {
        let random = fastrand::Rng::with_seed(5);
        let (machines, routes) = Default::default();
        let mut game = Self {
            machines,
            link,
            now: 0.0,
            largest_packet: 0,
            queued: None,
            tap: None,
            random,
            sent: 0,
            last_id: PlayerId(0),
            routes,
        };
        game.add_machine(scene);
        game.host().run(setup);
        game.host().session.host();
        game
    }

    pub fn seeded(self, seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), ..self }
    }

    fn add_machine(&mut self, scene: &Scene) -> usize {
        self.last_id.0 += 1;
        let id = self.last_id;
        let mut session = Session::new(registry(), std::array::from_fn(|_| self.random.u8(..)));
        let server = session.server_mut().expect("a new session is a server");
        assert_eq!(server.edit(PlaceId::DEFAULT, scene.edits()), []);
        server.set_spawn_points(PlaceId::DEFAULT, scene.spawns.clone());
        // Frames of different machines never line up.
        let (frame_seconds, last_frame) = (1.0 / 60.0, self.now - self.random.f64() / 60.0);
        let (events, inbox) = Default::default();
        self.machines.push(Machine {
            id,
            session,
            hand: None,
            script: self.machines.first().map_or(|_, _| {}, |host| host.script),
            effects: 0,
            store: None,
            events,
            stalled_until: 0.0,
            frame_seconds,
            clock_rate: 1.0,
            journal: None,
            last_frame,
            inbox,
        });
        self.machines.len() - 1
    }

    /// Starts a client whose own copy of the level is `scene`. Returns its index.
    pub fn connect(&mut self, scene: &Scene) -> usize {
        let index = self.add_machine(scene);
        self.machines[index].session.join("server".into());
        index
    }

    /// Connects a client, and waits until it has its pawn.
    pub fn join(&mut self, scene: &Scene) -> usize {
        let index = self.connect(scene);
        let joined = self.run_until(30.0, |game| game.machines[index].session.local_pawn().is_some());
        assert!(joined.is_some(), "the client never got a pawn: {:?}", self.machines[index].events);
        index
    }

    /// Ends a client's process.
    pub fn disconnect(&mut self, index: usize) {
        let id = self.machines.remove(index).id;
        self.routes.retain(|(from, to), _| *from != id && *to != id);
        self.host().inbox.retain(|_, (from, _)| *from != id);
        self.host().session.handle_disconnect(id);
    }

    pub fn host(&mut self) -> &mut Machine {
        &mut self.machines[0]
    }

    pub fn server(&mut self) -> &mut Server {
        self.host().session.server_mut().expect("machine 0 is the server")
    }

    /// The server's state of a client's pawn.
    pub fn truth(&mut self, client: usize) -> PawnState {
        let pawn = self.machines[client].pawn();
        *self.server().state(pawn).expect("the server has every pawn")
    }

    pub fn corrections(&self, client: usize) -> u64 {
        self.machines[client].session.stats().corrections
    }

    pub fn run(&mut self, seconds: f64) {
        self.run_until(seconds, |_| false);
    }

    /// Asks `done` after each machine's frame. Returns the seconds that it took, if it happened in time.
    pub fn run_until(&mut self, seconds: f64, mut done: impl FnMut(&mut Match) -> bool) -> Option<f64> {
        let start = self.now;
        while self.now < start + seconds {
            self.next_frame();
            if done(self) {
                return Some(self.now - start);
            }
        }
        None
    }

    /// Runs the frame that is due next. Returns whose it was.
    pub fn next_frame(&mut self) -> usize {
        let due = |machine: &Machine| (machine.last_frame + machine.frame_seconds).max(machine.stalled_until);
        let index = (0..self.machines.len()).min_by(|&a, &b| due(&self.machines[a]).total_cmp(&due(&self.machines[b])));
        let index = index.expect("there is a server");
        let machine = &mut self.machines[index];
        self.now = due(machine).max(self.now);
        let seconds = self.now - std::mem::replace(&mut machine.last_frame, self.now);
        let arrived = machine.inbox.extract_if(..=((self.now * 1.0e9) as u64, u64::MAX), |_, _| true);
        let frame = Frame { seconds, packets: arrived.map(|(_, packet)| packet).collect() };
        machine.run_frame(&frame);
        machine.journal.iter_mut().for_each(|journal| journal.push(frame.clone()));
        let from = machine.id;
        while let Some(transmit) = self.machines[index].session.poll_transmit() {
            match &mut self.tap {
                Some(tap) => tap(from, transmit).into_iter().for_each(|transmit| self.carry(from, transmit)),
                None => self.carry(from, transmit),
            }
        }
        index
    }

    fn carry(&mut self, from: PlayerId, Transmit { to, bytes, reliable }: Transmit) {
        let Some(receiver) = self.machines.iter_mut().find(|machine| machine.id == to) else { return };
        let (link, random) = (self.link, &mut self.random);
        let (last_reliable, in_burst, free_at) = self.routes.entry((from, to)).or_default();
        if link.bandwidth > 0.0 {
            const HEADER_BYTES: usize = 42;
            *free_at = free_at.max(self.now) + (bytes.len() + HEADER_BYTES) as f64 / link.bandwidth;
        }
        let queued = (*free_at - self.now).max(0.0);
        if !reliable && bytes.len() < 200 {
            self.queued.iter_mut().for_each(|all| all.push(queued));
        }
        let mut arrivals = Vec::new();
        let travel = |random: &mut fastrand::Rng| {
            (link.round_trip / 2.0 + link.jitter * (2.0 * random.f64() - 1.0)).max(0.0) + queued
        };
        if reliable {
            // The transport sends it again after a round trip, and holds back those behind it.
            let resends = (0..20).take_while(|_| random.f64() < link.loss).count() as f64;
            *last_reliable = last_reliable.max(self.now + resends * (link.round_trip + 0.03) + travel(random));
            arrivals.push(*last_reliable);
        } else {
            self.largest_packet = self.largest_packet.max(bytes.len());
            *in_burst = random.f64() < if *in_burst { link.burstiness.max(link.loss) } else { link.loss };
            let is_full = receiver.stalled_until > self.now && receiver.inbox.len() >= SOCKET_PACKETS;
            let copies = if *in_burst || is_full { 0 } else { 1 + usize::from(random.f64() < link.duplication) };
            arrivals.extend((0..copies).map(|_| self.now + travel(random)));
        }
        for arrival in arrivals {
            self.sent += 1;
            receiver.inbox.insert(((arrival * 1.0e9) as u64, self.sent), (from, bytes.clone()));
        }
    }
}
