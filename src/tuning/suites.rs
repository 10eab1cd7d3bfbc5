//! Tuning of deriving suites.

/// A model with at most this many states is explored whole for a suite, its coverage or an impact, which
/// makes every answer exact. Every larger model pays for this many states before its search begins.
pub(crate) const STATES_OF_A_SMALL_MODEL: usize = 100_000;

/// If the search leaves items undecided, a model this many times as large is still explored whole.
pub(crate) const GROWTH_OF_THE_SECOND_BUDGET: usize = 10;

/// To rule items out without a search, so many values of a variable are told apart, and so many
/// combinations of values are tried on a condition. That is enough for enumerations and small counters.
pub(crate) const MOST_VALUES_OF_A_VARIABLE: usize = 32;
pub(crate) const MOST_COMBINATIONS_OF_VALUES: usize = 1024;

/// The transitions that the first search for an item may look at. Most items need a few hundred.
pub(crate) const STEPS_OF_A_SHORT_SEARCH: usize = 10_000;

/// The transitions that all further searches of one pass share, which is about a second of work. A pass
/// that finds something may have opened the way to more, so there are up to so many.
pub(crate) const STEPS_OF_A_LONG_PASS: usize = 1_000_000;
pub(crate) const MOST_LONG_PASSES: usize = 3;

/// A further search also starts from so many states of the paths so far. More would only use up its budget.
pub(crate) const STARTS_OF_A_LONG_SEARCH: usize = 8;

/// A search prefers one step less in its guess to this many steps less behind it. A higher weight is
/// quicker where the guess is good, and gives longer paths where it is not.
pub(crate) const WEIGHT_OF_A_GUESS: u64 = 8;

/// A state that shows nothing new waits as if it were this many steps deeper. That lets novel states go
/// first even where the guess must rise by a few steps before it can fall.
pub(crate) const DELAY_OF_A_FAMILIAR_STATE: u64 = 5 * WEIGHT_OF_A_GUESS;

/// The most that the `when` of the next edge adds to a guess. Without a bound, passing one condition and
/// facing the next would look like a large step back.
pub(crate) const MOST_FOR_A_CONDITION_ON_THE_WAY: u64 = 3;

/// A path ends once it could not go on to so many transitions in a row. A transition that so many paths
/// could not go on to gets a path of its own. Each such miss costs a whole short search.
pub(crate) const MISSES_THAT_END_A_PATH: usize = 8;
pub(crate) const MOST_MISSES_OF_A_TRANSITION: usize = 3;

/// The paths that one pass looks for, to cover one item in every product. Their number can be exponential.
pub(crate) const MOST_PATHS_TO_AN_ITEM: usize = 32;

/// Searches share their explorer until it has this many states, since making one can be costly.
pub(crate) const STATES_KEPT_BETWEEN_SEARCHES: usize = 200_000;

/// Where diagrams only help a search, they get so many steps for the reachable states, which is some 20 s; and then
/// so many for the paths to all items.
pub(crate) const STEPS_FOR_HELPING_DIAGRAMS: u64 = 150_000_000;
pub(crate) const STEPS_FOR_PATHS_TO_ITEMS: u64 = 300_000_000;

/// About how many arcs the first round of a derivation may look at to shorten its tour. Later ones get less.
pub(crate) const EFFORT_FOR_SHORTER_TOURS: usize = 1_000_000;

/// The most greedy walks that one tour starts from. More seldom find a shorter one.
pub(crate) const MOST_GREEDY_WALKS: usize = 200;

/// The searches of a greedy walk may look at each arc this often, and at so many more arcs for each item.
/// That keeps a walk linear, where the last few items would each cost a search of the whole graph.
pub(crate) const PASSES_OF_A_GREEDY_WALK: usize = 50;
pub(crate) const ARCS_FOR_EACH_ITEM: usize = 2000;

/// A new flow may leave out the arcs that a link between two parts of a tour starts from. After this many
/// flows it must keep them, so that the parts are sure to join.
pub(crate) const FREE_FLOWS: usize = 3;

/// The further attempts at a shorter suite, and the transitions that they have between them, so that only
/// small models get many.
pub(crate) const MOST_RETRIES_OF_A_SUITE: usize = 16;
pub(crate) const TRANSITIONS_OF_ALL_RETRIES: usize = 20_000;

/// A derived test goes on for at most so many outputs to reach the end of its last burst. More are taken
/// for outputs that never cease, as a clock's do.
pub(crate) const LONGEST_REST_OF_A_BURST: usize = 1000;

/// How often a test is tried while the system's choices leave it inconclusive. A fair choice between two
/// then leaves 3 in 100 so, and a system that always chooses alike wastes little time.
pub(crate) const ATTEMPTS_AT_A_TEST: usize = 5;

/// Old tests have stored results and familiar ids, which is worth one more step in this many.
pub(crate) const STEPS_PER_STEP_FOR_OLD_TESTS: usize = 4;

/// The steps that a complete suite may grow by to keep its full guarantee where states cannot be told apart.
/// The growth is exponential, so a larger budget would help few more models.
pub(crate) const STEPS_FOR_LOOKALIKES: usize = 100_000;

/// The steps with decision diagrams for counting the states of each product, which is about a second.
pub(crate) const STEPS_OF_COUNTING_STATES: usize = 10_000_000;

/// How many pairs of states that cannot be told apart an answer lists. There may be millions.
pub(crate) const LOOKALIKES_LISTED: usize = 1000;

/// The work that a plan may spend on doing with fewer products, in about nanoseconds.
pub(crate) const EFFORT_FOR_FEWER_PRODUCTS: u64 = 200_000_000;
