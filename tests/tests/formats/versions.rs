//! A map's file and versions on a real disk, and what is published of it.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};
use surefoot_session::maps::Mount;
use surefoot_session::{Code, Event, Session};
use surefoot_sim::map::{Entries, Map};
use surefoot_store::maps::{History, Publication, publish};
use surefoot_tests::maps::{MAP, town};
use surefoot_tests::offline::Offline;
use surefoot_tests::scenes::Scene;

/// A world that has the map in `root` loaded.
struct Editor {
    session: Session,
    history: History,
    file: PathBuf,
    acknowledged: Vec<u64>,
    reverts: usize,
}

impl Editor {
    fn open(root: &Path) -> Self {
        let (file, mut session) = (root.join("town.ron"), Offline::new(&Scene::default(), "").0);
        let text = fs::read_to_string(&file).expect("the map is there");
        let map = Map::read(text.as_bytes(), &mut |_| Err("missing".into())).expect("the file is whole");
        session.load_map(MAP, Some(("town.ron".into(), map, Mount::default())));
        let history = History::new("town.ron".into(), file.clone(), root.join("history"), text);
        Self { session, history, file, acknowledged: Vec::new(), reverts: 0 }.settled()
    }

    fn settled(mut self) -> Self {
        self.settle();
        self
    }

    fn settle(&mut self) {
        for _ in 0..4 {
            let done = self.history.run(std::iter::from_fn(|| self.session.poll_map_job()).map(|(_, job)| job));
            done.into_iter()
                .for_each(|done| self.session.server_mut().expect("it is offline").handle_map_done(MAP, done));
        }
        while let Some(event) = self.session.poll_event() {
            self.reverts += usize::from(matches!(event, Event::Reverted(_)));
            if let Event::VersionSaved(_, number) = event {
                self.acknowledged.push(number);
            }
        }
    }

    fn type_in(&mut self, line: &str) {
        let reply = self.session.execute(line);
        assert!(reply.ok, "{}", reply.text);
    }

    fn run(&mut self, line: &str) {
        self.type_in(line);
        self.settle();
    }

    fn entries(&self) -> &Entries {
        self.session.maps()[&MAP].map.entries()
    }

    fn size(&self, brush: &str) -> String {
        self.entries().read(&format!("brushes.{brush}.size")).expect("the brush has a size")
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.file).expect("the map is there")
    }

    fn save(&mut self, text: &str) {
        fs::write(&self.file, text).expect("the folder can be written");
        self.settle();
    }

    fn is_filed(&self) -> bool {
        Entries::parse(&self.text()).is_ok_and(|(entries, _)| entries == *self.entries())
    }

    fn codes(&self) -> Vec<Code> {
        self.session.diagnostics().all().iter().map(|it| it.code).collect()
    }
}

fn project() -> (tempfile::TempDir, Editor) {
    let root = tempfile::tempdir().expect("there is a temporary folder");
    fs::write(root.path().join("town.ron"), town(20)).expect("it can be written");
    let editor = Editor::open(root.path());
    (root, editor)
}

/// As a text editor would leave `text`, with another size for the brush at `x`.
fn resized(text: &str, x: u32, size: u32) -> String {
    text.replace(&format!("({x}, 1, 0), size: (2, 2, 2)"), &format!("({x}, 1, 0), size: ({size}, 2, 2)"))
}

#[test]
fn each_edit_is_a_version_and_any_of_them_can_be_returned_to_after_a_restart() {
    let (root, mut editor) = project();
    assert!(!root.path().join("history").exists(), "a map that is only played leaves no files");
    editor.run("patch brushes.b0.size (3, 3, 3); patch brushes.b0.size (4, 4, 4); erase brushes.b1");
    assert!(editor.is_filed() && editor.text().contains("// The ground.") && editor.acknowledged == [2, 3, 4]);
    let mut editor = Editor::open(root.path());
    assert!(editor.session.execute("versions").text.ends_with("4  patch of brushes.b1, by Player"));
    for (number, size) in [(2, "(3, 3, 3)"), (1, "(2, 2, 2)"), (4, "(4, 4, 4)"), (4, "(4, 4, 4)")] {
        editor.run(&format!("revert {number}"));
        assert!(editor.size("b0") == size && editor.is_filed());
    }
    assert_eq!(editor.session.execute("revert 99").text, "there is no version 99: town.ron has 1 to 7");
    assert_eq!((editor.reverts, &editor.acknowledged[..]), (4, &[5, 6, 7][..]));
}

