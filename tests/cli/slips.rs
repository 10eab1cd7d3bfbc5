//! The likely slips that `inspect` finds.

use serde_json::json;

use crate::common::{Folder, refam};

const SLIPS: &str = include_str!("../fixtures/slips.fam");
const NONE: [&str; 0] = [];

/// Each slip's line and name, and what was meant.
#[track_caller]
fn slips(text: &str) -> Vec<String> {
    let found = Folder::with(&[("m.fam", text)]).run("inspect m.fam --json").expect(0).json();
    let show = |slip: &serde_json::Value| {
        let meant = slip["meant"].as_str().map(|meant| format!(" for {meant}")).unwrap_or_default();
        format!("{}: {}{meant}", slip["line"], slip["name"].as_str().unwrap())
    };
    found["slips"].as_array().unwrap().iter().map(show).collect()
}

/// Two components with one state. The first line of `second` is line 7.
fn two(first: &str, second: &str) -> String {
    format!(
        "component A {{\ninitial s\ns -> s : {first}\n}}\ncomponent B {{\ninitial s\ns -> s : {second}\n}}\n"
    )
}

#[test]
fn slips_are_warnings_too_even_if_a_limit_is_reached() {
    let folder = Folder::with(&[("m.fam", SLIPS)]);
    let found = folder.run("inspect m.fam --json").expect(0).json();
    let expected = json!({
        "file": "m.fam", "line": 10, "kind": "misspelt-action", "meant": "alert", "name": "alret",
        "message": "`Buzzer` listens to `alret`, which no other component has",
        "suggestion": "did you mean `alert`, which `Door` sends at m.fam:5?",
    });
    assert_eq!((&found["slips"][0]["kind"], &found["slips"][1]), (&json!("unread-variable"), &expected));
    assert_eq!(found["warnings"].as_array().unwrap().len(), 2);
    let cut_short = folder.run("inspect m.fam --json --max-states 2").expect(3).json();
    assert_eq!(cut_short["warnings"], found["warnings"]);
    assert!(folder.run("inspect m.fam --deny warnings").expect(2).stderr.contains("`alret`"));
    folder.run("check m.fam m.fam --deny warnings").expect(0);
}

#[test]
fn a_misspelt_action_needs_a_sole_listener_and_another_who_has_the_name() {
    assert_eq!(slips(&two("alert!", "alerts?")), ["7: alerts for alert"]);
    assert_eq!(slips(&two("alert!", "Alert")), ["7: Alert for alert"]);
    assert_eq!(slips(&(two("alert!", "alrt?") + "rename alert as siren")), ["7: alrt for alert"]);
    assert_eq!(slips(&two("alert!", "alret!")), NONE);
    assert_eq!(slips(&two("alert!\ns -> s : alret!", "alret?")), NONE);
    assert_eq!(slips(&two("tick", "alert?\ns -> s : alret?")), NONE);
    assert_eq!(slips(&two("open1!", "open2?")), NONE);
}

#[test]
fn two_actions_that_only_listeners_have_are_one_slip() {
    assert_eq!(slips(&two("alert?", "alret?")), ["7: alret for alert"]);
}

#[test]
fn what_the_components_do_with_the_names_counts() {
    assert_eq!(slips(&two("alert!", "alert?\ns -> s : alerts?")), NONE);
    assert_eq!(slips(&two("alert!", "alert?\ns -> s : alret?")), ["8: alret for alert"]);
    assert_eq!(slips(&two("closed!", "close?")), NONE);
    assert_eq!(slips(&(two("closed!", "close?") + "hide closed")), ["7: close for closed"]);
}

#[test]
fn the_instances_of_a_component_make_one_slip() {
    let text = "component Door(i) {\nvar n : bool = false\ninitial s\ns -> s : rset?\ns -> s : opne{i}?\n}\n\
                instance Door(1..3)\ninitial m\nm -> m : reset!\nm -> m : open1!\nm -> m : open2!";
    assert_eq!(slips(text), ["2: Door(1).n", "4: rset for reset", "5: opne2 for open2"]);
}

#[test]
fn a_variable_is_unread_unless_more_than_its_own_updates_read_it() {
    let with = |line: &str| {
        slips(&format!(
            "var n : 0..1 = 0\nvar a : bool[2] = false\nvar q : queue(2) of 0..1\ninitial s\ns -> s : {line}"
        ))
    };
    assert_eq!(with("go do n = 1 - n, a[0] = !a[1], clear(q), push(q, len(q))"), ["1: n", "2: a", "3: q"]);
    assert_eq!(with("go(len(q)) do a[n] = true"), ["2: a"]);
    assert_eq!(with("get? / got(n)! when a[0]"), ["3: q"]);
    assert_eq!(with("go when false & a[n] & len(q) > 0"), NONE);
    assert_eq!(
        slips(
            "component A {\nvar on : bool = true\ninitial s\ns -> s : a\n}\ninitial m\nm -> m : b when A.on"
        ),
        NONE
    );
}

#[test]
fn the_models_that_come_with_refam_have_none() {
    for model in
        ["models/body-comfort/car.fam", "models/lift.fam", "models/window.fam", "examples/sqlite/sqlite.fam"]
    {
        let found = refam(&["inspect", model, "--json", "--max-states", "1"]).json();
        assert_eq!(found["warnings"], json!([]), "{model}");
    }
}
