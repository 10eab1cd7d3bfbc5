//! Small inputs that stand for too much, in `scenarios`, `frames`, `templates` and `budget`.

use crate::common::{Folder, Output};

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn run(line: &str, text: &str) -> Output {
    Folder::with(&[("input", text)]).run(&format!("{line} input"))
}

fn drawn(body: &str) -> String {
    format!("@startuml\n{body}\n@enduml\n")
}

#[test]
fn a_limit_is_named_with_its_file() {
    let case = |rest: String| format!("Use case: A\nMain flow:\n{rest}");
    let steps = each(1100, |n| format!("{}. step\n", n + 1));
    let wide = each(2000, |n| format!(",{n}"));
    let valued = each(16, |n| format!("' refam: values m(x{n}): 1, 2\n"));
    let call = format!("A -> B : m({}1{})", each(16, |n| format!("x{n}, ")), ", 1".repeat(100));
    for (line, text, limit) in [
        ("scenarios", case(format!("{steps}Exceptions:\n{}", "*a. off\n".repeat(1000))), "requirement-size"),
        ("scenarios", case(format!("1. x\nVariability:\nV0: Scope\nF{wide}")), "exclusive-features"),
        ("frames", each(5000, |n| format!("C{n}:\n a. [single]\n")), "frames"),
        (
            "frames",
            format!("A: 0{wide}\nB: <A>\n[A] LIKE \"{0}\";", "*".repeat(50_000)).replace("A: 0", "A: x"),
            "model-size",
        ),
        ("frames --strength 2", format!("A: x{wide}\nB: <A>\nC: <A>"), "rows"),
        ("templates --lifeline B --to pytest", drawn(&(valued + &call)), "template-tests"),
        (
            "budget --count 999999",
            drawn(&format!("A -> B : m({}y)", each(30, |n| format!("x{n}, ")))),
            "procedures",
        ),
        ("budget --count 1", drawn(&"break off\nA -> B : m()\nend\n".repeat(2100)), "subcase-size"),
        (
            "budget --count 1",
            drawn(&format!("rectangle r {{\n{}}}\nr --> r", each(1001, |n| format!("usecase u{n}\n")))),
            "links",
        ),
    ] {
        let output = run(&format!("{line} --json"), &text).expect(3);
        assert_eq!(output.json()["limit"]["name"], limit, "{line}");
        assert!(output.stderr.contains("no verdict: input"), "{output:?}");
    }
}

#[test]
fn deep_groups_partitions_subsystems_and_breaks_are_refused() {
    let breaks =
        "' refam: features F\n".to_owned() + &"break F\nA -> B : m()\nend\nbreak !F\nend\n".repeat(600);
    for (line, text) in [
        ("scenarios", drawn(&format!("start\n{}:a;", "group g\n".repeat(1001)))),
        ("scenarios", drawn(&format!("{}(*) --> a", "partition p {\n".repeat(1001)))),
        ("scenarios", format!("Use case: A\nSubsystem: {}\nMain flow:\n1. x", "a/".repeat(1001))),
        ("templates --lifeline B", drawn(&breaks)),
    ] {
        let output = run(line, &text).expect(2);
        assert!(output.stderr.contains("nested more than"), "{output:?}");
    }
}

#[test]
fn use_cases_that_include_each_other_are_refused() {
    let case = |name: &str, rest: &str| format!("Use case: {name}\nMain flow:\n1. x\n{rest}\n");
    for (text, cycle) in [
        (case("A", "2. Include A"), "input:4: these include each other in a cycle: `A` -> `A`"),
        (
            case("Z", "2. Include A") + &case("A", "2. Include B") + &case("B", "2. Include A"),
            ": `A` -> `B` -> `A`",
        ),
    ] {
        for line in ["scenarios", "inspect", "budget --count 1"] {
            let output = run(line, &text).expect(2);
            assert!(output.stderr.contains(cycle), "{line}: {output:?}");
        }
    }
}

#[test]
fn a_cycle_of_inclusions_that_a_path_can_leave_is_cut_with_a_warning() {
    let log_in = "Use case: Log in\nMain flow:\n1. Enter\n2. Admit\n";
    let reset = "Use case: Reset\nMain flow:\n1. Choose\n2. Include Log in\n";
    let forgotten = "Includes: Reset\nAlternative flows:\n1a. Forgotten:\n1a1. Include Reset\n";
    for text in [[log_in, forgotten, reset], [log_in, reset, "Extends: Log in at step 1 if new\n"]] {
        let output = run("scenarios", &text.concat()).expect(0);
        assert!(output.stderr.contains("includes itself") && output.stdout.contains("Choose"), "{output:?}");
        run("budget --count 1", &text.concat()).expect(0);
    }
    let drawn = |body| format!("@startuml\ntitle Sort\nstart\n{body}\nstop\n@enduml\n");
    let output = run("scenarios", &drawn("if (long?) then (yes)\n:Halve {include Sort};\nendif")).expect(0);
    assert!(output.stderr.contains("includes itself"), "{output:?}");
    let output = run("scenarios", &drawn(":Halve {include Sort};")).expect(2);
    assert!(output.stderr.contains("in a cycle"), "{output:?}");
}

#[test]
fn an_activity_in_xmi_may_call_itself() {
    let text = r#"<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML">
        <packagedElement xmi:type="uml:Activity" xmi:id="a" name="Sort">
        <node xmi:type="uml:CallBehaviorAction" xmi:id="n" name="Sort the rest" behavior="a"/>
        </packagedElement></uml:Model>"#;
    let output = run("scenarios", text).expect(0);
    assert!(
        output.stderr.contains("includes itself") && output.stdout.contains("Sort the rest"),
        "{output:?}"
    );
}

#[test]
fn a_deep_tree_is_shown_in_short_lines() {
    let arcs = each(100, |n| format!("(u{n}) ..> (u{})\n", n + 1));
    let shown = run("budget --trees", &drawn(&arcs)).expect(0).stdout;
    assert!(shown.contains("(depth 100) u100") && shown.lines().all(|line| line.len() < 120), "{shown}");
}
