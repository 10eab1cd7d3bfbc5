//! Tuning of covering arrays.

/// The steps for making a sample smaller at effort 1, which are a few seconds.
pub(crate) const SAMPLE_EFFORT: f64 = 2e9;

/// The same where users choose no effort, which is a few hundredths of a second.
pub(crate) const BRIEF_COVERING_EFFORT: u64 = 20_000_000;

/// The steps for eliminating auxiliary variables from the constraints, which are a quarter of a second.
pub(crate) const COVERING_SIMPLIFICATION_STEPS: i64 = 100_000_000;

/// Pairs of so many features are covered with a matrix of the missing ones, which for the most takes 1.1 GB.
/// Core and dead features do not count, and equivalent ones count once.
pub(crate) const FEATURES_OF_A_LARGE_SAMPLE: usize = 100;
pub(crate) const MOST_FEATURES_IN_PAIR_MATRIX: usize = 60_000;

/// With fewer values in all its products, the general greedy pass is quick too, and gives the local search a
/// better start.
pub(crate) const VALUES_OF_A_LARGE_SAMPLE: usize = 200_000;

/// Fewer values that exclude each other are not kept together: to weigh each against its opposite gives fewer rows.
pub(crate) const SMALLEST_CLIQUE: usize = 4;

/// From so many rows on, and whenever they have doubled, propagation looks for invalid pairs again. It has learnt
/// since, and such pairs mislead the decisions for a row.
pub(crate) const ROWS_BEFORE_REFUTING_AGAIN: usize = 32;

/// After so many conflicts on the way to one solution with preferred values, the SAT solver takes over.
/// Unit tests reach that with small models.
pub(crate) const CONFLICTS_OF_ONE_SOLUTION: usize = if cfg!(test) { 1 } else { 20_000 };

/// The lower bound on the size of a large sample is the best that one of the so many largest cliques gives.
pub(crate) const CLIQUES_IN_LOWER_BOUND: usize = 4;

/// The most missing interactions that are held at once. Of more, a random part is covered first.
pub(crate) const MISSING_INTERACTIONS_HELD: usize = 400_000;

/// The values that so many rows leave are rare, and quicker to look up by column than to subtract by row.
pub(crate) const ROWS_SUBTRACTED_WHOLE: usize = 16;

/// Trying a row takes a walk over its interactions, so the local search tries only a few: when it drops
/// one, and when it places a missing interaction. For that it takes the nearest of a larger part of the
/// rows.
pub(crate) const ROWS_TRIED_FOR_DROPPING: usize = 16;
pub(crate) const ROWS_TRIED_FOR_PLACING: usize = 24;
pub(crate) const ROWS_RANKED_FOR_PLACING: usize = 512;

/// For so many steps a row keeps the values that it was given, so that the search does not undo them at
/// once.
pub(crate) const TABU_STEPS: usize = 3;

/// A step of the local search may lose this much more weight than it gains, to get out of a local minimum.
pub(crate) const TOLERATED_LOSS: i64 = 3;
