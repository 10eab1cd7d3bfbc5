//! Tuning of running tests.

/// With this many states and transitions, an explorer that only serves walks and tests is replaced by a
/// new one, and so is a walk's cache of state sets. Each then takes some 20 MB.
pub(crate) const LARGE_EXPLORER: usize = 400_000;

/// Neither is replaced while it has expanded no more than this many states. Where one state has thousands of
/// transitions, a new one would be as large at once.
pub(crate) const FEW_EXPANSIONS: usize = 32;

/// A label, with its guard and the tables that find it, takes about as much room as this many transitions.
pub(crate) const SIZE_OF_A_LABEL: usize = 16;

/// A set of states in a walk's cache takes about as much room as this many transitions, besides its members.
pub(crate) const SIZE_OF_A_NODE: usize = 8;

/// Data can make new actions without end. Once a walk has met this many, it resets the system and drops them.
pub(crate) const MANY_ACTIONS: usize = 50_000;

/// While a log seldom comes through a set of states twice, its cache is this small, to stay in the processor's.
pub(crate) const IDLE_REPLAY_CACHE: usize = 20_000;

/// A hidden event with more bytes than this is free text, and unlikely to recur. A replay does not remember it.
pub(crate) const LONG_EVENT: usize = 200;

/// Where a log leaves the model, this many of the possible states are shown, and as many of the model's lines.
pub(crate) const STATES_OF_A_DEPARTURE: usize = 3;

/// A walk resets the system after this many steps at the latest, since it keeps them to report a failure.
pub(crate) const LONGEST_WALK: usize = 1_000_000;

/// Once a walk has tried everything, it resets after this many steps on average.
pub(crate) const MEAN_WALK_LENGTH: u32 = 100;

/// Once a walk has tried everything, one step in this many offers any action, to see whether it is refused
/// where it should be.
pub(crate) const STEPS_PER_PROBE: u32 = 8;

/// In each state, a walk offers up to this many actions of components that the product lacks. More would
/// leave few steps for getting anywhere in a large model.
pub(crate) const ABSENT_ACTIONS_PER_STATE: usize = 4;

/// The system makes choices of its own, so a walk gives up on a goal that it has missed this often.
pub(crate) const ATTEMPTS_PER_GOAL: u8 = 8;

/// A walk looks through at most this many sets of states for a written transition that it has not covered.
pub(crate) const NODES_OF_A_LOOKAHEAD: usize = 1000;

/// While it looks, it follows each written transition at most this often. That keeps the search linear in
/// the size of the file, and still gets past small counters.
pub(crate) const REPEATS_OF_A_LOOKAHEAD: u8 = 4;

/// A walk asks whether it should stop once in this many steps, since that reads the clock.
pub(crate) const STEPS_PER_STOP_CHECK: usize = 64;

/// Up to this length, shrinking tries to remove every stretch of a failing walk. That takes a number of
/// replays that is quadratic in the length.
pub(crate) const SHORT_WALK: usize = 24;

/// Shrinking looks through at most this many new sets of states for a shorter way to a failure.
pub(crate) const NODES_OF_A_SHORTCUT: usize = 10_000;

/// The most steps of a random trace on which a property is tried. Shrinking one is cubic in its length.
#[cfg(feature = "proptest")]
pub(crate) const LONGEST_RANDOM_TRACE: usize = 100;
