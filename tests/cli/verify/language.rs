//! What formulas can say of models in each format, and how they are read.

use serde_json::{Value, json};

use super::{CROSSING, each, verify};
use crate::common::Folder;

/// Each formula holds, or fails if it starts with `NOT `.
#[track_caller]
fn assert_verdicts(folder: &Folder, file: &str, formulas: &[&str]) {
    let properties = Vec::from_iter(formulas.iter().map(|formula| formula.trim_start_matches("NOT ")));
    let expected = Value::from_iter(formulas.iter().map(|formula| !formula.starts_with("NOT ")));
    for engine in ["search", "diagrams"] {
        assert_eq!(
            each(&verify(folder, file, &properties, &["--engine", engine]), "holds"),
            expected,
            "{engine}"
        );
    }
}

#[test]
fn operators_bind_as_the_manual_says() {
    let folder = Folder::with(&[("m.fam", "initial a \n a -> b : x \n b -> c : y \n c -> c : z")]);
    let formulas = [
        "NOT eventually a & c",
        "(eventually a) & eventually c",
        "a | b until c",
        "NOT a until b & c",
        "b => a until c",
        "a until b until c",
        "NOT !eventually c & false | c",
        "NOT a unless c",
        "next next always c",
        "never a & b",
        "always (on(x) ? a : !a)",
    ];
    assert_verdicts(&folder, "m.fam", &formulas);
}

#[test]
fn no_word_of_a_formula_is_reserved() {
    let model = "type Mode = {on, until} \n var next : 0..1 = 0 \n var fair : Mode = on \n var enabled : bool = false \n \
        def always(k) = k == next \n initial never \n \
        never -> property : go when next == 0 & \n fair == on do next = 1, \n fair = until \n \
        property -> property : stay(next) \n \
        property P : never & next - 1 < 0 & next next == 1 \n \
        invariant I : always(0) <=> fair == on & !enabled & enabled(go)";
    let folder = Folder::with(&[
        ("m.fam", model),
        (
            "flat.fam",
            "initial c++ \n fair on(a(x)) \n c++ -> fair : a(x) \n fair -> c++ : b* \n property P : next fair",
        ),
    ]);
    folder.run("verify m.fam").expect(0);
    folder.run("verify flat.fam").expect(0);
    assert_verdicts(
        &folder,
        "m.fam",
        &["on(go) until fair == until", "NOT never property", "next on(stay(next))"],
    );
}

#[test]
fn a_property_reads_components_and_their_own_values() {
    let model = "features Eco \n const N = 2 \n component Lamp(i) { \n var mode : {dim, Eco, on} = dim \n var log : queue(1) of {a, b} \n \
        initial s \n s -> t : set(i, on)! do mode = on, push(log, b) \n } \n instance Lamp(1..N) \n \
        initial idle \n idle -> done : check when Lamp(1).mode == on & b == head(Lamp(1).log) \n hide set";
    let folder = Folder::with(&[("m.fam", model)]);
    let formulas = [
        "always (done => Lamp(1).mode == on)",
        "never Lamp(N).mode == Eco",
        "all k in 1..N : always (on(set(k, on)) => next Lamp(k).t & len(Lamp(k).log) == 1)",
        "NOT never on(set(2, _)!)",
        "m.idle & state.idle & enabled(set)",
    ];
    assert_verdicts(&folder, "m.fam", &formulas);
    assert_eq!(
        each(&verify(&folder, "m.fam", &["possibly Lamp(N).t"], &["--const", "N=3"]), "holds"),
        json!([true])
    );
    for (formula, message) in [
        ("never on(set(3, _))", "unknown action `set(3, _)`"),
        ("never on(set?)", "unknown action `set?`"),
        ("never on(tau)", "hidden actions keep their names"),
        ("never Lamp(1).mode == a", "have no value in common"),
        ("never Lamp(1).mode == dimm", "did you mean `dim`?"),
        ("never t", "write `Lamp(1).t`"),
        ("always head(Lamp(1).log) == b", "is empty"),
        ("possibly next done", "`possibly` takes no temporal operator"),
        ("(on(check)) + 1 > 0", "cannot be part of a calculation"),
        ("always (idle", "expected `)`"),
    ] {
        let stderr = verify(&folder, "m.fam", &[formula], &[]).expect(2).stderr;
        assert!(stderr.contains(message), "{formula}: {stderr}");
    }
}

