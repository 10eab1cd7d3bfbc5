//! `refam replay`: the forms that logs come in, and all that must not pass.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::{Folder, Output, REFAM};

const SHOP: &str = "features Tea, Large
    var cups : 0..3 = 0
    initial idle
    idle -> paid : coin?
    paid -> idle : tea! [Tea]
    paid -> idle : teapot! [Tea & Large]
    paid -> idle : coin!
    idle -> idle : fill(n: 1..3, hot: bool)? when cups == 0 do cups = n
    idle -> idle : left(cups)! when cups > 0 do cups = 0";

fn shop(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write("m.fam", SHOP);
    folder
}

/// Replays one log, whose name is the first of the `arguments`.
fn replay(log: &str, arguments: &str) -> Output {
    shop(&[(arguments.split(' ').next().unwrap(), log)]).run(&format!("replay m.fam {arguments} --json"))
}

fn first(output: Output, status: i32) -> Value {
    output.expect(status).json()["logs"][0].take()
}

#[test]
fn a_log_gives_its_products_or_the_first_line_that_none_allows() {
    let holding = first(replay("coin?\ntea!\n", "a.log"), 0);
    assert_eq!(
        [&holding["file"], &holding["holds"], &holding["when"]],
        [&json!("a.log"), &json!(true), &json!("Tea")]
    );
    let failing = first(replay("# start\ncoin?\n\ntea\ntea\nnonsense\n", "a.log"), 1);
    assert_eq!(
        (&failing["line"], &failing["observed"], &failing["when"]),
        (&json!(5), &json!("tea"), &json!("false"))
    );
    assert_eq!((&failing["allowed"][0], &failing["when_before"]), (&json!("coin?"), &json!("Tea")));
    for options in ["--product only:Tea", "--where !Large"] {
        let narrowed = first(replay("coin\nteapot\n", &format!("a.log {options}")), 1);
        assert_eq!(narrowed["allowed"], json!(["coin!", "tea!"]));
    }
    assert_eq!(first(replay("quiescence\ncoin\nquiescence\n", "a.log"), 1)["line"], 3);
}

#[test]
fn every_form_of_one_log_reads_alike() {
    let forms = [
        ("a.log", "coin?\ntea!\nfill(2,true)?\nleft(2)!\n"),
        ("a.log", "\u{feff}// a day\r\n ?coin \r\n\r\ntea # hot\r\nfill (2, true)\r\n\"left(2)\"!"),
        ("a.csv", "coin\ntea\nfill?(2,true)\nleft(2)\n"),
        ("a.txt", "Action\ncoin\ntea\nfill(2,true)\nleft(2)\n"),
        ("a.log", "time\tevent\n1\tcoin\n\ttea\n3\tfill(2,true)\n4\tleft(2)\n"),
        ("a.csv", "Monday;\n;\n#;Event\n#1;coin\n# a note\n#2;tea;\n;\n#3;fill(2,true)\n#4;left(2)\n"),
        (
            "a.csv",
            "sep=,\naction,note\ncoin,\"a \"\"b\"\"\n\ntea,c\"\ntea\n\"fill(2,true)\",\nleft(2),5\" cup\n",
        ),
        ("a.log --column 2", "1|coin\n2|tea\n3|fill(2,true)\n4|left(2)\n"),
        ("a.csv --column do --arguments n,3", "do,n,hot\ncoin,,\ntea,,\nfill?,2,true\nleft,2,\n"),
        (
            "a.jsonl",
            "\"coin\"\n{\"action\":\"te\\u0061\"}\n\n\"fill(2,true)\"\n{\"n\":[{}],\"action\":\"left(2)\"}",
        ),
        (
            "a.log --key e.is --arguments with",
            r#"{"e": {"is": "coin"}}
            {"e.is": "tea", "with": null}
            {"e": {"is": "fill"}, "with": [2, true]}
            {"e": {"is": "left!"}, "with": "2"}"#,
        ),
    ];
    for (arguments, log) in forms {
        let verdict = first(replay(log, &format!("{arguments} --deny warnings")), 0);
        assert_eq!((&verdict["events"], &verdict["when"]), (&json!(4), &json!("Tea")), "{log}");
    }
}

