//! Automata in DOT, as their tools and people write them.

use refam::Limits;
use refam::features::{Expr, Scope};
use refam::formats::{Export, Reader};
use refam::model::{Modality, Model, ModelBuilder};
use serde_json::{Value, json};

use crate::common::{Folder, Output, REFAM, refam_in, state_graph, words};
use crate::formats::{assert_refused, read, shown};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn run(line: &str) -> Output {
    refam_in(format!("{FIXTURES}/automata").as_ref(), &words(line, &[]))
}

fn inspect(name: &str) -> Value {
    run(&format!("inspect {name}.dot --json")).expect(0).json()
}

fn case(name: &str) -> Model {
    Reader::new().model(format!("{FIXTURES}/automata/{name}.dot")).unwrap()
}

/// A graph that starts in `a`, as LearnLib marks it.
fn learned(body: &str) -> String {
    format!("digraph {{ __start0 -> a\n{body} }}")
}

/// The actions of all steps, in order.
fn actions(model: &Model) -> Vec<String> {
    let graph = state_graph(model);
    graph.transitions().map(|step| graph.action(step.action).label().into()).collect()
}

fn read_as(format: &str, text: &str) -> Model {
    Reader::new().format(format).parse("m.dot", text).unwrap_or_else(|error| panic!("{error}"))
}

fn warnings(model: &Model) -> String {
    Vec::from_iter(model.warnings().iter().map(ToString::to_string)).join("\n")
}

#[test]
fn fts4vmc_has_guards_and_aalpy_has_quiescence() {
    let fts4vmc = "/* a */ digraph { # b\n FM=\"a xor \" + \"b\"\n FeatureModel [label=x]; edge [label=\"go | c\"]\n\
        subgraph cluster { 1 [initial=True] }\n 1 -> 2 -> 1; 2:n -> 2 [label=stay] }";
    let model = read("m", fts4vmc);
    let graph = state_graph(&model);
    assert_eq!(shown(&model), ["1 -> 2 : go [c]", "2 -> 1 : go [c]", "2 -> 2 : stay"]);
    assert!(graph.states().len() == 2 && model.warnings()[0].message().ends_with("free: c"));
    let aalpy = "digraph g { s -> s [label=QUIESCENCE]; s -> t [label=\"?a\"]; __start0 -> s [label=\"\"] }";
    assert_eq!(shown(&read("m", aalpy)), ["s -> t : ?a"]);
}

#[test]
fn a_mealy_machine_is_the_same_from_learnlib_and_aalpy() {
    run("check mealy-learnlib.dot mealy-aalpy.dot --relation bisimulation").expect(0);
    assert_eq!(actions(&case("mealy-aalpy")), ["coin?", "beep!", "push?", "tea!"]);
    let found = inspect("mealy-learnlib");
    assert_eq!([&found["states"], &found["transitions"]], [2, 2]);
    assert_eq!(inspect("mealy-html")["transitions"], 3);
    assert_eq!(actions(&case("mealy-html")), ["Hello?", "Welcome!", "Bye?", "Closed!", "Reset?", "Closed!"]);
}

#[test]
fn an_input_and_its_reply_are_one_written_transition() {
    let model = case("mealy-aalpy");
    let graph = state_graph(&model);
    let lines = graph.transitions().map(|step| graph.locations(step.id)[0].line().unwrap());
    assert_eq!((Vec::from_iter(lines), graph.origin_count()), (vec![2, 2, 3, 3], 2));
    let suite = run("tests mealy-aalpy.dot --cover transitions --json").expect(0).json();
    assert_eq!(suite["tests"][0]["trace"], json!(["coin?", "beep!", "push?", "tea!"]));
}

