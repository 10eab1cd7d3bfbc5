//! Activities 9.1 to 9.3 and 10: test units, their categories, and the default choices.

use std::sync::Arc;

use hashbrown::HashMap;

use super::graph::{Design, folded};
use crate::design::frames;
use crate::design::interaction::{Class, Lifeline, Message, Signature, Sort, Typed};
use crate::design::statechart::{Statechart, VertexKind};
use crate::features::Expr;
use crate::{Location, Warning};

/// The two kinds of category in UIT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum CategoryKind {
    /// A message that enters a test unit.
    Interaction,
    /// A parameter, or an attribute that bears on a message.
    Setting,
}

/// A category as the design gives it.
pub(crate) struct Category {
    pub unit: Arc<str>,
    /// `Unit.operation()` or `Unit.setting`.
    pub name: Arc<str>,
    pub kind: CategoryKind,
    /// Each with the products that have it.
    pub defaults: Vec<(String, Expr)>,
}

/// The choices that a user has written for a design's categories.
///
/// [`read_specification`](crate::formats::read_specification) reads one.
#[derive(Clone, Debug, Default)]
pub struct TestSpecification {
    pub(crate) categories: HashMap<Arc<str>, (frames::Category, Location)>,
    /// For each test unit, the settings that the user has added to it.
    pub(crate) added: HashMap<Arc<str>, Vec<Arc<str>>>,
    pub(crate) warnings: Vec<Warning>,
}

impl TestSpecification {
    /// The categories that the design no longer has, and the like.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// Every category of a design.
pub(crate) struct Catalogue {
    pub categories: Vec<Category>,
    /// For each element and each of its messages, the positions of that message's categories.
    pub(super) of_messages: Vec<Vec<Vec<usize>>>,
}

struct Collector<'a> {
    classes: HashMap<String, &'a Class>,
    machines: HashMap<String, &'a Statechart>,
    positions: HashMap<String, usize>,
    categories: Vec<Category>,
    /// For each setting, whether its type is known.
    is_typed: Vec<bool>,
}

impl Catalogue {
    pub fn of(design: &Design) -> Self {
        let mut collector = Collector {
            classes: design.classes.iter().rev().map(|class| (folded(&class.name), class)).collect(),
            machines: design.machines.iter().rev().map(|(name, chart)| (subject(name), chart)).collect(),
            positions: HashMap::new(),
            categories: Vec::new(),
            is_typed: Vec::new(),
        };
        let of_messages = design.elements.iter().map(|element| {
            let Some(interaction) = &element.interaction else { return Vec::new() };
            let categories = |message: &Message| match message.receiver.map(|at| &interaction.lifelines[at]) {
                Some(unit) if !unit.is_actor && message.sort != Sort::Reply => {
                    collector.message(unit, message)
                }
                _ => Vec::new(),
            };
            interaction.messages.iter().map(categories).collect()
        });
        Self { of_messages: of_messages.collect(), categories: collector.categories }
    }
}

/// The class that a state diagram called `name` is about.
fn subject(name: &str) -> String {
    let name = folded(name);
    let endings = ["statemachine", "statediagram", "statechart", "lifecycle", "states"];
    let stem = endings.iter().find_map(|ending| name.strip_suffix(ending)).filter(|stem| !stem.is_empty());
    stem.unwrap_or(&name).trim_end_matches(['-', ':']).into()
}

impl Collector<'_> {
    fn message(&mut self, lifeline: &Lifeline, message: &Message) -> Vec<usize> {
        let (unit, Signature { operation, arguments }) = (lifeline.classifier(), message.signature());
        let name = format!("{unit}.{operation}()");
        let mut categories = vec![self.positions.get(&name).copied().unwrap_or_else(|| {
            let states = self.machines.get(&folded(unit)).map(|chart| states(chart, &operation));
            let creates = message.sort == Sort::Create || folded(&operation) == folded(unit);
            let plain = if creates { "class constructor" } else { "normal call" };
            let defaults = states.filter(|states| !states.is_empty());
            self.add(
                unit,
                name,
                CategoryKind::Interaction,
                defaults.unwrap_or(vec![(plain.into(), Expr::True)]),
            )
        })];
        let class = self.classes.get(&folded(unit)).copied();
        for Typed { name, type_name } in settings(class, &operation, arguments.unwrap_or_default(), message) {
            let name = format!("{unit}.{name}");
            let known = self.positions.get(&name).copied();
            let at = known.unwrap_or_else(|| self.add(unit, name, CategoryKind::Setting, Vec::new()));
            if !self.is_typed[at] {
                let values = values(type_name.as_deref().unwrap_or_default());
                self.categories[at].defaults =
                    values.iter().map(|&value| (value.into(), Expr::True)).collect();
                self.is_typed[at] = type_name.is_some();
            }
            categories.push(at);
        }
        categories
    }

    fn add(&mut self, unit: &str, name: String, kind: CategoryKind, defaults: Vec<(String, Expr)>) -> usize {
        self.categories.push(Category { unit: unit.into(), name: name.as_str().into(), kind, defaults });
        self.is_typed.push(false);
        self.positions.insert(name, self.categories.len() - 1);
        self.categories.len() - 1
    }
}

