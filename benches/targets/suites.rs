//! Deriving suites, and deciding what carries over.

use refam::features::Product;
use refam::model::Model;
use refam::suite::{Ending, Step, Suite, Test};

use crate::bench::{Bench, corpus, table, worst};

const FAMILY: &str = "families/vibes-elsaRR/elsaRR";

pub fn run(bench: &Bench) {
    let derivations = table("families/expected.tsv").into_iter().map(|row| {
        let features = Some(&row["feature_model"]).filter(|path| *path != "-");
        let features = features.map(|path| format!("--features={}", corpus(path)));
        let model = corpus(&row["file"]);
        bench.refam(
            &Vec::from_iter(
                ["tests", &model, "--cover", "transitions"].into_iter().chain(features.as_deref()),
            ),
            0,
        )
    });
    bench.row(
        "`tests --cover transitions` on each corpus family, the worst",
        worst(derivations),
        "1 s, 200 MB",
    );

    let (path, features) = (corpus(&format!("{FAMILY}.fts")), corpus(&format!("{FAMILY}.splot.dimacs")));
    let model = refam::formats::Reader::new().features_from(&features).unwrap().model(&path).unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let products = products(&model, 1000, &mut random);
    bench.write("products.csv", csv(&model, &products));
    let measure = |command: &str, suite: &Suite, more: &[&str]| {
        refam::formats::write_suite(bench.folder.join("walks.json"), suite).unwrap();
        let inputs = [command, &path, "walks.json", "--features", &features, "--products", "products.csv"];
        bench.refam(&[&inputs, more].concat(), 0)
    };
    let reuse = measure("reuse", &walks(&model, &products, 10_000, &mut random), &["p0", "p1", "--json"]);
    bench.row("`reuse` with 10,000 random walks of up to 20 steps on elsaRR", reuse, "1 s");
    let options = ["--reuse", "footprint", "--allow-gaps", "-o", "plan.json"];
    let plan = measure("plan", &walks(&model, &products, 1000, &mut random), &options);
    bench.row("`plan --reuse footprint` with 1,000 of those and 1,000 products", plan, "5 s");
}

/// A random walk through the valid products, one switched feature at a time.
fn products(model: &Model, count: usize, random: &mut fastrand::Rng) -> Vec<Product> {
    let (features, sampling) = (model.features(), refam::features::Sampling::new(1));
    // From the smallest product, no one switch leads to a valid product with a plugin.
    let sample = features.sample(&sampling, &Default::default()).unwrap();
    let mut product = sample.into_iter().max_by_key(|product| product.features().count()).unwrap();
    let names: Vec<_> = features.names().collect();
    let mut next = |number: usize| {
        for _ in 0..20 {
            let switched = names[random.usize(..names.len())];
            let selected = names.iter().filter(|&&name| product.has(name) != (name == switched));
            product = features.product(selected).unwrap_or_else(|_| product.clone());
        }
        product.clone().named(format!("p{number}"))
    };
    (0..count).map(&mut next).collect()
}

fn csv(model: &Model, products: &[Product]) -> String {
    let names: Vec<_> = model.features().names().collect();
    let row = |product: &Product| {
        let marks = names.iter().map(|name| if product.has(name) { ",1" } else { ",0" });
        format!("{}{}\n", product.name().unwrap(), String::from_iter(marks))
    };
    format!("name,{}\n{}", names.join(","), String::from_iter(products.iter().map(row)))
}

/// Tests that each follow one of the products.
fn walks(model: &Model, products: &[Product], count: usize, random: &mut fastrand::Rng) -> Suite {
    let graph = model.state_graph(&Default::default(), &Default::default()).unwrap();
    let walk = |number: usize| {
        let (product, mut state) = (&products[number % products.len()], graph.initial());
        let steps = (0..random.usize(1..=20)).map_while(|_| {
            let enabled = graph.outgoing(state).filter(|&step| product.satisfies(graph.guard(step)));
            let step = random.choice(Vec::from_iter(enabled))?;
            state = step.target;
            Some(Step::Action(graph.action(step.action).clone()))
        });
        let mut test = Test::new(steps, Ending::Open);
        test.id = format!("t{number}").into();
        test
    };
    Suite::new((0..count).map(walk)).unwrap()
}
