//! Stored results: reuse, kills, sharing, damage, imports, shards and the release gate.

pub mod gate;
mod junit;
mod partial;
mod walks;

use crate::common::{Folder, Output, words};
use crate::run::{ACCEPT, DRINKS, REFUSE, SUITE, await_line, counts, drinks, spawn};

/// Two products that differ in a feature which no guard names. `blue` may reuse two of three tests.
pub fn planned() -> Folder {
    let folder = drinks();
    folder.write("p.csv", "name,Tea,Free,Blue\nplain,0,0,0\nblue,0,0,1\n");
    folder.run("plan m.fam s.json --products p.csv --reuse footprint --allow-gaps -o plan.json").expect(0);
    folder
}

/// Runs the plan on a system that does `on_soda`.
pub fn run(folder: &Folder, options: &str, on_soda: &str) -> Output {
    let file = if options.contains("--results") { "" } else { "--results r" };
    let line = format!("run m.fam s.json --plan plan.json {file} {options} --json -- sh adapter.sh");
    folder.refam(&words(&line, &[on_soda]))
}

pub fn gate(folder: &Folder, file: &str, build: &str) -> Output {
    folder.run(&format!("results show {file} --plan plan.json --build {build} --json"))
}

#[test]
fn a_test_is_skipped_only_on_a_real_pass_of_the_same_build() {
    let folder = planned();
    assert_eq!(counts(&run(&folder, "--product blue --build alone", ACCEPT).expect(0)), [3, 0, 0, 0, 0, 0]);
    gate(&folder, "r", "alone").expect(3);

    folder.run("run m.fam s.json --plan plan.json --results r --build v1 -- refam simulate m.fam").expect(0);
    assert!(gate(&folder, "r", "v1").expect(3).stderr.contains("`simulate` do not count"));
    assert_eq!(counts(&run(&folder, "--product blue --build v1", ACCEPT)), [3, 0, 0, 0, 0, 0]);

    run(&folder, "--product plain --build v2", ACCEPT).expect(0);
    assert_eq!(counts(&run(&folder, "--product blue --build v3", ACCEPT)), [3, 0, 0, 0, 0, 0]);
    let reused = run(&folder, "--product only:Blue --build v2", "exit 1").expect(0);
    assert_eq!(counts(&reused), [1, 0, 0, 0, 2, 0]);
    assert_eq!(reused.json()["results"][0]["from"], "plain");
    assert_eq!(counts(&gate(&folder, "r", "v2").expect(0)), [4, 0, 0, 0, 2, 0]);
    folder.run("results show r --plan plan.json").expect(2);

    let account = folder.run("results show r --build v2 --test soda --product blue").expect(0).stdout;
    let parts =
        ["it passed on plain", "sh adapter.sh", "footprint:  Free", "differs in: Blue", "hypothesis: While"];
    assert!(parts.iter().all(|part| account.contains(part)), "{account}");
}

#[test]
fn a_failure_anywhere_ends_reuse_and_is_set_against_the_pass() {
    let folder = planned();
    run(&folder, "--product plain --build v", ACCEPT).expect(0);
    let line = "run m.fam s.json --products p.csv --product blue --results r --build v -- sh adapter.sh";
    let failed = folder.refam(&words(line, &[REFUSE])).expect(1);
    assert!(failed.stdout.contains("soda refutes the hypothesis: it passed on plain and failed on blue"));
    let again = run(&folder, "--product blue --build v", ACCEPT);
    assert_eq!(counts(&again), [2, 0, 0, 0, 1, 0]);
    assert_eq!(again.json()["conflicts"][0]["flaky"], true);
    gate(&folder, "r", "v").expect(1);
}

