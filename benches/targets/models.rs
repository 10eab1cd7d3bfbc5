//! Reading, composing and inspecting models.

use crate::bench::{Bench, Measure, corpus, table};

/// What `families.py units 10` writes out flat.
const UNITS: &str = "features slow{0..9}, abort{0..9}
component Unit(i) {
  initial idle
  idle -> busy : start{i} [slow{i}]
  idle -> ready : jump{i} [!slow{i}]
  busy -> ready : work{i}
  busy -> idle : stop{i} [abort{i}]
  ready -> idle : done{i}
}
instance Unit(0..9)";

/// Every step is a synchronisation, with data.
const PIPELINE: &str = "component Cell(i) {
  var held : 0..1 = 0
  initial empty
  empty -> full : pass{i}(value: 0..1)? do held = value
  full -> empty : pass{i + 1}(held)! do held = 0
}
instance Cell(1..11)";

pub fn run(bench: &Bench) {
    for row in table("families/expected.tsv") {
        let name = row["file"].rsplit('/').next().unwrap();
        if let Ok(peer @ 10.0..) = row["fts4vmc_cpu_s"].parse::<f64>() {
            let mut arguments = vec!["inspect".into(), corpus(&row["file"])];
            let features = Some(&row["feature_model"]).filter(|path| *path != "-");
            arguments.extend(features.map(|path| format!("--features={}", corpus(path))));
            let own = bench.refam(&Vec::from_iter(arguments.iter().map(String::as_str)), 0);
            let measured = format!("{own}: {:.0} times faster", peer / own.seconds);
            bench.row(&format!("`inspect` of `{name}`, against FTS4VMC's {peer} s"), measured, "1,000 times");
        }
    }
    reading(bench);
    composing(bench);
    let large = corpus("graphwalker/GraphWalker__SuperLarge.json");
    let tests = bench.refam(&["tests", &large, "--json"], 0);
    let suite: serde_json::Value = serde_json::from_str(&tests.stdout).unwrap();
    let traces = suite["tests"].as_array().unwrap().iter().map(|test| test["trace"].as_array().unwrap());
    let measured = format!("{} steps, {tests}", traces.map(Vec::len).sum::<usize>());
    bench.row("`tests` of GraphWalker's `SuperLarge`", measured, "1,821 steps, 1 s");
}

/// Writing just the feature model takes no time, so this measures the reader.
fn read(bench: &Bench, name: &str) -> Measure {
    bench.refam(&["export", name, "--to", "dimacs"], 0)
}

fn reading(bench: &Bench) {
    bench.generate("sched13.aut", "lts.py sched 13 visible");
    bench.generate("units-10.fam", "families.py units 10");
    for (name, target) in [("sched13.aut", "300 MB/s"), ("units-10.fam", "")] {
        let megabytes = bench.folder.join(name).metadata().unwrap().len() as f64 / 1e6;
        let measure = read(bench, name);
        let measured = format!("{measure}: {:.0} MB/s", megabytes / measure.seconds);
        bench.row(&format!("reading `{name}`"), measured, target);
    }
}

fn composing(bench: &Bench) {
    for (name, text, work) in [
        ("instances.fam", UNITS, "`units 10` from ten instances"),
        ("pipeline.fam", PIPELINE, "a pipeline of 11 cells that pass data on"),
    ] {
        bench.write(name, text);
        let measure = bench.refam(&["inspect", name, "--json"], 0);
        let found: serde_json::Value = serde_json::from_str(&measure.stdout).unwrap();
        let transitions = found["compiled"]["transitions"].as_u64().unwrap();
        let rate = transitions as f64 / 1e6 / measure.seconds;
        let measured = format!("{measure}: {rate:.1} million transitions a second");
        bench.row(&format!("composing and inspecting {work}"), measured, "2 million");
    }
    bench.refam(&["check", "instances.fam", "units-10.fam", "--relation", "bisimulation"], 0);
    bench.generate("units-10-broken.fam", "families.py units 10 broken");
    let [composed, flat] = ["instances.fam", "units-10.fam"]
        .map(|spec| bench.refam(&["check", "units-10-broken.fam", spec, "--relation", "trace"], 1));
    let measured = format!("{composed}; flat: {flat}");
    bench.row("`units 10 broken` against the ten instances, `trace`", measured, "no slower than flat");
}
