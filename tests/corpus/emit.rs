//! Emitted tests, compiled and run with the real tools, against what `run` says of the same system.

mod large;
mod orders;

use std::collections::BTreeMap;

use refam::formats::{Reader, write_suite};
use refam::model::Action;
use refam::suite::{Ending, Step, Suite, Test};
use serde_json::{Value, json};

use crate::common::{Folder, Output};
use crate::frameworks::{gherkin, junit, pytest, python_tool, rust};

/// What the letters of [`MODEL`] and [`SYSTEM`] stand for.
const LABELS: [(&str, &str); 8] = [
    ("a", r#"log-in("a\"b", "C:\\users")"#),
    ("b", "log in(x < 3 && y > 1)"),
    ("c", "class()"),
    ("i", "log-in?"),
    ("j", "log in?"),
    ("x", "Войти ]]> ok!"),
    ("y", "2nd log-in & \"retry\" */ {test}!"),
    ("z", "\\u000a \"\"\"!"),
];

/// Source, label, target and guard.
const MODEL: &str = "0 a 1 true, 0 a 2 A, 0 b 0 !B, 0 i 3 true, 0 j 4 A|B, 0 c 5 true, 1 b 0 true, 1 tau 2 !B, \
    2 c 0 true, 2 i 0 true, 3 x 0 true, 3 y 1 A, 3 tau 0 B, 4 y 0 true, 4 z 4 B, 5 tau 0 A, 5 tau 2 true";
/// For the product with just `A`. It takes some of the model's choices, and has faults.
const SYSTEM: &str =
    "0 a 1, 0 b 2, 0 i 3, 0 j 4, 0 c 5, 1 c 0, 1 i 3, 2 a 1, 2 i 2, 3 y 1, 4 z 0, 5 c 0, 5 i 0, 5 j 5";

fn rows(table: &str) -> Vec<Vec<&str>> {
    let spell = |word| LABELS.iter().find(|label| label.0 == word).map_or(word, |label| label.1);
    table.split(", ").map(|row| row.split(' ').map(spell).collect()).collect()
}

fn fam(table: &str) -> String {
    let line = |row: &Vec<&str>| {
        format!("s{} -> s{} : {:?} [{}]\n", row[0], row[2], row[1], row.get(3).unwrap_or(&"true"))
    };
    format!("features A, B\ninitial s0\n{}", String::from_iter(rows(table).iter().map(line)))
}

/// Short traces with several endings, and a long one.
fn suite() -> Suite {
    let model = Reader::new().parse("m.fam", &fam(MODEL)).unwrap();
    let products = [["A"], ["B"]].map(|features| model.features().product(features).unwrap());
    let actions = |letters| rows(letters)[0].iter().copied().map(Action::new).collect();
    let refusals = ["b", "a c", "j", "i", "b x"].map(|letters| Ending::Refuses(actions(letters)));
    let readies = ["c i", "a b c i j"].map(|letters| Ending::Ready(actions(letters)));
    let steps = || LABELS.iter().map(|label| label.1).chain(["quiescence"]).map(Step::new);
    let mut tests = Vec::new();
    for first in steps() {
        tests
            .extend(refusals.iter().chain(&readies).map(|ending| Test::new([first.clone()], ending.clone())));
        tests.extend(steps().map(|second| Test::new([first.clone(), second], Ending::Open)));
    }
    tests.push(Test::new(rows(&"a c ".repeat(300))[0][..600].iter().copied().map(Step::new), Ending::Open));
    tests.retain(|test| {
        products.iter().any(|product| test.applies(&model, product, &Default::default()).unwrap())
    });
    for (test, (_, label)) in tests.iter_mut().zip(LABELS) {
        (test.id, test.name, test.tags) =
            (label.into(), Some(format!("{label}\n{label}")), vec![label.into()]);
    }
    Suite::new(tests).unwrap()
}

fn workshop() -> Folder {
    let table = String::from_iter(rows(SYSTEM).iter().map(|row| row.join("\t") + "\n"));
    let folder = Folder::with(&[
        ("m.fam", &fam(MODEL)),
        ("system.fam", &fam(SYSTEM)),
        ("system.tsv", &format!("A\n{table}")),
        ("conftest.py", include_str!("drivers/conftest.py")),
        ("TableTest.java", include_str!("drivers/TableTest.java")),
        ("table.rs", include_str!("drivers/table.rs")),
    ]);
    write_suite(folder.path().join("s.json"), &suite()).unwrap();
    folder
}

fn verdicts(output: &Output) -> BTreeMap<String, String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    output.json()["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| (text(&it["id"]), text(&it["verdict"])))
        .collect()
}

/// What `run` says, which has every verdict several times.
fn expected(folder: &Folder) -> BTreeMap<String, String> {
    let output =
        folder.run("run m.fam s.json --product only:A --json -- refam simulate system.fam").expect(1);
    assert!(
        ["passed", "failed", "inconclusive"].iter().all(|key| output.json()[key].as_u64() > Some(3)),
        "{output:?}"
    );
    verdicts(&output)
}

fn assert_agrees(folder: &Folder, report: &str) {
    let line = format!("results import m.fam s.json {report} --product only:A --results r --build v --json");
    let imported = folder.run(&line).expect(0);
    assert_eq!(imported.json()["unmatched"], json!([]));
    assert_eq!(verdicts(&imported), expected(folder));
}

#[test]
#[ignore = "needs .ci/tools"]
fn pytest_gives_the_verdicts_of_run() {
    let folder = workshop();
    folder.run("emit m.fam s.json --to pytest -o test_emitted.py").expect(0);
    let output = pytest(folder.path(), &[]).expect(1);
    assert!(output.stdout.contains("SKIPPED") && output.stdout.contains("needs B"), "{}", output.stdout);
    assert_agrees(&folder, "report.xml");
    let mut ruff = std::process::Command::new(python_tool("ruff"));
    assert!(
        ruff.args(["check", "-q", "--no-cache", "test_emitted.py"])
            .current_dir(folder.path())
            .status()
            .unwrap()
            .success()
    );
}

#[test]
#[ignore = "needs .ci/tools"]
fn junit_gives_the_verdicts_of_run() {
    let folder = workshop();
    folder.run("emit m.fam s.json --to junit -o Emitted.java").expect(0);
    let output = junit(folder.path(), &["Emitted.java", "TableTest.java"]).expect(1);
    assert!(output.stdout.contains("needs B"), "{}", output.stdout);
    assert_agrees(&folder, "reports/TEST-junit-jupiter.xml");
}

#[test]
#[ignore = "needs .ci/tools"]
fn rust_gives_the_verdicts_of_run() {
    let folder = workshop();
    let expected = expected(&folder);
    let count = |verdict: &str| expected.values().filter(|own| *own == verdict).count();
    let others = suite().tests().len() - expected.len();
    for (option, skipped, ignored) in [("", others, 0), (" --product only:A", 0, others)] {
        folder.run(&format!("emit m.fam s.json --to rust -o emitted.rs{option}")).expect(0);
        let output = rust(folder.path(), "table.rs").expect(101);
        for verdict in ["failed", "inconclusive"] {
            assert_eq!(output.stdout.matches(&format!("\n{verdict}: ")).count(), count(verdict));
        }
        assert_eq!(output.stderr.matches("skipped ").count(), skipped);
        let totals = format!(
            " {} passed; {} failed; {ignored} ignored",
            count("passed") + skipped,
            expected.len() - count("passed")
        );
        assert!(output.stdout.contains(&totals), "{}", output.stdout);
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn gherkin_has_one_scenario_for_each_test_with_its_names_intact() {
    let folder = workshop();
    folder.run("emit m.fam s.json --to gherkin --product only:A -o e.feature").expect(0);
    let (feature, suite) = (gherkin(folder.path(), "e.feature"), suite());
    let scenarios: Vec<_> =
        feature["children"].as_array().unwrap().iter().map(|child| &child["scenario"]).collect();
    assert_eq!(scenarios.len(), suite.tests().len());
    let expected = expected(&folder);
    for (scenario, test) in scenarios.iter().zip(suite.tests()) {
        assert!(scenario["name"].as_str().unwrap().starts_with(&format!("{}: ", test.id)));
        let is_skipped = scenario["tags"].as_array().unwrap().iter().any(|tag| tag["name"] == "@skip");
        assert_eq!(is_skipped, !expected.contains_key(&*test.id));
        let first = format!("{:?}", test.trace[0].action().map_or("quiescence", Action::name));
        assert!(
            is_skipped
                || scenario["steps"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .any(|step| step["text"].as_str().unwrap().ends_with(&first))
        );
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn results_of_pytest_are_reused_by_the_next_product() {
    let folder = Folder::with(&[
        ("m.fam", "features A, B\ninitial s\ns -> s : knock\ns -> s : ring [B]"),
        ("s.json", r#"{"tests": [{"id": "knock", "trace": ["knock"]}, {"id": "ring", "trace": ["ring"]}]}"#),
        ("p.csv", "name,A,B\nfirst,1,0\nsecond,0,1\n"),
        ("conftest.py", include_str!("drivers/conftest.py")),
    ]);
    folder.run("plan m.fam s.json --products p.csv --reuse footprint --allow-gaps -o plan.json").expect(0);
    let products = [
        ("first", "A\ns\tknock\ts\n", "needs B", 3),
        ("second", "B\ns\tring\ts\n", "reused: it passed on first", 0),
    ];
    for (product, table, skip, status) in products {
        let stored = format!("--product {product} --plan plan.json --results r --build v");
        folder.run(&format!("emit m.fam s.json --to pytest -o test_m.py {stored}")).expect(0);
        std::fs::write(folder.path().join("system.tsv"), table).unwrap();
        assert!(pytest(folder.path(), &[]).expect(0).stdout.contains(skip));
        folder.run(&format!("results import m.fam s.json report.xml {stored}")).expect(0);
        folder.run("results show r --plan plan.json").expect(status);
    }
    assert_eq!(folder.run("results show r --json").json()["reused"], 1);
    std::fs::write(folder.path().join("system.tsv"), products[0].1).unwrap();
    assert!(pytest(folder.path(), &[]).expect(1).stdout.contains("were emitted for products where"));
}

#[test]
#[ignore = "needs .ci/tools"]
fn the_vertices_of_a_graphwalker_model_are_checked() {
    let model = json!({"models": [{
        "startElementId": "0",
        "vertices": [{"id": "0", "name": "v_Out"}, {"id": "1", "name": "v_In"}],
        "edges": [{"id": "e", "name": "e_Login", "sourceVertexId": "0", "targetVertexId": "1"}],
    }]});
    let folder = Folder::with(&[
        ("m.json", &model.to_string()),
        ("system.tsv", "\nv_Out\te_Login\tv_Error\n"),
        ("conftest.py", include_str!("drivers/conftest.py")),
    ]);
    folder.run("tests m.json -o s.json").expect(0);
    folder.run("emit m.json s.json --to pytest -o test_m.py").expect(0);
    assert!(
        pytest(folder.path(), &[])
            .expect(1)
            .stdout
            .contains("is not in v_In; after: reset, e_Login accepted")
    );
}
