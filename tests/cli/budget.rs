//! `refam budget`

use serde_json::Value;

use crate::common::{Folder, Output, refam};

const CRITICS: &str = include_str!("../../models/critics/design.puml");
const CHOICES: &str = include_str!("../fixtures/budget/choices-1.tsl");

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn texts<'a>(values: &'a Value, key: &str) -> Vec<&'a str> {
    list(values).map(|value| value[key].as_str().unwrap()).collect()
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// Each leaf with its share, as in `Pay 3, Browse 1`.
fn shares(output: Output) -> String {
    let plan = output.expect(0).json();
    let each =
        list(&plan["leaves"]).map(|leaf| format!("{} {}", leaf["name"].as_str().unwrap(), leaf["share"]));
    each.collect::<Vec<_>>().join(", ")
}

/// The messages of each test case of a leaf.
fn cases(leaf: &Value) -> Vec<String> {
    list(&leaf["cases"]).map(|case| texts(&case["messages"], "message").join(" ")).collect()
}

fn procedures(case: &Value) -> Vec<String> {
    list(&case["procedures"]).map(|procedure| texts(&procedure["choices"], "choice").join("/")).collect()
}

fn uml(body: &str) -> String {
    format!("@startuml\n{body}\n@enduml\n")
}

#[test]
fn the_diagram_of_slide_32_has_two_message_sequences() {
    let plan = refam(&words("budget models/critics --count 2 --json")).expect(0).json();
    let expected = ["DecisionModel() Decision(name, priority)", "GoalModel() Goal(name, priority)"];
    assert_eq!(cases(&plan["leaves"][0]), expected);
    let plan = refam(&words("budget models/critics --count 2 --sequences unit --json")).expect(0).json();
    assert_eq!(
        texts(&plan["leaves"][0]["cases"], "unit"),
        ["DecisionModel", "Decision", "GoalModel", "Goal"]
    );
}

#[test]
fn the_selector_of_slide_42_looks_ahead_and_excludes_the_procedure_of_slide_43() {
    let folder = Folder::with(&[("a.puml", CRITICS), ("c.tsl", CHOICES)]);
    let plan =
        folder.refam(&words("budget a.puml --count 10 --spec c.tsl --json --deny warnings")).expect(0).json();
    let found = procedures(&plan["leaves"][0]["cases"][0]);
    let found: Vec<_> = found.iter().map(|all| all.replace("class constructor/", "")).collect();
    assert_eq!(found, ["0/Naming", "0/Class Selection", "0/Storage", "4/Naming", "4/Storage", "7/Storage"]);
}

#[test]
fn a_small_share_has_every_choice_before_it_repeats_one() {
    let folder = Folder::with(&[("a.puml", &uml("A -> B : f(x : int, y : int, z : bool)"))]);
    let plan = folder.refam(&words("budget a.puml --count 3 --json")).expect(0).json();
    let expected = ["positive/positive/true", "zero/zero/false", "negative/negative/true"];
    assert_eq!(
        procedures(&plan["leaves"][0]["cases"][0]),
        expected.map(|rest| format!("normal call/{rest}"))
    );
}

#[test]
fn mistakes_in_the_specification_have_a_line_and_a_way_out() {
    for (from, to, expected) in [
        (
            "  4.",
            "  4. [if Named]\nDecision.Decision():\n  a. [if Zero] [property Named]",
            "c.tsl:9: the selectors of `Decision.priority`, `Decision.Decision()` wait",
        ),
        ("[if Zero]", "[if Zeor]", "c.tsl:6: unknown property `Zeor`\n  help: did you mean `Zero`?"),
        ("Decision.priority:", "Decision.name:", "c.tsl:9: `Decision.name` has a heading"),
        ("Decision.priority:", "+ Decison.locale:", "did you mean `Decision`?"),
        ("format 1", "format 2", "has format 2"),
    ] {
        let folder = Folder::with(&[("a.puml", CRITICS), ("c.tsl", &CHOICES.replace(from, to))]);
        let output = folder.refam(&words("budget a.puml --count 4 --spec c.tsl")).expect(2);
        assert!(output.stderr.contains(expected), "{}", output.stderr);
    }
}

