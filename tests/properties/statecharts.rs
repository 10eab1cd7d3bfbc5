//! Compiling a state diagram commutes with choosing a product, against an interpreter of UML's rules.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use refam::features::{Expr, Product};
use refam::formats::{Export, Reader};
use refam::model::{ActionKind, Model, StateId};

use crate::chart_commands::{assert_commands_agree, assert_faults_agree};
use crate::common::state_graph;
use crate::random::{constraint, guard, products, seeded};

/// A state's name is its path: each letter is a state, and the digit before it its region.
const STATES: [&str; 9] = ["0X", "0Y", "0P", "0P0A", "0P0B", "0P0B0U", "0P0B0V", "0P1C", "0P1D"];
const DEFAULTS: [&str; 4] = ["0X", "0P0A", "0P0B0U", "0P1C"];
const SKELETON: &str = "state s0X \n state s0Y \n [*] --> s0X
    state s0P { \n state s0P0A \n [*] --> s0P0A
      state s0P0B { \n state s0P0B0U \n state s0P0B0V \n [*] --> s0P0B0U \n }
    -- \n state s0P1C \n state s0P1D \n [*] --> s0P1C \n }";
const EVENTS: [&str; 2] = ["a", "b"];
const DEPTH: usize = 4;

/// Events, each with the outputs that follow it. UML leaves the order among regions open, so they are sorted.
type Trace = Vec<(String, Vec<String>)>;

#[derive(Clone, Debug)]
struct Arrow {
    source: &'static str,
    event: &'static str,
    guard: Expr,
    target: &'static str,
    history: &'static str,
}

fn arrow() -> impl Strategy<Value = Arrow> {
    let (state, event) = (|| prop::sample::select(&STATES[..]), prop::sample::select(&EVENTS[..]));
    (state(), event, guard(), state(), prop::sample::select(&["", "[H]", "[H*]"][..])).prop_map(
        |(source, event, guard, target, history)| {
            let from_outside = ["0X", "0Y"].contains(&source) && !history.is_empty();
            let (target, history) = if from_outside { ("0P", history) } else { (target, "") };
            Arrow { source, event, guard, target, history }
        },
    )
}

fn diagram(arrows: &[Arrow], constraint: &Expr) -> String {
    let mut text =
        format!("@startuml\n' refam: features A, B, C, D\n' refam: constraint {constraint}\n{SKELETON}\n");
    for state in &STATES[1..] {
        text += &format!("s{state} : entry / in{state}!\ns{state} : exit / out{state}!\n");
    }
    for (at, Arrow { source, event, guard, target, history }) in arrows.iter().enumerate() {
        text += &format!("s{source} --> s{target}{history} : {event} [{guard}] / effect{at}!\n");
    }
    text + "@enduml"
}

#[derive(Clone, Default)]
struct Running {
    active: BTreeSet<&'static str>,
    /// What was active when `P` was last left.
    memory: BTreeSet<&'static str>,
    outputs: Vec<String>,
}

impl Arrow {
    /// The outermost state that is left: the one around the source, in the innermost region that has both ends.
    fn left(&self) -> &'static str {
        let shares_region = |&end: &usize| self.target.starts_with(&self.source[..end - 1]);
        &self.source[..(2..=self.source.len()).rev().filter(|end| end % 2 == 0).find(shares_region).unwrap()]
    }

    fn conflicts(&self, other: &Self) -> bool {
        other.source.starts_with(self.left()) || self.source.starts_with(other.left())
    }
}

impl Running {
    fn fire(&mut self, at: usize, arrow: &Arrow) {
        let before = self.active.clone();
        self.active.retain(|state| !state.starts_with(arrow.left()));
        let kept = self.active.clone();
        if arrow.left() == "0P" {
            self.memory = before.clone();
        }
        self.active.extend(STATES.iter().filter(|state| arrow.target.starts_with(**state)));
        let restored = self
            .memory
            .iter()
            .filter(|state| arrow.history == "[H*]" || arrow.history == "[H]" && state.len() == 4);
        self.active.extend(restored);
        for default in DEFAULTS {
            let (owner, region) = (&default[..default.len() - 2], &default[..default.len() - 1]);
            if self.active.contains(owner) && !self.active.iter().any(|state| state.starts_with(region)) {
                self.active.insert(default);
            }
        }
        let speaks = |state: &&&str| **state != "0X";
        self.outputs.extend(before.difference(&kept).filter(speaks).map(|state| format!("out{state}!")));
        self.outputs.extend(self.active.difference(&kept).filter(speaks).map(|state| format!("in{state}!")));
        self.outputs.push(format!("effect{at}!"));
    }

    /// Each largest set of enabled transitions without a conflict fires, but none that an inner one overrides.
    fn react(&self, arrows: &[Arrow], event: &str, product: &Product) -> Vec<Self> {
        let is_enabled = |arrow: &Arrow| {
            arrow.event == event && self.active.contains(arrow.source) && product.satisfies(&arrow.guard)
        };
        let is_overridden = |outer: &Arrow| {
            arrows.iter().any(|inner| {
                is_enabled(inner) && inner.source != outer.source && inner.source.starts_with(outer.source)
            })
        };
        let ready = Vec::from_iter(
            (0..arrows.len()).filter(|&at| is_enabled(&arrows[at]) && !is_overridden(&arrows[at])),
        );
        let sets = (1..1 << ready.len()).map(|bits| {
            Vec::from_iter((0..ready.len()).filter(|at| bits >> at & 1 == 1).map(|at| ready[at]))
        });
        let fits = |set: &[usize], at: usize| {
            set.iter().all(|&other| other == at || !arrows[at].conflicts(&arrows[other]))
        };
        let largest = sets.filter(|set| ready.iter().all(|&at| fits(set, at) == set.contains(&at)));
        let fired = largest.map(|set| {
            let mut next = Self { outputs: Vec::new(), ..self.clone() };
            set.into_iter().for_each(|at| next.fire(at, &arrows[at]));
            next
        });
        fired.collect()
    }
}

