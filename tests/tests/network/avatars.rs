//! Uploading, serving and reclaiming avatars.

use std::fs;
use std::path::PathBuf;
use surefoot_session::avatars::Avatar;
use surefoot_session::{PlayerId, Transmit};
use surefoot_tests::avatars::{Party, upload};
use surefoot_tests::network::Link;

const FIRST: PlayerId = PlayerId(2);
const MB: usize = 1_000_000;

fn party(setup: &str, clients: usize) -> Party {
    Party::new(Link::clean(0.04), setup, clients)
}

fn files(party: &Party, machine: usize, shelf: &str) -> Vec<PathBuf> {
    fs::read_dir(party.disk(machine).join(shelf)).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn stored(party: &Party) -> usize {
    files(party, 0, "store-1").len()
}

fn largest(party: &Party, machine: usize, shelf: &str) -> PathBuf {
    files(party, machine, shelf)
        .into_iter()
        .max_by_key(|file| file.metadata().map_or(0, |it| it.len()))
        .expect("it has a file")
}

fn told(party: &mut Party, machine: usize, words: &str) {
    party.game.machines[machine].events.clear();
    let heard = party.game.run_until(60.0, |game| !game.machines[machine].notices().is_empty());
    assert!(
        heard.is_some() && party.game.machines[machine].notices()[0].contains(words),
        "{:?}",
        party.game.machines[machine].notices()
    );
}

fn sent(party: &Party, machine: usize) -> u64 {
    party.game.machines[machine].session.stats().bytes_sent
}

/// Starts an upload, and returns when it is part way.
fn start(party: &mut Party, seed: u64) {
    party.wear(1, party.model(4 * MB, seed));
    let is_midway = |progress: Vec<(PlayerId, f64)>| progress.iter().any(|(_, share)| (0.2..0.8).contains(share));
    assert!(
        party
            .game
            .run_until(20.0, |game| game.machines[..2].iter().all(|it| is_midway(it.session.avatar_progress())))
            .is_some()
    );
}

#[test]
fn a_large_upload_fills_a_lossy_link_and_leaves_play_alone() {
    for (bandwidth, round_trip, jitter, loss) in
        [(250e3, 0.06, 0.005, 0.02), (1250e3, 0.1, 0.01, 0.05), (625e3, 0.25, 0.03, 0.1), (2500e3, 0.15, 0.02, 0.05)]
    {
        let result = upload(Link { bandwidth, round_trip, jitter, loss, ..Link::default() }, 16 * MB);
        println!("{result:.3?}");
        assert!(result.share >= 0.5 && result.delay[0] <= 0.02 && result.corrections == 0, "{bandwidth}: {result:?}");
    }
}

#[test]
fn a_transfers_memory_does_not_grow_with_the_file() {
    let peaks = [8 * MB, 32 * MB].map(|bytes| {
        let mut party = party("", 2);
        party.wear(1, party.model(bytes, 1));
        allocation_counter::measure(|| _ = party.until_seen(2, 1, bytes)).bytes_max
    });
    assert!(peaks[1] < peaks[0] * 5 / 4 && peaks[1] < 2 * MB as u64, "{peaks:?}");
}

#[test]
fn everyone_gets_it_once_and_latecomers_too() {
    let mut party = party("", 2);
    party.game.server().add_local_player();
    party.wear(0, party.model(5000, 2));
    party.wear(1, party.model(MB, 1));
    party.until_seen(2, 1, MB);
    party.join();
    party.until_seen(3, 1, MB);
    party.until_seen(3, 0, 5000);
    let before = [sent(&party, 0), sent(&party, 2)];
    party.wear(2, party.model(MB, 1));
    party.until_seen(3, 2, MB);
    assert!(sent(&party, 0) - before[0] < 20_000 && sent(&party, 2) - before[1] < 20_000);
    assert_eq!(stored(&party), 5, "the two models share their texture");
}

#[test]
fn a_refusal_says_why_sends_nothing_and_keeps_the_old_avatar() {
    let refusals = [
        ("server.customAvatars 0", "does not take custom avatars"),
        ("server.avatars.storeBytes 900000", "store is full"),
        ("server.avatars.hourlyBytes 900000", "too much of late"),
        ("server.avatarUploadMaxBytes 900000", "\"body.bin\" takes it over the limit"),
    ];
    for (rule, words) in refusals {
        let mut party = party("", 1);
        party.wear(1, party.model(5000, 2));
        party.until_seen(0, 1, 5000);
        party.game.host().run(rule);
        let before = sent(&party, 1);
        party.wear(1, party.model(MB, 1));
        told(&mut party, 1, words);
        assert!(Party::seen(&party.game, 1, FIRST) == 5000 && sent(&party, 1) - before < 5000 && stored(&party) == 3);
        party.wear(1, "Knight");
        party.game.run(0.5);
        assert_eq!(party.game.machines[1].session.avatar_of(FIRST), Some(&Avatar::Shipped("knight".into())));
        party.wear(1, party.model(5000, 2));
        party.until_seen(1, 1, 5000);
    }
}

#[test]
fn a_refused_choice_is_not_the_one_that_is_saved() {
    for machine in [0, 1] {
        let mut party = party("server.avatars.storeBytes 900000", 1);
        party.game.server().add_local_player();
        party.wear(machine, party.model(5000, 2));
        party.until_seen(0, machine, 5000);
        party.game.run(0.5);
        let choice = |party: &mut Party| party.game.machines[machine].session.execute("client.avatar").text;
        let worn = choice(&mut party);
        for (refused, words) in [(party.model(MB, 1), "store is full"), ("missing.glb".into(), "cannot be worn")] {
            party.wear(machine, refused);
            told(&mut party, machine, words);
            party.game.run(0.5);
            assert_eq!(choice(&mut party), worn);
        }
    }
}

#[test]
fn picking_an_avatar_again_repairs_it_for_those_who_could_not_get_it() {
    let mut party = party("", 1);
    party.wear(1, party.model(MB, 1));
    party.until_seen(0, 1, MB);
    fs::write(largest(&party, 0, "store-1"), vec![7; MB]).unwrap();
    party.join();
    party.game.run(10.0);
    assert_eq!(party.game.machines[2].session.avatar_of(FIRST), Some(&Avatar::Default));
    party.wear(1, party.model(MB, 1));
    party.until_seen(2, 1, MB);
}

#[test]
fn a_client_caps_what_it_downloads_and_keeps() {
    let mut party = party("", 2);
    party.game.machines[2].run("client.avatars.maxBytes 2000000; client.avatars.cacheBytes 2500000");
    for seed in 1..=4 {
        party.wear(1, party.model(MB + seed, seed as u64));
        party.until_seen(2, 1, MB + seed);
    }
    assert!(files(&party, 2, "cache-1").iter().map(|file| file.metadata().unwrap().len()).sum::<u64>() <= 2_500_000);
    party.wear(1, party.model(3 * MB, 9));
    told(&mut party, 2, "is not shown: its file \"body.bin\" takes it over");
    assert_eq!(party.game.machines[2].session.avatar_of(FIRST), Some(&Avatar::Default));
}

#[test]
fn a_transfer_that_goes_wrong_shows_nothing_and_the_next_works() {
    type Fault = fn(&mut Party);
    let faults: [(Fault, &str); 4] = [
        (|party| fs::write(largest(party, 1, "cache-1"), vec![7; 4 * MB]).unwrap(), "does not match its hash"),
        (|party| fs::write(largest(party, 1, "cache-1"), vec![7; 3 * MB]).unwrap(), "is not as long as was declared"),
        (
            |party| {
                party.game.tap = Some(Box::new(|_, packet: Transmit| {
                    Vec::from_iter(Some(packet).filter(|it| it.bytes.len() < 1000))
                }))
            },
            "stopped coming",
        ),
        (
            |party| {
                // No more can be written there.
                fs::rename(party.disk(0), party.folder.path().join("lost")).unwrap();
                fs::write(party.disk(0), "").unwrap();
            },
            "could not be read or written",
        ),
    ];
    for (fault, words) in faults {
        let mut party = party("", 2);
        start(&mut party, 1);
        fault(&mut party);
        told(&mut party, 1, words);
        party.game.run(0.2);
        assert!((0..3).all(|machine| party.game.machines[machine].session.avatar_of(FIRST) == Some(&Avatar::Default)));
        assert!(stored(&party) <= 1, "only the model's own small file was finished");
        party.game.tap = None;
        fs::remove_file(party.disk(0)).ok();
        party.wear(1, party.model(4 * MB, 1));
        party.until_seen(2, 1, 4 * MB);
    }
}

#[test]
fn what_a_leaver_or_a_killed_server_left_is_reclaimed_and_a_damaged_file_is_fetched_again() {
    let sweeping = "server.avatars.unreferencedTtl 20; server.avatars.sweepInterval 1";
    let mut party = party(sweeping, 1);
    start(&mut party, 1);
    let partial = fs::read(largest(&party, 0, "store-1")).unwrap();
    party.game.disconnect(1);
    party.game.run(15.0);
    assert_eq!(stored(&party), 1);
    party.game.run(7.0);
    assert_eq!(stored(&party), 0);

    party.join();
    party.wear(1, party.model(MB, 2));
    party.until_seen(0, 1, MB);
    fs::write(party.disk(0).join("store-1/partial-killed"), partial).unwrap();
    party.restart(sweeping);
    party.game.run(2.0);
    assert_eq!(stored(&party), 3);
    fs::write(largest(&party, 0, "store-1"), vec![7; MB]).unwrap();
    party.join();
    party.join();
    party.wear(1, party.model(MB, 2));
    party.until_seen(2, 1, MB);
}

#[test]
fn the_sweep_spares_what_is_worn_or_in_transfer() {
    let mut party = Party::new(
        Link { bandwidth: 400e3, ..Link::clean(0.04) },
        "server.avatars.unreferencedTtl 1; server.avatars.sweepInterval 1",
        1,
    );
    party.wear(1, party.model(4 * MB, 1));
    assert!(party.until_seen(0, 1, 4 * MB) > 5.0);
    party.game.run(10.0);
    assert_eq!(stored(&party), 3);
    party.wear(1, "default");
    party.game.run(3.5);
    assert_eq!(stored(&party), 0);
}
