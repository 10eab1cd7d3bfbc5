//! Small random systems, flat or with components and data, with an interpreter that takes each of their faults.

use std::collections::BTreeSet;
use std::fmt::Write;

use prop::sample::select;
use proptest::prelude::*;
use refam::features::{Expr, Product};
use refam::model::{Action, FaultKind};

use super::judge::Lts;
use crate::network::data::{
    COLLECTIONS, Condition, Context, Data, RAISE, SCALAR, Update, pop, push, set_n, update, when,
};
use crate::random::{FEATURES, constraint, guard};

const CONJUNCTS: [Condition; 3] = [
    when("n < 2", |it, _| Some(it.n < 2)),
    when("n != 1", |it, _| Some(it.n != 1)),
    when("(n == 0 | n > 1)", |it, _| Some(it.n != 1)),
];
const UPDATES: [Update; 3] = [
    update("n = 0", |it, _| set_n(it, 0)),
    update("n = (n + 1) % 3", |it, _| set_n(it, (it.n + 1) % 3)),
    update("n = 2 - n", |it, _| set_n(it, 2 - it.n)),
];

/// Conditions and updates that go together. They never go wrong, unless a fault takes them apart.
const WITH_COLLECTIONS: [(&[Condition], &[Update]); 6] = [
    (
        &[when("len(q) < (A ? 2 : 1)", |it, at| Some(it.q.len() < 1 + usize::from((at.has)("A"))))],
        &[update("push(q, n % 2)", |it, _| push(it, it.n % 2))],
    ),
    (
        &[
            when("len(q) > 0", |it, _| Some(!it.q.is_empty())),
            when("head(q) == 1", |it, _| Some(*it.q.first()? == 1)),
        ],
        &[update("pop(q)", |it, _| pop(it))],
    ),
    (&[CONJUNCTS[0]], &[update("a[n] = true", |it, _| it.a.get_mut(it.n as usize).map(|item| *item = true))]),
    (&[when("(any k in 0..1 : a[k])", |it, _| Some(it.a.contains(&true)))], &[UPDATES[1]]),
    (
        &[when("B", |_, at| Some((at.has)("B")))],
        &[update("n = A ? 1 : 2", |it, at| set_n(it, 2 - i64::from((at.has)("A"))))],
    ),
    (&[], &[update("n = len(q)", |it, _| set_n(it, it.q.len() as i64))]),
];

/// What it is for each item of the array and of the queue to end at its next value.
const NEXT_ITEMS: [Update; 4] = [
    update("", |it, _| it.a.first_mut().map(|item| *item ^= true)),
    update("", |it, _| it.a.last_mut().map(|item| *item ^= true)),
    update("", |it, _| it.q.get_mut(0).map(|item| *item ^= 1).or(Some(()))),
    update("", |it, _| it.q.get_mut(1).map(|item| *item ^= 1).or(Some(()))),
];

#[derive(Clone, Debug)]
struct Line {
    component: usize,
    source: usize,
    target: usize,
    /// `v(n)!` shows the variable.
    label: String,
    /// The label as it is without a fault, by which an `else` knows the lines that it must heed.
    action: &'static str,
    reply: Option<String>,
    guard: Expr,
    is_else: bool,
    conjuncts: Vec<Condition>,
    updates: Vec<Update>,
}

#[derive(Clone, Debug)]
pub struct System {
    pub constraint: Expr,
    /// Empty if the system is flat.
    presences: Vec<Expr>,
    has_collections: bool,
    lines: Vec<Line>,
}

/// A system with one line changed, or dropped.
pub struct Mutant {
    pub line: usize,
    pub kind: FaultKind,
    changed: Option<Line>,
}

fn flat(labels: &'static [&'static str]) -> impl Strategy<Value = System> {
    let line = (0..3_usize, select(labels), 0..4_usize, guard())
        .prop_map(|(source, label, target, guard)| Line::new(0, [source, target], label, guard));
    (constraint(), prop::collection::vec(line, 1..9)).prop_map(|(constraint, lines)| System {
        constraint,
        presences: Vec::new(),
        has_collections: false,
        lines,
    })
}

