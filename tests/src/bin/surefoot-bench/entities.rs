//! Entities that are spawned in one tick, beside Godot's own cost of making their nodes.

use crate::godot::{self, number};
use crate::timing::verdict;
use anyhow::Result;
use serde_json::json;

pub fn run() -> Result<()> {
    println!("\nEntities spawned in one tick, in ms (target at 1,200: our share under 6, or under Godot's own)");
    println!(
        "{:>7} {:>14} {:>12} {:>10} {:>11} {:>14}",
        "count", "client's frame", "Godot's own", "our share", "µs for each", "server's spawn"
    );
    for count in [120, 1200, 12_000] {
        let result = godot::start("entities", "entities", &json!({ "count": count }))?.result()?;
        let (frame, own, spawn) = (number(&result, "frame")?, number(&result, "godot")?, number(&result, "spawn")?);
        let (share, each) = (frame - own, frame * 1000.0 / f64::from(count));
        let met = if count == 1200 { verdict(share < own.max(6.0)) } else { "" };
        println!("{count:7} {frame:14.2} {own:12.2} {share:10.2} {each:11.1} {spawn:14.2}  {met}");
    }
    Ok(())
}
