//! Tuning of exploring a model.

/// Up to this many optional components that listen to others stay in their initial states where they are
/// absent, which makes at most 256 ways to take a step. Beyond that, they move along. Staying gives
/// plainer guards, and smaller footprints.
pub(crate) const FEW_OPTIONAL_LISTENERS: usize = 8;

/// The cases of so many rules and states are remembered, where conditions read features. That is some 10 MB.
pub(crate) const REMEMBERED_OFFERS: usize = 50_000;

/// An action whose arguments depend on variables is spelt out with at most this many lists of arguments, for
/// hints and for comparing the spelling of two models.
pub(crate) const EXAMPLES_OF_AN_ACTION: usize = 64;

/// The states of an activity that are explored to learn what only running it can tell, such as whether
/// it has `tau` steps. Drawn activities have far fewer, and this many take a few hundredths of a second.
pub(crate) const STATES_OF_A_GLANCE: usize = 10_000;

/// The states that are explored for a picture that needs any, such as that of an activity.
pub(crate) const STATES_OF_A_PICTURE: usize = 200_000;

/// Unless the user sets a limit, a report leaves dead transitions and deadlocks to the diagrams after this many
/// states. Its pictures and its walk do not need them.
pub(crate) const STATES_OF_A_REPORT: usize = 1_000_000;

/// The pairs of actions that are compared for a misspelling, which take a few tenths of a second. Only a
/// generated model has more.
pub(crate) const NAMES_COMPARED_FOR_SLIPS: usize = 2_000_000;

/// Where the whole graph can be done without, many components may act together in this many ways in all its states.
/// Those take some 0.3 s and 30 MB.
pub(crate) const JOINT_LABELS_OF_A_SMALL_MODEL: usize = 60_000;

/// Each product that is the example of a deadlock costs a search for its traces, so in a large graph only
/// the first few get one.
pub(crate) const TRANSITIONS_OF_A_LARGE_GRAPH: usize = 100_000;
pub(crate) const TRACED_PRODUCTS_IN_A_LARGE_GRAPH: usize = 10;

/// A worklist changes from breadth first to sweeps once its average item has had this many turns. Until
/// then, breadth first is cheaper.
pub(crate) const TURNS_BEFORE_SWEEPS: usize = 4;
