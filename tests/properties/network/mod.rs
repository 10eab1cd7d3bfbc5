//! Small random systems of components, as `.fam` text, and an interpreter for one product of them.

pub mod data;
pub mod interpreter;
mod line;

use std::collections::BTreeSet;
use std::fmt::Write;

use proptest::prelude::*;
use refam::features::Expr;

use crate::random::{FEATURES, constraint};
use line::{Level, Line, line};

/// Every action that a network can show.
pub const LABELS: [&str; 16] = [
    "tau", "a", "a?", "a!", "b", "b?", "b!", "v(0)", "v(0)?", "v(0)!", "v(1)", "v(1)?", "v(1)!", "v(2)",
    "v(2)?", "v(2)!",
];

#[derive(Clone, Debug)]
struct Component {
    presence: Expr,
    lines: Vec<Line>,
    /// Whether its text has the features `A` and `D` swapped, and `w` for the action `v`. Its instance renames them.
    is_renamed: bool,
}

#[derive(Clone, Debug)]
pub struct Network {
    pub constraint: Expr,
    level: Level,
    components: Vec<Component>,
    hides_a: bool,
}

/// A network in which a step may go wrong only if `risky`.
pub fn network(risky: bool) -> impl Strategy<Value = Network> {
    prop_oneof![network_of(Level::Scalar, risky), network_with_everything(risky)]
}

/// One that may use every construct of the language.
pub fn network_with_everything(risky: bool) -> impl Strategy<Value = Network> {
    network_of(Level::Everything, risky)
}

fn network_of(level: Level, risky: bool) -> impl Strategy<Value = Network> {
    let component = (crate::random::guard(), prop::collection::vec(line(level, risky), 1..6), any::<bool>());
    let component = component.prop_map(|(presence, mut lines, is_renamed)| {
        // After a bare `else`, another one for its action is an error.
        for at in 0..lines.len() {
            let is_bare = |it: &Line| it.is_else && it.guard == Expr::True && it.condition.text.is_empty();
            let is_too_late = lines[..at].iter().any(|it| is_bare(it) && it.has_action_of(&lines[at]));
            lines[at].is_else &= !is_too_late;
        }
        Component { presence, lines, is_renamed }
    });
    let components = prop::collection::vec(component, if level == Level::Scalar { 2..5 } else { 2..4 });
    (constraint(), components, any::<bool>()).prop_map(move |(constraint, components, hides_a)| Network {
        constraint,
        level,
        components,
        hides_a,
    })
}

/// `text` with each whole word replaced.
fn respelt(text: &str, mut replace: impl FnMut(&str) -> Option<&'static str>) -> String {
    let pieces = text.split_inclusive(|c: char| !c.is_alphanumeric()).map(|piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        replace(word).map_or(piece.into(), |new| piece.replacen(word, new, 1))
    });
    pieces.collect()
}

impl Network {
    pub fn text(&self) -> String {
        self.text_with(self.components.len())
    }

    /// The text with just the first `count` components.
    fn text_with(&self, count: usize) -> String {
        let mut text =
            format!("features {}\nconstraint {}\n{}", FEATURES.join(", "), self.constraint, data::SCALAR);
        text += if self.level == Level::Everything { data::COLLECTIONS } else { "" };
        if self.hides_a && self.lines().any(|(_, line)| line.label.name == "a") {
            text += "rename a as z\nhide z\n";
        }
        for (at, component) in self.components.iter().enumerate().take(count) {
            let (mut own, mut renamings) =
                (format!("[{}] {{\n{}}}", component.presence, self.body(at)), BTreeSet::new());
            if component.is_renamed {
                own = respelt(&own, |word| {
                    let (_, written) =
                        [("A", "D"), ("D", "A"), ("v", "w")].into_iter().find(|it| it.0 == word)?;
                    renamings.insert(format!("{written} as {word}"));
                    Some(written)
                });
            }
            let rename = if renamings.is_empty() { "" } else { "rename" };
            let renamings = Vec::from_iter(renamings).join(", ");
            writeln!(
                text,
                "component K{at}(i) {own}\ninstance P{at} = K{at}({}) {rename} {renamings}",
                at % 3
            )
            .unwrap();
        }
        text
    }

    fn body(&self, component: usize) -> String {
        let finals =
            (0..3).filter(|&state| self.is_final(component, state)).map(|state| format!("final s{state}"));
        let lines = finals.chain(self.components[component].lines.iter().map(Line::text));
        lines.fold("initial s0\n".into(), |text: String, line| text + &line + "\n")
    }

    /// The same network without the data of its last component, which makes that a flat model.
    pub fn with_flat_last(mut self) -> Self {
        for line in &mut self.components.last_mut().unwrap().lines {
            let label = line::Label { argument: Some(data::ARGUMENTS_FROM_N[1]), ..line.label.clone() };
            let guard = line.guard.clone();
            *line = Line::plain(line.source, line.target, "", "");
            (line.label, line.guard) = (label, guard);
        }
        self
    }

    /// Its text where the last component comes from the file `last.fam`, and the text of that file.
    pub fn texts_with_last_apart(&self) -> [String; 2] {
        let last = self.components.len() - 1;
        let line = format!("instance P{last} = \"last.fam\" [{}]\n", self.components[last].presence);
        [self.text_with(last) + &line, self.body(last)]
    }

    /// The same network without one of its lines, unless that is the last of its component.
    pub fn without_line(&self, component: prop::sample::Index, line: prop::sample::Index) -> Self {
        let mut network = self.clone();
        let lines = &mut component.get_mut(&mut network.components).lines;
        if lines.len() > 1 {
            lines.remove(line.index(lines.len()));
        }
        network
    }

    /// The same network with nine more optional components, which take part in `b`. That is enough for those
    /// that a product lacks to move along.
    pub fn with_listeners(mut self) -> Self {
        for feature in ["A", "B", "C"].repeat(3) {
            let last = if feature == "A" { 2 } else { 0 };
            let lines = vec![Line::plain(0, 1, "b", "?"), Line::plain(1, last, "b", "?")];
            self.components.push(Component { presence: Expr::feature(feature), lines, is_renamed: false });
        }
        self
    }

    /// For each line in turn: if it has a reply, how the states of its component start.
    pub fn repliers(&self) -> Vec<Option<String>> {
        self.lines().map(|(at, line)| line.reply.as_ref().map(|_| format!("P{at}."))).collect()
    }

    /// Each line, with its component.
    fn lines(&self) -> impl Iterator<Item = (usize, &Line)> + Clone {
        self.components.iter().enumerate().flat_map(|(at, it)| it.lines.iter().map(move |line| (at, line)))
    }

    /// The state that a component's first line leads to is final, and so is the start of each second component.
    fn is_final(&self, component: usize, state: usize) -> bool {
        self.components[component].lines[0].target == state || state == 0 && component % 2 == 1
    }
}
