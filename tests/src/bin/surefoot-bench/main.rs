//! Times Surefoot beside its peers. `cargo xtask bench [FILTER]` runs it.

mod avatars;
mod edits;
mod entities;
mod godot;
mod interfaces;
mod look;
mod movers;
mod network;
mod outdoors;
mod rapier;
mod scale;
mod server;
mod timing;
mod water;

type Section = fn() -> anyhow::Result<()>;

const SECTIONS: &[(&str, Section)] = &[
    ("core", movers::core),
    ("godot", movers::through_godot),
    ("scale", scale::run),
    ("server", server::run),
    ("network", network::run),
    ("entities", entities::run),
    ("edits", edits::run),
    ("avatars", avatars::run),
    ("water", water::run),
    ("look", look::run),
    ("outdoors", outdoors::run),
    ("interfaces", interfaces::run),
];

fn main() -> anyhow::Result<()> {
    let filter = std::env::args().nth(1).unwrap_or_default();
    let chosen: Vec<_> = SECTIONS.iter().filter(|(name, _)| name.contains(&filter)).collect();
    let names: Vec<_> = SECTIONS.iter().map(|(name, _)| *name).collect();
    anyhow::ensure!(!chosen.is_empty(), "no benchmark matches \"{filter}\"; there are: {}", names.join(", "));
    chosen.into_iter().try_for_each(|(_, run)| run())
}
