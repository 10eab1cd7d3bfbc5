//! Tuning of properties and recorded runs.

/// A search for violations looks at the states nearest to the start first, this many in each round, and only then
/// at all. The rounds grow so fast that all before the last add little to it.
pub(crate) const STATES_IN_ROUNDS_OF_VERIFYING: [usize; 3] = [2_000, 40_000, 2_000_000];

/// A search keeps the values of conditions at all positions, up to this many values in all.
pub(crate) const REMEMBERED_POSITIONS: usize = 32_000_000;

/// Working out a condition at this many positions takes about as long as one step of a search.
pub(crate) const POSITIONS_IN_A_STEP: usize = 16;

/// On diagrams, the fixpoint for accepted runs gets this many rounds before it is split by events.
pub(crate) const ROUNDS_BEFORE_EVENTS_ARE_TRIED: usize = 4;

/// The image under up to this many relations is quicker one by one than in one pass over a diagram.
pub(crate) const RELATIONS_TAKEN_SINGLY: usize = 16;

/// What is spent on a shortest way for each part of a run with a loop, before any way will do.
pub(crate) const STEPS_FOR_A_PART_OF_A_LASSO: u64 = 200_000;

/// The first search for a counterexample's loop stays among this many nodes, which keeps the run short.
pub(crate) const NODES_NEAR_A_LOOP: usize = 256;

/// Once diagrams have found a product with such a run, a search looks for it among this many states.
pub(crate) const STATES_NEAR_A_LOOP: usize = 4_000;

/// Each property adds a head start for the search, up to so many. On small models, diagrams are slower than their steps say.
pub(crate) const HEAD_STARTS_FOR_PROPERTIES: u64 = 16;

/// A run with a loop and at most this many steps is tried without each of its cycles. That is cubic in its length.
pub(crate) const STEPS_OF_A_SHORT_LASSO: usize = 60;

/// Among up to this many edges of one state of an automaton, those that others make needless are dropped. That
/// compares each two.
pub(crate) const EDGES_COMPARED: usize = 256;

/// Confirming a counterexample follows at most this many steps to see what is `possibly` so. Beyond that, it
/// confirms only the rest of the formula.
pub(crate) const STEPS_TO_CONFIRM_POSSIBLY: usize = 100_000;
