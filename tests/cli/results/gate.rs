//! What must keep a build from passing the release gate, and what lets it pass again.

use std::path::Path;

use serde_json::{Value, json};

use crate::common::{Folder, Output, REFAM, refam_in, words};
use crate::run::{await_line, counts, spawn};

const DOOR: &str = "features T\ninitial l\nl -> u : pin\nu -> l : open\nl -> l : tea [T]\n";
const SUITE: &str = r#"{"format": 1, "tests": [
  {"id": "open", "trace": ["pin", "open"], "tags": ["smoke"]},
  {"id": "tea", "trace": ["tea"]},
  {"id": "no-tea", "trace": [], "refuses": ["tea"]}]}"#;
const PLAN: &str = "plan m.fam s.json --products p.csv -o plan.json";

/// A door that opens without its pin, which the suite does not notice. It does `$1` when it is offered
/// that, and `$2` at the next reset.
const UNLOCKED: &str = r#"state=l
while read -r line; do
  case $state$line in
    *'"op":"start"'*) echo '{"protocol": 1}' ;;
    *reset*) [ -z "$opened" ] || eval "$2"; state=l; echo '{"ok": true}' ;;
    l*'"open"'*) eval "$1"; opened=yes; echo '{"accepted": true}' ;;
    l*'"pin"'*) state=u; echo '{"accepted": true}' ;;
    u*'"open"'* | l*'"tea"'*) state=l; echo '{"accepted": true}' ;;
    *) echo '{"accepted": false}' ;;
  esac
done
"#;

/// The door with a plan. `sh real MODEL` is a real system that behaves as that model.
pub fn door() -> Folder {
    let real = format!("'{REFAM}' simulate \"$@\" | sed -u 's/\"simulated\":true/\"simulated\":false/'\n");
    let folder = Folder::with(&[
        ("m.fam", DOOR),
        ("unlocked.fam", &format!("{DOOR}l -> l : open\n")),
        ("s.json", SUITE),
        ("p.csv", "name,T\nA,0\nB,1\n"),
        ("real", &real),
        ("unlocked.sh", UNLOCKED),
    ]);
    folder.run(PLAN).expect(0);
    folder
}

pub fn run_plan(folder: &Folder, system: &str) -> Output {
    folder
        .run(&format!("run m.fam s.json --plan plan.json --results r --build b --resume -- sh real {system}"))
}

/// The door after a run of its plan in which all has passed.
pub fn passed() -> Folder {
    let folder = door();
    run_plan(&folder, "m.fam").expect(0);
    gate(&folder).expect(0);
    folder
}

pub fn gate(folder: &Folder) -> Output {
    folder.run("results show r --plan plan.json --build b --json")
}

pub fn objections(output: &Output) -> Vec<String> {
    let json = output.json();
    json["objections"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap().into()).collect()
}

fn walk(steps: usize, results: &str, adapter: &str) -> String {
    format!("run m.fam --random {steps} --product only:T --results {results} --build b -- sh {adapter}")
}

fn import(folder: &Folder, report: &str) -> Output {
    folder.write("j.xml", report);
    folder.run("results import m.fam s.json j.xml --plan plan.json --product A --results r --build b --json")
}

fn edit_plan(folder: &Folder, edit: impl FnOnce(&mut Value)) {
    let mut plan = serde_json::from_str(&folder.read("plan.json")).unwrap();
    edit(&mut plan);
    folder.write("plan.json", &plan.to_string());
}

/// Turns the plan into what format 1 had of it.
pub fn to_format_1(folder: &Folder) {
    edit_plan(folder, |plan| {
        plan["format"] = json!(1);
        let remove = |object: &mut Value, key: &str| _ = object.as_object_mut().unwrap().remove(key);
        ["sources", "allow_gaps", "seal"].into_iter().for_each(|key| remove(plan, key));
        remove(&mut plan["inputs"], "products");
        plan["products"].as_array_mut().unwrap().iter_mut().for_each(|it| remove(it, "coverage"));
    });
}

