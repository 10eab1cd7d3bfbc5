//! Pictures, read back as XML.

use roxmltree::{Document, Node};

use crate::common::{Folder, refam};

fn has(node: &Node, classes: &str) -> bool {
    classes
        .split(' ')
        .all(|class| node.attribute("class").is_some_and(|own| own.split(' ').any(|it| it == class)))
}

/// For each group with all these classes, the text of its parts with the class `part`. Sorted.
fn texts(svg: &str, classes: &str, part: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    let parts = |group: Node| {
        Vec::from_iter(group.descendants().filter(|it| has(it, part)).filter_map(|it| it.text())).join(" ")
    };
    let mut texts: Vec<_> = document.descendants().filter(|node| has(node, classes)).map(parts).collect();
    texts.sort();
    texts
}

fn chain(length: usize, last: &str) -> String {
    let steps = (0..length).map(|at| format!("s{at} -> s{} : a\n", at + 1));
    format!("initial s0\n{}s{length} -> s0 : {last}\n", String::from_iter(steps))
}

#[test]
fn modalities_differ_in_sign_as_well_as_in_line() {
    let svg =
        refam(&["export", "models/vending.fam", "--to", "SVG", "--where", "Free & Tea"]).expect(0).stdout;
    assert_eq!(texts(&svg, "label must", "action"), ["refund", "start", "steep", "take", "tea"]);
    assert_eq!(texts(&svg, "label optional", "action"), ["soda"]);
    assert_eq!(texts(&svg, "label prohibited", "action"), ["cancel", "card", "coin"]);
    let signs =
        ["must", "optional", "prohibited"].map(|it| texts(&svg, &format!("label {it}"), "sign").remove(0));
    assert_eq!(signs, ["● ", "○ ", "× "]);
    let product =
        refam(&["export", "models/vending.fam", "--to", "svg", "--product", "only:Tea,Free"]).expect(0);
    assert_eq!(texts(&product.stdout, "label prohibited", "action"), ["cancel", "card", "coin", "soda"]);
}

#[test]
fn no_state_or_label_covers_another() {
    for model in ["vending-faulty.fam", "body-comfort/car.fam", "body-comfort/window.fam", "door.puml"] {
        let svg = refam(&["export", &format!("models/{model}"), "--to", "svg"]).expect(0).stdout;
        let document = Document::parse(&svg).unwrap();
        let placed =
            document.descendants().filter(|node| node.has_tag_name("rect") && node.has_attribute("x"));
        let number = |node: Node, name| node.attribute(name).unwrap().parse::<f64>().unwrap();
        let boxes: Vec<_> =
            placed.map(|it| ["x", "y", "width", "height"].map(|name| number(it, name))).collect();
        assert!(boxes.len() > 5);
        for (at, a) in boxes.iter().enumerate() {
            let meets = |b: &&[f64; 4]| (0..2).all(|i| a[i] < b[i] + b[i + 2] && b[i] < a[i] + a[i + 2]);
            assert_eq!(boxes[..at].iter().find(meets), None, "{model}: {a:?}");
        }
    }
}

#[test]
fn a_large_model_shows_a_neighbourhood_and_says_so() {
    let folder = Folder::with(&[("m.fam", &chain(5000, "b"))]);
    let draw = |more: &[&str]| folder.refam(&[&["export", "m.fam", "--to", "svg"], more].concat());
    assert!(draw(&[]).expect(0).stdout.contains("Drawn: 16 of 5,001 states"));
    let svg = draw(&["--around", "s700", "--states", "3"]).expect(0).stdout;
    assert_eq!(texts(&svg, "state", "name"), ["s699", "s700", "s701"]);
    assert_eq!(texts(&svg, "state", "remark"), ["", "", "+1 more"]);
    assert!(draw(&["--around", "S700"]).expect(2).stderr.contains("did you mean `s700`?"));
    assert!(draw(&["--states", "201"]).expect(2).stderr.contains("1 to 200"));
    assert!(
        folder
            .refam(&["export", "m.fam", "--to", "aut", "--states", "3"])
            .expect(2)
            .stderr
            .contains("--to svg")
    );
}

#[test]
fn a_state_of_a_composed_model_is_found_by_some_of_its_parts() {
    let arguments =
        ["export", "models/body-comfort/car.fam", "--to", "svg", "--around", "Alarm.armed", "--states", "1"];
    assert!(texts(&refam(&arguments).expect(0).stdout, "state", "name")[0].contains("Alarm.armed"));
}

