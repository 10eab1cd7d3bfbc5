//! Tuning of the analysis of faults.

/// The work on the faults of a model, in units of about 30 ns: for one that can be explored whole, for a larger one,
/// and for a score that only goes with another answer.
pub(crate) const WORK_ON_FAULTS: usize = 2_000_000_000;
pub(crate) const WORK_ON_FAULTS_OF_A_LARGE_MODEL: usize = 100_000_000;
pub(crate) const WORK_ON_A_SCORE_ASIDE: usize = 30_000_000;

/// The same for simulating the tests of a model whose faults get diagrams.
pub(crate) const WORK_ON_FAULTS_WITH_DIAGRAMS: usize = 4_000_000_000;

/// The steps with diagrams for one question about one fault, and for all faults.
pub(crate) const STEPS_FOR_A_FAULT: u64 = 15_000_000;
pub(crate) const STEPS_FOR_ALL_FAULTS: u64 = 1_000_000_000;

/// After a number of questions that needed more, the model is taken for one that diagrams do not suit. The number
/// starts at the fewest, and grows to the most by one for every so many faults that were worked on.
pub(crate) const FEWEST_OVERRUNS_OF_FAULTS: usize = 3;
pub(crate) const MOST_OVERRUNS_OF_FAULTS: usize = 16;
pub(crate) const FAULTS_PER_OVERRUN: usize = 8;

/// Where even the pairs of the right model's own states cost too much, as in a pipeline with hidden links, those steps
/// are divided by this.
pub(crate) const DIVISOR_OF_STEPS_FOR_COSTLY_PAIRS: u64 = 4;

/// To leave room for a faulty machine, a slot of a state diagram gets twice its values, plus at least this many.
pub(crate) const FEWEST_SPARE_VALUES: usize = 4;

/// The steps for a method that mostly settles a fault soon, before a surer one is tried.
pub(crate) const STEPS_OF_A_BRIEF_TRY: u64 = 2_000_000;

/// What is spent on a shortest trace that kills a fault, before any trace will do.
pub(crate) const STEPS_FOR_A_SHORTEST_KILL: u64 = 300_000;

/// Diagrams first look for a fault within at least so many steps of where it plays a part.
pub(crate) const STEPS_UNTIL_MOST_FAULTS_SHOW: usize = 8;

/// A test whose ways come from diagrams ends at this many times the usual length, even if faults still differ.
pub(crate) const EXCESS_OF_A_LONG_TEST: usize = 2;

/// Beside diagrams, a suspension automaton of this size is dropped after a test. It takes about 150 MB.
pub(crate) const AUTOMATON_KEPT_BETWEEN_TESTS: usize = 1_500_000;

/// Working out what a stimulus does takes so many units, and one for each step that it looks at. Looking it up takes one.
pub(crate) const WORK_OF_NEW_OUTCOMES: usize = 20;

/// In a large model, storing the hidden steps of a state and passing its products along them takes so many units.
pub(crate) const WORK_OF_A_STATE_WITH_HIDDEN_STEPS: usize = 200;

/// There, the hidden steps of a faulty model are all followed while they lead to at most so many states, or to so
/// many times as many as they ever did in the right model.
pub(crate) const STATES_OF_A_FAULTY_CLOSURE: usize = 1_000;
pub(crate) const GROWTH_OF_A_FAULTY_CLOSURE: usize = 4;

/// Beyond so many states, or so many transitions or faults, a score would hold up another answer, and is not tried.
pub(crate) const STATES_FOR_A_SCORE_ASIDE: usize = 20_000;
pub(crate) const SIZE_FOR_A_SCORE_ASIDE: usize = 200_000;

/// The states and the entries that the suspension automaton may have, which take about 600 MB.
pub(crate) const LARGEST_SUSPENSION_AUTOMATON: usize = 6_000_000;

/// So many states in its nodes take as much room as one entry.
pub(crate) const MEMBERS_PER_ENTRY: usize = 12;

/// In a large model, the search for faults takes in the nodes nearest to the start until it has so many, and then so
/// many more for each fault.
pub(crate) const ROWS_OF_A_LARGE_MODEL: usize = 2_000;
pub(crate) const ROWS_PER_FAULT_OF_A_LARGE_MODEL: usize = 30;

/// The pairs of nodes that the search for one fault may visit: a fixed part, and some for each node of the model.
pub(crate) const VISITS_PER_FAULT: usize = 50_000;
pub(crate) const VISITS_PER_FAULT_AND_NODE: usize = 50;

/// A search for all products that can show a fault makes so many visits before it takes in a further start.
pub(crate) const VISITS_PER_START_OF_A_FAULT: usize = 8;

/// The search for the places where a feature shows ends after so many sets of states, once it has found one.
pub(crate) const SETS_OF_STATES_FOR_UNIT_TESTS: usize = 100_000;

/// The product sets that are kept for the ways to transitions, which take 64 MB.
pub(crate) const KEPT_REACHABLE_SETS: usize = 16_000_000;

/// The outputs of a network that a faulty transition may give instead of its own.
pub(crate) const MOST_WRONG_OUTPUTS: usize = 1_000;

/// Derivation compares so many ways to go on, but fewer where these times the faults would pass the second number.
pub(crate) const MOST_CANDIDATES: usize = 8;
pub(crate) const FAULTS_OF_ALL_CANDIDATES: usize = 120_000;

/// A test that kills faults ends soon after so many moves. If its first kill lies deep, it may have so many for each
/// move there, since the next test would have to go that way again.
pub(crate) const MOVES_OF_A_LONG_TEST: usize = 80;
pub(crate) const MOVES_PER_MOVE_TO_THE_FIRST_KILL: usize = 8;

/// What a reset counts for when ways are compared, in steps. A refusal ends a test, and so costs a reset and the way back.
pub(crate) const COST_OF_A_RESET: usize = 2;
pub(crate) const COST_OF_ENDING_IN_A_REFUSAL: usize = 3;