#[test]
fn a_malformed_log_is_refused_with_its_place() {
    let cases = [
        ("a.log", " \n", "a.log:1", "the file is empty"),
        ("a.log", "coin\ntae\n", "a.log:2", "did you mean `tea`"),
        ("a.log", "coin\ntea?\n", "a.log:2", "the model has tea!"),
        ("a.log", "fill(4,true)\n", "a.log:1", "the model has fill(1,"),
        ("a.log --only fill", "noise\nfill(4,true)\n", "a.log:2", "the model has fill(1,"),
        ("a.log", "coin\ntau\n", "a.log:2", "--hide tau"),
        ("a.log --hide coin!", "coin\n", "a.log:1", "write `coin?` or `coin!`"),
        (
            "a.log --hide noise,nosie",
            "noise\ntea\n",
            "--hide",
            "neither the model nor a log has an action `nosie`",
        ),
        ("a.log --only coin", "12:00 coin\n", "a.log:1", "12:00 coin"),
        ("a.log --only tae", "coin\n", "--only", "did you mean `tea`"),
        ("a.log", "coin\nte", "a.log:2", "no line end"),
        ("a.log --deny warnings", "coin\ntea", "a.log:2", "what is left of `teapot!`"),
        ("a.log", "coin\n# note\rtae\n", "a.log:2", "carriage return"),
        ("a.log", "coin\n\0\0\0", "a.log:2", "zero bytes"),
        ("a.log", "1,coin\n", "a.log:1", "--column"),
        ("a.log --column step", "coin\ntea\n", "a.log:1", "no column `step`"),
        ("a.csv --column stpe", "Monday\ntime,step\n1,coin\n", "a.csv:2", "did you mean `step`"),
        ("a.csv --column 3", "1,coin\n", "a.csv:1", "no column `3`"),
        ("a.csv", "1,tea\ntime,action\n1,coin\n", "a.csv:1", "no column `action`"),
        ("a.csv", "action,event\ncoin,tea\n", "a.csv:1", "`action` or `event`"),
        ("a.csv", "time,action\n1,coin\n2,\n", "a.csv:3", "no action in column 2"),
        ("a.csv", "action,time\ncoin,1\ntea", "a.csv:3", "1 cell"),
        ("a.csv", "action,time\nfill(1,true),1\n", "a.csv:2", "3 cells"),
        ("a.csv", "action,note\ncoin,\"a\ncoin,b\n", "a.csv:2", "never closed"),
        ("a.csv", "action,note\ncoin,\"a\ncoin,\"b\"\n", "a.csv:3", "after its closing quote"),
        ("a.jsonl", "{\"action\":\"coin\"}\n{\"action\":\"tea\"", "a.jsonl:2", "ends too early"),
        ("a.jsonl", "{\"action\":\"coin\"}\n{\"event\":\"tea\"}\n", "a.jsonl:2", "no key `action`"),
        ("a.jsonl", "{\"action\":null}\n", "a.jsonl:1", "is empty"),
        ("a.json", "[\"coin\"]\n", "a.json:1", "jq -c"),
    ];
    for (arguments, log, place, cause) in cases {
        let stderr = replay(log, arguments).expect(2).stderr;
        assert!(stderr.contains(place) && stderr.contains(cause), "{log:?}: {stderr}");
    }
}

#[test]
fn a_log_with_nothing_to_check_has_no_verdict_unless_another_fails() {
    let cases = [("a.log", "# none\n\n"), ("a.csv", "time,action\n"), ("a.log --only tea", "coin\nx\n")];
    for (arguments, log) in cases {
        let answer = replay(log, arguments).expect(3).json();
        assert_eq!(
            (&answer["holds"], &answer["limit"]["name"]),
            (&Value::Null, &json!("no-events")),
            "{log:?}"
        );
    }
    let folder = shop(&[("empty", "# none"), ("good", "coin\n"), ("bad", "tea\n")]);
    folder.run("replay m.fam good empty").expect(3);
    assert_eq!(folder.run("replay m.fam empty bad good --json").expect(1).json()["complete"], false);
    folder.run("replay m.fam bad missing").expect(2);
}

#[test]
fn hidden_actions_are_passed_over_in_the_log_and_are_unseen_in_the_model() {
    let verdict = first(replay("ping(1)\ntea\ncoin?\nping(2)!\nteapot\n", "a.log --hide ping,coin"), 0);
    assert_eq!((&verdict["events"], &verdict["hidden"]), (&json!(2), &json!(3)));
    assert_eq!(
        first(replay("INFO up, 3 s\nleft(2)\ntea\n", "a.log --only tea,left --where !Tea"), 1)["line"],
        3
    );
    // The hidden name comes only after the failure.
    assert_eq!(first(replay("tea\nping\n", "a.log --hide ping"), 1)["line"], 1);
}

#[test]
fn standard_input_is_judged_before_it_ends() {
    let folder = shop(&[]);
    let mut command = Command::new(REFAM);
    command.args(["replay", "m.fam", "-", "--timeout", "60"]).current_dir(folder.path());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"coin\ntea\ntea\n").unwrap();
    let output = Output::from(child.wait_with_output().unwrap()).expect(1);
    assert!(output.stdout.starts_with("-:3: no product allows tea here"), "{}", output.stdout);
}

#[test]
fn a_long_log_stores_few_states_and_a_step_that_goes_wrong_is_an_error() {
    let model =
        "features Fast \n var n : 0..1000 = 0 \n initial s \n s -> s : tick(n)! do n = n + (Fast ? 2 : 1)";
    let log = |end: usize| String::from_iter((0..end).step_by(2).map(|n| format!("tick({n})\n")));
    let folder = Folder::with(&[("m.fam", model), ("long", &log(1000)), ("longer", &log(1002))]);
    assert_eq!(first(folder.run("replay m.fam long --max-states 100 --json"), 0)["when"], "Fast");
    assert!(folder.run("replay m.fam longer --max-states 100").expect(2).stderr.contains("m.fam:4"));
}

#[test]
fn logs_become_tests_and_that_of_a_failure_finds_the_fault_again() {
    let folder = shop(&[("good", "coin\ntea\n"), ("bad", "coin\ntea\nleft(0)\n")]);
    folder.write("faulty.fam", &SHOP.replace("when cups > 0", "when cups > 0 | Tea"));
    let answer = folder.run("replay m.fam good good --coverage -o s.json --json").expect(0).json();
    assert_eq!((&answer["coverage"]["covered"], &answer["coverage"]["total"]), (&json!(2), &json!(6)));
    folder.run("replay m.fam bad good -o s.json").expect(1);
    let tests = serde_json::from_str::<Value>(&folder.read("s.json")).unwrap()["tests"].take();
    assert_eq!(tests.as_array().unwrap().len(), 2);
    assert_eq!((&tests[0]["trace"], &tests[1]["refuses"]), (&json!(["coin?", "tea!"]), &json!(["left(0)!"])));
    folder.run("check m.fam m.fam --suite s.json").expect(0);
    folder.run("run m.fam s.json --product only:Tea -- refam simulate faulty.fam").expect(1);
    folder.run("replay m.fam good -o good").expect(2);
}
