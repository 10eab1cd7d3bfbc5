//! `refam verify`: its verdicts, its exit status, and what comes of a counterexample.

mod language;

use serde_json::{Value, json};

use crate::common::{Folder, Output};

const CROSSING: &str = include_str!("../../../models/crossing.fam");

/// Verifies `properties` of the model in `file`, with more `options`.
fn verify(folder: &Folder, file: &str, properties: &[&str], options: &[&str]) -> Output {
    let properties = properties.iter().flat_map(|formula| ["--property", formula]);
    folder.refam(&Vec::from_iter(
        ["verify", file, "--json"].into_iter().chain(properties).chain(options.iter().copied()),
    ))
}

/// The `key` of each property.
fn each(output: &Output, key: &str) -> Value {
    output.json()["properties"].as_array().unwrap().iter().map(|property| property[key].clone()).collect()
}

#[test]
fn given_properties_replace_the_models_own_and_its_fair_lines_stay() {
    let folder =
        Folder::with(&[("m.fam", CROSSING), ("p.txt", include_str!("../../fixtures/inputs/crossing.props"))]);
    let own = verify(&folder, "m.fam", &[], &[]).expect(1);
    assert_eq!(each(&own, "name"), json!(["Safe", "Warns", "Reopens"]));
    assert_eq!(each(&own, "failing_when"), json!(["Crank", "false", "false"]));
    assert_eq!(each(&own, "product_count"), json!(["4", "2", "4"]));
    let given = verify(&folder, "m.fam", &["eventually Gate.shut"], &["--properties", "p.txt"]);
    let names =
        json!(["Warns in time", "Passes", "Guarded", "always possibly Gate.open", "eventually Gate.shut"]);
    assert_eq!((each(&given, "name"), &each(&given, "holds")[4]), (names, &json!(true)));
    assert_eq!(
        each(&verify(&folder, "m.fam", &[], &["--name", "Warns", "--name", "REQ-2"]).expect(0), "name"),
        json!(["Warns", "Reopens"])
    );
    assert!(
        verify(&folder, "m.fam", &[], &["--name", "Save"]).expect(2).stderr.contains("did you mean `Safe`?")
    );
    verify(&folder, "m.fam", &[], &["--where", "!Crank & !Lamp"]).expect(0);
}

#[test]
fn nothing_holds_by_accident() {
    let model = "features A \n initial s \n final end \n s -> t : go [A] \n s -> end : stop \n t -> t : spin \n u -> u : lost";
    let folder = Folder::with(&[("m.fam", model)]);
    let reason = |properties: &[&str], options: &[&str]| {
        let json = verify(&folder, "m.fam", properties, options).expect(3).json();
        assert_eq!(json["holds"], Value::Null);
        json["limit"]["name"].clone()
    };
    assert_eq!(reason(&[], &[]), "no-properties");
    assert_eq!(reason(&["[A] possibly end"], &["--where", "!A"]), "no-properties");
    assert_eq!(reason(&["[A & !A] possibly end", "true"], &[]), "vacuous");
    assert_eq!(reason(&["always (on(lost) => false)"], &[]), "vacuous");
    assert_eq!(reason(&["always (t => next t)"], &["--where", "!A"]), "vacuous");
    assert_eq!(
        each(&verify(&folder, "m.fam", &["always (t => next t)"], &[]).expect(0), "vacuous_when"),
        json!(["!A"])
    );

    assert_eq!(reason(&["eventually end"], &["--fair", "s"]), "fairness");
    let output =
        verify(&folder, "m.fam", &["eventually end", "never t", "always possibly end"], &["--fair", "s"])
            .expect(1);
    assert_eq!(each(&output, "undecided_when"), json!(["A", "false", "false"]));
    assert_eq!(each(&output, "failing_when"), json!(["false", "A", "A"]));
    verify(&folder, "m.fam", &["eventually end"], &["--fair", "[A] s", "--where", "!A"]).expect(0);

    folder.write("slip.fam", "initial idel \n idle -> busy : go");
    assert_eq!(
        verify(&folder, "slip.fam", &["never busy"], &[]).expect(3).json()["limit"]["name"],
        "partial-model"
    );
}

#[test]
fn a_counterexample_has_a_loop_unless_it_is_of_an_invariant() {
    let folder = Folder::with(&[(
        "m.fam",
        "initial a \n a -> b : one \n b -> c : two \n c -> b : back \n c -> d : tau",
    )]);
    let properties =
        ["never c", "never on(two)", "always possibly b", "eventually d", "always eventually b", "next a"];
    for engine in ["search", "diagrams"] {
        let shape = |runs: &Value| {
            json!([runs[0]["steps"].as_array().unwrap().len(), runs[0]["loop"], runs[0]["broken_after"]])
        };
        let runs =
            each(&verify(&folder, "m.fam", &properties, &["--engine", engine]).expect(1), "counterexamples");
        let shapes = Value::from_iter(runs.as_array().unwrap().iter().map(shape).take(5));
        assert_eq!(
            shapes,
            json!([[2, null, 2], [2, null, 2], [3, null, 3], [3, 1, null], [3, 3, 3]]),
            "{engine}"
        );
        assert_eq!(runs[5][0]["broken_after"], 1);
    }
}

