//! `.fam` with components and data.

use refam::formats::Reader;
use refam::suite::{Ending, Step, Test};
use refam::{ErrorKind, Limits};

use crate::common::{Folder, refam, state_graph};
use crate::formats::{assert_refused, read, shown};

/// The transitions of one product, without their states.
fn actions(text: &str, features: &[&str]) -> Vec<String> {
    let family = read("m.fam", text);
    let model = family.project(&family.features().product(features).unwrap(), &Default::default()).unwrap();
    let graph = state_graph(&model);
    graph.transitions().map(|step| graph.action(step.action).to_string()).collect()
}

#[test]
fn a_file_of_format_1_keeps_its_meaning() {
    let family = Reader::new().model("tests/fixtures/model-1.fam").unwrap();
    let model =
        family.project(&family.features().product(["Fast", "lamp1"]).unwrap(), &Default::default()).unwrap();
    let graph = state_graph(&model);
    let labels = graph.transitions().map(|step| graph.action(step.action).label());
    assert_eq!(Vec::from_iter(labels), ["pick(green)?", "tau", "light(true,10)!"]);
    assert_eq!(
        graph.describe(graph.transitions().next_back().unwrap().target),
        "first.done, Lamp(2).ready, model-1.idle, count=1, first.lit=true, Lamp(2).lit=false"
    );
    assert_refused(
        "m.fam",
        &[("initial a\nformat 2", 2, "later refam"), ("var b : bool = true\nformat 2", 2, "later")],
    );
}

#[test]
fn keywords_still_name_states_and_actions() {
    let model =
        read("m.fam", "initial var\nvar -> hide : do\nhide -> component : when\nformat -> const : f(x)");
    assert_eq!(shown(&model), ["var -> hide : do", "hide -> component : when", "format -> const : f(x)"]);
}

#[test]
fn an_absent_listener_holds_nobody_up_and_an_absent_sender_sends_nothing() {
    let text = "features S, L
        component Sender [S] {\n initial a \n a -> b : go! \n }
        component Listener [L] {\n initial a \n a -> b : wake? \n b -> c : go? \n }";
    assert_eq!(actions(text, &["S"]), ["go!"]);
    assert_eq!(actions(text, &["L"]), ["wake?"]);
    assert_eq!(actions(text, &["S", "L"]), ["wake?", "go!"]);
    assert!(actions(text, &[]).is_empty());
}

#[test]
fn instances_have_their_own_actions_features_and_variables() {
    let text = "features F{1..2}, Bell
        component Door(i) {\n var n : 0..1 = 0 \n initial s \n s -> s : open{i}(n) [F{i}] when n == 0 do n = 1 \n }
        component Buzzer {\n initial s \n s -> t : buzz [Sound] \n }
        instance Door(1..2)
        instance front = Buzzer rename buzz as ring, Sound as Bell";
    assert_eq!(actions(text, &["F2"]), ["open2(0)"]);
    assert_eq!(actions(text, &["Bell"]), ["ring"]);
    assert_eq!(actions(text, &["F1", "F2"]), ["open1(0)", "open2(0)", "open2(0)", "open1(0)"]);
}

#[test]
fn braces_fill_in_any_name_and_a_range_gives_a_list_of_whole_names() {
    let text = "features door.open{1..2} \n var v{1} : 0..5 = 4 \n var v2 : 0..5 = 5 \n initial s{1}
        s1 -> t : a(v{1..2}, min(v{1..2})) [door.open2] \n t -> u : b(k: 1..2, v{k}) when v{k} > 4";
    assert_eq!(actions(text, &["door.open2"]), ["a(4,5,4)", "b(2,5)"]);
    assert_refused("m.fam", &[(&text.replace("> 4", "> v{1..2}"), 6, "stands for 2 names")]);
}

#[test]
fn alternatives_that_share_an_action_are_never_tried_together() {
    let exclusions = (1..=40).flat_map(|i| (1..i).map(move |j| format!("constraint !(V{i} & V{j})\n")));
    let text = format!(
        "features V{{1..40}}\n{}component Variant(i) [V{{i}}] {{\n initial s \n s -> s : reset \n }}\ninstance Variant(1..40)",
        String::from_iter(exclusions)
    );
    assert_eq!(state_graph(&read("m.fam", &text)).transitions().len(), 40);
}

