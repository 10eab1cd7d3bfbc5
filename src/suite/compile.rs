//! A test's [`Procedure`] for all products, as statements that need no model: before each stimulus
//! stands what else the model allows there, and in which products. Before a burst with several [`Orders`]
//! stands a table of its points.

use std::collections::{BTreeMap, BTreeSet};

use super::Test;
use super::case::QUIESCENCE;
use super::conditions::Conditions;
use super::procedure::{Instruction, Orders, Procedure, bursts};
use crate::features::{Expr, Scope, Set, Space};
use crate::model::walker::{FamilyExplorer, FamilyWalker, Move, ReadySet, StateSet};
use crate::model::{ActionId, ActionKind, Explorer, Model};
use crate::{Limits, Result};

/// What a statement does. Each is a method of the emitted runtime. A response is an output with its
/// mark, or `quiescence`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    /// The next step is inconclusive, not failed, if it has this result: a response, `accepted` or `refused`.
    Allow,
    /// The next [`Operation::Responds`] passes with this response.
    Want,
    Accepts,
    Refuses,
    /// A correct system may miss the next input, so the test is worth another attempt if it does.
    MayMiss,
    Takes,
    /// Gives an input that should have no effect. The condition says where the model may take it.
    Ignores,
    /// Observes, and wants just this response.
    Says,
    /// Observes, and wants one of the responses that [`Operation::Want`] has named.
    Responds,
    /// In the next burst, this output is wanted at the first point, and leads to the second.
    Leads,
    /// In the next burst, this response is inconclusive at the point.
    AllowAt,
    /// Observes once for each of these outputs, from point 0 on.
    SaysInAnyOrder,
    /// Adds an action to the ready set that the next [`Operation::MayRest`] allows.
    MayEnable,
    MayRest,
    IsReady,
    /// The system is in one of these vertices.
    IsIn,
}

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub operation: Operation,
    pub points: Vec<usize>,
    pub names: Vec<String>,
    pub when: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) struct CompiledTest<'t> {
    pub test: &'t Test,
    /// Tells the products to which the test applies from the others in the scope.
    pub when: Expr,
    /// Their conditions are right for those products.
    pub statements: Vec<Statement>,
}

impl CompiledTest<'_> {
    /// Whether a correct system can leave the test inconclusive by a choice of its own.
    pub fn leaves_choice(&self) -> bool {
        use Operation::{Allow, AllowAt, Ignores, MayMiss, MayRest};
        self.statements.iter().any(|Statement { operation, when, .. }| {
            matches!(operation, Allow | AllowAt | Ignores | MayMiss | MayRest) && *when != Some(Expr::False)
        })
    }
}

/// Compiles `tests`, none of which is external, for the products in `scope`.
pub(crate) fn compile_tests<'t>(
    model: &Model,
    tests: &[&'t Test],
    scope: &Scope,
    limits: &Limits,
) -> Result<Vec<CompiledTest<'t>>> {
    let restrictions = tests.iter().filter_map(|test| test.only_when.as_ref());
    let mut space =
        Space::new(model.features(), scope, model.conditions().iter().chain(restrictions), limits)?;
    let new_family = |space: &mut Space| FamilyExplorer::with(Explorer::new(model, scope, limits)?, space);
    let (mut family, all) = (new_family(&mut space)?, space.scope());
    let (mut conditions, mut compiled) = (Conditions::over_guards(all), Vec::new());
    for &test in tests {
        if family.explorer.is_large() {
            family = new_family(&mut space)?;
        }
        let products = family.walker(&mut space).applies(test, all)?;
        let when = conditions.of(&mut space, products)?;
        let mut statements = Vec::new();
        if when != Expr::False {
            let mut walker = family.walker(&mut space);
            let procedure = Procedure::new(&mut walker, test, products)?;
            statements = TestCompiler::new(walker, products).compile(&procedure)?;
        }
        compiled.push(CompiledTest { test, when, statements });
    }
    Ok(compiled)
}

struct TestCompiler<'w, 'm, 's> {
    walker: FamilyWalker<'w, 'm, 's>,
    conditions: Conditions,
    statements: Vec<Statement>,
}

