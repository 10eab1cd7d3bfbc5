//! The classes of products, one after another. A product that has no class yet is reduced, and the whole family
//! is checked against that small *representative*.
//!
//! This takes a few searches for each class. But they are searches over products and not over pairs of them,
//! and against a reduced SPEC, so each is about linear in the family.

use crate::Result;
use crate::features::{Product, Set, Space};
use crate::refine::Relation;
use crate::refine::pair::WholePair;
use crate::refine::query::Query;
use crate::refine::search::graph::Graph;
use crate::refine::search::lts::Lts;
use crate::refine::search::reduce::{self, Rooted};
use crate::refine::search::{Question, family};

/// Products that are in one class. Where the relation is transitive, they are all of it.
pub(super) struct Cell {
    pub representative: Product,
    pub members: Set,
    /// The products that refine them.
    pub below: Set,
}

pub(super) struct Cells<'a> {
    pair: &'a WholePair<'a>,
    relation: Relation,
    guards: &'a [Set],
    pub found: Vec<Cell>,
    /// The products that are in none of them.
    rest: Set,
}

/// What came of looking for one more cell.
#[derive(PartialEq, Eq)]
pub(super) enum Progress {
    Added,
    Complete,
    /// Under ioco and its relatives, products that refine each other may still differ towards a third. So only
    /// a deterministic representative shows which products are in its class.
    Stuck,
}

impl<'a> Cells<'a> {
    /// `guards` are those of the pair's first graph.
    pub fn new(pair: &'a WholePair<'a>, relation: Relation, guards: &'a [Set], products: Set) -> Self {
        Self { pair, relation, guards, found: Vec::new(), rest: products }
    }

    pub fn add(&mut self, space: &mut Space) -> Result<Progress> {
        let Some(representative) = space.pick(self.rest)? else { return Ok(Progress::Complete) };
        let (relation, reduced) = (self.relation, self.reduced(space, &representative)?);
        // What has no choice, and neither more traces nor more refusals than this, is bisimilar to it.
        let mut members = Set::FALSE;
        if reduced.graph.is_deterministic() && !(relation.is_weak() && reduced.graph.has_tau()) {
            let finest = if relation.is_weak() { Relation::FailuresDivergences } else { Relation::Ready };
            members = self.passing(space, self.rest, &reduced, Query::of(finest))?;
        }
        if relation.sees_quiescence() && !space.contains(members, &representative)? {
            return Ok(Progress::Stuck);
        }
        let open = space.minus(if relation.is_symmetric() { self.rest } else { space.scope() }, members)?;
        let mut others = self.passing(space, open, &reduced, Query::of(relation))?;
        let below = space.or(members, others)?;
        if !relation.sees_quiescence() {
            others = space.and(others, self.rest)?;
            if !relation.is_symmetric() {
                others =
                    self.passing(space, others, &reduced, Query { reversed: true, ..Query::of(relation) })?;
            }
            members = space.or(members, others)?;
        }
        self.rest = space.minus(self.rest, members)?;
        self.found.push(Cell { representative, members, below });
        Ok(Progress::Added)
    }

    /// The quotient of one product. Its edges have the first guard, which is `true`.
    fn reduced(&self, space: &Space, product: &Product) -> Result<Rooted<1, u32>> {
        let holds =
            self.guards.iter().map(|&guard| space.contains(guard, product)).collect::<Result<Vec<_>>>()?;
        let whole = reduce::product(&self.pair.guarded()[0], self.pair.graphs[0].initial().0, &holds);
        let Rooted { graph, roots } =
            reduce::quotient(&whole.graph, whole.roots, self.relation, self.pair.limits)?;
        let edges = graph.all().map(|(source, edge)| (source, edge.guarded(0)));
        Ok(Rooted { graph: Graph::new(graph.states(), edges), roots })
    }

    /// Those of `products` that stand in the relation of `query` to `other`.
    fn passing(&self, space: &mut Space, products: Set, other: &Rooted<1, u32>, query: Query) -> Result<Set> {
        if products == Set::FALSE {
            return Ok(products);
        }
        let twice = self.pair.question(self.pair.guarded(), query)?;
        let (graphs, initial) = ([&self.pair.guarded()[0], &other.graph], [twice.initial[0], other.roots[0]]);
        let question = Question {
            graphs: query.sides().map(|side| graphs[side]),
            initial: query.sides().map(|side| initial[side]),
            ..twice
        };
        let failing = family::failing(question, &mut space.bdd, self.guards, products, None)?.complete()?;
        space.minus(products, failing)
    }
}
