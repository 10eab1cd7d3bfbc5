//! The ids of requirements, from the model to the tests and on to their results.

use serde_json::{Value, json};

use crate::common::{Folder, Output};

const LOCKER: &str = include_str!("../fixtures/requirements/locker.fam");
const SUITE: &str = include_str!("../fixtures/requirements/suite.json");

fn without_ids(model: &str) -> String {
    model.lines().map(|line| format!("{}\n", line.split(" @").next().unwrap())).collect()
}

fn locker() -> Folder {
    Folder::with(&[
        ("m.fam", LOCKER),
        ("stuck.fam", &LOCKER.replace("open -> shut : close @REQ-2", "shut -> shut : close")),
        ("s.json", SUITE),
        ("p.csv", "name,Card,Alarm\nbasic,0,0\nsafe,1,1\n"),
    ])
}

/// The `key` of each requirement, by its id.
fn by_id(output: &Output, key: &str) -> Value {
    let json = output.json();
    let rows = json["requirements"].as_array().unwrap().iter();
    rows.map(|row| (row["id"].as_str().unwrap().to_owned(), row[key].clone())).collect()
}

fn tests_of(folder: &Folder, name: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(&folder.read(name)).unwrap()["tests"].as_array().unwrap().clone()
}

fn show(folder: &Folder, options: &str) -> Output {
    folder.run(&format!("results show r --simulated --by requirement --json {options}"))
}

fn simulate(folder: &Folder, options: &str, system: &str) -> Output {
    folder.run(&format!("run m.fam s.json --results r --build v {options} -- refam simulate {system}"))
}

#[test]
fn every_kind_of_suite_inherits_ids_and_is_otherwise_the_same() {
    let folder = locker();
    folder.write("bare.fam", &without_ids(LOCKER));
    for options in ["", "--cover transitions", "--cover complete", "--each-product"] {
        let tests = |model: &str| {
            folder.run(&format!("tests {model} --json {options}")).expect(0).json()["tests"].take()
        };
        let mut marked = tests("m.fam");
        for test in marked.as_array_mut().unwrap() {
            let closes = test["trace"].as_array().unwrap().contains(&json!("close"));
            let test = test.as_object_mut().unwrap();
            test.remove("inherited");
            let ids = test.remove("requirements").unwrap_or(json!([]));
            assert_eq!(ids.as_array().unwrap().contains(&json!("REQ-2")), closes, "{options}");
        }
        assert_eq!(marked, tests("bare.fam"), "{options}");
    }
}

#[test]
fn regenerating_keeps_the_users_ids_and_replaces_the_inherited_ones() {
    let folder = Folder::with(&[("m.fam", "initial a\na -> b : go @OLD\nc -> c : never @MINE\n")]);
    folder.run("tests m.fam --cover transitions -o s.json").expect(0);
    folder.write("s.json", &folder.read("s.json").replace("[\"OLD\"]", "[\"OLD\", \"MINE\"]"));
    for (line, expected) in
        [("go @NEW", json!(["MINE", "NEW"])), ("go @MINE", json!(["MINE"])), ("go", json!(["MINE"]))]
    {
        folder.write("m.fam", &format!("initial a\na -> b : {line}\n"));
        folder.run("tests m.fam --cover transitions -o s.json").expect(0);
        assert_eq!(tests_of(&folder, "s.json")[0]["requirements"], expected);
    }
}

