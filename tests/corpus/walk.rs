//! The walk in the report against the explorer, in a real browser. `.ci/tools` installs what this needs.

use std::collections::BTreeMap;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use refam::Limits;
use refam::features::{Product, Sampling, Scope};
use refam::formats::Reader;
use refam::model::{Explorer, Model};
use refam::report::Report;
use serde_json::{Value, json};

use crate::common::Folder;
use crate::corpus;
use crate::network::network_with_everything;
use crate::report::node;

const RANDOM_NETWORKS: usize = 40;
const PRODUCTS: usize = 3;

/// What the random networks lack: negative and huge numbers, enumerations, and many listeners that may be absent.
const ARITHMETIC: &str = "features U{1..12}
var n : -7..7 = -7
var big : 0..9000000000000000000 = 9007199254740993
var colour : {red, green} = red
initial s
s -> s : up when n < 7 do n = n + 1
s -> s : show(n / 3, n % 3, n / -2, n % -2, min(n, 0), max(n, 1), n * n - 1, n <= 0, n >= 0, colour)!
s -> s : share(6 / n)! when n > -2
s -> s : grow do big = big * 1000 + 1, colour = green
s -> s : send(k: 0..1) / sent(k + (count i in 1..12 : U{i}))!
component Unit(i) [U{i}] {
  initial off
  off -> on : ignition?
  on -> off : ignition?
}
instance Unit(1..12)
";
/// Its counter has no bound, and one variable has no value at first.
const GRAPHWALKER: &str = r#"{"models": [{"startElementId": "v", "actions": ["n = -4;"], "vertices": [{"id": "v", "name": "v"}],
  "edges": [{"id": "a", "name": "add", "sourceVertexId": "v", "targetVertexId": "v", "actions": ["n++;"]},
    {"id": "b", "name": "odd", "sourceVertexId": "v", "targetVertexId": "v", "guard": "n % 2 == -1", "actions": ["seen = true;"]}]}]}"#;

/// The steps from up to `most` states that `product` reaches, depth first, so that some are far from the start.
fn steps_of(model: &Model, product: &Product, most: usize) -> Value {
    let mut explorer = Explorer::of_product(model, product, &Limits::default()).unwrap();
    let (mut states, mut random) = (BTreeMap::new(), fastrand::Rng::with_seed(1));
    let mut stack = vec![explorer.graph().initial()];
    while let Some(state) = stack.pop().filter(|_| states.len() < most) {
        if states.contains_key(&state.index()) {
            continue;
        }
        let (mut outgoing, mut steps) = (Vec::from_iter(explorer.outgoing(state).unwrap()), Vec::new());
        outgoing.retain(|&step| product.satisfies(explorer.graph().guard(step)));
        random.shuffle(&mut outgoing);
        for step in outgoing {
            let goes_wrong = explorer.outgoing(step.target).is_err();
            stack.extend((!goes_wrong).then_some(step.target));
            let (graph, target) = (explorer.graph(), step.target);
            let name = (!goes_wrong).then(|| graph.describe(target));
            steps.push(json!({"action": graph.action(step.action), "target": target.index(), "name": name}));
        }
        let is_final = product.satisfies(&explorer.graph().final_when(state));
        states.insert(state.index(), json!({"steps": steps, "isFinal": is_final}));
    }
    json!({"start": explorer.graph().initial().index(), "states": states})
}

#[test]
#[ignore = "needs ../shared, Node.js and Chromium"]
fn the_walk_in_the_page_takes_the_steps_of_the_explorer() {
    let parse = |name, text: &str| Reader::new().parse(name, text).unwrap();
    let files = [
        "models/body-comfort/no-false-alarm.fam",
        "models/lift.fam",
        "models/window.fam",
        "models/vending.fam",
    ];
    let files = files.into_iter().chain(["models/door.puml", "examples/sqlite/sqlite.fam"]).map(String::from);
    let mut models =
        Vec::from_iter(files.chain([corpus("composed/bcs.fam")]).map(|it| Reader::new().model(it).unwrap()));
    models.extend([parse("m.fam", ARITHMETIC).hide(["send(1)", "up"]), parse("m.json", GRAPHWALKER)]);
    let mut runner = TestRunner::deterministic();
    for at in 0..RANDOM_NETWORKS {
        let network = network_with_everything(at % 2 == 0).new_tree(&mut runner).unwrap().current();
        let model = parse("random.fam", &network.text());
        models.push(if at % 5 == 0 { model.only(["v(1)", "b"]) } else { model });
    }

    let (folder, mut cases) = (Folder::with(&[]), Vec::new());
    for (at, model) in models.iter().enumerate() {
        let mut products = model.features().sample(&Sampling::new(1), &Limits::default()).unwrap();
        products.truncate(PRODUCTS);
        // With no room for states, a page of components has only their rules to go by.
        let limits =
            if model.diagram().is_some() { Limits::default() } else { Limits::default().max_states(0) };
        let report = Report::new(model).scope(Scope::listed(products.clone())).limits(&limits);
        folder.write(&format!("{at}.html"), &report.html().unwrap());
        let most = if model.name() == "random.fam" { 12 } else { 40 };
        let products = Vec::from_iter(products.iter().map(|product| steps_of(model, product, most)));
        cases.push(json!({"model": model.name(), "products": products}));
    }
    folder.write("walks.json", &Value::from(cases).to_string());
    node("walk.test.mjs", folder.path());
}