#[test]
fn states_have_names_in_every_format() {
    let chart = "@startuml\n' refam: features Warm\n[*] --> Cold : [!Warm]\n[*] --> Hot : [Warm]\nCold --> Hot : heat\nHot --> Cold : cool\n@enduml";
    let counter = r#"{"models": [{"startElementId": "a", "actions": ["n = 0; user = 'guest';"],
        "vertices": [{"id": "a", "name": "v_A"}], "edges": [
        {"id": "e", "name": "e_Up", "sourceVertexId": "a", "targetVertexId": "a", "actions": ["n++; user = 'admin';"]}]}]}"#;
    let folder = Folder::with(&[
        ("door.puml", include_str!("../../../models/door.puml")),
        ("coffee.dot", include_str!("../../../models/coffee.dot")),
        ("start.puml", chart),
        ("walk.json", counter),
        ("m.aut", "des (0,2,2)\n(0,\"send(1, true)|log\",1)\n(1,\"GET !7\",0)\n"),
        ("both.fam", "features Light, AutoClose, Sensor \n instance door = \"door.puml\""),
    ]);
    assert_verdicts(
        &folder,
        "door.puml",
        &["always (Moving <=> Opening | Moving.Closing)", "Closed", "NOT never Open"],
    );
    assert_verdicts(&folder, "start.puml", &["always (Cold <=> !Hot)", "Hot <=> Warm"]);
    assert_verdicts(&folder, "coffee.dot", &["always (on(coin) => next paid)", "always (idle | paid)"]);
    assert_verdicts(
        &folder,
        "walk.json",
        &["always v_A", "eventually n > 5", "NOT always n < 3", "always (user == \"admin\" <=> n > 0)"],
    );
    assert_verdicts(
        &folder,
        "m.aut",
        &["always (\"0\" <=> on(send(_, true)) & on(log))", "always (on(GET(7)) => next \"0\")"],
    );
    assert_verdicts(&folder, "both.fam", &["always (on(top) => next door.Open)", "NOT never door.Closing"]);
}

#[test]
fn a_feature_that_hides_a_state_gets_a_warning() {
    let folder = Folder::with(&[("m.fam", "features Tea \n initial idle \n idle -> Tea : pour [Tea]")]);
    assert!(verify(&folder, "m.fam", &["never Tea"], &[]).expect(1).stderr.contains("write `state.Tea`"));
    assert_eq!(verify(&folder, "m.fam", &["!state.Tea"], &[]).expect(0).stderr, "");
}

#[test]
fn each_wrong_line_of_a_file_of_properties_is_reported_with_its_place() {
    let lines = "invariant A : always Gate.shut\npropery B : true\nproperty C : never Gate.shot\nvar x : bool = true\nproperty D : true\nproperty D : true\n";
    let stderr = Folder::with(&[("m.fam", CROSSING), ("p", lines)])
        .run("verify m.fam --properties p")
        .expect(2)
        .stderr;
    for part in [
        "p:1:",
        "no temporal operator",
        "did you mean `property`",
        "p:3:",
        "did you mean `shut`?",
        "p:4:",
        "a second property `D`",
    ] {
        assert!(stderr.contains(part), "{part}: {stderr}");
    }
}