#[test]
fn a_save_from_outside_is_followed_whatever_its_time_and_length() {
    let (_root, mut editor) = project();
    editor.run("patch brushes.b0.size (3, 3, 3)");
    let (own, time) = (editor.text(), fs::metadata(&editor.file).unwrap().modified().unwrap());
    for text in [resized(&own, 63, 7), own.clone(), town(20)] {
        fs::write(&editor.file, &text).unwrap();
        fs::File::options().write(true).open(&editor.file).unwrap().set_modified(time).unwrap();
        editor.settle();
        assert!(editor.text() == text && editor.is_filed());
    }
    assert_eq!((editor.acknowledged.len(), editor.codes()), (4, vec![]));
}

#[test]
fn a_text_editor_that_has_missed_some_patches_loses_none_of_them() {
    let (_root, mut editor) = project();
    let buffer = resized(&editor.text(), 63, 7).replace("// The ground.", "// Mine.");
    editor.run("patch brushes.b0.size (3, 3, 3); patch brushes.b1.rotation (0, 9, 0)");
    editor.save(&buffer);
    assert_eq!([editor.size("b0"), editor.size("b1")], ["(3, 3, 3)", "(7, 2, 2)"]);
    assert!(
        editor.text().contains("// Mine.")
            && editor.text().contains("(0, 9, 0)")
            && editor.codes() == [Code::EditsMerged]
    );
    // It saves again without reloading, just as a patch is on its way to the disk.
    editor.type_in("patch brushes.b3.size (5, 5, 5)");
    editor.save(&resized(&town(20), 66, 8));
    let sizes = ["b0", "b1", "b2", "b3"].map(|name| editor.size(name));
    assert!(sizes == ["(3, 3, 3)", "(2, 2, 2)", "(8, 2, 2)", "(5, 5, 5)"] && editor.is_filed(), "{sizes:?}");
}

#[test]
fn two_processes_that_edit_one_map_at_once_lose_no_edit() {
    let (root, _) = project();
    let edit = |first: usize| {
        let mut editor = Editor::open(root.path());
        (first..first + 9).for_each(|index| editor.run(&format!("patch brushes.b{index}.size (9, 9, {})", index + 1)));
        editor
    };
    let mut editors =
        thread::scope(|scope| [0, 9].map(|first| scope.spawn(move || edit(first))).map(|it| it.join().unwrap()));
    for editor in &mut editors {
        editor.settle();
        assert!(
            (0..18).all(|index| editor.size(&format!("b{index}")) == format!("(9, 9, {})", index + 1))
                && editor.is_filed()
        );
        assert_eq!(editor.session.maps()[&MAP].versions.len(), 19);
    }
}

#[test]
fn a_broken_save_changes_nothing_and_is_never_written_over() {
    let (_root, mut editor) = project();
    let good = editor.text();
    editor.save(&good[..200]);
    editor.run("patch brushes.b0.size (3, 3, 3)");
    assert!(editor.text() == good[..200] && editor.acknowledged == [2] && editor.codes() == [Code::MapUnreadable]);
    editor.save(&resized(&good, 63, 0));
    assert!(
        editor.size("b1") == "(2, 2, 2)"
            && editor.text().contains("(0, 2, 2)")
            && editor.codes().contains(&Code::MapUnreadable)
    );
    editor.save(&editor.text().replace("(0, 2, 2)", "(6, 2, 2)"));
    assert_eq!([editor.size("b0"), editor.size("b1")], ["(3, 3, 3)", "(6, 2, 2)"]);
    assert!(editor.is_filed() && !editor.codes().contains(&Code::MapUnreadable));
}