#[test]
fn the_specification_keeps_edits_and_follows_the_design() {
    let design = |call: &str, state: &str| {
        uml(&format!("A -> Door : {call}"))
            + &uml(&format!("title Door\n[*] --> Shut\nShut --> X : open\n{state} --> X : open"))
    };
    let folder = Folder::with(&[("a.puml", &design("open(code, force, note)", "Ajar"))]);
    let path = folder.path().join("c.tsl");
    let update = || {
        let output = folder.refam(&words("budget a.puml --spec c.tsl --update-spec")).expect(0);
        (std::fs::read_to_string(&path).unwrap(), output.stderr)
    };
    let edited = update().0.replace("  in state Shut.", "  in state Shut. [property Shut] # mine").replacen(
        "  invalid value.",
        "  expired. [if Shut]",
        2,
    );
    std::fs::write(&path, edited + "\n+ Door.locale:\n  en.\n").unwrap();
    std::fs::write(folder.path().join("a.puml"), design("open(code, time)", "Locked")).unwrap();
    let (text, warnings) = update();
    for kept in [
        "Shut. [property Shut] # mine\n  in state Locked.",
        "  valid value.\n  expired. [if Shut]\n\nDoor.force:",
        "Door.time:",
    ] {
        assert!(text.contains(kept), "{text}");
    }
    assert!(!text.contains("Ajar") && !text.contains("Door.note"), "{text}");
    assert!(warnings.contains("no category `Door.force`"), "{warnings}");
    assert_eq!(update().0, text);
    let plan = folder.refam(&words("budget a.puml --spec c.tsl --count 1 --json")).expect(0).json();
    assert_eq!(plan["leaves"][0]["capacity"], 6);
    assert_eq!(procedures(&plan["leaves"][0]["cases"][0]), ["in state Shut/en/valid value/valid value"]);
}

#[test]
fn use_cases_out_of_scope_drop_out_and_the_weights_are_shared_again() {
    let plan =
        |more: &str| shares(refam(&words(&format!("budget models/game-server --stage 1 --json {more}"))));
    assert_eq!(plan("--count 20"), "Join game 3, Move piece: normal flow 9, Throw dice 5, Close game 3");
    assert_eq!(plan("--count 20 --product Chess"), "Join game 4, Move piece: normal flow 12, Close game 4");
    let plan = refam(&words("budget models/game-server --count 5 --product Trivial --json")).expect(0).json();
    assert_eq!(texts(&plan["out_of_scope"], "name"), ["Take piece", "Take piece"]);
}

#[test]
fn rose_and_xmi_give_the_same_tree() {
    for file in ["mdl", "uml"].map(|extension| format!("tests/fixtures/budget/courses.{extension}")) {
        let plan = |more: &str| refam(&words(&format!("budget {file} --json --deny warnings {more}")));
        assert_eq!(shares(plan("--count 20 --stage 1")), "Enrol 18, Withdraw 2");
        let nodes = plan("--trees --product !Paid").expect(0).json()["nodes"].take();
        assert_eq!(texts(&nodes, "kind")[..4], ["actor", "use-case", "realisation", "sequence"], "{file}");
        assert!(!texts(&nodes, "name").contains(&"Pay"));
    }
}

#[test]
fn a_rose_model_gives_activations_conditions_settings_states_and_design_trees() {
    let run = |more: &str| refam(&words(&format!("budget tests/fixtures/budget/courses.mdl --json {more}")));
    let plan = run("--count 3 --diagrams-only").expect(0).json();
    assert_eq!(cases(&plan["leaves"][0]), ["enrol add( )", "enrol", "confirm"]);
    let first = &plan["leaves"][0]["cases"][0];
    assert_eq!(first["conditions"][0], "seats > 0");
    assert_eq!(procedures(first), ["normal call/in state Empty/true/positive"]);
    assert!(texts(&plan["nodes"], "name").contains(&"Courses"));
    assert_eq!(shares(run("--count 2 --tree Courses")), "Save 2");
    let output = refam(&words("inspect tests/fixtures/budget/courses.mdl --diagram Save --json")).expect(0);
    assert_eq!(output.json()["diagram"]["messages"], 2);
}

#[test]
fn a_rose_model_is_decoded_by_its_character_set_and_refused_if_it_is_cut_short() {
    let model = include_str!("../fixtures/budget/courses.mdl");
    let folder = Folder::with(&[
        ("cut.mdl", &model[..900]),
        ("deep.mdl", &format!("(object Petal {}", "(".repeat(5000))),
    ]);
    assert!(folder.refam(&words("budget cut.mdl --count 1")).expect(2).stderr.contains("cut short"));
    assert!(folder.refam(&words("budget deep.mdl --count 1")).expect(2).stderr.contains("nested"));
    let (before, after) = model
        .replace("charSet 0", "charSet 204")
        .split_once("Withdraw")
        .map(|(a, b)| (a.to_owned(), b.to_owned()))
        .unwrap();
    std::fs::write(
        folder.path().join("ru.mdl"),
        [before.as_bytes(), b"\xc2\xfb\xf5\xee\xe4", after.as_bytes()].concat(),
    )
    .unwrap();
    let output = folder.refam(&words("budget ru.mdl --count 10 --stage 1 --json"));
    assert!(output.stderr.contains("the package `Storage` is left out"));
    assert_eq!(shares(output), "Enrol 9, Выход 1");
}

