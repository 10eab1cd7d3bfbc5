//! What the order of variables is made of, and which of those items depend on each other.

use std::sync::Arc;

use hashbrown::HashMap;
use petgraph::unionfind::UnionFind;

use super::order::Hypergraph;
use crate::distinct::once_each;
use crate::features::{Expr, FeatureModel};
use crate::model::commands::{Command, Commands};
use crate::model::compose::Term;
use crate::tuning;

/// What is ordered as one.
pub(super) enum Item {
    Feature(Arc<str>),
    /// Slots whose bits alternate, each by its model and its position. They are likely to have similar values, as
    /// they have one name, or are wide and are compared or copied. Apart, each value of one would need a node.
    Slots(Vec<(usize, usize)>),
}

#[derive(Default)]
pub(super) struct Items {
    pub list: Vec<Item>,
    /// By item.
    pub bits: Vec<usize>,
    /// By model and slot.
    of_slots: Vec<Vec<usize>>,
    of_features: HashMap<Arc<str>, usize>,
}

/// Groups the slots of all `models`, which are numbered in a row.
fn alike_slots(models: &[Commands]) -> UnionFind<usize> {
    let mut groups = UnionFind::new(models.iter().map(|model| model.slots.len()).sum());
    let (mut by_name, mut first) = (HashMap::new(), 0);
    for Commands { slots, events, .. } in models {
        for (at, slot) in slots.iter().enumerate() {
            groups.union(first + at, *by_name.entry(&slot.name).or_insert(first + at));
        }
        let mut unite = |mut together: Vec<usize>| {
            together.retain(|&slot| slots[slot].bits() >= tuning::BITS_OF_A_WIDE_SLOT);
            together.sort_unstable();
            together.dedup();
            // The carries between the bits of many slots would cost more than they save.
            if let [one, other] = together[..] {
                groups.union(first + one, first + other);
            }
        };
        for command in events.iter().flat_map(|event| event.commands()) {
            let operations =
                command.terms().flat_map(Term::subterms).filter(|it| matches!(it, Term::Binary(..)));
            operations.for_each(|operation| unite(operation.variables()));
            for (slot, value) in command.assignments.iter().flatten() {
                unite([value.variables(), vec![*slot]].concat());
            }
        }
        first += slots.len();
    }
    groups
}

impl Items {
    pub fn new(models: &[Commands], features: Vec<Arc<str>>) -> Self {
        let (mut items, groups, mut by_group) = (Self::default(), alike_slots(models), HashMap::new());
        items.of_slots = vec![Vec::new(); models.len()];
        let slots = models
            .iter()
            .enumerate()
            .flat_map(|(model, it)| it.slots.iter().enumerate().map(move |it| (model, it)));
        for (number, (model, (position, slot))) in slots.enumerate() {
            let item =
                *by_group.entry(groups.find(number)).or_insert_with(|| items.add(Item::Slots(Vec::new()), 0));
            if let Item::Slots(slots) = &mut items.list[item] {
                slots.push((model, position));
            }
            items.bits[item] = items.bits[item].max(slot.bits());
            items.of_slots[model].push(item);
        }
        for name in features {
            let item = items.add(Item::Feature(name.clone()), 1);
            items.of_features.insert(name, item);
        }
        items
    }

    fn add(&mut self, item: Item, bits: usize) -> usize {
        self.list.push(item);
        self.bits.push(bits);
        self.list.len() - 1
    }

    fn in_guard(&self, guard: &Expr) -> Vec<usize> {
        guard.features().filter_map(|name| self.of_features.get(name).copied()).collect()
    }

    /// The items of `term`. Adds those of each of its parts to `edges`, since a long term hides which of its items
    /// belong together.
    fn in_term(&self, model: usize, term: &Term, edges: &mut Vec<Vec<usize>>) -> Vec<usize> {
        let mut items = Vec::from_iter(term.operands().iter().flat_map(|it| self.in_term(model, it, edges)));
        match term {
            Term::Variable(slot) => items.push(self.of_slots[model][*slot]),
            Term::Guard(guard) => items = self.in_guard(guard),
            Term::Element(place) => {
                let elements = &self.of_slots[model][place.among.clone()];
                edges.extend(elements.iter().map(|element| [&items[..], &[*element]].concat()));
                items.extend(elements);
            }
            _ => {}
        }
        items.sort_unstable();
        items.dedup();
        if (2..=tuning::ITEMS_OF_A_TIGHT_EDGE).contains(&items.len()) {
            edges.push(items.clone());
        }
        items
    }

