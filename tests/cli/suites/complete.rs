//! `tests --cover complete`

use serde_json::{Value, json};

use super::{VENDING, column, tests};
use crate::common::Folder;

/// A model with a transition for each of `lines`, which are `source target input output` and perhaps a guard.
fn mealy(lines: &str) -> String {
    let transitions = lines.split(',').enumerate().map(|(at, line)| {
        let words = Vec::from_iter(line.split_whitespace());
        let [source, target, input, output] = words[..4] else { unreachable!() };
        format!("{source} -> r{at} : {input}? {}\nr{at} -> {target} : {output}!\n", words[4..].concat())
    });
    format!("initial {}\n{}", lines.split(' ').next().unwrap(), String::from_iter(transitions))
}

fn complete(model: &str, more: &[&str]) -> Value {
    tests(&Folder::with(&[("m.fam", model)]), &[&["m.fam", "--cover", "complete"], more].concat())
}

fn refusal(model: &str, line: &str) -> String {
    Folder::with(&[("m.fam", model), ("s.json", r#"{"tests": []}"#)]).run(line).expect(2).stderr
}

#[cfg(unix)]
#[test]
fn an_extra_state_or_an_extra_output_fails_a_test() {
    let switch = mealy("off on press light, on off press dark");
    let late = mealy("a b press light, b c press dark, c d press light, d d press light");
    let talkative = mealy("off t press light, on off press dark") + "t -> on : light!";
    let folder = Folder::with(&[("m.fam", &switch), ("late.fam", &late), ("talkative.fam", &talkative)]);
    for (extra_states, system, status) in [(0, "late", 0), (2, "late", 1), (0, "talkative", 1), (2, "m", 0)] {
        folder
            .run(&format!("tests m.fam --cover complete --extra-states {extra_states} -o s.json"))
            .expect(0);
        folder.run(&format!("run m.fam s.json -- refam simulate {system}.fam")).expect(status);
    }
}

#[test]
fn sixty_independent_features_need_few_tests() {
    let names = Vec::from_iter((0..60).map(|at| format!("F{at}")));
    // Each feature is a short cut on the way round a ring, and shortest paths would differ in each product.
    let ring = (0..60).map(|at| {
        let next = (at + 1) % 60;
        format!("s{at} t{at} go a{at}, t{at} s{next} go b{at}, s{at} s{next} jump ok [F{at}]")
    });
    let model = format!("features {}\n{}", names.join(", "), mealy(&Vec::from_iter(ring).join(",")));
    let suite = complete(&model, &[]);
    assert_eq!(suite["summary"]["guarantee"]["states"], json!({"least": 120, "most": 120}));
    assert_eq!(suite["tests"].as_array().unwrap().len(), 61);
}

#[test]
fn an_action_that_no_product_can_take_must_be_refused() {
    let model = "var n : 0..1 = 0\ninitial s\ns -> s : knock\ns -> s : open when n == 1";
    assert_eq!(column(&complete(model, &[])["tests"], "refuses")[0], json!(["open"]));
}

#[test]
fn states_that_cannot_be_told_apart_are_named() {
    let model = &mealy("idle paid coin ok, paid idle tea cup");
    let guarantee = &complete(model, &[])["summary"]["guarantee"];
    assert_eq!(guarantee["lookalikes"], json!([{"states": ["idle", "paid"], "when": "true"}]));
    assert_eq!(guarantee["assuming_when"], "false");
    assert_eq!(complete(model, &["--ignored-inputs"])["summary"]["guarantee"]["lookalikes"], json!([]));
}

#[test]
fn an_input_that_overtakes_an_output_is_outside_the_guarantee() {
    let model = "initial s\ns -> t : go?\nt -> s : done!\nt -> s : stop?";
    let suite = complete(model, &[]);
    assert_eq!(suite["summary"]["guarantee"]["races"], json!(["m.fam:4: t -> s : stop?"]));
    assert!(!suite["tests"].to_string().contains("stop?"));
}

#[test]
fn a_product_that_is_no_mealy_machine_is_refused_with_its_place() {
    for (more, expected) in [
        (
            "t -> s : x!\nt -> s : y! [F]",
            "m.fam:5: a complete suite needs a deterministic model, but after `a`, product {F} may give `y!` or `x!`",
        ),
        ("t -> s : b\ns -> s : a [F]", "product {F} may accept `"),
        ("t -> t : x! [F]", "product {F} gives `x!` again and again"),
        ("t -> t : tau [F]", "m.fam:4: a complete suite needs a model that comes to rest"),
    ] {
        let model = format!("features F\ninitial s\ns -> t : a\n{more}");
        let error = refusal(&model, "tests m.fam --cover complete");
        assert!(error.contains(expected) && error.contains("--where '!F'"), "{error}");
        complete(&model, &["--where", "!F"]);
    }
}

#[test]
fn options_that_would_void_the_guarantee_are_refused() {
    for (line, expected) in [
        ("tests m.fam --cover complete --max-length 3", "--max-length cannot go with --cover complete"),
        ("tests m.fam --cover complete --feature Tea", "--feature cannot go with"),
        ("tests m.fam --cover complete --refusals none", "--refusals none cannot go with"),
        ("tests m.fam --extra-states 1", "add --cover complete"),
        ("coverage m.fam s.json --cover complete", "cannot be measured"),
        ("plan m.fam s.json --cover complete", "cannot be measured"),
    ] {
        let error = refusal(VENDING, line);
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn too_many_extra_states_end_at_a_limit() {
    let folder = Folder::with(&[("m.fam", VENDING)]);
    let output = folder.run("tests m.fam --cover complete --extra-states 4000000000 --json").expect(3);
    assert!(output.stdout.contains("complete-suite"), "{output:?}");
}

#[test]
fn regenerating_keeps_the_tests_and_says_where_one_is_held_back() {
    let folder = Folder::with(&[("m.fam", VENDING)]);
    let arguments = ["m.fam", "--cover", "complete", "-o", "s.json"];
    let first = tests(&folder, &arguments);
    let mut suite: Value = serde_json::from_str(&folder.read("s.json")).unwrap();
    let held_back = column(&suite["tests"], "when").iter().position(|when| when == "Free").unwrap();
    suite["tests"][held_back]["only_when"] = json!("!Tea");
    folder.write("s.json", &suite.to_string());
    let second = tests(&folder, &arguments);
    assert_eq!(column(&second["tests"], "id"), column(&first["tests"], "id"));
    assert_eq!(second["summary"]["guarantee"]["withheld_when"], "Tea & Free");
}

#[test]
fn the_guarantee_leaves_out_a_plain_action_that_is_offered_while_an_output_is_due() {
    let model = "initial s\ns -> t : go\nt -> s : done!";
    assert_eq!(complete(model, &[])["summary"]["guarantee"]["assumes_waiting"], true);
    assert_eq!(complete(&model.replace("go", "go?"), &[])["summary"]["guarantee"]["assumes_waiting"], false);
}