#[test]
fn coverage_shows_what_each_requirement_lacks() {
    let folder = locker();
    folder.write("s.json", &SUITE.replace(r#"["card"]"#, r#"["code"], "requirements": ["DOC-1"]"#));
    let all = folder.run("coverage m.fam s.json --json").expect(0);
    assert_eq!(
        by_id(&all, "status"),
        json!({"DOC-1": "covered", "REQ-1": "partial", "REQ-2": "covered", "REQ-3": "covered", "REQ-4": "untested"})
    );
    assert_eq!(by_id(&all, "tests")["REQ-3"], json!([{"id": "force", "when": "Alarm"}]));
    assert_eq!(by_id(&all, "missing")["REQ-1"][0]["location"]["line"], 5);
    let basic = by_id(&folder.run("coverage m.fam s.json --product only: --json").expect(0), "status");
    assert_eq!([&basic["REQ-1"], &basic["REQ-3"]], ["covered", "out-of-scope"]);
}

#[test]
fn a_test_that_ends_with_an_input_has_the_id_of_its_reply_but_does_not_cover_it() {
    let suite = r#"{"format": 1, "tests": [{"id": "t", "trace": ["ask?"]}]}"#;
    let folder = Folder::with(&[("m.fam", "initial a\na -> a : ask? / yes! @R\n"), ("s.json", suite)]);
    assert_eq!(
        by_id(&folder.run("coverage m.fam s.json --json").expect(0), "status"),
        json!({"R": "partial"})
    );
    folder.write("s.json", &suite.replace(r#""ask?""#, r#""ask?", "yes!""#));
    assert_eq!(
        by_id(&folder.run("coverage m.fam s.json --json").expect(0), "status"),
        json!({"R": "covered"})
    );
}

#[test]
fn an_id_selects_a_test_where_that_takes_its_transition() {
    let folder = locker();
    let run =
        |options: &str| folder.run(&format!("run m.fam s.json --json {options} -- refam simulate m.fam"));
    assert_eq!(run("--product only:Alarm --tag REQ-3").expect(0).json()["results"][0]["id"], "force");
    assert_eq!(run("--product only:Card --tag REQ-3").expect(3).json()["results"], json!([]));
    assert_eq!(run("--product only:Card --skip-tag REQ-1").expect(0).json()["passed"], 1);
    assert!(run("--product only:Card --tag req-2").expect(2).stderr.contains("did you mean `REQ-2`?"));
    assert!(run("--product only:Card --tag REQ-4").expect(2).stderr.contains("`REQ-4` has no test"));
    let emit = |options: &str| folder.run(&format!("emit m.fam s.json --to gherkin --tag REQ-3 {options}"));
    assert!(emit("").expect(0).stdout.contains("@force @REQ-3"));
    emit("--product !Alarm").expect(2);
}

#[test]
fn only_a_requirement_whose_tests_all_passed_is_shown_as_passed() {
    let folder = locker();
    simulate(&folder, "--products p.csv --product basic", "m.fam").expect(0);
    let expected = json!({"REQ-1": "partial", "REQ-2": "passed", "REQ-3": "not_run", "REQ-4": "untested"});
    assert_eq!(by_id(&show(&folder, "").expect(0), "status"), expected);

    simulate(&folder, "--products p.csv --product safe --tag REQ-3", "m.fam").expect(0);
    let expected = json!({"REQ-1": "partial", "REQ-2": "partial", "REQ-3": "passed", "REQ-4": "untested"});
    assert_eq!(by_id(&show(&folder, "").expect(0), "status"), expected);

    simulate(&folder, "--products p.csv --product safe", "stuck.fam").expect(1);
    folder.run("plan m.fam s.json --products p.csv --allow-gaps -o plan.json").expect(0);
    for (options, status) in [("", 0), ("--model m.fam --suite s.json", 0), ("--plan plan.json", 1)] {
        let output = show(&folder, options).expect(status);
        assert_eq!(
            by_id(&output, "products")["REQ-2"],
            json!([{"name": "basic", "status": "passed"}, {"name": "safe", "status": "failed"}])
        );
        assert_eq!(by_id(&output, "products")["REQ-3"], json!([{"name": "safe", "status": "passed"}]));
    }
    let page = folder.run("report m.fam --plan plan.json --results r --simulated").expect(0).stdout;
    assert!(page.contains("1 passed, 1 with no test, 2 failed, simulated"));
    assert!(page.contains("failed on safe; passed on basic"));
}

#[test]
fn a_pass_of_a_test_or_a_model_that_has_changed_does_not_count() {
    let folder = locker();
    simulate(&folder, "--product only:Alarm", "m.fam").expect(0);
    folder.write("s.json", &SUITE.replace(r#"["code", "close"]"#, r#"["code", "close", "code"]"#));
    folder.write("m.fam", &LOCKER.replace("force [!Alarm]", "force [Card]"));
    let statuses = by_id(&show(&folder, "--model m.fam --suite s.json").expect(0), "status");
    assert_eq!([&statuses["REQ-2"], &statuses["REQ-3"]], ["not_run", "not_run"]);

    simulate(&folder, "--product only:Alarm", "stuck.fam").expect(1);
    folder.write("s.json", SUITE);
    assert_eq!(by_id(&show(&folder, "--model m.fam --suite s.json"), "status")["REQ-2"], "failed");
}

#[test]
fn ids_make_no_plan_or_result_stale_and_reuse_is_marked() {
    let with_data = format!("var n : 0..1 = 0\n{LOCKER}");
    for model in [LOCKER, &with_data] {
        let folder = locker();
        folder.write("m.fam", &without_ids(model));
        folder
            .run("plan m.fam s.json --products p.csv --reuse footprint --allow-gaps -o plan.json")
            .expect(0);
        simulate(&folder, "--plan plan.json", "m.fam").expect(0);
        assert!(show(&folder, "").expect(2).stderr.contains("stored without requirements"));
        show(&folder, "--plan plan.json").expect(2);
        folder.write("m.fam", model);
        let expected = json!({"REQ-1": "reused", "REQ-2": "reused", "REQ-3": "passed", "REQ-4": "untested"});
        for options in ["--plan plan.json", "--model m.fam --suite s.json"] {
            assert_eq!(by_id(&show(&folder, options).expect(0), "status"), expected);
        }
    }
}

#[test]
fn junit_xml_has_each_requirement_and_can_be_imported() {
    let folder = locker();
    folder.write("s.json", &SUITE.replace(r#"["card"]"#, r#"["card"], "requirements": ["<a&b>"]"#));
    folder
        .run("run m.fam s.json --product only:Card --skip-tag REQ-2 --junit j.xml -- refam simulate m.fam")
        .expect(0);
    let xml = folder.read("j.xml");
    for part in [
        r#"name="refam.requirement.REQ-1" value="passed in part: code not run; card passed""#,
        r#"name="refam.requirement.REQ-3" value="not in this product""#,
        r#"name="refam.requirement.REQ-4" value="no test: no test covers m.fam:9: "#,
        r#"<property name="requirement" value="&lt;a&amp;b&gt;"/>"#,
    ] {
        assert!(xml.contains(part), "{part} in {xml}");
    }
    assert!(!xml.contains(r#"value="REQ-3""#), "{xml}");
    folder.run("results import m.fam s.json j.xml --product only:Card --results r --build v").expect(0);
    assert_eq!(by_id(&show(&folder, "").expect(0), "status")["<a&b>"], "passed");
}

#[test]
fn a_graphwalker_vertex_is_covered_by_coming_to_it() {
    let edge = |name: &str, from: &str, to: &str| json!({"name": name, "sourceVertexId": from, "targetVertexId": to});
    let mut blocked = edge("jump", "a", "b");
    (blocked["requirements"], blocked["properties"]) = (json!(["LATER"]), json!({"blocked": true}));
    let vertices =
        ["a", "b", "c"].map(|id| json!({"id": id, "name": id, "requirements": [id.to_uppercase()]}));
    let edges = [edge("go", "a", "b"), edge("back", "b", "a"), edge("on", "b", "c"), blocked];
    let model = json!({"models": [{"startElementId": "a", "requirements": ["ALL"], "vertices": vertices, "edges": edges}]});
    let suite = json!({"format": 1, "tests": [{"id": "t", "trace": ["go"]}]});
    let folder = Folder::with(&[("m.json", &model.to_string()), ("s.json", &suite.to_string())]);
    assert_eq!(
        by_id(&folder.run("coverage m.json s.json --json").expect(0), "status"),
        json!({"A": "covered", "ALL": "covered", "B": "covered", "C": "untested", "LATER": "untested"})
    );
}

#[test]
fn a_use_case_is_tested_by_its_own_steps() {
    let cases = "Use case UC-1: Sign in\nMain flow:\n1. Enter the name.\n\n\
                 Use case UC-2: Pay\nMain flow:\n1. Include Sign in.\n2. Pay.\n";
    let folder = Folder::with(&[("cases.txt", cases)]);
    folder.run("scenarios cases.txt --to suite -o s.json").expect(0);
    let tests = by_id(&folder.run("coverage cases.txt s.json --json").expect(0), "tests");
    assert_eq!(["UC-1", "UC-2"].map(|id| tests[id].as_array().unwrap().len()), [2, 1]);
    folder.write("cases.txt", &cases.replace("UC-2", "UC-9"));
    folder.run("scenarios cases.txt --to suite -o s.json").expect(0);
    assert_eq!(tests_of(&folder, "s.json")[1]["requirements"], json!(["UC-9", "UC-1"]));
    let derived = folder.run("tests cases.txt --json").expect(0).json();
    assert!(
        derived["tests"]
            .as_array()
            .unwrap()
            .iter()
            .any(|test| test["requirements"] == json!(["UC-1", "UC-9"]))
    );
}

#[test]
fn an_exported_model_keeps_its_ids() {
    let folder = locker();
    folder.write("m.fam", &format!("var n : 0..1 = 0\n{}", LOCKER.replace("@REQ-4", "@\"no #4\"")));
    for options in ["", "--product only:Card,Alarm"] {
        folder.run(&format!("export m.fam --to fam -o flat.fam {options}")).expect(0);
        assert_eq!(
            by_id(&folder.run("coverage flat.fam s.json --json").expect(0), "status"),
            json!({"REQ-1": "covered", "REQ-2": "covered", "REQ-3": "covered", "no #4": "untested"})
        );
    }
}
