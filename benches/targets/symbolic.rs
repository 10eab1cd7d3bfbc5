//! Sets of states, beside SPIN on the products in turn and Storm on all at once.
//!
//! The peers only find the reachable states, which is less than either `inspect` or `check` does.

use crate::bench::{Bench, Measure, REFAM, corpus};
use crate::composed::generated;
use crate::peers::peer;
use crate::properties::properties_of;

const ECUS: &str = "ignition,fault1,warn1,reset1";
const PHILOSOPHERS: &str = "eat0,done0,eat1,done1";
const LIFT: &str = "up,down,open,close";

pub fn run(bench: &Bench) {
    for shape in ["ecus 4", "philosophers 3", "lift 3"] {
        assert!(peer(bench, "agree", &generated(bench, shape), &[]).states.is_some());
    }
    body_comfort(bench);
    // SPIN takes all products where they are few or small, and else a random sample.
    for (shape, only, sample) in [
        ("ecus 8", ECUS, None),
        ("philosophers 12", PHILOSOPHERS, Some("--sample=16")),
        ("lift 8", LIFT, Some("--sample=8")),
    ] {
        workload(bench, shape, only, sample.as_slice(), "0.2 s, and 100 times faster than SPIN");
    }
    for (shape, only) in [("ecus 50", ECUS), ("philosophers 100", PHILOSOPHERS), ("lift 20", LIFT)] {
        workload(bench, shape, only, &["--sample=1"], "5 s");
    }
    for (shape, only, failing) in [("ecus 50", ECUS, "Diag & E1"), ("lift 20", LIFT, "Park")] {
        let faulty = check(bench, &format!("{shape} bug"), shape, only);
        assert!(faulty.json()["complete"] != true || faulty.json()["failing_when"] == failing);
        bench.row(&format!("`check` of `{shape} bug`"), shown(&faulty), "5 s");
    }
    bench.row(
        "`check` of `window 3`",
        shown(&check(bench, "window 3", "window 3", "accept,deliver")),
        "15 s",
    );
}

/// Measures a job that may reach a limit. A job that is far beyond its target is given up.
fn attempt(bench: &Bench, arguments: &[&str]) -> Measure {
    let measure = bench.measure(REFAM, &[arguments, &["--json", "--timeout=90"]].concat(), 5);
    assert_ne!(measure.status, 2, "refam {}", arguments.join(" "));
    measure
}

fn shown(measure: &Measure) -> String {
    let is_complete = measure.status != 3 && measure.json()["complete"] != false;
    if is_complete { measure.to_string() } else { format!("no whole answer after {measure}") }
}

fn check(bench: &Bench, implementation: &str, shape: &str, only: &str) -> Measure {
    let [own, spec] = [implementation, &format!("{shape} spec")].map(|it| generated(bench, it));
    attempt(bench, &["check", &own, &spec, "--relation=weak-trace", "--only", only])
}

fn workload(bench: &Bench, shape: &str, only: &str, sample: &[&str], target: &str) {
    let path = generated(bench, shape);
    let (inspect, checked) = (attempt(bench, &["inspect", &path]), check(bench, shape, shape, only));
    let (spin, storm) = (peer(bench, "spin", &path, sample), peer(bench, "storm", &path, &[]));
    for (command, own) in [("inspect", inspect), ("check", checked)] {
        let measured = format!("{}; SPIN: {}; Storm: {}", shown(&own), spin.beside(&own), storm.beside(&own));
        bench.row(&format!("`{command}` of `{shape}`"), measured, target);
    }
}

fn body_comfort(bench: &Bench) {
    let path = corpus("composed/bcs.fam");
    let (inspect, storm) = (attempt(bench, &["inspect", &path]), peer(bench, "storm", &path, &[]));
    bench.row(
        "`inspect` of `bcs.fam`",
        format!("{}; Storm: {}", shown(&inspect), storm.beside(&inspect)),
        "1 s",
    );
    let properties = properties_of("composed/bcs.fam");
    let arguments =
        Vec::from_iter(["verify", &path].into_iter().chain(properties.iter().map(String::as_str)));
    bench.row("its properties, in one call", shown(&attempt(bench, &arguments)), "1 s");
}
