//! GraphWalker JSON.

use refam::formats::Reader;
use serde_json::{Value, json};

use crate::common::{Folder, refam, state_graph};
use crate::formats::{assert_refused, read, shown};

fn edge(name: &str, source: &str, target: &str, guard: &str, action: &str) -> Value {
    json!({"id": name, "name": name, "sourceVertexId": source, "targetVertexId": target,
        "guard": guard, "actions": [action]})
}

/// One model, with the vertices `a` and `b`.
fn file(setup: &str, edges: &[Value]) -> String {
    let vertices = ["a", "b"].map(|id| json!({"id": id, "name": id}));
    json!({"models": [{"startElementId": "a", "actions": [setup], "vertices": vertices, "edges": edges}]})
        .to_string()
}

#[test]
fn guards_and_actions_decide_which_edges_follow() {
    let edges = [
        edge("login", "a", "b", "tries < 2 && role === 'guest'", "tries++; role = \"user\" // signed in"),
        edge("logout", "b", "a", "", ""),
    ];
    assert_eq!(
        shown(&read("m.json", &file("let tries = 0; role = 'guest'", &edges))),
        [
            "a, tries=0, role=\"guest\" -> b, tries=1, role=\"user\" : login",
            "b, tries=1, role=\"user\" -> a, tries=1, role=\"user\" : logout"
        ]
    );
}

#[test]
fn shared_states_join_models_and_only_global_variables_are_shared() {
    let text = json!({"models": [
        {"name": "shop", "startElementId": "start", "actions": ["n = true;", "global.paid = false;"],
         "vertices": [{"id": "v", "name": "cart", "sharedState": "till"}],
         "edges": [{"id": "start", "name": "enter", "targetVertexId": "v"}]},
        {"name": "bank", "actions": ["n = false;"],
         "vertices": [{"id": "v", "name": "card", "sharedState": "till"}],
         "edges": [edge("pay", "v", "v", "!global.paid", "global.paid = true"), edge("skip", "v", "v", "n", "")]},
    ]});
    let model = read("m.json", &text.to_string());
    let graph = state_graph(&model);
    assert!(graph.transitions().map(|step| graph.action(step.action).label()).eq(["enter", "pay"]));
}