#[test]
fn an_edited_plan_is_bad_input_but_its_layout_is_free() {
    let edits: [fn(&mut Value); 5] = [
        |plan| plan["products"][1]["run"] = json!(["open"]),
        |plan| _ = plan["products"].as_array_mut().unwrap().pop(),
        |plan| plan["allow_gaps"] = json!(true),
        |plan| plan["sources"]["model"] = json!("./m.fam"),
        |plan| plan["seal"] = Value::Null,
    ];
    for edit in edits {
        let folder = passed();
        edit_plan(&folder, |_| {});
        gate(&folder).expect(0);
        edit_plan(&folder, edit);
        assert!(gate(&folder).expect(2).stderr.contains("the plan was edited"));
        run_plan(&folder, "m.fam").expect(2);
    }
}

#[test]
fn a_plan_of_format_1_needs_its_inputs_and_is_held_against_them() {
    let folder = passed();
    to_format_1(&folder);
    assert!(gate(&folder).expect(2).stderr.contains("give it with --model"));
    let with_inputs = "results show r --plan plan.json --model m.fam --suite s.json";
    folder.run(with_inputs).expect(0);
    edit_plan(&folder, |plan| (plan["products"][1]["run"], plan["runs"]) = (json!(["open"]), json!(3)));
    assert!(folder.run(with_inputs).expect(2).stderr.contains("the plan was edited"));
}

#[test]
fn the_gate_checks_each_input_unasked() {
    let changes = [
        ("m.fam", format!("{DOOR}u -> l : cancel\n"), "the model has changed"),
        ("m.fam", DOOR.replace("features T", "features T, U"), "the feature model has changed"),
        ("s.json", SUITE.replace("\"pin\", \"open\"", "\"pin\""), "the suite has changed"),
        ("p.csv", "name,T\nA,0\nB,1\nlate,1\n".into(), "the list of products in p.csv has changed"),
    ];
    for (name, text, cause) in changes {
        let folder = passed();
        folder.write(name, &format!("\u{feff}{}", folder.read(name).replace('\n', "\r\n")));
        gate(&folder).expect(0);
        folder.write(name, &text);
        let report = folder.run("report m.fam --plan plan.json --results r");
        for output in [gate(&folder), run_plan(&folder, "m.fam"), report] {
            assert!(output.expect(2).stderr.contains(cause), "{name}");
        }
    }
}

