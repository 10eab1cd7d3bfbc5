//! Models that are far too large to explore, and one that is explored beside SPIN.

use std::fmt::Write;

use refam::Limits;
use refam::features::Product;
use refam::formats::Reader;
use refam::model::{ActionId, Explorer, Model};
use serde_json::{Value, json};

use crate::bench::{Bench, Measure, REFAM, corpus};

pub fn run(bench: &Bench) {
    for (shape, only) in [("ecus 50", "ignition,fault1,warn1,reset1"), ("lift 20", "up,down,open,close")] {
        let [faulty, spec] = ["bug", "spec"].map(|mode| generated(bench, &format!("{shape} {mode}")));
        let first =
            bench.refam(&["check", &faulty, &spec, "--first", "--relation=weak-trace", "--only", only], 1);
        bench.row(&format!("`check --first` of `{shape} bug`"), first, "1 s, 100 MB");
    }
    for shape in ["ecus 50", "lift 20"] {
        let path = bench.folder.join(generated(bench, shape));
        on_demand(bench, shape, path.to_str().unwrap());
    }
    on_demand(bench, "bcs.fam", &corpus("composed/bcs.fam"));
    beside_generated(bench);
    beside_spin(bench);
}

/// The models of `models/` that are written for any size, and those that are spelt out for one.
fn beside_generated(bench: &Bench) {
    for (shape, constant, size) in [("lift", "FLOORS", 4), ("lift", "FLOORS", 7), ("window", "N", 2)] {
        let path = format!("{}/models/{shape}.fam", env!("CARGO_MANIFEST_DIR"));
        let own = bench.refam(&["inspect", &path, &format!("--const={constant}={size}"), "--json"], 0);
        let other = bench.refam(&["inspect", &generated(bench, &format!("{shape} {size}")), "--json"], 0);
        let states =
            |it: &Measure| serde_json::from_str::<Value>(&it.stdout).unwrap()["reachable_count"].clone();
        assert_eq!(states(&own), states(&other));
        let work = format!("`inspect` of `models/{shape}.fam` at size {size}");
        bench.row(&work, format!("{own}; generated: {other}"), "no slower than the generated one");
    }
}

pub fn generated(bench: &Bench, arguments: &str) -> String {
    let name = format!("{}.fam", arguments.replace(' ', "-"));
    bench.generate(&name, &format!("composed.py {arguments}"));
    name
}

fn on_demand(bench: &Bench, name: &str, path: &str) {
    let model = Reader::new().model(path).unwrap();
    let sample = bench.refam(&["sample", path, "--strength=1", "--json"], 0);
    let sample: Value = serde_json::from_str(&sample.stdout).unwrap();
    let mut products: Vec<Vec<String>> = serde_json::from_value(sample["products"].clone()).unwrap();
    products.sort_by_key(Vec::len);
    let (smallest, largest) = (&products[0], &products[products.len() - 1]);
    let [from, to] = [largest, smallest].map(|features| format!("only:{}", features.join(",")));

    let walk =
        bench.refam(&["run", path, "--random=10000", "--product", &from, "--", REFAM, "simulate", path], 0);
    bench.row(&format!("`run --random 10000` of `{name}` against `simulate`"), walk, "2 s, 100 MB");

    let tests = random_traces(&model, &model.features().product(largest).unwrap());
    bench.write("traces.json", json!({"format": 1, "tests": tests}).to_string());
    let reuse = bench.refam(&["reuse", path, "traces.json", &from, &to], 0);
    bench.row(&format!("`reuse` of 100 random traces of 50 steps on `{name}`"), reuse, "2 s");
    bench.row("`emit` of them", bench.refam(&["emit", path, "traces.json", "--to=pytest"], 0), "2 s");
}

