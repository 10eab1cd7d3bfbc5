//! Shorter conditions, by means of features that they do not name.
//!
//! If `Replace` is the one alternative to `Rollback` and `Ignore`, then it says what `!Rollback & !Ignore` does.
//! Logic synthesis calls this resubstitution (Mishchenko and others, 2011). To do without a feature, the condition
//! may use those that share clauses with it. Only the clauses among these count, so the work stays local even in a
//! huge feature model. Every product satisfies them, so what is equal under them is equal on every product.

use hashbrown::{HashMap, HashSet};

use super::bdd::{Bdd, Manager, Var};
use super::cnf::Lit;
use super::propagate::Propagator;
use super::simplify::Simplifier;
use super::sums::{Interval, Sum};
use super::{Expr, FeatureModel};
use crate::{Limit, Limits, Result, tuning};

impl FeatureModel {
    /// A condition that holds in the same products as `condition`, with fewer names or else fewer negations
    /// if a brief search finds one. A limit only ends that search.
    ///
    /// ```
    /// use refam::features::FeatureModel;
    ///
    /// let one_of_three = "(Tea | Soda | Milk) & !(Tea & Soda) & !(Tea & Milk) & !(Soda & Milk)".parse()?;
    /// let drinks = FeatureModel::new(["Tea", "Soda", "Milk"], [one_of_three])?;
    /// assert_eq!(drinks.shorten("!Tea & !Soda".parse()?, &Default::default()).to_string(), "Milk");
    /// # Ok::<(), refam::Error>(())
    /// ```
    pub fn shorten(&self, condition: Expr, limits: &Limits) -> Expr {
        Shortener::new(self, limits).shorten(self, condition)
    }
}

/// Shortens conditions over one feature model. In its diagrams, a variable has the number that it has in the clauses.
pub(super) struct Shortener {
    bdd: Manager,
    /// The clauses that the core and dead features leave, as far as propagation finds those.
    clauses: Vec<Vec<Lit>>,
    propagator: Propagator,
    /// By literal: the clauses that have it.
    occurrences: Vec<Vec<usize>>,
    /// By feature. There is none if no other features can stand in for it, or if its diagram is too large.
    windows: HashMap<Var, Option<Window>>,
    /// The steps that all work so far may have taken.
    allowance: usize,
}

/// The part of a feature model around one feature.
#[derive(Clone)]
struct Window {
    /// The other features, the nearest first.
    features: Vec<Var>,
    /// How many of them share a constraint with the feature.
    adjacent: usize,
    /// The assignments that the clauses within the window allow.
    valid: Bdd,
    /// Those that they allow both with the feature and without it.
    either_way: Bdd,
}

impl Shortener {
    pub fn new(model: &FeatureModel, limits: &Limits) -> Self {
        let cnf = model.cnf();
        let clauses = Vec::from_iter(Simplifier::new(cnf.variables, &cnf.clauses, 0).clauses().cloned());
        let mut occurrences = vec![Vec::new(); 2 * cnf.variables];
        for (at, clause) in clauses.iter().enumerate() {
            clause.iter().for_each(|literal| occurrences[literal.lidx()].push(at));
        }
        // The steps bound the nodes. A lower limit on those would make the spelling of an answer depend on it.
        let mut limits = limits.without_reserve();
        limits.max_nodes = Limit::BddNodes.most();
        let (bdd, allowance) = (Manager::new(&limits), tuning::SHORTENING_STEPS);
        let propagator = Propagator::new(cnf.variables, &clauses);
        Self { bdd, clauses, propagator, occurrences, windows: HashMap::new(), allowance }
    }

    /// Whether `condition` is worth an attempt, and so worth making a shortener for.
    pub fn may_shorten(model: &FeatureModel, condition: &Expr) -> bool {
        !matches!(condition, Expr::True | Expr::False | Expr::Feature(_))
            && condition.features().nth(tuning::LONGEST_SHORTENED_CONDITION).is_none()
            && condition.features().all(|name| model.id(name).is_some())
    }

    /// As [`FeatureModel::shorten`], for the `model` that this was made for.
    pub fn shorten(&mut self, model: &FeatureModel, mut condition: Expr) -> Expr {
        if !Self::may_shorten(model, &condition) {
            return condition;
        }
        self.allowance += tuning::SHORTENING_STEPS_PER_CONDITION;
        let mut tried = HashSet::new();
        while self.bdd.steps() < self.allowance {
            let negated = condition.negated_features().into_iter();
            let mut named = negated.chain(condition.features()).map(|name| variable(model, name));
            let Some(feature) = named.find(|&feature| tried.insert(feature)) else { break };
            drop(named);
            match self.without(model, &condition, feature) {
                Ok(Some(other)) if other.length() < condition.length() => condition = other,
                Ok(_) => {}
                Err(_) => break,
            }
        }
        condition
    }

