//! Whole matches on the simulated network.

mod abuse;
mod avatars;
mod bad_links;
mod commands;
mod crowds;
mod decoders;
mod diagnostics;
mod edits;
mod games;
mod joining;
mod levels;
mod looks;
mod operators;
mod places;
mod prediction;
mod recordings;
mod remotes;
mod terrain;
mod water;

use glam::DVec2;
use surefoot_sim::mover::Buttons;
use surefoot_tests::hand::Hand;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

/// A server and one client at 100 ms round trip, on `scene`.
fn pair(scene: &Scene) -> Match {
    let mut game = Match::new(scene, Link::clean(0.1));
    game.join(scene);
    game.run(1.0);
    game
}

fn play(game: &mut Match, client: usize) {
    game.machines[client].hand = Some(Hand::new(client as u64, 20.0));
}

/// Lets go of every client's keys, and checks that each then has the server's exact state.
fn assert_converges(game: &mut Match) {
    for machine in &mut game.machines[1..] {
        machine.hand = None;
        machine.controls().movement = DVec2::ZERO;
        machine.controls().hold(Buttons::empty());
    }
    game.run(6.0);
    for client in 1..game.machines.len() {
        assert_eq!(game.machines[client].predicted(), game.truth(client));
    }
}
