//! `refam scenarios`, and use cases and activity diagrams as models.

use serde_json::{Value, json};

use crate::common::{Folder, Output, refam};

/// Each scenario as its steps and, unless all products take it, its condition.
fn paths(output: Output) -> Vec<String> {
    let document = output.expect(0).json();
    let show = |case: &Value| {
        let steps: Vec<_> =
            case["steps"].as_array().unwrap().iter().map(|step| step.as_str().unwrap()).collect();
        format!("{} [{}]", steps.join(", "), case["when"].as_str().unwrap()).replace(" [true]", "")
    };
    document["scenarios"].as_array().unwrap().iter().map(show).collect()
}

fn column(document: &Value, key: &str) -> Value {
    document["scenarios"].as_array().unwrap().iter().map(|case| case[key].clone()).collect()
}

fn fixture(name: &str, options: &[&str]) -> Output {
    refam(&[&["scenarios", &format!("tests/fixtures/scenarios/{name}"), "--json"], options].concat())
}

fn of_text(text: &str, options: &[&str]) -> Output {
    Folder::with(&[("a.txt", text)]).refam(&[&["scenarios", "a.txt"], options].concat())
}

fn drawn(body: &str, options: &[&str]) -> Output {
    of_text(&format!("@startuml\n{body}\n@enduml\n"), &[options, &["--json"]].concat())
}

#[test]
fn plantuml_has_loops_decisions_forks_and_lanes() {
    let listed = paths(fixture("structured.puml", &["--product", "only:Gift,Express"]));
    assert_eq!(listed.len(), 8);
    assert_eq!(listed[0], "scan, beep, scan, crate, bill, rush, mail it [Gift & Express]");
    assert_eq!(listed[7], "scan, wrap, bill, rush, fly [Gift & Express]");
    assert_eq!(paths(fixture("structured.puml", &["--loops", "2"])).len(), 36);
    let script = &fixture("structured.puml", &["--top", "1"]).json()["scenarios"][0]["script"];
    assert_eq!(script[0], json!({"kind": "action", "text": "scan", "actor": "Clerk"}));
    assert_eq!(script[3], json!({"kind": "verification", "text": "crate"}));
    let inspected =
        refam(&["inspect", "tests/fixtures/scenarios/structured.puml", "--json"]).expect(0).json();
    assert_eq!(inspected["diagram"], json!({"kind": "activity", "actions": 8}));
}

#[test]
fn plantumls_older_syntax_has_bars_and_marks() {
    let output = fixture("legacy.puml", &[]);
    assert_eq!(column(&output.json(), "risk"), json!([1.6, 0.32]));
    assert_eq!(paths(output), ["Take order, Pack, Bill", "Take order, Say sorry, Take order, Pack, Bill"]);
}

#[test]
fn a_range_yields_its_boundaries_and_invalid_data_takes_its_own_branch() {
    let document = fixture("flowchart.mmd", &["--product", "Card"]).expect(0).json();
    let cases = document["scenarios"].as_array().unwrap();
    let seen: Value =
        cases.iter().map(|case| json!([case["script"][0]["data"]["value"], case["steps"][1]])).collect();
    let (paid, refused) = ("Pay \"now\"", "Turned away");
    assert_eq!(seen, json!([["18", paid], ["65", paid], ["17", refused], ["66", refused], ["abc", refused]]));
}

#[test]
fn a_fork_gives_one_interleaving_unless_all_are_asked_for() {
    assert_eq!(
        paths(fixture("activity.uml", &[])),
        ["Pack, Print a card, Send [Gift]", "Pack, Send [!Gift]"]
    );
    assert_eq!(paths(fixture("activity.uml", &["--interleave"]))[1], "Print a card, Pack, Send [Gift]");
}

#[test]
fn enterprise_architects_scenarios_branch_and_rejoin() {
    let output = fixture("scenarios.xmi", &[]);
    let document = output.json();
    assert_eq!(column(&document, "outcome"), json!(["success", "success", "failure", "failure"]));
    let first = &document["scenarios"][0];
    assert_eq!((&first["subsystem"], &first["preconditions"]), (&json!(["Cash"]), &json!(["A card is in"])));
    assert_eq!(first["script"][0]["actor"], "Client");
    assert_eq!(paths(output)[1], "Type the PIN, Check it, Ask again, Type the PIN, Check it, Pay out");
}

