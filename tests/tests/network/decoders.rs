//! Real traffic and files, damaged at random. Each test runs for `SUREFOOT_FUZZ_SECONDS`, or else a few fixed seeds.

use crate::games::shells;
use crate::play;
use crate::recordings::{recorded, verify};
use fastrand::Rng;
use glam::{DVec3, Vec3};
use std::time::Instant;
use surefoot_session::discovery::{answer, question, read_answer};
use surefoot_session::game::{Anchor, Names, Placement};
use surefoot_session::{Code, PawnSource, PlaceId, PlayerId, Transmit};
use surefoot_sim::level::{Edit, Simulator};
use surefoot_sim::mover::Buttons;
use surefoot_tests::avatars::Party;
use surefoot_tests::maps::town;
use surefoot_tests::network::{Link, Match};
use surefoot_tests::scenes::{Scene, shuttle};

/// `case` returns whether the damage was noticed, which some must be and some not.
fn fuzz(seeds: u64, mut case: impl FnMut(&mut Rng) -> bool) {
    let seconds = std::env::var("SUREFOOT_FUZZ_SECONDS").map_or(0, |text| text.parse().expect("it is whole seconds"));
    let (start, mut counts) = (Instant::now(), [0u64; 2]);
    for seed in (0..).take_while(|&seed| seed < seeds || start.elapsed().as_secs() < seconds) {
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| case(&mut Rng::with_seed(seed))));
        counts[usize::from(outcome.unwrap_or_else(|_| panic!("seed {seed} failed")))] += 1;
    }
    println!("{} cases passed unnoticed, and {} were refused", counts[0], counts[1]);
    assert!(counts.iter().all(|&count| count > 0), "{counts:?}");
}

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    for _ in 0..1 << random.u32(..3) {
        let at = random.usize(..=bytes.len());
        let end = (at + (1 << random.u32(..4))).min(bytes.len());
        let extremes = [f64::NAN, f64::INFINITY, f64::MAX, -1.0e30, 1.0e-300, 0.0];
        let extreme = extremes[random.usize(..extremes.len())];
        let mut overwrite = |new: &[u8]| bytes[at..].iter_mut().zip(new).for_each(|(old, new)| *old = *new);
        match random.u8(..16) {
            0 => bytes.truncate(at),
            1 => _ = bytes.drain(at..end),
            2 => _ = bytes.splice(at..at, (0..random.usize(..40)).map(|_| random.u8(..)).collect::<Vec<_>>()),
            3 => bytes[at..end].fill(0xff),
            4 => bytes[at..end].fill(0),
            5 | 6 => overwrite(&extreme.to_le_bytes()),
            7 | 8 => overwrite(&(extreme as f32).to_le_bytes()),
            9 | 10 => random.fill(&mut bytes[at..end]),
            _ => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << random.u32(..8)),
        }
    }
}

