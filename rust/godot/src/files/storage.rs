//! The saved preferences and the key pair. A file is replaced whole or not at all, and a damaged one is never replaced.

use super::{USER_FOLDER, globalized, is_run_from_editor};
use crate::report::{self, Code};
use atomic_write_file::AtomicWriteFile;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use surefoot_prefs::{MAX_SAVED_BYTES, Saved, SavedEdit, SavedError};
use surefoot_session::Identity;

const PREFERENCES_FILE: &str = "preferences.ron";
const IDENTITY_FILE: &str = "identity.key";
/// The secret's 32 bytes follow this.
const IDENTITY_HEADER: &[u8] = b"surefoot identity 1\n";
/// Dragging a slider writes the file no more often than this.
const WRITE_INTERVAL: Duration = Duration::from_secs(1);
const MAX_EDITOR_INSTANCES: u32 = 64;

pub struct Storage {
    folder: PathBuf,
    /// Keeps other instances from the editor out of this folder.
    _lock: Option<File>,
    pending: Vec<SavedEdit>,
    last_write: Option<Instant>,
}

fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_SAVED_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(|_| Some(bytes)),
    }
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = AtomicWriteFile::open(path)?;
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    file.write_all(bytes)?;
    file.commit()
}

fn set_aside(path: &Path, cause: &str) -> io::Result<()> {
    let mut names = (1..).map(|number| path.with_added_extension(format!("damaged-{number}")));
    let aside = names.find(|name| !name.exists()).unwrap_or_default();
    fs::rename(path, &aside)?;
    let (path, aside) = (path.display().to_string(), aside.display());
    report::about(&path, Code::FileSetAside, format!("{path} was set aside as {aside}, because {cause}"));
    Ok(())
}

impl Storage {
    pub fn open() -> io::Result<Self> {
        let root = globalized(USER_FOLDER);
        let in_folder = |folder: PathBuf, lock| Self { folder, _lock: lock, pending: Vec::new(), last_write: None };
        fs::create_dir_all(&root)?;
        for folder in
            (1..=MAX_EDITOR_INSTANCES).map(|slot| root.join(format!("editor-{slot}"))).filter(|_| is_run_from_editor())
        {
            fs::create_dir_all(&folder)?;
            let lock = File::create(folder.join("lock"))?;
            if lock.try_lock().is_ok() {
                return Ok(in_folder(folder, Some(lock)));
            }
        }
        Ok(in_folder(root, None))
    }

    /// The install's key pair, made on first use.
    pub fn identity(&self) -> io::Result<Identity> {
        let path = self.folder.join(IDENTITY_FILE);
        if let Some(bytes) = read(&path)? {
            match bytes.strip_prefix(IDENTITY_HEADER).and_then(|secret| secret.try_into().ok()) {
                Some(secret) => return Ok(Identity::from_secret(secret)),
                None => set_aside(&path, "it holds no key")?,
            }
        }
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|error| io::Error::other(error.to_string()))?;
        write(&path, &[IDENTITY_HEADER, &secret].concat())?;
        Ok(Identity::from_secret(&secret))
    }

    pub fn load(&self) -> io::Result<Saved> {
        let path = self.folder.join(PREFERENCES_FILE);
        match read(&path)?.map(|bytes| Saved::parse(&bytes)) {
            Some(Err(cause @ SavedError::Newer(_))) => {
                Err(io::Error::other(format!("{} is left alone: {cause}", path.display())))
            }
            Some(Err(cause)) => set_aside(&path, &cause.to_string()).map(|()| Saved::default()),
            Some(Ok(saved)) => Ok(saved),
            None => Ok(Saved::default()),
        }
    }

    /// Writes `edits`, now or on a later call. What could not be written is tried again.
    pub fn save(&mut self, edits: Vec<SavedEdit>) {
        for edit in edits {
            self.pending.retain(|old| (&old.shelf, &old.key) != (&edit.shelf, &edit.key));
            self.pending.push(edit);
        }
        if self.last_write.is_none_or(|last| last.elapsed() >= WRITE_INTERVAL) {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        self.last_write = Some(Instant::now());
        // Reading it afresh keeps what another running copy of the game has saved.
        let result = self.load().and_then(|mut saved| {
            self.pending.iter().cloned().for_each(|edit| saved.apply(edit));
            write(&self.folder.join(PREFERENCES_FILE), saved.to_text().as_bytes())
        });
        match &result {
            Ok(()) => self.pending.clear(),
            Err(cause) => {
                let cause = format!("preferences cannot be saved in {}: {cause}", self.folder.display());
                report::about(PREFERENCES_FILE, Code::FileUnwritten, cause)
            }
        }
    }
}
