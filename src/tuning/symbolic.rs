//! Tuning of sets of states.

/// A search takes this many steps alone, which is some 30 ms. Most models that people write need no more.
pub(crate) const HEAD_START_OF_A_SEARCH: u64 = 100_000;

/// Putting so many transitions of a flat model into diagrams takes as long as one head start.
pub(crate) const FLAT_TRANSITIONS_PER_HEAD_START: usize = 8_000;

/// Against a search, so many first steps of the diagrams count as the given fraction of a step.
pub(crate) const DISCOUNTED_DIAGRAM_STEPS: u64 = 6_000_000;
pub(crate) const DISCOUNT_OF_FIRST_DIAGRAM_STEPS: u64 = 8;

/// What takes about as long as so many steps of a search: one operation on diagrams besides its nodes, a new node
/// with the work that finds no new one, making a command, and each part in the label of a new joint step.
pub(crate) const STEPS_OF_AN_OPERATION: usize = 2;
pub(crate) const STEPS_OF_A_NODE: usize = 3;
pub(crate) const STEPS_OF_A_COMMAND: usize = 20;
pub(crate) const STEPS_OF_A_JOINT_LABEL: usize = 8;

/// The first table of nodes costs next to nothing to set up. Each later one is so much larger that the attempts
/// before it hardly count.
pub(crate) const FEWEST_NODES_OF_STATE_SETS: usize = 1 << 14;
pub(crate) const GROWTH_OF_NODE_TABLES: usize = 128;

/// Models whose states have more bits than this would soon fill the first table, and start with the second.
pub(crate) const BITS_FOR_THE_FIRST_TABLE: usize = 24;

/// A node with its share of the tables, which double as they grow, and of the cache.
pub(crate) const ADDRESS_SPACE_OF_A_NODE: u64 = 64;

/// Collecting garbage empties the cache, so it waits for this many new nodes, which are about 40 MB.
pub(crate) const NODES_BEFORE_A_COLLECTION: usize = 1_500_000;

/// The results that one fixpoint remembers.
pub(crate) const REMEMBERED_SETS: usize = 1_000_000;

/// Beyond this many pairs of nodes, building the intersection of two sets is quicker than looking for a member.
pub(crate) const PAIRS_OF_A_QUICK_MEETING: usize = 5_000;

/// Sets that are to be taken away from another are first united, up to this many nodes.
pub(crate) const NODES_OF_A_BATCH: usize = 500;

/// Of a wide range, so many values around the initial one are tried first, and then this many times as many. A
/// range that the next attempt would hold is listed whole at once.
pub(crate) const FEWEST_VALUES_OF_A_WIDE_RANGE: usize = 64;
pub(crate) const GROWTH_OF_RANGES: usize = 16;

/// The order of variables keeps groups of items together: above all the tight ones, and not those that are larger
/// than a telling one.
pub(crate) const ITEMS_OF_A_TIGHT_EDGE: usize = 8;
pub(crate) const ITEMS_OF_A_TELLING_EDGE: usize = 32;

/// The items that most others depend on come last in the order if they have at most this many bits, and else first.
pub(crate) const BITS_OF_HUBS_AT_THE_LEAVES: usize = 2;

/// Slots of this many bits alternate their bits with those that they are compared with.
pub(crate) const BITS_OF_A_WIDE_SLOT: usize = 6;

/// It starts from so many greedy orders, and then reads about this many items while it improves the best, which
/// takes some 20 ms.
pub(crate) const GREEDY_ORDERS: usize = 6;
pub(crate) const WORK_ON_AN_ORDER: usize = 4_000_000;

/// The steps for the reachable states in one order of variables before others are tried, which is some 0.4 s.
pub(crate) const STEPS_OF_A_TRIAL: u64 = 1_500_000;

/// If the products in question need more steps in the order of the states, sets of states do without them.
pub(crate) const STEPS_FOR_A_SCOPE: u64 = 500_000;

/// What is spent on a shortest path before any path will do: for evidence, and for an example of a deadlock.
pub(crate) const STEPS_FOR_A_SHORTEST_PATH: u64 = 5_000_000;
pub(crate) const STEPS_FOR_A_NEAREST_DEADLOCK: u64 = 100_000;

/// After this many steps, further deadlocks get no trace.
pub(crate) const STEPS_FOR_TRACES_TO_DEADLOCKS: u64 = 10_000_000;

/// Of more deadlocks than can be listed, sets of states give this many.
pub(crate) const EXAMPLES_OF_MANY_DEADLOCKS: usize = 10;

/// The number of transitions is a detail, and is left out if it needs more steps.
pub(crate) const STEPS_TO_COUNT_TRANSITIONS: u64 = 5_000_000;

/// Before a whole graph is built that is not small, diagrams get so many steps to show that it is too large.
pub(crate) const STEPS_TO_COUNT_STATES_BEFOREHAND: u64 = 5_000_000;

/// Up to this many subsets of SPEC after one step get a node each. More share one that depends on the product.
pub(crate) const FEW_SUBSETS_OF_A_STEP: usize = 4;

/// What takes about as long as so many steps of a search: a step of a state diagram besides its active states, and
/// one run of a part of it with the move that it makes.
pub(crate) const STEPS_OF_A_STEP_OF_A_CHART: usize = 10;
pub(crate) const STEPS_OF_A_RUN_OF_A_CHART: usize = 60;

/// A region of a state diagram with more configurations has its own parallel regions cut out. The bound is the one of
/// these that promises the least work.
pub(crate) const SIZES_OF_A_REGION_IN_ONE_PART: [f64; 4] = [8.0, 64.0, 512.0, 4096.0];

/// A state diagram of this size stays in one part, if its states could not be counted otherwise.
pub(crate) const CONFIGURATIONS_OF_A_SMALL_CHART: f64 = 1000.0;

/// If a step of a state diagram can go more ways, one product gets just its own, and a start is worked out by parts.
pub(crate) const FEW_BRANCHES_OF_A_STEP: usize = 64;

/// The steps of all ways to start may be this many times the branches that one step may have.
pub(crate) const STEPS_OF_A_STATE_PER_BRANCH: usize = 4;
