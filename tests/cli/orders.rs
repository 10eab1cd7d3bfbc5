//! A correct system passes: orders of outputs, races, and further attempts.

use refam::features::Scope;
use refam::formats::Reader;
use refam::run::{Runner, Simulator, Verdict};
use refam::suite::{Cover, Criteria, Deriver, Refusals};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::common::Folder;

/// After `go?`, `x!` and `y!` come in either order. With `Loud`, `z!` may come between `y!` and `x!`.
const MODEL: &str = "features Loud, Blue
initial idle
idle -> both : go?
both -> onlyY : x!
onlyY -> done : y!
both -> onlyX : y!
onlyX -> done : x!
onlyX -> onlyX : z! [Loud]
done -> idle : stop?
";

const SUITE: &str = r#"{"tests": [{"id": "t", "trace": ["go?", "x!", "y!", "stop?"]}]}"#;

/// A system that takes `go?`, and then gives `outputs` in order.
fn saying(outputs: &[&str]) -> String {
    let steps = outputs.iter().enumerate().map(|(at, output)| format!("s{at} -> s{} : {output}!\n", at + 1));
    format!("initial idle\nidle -> s0 : go?\n{}s{} -> idle : stop?", String::from_iter(steps), outputs.len())
}

fn with_system(outputs: &[&str]) -> Folder {
    Folder::with(&[("m.fam", MODEL), ("s.json", SUITE), ("system.fam", &saying(outputs))])
}

const RUN: &str = "run m.fam s.json --product only:Blue";
const ADAPTER: &str = "-- refam simulate system.fam";

#[test]
fn another_order_passes_only_if_it_leads_to_the_same_states() {
    let folder = with_system(&["y", "x"]);
    folder.run(&format!("{RUN} {ADAPTER}")).expect(0);
    folder.write("m.fam", &MODEL.replace("onlyX -> done", "onlyX -> elsewhere"));
    let output = folder.run(&format!("{RUN} {ADAPTER}")).expect(3);
    assert!(output.stdout.contains("(after 5 attempts): the model allows the outputs in this order too"));
}

