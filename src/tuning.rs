//! The constants that trade one cost for another. None of them can change a verdict.

// Limits

/// The steps of a hot loop, or the new states of a search, between two looks at the clock.
pub(crate) const STEPS_BETWEEN_CHECKS: usize = 256;

/// A search that has found a failure leaves one part in this many of the time and of the decision diagram
/// nodes unused, for explaining it.
pub(crate) const RESERVE_DIVISOR: u32 = 10;

/// A measurement of memory takes up to 0.1 ms, and a search grows by a few megabytes in this time.
pub(crate) const MICROSECONDS_BETWEEN_MEASUREMENTS: u64 = 10_000;

/// Work that has taken less memory than this is never stopped, and need not ask the system what is free.
pub(crate) const ALWAYS_SAFE_GROWTH: u64 = 16 << 20;

/// Smaller allocations are left to the next regular measurement.
pub(crate) const UNCHECKED_ALLOCATION: u64 = 4 << 20;

/// The physical memory that a search needs while it doubles, for each byte that it holds: that byte, and new
/// hash tables of twice the third that they take.
pub(crate) const PHYSICAL_ROOM_TO_DOUBLE: f64 = 1.7;

/// The same in address space: twice each byte, and the old hash tables beside the new ones.
pub(crate) const ADDRESS_ROOM_TO_DOUBLE: f64 = 2.4;

/// After the limit on memory is reached, one more part in this many may be used to explain a failure.
pub(crate) const MEMORY_GRACE_DIVISOR: u64 = 16;

/// Work that never checks is ended from outside at this multiple of the limit on memory. It lies just below
/// [`PHYSICAL_ROOM_TO_DOUBLE`], where the machine is full.
pub(crate) const MEMORY_OVERRUN: f64 = 1.6;

/// More threads than this would only reserve address space.
pub(crate) const MOST_THREADS: usize = 1024;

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

// Answers

/// The work, in about microseconds, for counting the products of a feature model that is compared with
/// another. The verdict is what was asked for, and a long count would hold it up.
pub(crate) const BRIEF_COUNT: u64 = 500_000;
