//! Tuning of feature models, product sets and counting products.

/// The cache of a decision diagram manager grows with its nodes up to this size, which is 50 MB.
pub(crate) const BDD_CACHE_ENTRIES: usize = 1 << 22;

/// The rounds in which FORCE improves the order of variables. It usually settles long before.
pub(crate) const FORCE_ROUNDS: usize = 40;

/// A decision diagram of the whole feature model is tried up to so many variables and steps. No real
/// feature model with more variables has a small one.
pub(crate) const WHOLE_MODEL_VARIABLES: usize = 2500;
pub(crate) const WHOLE_MODEL_STEPS: usize = 1_000_000;

/// The steps for projecting clauses by resolution, which are about half a second, and for the decision
/// diagram of the result.
pub(crate) const RESOLUTION_STEPS: i64 = 200_000_000;
pub(crate) const PROJECTED_MODEL_STEPS: usize = 8_000_000;

/// The steps and the nodes for that diagram, where a question does nearly as well without it.
pub(crate) const BRIEF_PROJECTED_MODEL_STEPS: usize = 400_000;
pub(crate) const BRIEF_PROJECTED_MODEL_NODES: usize = 4000;

/// Over more features than this, a set whose diagram grows large has no condition that people could use. So a
/// check settles for some of the failing products, and a condition may name each feature only so often.
pub(crate) const FEW_FEATURES: usize = 100;
pub(crate) const NAMES_PER_FEATURE: usize = 30;

/// Projection by enumeration gives up when its solutions, times the variables of each, exceed this.
pub(crate) const ENUMERATION_WORK: usize = 10_000_000;

/// A condition with more cubes than this is too long to factor well, so its diagram is cut in two instead.
pub(crate) const CONDITION_CUBES: usize = 200;

/// The steps for finding features that a condition can leave out. Without them it is only longer.
pub(crate) const CONDITION_PRUNING_STEPS: usize = 2_000_000;

/// The steps for shortening the conditions of one answer by other features: a fixed part of some hundredths of a
/// second, and one for each condition. One attempt gets the third number, which is enough for the largest group.
pub(crate) const SHORTENING_STEPS: usize = 2_000_000;
pub(crate) const SHORTENING_STEPS_PER_CONDITION: usize = 5_000;
pub(crate) const STEPS_OF_ONE_SHORTENING: usize = 300_000;

/// So many steps of unit propagation take about as long as one with decision diagrams.
pub(crate) const PROPAGATION_STEPS_PER_DIAGRAM_STEP: usize = 16;

/// A condition with more names than this would stay too long to read.
pub(crate) const LONGEST_SHORTENED_CONDITION: usize = 200;

/// What stands in for a feature is among so many variables around it, or among the members of its group.
pub(crate) const VARIABLES_OF_A_WINDOW: usize = 20;
pub(crate) const LARGEST_SHORTENED_GROUP: usize = 128;

/// The steps for making the long conditions of one text readable, which are about a second, and for one of them.
/// Projecting a feature model counts as so many steps for each of its clauses.
pub(crate) const WORDING_STEPS: usize = 24_000_000;
pub(crate) const WORDING_STEPS_PER_CONDITION: usize = 4_000_000;
pub(crate) const WORDING_STEPS_PER_CLAUSE: usize = 100;

/// Of those, the steps for finding a short exact form, and for the very shortest case. After that, cases grow
/// from products with few features.
pub(crate) const STEPS_OF_A_REWORDING: usize = 100_000;
pub(crate) const STEPS_FOR_A_SHORTEST_CASE: usize = 200_000;

/// The cases of which a text shows the shortest. Those that grow from products come in no strict order.
pub(crate) const CASES_COMPARED: usize = 8;

/// Without a projection, each literal of a case costs a call of the SAT solver. Few texts have room for more.
pub(crate) const LITERALS_OF_CASES_FROM_THE_SOLVER: usize = 60;

/// How often one text counts the products of cases on clauses, each time for up to a third of a second.
pub(crate) const COUNTS_OF_CASES: usize = 4;

/// The steps for building a union of sets in order to count it: a fixed part, and one for each set. Beyond
/// that, counting on clauses is quicker.
pub(crate) const UNION_STEPS: usize = 10_000;
pub(crate) const UNION_STEPS_PER_SET: usize = 200;

/// The SAT solver takes quadratic time on a clause, so longer ones are split.
pub(crate) const LONGEST_UNSPLIT_CLAUSE: usize = 400;

/// Up to these sizes, "at most one" has a clause for each pair, which propagates best and needs no
/// auxiliary variables: in a group of features, and among the values of a parameter.
pub(crate) const PAIRWISE_GROUP_MEMBERS: usize = 200;
pub(crate) const PAIRWISE_PARAMETER_VALUES: usize = 64;

/// On the way to one solution, the search for a backbone may spend so many steps for each variable on candidates that
/// this solution keeps.
pub(crate) const STEPS_ON_UNREFUTED_CANDIDATES: usize = 4;

/// Comparing two feature models gives up when the counterparts that it has tried, times the rules that each
/// must satisfy, exceed this.
pub(crate) const COUNTERPART_WORK: usize = 2_000_000;

/// Users expect a count for a feature model of up to so many features, so it gets far more work.
pub(crate) const SMALL_FEATURE_MODEL: usize = 200;

/// The work for a count that was asked for, on a small and on a large feature model.
pub(crate) const SMALL_COUNT_MICROSECONDS: u64 = 120_000_000;
pub(crate) const LARGE_COUNT_MICROSECONDS: u64 = 4_000_000;

/// The same for a count that only goes with another answer, and must not hold it up.
pub(crate) const LARGE_SIDE_COUNT_MICROSECONDS: u64 = 300_000;
pub(crate) const SMALL_SIDE_COUNT_MICROSECONDS: u64 = 30_000_000;

/// Work is counted in steps and not read off the clock, so that every machine gives the same answer.
pub(crate) const COUNT_STEPS_PER_MICROSECOND: u64 = 450;

/// A count over more variables ends soon, if they fall apart into components, or else never. So it gets
/// just these steps.
pub(crate) const MANY_COUNT_VARIABLES: usize = 4000;
pub(crate) const STEPS_FOR_MANY_COUNT_VARIABLES: i64 = 120_000_000;

/// A tree decomposition keeps its graph as a matrix of bits, which for this many variables is about 100 MB.
pub(crate) const DECOMPOSED_VARIABLES: usize = 30_000;

/// A longer clause enters that graph as a chain: as a clique it would cost more than it tells.
pub(crate) const LONGEST_CLIQUE: usize = 400;

/// When the cache of a count is this large, it starts afresh. When its stack is, the count gives up.
pub(crate) const COUNT_BYTES: usize = 400 << 20;

/// The work, in about microseconds, for counting the products of a feature model that is compared with
/// another. The verdict is what was asked for, and a long count would hold it up.
pub(crate) const BRIEF_COUNT: u64 = 500_000;
