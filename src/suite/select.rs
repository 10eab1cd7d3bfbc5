//! Choosing tests by their ids, names and tags.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::procedure::RACE;
use super::{Suite, Test};
use crate::text::{nearest, normalise};
use crate::{Error, Location, Result, Setting};

impl Suite {
    /// The tests of a bound suite that have one of `ids` as their id or name, or one of `tags`.
    /// If both lists are empty, that is all tests.
    ///
    /// # Errors
    /// If no test has one of the ids or tags, or a chosen test applies to no product.
    pub fn select(&self, ids: &[String], tags: &[String]) -> Result<Vec<&Test>> {
        self.select_except(ids, tags, &[])
    }

    /// As [`Suite::select`], without the tests that have one of `skipped_tags`.
    ///
    /// # Errors
    /// As [`Suite::select`], and if no test has one of `skipped_tags`.
    pub fn select_except(
        &self,
        ids: &[String],
        tags: &[String],
        skipped_tags: &[String],
    ) -> Result<Vec<&Test>> {
        let all = self.tests();
        if let Some(id) = first_unknown(ids, all.iter().flat_map(names_of)) {
            let error = Error::input(format!("the suite has no test `{id}`"));
            return Err(suggest(error, nearest(id, all.iter().map(|test| &*test.id)), "id", Setting::Test));
        }
        for (tags, setting) in [(tags, Setting::Tag), (skipped_tags, Setting::SkipTag)] {
            if let Some(tag) = first_unknown(tags, all.iter().flat_map(tags_of)) {
                let error = Error::input(format!("no test has the tag `{tag}`"));
                if setting == Setting::SkipTag && tag == RACE {
                    return Err(error
                        .with_help("the suite has no races, so leave the option out")
                        .at(Location::of(setting)));
                }
                return Err(suggest(error, nearest(tag, all.iter().flat_map(tags_of)), "tag", setting));
            }
        }
        let [ids, tags, skipped_tags] =
            [ids, tags, skipped_tags].map(|words| normalised(words.iter().map(String::as_str)));
        let is_selected = |test: &&Test| {
            ids.is_empty() && tags.is_empty()
                || names_of(test).any(|name| ids.contains(&normalise(name)))
                || tags_of(test).any(|tag| tags.contains(&normalise(tag)))
        };
        let is_skipped = |test: &Test| tags_of(test).any(|tag| skipped_tags.contains(&normalise(tag)));
        let selected = Vec::from_iter(all.iter().filter(is_selected).filter(|test| !is_skipped(test)));
        self.require_applicable(selected.iter().copied())?;
        Ok(selected)
    }
}

fn names_of(test: &Test) -> impl Iterator<Item = &str> {
    std::iter::once(&*test.id).chain(test.name.as_deref())
}

fn tags_of(test: &Test) -> impl Iterator<Item = &str> {
    test.tags.iter().map(String::as_str)
}

fn normalised<'a>(words: impl Iterator<Item = &'a str>) -> HashSet<Cow<'a, str>> {
    words.map(normalise).collect()
}

fn first_unknown<'a>(wanted: &'a [String], known: impl Iterator<Item = &'a str>) -> Option<&'a String> {
    let known = normalised(known);
    wanted.iter().find(|word| !known.contains(&normalise(word)))
}

fn suggest(error: Error, near: Option<&str>, noun: &str, setting: Setting) -> Error {
    let help = match near {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("give one {noun} for each {setting}"),
    };
    error.with_help(help).at(Location::of(setting))
}
