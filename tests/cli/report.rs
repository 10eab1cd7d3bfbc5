//! What `report` writes. `tests/corpus/report.rs` tries the page in a browser.

use serde_json::{Value, json};

use crate::common::Folder;

fn folder() -> Folder {
    Folder::with(&[
        ("m.fam", include_str!("../../models/vending.fam")),
        ("faulty.fam", include_str!("../../models/vending-faulty.fam")),
        (
            "s.json",
            r#"{"format": 1, "tests": [{"id": "soda", "trace": ["coin", "soda"]}, {"id": "tea", "trace": ["coin", "tea"]}]}"#,
        ),
        ("p.csv", "name,Soda,Tea,Coin,Card,Cancel,Free\nkiosk,1,0,1,0,0,0\nhall,1,1,1,0,0,0\n"),
    ])
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// Each cell of the matrix as its test, its product and its standing.
fn cells(page: &str) -> Vec<String> {
    let grid = &data(page)["grid"];
    let (list, word) =
        (|it: &Value| it.as_array().unwrap().clone(), |it: &Value| it.as_str().unwrap().to_owned());
    let at = |key: &str, place: &Value| &grid[key][place.as_u64().unwrap() as usize];
    let row = |test: Value| {
        let cell =
            |it: &Value| [&test["id"], &at("products", &it[0])["name"], &at("reasons", &it[1])[0]].map(word);
        Vec::from_iter(list(&test["cells"]).iter().map(|it| cell(it).join(" ")))
    };
    list(&grid["tests"]).into_iter().flat_map(row).collect()
}

#[test]
fn a_model_alone_gives_a_page_that_needs_no_other_file() {
    let folder = folder();
    assert_eq!(folder.run("report m.fam -o r.html").expect(0).stdout, "Wrote r.html.\n");
    let page = folder.read("r.html");
    assert!(page.contains("21 products") && page.contains("<svg") && page.contains("no deadlock"));
    assert!(["src=", "url(", "\nimport ", "http:", "https:", "<link"].iter().all(|it| !page.contains(it)));
    assert_eq!(folder.run("report m.fam").expect(0).stdout, page);
}

#[test]
fn the_verdict_is_in_the_page_and_in_the_answer() {
    let folder = folder();
    let answer = folder.run("report m.fam --impl faulty.fam --json").expect(0).json();
    assert_eq!((&answer["holds"], &answer["failing_count"]), (&json!(false), &json!("3")));
    let page = answer["text"].as_str().unwrap();
    assert!(page.contains("Fails for 3 of 21") && page.contains(">{Soda, Tea, Card, Cancel}</button>"));
    assert!(
        folder.run("report m.fam --impl faulty.fam --where Coin").expect(0).stdout.contains("<b>Holds</b>")
    );
}

#[test]
fn a_model_that_is_too_large_to_inspect_has_its_rules_and_its_slips_but_no_clean_bill() {
    let text = "var n : 0..1000000 = 0\nvar unused : bool = false\ninitial s\ns -> s : tick when n < 999999 do n = n + 1\n";
    let page = Folder::with(&[("m.fam", text)]).run("report m.fam --max-states 10").expect(0).stdout;
    assert!(page.contains("<b>Unknown</b>") && page.contains("`unused` is never read"));
    assert_eq!(data(&page)["model"]["network"]["rules"].as_array().unwrap().len(), 1);
}

#[test]
fn no_verdict_gives_no_page() {
    let folder = folder();
    folder.run("report m.fam --impl faulty.fam --max-states 1 -o r.html").expect(3);
    assert!(!folder.path().join("r.html").exists());
}

#[test]
fn switches_do_not_speak_of_the_products_of_another_feature_model() {
    let folder = Folder::with(&[
        ("a.fam", "features A, B\ninitial s\ns -> s : a [B]\n"),
        ("b.fam", "features A\ninitial s\ns -> s : a [A]\n"),
    ]);
    assert_eq!(
        data(&folder.run("report b.fam --impl a.fam").expect(0).stdout)["family"]["verdict"],
        Value::Null
    );
}

#[test]
fn the_matrix_shows_what_applies_is_planned_was_run_and_is_missing() {
    let folder = folder();
    let shown =
        |more: &str| cells(&folder.run(&format!("report m.fam --suite s.json {more}")).expect(0).stdout);
    assert_eq!(shown("--products p.csv"), ["soda kiosk to-run", "soda hall to-run", "tea hall to-run"]);
    folder.run("plan m.fam s.json --products p.csv --reuse footprint --allow-gaps -o plan.json").expect(0);
    assert_eq!(shown("--plan plan.json"), ["soda kiosk to-run", "soda hall to-reuse", "tea hall to-run"]);
    let adapter = "refam simulate m.fam --product only:Soda,Coin";
    folder
        .run(&format!(
            "run m.fam s.json --plan plan.json --product kiosk --results r.jsonl --build 1 -- {adapter}"
        ))
        .expect(0);
    let gated = shown("--plan plan.json --results r.jsonl --simulated");
    assert_eq!(gated, ["soda kiosk passed", "soda hall reused", "tea hall not_run"]);
    let recorded = shown("--products p.csv --results r.jsonl --simulated");
    assert_eq!(recorded, ["soda kiosk passed", "soda hall not_run", "tea hall not_run"]);
    let real = folder.run("report m.fam --suite s.json --plan plan.json --results r.jsonl").expect(0);
    assert!(real.stderr.contains("--simulated shows them") && real.stdout.contains("<b>No verdict</b>"));
    assert!(
        folder
            .run("report faulty.fam --suite s.json --plan plan.json")
            .expect(2)
            .stderr
            .contains("has changed")
    );
}

#[test]
fn each_property_has_a_row_and_stands_under_its_requirement() {
    let folder = Folder::with(&[("m.fam", include_str!("../../models/minepump.fam"))]);
    folder.run("tests m.fam --cover transitions -o s.json").expect(0);
    for options in ["", "--suite s.json"] {
        let answer = folder.run(&format!("report m.fam {options} -o r.html --json")).expect(0).json();
        assert_eq!(answer["verification"]["holds"], false);
        let page = folder.read("r.html");
        assert_eq!(page.matches("data-column=\"Verdict\"").count(), 4);
        assert_eq!(page.matches("<summary>Counterexample to").count(), 2);
        let entry = page.split_once("<summary>SAFE-1").unwrap().1.split_once("</details>").unwrap().0;
        assert!(entry.contains("fails on the model") && entry.contains("property NoSpark"), "{entry}");
    }
    let page = folder.refam(&["report", "m.fam", "--property", "possibly Pump.on"]).expect(0).stdout;
    assert!(page.contains("1 of 1 holds") && !page.contains("NoSpark"));
}
