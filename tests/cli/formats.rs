//! Model files as people and tools really write them.

use refam::formats::{Export, Reader};
use refam::model::Model;

use crate::common::{Folder, refam, state_graph};

pub fn shown(model: &Model) -> Vec<String> {
    let graph = state_graph(model);
    graph.transitions().map(|transition| graph.show(transition)).collect()
}

#[track_caller]
pub fn read(name: &str, text: &str) -> Model {
    Reader::new().parse(name, text).unwrap_or_else(|error| panic!("{error}"))
}

/// Each text is refused at that line, with a message or a way out that has those words.
#[track_caller]
pub fn assert_refused(name: &str, cases: &[(&str, usize, &str)]) {
    for (text, line, words) in cases {
        let explored = |model: Model| model.state_graph(&Default::default(), &Default::default());
        let error = Reader::new().parse(name, text).and_then(explored).map(drop).expect_err(text);
        assert!(error.to_string().contains(words), "{text}\n{error}");
        assert_eq!(error.location().unwrap().line(), Some(*line), "{text}\n{error}");
    }
}

#[test]
fn aut_is_read_in_every_dialect() {
    for text in [
        "des (0,1,2)\n(0,\"f(1,2)\",1)",
        "\u{feff}\r\nDES( 0 , 1 , 2 )  \r\n ( 0 , \"f(1,2)\" , 1 )\t\r\n\r\n",
        "des (0,1,2)\n(0,f(1,2),1)\n",
    ] {
        assert_eq!(shown(&read("m", text)), ["0 -> 1 : f(1,2)"]);
    }
    assert_eq!(state_graph(&read("m", "des (0,1,2)\n(0,\"say \"x\"\",1)")).actions()[1].label(), "say \"x\"");
}

#[test]
fn a_damaged_aut_file_is_refused_with_its_line() {
    assert_refused(
        "m.aut",
        &[
            ("", 1, "header"),
            ("des (5,1,2)\n(0,a,1)", 1, "out of range"),
            ("des (0,0,0)", 1, "out of range"),
            ("des (0,3,2)\n(0,\"a\",1)\n(0,\"a\",7)\n(0,\"a\",1)\n", 3, "out of range"),
            ("des (0,2,2)\n(0,a,1)", 1, "cut short"),
            ("des (0,0,2)\n(0,a,1)", 1, "declares 0 transitions"),
            ("des (0,4000000000,2)\n(0,a,1)", 1, "the file has 1"),
            ("des (0,1,12)\n10,a,1)", 2, "expected a transition"),
            ("des (0,1,2)\n(0,a,1) x", 2, "expected a transition"),
            ("des (0,1,2)\n(0,a,1) (1,b,0)", 2, "one label"),
            ("des (0 1/2 1,1,2)\n(0,a,1)", 1, "probabilistic"),
            ("des (0,1,3)\n(0,a,1 1/2 2)", 2, "probabilistic"),
        ],
    );
}

#[test]
fn a_huge_state_count_in_a_header_costs_no_memory() {
    let model = read("m.aut", "des (7,1,90000000)\n(7,a,89999999)");
    let graph = state_graph(&model);
    assert_eq!((graph.states().len(), shown(&model)), (2, vec!["7 -> 89999999 : a".into()]));
}

#[test]
fn i_is_internal_with_a_warning_unless_it_is_kept_visible() {
    let folder = Folder::with(&[("m.aut", "des (0,1,2)\n(0,i,1)")]);
    let hidden = folder.refam(&["export", "m.aut", "--to", "fam"]).expect(0);
    assert!(hidden.stdout.contains(": tau") && hidden.stderr.contains("m.aut:2"));
    let visible = folder.refam(&["export", "m.aut", "--to", "fam", "--visible-i"]).expect(0);
    assert!(visible.stdout.contains(": i\n") && visible.stderr.is_empty());
}

