//! A match between a host and two bot clients, each a headless process of the demo.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::process::{self, Launch};
use crate::workspace::Workspace;

const PLAYERS: [&str; 3] = ["Host", "Bot1", "Bot2"];
/// The host leaves when its guests have. This limit only matters if they never arrive.
const HOST_SECONDS: &str = "30";
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Match {
    /// Names the logs.
    pub label: &'static str,
    pub seconds: u32,
    /// In metres, for each player.
    pub least_distance: f64,
}

/// Counts are floats too, because GDScript's JSON may write `3.0`.
#[derive(Debug, Deserialize)]
pub struct Report {
    name: String,
    seconds: f64,
    distance: f64,
    corrections: f64,
    bytes_in_per_second: f64,
    bytes_out_per_second: f64,
    players_seen: f64,
}

/// It stays on loopback, even when its menu looks for games.
pub fn bot(game: &Launch, name: &str) -> Launch {
    game.clone().args(["--headless", "--", "--bot", "+client.name", name, "+server.bind", "127.0.0.1"])
}

impl Match {
    pub fn play(&self, workspace: &Workspace, game: &Launch) -> Result<()> {
        eprintln!("A host and two bots play for {} s on loopback", self.seconds);
        let start = |name: &str, role: &[&str]| {
            bot(game, name).args(role).start(workspace, &format!("{}-{name}", self.label), TIMEOUT)
        };
        let port = process::free_udp_port()?;
        let host = start(PLAYERS[0], &["--host", "+server.port", &port, "--seconds", HOST_SECONDS, "--until-empty"])?;
        host.wait_for("LISTENING")?;
        let mut players = vec![host];
        for name in &PLAYERS[1..] {
            players
                .push(start(name, &["--join", &format!("127.0.0.1:{port}"), "--seconds", &self.seconds.to_string()])?);
        }

        let logs = process::finish_all(players)?;
        let reports = PLAYERS.iter().zip(&logs).map(|(name, log)| Report::find(name, log));
        let reports = reports.collect::<Result<Vec<_>>>()?;
        print_table(&reports);
        reports.iter().try_for_each(|report| report.check(self.least_distance, PLAYERS.len()))
    }
}

impl Report {
    pub fn find(name: &str, log: &str) -> Result<Self> {
        let json = log.lines().find_map(|line| line.strip_prefix("REPORT "));
        let json = json.with_context(|| format!("{name} printed no REPORT line"))?;
        serde_json::from_str(json).with_context(|| format!("{name} printed a bad report: {json}"))
    }

    pub fn check(&self, least_distance: f64, players: usize) -> Result<()> {
        let Self { name, distance, players_seen, .. } = self;
        ensure!(*distance >= least_distance, "{name} walked {distance:.1} m, less than {least_distance} m");
        ensure!(*players_seen >= players as f64, "{name} saw {players_seen} of {players} players");
        ensure!(self.bytes_in_per_second > 0.0, "{name} received nothing");
        ensure!(self.bytes_out_per_second > 0.0, "{name} sent nothing");
        Ok(())
    }
}

fn print_table(reports: &[Report]) {
    println!("Player  Time (s)  Distance (m)  Corrections  In (B/s)  Out (B/s)  Players seen");
    for report in reports {
        println!(
            "{:<6}  {:>8.1}  {:>12.1}  {:>11.0}  {:>8.0}  {:>9.0}  {:>12.0}",
            report.name,
            report.seconds,
            report.distance,
            report.corrections,
            report.bytes_in_per_second,
            report.bytes_out_per_second,
            report.players_seen
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn played() -> Report {
        let log = r#"LISTENING
REPORT {"name":"Bot1","seconds":10,"distance":31.5,"corrections":0,"players_seen":3.0,"#
            .to_owned()
            + r#""bytes_in_per_second":900,"bytes_out_per_second":700.5}"#;
        Report::find("Bot1", &log).unwrap()
    }

    #[test]
    fn a_player_must_move_meet_everyone_and_talk() {
        assert!(played().check(5.0, 3).is_ok());
        assert!(Report { distance: 4.9, ..played() }.check(5.0, 3).is_err());
        assert!(Report { players_seen: 2.0, ..played() }.check(5.0, 3).is_err());
        assert!(Report { bytes_in_per_second: 0.0, ..played() }.check(5.0, 3).is_err());
        assert!(Report { bytes_out_per_second: 0.0, ..played() }.check(5.0, 3).is_err());
    }

    #[test]
    fn a_missing_or_partial_report_is_an_error() {
        assert!(Report::find("Host", "LISTENING").is_err());
        assert!(Report::find("Host", r#"REPORT {"name":"Host"}"#).is_err());
    }
}
