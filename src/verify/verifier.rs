//! The question which products break the properties of a model.

use std::sync::{Mutex, PoisonError};

use super::inquiry::{Inquiry, Question};
use super::verdict::{PropertyVerdict, Verification};
use super::work::Work;
use crate::features::{Expr, Scope, Space, Wording};
use crate::model::compose::{CaseSplitter, Term};
use crate::model::property::Formula;
use crate::model::{Model, Property};
use crate::symbolic::choose_engine;
use crate::text::{listed, nearest, normalise};
use crate::{BigUint, Error, ErrorKind, Inconclusive, Limit, Limits, Location, Result, Setting, tuning};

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

/// Those on the properties, and the number of products.
type Verdicts = (Vec<PropertyVerdict>, Option<BigUint>);

impl<'m> Verifier<'m> {
    /// For all [properties](Model::properties) and all products of `model`.
    pub fn new(model: &'m Model) -> Self {
        let (names, scope, limits) = Default::default();
        Self { model, names, scope, limits, counterexamples: 1, stops_at_first: false }
    }

    /// Verifies just the properties with these names, or with these ids of requirements, unless there are none.
    pub fn names(self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { names: names.into_iter().map(|name| normalise(name.as_ref()).into()).collect(), ..self }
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
        let properties = self.selected()?;
        let fairness =
            Formula::all(self.model.specification.fairness.iter().map(|it| it.formula()).collect());
        let terms = || properties.iter().map(|it| &it.formula).chain([&fairness]).flat_map(Formula::terms);
        let model = &self.model.observed_by(terms())?;
        for Property { guard, location, .. } in &properties {
            model.features().check_names(guard).map_err(|error| error.at(location.clone()))?;
        }
        let guards = properties.iter().map(|property| &property.guard).chain(terms().flat_map(Term::guards));
        let named = Vec::from_iter(model.conditions().iter().chain(model.final_conditions()).chain(guards));
        let job = |limits: &Limits| {
            let question = Question {
                model,
                fairness: fairness.clone(),
                counterexamples: self.counterexamples,
                stranded: None,
            };
            self.verdicts(question, &properties, &named, limits)
        };
        let (verdicts, product_count) = if model.has_commands() {
            self.by_either_engine(properties.len(), job)?
        } else {
            job(&self.limits)?
        };
        Ok(Verification::new(model, verdicts, product_count))
    }

    /// If neither engine settles all properties, each has its verdict from the one that got further with it.
    fn by_either_engine(
        &self,
        properties: usize,
        job: impl Fn(&Limits) -> Result<Verdicts> + Sync,
    ) -> Result<Verdicts> {
        let is_final = |verdict: &PropertyVerdict| {
            let limit = verdict.cut_short.as_ref().map(Error::kind);
            limit.is_none_or(|limit| matches!(limit, ErrorKind::Limit(Limit::Automaton | Limit::First)))
        };
        let is_complete = |(verdicts, _): &Verdicts| verdicts.iter().all(is_final);
        let on_diagrams = Mutex::new(Vec::new());
        let noting_job = |limits: &Limits| {
            let verdicts = job(limits)?;
            // A search that stops at the user's limit on states does not wait for the diagrams.
            if limits.uses_diagrams() && !limits.is_over_budget() && limits.given_max_states().is_none() {
                on_diagrams.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&verdicts.0);
            }
            Ok(verdicts)
        };
        let mut limits = self.limits.clone();
        limits.head_start *= tuning::HEAD_STARTS_FOR_PROPERTIES.min(properties as u64);
        let mut verdicts = choose_engine(&limits, noting_job, is_complete)?;
        let progress = |verdict: &PropertyVerdict| (is_final(verdict), verdict.holds.is_some());
        for (own, other) in
            verdicts.0.iter_mut().zip(on_diagrams.into_inner().unwrap_or_else(PoisonError::into_inner))
        {
            if !is_final(own) && progress(&other) > progress(own) {
                *own = other;
            }
        }
        Ok(verdicts)
    }

    /// The verdicts by the engine that `limits` name. `named` has all conditions on features.
    fn verdicts(
        &self,
        question: Question,
        properties: &[&Property],
        named: &[&Expr],
        limits: &Limits,
    ) -> Result<Verdicts> {
        let (_phase, model) = (limits.phase("verifying"), question.model);
        let mut space = Space::new(model.features(), &self.scope, named.iter().copied(), limits)?;
        let inquiries =
            properties.iter().map(|it| Inquiry::new(it, &question, &mut space)).collect::<Result<_>>()?;
        // The rest of the time is for counting, and for printing the answer.
        let (scope, limits, stops_at_first) = (&self.scope, &limits.without_reserve(), self.stops_at_first);
        let (mut work, mut splitter) =
            (Work { question, inquiries, scope, limits, stops_at_first }, CaseSplitter::new(space));
        work.run(&mut splitter)?;

        let wording = Wording::new(&model.features, scope, named.iter().copied(), &self.limits);
        let (space, mut verdicts) = (&mut splitter.space, Vec::new());
        let sets = Vec::from_iter(work.inquiries.iter().map(|inquiry| [inquiry.required, inquiry.failing]));
        for mut inquiry in work.inquiries {
            inquiry.violations.truncate(self.counterexamples);
            verdicts.push(PropertyVerdict::new(inquiry, model, space, &wording)?);
        }
        // Counting comes last, so that time which runs out here costs no verdict.
        let (mut counts, in_scope) = (hashbrown::HashMap::new(), space.scope());
        let mut count = |set| counts.entry(set).or_insert_with(|| space.count(set).unwrap_or(None)).clone();
        for (verdict, [required, failing]) in verdicts.iter_mut().zip(sets) {
            (verdict.product_count, verdict.failing_count) = (count(required), count(failing));
        }
        Ok((verdicts, count(in_scope)))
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
            return Err(error.with_help(help).at(Location::of(Setting::Name)));
        }
        if all.is_empty() {
            let [one, file] = [Setting::Property, Setting::Properties];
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
