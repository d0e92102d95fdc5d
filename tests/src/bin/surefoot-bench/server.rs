//! The core's whole server tick: reading inputs, moving pawns and encoding every client's snapshot.

use crate::rapier::RapierHerd;
use crate::timing::{calls, race, verdict};
use anyhow::{Result, ensure};
use std::collections::BTreeMap;
use surefoot_sim::map::Spawn;
use surefoot_tests::hand::Hand;
use surefoot_tests::herd::starts;
use surefoot_tests::network::{Frame, Link, Match};
use surefoot_tests::scenes::Scene;

const TICKS: usize = 60;
const JOINING_SECONDS: f64 = 4.0;

/// Bumpy ground, with a spawn point for each player.
pub fn arena(players: usize) -> Scene {
    let scene = Scene::terrain(128);
    let spawns = starts(&scene, players, 72.0).into_iter().map(|position| Spawn { position, yaw: 0.0 }).collect();
    Scene { spawns, ..scene }
}

pub fn hand(player: usize) -> Hand {
    Hand::new(player as u64, 45.0)
}

fn server(scene: &Scene) -> Match {
    Match::configured(scene, Link { jitter: 0.005, ..Link::clean(0.05) }, "server.maxPlayers 256")
}

/// Plays a match. Returns the server's frames while the clients joined and afterwards, its last state's hash, and how far
/// any pawn was from its true path as the first client drew it.
fn rehearse(scene: &Scene) -> ([Vec<Frame>; 2], u64, f64) {
    let mut game = server(scene);
    game.host().journal = Some(Vec::new());
    for player in 0..scene.spawns.len() {
        let client = game.connect(scene);
        game.machines[client].hand = Some(hand(player));
    }
    game.run(JOINING_SECONDS);
    let joining = game.host().journal.replace(Vec::new()).unwrap_or_default();
    let (mut paths, mut error) = (BTreeMap::new(), 0.0f64);
    while game.host().journal.as_ref().is_some_and(|frames| frames.len() < calls(TICKS)) {
        let index = game.next_frame();
        let session = &game.machines[index].session;
        if let Some(server) = session.server() {
            let positions = session.pawns().into_iter().filter_map(|pawn| Some((pawn, server.state(pawn)?.position)));
            paths.insert(server.tick().0, Vec::from_iter(positions));
        } else if let Some(time) = session.client().filter(|_| index == 1).map(|client| client.remote_time())
            && let Some((from, to)) = paths.get(&(time as u64)).zip(paths.get(&(time as u64 + 1)))
        {
            for ((pawn, from), (_, to)) in
                from.iter().zip(to).filter(|((pawn, _), _)| Some(*pawn) != session.local_pawn())
            {
                let drawn = session
                    .appearance(*pawn)
                    .map_or(f64::INFINITY, |it| it.position.distance(from.lerp(*to, time.fract())));
                error = error.max(drawn);
            }
        }
    }
    ([joining, game.host().journal.take().unwrap_or_default()], game.server().state_hash(), error)
}

pub fn run() -> Result<()> {
    println!("\nThe core's server tick at 50 ms round trip, in ms, beside rapier's controller moving 64 pawns");
    println!(
        "{:>7} {:>8} {:>8} {:>10} {:>8} {:>12} {:>11}",
        "players", "tick", "rapier", "of rapier", "of 60 Hz", "error in mm", "snapshot B"
    );
    for players in [8, 64, 256] {
        let scene = arena(players);
        let ([joining, playing], hash, error) = rehearse(&scene);
        // The same packets reach a second server, which then has the processor's caches to itself.
        let (mut game, mut frames) = (server(&scene), joining.iter().chain(&playing));
        let mut tick = |game: &mut Match| {
            frames.next().into_iter().for_each(|frame| game.host().run_frame(frame));
            while game.host().session.poll_transmit().is_some() {}
        };
        joining.iter().for_each(|_| tick(&mut game));
        let sent_before = game.host().session.stats().bytes_sent;
        let mut herd = RapierHerd::new(&scene, &starts(&scene, 64, 72.0))?;
        let [own, peer] = race(TICKS, [&mut || tick(&mut game), &mut || herd.tick()]);
        ensure!(
            game.server().state_hash() == hash && game.host().session.pawns().len() == players,
            "the second run differed"
        );
        let target = match players {
            64 => format!("a quarter of rapier, within 2 mm: {}", verdict(own <= peer / 4.0 && error <= 0.002)),
            256 => format!("half a tick: {}", verdict(own <= 0.5 / 60.0)),
            _ => format!("within 2 mm: {}", verdict(error <= 0.002)),
        };
        let bytes = (game.host().session.stats().bytes_sent - sent_before) as f64 / (players * playing.len()) as f64;
        let (ms, peer_ms, mm) = (own * 1.0e3, peer * 1.0e3, error * 1.0e3);
        println!(
            "{players:7} {ms:8.3} {peer_ms:8.3} {:10.3} {:8.3} {mm:12.2} {bytes:11.1}  {target}",
            own / peer,
            own * 60.0
        );
    }
    Ok(())
}