/// All traces from `start`, given the reactions of each state.
fn traces<S>(start: S, reactions: impl Fn(&S) -> Vec<(String, Vec<String>, S)>) -> BTreeSet<Trace> {
    let (mut found, mut stack) = (BTreeSet::new(), vec![(start, Trace::new())]);
    while let Some((state, trace)) = stack.pop() {
        for (event, mut outputs, next) in if trace.len() < DEPTH { reactions(&state) } else { Vec::new() } {
            outputs.sort();
            stack.push((next, [&trace[..], &[(event, outputs)]].concat()));
        }
        found.insert(trace);
    }
    found
}

fn interpreted(arrows: &[Arrow], product: &Product) -> BTreeSet<Trace> {
    traces(Running { active: ["0X"].into(), ..Running::default() }, |now| {
        let each = |event: &'static str| {
            now.react(arrows, event, product)
                .into_iter()
                .map(move |next| (event.into(), next.outputs.clone(), next))
        };
        EVENTS.into_iter().flat_map(each).collect()
    })
}

fn compiled(model: &Model, product: &Product) -> BTreeSet<Trace> {
    let graph = state_graph(model);
    traces(graph.initial(), |&state: &StateId| {
        let steps = graph.outgoing(state).filter(|&step| product.satisfies(graph.guard(step)));
        let reactions = steps.map(|step| {
            let (mut outputs, mut state) = (Vec::new(), step.target);
            while let Some(output) =
                graph.outgoing(state).find(|step| graph.action(step.action).kind() == ActionKind::Output)
            {
                outputs.push(graph.action(output.action).label().to_owned());
                state = output.target;
            }
            (graph.action(step.action).label().to_owned(), outputs, state)
        });
        reactions.collect()
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn each_product_of_a_state_diagram_behaves_as_uml_says(
        mut arrows in prop::collection::vec(arrow(), 0..12),
        constraint in constraint(),
    ) {
        arrows.push(Arrow { source: "0X", event: "a", guard: Expr::True, target: "0P", history: "" });
        let text = diagram(&arrows, &constraint);
        let model = Reader::new().parse("random.puml", &text).unwrap();
        let copy = Reader::new().parse("copy", Export::new(&model, "mermaid", &Default::default()).unwrap().text()).unwrap();
        let enables = |product: &Product| Vec::from_iter(arrows.iter().map(|arrow| product.satisfies(&arrow.guard)));
        let distinct: BTreeMap<_, _> = products(&constraint).into_iter().map(|product| (enables(&product), product)).collect();
        for product in distinct.values() {
            let expected = interpreted(&arrows, product);
            prop_assert!(compiled(&model, product) == expected, "{product}\n{text}");
            prop_assert!(compiled(&copy, product) == expected, "the copy, in {product}\n{text}");
        }
    }

    #[test]
    fn a_damaged_state_diagram_is_read_or_refused_with_a_line(
        arrows in prop::collection::vec(arrow(), 0..6),
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(NOISE)), 1..5),
    ) {
        let mut text = diagram(&arrows, &Expr::True);
        for (at, noise) in edits {
            let breaks = Vec::from_iter(text.match_indices([' ', '\n']).map(|(at, _)| at));
            text.insert_str(*at.get(&breaks), noise);
        }
        for text in [text.replace("@startuml", "stateDiagram").replace("@enduml", "").replace('\'', "%%"), text] {
            if let Err(error) = Reader::new().parse("damaged", &text) {
                prop_assert!(error.location().and_then(|place| place.line()).is_some(), "{error}");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn the_commands_of_a_state_diagram_have_its_steps(
        mut arrows in prop::collection::vec(arrow(), 0..12),
        constraint in constraint(),
    ) {
        arrows.push(Arrow { source: "0X", event: "a", guard: Expr::True, target: "0P", history: "" });
        assert_commands_agree(&diagram(&arrows, &constraint), &constraint);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn both_engines_agree_on_the_faults_of_a_state_diagram(
        mut arrows in prop::collection::vec(arrow(), 0..12),
        constraint in constraint(),
        each: bool,
    ) {
        arrows.push(Arrow { source: "0X", event: "a", guard: Expr::True, target: "0P", history: "" });
        assert_faults_agree(&diagram(&arrows, &constraint), &constraint, each);
    }
}

const NOISE: &[&str] = &[
    " <<fork>>",
    " <<join>>",
    " <<choice>>",
    " <<history>>",
    " <<start>>",
    " <<end>>",
    " <<exitPoint>>",
    "\n--\n",
    "\n}\n",
    " {\n",
    "[",
    "]",
    "\"",
    "é",
    "/",
    ":",
    "\n[*] --> s0P1D\n",
    "\ns0P --> [*]\n",
    "\n[H] --> s0Y\n",
    "\ns0Y --> s0P0B\n",
    "\nstate s0Y <<fork>>\n",
    "\nstate s0P0A <<join>>\n",
    "\nstate s0P <<choice>>\n",
    " [else]",
];
