//! A game's own state, spawns and effects, on bad links.

use crate::{assert_converges, play};
use glam::{Affine3A, DAffine3, DVec3, Vec3};
use surefoot_session::game::{Effect, EntityId, GameError, GameState, Placement, Spawned, Turn, Values, Viewer};
use surefoot_session::limits::{MAX_ENTITIES, MAX_GAME_STATE_BYTES};
use surefoot_session::{PawnSource, PlaceId, Session};
use surefoot_sim::collision::Capsule;
use surefoot_sim::mover::Buttons;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

/// Each press of jump also throws a shell, which bursts 40 ticks later and pushes its owner.
pub fn shells(session: &mut Session, turn: Turn) {
    for pawn in session.pawns() {
        let Some((acting, state)) = session.acting(pawn).zip(session.game_state(pawn)) else { continue };
        let (mut state, eyes) = (GameState::clone(state), acting.appearance.position + DVec3::Y);
        let was_held = std::mem::replace(&mut state.buttons, acting.input.buttons.bits()) & Buttons::JUMP.bits() != 0;
        state.spawned.iter_mut().for_each(|shell| shell.transform.translation.y += 0.25);
        for shell in state.spawned.extract_if(.., |shell| shell.transform.translation.y >= 10.0) {
            let (source, placement) =
                (Some(EntityId { owner: Some(pawn), number: shell.number }), Placement::of(&DAffine3::IDENTITY));
            session.play_effect(PlaceId::DEFAULT, Effect { source, scene: 0, placement, data: [1].into() }).ok();
            session.change_state(pawn, |state| state.velocity.x += 1.0);
        }
        if acting.input.buttons.contains(Buttons::JUMP) && !was_held {
            let wall = session.cast(
                Capsule::sphere(eyes, 0.1),
                DVec3::NEG_Y * 9.0,
                1,
                Viewer::Pawn(pawn),
                &[EntityId::of(pawn)],
            );
            let values = Values {
                shared: vec![turn.tick.0.to_le_bytes().into()],
                private: vec![[u8::from(wall.is_some())].into()],
            };
            state.sequence = state.sequence.saturating_add(1);
            state.values.shared = vec![state.sequence.to_le_bytes().into()];
            let transform = Affine3A::from_translation(eyes.as_vec3() * Vec3::new(1.0, 0.0, 1.0));
            state.spawned.push(Spawned { number: state.sequence, scene: 0, transform, values });
        }
        session.set_game_state(pawn, state.into()).ok();
    }
}

fn shelling(link: Link, clients: usize) -> Match {
    let scene = Scene::floor(200.0);
    let mut game = Match::configured(&scene, link, "world.playerCollision 0");
    game.host().script = shells;
    (0..clients).for_each(|_| _ = game.join(&scene));
    (1..=clients).for_each(|client| play(&mut game, client));
    game
}

fn game_state(game: &Match, machine: usize, client: usize) -> GameState {
    GameState::clone(
        game.machines[machine].session.game_state(game.machines[client].pawn()).expect("it is simulated there"),
    )
}

#[test]
fn a_poor_link_corrects_under_once_a_minute_and_plays_each_effect_once() {
    let mut game = shelling(Link::POOR, 1);
    game.run(5.0);
    let before = game.corrections(1);
    game.run(180.0);
    assert!(game.corrections(1) - before < 3, "{:?}", game.machines[1].session.stats());
    assert_converges(&mut game);
    let thrown = game_state(&game, 0, 1).sequence as usize;
    assert!(thrown > 50);
    assert_eq!([game.machines[0].effects, game.machines[1].effects], [thrown; 2]);
}

#[test]
fn a_state_of_many_packets_and_what_others_see_of_it_converge_after_heavy_loss() {
    let mut game = shelling(Link { loss: 0.25, burstiness: 0.5, ..Link::POOR }, 2);
    let pawn = game.machines[1].pawn();
    for round in 0..10 {
        let mut state = game_state(&game, 0, 1);
        state.values.private = vec![vec![round; 20_000].into()];
        game.host().session.set_game_state(pawn, state.into()).unwrap();
        game.run(1.0);
    }
    game.link = Link::clean(0.1);
    assert_converges(&mut game);
    let truth = game_state(&game, 0, 1);
    assert!(game_state(&game, 1, 1) == truth && game.largest_packet <= 1200);
    assert_eq!(game.machines[2].session.replica_of(EntityId::of(pawn)).values(EntityId::of(pawn)), truth.values.shared);
    assert_eq!(game.machines[2].effects - game_state(&game, 0, 2).sequence as usize, truth.sequence as usize);
}

#[test]
fn each_limit_refuses_and_changes_nothing() {
    let mut game = shelling(Link::clean(0.05), 1);
    let (pawn, mut state) = (game.machines[1].pawn(), game_state(&game, 0, 1));
    state.values.private = vec![vec![0; MAX_GAME_STATE_BYTES].into()];
    assert_eq!(game.host().session.set_game_state(pawn, state.into()), Err(GameError::StateTooLarge));
    game.machines[1].hand = None;
    let mut spawn =
        || game.server().spawn_entity(PlaceId::DEFAULT, PawnSource::Scene(0), Placement::of(&DAffine3::IDENTITY));
    let ids: Vec<_> = (0..MAX_ENTITIES).map(|_| spawn().unwrap()).collect();
    assert_eq!(spawn(), Err(GameError::TooManyEntities));
    game.run(2.0);
    assert!(ids.iter().all(|&id| game.machines[1].session.replica_of(id).entity(id).is_some()));
}
