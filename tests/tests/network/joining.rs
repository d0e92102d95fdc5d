//! Finding a game, being let in or turned away, and leaving.

use crate::{assert_converges, pair, play};
use std::cell::RefCell;
use std::rc::Rc;
use surefoot_session::discovery::{DATAGRAM_BYTES, answer, question, read_answer};
use surefoot_session::{Event, PlayerId};
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::Scene;

/// Why a client that runs `setup` first is turned away, if it is.
fn refusal(game: &mut Match, setup: &str) -> Option<String> {
    let client = game.connect(&Scene::floor(50.0));
    game.machines[client].run(setup);
    game.run(3.0);
    let machine = &game.machines[client];
    assert_ne!(machine.session.local_pawn().is_some(), machine.ending().is_some());
    machine.ending().map(Into::into)
}

#[test]
fn a_password_is_checked_and_never_travels() {
    let mut game = Match::configured(&Scene::floor(50.0), Link::clean(0.1), "server.password swordfish");
    let traffic = Rc::new(RefCell::new(Vec::<u8>::new()));
    let heard = traffic.clone();
    game.tap = Some(Box::new(move |_, packet| {
        heard.borrow_mut().extend(&packet.bytes);
        vec![packet]
    }));
    assert_eq!(refusal(&mut game, "").unwrap(), "This server needs a password.");
    assert_eq!(refusal(&mut game, "client.password Swordfish").unwrap(), "The password is wrong.");
    assert_eq!(refusal(&mut game, "client.password swordfish; client.name Visible"), None);
    let carries = |text: &str| traffic.borrow().windows(text.len()).any(|bytes| bytes == text.as_bytes());
    assert!(carries("Visible") && !carries("wordfish"));
    assert_eq!(game.host().session.players().len(), 1);
}

#[test]
fn a_full_server_says_so_even_to_a_rush_and_has_room_once_somebody_leaves() {
    let scene = Scene::floor(50.0);
    let mut game = Match::configured(&scene, Link::clean(0.1), "server.maxPlayers 2");
    (0..5).for_each(|_| _ = game.connect(&scene));
    game.run(3.0);
    let endings: Vec<_> = game.machines.iter().filter_map(|machine| machine.ending()).collect();
    assert_eq!(endings, ["The server is full: it takes 2 players."; 3]);
    game.machines.iter_mut().find(|machine| machine.session.local_pawn().is_some()).unwrap().session.leave();
    assert_eq!(refusal(&mut game, ""), None);
}

#[test]
fn a_host_who_quits_says_goodbye() {
    let mut game = pair(&Scene::floor(50.0));
    game.host().session.leave();
    game.run(0.2);
    assert_eq!(game.machines[1].ending(), Some("The host closed the game."));
}

#[test]
fn a_player_joins_late_and_again_on_the_same_connection() {
    let scene = Scene::test_map();
    let mut game = Match::configured(&scene, Link::POOR, "world.gravity 9");
    // Long enough for the low bits of the tick, which are all that most packets carry, to have wrapped.
    game.server().step(200_000);
    game.join(&scene);
    for _ in 0..3 {
        let pawn = game.machines[1].pawn();
        game.machines[1].session.join("server".into());
        play(&mut game, 1);
        game.run(6.0);
        assert!(game.machines[1].pawn() != pawn && game.host().events.contains(&Event::PawnRemoved(pawn)));
        assert_eq!(game.host().session.pawns().len(), 1);
        assert_converges(&mut game);
    }
}

#[test]
fn a_peer_that_never_finishes_joining_is_dropped() {
    let scene = Scene::floor(50.0);
    let mut game = Match::new(&scene, Link::clean(0.1));
    game.tap =
        Some(Box::new(|from, packet| Vec::from_iter((from == PlayerId::HOST || !packet.reliable).then_some(packet))));
    game.connect(&scene);
    game.run(61.0);
    assert_eq!(game.machines[1].ending(), Some("Joining took more than 60 seconds."));
    assert_eq!(game.host().events, [Event::Drop(PlayerId(2))]);
}

#[test]
fn a_host_answers_its_own_games_question_only_if_asked_to_and_never_at_greater_length() {
    let mut game = pair(&Scene::floor(50.0));
    let ask = |game: &mut Match, datagram: &[u8]| answer(datagram, "ours", &game.host().session, 4000);
    assert_eq!(ask(&mut game, &question("ours")), None);
    game.host().run(&format!("server.lan on; server.password x; server.name {}", "🦀".repeat(60)));
    assert_eq!(ask(&mut game, &question("theirs")), None);
    assert_eq!(ask(&mut game, &question("ours")[..100]), None);
    let reply = ask(&mut game, &question("ours")).unwrap();
    assert!(reply.len() <= DATAGRAM_BYTES && read_answer(&reply, "theirs").is_none());
    let advert = read_answer(&reply, "ours").unwrap();
    assert_eq!((advert.port, advert.players, advert.max_players, advert.needs_password), (4000, 1, 64, true));
    assert_eq!(advert.name, "🦀".repeat(32));
}
