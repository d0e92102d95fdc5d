//! Has bots in the exported demo play on its exported server, beside a stand-in for Agones.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::agones::Sidecar;
use crate::bots::{Report, bot};
use crate::process::{self, Launch};
use crate::workspace::Workspace;

const TIMEOUT: Duration = Duration::from_secs(40);

pub fn serve(workspace: &Workspace, server: &Launch, game: &Launch) -> Result<()> {
    let port = process::free_udp_port()?;
    let options = ["--", "--preset", "sandbox", "+server.bind", "127.0.0.1", "+server.port", &port];
    // The game's own program serves too, if it is told to have no window.
    let typed =
        game.clone().args(["--headless"]).args(options).input("\u{feff}world.noclipAllowed\r\n\nnonsense\nquit");
    let replies = fields(&typed.start(workspace, "dedicated-typed", TIMEOUT)?.finish()?, "text");
    ensure!(
        replies.len() == 3 && replies[0].contains("true") && replies[1].contains("nonsense"),
        "it said {replies:?}"
    );

    let sidecar = Sidecar::start()?;
    let server = server.clone().args(options).env(sidecar.environment()?).start(workspace, "dedicated", TIMEOUT)?;
    server.wait_for("listening")?;
    let join = |name: &str, seconds: &str| {
        let launch = bot(game, name).args(["--join", &format!("127.0.0.1:{port}"), "--seconds", seconds]);
        launch.start(workspace, &format!("dedicated-{name}"), TIMEOUT)
    };
    let guest = join("Guest", "30")?;
    server.wait_for("player_joined")?;
    Report::find("Runner", &join("Runner", "3")?.finish()?)?.check(2.0, 2)?;
    server.wait_for("player_left")?;
    server.terminate()?;
    let logs = process::finish_all([server, guest])?;
    let mut events = fields(&logs[0], "event");
    events.retain(|event| event != "agones");
    let expected = ["listening", "player_joined", "player_joined", "player_left", "player_left", "stopped"];
    ensure!(events == expected, "it logged {events:?}");
    ensure!(logs[1].contains("DISCONNECTED The host closed the game."), "its guest said: {}", logs[1]);
    check_calls(&sidecar.stop()?)?;
    println!("dedicated server: ok");
    Ok(())
}

/// Ready until it is heard and never again, since that would free an allocated server. Then health, then shutdown.
fn check_calls(calls: &[String]) -> Result<()> {
    let call = |name| format!("POST /{name} {{}}");
    let beats = calls.len().saturating_sub(3).max(2);
    let expected = [vec![call("ready"); 2], vec![call("health"); beats], vec![call("shutdown")]].concat();
    ensure!(calls == expected, "it told Agones {calls:?}");
    Ok(())
}

/// One field of each JSON line that has it.
fn fields(log: &str, key: &str) -> Vec<String> {
    log.lines().filter_map(|line| Some(serde_json::from_str::<Value>(line).ok()?[key].as_str()?.into())).collect()
}
