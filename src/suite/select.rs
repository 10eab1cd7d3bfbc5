//! Choosing tests by their ids, names, tags and requirements.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::procedure::RACE;
use super::{Suite, Test};
use crate::features::Expr;
use crate::text::{nearest, normalise};
use crate::{Error, Location, Result, Setting};

impl Suite {
    /// The tests of a bound suite that have one of `ids` as their id or name, or one of `tags` as a tag or
    /// a requirement. If both lists are empty, that is all tests.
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
        self.select_where(ids, tags, skipped_tags, |_| Ok(true))
    }

    /// As [`Suite::select_except`], for some products: a requirement selects a test only if the test inherits
    /// it in one of them. `is_met` says whether one of them satisfies a condition.
    pub(crate) fn select_where(
        &self,
        ids: &[String],
        tags: &[String],
        skipped_tags: &[String],
        mut is_met: impl FnMut(&Expr) -> Result<bool>,
    ) -> Result<Vec<&Test>> {
        let all = self.tests();
        if let Some(id) = first_unknown(ids, all.iter().flat_map(names_of)) {
            let error = Error::input(format!("the suite has no test `{id}`"));
            return Err(suggest(error, nearest(id, all.iter().map(|test| &*test.id)), "id", Setting::Test));
        }
        for (tags, setting) in [(tags, Setting::Tag), (skipped_tags, Setting::SkipTag)] {
            if let Some(tag) = first_unknown(tags, all.iter().flat_map(tags_of)) {
                return Err(self.unknown_tag(tag, setting));
            }
        }
        let [ids, tags, skipped_tags] =
            [ids, tags, skipped_tags].map(|words| normalised(words.iter().map(String::as_str)));
        let mut selected = Vec::new();
        for test in all.iter().filter(|test| !tags_of(test).any(|tag| skipped_tags.contains(&normalise(tag))))
        {
            let mut is_selected = ids.is_empty() && tags.is_empty()
                || names_of(test).any(|name| ids.contains(&normalise(name)))
                || test.tags.iter().any(|tag| tags.contains(&normalise(tag)));
            for id in test.requirements.iter().filter(|id| tags.contains(&normalise(id))) {
                is_selected =
                    is_selected || test.inherited_only_when(id).map_or(Ok(true), |when| is_met(&when))?;
            }
            selected.extend(is_selected.then_some(test));
        }
        self.require_applicable(selected.iter().copied())?;
        Ok(selected)
    }

    fn unknown_tag(&self, tag: &str, setting: Setting) -> Error {
        let modelled = || self.modelled_requirements.iter().map(String::as_str);
        let error = Error::input(format!("no test has the tag `{tag}`"));
        let error = if modelled().any(|id| id == normalise(tag)) {
            Error::input(format!("the requirement `{tag}` has no test"))
                .with_help("`refam coverage` shows what is missing, and `refam tests` adds tests for it")
        } else if setting == Setting::SkipTag && tag == RACE {
            error.with_help("the suite has no races, so leave the option out")
        } else {
            let known = self.tests().iter().flat_map(tags_of).chain(modelled());
            return suggest(error, nearest(tag, known), "tag", setting);
        };
        error.at(Location::of(setting))
    }
}

fn names_of(test: &Test) -> impl Iterator<Item = &str> {
    std::iter::once(&*test.id).chain(test.name.as_deref())
}

/// A requirement selects as a tag does.
fn tags_of(test: &Test) -> impl Iterator<Item = &str> {
    test.tags.iter().chain(&test.requirements).map(String::as_str)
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
