//! Every speed target, measured on whole processes of a release build.
//!
//! `cargo bench` prints the table of `docs/performance.md`; `cargo bench -- family` runs one group.
//! A group is a file here with `pub fn run(bench: &Bench)`, and a line in [`GROUPS`].
//! It needs `../shared`, Python 3, GNU time, SPIN and Chromium, and fetches `stormpy` from PyPI and Linux from Debian.

mod bench;
mod budget;
mod charts;
mod cliffs;
mod complete;
mod composed;
mod family;
mod faults;
mod features;
mod kconfig;
mod large_suites;
mod models;
mod peers;
mod plain;
mod properties;
mod replay;
mod report;
mod runs;
mod scenarios;
mod sequences;
mod shapes;
mod suites;
mod symbolic;

use bench::Bench;

type Group = (&'static str, fn(&Bench));

const GROUPS: &[Group] = &[
    ("family", family::run), //
    ("plain", plain::run),
    ("cliffs", cliffs::run),
    ("features", features::run),
    ("kconfig", kconfig::run),
    ("runs", runs::run),
    ("models", models::run),
    ("composed", composed::run),
    ("charts", charts::run),
    ("symbolic", symbolic::run),
    ("shapes", shapes::run),
    ("properties", properties::run),
    ("replay", replay::run),
    ("scenarios", scenarios::run),
    ("sequences", sequences::run),
    ("suites", suites::run),
    ("faults", faults::run),
    ("large-suites", large_suites::run),
    ("complete", complete::run),
    ("budget", budget::run),
    ("report", report::run),
];

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let wanted: Vec<_> = arguments.iter().filter(|argument| !argument.starts_with('-')).collect();
    let bench = Bench::new();
    for (name, run) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n### {name}\n\n| work | measured | target |\n|---|---|---|");
            run(&bench);
        }
    }
}