#[test]
fn the_text_template_links_to_diagrams_and_has_scopes_and_variation_points() {
    let text = "Use case: Move\nActors: Player\nWeight: 9\nDiagrams: flow.puml\nMain flow:\n1. Player moves.\n\
                2. {[MP2] Game takes a piece. Cross-Reference. Take}\n\
                Variability:\nMP0: Scope\n0 - Chess, 1 - Trivial\nMP2: Optional\nWhen MP0=0\n\n\
                Use case: Take\nMain flow:\n1. Game takes it.\n\n\
                Use case: Throw\nActors: Player\nWeight: 1\nScope: Trivial\nMain flow:\n1. Player throws.\n";
    let folder = Folder::with(&[("a.txt", text), ("flow.puml", &uml("A -> B : f(a, b, c, d)"))]);
    let plan = |product: &str| {
        shares(folder.refam(&["budget", "a.txt", "--count", "10", "--json", "--product", product]))
    };
    assert_eq!(plan("Chess"), "flow 5, Take 5");
    assert_eq!(plan("Trivial"), "flow 9, Throw 1");
}

#[test]
fn plantuml_is_read_in_all_its_spellings() {
    let text = "left to right direction\n:Main Admin: as Admin\nactor/ \"A User\" as U <<human>> #pink\n\
        rectangle Shop {\n(Start) as (S)\n\"Use it\" as (Use)\nusecase Long as \"Pay\n--\nin words\"\n\
        usecase (Help) as H [[help.puml]]\nusecase R <<realization>>\n}\npackage Core {\n[Billing]\n}\n\
        note \"WGH 9\" as N\nN .. (Use)\nU \"1\" -[#red]up-> \"*\" (S) #line:red : starts\n(Use) -- U\nAdmin--|>U\n\
        (Use) <.left. H : «extend»\nS <|-- Long\nR ..|> Long\nR ..> Billing\nLong --> :Bank:\nS -[hidden]- H";
    let folder = Folder::with(&[("a.puml", &uml(text)), ("help.puml", &uml("A -> B : ask"))]);
    let plan = folder.refam(&words("budget a.puml --trees --json")).expect(0).json();
    let expected = ["A User", "Start", "Pay", "R", "Billing", "Bank", "Use it", "Help", "help"];
    assert_eq!(texts(&plan["nodes"], "name"), expected);
    assert_eq!(plan["leaves"][1]["weight"], 9.0 / 14.0);
}

#[test]
fn a_side_file_overrides_weights_however_it_is_saved() {
    let design = uml("U --> (Pay now)\nU --> (Look)\nnote right of (Look) : WGH 9");
    for weights in [
        "Pay now = 3\n# then\nLook: 1 # low\n",
        "\u{feff}name;weight\r\n\"pay now\";4,5\r\n;\r\nU > Look;1,5\r\n",
        "Pay now,6\nLook\t2",
        "Release 2,,\nWeight,Name,Hours\n6,Pay now,1\n2,Look,9\n",
    ] {
        let folder = Folder::with(&[("a.puml", &design), ("w", weights)]);
        assert_eq!(
            shares(folder.refam(&words("budget a.puml --count 8 --weights w --json"))),
            "Pay now 6, Look 2"
        );
    }
    for (weights, expected) in
        [("\nLok = 3", "w:2: there is no"), ("Lok = 3", "did you mean `Look`?"), ("Look = 10", "from 1 to 9")]
    {
        let folder = Folder::with(&[("a.puml", &design), ("w", weights)]);
        assert!(
            folder.refam(&words("budget a.puml --count 8 --weights w")).expect(2).stderr.contains(expected)
        );
    }
}

#[test]
fn mistakes_in_the_design_have_a_line_and_a_way_out() {
    for (line, expected) in [
        ("note right of (Pay) : WGH 12", "a.puml:4: `12` is no weight"),
        ("note right of (Pay) : refam: scope Tae", "did you mean `Tea`?"),
        ("note right of (Pya) : WGH 2", "did you mean `Pay`?"),
        ("note right of (Pay) : refam: diagram Nowhere", "a.puml:4: there is no sequence diagram `Nowhere`"),
        ("what is this", "a.puml:4: `what is this` is not understood"),
    ] {
        let folder =
            Folder::with(&[("a.puml", &uml(&format!("' refam: features Tea\nU --> (Pay)\n{line}")))]);
        let output = folder.refam(&words("budget a.puml --count 4")).expect(2);
        assert!(output.stderr.contains(expected), "{}", output.stderr);
    }
}