/// Plays a short match in which some of what `sender` sends is damaged. Player 2 is left alone.
fn damaged_match(sender: PlayerId, random: &mut Rng) -> Match {
    let level = Scene::floor(60.0)
        .height_map(DVec3::X * 4.0, 3, |x, z| 0.05 * x * z)
        .quads([[DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE]])
        .block(DVec3::splat(-2.0), DVec3::new(-1.0, 0.2, -1.0))
        .last(|collider| collider.motion = shuttle(Vec3::X, 2.0))
        .water(DVec3::new(-9.0, 0.0, -9.0), DVec3::new(9.0, 1.2, 0.0), "ocean", None)
        .prop(DVec3::new(1.0, 1.0, -1.0), DVec3::ONE, 90.0, Simulator::Server)
        .prop(DVec3::new(1.0, 2.1, -1.0), DVec3::ONE, 90.0, Simulator::Client);
    let mut game = Match::configured(&level, Link::clean(0.02), "server.forgivenessRadiusAt0 1; world.noclipAllowed 1");
    game.host().script = shells;
    let placement = Placement::of(&glam::DAffine3::IDENTITY);
    let [held, holder] = [(); 2].map(|()| {
        game.server().spawn_entity(PlaceId::DEFAULT, PawnSource::Scene(1), placement).expect("there is room")
    });
    crate::edits::load(&mut game.host().session, &town(3));
    let cave = crate::places::open_cave(&mut game);
    game.join(&level);
    // Damage to the stream mostly ends a session, so it starts at any point of one.
    let (mut spared, share, mut random) = (random.u32(..24), random.f64().powi(3), random.fork());
    game.tap = Some(Box::new(move |from, mut packet: Transmit| {
        if from == sender && packet.to != PlayerId(2) {
            spared = spared.wrapping_sub(packet.reliable.into());
            if if packet.reliable { spared == u32::MAX } else { random.f64() < share } {
                damage(&mut packet.bytes, &mut random);
            }
        }
        vec![packet]
    }));
    game.connect(&Scene::floor(10.0));
    (1..=2).for_each(|client| play(&mut game, client));
    for (line, collider) in ["noclip", "scale 2", "client.name Other", "noclip"].into_iter().zip(level.colliders) {
        game.run(0.3);
        game.machines[2].session.execute(line);
        if let Some(pawn) = game.machines[2].session.local_pawn() {
            let names = Names::new(Some(&line.as_bytes().into()), &[line.into()], &[]);
            [0, 2].into_iter().for_each(|machine| game.machines[machine].session.set_names(pawn, names.clone()));
        }
        let anchor = Anchor { holder, path: line.into(), bone: String::new() };
        game.server().attach_entity(held, Some(anchor), placement).expect("the entity is there");
        game.server().move_entity(holder, Placement::of(&collider.transform), false).expect("the entity is there");
        game.machines[1..]
            .iter_mut()
            .filter_map(|it| it.hand.as_mut())
            .for_each(|hand| hand.buttons.toggle(Buttons::JUMP));
        game.server().edit(PlaceId::DEFAULT, vec![Edit::Put(collider)]);
        game.host().run(&format!("patch brushes.b0.position (60, {}, 0)", line.len()));
        game.machines[2].session.diagnostics().report(Code::NodeIdle, line, line);
    }
    game.server().send_player(PlayerId(3), cave, None).ok();
    game.run(0.5);
    assert!(game.machines[1].ending().is_none() && game.truth(1).is_valid());
    for machine in &game.machines {
        let session = &machine.session;
        session.draw_entities(|_, placement| assert!(placement.affine().is_finite()));
        assert!(
            session.pawns().into_iter().filter_map(|pawn| session.appearance(pawn)).all(|it| it.position.is_finite())
        );
    }
    game
}

#[test]
fn the_server_survives_whatever_a_client_sends() {
    fuzz(300, |random| damaged_match(PlayerId(3), random).host().session.stats().packets_refused > 0);
}

#[test]
fn a_client_survives_whatever_the_server_sends() {
    fuzz(300, |random| damaged_match(PlayerId::HOST, random).machines[2].session.stats().packets_refused > 0);
}

#[test]
fn playback_survives_any_file() {
    let (whole, _) = recorded(0.5);
    fuzz(1000, |random| {
        let mut bytes = whole.clone();
        damage(&mut bytes, random);
        verify(&bytes).is_err()
    });
}

#[test]
fn discovery_survives_any_datagram() {
    let mut game = Match::configured(&Scene::default(), Link::default(), "server.lan on");
    let session = &game.host().session;
    let whole = answer(&question("game"), "game", session, 1).unwrap();
    fuzz(20_000, |random| {
        let mut bytes = whole.clone();
        damage(&mut bytes, random);
        assert_eq!(answer(&bytes, "game", session, 1), None);
        read_answer(&bytes, "game").inspect(|advert| assert!(!advert.name.contains(char::is_control))).is_none()
    });
}

#[test]
fn a_transfer_survives_whatever_either_side_sends() {
    fuzz(40, |random| {
        let mut party = Party::new(Link::clean(0.02), "", 2);
        let (share, mut damaging) = (random.f64().powi(4) / 4.0, random.fork());
        party.game.tap = Some(Box::new(move |_, mut packet: Transmit| {
            if (packet.reliable || packet.bytes[0] & 7 == 7) && damaging.f64() < share {
                damage(&mut packet.bytes, &mut damaging);
            }
            vec![packet]
        }));
        party.wear(1, party.model(20_000, 1));
        party.game.run(3.0);
        Party::seen(&party.game, 2, PlayerId(2)) != 20_000
    });
}
