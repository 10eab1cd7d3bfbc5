//! Tuning of refinement.

/// A check builds whole graphs at once if neither has more transitions than this. That takes a few
/// milliseconds, and covers nearly all models that are drawn or written without data.
pub(crate) const TRANSITIONS_OF_A_TINY_GRAPH: usize = 20_000;

/// Up to this size it still prefers whole graphs to exploring on demand. Finding out that a model is
/// larger wastes about a second and 100 MB.
pub(crate) const TRANSITIONS_OF_A_SMALL_GRAPH: usize = 4_000_000;

/// A graph is not small if many components can act together in more ways than this in one state. Each way
/// has a guard that names them all, so it costs kilobytes.
pub(crate) const JOINT_STEPS_OF_A_SMALL_GRAPH: usize = 1_000;

/// A search that gave up starts again with this many times its budget, so the earlier attempts together
/// cost a fraction of the last.
pub(crate) const GROWTH_OF_BUDGETS: usize = 8;

/// The search on demand before whole graphs are tried. It must cost little beside building those.
pub(crate) const STEPS_OF_A_SHORT_PROBE: usize = 20_000;

/// The search on demand that only looks for some failure. It takes a few tenths of a second, and stays well
/// under 100 MB. The single products that it tries share as many steps again.
pub(crate) const STEPS_OF_A_LONG_PROBE: usize = 1_000_000;
pub(crate) const PRODUCTS_OF_A_PROBE: usize = 200;

/// Before a check on demand holds, each model gets this many steps of its own to show a variable that leaves
/// its range. That adds about a tenth of a second.
pub(crate) const STEPS_TO_LOOK_FOR_ERRORS: usize = 200_000;

/// The least that is spent on making a counterexample the shortest, in a model that has no whole graph.
pub(crate) const STEPS_FOR_A_SHORTEST_TRACE: usize = 300_000;

/// The transitions that may be looked at in each stage of shortening a run in such a model: by leaving hidden
/// steps out, by exploring breadth first with the hidden steps that are left, and by doing so with all. The last
/// seldom gains anything in a large model, and always spends its budget there.
pub(crate) const STEPS_TO_DROP_HIDDEN_STEPS: usize = 2_000_000;
pub(crate) const STEPS_TO_REORDER_HIDDEN_STEPS: usize = 200_000;
pub(crate) const STEPS_FOR_A_SHORTEST_RUN: usize = 20_000;

/// Of the states that hidden steps lead to, this many are asked why they cannot take a step, or fewer if they
/// would look at more than this many lines together.
pub(crate) const STATES_TO_LOOK_FOR_OBSTACLES: usize = 2_000;
pub(crate) const LINES_TO_LOOK_FOR_OBSTACLES: usize = 1_000_000;

/// They are chosen among this many, by how like the state of the other side they are.
pub(crate) const STATES_TO_SORT_BY_LIKENESS: usize = 50_000;

/// A hidden step that is switched off is blamed if the step that is missed comes within this many states.
pub(crate) const STATES_BEHIND_A_HIDDEN_STEP: usize = 100;

/// A search on demand counts as linear while it reads each edge about this often. Products arrive in
/// waves, and each state comes with a few subsets.
pub(crate) const LINEAR_STEPS_PER_EDGE: usize = 16;

/// This many steps within one operation on decision diagrams cost about as much as following an edge.
pub(crate) const DIAGRAM_STEPS_PER_STEP: usize = 16;

/// After this many visits, a search on demand goes breadth first only. The other orders have found what
/// they can by then, and they bring a state up more often before all its products have arrived.
pub(crate) const GUIDED_VISITS: usize = 300_000;

/// Depth first joins the other orders after this many visits. Its runs are long, and use many features, so
/// a failure that the others can find soon is better found by them.
pub(crate) const VISITS_BEFORE_DEPTH_FIRST: usize = 2_000;

/// Against a specification with no more states than this, each subset makes a step of IMPL novel again.
pub(crate) const STATES_OF_A_SMALL_SPECIFICATION: usize = 256;

/// Prefetched memory is there after this many visits. That pays once a search has more nodes than fit in the cache.
pub(crate) const TURNS_TO_PREFETCH: usize = 4;
pub(crate) const NODES_IN_CACHE: usize = 10_000;

