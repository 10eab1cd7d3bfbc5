//! How a machine starts. Starting is no step, so what it does first is done from its initial state.

use super::focus::Focus;
use super::machine::Machine;
use super::run::Run;
use super::situation::Situation;
use crate::features::{Expr, Set, Space};
use crate::model::OriginId;
use crate::{Limits, Result, tuning};

#[derive(Debug)]
pub(super) struct Start {
    /// The situation that every product starts in, if there is one and no output comes before it.
    pub situation: Option<Situation>,
    /// The links that every product takes as the machine starts.
    pub origins: Vec<OriginId>,
    /// The links of all ways to start.
    pub possible_origins: Vec<OriginId>,
    /// The text of the effects with which the machine starts.
    pub effect: String,
    /// The products in which the machine ends as it starts.
    pub ended_when: Expr,
    /// Whether no product has more than one way to start. If not, each way is a `tau` step.
    pub is_determined: bool,
    /// The ways to start that are no step and give no output, each with its products. Of very many ways,
    /// each part's situations stand alone.
    pub silent: Vec<(Expr, Situation)>,
    /// For each way to start, whether some valid product has it. Empty if they are too many to list.
    is_possible: Vec<bool>,
}

impl Start {
    /// `outputs` are the chart's.
    pub fn new(machine: &Machine, outputs: &[String], space: &mut Space, limits: &Limits) -> Result<Self> {
        if let Ok(ways) = machine.start(Focus { most_branches: tuning::FEW_BRANCHES_OF_A_STEP, ..Focus::ALL })
        {
            return Self::of_ways(machine, ways, space);
        }
        match Self::of_many_ways(machine, outputs, space, limits)? {
            Some(start) => Ok(start),
            None => Self::of_ways(machine, machine.start(Focus::ALL)?, space),
        }
    }

    /// A start that is determined, and of which just the links are known so far.
    pub fn unlisted(possible_origins: Vec<OriginId>) -> Self {
        let (situation, origins, effect, silent, is_possible) = Default::default();
        let (ended_when, is_determined) = (Expr::False, true);
        Self { situation, origins, possible_origins, effect, ended_when, is_determined, silent, is_possible }
    }

    fn of_ways(machine: &Machine, ways: Vec<Run>, space: &mut Space) -> Result<Self> {
        let (mut runs, mut is_possible) = (Vec::new(), Vec::new());
        let (mut started, mut is_determined) = (Set::FALSE, true);
        let mut possible_origins = Vec::new();
        for run in ways {
            possible_origins.extend(&run.origins);
            let products = space.of(&Expr::all(run.possible.iter().cloned()))?;
            is_possible.push(!space.is_empty(products)?);
            if is_possible.last() == Some(&true) {
                is_determined &= !space.meet(started, products)?;
                started = space.or(started, products)?;
                runs.push(run);
            }
        }
        let only = match &runs[..] {
            [only] if space.is_subset(space.valid(), started)? => Some(only),
            _ => None,
        };
        let ended = |run: &Run| Expr::all(run.possible.iter().cloned().chain([machine.ended_when(&run.at)]));
        let silent = runs.iter().filter(|run| is_determined && run.outputs.is_empty());
        Ok(Self {
            situation: only.filter(|run| run.outputs.is_empty()).map(|run| run.at.clone()),
            origins: only.map_or(Vec::new(), |run| run.origins.clone()),
            possible_origins,
            effect: if is_determined { effect_texts(&runs) } else { String::new() },
            silent: silent
                .clone()
                .map(|run| (Expr::all(run.possible.iter().cloned()), run.at.clone()))
                .collect(),
            ended_when: Expr::any(silent.filter(|run| machine.ended_when(&run.at) != Expr::False).map(ended)),
            is_determined,
            is_possible,
        })
    }

    /// Every step from the initial state, with its action.
    pub fn steps<'a>(&self, machine: &'a Machine, focus: Focus<'a>) -> Result<Vec<(&'a str, Run<'a>)>> {
        let mut steps = Vec::new();
        for (at, mut run) in machine.start(focus)?.into_iter().enumerate() {
            if focus.product.is_none() && self.is_possible.get(at) != Some(&true) {
                continue;
            }
            if !self.is_determined {
                steps.push(("tau", run));
                continue;
            }
            run.texts.clear();
            if !run.outputs.is_empty() {
                steps.push((run.outputs.remove(0), run));
                continue;
            }
            for (action, mut step) in machine.steps(&run.at, focus)? {
                step.possible.splice(..0, run.possible.iter().cloned());
                step.origins.extend(&run.origins);
                steps.push((action, step));
            }
            focus.check_work(steps.len())?;
        }
        Ok(steps)
    }
}

/// The text of the effects of the `runs` by which a machine starts.
fn effect_texts(runs: &[Run]) -> String {
    let text = |run: &Run| {
        let text = run.texts.join("; ");
        if runs.len() > 1 { format!("[{}] {text}", Expr::all(run.possible.iter().cloned())) } else { text }
    };
    Vec::from_iter(runs.iter().filter(|run| !run.texts.is_empty()).map(text)).join("; ")
}
