//! `check`, `compare` and `order`, as users run them.

mod false_passes;
mod large;

use serde_json::json;

use crate::common::{Folder, refam};

fn example(name: &str) -> String {
    format!("models/{}/{name}.fam", if name.starts_with("lts") { "slides" } else { "relations" })
}

#[test]
fn the_slides_systems_stand_where_the_table_says() {
    let table = [
        ("lts1", "lts2", "trace completed-trace simulation"),
        ("lts1", "lts3", "trace completed-trace failures simulation"),
        ("lts2", "lts1", "trace completed-trace failures failure-trace"),
        (
            "lts2",
            "lts3",
            "trace completed-trace failures ready failure-trace ready-trace simulation ready-simulation",
        ),
        ("lts3", "lts1", "trace"),
        ("lts3", "lts2", "trace simulation"),
    ];
    for (own, other, holding) in table {
        let check =
            |relation| refam(&["check", &example(own), &example(other), "--json", "--relation", relation]);
        let all = check("all").expect(1).json();
        assert_eq!(all["relations"].as_array().unwrap().len(), 9);
        for verdict in all["relations"].as_array().unwrap() {
            let relation = verdict["relation"].as_str().unwrap();
            let holds = holding.split(' ').any(|name| name == relation);
            assert_eq!(verdict["holds"], holds, "{own} {other} {relation}");
            check(relation).expect(i32::from(!holds));
        }
    }
}

#[test]
fn each_example_of_the_manual_shows_its_distinction() {
    let manual = include_str!("../../docs/relations.md");
    let section = manual.split("\n## ").find(|section| section.starts_with("One example")).unwrap();
    let rows: Vec<_> = section.lines().filter(|line| line.starts_with("| `")).collect();
    assert!(rows.len() > 10);
    for row in rows {
        let cells: Vec<_> = row.split(" | ").map(|cell| cell.split('`').nth(1).unwrap()).collect();
        for (relation, status) in [(cells[2], 0), (cells[3], 1)] {
            refam(&["check", &example(cells[0]), &example(cells[1]), "--relation", relation]).expect(status);
        }
    }
}

#[test]
fn the_vending_machines_are_equivalent_but_for_the_fault() {
    let check = |own| refam(&["check", own, "models/vending.fam", "--equivalence", "--json"]);
    let found = check("models/vending-impl.fam").expect(0).json();
    assert_eq!(
        [&found["relation"], &found["product_count"], &found["failing_when"]],
        ["failures", "21", "false"]
    );
    assert_eq!(check("models/vending-faulty.fam").expect(1).json()["failing_count"], "3");
}

#[test]
fn the_default_relation_follows_the_actions() {
    for (own, other, relation) in [
        ("swallows", "serves", "io-failures"),
        ("decides", "lts2", "weak-failures"),
        ("lts1", "lts2", "failures"),
    ] {
        assert_eq!(
            refam(&["check", &example(own), &example(other), "--json"]).expect(1).json()["relation"],
            relation
        );
    }
}

#[test]
fn a_strong_relation_on_tau_and_a_refused_input_get_warnings() {
    let (decides, serves) = (example("decides"), example("serves"));
    assert!(
        refam(&["check", &decides, &decides, "--relation", "trace"]).expect(0).stderr.contains("weak-trace")
    );
    let ioco =
        |options: &[&str]| refam(&[&["check", &serves, &serves, "--relation", "ioco"], options].concat());
    assert!(ioco(&[]).expect(0).stderr.contains("not input-enabled"));
    assert!(ioco(&["--deny", "warnings"]).expect(2).stdout.is_empty());
}

#[test]
fn a_product_without_a_counterpart_fails_with_no_trace() {
    let folder = Folder::with(&[
        ("wide.fam", "features A, B\ninitial s\ns -> s : a [A]\n"),
        ("narrow.fam", "features A, B\nconstraint A | B\ninitial s\ns -> s : a [A]\n"),
    ]);
    let found = folder.refam(&["check", "wide.fam", "narrow.fam", "--json"]).expect(1).json();
    assert_eq!(
        [&found["failing_when"], &found["counterexamples"][0]["reason"]],
        ["!A & !B", "feature-model"]
    );
    assert!(found["counterexamples"][0].get("trace").is_none());
    assert!(folder.refam(&["check", "narrow.fam", "wide.fam"]).expect(0).stdout.contains("lacks 1 product"));
    folder.refam(&["check", "narrow.fam", "wide.fam", "--equivalence"]).expect(1);
}

