//! A server process and a process of clients on ENet loopback, beside the same on `MultiplayerSynchronizer`.

use crate::godot::{self, number};
use crate::server::{arena, hand};
use crate::timing::verdict;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::net::UdpSocket;
use surefoot_session::{PawnInfo, PlaceId, PlayerId, Session, registry};
use surefoot_tests::scenes::Scene;

/// The first `WARM_UP` ticks are not measured.
const TICKS: usize = 900;
const WARM_UP: usize = 240;

/// What each player's hand does on each tick: the move's x and y, yaw, pitch and buttons.
fn tracks(scene: &Scene) -> Result<Vec<Vec<Value>>> {
    let mut session = Session::new(registry(), [0; 32]);
    session.server_mut().context("a new session is a server")?.edit(PlaceId::DEFAULT, scene.edits());
    let track = |(player, &home)| {
        let info = PawnInfo { player: None, layers: 0, ..PawnInfo::of(PlayerId::HOST) };
        let (pawn, mut hand) = (session.server_mut()?.place_pawn(info, home).ok()?, hand(player));
        let tick = |_| {
            session.server_mut()?.step(1);
            let position = session.appearance(pawn)?.position;
            let controls = session.controls_mut(pawn)?;
            hand.play(controls, position, 1.0 / 60.0);
            Some(json!([controls.movement.x, controls.movement.y, controls.yaw(), controls.pitch(), hand.buttons.bits()]))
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
    let mut task = json!({ "scene": godot::describe(&scene), "starts": starts, "port": port, "lag": lag_ms, "ticks": TICKS, "warm_up": WARM_UP });
    let server = godot::start(script, "server", &task)?;
    task["tracks"] = tracks(&scene)?.into();
    let clients = godot::start(script, "clients", &task)?;
    let (result, _) = (server.result()?, clients.result()?);
    let [down, up, ms, speed] = ["down", "up", "ms", "speed"].map(|key| number(&result, key));
    Ok([down?, up?, ms?, speed?])
}

pub fn run() -> Result<()> {
    println!("\nENet on loopback: kB/s per client as ENet counts them, the server process's ms per tick, and m/s");
    println!("{:24} {:>7} {:>6} {:>7} {:>6} {:>7} {:>6}", "", "players", "lag", "down", "up", "server", "speed");
    let show = |name: &str, players: usize, lag: u32, [down, up, ms, speed]: [f64; 4], note: String| {
        println!("{name:24} {players:7} {lag:6} {down:7.2} {up:6.2} {ms:7.3} {speed:6.2}  {note}");
    };
    let peer = measure("synchronized", 8, 0)?;
    show("MultiplayerSynchronizer", 8, 0, peer, String::new());
    for (players, lag, most_down) in [(8, 0, 5.0), (64, 0, 24.0), (8, 100, 0.0)] {
        let own @ [down, up, ms, _] = measure("predicted", players, lag)?;
        let mut note = format!("down {most_down}: {}, up 2.1: {}", verdict(down <= most_down), verdict(up <= 2.1));
        if players == 8 {
            note += &format!(", half its time: {}", verdict(ms <= peer[2] / 2.0));
        }
        show("Surefoot", players, lag, own, if lag == 0 { note } else { String::new() });
    }
    Ok(())
}
