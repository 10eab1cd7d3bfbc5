//! The order among the products of one model, or among some of its configurations.

use petgraph::algo::{toposort, tred};
use petgraph::graph::DiGraph;
use petgraph::visit::{EdgeRef, IntoEdgeReferences};

use super::compare::{self, Reading};
use super::evidence::unconfirmed;
use super::pair::WholePair;
use super::query::Query;
use super::{Relation, Semantics, Tuning, remarks};
use crate::features::{Expr, Product, Scope, Set, Space, Wording};
use crate::model::{ActionId, Model, StateGraph};
use crate::{BigUint, Limit, Limits, Result, Warning};

/// Asks which products of a model are equivalent, and which refine which.
///
/// ```
/// use refam::refine::{Order, Relation};
///
/// let model = refam::formats::Reader::new().model("models/slides/featured.fam")?;
/// let ordering = Order::new(&model).relation(Relation::Failures).run()?;
/// assert_eq!(ordering.classes.len(), 3);
/// assert_eq!(ordering.edges, [(1, 2), (2, 0)]);
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Order<'a> {
    model: &'a Model,
    relation: Option<Relation>,
    scope: Scope,
    configurations: Vec<Expr>,
    semantics: Semantics,
    max_classes: usize,
    limits: Limits,
    tuning: Tuning,
}

/// Products or configurations that the relation cannot tell apart.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Class {
    /// Exactly its products.
    pub when: Expr,
    /// How many they are, unless that is too costly to count.
    pub product_count: Option<BigUint>,
    /// Its products, if they were listed.
    pub products: Option<Vec<Product>>,
    /// The positions of its configurations, if configurations were ordered.
    pub configurations: Vec<usize>,
}

/// Classes, and the Hasse diagram among them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ordering {
    /// The relation that orders them.
    pub relation: Relation,
    /// How configurations were read.
    pub semantics: Semantics,
    /// What the answer calls the configurations that were ordered. At first that is their conditions.
    pub configurations: Vec<String>,
    /// The classes.
    pub classes: Vec<Class>,
    /// Positions of a class and of one that it refines, with none between them.
    pub edges: Vec<(usize, usize)>,
    /// What the user should know about the question.
    pub warnings: Vec<Warning>,
    pub(super) wording: Wording,
}

/// Classes, and every pair of different ones of which the first refines the second.
type Related = (Vec<Class>, Vec<(usize, usize)>);

impl<'a> Order<'a> {
    /// Orders all products of `model`, by the relation of [`Relation::default_for`].
    pub fn new(model: &'a Model) -> Self {
        let (scope, configurations, semantics, limits, tuning) = Default::default();
        Self { model, relation: None, scope, configurations, semantics, max_classes: 1000, limits, tuning }
    }

    /// Orders by this relation.
    pub fn relation(self, relation: Relation) -> Self {
        Self { relation: Some(relation), ..self }
    }

    /// Orders only these products.
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Orders these configurations instead of products, as [`super::Compare`] would.
    pub fn configurations(
        self,
        configurations: impl IntoIterator<Item = Expr>,
        semantics: Semantics,
    ) -> Self {
        Self { configurations: configurations.into_iter().collect(), semantics, ..self }
    }

    /// Gives up beyond this many classes. The default is 1,000.
    pub fn max_classes(self, max_classes: usize) -> Self {
        Self { max_classes, ..self }
    }

    /// Works within these limits.
    pub fn limits(self, limits: &Limits) -> Self {
        Self { limits: limits.clone(), ..self }
    }