fn drawn(arguments: &[&str], status: i32) -> String {
    let folder = Folder::with(&[("a.fam", &chain(300, "b")), ("b.fam", &chain(300, "c"))]);
    let path = |word: &&str| word.replace("models/", concat!(env!("CARGO_MANIFEST_DIR"), "/models/"));
    let arguments: Vec<_> = arguments.iter().map(path).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    let plain = folder.refam(&arguments).expect(status);
    assert_eq!(
        folder.refam(&[&arguments[..], &["--svg", "out.svg"]].concat()).expect(status).stdout,
        plain.stdout
    );
    folder.read("out.svg")
}

#[test]
fn a_counterexample_is_drawn_on_both_sides() {
    let svg = drawn(&["check", "models/vending-faulty.fam", "models/vending.fam"], 1);
    assert_eq!(
        texts(&svg, "state run", "name"),
        ["cancelled", "idle", "paid", "releasing", "reserved", "waiting"]
    );
    assert_eq!(texts(&svg, "state end", "name"), ["cancelled", "releasing"]);
    assert_eq!(texts(&svg, "label telling", "sign"), ["× ", "● "]);
    let svg = drawn(&["compare", "models/vending.fam", "only:Tea,Coin", "!Tea", "--relation", "trace"], 1);
    assert_eq!(texts(&svg, "state end", "name"), ["brewing", "paid"]);
    let svg =
        drawn(&["check", "models/relations/early.fam", "models/relations/late.fam", "--relation", "all"], 1);
    assert!(svg.contains("bisimulation fails") && !texts(&svg, "state end", "name").is_empty());
}

#[test]
fn a_long_counterexample_shows_its_end() {
    let svg = drawn(&["check", "a.fam", "b.fam", "--relation", "trace"], 1);
    assert_eq!(texts(&svg, "state end", "name"), ["s0", "s300"]);
    assert!(texts(&svg, "label run", "number").contains(&"301: ".into()));
    assert!(texts(&svg, "state", "name").len() < 30);
}

#[test]
fn a_check_that_holds_leaves_no_stale_counterexample() {
    let svg = drawn(&["check", "models/vending-impl.fam", "models/vending.fam"], 0);
    assert!(svg.contains("holds for all 21 products") && texts(&svg, "state", "name").is_empty());
}

#[test]
fn the_order_has_each_class_and_each_edge() {
    let arguments = ["order", "models/vending.fam", "--relation", "trace"];
    let order = refam(&[&arguments[..], &["--json"]].concat()).expect(0).json();
    let svg = refam(&[&arguments[..], &["--to", "svg"]].concat()).expect(0).stdout;
    assert_eq!(texts(&svg, "state", "name").len(), order["classes"].as_array().unwrap().len());
    let edges: Vec<[usize; 2]> = serde_json::from_value(order["edges"].clone()).unwrap();
    assert_eq!(texts(&svg, "arrow", "name").len(), edges.len());
    assert!(edges.iter().all(|[a, b]| svg.contains(&format!("class {} refines class {}<", a + 1, b + 1))));
}

#[test]
fn the_weighted_tree_has_final_weights_and_shares() {
    let design = "@startuml\nUser --> (Pay)\nUser --> (Browse)\nnote right of (Pay) : WGH 9\n\
        note right of (Browse) : WGH 1\n@enduml\n";
    let svg = Folder::with(&[("shop.puml", design)]).refam(&[
        "budget",
        "shop.puml",
        "--count",
        "20",
        "--to",
        "svg",
    ]);
    assert_eq!(
        texts(&svg.expect(0).stdout, "state", "remark"),
        ["10.0% · 2 tests", "100.0% · actor", "90.0% · 18 tests"]
    );
}

#[test]
fn markup_in_names_stays_text() {
    let folder =
        Folder::with(&[("m.fam", "initial \"</svg>&\"\n\"</svg>&\" -> \"日本\u{1}\" : \"<b a='\\\"'>\"\n")]);
    let svg = folder.refam(&["export", "m.fam", "--to", "svg"]).expect(0).stdout;
    assert_eq!(texts(&svg, "state", "name"), ["</svg>&", "日本\\u{1}"]);
    assert_eq!(texts(&svg, "label", "action"), ["<b a='\"'>"]);
}
