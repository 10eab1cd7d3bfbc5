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

/// The position and the size of a rectangle in its picture.
fn extent(rectangle: Node) -> [f64; 4] {
    let mut extent =
        ["x", "y", "width", "height"].map(|name| rectangle.attribute(name).unwrap().parse().unwrap());
    for transform in rectangle.ancestors().filter_map(|it| it.attribute("transform")) {
        for (at, shift) in transform["translate(".len()..transform.len() - 1].split(' ').enumerate() {
            extent[at] += shift.parse::<f64>().unwrap();
        }
    }
    extent
}

#[test]
fn no_state_or_label_covers_another() {
    for model in ["vending-faulty.fam", "body-comfort/car.fam", "body-comfort/window.fam", "door.puml"] {
        let svg = refam(&["export", &format!("models/{model}"), "--to", "svg"]).expect(0).stdout;
        let document = Document::parse(&svg).unwrap();
        let is_opaque = |node: &Node| has(node, "paper") || has(node, "box") && !has(node, "composite");
        let placed = document.descendants().filter(|node| is_opaque(node) && node.has_attribute("x"));
        let boxes: Vec<_> = placed.map(extent).collect();
        assert!(boxes.len() > 5);
        for (at, a) in boxes.iter().enumerate() {
            let meets =
                |b: &&[f64; 4]| (0..2).all(|i| a[i] + 0.5 < b[i] + b[i + 2] && b[i] + 0.5 < a[i] + a[i + 2]);
            assert_eq!(boxes[..at].iter().find(meets), None, "{model}: {a:?}");
        }
    }
}

/// Far too large to explore.
const COUNTERS: &str = "features Reset, C{1..40}
component Counter(i) [C{i}] {
  var n : 0..1000 = 0
  initial idle
  idle -> busy : add{i}(k: 1..2)? / sum(n)! when n < 999 do n = n + k
  busy -> idle : clear? [Reset] do n = 0
}
component Lamp {
  initial dark
  dark -> lit : clear?
}
instance Counter(1..40)
";

#[test]
fn components_are_drawn_as_written_and_many_instances_once() {
    let folder = Folder::with(&[("m.fam", COUNTERS)]);
    let svg = folder.run("export m.fam --to svg --max-states 1").expect(0).stdout;
    assert_eq!(texts(&svg, "component", "heading"), ["Counter(1) [C1]", "Lamp"]);
    assert_eq!(texts(&svg, "component", "name"), ["dark lit", "idle busy"]);
    let parts = ["action", "reply", "guard", "condition", "update"]
        .map(|part| texts(&svg, "component", part).pop().unwrap());
    assert_eq!(parts, ["clear?", "/ sum(n)!", "[Reset]", "when n < 999", "do n = n + k do n = 0"]);
    assert!(
        svg.contains("add1(k: 1..2)?")
            && svg.contains("var n : 0..1000 = 0")
            && svg.contains("One of 40 instances")
    );

    let headings = |line: &str| texts(&folder.run(line).expect(0).stdout, "component", "heading");
    assert_eq!(headings("export m.fam --to svg --product only:C7"), ["Counter(7) [C7]", "Lamp"]);
    assert_eq!(headings("export m.fam --to svg --around Counter(9).busy"), ["Counter(9) [C9]"]);
    assert!(
        folder
            .run("export m.fam --to svg --around Lamp.drak --max-states 9")
            .expect(2)
            .stderr
            .contains("`Lamp.dark`?")
    );
}

#[test]
fn lines_that_do_not_fit_on_their_arrow_are_listed_in_full() {
    let lines = String::from_iter((0..30).map(|at| format!("s -> s : a{at} when n == {at} do n = n + 1\n")));
    let folder = Folder::with(&[("m.fam", &format!("var n : 0..30 = 0\ninitial s\n{lines}"))]);
    let svg = folder.run("export m.fam --to svg").expect(0).stdout;
    assert_eq!(texts(&svg, "state", "name"), ["s"]);
    assert!((0..30).all(|at| texts(&svg, "label", "condition").contains(&format!("when n == {at}"))));
}