#[test]
fn leaving_a_range_is_an_error_with_a_trace_and_a_product() {
    let text = "features Free, Paid\nvar n : 0..1 = 0\ninitial s\ns -> s : add [Free] do n = n + 1\n";
    let output = Folder::with(&[("m.fam", text)]).refam(&["inspect", "m.fam"]).expect(2);
    for words in ["m.fam:4", "`n` would become 2", "add add", "s, n=1", "product: ", "Free"] {
        assert!(output.stderr.contains(words), "{}", output.stderr);
    }
    assert_eq!(state_graph(&read("m.fam", &format!("{text}constraint !Free"))).states().len(), 2);
}

#[test]
fn mistakes_with_data_come_with_a_line_and_a_way_out() {
    let start = "type Side = {left, right}\nvar count : 0..3 = 0\ninitial s\n";
    let cases = [
        ("s -> s : a when cuont > 0", "did you mean `count`?"),
        ("s -> s : a [count < 3]", "`when count < 3`"),
        ("s -> s : a [count]", "is a variable"),
        ("s -> s : a when Tea > 0\nfeatures Tea", "expected a number"),
        ("component A [Tae] {\ninitial s\n}\nfeatures Tea", "did you mean `Tea`?"),
        ("rename a as b!", "an input or an output"),
        ("s -> s : a # one\rs -> s : b", "carriage return"),
        ("s -> s : a when count", "expected a Boolean"),
        ("s -> s : a when count = 1", "`==`"),
        ("s -> s : a do count = true", "expected a number"),
        ("s -> s : a do left = 1", "no variable"),
        ("s -> s : a do count = 1 / count", "division by zero"),
        ("s -> s : a do count = 1 when true", "in this order"),
        ("s -> s : a(x: Sied)", "did you mean `Side`?"),
        ("s -> s : a(x: 3..1)", "is empty"),
        ("var n : int = 0", "need bounds"),
        ("var n : 0..3 = 4", "outside the range"),
        ("var count : bool = true", "already in use"),
        ("const N = count", "expected a constant"),
        ("instance Dor", "unknown component"),
        ("hide nothing", "unknown action"),
        ("component Door {", "no closing"),
        ("import \"none.fam\"", "no file"),
        ("componet Door {", "did you mean `component`?"),
    ];
    for (line, words) in cases {
        assert_refused("m.fam", &[(&format!("{start}{line}"), 4, words)]);
    }
    let deep = format!("{start}s -> s : a when {}true", "(".repeat(5000));
    let output = Folder::with(&[("m.fam", &deep)]).refam(&["inspect", "m.fam"]).expect(2);
    assert!(output.stderr.contains("nested"));
    assert_refused("m.fam", &[(&format!("{start}s -> s : a(1)\ns -> s : a(left)"), 5, "carries")]);
}

#[test]
fn a_file_is_imported_once_and_never_in_a_cycle() {
    let folder = Folder::with(&[
        ("top.fam", "import \"a.fam\"\nimport \"size.fam\"\n"),
        ("a.fam", "\u{feff}import \"size.fam\"\r\ninitial s\r\ns -> t : say(SIZE)\r\nu -> s : never\r\n"),
        ("size.fam", "const SIZE = 3"),
        ("x.fam", "import \"y.fam\""),
        ("y.fam", "\nimport \"x.fam\""),
    ]);
    assert!(folder.refam(&["export", "top.fam", "--to", "aut"]).expect(0).stdout.contains("say(3)"));
    let dead = &folder.refam(&["inspect", "top.fam", "--json"]).expect(0).json()["dead"][0];
    assert_eq!((dead["file"].as_str(), dead["line"].as_u64()), (Some("a.fam"), Some(4)));
    let cycle = folder.refam(&["inspect", "x.fam"]).expect(2).stderr;
    assert!(cycle.contains("y.fam:2") && cycle.contains("x.fam -> y.fam -> x.fam"), "{cycle}");
}

