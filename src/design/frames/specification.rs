//! Test specifications of the category-partition method: choices, properties and selectors.
//!
//! Categories are taken in order, and a selector sees the properties of the choices before it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hashbrown::HashMap;

use super::{
    Frame, FrameRequest, Frames, Marking, NOT_APPLICABLE, Parameter, Parameters, Value, check_frames,
};
use crate::features::Expr;
use crate::{BigUint, Error, Limit, Limits, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Specification {
    pub categories: Vec<Category>,
}

#[derive(Clone, Debug)]
pub(crate) struct Category {
    pub name: Arc<str>,
    pub choices: Vec<Choice>,
}

#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub name: Arc<str>,
    /// Over properties. [`Expr::True`] if the choice has none.
    pub selector: Expr,
    /// What happens where the selector holds.
    pub then: Effect,
    /// What happens elsewhere. With `None`, the choice is not selected there.
    pub otherwise: Option<Effect>,
}

#[derive(Clone, Debug)]
pub(crate) enum Effect {
    /// The choice is combined with others, and sets these properties.
    Combined(Vec<Arc<str>>),
    /// The choice gives one frame of its own.
    Alone(Marking),
}

impl Choice {
    /// A choice that is always combined with others, and sets no property.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), selector: Expr::True, then: Effect::Combined(Vec::new()), otherwise: None }
    }

    /// Each way to be combined: whether the selector holds, and the properties that are then set.
    fn branches(&self) -> impl Iterator<Item = (bool, &[Arc<str>])> {
        [(true, Some(&self.then)), (false, self.otherwise.as_ref())].into_iter().filter_map(|branch| {
            match branch {
                (holds, Some(Effect::Combined(properties))) => Some((holds, &properties[..])),
                _ => None,
            }
        })
    }
}

type Properties<'a> = BTreeSet<&'a str>;

impl Category {
    /// The properties that its choices can set.
    pub fn properties(&self) -> impl Iterator<Item = &Arc<str>> {
        self.choices.iter().flat_map(Choice::branches).flat_map(|(_, properties)| properties)
    }

    /// The properties that its selectors look at.
    pub fn selectors(&self) -> impl Iterator<Item = &Arc<str>> {
        self.choices.iter().flat_map(|choice| choice.selector.features())
    }

    /// What can be chosen, and the properties that hold after it and are still `needed`. `None` if
    /// nothing is selectable.
    fn options<'a>(
        &'a self,
        held: &Properties<'a>,
        needed: impl Fn(&str) -> bool,
    ) -> Vec<(Option<&'a Choice>, Properties<'a>)> {
        let after = |set: &'a [Arc<str>]| -> Properties<'a> {
            held.iter()
                .copied()
                .chain(set.iter().map(|property| &**property))
                .filter(|own| needed(own))
                .collect()
        };
        let option = |choice: &'a Choice| {
            let holds = choice.selector.evaluate(&|property| held.contains(property));
            let (_, set) = choice.branches().find(|branch| branch.0 == holds)?;
            Some((Some(choice), after(set)))
        };
        let options: Vec<_> = self.choices.iter().filter_map(option).collect();
        if options.is_empty() { vec![(None, after(&[]))] } else { options }
    }
}

impl Specification {
    /// Every frame; or with a strength, the marked choices' frames and a T-wise set of the others.
    pub fn frames(&self, request: &FrameRequest, limits: &Limits) -> Result<Frames> {
        check_frames(self.markings().count(), self.categories.len())?;
        if request.strength.is_some() {
            let mut frames = self.parameters().frames(request, limits)?;
            frames.frames.splice(..0, self.marked());
            return Ok(frames);
        }
        let mut frames = Vec::new();
        for (step, frame) in self.marked().chain(self.combined()).enumerate() {
            limits.tick(step)?;
            check_frames(step + 1, self.categories.len())?;
            frames.push(frame);
        }
        let categories = self.categories.iter().map(|category| category.name.clone()).collect();
        Ok(Frames { categories, frames, warnings: Vec::new() })
    }

    /// Each `[single]` and each `[error]`, with its category and its choice.
    fn markings(&self) -> impl Iterator<Item = (usize, &Choice, Marking)> {
        let categories = self.categories.iter().enumerate();
        let choices =
            categories.flat_map(|(at, category)| category.choices.iter().map(move |choice| (at, choice)));
        choices.flat_map(|(at, choice)| {
            [&choice.then].into_iter().chain(&choice.otherwise).filter_map(move |effect| match effect {
                Effect::Alone(marking) => Some((at, choice, *marking)),
                Effect::Combined(_) => None,
            })
        })
    }