#[test]
fn lines_may_straddle_blocks_and_outgrow_them() {
    let label = |n: usize| "x".repeat(if n == 9_000 { 200_000 } else { n % 23 });
    let lines: String = (0..20_000).map(|n| format!("({n},\"{}\",{})\n", label(n), n * 7 % 20_000)).collect();
    let model = read("m.aut", &format!("des (0,20000,20000)\n{lines}"));
    let graph = state_graph(&model);
    for (n, step) in graph.transitions().enumerate() {
        assert_eq!((step.source.index(), step.target.index()), (n, n * 7 % 20_000));
        assert_eq!(graph.action(step.action).label(), label(n));
        assert_eq!(graph.locations(step.id)[0].line(), Some(n + 2));
    }
}

#[test]
fn fam_is_read_however_it_is_typed() {
    let text = "\u{feff}# drinks\r\nFeatures Tea,\"Hot #1\"\r\n\r\n\tINITIAL caf\u{e9}\r\n\
        cafe\u{301}->initial:pay(1, 2)?[not Tea] # paid\r\n\
        initial -> \"a b\" : \"serve tea\"! [\"Hot #1\"]\r\n";
    let expected =
        ["caf\u{e9} -> initial : \"pay(1, 2)?\" [!Tea]", "initial -> a b : \"serve tea!\" [\"Hot #1\"]"];
    assert_eq!(shown(&read("m.fam", text)), expected);
}

#[test]
fn mistakes_in_fam_come_with_a_line_and_a_way_out() {
    assert_refused(
        "m.fam",
        &[
            ("features Soda\ninitial s\ns -> s : a [Sode]", 3, "did you mean `Soda`?"),
            ("initial s\ns -> s : a [Soda]", 2, "features Soda"),
            ("features A\nconstraint B\ninitial s", 2, "unknown feature `B`"),
            ("features A, A\ninitial s", 1, "twice"),
            ("features from \"gone.uvl\"\ninitial s", 1, "no file"),
            ("s -> s : a", 1, "no initial state"),
            ("initial s\ninitial t", 2, "second initial"),
            ("inital s", 1, "did you mean `initial`?"),
            ("initial s\ns -> t", 2, "expected `:`"),
            ("initial s\ns --> t : a", 2, "source -> target"),
            ("initial s\ns -> t : serve tea", 2, "double quotes"),
            ("features A\ninitial s\ns -> t : a [A", 3, "expected `]`"),
        ],
    );
}

#[test]
fn a_misspelt_initial_state_gets_a_warning() {
    let model = read("m.fam", "initial idel\nidle -> idle : a");
    assert!(model.warnings()[0].to_string().ends_with("did you mean `idle`?"));
}

#[test]
fn one_feature_model_serves_both_sides() {
    let folder = Folder::with(&[
        ("spec.fam", "features A, B\nconstraint A\ninitial s"),
        ("impl.fam", "initial s\ns -> s : a [B]"),
        (
            "a.fts",
            "<fts><start>s</start><state id='s'><transition target='s' fexpression='X'/></state></fts>",
        ),
        ("b.dot", "digraph { s [initial=True]; s -> s [label=\"a | Y\"] }"),
    ]);
    let names = |first, second| {
        let reader = Reader::new();
        let (first, second) =
            reader.pair(folder.path().join(first), &reader, folder.path().join(second)).unwrap();
        [first, second].map(|model| Vec::from_iter(model.features().names()).join(" "))
    };
    assert_eq!(names("impl.fam", "spec.fam"), ["A B", "A B"]);
    assert_eq!(names("a.fts", "b.dot"), ["X Y", "X Y"]);
}

