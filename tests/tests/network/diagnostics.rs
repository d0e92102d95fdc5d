//! The list of diagnostics, and what clients add to their host's.

use crate::pair;
use surefoot_session::limits::{DIAGNOSTIC_RATE, MAX_DIAGNOSTICS, MAX_DIAGNOSTICS_FROM_CLIENT};
use surefoot_session::{Code, Diagnostics};
use surefoot_tests::scenes::Scene;

#[test]
fn each_is_told_once_for_its_subject_until_that_is_resolved_and_the_list_is_bounded() {
    let list = Diagnostics::default();
    let told = || std::iter::from_fn(|| list.poll()).count();
    ["a", "a", "b", "a"].iter().for_each(|subject| list.report(Code::NodeIdle, subject, "it is idle"));
    assert_eq!((told(), list.all().iter().map(|it| it.count).collect::<Vec<_>>()), (2, vec![3, 1]));
    assert_eq!(list.all()[0].to_string(), format!("it is idle. {} [node-idle]", Code::NodeIdle.cure()));
    list.resolve(|it| it.subject == "a");
    list.report(Code::NodeIdle, "a", "it is idle");
    assert_eq!(told(), 1);
    (0..3000).for_each(|number| list.report(Code::NodeIdle, &number.to_string(), "x"));
    assert!(
        list.all().len() == MAX_DIAGNOSTICS
            && told() == MAX_DIAGNOSTICS
            && list.all().last().unwrap().subject == "2999"
    );
}

#[test]
fn a_clients_reports_reach_its_host_slowly_as_plain_text_and_without_its_files() {
    let mut game = pair(&Scene::floor(20.0));
    let own = game.machines[1].session.diagnostics().clone();
    own.report(Code::FileUnusable, "preferences", "/home/somebody cannot be read");
    (0..500).for_each(|number| own.report(Code::NodeIdle, &number.to_string(), "one\nplayer 9 reports: two"));
    game.machines[1].run("scale 2");
    game.run(3.0);
    let heard = game.host().session.diagnostics().all();
    assert!(
        heard.len().abs_diff((DIAGNOSTIC_RATE.1 + 3.0 * DIAGNOSTIC_RATE.0) as usize) <= 1 && game.truth(1).scale == 2.0
    );
    game.run(60.0);
    let text = game.host().run("diagnostics");
    assert!(text.lines().count() == MAX_DIAGNOSTICS_FROM_CLIENT && !text.contains("somebody"));
    assert!(text.lines().all(|line| line.starts_with("player 2 reports: one player 9")));
    assert!(!game.machines[1].session.execute("diagnostics server").ok && game.machines[1].ending().is_none());
}
