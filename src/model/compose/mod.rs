//! Components with data that run side by side and synchronise on shared actions.
//!
//! A format fills in a [`Network`], and [`Network::into_model`] makes it the description of a model.

mod channels;
mod composition;
mod control;
mod faults;
mod joint;
mod layout;
mod parts;
mod signature;
mod steps;
mod term;
mod unbounded;
mod written;

pub(crate) use faults::Wording;
pub(crate) use term::{Domain, Operator, Term, UNSET};
pub(crate) use written::WrittenSteps;

use std::collections::BTreeMap;

use super::outline::Written;
use super::{ActionKind, OriginId};
use crate::Location;
use crate::features::Expr;

#[derive(Clone, Debug, Default)]
pub(crate) struct Network {
    pub components: Vec<Component>,
    pub variables: Vec<Variable>,
    /// The name that each channel's actions have in the end. Components synchronise by channel,
    /// so two channels may well have one name, and a hidden one is called `tau`.
    pub channels: Vec<String>,
    /// By hidden channel: the name that it had before.
    pub hidden_names: BTreeMap<usize, String>,
    /// The names of the values of all enumerations.
    pub symbols: Vec<String>,
    pub rules: Vec<Rule>,
    /// By a component and one of its states: the products in which that state is final.
    pub finals: BTreeMap<(usize, usize), Expr>,
    /// By their origins.
    pub written: Vec<(Location, Written)>,
    pub wordings: Vec<Wording>,
}

#[derive(Clone, Debug)]
pub(crate) struct Component {
    pub name: String,
    /// The products that have it. In the others it takes no step, and holds up nobody.
    pub presence: Expr,
    pub states: Vec<String>,
    pub initial: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub name: String,
    pub domain: Domain,
    pub initial: i64,
    /// Whether it stays at the top of its range, which then stands for all larger values too.
    pub saturates: bool,
}

/// A written transition, with a value for each of its parameters.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub component: usize,
    pub source: usize,
    pub target: usize,
    pub channel: usize,
    /// An output sends, an input or a plain action listens, and an internal one does neither.
    pub kind: ActionKind,
    pub arguments: Vec<(Term, Domain)>,
    pub condition: Term,
    /// The condition in the parts that the user joined by `&`. Empty if there is none.
    pub conjuncts: Vec<Term>,
    /// Variables and their new values, in order.
    pub updates: Vec<(usize, Term)>,
    /// `None` for a step that the format's semantics add.
    pub origin: Option<OriginId>,
}

impl Rule {
    /// The values of its arguments, unless one depends on a variable.
    fn constant_arguments(&self) -> Option<Vec<i64>> {
        let constant = |term: &Term| if term.variables().is_empty() { term.evaluate(&[]).ok() } else { None };
        self.arguments.iter().map(|(term, _)| constant(term)).collect()
    }
}

impl Network {
    /// The label of the step that `rules` take together, with these values for its arguments.
    fn label(&self, rules: &[&Rule], arguments: &[i64]) -> String {
        match self.channels[rules[0].channel].as_str() {
            "tau" => "tau".into(),
            name => self.label_named(name, rules, arguments),
        }
    }

    /// The label that a hidden step would have if it were visible.
    fn unhidden_label(&self, rules: &[&Rule], arguments: &[i64]) -> Option<String> {
        self.hidden_names.get(&rules[0].channel).map(|name| self.label_named(name, rules, arguments))
    }

    fn label_named(&self, name: &str, rules: &[&Rule], arguments: &[i64]) -> String {
        let has = |kind| rules.iter().any(|rule| rule.kind == kind);
        let mark = match (has(ActionKind::Output), has(ActionKind::Input)) {
            (true, _) => "!",
            (false, true) => "?",
            (false, false) => "",
        };
        if arguments.is_empty() {
            return format!("{name}{mark}");
        }
        let domains = rules[0].arguments.iter().map(|(_, domain)| domain);
        let values = domains.zip(arguments).map(|(domain, &value)| domain.show(value, &self.symbols));
        format!("{name}({}){mark}", Vec::from_iter(values).join(","))
    }

    pub fn add_written(&mut self, location: Location, written: Written, wording: Wording) -> OriginId {
        self.wordings.push(wording);
        self.written.push((location, written));
        OriginId::new(self.written.len() - 1)
    }
}