#[test]
fn components_that_wait_for_each_other_are_a_hidden_deadlock() {
    let text = "component A {\ninitial s\ns -> t : a\nt -> s : b\n}\ncomponent B {\ninitial s\ns -> t : b\nt -> s : a\n}";
    let found = Folder::with(&[("m.fam", text)]).refam(&["inspect", "m.fam", "--json"]).expect(0).json();
    assert_eq!(found["hidden_deadlocks"][0]["state"], "A.s, B.s");
    assert_eq!([0, 1].map(|at| found["dead"][at]["blocked"].as_bool().unwrap()), [true, false]);
}

#[test]
fn large_systems_reach_a_named_limit() {
    let limit = |text: &str| {
        let limits = Limits::default().max_states(100);
        let model = Reader::new().parse("m.fam", text);
        model.and_then(|model| model.state_graph(&Default::default(), &limits)).unwrap_err().kind()
    };
    let counter = "var n : 0..999 = 0\ninitial s\ns -> s : up when n < 999 do n = n + 1";
    assert_eq!(limit(counter), ErrorKind::Limit(refam::Limit::MaxStates));
    assert_eq!(limit("initial s\ns -> s : a(x: 0..999999999999)"), ErrorKind::Limit(refam::Limit::Choices));
    assert_eq!(
        limit("component A(i) {\ninitial s\n}\ninstance A(1..2000)"),
        ErrorKind::Limit(refam::Limit::Instances)
    );
}

#[test]
fn a_composed_model_takes_another_feature_model_afterwards() {
    let model =
        read("m.fam", "features A\nconstraint !A\nconst N = 1\ninitial s\ns -> t : a [A]\nt -> s : b");
    let transitions = |model: &refam::model::Model| {
        model.state_graph(&Default::default(), &Default::default()).unwrap().transitions().len()
    };
    assert_eq!(transitions(&model), 1);
    assert_eq!(
        transitions(&model.with_features(refam::features::FeatureModel::new(["A"], []).unwrap()).unwrap()),
        2
    );
}

#[test]
fn the_body_comfort_system_has_no_dead_transition_and_no_deadlock() {
    let found = refam(&["inspect", "models/body-comfort/car.fam", "--deny", "dead,deadlock", "--json"]);
    assert_eq!(found.expect(0).json()["product_count"], "123");
}

#[test]
fn a_closing_window_sets_off_the_alarm() {
    let arguments =
        ["check", "models/body-comfort/car.fam", "models/body-comfort/no-false-alarm.fam", "--json"];
    let found = refam(&arguments).expect(1).json();
    assert_eq!(found["failing_when"], "ComfortClosing & InteriorMonitoring");
    assert_eq!(found["failing_count"], "12");
    refam(&[&arguments[..], &["--where", "!ComfortClosing | !InteriorMonitoring"]].concat()).expect(0);
}

#[test]
fn coverage_counts_transitions_as_they_are_written() {
    let text = "var n : 0..50 = 0
        component A {\n initial s \n s -> s : tick(x: 0..3)! when n < 50 do n = n + 1 \n }
        component B {\n initial s \n s -> t : tick(x: 0..3)? \n t -> s : tock \n }";
    let suite = r#"{"format": 1, "tests": [{"id": "t", "trace": ["tick(2)!"]}]}"#;
    let folder = Folder::with(&[("m.fam", text), ("s.json", suite)]);
    let found = folder.refam(&["coverage", "m.fam", "s.json", "--json"]).json();
    assert_eq!((found["covered"].as_u64(), found["total"].as_u64()), (Some(2), Some(3)));
}

#[test]
fn a_footprint_has_the_presence_of_a_listener_that_is_absent() {
    let text = "features Log, Other
        component Main {\n initial s \n s -> s : go! \n }
        component Logger [Log] {\n initial s \n s -> t : go? \n }
        component Aside [Other] {\n initial s \n s -> s : poke? \n }";
    let (model, test) = (read("m.fam", text), Test::new([Step::new("go!")], Ending::Open));
    assert_eq!(
        test.footprint(&model, &model.features().product(["Other"]).unwrap(), &Default::default()).unwrap(),
        ["Log"]
    );
}