impl<'w, 'm, 's> TestCompiler<'w, 'm, 's> {
    /// For a test that applies to `products`.
    fn new(walker: FamilyWalker<'w, 'm, 's>, products: Set) -> Self {
        Self { walker, conditions: Conditions::over_guards(products), statements: Vec::new() }
    }

    fn compile(mut self, procedure: &Procedure<Set>) -> Result<Vec<Statement>> {
        let Procedure { instructions, moves, states } = procedure;
        let mut bursts = bursts(self.walker.graph(), moves).into_iter().peekable();
        let mut done = 0;
        self.check_vertex(&states[0]);
        while done < moves.len() {
            if let Some(burst) = bursts.next_if(|burst| burst.start == done)
                && let Some(orders) = self.walker.orders(moves, burst, states[done].clone())?
            {
                self.add_burst(&orders, procedure)?;
                done = orders.burst.end;
            } else {
                self.check_jump(&states[done], moves[done]);
                self.add_instruction(&instructions[done], &states[done])?;
                done += 1;
            }
            self.check_vertex(&states[done]);
        }
        for instruction in &instructions[done..] {
            self.add_instruction(instruction, &states[done])?;
        }
        Ok(self.statements)
    }

    fn add_burst(&mut self, orders: &Orders<Set>, procedure: &Procedure<Set>) -> Result<()> {
        let Orders { burst, points } = orders;
        for (at, point) in orders.owing().enumerate() {
            for (response, mut unwanted) in self.walker.responses(&point.states)? {
                let names = vec![self.spell(response)];
                if let Some(&(_, target)) = point.next.iter().find(|&&(output, _)| Some(output) == response) {
                    let wanting = if points[target].done < burst.end {
                        unwanted
                    } else {
                        self.walker.agreeing(&points[target].states, &procedure.states[burst.end])?
                    };
                    self.add_at(vec![at, target], wanting, Operation::Leads, names.clone())?;
                    unwanted = self.walker.reading.space.minus(unwanted, wanting)?;
                }
                self.add_at(vec![at], unwanted, Operation::AllowAt, names)?;
            }
        }
        let outputs = procedure.moves[burst.clone()].iter().map(|&output| self.spell(output)).collect();
        self.add(Operation::SaysInAnyOrder, outputs);
        Ok(())
    }

    /// Adds an instruction that begins in `states`.
    fn add_instruction(&mut self, instruction: &Instruction<Set>, states: &StateSet<Set>) -> Result<()> {
        match instruction {
            Instruction::ExpectAcceptance { action, may_refuse } => {
                self.add_for(*may_refuse, Operation::Allow, vec!["refused".into()])?;
                self.add(Operation::Accepts, self.name(*action));
            }
            Instruction::ExpectRefusal { action, may_accept } => {
                self.add_for(*may_accept, Operation::Allow, vec!["accepted".into()])?;
                self.add(Operation::Refuses, self.name(*action));
            }
            Instruction::GiveInput { input } => {
                let missing = self.walker.missing(states, *input)?;
                self.add_for(missing, Operation::MayMiss, Vec::new())?;
                self.add(Operation::Takes, self.name(*input));
            }
            Instruction::GiveIgnoredInput { input, may_take } => {
                let when = Some(self.conditions.of(self.walker.reading.space, *may_take)?);
                let (points, names) = (Vec::new(), self.name(*input));
                self.statements.push(Statement { operation: Operation::Ignores, points, names, when });
            }
            Instruction::ExpectResponse { wanted, allowed } => self.expect_response(wanted, allowed)?,
            Instruction::ExpectReadySet { wanted, allowed } => self.expect_ready_set(wanted, allowed)?,
        }
        Ok(())
    }

    fn expect_response(&mut self, wanted: &BTreeMap<Move, Set>, allowed: &BTreeMap<Move, Set>) -> Result<()> {
        for (&response, &products) in allowed {
            let others = self
                .walker
                .reading
                .space
                .minus(products, wanted.get(&response).copied().unwrap_or(Set::FALSE))?;
            self.add_for(others, Operation::Allow, vec![self.spell(response)])?;
        }
        if let [&only] = Vec::from_iter(wanted.keys())[..] {
            self.add(Operation::Says, vec![self.spell(only)]);
            return Ok(());
        }
        for (&response, &products) in wanted {
            self.add_for(products, Operation::Want, vec![self.spell(response)])?;
        }
        self.add(Operation::Responds, Vec::new());
        Ok(())
    }

