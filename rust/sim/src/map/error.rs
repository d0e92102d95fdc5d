//! Errors that point into a map.

use std::fmt;

pub(super) const STALE: &str = "the map has changed since the edit was made";

/// What is wrong with a map, and where.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct MapError {
    /// Lines and columns count from 1. They are 0 for an entry that came from no file.
    pub line: usize,
    pub column: usize,
    /// Of the field, as a patch would name it. It is empty for a fault in the file as a whole.
    pub path: String,
    pub cause: String,
}

impl MapError {
    /// As `file:line:column: path: cause`.
    pub fn in_file(&self, file: &str) -> String {
        format!("{file}:{}{self}", if self.line == 0 { " " } else { "" })
    }

    /// The edit was made for other entries than the map has by now.
    pub fn is_stale(&self) -> bool {
        self.cause == STALE
    }

    pub(super) fn at(path: &str, cause: impl ToString) -> Self {
        Location::default().error(path, cause)
    }

    pub(super) fn below(self, parent: String) -> Self {
        Self { path: if self.path.is_empty() { parent } else { format!("{parent}.{}", self.path) }, ..self }
    }
}

impl fmt::Display for MapError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.line > 0 {
            write!(formatter, "{}:{}: ", self.line, self.column)?;
        }
        if !self.path.is_empty() {
            write!(formatter, "{}: ", self.path)?;
        }
        formatter.write_str(&self.cause)
    }
}

/// Where an entry begins in the map's text.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Location {
    line: u32,
    column: u32,
}

impl Location {
    pub const START: Self = Self { line: 1, column: 1 };

    pub fn after(self, text: &str) -> Self {
        let (lines, last) = (text.matches('\n').count() as u32, text.rsplit('\n').next().unwrap_or_default());
        Self { line: self.line + lines, column: if lines == 0 { self.column } else { 1 } + last.chars().count() as u32 }
    }

    pub fn error(self, path: &str, cause: impl ToString) -> MapError {
        MapError { line: self.line as usize, column: self.column as usize, path: path.into(), cause: cause.to_string() }
    }

    /// For an error in the text that begins here.
    pub fn locate(self, path: &str, error: &ron::error::SpannedError) -> MapError {
        let (line, column) = (error.span.start.line as u32, error.span.start.col as u32);
        let at = Self { line: self.line + line - 1, column: if line == 1 { self.column + column - 1 } else { column } };
        let cause = match &error.code {
            // ron's own words are advice to a programmer.
            ron::Error::ExceededRecursionLimit => "its brackets are nested past the limit of about 64 deep".into(),
            code => code.to_string(),
        };
        if self.line == 0 { self } else { at }.error(path, cause)
    }
}
