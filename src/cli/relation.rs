//! The values of `--relation`.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};

use crate::Error;
use crate::refine::{Hierarchy, Relation};

/// One relation, or the whole hierarchy.
#[derive(Clone, Copy)]
pub(super) enum Wanted {
    One(Relation),
    All,
}

impl Wanted {
    pub fn name(self) -> &'static str {
        match self {
            Self::One(relation) => relation.name(),
            Self::All => "all",
        }
    }
}

fn names() -> impl Iterator<Item = &'static str> {
    Relation::ALL.iter().map(|relation| relation.name())
}

pub(super) fn one() -> impl TypedValueParser<Value = Relation> {
    PossibleValuesParser::new(names()).try_map(|name| name.parse::<Relation>())
}

pub(super) fn one_or_all() -> impl TypedValueParser<Value = Wanted> {
    PossibleValuesParser::new(names().chain([Wanted::All.name()]))
        .map(|name| name.parse().map_or(Wanted::All, Wanted::One))
}

/// The answer for all relations together: the keys of the strongest, and those of each.
pub(super) fn hierarchy_json<V>(hierarchy: &Hierarchy<V>, keys_of: fn(&V) -> Value) -> Value {
    let each = Vec::from_iter(hierarchy.verdicts.iter().map(keys_of));
    let mut keys = each.last().cloned().unwrap_or_default();
    keys["relation"] = json!(Wanted::All.name());
    keys["holds"] = json!(hierarchy.weakest_failing.is_empty());
    keys["counterexamples"] =
        each.iter().filter_map(|keys| keys["counterexamples"].as_array()).flatten().cloned().collect();
    keys["strongest"] = json!(hierarchy.strongest);
    keys["weakest_failing"] = json!(hierarchy.weakest_failing);
    keys["relations"] = each.into();
    add_completeness(&mut keys, hierarchy.cut_short.as_ref());
    keys
}

/// Says whether all failures were found, and which limit kept them from it.
pub(super) fn add_completeness(keys: &mut Value, cut_short: Option<&Error>) {
    keys["complete"] = json!(cut_short.is_none());
    if let Some(limit) = cut_short
        && let Some(name) = limit.kind().name()
    {
        keys["limit"] = json!({"name": name, "message": limit.message()});
    }
}
