//! The sockets for finding games on the local network.

use crate::report::{self, Code};
use godot::classes::ProjectSettings;
use godot::prelude::*;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::ops::Range;
use std::time::{Duration, Instant};
use surefoot_session::Session;
use surefoot_session::discovery::{self, Advert, DATAGRAM_BYTES};

/// A host takes the first that is free, so that one machine can show several games.
const PORTS: Range<u16> = 27_990..27_998;
const MAX_DATAGRAMS_PER_FRAME: usize = 32;
const MAX_GAMES: usize = 256;
/// A game that has not answered for this long is no longer listed.
const LIFETIME: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Lan {
    /// While it should answer: its socket, if one could be had.
    answering: Option<Option<UdpSocket>>,
    asking: Option<UdpSocket>,
    games: Vec<(Advert, IpAddr, Instant)>,
}

fn game() -> String {
    ProjectSettings::singleton().get_setting("application/config/name").to_string()
}

fn open(address: &str, ports: Range<u16>) -> io::Result<UdpSocket> {
    let address = address.parse().unwrap_or(IpAddr::from(Ipv4Addr::UNSPECIFIED));
    let socket = UdpSocket::bind(&ports.map(|port| SocketAddr::new(address, port)).collect::<Vec<_>>()[..])?;
    socket.set_nonblocking(true).map(|()| socket)
}

/// What has come from the local network. The rest is passed over.
fn receive(socket: &UdpSocket, mut handle: impl FnMut(&[u8], SocketAddr)) {
    let mut buffer = [0; DATAGRAM_BYTES + 1];
    for _ in 0..MAX_DATAGRAMS_PER_FRAME {
        match socket.recv_from(&mut buffer) {
            Ok((length, sender @ SocketAddr::V4(from)))
                if from.ip().is_private() || from.ip().is_loopback() || from.ip().is_link_local() =>
            {
                handle(&buffer[..length], sender)
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
            // Windows reports here that an earlier datagram found nobody.
            _ => {}
        }
    }
}

impl Lan {
    /// Call on each frame. `listening` is where the game itself is hosted.
    pub fn answer(&mut self, session: &Session, listening: impl Fn() -> (String, u16)) {
        if !session.is_hosting() || !session.settings().server.lan {
            return self.answering = None;
        }
        let warn = |cause: &io::Error| {
            report::about(
                "server.lan",
                Code::NetworkUnavailable,
                format!("this game is not shown on the local network: {cause}"),
            )
        };
        if let Some(socket) = self.answering.get_or_insert_with(|| open(&listening().0, PORTS).inspect_err(warn).ok()) {
            receive(socket, |question, sender| {
                discovery::answer(question, &game(), session, listening().1)
                    .map(|answer| socket.send_to(&answer, sender));
            });
        }
    }

    /// Asks this machine, and unless `address` is a loopback one the network too.
    pub fn search(&mut self, address: &str) -> io::Result<()> {
        let socket = match &self.asking {
            Some(socket) => socket,
            None => self.asking.insert(open(address, 0..1)?),
        };
        let (question, reaches_out) = (discovery::question(&game()), !socket.local_addr()?.ip().is_loopback());
        socket.set_broadcast(reaches_out)?;
        for target in [Ipv4Addr::LOCALHOST].into_iter().chain(reaches_out.then_some(Ipv4Addr::BROADCAST)) {
            // A machine with no network cannot broadcast, and still finds its own games.
            PORTS.for_each(|port| _ = socket.send_to(&question, (target, port)));
        }
        Ok(())
    }

    pub fn games(&mut self) -> Array<VarDictionary> {
        self.games.retain(|(.., heard)| heard.elapsed() < LIFETIME);
        let (games, game) = (&mut self.games, game());
        self.asking.iter().for_each(|socket| {
            receive(socket, |datagram, sender| {
                let Some(advert) = discovery::read_answer(datagram, &game) else { return };
                match games.iter().position(|(known, ..)| known.id == advert.id) {
                    Some(index) => games[index] = (advert, games[index].1, Instant::now()),
                    None => games.extend((games.len() < MAX_GAMES).then(|| (advert, sender.ip(), Instant::now()))),
                }
            })
        });
        let describe = |(advert, address, _): &(Advert, IpAddr, _)| {
            vdict! {
                "address" => address.to_string(),
                "port" => advert.port,
                "name" => advert.name.as_str(),
                "map" => advert.map.as_str(),
                "players" => advert.players,
                "max_players" => advert.max_players,
                "needs_password" => advert.needs_password,
            }
        };
        self.games.iter().map(describe).collect()
    }
}