/// Beyond this many products, even their bitset is too large, and only decision diagrams are used.
pub(crate) const PRODUCTS_IN_BITSETS: usize = 1 << 24;

/// Where bitsets could take over, decision diagrams get at most this many steps beyond a linear search.
pub(crate) const STEPS_OF_A_TRIAL_WITH_DIAGRAMS: usize = 12_000_000;

/// Where the SAT solver could take over, decision diagrams first get this many steps beyond those of a search
/// with small sets. The solver then gets as many decisions, and lists up to so many cases of the failing products.
pub(crate) const STEPS_OF_A_FIRST_TURN: usize = 1_000_000;
pub(crate) const CASES_FROM_THE_SOLVER: usize = 32;

/// Weak bisimilarity is refined in whole rounds until they have passed over the graph this often. Unit tests
/// reach the other order with small graphs.
pub(crate) const PASSES_OF_WHOLE_ROUNDS: usize = if cfg!(test) { 1 } else { 64 };

/// The search for a trace that refutes a simulation or bisimulation may store so many nodes, and so many more
/// for each state and edge. Its subsets can be exponential, where a formula is not.
pub(crate) const NODES_FOR_A_TRACE: usize = 200_000;
pub(crate) const PASSES_FOR_A_TRACE: usize = 2;

/// A weak simulation that is lost may visit every pair of states. So there the search may store a node for each
/// pair, up to this many.
pub(crate) const NODES_FOR_A_TRACE_BEFORE_A_GAME: usize = 1_000_000;

/// A formula is confirmed with a flag for each state, once sets would have one member for this many flags.
pub(crate) const FLAGS_PER_MEMBER: usize = 512;

/// In a tiny graph, one search over pairs of products is likely to be quicker than a few for each of more classes.
pub(crate) const FEW_CLASSES: usize = 32;

/// A search with large nodes counts its memory against the limit on states, at this many bytes for each,
/// once it holds more than the second amount.
pub(crate) const BYTES_PER_STATE: usize = 20;
pub(crate) const UNCOUNTED_BYTES: usize = 1 << 29;

/// A state with this many nodes looks for an equal subset by hashing, and not only by a scan.
pub(crate) const CROWDED_NODES: u8 = 6;

/// How many nodes of a state an arrival is compared with, until farther ones turn out to be of use.
pub(crate) const NODES_SCANNED_AT_FIRST: usize = 32;

/// After this many scans in a row that found no subset in another, only one in the second number is made.
pub(crate) const SCANS_IN_VAIN: usize = 256;
pub(crate) const SCANS_PER_SAMPLE: usize = 16;

/// Against the budget of a search, storing so many members of subsets counts as one node, and so does reading so many.
pub(crate) const MEMBERS_STORED_PER_NODE: usize = 8;
pub(crate) const MEMBERS_COMPARED_PER_NODE: usize = 256;

/// To step this few members of a subset again is quicker than to look the result up.
pub(crate) const MEMBERS_QUICKER_TO_STEP: usize = 4;

/// Among this few edges, a scan finds a label more quickly than a binary search.
pub(crate) const EDGES_QUICKER_TO_SCAN: usize = 24;

/// The edges of this many states fit in the cache. With the second number of jumps from one such bucket to
/// another, sorting edges in two passes is quicker than in one. Unit tests reach that with small graphs.
pub(crate) const STATES_IN_A_BUCKET: usize = if cfg!(test) { 4 } else { 1 << 12 };
pub(crate) const SCATTERED_EDGES: usize = if cfg!(test) { 10 } else { 200_000 };

/// The steps that a comparison spends on its short cut: one product of RIGHT for each product of LEFT.
pub(crate) const PAIRING_STEPS: usize = 2_000_000;

/// How often a comparison starts again with a further product of RIGHT, where the feature model could not be
/// projected. Few observations need more than a handful.
pub(crate) const ROUNDS_WITHOUT_PROJECTION: usize = 200;

/// Sorting the edges of a smaller graph is quicker than starting a thread.
pub(crate) const TRANSITIONS_WORTH_A_THREAD: usize = 50_000;