/// Only `Turbo` drives `n` out of its range.
const COUNTER: &str = "var n : 0..1 = 0 \n initial s \n s -> s : up when n < 1 do n = n + 1
    s -> s : boost [Turbo] do n = n + 2 \n s -> s : beep [Horn] \n";

#[test]
fn a_range_fault_outside_the_chosen_products_is_no_error() {
    let folder = Folder::with(&[
        ("m.fam", &format!("features Turbo, Horn \n {COUNTER}")),
        ("p.csv", "name,Turbo,Horn\nquiet,0,0\nloud,0,1\n"),
    ]);
    for scope in [["--where", "!Turbo"], ["--products", "p.csv"], ["--where", "only:Horn"]] {
        for command in ["inspect m.fam", "check m.fam m.fam", "order m.fam", "export m.fam --to fam"] {
            let command = Vec::from_iter(command.split(' '));
            folder.refam(&[&command[..], &scope].concat()).expect(0);
            assert!(folder.refam(&command).expect(2).stderr.contains("outside its range"));
        }
    }
    folder.refam(&["export", "m.fam", "--to", "aut", "--product", "only:Horn"]).expect(0);
    folder.refam(&["compare", "m.fam", "only:Horn", "!Turbo & !Horn", "--relation", "trace"]).expect(1);
    folder.refam(&["compare", "m.fam", "only:Horn", "Turbo"]).expect(2);
    assert!(
        folder.refam(&["inspect", "m.fam", "--where", "Horn"]).expect(2).stderr.contains("{Turbo, Horn}")
    );
}

#[test]
fn a_borrowed_feature_model_decides_which_states_there_are() {
    let other = "features Turbo, Horn \n constraint !Turbo \n initial a \n a -> b : up";
    let folder = Folder::with(&[("m.fam", COUNTER), ("other.fam", other)]);
    for files in [["m.fam", "other.fam"], ["other.fam", "m.fam"]] {
        let answer = folder.refam(&["check", files[0], files[1], "--json"]).expect(1).json();
        assert_eq!(answer["failing_when"], "Horn");
    }
}

#[test]
fn a_specification_is_composed_for_every_counterpart_of_the_chosen_products() {
    let specification = "features Horn, Echo \n var n : 0..1 = 0 \n initial s
        s -> t : go [!Echo] \n s -> u : go [Echo] \n t -> s : beep \n u -> s : beep";
    let implementation = "features Horn, Light \n initial s \n s -> t : go \n t -> s : beep";
    let folder = Folder::with(&[("impl.fam", implementation), ("spec.fam", specification)]);
    for scope in ["only:Horn", "only:Light", "Light | Horn", "!(Light & Horn)"] {
        folder.refam(&["check", "impl.fam", "spec.fam", "--where", scope]).expect(0);
    }
}

#[test]
fn a_deadlock_of_a_model_without_features_names_no_product() {
    let folder =
        Folder::with(&[("m.fam", "var n : 0..1 = 0 \n initial s \n s -> s : up when n < 1 do n = 1")]);
    assert!(folder.refam(&["inspect", "m.fam"]).expect(0).stdout.contains("    stops the model after up\n"));
}

#[test]
fn the_default_relation_does_not_depend_on_the_chosen_products() {
    let text = "features Horn \n var n : 0..1 = 0 \n initial s \n s -> t : press? [Horn] \n t -> s : honk!";
    let folder = Folder::with(&[("m.fam", text)]);
    let check = ["check", "m.fam", "m.fam", "--where", "!Horn", "--json"];
    assert_eq!(folder.refam(&check).expect(0).json()["relation"], "io-failures");
    let hidden = folder.refam(&[&check[..], &["--hide", "honk", "--deny", "warnings"]].concat());
    assert_eq!(hidden.expect(0).json()["relation"], "weak-failures");
}
