//! A machine whose files are in memory.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard};
use surefoot_session::{Folder, Machine, NewFile};

/// Its copies share their files.
#[derive(Clone, Default)]
pub struct Files(Arc<Mutex<BTreeMap<String, Vec<u8>>>>);

impl Files {
    pub fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Vec<u8>>> {
        self.0.lock().expect("no test panics while it writes")
    }
}

struct Appender(Files, String);

impl Write for Appender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().get_mut(&self.1).ok_or(io::ErrorKind::StorageFull)?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Machine for Files {
    fn read(&self, _: Folder, name: &str) -> Result<(String, Vec<u8>), String> {
        self.lock().get(name).map(|bytes| (name.into(), bytes.clone())).ok_or(format!("there is no {name}"))
    }

    fn read_model(&self, _: &str, name: &str) -> Result<Vec<u8>, String> {
        self.read(Folder::Maps, name).map(|(_, bytes)| bytes)
    }

    /// Once the file has been removed, writing to it fails as on a full disk.
    fn create(&self, _: Folder, name: &str) -> Result<NewFile, String> {
        self.lock().insert(name.into(), Vec::new());
        Ok((name.into(), Box::new(Appender(self.clone(), name.into()))))
    }

    fn recent_errors(&self) -> Vec<String> {
        Vec::new()
    }

    fn list(&self, _: Folder) -> Vec<String> {
        self.lock().keys().cloned().collect()
    }

    fn is_key(&self, name: &str) -> bool {
        name.len() == 1
    }
}