#[test]
fn a_write_that_fails_is_reported_once_and_tried_again() {
    let (root, mut editor) = project();
    fs::write(root.path().join("history"), "in the way").unwrap();
    editor.run("patch brushes.b0.size (3, 3, 3); patch brushes.b1.size (3, 3, 3)");
    assert!(editor.acknowledged.is_empty() && editor.codes() == [Code::VersionUnsaved]);
    fs::remove_file(root.path().join("history")).unwrap();
    editor.settle();
    assert!(editor.acknowledged == [2, 3] && editor.is_filed() && editor.codes().is_empty());
}

/// The files are never written again: every later release has to read them.
#[test]
fn a_version_1_history_still_opens_wherever_a_crash_has_cut_it() {
    let journal = include_str!("version-1.jsonl");
    let whole = journal.match_indices('\n').map(|(at, _)| at + 1).collect::<Vec<_>>();
    for length in (whole[2]..=journal.len()).step_by(37).chain([journal.len()]) {
        let (root, _) = project();
        fs::create_dir(root.path().join("history")).unwrap();
        fs::write(root.path().join("history/1.ron"), town(20)).unwrap();
        fs::write(root.path().join("history/journal.jsonl"), &journal[..length]).unwrap();
        let editor = Editor::open(root.path());
        let sizes = [3, 4].map(|line| if length >= whole[line] { "(3, 3, 3)" } else { "(2, 2, 2)" });
        assert!([editor.size("b0"), editor.size("b1")] == sizes && editor.is_filed() && editor.codes().is_empty());
    }
}

#[test]
fn killing_the_process_loses_no_acknowledged_version() {
    const NAME: &str = "versions::killing_the_process_loses_no_acknowledged_version";
    if let Some(root) = std::env::var_os("SUREFOOT_EDITED_FOLDER") {
        let mut editor = Editor::open(Path::new(&root));
        for _ in 0..2000 {
            let next = editor.entries().read("brushes").unwrap();
            editor.run(&format!("patch brushes.new{next} (position: (0, {next}, 0), size: (1, 1, 1))"));
            println!("\nacknowledged {next} {}", editor.acknowledged.last().unwrap());
        }
        return;
    }
    let ((root, _), mut random) = (project(), fastrand::Rng::with_seed(1));
    for _ in 0..40 {
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args([NAME, "--exact", "--nocapture"]).env("SUREFOOT_EDITED_FOLDER", root.path()).stdout(Stdio::piped());
        let mut child = child.spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut told = lines.filter_map(|line| {
            line.strip_prefix("acknowledged ")?.split_once(' ').map(|(a, b)| [a, b].map(String::from))
        });
        let first = told.next().unwrap();
        thread::sleep(Duration::from_micros(random.u64(..8000)));
        child.kill().and_then(|()| child.wait()).unwrap();
        let [brush, version] = told.last().unwrap_or(first);
        let editor = Editor::open(root.path());
        assert!(editor.size(&format!("new{brush}")) == "(1, 1, 1)" && editor.is_filed() && editor.codes().is_empty());
        assert!(
            editor.session.maps()[&MAP]
                .versions
                .iter()
                .any(|it| it.number.to_string() == version && it.note.contains(&brush))
        );
    }
}

#[test]
fn a_publication_never_changes_and_a_failed_one_leaves_the_last_current() {
    let root = tempfile::tempdir().unwrap();
    let file = |text: &str| Ok(("res://maps/../a.ron".to_owned(), text.into()));
    assert!(Publication::current(root.path()).unwrap_err().starts_with("nothing is published"));
    let [first, second] = ["one", "two"].map(|text| publish(root.path(), [file(text)].into_iter()).unwrap());
    assert_eq!(publish(root.path(), [file("three"), Err("gone".into())].into_iter()), Err("gone".into()));
    assert_eq!(Publication::current(root.path()), Ok(second.clone()));
    assert_eq!([first, second].map(|it| fs::read_to_string(it.locate("res://maps/../a.ron")).unwrap()), ["one", "two"]);
    for (addon, objects) in [(r#", "addon": "0.0.1""#, true), (r#", "addon": """#, false), ("", false)] {
        fs::write(root.path().join("current.json"), format!("\u{feff}{{\"format\": 1, \"number\": 2{addon}}}\r\n"))
            .unwrap();
        assert_eq!(Publication::current(root.path()).unwrap().objection().is_some(), objects);
    }
}