#[test]
fn a_violation_near_the_start_is_found_in_a_model_that_is_too_large() {
    let counter = "features A \n var n : 0..1000000000000 = 0 \n initial s \n s -> s : tick do n = n + 1 \n s -> t : jam [A] when n == 7";
    let units = "features E{1..40} \n component Unit(i) [E{i}] { \n initial off \n off -> on : start? \n on -> off : stop{i} \n } \n instance Unit(1..40)";
    let folder = Folder::with(&[("counter.fam", counter), ("units.fam", units)]);
    let output = verify(
        &folder,
        "counter.fam",
        &["never t", "always n >= 0", "possibly n == 9"],
        &["--max-states", "500"],
    )
    .expect(1);
    assert_eq!(each(&output, "holds"), json!([false, null, true]));
    assert_eq!((&output.json()["complete"], &each(&output, "failing_when")[0]), (&json!(false), &json!("A")));
    assert_eq!(verify(&folder, "counter.fam", &["always n < 5"], &[]).expect(1).json()["complete"], true);
    assert_eq!(
        verify(&folder, "counter.fam", &["never t"], &["--first"]).expect(1).json()["limit"]["name"],
        "first"
    );

    let both = ["never Unit(1).on & Unit(40).on"];
    verify(&folder, "units.fam", &both, &["--engine", "search", "--max-states", "500"]).expect(1);
    assert_eq!(
        each(&verify(&folder, "units.fam", &both, &[]).expect(1), "failing_when"),
        json!(["E1 & E40"])
    );
}

#[test]
fn a_formula_whose_automaton_is_too_large_reaches_a_limit() {
    let folder =
        Folder::with(&[("m.fam", "var n : 0..30 = 0 \n initial s \n s -> s : tick do n = (n + 1) % 31")]);
    let output =
        verify(&folder, "m.fam", &["any k in 0..30 : never n == k", "eventually n == 9"], &[]).expect(3);
    assert_eq!(
        (&output.json()["limit"]["name"], each(&output, "holds")),
        (&json!("automaton"), json!([null, true]))
    );
}

#[cfg(unix)]
#[test]
fn a_counterexample_becomes_a_test_that_a_faulty_system_passes() {
    let folder = Folder::with(&[
        ("m.fam", CROSSING),
        ("mended.fam", &CROSSING.replace("when Train.inside", "when false")),
    ]);
    for _ in 0..2 {
        let output = verify(
            &folder,
            "m.fam",
            &["Train.inside => Gate.shut", "never on(wind)", "eventually on(wind)"],
            &["-o", "s.json"],
        );
        assert!(output.expect(1).stderr.contains("only an endless run breaks it"));
    }
    let suite: Value = serde_json::from_str(&folder.read("s.json")).unwrap();
    assert_eq!(suite["tests"].as_array().unwrap().len(), 1);
    assert_eq!(suite["tests"][0]["trace"], json!(["approach!", "lowered", "enter", "wind"]));
    assert_eq!(
        (&suite["tests"][0]["when"], &suite["tests"][0]["tags"]),
        (&json!("Crank"), &json!(["counterexample"]))
    );
    let run = |system| {
        folder.run(&format!(
            "run m.fam s.json --product only:Crank -- refam simulate {system} --product only:Crank"
        ))
    };
    run("m.fam").expect(0);
    assert_ne!(run("mended.fam").status, 0);
}

#[cfg(unix)]
#[test]
fn a_property_shows_in_the_matrix_of_requirements() {
    let model = "features Card \n initial shut \n shut -> open : code @R1 \n shut -> open : card [Card] \n open -> shut : close \n \
        property Coded @R1 @R2 : !open unless on(code)";
    let folder =
        Folder::with(&[("m.fam", model), ("s.json", r#"{"tests": [{"id": "t", "trace": ["code"]}]}"#)]);
    for product in ["Card", "!Card"] {
        folder.run(&format!("run m.fam s.json --product {product} --results r --build b -- refam simulate m.fam --product {product}")).expect(0);
    }
    let json =
        folder.run("results show r --simulated --by requirement --model m.fam --suite s.json --json").json();
    for (row, id) in json["requirements"].as_array().unwrap().iter().zip(["R1", "R2"]) {
        let mut statuses = Vec::from_iter(
            row["products"].as_array().unwrap().iter().map(|it| it["status"].as_str().unwrap()),
        );
        statuses.sort_unstable();
        assert_eq!(
            (&row["id"], &row["properties"][0]["id"], statuses),
            (&json!(id), &json!("Coded"), vec!["failed", "passed"])
        );
    }
    assert_eq!(json["requirements"].as_array().unwrap().len(), 2);
}

#[test]
#[should_panic(expected = "fails for 2 of 4 products: those with Crank")]
fn assert_property_panics_with_the_failing_products() {
    let model = refam::formats::Reader::new().parse("m.fam", CROSSING).unwrap();
    refam::run::property::assert_property(&model, "Reopens");
    refam::run::property::assert_property(&model, "always (on(approach) => eventually on(leave))");
    refam::run::property::assert_property(&model, "never on(wind)");
}