    fn in_command(&self, model: usize, command: &Command, edges: &mut Vec<Vec<usize>>) -> Vec<usize> {
        let mut items =
            [self.in_guard(&command.guard), self.in_term(model, &command.condition, edges)].concat();
        for (slot, value) in command.assignments.iter().flatten() {
            let own = [self.in_term(model, value, edges), vec![self.of_slots[model][*slot]]].concat();
            items.extend(&own);
            edges.push(own);
        }
        items.extend(command.target.map(|(slot, _)| self.of_slots[model][slot]));
        edges.push(items.clone());
        items
    }

    /// Orders of the items that are worth a [trial](super::trial), the most promising first.
    pub fn orders(&self, models: &[Commands], features: &FeatureModel) -> Vec<Vec<usize>> {
        let graph = Hypergraph::new(self.bits.clone(), self.edges(models, features));
        let mut orders = graph.orders(&self.first_to_change(models));
        if let Some(root) = self.root(models) {
            orders.truncate(1);
            orders[0].sort_by_key(|&item| item != root);
        }
        orders
    }

    /// The item that must come first, if there is one. See [`Commands::is_ordered`].
    pub fn root(&self, models: &[Commands]) -> Option<usize> {
        models.iter().position(|commands| commands.is_ordered).map(|model| self.of_slots[model][0])
    }

    /// In ascending order: the items that a first step may write, as far as one product tells.
    fn first_to_change(&self, models: &[Commands]) -> Vec<usize> {
        let mut items = Vec::new();
        for (commands, of_slots) in models.iter().zip(&self.of_slots) {
            let initial = Vec::from_iter(commands.slots.iter().map(|slot| slot.initial));
            let can_run = |command: &&Command| {
                command.condition.evaluate_in(&initial, &|_| true).is_ok_and(|it| it != 0)
            };
            for event in commands
                .events
                .iter()
                .filter(|it| it.parts.iter().all(|part| part.iter().any(|it| can_run(&it))))
            {
                items.extend(
                    event.commands().filter(can_run).flat_map(Command::writes).map(|slot| of_slots[slot]),
                );
            }
        }
        items.sort_unstable();
        items.dedup();
        items
    }

    /// The items of each term, assignment, command and event; of each action that two models share; and of each
    /// clause of the feature model.
    fn edges(&self, models: &[Commands], features: &FeatureModel) -> Vec<Vec<usize>> {
        let (mut edges, mut written_by_action) = (Vec::new(), HashMap::<_, [Vec<usize>; 2]>::new());
        for (model, commands) in models.iter().enumerate() {
            if commands.is_ordered {
                let items = Vec::from_iter(once_each(self.of_slots[model].iter().copied()));
                edges.extend(items.windows(2).map(<[usize]>::to_vec));
            }
            for event in &commands.events {
                if commands.is_ordered {
                    for command in event.commands().filter(|command| command.guard != Expr::True) {
                        self.in_command(model, command, &mut edges);
                    }
                    let moving = event.commands().filter_map(|command| command.target);
                    if let [only] = Vec::from_iter(once_each(moving.map(|(slot, _)| slot)))[..] {
                        written_by_action.entry(&event.action).or_default()[model]
                            .push(self.of_slots[model][only]);
                    }
                    continue;
                }
                let of_event = event
                    .commands()
                    .flat_map(|command| self.in_command(model, command, &mut edges))
                    .collect();
                edges.push(of_event);
                let written =
                    event.commands().flat_map(Command::writes).map(|slot| self.of_slots[model][slot]);
                written_by_action.entry(&event.action).or_default()[model].extend(written);
            }
        }
        let shared =
            written_by_action.into_values().filter(|sides| sides.iter().all(|side| !side.is_empty()));
        edges.extend(shared.map(|sides| sides.concat()));
        let item_of =
            |variable: usize| self.of_features.get(&features.features().get(variable)?.name).copied();
        for clause in &features.cnf().clauses {
            edges.extend(clause.iter().map(|literal| item_of(literal.vidx())).collect::<Option<Vec<_>>>());
        }
        edges
    }
}
