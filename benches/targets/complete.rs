//! Complete suites, against the steps of the Wp method.

use crate::bench::{Bench, corpus, table, worst};

pub fn run(bench: &Bench) {
    for (extra_states, column) in [("0", "wp_steps"), ("1", "wp_steps_one_extra_state")] {
        let (mut measures, mut ratios) = (Vec::new(), Vec::new());
        for row in table("mealy/expected.tsv") {
            let model = corpus(&row["file"]);
            let measure = bench.refam(
                &["tests", &model, "--cover", "complete", "--extra-states", extra_states, "--json"],
                0,
            );
            if let Ok(wp_steps) = row[column].parse::<f64>() {
                ratios.push(inputs_and_resets(&measure.stdout) as f64 / wp_steps);
            }
            measures.push(measure);
        }
        let work = format!("`tests --cover complete --extra-states {extra_states}` on each Mealy machine");
        bench.row(&format!("{work}, the worst"), worst(measures), "2 s");
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let most = ratios.into_iter().fold(0.0, f64::max);
        bench.row(
            "its steps over Wp's: the geometric mean, and the most",
            format!("{mean:.2}, {most:.2}"),
            "0.7, 1",
        );
    }
}

pub fn inputs_and_resets(suite: &str) -> usize {
    let suite = refam::formats::parse_suite("suite.json", suite).unwrap();
    let steps = suite.tests().iter().flat_map(|test| &test.trace);
    suite.tests().len() + steps.filter(|step| step.label().ends_with('?')).count()
}