#[test]
fn a_limit_or_an_empty_scope_gives_no_verdict() {
    let check = |options: &[&str]| {
        refam(&[&["check", "models/vending-impl.fam", "models/vending.fam", "--json"], options].concat())
    };
    let found = check(&["--max-states", "2"]).expect(3).json();
    assert_eq!(
        [&found["holds"], &found["limit"]["name"], &found["relation"]],
        [&json!(null), &json!("max-states"), &json!("failures")]
    );
    assert!(check(&["--where", "Free & Coin"]).expect(2).stderr.contains("vending-impl.fam:4"));
    let order = refam(&["order", "models/vending.fam", "--max-classes", "3"]).expect(3);
    assert!(order.stderr.contains("--max-classes") && order.stdout.is_empty());
}

#[test]
fn the_answer_is_the_same_on_any_number_of_threads() {
    let features = Vec::from_iter((0..12).map(|at| format!("F{at}"))).join(", ");
    let step = |at: usize| {
        format!("s{} -> s{} : a{} [F{} | !F{}]\n", at % 40, at * 7 % 41, at % 3, at % 12, at * 5 % 11)
    };
    let family = |steps: usize| {
        format!("features {features}\ninitial s0\n{}", String::from_iter((0..steps).map(step)))
    };
    let folder = Folder::with(&[("more.fam", &family(100)), ("fewer.fam", &family(97))]);
    let check = |threads| {
        folder.refam(&["check", "more.fam", "fewer.fam", "--json", "--threads", threads]).expect(1).stdout
    };
    assert_eq!(check("1"), check("3"));
}

#[test]
fn partial_configurations_refuse_a_relation_that_needs_products() {
    let compare = |left, right| {
        refam(&["compare", "models/slides/featured.fam", left, right, "--relation", "simulation"])
    };
    assert!(compare("f2", "f3").expect(2).stderr.contains("needs single products"));
    compare("only:f3", "only:f2,f3").expect(0);
}

#[test]
fn the_order_comes_as_json_and_as_dot() {
    let order =
        |option| refam(&["order", "models/slides/featured.fam", "--relation", "failures", option]).expect(0);
    let found = order("--json").json();
    assert_eq!((found["classes"].as_array().unwrap().len(), &found["edges"]), (3, &json!([[1, 2], [2, 0]])));
    assert!(order("--to=dot").stdout.contains("  1 -> 2;\n  2 -> 0;\n"));
}

#[test]
fn compare_places_two_configurations_in_the_hierarchy() {
    let model =
        "features Late \n initial s \n s -> b : a [!Late] \n s -> c : a [!Late] \n b -> e : b \n c -> e : c
        s -> t : a [Late] \n t -> e : b \n t -> e : c";
    let folder = Folder::with(&[("m.fam", model)]);
    let place = |left, right| folder.refam(&["compare", "m.fam", left, right, "--relation", "all", "--json"]);
    let answer = place("!Late", "Late").expect(1).json();
    assert_eq!(answer["strongest"], json!(["completed-trace", "simulation"]));
    assert_eq!(answer["weakest_failing"], json!(["failures"]));
    assert_eq!(answer["counterexamples"].as_array().unwrap().len(), 1);
    assert_eq!(place("Late", "true").expect(0).json()["strongest"], json!(["ready"]));
}

#[test]
fn a_long_row_of_optional_steps_is_checked_and_inspected() {
    let mut model = String::from("initial s0 \n s150 -> s0 : end \n");
    for (at, next) in (0..150).zip(1..) {
        model += &format!("features F{at} \n");
        model += &format!(
            "s{at} -> t{at} : a{at} [F{at}] \n t{at} -> s{next} : b \n s{at} -> s{next} : skip [!F{at}] \n"
        );
    }
    let faulty = format!("{model} t140 -> trap : bad [F3 & !F149] \n trap -> s0 : b [F5]");
    let folder = Folder::with(&[("spec.fam", &model), ("impl.fam", &faulty)]);
    let answer = folder.refam(&["check", "impl.fam", "spec.fam", "--json"]).expect(1).json();
    assert_eq!(answer["failing_when"], "F3 & F140 & !F149");
    let answer = folder.refam(&["inspect", "impl.fam", "--json"]).expect(0).json();
    assert_eq!(answer["hidden_deadlocks"][0]["when"], "F3 & !F5 & F140 & !F149");
}

#[test]
fn a_long_silent_run_is_checked_for_divergence_and_shown_in_short() {
    let mut model = String::from("features A, B \n initial s0 \n s20000 -> s0 : done [B] \n");
    model.extend((0..20_000).map(|at| format!("s{at} -> s{} : tau [A] \n", at + 1)));
    let folder =
        Folder::with(&[("spec.fam", &model), ("impl.fam", &format!("{model} s20000 -> s20000 : tau [!B]"))]);
    let check = ["check", "impl.fam", "spec.fam", "--relation", "failures-divergences", "--json"];
    assert_eq!(folder.refam(&check).expect(1).json()["failing_when"], "A & !B");
    let report = folder.refam(&["inspect", "spec.fam"]).expect(0).stdout;
    assert!(report.contains("after (19,960 earlier steps) tau tau"), "{report}");
}
