//! The question to verify a model's properties, and the order in which engines work on it.

use super::engine::Engine;
use super::inquiry::{Inquiry, Setting};
use super::search::Search;
use super::verdict::{PropertyVerdict, Verification};
use crate::features::{Expr, Scope, Set, Space, Wording};
use crate::model::compose::{CaseSplitter, Term};
use crate::model::property::Formula;
use crate::model::{Explored, Model, Property};
use crate::text::{listed, nearest};
use crate::{Error, ErrorKind, Inconclusive, Limit, Limits, Location, Result, tuning};

/// Finds exactly the products that break each property of a model. All properties share one exploration.
///
/// ```
/// use refam::{formats::Reader, verify::Verifier};
///
/// let text = "features Tea \n initial idle \n idle -> paid : pay \n paid -> idle : tea [Tea]";
/// let model = Reader::new().parse("drinks.fam", text)?.with_property("always (on(pay) => eventually on(tea))")?;
/// let verification = Verifier::new(&model).run()?;
/// assert_eq!(verification.holds, Some(false));
/// assert_eq!(verification.properties[0].failing_when.to_string(), "!Tea");
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Verifier<'m> {
    model: &'m Model,
    names: Vec<String>,
    scope: Scope,
    limits: Limits,
    counterexamples: usize,
    stops_at_first: bool,
}

impl<'m> Verifier<'m> {
    /// For all [properties](Model::properties) and all products of `model`.
    pub fn new(model: &'m Model) -> Self {
        let (names, scope, limits) = Default::default();
        Self { model, names, scope, limits, counterexamples: 1, stops_at_first: false }
    }

    /// Verifies just the properties with these names, or with these ids of requirements, unless there are none.
    pub fn names(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self {
            names: names.into_iter().map(|name| crate::text::normalise(name.as_ref()).into()).collect(),
            ..self
        }
    }

    /// Asks only about these products.
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Bounds the work.
    pub fn limits(self, limits: &Limits) -> Self {
        Self { limits: limits.clone(), ..self }
    }

    /// Gives counterexamples for up to this many products of each property. The default is 1.
    pub fn counterexamples(self, count: usize) -> Self {
        Self { counterexamples: count, ..self }
    }

    /// Explores no further once some property has failed.
    pub fn first(self, stops_at_first: bool) -> Self {
        Self { stops_at_first, ..self }
    }

    /// The verdicts. A limit that is reached while the states are worked out leaves the failures that were found
    /// before it, and no verdict on the other properties.
    ///
    /// # Errors
    /// If there is no property or no product, a name is unknown, or a step or a formula goes wrong in some product.
    pub fn run(&self) -> Result<Verification> {
        let _phase = self.limits.phase("verifying");
        let properties = self.selected()?;
        let fairness =
            Formula::all(self.model.specification.fairness.iter().map(|it| it.formula()).collect());
        let terms = || properties.iter().map(|it| &it.formula).chain([&fairness]).flat_map(Formula::terms);
        let model = &self.model.observed_by(terms())?;
        let guards = properties.iter().map(|property| &property.guard).chain(terms().flat_map(Term::guards));
        let named = Vec::from_iter(model.conditions().iter().chain(model.final_conditions()).chain(guards));
        for property in &properties {
            model
                .features()
                .check_names(&property.guard)
                .map_err(|error| error.at(property.location.clone()))?;
        }
        let mut space = Space::new(model.features(), &self.scope, named.iter().copied(), &self.limits)?;
        let wording = Wording::new(&model.features, &self.scope, named, &self.limits);

        // The rest of the time is for counting, and for printing the answer.
        let (limits, counterexamples) = (&self.limits.without_reserve(), self.counterexamples);
        let setting = Setting { model, fairness: fairness.clone(), counterexamples, limits, stranded: None };
        let inquiries =
            properties.iter().map(|it| Inquiry::new(it, &setting, &mut space)).collect::<Result<_>>()?;
        let mut work = Work { verifier: self, setting, inquiries };
        let mut splitter = CaseSplitter::new(space);
        work.run(&mut splitter)?;

        let mut verdicts = Vec::new();
        for mut inquiry in work.inquiries {
            inquiry.violations.truncate(self.counterexamples);
            verdicts.push(PropertyVerdict::new(inquiry, model, &mut splitter.space, &wording)?);
        }
        let products = splitter.space.scope();
        Ok(Verification::new(model, verdicts, splitter.space.count(products).unwrap_or(None)))
    }

