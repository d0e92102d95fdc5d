//! A 16 MB avatar's upload, on simulated links and on loopback.

use crate::godot::{self, number};
use crate::timing::verdict;
use anyhow::Result;
use surefoot_tests::avatars::upload;
use surefoot_tests::network::Link;

pub fn run() -> Result<()> {
    println!("\nUploading 16 MB while playing (target: half of the link, 20 ms more round trip, and no corrections)");
    println!(
        "{:>7} {:>6} {:>7} {:>5} {:>8} {:>6} {:>9} {:>9} {:>12}",
        "Mbit/s", "ping", "jitter", "loss", "seconds", "share", "added ms", "99% ms", "corrections"
    );
    for (megabits, ping, jitter, loss) in [
        (1.0, 80.0, 5.0, 1.0),
        (4.0, 40.0, 2.0, 2.0),
        (8.0, 150.0, 20.0, 5.0),
        (20.0, 20.0, 1.0, 3.0),
        (20.0, 150.0, 20.0, 5.0),
    ] {
        let link = Link {
            bandwidth: megabits * 125e3,
            round_trip: ping / 1e3,
            jitter: jitter / 1e3,
            loss: loss / 100.0,
            ..Link::default()
        };
        let result = upload(link, 16_000_000);
        let ([mean, tail], met) = (
            result.delay.map(|seconds| seconds * 1e3),
            result.share >= 0.5 && result.delay[0] <= 0.02 && result.corrections == 0,
        );
        println!(
            "{megabits:7} {ping:6} {jitter:7} {loss:5} {:8.1} {:6.2} {mean:9.1} {tail:9.1} {:12}  {}",
            result.seconds,
            result.share,
            result.corrections,
            verdict(met)
        );
    }
    let result = godot::start("avatar", "avatar", &serde_json::Value::Null)?.result()?;
    let (megabytes, seconds, frame) =
        (number(&result, "bytes")? / 1e6, number(&result, "server")?, number(&result, "worst_frame")?);
    println!(
        "On loopback, in Godot: {megabytes:.1} MB in {seconds:.1} s, with {} corrections and a worst frame of {frame:.1} ms",
        result["corrections"]
    );
    Ok(())
}
