//! State diagrams with many parallel regions, on sets of states.

#[path = "../../tests/common/regions.rs"]
pub mod generator;

use generator::regions;

use crate::bench::Bench;

pub fn run(bench: &Bench) {
    for (count, target) in [(20, "2 s"), (40, "10 s")] {
        bench.write("regions.puml", regions(count, false));
        bench.write("faulty-regions.puml", regions(count, true));
        let diagram = format!("a state diagram with {count} regions that answer one event with outputs");
        bench.row(&format!("`inspect` of {diagram}"), bench.refam(&["inspect", "regions.puml"], 0), target);
        let check = bench.refam(&["check", "faulty-regions.puml", "regions.puml"], 1);
        bench.row("`check` of a faulty copy against it, with a counterexample", check, target);
        let verify = bench.refam(&["verify", "regions.puml", "--property=always possibly Off"], 0);
        bench.row("`verify` that it can always be turned off", verify, target);
    }
}
