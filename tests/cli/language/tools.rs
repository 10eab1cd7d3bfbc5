//! What suites, reuse, `impact` and exports make of replies, `else`, queues and features in expressions.

use serde_json::json;

use crate::common::{Folder, REFAM};

const BUFFER: &str = "\
features Large, Loud, Unused
var buffer : queue(2) of 0..1
initial idle
idle -> idle : put(d: 0..1)? / ok! when len(buffer) < (Large ? 2 : 1) do push(buffer, d)
idle -> idle : put(d: 0..1)? / full(Loud)! else
idle -> idle : get? / value(head(buffer))! when len(buffer) > 0
idle -> idle : drop? / ok! when len(buffer) > 0 do pop(buffer)
";

fn with_suite(model: &str, traces: &[&[&str]]) -> Folder {
    let tests = traces.iter().enumerate().map(|(at, trace)| json!({"id": format!("t{at}"), "trace": trace}));
    Folder::with(&[("m.fam", model), ("s.json", &json!({"tests": Vec::from_iter(tests)}).to_string())])
}

#[test]
fn a_transition_is_covered_by_its_reply() {
    let covered = |trace: &[&str]| {
        with_suite(BUFFER, &[trace]).run("coverage m.fam s.json --refusals none --json").json()
    };
    let [asked, answered] = [covered(&["put(0)?"]), covered(&["put(0)?", "ok!"])];
    assert_eq!([&asked["covered"], &answered["covered"], &answered["total"]], [0, 1, 4]);
}

#[test]
fn a_step_of_another_component_is_covered_while_a_reply_is_due() {
    let model =
        "component A {\ninitial s\ns -> s : a? / b!\n}\ncomponent B {\ninitial s\ns -> t : c! when A.s\n}";
    let found = with_suite(model, &[&["a?", "c!"]]).run("coverage m.fam s.json --json").json();
    assert_eq!([&found["covered"], &found["total"]], [1, 2]);
}

#[test]
fn features_in_expressions_count_in_footprints() {
    let folder = with_suite(BUFFER, &[&["put(0)?", "ok!"]]);
    let reused = |to: &str| {
        folder.run(&format!("reuse m.fam s.json only:Large only:{to} --json")).expect(0).json()["results"]
            .clone()
    };
    assert_eq!(
        [reused("Large,Unused"), reused("Large,Loud"), reused("Unused")],
        [json!(["t0"]), json!([]), json!([])]
    );
}

#[test]
fn a_component_from_another_file_keeps_its_features_in_footprints() {
    let folder = with_suite("instance \"buffer.fam\" rename Large as Big", &[&["put(0)?", "ok!"]]);
    folder.write("buffer.fam", BUFFER);
    let reused = |to: &str| {
        folder.run(&format!("reuse m.fam s.json only:Big only:{to} --json")).expect(0).json()["results"]
            .clone()
    };
    assert_eq!([reused("Big,Unused"), reused("Unused")], [json!(["t0"]), json!([])]);
}

#[test]
fn a_feature_that_only_expressions_read_has_unit_tests() {
    let later = "features Large\nvar n : 0..2 = 0\ninitial s\ns -> t : set do n = Large ? 2 : 1\nt -> u : get? / is(n)!";
    for (model, last_steps) in [(BUFFER, ["ok!", "full(false)!"]), (later, ["is(2)!", "is(1)!"])] {
        let suite =
            Folder::with(&[("m.fam", model)]).run("tests m.fam --feature Large --json").expect(0).json();
        let tests = suite["tests"].as_array().unwrap();
        assert!(tests.iter().all(|test| test["when"].as_str().unwrap().contains("Large")), "{suite}");
        for last in last_steps {
            assert!(
                tests.iter().any(|test| test["trace"].as_array().unwrap().last().unwrap() == last),
                "{suite}"
            );
        }
    }
}

#[test]
fn a_condition_on_features_makes_a_transition_optional_as_a_guard_does() {
    let model = "features A, B\nvar n : 0..1 = 0\ninitial s\ns -> s : a [A]\ns -> s : a else\ns -> s : b when n == 0 & (A => B)\n\
                 s -> s : b else\ns -> s : c when A & !A\ns -> s : d when A | n == 0";
    let found = Folder::with(&[("m.fam", model)]).run("inspect m.fam --all --json").expect(0).json();
    let modalities =
        found["modalities"].as_array().unwrap().iter().map(|it| it["modality"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(modalities),
        ["optional", "optional", "optional", "must", "prohibited", "must"]
    );
}

#[test]
fn impact_names_the_products_in_which_an_expression_changed() {
    let folder = with_suite(BUFFER, &[&["put(0)?", "ok!", "put(1)?", "ok!"]]);
    folder.write("new.fam", &BUFFER.replace("Large ? 2", "Large & !Loud ? 2"));
    let found = folder.run("impact m.fam new.fam s.json --json").json();
    assert_eq!([&found["changed_when"], &found["tests"][0]["obsolete"]], ["Large & Loud", "Large & Loud"]);
}

#[test]
fn an_export_is_the_same_family() {
    let folder = Folder::with(&[("m.fam", BUFFER)]);
    for format in ["fam", "dot", "vibes"] {
        folder.run(&format!("export m.fam --to {format} -o flat.{format}")).expect(0);
        folder.run(&format!("check flat.{format} m.fam --relation bisimulation")).expect(0);
    }
}

#[cfg(unix)]
#[test]
fn the_default_suite_fails_on_each_edit_of_the_text() {
    let folder = Folder::with(&[("m.fam", BUFFER)]);
    folder.run("tests m.fam --where Large&Loud -o s.json").expect(0);
    let found = folder.run("mutate m.fam s.json --where Large&Loud --json").expect(0).json();
    assert_eq!([&found["survived"], &found["undecided"]], [0, 0]);
    let edits = [
        ("Unused", "Unused"),
        (" do pop(buffer)", ""),
        ("push(buffer, d)", "push(buffer, 1)"),
        ("? 2", "? 1"),
        ("(Loud)", "(false)"),
    ];
    for (right, wrong) in edits {
        folder.write("system.fam", &BUFFER.replace(right, wrong));
        let product = "--product only:Large,Loud";
        let run = folder.run(&format!("run m.fam s.json {product} -- {REFAM} simulate system.fam {product}"));
        run.expect(i32::from(right != wrong));
    }
}

#[test]
fn a_search_in_a_large_model_goes_through_a_reply() {
    let model = "features A\nvar n : 0..1000000000 = 0\ninitial s\ns -> s : up? / ok! when n < 1000000000 do n = n + 1\n\
                 s -> end : stop? / at(n)! when n == (A ? 40 : 50)";
    let folder = Folder::with(&[("m.fam", model)]);
    folder.run("tests m.fam --cover transitions --refusals none --max-states 3000 -o s.json").expect(0);
    let suite = folder.read("s.json");
    assert!(suite.contains("at(40)!") || suite.contains("at(50)!"), "{suite}");
}
