//! Plain LTSs, beside MERC.

use std::process::Command;

use crate::bench::{Bench, Measure, REFAM, corpus, table, worst};

const INPUTS: &[(&str, &str)] = &[
    ("sched13", "sched 13 visible"),
    ("sched13p", "permute sched13.aut 1"),
    ("sched13h", "sched 13 hidden"),
    ("sched13s", "sched 13 spec"),
    ("rand", "random 100000 5 20 1"),
    ("randd", "drop rand.aut 1 100"),
    ("words13", "words 13"),
    ("twin13", "nth 13 twin"),
    ("phil7l", "phil 7 left"),
    ("phil7a", "phil 7 any"),
    ("stack32i", "stack 3 2 impl"),
    ("stack32s", "stack 3 2 spec"),
    ("stack32d", "drop stack32i.aut 1 20"),
    ("sched16", "sched 16 visible"),
    ("sched16p", "permute sched16.aut 1"),
    ("sched16h", "sched 16 hidden"),
    ("sched16s", "sched 16 spec"),
    ("large", "random 1000000 5 20 1"),
    ("larged", "drop large.aut 1 100"),
];

/// IMPL, SPEC, the relation, and the pair of about ten times the size.
type Workload = ([&'static str; 3], Option<[&'static str; 2]>);

const WORKLOADS: [Workload; 6] = [
    (["sched13p.aut", "sched13.aut", "bisimulation"], Some(["sched16p.aut", "sched16.aut"])),
    (["sched13p.aut", "sched13.aut", "trace"], Some(["sched16p.aut", "sched16.aut"])),
    (["randd.aut", "rand.aut", "trace"], Some(["larged.aut", "large.aut"])),
    (["sched13h.aut", "sched13s.aut", "weak-failures"], Some(["sched16h.aut", "sched16s.aut"])),
    (["words13.aut", "twin13.aut", "trace"], None),
    (["stack32d.aut", "stack32s.aut", "weak-trace"], None),
];

/// Builds the package in `benches/peer`, and gives its binary.
fn peer(bench: &Bench) -> String {
    let (manifest, target) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peer/Cargo.toml"), bench.folder.join("peer"));
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--manifest-path", manifest, "--target-dir"]).arg(&target);
    assert!(cargo.status().unwrap().success());
    target.join("release/peer").display().to_string()
}

pub fn run(bench: &Bench) {
    INPUTS
        .iter()
        .for_each(|(name, command)| bench.generate(&format!("{name}.aut"), &format!("lts.py {command}")));
    let (peer, mut product, mut scaled) = (peer(bench), 1.0, Vec::new());
    let check = |[own, other, relation]: [&str; 3], runs| {
        bench.measure(REFAM, &["check", own, other, "--relation", relation], runs)
    };
    for (work @ [own, other, relation], larger) in WORKLOADS {
        let ours = check(work, 11);
        let settings = ["plain", "preprocess"]
            .map(|setting| bench.measure("timeout", &["5", &peer, own, other, relation, setting], 5));
        let theirs = settings.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap();
        assert_eq!(ours.status, theirs.status, "{work:?}");
        product *= theirs.seconds / ours.seconds;
        let measured = format!("{ours}; MERC {theirs}: {:.1} times as fast", theirs.seconds / ours.seconds);
        bench.row(
            &format!("`{own} {other}`, `{relation}`"),
            measured,
            "never slower, at most twice the memory",
        );
        scaled.extend(larger.map(|[own, other]| ([own, other, relation], ours)));
    }
    bench.row("geometric mean", format!("{:.1} times as fast as MERC", product.powf(1.0 / 6.0)), "10 times");
    bench.row(
        "`phil7l.aut phil7a.aut`, `simulation`",
        check(["phil7l.aut", "phil7a.aut", "simulation"], 11),
        "30 ms",
    );
    for (work @ [own, other, relation], small) in scaled {
        let large = check(work, 5);
        assert_eq!(large.status, small.status);
        let ratios = format!(
            "{large}: {:.1} and {:.1} times",
            large.seconds / small.seconds,
            large.megabytes / small.megabytes
        );
        bench.row(
            &format!("`{own} {other}`, `{relation}`, against the smaller pair"),
            ratios,
            "15 and 12 times",
        );
    }
    bench.row("each row of the verdict tables, the worst", verdicts(bench), "1 s");
}

fn verdicts(bench: &Bench) -> Measure {
    worst(["lts/verdicts.tsv", "ioco/verdicts.tsv"].into_iter().flat_map(table).map(|row| {
        let (own, other) = (corpus(&row["impl"]), corpus(&row["spec"]));
        let arguments = ["check", &own, &other, "--relation", &row["relation"], "--equivalence"];
        bench.measure(REFAM, &arguments[..if row["equivalence"] == "yes" { 6 } else { 5 }], 1)
    }))
}
