//! What `godot --version` says, such as `4.6.3.stable.official.abcdef012`.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

/// The extension's `compatibility_minimum`.
const OLDEST: [u32; 2] = [4, 6];

pub struct Version {
    text: String,
    number: String,
    status: String,
}

impl Version {
    /// Fails unless `program` is a Godot that can load the extension.
    pub fn of(program: &Path) -> Result<Self> {
        let run = duct::cmd!(program, "--version").stdin_null().stdout_capture().stderr_null().unchecked().start()?;
        let Some(output) = run.wait_timeout(Duration::from_secs(60))? else {
            run.kill()?;
            bail!("{} did not answer --version", program.display());
        };
        Self::parse(&String::from_utf8_lossy(&output.stdout)).with_context(|| program.display().to_string())
    }

    fn parse(output: &str) -> Result<Self> {
        let text = output.lines().map(str::trim).rfind(|line| !line.is_empty()).unwrap_or_default();
        let parts: Vec<&str> = text.split('.').collect();
        let numbers: Vec<u32> = parts.iter().map_while(|part| part.parse().ok()).collect();
        ensure!(numbers.len() >= 2 && parts.len() > numbers.len(), "\"{text}\" is not a Godot version");
        let [major, minor] = OLDEST;
        ensure!(numbers[0] == major && numbers[1] >= minor, "Godot {text} is not {major}.{minor} or a later {major}.x");
        Ok(Self { text: text.into(), number: parts[..numbers.len()].join("."), status: parts[numbers.len()].into() })
    }

    /// The name of the official release.
    pub fn tag(&self) -> String {
        format!("{}-{}", self.number, self.status)
    }

    pub fn templates_folder(&self) -> String {
        format!("{}.{}", self.number, self.status)
    }

    pub fn is_debian_build(&self) -> bool {
        self.text.contains(".debian")
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usable_versions_name_their_release() {
        assert_eq!(Version::parse("4.6.3.stable.debian4.6.3+ds-2\n").unwrap().tag(), "4.6.3-stable");
        assert_eq!(Version::parse("a notice\r\n4.10.rc1.official.abc\r\n").unwrap().tag(), "4.10-rc1");
    }

    #[test]
    fn other_versions_are_refused() {
        for output in ["3.5.2.stable.custom_build", "4.5.1.stable.official", "5.0.stable", "4.6", "", "hello"] {
            assert!(Version::parse(output).is_err(), "{output}");
        }
    }
}