/// The second component listens to the `x!` of the first, if that has one.
fn composed(has_collections: bool) -> impl Strategy<Value = System> {
    const LABELS: [(usize, &str); 10] = [
        (0, "a"),
        (0, "i?"),
        (0, "i?"),
        (0, "x!"),
        (0, "v(n)!"),
        (0, "tau"),
        (1, "a"),
        (1, "j?"),
        (1, "x?"),
        (1, "y!"),
    ];
    let data =
        (prop::sample::subsequence(&CONJUNCTS[..], 0..3), prop::sample::subsequence(&UPDATES[..], 0..3));
    let extras = (
        prop::option::of(select(&["x!", "v(n)!"][..])),
        any::<bool>(),
        prop::option::of(0..WITH_COLLECTIONS.len()),
    );
    let line = (0..2_usize, select(&LABELS[..]), 0..2_usize, guard(), data, extras).prop_map(
        move |(
            source,
            (component, label),
            target,
            guard,
            (mut conjuncts, mut updates),
            (reply, is_else, other),
        )| {
            // With `n < 2` it stays in its range, but a fault can take it out.
            if component == 0 && conjuncts.first().is_some_and(|first| first.text == "n < 2") {
                updates = vec![RAISE];
            }
            if let Some(at) = other.filter(|_| has_collections && component == 0) {
                (conjuncts, updates) = (WITH_COLLECTIONS[at].0.into(), WITH_COLLECTIONS[at].1.into());
            }
            let line = Line::new(component, [source, target], label, guard);
            let reply = reply
                .filter(|_| label.ends_with('?'))
                .map(|it| if component == 0 { it } else { "y!" }.into());
            Line { reply, is_else, conjuncts, updates, ..line }
        },
    );
    (constraint(), guard(), prop::collection::vec(line, 1..7)).prop_map(
        move |(constraint, presence, mut lines)| {
            for at in 0..lines.len() {
                let is_second = lines[..at].iter().any(|it| it.is_else && it.has_action_of(&lines[at]));
                lines[at].is_else &= !is_second;
            }
            System { constraint, presences: vec![Expr::True, presence], has_collections, lines }
        },
    )
}

/// A system that has commands, so that diagrams can take it.
pub fn composed_system() -> impl Strategy<Value = System> {
    prop_oneof![composed(false), composed(true)]
}

pub fn system() -> impl Strategy<Value = System> {
    prop_oneof![
        flat(&["a", "b", "c"]),
        flat(&["i?", "j?", "x!", "y!"]),
        flat(&["a", "b", "i?", "x!", "y!", "tau"]),
        composed(false),
        composed(true),
    ]
}

impl Line {
    fn new(component: usize, [source, target]: [usize; 2], action: &'static str, guard: Expr) -> Self {
        let (label, conjuncts, updates) = (action.into(), Vec::new(), Vec::new());
        Self {
            component,
            source,
            target,
            label,
            action,
            reply: None,
            guard,
            is_else: false,
            conjuncts,
            updates,
        }
    }

    fn has_action_of(&self, other: &Self) -> bool {
        (self.component, self.source, self.action) == (other.component, other.source, other.action)
    }

    /// The line, and its reply as a line of its own, from a state that the line's `number` gives.
    fn parts(&self, number: usize) -> Vec<Self> {
        let Some(reply) = &self.reply else { return vec![self.clone()] };
        let between = 10 + number;
        let reply = Self {
            label: reply.clone(),
            ..Self::new(self.component, [between, self.target], "", Expr::True)
        };
        vec![Self { target: between, ..self.clone() }, reply]
    }

    /// What it sends: its reply, or its own label.
    fn output(&mut self) -> Option<&mut String> {
        if self.sends() { Some(&mut self.label) } else { self.reply.as_mut() }
    }

    /// Whether its `when` holds. `None` if that goes wrong.
    fn holds(&self, data: &Data, context: Context) -> Option<bool> {
        self.conjuncts
            .iter()
            .try_fold(true, |holds, it| if holds { (it.run)(data, context) } else { Some(false) })
    }

    fn name(&self) -> &str {
        self.label.trim_end_matches(['?', '!'])
    }

    fn sends(&self) -> bool {
        self.label.ends_with('!')
    }

    fn listens(&self) -> bool {
        !self.sends() && self.label != "tau"
    }
}

type State = ([usize; 2], Data);

fn parts(lines: &[Line]) -> Vec<Line> {
    lines.iter().enumerate().flat_map(|(at, line)| line.parts(at)).collect()
}

impl System {
    /// The `.fam` text, and the line there of each transition.
    pub fn text(&self) -> (String, Vec<usize>) {
        let mut text = format!("features {}\nconstraint {}\n", FEATURES.join(", "), self.constraint);
        let (mut numbers, is_flat) = (vec![0; self.lines.len()], self.presences.is_empty());
        text += if is_flat { "" } else { SCALAR };
        text += if self.has_collections { COLLECTIONS } else { "" };
        for component in 0..self.presences.len().max(1) {
            if !is_flat {
                writeln!(text, "component P{component} [{}] {{", self.presences[component]).unwrap();
            }
            text += "initial s0\n";
            for (at, line) in self.lines.iter().enumerate().filter(|(_, line)| line.component == component) {
                write!(text, "s{} -> s{} : {}", line.source, line.target, line.label).unwrap();
                text.extend(line.reply.iter().map(|reply| format!(" / {reply}")));
                write!(text, " [{}]{}", line.guard, if line.is_else { " else" } else { "" }).unwrap();
                for (at, conjunct) in line.conjuncts.iter().enumerate() {
                    write!(text, " {} {}", if at == 0 { "when" } else { "&" }, conjunct.text).unwrap();
                }
                for (at, update) in line.updates.iter().enumerate() {
                    write!(text, "{} {}", if at == 0 { " do" } else { "," }, update.text).unwrap();
                }
                text += "\n";
                numbers[at] = text.lines().count();
            }
            text += if is_flat { "" } else { "}\n" };
        }
        (text, numbers)
    }

