//! Writing the report of the largest corpus family, and opening it. That needs Chromium.

use crate::bench::{Bench, corpus, table, worst};

pub fn run(bench: &Bench) {
    let rows = table("families/expected.tsv");
    let draw = |row: &std::collections::BTreeMap<String, String>| {
        let (model, features) = (corpus(&row["file"]), corpus(&row["feature_model"]));
        let features = if row["feature_model"] == "-" { vec![] } else { vec!["--features", &features] };
        bench.refam(&[vec!["export", &model, "--to", "svg"], features].concat(), 0)
    };
    bench.row("`export --to svg` of each corpus family, the worst", worst(rows.iter().map(draw)), "");

    let model = corpus("families/fts4vmc-claroline/claroline.dot");
    bench.refam(&["tests", &model, "--cover", "transitions", "-o", "report-suite.json"], 0);
    bench.refam(&["plan", &model, "report-suite.json", "-o", "report-plan.json"], 0);
    let inputs = ["--impl", &model, "--suite", "report-suite.json", "--plan", "report-plan.json"];
    let measure = bench.refam(&[&["report", &model, "-o", "report.html"], &inputs[..]].concat(), 0);
    bench.row("`report` of Claroline (11,236 transitions), with a check, a suite and a plan", measure, "");

    let mut browser =
        vec!["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"];
    browser.extend([
        "--disable-component-update",
        "--user-data-dir=report-profile",
        "--dump-dom",
        "report.html",
    ]);
    #[cfg(unix)]
    browser.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
    let measure = bench.measure("chromium", &browser, 5);
    assert!(measure.stdout.contains("All conform.</p>"), "Chromium did not run the page's script");
    bench.row("starting Chromium and opening that page", measure, "2 s");
}
