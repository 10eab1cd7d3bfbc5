//! Putting one design together from the diagrams of many files.

use std::path::PathBuf;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::design::budget::{Design, NodeKind, Tie, folded};
use crate::design::usecase::Heading;
use crate::features::{Expr, FeatureModel};
use crate::formats::syntax::Options;
use crate::formats::uml::diagram::{Declarations, Diagram, Line};
use crate::formats::uml::usecase::variability::{Point, Points};
use crate::{Error, Limit, Location, Result, Setting};

/// A link to something that is known by name, and may be in a file that is yet to be read.
pub(super) struct Pending {
    pub from: usize,
    pub name: String,
    pub wanted: Wanted,
    pub when: Expr,
    pub location: Location,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    Diagram,
    Package,
    /// A use case, which `from` is tied to in this way.
    UseCase(Tie),
    /// A use case that the main flow includes.
    MainInclusion,
}

/// A line or an arrow, from its client to its supplier.
pub(super) struct Drawn {
    pub ends: [usize; 2],
    pub tie: Tie,
    pub is_directed: bool,
    /// Conditions over features, or the labels of variation points.
    pub guards: Vec<Line>,
}

#[derive(Default)]
pub(super) struct Assembly {
    pub design: Design,
    pub pending: Vec<Pending>,
    /// The activity diagrams, which a use case may include as if they were use cases.
    pub activities: Vec<Heading>,
    /// The files that use cases link to, each with the use case.
    pub linked_files: Vec<(PathBuf, usize)>,
    /// The feature model that the first declaration gives.
    pub features: Option<Arc<FeatureModel>>,
    /// Whether something was read before there was a feature model.
    pub lacked_features: bool,
    /// The features of each `Scope` variation point.
    pub variants: Vec<Vec<String>>,
    /// The lines that declare each use case's variation points, and the links, of the current diagram.
    pub variation: Vec<(usize, Line)>,
    drawn: Vec<Drawn>,
    known: HashMap<(NodeKind, String), usize>,
    /// The elements that the current diagram has declared.
    claimed: HashSet<usize>,
}

impl Assembly {
    pub fn new(features: Option<Arc<FeatureModel>>) -> Self {
        Self { features, ..Self::default() }
    }

    pub fn declarations(&mut self, diagram: &Diagram, options: &Options) -> Result<Declarations> {
        let mut declarations = Declarations::of(diagram, options)?;
        self.share_features(&mut declarations, &diagram.location).map(|()| declarations)
    }

    /// One feature model serves all diagrams.
    pub fn share_features(&mut self, declarations: &mut Declarations, here: &Location) -> Result<()> {
        if let (Some(first), Some(own)) = (&self.features, &declarations.features)
            && !Arc::ptr_eq(first, own)
            && let Some(name) = own.names().find(|name| first.id(name).is_none())
        {
            return Err(Error::input(format!(
                "the feature `{name}` is not among those that were declared first"
            ))
            .with_help(format!("declare all features in one place, or give them with {}", Setting::Features))
            .at(here.clone()));
        }
        self.features = self.features.take().or(declarations.features.take());
        self.lacked_features |= self.features.is_none();
        declarations.features = self.features.clone();
        Ok(())
    }

    /// The element that an earlier diagram has under this name, or else a new one.
    pub fn declare(&mut self, kind: NodeKind, name: &str, location: &Location) -> usize {
        let key = (kind, folded(name));
        let earlier = self.known.get(&key).copied().filter(|at| !self.claimed.contains(at));
        let at = earlier.unwrap_or_else(|| self.design.add(kind, name, location));
        self.known.entry(key).or_insert(at);
        self.claimed.insert(at);
        at
    }

    pub fn kind(&self, element: usize) -> NodeKind {
        self.design.elements[element].kind
    }

    /// Fails on a name that is no feature, if there is a feature model.
    pub fn checked(&self, condition: Expr, here: &Location) -> Result<Expr> {
        let known = self.features.as_ref().map_or(Ok(()), |features| features.check_names(&condition));
        known.map(|()| condition).map_err(|error| error.at(here.clone()))
    }

    pub fn narrow(&mut self, element: usize, scope: Expr, here: &Location) -> Result<()> {
        let scope = self.checked(scope, here)?;
        let own = &mut self.design.elements[element].scope;
        if *own != scope {
            *own = own.clone() & scope;
        }
        Ok(())
    }