#[test]
fn a_plan_finds_its_inputs_from_any_folder_and_names_the_option_for_a_missing_one() {
    let folder = passed();
    std::fs::create_dir(folder.path().join("out")).unwrap();
    folder.write("f.uvl", "features\n\tT\n");
    folder.write("f.fam", &DOOR.replace("features T", "").replace("[T]", "[T]\nl -> l : log"));
    folder.write("one.json", r#"{"tests": [{"id": "t", "trace": ["tea", "pin", "open"]}]}"#);
    folder.run("plan f.fam one.json --features f.uvl --hide log -o out/plan.json").expect(0);
    folder.run("run f.fam one.json --plan out/plan.json --results r --build c -- sh real m.fam").expect(0);
    let [results, plan] = ["r", "out/plan.json"].map(|name| folder.path().join(name).display().to_string());
    let from_root = |more: &[&str]| {
        refam_in(
            Path::new("/"),
            &[&["results", "show", &results, "--plan", &plan, "--build", "c"], more].concat(),
        )
    };
    from_root(&[]).expect(0);
    for (name, option) in [("f.fam", "--model"), ("one.json", "--suite"), ("f.uvl", "--features")] {
        let (old, new) = (folder.path().join(name), folder.path().join("out").join(name));
        std::fs::rename(&old, &new).unwrap();
        assert!(from_root(&[]).expect(2).stderr.contains(&format!("give it with {option}")));
        from_root(&[option, new.to_str().unwrap()]).expect(0);
        std::fs::rename(new, old).unwrap();
    }
}

#[test]
fn a_change_in_a_file_that_the_implementation_imports_makes_the_plan_stale() {
    let folder = door();
    let core = |more| format!("component C {{\n{}{more}}}\n", DOOR.replace("features T\n", ""));
    folder.write("impl.fam", "features T\nimport \"core.fam\"\n");
    folder.write("core.fam", &core(""));
    folder.run(&format!("{PLAN} --reuse impl --impl impl.fam")).expect(0);
    run_plan(&folder, "impl.fam").expect(0);
    assert_eq!(counts(&gate(&folder).expect(0))[4], 1);
    folder.write("core.fam", &core("u -> u : pin [T]\n"));
    for output in [gate(&folder), run_plan(&folder, "impl.fam")] {
        assert!(output.expect(2).stderr.contains("impl.fam has changed"));
    }
    std::fs::remove_file(folder.path().join("impl.fam")).unwrap();
    assert!(gate(&folder).expect(2).stderr.contains("give it with --impl"));
}

#[test]
fn gaps_close_the_gate_unless_the_plan_allowed_them() {
    let folder = door();
    folder.write("m.fam", &format!("{DOOR}u -> l : cancel\n"));
    folder.run(PLAN).expect(1);
    run_plan(&folder, "m.fam").expect(0);
    assert_eq!(objections(&gate(&folder).expect(3)), ["gaps"]);
    folder.run(&format!("{PLAN} --allow-gaps")).expect(0);
    gate(&folder).expect(0);
}

#[test]
fn a_failure_under_a_newer_model_counts_against_an_older_plan() {
    let folder = passed();
    folder.write("new.fam", &format!("{DOOR}u -> l : cancel\n"));
    folder.run("tests new.fam --refusals all --each-product -o new.json").expect(0);
    let line =
        "run new.fam new.json --products p.csv --product A --results r --build b -- sh real unlocked.fam";
    folder.run(line).expect(1);
    assert_eq!(gate(&folder).expect(1).json()["holds"], false);
}

#[test]
fn a_failure_is_set_aside_once_the_model_allows_its_steps() {
    let folder = passed();
    folder.run(&walk(200, "r", "real unlocked.fam")).expect(1);
    assert_eq!(counts(&gate(&folder).expect(1))[1], 1);
    for (more, status) in [("u -> u : pin\n", 1), ("l -> l : open [!T]\n", 1), ("l -> l : open\n", 0)] {
        folder.write("m.fam", &format!("{DOOR}{more}"));
        folder.run(&format!("{PLAN} --allow-gaps")).expect(0);
        run_plan(&folder, "m.fam").expect(0);
        let set_aside = gate(&folder).expect(status).json()["set_aside"].take();
        assert_eq!(set_aside == json!([{"id": "random", "product_name": "{T}"}]), status == 0);
    }
}

#[test]
fn a_walks_failure_is_stored_before_it_is_shrunk() {
    let folder = passed();
    let hangs = "echo > shrinking; read -r _";
    let mut run = spawn(&folder, &words(&walk(200, "r", "unlocked.sh"), &["", hangs]));
    await_line(&folder, "shrinking");
    run.kill().and_then(|()| run.wait()).unwrap();
    gate(&folder).expect(1);
}

#[test]
fn a_walks_error_stands_until_a_walk_at_least_as_long_has_none() {
    let folder = passed();
    let crashes_once =
        "[ -e crashed ] || { echo > crashed; exit 9; }; echo '{\"accepted\": false}'; continue";
    folder.refam(&words(&walk(200, "r", "unlocked.sh"), &[crashes_once])).expect(3);
    assert_eq!(objections(&gate(&folder).expect(3)), ["errors"]);
    for (steps, status) in [(199, 3), (200, 0)] {
        folder.run(&walk(steps, "r", "real m.fam")).expect(0);
        gate(&folder).expect(status);
    }
}

#[test]
fn the_order_of_a_merge_does_not_decide_whether_an_error_was_replaced() {
    let folder = passed();
    folder.run(&walk(50, "earlier", "real m.fam")).expect(0);
    folder.refam(&words(&walk(50, "later", "unlocked.sh"), &["exit 9"])).expect(3);
    folder.run("results merge later earlier -o r").expect(0);
    gate(&folder).expect(3);
}

#[test]
fn a_torn_record_closes_the_gate_and_is_not_merged_away() {
    let folder = passed();
    folder.write("r", &(folder.read("r") + r#"{"crc":"12345678","run":"#));
    assert_eq!(objections(&gate(&folder).expect(3)), ["torn-record"]);
    assert!(folder.run("results merge r -o all").expect(2).stderr.contains("did not finish its last record"));
}

#[test]
fn only_what_a_correct_system_may_never_pass_is_accepted_as_inconclusive() {
    let folder = door();
    folder.write("m.fam", "features T\ninitial s\ns -> t : ask?\nt -> s : yes!\nt -> s : no!\n");
    folder.write(
        "s.json",
        r#"{"tests": [{"id": "yes", "trace": ["ask?", "yes!"]}, {"id": "ask", "trace": ["ask?"]}]}"#,
    );
    folder.write("no.fam", "features T\ninitial s\ns -> t : ask?\nt -> s : no!\n");
    folder.run(&format!("{PLAN} --allow-gaps")).expect(0);
    let allowing = "results show r --plan plan.json --allow-inconclusive";

    let inconclusive = r#"<testcase name="ask"><failure message="inconclusive: deaf"/></testcase>"#;
    import(&folder, &format!("<testsuite>{inconclusive}</testsuite>")).expect(0);
    run_plan(&folder, "no.fam").expect(3);
    assert_eq!(objections(&gate(&folder).expect(3)), ["inconclusive", "choice"]);
    folder.run(allowing).expect(3);

    import(&folder, r#"<testsuite><testcase name="ask"/></testsuite>"#).expect(0);
    gate(&folder).expect(3);
    assert!(folder.run(allowing).expect(0).stdout.contains("B: accepted yes as inconclusive"));
}

#[test]
fn what_an_import_cannot_match_still_counts_against_the_build() {
    let clean = r#"<testsuite><testcase name="open"/></testsuite>"#;
    for report in [
        r#"<testsuite name="s"><testcase name="open"/><error message="the browser went"/></testsuite>"#,
        r#"<testsuites><testsuite errors="1"><testcase name="open"/></testsuite></testsuites>"#,
        r#"<testsuite><testcase name="open"/><testcase name="setUp"><error/></testcase></testsuite>"#,
    ] {
        let folder = passed();
        assert_eq!(import(&folder, report).expect(0).json()["unmatched"][0]["recorded"], true);
        assert_eq!(objections(&gate(&folder).expect(3)), ["errors"]);
        run_plan(&folder, "m.fam").expect(0);
        gate(&folder).expect(3);
        import(&folder, clean).expect(0);
        gate(&folder).expect(0);
    }
    let folder = passed();
    import(&folder, r#"<testsuite><testcase name="opne"><failure/></testcase></testsuite>"#).expect(3);
    import(&folder, clean).expect(0);
    gate(&folder).expect(1);
}

#[test]
fn a_merge_that_is_killed_is_whole_or_absent() {
    const TESTS: usize = 4000;
    let folder = door();
    let tests = (0..TESTS).map(|at| json!({"id": format!("t{at}"), "external": format!("t{at}")}));
    folder.write("s.json", &json!({"tests": Vec::from_iter(tests)}).to_string());
    let cases = (0..TESTS).map(|at| format!("<testcase name='t{at}'/>"));
    folder.write("j.xml", &format!("<testsuite>{}</testsuite>", String::from_iter(cases)));
    folder.run("results import m.fam s.json j.xml --product only: --results all --build b").expect(0);
    let size = || folder.path().join("out").metadata().unwrap().len();
    for _ in 0..3 {
        folder.write("out", "");
        let mut merge = spawn(&folder, &words("results merge all -o out", &[]));
        while size() == 0 && merge.try_wait().unwrap().is_none() {}
        merge.kill().and_then(|()| merge.wait()).unwrap();
        assert_eq!(counts(&folder.run("results show out --json").expect(0))[0], TESTS as u64);
    }
}

#[test]
fn a_run_goes_on_in_the_file_that_an_import_has_replaced() {
    let folder = passed();
    let waits = "echo > waiting; while [ ! -e go ]; do sleep 0.01; done";
    let run = spawn(&folder, &words(&walk(200, "r", "unlocked.sh"), &[waits]));
    await_line(&folder, "waiting");
    import(&folder, r#"<testsuite><testcase name="setUp"><error/></testcase></testsuite>"#).expect(3);
    folder.write("go", "");
    assert_eq!(run.wait_with_output().unwrap().status.code(), Some(1));
    assert_eq!(objections(&gate(&folder).expect(1)), ["failed", "errors"]);
}

#[test]
fn the_report_says_in_words_what_the_gate_finds() {
    let page = |folder: &Folder, more: &str| {
        folder.run(&format!("report m.fam --results r {more}")).expect(0).stdout
    };
    let folder = passed();
    assert!(page(&folder, "--plan plan.json").contains("The release may go ahead"));
    assert!(page(&folder, "--suite s.json").contains("Only with --plan"));
    let narrowed = page(&folder, "--plan plan.json --where T");
    assert!(narrowed.contains("it is about the whole plan") && !narrowed.contains("Every valid product"));
    folder.write("more.csv", "name,T\nA,0\nlate,1\n");
    assert!(page(&folder, "--plan plan.json --products more.csv").contains("says nothing of them: late"));
    let summary = page(&folder, "--plan plan.json --products more.csv -o page.html");
    assert!(summary.contains("must not go ahead while the plan lacks listed products"), "{summary}");
    assert!(
        page(&folder, "--plan plan.json --impl unlocked.fam").contains("must not go ahead while the check")
    );
    folder.run("results show r --plan plan.json --products more.csv").expect(2);

    folder.run(&walk(200, "r", "real unlocked.fam")).expect(1);
    assert!(page(&folder, "--plan plan.json").contains("The release must not go ahead"));
    let answer = folder.run("report m.fam --plan plan.json --results r --json").expect(0).json();
    assert_eq!(answer["gate"]["holds"], false);
}

#[test]
fn a_name_that_selects_nothing_is_bad_input() {
    let folder = passed();
    let slip = folder.run("run m.fam s.json --product only:T --tag smoke --tag smoek -- sh real m.fam");
    assert!(slip.expect(2).stderr.contains("did you mean `smoke`?"));
    folder.run("emit m.fam s.json --to pytest --tag smoek").expect(2);
    assert!(folder.run("results show r --build bb").expect(2).stderr.contains("did you mean `b`?"));
}

#[test]
fn a_selected_test_that_no_product_can_run_is_bad_input() {
    let folder = door();
    folder.write("m.fam", &DOOR.replace("l -> u : pin", "l -> w : card\nw -> u : pin"));
    let run = |options| format!("run m.fam s.json --product only:T {options} -- sh real m.fam");
    for line in [&run(""), "plan m.fam s.json --where T --allow-gaps", "emit m.fam s.json --to pytest"] {
        assert!(folder.run(line).expect(2).stderr.contains("tests --prune"), "{line}");
    }
    folder.run(&run("--test tea")).expect(0);
    folder.run("tests --prune m.fam -o s.json").expect(0);
    folder.run(&run("")).expect(0);
}

#[test]
fn an_empty_suite_gives_no_verdict() {
    let folder = door();
    folder.write("s.json", r#"{"format": 1, "tests": []}"#);
    folder.run(&format!("{PLAN} --allow-gaps")).expect(3);
    run_plan(&folder, "m.fam").expect(3);
    gate(&folder).expect(3);
}

/// The jobs of a pipeline for GitLab, whose adapter behaves as the model in `$SYSTEM`.
pub fn gitlab_jobs(folder: &Folder, options: &str) -> Vec<String> {
    let line = format!("plan m.fam s.json --products p.csv {options} --to gitlab --adapter");
    let pipeline = folder.refam(&words(&line, &["sh real $SYSTEM"])).expect(0).stdout;
    pipeline.split("\n\n").skip(1).map(String::from).collect()
}

pub fn run_job(folder: &Folder, job: &str, system: &str) -> Output {
    let lines = job.lines().filter_map(|line| line.strip_prefix("    - "));
    let script = Vec::from_iter(lines.map(|line| serde_json::from_str::<String>(line).unwrap()));
    let binaries = Path::new(REFAM).parent().unwrap().display();
    let mut shell = std::process::Command::new("sh");
    shell.args(["-ec", &script.join("\n")]).current_dir(folder.path());
    shell.env("PATH", format!("{binaries}:{}", std::env::var("PATH").unwrap()));
    let product = if job.contains("-A:\n") { "A" } else { "B" };
    shell.envs([("REFAM_PRODUCT", product), ("CI_COMMIT_SHA", "b"), ("SYSTEM", system)]);
    Output::from(shell.output().unwrap())
}

#[test]
fn the_generated_jobs_end_in_the_same_gate() {
    let folder = door();
    let [first, second, last] = &gitlab_jobs(&folder, "")[..] else { panic!("there must be three jobs") };
    let cache =
        "cache:\n    key: refam-test-1-A-$CI_COMMIT_SHA\n    when: always\n    paths: [test-1-A.jsonl]";
    assert!(first.contains(cache), "{first}");
    run_job(&folder, first, "m.fam").expect(0);
    run_job(&folder, last, "").expect(3);
    run_job(&folder, second, "m.fam").expect(0);
    run_job(&folder, last, "").expect(0);
    folder.write("m.fam", &format!("{DOOR}u -> l : cancel\n"));
    run_job(&folder, last, "").expect(2);
}

#[test]
fn a_pipeline_that_allows_inconclusive_results_passes_with_them_but_not_with_a_failure() {
    let folder = door();
    let answering = |answers| format!("features T\ninitial s\ns -> t : ask?\n{answers}");
    folder.write("m.fam", &answering("t -> s : yes!\nt -> s : no!\n"));
    folder.write("no.fam", &answering("t -> s : no!\n"));
    folder.write("wrong.fam", &answering("t -> s : maybe!\n"));
    folder.write("s.json", r#"{"tests": [{"id": "yes", "trace": ["ask?", "yes!"]}]}"#);
    folder.run(&format!("{PLAN} --allow-gaps")).expect(0);
    run_job(&folder, &gitlab_jobs(&folder, "--allow-gaps")[0], "no.fam").expect(3);

    let jobs = gitlab_jobs(&folder, "--allow-gaps --allow-inconclusive");
    for job in &jobs {
        run_job(&folder, job, "no.fam").expect(0);
    }
    run_job(&folder, &jobs[0], "wrong.fam").expect(1);
    run_job(&folder, &jobs[2], "").expect(1);
}

#[test]
fn a_workflow_that_would_not_start_is_refused() {
    let folder = door();
    folder.write(
        "p.csv",
        &format!("name,T\n{}", String::from_iter((0..1000).map(|at| format!("p{at},{}\n", at % 2)))),
    );
    let refused = folder.run("plan m.fam s.json --products p.csv --to github -o ci.yml").expect(2);
    assert!(refused.stderr.contains("--shard I/N") && !folder.path().join("ci.yml").exists());
}

#[test]
fn a_guard_that_only_a_footprint_has_is_an_input_of_the_plan() {
    let folder = door();
    let model = |guard| format!("{DOOR}var jammed : bool = false\nl -> l : pin {guard} when jammed\n");
    folder.write("m.fam", &model(""));
    folder.run(&format!("{PLAN} --reuse footprint")).expect(0);
    run_plan(&folder, "m.fam").expect(0);
    folder.write("m.fam", &model("[T]"));
    assert!(gate(&folder).expect(2).stderr.contains("the model has changed"));
}

#[test]
fn results_and_errors_stay_with_a_product_that_a_new_plan_numbers_differently() {
    let folder = door();
    let plan_only = |condition: &str| {
        folder.run(&format!("plan m.fam s.json --where {condition} --allow-gaps -o plan.json")).expect(0);
    };
    // Each of the two products is `p1` in its plan, so one of them is renumbered in the plan for both.
    for condition in ["T", "!T"] {
        plan_only(condition);
        run_plan(&folder, "m.fam").expect(0);
    }
    plan_only("true");
    assert_eq!(counts(&gate(&folder).expect(0)), [4, 0, 0, 0, 0, 0]);

    for condition in ["T", "!T"] {
        plan_only(condition);
        folder.write("j.xml", r#"<testsuite><testcase name="open"><error/></testcase></testsuite>"#);
        let import = "results import m.fam s.json j.xml --plan plan.json --product p1 --results r --build b";
        folder.run(import).expect(0);
    }
    assert_eq!(counts(&gate(&folder).expect(3))[3], 2, "the error of the unplanned product counts too");
    plan_only("true");
    run_plan(&folder, "m.fam").expect(0);
    gate(&folder).expect(0);
}

#[test]
fn a_listed_product_that_is_called_like_a_number_keeps_its_results_to_itself() {
    let folder = door();
    folder.write("p.csv", "name,T\np1,0\np2,1\n");
    folder.run(PLAN).expect(0);
    run_plan(&folder, "m.fam").expect(0);
    folder.write("p.csv", "name,T\np1,0\np3,1\n");
    folder.run(PLAN).expect(0);
    assert_eq!(objections(&gate(&folder).expect(3)), ["missing"]);
}

#[test]
fn the_text_of_a_diagram_and_the_checks_of_a_graph_are_inputs_of_the_plan() {
    let diagram = "@startuml\n[*] --> A\nA --> A : push [x > 1] / count()\n@enduml\n";
    let graph = r#"{"models": [{"name": "m", "startElementId": "v", "vertices": [{"id": "v", "name": "v_Shut"}],
        "edges": [{"id": "e", "name": "push", "sourceVertexId": "v", "targetVertexId": "v"}]}]}"#;
    let edits = [
        (diagram, "x > 1", "x > 2", 2),
        (diagram, "count()", "reset()", 2),
        (diagram, "x > 1", "x>1", 3),
        (graph, "v_Shut", "v_Open", 2),
    ];
    for (model, old, new, status) in edits {
        let folder = Folder::with(&[("m", model), ("r", "")]);
        folder.run("tests m -o s.json").expect(0);
        folder.run("plan m s.json -o plan.json").expect(0);
        folder.write("m", &model.replace(old, new));
        gate(&folder).expect(status);
    }
}

#[test]
fn an_option_that_would_have_no_effect_is_bad_input() {
    let folder = passed();
    for option in ["--plan plan.json --impl m.fam", "--hide pin", "--features nowhere.uvl"] {
        folder.run(&format!("results show r {option}")).expect(2);
    }
    folder.run("report m.fam --impl m.fam --plan plan.json --results r -o page.html").expect(0);
}
