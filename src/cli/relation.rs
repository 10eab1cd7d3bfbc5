//! The values of `--relation`.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::refine::Relation;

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
            Self::All => Relation::NAME_OF_ALL,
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