#[cfg(unix)]
#[test]
fn a_wrong_output_of_a_mealy_machine_fails_check_and_run() {
    let machine =
        |output| learned(&format!("a -> b [label=\"coin/beep\"]; b -> a [label=\"push/{output}\"]"));
    let folder = Folder::with(&[("spec.dot", &machine("tea")), ("impl.dot", &machine("soup"))]);
    assert!(folder.run("check impl.dot spec.dot").expect(1).stdout.contains("soup!"));
    folder.run("tests spec.dot -o s.json").expect(0);
    folder.refam(&["run", "spec.dot", "s.json", "--", REFAM, "simulate", "spec.dot"]).expect(0);
    folder.refam(&["run", "spec.dot", "s.json", "--", REFAM, "simulate", "impl.dot"]).expect(1);
}

#[test]
fn mealy_labels_have_many_forms() {
    for (label, expected) in [
        (r#""get(a/b) / ok / done""#, &["get(a/b)?", "ok / done!"][..]),
        (r#""( / x""#, &["(?", "x!"]),
        (r#""a/B|A""#, &["a?", "B|A!"]),
        (r#""a / ""#, &["a?"]),
        (r#""a / ε""#, &["a?"]),
        (r#""a? / b!""#, &["a?", "b!"]),
        (r#""a&#47;b / x &amp; y""#, &["a/b?", "x & y!"]),
        (r#""a/x\nb/y\l""#, &["a?", "x!", "b?", "y!"]),
        (r#""a\n/ x""#, &["a?", "x!"]),
        ("<<b>a</b> | b<BR/>x / y>", &["a?", "x / y!", "b?", "x / y!"]),
        ("<a<br/>>", &["a?"]),
        ("<<o>a</o> / x>", &["<o>a</o>?", "x!"]),
        (
            "<<table><tr><td>a</td><td>/</td><td>x</td></tr>\n<tr><td>b/y</td></tr></table>>",
            &["a?", "x!", "b?", "y!"],
        ),
    ] {
        assert_eq!(actions(&read("m", &learned(&format!("a -> a [label={label}]")))), expected, "{label}");
    }
}

#[test]
fn the_format_settles_what_a_slash_means() {
    let orders = learned("a -> a [label=\"GET /orders\"]");
    assert_eq!(actions(&read_as("dot", &orders)), ["GET /orders"]);
    let pages = learned("a -> \"b/c\" [label=go]; \"b/c\" [label=\"b/c\"]");
    assert_eq!(shown(&read("m", &pages)), ["a -> b/c : go"]);
    let list = learned("a -> a [label=\"0/1, 1/1\"]");
    assert_refused("m.dot", &[(&list, 2, "one transition or several")]);
    assert_eq!(actions(&read_as("mealy", &list)), ["0?", "1, 1/1!"]);

    let mixed = learned("a -> b [label=\"coin/beep\"]\nb -> a [label=push]");
    let whole = read("m.dot", &mixed);
    assert_eq!(actions(&whole), ["coin/beep", "push"]);
    assert!(warnings(&whole).starts_with("m.dot:3: `push` has no output"), "{}", warnings(&whole));
    let error = Reader::new().format("mealy").parse("m.dot", &mixed).unwrap_err();
    assert!(error.to_string().starts_with("m.dot:3: expected `input / output`"), "{error}");
}

#[test]
fn a_moore_machine_gives_the_output_of_each_state_that_it_enters() {
    run("check moore-impl.dot moore-spec.dot --relation bisimulation").expect(1);
    run("check moore-impl.dot moore-spec.dot --format dot").expect(1);
    let expected = ["dark!", "press?", "lit!", "press?", "dark!"];
    assert_eq!(actions(&case("moore-spec")), expected);
    let lamp = |off, on| learned(&format!("a [{off}]; b [{on}]; a -> b -> a [label=press]"));
    let records = lamp("shape=record label=\"{ a | dark }\"", "shape=record label=\"b|lit\"");
    assert_eq!(actions(&read("m", &records)), expected);
    let decorated = lamp("label=\"{ a | dark }\"", "shape=doublecircle label=\"{ b | lit }\"");
    assert_eq!(actions(&read("m", &decorated)), expected);
    assert_eq!(actions(&read_as("moore", &lamp("label=dark", "label=lit"))), expected);
    assert_refused(
        "m.dot",
        &[
            (&lamp("label=dark", "label=dark"), 2, "`Reader::format` set to moore"),
            (&lamp("label=\"a|1\"", ""), 1, "`b` has none"),
        ],
    );
}

#[test]
fn what_may_be_the_output_of_a_state_is_not_dropped_in_silence() {
    let drawn = |body: &str| format!("digraph {{ i [shape=point]; i -> a\n{body} }}");
    let toggle = |off, on| format!("a [label=\"{off}\"]; b [label=\"{on}\"]; a -> b -> a [label=press]");
    let named = "digraph { i [shape=point]\ni -> \"a/0\"; \"a/0\" -> \"b/1\" [label=press] }";
    for (text, outputs) in [
        (learned(&toggle("dark", "lit")), ["dark!", "lit!"]),
        (learned(&toggle("1", "0")), ["1!", "0!"]),
        (drawn(&toggle("S0\\n0", "S1\\n1")), ["0!", "1!"]),
        (drawn(&toggle("dark", "dark")), ["dark!", "dark!"]),
        (named.into(), ["0!", "1!"]),
    ] {
        let error = Reader::new().parse("m.dot", &text).unwrap_err().to_string();
        assert!(error.contains("as in a Moore machine"), "{error}");
        assert_eq!(actions(&read_as("moore", &text))[..3], [outputs[0], "press?", outputs[1]], "{text}");
        assert_eq!(actions(&read_as("dot", &text))[0], "press", "{text}");
    }
    assert_eq!(actions(&read_as("moore", &learned("a -> b [label=press]"))), ["a!", "press?", "b!"]);

    for text in [drawn(&toggle("dark", "lit")), learned("b [label=done]; a -> b [label=press]")] {
        assert!(warnings(&read("m", &text)).contains("`Reader::format` set to moore"), "{text}");
    }
    for text in [
        learned(&toggle("A", "B")),
        drawn("a [label=\"Idle\\n(cold)\"]; b [label=\"Busy\\n(hot)\"]; a -> b [label=press]"),
        "digraph { __start0 -> s0; s0 [label=0]; s1 [label=q1]; s0 -> s1 -> s0 [label=press] }".into(),
    ] {
        assert_eq!(warnings(&read("m", &text)), "", "{text}");
    }
}

#[test]
fn a_slash_inside_a_marked_input_or_output_parts_nothing() {
    for labels in [["?GET /orders", "!200/OK"], ["read/1?", "I/O error!"]] {
        let text = learned(&format!("a -> b [label={:?}]; b -> a [label={:?}]", labels[0], labels[1]));
        assert_eq!(actions(&read("m", &text)), labels);
    }
    let circuit = learned("a -> b [label=\"x/0\"]; b -> a [label=\"!x/1\"]");
    assert_eq!(actions(&read("m", &circuit)), ["x?", "0!", "!x?", "1!"]);
    assert!(
        warnings(&read("m", &learned("a -> a [label=\"GET /orders\"]")))
            .contains("`Reader::format` set to dot")
    );
    assert_eq!(warnings(&read("m", &learned("a -> a [label=\"coin /ok\"]"))), "");
}

#[test]
fn a_state_may_say_that_it_is_not_final() {
    let model = read("m", "digraph { a [initial=True, final=false]; b [final=yes]; a -> b [label=x] }");
    let graph = state_graph(&model);
    assert_eq!(Vec::from_iter(graph.states().map(|it| graph.final_when(it).to_string())), ["false", "true"]);
}

#[test]
fn an_edge_from_a_cluster_leaves_only_its_own_node() {
    let text = learned("subgraph cluster_on { a -> b [label=x] } a -> c [label=off, ltail=cluster_on]");
    assert!(warnings(&read("m", &text)).contains("joins just its two nodes"));
}

#[test]
fn accepting_states_are_never_dropped() {
    let dfa = |accepting| learned(&format!("a -> b -> a [label=x]; {accepting} [shape=doublecircle]"));
    let folder = Folder::with(&[("even.dot", &dfa("a")), ("odd.dot", &dfa("b"))]);
    assert!(folder.run("check even.dot odd.dot").expect(2).stderr.contains("accepting, as in a DFA"));
    folder.run("check even.dot odd.dot --format dfa").expect(1);
    assert_eq!(actions(&read_as("dfa", &dfa("a"))), ["accept!", "x?", "reject!", "x?", "accept!"]);

    let drawn =
        |more| format!("digraph {{ i [shape=point]; i -> a\nb [peripheries=2]; a -> b [label=x]; {more} }}");
    let model = read("m", &drawn(""));
    let graph = state_graph(&model);
    assert_eq!(Vec::from_iter(graph.states().map(|it| graph.final_when(it).to_string())), ["false", "true"]);
    assert_refused("m.dot", &[(&drawn("b -> a [label=y]"), 2, "accepting")]);
}

#[test]
fn a_featured_fsm_has_guards_on_inputs_and_states() {
    assert_eq!(inspect("ffsm")["product_count"], "2");
    for (product, reply, absent) in [("Tea", "cup!", "sorry!"), ("!Tea", "sorry!", "cup!")] {
        let text = run(&format!("export ffsm.dot --to aut --product {product}")).expect(0).stdout;
        assert!(text.contains(reply) && !text.contains(absent), "{text}");
    }
    let model =
        read("m", &learned("b [label=\"1@[(Hot)]\"]; a -> b [label=\"tea / cup [(Tea implies Cup)]\"]"));
    assert_eq!(
        shown(&model),
        ["a -> b (before cup!) : tea? [Hot & (Tea => Cup)]", "b (before cup!) -> b : cup!"]
    );
}

#[test]
fn may_transitions_are_optional() {
    let found = inspect("modal");
    assert_eq!([&found["must"], &found["optional"]], [2, 1]);
    assert_eq!(shown(&case("modal"))[2], "s1 -> s0 : refund [may_s1_refund_s0]");
    assert!(case("modal").warnings().is_empty());

    let edges = "a -> b [label=\"pay \"]\nb -> a [label=\"tea \", style=dashed]";
    let optional =
        |model: &Model| model.inspect(&Scope::all(), &Limits::default()).unwrap().count(Modality::Optional);
    assert_eq!(optional(&read("m", &format!("digraph {{ name=\"M\"; a [initial=True]; {edges} }}"))), 1);
    let hand_made = read("m", &learned(edges));
    assert!(optional(&hand_made) == 0 && warnings(&hand_made).contains("modality=MAY"));
}

#[test]
fn vibes_writes_guards_after_a_slash() {
    let text = "digraph G { state0[ label = \"idle\", style=filled, color=green ]; state1 [ label = \"paid\" ];\n\
        state0 -> state1 [ label=\" pay(a/b)/!Free \" ]; state1 -> state0 [ label=\" epsilon/true \" ]; }";
    assert_eq!(shown(&read("m", text)), ["idle -> paid : pay(a/b) [!Free]", "paid -> idle : tau"]);
    assert_refused("m.dot", &[(&text.replace("!Free", "0.5"), 2, "probability")]);
}

#[test]
fn automata_that_mean_more_are_refused_by_name() {
    for (body, words) in [
        ("a -> a [label=0.25]", "probability"),
        ("a -> a [label=\"east:1.0\"]", "probability"),
        ("a -> a [label=\"go/mud:0.8\"]; a -> b [label=\"go/ok\"]", "probability"),
        ("a -> a [label=x, probability=0.5]", "probabilistic"),
        ("a -> a [label=\"( / push(()\"]; a -> b [label=1]", "pushdown"),
        ("a -> a [label=\") / ('q0', '(')\"]", "pushdown"),
        ("a -> a [label=\"r/(L0,c)\"]", "pushdown"),
        ("b [label=\"F 0\"]; b -> a [label=F, style=bold]", "procedural"),
        ("__start1 -> b; b [shape=octagon, label=\"\"]", "process graph"),
        ("a [timers=\"t=3\"]", "timers"),
        ("a -> a [label=x, modality=MAY, contract=RED]", "contract"),
        ("a -> a [label=x, modality=often]", "unknown modality"),
        ("a -> b [label=x, dir=back]", "`dir=back`"),
        ("a -> b [label=QUIESCENCE]", "changes the state"),
        ("__start1 -> b", "second initial state"),
        ("a -> __start0 [label=x]", "enters the start mark"),
        ("a -> b", "no action"),
        ("a -> b [label=x, output=y]", "`output` is not read"),
        ("__start0 -> a [label=\"/ hello\"]", "start arrow has the output `hello`"),
    ] {
        assert_refused("m.dot", &[(&learned(body), 2, words)]);
    }
    let transducer = "digraph { a [label=\"0 / x\"]; __start0 -> a; a -> a [label=\"i / o\"] }";
    assert_refused("m.dot", &[(transducer, 1, "subsequential")]);
    let lookalikes = learned("a -> b [label=\"hello/HTTP:1.0\"]; b -> a [label=\"add/push(1)\"]");
    assert_eq!(actions(&read("m", &lookalikes)), ["hello?", "HTTP:1.0!", "add?", "push(1)!"]);
}

#[test]
fn a_damaged_graph_is_refused_with_its_line() {
    assert_refused(
        "m.dot",
        &[
            ("digraph { a [initial=True]\na -> b [label=\"x | \"] }", 2, "expected a feature"),
            ("digraph { a [initial=True]\na -> b [label=x]", 2, "cut short"),
            ("digraph { a [initial=True] }\ndigraph { }", 2, "one graph"),
        ],
    );
    assert_refused("m", &[("graph g { a -- b }", 1, "undirected")]);
    let set = Vec::from_iter((0..1500).map(|node| node.to_string())).join(" ");
    let error = Reader::new().parse("m", &format!("digraph {{ {{{set}}} -> {{{set}}} }}")).unwrap_err();
    assert_eq!(error.kind(), refam::ErrorKind::Limit(refam::Limit::SetEdges));
    let label = "a/x\\n".repeat(2000);
    let error =
        Reader::new().parse("m", &format!("digraph {{ a -> {{{set}}} [label=\"{label}\"] }}")).unwrap_err();
    assert_eq!(error.kind(), refam::ErrorKind::Limit(refam::Limit::CopiedAttributes));
}

#[test]
fn the_start_is_marked_or_given() {
    assert_eq!(shown(&case("start-point")), ["Off -> On : press", "On -> Off : press"]);
    for mark in
        ["i [shape=point]; i -> b [label=start]", "\"\" -> b", "i [style=invis]; i -> b", "start -> b"]
    {
        let model = read("m", &format!("digraph {{ a -> b [label=x]; {mark} }}"));
        let graph = state_graph(&model);
        assert_eq!((&*graph.describe(graph.initial()), graph.states().len()), ("b", 2), "{mark}");
    }
    let unmarked = "digraph {\na -> b [label=\"x/y\"] }";
    assert_refused("m.dot", &[(unmarked, 1, "`Reader::initial`")]);
    let model = Reader::new().initial("b").parse("m.dot", unmarked).unwrap();
    let graph = state_graph(&model);
    assert_eq!(graph.describe(graph.initial()), "b");
}

#[test]
fn the_edges_are_those_that_graphviz_draws() {
    assert_eq!(actions(&case("dot-case")), ["x"]);
    assert!(warnings(&case("dot-case")).contains("`Label` is not used; did you mean `label`?"));
    assert_eq!(actions(&case("dot-reopen")), ["x", "x"]);
    assert_eq!(shown(&case("dot-set")), ["a -> b : x", "a -> c : x"]);
    for (start, body, expected) in [
        ("DiGraph", "EDGE [label=x]; a, b -> c", "a -> c : x, b -> c : x"),
        ("digraph", "subgraph s { b { c } } a -> subgraph s { b } [label=x]", "a -> b : x, a -> c : x"),
        ("digraph", "subgraph s { } edge [label=x]; subgraph s { a -> b }", "a -> b : x"),
        (
            "digraph",
            "edge [label=x]; subgraph t { subgraph s { edge [label=y] } } subgraph s { a -> b }",
            "a -> b : x",
        ),
        (
            "digraph",
            "a -> b [key=k label=x]; a -> b [key=k label=y]; a -> b [label=z]",
            "a -> b : y, a -> b : z",
        ),
        ("digraph", "edge [key=k]; a -> b [label=x]; a -> b [label=y]", "a -> b : x, a -> b : y"),
        ("strict digraph", "a -> b [label=x]; a -> b [label=y]; edge [label=z]; a -> b", "a -> b : y"),
        ("strict digraph", "a -> b [label=x]; a -> b [key=k label=y]", "a -> b : x"),
        ("digraph", "<a> -> \"b\" [label=\"\\T_to\\\n_\\H\"]; a -> c [style=invis]", "a -> b : a_to_b"),
    ] {
        let model = read("m", &format!("{start} {{ a [initial=True]; {body} }}"));
        assert_eq!(shown(&model).join(", "), expected, "{body}");
    }
    let merged = read("m", "strict digraph { a [initial=True]; a -> b [label=x]\na -> b [label=y] }");
    assert!(warnings(&merged).starts_with("m:2: this edge and that of line 1 are one"));
}

#[test]
fn an_export_has_the_form_that_fts4vmc_needs() {
    let export = |text| Export::new(&read("m.fam", text), "dot", &Default::default()).unwrap();
    let plain = export("initial s\ns -> s : a|b\ns -> s : \"GET /orders\"");
    for line in ["FM=\"True\";", "name=\"m.fam\";", "[label=\"a&#124;b | True\"]"] {
        assert!(plain.text().contains(line), "{}", plain.text());
    }
    let mut builder = ModelBuilder::new("m", "s");
    builder.transition("s", "a", "s", Expr::Not(Expr::Not(Expr::feature("A").into()).into()));
    assert!(
        Export::new(&builder.build().unwrap(), "dot", &Default::default())
            .unwrap()
            .text()
            .contains("a | not (not A)")
    );
    let odd = export("features \"Hot tea\"\ninitial s");
    assert!(odd.warnings()[0].message().contains("FTS4VMC will not load"));
}

#[test]
fn an_export_keeps_slashes_and_final_states() {
    let text = "features A\ninitial s\nfinal t\nfinal s [A]\ns -> t : \"GET /a\"\nt -> s : \"b/c\"";
    let model = read("m.fam", text);
    let export = Export::new(&model, "dot", &Default::default()).unwrap();
    assert!(export.warnings().is_empty());
    let copy = read("copy", export.text());
    let copy_graph = state_graph(&copy);
    assert_eq!(shown(&copy), shown(&model));
    assert_eq!(
        Vec::from_iter(copy_graph.states().map(|it| copy_graph.final_when(it).to_string())),
        ["A", "true"]
    );
}

/// The suites were written when these models were read otherwise.
#[test]
fn a_stored_suite_opens_and_is_brought_up_to_date() {
    for (model, suite) in [
        ("automata/mealy-aalpy.dot", "automata/mealy-suite-1.json"),
        ("automata/vibes-epsilon.fts", "automata/vibes-suite-1.json"),
        ("graphwalker/gw-global-mixed.json", "graphwalker/global-suite-1.json"),
    ] {
        let (model, suite) = (format!("{FIXTURES}/{model}"), format!("{FIXTURES}/{suite}"));
        let folder = Folder::with(&[("s.json", &std::fs::read_to_string(&suite).unwrap())]);
        let is_covered = || folder.refam(&["coverage", &model, "s.json", "--fail-under", "100"]).status == 0;
        assert!(!refam::formats::read_suite(&suite).unwrap().tests().is_empty() && !is_covered(), "{suite}");
        folder.refam(&["tests", &model, "-o", "s.json", "--deny", "warnings"]).expect(0);
        assert!(is_covered(), "{suite}");
    }
}
