//! T2's T-wise combinations: few paths that hold every possible interaction of T instances.
//!
//! Each visit of a variable is a parameter, whose values are its partitions and "not reached". So
//! is each place where products differ. The clauses say that the values are those of one path.

use hashbrown::HashMap;

use super::unfold::{Choices, Unfolding};
use crate::design::activity::tokens::Event;
use crate::design::activity::{Activity, Kind};
use crate::features::cnf::{Cnf, Lit};
use crate::features::covering::Covering;
use crate::features::{Expr, FeatureModel, Set, Space};
use crate::{Limit, Limits, Result};

/// A node, and whether its value is chosen or its exit.
type Variable = (usize, bool);

/// The variable that `event` settles, how many partitions it has, and which is taken.
fn setting(activity: &Activity, event: Event) -> Option<(Variable, usize, usize)> {
    let (variable, size, taken) = match event {
        Event::Node(node, value) => ((node, true), activity.nodes[node].marks.values.len(), value?),
        Event::Edge(edge) | Event::Cut(edge) => {
            let node = activity.edges[edge].source;
            let exits = &activity.nodes[node].exits;
            // Stopping before an edge is a partition of its own.
            let cut = if event == Event::Cut(edge) { exits.len() } else { 0 };
            ((node, false), exits.len(), cut + exits.iter().position(|&exit| exit == edge)?)
        }
        Event::Stop => return None,
    };
    (size > 1 && activity.nodes[variable.0].kind != Kind::Bar).then_some((variable, size, taken))
}

/// The states at which one variable is settled, in order, and its parameters.
#[derive(Default)]
struct Visits {
    states: Vec<usize>,
    /// The partitions that some path takes. The value after them is "not reached".
    partitions: Vec<usize>,
    parameters: std::ops::Range<usize>,
}

