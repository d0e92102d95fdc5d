//! Splits console text into statements, and those into words.

/// The longest text that one call reads.
pub const MAX_LINE_BYTES: usize = 4096;

/// Why console text cannot be split into statements.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SyntaxError {
    #[error("a quote is never closed")]
    OpenQuote,
    #[error("the line has {0} bytes; the limit is {MAX_LINE_BYTES}")]
    TooLong(usize),
}

/// The words of each statement in `text`.
///
/// `;` and line ends separate statements. Double quotes hold any text together, also in the middle of a word, with
/// `\"` and `\\` for those two characters. `//` or `#` at the start of a word begins a comment.
pub fn statements(text: &str) -> Result<Vec<Vec<String>>, SyntaxError> {
    if text.len() > MAX_LINE_BYTES {
        return Err(SyntaxError::TooLong(text.len()));
    }
    let mut statements = Vec::new();
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut characters = text.chars().chain(['\n']).peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' => loop {
                let word = word.get_or_insert_default();
                match characters.next().ok_or(SyntaxError::OpenQuote)? {
                    '"' => break,
                    '\\' => word.push(characters.next_if(|next| matches!(next, '"' | '\\')).unwrap_or('\\')),
                    other => word.push(other),
                }
            },
            '#' | '/' if word.is_none() && (character == '#' || characters.peek() == Some(&'/')) => {
                while characters.next_if(|next| *next != '\n').is_some() {}
            }
            ';' | '\n' => {
                words.extend(word.take());
                if !words.is_empty() {
                    statements.push(std::mem::take(&mut words));
                }
            }
            _ if character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    Ok(statements)
}

/// `word` as it has to be typed.
pub fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || "._-+".contains(it));
    if is_plain { word.into() } else { format!("\"{}\"", word.replace('\\', "\\\\").replace('"', "\\\"")) }
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub fn decode_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_quotes_and_comments() {
        let parsed = statements("a 1;\tb \"x; // y\" \"\" // c\r\n# d\nplayers.\"Bot 1\".e res://f \"\\\"\"").unwrap();
        assert_eq!(parsed, [vec!["a", "1"], vec!["b", "x; // y", ""], vec!["players.Bot 1.e", "res://f", "\""]]);
    }

    #[test]
    fn refusals() {
        assert_eq!(statements("a \"b"), Err(SyntaxError::OpenQuote));
        assert_eq!(statements(&"a".repeat(MAX_LINE_BYTES + 1)), Err(SyntaxError::TooLong(MAX_LINE_BYTES + 1)));
    }
}
