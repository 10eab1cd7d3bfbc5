//! What verifying asks about the states of a model, however they are stored.

use super::automaton::Automaton;
use crate::Result;
use crate::features::{Product, Set, Space};
use crate::model::Explorer;
use crate::model::property::{Formula, StepTest};
use crate::model::run::Path;

/// An engine's view of a model, for the products of one scope. If it knows only a part of the states, its sets may
/// lack products.
///
/// No formula that it is given is temporal. A witness is asked for only if the product has one.
pub(super) trait StateSpace<'a> {
    fn space(&mut self) -> &mut Space<'a>;

    /// Whether it knows all states of all products.
    fn is_whole(&self) -> bool;

    /// The products with a run whose first position satisfies `condition`, and whether these are all of them.
    fn starting_with(&mut self, condition: &Formula) -> Result<(Set, bool)>;

    /// The products with a run in which some position does.
    fn reaching(&mut self, condition: &Formula) -> Result<Set>;

    /// The products with a run that `automaton` accepts.
    fn accepted_by(&mut self, automaton: &Automaton) -> Result<Set>;

    /// The products that can reach a state from which it accepts no run. The engine must be whole.
    fn stranded_by(&mut self, automaton: &Automaton) -> Result<Set>;

    /// A path with few steps that ends in the `goal`.
    fn path_to(&mut self, goal: &Goal, product: &Product) -> Result<Witness<'_>>;

    /// A short run that `automaton` accepts, which is the one that [`Self::accepted_by`] was last given. If the run
    /// comes to a state with no step, its loop is empty.
    fn lasso(&mut self, automaton: &Automaton, product: &Product) -> Result<Witness<'_>>;
}

/// A run of one product, whose steps were taken anew on the description.
pub(super) struct Witness<'m> {
    pub explorer: Explorer<'m>,
    /// In the graph of the explorer.
    pub path: Path,
    /// Whether it has no loop, and there surely is no shorter one.
    pub is_shortest: bool,
}

/// The two ways in which a path can show that a condition holds at some position.
pub(super) struct Goal {
    /// It ends in a state that satisfies this, since the condition holds there whatever comes next.
    pub in_state: Formula,
    /// Its last step is a position that satisfies this.
    pub at_step: Formula,
}

impl Goal {
    pub fn new(condition: &Formula) -> Self {
        let is_stuck = Formula::Enabled(StepTest::Any).negated();
        let in_state = condition.whatever_the_step(true).or(is_stuck.and(condition.clone()));
        Self { in_state, at_step: condition.clone() }
    }
}
