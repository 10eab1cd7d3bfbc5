//! State diagrams on sets of states against the search, with every construct that ties regions together.

use proptest::prelude::*;
use proptest::sample::select;
use refam::features::{Expr, Scope};
use refam::formats::{Export, Reader};
use refam::model::Model;
use refam::refine::{Check, Relation};
use refam::suite::{Cover, Criteria, Deriver, Mutator, Refusals, Suite};
use refam::verify::Verifier;
use refam::{Engine, Limits, Projection};

use crate::common::state_graph;
use crate::engines::assert_engines_agree;
use crate::random::{constraint, on_diagrams, products, seeded};

/// Larger models would make the search, and so the tests, slow.
const MOST_STATES: usize = 800;
const MOST_STATES_OF_A_LIST: usize = 150;

/// The states of each region of `P`. `B1` has two regions itself, and `Q` runs beside `P` if the chart says so.
const REGIONS: [&[&str]; 5] = [
    &["A0", "A1", "A2", "Ac"],
    &["B0", "B1", "U0", "U1", "V0", "V1"],
    &["C0", "C1", "C2", "C3", "Cc"],
    &["X", "Y", "P", "Oc", "Outer"],
    &["Q0", "Q1"],
];
const SPEAKERS: [&str; 16] =
    ["A0", "A1", "A2", "B0", "B1", "U0", "U1", "V0", "C0", "C1", "C2", "C3", "P", "X", "Y", "Outer"];

/// Lines that need one another, or stand in a certain place. That is before the comment with the same name.
const OPTIONS: &[&[(&str, &str)]] = &[
    &[("A", "A1 --> [*] : f"), ("B", "B0 --> [*] : a"), ("end", "P --> Y")],
    &[("C", "C0 --> [*] : / last!"), ("end", "P --> [*]")],
    &[
        ("Outer", "state J <<join>>"),
        ("end", "A1 --> J\nU1 --> J : j [C]\nC0 --> J : / came!\nJ --> Y : / met!"),
    ],
    &[
        ("Outer", "state K <<join>>"),
        ("end", "A0 --> K : a [A]\nB0 --> K : a\nC1 --> K : a / came!\nK --> X"),
    ],
    &[("Outer", "state F <<fork>>"), ("end", "Y --> F : b\nF --> C1 : / one!\nF --> B1\nF --> Ac")],
    &[("Outer", "state G <<fork>>"), ("end", "X --> G : c\nG --> U1\nG --> C1")],
    &[("end", "X --> P[H] : b\nP --> X : c")],
    &[("end", "Y --> P[H*] : a\nP --> Y : c [B]")],
    &[("end", "Z --> Outer[H*] : b\nOuter --> Z : d")],
    &[("end", "C0 --> C1[H] : c\nC1 --> C0 : d")],
    &[("C", "[*] --> C1 : [!D] / other!")],
    &[("top", "--\n[*] --> Q0\nQ0 --> Q1 : a [A] / q!\nQ1 --> Q0 : b")],
    &[("end", "A1 : a / inside!\nP : b [A] / around!")],
    &[("end", "A1 --> Y : b [B] / fled!\nC0 --> X : b")],
];

