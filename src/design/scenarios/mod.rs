//! Test cases from requirements: NDT (Gutiérrez et al.), ranked by risk as in AGAPE's AQUABUS.

mod case;
mod combine;
mod contain;
mod faults;
mod rank;
mod suite;
mod unfold;

use std::sync::Arc;

use hashbrown::HashMap;
use num_bigint::BigUint;

pub use case::Scenario;
pub(crate) use case::{Entry, Outcome, Quantum, Variable, tidy, variables};

use super::activity::tokens::{Game, Order};
use super::requirements::{Requirement, Requirements};
use crate::distinct::Distinct;
use crate::features::{Expr, Product, Scope, Set, Space};
use crate::suite::digest::Digest;
use crate::{Limit, Limits, Result, Warning};
use unfold::{Choices, Rules, Totals, Unfolding};

/// Which scenarios [`Requirements::scenarios`] lists. The default is all, each loop repeated at most once.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Criterion {
    /// How often each loop may be repeated on one path.
    pub loops: usize,
    /// Whether each interleaving of parallel steps is a scenario. By default one stands for all.
    pub interleave: bool,
    /// Lists only enough scenarios for every interaction of so many choices. One interleaving is used.
    pub strength: Option<usize>,
    /// Whether the riskiest come first. Ties keep diagram order.
    pub ranked: bool,
    /// Lists only so many, the riskiest.
    pub top: Option<usize>,
    /// More scenarios than this is an error.
    pub most: usize,
    /// The seed of the choices that `strength` leaves.
    pub seed: u64,
}

impl Default for Criterion {
    fn default() -> Self {
        Self { loops: 1, interleave: false, strength: None, ranked: false, top: None, most: 200_000, seed: 0 }
    }
}

/// The test cases of some requirements.
#[derive(Clone, Debug)]
pub struct Scenarios<'a> {
    pub(crate) requirements: &'a Requirements,
    pub(crate) is_ranked: bool,
    cases: Vec<Scenario<'a>>,
    totals: Option<(BigUint, f64)>,
    warnings: Vec<Warning>,
}

impl Requirements {
    /// The scenarios that some product of `scope` can take.
    ///
    /// ```
    /// use refam::{Limits, design::Criterion, features::Scope, formats::Reader};
    ///
    /// let text = "Features: Card \n Use case: Pay \n Main flow: \n 1. Insert coins {cost=2} \n\
    ///             Alternative flows: \n 1a. A card is used [Card] {p=0.75} \n 1a1. Tap it {cost=4}";
    /// let requirements = Reader::new().parse_requirements("pay.txt", text)?;
    /// let mut criterion = Criterion::default();
    /// criterion.top = Some(1);
    /// let scenarios = requirements.scenarios(&criterion, &Scope::all(), &Limits::default())?;
    /// let riskiest = &scenarios.cases()[0];
    /// assert!(riskiest.steps().eq(["Tap it"]));
    /// assert_eq!((riskiest.risk(), riskiest.when().to_string()), (3.0, "Card".into()));
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If no product is in `scope`, or a limit is reached. A list is never cut short.
    pub fn scenarios(&self, criterion: &Criterion, scope: &Scope, limits: &Limits) -> Result<Scenarios<'_>> {
        let _phase = limits.phase("listing scenarios");
        let space = Space::new(self.features(), scope, self.guards(), limits)?;
        let listed = scope.products().map_or(Expr::True, |all| Expr::any(all.iter().map(Product::condition)));
        let mut search = Search {
            requirements: self,
            criterion,
            scope: scope.condition().clone() & listed,
            space,
            limits,
            cases: Vec::new(),
            events: 0,
            totals: Some(Totals::default()),
            conditions: HashMap::new(),
            warnings: Vec::new(),
        };
        for requirement in self.all.iter().filter(|requirement| requirement.has_flow()) {
            search.add(requirement).map_err(|error| error.at(requirement.heading.location.clone()))?;
        }
        let is_ranked = criterion.ranked || criterion.top.is_some();
        if is_ranked {
            search.rank();
        }
        search.check_count(search.cases.len(), None)?;
        let Search { mut cases, mut space, totals, warnings, .. } = search;
        name(&mut cases);
        contain::flag(&mut cases, &mut space, limits)?;
        let totals = totals.map(|totals| (totals.paths, totals.risk));
        Ok(Scenarios { requirements: self, is_ranked, cases, totals, warnings })
    }
}

struct Search<'a, 's> {
    requirements: &'a Requirements,
    criterion: &'s Criterion,
    scope: Expr,
    space: Space<'a>,
    limits: &'s Limits,
    cases: Vec<Scenario<'a>>,
    events: usize,
    totals: Option<Totals>,
    conditions: HashMap<Set, Arc<Expr>>,
    warnings: Vec<Warning>,
}