#[test]
fn a_property_counts_as_a_reader_and_is_no_part_of_a_plan() {
    let model = "var n : 0..1 = 0 \n initial s \n s -> s : a do n = 1 \n";
    let folder = Folder::with(&[("m.fam", model), ("s.json", r#"{"tests": [{"id": "t", "trace": ["a"]}]}"#)]);
    assert!(folder.run("inspect m.fam").stderr.contains("never read"));
    let before = folder.run("plan m.fam s.json --json").expect(0).json();
    folder.write("m.fam", &format!("{model} invariant Small : n < 2"));
    assert_eq!(folder.run("inspect m.fam").stderr, "");
    assert_eq!(folder.run("plan m.fam s.json --json").json(), before);
}

#[test]
fn an_export_keeps_a_property_or_says_that_it_does_not() {
    let flat = "features A \n initial s \n s -> t : go [A] \n t -> s : back \n invariant Home [A] @R1 : s | t \n property Back : always eventually on(back) \n fair s";
    let folder =
        Folder::with(&[("flat.fam", flat), ("m.fam", &format!("{CROSSING}invariant Calm : !on(wind)"))]);
    assert_eq!(folder.run("export flat.fam --to fam -o out.fam").expect(0).stderr, "");
    for key in ["name", "failing_when", "requirements"] {
        assert_eq!(
            each(&verify(&folder, "out.fam", &[], &[]), key),
            each(&verify(&folder, "flat.fam", &[], &[]), key)
        );
    }
    for (options, names) in [
        ("flat.fam --to fam --hide back", "itself: `Back`\n"),
        ("flat.fam --to fam --product A", "itself: `Home`, `Back`\n"),
        ("flat.fam --to dot", "itself: `Home`, `Back`\n"),
        ("m.fam --to fam -o out.fam", "itself: `Safe`, `Warns`, `Reopens`\n"),
    ] {
        let stderr = folder.run(&format!("export {options}")).expect(0).stderr;
        assert!(stderr.contains(names), "{options}: {stderr}");
    }
    assert_eq!(each(&verify(&folder, "out.fam", &[], &[]).expect(1), "failing_when"), json!(["Crank"]));
}

const LEAKING: &str = "var call : bool[2] = false\ninitial s\ns -> s : leak\ns -> s : crash when call[0]\n";

#[test]
fn an_operator_that_swallows_another_gets_a_warning() {
    let folder = Folder::with(&[("m.fam", LEAKING)]);
    let warnings = |formula| verify(&folder, "m.fam", &[formula], &[]).json()["warnings"].to_string();
    assert!(
        warnings("never on(crash) and never on(leak)").contains("`never (on(crash) and never on(leak))`")
    );
    assert!(
        warnings("always eventually on(leak) => always eventually on(crash)")
            .contains("`eventually` reaches")
    );
    for clear in [
        "(never on(crash)) & (never on(leak))",
        "never (on(crash) & never on(leak))",
        "always on(leak) => eventually on(crash)",
    ] {
        assert_eq!(warnings(clear), "[]", "{clear}");
    }
}

#[test]
fn a_comment_in_a_given_formula_ends_with_its_line() {
    verify(&Folder::with(&[("m.fam", LEAKING)]), "m.fam", &["never on(crash) # no crash\n | on(leak)"], &[])
        .expect(1);
}

#[test]
fn a_response_to_each_item_is_vacuous_if_none_is_ever_asked_for() {
    let folder = Folder::with(&[("m.fam", LEAKING)]);
    for formula in [
        "all k in 0..1 : always (call[k] => eventually on(crash))",
        "always all k in 0..1 : (call[k] => eventually on(crash))",
    ] {
        assert_eq!(verify(&folder, "m.fam", &[formula], &[]).expect(3).json()["limit"]["name"], "vacuous");
    }
}

#[test]
fn a_possibility_near_the_start_does_not_pass_a_model_that_goes_wrong_later() {
    let folder = Folder::with(&[("m.fam", "var x : 0..5000 = 0\ninitial s\ns -> s : tick do x = x + 1\n")]);
    verify(&folder, "m.fam", &["possibly x == 3"], &["--engine", "search"]).expect(2);
}
