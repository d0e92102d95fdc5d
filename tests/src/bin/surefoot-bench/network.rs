//! A server process and a process of clients on ENet loopback, beside the same on `MultiplayerSynchronizer`.

use crate::godot::{self, number};
use crate::server::{arena, hand};
use crate::timing::verdict;
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::net::UdpSocket;
use surefoot_session::{PawnInfo, PlaceId, PlayerId, Session, registry};
use surefoot_tests::scenes::Scene;

/// The first `WARM_UP` ticks are not measured.
const TICKS: usize = 600;
const WARM_UP: usize = 180;

/// What each player's hand does on each tick: the move's x and y, yaw, pitch and buttons.
fn tracks(scene: &Scene) -> Result<Vec<Vec<Value>>> {
    let mut session = Session::new(registry(), [0; 32]);
    session.server_mut().context("a new session is a server")?.edit(PlaceId::DEFAULT, scene.edits());
    let track = |(player, &home)| {
        let info = PawnInfo { player: None, layers: 0, ..PawnInfo::of(PlayerId::HOST) };
        let (pawn, mut hand) = (session.server_mut()?.place_pawn(info, PlaceId::DEFAULT, home).ok()?, hand(player));
        let tick = |_| {
            session.server_mut()?.step(1);
            let position = session.appearance(pawn)?.position;
            let controls = session.controls_mut(pawn)?;
            hand.play(controls, position, 1.0 / 60.0);
            Some(json!([
                controls.movement.x,
                controls.movement.y,
                controls.yaw(),
                controls.pitch(),
                hand.buttons.bits()
            ]))
        };
        (0..TICKS + 120).map(tick).collect()
    };
    scene.spawns.iter().enumerate().map(track).collect::<Option<_>>().context("a pawn could not be placed")
}

/// For each script's match: down and up for each client in kB/s, the server's ms per tick, and the pawns' mean speed in m/s.
/// They run at once, so that a busy moment on the machine falls on them alike.
fn measure<const N: usize>(scripts: [&str; N], players: usize, lag_ms: u32) -> Result<[[f64; 4]; N]> {
    let scene = arena(players);
    let starts: Vec<_> = scene.spawns.iter().map(|spawn| spawn.position).collect();
    // One process cannot draw 64 clients' worlds 60 times a second, so both run slowly. That adds ENet's pings to the count.
    let frame_usec = 1.0e6 / 60.0 * if players > 8 { 4.0 } else { 1.0 };
    let task = json!({ "scene": godot::describe(&scene), "starts": starts, "lag": lag_ms, "frame_usec": frame_usec, "ticks": TICKS, "warm_up": WARM_UP, "matches": N });
    let (tracks, mut runs) = (tracks(&scene)?, Vec::new());
    for (index, script) in scripts.into_iter().enumerate() {
        let mut task = task.clone();
        (task["index"], task["port"]) = (index.into(), UdpSocket::bind("127.0.0.1:0")?.local_addr()?.port().into());
        let server = godot::start(script, &format!("{script}-server"), &task)?;
        task["tracks"] = tracks.clone().into();
        runs.push((server, godot::start(script, &format!("{script}-clients"), &task)?));
    }
    let mut figures = [[0.0; 4]; N];
    for ((server, clients), figures) in runs.into_iter().zip(&mut figures) {
        let (result, pace) = (server.result()?, number(&clients.result()?, "pace")?);
        ensure!(pace > 0.98, "the clients ran at {pace:.2} of the server's pace, so the figures would be too low");
        let [down, up, ms, speed] = ["down", "up", "ms", "speed"].map(|key| number(&result, key));
        *figures = [down?, up?, ms?, speed?];
    }
    Ok(figures)
}

pub fn run() -> Result<()> {
    println!("\nENet on loopback: kB/s per client as ENet counts them, the server process's ms per tick, and m/s");
    println!("{:24} {:>7} {:>6} {:>7} {:>6} {:>7} {:>6}", "", "players", "lag", "down", "up", "server", "speed");
    let show = |name: &str, players: usize, lag: u32, [down, up, ms, speed]: [f64; 4], note: String| {
        println!("{name:24} {players:7} {lag:6} {down:7.2} {up:6.2} {ms:7.3} {speed:6.2}  {note}");
    };
    let share = |[peer, own, _]: &[[f64; 4]; 3]| own[2] / peer[2];
    let mut rounds =
        (0..5).map(|_| measure(["synchronized", "predicted", "bare"], 8, 0)).collect::<Result<Vec<_>>>()?;
    rounds.sort_by(|a, b| share(a).total_cmp(&share(b)));
    let ([least, median, most], [peer, own, bare]) = ([0, 2, 4].map(|round| share(&rounds[round])), rounds[2]);
    let targets = |[down, up, ..]: [f64; 4], most| {
        format!("down {most}: {}, up 2.1: {}", verdict(down <= most), verdict(up <= 2.1))
    };
    show("Packets alone", 8, 0, bare, String::new());
    show("MultiplayerSynchronizer", 8, 0, peer, String::new());
    let time = format!("{median:.2} of its time ({least:.2} to {most:.2}), half: {}", verdict(median <= 0.5));
    show("Surefoot", 8, 0, own, format!("{}, {time}", targets(own, 5.0)));
    show("Surefoot", 8, 100, measure(["predicted"], 8, 100)?[0], String::new());
    let [crowd] = measure(["predicted"], 64, 0)?;
    show("Surefoot", 64, 0, crowd, targets(crowd, 24.0));
    Ok(())
}