    /// One frame for each `[single]` and each `[error]`.
    pub fn marked(&self) -> impl Iterator<Item = Frame> {
        self.markings().map(|(at, choice, marking)| {
            let choices = (0..self.categories.len()).map(|other| (other == at).then(|| choice.name.clone()));
            Frame { choices: choices.collect(), marking: Some(marking) }
        })
    }

    /// Tells whether a selector after a category looks at a property.
    fn needs(&self) -> impl Fn(usize, &str) -> bool {
        let categories = self.categories.iter().enumerate();
        let last_use: HashMap<_, _> = categories
            .flat_map(|(at, category)| category.selectors().map(move |name| (&**name, at)))
            .collect();
        move |at, property| last_use.get(property).is_some_and(|&last| last > at)
    }

    /// The frames that have no marked choice, in lexical order and one at a time.
    pub fn combined(&self) -> impl Iterator<Item = Frame> {
        let not_applicable: Arc<str> = NOT_APPLICABLE.into();
        let (mut choices, needs) = (Vec::new(), self.needs());
        let mut stack = vec![(0, None, Properties::new())];
        std::iter::from_fn(move || {
            loop {
                let (depth, choice, held) = stack.pop()?;
                if depth > 0 {
                    choices.truncate(depth - 1);
                    choices
                        .push(Some(choice.map_or(&not_applicable, |choice: &Choice| &choice.name).clone()));
                }
                let Some(category) = self.categories.get(depth) else {
                    return Some(Frame { choices: choices.clone(), marking: None });
                };
                let options = category.options(&held, |property| needs(depth, property));
                stack.extend(options.into_iter().rev().map(|(choice, held)| (depth + 1, choice, held)));
            }
        })
    }

    /// The number of all frames, without listing them.
    pub fn count(&self, limits: &Limits) -> Result<BigUint> {
        let needs = self.needs();
        let mut ways = BTreeMap::from([(Properties::new(), BigUint::from(1_u8))]);
        for (at, category) in self.categories.iter().enumerate() {
            for (step, (held, count)) in std::mem::take(&mut ways).into_iter().enumerate() {
                limits.tick(step)?;
                for (_, held) in category.options(&held, |property| needs(at, property)) {
                    *ways.entry(held).or_default() += &count;
                }
                // Each set of properties stands for a frame at least.
                Limit::Frames.check(ways.len())?;
            }
        }
        Ok(ways.into_values().sum::<BigUint>() + self.markings().count())
    }

    /// Moves categories back until each selector comes after the properties that it looks at.
    pub fn order_by_dependencies(&mut self) -> Result<()> {
        for at in 0..self.categories.len() {
            let rest = &self.categories[at..];
            let is_ready = |&own: &usize| {
                let others = || {
                    rest.iter()
                        .enumerate()
                        .filter(|&(other, _)| other != own)
                        .flat_map(|(_, other)| other.properties())
                };
                rest[own].selectors().all(|needed| others().all(|set| set != needed))
            };
            let ready = (0..rest.len()).find(is_ready).ok_or_else(|| {
                let names = crate::text::listed(rest.iter().map(|category| &category.name), 8);
                Error::input(format!(
                    "the selectors of these categories wait for each other in a cycle: {names}"
                ))
                .with_help("remove one of the selectors")
            })?;
            self.categories[at..=at + ready].rotate_right(1);
        }
        Ok(())
    }

    /// The combined frames as parameters under constraints.
    fn parameters(&self) -> Parameters {
        let mut model = Parameters::default();
        let mut held: HashMap<Arc<str>, Expr> = HashMap::new();
        for (at, category) in self.categories.iter().enumerate() {
            let (mut values, mut selectable, mut set) = (Vec::new(), Vec::new(), Vec::new());
            for choice in category.choices.iter().filter(|choice| choice.branches().next().is_some()) {
                let selector =
                    choice.selector.substitute(&|name| held.get(name).cloned().unwrap_or(Expr::False));
                let selector = model.define(selector);
                let side = |holds| if holds { selector.clone() } else { !selector.clone() };
                let chosen = Parameters::is((at, values.len()));
                let possible = Expr::any(choice.branches().map(|(holds, _)| side(holds)));
                for (holds, properties) in choice.branches() {
                    set.extend(properties.iter().map(|property| (property, chosen.clone() & side(holds))));
                }
                model.constraints.push((chosen.implies(possible.clone()), None));
                selectable.push(possible);
                values.push(Value::new(choice.name.clone()));
            }
            model
                .constraints
                .push((Parameters::is((at, values.len())).implies(!Expr::any(selectable)), None));
            values.push(Value::new(NOT_APPLICABLE));
            model.parameters.push(Parameter {
                name: category.name.clone(),
                values,
                is_result: false,
                strength: None,
            });
            for (property, when) in set {
                let before = held.remove(property).unwrap_or(Expr::False);
                held.insert(property.clone(), model.define(before | when));
            }
        }
        model
    }
}