#[test]
fn a_forbidden_output_within_another_order_fails_and_is_stored_as_it_came() {
    let folder = with_system(&["y", "z", "x"]);
    let result =
        &folder.run(&format!("{RUN} --json --results r --build v {ADAPTER}")).expect(1).json()["results"][0];
    assert_eq!([&result["steps"], &result["allowed"]], [&json!(["go?", "y!"]), &json!(["x!"])]);
    assert!(folder.read("r").contains(r#""steps":[{"did":"go?"},{"did":"y!"},{"did":"z!"}]"#));
}

#[test]
fn a_pass_does_not_outlast_a_change_of_where_another_order_leads() {
    let folder = with_system(&["y", "x"]);
    folder.run(&format!("{RUN} --results r --build v {ADAPTER}")).expect(0);
    folder.write("m.fam", &MODEL.replace("onlyX -> done", "onlyX -> elsewhere"));
    folder.run(&format!("{RUN} --results r --build v --resume {ADAPTER}")).expect(3);
}

/// `plan` as it was sealed before its skips heeded other orders, with one that these rule out.
fn with_an_older_skip(plan: &str) -> String {
    let mut plan: serde_json::Value = serde_json::from_str(plan).unwrap();
    assert_eq!(plan.as_object_mut().unwrap().shift_remove("every_order"), Some(json!(true)));
    plan.as_object_mut().unwrap().shift_remove("faults");
    (plan["runs"], plan["saved"], plan["seal"]) = (json!(1), json!(1), json!(null));
    plan["products"][0]["footprints"] = json!({"t": []});
    let second = &mut plan["products"][1];
    (second["run"], second["reuse"]) = (json!([]), json!([{"test": "t", "from": "loud"}]));
    second["differs"] = json!({"loud": ["Loud"]});
    let seal = Sha256::digest(plan.to_string());
    plan["seal"] = json!(String::from_iter(seal.iter().map(|byte| format!("{byte:02x}"))));
    plan.to_string()
}

#[test]
fn the_gate_takes_no_skip_that_another_order_rules_out() {
    for grounds in ["footprint", "impl --impl m.fam"] {
        let folder = with_system(&["y", "x"]);
        folder.write("p.csv", "name,Loud,Blue\nloud,1,0\nquiet,0,0\n");
        folder
            .run(&format!("plan m.fam s.json --products p.csv --reuse {grounds} --allow-gaps -o p.json"))
            .expect(0);
        folder.write("p.json", &with_an_older_skip(&folder.read("p.json")));
        let run = |product| {
            let line =
                format!("run m.fam s.json --plan p.json --product {product} --results r --build v --json");
            folder.run(&format!("{line} {ADAPTER}")).expect(0).json()["passed"].clone()
        };
        assert_eq!(run("loud"), 1);
        folder.run("results show r --plan p.json --simulated").expect(3);
        assert_eq!(run("quiet"), 1);
        folder.run("results show r --plan p.json --simulated").expect(0);
    }
}

#[test]
fn a_search_in_a_large_model_waits_for_the_end_of_a_long_burst() {
    let lamp =
        |n| format!("component L{n} {{\ninitial a\na -> b : go?\nb -> c : on{n}!\nc -> d : off{n}?\n}}\n");
    let folder = Folder::with(&[("m.fam", &String::from_iter((0..16).map(lamp)))]);
    let derived = folder.run("tests m.fam --cover transitions --max-states 2000").expect(0).stdout;
    assert!(derived.contains("Covered: 48 transitions") && !derived.contains("(race)"), "{derived}");
}

#[test]
fn very_many_orders_are_run_but_neither_emitted_nor_told_apart_for_reuse() {
    let outputs = Vec::from_iter((0..40).map(|n| format!("on{n}!")));
    let loops = String::from_iter(outputs.iter().map(|output| format!("s -> s : {output}\n")));
    let backwards = Vec::from_iter(outputs.iter().rev().map(|output| output.trim_end_matches('!')));
    let folder = Folder::with(&[
        ("m.fam", &format!("features Blue\ninitial s\ns -> s : go?\ns -> s : paint? [Blue]\n{loops}")),
        (
            "s.json",
            &json!({"tests": [{"id": "t", "trace": ([vec!["go?".into()], outputs.clone()].concat())}]})
                .to_string(),
        ),
        ("system.fam", &saying(&backwards)),
    ]);
    folder.run(&format!("{RUN} {ADAPTER}")).expect(0);
    assert!(folder.run("emit m.fam s.json --to pytest").expect(3).stderr.contains("orders of one burst"));
    assert!(folder.run("reuse m.fam s.json Blue !Blue").expect(0).stdout.contains("its footprint has Blue"));
}

#[test]
fn a_choice_is_tried_again_and_a_failure_in_any_attempt_stands() {
    let model = "initial s\ns -> t : go?\nt -> s : x!\nt -> s : y!\nt -> s : y!";
    let suite = r#"{"tests": [{"id": "t", "trace": ["go?", "x!"]}]}"#;
    let faulty = model.replace("x!", "z!");
    let folder = Folder::with(&[("m.fam", model), ("faulty.fam", &faulty), ("s.json", suite)]);
    for (system, status, verdict) in [("m", 0, "passed"), ("faulty", 1, "failed")] {
        let attempts = (0..4).map(|seed| {
            let stored = format!("{system}{seed}.jsonl");
            let line = format!("run m.fam s.json --attempts 50 --json --results {stored} --build v");
            let output = folder.run(&format!("{line} -- refam simulate {system}.fam --seed {seed}"));
            let attempts = output.expect(status).json()["results"][0]["attempts"].as_u64().unwrap_or(1);
            assert_eq!(
                folder.read(&stored).matches(r#""verdict":"inconclusive""#).count() as u64,
                attempts - 1
            );
            assert_eq!(folder.run(&format!("results show {stored} --simulated --json")).json()[verdict], 1);
            attempts
        });
        assert!(attempts.max() > Some(1));
    }
}

#[test]
fn a_race_is_tagged_for_selection_but_not_kept_as_if_the_user_had_tagged_it() {
    let model = "initial s\ns -> t : go?\nt -> s : x!\nt -> s : cancel?";
    let folder = Folder::with(&[("m.fam", model)]);
    assert!(
        folder
            .run("tests m.fam --cover transitions -o s.json")
            .expect(0)
            .stdout
            .contains("(race)  go? cancel?")
    );
    for option in ["--tag", "--skip-tag"] {
        let output = folder.run(&format!("run m.fam s.json {option} race --json -- refam simulate m.fam"));
        assert_eq!(output.expect(0).json()["passed"], 1);
    }
    folder.run("run m.fam s.json --skip-tag rave -- refam simulate m.fam").expect(2);
    folder.write("m.fam", &model.replace("t -> s : cancel?", "s -> s : cancel?"));
    folder.run("tests m.fam --cover transitions -o s.json").expect(0);
    assert!(!folder.read("s.json").contains("tags"));
}

#[test]
fn the_body_comfort_system_passes_all_its_tests_but_a_few_races() {
    let (model, limits) = (Reader::new().model("models/body-comfort/car.fam").unwrap(), Default::default());
    let products = model.features().sample(&refam::features::Sampling::new(2), &limits).unwrap();
    for scope in [Scope::all(), Scope::listed(products.clone())] {
        let deriver = Deriver::new(Criteria::new(Cover::Faults, Refusals::Optional));
        let suite = deriver.derive(&model, &scope, &limits).unwrap().suite;
        let race_free = suite.select_except(&[], &[], &["race".into()]).unwrap();
        assert!(suite.tests().len() - race_free.len() <= 2 * products.len());
        let mut runs = 0;
        for (seed, product) in (0..).zip(products.iter().cycle().take(5 * products.len())) {
            let mut system = Simulator::new(&model, product, seed);
            for outcome in
                Runner::new(&model, product).attempts(1).run(race_free.clone(), &mut system).unwrap()
            {
                assert_eq!(outcome.verdict, Verdict::Passed, "{outcome} on {product}");
                runs += 1;
            }
        }
        assert!(runs > 0 || scope.products().is_none());
    }
}
