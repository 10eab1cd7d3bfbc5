//! Some products of a family, or one, as a model of its own.

use super::requirements::{Mark, Marks};
use super::{GuardId, Model, ModelBuilder, OriginId, StateId};
use crate::features::feature_model::Rule;
use crate::features::{Expr, Product, Scope};
use crate::{Limits, Location, Result};

impl Model {
    /// `M|p`: the plain model with just the transitions that `product` enables.
    ///
    /// Where the file does not list the states, only those that the product can reach are kept. Its
    /// properties are not.
    ///
    /// ```
    /// use refam::{Limits, features::Scope};
    ///
    /// let text = "features Tea \n initial s \n s -> s : tea [Tea] \n s -> s : water";
    /// let family = refam::formats::Reader::new().parse("drinks.fam", text)?;
    /// let plain = family.project(&family.features().product([""; 0])?, &Limits::default())?;
    /// assert_eq!(plain.state_graph(&Scope::all(), &Limits::default())?.transitions().len(), 1);
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Model::state_graph`].
    pub fn project(&self, product: &Product, limits: &Limits) -> Result<Self> {
        let graph = self.state_graph(&Scope::listed([product.clone()]), limits)?;
        let holds = Vec::from_iter(graph.guards().iter().map(|guard| product.satisfies(guard)));
        let mut is_kept = vec![self.outline.is_none(); graph.states().len()];
        let mut stack = vec![graph.initial()];
        while let Some(state) = stack.pop() {
            if !std::mem::replace(&mut is_kept[state.index()], true) {
                let enabled = graph.outgoing(state).filter(|step| holds[step.guard.index()]);
                stack.extend(enabled.map(|step| step.target));
            }
        }

        let mut builder = ModelBuilder::empty(self.name());
        let mut states = vec![StateId::default(); is_kept.len()];
        for state in graph.states().filter(|state| is_kept[state.index()]) {
            states[state.index()] = builder.state(&graph.describe(state));
            if product.satisfies(&graph.final_when(state)) {
                builder.mark_final(states[state.index()], Expr::True);
            }
        }
        builder.initial = states[graph.initial().index()];
        let (mut actions, marks) = (vec![None; graph.actions().len()], Marks::of(self));
        for step in
            graph.transitions().filter(|step| is_kept[step.source.index()] && holds[step.guard.index()])
        {
            let label = graph.action(step.action).label();
            let action = *actions[step.action.index()].get_or_insert_with(|| builder.action(label));
            let places = graph.origins(step.id).map(|origin| graph.location(origin));
            let line = places.filter(|place| place.file() == self.name()).find_map(|place| place.line());
            let (source, target) = (states[step.source.index()], states[step.target.index()]);
            let ids = marks.ids_of(&graph, step);
            if !ids.is_empty() {
                let origin = OriginId::new(builder.transition_count());
                builder.marks.push(Mark::of_transition(
                    ids,
                    graph.first_location(step.id),
                    graph.show(step),
                    origin,
                ));
            }
            builder.push(source, action, target, GuardId::TRUE, line.unwrap_or(0));
        }
        let mut plain = builder.build()?;
        plain.specification.lost = self.properties().iter().map(|property| property.name.clone()).collect();
        Ok(plain)
    }

    /// The same model, with a feature model that allows just the products in `scope`.
    ///
    /// # Errors
    /// If `scope` names an unknown feature.
    pub fn narrowed(self, scope: &Scope) -> Result<Self> {
        let mut features = self.features().clone();
        features.constrain(Rule::Formula(scope.as_condition()), Location::whole("the chosen products"))?;
        self.with_features(features)
    }
}