    /// Adds a line of the current diagram. One to a frame, or with many ends, stands for many.
    pub fn draw(&mut self, drawn: Drawn, here: &Location) -> Result<()> {
        self.drawn.push(drawn);
        Limit::Links.check(self.design.links.len() + self.drawn.len()).map_err(|limit| limit.at(here.clone()))
    }

    /// Ends a diagram: its variation points are read, and its lines become arcs.
    pub fn close(&mut self, mut declarations: Declarations) -> Result<()> {
        let mut variation = std::mem::take(&mut self.variation);
        variation.sort_by_key(|(element, _)| *element);
        let mut points = HashMap::new();
        for lines in variation.chunk_by(|one, other| one.0 == other.0) {
            let (element, here) = (lines[0].0, &lines[0].1.location);
            let own = Points::read(lines.iter().map(|(_, line)| line), &mut declarations)?;
            for names in own.scopes() {
                self.narrow(element, Expr::any(names.iter().map(|name| Expr::feature(name.as_str()))), here)?;
                self.variants.push(names);
            }
            for (when, text) in own.variants() {
                let variant = (self.checked(when, here)?, text);
                self.design.elements[element].variants.push(variant);
            }
            points.insert(element, own);
        }
        for drawn in std::mem::take(&mut self.drawn) {
            let mut when = Expr::True;
            for Line { text, location } in &drawn.guards {
                let part = match drawn.ends.iter().find_map(|end| points.get(end)?.get(text)) {
                    Some(Point::Optional(Some(condition))) => self.checked(condition.clone(), location)?,
                    Some(_) => Expr::True,
                    None => declarations.guard(text, location)?.possible,
                };
                when = when & part;
            }
            self.relate(drawn.ends, drawn.tie, drawn.is_directed, when);
        }
        self.claimed.clear();
        self.design.warnings.append(&mut declarations.warnings);
        Ok(())
    }

    /// Adds the arc that a relation stands for, which leads from the general to the particular.
    pub fn relate(&mut self, [client, supplier]: [usize; 2], tie: Tie, is_directed: bool, when: Expr) {
        use NodeKind::{Actor, Package};
        let is_reversed = match (self.kind(client), self.kind(supplier)) {
            (one, other) if one.is_diagram() && other.is_diagram() => return,
            (one, _) if one.is_diagram() => true,
            (_, other) if other.is_diagram() => false,
            (Actor, Package) | (Package, Actor) => return,
            (Actor | Package, Actor | Package) | (Actor, _) | (_, Package) => false,
            (_, Actor) => !is_directed,
            (Package, _) => true,
            _ => matches!(tie, Tie::Extend | Tie::Generalisation | Tie::Realisation),
        };
        if tie == Tie::Realisation && [client, supplier].iter().all(|&end| self.kind(end).is_use_case()) {
            self.design.elements[client].kind = NodeKind::Realisation;
        }
        let (parent, child) = if is_reversed { (supplier, client) } else { (client, supplier) };
        self.design.link(parent, child, tie, when);
    }
}

/// The tie that a stereotype or a label names.
pub(super) fn tie(label: &str) -> Option<Tie> {
    const STEMS: &[(Tie, &[&str])] = &[
        (Tie::Extend, &["extend", "extens", "estend", "extiend", "étend", "erweiter", "расшир", "扩展"]),
        (Tie::Include, &["inclu", "uses", "включ", "包含"]),
        (Tie::Realisation, &["realiz", "realis"]),
    ];
    let label = label.to_lowercase();
    let word = label.split_once(['<', '«']).map_or(&*label, |(_, stereotype)| stereotype);
    let word = word.trim_start_matches(|c: char| !c.is_alphabetic());
    STEMS.iter().find(|(_, stems)| stems.iter().any(|stem| word.starts_with(stem))).map(|(tie, _)| *tie)
}

/// Whether a use case with this stereotype is a realisation.
pub(super) fn is_realisation(stereotype: &str) -> bool {
    ["realization", "realisation"].iter().any(|word| stereotype.to_lowercase().contains(word))
}

/// The `[condition]` in a link's label.
pub(super) fn guard(label: &str, here: &Location) -> Option<Line> {
    Some(Line::new(label.split_once('[')?.1.rsplit_once(']')?.0, here))
}
