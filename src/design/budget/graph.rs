//! Activity 1: the main graph and the design graph, as one list of elements and one of links.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::design::Interaction;
use crate::design::interaction::Class;
use crate::design::statechart::Statechart;
use crate::features::{Expr, FeatureModel};
use crate::text::{listed, nearest, normalise};
use crate::{Error, Location, Result, Warning};

pub(super) const DEFAULT_WEIGHT: f64 = 5.0;

/// What a node of a tree stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum NodeKind {
    Actor,
    UseCase,
    Realisation,
    Sequence,
    Collaboration,
    /// A package of the design.
    Package,
}

/// Why a node is the child of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Tie {
    /// A plain line or arrow.
    Association,
    /// The parent includes it.
    Include,
    /// It extends the parent.
    Extend,
    /// It is a special case of the parent.
    Generalisation,
    /// It realises the parent.
    Realisation,
    /// The parent depends on it.
    Dependency,
    /// The parent, a diagram, has a `ref` to it.
    Reference,
    /// The parent holds it.
    Ownership,
}

#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub kind: NodeKind,
    pub name: String,
    /// Its alias or its id.
    pub alias: Option<String>,
    pub weight: Option<f64>,
    /// The products that have it.
    pub scope: Expr,
    /// What its alternative variation points stand for in certain products.
    pub variants: Vec<(Expr, String)>,
    pub interaction: Option<Interaction>,
    pub location: Location,
}

/// An arc, from what becomes the parent to what becomes the child.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub parent: usize,
    pub child: usize,
    pub tie: Tie,
    pub when: Expr,
}

/// A UML design: actors, use cases, realisations, packages, interactions and classes.
///
/// [`Reader::design`](crate::formats::Reader::design) reads one.
#[derive(Clone, Debug, Default)]
pub struct Design {
    pub(crate) elements: Vec<Element>,
    pub(crate) links: Vec<Link>,
    /// Weights that hold for a child under one parent.
    pub(crate) local_weights: HashMap<(usize, usize), f64>,
    pub(crate) classes: Vec<Class>,
    /// State diagrams, each with the name of its class.
    pub(crate) machines: Vec<(String, Statechart)>,
    pub(crate) features: Arc<FeatureModel>,
    /// The lines between elements that use case diagrams show, also those that are no arcs.
    pub(crate) drawn_links: usize,
    /// The messages as they are drawn, without those that a `ref` adds.
    pub(crate) drawn_messages: usize,
    pub(crate) warnings: Vec<Warning>,
}

impl NodeKind {
    /// The kind in words, such as `use case`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Actor => "actor",
            Self::UseCase => "use case",
            Self::Realisation => "realisation",
            Self::Sequence => "sequence diagram",
            Self::Collaboration => "collaboration diagram",
            Self::Package => "package",
        }
    }

    pub(crate) fn is_diagram(self) -> bool {
        matches!(self, Self::Sequence | Self::Collaboration)
    }

    pub(crate) fn is_use_case(self) -> bool {
        matches!(self, Self::UseCase | Self::Realisation)
    }

    /// How many stages it lies below its parent. A diagram is in the stage of its use case.
    pub(super) fn levels(self) -> usize {
        usize::from(self.is_use_case() || self == Self::Package)
    }
}

impl Design {
    /// The feature model. It is empty if the design has none.
    pub fn features(&self) -> &FeatureModel {
        &self.features
    }

    /// What the user should know about the files that were read.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// How many elements of `kind` there are.
    pub(crate) fn count(&self, kind: NodeKind) -> usize {
        self.elements.iter().filter(|element| element.kind == kind).count()
    }

    /// The sequence and collaboration diagrams.
    pub(crate) fn interactions(&self) -> impl Iterator<Item = &Interaction> {
        self.elements.iter().filter_map(|element| element.interaction.as_ref())
    }

    pub(crate) fn add(&mut self, kind: NodeKind, name: &str, location: &Location) -> usize {
        self.elements.push(Element {
            kind,
            name: name.into(),
            alias: None,
            weight: None,
            scope: Expr::True,
            variants: Vec::new(),
            interaction: None,
            location: location.clone(),
        });
        self.elements.len() - 1
    }

    pub(crate) fn link(&mut self, parent: usize, child: usize, tie: Tie, when: Expr) {
        self.links.push(Link { parent, child, tie, when });
    }

    /// Every condition on products that the design has.
    pub(crate) fn conditions(&self) -> HashSet<&Expr> {
        let mut all: HashSet<_> = self.elements.iter().map(|element| &element.scope).collect();
        all.extend(self.elements.iter().flat_map(|element| &element.variants).map(|(when, _)| when));
        all.extend(self.links.iter().map(|link| &link.when));
        all.extend(self.interactions().flat_map(super::branches::conditions));
        let transitions = self.machines.iter().flat_map(|(_, chart)| &chart.links);
        all.extend(transitions.map(|link| &link.label.guard.possible));
        all
    }
}

/// Finds elements by name or alias.
pub(crate) struct Names(HashMap<String, Vec<usize>>);

/// `name` without what people vary when they write it again: letter case, blanks and underscores.
pub(crate) fn folded(name: &str) -> String {
    normalise(name).chars().filter(|c| !c.is_whitespace() && *c != '_').flat_map(char::to_lowercase).collect()
}

impl Names {
    pub fn of(design: &Design) -> Self {
        let mut names = HashMap::<_, Vec<_>>::new();
        for (at, element) in design.elements.iter().enumerate() {
            for name in [&element.name].into_iter().chain(&element.alias) {
                let known = names.entry(folded(name)).or_default();
                if known.last() != Some(&at) {
                    known.push(at);
                }
            }
        }
        Self(names)
    }

    /// The elements of a fitting kind that are called `name`. Those spelt exactly so win.
    pub fn find(&self, design: &Design, name: &str, fits: impl Fn(NodeKind) -> bool) -> Vec<usize> {
        let all = self.0.get(&folded(name)).into_iter().flatten().copied();
        let mut found: Vec<_> = all.filter(|&at| fits(design.elements[at].kind)).collect();
        let is_exact = |at: &usize| {
            let element = &design.elements[*at];
            element.name == name || element.alias.as_deref() == Some(name)
        };
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        found
    }

    /// Like [`Self::find`], but it is an error to find no such `noun`.
    pub fn require(
        &self,
        design: &Design,
        name: &str,
        noun: &str,
        fits: impl Fn(NodeKind) -> bool,
    ) -> Result<Vec<usize>> {
        let found = self.find(design, name, &fits);
        if !found.is_empty() {
            return Ok(found);
        }
        let known = || design.elements.iter().filter(|element| fits(element.kind));
        let names = known().flat_map(|element| [&element.name].into_iter().chain(&element.alias));
        let help = match nearest(name, names.map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known().next().is_none() => "give the file that has it too".into(),
            None => format!("there are {}", listed(known().map(|known| format!("`{}`", known.name)), 8)),
        };
        Err(Error::input(format!("there is no {noun} `{name}`")).with_help(help))
    }
}
