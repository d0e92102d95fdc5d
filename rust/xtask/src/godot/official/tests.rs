use std::collections::HashMap;
use std::fs;
use std::sync::Mutex;
use std::thread;

use tiny_http::{Response, Server};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::*;

const SUMS: &str = "SHA512-SUMS.txt";
const LINUX: &str = "Godot_v4.6.3-stable_linux.x86_64.zip";
const TEMPLATES: &str = "Godot_v4.6.3-stable_export_templates.tpz";

/// A release served on loopback.
struct Mock {
    release: Release,
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<String>>>,
    _cache: tempfile::TempDir,
}

impl Mock {
    fn serve(files: HashMap<&'static str, Vec<u8>>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let (listener, seen) = (server.clone(), requests.clone());
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                let name = request.url().trim_start_matches('/').to_owned();
                let response = match files.get(name.as_str()) {
                    Some(bytes) => Response::from_data(bytes.clone()),
                    None => Response::from_data([]).with_status_code(404),
                };
                seen.lock().unwrap().push(name);
                let _ = request.respond(response);
            }
        });
        let cache = tempfile::tempdir().unwrap();
        let url = format!("http://{}", server.server_addr());
        let release = Release { tag: "4.6.3-stable".into(), url, cache: cache.path().into(), proxy: None };
        Self { release, server, requests, _cache: cache }
    }

    fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

/// Each file holds its own name.
fn zip_of(names: &[&str]) -> Vec<u8> {
    let mut zip = ZipWriter::new(io::Cursor::new(Vec::new()));
    for name in names {
        zip.start_file(*name, SimpleFileOptions::default().unix_permissions(0o755)).unwrap();
        zip.write_all(name.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn release_files() -> HashMap<&'static str, Vec<u8>> {
    let windows = ["Godot_v4.6.3-stable_win64.exe", "Godot_v4.6.3-stable_win64_console.exe"];
    let mut files = HashMap::from([
        (LINUX, zip_of(&["Godot_v4.6.3-stable_linux.x86_64"])),
        ("Godot_v4.6.3-stable_linux.arm64.zip", zip_of(&["Godot_v4.6.3-stable_linux.arm64"])),
        ("Godot_v4.6.3-stable_win64.exe.zip", zip_of(&windows)),
        ("Godot_v4.6.3-stable_macos.universal.zip", zip_of(&["Godot.app/Contents/MacOS/Godot"])),
        (TEMPLATES, zip_of(&["templates/linux_release.x86_64", "templates/web_release.zip"])),
    ]);
    let sums = files.iter().map(|(name, bytes)| format!("{}  {name}\n", hex::encode(Sha512::digest(bytes))));
    files.insert(SUMS, sums.collect::<String>().into_bytes());
    files
}

#[test]
fn every_platform_gets_a_runnable_editor() {
    let mock = Mock::serve(release_files());
    for (os, architecture) in [("linux", "x86_64"), ("linux", "aarch64"), ("windows", "x86_64"), ("macos", "aarch64")] {
        let editor = mock.release.editor(os, architecture).unwrap();
        assert!(editor.ends_with(fs::read_to_string(&editor).unwrap()));
        #[cfg(unix)]
        assert!(which::which(&editor).is_ok(), "{} is not executable", editor.display());
    }
}

#[test]
fn each_archive_is_downloaded_once_and_only_when_needed() {
    let mock = Mock::serve(release_files());
    for _ in 0..2 {
        mock.release.editor("linux", "x86_64").unwrap();
    }
    assert_eq!(mock.requests(), [SUMS, LINUX]);
    for _ in 0..2 {
        let template = mock.release.template(&template_name("linux", "x86_64")).unwrap();
        assert_eq!(fs::read_to_string(template).unwrap(), "templates/linux_release.x86_64");
    }
    assert_eq!(mock.requests(), [SUMS, LINUX, SUMS, TEMPLATES]);
}

#[test]
fn an_archive_with_the_wrong_checksum_is_not_unpacked() {
    let mut files = release_files();
    files.insert(LINUX, zip_of(&["Godot_v4.6.3-stable_linux.x86_64", "extra"]));
    let mock = Mock::serve(files);
    assert!(mock.release.editor("linux", "x86_64").unwrap_err().to_string().contains("SHA-512"));
    let left = crate::files::list(&mock.release.cache).unwrap();
    assert!(left.iter().all(|file| file.extension().is_some_and(|extension| extension == "lock")), "{left:?}");
}

#[test]
fn an_unlisted_or_missing_archive_is_an_error() {
    let mut files = release_files();
    files.remove(LINUX);
    let mock = Mock::serve(files);
    assert!(mock.release.editor("linux", "riscv64").unwrap_err().to_string().contains("no checksum"));
    assert!(format!("{:#}", mock.release.editor("linux", "x86_64").unwrap_err()).contains("404"));
}
