//! Default suites, and mutation analysis.

use std::time::Instant;

use refam::formats::{Reader, read_suite};
use refam::model::{ModelBuilder, StateGraph};
use refam::refine::Check;
use serde_json::Value;

use crate::bench::{Bench, Measure, REFAM, corpus, table, worst};
use crate::complete::inputs_and_resets;

const MINE_PUMP: &str = "families/fts4vmc-mine_pump_complete_new/mine_pump_complete_new.dot";
const SAMPLED_FAULTS: usize = 100;

pub fn run(bench: &Bench) {
    let (mut measures, mut logarithms) = (Vec::new(), Vec::new());
    for row in table("mealy/expected.tsv") {
        let measure = bench.refam(&["tests", &corpus(&row["file"]), "--json"], 0);
        if let Ok(wp_steps) = row["wp_steps"].parse::<f64>() {
            logarithms.push((inputs_and_resets(&measure.stdout) as f64 / wp_steps).ln());
        }
        measures.push(measure);
    }
    bench.row("`tests` on each Mealy machine, the worst", worst(measures), "2 s");
    let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
    bench.row("its steps over Wp's, by geometric mean", format!("{mean:.2}"), "0.38");

    let sqlite = |file| format!("{}/examples/sqlite/{file}", env!("CARGO_MANIFEST_DIR"));
    let suite = bench.refam(&["tests", &sqlite("sqlite.fam"), "--products", &sqlite("products.csv")], 0);
    bench.row("`tests` on SQLite with ten products", suite, "10 s");
    one_fault_at_a_time(bench);

    println!(
        "\n| family | faults | steps | of a tour | which kills | `tests` | `mutate` |\n|---|---|---|---|---|---|---|"
    );
    for row in table("families/expected.tsv") {
        let features = Some(&row["feature_model"]).filter(|path| *path != "-");
        let features = features.map(|path| format!("--features={}", corpus(path)));
        let model = corpus(&row["file"]);
        let once = |command: &str, more: &[&str]| {
            let measure = bench.measure(
                REFAM,
                &[&[command, &model, "--json"], more, &Vec::from_iter(features.as_deref())].concat(),
                1,
            );
            assert_eq!(measure.status, 0, "{command} {model}");
            measure
        };
        let tour = json(&once("tests", &["--cover", "transitions"]));
        bench.write("tour.json", tour.to_string());
        let tour_score = &json(&once("mutate", &["tour.json"]))["score"];
        let tests = once("tests", &[]);
        bench.write("killing.json", &tests.stdout);
        let mutate = once("mutate", &["killing.json", "--fail-under", "100"]);
        let (name, summary) = (row["file"].split('/').nth(1).unwrap(), &json(&tests)["summary"]);
        let faults =
            ["killed", "equivalent"].map(|key| summary["faults"][key].as_u64().unwrap()).iter().sum::<u64>();
        println!(
            "| {name} | {faults} | {} | {} | {tour_score}% | {tests} | {mutate} |",
            summary["steps"], tour["summary"]["steps"]
        );
    }
}

fn json(measure: &Measure) -> Value {
    serde_json::from_str(&measure.stdout).unwrap()
}

/// The other way builds each faulty model in this process, and runs the suite on all its products at once. It does
/// not even tell the equivalent faults from the survivors.
fn one_fault_at_a_time(bench: &Bench) {
    let path = corpus(MINE_PUMP);
    bench.write("pump.json", bench.refam(&["tests", &path, "--json"], 0).stdout);
    let mutate = bench.refam(&["mutate", &path, "pump.json", "--json"], 0);
    let faults: u64 = ["killed", "equivalent"].map(|key| json(&mutate)[key].as_u64().unwrap()).iter().sum();

    let (model, suite) =
        (Reader::new().model(&path).unwrap(), read_suite(bench.folder.join("pump.json")).unwrap());
    let graph = model.state_graph(&Default::default(), &Default::default()).unwrap();
    let (mut random, start) = (fastrand::Rng::with_seed(1), Instant::now());
    for _ in 0..SAMPLED_FAULTS {
        let faulty = with_a_wrong_target(&graph, &mut random).build().unwrap();
        suite.check(&Check::new(&faulty, &model).equivalence(true).counterexamples(0)).unwrap();
    }
    let seconds = start.elapsed().as_secs_f64() / SAMPLED_FAULTS as f64 * faults as f64;
    let measured = format!(
        "{mutate}; {seconds:.0} s one at a time, which is {:.0} times as long",
        seconds / mutate.seconds
    );
    bench.row("`mutate` on the complete mine pump and its default suite", measured, "100 times");
}

fn with_a_wrong_target(graph: &StateGraph, random: &mut fastrand::Rng) -> ModelBuilder {
    let mut builder = ModelBuilder::new("faulty", &graph.describe(graph.initial()));
    builder.features(graph.features().clone());
    let (changed, wrong) =
        (random.usize(..graph.transitions().len()), random.choice(graph.states()).unwrap());
    for (at, step) in graph.transitions().enumerate() {
        let target = graph.describe(if at == changed { wrong } else { step.target });
        builder.transition(
            &graph.describe(step.source),
            graph.action(step.action).label(),
            &target,
            graph.guard(step).clone(),
        );
    }
    builder
}
