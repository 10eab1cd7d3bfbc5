//! Activities 9.5 and 11: a diagram's test cases, and their test procedures.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};
use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;

use super::branches::{Branches, MAX_SUBCASES, Subcase};
use super::categories::{Catalogue, CategoryKind, TestSpecification};
use super::sequences;
use crate::design::Interaction;
use crate::design::frames::{self, Category, Choice, Frame, Specification};
use crate::features::{Expr, Set, Space};
use crate::text::listed;
use crate::{Error, Limit, Limits, Result, Warning};

/// With more categories than this, procedures have each choice, but do not seek each pair.
const MAX_PAIRED: usize = 1000;

/// One subcase of one message sequence.
pub(super) struct Case {
    /// Both count from 1. A sequence that has one subcase gives it no number.
    pub sequence: usize,
    pub number: Option<usize>,
    pub unit: Option<usize>,
    pub subcase: Subcase,
}

/// The categories of a test case, in an order in which selectors can be followed.
pub(super) struct Partition {
    pub specification: Specification,
    pub kinds: HashMap<Arc<str>, CategoryKind>,
    products: Set,
    /// The choices that only some products have, by category and name.
    conditional: HashMap<(Arc<str>, Arc<str>), Set>,
}

pub(super) fn cases(
    interaction: &Interaction,
    per_unit: bool,
    products: Set,
    space: &mut Space,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Case>> {
    let mut branches = Branches::of(interaction, space)?;
    let sequences = if per_unit {
        sequences::per_unit(interaction, &branches)?
    } else {
        sequences::per_diagram(interaction, &branches)
    };
    let mut cases = Vec::new();
    for (at, sequence) in sequences.into_iter().enumerate() {
        let (mut subcases, is_complete) = branches.subcases(&sequence.messages, products, space)?;
        if !is_complete {
            let note = format!(
                "this message sequence has over {MAX_SUBCASES} subcases, so each branch is taken once"
            );
            warnings.push(Warning::new(note).at(interaction.messages[sequence.messages[0]].location.clone()));
        }
        subcases.retain(|subcase| !subcase.messages.is_empty());
        let is_split = subcases.len() > 1;
        cases.extend(subcases.into_iter().zip(1..).map(|(subcase, number)| Case {
            sequence: at + 1,
            number: is_split.then_some(number),
            unit: sequence.unit,
            subcase,
        }));
    }
    Ok(cases)
}

impl Partition {
    pub fn of(
        case: &Subcase,
        element: usize,
        catalogue: &Catalogue,
        user: &TestSpecification,
        space: &mut Space,
    ) -> Result<Self> {
        let (specification, kinds, conditional) = Default::default();
        let mut partition = Self { specification, kinds, products: case.products, conditional };
        let positions = case.messages.iter().flat_map(|&at| &catalogue.of_messages[element][at]);
        for own in positions.map(|&at| &catalogue.categories[at]) {
            if partition.kinds.insert(own.name.clone(), own.kind).is_some() {
                continue;
            }
            let mut choices = match user.categories.get(&own.name) {
                Some((written, _)) => written.choices.clone(),
                None => own.defaults.iter().map(|(name, _)| Choice::new(name.as_str())).collect(),
            };
            for (name, when) in own.defaults.iter().filter(|(_, when)| *when != Expr::True) {
                let products = space.function(when)?;
                if !space.meet(products, case.products)? {
                    choices.retain(|choice| *choice.name != **name);
                } else if !space.is_subset(case.products, products)? {
                    partition.conditional.insert((own.name.clone(), name.as_str().into()), products);
                }
            }
            partition.specification.categories.push(Category { name: own.name.clone(), choices });
            for added in user.added.get(&own.unit).into_iter().flatten() {
                if partition.kinds.insert(added.clone(), CategoryKind::Setting).is_none() {
                    partition.specification.categories.push(user.categories[added].0.clone());
                }
            }
        }
        let ordered = partition.specification.order_by_dependencies();
        ordered.map_err(|error| partition.cycle(user).unwrap_or(error))?;
        Ok(partition)
    }

    /// The error that names one cycle among the selectors, at its place in the user's file.
    fn cycle(&self, user: &TestSpecification) -> Option<Error> {
        let all = &self.specification.categories;
        let mut waits = Vec::new();
        for (at, other) in (0..all.len()).flat_map(|at| (0..all.len()).map(move |other| (at, other))) {
            if at != other && all[at].selectors().any(|own| all[other].properties().any(|set| set == own)) {
                waits.push((at as u32, other as u32));
            }
        }
        let cycle = tarjan_scc(&DiGraph::<(), ()>::from_edges(waits))
            .into_iter()
            .find(|component| component.len() > 1)?;
        let mut places: Vec<_> = cycle
            .iter()
            .map(|at| &all[at.index()].name)
            .filter_map(|name| Some((&user.categories.get(name)?.1, name)))
            .collect();
        places.sort();
        let names = listed(places.iter().map(|(_, name)| format!("`{name}`")), 8);
        let error = Error::input(format!("the selectors of {names} wait for each other in a cycle"));
        Some(
            error
                .with_help("remove the [if ...] from the choices of one of them")
                .at(places.first()?.0.clone()),
        )
    }

    /// The products in which `frame` can be run.
    pub fn products(&self, frame: &Frame, space: &mut Space) -> Result<Set> {
        let chosen =
            self.specification.categories.iter().zip(&frame.choices).filter(|_| !self.conditional.is_empty());
        let mut sets = chosen
            .filter_map(|(category, choice)| self.conditional.get(&(category.name.clone(), choice.clone()?)));
        sets.try_fold(self.products, |all, &set| space.and(all, set))
    }

    fn is_possible(&self, frame: &Frame, space: &mut Space) -> Result<bool> {
        let products = self.products(frame, space)?;
        Ok(products == self.products || !space.is_empty(products)?)
    }

    /// How many procedures there are.
    pub fn capacity(&self, space: &mut Space, limits: &Limits) -> Result<usize> {
        if self.conditional.is_empty() {
            return Ok(self.specification.count(limits)?.try_into().unwrap_or(usize::MAX));
        }
        let mut all =
            self.specification.marked().chain(self.specification.combined()).take(Limit::Rows.most());
        all.try_fold(0, |count, frame| Ok(count + usize::from(self.is_possible(&frame, space)?)))
    }

    /// `count` of the frames. If they are not all, they have every choice before every pair of choices.
    pub fn frames(
        &self,
        count: usize,
        capacity: usize,
        space: &mut Space,
        limits: &Limits,
    ) -> Result<Vec<Frame>> {
        let (mut frames, mut seen) = (Vec::new(), HashSet::new());
        let mut take = |offered: &mut dyn Iterator<Item = Frame>| -> Result<bool> {
            while frames.len() < count
                && let Some(frame) = offered.next()
            {
                limits.tick(frames.len())?;
                if self.is_possible(&frame, space)?
                    && seen.insert((frame.choices.clone(), frame.marking.map(|marking| marking.name())))
                {
                    frames.push(frame);
                }
            }
            Ok(frames.len() < count)
        };
        let all = &self.specification;
        if count < capacity
            && take(&mut each_choice(all).chain(all.marked()))?
            && all.categories.len() <= MAX_PAIRED
        {
            let request =
                frames::FrameRequest { strength: Some(2), effort: 0.0, ..frames::FrameRequest::default() };
            take(&mut all.frames(&request, limits)?.frames.into_iter())?;
        }
        take(&mut all.combined().take(count + Limit::Rows.most()).chain(all.marked()))?;
        Ok(frames)
    }
}

/// Frames that each prefer the choices that were not made yet, for as long as that brings a new one.
fn each_choice(specification: &Specification) -> impl Iterator<Item = Frame> {
    let (mut turning, mut made) = (specification.clone(), HashSet::new());
    std::iter::from_fn(move || {
        let (frame, before) = (turning.combined().next()?, made.len());
        for (at, (category, name)) in turning.categories.iter_mut().zip(&frame.choices).enumerate() {
            if let Some(first) =
                category.choices.iter().position(|choice| Some(&choice.name) == name.as_ref())
            {
                category.choices[first..].rotate_left(1);
                made.insert((at, name.clone()));
            }
        }
        (made.len() > before).then_some(frame)
    })
}
