//! What is asked of two models.

use super::Relation;
use super::evidence::QUIESCENCE;
use super::search::graph::State;
use super::search::lts::Lts;
use super::search::{Question, Tuning, Wanted};
use super::vocabulary::Vocabulary;
use crate::model::Action;
use crate::{Error, Limits, Location, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Query {
    pub relation: Relation,
    /// Whether the second model is to refine the first.
    pub reversed: bool,
    /// As [`Question::only_hangs`].
    pub only_hangs: bool,
}

impl Query {
    /// Whether the first model hangs only where the second can.
    pub const HANGS: Self = Self { only_hangs: true, ..Self::of(Relation::WeakFailures) };

    /// Whether the first model refines the second.
    pub const fn of(relation: Relation) -> Self {
        Self { relation, reversed: false, only_hangs: false }
    }

    /// The positions of the refining model and of the refined one.
    pub fn sides(self) -> [usize; 2] {
        if self.reversed { [1, 0] } else { [0, 1] }
    }

    /// The query itself, if it can be answered on demand. For a simulation or a bisimulation, the inclusion
    /// of traces that it implies.
    pub fn on_demand(self) -> Self {
        match self.relation {
            relation if !relation.is_game() => self,
            relation if relation.is_weak() => Self { relation: Relation::WeakTrace, ..self },
            _ => Self { relation: Relation::Trace, ..self },
        }
    }

    /// Fails if an action of one of the models could be taken for an observation of the relation.
    pub fn check_actions(self, vocabularies: [Vocabulary; 2]) -> Result<()> {
        let relation = self.relation;
        for vocabulary in vocabularies {
            if relation.sees_quiescence() && vocabulary.contains(&Action::new(QUIESCENCE)) {
                let message = format!(
                    "an action is called `{QUIESCENCE}`, which {relation} keeps for the absence of outputs"
                );
                return Err(Error::input(message)
                    .at(Location::whole(vocabulary.model.name()))
                    .with_help("remove its transitions, or rename it"));
            }
        }
        Ok(())
    }

    /// The question for a search. `graphs` and `initial` are those of the first model, then of the second.
    pub fn question<'a, G: Lts>(
        self,
        graphs: &'a [G; 2],
        initial: [State; 2],
        actions: &'a G::Actions,
        tuning: Tuning,
        limits: &'a Limits,
    ) -> Question<'a, G> {
        Question {
            graphs: self.sides().map(|side| &graphs[side]),
            initial: self.sides().map(|side| initial[side]),
            relation: self.relation,
            actions,
            reflexive: false,
            only_hangs: self.only_hangs,
            wanted: Wanted::default(),
            tuning,
            limits,
        }
    }
}