impl Unfolding<'_> {
    /// The paths, in diagram order. `scope` says which products count.
    pub fn covering(
        &self,
        strength: usize,
        seed: u64,
        features: &FeatureModel,
        scope: &Expr,
        space: &mut Space,
        limits: &Limits,
    ) -> Result<Vec<Choices>> {
        let (mut variables, mut visits) = (HashMap::new(), Vec::<Visits>::new());
        let mut of_state = vec![None; self.moves.len()];
        for &state in &self.order {
            for (variable, _, taken) in
                self.moves[state].iter().filter_map(|step| setting(self.activity, step.event))
            {
                let next = variables.len();
                let number = *variables.entry(variable).or_insert(next);
                visits.resize_with(variables.len(), Visits::default);
                let own = &mut visits[number];
                if of_state[state].replace(number).is_none() {
                    own.states.push(state);
                }
                if !own.partitions.contains(&taken) {
                    own.partitions.push(taken);
                }
            }
        }
        let mut sizes = Vec::new();
        for (number, own) in visits.iter_mut().enumerate() {
            limits.check()?;
            let is_own = |state| of_state[state] == Some(number);
            let count = if own.states.len() == 1 { 1 } else { self.most_visits(is_own) };
            own.parameters = sizes.len()..sizes.len() + count;
            sizes.resize(own.parameters.end, own.partitions.len() + 1);
        }
        if sizes.len() <= strength && !self.has_more_than(Limit::Rows.most(), space, limits)? {
            // Two paths differ in some parameter, so all are needed.
            return self.paths(space, limits);
        }
        let mut covering = Covering::new(sizes);
        (covering.seed, covering.effort) = (seed, 200_000 * visits.len().min(500) as u64);
        let (on, taken) = self.encode_path(&mut covering.cnf);
        self.encode_guards(&taken, features, scope, space, &mut covering.cnf)?;
        let value = |own: &Visits, event| {
            own.partitions
                .iter()
                .position(|&known| Some(known) == setting(self.activity, event).map(|found| found.2))
        };
        for own in &visits {
            // `seen[k]` says that the variable was visited at least `k` times before.
            let never = covering.cnf.or(&[]);
            let mut seen = vec![never; own.parameters.len() + 1];
            seen[0] = !never;
            for &state in &own.states {
                for (k, parameter) in own.parameters.clone().enumerate() {
                    for (step, &literal) in self.moves[state].iter().zip(&taken[state]) {
                        let is = value(own, step.event).map(|value| covering.is((parameter, value)));
                        covering.cnf.clauses.extend(is.map(|is| vec![!literal, !seen[k], seen[k + 1], is]));
                    }
                }
                for k in (1..seen.len()).rev() {
                    seen[k] = covering.cnf.choice(on[state], seen[k - 1], seen[k]);
                }
            }
            for (k, parameter) in own.parameters.clone().enumerate() {
                let unreached = covering.is((parameter, own.partitions.len()));
                covering.cnf.clauses.push(vec![seen[k + 1], unreached]);
            }
        }
        let path = |row: Vec<usize>| {
            let (mut state, mut choices, mut seen) = (0, Choices::new(), vec![0; visits.len()]);
            while let moves @ [_, ..] = &self.moves[state][..] {
                let wanted = of_state[state].and_then(|number| {
                    let own = &visits[number];
                    seen[number] += 1;
                    moves.iter().position(|step| {
                        value(own, step.event) == Some(row[own.parameters.start + seen[number] - 1])
                    })
                });
                if moves.len() > 1 {
                    choices.push(wanted.unwrap_or(0) as u32);
                }
                state = moves[wanted.unwrap_or(0)].target;
            }
            choices
        };
        let mut paths: Vec<_> = covering.rows(strength, limits)?.into_iter().map(path).collect();
        paths.sort_unstable();
        paths.dedup();
        Ok(paths)
    }

    /// The most states that `counts` accepts on any one path.
    fn most_visits(&self, counts: impl Fn(usize) -> bool) -> usize {
        let mut most = vec![0; self.moves.len()];
        for &state in self.order.iter().rev() {
            let later = self.moves[state].iter().map(|step| most[step.target]).max();
            most[state] = later.unwrap_or(0) + usize::from(counts(state));
        }
        most[0]
    }

    /// Literals for the states and the moves of exactly one path.
    fn encode_path(&self, cnf: &mut Cnf) -> (Vec<Lit>, Vec<Vec<Lit>>) {
        let always = !cnf.or(&[]);
        let mut entering = vec![Vec::new(); self.moves.len()];
        let (mut on, mut taken) = (vec![always; self.moves.len()], entering.clone());
        entering[0].push(always);
        for &state in &self.order {
            on[state] = cnf.or(&entering[state]);
            // What is left of the state's literal passes from move to move, so just one takes it.
            let mut left = on[state];
            for (at, step) in self.moves[state].iter().enumerate() {
                let mut literal = left;
                if at + 1 < self.moves[state].len() {
                    let here = cnf.fresh();
                    (literal, left) = (!cnf.or(&[!left, !here]), !cnf.or(&[!left, here]));
                }
                taken[state].push(literal);
                entering[step.target].push(literal);
            }
        }
        (on, taken)
    }

    /// Requires that one product of `scope` takes all the moves.
    fn encode_guards(
        &self,
        taken: &[Vec<Lit>],
        features: &FeatureModel,
        scope: &Expr,
        space: &mut Space,
        cnf: &mut Cnf,
    ) -> Result<()> {
        let moves = self.order.iter().flat_map(|&state| self.moves[state].iter().zip(&taken[state]));
        let guarded: Vec<_> = moves.filter(|(step, _)| step.guard != Set::TRUE).collect();
        if guarded.is_empty() {
            return Ok(());
        }
        let (mut own, offset) = (features.cnf().clone(), cnf.variables as u32);
        own.require(features, scope);
        let (shifted, mut known) =
            (|literal: &Lit| Lit::new(literal.vidx32() + offset, literal.is_neg()), HashMap::new());
        for (step, &literal) in guarded {
            if !known.contains_key(&step.guard) {
                known.insert(step.guard, own.define(features, &space.condition(step.guard)?));
            }
            cnf.clauses.push(vec![!literal, shifted(&known[&step.guard])]);
        }
        cnf.variables += own.variables;
        cnf.clauses.extend(own.clauses.iter().map(|clause| clause.iter().map(shifted).collect()));
        Ok(())
    }
}
