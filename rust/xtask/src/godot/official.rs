//! Downloads Godot's official builds into the cache, checked against the release's SHA-512 sums.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use sha2::{Digest, Sha512};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};
use zip::ZipArchive;

use crate::workspace;

pub const DEFAULT_TAG: &str = "4.6.3-stable";
const RELEASES: &str = "https://github.com/godotengine/godot-builds/releases/download";

/// Godot's name for one of Rust's architectures.
pub fn architecture(of_rust: &str) -> &str {
    if of_rust == "aarch64" { "arm64" } else { of_rust }
}

pub fn template_name(os: &str, processor: &str) -> String {
    match os {
        "windows" => format!("windows_release_{}.exe", architecture(processor)),
        "macos" => "macos.zip".into(),
        _ => format!("linux_release.{}", architecture(processor)),
    }
}

pub struct Release {
    tag: String,
    url: String,
    cache: PathBuf,
    proxy: Option<ureq::Proxy>,
}

impl Release {
    pub fn new(tag: &str, cache: &Path) -> Self {
        Self {
            tag: tag.into(),
            url: format!("{RELEASES}/{tag}"),
            cache: cache.into(),
            proxy: ureq::Proxy::try_from_env(),
        }
    }

    pub fn editor(&self, os: &str, architecture: &str) -> Result<PathBuf> {
        let stem = format!("Godot_v{}", self.tag);
        let (archive, program) = match os {
            "linux" => {
                let program = format!("{stem}_linux.{}", self::architecture(architecture));
                (format!("{program}.zip"), program)
            }
            // Only the console wrapper prints to a terminal.
            "windows" => (format!("{stem}_win64.exe.zip"), format!("{stem}_win64_console.exe")),
            "macos" => (format!("{stem}_macos.universal.zip"), "Godot.app/Contents/MacOS/Godot".into()),
            _ => bail!("Godot has no official build for {os}"),
        };
        let folder = self.cache.join(format!("godot-{}-{os}-{architecture}", self.tag));
        workspace::fill_once(&folder, || {
            self.download(&archive, &folder)?.extract(&folder)?;
            ensure!(folder.join(&program).is_file(), "{archive} holds no {program}");
            Ok(())
        })?;
        Ok(folder.join(program))
    }

    /// Templates come in one archive of over a gigabyte, so this is left until an export needs it.
    pub fn template(&self, name: &str) -> Result<PathBuf> {
        let folder = self.cache.join(format!("godot-{}-{name}", self.tag));
        workspace::fill_once(&folder, || {
            let mut archive = self.download(&format!("Godot_v{}_export_templates.tpz", self.tag), &folder)?;
            let mut template =
                archive.by_name(&format!("templates/{name}")).with_context(|| format!("no template {name}"))?;
            io::copy(&mut template, &mut File::create(folder.join(name))?)?;
            Ok(())
        })?;
        Ok(folder.join(name))
    }

    /// Downloads to a nameless file in `folder`, since the system's temporary folder may be held in memory.
    fn download(&self, name: &str, folder: &Path) -> Result<ZipArchive<File>> {
        let sums = self.get("SHA512-SUMS.txt")?.read_to_string()?;
        let mut entries = sums.lines().filter_map(|line| line.split_once(' '));
        let entry = entries.find(|(_, file)| file.trim().trim_start_matches('*') == name);
        let (expected, _) = entry.with_context(|| format!("the release lists no checksum for {name}"))?;

        eprintln!("Downloading {}/{name}", self.url);
        let body = self.get(name)?;
        let progress = body.content_length().map_or_else(ProgressBar::no_length, ProgressBar::new);
        progress.set_style(ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}, {eta} left")?);
        let mut reader = progress.wrap_read(body.into_reader());
        let (mut file, mut hash, mut buffer) = (tempfile::tempfile_in(folder)?, Sha512::new(), vec![0; 1 << 16]);
        while let length @ 1.. =
            reader.read(&mut buffer).with_context(|| format!("the download of {name} broke off"))?
        {
            hash.update(&buffer[..length]);
            file.write_all(&buffer[..length])?;
        }
        progress.finish_and_clear();

        let actual = hex::encode(hash.finalize());
        ensure!(actual.eq_ignore_ascii_case(expected), "{name} has the SHA-512 {actual}, but should have {expected}");
        Ok(ZipArchive::new(file)?)
    }

    fn get(&self, name: &str) -> Result<Body> {
        // The alternative, aws-lc, takes minutes to build.
        #[expect(deprecated, reason = "ring lacks post-quantum secrecy, which a public download does not need")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(crypto).build())
            .proxy(self.proxy.clone())
            .timeout_connect(Some(Duration::from_secs(30)))
            .timeout_global(Some(Duration::from_secs(2 * 60 * 60)));
        let url = format!("{}/{name}", self.url);
        let response = config.build().new_agent().get(&url).call().with_context(|| format!("cannot download {url}"))?;
        Ok(response.into_body())
    }
}

#[cfg(test)]
mod tests;
