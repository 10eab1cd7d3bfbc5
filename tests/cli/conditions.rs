//! Conditions and counts as people read them.

use refam::features::Expr;

use crate::common::Folder;

const EDITOR: &str = include_str!("../fixtures/conditions/editor.fam");
const DATABASE: &str = include_str!("../fixtures/conditions/database.fam");

fn folder() -> Folder {
    Folder::with(&[
        ("editor.fam", EDITOR),
        ("stable.fam", include_str!("../fixtures/conditions/stable.fam")),
        ("database.fam", DATABASE),
        ("database.uvl", include_str!("../fixtures/conditions/database.uvl")),
        ("lax.fam", &DATABASE.replace("[!OnConflict]", "[!ConflictRollback & !ConflictIgnore]")),
        (
            "shipped.csv",
            "name,Database,Wal,OnConflict,ConflictRollback,ConflictIgnore,ConflictReplace\nbasic,1,0,0,0,0,0\ncache,1,0,1,0,0,1\nlog,1,1,1,0,0,1\n",
        ),
        ("typing.json", r#"{"format": 1, "tests": [{"id": "t", "trace": ["type"]}]}"#),
    ])
}

#[track_caller]
fn assert_prints(folder: &Folder, line: &str, expected: &str) {
    let output = folder.run(line);
    assert!(output.stdout.contains(expected), "{output:#?}");
}

#[test]
fn a_feature_that_no_guard_names_shortens_text_and_json() {
    let folder = folder();
    assert_eq!(folder.run("check lax.fam database.fam --json").json()["failing_when"], "ConflictReplace");
    folder.run("tests database.fam -o suite.json").expect(0);
    assert!(folder.read("suite.json").contains(r#""ConflictReplace""#));
    assert_eq!(folder.run("coverage database.fam suite.json --deny warnings").expect(0).stderr, "");
    assert_prints(&folder, "order database.fam", "  ConflictReplace  (2 products)");
    assert_prints(
        &folder,
        "impact database.fam lax.fam suite.json",
        "changed: 2, those with ConflictReplace\n",
    );
}

#[test]
fn shards_merge_into_the_short_form() {
    let folder = folder();
    for part in ["1", "2"] {
        folder
            .write(part, &folder.run(&format!("check lax.fam database.fam --json --shard {part}/2")).stdout);
    }
    let merged = folder.run("check lax.fam database.fam --merge 1 2").expect(1);
    assert_eq!(merged.stdout, folder.run("check lax.fam database.fam").stdout);
}

#[test]
fn listed_products_go_by_their_names() {
    let folder = folder();
    let listed = |line: &str| format!("{line} --products shipped.csv");
    assert_prints(&folder, &listed("check lax.fam database.fam"), "fails for 2 of 3 products: cache, log\n");
    assert_prints(
        &folder,
        &listed("inspect database.fam"),
        "stops cache, log; for example cache after insert\n",
    );
    assert_prints(&folder, &listed("tests database.fam -o suite.json"), "  in cache, log\n");
    assert_prints(&folder, &listed("impact database.fam lax.fam suite.json"), "  in cache, log\n");
}

#[test]
fn a_long_condition_is_exact_in_json_and_marked_as_a_part_in_a_line_of_text() {
    let folder = folder();
    let verdict = folder.run("check editor.fam stable.fam --json").expect(1).json();
    let exact: Expr = verdict["failing_when"].as_str().unwrap().parse().unwrap();
    for bits in 0..1_u32 << 10 {
        let position = |name: &str| {
            name.strip_prefix("Plugin").map_or(usize::from(name == "Eco") * 9, |at| at.parse().unwrap())
        };
        let fails = bits & 0x201 == 0x201 || (bits & 0x1fe).count_ones() >= 4;
        assert_eq!(exact.evaluate(&|name| bits >> position(name) & 1 == 1), fails);
    }
    folder.write(
        "flat.fam",
        &format!(
            "features Turbo, Eco, Plugin{{1..8}}
initial s
s -> s : crash [{exact}]"
        ),
    );
    for line in ["order flat.fam", "inspect flat.fam", "coverage editor.fam typing.json"] {
        assert_prints(&folder, line, ", among other cases (this accounts for ");
    }
    assert_prints(
        &folder,
        "check editor.fam stable.fam --where !Plugin1&!Plugin2&!Plugin3&!Plugin4&!Plugin5",
        "Turbo & Eco",
    );
}

#[test]
fn huge_counts_are_rounded_for_people_only() {
    let model = |features: usize, guard: &str| {
        format!("features F{{1..{features}}}\ninitial s\ns -> s : a [{guard}]")
    };
    let folder =
        Folder::with(&[("a", &model(824, "F1 & F2")), ("b", &model(824, "false")), ("c", &model(60, "F1"))]);
    assert_prints(
        &folder,
        "check a b",
        "fails for about 2.8e247 of about 1.1e248 products, or 25%: those with F1 & F2\n",
    );
    assert_prints(&folder, "inspect a", "about 1.1e248 products\n");
    assert_prints(&folder, "inspect c", "1,152,921,504,606,846,976 products\n");
    assert_eq!(folder.run("check a b --json").json()["product_count"].as_str().unwrap().len(), 249);
}
