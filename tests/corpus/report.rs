//! The report in a real browser. `.ci/tools` installs what this needs.

use std::path::Path;
use std::process::Command;

use crate::common::Folder;
use crate::corpus;

const SUITE: &str = r#"{"format": 1, "tests": [
    {"id": "soda", "trace": ["coin", "soda"]}, {"id": "tea", "trace": ["card", "tea"]}]}"#;
const PRODUCTS: &str = "name,Soda,Tea,Coin,Card,Cancel,Free
kiosk,1,0,1,0,0,0
hall,1,1,1,0,0,0
office,1,1,1,1,0,0
lobby,1,1,0,1,1,0
";
const MARKUP: &str = r#"features "</script><i>F"
constraint "</script><i>F"
initial "<!--<script>"
"<!--<script>" -> "</svg><i>" : "</script><i>" ["</script><i>F"]
"#;

const UNITS: &str = "features U{1..50}
component Unit(i) [U{i}] {
  var faults : 0..2 = 0
  initial off
  off -> on : ignition?
  on -> on : fault{i}? do faults = faults + 1
}
instance Unit(1..50)
";

/// A model whose state `hub` has more transitions than a page lists.
fn too_large_to_list() -> String {
    let start = "initial s\nfinal done\ns -> done : stop\ns -> stuck : hang\ns -> hub : wide\n";
    format!("{start}{}hub -> far : last\nfar -> s : home\n", "hub -> hub : a\n".repeat(100_000))
}

pub fn node(script: &str, pages: &Path) {
    let paths = std::env::var_os("PATH").unwrap();
    let chromium = std::env::split_paths(&paths).map(|folder| folder.join("chromium")).find(|it| it.exists());
    let output = Command::new("node")
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/corpus/report").join(script))
        .envs([("PAGES", pages), ("CHROMIUM", &chromium.unwrap_or_default())])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
}

#[test]
#[ignore = "needs Node.js"]
fn the_solver_of_the_page_agrees_with_enumeration() {
    node("solver.test.mjs", Path::new(""));
}

#[test]
#[ignore = "needs ../shared, Node.js and Chromium"]
fn the_report_works_in_chromium() {
    let folder = Folder::with(&[
        ("vending.fam", include_str!("../../models/vending.fam")),
        ("faulty.fam", include_str!("../../models/vending-faulty.fam")),
        ("suite.json", SUITE),
        ("shipped.csv", PRODUCTS),
        ("markup.fam", MARKUP),
        ("more.fam", &format!("{MARKUP}\"</svg><i>\" -> end : \"]]>\"\n")),
        ("markup.json", r#"{"format": 1, "tests": [{"id": "t", "trace": ["</script><i>"]}]}"#),
        ("minepump.fam", include_str!("../../models/minepump.fam")),
        ("units.fam", UNITS),
        ("chain.fam", &too_large_to_list()),
        ("plain.fam", "initial s\ns -> s : a\ns -> t : b\n"),
    ]);
    let largest = corpus("families/fts4vmc-claroline/claroline.dot");
    let run = "run vending.fam suite.json --plan plan.json --results r.jsonl --build 1 --product kiosk -- \
        REFAM simulate vending.fam --product only:Soda,Coin";
    for line in [
        "plan vending.fam suite.json --products shipped.csv --where !Cancel --reuse footprint --allow-gaps -o plan.json",
        run,
        "report vending.fam --impl faulty.fam --products shipped.csv --suite suite.json --plan plan.json \
            --results r.jsonl --simulated -o vending.html",
        "plan markup.fam markup.json -o markup-plan.json",
        "report markup.fam --impl more.fam --suite markup.json --plan markup-plan.json --title </script><i> -o markup.html",
        "report minepump.fam -o minepump.html",
        "report plain.fam -o plain.html",
        "report units.fam --max-states 100 -o units.html",
        "report chain.fam -o chain.html",
        "report GUARDED_CAR --impl CAR --counterexamples 1 -o car.html",
        "tests LARGEST --cover transitions -o large.json",
        "plan LARGEST large.json -o large-plan.json",
        "report LARGEST --impl LARGEST --suite large.json --plan large-plan.json -o largest.html",
    ] {
        let word = |word| match word {
            "REFAM" => env!("CARGO_BIN_EXE_refam"),
            "CAR" => concat!(env!("CARGO_MANIFEST_DIR"), "/models/body-comfort/car.fam"),
            "GUARDED_CAR" => concat!(env!("CARGO_MANIFEST_DIR"), "/models/body-comfort/no-false-alarm.fam"),
            "LARGEST" => &largest,
            _ => word,
        };
        folder.refam(&Vec::from_iter(line.split_whitespace().map(word))).expect(0);
    }
    node("page.test.mjs", folder.path());
}
