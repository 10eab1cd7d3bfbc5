//! Small random systems, flat or with components and data, with an interpreter that takes each of their faults.

use std::collections::BTreeSet;
use std::fmt::Write;

use prop::sample::select;
use proptest::prelude::*;
use refam::features::{Expr, Product};
use refam::model::{Action, FaultKind};

use super::judge::Lts;
use crate::random::{FEATURES, constraint, guard};

/// Each as text, and as a function of `n`, the one variable.
type Conjunct = (&'static str, fn(i64) -> bool);
type Update = (&'static str, fn(i64) -> i64);

const CONJUNCTS: [Conjunct; 3] =
    [("n < 2", |n| n < 2), ("n != 1", |n| n != 1), ("(n == 0 | n > 1)", |n| n != 1)];
const UPDATES: [Update; 3] =
    [("n = 0", |_| 0), ("n = (n + 1) % 3", |n| (n + 1) % 3), ("n = 2 - n", |n| 2 - n)];

/// With `n < 2` it stays in its range, but a fault can take it out.
const RAISE: Update = ("n = n + 1", |n| n + 1);

#[derive(Clone, Debug)]
struct Line {
    component: usize,
    source: usize,
    target: usize,
    /// `v(n)!` shows the variable.
    label: String,
    guard: Expr,
    conjuncts: Vec<Conjunct>,
    updates: Vec<Update>,
}

#[derive(Clone, Debug)]
pub struct System {
    pub constraint: Expr,
    /// Empty if the system is flat.
    presences: Vec<Expr>,
    lines: Vec<Line>,
}

/// A system with one line changed, or dropped.
pub struct Mutant {
    pub line: usize,
    pub kind: FaultKind,
    changed: Option<Line>,
}

fn flat(labels: &'static [&'static str]) -> impl Strategy<Value = System> {
    let line =
        (0..3_usize, select(labels), 0..4_usize, guard()).prop_map(|(source, label, target, guard)| Line {
            component: 0,
            source,
            target,
            label: label.into(),
            guard,
            conjuncts: Vec::new(),
            updates: Vec::new(),
        });
    (constraint(), prop::collection::vec(line, 1..9)).prop_map(|(constraint, lines)| System {
        constraint,
        presences: Vec::new(),
        lines,
    })
}

/// The second component listens to the `x!` of the first, if that has one.
fn composed() -> impl Strategy<Value = System> {
    let action = select(
        &[
            (0, "a"),
            (0, "i?"),
            (0, "x!"),
            (0, "v(n)!"),
            (0, "tau"),
            (1, "a"),
            (1, "j?"),
            (1, "x?"),
            (1, "y!"),
        ][..],
    );
    let data =
        (prop::sample::subsequence(&CONJUNCTS[..], 0..3), prop::sample::subsequence(&UPDATES[..], 0..3));
    let line = (0..2_usize, action, 0..2_usize, guard(), data).prop_map(
        |(source, (component, label), target, guard, (conjuncts, mut updates))| {
            if component == 0 && conjuncts.first().is_some_and(|first| first.0 == "n < 2") {
                updates = vec![RAISE];
            }
            Line { component, source, target, label: label.into(), guard, conjuncts, updates }
        },
    );
    (constraint(), guard(), prop::collection::vec(line, 1..7)).prop_map(|(constraint, presence, lines)| {
        System { constraint, presences: vec![Expr::True, presence], lines }
    })
}

pub fn system() -> impl Strategy<Value = System> {
    prop_oneof![
        flat(&["a", "b", "c"]),
        flat(&["i?", "j?", "x!", "y!"]),
        flat(&["a", "b", "i?", "x!", "y!", "tau"]),
        composed(),
        composed(),
    ]
}

impl Line {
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

/// The components' states, and `n`.
type State = ([usize; 2], i64);

impl System {
    /// The `.fam` text, and the line there of each transition.
    pub fn text(&self) -> (String, Vec<usize>) {
        let mut text = format!("features {}\nconstraint {}\n", FEATURES.join(", "), self.constraint);
        let (mut numbers, is_flat) = (vec![0; self.lines.len()], self.presences.is_empty());
        text += if is_flat { "" } else { "var n : 0..2 = 0\n" };
        for component in 0..self.presences.len().max(1) {
            if !is_flat {
                writeln!(text, "component P{component} [{}] {{", self.presences[component]).unwrap();
            }
            text += "initial s0\n";
            for (at, line) in self.lines.iter().enumerate().filter(|(_, line)| line.component == component) {
                write!(text, "s{} -> s{} : {} [{}]", line.source, line.target, line.label, line.guard)
                    .unwrap();
                for (at, conjunct) in line.conjuncts.iter().enumerate() {
                    write!(text, " {} {}", if at == 0 { "when" } else { "&" }, conjunct.0).unwrap();
                }
                for (at, update) in line.updates.iter().enumerate() {
                    write!(text, "{} {}", if at == 0 { " do" } else { "," }, update.0).unwrap();
                }
                text += "\n";
                numbers[at] = text.lines().count();
            }
            text += if is_flat { "" } else { "}\n" };
        }
        (text, numbers)
    }

    pub fn has_outputs(&self) -> bool {
        self.lines.iter().any(Line::sends)
    }

    pub fn mutants(&self) -> Vec<Mutant> {
        let shown = |line: &Line| match &*line.label {
            "v(n)!" => vec!["v(0)!".to_owned(), "v(1)!".into(), "v(2)!".into()],
            _ => vec![line.label.clone()],
        };
        let outputs = BTreeSet::from_iter(self.lines.iter().filter(|line| line.sends()).flat_map(shown));
        let mut mutants = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            mutants.push(Mutant { line: at, kind: FaultKind::Missing, changed: None });
            let mut add = |kind, change: &dyn Fn(&mut Line)| {
                let mut changed = line.clone();
                change(&mut changed);
                mutants.push(Mutant { line: at, kind, changed: Some(changed) });
            };
            for output in outputs.iter().filter(|&output| line.sends() && *output != line.label) {
                add(FaultKind::Output, &|it| it.label.clone_from(output));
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
        let (mut states, mut lts, mut next) = (vec![([0, 0], 0)], Lts::default(), 0);
        while let Some(&state) = states.get(next) {
            for (label, target) in self.steps(&lines, product, state) {
                if !states.contains(&target) {
                    states.push(target);
                }
                lts.0.push((next, Action::new(&label), states.iter().position(|it| *it == target).unwrap()));
            }
            next += 1;
        }
        lts
    }

    /// Who listens to what is taken from the text without the fault.
    fn steps(&self, lines: &[Line], product: &Product, (places, n): State) -> Vec<(String, State)> {
        let is_ready =
            |line: &&Line| line.source == places[line.component] && line.conjuncts.iter().all(|it| it.1(n));
        let has = |component: usize, name: &str, role: fn(&Line) -> bool| {
            self.lines.iter().any(|line| line.component == component && line.name() == name && role(line))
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
                let mut target = Some((places, n));
                for part in way {
                    target = target.and_then(|(mut places, n)| {
                        places[part.component] = part.target;
                        let n = part
                            .updates
                            .iter()
                            .try_fold(n, |n, update| Some(update.1(n)).filter(|&n| n <= 2))?;
                        Some((places, n))
                    });
                }
                steps.extend(target.map(|target| (line.label.replace("(n)", &format!("({n})")), target)));
            }
        }
        steps
    }
}
