//! The constants that trade one cost for another. None of them can change a verdict.

// Product sets

// Exploring

// Refinement

// Suites

// Running tests