    #[doc(hidden)]
    pub fn tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// Computes the order.
    ///
    /// # Errors
    /// If there is no product, the relation needs single products, or a limit is reached. Also if
    /// a product would refine another though it can hang, as in [`super::Check::run`].
    pub fn run(&self) -> Result<Ordering> {
        let scope = match self.configurations[..] {
            [] => self.scope.clone(),
            _ => compare::scope_of(self.model, &self.configurations, self.semantics, &self.limits)?,
        };
        let graph = self.model.state_graph(&scope, &self.limits)?;
        let _phase = self.limits.phase("checking");
        let readings = self
            .configurations
            .iter()
            .map(|condition| Reading::new(graph.features(), graph.guards(), condition, &self.limits));
        let readings = readings.collect::<Result<Vec<_>>>()?;
        let relation = compare::choose(
            self.model,
            self.relation,
            self.semantics,
            readings.iter().all(Reading::is_settled),
        )?;
        let mut pair = WholePair::twice(&graph, self.tuning, &self.limits);
        let (classes, related) = match readings[..] {
            [] => self.of_products(&mut pair, relation)?,
            _ => self.of_configurations(&mut pair, &readings, relation)?,
        };
        let mut warnings = remarks::about(pair.vocabularies(), relation);
        let edges = hasse(classes.len(), &related).unwrap_or_else(|| {
            warnings.push(Warning::new(format!(
                "{relation} is no partial order on these classes, so every related pair is an edge"
            )));
            related
        });
        let configurations = self.configurations.iter().map(Expr::to_string).collect();
        let (semantics, wording) = (self.semantics, self.model.wording(&self.scope, &self.limits));
        Ok(Ordering { relation, semantics, configurations, classes, edges, warnings, wording })
    }

    fn check_classes(&self, classes: usize) -> Result<()> {
        Limit::MaxClasses.check_against(self.max_classes, classes)?;
        self.limits.check()
    }

    /// Products that can ever do different actions are in different classes. That often shows
    /// at once that there are too many, where the search over pairs would take long.
    fn check_alphabets(&self, graph: &StateGraph, space: &mut Space) -> Result<()> {
        let scope = space.scope();
        let (guards, reachable) = (graph.guard_sets(space)?, graph.reachable(space, scope, &self.limits)?);
        let (mut doing, mut cells) = (vec![Set::FALSE; graph.actions().len()], vec![scope]);
        for step in graph.transitions().filter(|step| step.action != ActionId::TAU) {
            let live = space.and(reachable[step.source.index()], guards[step.guard.index()])?;
            doing[step.action.index()] = space.or(doing[step.action.index()], live)?;
        }
        doing.sort_unstable();
        doing.dedup();
        for products in doing {
            for cell in std::mem::take(&mut cells) {
                for half in [space.and(cell, products)?, space.minus(cell, products)?] {
                    if !space.is_empty(half)? {
                        cells.push(half);
                    }
                }
            }
            self.check_classes(cells.len())?;
        }
        Ok(())
    }

    /// One search over pairs of products. The classes are then read off its result.
    fn of_products(&self, pair: &mut WholePair, relation: Relation) -> Result<Related> {
        let mut space =
            Space::new(self.model.features(), &self.scope, pair.graphs[0].guards(), &self.limits)?;
        if relation.sees_quiescence() {
            space.require_exact()?;
        }
        if relation.implies(Relation::WeakTrace) {
            self.check_alphabets(&pair.graphs[0], &mut space)?;
        }
        let (guards, mut rest) = (space.guards_twice(pair.graphs[0].guards())?, space.scope());
        let seconds = space.swapped(rest)?;
        let pairs = space.and(rest, seconds)?;
        let failing = pair.failing(&mut space.bdd, &guards, pairs, Query::of(relation))?;
        let refines = space.minus(pairs, failing)?;
        if self.relation.is_none() && relation == Relation::WeakFailures {
            require_no_hang(pair, &mut space, &guards, refines)?;
        }
        let is_refined = space.swapped(refines)?;
        let mut found = Vec::new();
        while let Some(product) = space.pick(rest)? {
            self.check_classes(found.len() + 1)?;
            let (below, above) =
                (space.paired_with(refines, &product)?, space.paired_with(is_refined, &product)?);
            let mut class = space.and(below, above)?;
            if relation.sees_quiescence() {
                // It is not transitive, so members must also refine, and be refined by, the same other products.
                for (related, wanted) in [(refines, above), (is_refined, below)] {
                    let wanted = space.swapped(wanted)?;
                    let differing = space.bdd.choice(related, !wanted, wanted)?;
                    let differing = space.without_second(differing)?;
                    class = space.minus(class, differing)?;
                }
            }
            rest = space.minus(rest, class)?;
            found.push((product, class, above));
        }
        let (mut classes, mut related) = (Vec::new(), Vec::new());
        for (at, &(_, class, above)) in found.iter().enumerate() {
            classes.push(describe(&mut space, class)?);
            for (other, (product, ..)) in found.iter().enumerate() {
                if at != other && space.contains(above, product)? {
                    related.push((at, other));
                }
            }
        }
        Ok((classes, related))
    }