    fn selected(&self) -> Result<Vec<&'m Property>> {
        let all = self.model.properties();
        let answers_to = |property: &Property, name: &String| {
            property.name == *name || property.requirements.contains(name)
        };
        if let Some(name) =
            self.names.iter().find(|name| !all.iter().any(|property| answers_to(property, name)))
        {
            let known =
                all.iter().flat_map(|it| [&it.name].into_iter().chain(&it.requirements)).map(String::as_str);
            let help = match nearest(name, known) {
                Some(near) => format!("did you mean `{near}`?"),
                None if all.is_empty() => "the model has no property".into(),
                None => {
                    format!("the properties are {}", listed(all.iter().map(|property| &property.name), 12))
                }
            };
            let error = Error::input(format!("there is no property `{name}`"));
            return Err(error.with_help(help).at(Location::of(crate::Setting::Name)));
        }
        if all.is_empty() {
            let [one, file] = [crate::Setting::Property, crate::Setting::Properties];
            return Err(Error::inconclusive(Inconclusive::NoProperties, "there is no property to verify")
                .with_help(format!(
                    "write an `invariant` or a `property` line in a .fam file, or give {one} or {file}"
                ))
                .at(Location::whole(self.model.name())));
        }
        Ok(all
            .iter()
            .filter(|it| self.names.is_empty() || self.names.iter().any(|name| answers_to(it, name)))
            .collect())
    }
}

struct Work<'w> {
    verifier: &'w Verifier<'w>,
    setting: Setting<'w>,
    inquiries: Vec<Inquiry<'w>>,
}

impl Work<'_> {
    /// Explores ever more states, so that a failure near the start is known even if a limit comes later.
    fn run(&mut self, splitter: &mut CaseSplitter) -> Result<()> {
        let (scope, products) = (&self.verifier.scope, splitter.space.scope());
        for states in tuning::STATES_IN_ROUNDS_OF_VERIFYING.into_iter().chain([usize::MAX]) {
            if self.is_done() {
                return Ok(());
            }
            match self.search(states, scope, products, splitter) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(error) => {
                    self.note(error)?;
                    break;
                }
            }
        }
        self.try_single_products(splitter).or_else(|error| if is_limit(&error) { Ok(()) } else { Err(error) })
    }

    fn is_done(&mut self) -> bool {
        if self.verifier.stops_at_first && self.inquiries.iter().any(|inquiry| inquiry.failing != Set::FALSE)
        {
            let first = crate::Setting::First;
            let reason =
                Limit::First.reached().with_message(format!("stopped at the first failure, as {first} asks"));
            return self.note(reason).is_ok();
        }
        !self.inquiries.iter().any(Inquiry::is_open)
    }

    /// Notes a limit as the reason why the open properties are so. Fails on any other error.
    fn note(&mut self, error: Error) -> Result<()> {
        if !is_limit(&error) {
            return Err(error);
        }
        self.inquiries
            .iter_mut()
            .filter(|it| it.is_open())
            .for_each(|inquiry| inquiry.limit = Some(error.clone()));
        Ok(())
    }

    /// Searches about this many `states` for the `products` of `scope`, and says whether there are more.
    fn search(
        &mut self,
        states: usize,
        scope: &Scope,
        products: Set,
        splitter: &mut CaseSplitter,
    ) -> Result<bool> {
        let Setting { model, limits, .. } = self.setting;
        let explored = model.explore_up_to(states, scope, limits)?;
        self.ask(&mut Search::new(&explored, products, splitter, limits)?)?;
        match explored {
            Explored::Part(_, limit) if states >= model.most_states(limits) => Err(limit),
            explored => Ok(matches!(explored, Explored::Part(..))),
        }
    }

    /// A family can be too large for any engine where its products are not, as with 50 optional components. The
    /// products with the fewest and with the most features are the likeliest to fail.
    fn try_single_products(&mut self, splitter: &mut CaseSplitter) -> Result<()> {
        let (model, space) = (self.setting.model, &mut splitter.space);
        let features = Vec::from_iter(model.features().names().map(Expr::feature));
        let features = space.functions(Vec::from_iter(features.iter().filter(|it| space.knows(it))))?;
        let richest = space.narrow_greedily(space.scope(), features)?;
        for products in [space.scope(), richest] {
            let lacks_failure = self.inquiries.iter().any(|it| it.is_open() && it.failing == Set::FALSE);
            let Some(product) = splitter.space.pick(products)?.filter(|_| lacks_failure) else { continue };
            let alike = splitter.space.like(&product)?;
            let alike = splitter.space.and(alike, products)?;
            if alike != splitter.space.scope() {
                let searched = self.search(
                    tuning::STATES_IN_ROUNDS_OF_VERIFYING[1],
                    &Scope::listed([product]),
                    alike,
                    splitter,
                );
                searched.map(drop).or_else(|error| if is_limit(&error) { Ok(()) } else { Err(error) })?;
            }
        }
        Ok(())
    }

    /// Lets `engine` work on each open property. A limit that one of them reaches may not hinder the others.
    fn ask(&mut self, engine: &mut dyn Engine) -> Result<()> {
        let scope = engine.space().scope();
        for fairness in &self.setting.model.specification.fairness {
            self.setting.require_defined(&fairness.formula(), scope, &fairness.location, engine)?;
        }
        for inquiry in self.inquiries.iter_mut().filter(|inquiry| inquiry.is_open()) {
            match inquiry.ask(engine, &mut self.setting) {
                Err(error) if is_limit(&error) => inquiry.limit = Some(error),
                outcome => outcome?,
            }
        }
        Ok(())
    }
}

fn is_limit(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Limit(_))
}
