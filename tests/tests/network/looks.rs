//! The world's look, a player's, and a machine's own.

use crate::{assert_converges, pair, play};
use surefoot_sim::look::{Falloff, LOOKS, Look, Tonemap};
use surefoot_tests::assert_near;
use surefoot_tests::maps::sound_map;
use surefoot_tests::scenes::Scene;

#[test]
fn four_layers_resolve_outermost_first_and_an_override_reaches_its_owner_alone() {
    let scene = Scene::floor(90.0);
    let mut game = pair(&scene);
    game.join(&scene);
    game.host().run("world.playerCollision 0");
    (1..=2).for_each(|client| play(&mut game, client));
    let steps = [
        (0, "", Tonemap::Godot, Tonemap::Godot),
        (0, "world.render.tonemap ACES", Tonemap::Aces, Tonemap::Aces),
        (0, "players.2.tonemap agx", Tonemap::Agx, Tonemap::Aces),
        (1, "client.render.tonemap godot", Tonemap::Godot, Tonemap::Aces),
        (1, "reset client.render.tonemap", Tonemap::Agx, Tonemap::Aces),
        (0, "reset players.2.look", Tonemap::Aces, Tonemap::Aces),
    ];
    for (machine, line, first, second) in steps {
        game.machines[machine].run(line);
        game.run(0.3);
        assert_eq!([1, 2].map(|client| game.machines[client].session.look().tonemap), [first, second], "{line}");
    }
    assert_converges(&mut game);
    assert_eq!(game.corrections(1), 0);
    assert_eq!(game.machines[1].run("client.render.exposure"), "client.render.exposure = unset");
    assert!(game.machines[1].run("client.render.exposure 99").contains("= 64 (clamped"));
    assert!(
        game.host().session.execute("players.2.tonemap sepia").text.contains("is not one of godot, none, reinhard")
    );
}

#[test]
fn a_players_look_replaces_their_set_in_62_bytes_and_neutral_removes_it() {
    let mut game = pair(&Scene::floor(90.0));
    game.host().run("players.2.maxSpeed 3");
    game.run(0.5);
    let before = game.machines[1].session.stats().section_bits[1];
    assert_eq!(game.host().run("players.2.look filmic"), "players.Player.look = filmic");
    assert!(game.host().run("players").contains("18 overrides"));
    game.run_until(1.0, |game| game.machines[1].session.look().tonemap == Tonemap::Hable).unwrap();
    assert!(game.machines[1].session.stats().section_bits[1] - before <= 62 * 8);
    game.host().run("world.render.hableWhitePoint 4; players.2.look source");
    game.run(0.3);
    let look = game.machines[1].session.look();
    assert_eq!((look.falloff, look.hable_white_point, look.hable_linear_strength), (Falloff::Source, 4.0, 0.5));
    game.host().run("players.2.look neutral");
    assert!(game.host().run("players").contains("1 override"));
    assert!(game.host().session.execute("players.2.look noir").text.ends_with("neutral, unity, source, filmic"));
}

#[test]
fn a_map_or_the_console_adopts_a_look() {
    let map = sound_map(r#"(version: 1, look: "source", settings: {"world.render.exposure": 3})"#).unwrap();
    let mut game = pair(&Scene::floor(90.0));
    game.host().session.set_map("a", "a", &map.settings());
    game.run(0.3);
    let look = game.machines[1].session.look();
    assert_eq!((look.exposure, look.half_lambert), (3.0, true));
    for (slug, values) in LOOKS.into_iter().rev() {
        assert_eq!(game.host().run(&format!("look {slug}")), format!("look = {slug}"));
        assert_eq!(Look::named(slug).unwrap().iter().filter(|(_, value)| value.is_some()).count(), values.len());
    }
    assert_eq!(game.host().session.look(), look);
    game.host().session.set_map("b", "b", &sound_map(r#"(version: 1, look: "unity")"#).unwrap().settings());
    assert_eq!(game.host().run("look"), "look = unity");
    assert_eq!(sound_map("(version: 1,\nlook: \"sauce\")").err().unwrap().line, 2);
}

#[test]
fn hable_coefficients_that_make_no_curve_give_the_published_one() {
    let zeros = Look { hable_toe_denominator: 0.0, hable_white_point: 0.0, ..Look::default() };
    assert_eq!(zeros.hable(), Look::default().hable());
}

#[test]
fn the_unity_falloff_is_near_its_formula() {
    let (power, gain) = Falloff::Unity.power_law(10.0).unwrap();
    for distance in (1..=7).map(f64::from) {
        // Godot multiplies every light by this, so that it ends at its range.
        let drawn = gain / distance.powf(power) * (1.0 - (distance / 10.0).powi(4)).powi(2);
        assert_near!(drawn * (1.0 + 25.0 * (distance / 10.0).powi(2)), 1.0, 1.0 / 6.0);
    }
}

#[test]
fn the_time_of_day_is_the_same_for_everyone_and_does_not_jump_when_its_pace_changes() {
    let mut game = pair(&Scene::floor(10.0));
    assert_eq!(game.host().run("world.sky.dayLength 240; time 21:30").lines().last(), Some("it is 21:30"));
    game.run(30.0);
    game.host().run("world.sky.dayLength 0");
    game.join(&Scene::floor(10.0));
    game.run(5.0);
    game.machines.iter().for_each(|machine| assert_near!(machine.session.hour(), 0.5, 0.01));
    game.host().run("world.sky.startTime 6; world.sky.dayLength 24");
    game.run(2.0);
    game.machines.iter().for_each(|machine| assert_near!(machine.session.hour(), 8.0, 0.15));
    assert!(["time 25", "time noon", "time 3:75"].iter().all(|line| !game.host().session.execute(line).ok));
}