    fn expect_ready_set(&mut self, wanted: &[ActionId], allowed: &[ReadySet<Set>]) -> Result<()> {
        for ready in allowed {
            let others = self.where_it_differs(ready, wanted)?;
            if self.walker.reading.space.is_empty(others)? {
                continue;
            }
            for (&action, &products) in &ready.actions {
                let enabling = self.walker.reading.space.and(others, products)?;
                self.add_for(enabling, Operation::MayEnable, vec![self.spell(Some(action))])?;
            }
            self.add_for(others, Operation::MayRest, Vec::new())?;
        }
        self.add(Operation::IsReady, wanted.iter().map(|&action| self.spell(Some(action))).collect());
        Ok(())
    }

    /// The products in which `ready` is allowed, and is another set than `wanted`.
    fn where_it_differs(&mut self, ready: &ReadySet<Set>, wanted: &[ActionId]) -> Result<Set> {
        let mut same = ready.products;
        for action in wanted {
            same = self
                .walker
                .reading
                .space
                .and(same, ready.actions.get(action).copied().unwrap_or(Set::FALSE))?;
        }
        for (action, &products) in &ready.actions {
            if !wanted.contains(action) {
                same = self.walker.reading.space.minus(same, products)?;
            }
        }
        self.walker.reading.space.minus(ready.products, same)
    }

    /// Checks that the system is in the GraphWalker vertex of one of `states`, if each has a vertex.
    fn check_vertex(&mut self, states: &StateSet<Set>) {
        let vertices: Option<BTreeSet<_>> =
            states.states().map(|state| self.walker.graph().check_in(state)).collect();
        if let Some(vertices) = vertices {
            self.add(Operation::IsIn, vertices.into_iter().map(String::from).collect());
        }
    }

    /// Checks the vertex that a GraphWalker walk jumps to, if it can take `next` only after a jump.
    fn check_jump(&mut self, states: &StateSet<Set>, next: Move) {
        let (graph, Some(action)) = (self.walker.graph(), next) else { return };
        let steps = states.states().flat_map(|state| graph.labelled(state, action));
        let vertices: Option<BTreeSet<_>> = steps.map(|step| graph.check_before(step)).collect();
        let names = Vec::from_iter(vertices.unwrap_or_default().into_iter().map(String::from));
        let is_checked = self
            .statements
            .last()
            .is_some_and(|last| last.operation == Operation::IsIn && last.names == names);
        if !names.is_empty() && !is_checked {
            self.add(Operation::IsIn, names);
        }
    }

    fn add(&mut self, operation: Operation, names: Vec<String>) {
        self.statements.push(Statement { operation, points: Vec::new(), names, when: None });
    }

    /// Adds a statement that holds for `products`, unless there are none.
    fn add_for(&mut self, products: Set, operation: Operation, names: Vec<String>) -> Result<()> {
        self.add_at(Vec::new(), products, operation, names)
    }

    /// As [`Self::add_for`], for a statement about `points` of a burst.
    fn add_at(
        &mut self,
        points: Vec<usize>,
        products: Set,
        operation: Operation,
        names: Vec<String>,
    ) -> Result<()> {
        let when = self.conditions.of(self.walker.reading.space, products)?;
        if when != Expr::False {
            self.statements.push(Statement { operation, points, names, when: Some(when) });
        }
        Ok(())
    }

    /// What the system calls `action`.
    fn name(&self, action: ActionId) -> Vec<String> {
        vec![self.walker.graph().action(action).name().to_owned()]
    }

    fn spell(&self, next: Move) -> String {
        match next.map(|action| self.walker.graph().action(action)) {
            None => QUIESCENCE.into(),
            Some(action) if action.kind() == ActionKind::Plain => action.name().into(),
            Some(action) => action.key().into(),
        }
    }
}
