//! Runs the exported demo as a dedicated server.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::bots::bot;
use crate::process::{self, Launch};
use crate::workspace::Workspace;

const TIMEOUT: Duration = Duration::from_secs(40);

pub fn serve(workspace: &Workspace, game: &Launch) -> Result<()> {
    let port = process::free_udp_port()?;
    let server = game.clone().args(["--headless", "--", "--preset", "sandbox"]);
    let server = server.args(["+server.bind", "127.0.0.1", "+server.port", &port]);
    let typed = server.clone().input("\u{feff}world.noclipAllowed\r\n\nnonsense\nquit");
    let replies = fields(&typed.start(workspace, "dedicated-typed", TIMEOUT)?.finish()?, "text");
    ensure!(
        replies.len() == 3 && replies[0].contains("true") && replies[1].contains("nonsense"),
        "it said {replies:?}"
    );

    let server = server.start(workspace, "dedicated", TIMEOUT)?;
    server.wait_for("listening")?;
    let guest = bot(game, "Guest").args(["--join", &format!("127.0.0.1:{port}"), "--seconds", "30"]);
    let guest = guest.start(workspace, "dedicated-guest", TIMEOUT)?;
    server.wait_for("player_joined")?;
    server.terminate()?;
    let logs = process::finish_all([server, guest])?;
    let events = fields(&logs[0], "event");
    ensure!(events == ["listening", "player_joined", "player_left", "stopped"], "it logged {events:?}");
    ensure!(logs[1].contains("DISCONNECTED The host closed the game."), "its guest said: {}", logs[1]);
    println!("dedicated server: ok");
    Ok(())
}

/// One field of each JSON line that has it.
fn fields(log: &str, key: &str) -> Vec<String> {
    log.lines().filter_map(|line| Some(serde_json::from_str::<Value>(line).ok()?[key].as_str()?.into())).collect()
}