#[test]
fn variation_points_say_what_each_product_does() {
    let listed = paths(fixture("board-games.txt", &["--diagram", "Move a piece"]));
    assert_eq!(listed.len(), 3);
    assert!(
        listed[0]
            .ends_with("by the kind of piece, The game takes a piece, The piece leaves the board [Chess]")
    );
    assert_eq!(listed[2], "The player asks for a move, The game checks it: by the dice [Trivial]");
    assert_eq!(paths(fixture("board-games.txt", &["--product", "Trivial"])).len(), 1);
}

#[test]
fn a_folder_is_subsystems_whose_use_cases_include_and_extend_each_other() {
    let document = refam(&["scenarios", "models/shop", "--json", "--deny", "warnings"]).expect(0).json();
    let rows = document["requirements"].as_array().unwrap();
    let matrix: Value = rows
        .iter()
        .map(|row| json!([row["id"], row["subsystem"][0], row["scenarios"].as_array().unwrap().len()]))
        .collect();
    assert_eq!(
        matrix,
        json!([
            ["UC-1", "accounts", 4],
            ["UC-2", "orders", 38],
            ["UC-3", "orders", 1],
            ["UC-4", "orders", 5]
        ])
    );
    // No one order serves every product with coupons, but one serves all without a card.
    for (at, when, is_contained) in [(42, "Coupons", false), (47, "!Card", true)] {
        let case = &document["scenarios"][at];
        assert_eq!((&case["when"], case["contained_in"].is_string()), (&json!(when), is_contained));
    }
    assert!(
        column(&document, "requirements")
            .as_array()
            .unwrap()
            .contains(&json!(["UC-2", "UC-1", "UC-3", "UC-4"]))
    );
}

#[test]
fn requirements_are_a_model_that_their_suite_fits() {
    let (folder, shop) = (Folder::with(&[]), concat!(env!("CARGO_MANIFEST_DIR"), "/models/shop"));
    folder.refam(&["scenarios", shop, "--to", "suite", "-o", "suite.json"]).expect(0);
    let coverage = folder.refam(&["coverage", shop, "suite.json", "--json", "--deny", "warnings"]).json();
    assert!(coverage["covered"].as_u64().unwrap() > 0);
    let plan = folder.refam(&["plan", shop, "suite.json", "--allow-gaps", "--json"]).expect(0).json();
    assert_eq!(plan["unrunnable"], json!([]));
    let diagram =
        "@startuml\n' refam: features Tea\nstart\n:pay;\nif (Tea) then\n:tea;\nendif\nstop\n@enduml";
    let folder = Folder::with(&[("a.puml", diagram), ("b.fam", "# Use case: pay\ninitial a\na -> b : pay")]);
    let verdict = folder.refam(&["check", "a.puml", "b.fam", "--json"]).expect(1).json();
    assert_eq!(verdict["failing_when"], "Tea");
}

#[test]
fn a_faulty_flow_gets_its_scenarios_and_a_warning() {
    for (body, path, warning) in [
        ("start\n:a;", "a", "has no end node"),
        ("start\nwhile (true)\n:a;\nendwhile\nstop", "a, a", "a.txt:3: this loop is endless"),
        ("start\n:a;\nstop\n:b;", "a", "a.txt:5: the step `b` is unreachable"),
        ("' refam: features A\nstart\n:a;\n-> [A];\nstop", "a [A]", "has no exit when !A"),
        ("start\n:a {valid x=1 (p=0.5)};\nstop", "a", "add up to 0.5"),
    ] {
        let output = drawn(body, &[]);
        assert!(output.stderr.contains(warning), "{output:?}");
        assert_eq!(paths(output), [path]);
    }
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    let case =
        |rest: &str| of_text(&format!("Features: Card\nUse case: Pay\nMain flow:\n1. Pay\n{rest}"), &[]);
    for (output, message) in [
        (drawn("start\nstop", &[]), "is empty"),
        (drawn("start\n:a {p=2};", &[]), "a.txt:3: `2` is no probability"),
        (drawn("start\nwhile (x)\nendif", &[]), "a.txt:4: this line belongs to no `if`"),
        (drawn("start\n:a;\nteleport", &[]), "a.txt:4: `teleport` is not understood"),
        (drawn(&"if (a) then\n".repeat(1001), &[]), "nested more than"),
        (case("2. Sign [Crad]"), "did you mean `Card`?"),
        (case("Alternatives:\n7a. Late\n7a1. Wait"), "a.txt:6: `Pay` has no step 7"),
        (case("Preconditons: x"), "a.txt:5: `Preconditons` is no field"),
        (case("Weight: 12"), "a.txt:5: `12` is no weight"),
    ] {
        assert!(output.stderr.contains(message), "{output:?}");
        output.expect(2);
    }
}

