//! A test spelt out for all products, so that it can be judged without the model: before each
//! step stands what else the model allows there, and in which products.

use std::collections::{BTreeMap, BTreeSet};

use super::Test;
use super::case::QUIESCENCE;
use super::script::{End, Move, Script};
use super::symbolic::{Layer, Spellings, Walker, allowed};
use crate::features::{Expr, Scope, Set, Space};
use crate::model::{ActionId, ActionKind, Model};
use crate::{Limits, Result};

/// What a line of a recipe does. A response is an output with its mark, or `quiescence`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Op {
    /// The next step is inconclusive, not failed, if it has this result: a response, `accepted` or `refused`.
    Allow,
    /// The next [`Op::Responds`] passes with this response.
    Want,
    Accepts,
    Refuses,
    Takes,
    /// Gives an input that should have no effect. The condition says where the model may take it.
    Ignores,
    Says,
    Responds,
    /// Adds an action to the ready set that the next [`Op::MayRest`] allows.
    MayEnable,
    MayRest,
    IsReady,
    /// The system is in one of these vertices.
    IsIn,
}

#[derive(Clone, Debug)]
pub(crate) struct Line {
    pub op: Op,
    pub names: Vec<String>,
    pub when: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct Recipe<'t> {
    pub test: &'t Test,
    /// Tells the products to which the test applies from the others in the scope.
    pub when: Expr,
    /// Their conditions are right for those products.
    pub lines: Vec<Line>,
}

/// The recipes of `tests`, none of which is external, for the products in `scope`.
pub(crate) fn recipes<'t>(
    model: &Model,
    tests: &[&'t Test],
    scope: &Scope,
    limits: &Limits,
) -> Result<Vec<Recipe<'t>>> {
    let restrictions = tests.iter().filter_map(|test| test.only_when.as_ref());
    let mut space = Space::new(model.features(), scope, model.guards().iter().chain(restrictions), limits)?;
    let (walker, all) = (Walker::new(model, &mut space, limits)?, space.scope());
    let (mut spellings, mut recipes) = (Spellings::among(all), Vec::new());
    for &test in tests {
        let (script, candidates) = (Script::new(test, model), allowed(&mut space, test, all)?);
        let products = walker.condition(&mut space, &script, candidates)?;
        let when = spellings.of(&mut space, products)?;
        let (spellings, lines) = (Spellings::among(products), Vec::new());
        let mut cook = Cook { walker: &walker, space: &mut space, products, spellings, lines };
        if when != Expr::False {
            cook.follow(&script)?;
        }
        recipes.push(Recipe { test, when, lines: cook.lines });
    }
    Ok(recipes)
}

struct Cook<'c, 'm> {
    walker: &'c Walker<'m>,
    space: &'c mut Space<'m>,
    products: Set,
    spellings: Spellings,
    lines: Vec<Line>,
}

impl Cook<'_, '_> {
    fn follow(&mut self, script: &Script) -> Result<()> {
        let mut layer = self.walker.start(self.space, self.products)?;
        for (done, &next) in script.moves.iter().enumerate() {
            self.walker.limits.tick(done)?;
            self.check(&layer);
            self.check_landing(&layer, next);
            self.step(&layer, next)?;
            layer = self.walker.after(self.space, &layer, next)?;
        }
        self.check(&layer);
        let has_observed = match &script.end {
            End::Open => false,
            End::Refuses(actions) => self.refusal(&layer, actions)?,
            End::Ready(actions) => self.readiness(&layer, actions).map(|()| false)?,
        };
        let last = script.moves.last().copied().flatten();
        if !has_observed && last.is_some_and(|action| self.kind(action) == ActionKind::Input) {
            let responses = self.responses(&layer)?;
            self.respond(&responses, &responses)?;
        }
        Ok(())
    }

    fn step(&mut self, layer: &Layer, next: Move) -> Result<()> {
        match next.map(|action| (action, self.kind(action))) {
            Some((action, ActionKind::Plain)) => {
                let refusing = self.resting(layer, &[action])?;
                let refusing = self.space.bdd.any(refusing.into_iter().map(|entry| entry.1).collect())?;
                self.note(Op::Allow, Some("refused".into()), refusing)?;
                self.act(Op::Accepts, action);
            }
            Some((action, ActionKind::Input)) => self.act(Op::Takes, action),
            _ => {
                let responses = self.responses(layer)?;
                self.respond(&[(next, self.products)].into(), &responses)?;
            }
        }
        Ok(())
    }

    /// Says whether it observed a response.
    fn refusal(&mut self, layer: &Layer, refused: &[ActionId]) -> Result<bool> {
        for wanted in [ActionKind::Plain, ActionKind::Input] {
            for &action in refused.iter().filter(|&&action| self.walker.model.action(action).kind() == wanted)
            {
                let enabling = self.enabling(layer, action)?;
                if wanted == ActionKind::Plain {
                    self.note(Op::Allow, Some("accepted".into()), enabling)?;
                    self.act(Op::Refuses, action);
                } else {
                    let (name, when) =
                        (self.walker.model.action(action).name(), self.spellings.of(self.space, enabling)?);
                    self.lines.push(Line { op: Op::Ignores, names: vec![name.into()], when: Some(when) });
                }
            }
        }
        if refused.iter().all(|&action| self.kind(action) == ActionKind::Plain) {
            return Ok(false);
        }
        let refusing = self.resting(layer, refused)?;
        let (wanted, allowed) = (self.responses(&refusing)?, self.responses(layer)?);
        self.respond(&wanted, &allowed).map(|()| true)
    }

