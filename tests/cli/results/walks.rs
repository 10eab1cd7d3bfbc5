//! Random walks on several products, and walks that a plan demands.

use serde_json::{Value, json};

use super::gate::{door, gate, gitlab_jobs, objections, passed, run_job, run_plan};
use crate::common::{Folder, Output};
use crate::run::counts;

const WITH_WALKS: &str = "plan m.fam s.json --products p.csv --random 50 -o plan.json";

fn run(folder: &Folder, options: &str, system: &str) -> Output {
    folder.run(&format!("run m.fam {options} --json -- sh real {system}"))
}

fn walks(output: &Output) -> Vec<Value> {
    output.json()["products"].as_array().unwrap().iter().map(|product| product["random"].clone()).collect()
}

#[test]
fn each_listed_or_planned_product_takes_the_walk_that_it_would_take_alone() {
    let folder = door();
    let alone = ["A", "B"].map(|name| {
        let options = format!("--random 500 --seed 7 --products p.csv --product {name}");
        run(&folder, &options, "unlocked.fam").expect(1).json()["random"].take()
    });
    for products in ["--products p.csv", "--plan plan.json"] {
        let options = format!("--random 500 --seed 7 {products} --junit j.xml");
        let output = run(&folder, &options, "unlocked.fam").expect(1);
        assert_eq!((counts(&output), walks(&output)), ([0, 2, 0, 0, 0, 0], alone.to_vec()));
        assert_eq!(folder.read("j.xml").matches("<failure").count(), 2);
        let both = run(&folder, &format!("s.json --random 50 {products}"), "m.fam").expect(0);
        assert_eq!(counts(&both), [6, 0, 0, 0, 0, 0]);
    }
    assert_eq!(counts(&run(&folder, "s.json --products p.csv --where T", "m.fam")), [2, 0, 0, 0, 0, 0]);
}

#[test]
fn a_listed_product_that_gets_neither_a_test_nor_a_walk_leaves_no_verdict() {
    let folder = door();
    folder.write("s.json", r#"{"tests": [{"id": "tea", "trace": ["tea"]}]}"#);
    assert_eq!(run(&folder, "s.json --products p.csv", "m.fam").expect(3).json()["untested"], json!(["A"]));
    run(&folder, "s.json --products p.csv --random 5", "m.fam").expect(0);
    run(&folder, "s.json --products p.csv --test tea", "m.fam").expect(0);
}

#[test]
fn the_gate_demands_a_planned_walk_that_is_long_enough_and_of_the_current_model() {
    let folder = passed();
    folder.run(WITH_WALKS).expect(0);
    assert_eq!(objections(&gate(&folder).expect(3)), ["missing"]);
    run(&folder, "--plan plan.json --random 49 --results r --build b", "m.fam").expect(0);
    assert_eq!(counts(&gate(&folder).expect(3)), [4, 0, 0, 0, 0, 2]);
    run_plan(&folder, "m.fam").expect(0);
    assert_eq!(counts(&gate(&folder).expect(0)), [6, 0, 0, 0, 0, 0]);

    let plan = folder.read("plan.json");
    folder.write("plan.json", &plan.replace("\"random\": 50,", ""));
    gate(&folder).expect(2);
    folder.write("m.fam", &format!("{}u -> l : cancel\n", folder.read("m.fam")));
    folder.run(&format!("{WITH_WALKS} --allow-gaps")).expect(0);
    assert_eq!(counts(&gate(&folder).expect(3)), [4, 0, 0, 0, 0, 2]);
    assert_eq!(counts(&run(&folder, "s.json --plan plan.json --test open", "m.fam")), [2, 0, 0, 0, 0, 0]);
}

#[test]
fn resume_keeps_the_verdict_of_the_same_walk_only() {
    let folder = door();
    let resumed = |options: &str, system, status| {
        let options = format!("--products p.csv --product A --results r --build b --resume {options}");
        run(&folder, &options, system).expect(status).json()["results"][0]["resumed"] == json!(true)
    };
    assert!(!resumed("--random 50", "m.fam", 0));
    assert!(resumed("--random 50", "unlocked.fam", 0));
    assert!(!resumed("--random 51", "m.fam", 0));
    assert!(!resumed("--random 50 --seed 1", "unlocked.fam", 1));
    assert!(resumed("--random 50 --seed 1", "m.fam", 1));
}

#[test]
fn each_walk_is_in_one_shard_and_a_merge_misses_it() {
    let folder = door();
    folder.run(WITH_WALKS).expect(0);
    let shard = |index| {
        let options = format!("s.json --plan plan.json --shard {index}/3 --results r{index} --build b");
        walks(&run(&folder, &options, "m.fam").expect(0)).iter().filter(|walk| !walk.is_null()).count()
    };
    assert_eq!([1, 2, 3].map(shard), [1, 1, 0]);
    folder.run("results merge r1 r2 r3 -o r").expect(0);
    assert_eq!(counts(&gate(&folder).expect(0)), [6, 0, 0, 0, 0, 0]);

    let whole = folder.read("r2");
    folder.write("r2", &whole[..=whole.trim_end().rfind('\n').unwrap()]);
    assert!(folder.run("results merge r1 r2 r3 -o cut").expect(2).stderr.contains("no result for random"));
}

#[test]
fn the_walk_of_a_generated_job_finds_what_the_suite_misses_and_closes_the_gate() {
    let folder = door();
    run_plan(&folder, "unlocked.fam").expect(0);
    folder.run(WITH_WALKS).expect(0);
    let [first, second, last] = &gitlab_jobs(&folder, "--random 50")[..] else { panic!("three jobs") };
    run_job(&folder, first, "m.fam").expect(0);
    run_job(&folder, second, "unlocked.fam").expect(1);
    assert!(run_job(&folder, last, "").expect(1).stdout.contains("B: failed random"));
}

#[test]
fn a_limit_on_a_later_product_does_not_hide_a_failure() {
    let model = "features Big\nvar n : 0..1000 = 0\ninitial s\ns -> s : go\ns -> s : tau [Big] when n < 1000 do n = n + 1\n";
    let folder = door();
    folder.write("m.fam", model);
    folder.write("stuck.fam", "features Big\ninitial s\nt -> t : go\n");
    folder.write("p.csv", "name,Big\nsmall,0\nbig,1\n");
    run(&folder, "--random 5 --products p.csv --where Big --max-states 20", "stuck.fam").expect(3);
    run(&folder, "--random 5 --products p.csv --max-states 20", "stuck.fam").expect(1);
}