#[derive(Clone, Debug)]
struct Chart {
    arrows: Vec<String>,
    options: Vec<&'static [(&'static str, &'static str)]>,
    /// A state, whether it is its entry, and whether other states have the same output.
    actions: Vec<(&'static str, bool, bool)>,
    /// The first state, and the labels of the initial transitions of two regions.
    start: [&'static str; 3],
}

fn arrow() -> impl Strategy<Value = String> {
    let within = select(&REGIONS[..4]).prop_flat_map(|states| (select(states), select(states)));
    let anywhere = || select(REGIONS[..4].concat());
    let ends = prop_oneof![4 => within, 1 => (anywhere(), anywhere())];
    let trigger = select(&["a", "a", "a", "b", "b", "c", "a, c", "after(1s)", "tau", ""][..]);
    let guard = select(&["", "", "", "[A]", "[!A]", "[B]", "[C & D]", "[n > 0]", "[else]"][..]);
    let effect = select(&["", "", "/ x!", "/ y!", "/ y!, z!"][..]);
    (ends, trigger, guard, effect).prop_map(|((source, target), trigger, guard, effect)| {
        let trigger = if source.ends_with('c') { "" } else { trigger };
        format!("{source} --> {target} : {trigger} {guard} {effect}")
    })
}

fn chart() -> impl Strategy<Value = Chart> {
    let actions =
        prop::collection::vec((select(&SPEAKERS[..]), any::<bool>(), prop::bool::weighted(0.1)), 0..10);
    let start =
        [select(&["X", "X", "P"][..]), select(&["", "", ": [A]"][..]), select(&["", "", ": [D]"][..])];
    (prop::collection::vec(arrow(), 0..14), prop::sample::subsequence(OPTIONS, 0..5), actions, start)
        .prop_map(|(arrows, options, actions, start)| Chart { arrows, options, actions, start })
}

impl Chart {
    fn text(&self, constraint: &Expr) -> String {
        let [first, of_a, of_c] = self.start;
        let mut text = format!(
            "@startuml\n' refam: features A, B, C, D\n' refam: constraint {constraint}
            state Top {{ \n state Z \n state Outer {{ \n state X \n state Y \n state Oc <<choice>>
              state P {{
                state A0 \n state A1 \n state A2 \n state Ac <<choice>> \n [*] --> A0 {of_a}
                A0 --> A1 : a \n Ac --> A2 : [B] \n 'A;
                -- \n state B0 \n [*] --> B0
                state B1 {{ \n state U0 \n state U1 \n [*] --> U0 \n -- \n state V0 \n state V1 \n [*] --> V0 \n }}
                B0 --> B1 : b \n U0 --> U1 : u \n 'B;
                -- \n state C0 \n state Cc <<choice>> \n [*] --> C0 {of_c}
                state C1 {{ \n state C2 \n state C3 \n [*] --> C2 \n }} \n C2 --> C3 : b \n 'C;
              }} \n [*] --> {first} \n 'Outer;
            }} \n [*] --> Outer \n 'top; \n }}
            [*] --> Top \n X --> P : a \n 'end;\n"
        );
        for (place, lines) in self.options.iter().copied().flatten() {
            text = text.replace(&format!("'{place};"), &format!("{lines}\n'{place};"));
        }
        for &(state, is_entry, is_shared) in &self.actions {
            let (kind, name) = (if is_entry { "entry" } else { "exit" }, if is_shared { "" } else { state });
            text += &format!("{state} : {kind} / {kind}{name}!\n");
        }
        text + &self.arrows.join("\n") + "\n@enduml"
    }
}

/// The model of `text`, unless it is too large.
fn read(text: &str) -> Option<Model> {
    let model = Reader::new().parse("random.puml", text).unwrap().ignoring_text();
    model.state_graph(&Scope::all(), &Limits::default().max_states(MOST_STATES)).is_ok().then_some(model)
}

/// Panics unless both engines inspect the diagram alike, and its commands have the steps that the explorer lists.
pub fn assert_commands_agree(text: &str, constraint: &Expr) {
    let Some(model) = read(text) else { return };
    assert_engines_agree(&model, &Scope::all(), &products(constraint), Projection::Whole);
    if state_graph(&model).states().len() > MOST_STATES_OF_A_LIST {
        return;
    }
    let listed = Export::new(&model, "fam", &Limits::default()).unwrap();
    let listed = Reader::new().parse("listed.fam", listed.text()).unwrap();
    let limits = Limits::default().engine(Engine::Diagrams);
    let check = Check::new(&model, &listed).relation(Relation::Trace).equivalence(true).limits(&limits);
    let verdict = check.run().unwrap();
    assert!(verdict.holds, "{verdict}\n{text}");
}

/// Panics unless both engines find the same faults of the diagram killable, in the same products, and kill them.
pub fn assert_faults_agree(text: &str, constraint: &Expr, each: bool) {
    let Some(model) = read(text).filter(|it| state_graph(it).states().len() <= MOST_STATES_OF_A_LIST) else {
        return;
    };
    let criteria = Criteria::new(Cover::Faults, Refusals::Optional).each_product(each);
    let [by_search, by_diagrams] = [Limits::default(), on_diagrams(Limits::default())].map(|limits| {
        let no_tests = Suite::default();
        let mutation =
            Mutator::new(&model, &no_tests).criteria(criteria).limits(&limits).mutate(&Scope::all()).unwrap();
        let survivors = Vec::from_iter(mutation.survivors.iter().map(|it| {
            let when = Vec::from_iter(products(constraint).iter().map(|product| product.satisfies(&it.when)));
            (it.location.line(), it.kind, it.count, when)
        }));
        let score = Deriver::new(criteria).derive(&model, &Scope::all(), &limits).unwrap().score.unwrap();
        (score.killed, score.equivalent, score.undecided, survivors)
    });
    assert_eq!(by_diagrams, by_search, "{text}");
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn the_commands_of_regions_that_depend_on_each_other_have_their_steps(chart in chart(), constraint in constraint()) {
        assert_commands_agree(&chart.text(&constraint), &constraint);
    }
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn diagrams_cover_and_rule_out_the_transitions_that_the_whole_graph_does(
        chart in chart(), constraint in constraint(), each: bool,
    ) {
        let text = chart.text(&constraint);
        if read(&text).is_none() {
            return Ok(());
        }
        let [exact, found] = [Limits::default(), on_diagrams(Limits::default()).on_demand()].map(|limits| {
            // A model remembers its whole graph, so each engine gets a new one.
            let model = Reader::new().parse("random.puml", &text).unwrap().ignoring_text();
            let deriver = Deriver::new(Criteria::default().each_product(each));
            let derived = deriver.derive(&model, &Scope::all(), &limits).unwrap();
            let gaps = derived.uncoverable.into_iter().filter(|gap| gap.kind == "transition");
            (derived.covered, derived.refusals, Vec::from_iter(gaps.map(|gap| (gap.item, gap.reason))))
        });
        prop_assert_eq!(found, exact, "{}", text);
    }

    #[test]
    fn both_engines_agree_on_the_faults_of_regions_that_depend_on_each_other(
        chart in chart(), constraint in constraint(), each: bool,
    ) {
        assert_faults_agree(&chart.text(&constraint), &constraint, each);
    }

    #[test]
    fn both_engines_check_and_verify_state_diagrams_alike(
        chart in chart(), extra in arrow(), constraint in constraint(),
        relation in select(&[Relation::WeakTrace, Relation::WeakFailures, Relation::Ioco][..]),
        property in select(&["never (A1 & U1)", "always (P => eventually !P)", "always possibly C0", "A0 | X"][..]),
    ) {
        let mut changed = chart.clone();
        changed.arrows.push(extra);
        let [Some(own), Some(other)] = [changed, chart].map(|chart| read(&chart.text(&constraint))) else { return Ok(()) };
        let own = own.with_property(property).unwrap();
        let [by_search, by_diagrams] = [Engine::Search, Engine::Diagrams].map(|engine| {
            let limits = Limits::default().engine(engine);
            let verdict = Check::new(&own, &other).relation(relation).limits(&limits).run().unwrap();
            let verified = Verifier::new(&own).limits(&limits).run().unwrap();
            let values = |condition: &Expr| Vec::from_iter(products(&constraint).iter().map(|it| it.satisfies(condition)));
            (values(&verdict.failing_when), verdict.counterexamples.is_empty(), values(&verified.properties[0].failing_when))
        });
        prop_assert_eq!(by_search, by_diagrams);
    }
}