#[test]
fn trees_with_exponentially_many_copies_are_planned_and_shown_folded() {
    let level = |at: usize| {
        format!("(A{at}) --> (B{at})\n(A{at}) --> (C{at})\n(B{at}) --> (A{0})\n(C{at}) --> (A{0})\n", at + 1)
    };
    let folder = Folder::with(&[("a.puml", &uml(&(0..80).map(level).collect::<String>()))]);
    let output = folder.refam(&words("budget a.puml --count 7 --json"));
    assert!(output.stdout.contains("\"folded\": true"));
    assert_eq!(shares(output), "A80 7");
}

#[test]
fn with_too_many_subcases_each_branch_is_still_taken() {
    let options: String =
        (0..30).map(|at| format!("alt c{at}\nB -> C : yes{at}\nelse\nB -> C : no{at}\nend\n")).collect();
    let folder = Folder::with(&[("a.puml", &uml(&format!("A -> B ++ : go\n{options}")))]);
    let output = folder.refam(&words("budget a.puml --count 1 --json")).expect(0);
    let all = cases(&output.json()["leaves"][0]).join(" ");
    assert!((0..30).all(|at| {
        [format!("yes{at}"), format!("no{at}")].iter().all(|label| words(&all).contains(&&**label))
    }));
    assert!(output.stderr.contains("each branch is taken once"));
}

#[test]
fn names_stay_text_in_every_format() {
    let text = uml("usecase \"=SUM(1) <x> & |y|\" as P\nP ..> (Q)")
        + &uml("' refam: use case P\nA -> B : say(\"<a href>\", x)");
    let folder = Folder::with(&[("a.puml", &text)]);
    let written =
        |format: &str| folder.refam(&["budget", "a.puml", "--count", "4", "--to", format]).expect(0).stdout;
    let xml = written("xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert!(document.descendants().any(|node| node.attribute("parent") == Some("=SUM(1) <x> & |y|")));
    assert_eq!(document.descendants().filter(|node| node.has_tag_name("procedure")).count(), 2);
    assert!(written("csv").contains(",'=SUM(1)"));
    assert!(written("markdown").contains("=SUM(1) &lt;x&gt; &amp; \\|y\\|"));
}

#[test]
fn a_folder_brings_its_feature_model_and_its_xmi_in_xml_files() {
    let xmi = r#"<uml:Model xmlns:xmi="http://www.omg.org/spec/XMI/20131001" xmlns:uml="http://www.eclipse.org/uml2/5.0.0/UML">
        <packagedElement xmi:type="uml:UseCase" xmi:id="a" name="Browse"/></uml:Model>"#;
    let folder = Folder::with(&[
        ("export.xml", xmi),
        ("pay.txt", "Use case: Pay\nScope: Card\n\nUse case: Bill\nScope: Invoice"),
        ("shop.uvl", "features\n\tShop\n\t\talternative\n\t\t\tCard\n\t\t\tInvoice\n"),
    ]);
    let output = folder.run("budget . --count 4 --product Card --json --deny warnings");
    assert_eq!(shares(output), "Browse 2, Pay 2");
}

#[test]
fn an_included_activity_diagram_counts_as_a_use_case() {
    let plan =
        refam(&["budget", "models/shop", "--count", "9", "--json", "--deny", "warnings"]).expect(0).json();
    assert!(texts(&plan["leaves"], "name").contains(&"Pay"), "{plan}");
    assert!(
        Folder::with(&[])
            .run("budget . --count 1")
            .expect(2)
            .stderr
            .contains("error: .: there is no use case")
    );
}

#[test]
fn weights_below_two_headings_may_have_comments_and_be_aligned() {
    let design = "Use case: Pay\nActors: Buyer\n\nUse case: Browse\nActors: Buyer\n";
    for weights in ["name,weight\nPay,9 # key\nBrowse,1\n", "name\tweight\nPay\t\t9\nBrowse\t1\n"] {
        let folder = Folder::with(&[("shop.txt", design), ("weights", weights)]);
        let plan = folder.run("budget shop.txt --count 10 --weights weights --json").expect(0).json();
        assert_eq!([&plan["leaves"][0]["share"], &plan["leaves"][1]["share"]], [9, 1]);
    }
}