#[test]
fn vibes_has_three_ways_to_write_its_internal_action() {
    let folder = "tests/fixtures/automata";
    let [epsilon, omitted] = ["epsilon", "omitted"].map(|name| format!("{folder}/vibes-{name}.fts"));
    refam(&["check", &epsilon, &omitted, "--relation", "bisimulation"]).expect(0);
    let printed =
        "<ts><start>s</start><state id='s'><transition target='s' action='NO_ACTION'/></state></ts>";
    assert_eq!(shown(&read("m.ts", printed)), ["s -> s : tau"]);
    let visible =
        Export::new(&read("m.fam", "initial s\ns -> s : epsilon"), "vibes", &Default::default()).unwrap_err();
    assert!(visible.message().contains("cannot hold a visible action `epsilon`"), "{visible}");
}

#[test]
fn vibes_without_a_start_takes_the_given_one() {
    let text = "<fts><state id='a'/><state id='b'/></fts>";
    assert_refused("m.fts", &[(text, 1, "`Reader::initial`")]);
    let model = Reader::new().initial("b").parse("m.fts", text).unwrap();
    let graph = state_graph(&model);
    assert_eq!(graph.describe(graph.initial()), "b");
}

#[test]
fn a_known_format_that_is_not_read_is_named_with_a_way_out() {
    let yakindu = "<xmi:XMI xmlns:xmi='http://www.omg.org/XMI' xmlns:sgraph='http://www.yakindu.org/sct/sgraph/2.0.0'>\n\
        <sgraph:Statechart name='lamp'/></xmi:XMI>";
    for (text, name, way_out) in [
        (include_str!("../fixtures/graphwalker/gw.graphml"), "GraphML", "convert --input"),
        (
            "<?xml version='1.0'?>\n<!-- lamp -->\n<scxml initial='off'><state id='off'/></scxml>",
            "SCXML",
            "PlantUML",
        ),
        (yakindu, "Yakindu", "PlantUML"),
        (
            r#"{"id": "lamp", "initial": "off", "states": {"off": {"on": {"PRESS": "off"}}}}"#,
            "XState",
            "Mermaid",
        ),
        ("import { setup } from 'xstate';\nexport const lamp = setup({})", "XState", "Mermaid"),
        ("const lamp = createMachine({\n  initial: 'off',\n});", "XState", "Mermaid"),
        (
            "#define N 2\nbool lit;\nactive [N] proctype Lamp() {\n  do :: lit -> lit = 0 od\n}",
            "Promela",
            "component",
        ),
        ("export default {\n  initial: 'off',\n  states: { off: {} },\n};", "XState", "Mermaid"),
        ("/* lamp */\ninit { skip }", "Promela", "component"),
        ("<pnml><net/></pnml>", "<pnml>", "XMI"),
    ] {
        for file in ["m", "m.txt", "m.fam", "m.xml"] {
            assert_refused(file, &[(text, 1, name), (text, 1, way_out)]);
        }
    }
    assert_refused("m.json", &[(r#"{"initial": "off", "states": {}}"#, 1, "XState")]);
    assert_refused("m.pml", &[("byte n;", 1, "Promela")]);
    let model =
        read("m", "# active proctype P() and createMachine({\ninitial init\ninit -> proctype : mtype");
    assert_eq!(shown(&model), ["init -> proctype : mtype"]);
}

#[test]
fn what_the_vibes_reader_does_not_understand_is_refused() {
    assert_refused(
        "m.fts",
        &[
            ("<fts>\n<start>idel</start><state id='idle'/></fts>", 2, "did you mean `idle`?"),
            (
                "<fts><start>s</start><state id='s'>\n<transition target='s' fexpr='A'/></state></fts>",
                2,
                "`fexpr`",
            ),
            ("<fts><start>s</start>\n<state id='s'>", 2, "cut short"),
        ],
    );
}

#[test]
fn actions_carry_guards_only_beside_a_feature_diagram() {
    let folder = Folder::with(&[
        ("m.aut", "des (0,2,1)\n(0,\"pay(node(Euro, ff, tt), 2)\",0)\n(0,\"wait(tt)\",0)"),
        ("m.fd", "Dollar,Euro\nnode(Dollar, tt, node(Euro, tt, ff))"),
    ]);
    let featured = folder.refam(&["export", "m.aut", "--features", "m.fd", "--to", "fam"]).expect(0);
    let expected = "features Dollar, Euro\nconstraint Dollar | Euro\ninitial 0\n\n0 -> 0 : pay(2) [!Euro]\n0 -> 0 : wait\n";
    assert_eq!(featured.stdout, expected);
    assert!(folder.refam(&["export", "m.aut", "--to", "fam"]).stdout.contains("wait(tt)"));
}

#[test]
fn the_features_of_a_feature_diagram_may_look_like_kconfig() {
    let folder = Folder::with(&[("m.fd", "config menu\nnode(config menu, tt, ff)")]);
    let answer = folder.refam(&["features", "m.fd"]).expect(0);
    assert!(answer.stdout.contains("config menu"), "{}", answer.stdout);
}

#[test]
fn hiding_goes_by_name_and_part_by_part() {
    let folder =
        Folder::with(&[("m.fam", "initial s\ns -> s : a(1,2)\ns -> s : a(3)|b\ns -> s : ?a\ns -> s : ab")]);
    let actions = |option, names| {
        let output = folder.refam(&["export", "m.fam", "--to", "fam", option, names]).expect(0);
        Vec::from_iter(output.stdout.lines().filter_map(|line| line.strip_prefix("s -> s : "))).join(" ")
    };
    assert_eq!(actions("--hide", "a"), "tau b tau ab");
    assert_eq!(actions("--hide", "a(1,2), a?"), "tau a(3)|b tau ab");
    assert_eq!(actions("--only", "b,ab"), "tau b tau ab");
    let slip = folder.refam(&["inspect", "m.fam", "--hide", "abb", "--deny", "warnings"]).expect(2);
    assert!(slip.stderr.contains("did you mean `ab`?"));
}

#[test]
fn export_refuses_by_name_what_a_format_cannot_hold() {
    let folder = Folder::with(&[("m.fam", "features \"Hot tea\", B\ninitial s\ns -> t : a [\"Hot tea\"]")]);
    for (format, words) in [("aut", "--product"), ("vibes", "the feature name \"Hot tea\"")] {
        let output = folder.refam(&["export", "m.fam", "--to", format, "-o", "out"]).expect(2);
        assert!(output.stderr.contains("m.fam:3") && output.stderr.contains(words), "{output:?}");
        assert!(!folder.path().join("out").exists());
    }
    let product = folder.refam(&["export", "m.fam", "--to", "aut", "--product", "\"Hot tea\""]).expect(0);
    assert_eq!(product.stdout, "des (0,1,2)\n(0,\"a\",1)\n");
    let narrowed = folder.refam(&["export", "m.fam", "--to", "fam", "--where", "!B"]).expect(0);
    assert!(narrowed.stdout.contains("constraint !B"));
}

#[test]
fn inspect_fails_only_on_a_denied_kind() {
    let folder = Folder::with(&[("m.fam", "features A\ninitial s\ns -> t : a [A]\nt -> s : b [!A]")]);
    let found = folder.refam(&["inspect", "m.fam", "--json", "--deny", "false-optional"]).expect(0).json();
    assert_eq!((&found["dead"][0]["line"], &found["dead"][0]["reached_when"]), (&4.into(), &"A".into()));
    assert_eq!(found["hidden_deadlocks"][1]["trace"][0], "a");
    folder.refam(&["inspect", "m.fam", "--deny", "dead"]).expect(1);
    folder.refam(&["inspect", "m.fam", "--deny", "deadlock"]).expect(1);
    folder.refam(&["inspect", "m.fam", "--deny", "false-optional", "--where", "A"]).expect(1);
    folder.refam(&["inspect", "m.fam", "--where", "A & !A"]).expect(2);
}