/// The parameters of a message, and the attributes that its name or its guard names.
fn settings(class: Option<&Class>, operation: &str, arguments: Vec<Typed>, message: &Message) -> Vec<Typed> {
    let declared = class.and_then(|class| class.operation(operation, arguments.len()));
    let declared = declared.map_or(&[][..], |operation| &operation.parameters);
    let is_variable = |argument: &Typed| {
        argument.name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && !argument.name.contains(['(', '='])
            && !["true", "false", "null", "nil", "none", "this", "self"]
                .contains(&&*argument.name.to_lowercase())
    };
    let mut settings: Vec<_> = match arguments.len() {
        0 => declared.to_vec(),
        count if count == declared.len() => {
            let pairs = declared.iter().zip(&arguments).filter(|(_, argument)| is_variable(argument));
            let typed = |(own, argument): (&Typed, &Typed)| Typed {
                name: if own.name.is_empty() { &argument.name } else { &own.name }.clone(),
                type_name: own.type_name.clone().or(argument.type_name.clone()),
            };
            pairs.map(typed).collect()
        }
        _ => arguments.into_iter().filter(is_variable).collect(),
    };
    settings.retain(|setting| !setting.name.is_empty());
    let guard = message.guard.text.as_deref().unwrap_or_default();
    let operation = folded(operation);
    for attribute in class.iter().flat_map(|class| &class.attributes) {
        let name = folded(&attribute.name);
        let verb = operation.strip_suffix(&name);
        if let Some(same) = settings.iter_mut().find(|setting| folded(&setting.name) == name) {
            same.type_name = same.type_name.take().or(attribute.type_name.clone());
        } else if verb.is_some_and(|verb| ["", "get", "set", "is", "has"].contains(&verb))
            || guard.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| folded(word) == name)
        {
            settings.push(attribute.clone());
        }
    }
    settings
}

/// The situations in which a state diagram takes `operation`.
fn states(chart: &Statechart, operation: &str) -> Vec<(String, Expr)> {
    let wanted = folded(operation);
    let is_wanted = |trigger: &String| folded(&Signature::of(trigger.trim_matches('?')).operation) == wanted;
    let mut choices = Vec::<(String, Expr)>::new();
    for link in chart.links.iter().filter(|link| link.label.triggers.iter().any(is_wanted)) {
        let source = &chart[link.source];
        let mut text = match source.kind {
            VertexKind::Initial => "at the start".into(),
            _ => format!("in state {}", source.caption.as_ref().unwrap_or(&source.key)),
        };
        text.extend(link.label.guard.text.iter().map(|guard| format!(", if {guard}")));
        let when = link.label.guard.possible.clone();
        match choices.iter_mut().find(|(known, _)| *known == text) {
            Some((_, known)) => *known = Expr::any([known.clone(), when]),
            None => choices.push((text, when)),
        }
    }
    choices
}

/// The usual classes of values of a type.
fn values(type_name: &str) -> &'static [&'static str] {
    const NUMBERS: &[&str] = &[
        "int",
        "integer",
        "long",
        "short",
        "float",
        "double",
        "real",
        "decimal",
        "number",
        "bigdecimal",
        "i32",
        "i64",
        "f32",
        "f64",
        "eint",
    ];
    const COLLECTIONS: &[&str] = &[
        "list",
        "arraylist",
        "vector",
        "vec",
        "set",
        "hashset",
        "map",
        "hashmap",
        "dict",
        "collection",
        "array",
    ];
    let name = type_name.to_lowercase();
    match name.split(['<', '[', '~']).next().unwrap_or_default().trim() {
        stem if name.ends_with("[]") || COLLECTIONS.contains(&stem) => {
            &["many elements", "one element", "empty"]
        }
        stem if NUMBERS.contains(&stem) => &["positive", "zero", "negative"],
        "bool" | "boolean" | "eboolean" => &["true", "false"],
        "string" | "str" | "text" | "estring" => &["many characters", "one character", "empty"],
        _ => &["valid value", "invalid value"],
    }
}