    fn of_configurations(
        &self,
        pair: &mut WholePair,
        readings: &[Reading],
        relation: Relation,
    ) -> Result<Related> {
        let mut refines = vec![vec![true; readings.len()]; readings.len()];
        for (left, row) in refines.iter_mut().enumerate() {
            for (right, cell) in row.iter_mut().enumerate().filter(|cell| cell.0 != left) {
                let sides = [&readings[left], &readings[right]];
                *cell = compare::refute(pair, sides, relation, self.semantics)?.is_none();
                if *cell && self.relation.is_none() {
                    let names = sides.map(|side| format!("`{}`", side.condition));
                    compare::require_no_hang(pair, sides, relation, [&names[0], &names[1]])?;
                }
            }
        }
        let alike =
            |a: usize, b: usize| refines[a] == refines[b] && refines.iter().all(|row| row[a] == row[b]);
        let firsts: Vec<_> =
            (0..readings.len()).filter(|&at| !(0..at).any(|earlier| alike(earlier, at))).collect();
        self.check_classes(firsts.len())?;
        let mut space = Space::new(self.model.features(), &Scope::all(), &self.configurations, &self.limits)?;
        let (mut classes, mut related) = (Vec::new(), Vec::new());
        for (at, &first) in firsts.iter().enumerate() {
            let configurations: Vec<_> = (0..readings.len()).filter(|&other| alike(first, other)).collect();
            let products =
                space.of(&Expr::any(configurations.iter().map(|&at| self.configurations[at].clone())))?;
            classes.push(Class { configurations, ..describe(&mut space, products)? });
            let above = (0..firsts.len()).filter(|&other| other != at && refines[first][firsts[other]]);
            related.extend(above.map(|other| (at, other)));
        }
        Ok((classes, related))
    }
}

/// Fails if, in one of the pairs of products of which the first `refines` the second, the first can
/// hang where the second cannot.
fn require_no_hang(pair: &mut WholePair, space: &mut Space, guards: &[Set], refines: Set) -> Result<()> {
    let pairs = pair.failing(&mut space.bdd, guards, refines, Query::HANGS)?;
    if pairs != Set::FALSE {
        space.require_exact()?;
    }
    let hanging = space.without_second(pairs)?;
    let Some(first) = space.pick(hanging)? else { return Ok(()) };
    let swapped = space.swapped(pairs)?;
    let partners = space.paired_with(swapped, &first)?;
    let second = space.pick(partners)?.ok_or_else(unconfirmed)?;
    let names = ["the model", &format!("the product {second}")];
    Err(pair.finding([&first, &second], Query::HANGS)?.ok_or_else(unconfirmed)?.hang(names, pair.limits)?)
}

fn describe(space: &mut Space, class: Set) -> Result<Class> {
    let (when, product_count, products) =
        (space.short_condition(class)?, space.count(class)?, space.listed(class)?);
    Ok(Class { when, product_count, products, configurations: Vec::new() })
}

/// The transitive reduction of `related`, if it is a strict partial order.
fn hasse(classes: usize, related: &[(usize, usize)]) -> Option<Vec<(usize, usize)>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(classes, related.len());
    for _ in 0..classes {
        graph.add_node(());
    }
    graph.extend_with_edges(related.iter().map(|&(below, above)| (below as u32, above as u32)));
    let sorted = toposort(&graph, None).ok()?;
    let (list, _) = tred::dag_to_toposorted_adjacency_list::<_, u32>(&graph, &sorted);
    let (reduction, closure) = tred::dag_transitive_reduction_closure(&list);
    let class = |position: u32| sorted[position as usize].index();
    let mut edges: Vec<_> =
        reduction.edge_references().map(|edge| (class(edge.source()), class(edge.target()))).collect();
    edges.sort_unstable();
    (closure.edge_count() == related.len()).then_some(edges)
}
