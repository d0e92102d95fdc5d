//! What a half-typed line could become.

use super::commands::visible;
use super::{Folder, players};
use crate::{PlaceId, Session};
use surefoot_prefs::{Flags, Value, quoted};
use surefoot_sim::look::LOOKS;
use surefoot_sim::map::Section;

const MAX_COMPLETIONS: usize = 200;

/// One way to finish a line of console text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Completion {
    /// The whole line, with its last word completed.
    pub line: String,
    pub word: String,
    /// A preference's present value, or a command's arguments.
    pub value: String,
    pub help: String,
}

fn plain(word: String) -> Completion {
    Completion { word, ..Completion::default() }
}

impl Session {
    /// Words that start with the last word of `line` come first, and then those that merely contain it.
    pub fn complete(&self, line: &str) -> Vec<Completion> {
        let mut in_quotes = false;
        let mut is_break = |character: char| {
            in_quotes ^= character == '"';
            !in_quotes && (character == ';' || character.is_whitespace())
        };
        let breaks: Vec<_> =
            line.char_indices().filter(|(_, it)| is_break(*it)).map(|(at, it)| (at + it.len_utf8(), it)).collect();
        let word_start = breaks.last().map_or(0, |(at, _)| *at);
        let statement_start = breaks.iter().rfind(|(_, it)| *it == ';').map_or(0, |(at, _)| *at);
        let (before, typed) =
            (line[statement_start..word_start].trim().to_lowercase(), line[word_start..].to_lowercase());

        let mut found: Vec<_> = self
            .candidates(&before, &typed)
            .into_iter()
            .filter_map(|it| Some((it.word.to_lowercase().find(&typed)? > 0, it)))
            .collect();
        found.sort_by_key(|(is_inside, _)| *is_inside);
        let with_line =
            |(_, it): (_, Completion)| Completion { line: format!("{}{} ", &line[..word_start], it.word), ..it };
        found.into_iter().take(MAX_COMPLETIONS).map(with_line).collect()
    }

    fn candidates(&self, before: &str, typed: &str) -> Vec<Completion> {
        let commands = || {
            visible(self.common()).map(|(name, arguments, help)| Completion {
                value: arguments.into(),
                help: help.into(),
                ..plain(name.into())
            })
        };
        let preferences = |is_wanted: fn(&Value) -> bool| {
            self.listings().map(|it| it.entry).filter(move |it| is_wanted(it.value())).map(|entry| {
                let declaration = &entry.declaration;
                Completion {
                    value: declaration.with_unit(entry.value()),
                    help: declaration.help.clone(),
                    ..plain(declaration.name.clone())
                }
            })
        };
        let files = |folder, extension| {
            self.common().console.list(folder, extension).into_iter().map(|name| plain(quoted(&name))).collect()
        };
        let choices = |name| self.prefs().find(name).map_or(&[][..], |entry| entry.declaration.choices);
        match before {
            "" | "help" | "reset" | "toggle" if typed.starts_with("players.") => self.overrides(typed),
            "" | "help" => commands().chain(preferences(|_| true)).collect(),
            "reset" => preferences(|_| true).collect(),
            "toggle" => preferences(|value| matches!(value, Value::Bool(_))).collect(),
            "kick" => self
                .players()
                .into_iter()
                .map(|(id, name)| Completion { value: id.0.to_string(), ..plain(quoted(name)) })
                .collect(),
            "travel" | "within" => {
                let others = self.common().console.places.iter().map(String::as_str);
                [PlaceId::DEFAULT_NAME].into_iter().chain(others).map(|name| plain(quoted(name))).collect()
            }
            "patch" | "erase" => self.map_paths(typed),
            "exec" => files(Folder::Configs, ".cfg"),
            "map" => files(Folder::Maps, ".ron"),
            name if name == players::LOOK || (players::is_scope(name) && name.ends_with(".look")) => {
                LOOKS.map(|(slug, _)| plain(slug.into())).into()
            }
            name if preferences(|_| true).any(|it| it.word.eq_ignore_ascii_case(name)) && !choices(name).is_empty() => {
                choices(name).iter().map(|choice| plain(choice.to_string())).collect()
            }
            // After a preference's name: its present value, to edit.
            name => preferences(|_| true)
                .filter(|it| {
                    it.word.eq_ignore_ascii_case(name)
                        && self.prefs().find(name).is_ok_and(|entry| !entry.has(Flags::SECRET))
                })
                .filter_map(|it| {
                    Some(Completion { word: quoted(&self.prefs().get(name)?.to_string()), value: String::new(), ..it })
                })
                .collect(),
        }
    }

    /// The sections of the map here, or once one has been typed, its entries that have names.
    fn map_paths(&self, typed: &str) -> Vec<Completion> {
        let Some((_, live)) = self.common().maps.of(self.place_id()).next() else { return Vec::new() };
        let Some(section) = Section::ALL.into_iter().find(|it| typed.starts_with(it.name())) else {
            return Section::ALL.map(|section| plain(section.name().into())).into();
        };
        let named = live.map.entries().of(section).iter().filter(|entry| !entry.name.is_empty());
        named.map(|entry| plain(quoted(&section.path(0, entry)))).collect()
    }

    /// The players, or once one has been typed, the variables of that one.
    fn overrides(&self, typed: &str) -> Vec<Completion> {
        let targets = self
            .players()
            .into_iter()
            .flat_map(|(id, name)| [quoted(name), id.0.to_string()].map(|it| (id, format!("players.{it}"))));
        let targets: Vec<_> = targets.collect();
        let Some((id, target)) =
            targets.iter().find(|(_, target)| typed.starts_with(&format!("{}.", target.to_lowercase())))
        else {
            return targets.into_iter().map(|(_, target)| plain(target)).collect();
        };
        let variables =
            self.listings().filter(|it| it.entry.has(Flags::PER_PLAYER)).map(|it| &it.entry.declaration).map(|it| {
                Completion {
                    value: self.player_value(*id, &it.name).map(|value| it.with_unit(value)).unwrap_or_default(),
                    help: it.help.clone(),
                    ..plain(format!("{target}.{}", it.leaf()))
                }
            });
        [players::SCALE, players::LOOK]
            .map(|leaf| plain(format!("{target}.{leaf}")))
            .into_iter()
            .chain(variables)
            .collect()
    }
}
