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

/// Down and up for each client in kB/s, the server's ms per tick, and the pawns' mean speed in m/s.
fn measure(script: &str, players: usize, lag_ms: u32) -> Result<[f64; 4]> {
    let scene = arena(players);
    let port = UdpSocket::bind("127.0.0.1:0")?.local_addr()?.port();
    let starts: Vec<_> = scene.spawns.iter().map(|spawn| spawn.position).collect();
    // One process cannot draw 64 clients' worlds 60 times a second, so both run slowly. That adds ENet's pings to the count.
    let frame_usec = 1.0e6 / 60.0 * if players > 8 { 4.0 } else { 1.0 };
    let mut task = json!({ "scene": godot::describe(&scene), "starts": starts, "port": port, "lag": lag_ms, "frame_usec": frame_usec, "ticks": TICKS, "warm_up": WARM_UP });
    let server = godot::start(script, "server", &task)?;
    task["tracks"] = tracks(&scene)?.into();
    let clients = godot::start(script, "clients", &task)?;
    let (result, pace) = (server.result()?, number(&clients.result()?, "pace")?);
    ensure!(pace > 0.98, "the clients ran at {pace:.2} of the server's pace, so the figures would be too low");
    let [down, up, ms, speed] = ["down", "up", "ms", "speed"].map(|key| number(&result, key));
    Ok([down?, up?, ms?, speed?])
}

pub fn run() -> Result<()> {
    println!("\nENet on loopback: kB/s per client as ENet counts them, the server process's ms per tick, and m/s");
    println!("{:24} {:>7} {:>6} {:>7} {:>6} {:>7} {:>6}", "", "players", "lag", "down", "up", "server", "speed");
    let show = |name: &str, players: usize, lag: u32, [down, up, ms, speed]: [f64; 4], note: String| {
        println!("{name:24} {players:7} {lag:6} {down:7.2} {up:6.2} {ms:7.3} {speed:6.2}  {note}");
    };
    // The three take turns, and the median by time counts.
    let rounds =
        (0..3).map(|_| Ok([measure("synchronized", 8, 0)?, measure("predicted", 8, 0)?, measure("bare", 8, 0)?]));
    let mut rounds = rounds.collect::<Result<Vec<_>>>()?;
    let [peer, own, bare] = [0, 1, 2].map(|side| {
        rounds.sort_by(|a, b| a[side][2].total_cmp(&b[side][2]));
        rounds[1][side]
    });
    let targets = |[down, up, ..]: [f64; 4], most| {
        format!("down {most}: {}, up 2.1: {}", verdict(down <= most), verdict(up <= 2.1))
    };
    show("Packets alone", 8, 0, bare, String::new());
    show("MultiplayerSynchronizer", 8, 0, peer, String::new());
    show("Surefoot", 8, 0, own, format!("{}, half its time: {}", targets(own, 5.0), verdict(own[2] <= peer[2] / 2.0)));
    show("Surefoot", 8, 100, measure("predicted", 8, 100)?, String::new());
    let crowd = measure("predicted", 64, 0)?;
    show("Surefoot", 64, 0, crowd, targets(crowd, 24.0));
    Ok(())
}