#[test]
fn javascript_outside_the_subset_is_refused_by_name() {
    for (guard, action, words) in [
        ("", "if (n) n = 0", "`if`"),
        ("", "n = Math.random()", "`Math.random`"),
        ("", "items.push(1)", "items.push"),
        ("", "n = 1.5", "`1.5`"),
        ("", "n = n / 2", "/ 2"),
        ("", "n = 'one'", "one type"),
        ("user.name", "", "`user.name`"),
        ("m > 0", "", "did you mean `n`?"),
    ] {
        assert_refused("m.json", &[(&file("n = 0", &[edge("e", "a", "b", guard, action)]), 1, words)]);
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_line() {
    let start = "{\"models\": [{\"vertices\": [{\"id\": \"a\"}],\n\"edges\": [\n";
    assert_refused(
        "m.json",
        &[
            ("{\"models\": []}", 1, "empty"),
            (start, 3, "cut short"),
            (&format!("{start}{{\"targetVertexId\": \"b\"}}]}}]}}"), 3, "unknown vertex `b`"),
            (&format!("{start}{{\"targetVertexId\": \"a\", \"gaurd\": \"x\"}}]}}]}}"), 3, "`guard`"),
        ],
    );
}

#[test]
fn without_a_start_element_the_first_vertex_is_used_with_a_warning() {
    let model = read("m.json", r#"{"models": [{"vertices": [{"id": "x"}, {"id": "y"}]}]}"#);
    let graph = state_graph(&model);
    assert_eq!(graph.describe(graph.initial()), "x");
    assert!(model.warnings()[0].message().contains("no start element"));
}

#[test]
fn an_answer_that_needs_all_of_unbounded_data_is_no_verdict() {
    let edges = [edge("push", "a", "a", "", "n++"), edge("pop", "a", "a", "n > 0", "n--")];
    let folder = Folder::with(&[("m.json", &file("n = 0", &edges))]);
    let output = folder.refam(&["inspect", "m.json", "--max-states", "500"]).expect(3);
    assert!(output.stderr.contains("unbounded"), "{}", output.stderr);
}

#[test]
fn a_counter_that_only_grows_has_finitely_many_states() {
    let edges = [edge("add", "a", "a", "", "n++; total += n"), edge("pay", "a", "b", "n > 1", "")];
    assert_eq!(state_graph(&read("m.json", &file("n = 0; total = 0", &edges))).states().len(), 4);
}

#[test]
fn tests_explore_unbounded_data_only_as_far_as_coverage_needs() {
    let edges = [
        edge("push", "a", "a", "", "n++"),
        edge("pop", "a", "a", "n > 0", "n--"),
        edge("overflow", "a", "b", "n == 40", ""),
        edge("underflow", "a", "b", "n < 0", ""),
    ];
    let folder =
        Folder::with(&[("m.json", &file("n = 0", &edges)), ("all.json", &file("n = 0", &edges[..3]))]);
    let summary = |arguments: &[&str]| {
        folder.refam(&[&["tests", "--json"], arguments].concat()).json()["summary"].take()
    };
    let whole = summary(&["all.json"]);
    assert_eq!((&whole["covered"], &whole["uncoverable"]), (&json!(3), &json!([])));
    let gap = &summary(&["m.json", "--max-states", "500"])["uncoverable"][0];
    assert_eq!((&gap["item"], &gap["reason"]), (&json!("a -> b : underflow"), &json!("not-reached")));
    let deep = json!({"format": 1, "tests": [{"id": "t", "trace": vec!["push"; 3000]}]});
    std::fs::write(folder.path().join("s.json"), deep.to_string()).unwrap();
    let coverage = |limit| folder.refam(&["coverage", "all.json", "s.json", "--json", "--max-states", limit]);
    assert_eq!(coverage("4000").json()["covered"], 1);
    coverage("2000").expect(3);
    folder.refam(&["check", "all.json", "all.json", "--max-states", "500"]).expect(3);
}

#[test]
fn tests_carry_the_requirements_of_what_they_cover() {
    let mut tagged = edge("go", "a", "b", "", "");
    tagged["requirements"] = json!(["R1"]);
    let folder = Folder::with(&[
        ("m.json", &file("", &[tagged.clone(), edge("stay", "b", "b", "", "")])),
        ("new.json", &file("", &[tagged])),
    ]);
    // The second run replaces the first test, since the model's tags are no sign of an edit.
    for model in ["m.json", "new.json"] {
        folder.refam(&["tests", model, "-o", "s.json"]).expect(0);
        let suite = refam::formats::read_suite(folder.path().join("s.json")).unwrap();
        assert_eq!(Vec::from_iter(suite.tests().iter().map(|test| test.requirements.join(","))), ["R1"]);
    }
}

#[test]
fn a_file_is_read_as_graphwalker_itself_reads_it() {
    let text = json!({"models": [
        {"startElementId": "begin", "vertices": [{"id": "w"}]},
        {"startElementId": "begin", "vertices": [{"id": "v"}], "edges": [edge("begin", "Start", "v", "", "")]},
    ]});
    let model = read("no-extension", &format!("/* A licence.\n */\n// More.\n{text}"));
    let graph = state_graph(&model);
    assert_eq!(shown(&model), ["(start) -> model#2.v : begin"]);
    assert_eq!(graph.locations(graph.transitions().next().unwrap().id)[0].line(), Some(4));
}

fn case(name: &str) -> String {
    format!("{}/tests/fixtures/graphwalker/gw-{name}.json", env!("CARGO_MANIFEST_DIR"))
}

/// The names of the edges that the reachable transitions of a model come from, each after its source.
fn steps(text: &str) -> Vec<String> {
    let model = read("m.json", text);
    let graph = state_graph(&model);
    let step =
        |it: refam::model::Transition| format!("{} {}", graph.describe(it.source), graph.action(it.action));
    graph.transitions().map(step).collect()
}

/// The checks and steps of the emitted tests, in order.
fn emitted(model: &str) -> String {
    let folder = Folder::with(&[]);
    folder.refam(&["tests", model, "-o", "s.json"]).expect(0);
    let code = folder.refam(&["emit", model, "s.json", "--to", "pytest"]).expect(0).stdout;
    let calls = code.lines().filter(|line| line.contains("run.is_in(") || line.contains("run.accepts("));
    Vec::from_iter(calls.map(|call| Vec::from_iter(call.split('"').skip(1).step_by(2)).join("|"))).join(" ")
}

#[test]
fn each_model_with_a_start_element_is_walked() {
    let summary = &refam(&["tests", &case("two-starts"), "--json"]).expect(0).json()["summary"];
    assert_eq!((&summary["covered"], &summary["uncoverable"]), (&json!(4), &json!([])));
    let code = emitted(&case("two-starts"));
    assert!(code.contains("v_a e_in v_b") && code.contains("v_c e_add v_d"), "{code}");
}

#[test]
fn a_later_model_sees_the_global_variables_that_an_earlier_walk_has_set() {
    let mut file: Value =
        serde_json::from_str(&std::fs::read_to_string(case("two-starts")).unwrap()).unwrap();
    file["models"][0]["actions"] = json!(["global.known = false"]);
    file["models"][0]["edges"][0]["actions"] = json!(["global.known = true"]);
    file["models"][1]["edges"][0]["guard"] = json!("global.known");
    let found = Folder::with(&[("m.json", &file.to_string())]).run("tests m.json --json").expect(0).json();
    assert_eq!(found["tests"][0]["trace"], json!(["e_in", "e_out", "e_add", "e_drop"]));
}

#[test]
fn the_vertex_that_a_jump_lands_on_is_checked() {
    let code = emitted(&case("shared-check"));
    assert!(code.contains("v_home v_cartEmpty e_add"), "{code}");
    assert!(!code.contains("v_cartEmpty e_out"), "{code}");

    let mut file: Value =
        serde_json::from_str(&std::fs::read_to_string(case("shared-check")).unwrap()).unwrap();
    file["models"][1]["vertices"][0]["actions"] = json!(["open = true"]);
    let folder = Folder::with(&[("m.json", &file.to_string())]);
    let code = emitted(folder.path().join("m.json").to_str().unwrap());
    assert!(code.contains(" v_cartEmpty e_add"), "{code}");
}

#[test]
fn a_jump_goes_only_to_another_model() {
    let text = std::fs::read_to_string(case("shared-same-model")).unwrap();
    assert_eq!(steps(&text), ["v_a e_ab", "v_b e_bc", "v_c e_cd", "v_d e_da"]);
    let mut file: Value = serde_json::from_str(&text).unwrap();
    let other = json!({"name": "N", "vertices": [{"id": "v", "name": "v_via", "sharedState": "H"}]});
    file["models"].as_array_mut().unwrap().push(other);
    assert!(steps(&file.to_string()).contains(&"M.v_b e_da".into()), "two jumps lead there");
}

#[test]
fn the_guard_of_the_start_edge_counts_only_when_the_edge_is_taken_again() {
    let edges = [edge("begin", "a", "b", "ready", ""), edge("back", "b", "a", "", "")];
    let text =
        file("ready = false", &edges).replace(r#""startElementId":"a""#, r#""startElementId":"begin""#);
    assert_eq!(steps(&text), ["(start), ready=false begin", "b, ready=false back"]);
}

#[test]
fn a_script_that_mentions_global_runs_wholly_in_the_global_scope() {
    let found = refam(&["tests", &case("global-mixed"), "--json"]).expect(0).json();
    assert!(found["tests"].to_string().contains("e_zero"));
    let gaps = found["summary"]["uncoverable"].as_array().unwrap();
    assert_eq!(gaps.len(), 1);
    assert_eq!((&gaps[0]["item"], &gaps[0]["reason"]), (&json!("v_b -> v_c : e_one"), &json!("infeasible")));

    let mixed = [edge("set", "a", "a", "", "global.most = 2"), edge("e", "a", "b", "n < global.most", "")];
    assert_refused("m.json", &[(&file("n = 0", &mixed), 1, "sees only global variables")]);
}

#[test]
fn initial_names_the_start_of_a_file_that_has_none() {
    let text = r#"{"models": [{"vertices": [{"id": "x"}, {"id": "y", "name": "v_y"}]}]}"#;
    for name in ["y", "v_y"] {
        let model = Reader::new().initial(name).parse("m.json", text).unwrap();
        let graph = state_graph(&model);
        assert!(graph.describe(graph.initial()) == "v_y" && model.warnings().is_empty());
    }
}
