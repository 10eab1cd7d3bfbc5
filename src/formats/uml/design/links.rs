//! The links that go by name, which are made once all files are read.

use hashbrown::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;

use super::assembly::{Assembly, Pending, Wanted};
use crate::design::budget::{Design, Names, NodeKind, Tie, folded};
use crate::design::usecase::{Heading, inclusion_cycle};
use crate::features::Expr;
use crate::{Error, Limit, Location, Result};

/// What may follow a use case's name in the name of one of its diagrams.
const ENDINGS: &[&str] = &[
    "sequence diagram",
    "collaboration diagram",
    "sequence",
    "collaboration",
    "diagram",
    "scenario",
    "sd",
    "seq",
];

impl Assembly {
    pub fn link_by_name(&mut self) -> Result<()> {
        self.add_included_activities()?;
        let names = Names::of(&self.design);
        let mut written = Vec::new();
        for pending in std::mem::take(&mut self.pending) {
            let known = self.design.links.len();
            self.resolve(&names, &pending).map_err(|error| error.at(pending.location.clone()))?;
            let inclusions =
                self.design.links[known..].iter().filter(|_| pending.wanted == Wanted::MainInclusion);
            written.extend(
                inclusions.map(|link| (link.parent as u32, link.child as u32, pending.location.clone())),
            );
        }
        refuse_cycle(&self.design, &DiGraph::from_edges(written))?;
        expand_references(&mut self.design, &names)?;
        let design = &mut self.design;
        let mut is_linked = vec![false; design.elements.len()];
        for link in &design.links {
            is_linked[link.child] |= design.elements[link.parent].kind.is_use_case();
        }
        for child in (0..is_linked.len()).filter(|&at| !is_linked[at]) {
            let element = &design.elements[child];
            let tie = match element.kind {
                NodeKind::Realisation => Tie::Realisation,
                kind if kind.is_diagram() => Tie::Ownership,
                _ => continue,
            };
            let mut stems = [&element.name].into_iter().chain(&element.alias).flat_map(|name| stems(name));
            let namesakes =
                |stem| names.find(design, stem, |kind| kind == NodeKind::UseCase).first().copied();
            let parent = stems.find_map(namesakes);
            drop(stems);
            if let Some(parent) = parent {
                design.link(parent, child, tie, Expr::True);
            }
        }
        Ok(())
    }

    /// An activity diagram that is included, and that no use case is called like, stands for one.
    fn add_included_activities(&mut self) -> Result<()> {
        if self.activities.is_empty() {
            return Ok(());
        }
        let names = Names::of(&self.design);
        let is_unknown = |name: &str| names.find(&self.design, name, NodeKind::is_use_case).is_empty();
        let included = self
            .pending
            .iter()
            .filter(|link| matches!(link.wanted, Wanted::MainInclusion | Wanted::UseCase(Tie::Include)));
        let unknown: HashSet<_> =
            included.filter(|link| is_unknown(&link.name)).map(|link| folded(&link.name)).collect();
        for Heading { name, id, scope, location, .. } in std::mem::take(&mut self.activities) {
            if [&name].into_iter().chain(&id).any(|name| unknown.contains(&folded(name))) {
                let at = self.design.add(NodeKind::UseCase, &name, &location);
                self.design.elements[at].alias = id;
                if self.features.is_some() {
                    self.narrow(at, scope, &location)?;
                }
            }
        }
        Ok(())
    }

