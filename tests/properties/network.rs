//! Small random systems of components, as `.fam` text, and an interpreter for one product of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use prop::sample::select;
use proptest::prelude::*;
use refam::features::{Expr, Product};

use crate::random::{FEATURES, constraint, expr};

/// Every action that a network can show.
pub const LABELS: [&str; 16] = [
    "tau", "a", "a?", "a!", "b", "b?", "b!", "v(0)", "v(0)?", "v(0)!", "v(1)", "v(1)?", "v(1)!", "v(2)",
    "v(2)?", "v(2)!",
];

/// Each condition and update, as text and as a function of `n`, the one shared variable.
type Condition = (&'static str, fn(i64) -> bool);
type Update = (&'static str, fn(i64) -> i64);

const CONDITIONS: [Condition; 5] = [
    ("", |_| true),
    ("", |_| true),
    ("", |_| true),
    ("when n < 2", |n| n < 2),
    ("when n == 0 | n > 1", |n| n == 0 || n > 1),
];
const UPDATES: [Update; 6] = [
    ("", |n| n),
    ("", |n| n),
    ("do n = (n - 1) % 3", |n| (n + 2) % 3),
    ("do n = min(2, n + 1), n = n * n % 3", |n| (n + 1).min(2).pow(2) % 3),
    ("do n = n > 0 ? 0 : 2", |n| if n > 0 { 0 } else { 2 }),
    ("do n = n + 1", |n| n + 1),
];

#[derive(Clone, Debug)]
struct Line {
    source: usize,
    target: usize,
    name: &'static str,
    mark: &'static str,
    /// Only `v` has an argument.
    argument: &'static str,
    guard: Expr,
    condition: Condition,
    update: Update,
}

#[derive(Clone, Debug)]
pub struct Network {
    pub constraint: Expr,
    /// Presence conditions, and transitions.
    components: Vec<(Expr, Vec<Line>)>,
    hides_a: bool,
}

/// The components' states, and `n`.
type State = (Vec<usize>, i64);

fn line(updates: usize) -> impl Strategy<Value = Line> {
    let action = (
        select(&["a", "a", "b", "v", "v", "tau"][..]),
        select(&["", "?", "?", "!"][..]),
        select(&["n", "1", "x: 0..1"][..]),
    );
    let guard = prop_oneof![2 => Just(Expr::True), 1 => expr()];
    (0..2_usize, 0..3_usize, action, guard, select(&CONDITIONS[..]), select(&UPDATES[..updates])).prop_map(
        |(source, target, (name, mark, argument), guard, condition, update)| {
            let mark = if name == "tau" { "" } else { mark };
            Line { source, target, name, mark, argument, guard, condition, update }
        },
    )
}

/// A network in which `n` may leave its range only if `risky`.
pub fn network(risky: bool) -> impl Strategy<Value = Network> {
    let lines = prop::collection::vec(line(UPDATES.len() - usize::from(!risky)), 1..6);
    let components = prop::collection::vec((crate::random::guard(), lines), 2..5);
    (constraint(), components, any::<bool>()).prop_map(|(constraint, components, hide)| {
        let has_a = components.iter().flat_map(|(_, lines)| lines).any(|line| line.name == "a");
        Network { constraint, components, hides_a: hide && has_a }
    })
}

impl Line {
    fn listens(&self) -> bool {
        self.name != "tau" && self.mark != "!"
    }

    fn carries(&self, value: i64, n: i64) -> bool {
        match (self.name, self.argument) {
            ("v", "n") => value == n,
            ("v", "1") => value == 1,
            ("v", _) => value <= 1,
            _ => value == 0,
        }
    }
}

impl Network {
    pub fn text(&self) -> String {
        let mut text = format!("features {}\nconstraint {}\n", FEATURES.join(", "), self.constraint);
        text += if self.hides_a { "var n : 0..2 = 0\nhide a\n" } else { "var n : 0..2 = 0\n" };
        for (at, (presence, lines)) in self.components.iter().enumerate() {
            writeln!(text, "component P{at} [{presence}] {{\n  initial s0").unwrap();
            for state in (0..3).filter(|&state| self.is_final(at, state)) {
                writeln!(text, "  final s{state}").unwrap();
            }
            for Line { source, target, name, mark, argument, guard, condition, update } in lines {
                let argument = if *name == "v" { format!("({argument})") } else { String::new() };
                let data = [condition.0, update.0].join(" ");
                writeln!(text, "  s{source} -> s{target} : {name}{argument}{mark} [{guard}] {data}").unwrap();
            }
            text += "}\n";
        }
        text
    }

    /// The same network without one of its lines, unless that is the last of its component.
    pub fn without_line(&self, component: prop::sample::Index, line: prop::sample::Index) -> Self {
        let mut network = self.clone();
        let (_, lines) = component.get_mut(&mut network.components);
        if lines.len() > 1 {
            lines.remove(line.index(lines.len()));
        }
        network.hides_a &=
            network.components.iter().flat_map(|(_, lines)| lines).any(|line| line.name == "a");
        network
    }

    /// The same network with nine more optional components, which take part in `b`. That is enough for those
    /// that a product lacks to move along.
    pub fn with_listeners(mut self) -> Self {
        let line = |source, target| Line {
            source,
            target,
            name: "b",
            mark: "?",
            argument: "",
            guard: Expr::True,
            condition: CONDITIONS[0],
            update: UPDATES[0],
        };
        for feature in ["A", "B", "C"].repeat(3) {
            let last = if feature == "A" { 2 } else { 0 };
            self.components.push((Expr::feature(feature), vec![line(0, 1), line(1, last)]));
        }
        self
    }

    pub fn initial(&self) -> String {
        describe(&(vec![0; self.components.len()], 0))
    }

    /// The state that a component's first line leads to is final, and so is the start of each second component.
    fn is_final(&self, component: usize, state: usize) -> bool {
        self.components[component].1[0].target == state || state == 0 && component % 2 == 1
    }

    /// The states that `product` reaches, each with whether it is a deadlock. `n` must stay in its range.
    pub fn reached(&self, product: &Product) -> BTreeMap<String, bool> {
        let mut stack = vec![(vec![0; self.components.len()], 0)];
        let mut reached = BTreeMap::new();
        while let Some(state) = stack.pop() {
            let steps = self.steps(product, &state);
            let present = (0..self.components.len()).filter(|&at| product.satisfies(&self.components[at].0));
            let is_final =
                present.clone().count() > 0 && present.clone().all(|at| self.is_final(at, state.0[at]));
            if reached.insert(describe(&state), steps.is_empty() && !is_final).is_none() {
                stack.extend(steps.iter().map(|(_, parts)| successor(&state, parts).unwrap()));
            }
        }
        reached
    }

    /// The transitions that `product` can reach, or `None` if `n` leaves its range.
    pub fn interpret(&self, product: &Product) -> Option<BTreeSet<String>> {
        let mut stack = vec![(vec![0; self.components.len()], 0)];
        let (mut seen, mut transitions) = (BTreeSet::from_iter(stack.clone()), BTreeSet::new());
        while let Some(state) = stack.pop() {
            for (value, parts) in self.steps(product, &state) {
                let next = successor(&state, &parts)?;
                let label = self.label(value, &parts);
                transitions.insert(format!("{} -> {} : {label}", describe(&state), describe(&next)));
                stack.extend(seen.insert(next.clone()).then_some(next));
            }
        }
        Some(transitions)
    }

    /// The features of the lines that leave the components' places in `state`, whatever their `when`:
    /// of those that `is_met` accepts, given the labels that a line can have and whether it needs no prompt.
    pub fn written_features(
        &self,
        state: &str,
        is_met: impl Fn(&[String], bool) -> bool,
    ) -> BTreeSet<String> {
        let lines =
            self.components.iter().enumerate().flat_map(|(at, it)| it.1.iter().map(move |line| (at, line)));
        let leaves = |(at, line): &(usize, &Line)| state.contains(&format!("P{at}.s{},", line.source));
        let mut features = BTreeSet::new();
        for (component, line) in lines.clone().filter(leaves) {
            let senders = lines.clone().filter(|(_, other)| other.name == line.name && other.mark == "!");
            let is_unprompted = if line.listens() && senders.clone().any(|sender| sender.0 != component) {
                senders.clone().any(|sender| leaves(&sender))
            } else {
                !line.listens() || line.name == "a" && self.hides_a
            };
            let values = (0..=2).filter(|&value| (0..=2).any(|n| line.carries(value, n)));
            let names =
                values.map(|value| if line.name == "v" { format!("v({value})") } else { line.name.into() });
            if is_met(&Vec::from_iter(names), is_unprompted) {
                let named = line.guard.features().chain(self.components[component].0.features());
                features.extend(named.map(ToString::to_string));
            }
        }
        features
    }

    /// Each step's argument, and who takes which line in it: the sender first, and then in order.
    fn steps(&self, product: &Product, (places, n): &State) -> Vec<(i64, Vec<(usize, &Line)>)> {
        let all = 0..self.components.len();
        let lines = |component: usize| self.components[component].1.iter();
        let is_present = |component: &usize| product.satisfies(&self.components[*component].0);
        let mut steps = Vec::new();
        for (name, value) in [("tau", 0), ("a", 0), ("b", 0), ("v", 0), ("v", 1), ("v", 2)] {
            let offers = |component: usize, listening: bool| {
                let fits = move |line: &&Line| {
                    (line.name, line.source, line.listens()) == (name, places[component], listening)
                        && product.satisfies(&line.guard)
                        && line.condition.1(*n)
                        && line.carries(value, *n)
                };
                lines(component).filter(fits).map(move |line| (component, line))
            };
            let has = |component, listening| {
                lines(component).any(|line| line.name == name && line.listens() == listening)
            };
            let has_inner_sender = all.clone().any(|sender| {
                has(sender, false) && all.clone().any(|other| other != sender && has(other, true))
            });
            let sent = all.clone().filter(is_present).flat_map(|sender| offers(sender, false)).map(Some);
            for sender in sent.chain((!has_inner_sender).then_some(None)) {
                let mut ways = vec![Vec::from_iter(sender)];
                for listener in all.clone().filter(is_present).filter(|&other| has(other, true)) {
                    if sender.is_none_or(|(own, _)| own != listener) {
                        let longer = ways.iter().flat_map(|way| {
                            offers(listener, true).map(move |offer| [&way[..], &[offer]].concat())
                        });
                        ways = longer.collect();
                    }
                }
                steps.extend(ways.into_iter().filter(|way| !way.is_empty()).map(|way| (value, way)));
            }
        }
        steps
    }

    fn label(&self, value: i64, parts: &[(usize, &Line)]) -> String {
        let mark = ["!", "?"].into_iter().find(|mark| parts.iter().any(|(_, line)| line.mark == *mark));
        match parts[0].1.name {
            "a" if self.hides_a => "tau".into(),
            "v" => format!("v({value}){}", mark.unwrap_or("")),
            name => format!("{name}{}", mark.unwrap_or("")),
        }
    }
}

/// `None` if `n` leaves its range.
fn successor(state: &State, parts: &[(usize, &Line)]) -> Option<State> {
    let mut next = state.clone();
    for (component, line) in parts {
        next.0[*component] = line.target;
        next.1 = Some(line.update.1(next.1)).filter(|n| *n <= 2)?;
    }
    Some(next)
}

fn describe((places, n): &State) -> String {
    let places = places.iter().enumerate().map(|(at, place)| format!("P{at}.s{place}, "));
    format!("{}n={n}", String::from_iter(places))
}
