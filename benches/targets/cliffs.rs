//! Small inputs on which a naive method grows much faster than the job.

use std::fmt::Write;

use crate::bench::{Bench, REFAM, corpus, worst};

const WEAK_GAMES: [&str; 3] = ["weak-bisimulation", "branching-bisimulation", "weak-simulation"];

const ECOS: (&str, &str) = ("eCos", "ecos-icse11.dimacs");
const AUTOMOTIVE: (&str, &str) = ("Automotive01", "automotive01.dimacs");
const LINUX: (&str, &str) = ("Linux", "linux-2.6.33.3.dimacs");
const BUSYBOX: (&str, &str) = ("BusyBox", "samplingca-busybox_1_28_0.cnf");

/// Generates a model and its `variant`, and gives the names of both files, that of the variant first.
fn pair(bench: &Bench, name: &str, arguments: &str, variant: &str) -> [String; 2] {
    let names = [format!("{variant}-{name}"), name.into()];
    bench.generate(&names[0], &format!("cliffs.py {arguments} {variant}"));
    bench.generate(&names[1], &format!("cliffs.py {arguments}"));
    names
}

/// A protocol with the shape of VLTS's `cwi_3_14`: some 4,000 states in wide layers, nearly all steps hidden, and one
/// visible step at the end. Here six processes count up side by side. The step at `changed` is visible too.
fn election(changed: Option<usize>) -> String {
    const PROCESSES: u32 = 6;
    let last = 4_usize.pow(PROCESSES) - 1;
    let counts =
        |state: usize| (0..PROCESSES).map(|at| 4_usize.pow(at)).filter(move |unit| state / unit % 4 < 3);
    let steps = (0..last).flat_map(|state| counts(state).map(move |unit| (state, state + unit)));
    let ending = (last..last + 44).map(|state| (state, state + 1));
    let steps = Vec::from_iter(steps.chain(ending));
    let mut text = format!("des (0,{},{})\n", steps.len(), last + 45);
    for (at, (source, target)) in steps.iter().enumerate() {
        let label = if at + 1 == steps.len() || Some(at) == changed { "leader" } else { "tau" };
        writeln!(text, "({source},\"{label}\",{target})").unwrap();
    }
    text
}

pub fn run(bench: &Bench) {
    let both_ways = |[first, second]: [&str; 2], relation: &str| {
        [[first, second], [second, first]].map(|[own, other]| {
            let measure = bench.measure(REFAM, &["check", own, other, "--relation", relation], 5);
            assert!(measure.status <= 1, "{relation} of {own} against {other}");
            measure
        })
    };
    for shape in ["counter 1000", "ticks 10000"] {
        let [mutant, plain] = pair(bench, &format!("{}.aut", shape.replace(' ', "-")), shape, "mutant");
        for (name, other) in [("its mutant", &mutant), ("itself", &plain)] {
            let measures = WEAK_GAMES.iter().flat_map(|relation| both_ways([other, &plain], relation));
            let work = format!(
                "weak and branching bisimulation and weak simulation of `{shape}` against {name}, the worst"
            );
            bench.row(&work, worst(measures), "1 s");
        }
    }

    bench.write("election.aut", election(None));
    let changed = [100, 9000, 18_000].into_iter().flat_map(|at| {
        bench.write("changed-election.aut", election(Some(at)));
        both_ways(["changed-election.aut", "election.aut"], "bisimulation")
    });
    bench.row(
        "`bisimulation` of 4,140 states with hidden steps against a copy with one label changed",
        worst(changed),
        "0.2 s",
    );

    let faulty = |shape: &str, (name, file): (&str, &str), features: usize, target| {
        let arguments = format!("{shape} {} {features}", corpus(&format!("feature-models/dimacs/{file}")));
        let [bug, plain] = pair(bench, &format!("{shape}-{name}-{features}.fam"), &arguments, "bug");
        let relation = if shape == "menu" { "weak-failures" } else { "failures" };
        // Here the feature model rules out all three bugs, so the check holds.
        let is_harmless = (name, features) == (ECOS.0, 1000);
        let measure = bench.refam(&["check", &bug, &plain, "--relation", relation], i32::from(!is_harmless));
        bench.row(
            &format!("`{relation}` of `{shape}` with {features} features of {name}, bug against plain"),
            measure,
            target,
        );
    };
    for model in [ECOS, AUTOMOTIVE, LINUX] {
        faulty("menu", model, 200, "2 s");
        faulty("menu", model, 1000, "10 s");
    }
    for model in [LINUX, BUSYBOX] {
        faulty("screens", model, 300, "2 s");
    }

    bench.generate("buffers-10.fam", "cliffs.py buffers 10");
    let order = bench.refam(&["order", "buffers-10.fam", "--relation", "weak-trace"], 0);
    bench.row("`order --relation weak-trace` of `buffers 10`", order, "2 s");
}