fn random_traces(model: &Model, product: &Product) -> Vec<Value> {
    let mut explorer = Explorer::of_product(model, product, &Limits::default()).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let test = |number| {
        let (mut state, mut trace) = (explorer.graph().initial(), Vec::new());
        while trace.len() < 50 {
            let mut steps = Vec::from_iter(explorer.outgoing(state).unwrap());
            steps.retain(|&step| product.satisfies(explorer.graph().guard(step)));
            let Some(step) = random.choice(steps) else { break };
            if step.action != ActionId::TAU {
                trace.push(explorer.graph().action(step.action).label().to_owned());
            }
            state = step.target;
        }
        json!({"id": format!("t{number}"), "trace": trace})
    };
    (0..100).map(test).collect()
}

/// The product of `composed.py lift 8` that has every feature, with one atomic step for each transition.
fn promela_lift() -> String {
    let any = |sign| Vec::from_iter((0..8).map(|i| format!("f {sign} {i} && (l{i} || c{i})"))).join(" || ");
    let (above, below, here) = (any("<"), any(">"), any("=="));
    let forget_car_calls = String::from_iter((0..8).map(|i| format!("c{i} = 0; ")));
    let mut steps = vec![
        format!("!ajar && ({above}) && (dir || !({below})) -> f++; dir = 1"),
        format!("!ajar && ({below}) && (!dir || !({above})) -> f--; dir = 0"),
        "!ajar && l7 && f < 7 -> f++; dir = 1".into(),
        format!("!ajar && f > 0 && !({above}) && !({below}) && !({here}) -> f--"),
        "ajar && load < 2 -> load++".into(),
        "ajar && load > 0 -> load--".into(),
        "ajar && load == 1 -> ajar = 0".into(),
        format!("ajar && load == 0 -> {forget_car_calls}ajar = 0"),
    ];
    let mut text = "unsigned f : 3; unsigned load : 2; bit dir = 1; bit ajar;\n".to_owned();
    for i in 0..8 {
        writeln!(text, "bit l{i}; bit c{i};").unwrap();
        steps.push(format!("!ajar && !l{i} -> l{i} = 1"));
        steps.push(format!("ajar && !c{i} && load > 0 -> c{i} = 1"));
        steps
            .push(format!("!ajar && f == {i} && (c{i} || l{i} && load < 2) -> l{i} = 0; c{i} = 0; ajar = 1"));
    }
    let steps = String::from_iter(steps.iter().map(|step| format!(":: d_step {{ {step} }}\n")));
    format!("{text}active proctype lift() {{ do\n{steps}od }}\n")
}

fn beside_spin(bench: &Bench) {
    let product = "--where=only:Park,Empty,Overload,Executive,Full";
    let own = bench.refam(&["inspect", &generated(bench, "lift 8"), product, "--json"], 0);
    let found: Value = serde_json::from_str(&own.stdout).unwrap();
    let stored = format!("{} states, stored", found["reachable_count"].as_str().unwrap());
    bench.write("lift.pml", promela_lift());
    let show = |it: &Measure| format!("{:.2} CPU s, {:.0} MB", it.cpu_seconds, it.megabytes);
    let mut measured = show(&own);
    for (order, flag, depth) in [("depth first", "", "-m2500000"), ("breadth first", "-DBFS", "-m10000")] {
        let build = format!("spin -a lift.pml && gcc -O2 -DSAFETY -DNOREDUCE {flag} -o pan pan.c");
        let built = std::process::Command::new("sh").args(["-c", &build]).current_dir(&bench.folder).output();
        assert!(built.as_ref().is_ok_and(|built| built.status.success()), "{built:?}");
        let spin = bench.measure(bench.folder.join("pan").to_str().unwrap(), &[depth, "-w22"], 1);
        assert!(spin.stdout.contains(&stored), "{stored}\n{}", spin.stdout);
        write!(measured, "; SPIN {order}: {}", show(&spin)).unwrap();
    }
    bench.row("`inspect` of one product of `lift 8`", measured, "faster than SPIN, in no more memory");
}
