//! Which labels are one action, and which actions a name in an option means.

use crate::common::Folder;

fn aut(labels: &[&str]) -> String {
    let step = |(at, label)| format!("({at},\"{label}\",{})\n", (at + 1) % labels.len());
    format!("des (0,{0},{0})\n{1}", labels.len(), String::from_iter(labels.iter().enumerate().map(step)))
}

fn are_one_action(first: &str, second: &str) -> bool {
    let folder = Folder::with(&[("a.aut", &aut(&[first])), ("b.aut", &aut(&[second]))]);
    folder.run("check a.aut b.aut --relation bisimulation").status == 0
}

#[test]
fn blanks_between_arguments_mean_nothing() {
    let fam = "var x : bool = true\ninitial s\ns -> s : c(1, x)";
    let folder = Folder::with(&[("blanks.aut", &aut(&["c(1, true)"])), ("blanks.fam", fam)]);
    folder.run("check blanks.aut blanks.fam --relation bisimulation").expect(0);
    assert!(are_one_action("c( f([1, 2]) , 3 )!", "!c(f([1,2]),3)"));
    assert!(are_one_action("c(1, 3)|c(1,2)", "c(1,3)|c(1, 2)"));
    assert!(are_one_action("C  !1 !TRUE", "C !1!TRUE"));
    assert!(!are_one_action("say(a b)", "say(ab)"));
    assert!(!are_one_action("say('a, b')", "say('a,b')"));
    assert!(!are_one_action("yes, please", "yes,please"));
}

#[test]
fn a_stored_test_keeps_its_id_whatever_the_blanks() {
    let folder = Folder::with(&[("m.aut", &aut(&["c(1, true)"]))]);
    folder.run("tests m.aut --cover transitions -o suite.json").expect(0);
    let suite = folder.read("suite.json");
    assert!(suite.contains("t-538edcfd"), "{suite}");
    folder.write("m.aut", &aut(&["c(1,true)"]));
    folder.run("tests m.aut --cover transitions -o suite.json --deny warnings").expect(0);
    assert_eq!(folder.read("suite.json"), suite);
}

#[test]
fn a_gate_names_its_actions_with_all_their_offers() {
    let folder = Folder::with(&[
        ("spec.aut", &aut(&["PUT !1", "GET !1"])),
        ("wrong.aut", &aut(&["PUT !1", "SYNC !1 !TRUE", "GET !2"])),
        ("right.aut", &aut(&["PUT !1", "SYNC !'a|b' !TRUE", "GET !1"])),
    ]);
    for option in ["--only PUT,GET", "--hide SYNC"] {
        folder.run(&format!("check wrong.aut spec.aut {option}")).expect(1);
        folder.run(&format!("check right.aut spec.aut {option}")).expect(0);
    }
    folder.refam(&["check", "wrong.aut", "spec.aut", "--hide", "SYNC,GET !1,GET !2"]).expect(0);
}

#[test]
fn a_name_that_matches_nothing_is_an_error() {
    let model = |output| format!("initial idle\nidle -> paid : coin?\npaid -> idle : {output}!");
    let folder = Folder::with(&[("bad.fam", &model("poison")), ("spec.fam", &model("tea"))]);
    folder.run("check bad.fam spec.fam --only coin,tea,poison").expect(1);
    for (options, message) in [
        ("--only Coin,Tea", "--only: there is no action `Coin`\n  help: did you mean `coin`?"),
        ("--only coin,tee", "did you mean `tea`?"),
        ("--hide tea?", "did you mean `tea!`?"),
        ("--hide refund", "the actions are coin, poison, tea"),
        ("--only=", "no action is named"),
        ("--diagram 2", "--diagram: no diagram was read"),
        ("--lifeline Game", "--lifeline: no sequence diagram was read"),
        ("--initial idle --initial idle --initial idle", "more often than there are models"),
    ] {
        let stderr = folder.run(&format!("check bad.fam spec.fam {options}")).expect(2).stderr;
        assert!(stderr.contains(message), "{stderr}");
    }
}

#[test]
fn an_action_that_is_written_but_never_occurs_may_be_named() {
    let folder = Folder::with(&[
        ("m.mmd", "stateDiagram-v2\n[*] --> A\nA --> A : go\nB --> A : back"),
        ("m.fam", "initial s\ns -> s : go\nt -> s : back\ns -> s : old\nrename old as new"),
    ]);
    folder.run("inspect m.mmd --hide back").expect(0);
    folder.run("inspect m.fam --hide back,new").expect(0);
    folder.run("inspect m.fam --only old").expect(2);
}

#[test]
fn only_must_leave_a_visible_action() {
    let folder = Folder::with(&[("a.aut", &aut(&["a", "tau"])), ("b.aut", &aut(&["b", "tau"]))]);
    assert!(folder.run("check a.aut b.aut --only tau").expect(2).stderr.contains("nothing would be left"));
    folder.run("check a.aut a.aut --only a,tau").expect(0);
}

/// A machine that serves what was picked, beside a counter that makes it too large to explore.
fn large_machine(drinks: &str) -> String {
    format!(
        "type Drink = {{{drinks}}} \n var picked : Drink = water \n var n : 0..100000000 = 0 \n initial s
        s -> t : pick(drink: Drink)? do picked = drink
        t -> s : serve(picked, n)!
        s -> s : tick? do n = min(n + 1, 100000000)"
    )
}

#[test]
fn a_slip_in_an_argument_that_depends_on_a_variable_is_noticed() {
    let suite = r#"{"format": 1, "tests": [{"id": "t", "trace": ["pick(tea)?", "serve(Tea,0)!"]}]}"#;
    let folder = Folder::with(&[("m.fam", &large_machine("water, tea")), ("s.json", suite)]);
    let refused = folder.run("check m.fam m.fam --suite s.json").expect(2);
    assert!(refused.stderr.contains("did you mean `serve(tea,0)!`?"), "{refused:?}");
    for name in ["serve(Tea,0)", "serve(tea,-1)", "serve(tea,x)", "serve(tea)", "serve(tea,0,0)"] {
        folder.refam(&["export", "m.fam", "--to", "dimacs", "--hide", name]).expect(2);
    }
    folder.refam(&["export", "m.fam", "--to", "dimacs", "--hide", "serve(tea, 70000)"]).expect(0);
}

#[test]
fn the_letter_case_of_arguments_counts_in_models_of_any_size() {
    let flat = "initial s \n s -> s : \"serve(Tea,7)!\"";
    let (lower, upper) = (large_machine("water, tea"), large_machine("water, Tea"));
    let folder = Folder::with(&[("lower.fam", &lower), ("upper.fam", &upper), ("flat.fam", flat)]);
    for implementation in ["upper.fam", "flat.fam"] {
        let output =
            folder.run(&format!("check {implementation} lower.fam --relation ioco --max-states 1000"));
        assert!(output.expect(2).stderr.contains("differ only in letter case"));
    }
}
