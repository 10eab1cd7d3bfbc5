//! Tuning of how closely time and memory are watched.

/// The steps of a hot loop, or the new states of a search, between two looks at the clock.
pub(crate) const STEPS_BETWEEN_CHECKS: usize = 256;

/// A search that has found a failure leaves one part in this many of the time and of the decision diagram
/// nodes unused, for explaining it.
pub(crate) const RESERVE_DIVISOR: u32 = 10;

/// A measurement of memory takes 0.02 ms, and a search grows by a few megabytes in this time.
pub(crate) const MICROSECONDS_BETWEEN_MEASUREMENTS: u64 = 10_000;

/// Work that has taken less memory than this is never stopped, and need not ask the system what is free.
pub(crate) const ALWAYS_SAFE_GROWTH: u64 = 16 << 20;

/// The system is asked again what is free once the work has taken one part in this many of what was safe, or
/// this many bytes. Other processes may have taken the rest meanwhile.
pub(crate) const MEMORY_GRANT_DIVISOR: u64 = 8;
pub(crate) const LARGEST_MEMORY_GRANT: u64 = 256 << 20;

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

/// What the text and the syntax tree of an XML, JSON or DOT file take at least, for each byte of the file.
pub(crate) const SYNTAX_TREE_BYTES_PER_BYTE: usize = 5;

/// More threads than this would only reserve address space.
pub(crate) const MOST_THREADS: usize = 1024;

/// The text of input files that is kept, so that an error which comes after reading can still show its line.
/// It is room for any file that people write, and too little to show in a command's memory.
pub(crate) const KEPT_SOURCE_BYTES: usize = 1 << 20;
