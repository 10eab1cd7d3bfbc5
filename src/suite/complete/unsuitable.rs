//! Why a product has no complete suite, as an error with its place and a way out.

use std::collections::VecDeque;

use hashbrown::HashSet;

use super::determinise::Subsets;
use crate::features::{Expr, Product, Readable, Set, Space};
use crate::model::walker::{FamilyWalker, Move};
use crate::model::{ActionId, StateGraph};
use crate::text::{last_steps, listed};
use crate::{Error, Location, Result, Setting};

/// How many of the states that a product can be in a message names.
const STATES_SHOWN: usize = 3;

/// What keeps a product from being a Mealy machine.
#[derive(Clone, Copy)]
pub(super) enum Defect {
    /// Either response can come.
    Responses(Move, Move),
    /// The action can be accepted, and can be refused.
    Acceptance(ActionId),
    /// No refusal can be observed, since `tau` steps go on for ever.
    Livelock,
    /// This output is one of a cycle of outputs.
    EndlessOutput(ActionId),
}

/// A defect that some `products` have in one subset.
pub(super) struct Unsuitable {
    pub defect: Defect,
    pub subset: usize,
    pub products: Set,
}

impl Unsuitable {
    /// The error for one of the products. Its way out is to drop those that are `excluded`.
    pub fn error(&self, subsets: &Subsets, excluded: Set, walker: &mut FamilyWalker) -> Result<Error> {
        let (graph, space) = (walker.explorer.graph(), &mut *walker.reading.space);
        let Some(product) = space.pick(self.products)? else {
            return Err(Error::internal("a defect was found in no product"));
        };
        let trace = self.trace(subsets, &product, space)?;
        let trace = Vec::from_iter(trace.iter().map(|&action| graph.action(action)));
        let moment =
            if trace.is_empty() { "at the start".into() } else { format!("after `{}`", last_steps(&trace)) };
        let subject = match product.name() {
            _ if graph.features().len() == 0 => "the model".into(),
            Some(name) => format!("product `{name}`"),
            None => format!("product {product}"),
        };
        let mut message =
            format!("{}, but {moment}, {subject} {}", self.defect.demand(), self.defect.words(graph));
        if let states @ [_, _, ..] = &subsets.subsets[self.subset].states[..] {
            let names = states.iter().map(|&state| format!("`{}`", graph.describe(state)));
            message += &format!("; it can then be in any of {}", listed(names, STATES_SHOWN));
        }

        let mut help =
            format!("derive another kind of suite, as with {}", Setting::Cover.set_to("transitions"));
        let others = space.condition_among(!excluded, space.scope())?;
        if others != Expr::False && matches!(Readable::without_cases(&others), Readable::Exact(_)) {
            help = format!(
                "keep to the other products with {}, or {help}",
                Setting::Where.set_to(format!("'{others}'"))
            );
        }
        Ok(Error::input(message).with_help(help).at(self.place(subsets, &product, graph)))
    }

    /// A shortest trace by which `product` reaches the subset.
    fn trace(&self, subsets: &Subsets, product: &Product, space: &Space) -> Result<Vec<ActionId>> {
        let mut queue = VecDeque::from_iter(subsets.starts.iter().map(|link| (link, Vec::new())));
        let mut seen = HashSet::new();
        while let Some((link, mut trace)) = queue.pop_front() {
            if !space.contains(link.guard, product)? || !seen.insert(link.target) {
                continue;
            }
            if link.action != ActionId::TAU {
                trace.push(link.action);
            }
            if link.target == self.subset {
                return Ok(trace);
            }
            queue.extend(subsets.subsets[link.target].links.iter().map(|next| (next, trace.clone())));
        }
        Err(Error::internal("a defect was found in states that its product does not reach"))
    }

    /// Where the transition is written that the message names first.
    fn place(&self, subsets: &Subsets, product: &Product, graph: &StateGraph) -> Location {
        let action = match self.defect {
            Defect::Responses(one, other) => one.or(other).unwrap_or(ActionId::TAU),
            Defect::Acceptance(action) | Defect::EndlessOutput(action) => action,
            Defect::Livelock => ActionId::TAU,
        };
        let mut steps =
            subsets.subsets[self.subset].states.iter().flat_map(|&state| graph.labelled(state, action));
        let step = steps.find(|&step| product.satisfies(graph.guard(step)));
        step.map_or_else(|| Location::whole(graph.name()), |step| graph.first_location(step.id))
    }
}

impl Defect {
    fn demand(self) -> &'static str {
        match self {
            Self::Responses(..) | Self::Acceptance(_) => "a complete suite needs a deterministic model",
            Self::Livelock | Self::EndlessOutput(_) => "a complete suite needs a model that comes to rest",
        }
    }

    fn words(self, graph: &StateGraph) -> String {
        let name = |action| format!("`{}`", graph.action(action));
        let response = |response: Move| response.map_or("no output".into(), name);
        match self {
            Self::Responses(one, other) => format!("may give {} or {}", response(one), response(other)),
            Self::Acceptance(action) => format!("may accept {} or refuse it", name(action)),
            Self::Livelock => "may take `tau` steps for ever".into(),
            Self::EndlessOutput(action) => format!("gives {} again and again, without end", name(action)),
        }
    }
}