#[test]
fn a_state_diagram_keeps_its_nesting_and_its_effects() {
    let svg = refam(&["export", "models/door.puml", "--to", "svg"]).expect(0).stdout;
    assert_eq!(texts(&svg, "state", "name"), ["", "", "Closed", "Closing", "Moving", "Open", "Opening"]);
    assert!(texts(&svg, "label", "update").contains(&"/ lamp!".into()) && svg.contains("exit / stop!"));
    let document = Document::parse(&svg).unwrap();
    let border = |name| {
        let title = document.descendants().find(|it| it.has_tag_name("title") && it.text() == Some(name));
        extent(title.unwrap().next_sibling_element().unwrap())
    };
    let outer = border("Moving");
    let is_inside =
        |own: [f64; 4]| (0..2).all(|i| outer[i] < own[i] && own[i] + own[i + 2] < outer[i] + outer[i + 2]);
    assert_eq!(["Opening", "Closing", "Open"].map(border).map(is_inside), [true, true, false]);
}

#[test]
fn a_mealy_machine_has_no_state_between_an_input_and_its_output() {
    let dot = "digraph { __start0 -> a; a -> b [label=\"coin / beep\"]; b -> a [label=\"button / coffee\"] }";
    let svg = Folder::with(&[("m.dot", dot)]).run("export m.dot --to svg").expect(0).stdout;
    assert_eq!(texts(&svg, "state", "name"), ["a", "b"]);
    assert_eq!(texts(&svg, "label", "action"), ["button? / coffee!", "coin? / beep!"]);
}

#[test]
fn a_graphwalker_model_has_its_guards_and_actions_and_an_arrow_from_its_start() {
    let json = r#"{"models": [{"startElementId": "a", "actions": ["n = 0;"],
        "vertices": [{"id": "u", "name": "u"}, {"id": "v", "name": "v"}],
        "edges": [{"id": "a", "name": "enter", "sourceVertexId": "u", "targetVertexId": "v"},
        {"id": "b", "name": "add", "sourceVertexId": "v", "targetVertexId": "v", "guard": "n < 2", "actions": ["n++;"]}]}]}"#;
    let svg = Folder::with(&[("m.json", json)]).run("export m.json --to svg").expect(0).stdout;
    assert_eq!(texts(&svg, "label", "action"), ["add", "enter", "enter"]);
    assert!(svg.contains(">when n &lt; 2<") && svg.contains(">do n++<"));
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
fn a_state_of_the_whole_system_is_found_by_some_of_its_parts() {
    let arguments = [
        "export",
        "models/body-comfort/car.fam",
        "--to",
        "svg",
        "--around",
        "Alarm.armed, Window.gap=1",
        "--states",
        "1",
    ];
    let names = texts(&refam(&arguments).expect(0).stdout, "state", "name");
    assert!(names[0].contains("Alarm.armed") && names[0].contains("Window.gap=1"), "{names:?}");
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
fn a_counterexample_follows_its_hidden_steps_through_the_components() {
    let svg = drawn(&["check", "models/body-comfort/car.fam", "models/body-comfort/no-false-alarm.fam"], 1);
    assert!(texts(&svg, "label telling", "condition").contains(&"when disturbed".into()));
    assert!(
        texts(&svg, "label run", "action").contains(&"motion!".into()) && svg.contains("motion! (hidden)")
    );
    assert!(svg.contains("Not drawn: left, right, Led."));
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

#[test]
fn a_run_that_breaks_a_property_is_drawn_with_its_loop() {
    let model = "features Stuck \n initial a \n a -> b : begin \n b -> c : try \n c -> b : \"<again>\" [Stuck] \n c -> a : end";
    let folder = Folder::with(&[("m.fam", model)]);
    let drawn = |formula, status| {
        folder.refam(&["verify", "m.fam", "--property", formula, "--svg", "v.svg"]).expect(status);
        folder.read("v.svg")
    };
    let lasso = drawn("always eventually on(end)", 1);
    assert_eq!(texts(&lasso, "label run", "action").len(), 3);
    assert_eq!(texts(&lasso, "label telling", "action"), ["<again>", "try"]);
    assert_eq!(texts(&lasso, "state end", "name"), ["b"]);
    assert!(lasso.contains("steps 2 to 3, for ever"));
    let finite = drawn("never c", 1);
    assert!(texts(&finite, "label telling", "action").is_empty() && !finite.contains("for ever"));
    assert_eq!(texts(&finite, "state end", "name"), ["c"]);
    assert!(texts(&drawn("eventually c", 0), "state", "name").is_empty());
}
