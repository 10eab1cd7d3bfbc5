//! What the reuse of a result rests on: footprints or a model of the implementation, and the
//! sensitive features.

use hashbrown::HashSet;

use super::verdicts::Verdicts;
use crate::features::{Expr, FeatureId, Product, Scope};
use crate::model::walker::{OneProduct, ProductWalker};
use crate::model::{ActionKind, Explorer, Model};
use crate::refine::spelling::require_same_spelling;
use crate::suite::script::Script;
use crate::suite::walk::named_by;
use crate::suite::{Names, Test};
use crate::text::{listed, normalise};
use crate::{Error, Limits, Location, Result, Setting};

pub(in crate::suite) struct Basis<'a> {
    pub model: &'a Model,
    implementation: Option<&'a Model>,
    /// With their subtrees, in order.
    pub sensitive: Vec<FeatureId>,
    /// All products share these, since a footprint also names the guards of steps that a product lacks.
    pub explorer: Explorer<'a>,
    implementation_explorer: Option<Explorer<'a>>,
}

/// One product, in the model and in the implementation.
pub(in crate::suite) struct Candidate {
    in_model: OneProduct,
    in_implementation: OneProduct,
}

impl Candidate {
    pub fn new(product: &Product) -> Self {
        Self { in_model: OneProduct::new(product), in_implementation: OneProduct::new(product) }
    }

    pub fn product(&self) -> &Product {
        &self.in_model.product
    }
}

impl<'a> Basis<'a> {
    pub fn new(
        model: &'a Model,
        implementation: Option<&'a Model>,
        sensitive: &[String],
        limits: &Limits,
    ) -> Result<Self> {
        let features = model.features();
        if let Some(implementation) = implementation {
            require_same_spelling([implementation, model])?;
            implementation.check_guards(features)?;
        }
        let resolve = |name: &String| features.resolve(&normalise(name.trim()));
        let roots: Result<Vec<_>> = sensitive.iter().map(resolve).collect();
        let roots = roots.map_err(|error| error.at(Location::of(Setting::Sensitive)))?;
        let ancestors =
            |id| std::iter::successors(Some(id), |id: &FeatureId| features.features()[id.index()].parent);
        let explorer = |model| Explorer::new(model, &Scope::all(), limits);
        Ok(Self {
            model,
            implementation,
            sensitive: features.ids().filter(|&id| ancestors(id).any(|id| roots.contains(&id))).collect(),
            explorer: explorer(model)?,
            implementation_explorer: implementation.map(explorer).transpose()?,
        })
    }

    /// Fails unless the implementation, if there is one, has each of `products`.
    pub fn require_products(&self, products: &[Product], limits: &Limits) -> Result<()> {
        let features = self.model.features();
        let own =
            self.implementation.filter(|own| own.declares_features && !own.features().same_as(features));
        let Some(own) = own else { return Ok(()) };
        match features.unmatched(own.features(), &Scope::listed(products.to_vec()), limits)? {
            None => Ok(()),
            Some(lack) => {
                Err(Error::input(format!("the implementation has no product like {}", lack.product))
                    .with_help("leave that product out, or widen the implementation's feature model")
                    .at(Location::whole(own.name())))
            }
        }
    }

    /// A walker of the model.
    pub fn walker<'w>(&'w mut self, candidate: &'w mut Candidate) -> ProductWalker<'w, 'a> {
        candidate.in_model.walker(&mut self.explorer)
    }

    /// The footprint of `script` with the sensitive features, in order.
    pub fn footprint(&mut self, candidate: &mut Candidate, script: &Script) -> Result<Vec<FeatureId>> {
        let footprint = self.walker(candidate).footprint(script)?;
        Ok(union(footprint, &self.sensitive))
    }

    /// More features, on which two products must also agree for the implementation to act alike.
    pub fn implementation_footprint(
        &mut self,
        candidate: &mut Candidate,
        test: &Test,
    ) -> Result<Vec<FeatureId>> {
        let Some((implementation, explorer)) = self.implementation.zip(self.implementation_explorer.as_mut())
        else {
            return Ok(Vec::new());
        };
        // After another order of outputs, the system goes on from states that the test's own need not reach,
        // and the verdict also depends on the `tau` steps of the model that follow the last output.
        let script = Script::compile(test, &mut self.explorer);
        if candidate.in_model.walker(&mut self.explorer).has_other_orders(&script, true)? {
            return Ok(self.named_by(implementation.conditions().iter().chain(self.model.conditions())));
        }
        // If an input is not ignored as the test expects, the system goes where the test's trace does not.
        if test.ending.actions().iter().any(|action| action.kind() == ActionKind::Input) {
            return Ok(self.named_by(implementation.conditions()));
        }
        let script = Script::compile(test, explorer);
        let footprint = candidate.in_implementation.walker(explorer).footprint(&script)?;
        let names = footprint.into_iter().map(|feature| implementation.features().name(feature));
        Ok(names.filter_map(|name| self.model.features().id(name)).collect())
    }

    /// The verdicts that `test` can have, if there is a model of the implementation. It must apply.
    pub fn verdicts(&mut self, candidate: &mut Candidate, test: &Test) -> Result<Option<Verdicts>> {
        let Some(explorer) = &mut self.implementation_explorer else { return Ok(None) };
        let mut judge = candidate.in_model.walker(&mut self.explorer);
        let mut system = candidate.in_implementation.walker(explorer);
        Verdicts::of(&mut judge, &mut system, test).map(Some)
    }

    /// The features that `conditions` name, in order.
    pub fn named_by<'e>(&self, conditions: impl IntoIterator<Item = &'e Expr>) -> Vec<FeatureId> {
        named_by(self.model, conditions)
    }

    /// Those of `features` that no guard names.
    pub fn unmodelled(&self, features: impl IntoIterator<Item = FeatureId>) -> Names {
        let conditions = self.implementation.into_iter().chain([self.model]).flat_map(Model::conditions);
        let named = HashSet::<_>::from_iter(self.named_by(conditions));
        self.names(features.into_iter().filter(|feature| !named.contains(feature)))
    }

    pub fn names(&self, features: impl IntoIterator<Item = FeatureId>) -> Names {
        features.into_iter().map(|feature| self.model.features().name(feature).clone()).collect()
    }

    pub fn differences(&self, first: &Product, second: &Product) -> Vec<FeatureId> {
        self.model.features().ids().filter(|&feature| first.get(feature) != second.get(feature)).collect()
    }

    /// What must be true of the real system.
    pub fn hypothesis(&self) -> String {
        let sensitive = listed(self.names(self.sensitive.iter().copied()).iter(), 12);
        let claim = match self.implementation {
            Some(model) => format!("each product of the system behaves as {} says", model.name()),
            None => "the system's responses depend only on the features in that test's footprint".into(),
        };
        match (sensitive.is_empty(), self.implementation) {
            (true, _) => format!("While it runs a test, {claim}."),
            (false, None) => format!("While it runs a test, {claim}, and on {sensitive}."),
            (false, Some(_)) => format!("While it runs a test, {claim}, but for the effects of {sensitive}."),
        }
    }
}

/// The features of both lists, in order and without repeats.
pub(super) fn union(mut features: Vec<FeatureId>, more: &[FeatureId]) -> Vec<FeatureId> {
    features.extend(more);
    features.sort_unstable();
    features.dedup();
    features
}