    fn resolve(&mut self, names: &Names, Pending { from, name, wanted, when, .. }: &Pending) -> Result<()> {
        let (noun, fits, tie): (_, fn(NodeKind) -> bool, _) = match *wanted {
            Wanted::MainInclusion => ("use case", NodeKind::is_use_case, Tie::Include),
            Wanted::Diagram => ("sequence diagram", NodeKind::is_diagram, Tie::Ownership),
            Wanted::Package => ("package", |kind| kind == NodeKind::Package, Tie::Dependency),
            Wanted::UseCase(tie) => ("use case", NodeKind::is_use_case, tie),
        };
        let mut found = names.require(&self.design, name, noun, fits)?;
        found.retain(|other| other != from || tie == Tie::Include);
        // A realisation often has the name of its use case.
        if found.iter().any(|&other| self.kind(other) == NodeKind::UseCase) {
            found.retain(|&other| self.kind(other) == NodeKind::UseCase);
        }
        if let [first, second, ..] = found[..] {
            let [first, second] = [first, second].map(|at| &self.design.elements[at].location);
            return Err(Error::input(format!("`{name}` fits the {noun} at {first} and the one at {second}"))
                .with_help("give them different names"));
        }
        found.into_iter().for_each(|other| self.relate([*from, other], tie, true, when.clone()));
        Ok(())
    }
}

/// Main flows that include each other never end. The method itself cuts any other cycle.
fn refuse_cycle(design: &Design, inclusions: &DiGraph<(), Location>) -> Result<()> {
    let Some(part) = kosaraju_scc(inclusions)
        .into_iter()
        .find(|part| part.len() > 1 || inclusions.contains_edge(part[0], part[0]))
    else {
        return Ok(());
    };
    let (inside, mut places) = (HashSet::<_>::from_iter(part), HashMap::new());
    let mut walk = Vec::from_iter(inside.iter().copied().min());
    while let Some(edge) = inclusions.edges(walk[walk.len() - 1]).find(|edge| inside.contains(&edge.target()))
    {
        places.insert(edge.source(), walk.len() - 1);
        if let Some(&first) = places.get(&edge.target()) {
            let names = walk[first..].iter().map(|at| design.elements[at.index()].name.as_str());
            return Err(inclusion_cycle(&Vec::from_iter(names)).at(edge.weight().clone()));
        }
        walk.push(edge.target());
    }
    Ok(())
}

/// Puts the diagrams that `ref` fragments name in their places.
fn expand_references(design: &mut Design, names: &Names) -> Result<()> {
    let (mut expanded, mut references, mut notes) = (Vec::new(), Vec::new(), Vec::new());
    let mut added = 0;
    for (at, element) in design.elements.iter().enumerate() {
        let Some(interaction) = element.interaction.as_ref() else { continue };
        let known = references.len();
        let (whole, warnings) = interaction.clone().expanded(&mut |name| {
            let found = names.find(design, name, NodeKind::is_diagram);
            let is_near =
                |other: &&usize| design.elements[**other].location.file() == element.location.file();
            let other = found.iter().find(is_near).or(found.first()).copied();
            references.extend(other.map(|other| (at, other)));
            Ok(other.and_then(|other| design.elements[other].interaction.clone()))
        })?;
        Limit::ReferenceMessages
            .spend(&mut added, whole.messages.len() - interaction.messages.len())
            .map_err(|limit| limit.at(element.location.clone()))?;
        notes.extend(warnings);
        if references.len() > known {
            expanded.push((at, whole));
        }
    }
    design.warnings.extend(notes);
    expanded.into_iter().for_each(|(at, whole)| design.elements[at].interaction = Some(whole));
    references.into_iter().for_each(|(parent, child)| design.link(parent, child, Tie::Reference, Expr::True));
    Ok(())
}

/// The names of the use cases that a diagram called `name` may belong to, longest first:
/// `Pay`, `Pay - basic flow`, `Pay: declined`, `Pay (card)` and `Pay SD` all belong to `Pay`.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    let starts_part = move |&(at, c): &(usize, char)| {
        let rest = name[at..].trim_start_matches([' ', '_', '-', '.']);
        ":(/,–—".contains(c)
            || name[at..].starts_with(" -")
            || " _-.".contains(c) && ENDINGS.iter().any(|ending| rest.eq_ignore_ascii_case(ending))
    };
    let ends = name.char_indices().rev().filter(starts_part).map(|(at, _)| name[..at].trim_end());
    [name].into_iter().chain(ends).filter(|stem| !stem.is_empty())
}