#[test]
fn too_many_paths_are_a_limit_that_top_and_strength_get_past() {
    let decisions =
        (0..40).map(|n| format!("if (q{n}) then\n:a{n} {{cost=2}};\nelse\n:b{n} {{cost=1}};\nendif\n"));
    let body = format!("start\n{}stop", decisions.collect::<String>());
    let refused = drawn(&body, &[]).expect(3);
    assert_eq!(refused.json()["limit"]["name"], "max-scenarios");
    assert!(refused.stderr.contains("--top") && refused.stderr.contains("--strength"));
    let top = drawn(&body, &["--top", "2"]).expect(0).json();
    assert_eq!((&top["path_count"], &top["total_risk"]), (&json!("1099511627776"), &json!(60.0)));
    assert_eq!(
        (column(&top, "cost"), &top["scenarios"][1]["steps"][39]),
        (json!([80.0, 79.0]), &json!("b39"))
    );
    assert!((8..20).contains(&paths(drawn(&body, &["--strength", "2"])).len()));
}

#[test]
fn users_text_stays_text_in_every_form() {
    let text = "Use case: Sum\nMain flow:\n1. =1+1 | <b> & \"c\"";
    let written = |form| of_text(text, &["--to", form]).expect(0).stdout;
    assert!(written("csv").contains("\"'=1+1 | <b> & \"\"c\"\"\""));
    assert!(written("markdown").contains("=1+1 \\| &lt;b&gt; &amp; \"c\""));
    assert!(written("agape").contains("itemName=\"=1+1 | &lt;b&gt; &amp; &quot;c&quot;\""));
    assert!(written("gherkin").contains("    Then =1+1 | <b> & \"c\"\n"));
}

#[test]
fn a_use_case_as_windows_saves_it_reads_the_same() {
    let clean = include_str!("../../models/shop/accounts/sign-in.txt");
    let saved =
        format!("\u{feff}\r\n{}", clean.replace('\n', " \r\n\r\n").replace("Main flow", "\tMAIN\u{a0}FLOW"));
    assert_eq!(of_text(&saved, &[]).expect(0).stdout, of_text(clean, &[]).expect(0).stdout);
}

#[test]
fn a_use_case_in_markdown_may_have_prose_and_number_each_step_1() {
    let text = "# Library\nWhat the desk does.\n\n## Use case: Borrow\nA member takes a book.\nIt is common.\n\
                ### Main flow\n1. Scan\n1. Check\n1. Lend\n### Exceptions\n**3a. It is reserved**\n1. Refuse\n1. Log\n";
    assert_eq!(paths(of_text(text, &["--json"])), ["Scan, Check, Lend", "Scan, Check, Refuse, Log"]);
    assert!(of_text(text, &["--to", "markdown"]).stdout.contains("A member takes a book. It is common."));
    let headless = of_text("Use case: Borrow\nSteps follow.\n1. Scan", &[]).expect(2);
    assert!(headless.stderr.contains("a.txt:3: `1. Scan` belongs to no field"), "{headless:?}");
}

#[test]
fn a_scope_in_words_is_the_system_unless_it_names_a_feature() {
    let scoped = |scope| {
        of_text(&format!("Features: Card\nUse case: Buy\nScope: {scope}\nMain flow:\n1. Pay"), &["--json"])
    };
    let output = scoped("Finance package (PAF)");
    assert!(output.stderr.contains("a.txt:3: `Finance package (PAF)` is no condition"), "{output:?}");
    assert_eq!(paths(output), ["Pay"]);
    scoped("shops with Card").expect(2);
}

#[test]
fn a_choice_with_no_label_is_part_of_a_scenarios_name() {
    let body = "start\nif (Due?) then (yes)\nsplit\n:Mail;\nsplit again\n:Call;\nend split\nendif\nstop";
    let names = column(&drawn(body, &[]).json(), "name");
    assert_eq!(names, json!(["Due? yes, to Mail", "Due? yes, to Call", "Due? no"]));
}

#[test]
fn paths_that_are_too_costly_to_add_up_are_still_counted_against_the_limit() {
    let steps: String = (0..200).map(|n| format!(":s{n} {{when F{n}}};\n")).collect();
    let refused = drawn(&format!("start\n{steps}stop"), &["--max-scenarios", "1000"]).expect(3);
    assert_eq!(refused.json()["limit"]["name"], "max-scenarios");
}
