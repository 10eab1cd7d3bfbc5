//! Properties of all products, beside SPIN on each in turn.

use crate::bench::{Bench, REFAM, corpus, table};
use crate::composed::generated;
use crate::peers::peer;

/// The options for all properties that one of the corpus's tables has for `model`.
pub fn properties_of(model: &str) -> Vec<String> {
    let folder = model.split('/').next().unwrap();
    let rows = table(&format!("{folder}/expected.tsv")).into_iter().filter(|row| row["file"] == model);
    rows.map(|row| format!("--property={}", row["property"])).collect()
}

pub fn run(bench: &Bench) {
    let (path, properties) = (corpus("properties/minepump.fam"), properties_of("properties/minepump.fam"));
    let properties = Vec::from_iter(properties.iter().map(String::as_str));
    let own = bench.refam(&[&["verify", &path, "--json"], &properties[..]].concat(), 1);
    bench.row(&format!("all {} properties of `minepump.fam`, in one call", properties.len()), &own, "0.5 s");

    let (spin, answer) = (peer(bench, "spin", &path, &properties), own.json());
    let verdicts = answer["properties"].as_array().unwrap().iter();
    let failing = verdicts.map(|verdict| verdict["failing_count"].as_str().unwrap().parse().unwrap());
    assert_eq!(spin.failing, Some(failing.collect()));
    bench.row("SPIN on each product and property in turn", spin.beside(&own), "100 times refam's");

    let lift = generated(bench, "lift 6");
    for engine in [&[][..], &["--engine=search"]] {
        let inspect = bench.refam(&[&["inspect", &lift], engine].concat(), 0);
        let rises = "--property=always (on(up) => eventually f > 0)";
        let verify = bench.measure(REFAM, &[&["verify", &lift, rises], engine].concat(), 5);
        assert_eq!(verify.status, 0);
        bench.row(
            &format!(
                "a liveness property of `lift 6` that holds{}",
                String::from_iter(engine.iter().map(|it| format!(", with `{it}`")))
            ),
            format!("{verify}; {:.1} times `inspect`", verify.seconds / inspect.seconds),
            "at most 3 times `inspect`",
        );
    }
}
