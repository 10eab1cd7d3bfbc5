//! Orders of outputs and further attempts, in each language.

use serde_json::json;

use crate::common::Folder;
use crate::frameworks::{junit, pytest, rust};

/// Each input is answered by `x!` and `y!` in either order, but `toss?` by just one of them.
const MODEL: &str = "features A
initial s
s -> both : swap?
s -> both : spoil?
both -> onlyY : x!
both -> onlyX : y!
onlyY -> s : y!
onlyX -> s : x!
s -> fork : stray?
fork -> onlyY : x!
fork -> astray : y!
astray -> s : x! [!A]
astray -> elsewhere : x! [A]
s -> choice : toss?
choice -> s : x!
choice -> s : y!
";

/// It begins each answer with `y!`, but for that to `toss?` in a second attempt.
const SYSTEM: &str = "s swap? a, s stray? a, a y! b, b x! s, s spoil? c, c y! d, d y! s, \
    s toss? e, e y! f, f reset again, again toss? b";

/// Emits the tests to `file`, and looks for their verdicts in the report that `run` gives.
fn assert_verdicts(framework: &str, file: &str, run: impl Fn(&Folder) -> String) {
    let test = |input: &str, outputs: &[&str]| json!({"id": input, "trace": ([&[&*format!("{input}?")], outputs].concat())});
    let both = ["x!", "y!"];
    let tests = [test("swap", &both), test("spoil", &both), test("stray", &both), test("toss", &["x!"])];
    let rows = SYSTEM.split(", ").map(|row| row.replace(' ', "\t") + "\n");
    let folder = Folder::with(&[
        ("m.fam", MODEL),
        ("s.json", &json!({"tests": tests}).to_string()),
        ("system.tsv", &format!("A\n{}", String::from_iter(rows))),
        ("conftest.py", include_str!("../drivers/conftest.py")),
        ("TableTest.java", include_str!("../drivers/TableTest.java")),
        ("table.rs", include_str!("../drivers/table.rs")),
    ]);
    folder.run(&format!("emit m.fam s.json --to {framework} -o {file}")).expect(0);
    let report = run(&folder);
    assert!(report.contains("failed: came y!, not x!; after: reset, spoil?, y!"), "{report}");
    let strayed =
        "inconclusive: came x!, not an order that the test can go on from; after: reset, stray?, y!";
    assert!(report.contains(strayed), "{report}");
    assert!(!report.contains("reset, swap?") && !report.contains("reset, toss?"), "{report}");
}

#[test]
#[ignore = "needs .ci/tools"]
fn pytest_takes_any_order_and_tries_again() {
    assert_verdicts("pytest", "test_emitted.py", |folder| {
        let report = pytest(folder.path(), &[]).expect(1).stdout;
        assert!(report.contains("2 failed, 2 passed"), "{report}");
        report
    });
}

#[test]
#[ignore = "needs .ci/tools"]
fn junit_takes_any_order_and_tries_again() {
    assert_verdicts("junit", "Emitted.java", |folder| {
        let report = junit(folder.path(), &["Emitted.java", "TableTest.java"]).expect(1).stdout;
        assert!(report.contains(" 2 tests successful"), "{report}");
        report
    });
}

#[test]
#[ignore = "needs .ci/tools"]
fn rust_takes_any_order_and_tries_again() {
    assert_verdicts("rust", "emitted.rs", |folder| {
        let report = rust(folder.path(), "table.rs").expect(101).stdout;
        assert!(report.contains("2 passed; 2 failed"), "{report}");
        report
    });
}