impl<'a> Search<'a, '_> {
    fn add(&mut self, requirement: &'a Requirement) -> Result<()> {
        let (Criterion { loops, interleave, strength, top, most, seed, .. }, limits) =
            (self.criterion.clone(), self.limits);
        let (activity, space) = (&requirement.activity, &mut self.space);
        let game = Game::new(
            activity,
            if interleave && strength.is_none() { Order::Interleaved } else { Order::One },
        );
        let guards = space.functions(activity.edges.iter().map(|edge| &edge.guard.possible))?;
        let endless = faults::endless(&game, &guards, space, limits)?;
        self.warnings.extend(faults::warnings(requirement, &guards, &endless, space)?);
        let own = space.of(&requirement.heading.scope)?;
        let scope = space.and(own, space.scope())?;
        let unfolding = Unfolding::new(
            &Rules { game: &game, guards: &guards, endless: &endless, loops },
            scope,
            space,
            limits,
        )?;
        if unfolding.products.is_none() {
            if !space.is_empty(scope)? {
                let message = format!(
                    "no path through `{}` reaches an end, so it gets no test",
                    requirement.heading.name
                );
                self.warnings.push(Warning::new(message).at(requirement.heading.location.clone()));
            }
            return Ok(());
        }
        let totals = unfolding.totals(space, limits)?;
        let room = most.saturating_sub(self.cases.len());
        let paths = match (strength, top) {
            (Some(strength), _) => {
                let scope = self.scope.clone() & requirement.heading.scope.clone();
                unfolding.covering(strength, seed, self.requirements.features(), &scope, space, limits)?
            }
            (None, Some(top)) => unfolding.riskiest(top.min(most.saturating_add(1)), space, limits)?,
            (None, None) => {
                let is_too_long = match &totals {
                    Some(totals) => totals.paths > room.into(),
                    None => unfolding.has_more_than(room, space, limits)?,
                };
                if is_too_long {
                    return self.check_count(usize::MAX, totals.map(|totals| (requirement, totals.paths)));
                }
                unfolding.paths(space, limits)?
            }
        };
        self.totals = self.totals.take().zip(totals).map(|(mut all, own)| {
            all.add(&own, (1.0, 0.0));
            all
        });
        paths.iter().try_for_each(|path| self.push(requirement, &unfolding, own, path))?;
        if top.is_some_and(|top| self.cases.len() / 2 > top) {
            self.rank();
        }
        if top.is_none_or(|top| top > most) { self.check_count(self.cases.len(), None) } else { Ok(()) }
    }

    fn check_count(&self, count: usize, cause: Option<(&Requirement, BigUint)>) -> Result<()> {
        Limit::MaxScenarios.check_against(self.criterion.most, count).map_err(|limit| match cause {
            Some((requirement, paths)) => {
                let (name, paths) = (&requirement.heading.name, crate::text::counted(paths, "path"));
                limit.with_detail(format!("`{name}` has {paths}"))
            }
            None => limit,
        })
    }

    fn push(
        &mut self,
        requirement: &'a Requirement,
        unfolding: &Unfolding,
        mut when: Set,
        path: &Choices,
    ) -> Result<()> {
        let (mut events, mut probability, mut cost) = (Vec::new(), 1.0, 0.0);
        for step in unfolding.replay(path) {
            let (p, c) = step.event.figures(&requirement.activity);
            (probability, cost, when) = (probability * p, cost + c, self.space.and(when, step.guard)?);
            if !step.event.is_idle(&requirement.activity) {
                events.push(step.event);
            }
        }
        events.shrink_to_fit();
        Limit::ScenarioSteps.spend(&mut self.events, events.len())?;
        self.limits.tick(self.cases.len())?;
        if !self.conditions.contains_key(&when) {
            self.conditions.insert(when, Arc::new(self.space.condition(when)?));
        }
        let (products, when) = (self.space.and(when, self.space.scope())?, self.conditions[&when].clone());
        self.cases.push(Scenario {
            requirement,
            events,
            id: String::new(),
            when,
            products,
            probability,
            cost,
            contained_in: None,
        });
        Ok(())
    }

    fn rank(&mut self) {
        let mut levels = rank::Levels::default();
        self.cases.sort_by_cached_key(|case| std::cmp::Reverse(levels.of(case.probability * case.cost)));
        self.cases.truncate(self.criterion.top.unwrap_or(usize::MAX));
        self.events = self.cases.iter().map(|case| case.events.len()).sum();
    }
}

/// Gives each case an id from its content. Cases that read alike are numbered.
fn name(cases: &mut [Scenario]) {
    let mut ids = Distinct::default();
    for case in cases {
        let mut digest = Digest::default();
        digest.text(case.requirement());
        digest.texts(case.entries().map(|entry| match entry {
            Entry::Step(node, datum) => {
                datum.map_or_else(|| node.text.clone(), |datum| format!("{}\n{datum}", node.text))
            }
            Entry::Branch(text) => text,
        }));
        case.id = ids.spelt(format!("s-{}", &digest.finish()[..8]), |id, number| format!("{id}-{number}"));
    }
}

impl<'a> Scenarios<'a> {
    /// The test cases: by falling risk if they are ranked, and otherwise in diagram order.
    pub fn cases(&self) -> &[Scenario<'a>] {
        &self.cases
    }

    /// How many scenarios there are, listed or not, unless that is too costly to count.
    pub fn path_count(&self) -> Option<&BigUint> {
        self.totals.as_ref().map(|(paths, _)| paths)
    }

    /// The risk of all scenarios, listed or not, unless that is too costly to add up.
    pub fn total_risk(&self) -> Option<f64> {
        self.totals.as_ref().map(|(_, risk)| case::tidy(*risk))
    }

    /// The share of the total risk that the listed scenarios have, if there is a risk and it is known.
    pub fn covered_risk(&self) -> Option<f64> {
        let listed: f64 = self.cases.iter().map(|case| case.probability * case.cost).sum();
        self.totals
            .as_ref()
            .filter(|(_, risk)| *risk > 0.0)
            .map(|(_, risk)| case::tidy(listed / risk).min(1.0))
    }

    /// The faults that were found in the flows.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
