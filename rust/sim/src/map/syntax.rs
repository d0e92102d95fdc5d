//! RON as text, so that one part can be changed while every comment and space around it stays.

use ron::error::SpannedResult;
use ron::extensions::Extensions;
use ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use std::borrow::Cow;
use std::fmt;

pub(super) fn options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

/// `text` as a RON string.
pub fn quote(text: &str) -> String {
    ron::to_string(text).unwrap_or_default()
}

/// Where `part` starts in the `text` that it is a slice of.
pub(super) fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// The one value in `text`, without the comments around it.
pub(super) fn value(text: &str) -> SpannedResult<&str> {
    options().from_str::<&RawValue>(text).map(trimmed)
}

/// Without the spaces and comments around it. ron parses it again to find those, so this first tries to do without.
pub(super) fn trimmed(raw: &RawValue) -> &str {
    let text = raw.get_ron().trim_ascii();
    let is_bare = text.starts_with(['(', '[', '{'])
        && text.ends_with([')', ']', '}'])
        && text.rsplit('\n').next().is_some_and(|last_line| !last_line.contains("//"));
    if is_bare { text } else { raw.trim().get_ron() }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Brackets {
    Fields,
    List,
    Map,
}

/// Its text is the four slices in order.
pub(super) struct Item<'a> {
    /// Empty in a list.
    pub key: String,
    lead: Cow<'a, str>,
    /// The key as it was written, with its colon.
    label: Cow<'a, str>,
    pub value: Cow<'a, str>,
    trail: &'a str,
}

/// A struct, list or map.
pub(super) struct Group<'a> {
    brackets: Brackets,
    open: &'a str,
    pub items: Vec<Item<'a>>,
    /// From after the last item's comma, if it has one.
    close: Cow<'a, str>,
    ends_with_comma: bool,
}

struct Raws<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Raws<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Raws(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Raws<'de> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("something in brackets")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(value) = list.next_element()? {
            self.0.push((String::new(), value));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}

impl<'a> Group<'a> {
    /// `None` unless `text` is a value in these brackets, with nothing around it.
    pub fn of(text: &'a str, brackets: Brackets) -> Option<Self> {
        let opening = ['(', '[', '{'][brackets as usize];
        let mut at = text.find(['(', '[', '{', '"']).filter(|&at| text[at..].starts_with(opening))? + 1;
        let (open, mut items, mut ends_with_comma) = (&text[..at], Vec::new(), false);
        // A raw value reaches from the comma or colon before it to the comma or bracket after it.
        for (key, raw) in options().from_str::<Raws>(text).ok()?.0 {
            let (value, end) = (trimmed(raw), offset(text, raw.get_ron()) + raw.get_ron().len());
            let (start, before) = (offset(text, value), text.get(at..offset(text, raw.get_ron()))?);
            let key_at = match brackets {
                Brackets::List => start - at,
                Brackets::Fields => before.rfind(&key).filter(|_| !key.is_empty())?,
                Brackets::Map => before.rfind(&quote(&key)).or(before.find('"'))?,
            };
            let (lead, label) = text[at..start].split_at(key_at);
            let trail = &text[start + value.len()..end];
            items.push(Item { key, lead: lead.into(), label: label.into(), value: value.into(), trail });
            ends_with_comma = text[end..].starts_with(',');
            at = end + usize::from(ends_with_comma);
        }
        Some(Self { brackets, open, items, close: text[at..].into(), ends_with_comma })
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.items.iter().rfind(|item| item.key == key).map(|item| &*item.value)
    }

    /// `None` removes it.
    pub fn set(&mut self, key: &str, value: Option<String>) {
        let found = self.items.iter().rposition(|item| item.key == key);
        let range = found.map_or(self.items.len()..self.items.len(), |at| at..at + 1);
        self.splice(range, value.map(|value| (key, value)).into_iter());
    }

    /// New items take the layout of those around them, and no comment is removed.
    pub fn splice<'k>(&mut self, range: std::ops::Range<usize>, mut new: impl Iterator<Item = (&'k str, String)>) {
        let label = |key: &str| match self.brackets {
            Brackets::List => String::new(),
            Brackets::Fields => format!("{key}: "),
            Brackets::Map => format!("{}: ", quote(key)),
        };
        let mut at = range.start;
        for (item, (key, value)) in self.items[range.clone()].iter_mut().zip(&mut new) {
            if item.key != key {
                (item.key, item.label) = (key.into(), label(key).into());
            }
            (item.value, at) = (value.into(), at + 1);
        }
        let neighbour = self.items.get(at.saturating_sub(1)).map_or(&self.close, |item| &item.lead);
        let lead = match neighbour.rfind('\n') {
            Some(line) => {
                let indent: String = neighbour[line + 1..].chars().take_while(|it| it.is_whitespace()).collect();
                let ending = if neighbour[..line].ends_with('\r') { "\r\n" } else { "\n" };
                format!("{ending}{indent}{}", if self.items.is_empty() { "    " } else { "" })
            }
            None => if at == 0 { "" } else { " " }.into(),
        };
        let item = |(key, value): (&str, String)| Item {
            key: key.into(),
            lead: lead.clone().into(),
            label: label(key).into(),
            value: value.into(),
            trail: "",
        };
        let added: Vec<_> = new.map(item).collect();
        self.ends_with_comma |= self.items.is_empty() && lead.contains('\n');
        let gone: Vec<_> = self.items.splice(at..range.end, added).collect();
        let spaces = gone.iter().flat_map(|item| [&item.lead, item.trail]);
        let comments: String = spaces.filter(|space| !space.trim().is_empty()).collect();
        if !comments.is_empty() {
            let next = self.items.get_mut(at).map_or(&mut self.close, |item| &mut item.lead);
            let ends_line = comments.trim_end_matches([' ', '\t']).ends_with('\n');
            *next = format!("{comments}{}", if ends_line { next.trim_start() } else { &**next }).into();
        }
    }
}

impl fmt::Display for Group<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.open)?;
        for (index, Item { lead, label, value, trail, .. }) in self.items.iter().enumerate() {
            let comma = if index + 1 < self.items.len() || self.ends_with_comma { "," } else { "" };
            [lead, label, value, *trail, comma].into_iter().try_for_each(|part| formatter.write_str(part))?;
        }
        formatter.write_str(&self.close)
    }
}
