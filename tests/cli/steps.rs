//! How a counterexample happens, what forbids it, and the lines that a failed test names.

use serde_json::{Value, json};

use crate::common::{Folder, refam, words};

fn folder(implementation: &str, specification: &str) -> Folder {
    Folder::with(&[("impl.fam", implementation), ("spec.fam", specification)])
}

fn counterexample(folder: &Folder, options: &str) -> Value {
    folder.run(&format!("check impl.fam spec.fam --json {options}")).expect(1).json()["counterexamples"][0]
        .take()
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

/// The line and the reason of each source that cannot be taken.
fn obstacles(found: &Value) -> Vec<String> {
    let stopped = found["sources"].as_array().unwrap().iter().filter(|source| source["why"].is_string());
    stopped.map(|source| format!("{}: {}", source["line"], source["why"].as_str().unwrap())).collect()
}

/// Why `specification` cannot follow an implementation that takes `action` at the start.
fn forbidding(action: &str, specification: &str, options: &str) -> Vec<String> {
    let folder = folder(&format!("initial s\ns -> t : {action}"), specification);
    obstacles(&counterexample(&folder, &format!("--relation weak-trace {options}")))
}

const WINDS: &str =
    "var n : 0..99 = 0\ninitial s\ns -> s : wind when n < 40 do n = n + 1\ns -> t : ring when n == 40";
const SILENT: &str = "initial s\ns -> s : other";

#[test]
fn the_false_alarm_has_its_hidden_step_and_the_line_that_forbids_it() {
    let line = "check models/body-comfort/car.fam models/body-comfort/no-false-alarm.fam --relation weak-trace --json";
    let found = refam(&words(line, &[])).expect(1).json()["counterexamples"][0].take();
    let motion = &found["steps"][6];
    assert_eq!((&motion["action"], &motion["hidden"]), (&json!("motion!"), &json!(true)));
    assert_eq!(motion["changes"], json!({"Alarm": "tripped", "Sensor": "watching"}));
    assert_eq!(each(&motion["sources"], "line"), json!([26, 10]));
    assert_eq!(obstacles(&found), ["12: `disturbed` is false: NoFalseAlarm.disturbed=false"]);
}

#[test]
fn a_long_run_is_folded_unless_all_steps_are_asked_for() {
    let folder = folder(WINDS, SILENT);
    let line = "check impl.fam spec.fam --relation weak-trace --hide wind";
    let folded = folder.run(line).expect(1).stdout;
    assert!(folded.contains("...  25 hidden steps  n=31    (--steps all shows them)"), "{folded}");
    let unfolded = folder.run(&format!("{line} --steps all")).expect(1).stdout;
    assert_eq!([folded, unfolded].map(|text| text.matches("wind (hidden)").count()), [15, 40]);
    let found = counterexample(&folder, "--relation weak-trace --hide wind");
    assert_eq!(
        (&found["initial"], &found["steps"][39]["changes"]),
        (&json!({"state": "s", "n": 0}), &json!({"n": 40}))
    );
}

#[test]
fn a_flat_model_keeps_what_is_hidden_of_its_actions() {
    let folder = folder("initial s\ns -> t : log\nt -> u : send|log", SILENT);
    let steps = &counterexample(&folder, "--relation weak-trace --hide log")["steps"];
    assert_eq!(
        (each(steps, "action"), each(steps, "observed")),
        (json!(["log", "send|log"]), json!([null, "send"]))
    );
    assert_eq!(steps[0]["sources"][0]["transition"], "s -> t : log");
}

#[test]
fn a_divergence_and_a_livelock_show_their_loop() {
    let polls = "initial s\ns -> t : ask?\nt -> u : start\nu -> v : poll\nv -> u : sleep";
    let folder = folder(polls, "initial s\ns -> t : ask?\nt -> s : reply!");
    for relation in ["failures-divergences", "io-failures"] {
        let found = counterexample(&folder, &format!("--only ask,reply --relation {relation}"));
        assert_eq!(
            (each(&found["steps"], "action"), &found["loop"]),
            (json!(["ask?", "start", "poll", "sleep"]), &json!(2))
        );
    }
    let text = folder.run("check impl.fam spec.fam --only ask,reply").expect(1).stdout;
    assert!(text.contains("again and again:\n    3  poll (hidden)"), "{text}");
}

#[test]
fn a_run_that_was_found_on_demand_has_no_needless_hidden_step() {
    let model = "var bit : bool[20] = false\nvar n : 0..10 = 0\ninitial s\ns -> s : flip(k: 0..19) do bit[k] = !bit[k]\n\
                 s -> s : wind when n < 10 & bit[n % 2] do n = n + 1\ns -> t : ask? when n == 10 & bit[17]\nt -> t : poll";
    let folder = folder(model, "initial s\ns -> t : ask?\nt -> s : reply!");
    for options in ["--only ask,reply", "--hide flip,wind --relation weak-trace"] {
        let found = counterexample(&folder, &format!("{options} --first"));
        let mut actions = Vec::from_iter(
            found["steps"].as_array().unwrap().iter().map(|it| it["action"].as_str().unwrap()),
        );
        assert_eq!(actions.split_off(13), ["ask?", "poll"]);
        actions.sort_unstable();
        assert_eq!(actions, [vec!["flip(0)", "flip(1)", "flip(17)"], vec!["wind"; 10]].concat());
    }
}

#[test]
fn a_state_diagram_changes_region_by_region() {
    let lamp = "@startuml\n[*] --> Off\nOff --> On : power\nstate On {\n[*] --> Dim\nDim --> Bright : up\n--\n\
                [*] --> Warm\nWarm --> Cold : tint\nCold --> Cold : buzz\n}\n@enduml";
    let folder = Folder::with(&[
        ("lamp.puml", lamp),
        ("spec.fam", "initial s\ns -> s : power\ns -> s : up\ns -> s : tint"),
    ]);
    let answer = folder.run("check lamp.puml spec.fam --relation trace --json").expect(1).json();
    let changes = json!([{"state": "On", "On#1": "Dim", "On#2": "Warm"}, {"On#2": "Cold"}, {}]);
    assert_eq!(each(&answer["counterexamples"][0]["steps"], "changes"), changes);
}

#[test]
fn an_equivalence_and_a_comparison_up_to_a_suite_have_runs() {
    let found = counterexample(
        &folder("initial s\ns -> s : tau", WINDS),
        "--relation weak-trace --hide wind --equivalence",
    );
    assert_eq!(
        (&found["reversed"], &found["steps"][40]["sources"][0]["file"]),
        (&json!(true), &json!("spec.fam"))
    );
    let model = "features A\ninitial s\ns -> t : tau\nt -> s : go [A]";
    let folder =
        Folder::with(&[("m.fam", model), ("s.json", r#"{"tests": [{"id": "t", "trace": ["go"]}]}"#)]);
    for semantics in ["fm", "may", "must"] {
        let answer = folder
            .run(&format!("compare m.fam A !A --suite s.json --json --semantics {semantics}"))
            .expect(1)
            .json();
        let found = &answer["counterexamples"][0];
        assert_eq!(
            (each(&found["steps"], "action"), obstacles(found)),
            (json!(["tau", "go"]), vec!["4: switched off".into()])
        );
    }
}

#[test]
fn a_false_condition_is_named_by_its_conjunct_and_the_values_that_it_reads() {
    let data = "features Big\nvar n : 0..3 = 1\nvar on : bool[3] = false\ninitial s\n";
    let why = |line: &str, action| forbidding(action, &format!("{data}{line}"), "--where !Big");
    assert_eq!(
        why("s -> s : go when n > 0 & on[n] & n > 2", "go"),
        ["5: `on[n]` is false: n=1, on[1]=false"]
    );
    assert_eq!(
        why("s -> s : go when n > (Big ? 0 : 2)", "go"),
        ["5: `n > (Big ? 0 : 2)` is false: n=1, Big=false"]
    );
    assert_eq!(why("s -> s : go(k: 0..2) when k == n", "go(2)"), ["5: `k == n` is false: n=1"]);
    assert_eq!(why("s -> s : go [Big] when n > 2", "go"), ["5: switched off"]);
    assert_eq!(why("s -> s : say(n + 1)!", "say(3)!"), ["5: here that is say(2)!: n=1"]);
}

#[test]
fn a_sender_or_a_listener_that_holds_a_step_up_is_named() {
    let system = |presence: &str, sender: &str, listener: &str| {
        format!(
            "features F\ncomponent Sender [{presence}] {{\ninitial a\na -> b : wait\n{sender} -> a : go!\n}}\n\
             component Listener {{\ninitial a\na -> b : wait\n{listener} -> a : go?\n}}"
        )
    };
    let why = |system: String| forbidding("go!", &system, "--where !F");
    assert_eq!(why(system("true", "a", "b")), ["10: the state is Listener.a"]);
    assert_eq!(why(system("true", "b", "a")), ["5: the state is Sender.a"]);
    assert_eq!(why(system("F", "a", "a")), ["5: the product has no Sender"]);
}

#[test]
fn of_many_states_that_hidden_steps_lead_to_the_nearest_is_explained() {
    let clock = WINDS.replace("ring", "ring!").replace("40", "9");
    for (monitor, why) in [
        ("a -> a : ring? when n < 9", "7: `n < 9` is false: n=9"),
        ("b -> a : ring?\na -> b : arm", "7: the state is Monitor.a"),
    ] {
        let watched = format!("{clock}\ncomponent Monitor {{\ninitial a\n{monitor}\n}}");
        assert_eq!(forbidding("ring!", &watched, "--hide wind"), [why]);
    }
    let unarmed = format!("var armed : bool = false\n{}", clock.replace("n == 9", "n == 5 & armed"));
    assert_eq!(forbidding("ring!", &unarmed, "--hide wind"), ["5: `armed` is false: armed=false"]);
}

#[test]
fn a_hidden_step_that_would_lead_there_is_named() {
    let flat = "features F\ninitial s\ns -> t : tau [F]\nt -> s : go\ns -> u : tau [F]";
    assert_eq!(forbidding("go", flat, "--where !F"), ["3: switched off"]);
    let system = "var n : 0..1 = 0\nhide wake\ncomponent Timer {\ninitial s\ns -> s : wake! when n > 0\n}\n\
                  component Bell {\ninitial asleep\nasleep -> awake : wake?\nawake -> asleep : go!\n}";
    assert_eq!(forbidding("go!", system, ""), ["5: `n > 0` is false: n=0", "10: the state is Bell.asleep"]);
}

#[test]
fn an_overruled_else_and_a_reply_are_explained() {
    let store =
        "var n : 0..1 = 1\ninitial s\ns -> s : read? / value! when n > 0\ns -> s : read? / empty! else";
    let empty = folder("initial s\ns -> t : read?\nt -> s : empty!", store);
    let found = counterexample(&empty, "--relation io-failures");
    assert_eq!(obstacles(&found), ["4: spec.fam:3 applies instead: n=1"]);
    let other = "var n : 0..1 = 1\ninitial s\ns -> t : go when n > 0\ns -> u : go else\nu -> s : stop";
    let found = counterexample(&folder("initial s\ns -> t : go\nt -> s : stop", other), "--relation trace");
    assert_eq!(obstacles(&found), ["5: the state is t", "4: spec.fam:3 applies instead: n=1"]);
}

#[test]
fn for_a_refusal_or_silence_it_is_the_implementation_that_cannot() {
    for (action, relation) in
        [("go", "failures"), ("go", "ready"), ("go", "completed-trace"), ("go!", "ioco")]
    {
        let stuck = format!("var n : 0..1 = 0\ninitial s\ns -> s : {action} when n > 0");
        let found = counterexample(
            &folder(&stuck, &format!("initial s\ns -> s : {action}")),
            &format!("--relation {relation}"),
        );
        assert_eq!(
            (obstacles(&found), &found["sources"][0]["shows"]),
            (vec!["3: `n > 0` is false: n=0".into()], &json!(true))
        );
    }
}

#[test]
#[cfg(unix)]
fn a_failed_test_or_walk_names_the_lines_that_chose_the_reply() {
    let data = "var n : 0..1 = 0\ninitial s\n";
    let replies = "s -> s : put? / ok! when n == 0 do n = 1\ns -> s : put? / full! else";
    let states = "s -> a : put? when n == 0 do n = 1\ns -> b : put? when n == 1\nb -> c : tau\na -> s : ok!\nc -> s : full!";
    let cases = [
        (replies, vec!["m.fam:4: s -> s : put? / full! else (n=1)"]),
        (
            states,
            vec![
                "m.fam:4: s -> b : put? when n == 1 (took put?; n=1)",
                "m.fam:5: b -> c : tau (hidden)",
                "m.fam:7: c -> s : full!",
            ],
        ),
    ];
    for (model, lines) in cases {
        let folder = Folder::with(&[
            ("m.fam", &format!("{data}{model}")),
            ("faulty.fam", "initial s\ns -> t : put?\nt -> s : ok!"),
            ("s.json", r#"{"tests": [{"id": "t", "trace": ["put?", "ok!", "put?", "full!"]}]}"#),
        ]);
        let line = "run m.fam s.json --random 20 --json --junit j.xml -- refam simulate faulty.fam";
        assert_eq!(each(&folder.run(line).expect(1).json()["results"], "source"), json!([lines, lines]));
        assert!(folder.read("j.xml").contains("model:   m.fam:4: "));
    }
}
