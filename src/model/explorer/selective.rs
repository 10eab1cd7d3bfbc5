//! Working out just the steps with one action, for a caller who follows a given trace.
//!
//! A state of a large model can have hundreds of steps, of which a trace takes one. So a selective explorer
//! expands a state into its `tau` steps only. Those with a visible action are asked for one action at a time,
//! and are not stored. Whoever needs all steps of a state *widens* it.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Explorer;
use crate::features::Scope;
use crate::model::description::{RuleAction, Target};
use crate::model::system::Described;
use crate::model::{Action, ActionId, ActionKind, Model, StateId, Transition, TransitionId};
use crate::{Limits, Result};

pub(super) struct Selection {
    index: Arc<RuleIndex>,
    /// By action: the rules that can take part in it.
    by_action: HashMap<ActionId, Vec<usize>>,
    widened: HashSet<StateId>,
}

/// A description's rules by their actions. Rules that can take part in one step are always found together.
#[derive(Default)]
pub(super) struct RuleIndex {
    /// In the order in which the description wants them. The tables below have positions in this list.
    rules: Vec<usize>,
    /// Those whose arguments are constants, by their action without its mark.
    by_name: HashMap<String, Vec<usize>>,
    /// The others, by their action without its arguments.
    by_gate: HashMap<String, Vec<usize>>,
    /// Hiding may leave any of their parts.
    multi_actions: Vec<usize>,
    /// The rules that can take part in a `tau` step, as the description numbers them.
    pub internal: Vec<usize>,
}

impl RuleIndex {
    pub fn new(described: &Described) -> Self {
        let (rules, mut index) = (described.description.rule_actions(), Self::default());
        let may_be_hidden = |action: &Action| {
            let mut hidings = described.hidings.iter();
            action.kind() == ActionKind::Internal
                || hidings.any(|it| it.may_name(action) || it.of(action) != *action)
        };
        let hidden = HashSet::<_>::from_iter(
            rules.iter().map(|it| &it.action).filter(|it| may_be_hidden(it)).map(Action::gate),
        );
        for (at, RuleAction { rule, action, has_all_arguments }) in rules.iter().enumerate() {
            index.rules.push(*rule);
            if hidden.contains(action.gate()) {
                index.internal.push(*rule);
            }
            if action.parts().len() > 1 {
                index.multi_actions.push(at);
            } else if *has_all_arguments {
                index.by_name.entry_ref(unmarked(action)).or_default().push(at);
            } else {
                index.by_gate.entry_ref(action.gate()).or_default().push(at);
            }
        }
        index
    }

    pub fn rules_of(&self, action: &Action) -> Vec<usize> {
        let lists =
            [self.by_name.get(unmarked(action)), self.by_gate.get(action.gate()), Some(&self.multi_actions)];
        let mut positions = Vec::from_iter(lists.into_iter().flatten().flatten().copied());
        positions.sort_unstable();
        positions.into_iter().map(|at| self.rules[at]).collect()
    }
}

fn unmarked(action: &Action) -> &str {
    let identity = action.identity();
    &identity[..identity.len() - action.kind().mark().len()]
}

impl Selection {
    fn new(index: Arc<RuleIndex>) -> Self {
        Self { index, by_action: HashMap::new(), widened: HashSet::new() }
    }

    /// The rules by which a state is expanded.
    pub fn internal_rules(&self) -> &[usize] {
        &self.index.internal
    }
}

impl<'m> Explorer<'m> {
    /// As [`Explorer::new`], but selective if the model's description has rules to select from.
    pub(crate) fn selective(model: &'m Model, scope: &Scope, limits: &Limits) -> Result<Self> {
        let explorer = Self::new(model, scope, limits)?;
        let index = explorer.source.as_ref().map(|source| RuleIndex::new(source.described));
        let selection =
            index.filter(|index| !index.rules.is_empty()).map(|index| Selection::new(index.into()));
        Ok(Self { selection, ..explorer })
    }

    /// The same as this selective explorer of `model` was when it was new.
    pub(crate) fn renewed(&self, model: &'m Model) -> Result<Self> {
        let selection = self.selection.as_ref().map(|selection| Selection::new(selection.index.clone()));
        Ok(Self { selection, ..Self::new(model, &self.scope, &self.limits)? })
    }

    /// Makes sure that all transitions from `state`, which is expanded, are in the graph.
    pub(crate) fn widen(&mut self, state: StateId) -> Result<()> {
        let (Some(selection), Some(source)) = (&mut self.selection, &mut self.source) else { return Ok(()) };
        if !selection.widened.contains(&state) {
            let has_outline = self.graph.model.outline.is_some();
            source.expand(Arc::make_mut(&mut self.graph.tables), state, None, has_outline, &self.limits)?;
            selection.widened.insert(state);
        }
        Ok(())
    }

    /// Adds to `steps` the transitions with the visible `action` from `state`, which is expanded. Their ids may
    /// mean nothing.
    pub(crate) fn find_steps(
        &mut self,
        state: StateId,
        action: ActionId,
        steps: &mut Vec<Transition>,
    ) -> Result<()> {
        if let (Some(selection), Some(source)) = (&mut self.selection, &mut self.source)
            && !selection.widened.contains(&state)
        {
            let rules = selection.by_action.entry(action);
            let rules = rules.or_insert_with(|| selection.index.rules_of(self.graph.action(action)));
            let tables = Arc::make_mut(&mut self.graph.tables);
            source.fetch_steps(tables, state, &self.limits, |successors, words, found| {
                successors.by_rules(words, rules, found)
            })?;
            // A step that goes wrong must be in the graph to be reported.
            if source.steps.list.iter().all(|(_, target)| matches!(target, Target::State(_))) {
                for (label, target) in &source.steps.list {
                    let (own, guard) =
                        (tables.labels[label.index()].action, tables.labels[label.index()].guard);
                    if let (Target::State(place), true) = (target, own == action) {
                        let target = source.index.intern(tables, &source.steps.words[place.clone()]);
                        steps.push(Transition {
                            id: TransitionId::default(),
                            source: state,
                            action,
                            target,
                            guard,
                        });
                    }
                }
                return Ok(());
            }
            self.widen(state)?;
        }
        steps.extend(self.labelled(state, action));
        Ok(())
    }
}
