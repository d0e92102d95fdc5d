//! Playing on a terrain.

use crate::edits::{hosting, join_with};
use glam::{DAffine3, DVec2, DVec3, Vec3Swizzles};
use surefoot_session::Code;
use surefoot_session::maps::Mount;
use surefoot_sim::mover::Buttons;
use surefoot_tests::assert_near;
use surefoot_tests::maps::{MAP, hills};
use surefoot_tests::network::{Link, Match};
use surefoot_tests::offline::drawn_prop;

fn above_ground(game: &Match, point: DVec3) -> f64 {
    let land = game.machines[0].session.maps()[&MAP].map.land().expect("it has a terrain");
    point.y - land.field.ground_at(point.xz()).expect("it is on the terrain").0
}

#[test]
fn a_client_without_the_map_sprints_across_tiles_and_a_far_sculpt_without_a_correction() {
    let mut game = hosting(&hills(r#"materials: {"mud": (tag: "mud")}"#), Link::clean(0.1));
    game.host().run(
        r#"patch terrain.material mud; patch sculpts.pad (at: (0, -300), radius: 200, softness: 0.95, level: 50)"#,
    );
    join_with(&mut game, None);
    game.run(1.0);
    let corrections = game.corrections(1);
    game.machines[1].controls().movement = DVec2::NEG_Y;
    game.machines[1].controls().hold(Buttons::SPRINT);
    let arrived = game.run_until(90.0, |game| {
        let position = game.machines[1].predicted().position;
        assert!((-0.001..0.5).contains(&above_ground(game, position)), "{position}");
        position.z < -300.0
    });
    assert!(arrived.is_some() && game.corrections(1) == corrections);
    assert_near!(game.machines[1].predicted().position.y, 50.0, 0.002);
}

#[test]
fn a_sculpt_lifts_those_that_it_would_bury_and_sends_only_its_own_tile() {
    let text = hills(
        "sculpts: [(at: (0, 0), radius: 40, level: 50)], props: [(position: (5, 51, 5), size: (1, 1, 1), mass: 9)]",
    );
    let mut game = hosting(&text, Link::clean(0.1));
    join_with(&mut game, Some(&text));
    game.run(3.0);
    let bytes = game.machines[1].session.stats().stream_bytes;
    game.host().run("patch sculpts.mound (at: (0, 0), radius: 20, softness: 0.2, raise: 9)");
    game.run(3.0);
    assert_near!(game.machines[1].predicted().position.y, 59.0, 0.002);
    let prop = game.machines[1].session.place().props().next().unwrap().id;
    assert_near!(drawn_prop(&game.machines[1].session, prop).unwrap().translation.y, 59.5, 0.01);
    assert!(game.machines[1].session.stats().stream_bytes - bytes < 1000);
}

#[test]
fn nobody_starts_under_the_ground_or_is_left_there_by_a_map_that_moves() {
    let text = "Map(version: 1, terrain: (size: (256, 256), height: 40), props: [(position: (5, 1, 5), size: (1, 1, 1), mass: 9)])";
    let mut game = hosting(text, Link::clean(0.1));
    join_with(&mut game, None);
    for rise in [0.0, 10.0] {
        game.server()
            .mount_map(MAP, Mount { placement: DAffine3::from_translation(DVec3::Y * rise), ..Mount::default() });
        game.run(1.0);
        let feet = game.machines[1].predicted().position;
        assert_near!(above_ground(&game, feet), rise, 0.1);
        assert_near!(game.machines[1].session.place().ground_height(feet).unwrap(), feet.y, 0.1);
    }
    assert_eq!(game.host().session.diagnostics().all()[0].code, Code::PropBuried);
}