    pub fn has_outputs(&self) -> bool {
        parts(&self.lines).iter().any(Line::sends)
    }

    pub fn mutants(&self) -> Vec<Mutant> {
        let shown = |line: &Line| match &*line.label {
            "v(n)!" => vec!["v(0)!".to_owned(), "v(1)!".into(), "v(2)!".into()],
            _ => vec![line.label.clone()],
        };
        let outputs =
            BTreeSet::from_iter(parts(&self.lines).iter().filter(|line| line.sends()).flat_map(shown));
        let mut mutants = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            mutants.push(Mutant { line: at, kind: FaultKind::Missing, changed: None });
            let mut add = |kind, change: &dyn Fn(&mut Line)| {
                let mut changed = line.clone();
                change(&mut changed);
                mutants.push(Mutant { line: at, kind, changed: Some(changed) });
            };
            for output in
                outputs.iter().filter(|&output| line.clone().output().is_some_and(|own| own != output))
            {
                add(FaultKind::Output, &|it| it.output().unwrap().clone_from(output));
            }
            let own = self.lines.iter().filter(|other| other.component == line.component);
            let states = BTreeSet::from_iter(own.flat_map(|other| [0, other.source, other.target]));
            for state in states.into_iter().filter(|&state| state != line.target) {
                add(FaultKind::Target, &|it| it.target = state);
            }
            for dropped in 0..line.updates.len() {
                add(FaultKind::Value, &|it| _ = it.updates.remove(dropped));
            }
            if !self.presences.is_empty() {
                add(FaultKind::Value, &|it| it.updates.push(UPDATES[1]));
            }
            for next in NEXT_ITEMS.into_iter().filter(|_| self.has_collections) {
                add(FaultKind::Value, &|it| it.updates.push(next));
            }
            if line.is_else {
                add(FaultKind::Guard, &|it| it.is_else = false);
            }
            if line.guard != Expr::True {
                add(FaultKind::Guard, &|it| it.guard = Expr::True);
            }
            for dropped in 0..line.conjuncts.len() {
                add(FaultKind::Guard, &|it| _ = it.conjuncts.remove(dropped));
            }
        }
        mutants
    }

    /// What `product` does, with the fault of `mutant` or with none.
    pub fn lts(&self, product: &Product, mutant: Option<&Mutant>) -> Lts {
        let mut lines = self.lines.clone();
        if let Some(Mutant { line, changed, .. }) = mutant {
            lines.splice(line..=line, changed.clone());
        }
        let is_present =
            |line: &Line| self.presences.get(line.component).is_none_or(|it| product.satisfies(it));
        lines.retain(|line| is_present(line) && product.satisfies(&line.guard));
        let (lines, written) = (parts(&lines), parts(&self.lines));
        let (mut states, mut lts, mut next) = (vec![State::default()], Lts::default(), 0);
        while let Some(state) = states.get(next).cloned() {
            for (label, target) in self.steps(&lines, &written, product, &state) {
                let known = states.iter().position(|it| *it == target);
                lts.0.push((next, Action::new(&label), known.unwrap_or(states.len())));
                states.extend(known.is_none().then_some(target));
            }
            next += 1;
        }
        lts
    }

    /// Who listens to what is taken from the lines as they are `written`, without the fault.
    fn steps(
        &self,
        lines: &[Line],
        written: &[Line],
        product: &Product,
        (places, data): &State,
    ) -> Vec<(String, State)> {
        let context = Context { has: &|feature| product.has(feature), second_is_at_start: false, i: 0 };
        let is_ready = |line: &&Line| {
            let mut rivals = lines.iter().filter(|it| line.is_else && !it.is_else && it.has_action_of(line));
            line.source == places[line.component]
                && rivals.all(|rival| rival.holds(data, context) == Some(false))
                && line.holds(data, context) == Some(true)
        };
        let has = |component: usize, name: &str, role: fn(&Line) -> bool| {
            written.iter().any(|line| line.component == component && line.name() == name && role(line))
        };
        let mut steps = Vec::new();
        for line in lines.iter().filter(is_ready) {
            let (other, name) = (1 - line.component, line.name());
            let is_awaited = has(other, name, Line::listens) && product.satisfies(&self.presences[other]);
            if line.listens() && (has(other, name, Line::sends) || is_awaited && other == 0) {
                continue;
            }
            let partners = lines
                .iter()
                .filter(is_ready)
                .filter(|it| it.component == other && it.listens() && it.name() == name);
            let ways = if is_awaited {
                partners.map(|partner| vec![line, partner]).collect()
            } else {
                vec![vec![line]]
            };
            for way in ways {
                let mut target = (*places, data.clone());
                let goes_well = way.iter().all(|part| {
                    target.0[part.component] = part.target;
                    part.updates.iter().all(|update| (update.run)(&mut target.1, context).is_some())
                });
                let label = line.label.replace("(n)", &format!("({})", data.n));
                steps.extend(goes_well.then_some((label, target)));
            }
        }
        steps
    }
}
