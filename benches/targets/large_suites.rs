//! Suites and plans for models that only sets of states can handle.

use serde_json::Value;

use crate::bench::{Bench, REFAM, corpus};
use crate::charts::generator::regions;

pub fn run(bench: &Bench) {
    let bcs = corpus("composed/bcs.fam");
    let tour = bench.refam(&["tests", &bcs, "--cover", "transitions", "--json"], 0);
    bench.write("tour.json", &tour.stdout);
    bench.row("`tests --cover transitions` on the Body Comfort System", tour, "30 s, 1 GB");
    let plan = bench.refam(&["plan", &bcs, "tour.json", "--strength", "2", "--allow-gaps"], 0);
    bench.row("`plan` of that suite for a pairwise sample", plan, "30 s, 1 GB");
    default_suite(bench, "the Body Comfort System", &bcs, "5 minutes, 1 GB, 5% undecided");

    for workload in ["ecus 50", "lift 20"] {
        let file = format!("{}.fam", workload.replace(' ', "-"));
        bench.generate(&file, &format!("composed.py {workload}"));
        default_suite(bench, &format!("`{workload}`"), &file, "");
    }
    bench.write("regions.puml", regions(20, false));
    default_suite(bench, "the state diagram with 20 regions", "regions.puml", "");
}

fn default_suite(bench: &Bench, name: &str, path: &str, target: &str) {
    let measure = bench.measure(REFAM, &["tests", path, "--json"], 1);
    assert_eq!(measure.status, 0, "tests {path}");
    let summary = &serde_json::from_str::<Value>(&measure.stdout).unwrap()["summary"];
    let [killed, equivalent, undecided] =
        ["killed", "equivalent", "undecided"].map(|key| &summary["faults"][key]);
    let steps = &summary["steps"];
    let measured = format!(
        "{measure}; {steps} steps; {killed} faults killed, {equivalent} equivalent, {undecided} undecided"
    );
    bench.row(&format!("the default suite of {name}"), measured, target);
}