    /// A condition for the same products that does not name `feature`, if one could be shorter.
    fn without(&mut self, model: &FeatureModel, condition: &Expr, feature: Var) -> Result<Option<Expr>> {
        if !self.windows.contains_key(&feature) {
            let window = self.window(model, feature)?;
            self.windows.insert(feature, window);
        }
        let Some(window) = &self.windows[&feature] else { return Ok(None) };
        let named: HashSet<_> = condition.features().map(|name| variable(model, name)).collect();
        let is_negated = condition.negated_features().iter().any(|name| variable(model, name) == feature);
        // Nothing is shorter than the feature itself, unless it takes a neighbour with it.
        if !is_negated && !window.features[..window.adjacent].iter().any(|other| named.contains(other)) {
            return Ok(None);
        }
        let (own, foreign): (Vec<Var>, Vec<Var>) =
            window.features.iter().rev().partition(|&other| named.contains(other));
        let sums = self.bdd.attempt(tuning::STEPS_OF_ONE_SHORTENING, |bdd| {
            let f = condition.diagram(bdd, &|name| variable(model, name))?;
            let [low, high] = cofactors(bdd, f, feature)?;
            let depends = bdd.choice(low, !high, high)?;
            if bdd.meet(depends, window.either_way)? {
                return Ok(Vec::new());
            }
            // Few foreign features stay, and those then make as many of the condition's own needless as they can.
            let mut interval = Interval::around(bdd, f, window.valid)?;
            for variables in [&[feature][..], &foreign, &own] {
                interval.leave_out(bdd, variables)?;
            }
            interval.sums(bdd)
        })?;
        let name = |var: Var| model.features()[var as usize].name.clone();
        Ok(sums.into_iter().flatten().map(|sum: Sum| sum.factored(model, &name)).min_by_key(Expr::length))
    }

    fn window(&mut self, model: &FeatureModel, feature: Var) -> Result<Option<Window>> {
        // A feature that can always be dropped, or always be added, is determined by no others.
        if self.clauses_by_sign(feature).iter().any(|clauses| clauses.is_empty()) {
            return Ok(None);
        }
        let (members, adjacent) = self.neighbours(feature);
        let is_member = HashSet::<Var>::from_iter(members.iter().copied());
        let units = self.forced_values(&members)?;
        let mut inner = Vec::from_iter(&units);
        for &member in &members {
            let clauses = self.clauses_by_sign(member).into_iter().flatten().map(|&at| &self.clauses[at]);
            inner.extend(clauses.filter(|clause| {
                clause[0].vidx32() == member && clause.iter().all(|it| is_member.contains(&it.vidx32()))
            }));
        }
        let is_feature = |var: Var| (var as usize) < model.len();
        let features = Vec::from_iter(members[1..].iter().copied().filter(|&var| is_feature(var)));
        // A constraint that needs auxiliary variables spans several clauses.
        let adjacent =
            if members[1..=adjacent].iter().all(|&var| is_feature(var)) { adjacent } else { features.len() };
        self.bdd.attempt(tuning::STEPS_OF_ONE_SHORTENING, |bdd| {
            let violation = |clause: &&Vec<Lit>| bdd.cube(clause.iter().map(|it| (it.vidx32(), it.is_neg())));
            let violations = inner.iter().map(violation).collect::<Result<_>>()?;
            let invalid = bdd.any(violations)?;
            let valid = bdd.exists(!invalid, |var| !is_feature(var))?;
            let [without, with] = cofactors(bdd, valid, feature)?;
            Ok(Window { features, adjacent, valid, either_way: bdd.and(without, with)? })
        })
    }

    /// Unit clauses for those of `variables` whose other value propagates to a conflict. Without them, a
    /// condition could come to name a dead feature.
    fn forced_values(&mut self, variables: &[Var]) -> Result<Vec<Vec<Lit>>> {
        let mut units = Vec::new();
        for literal in variables.iter().flat_map(|&var| [Lit::positive(var), Lit::negative(var)]) {
            if !self.propagator.try_assume(literal) {
                units.push(vec![!literal]);
            }
            self.propagator.undo(0);
        }
        let steps = std::mem::take(&mut self.propagator.steps) as usize;
        self.bdd.spend(steps / tuning::PROPAGATION_STEPS_PER_DIAGRAM_STEP).map(|()| units)
    }

    /// `feature` and the variables near it, breadth first, and how many of them share a clause with it.
    fn neighbours(&self, feature: Var) -> (Vec<Var>, usize) {
        let (mut members, mut adjacent, mut next) = (vec![feature], 0, 0);
        while let Some(&member) = members.get(next)
            && members.len() < tuning::VARIABLES_OF_A_WINDOW
        {
            let mut clauses = self.clauses_by_sign(member).concat();
            // The clause of a group comes before the many that a feature with many children has.
            clauses.sort_by_key(|&at| self.clauses[at].len() == 2);
            for clause in clauses.into_iter().map(|at| &self.clauses[at]) {
                let is_own_group = member == feature && clause.len() > 2;
                let room = if is_own_group {
                    tuning::LARGEST_SHORTENED_GROUP
                } else {
                    tuning::VARIABLES_OF_A_WINDOW
                };
                let new =
                    Vec::from_iter(clause.iter().map(|it| it.vidx32()).filter(|it| !members.contains(it)));
                if members.len() + new.len() <= room {
                    members.extend(new);
                }
            }
            if member == feature {
                adjacent = members.len() - 1;
            }
            next += 1;
        }
        (members, adjacent)
    }

    /// The clauses in which `var` has its rarer sign, and those with the other.
    fn clauses_by_sign(&self, var: Var) -> [&[usize]; 2] {
        let mut both = [false, true].map(|sign| &self.occurrences[Lit::new(var, sign).lidx()][..]);
        both.sort_by_key(|clauses| clauses.len());
        both
    }
}

fn variable(model: &FeatureModel, name: &str) -> Var {
    model.id(name).expect("a condition with an unknown name is left as it is").index() as Var
}

/// `f` without the feature `var`, and with it.
fn cofactors(bdd: &mut Manager, f: Bdd, var: Var) -> Result<[Bdd; 2]> {
    let mut fixed = |value| bdd.restrict(f, |other| (other == var).then_some(value));
    Ok([fixed(false)?, fixed(true)?])
}