#[test]
fn a_plan_whose_inputs_have_changed_is_bad_input() {
    let changes = [
        ("m.fam", DRINKS.replace("[Tea]", "[Blue]")),
        ("s.json", SUITE.replace(r#""start", "soda""#, r#""start""#)),
    ];
    for (name, text) in changes.into_iter().chain([("p.csv", "name,Tea,Free,Blue\nplain,1,0,0\n".into())]) {
        let folder = planned();
        folder.write(name, &text);
        let output = run(&folder, "--products p.csv --product plain --build v", ACCEPT).expect(2);
        assert!(output.stderr.contains("has changed since the plan was made"), "{output:?}");
    }
    let folder = planned();
    folder.write("impl.fam", DRINKS);
    folder
        .run("plan m.fam s.json --products p.csv --reuse impl --impl impl.fam --allow-gaps -o plan.json")
        .expect(0);
    run(&folder, "--build v", ACCEPT).expect(0);
    folder.write("impl.fam", &DRINKS.replace("soda", "soda [!Blue]"));
    assert!(run(&folder, "--build v", ACCEPT).expect(2).stderr.contains("impl.fam has changed"));
}

#[test]
fn a_kill_loses_nothing_finished_and_resume_keeps_the_failure() {
    let folder = drinks();
    folder.write("s.json", &SUITE.replace(r#""start", "soda""#, r#""pay", "soda", "pay""#));
    let line = "run m.fam s.json --product only: --results r --build v --resume --json -- sh adapter.sh";
    let second_hangs =
        format!("if [ -e once ]; then echo > waiting; read -r _; else echo > once; {REFUSE}; fi");
    let mut first = spawn(&folder, &words(line, &[&second_hangs]));
    await_line(&folder, "waiting");
    first.kill().and_then(|()| first.wait()).unwrap();
    assert_eq!(counts(&folder.run("results show r --json")), [1, 1, 0, 0, 0, 0]);
    let resumed = folder.refam(&words(line, &[ACCEPT])).expect(1);
    assert_eq!(counts(&resumed), [3, 1, 0, 0, 0, 0]);
    assert_eq!(resumed.stdout.matches("\"resumed\": true").count(), 2);
}

#[test]
fn runs_that_share_a_file_lose_no_result() {
    let folder = drinks();
    let tests = (1..=100)
        .map(|n| serde_json::json!({"id": format!("t{n}"), "trace": vec![["pay", "soda"]; n].concat()}));
    folder.write("s.json", &serde_json::json!({"tests": Vec::from_iter(tests)}).to_string());
    let runs = ["only:", "only:Tea", "only:Blue"].map(|product| {
        let line =
            format!("run m.fam s.json --product {product} --results r --build v -- refam simulate m.fam");
        spawn(&folder, &words(&line, &[]))
    });
    runs.into_iter().for_each(|run| assert!(run.wait_with_output().unwrap().status.success()));
    assert_eq!(counts(&folder.run("results show r --simulated --json").expect(0)), [300, 0, 0, 0, 0, 0]);
}

#[test]
fn only_a_torn_last_record_is_forgiven() {
    let folder = planned();
    run(&folder, "--product plain --build v", REFUSE).expect(1);
    let whole = folder.read("r");
    let failure = whole.lines().find(|line| line.contains("\"failed\"")).unwrap();
    let damaged = [
        whole.replace("\"failed\"", "\"passed\""),
        whole.replace(&format!("{failure}\n"), ""),
        whole.replace(failure, &failure[..40]),
        whole.clone() + "garbage\n",
        whole.replace("\"format\":2", "\"format\":3"),
        DRINKS.into(),
    ];
    for text in damaged {
        folder.write("r", &text);
        assert!(gate(&folder, "r", "v").expect(2).stderr.starts_with("error: r:"));
        run(&folder, "--product blue --build v", ACCEPT).expect(2);
        assert_eq!(folder.read("r"), text);
    }
    folder.write("r", &whole[..whole.len() - 20]);
    assert!(gate(&folder, "r", "v").expect(1).stderr.contains("cut short"));
    run(&folder, "--product plain --build v --resume", ACCEPT).expect(1);
    assert_eq!(gate(&folder, "r", "v").expect(1).stderr, "");
}

#[test]
fn results_of_format_1_stay_readable_and_keep_their_meaning() {
    let (folder, fixture) = (planned(), include_str!("../../fixtures/results-1.jsonl"));
    for text in [fixture.into(), format!("\u{feff}{}", fixture.replace('\n', "\r\n\r\n"))] {
        folder.write("r", &text);
        let gate = |build| {
            format!("results show r --plan plan.json --model m.fam --suite s.json --build {build} --json")
        };
        assert_eq!(counts(&folder.run(&gate("good")).expect(0)), [4, 0, 0, 0, 2, 0]);
        assert_eq!(counts(&folder.run(&gate("bad")).expect(1)), [2, 1, 0, 0, 1, 2]);
        assert_eq!(counts(&run(&folder, "--product blue --build good", ACCEPT)), [1, 0, 0, 0, 2, 0]);
        assert!(folder.read("r").starts_with(&text.replacen("\"format\":1", "\"format\":2", 1)));
        folder.run(&gate("bad")).expect(1);
    }
}

#[test]
fn a_plan_and_results_of_format_2_keep_their_meaning() {
    let gate = |build| {
        let files = "tests/fixtures/results-2.jsonl --plan tests/fixtures/plan-2.json";
        crate::common::refam(&words(&format!("results show {files} --build {build} --json"), &[]))
    };
    let good = gate("good").expect(0);
    assert_eq!(counts(&good), [8, 0, 0, 0, 4, 0]);
    assert_eq!(good.json()["set_aside"][0]["id"], "random");
    assert_eq!(counts(&gate("bad").expect(1))[1..4], [1, 0, 1]);
}

#[test]
fn a_result_outlasts_only_the_changes_of_the_model_that_its_test_cannot_meet() {
    let folder = planned();
    run(&folder, "--product plain --build v", ACCEPT).expect(0);
    folder.write("m.fam", &format!("{DRINKS}paid -> idle : cancel\n"));
    folder.run("plan m.fam s.json --products p.csv --reuse footprint --allow-gaps -o plan.json").expect(0);
    let results = run(&folder, "--product blue --build v", ACCEPT).expect(0).json()["results"].take();
    assert_eq!([&results[0]["verdict"], &results[1]["verdict"]], ["reused", "passed"]);
}

#[test]
fn a_change_elsewhere_in_the_model_does_not_hide_a_failure() {
    let folder = planned();
    run(&folder, "--build v", REFUSE).expect(1);
    folder.write("m.fam", &format!("{DRINKS}paid -> idle : cancel\n"));
    folder.run("plan m.fam s.json --products p.csv --reuse footprint --allow-gaps -o plan.json").expect(0);
    run(&folder, "--build v", ACCEPT).expect(0);
    gate(&folder, "r", "v").expect(1);
}

#[test]
fn merged_shards_give_the_answer_of_one_run_and_a_missing_one_is_an_error() {
    let folder = planned();
    for (build, on_soda, status) in [("good", ACCEPT, 0), ("bad", REFUSE, 1)] {
        run(&folder, &format!("--build {build}"), on_soda).expect(status);
        for shard in 1..=4 {
            let output =
                run(&folder, &format!("--shard {shard}/4 --results {build}{shard} --build {build}"), on_soda);
            assert!(output.status <= status, "{output:?}");
        }
        folder.run(&format!("results merge {build}1 {build}2 {build}3 {build}4 -o all")).expect(0);
        let answer = |file| {
            let cells = gate(&folder, file, build).expect(status).json()["results"].take();
            Vec::from_iter(
                cells
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|it| ["id", "product_name", "verdict"].map(|key| it[key].clone())),
            )
        };
        assert_eq!(answer("all"), answer("r"));
    }
    assert!(folder.run("results merge all good1 -o all").expect(0).stdout.starts_with("Added 0 results"));
    assert!(
        folder.run("results merge good2 good3 good4 -o part").expect(2).stderr.contains("lacks shard 1/4")
    );
    folder.run("results merge good2 good3 good4 -o part --partial").expect(0);
    gate(&folder, "part", "good").expect(3);

    run(&folder, "--shard 1/2 --results half --build good", ACCEPT).expect(0);
    let mixed = folder.run("results merge half good2 good3 good4 -o mixed").expect(2);
    assert!(mixed.stderr.contains("different splits"));
    let whole = folder.read("good1");
    folder.write("good1", &whole[..=whole.trim_end().rfind('\n').unwrap()]);
    let unfinished = folder.run("results merge good1 good2 good3 good4 -o mixed").expect(2);
    assert!(unfinished.stderr.contains("has no result for"), "{unfinished:?}");
}

fn import(folder: &Folder, cases: &str) -> Output {
    folder.write("report.xml", &format!("<testsuites><testsuite>\n{cases}</testsuite></testsuites>"));
    folder.run("results import m.fam s.json report.xml --product only: --results r --build v --json")
}

#[test]
fn an_import_takes_nothing_but_a_pass_for_a_pass() {
    let folder = drinks();
    for (rest, verdict) in [
        ("><system-out>error</system-out>", "passed"),
        ("><skipped/>", "not_run"),
        (" status=\"notrun\">", "not_run"),
        (" status=\"run\" result=\"skipped\">", "not_run"),
        ("><error/>", "error"),
        ("><novelty/>", "error"),
        ("><failure/>", "failed"),
        ("><flakyFailure/>", "failed"),
        ("><failure message=\"Failed: inconclusive: came b!\"/>", "inconclusive"),
        ("><failure>thread 't' panicked at t.rs:1:1:\ninconclusive: came b!</failure>", "inconclusive"),
        ("></testcase><testcase name=\"soda\"><error/>", "error"),
    ] {
        let output = import(&folder, &format!("<testcase name=\"soda\"{rest}</testcase>")).expect(0);
        assert_eq!(output.json()["results"][0]["verdict"], verdict, "{rest}");
    }
}

#[test]
fn an_import_matches_by_id_or_external_and_lists_the_rest() {
    let folder = drinks();
    folder.write("s.json", &SUITE.replace("}]}", r#"}, {"id": "ui", "external": "shop.UiTest#opens"}]}"#));
    let cases = r#"<testcase classname="Tests" name="test_no_tea(Run)x"/>
        <testcase classname="Tests" name="test_soda()"/> <testcase name="generated::test_no_tea"/>
        <testcase name="menu: at the start"/> <testcase classname="shop.UiTest" name="opens()"/>
        <testcase classname="shop.OtherTest" name="opens"/> <testcase name="tea"/>
        <testcase name="free"><skipped/></testcase>"#;
    let output = import(&folder, cases).expect(0);
    assert_eq!(counts(&output), [4, 0, 0, 0, 0, 0]);
    let unmatched = output.json()["unmatched"].take();
    let names: Vec<_> = unmatched.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["Tests.test_no_tea(Run)x", "shop.OtherTest.opens", "tea"]);
    import(&folder, "<testcase name=\"other\"/>").expect(3);
}

#[test]
fn a_simulated_run_does_not_become_real_by_way_of_junit() {
    let folder = planned();
    folder.run("run m.fam s.json --product only: --junit j.xml -- refam simulate m.fam").expect(0);
    folder.run("results import m.fam s.json j.xml --product only: --results r --build v").expect(0);
    assert_eq!(counts(&gate(&folder, "r", "v").expect(3)), [0, 0, 0, 0, 0, 6]);
    folder.run("results import m.fam s.json j.xml --product only:Blue --results r --build v").expect(3);
}

#[test]
fn tests_that_do_the_same_are_both_shown_and_a_renamed_one_is_shown_once() {
    let folder = drinks();
    let shown = |ids: &[&str]| {
        let tests = Vec::from_iter(ids.iter().map(|id| serde_json::json!({"id": id, "trace": ["pay"]})));
        folder.write("s.json", &serde_json::json!({"tests": tests}).to_string());
        folder.run("run m.fam s.json --product only:Tea --results r --build v -- sh adapter.sh").expect(0);
        folder.run("results show r --json").expect(0).json()["tests"].to_string()
    };
    assert_eq!(shown(&["one", "twin"]), r#"["one","twin"]"#);
    assert_eq!(shown(&["renamed"]), r#"["renamed"]"#);
}