    fn readiness(&mut self, layer: &Layer, ready: &[ActionId]) -> Result<()> {
        let stable = self.resting(layer, &[])?;
        for &entry in &stable {
            let as_wanted = self.walker.ending(self.space, entry, &End::Ready(ready.into()))?;
            let otherwise = self.space.minus(entry.1, as_wanted)?;
            if self.space.is_empty(otherwise)? {
                continue;
            }
            for action in BTreeSet::from_iter(self.walker.model.outgoing(entry.0).map(|step| step.action)) {
                let enabling = self.enabling(&vec![(entry.0, otherwise)], action)?;
                self.note(Op::MayEnable, Some(self.spell(Some(action))), enabling)?;
            }
            self.note(Op::MayRest, None, otherwise)?;
        }
        let names = ready.iter().map(|&action| self.spell(Some(action))).collect();
        self.lines.push(Line { op: Op::IsReady, names, when: None });
        Ok(())
    }

    fn respond(&mut self, wanted: &BTreeMap<Move, Set>, allowed: &BTreeMap<Move, Set>) -> Result<()> {
        for (&response, &products) in allowed {
            let others = self.space.minus(products, wanted.get(&response).copied().unwrap_or(Set::FALSE))?;
            self.note(Op::Allow, Some(self.spell(response)), others)?;
        }
        if let [&only] = Vec::from_iter(wanted.keys())[..] {
            self.lines.push(Line { op: Op::Says, names: vec![self.spell(only)], when: None });
            return Ok(());
        }
        for (&response, &products) in wanted {
            self.note(Op::Want, Some(self.spell(response)), products)?;
        }
        self.lines.push(Line { op: Op::Responds, names: Vec::new(), when: None });
        Ok(())
    }

    /// Each response that some product can give in `layer`, and those products.
    fn responses(&mut self, layer: &Layer) -> Result<BTreeMap<Move, Set>> {
        let (model, mut responses) = (self.walker.model, BTreeMap::new());
        for &(state, products) in layer {
            model.require_explored(state)?;
            let outputs =
                model.outgoing(state).filter(|step| model.action(step.action).kind() == ActionKind::Output);
            let outputs = outputs.map(|step| (Some(step.action), self.walker.guard(step)));
            for (response, guard) in outputs.chain([(None, self.walker.quiescent(self.space, state)?)]) {
                let (more, known) = (self.space.and(products, guard)?, responses.get(&response).copied());
                if more != Set::FALSE {
                    responses.insert(response, self.space.or(known.unwrap_or(Set::FALSE), more)?);
                }
            }
        }
        Ok(responses)
    }

    /// The part of `layer` that is stable and refuses the `actions`.
    fn resting(&mut self, layer: &Layer, actions: &[ActionId]) -> Result<Layer> {
        let end = End::Refuses(actions.into());
        layer.iter().map(|&entry| Ok((entry.0, self.walker.ending(self.space, entry, &end)?))).collect()
    }

    fn enabling(&mut self, layer: &Layer, wanted: ActionId) -> Result<Set> {
        layer.iter().try_fold(Set::FALSE, |any, &(state, products)| {
            let enabled = self.walker.enables(self.space, state, |action| action == wanted)?;
            let more = self.space.and(products, enabled)?;
            self.space.or(any, more)
        })
    }

    /// Nothing can be checked if the system may be in a state that has no check.
    fn check(&mut self, layer: &Layer) {
        let checks: Option<BTreeSet<_>> =
            layer.iter().map(|entry| self.walker.model.check_in(entry.0)).collect();
        let names = checks.map(|checks| checks.into_iter().map(String::from).collect());
        self.lines.extend(names.map(|names| Line { op: Op::IsIn, names, when: None }));
    }

    /// Checks the vertex that a GraphWalker walk jumps to, if it can take `next` only after a jump.
    fn check_landing(&mut self, layer: &Layer, next: Move) {
        let (model, Some(action)) = (self.walker.model, next) else { return };
        let steps = layer.iter().flat_map(|entry| model.labelled(entry.0, action));
        let checks: Option<BTreeSet<_>> = steps.map(|step| model.check_before(step)).collect();
        let names = Vec::from_iter(checks.into_iter().flatten().map(String::from));
        let is_checked = self.lines.last().is_some_and(|last| last.op == Op::IsIn && last.names == names);
        if !names.is_empty() && !is_checked {
            self.lines.push(Line { op: Op::IsIn, names, when: None });
        }
    }

    /// Adds a line for `products`, unless there are none.
    fn note(&mut self, op: Op, name: Option<String>, products: Set) -> Result<()> {
        let when = Some(self.spellings.of(self.space, products)?).filter(|when| *when != Expr::False);
        self.lines.extend(when.is_some().then(|| Line { op, names: Vec::from_iter(name), when }));
        Ok(())
    }

    fn act(&mut self, op: Op, action: ActionId) {
        self.lines.push(Line { op, names: vec![self.walker.model.action(action).name().into()], when: None });
    }

    fn kind(&self, action: ActionId) -> ActionKind {
        self.walker.model.action(action).kind()
    }

    fn spell(&self, next: Move) -> String {
        let action = next.map(|action| self.walker.model.action(action));
        action
            .map_or(QUIESCENCE, |it| if it.kind() == ActionKind::Plain { it.name() } else { it.key() })
            .into()
    }
}
