//! The constants that trade one cost for another. None of them can change a verdict.

// Product sets

// Exploring

/// Up to this many optional components that listen to others stay in their initial states where they are
/// absent, which makes at most 256 ways to take a step. Beyond that, they move along. Staying gives
/// plainer guards, and smaller footprints.
pub(crate) const FEW_OPTIONAL_LISTENERS: usize = 8;

/// The states of an activity that are explored to learn what only running it can tell, such as whether
/// it has `tau` steps. Drawn activities have far fewer, and this many take a few hundredths of a second.
pub(crate) const STATES_OF_A_GLANCE: usize = 10_000;

/// The states that are explored for a picture of a model, and for its report, which also inspects them.
/// Beyond that, the part near the start is drawn.
pub(crate) const STATES_OF_A_PICTURE: usize = 200_000;
pub(crate) const STATES_OF_A_REPORT: usize = 5_000_000;

// Refinement

// Suites

// Running tests
