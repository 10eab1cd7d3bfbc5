//! What the reuse of a result rests on: footprints or a model of the implementation, and the
//! sensitive features.

use super::footprint::written_features;
use super::verdicts::Verdicts;
use crate::features::{FeatureId, Product, Scope};
use crate::model::{ActionKind, Model, OriginId};
use crate::refine::spelling::require_same_spelling;
use crate::suite::script::Script;
use crate::suite::view::View;
use crate::suite::{Names, Test};
use crate::text::{listed, normalise};
use crate::{Error, Limits, Location, Result, Setting};

pub(in crate::suite) struct Basis<'a> {
    pub model: &'a Model,
    pub implementation: Option<&'a Model>,
    /// With their subtrees, in order.
    pub sensitive: Vec<FeatureId>,
    /// By guard of the model, and of the implementation: the features that it names.
    named: [Vec<Vec<FeatureId>>; 2],
}

/// One product of the model, and of the implementation.
pub(in crate::suite) struct Site<'a> {
    pub view: View<'a>,
    implementation: Option<View<'a>>,
}

/// One test in the terms of the model, and of the implementation.
pub(in crate::suite) struct Probe {
    pub script: Script,
    implementation: Option<Script>,
    /// Whether it gives an input that is to be ignored. What follows if it is not lies past its trace.
    overshoots: bool,
}

impl<'a> Basis<'a> {
    pub fn new(model: &'a Model, implementation: Option<&'a Model>, sensitive: &[String]) -> Result<Self> {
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
        let sensitive = features.ids().filter(|&id| ancestors(id).any(|id| roots.contains(&id))).collect();
        let named = [Some(model), implementation].map(|side| {
            let guards = side.into_iter().flat_map(|side| side.guards());
            guards.map(|guard| guard.features().filter_map(|name| features.id(name)).collect()).collect()
        });
        Ok(Self { model, implementation, sensitive, named })
    }

    /// Fails unless the models say all that can happen in each of `products`.
    pub fn require_fit(&self, products: &[Product], limits: &Limits) -> Result<()> {
        self.implementation.into_iter().chain([self.model]).try_for_each(Model::require_whole)?;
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

    pub fn site(&self, product: &Product) -> Site<'a> {
        let implementation = self.implementation.map(|model| View::of(model, product));
        Site { view: View::of(self.model, product), implementation }
    }

    pub fn probe(&self, test: &Test) -> Probe {
        Probe {
            script: Script::new(test, self.model),
            implementation: self.implementation.map(|model| Script::new(test, model)),
            overshoots: test.ending.actions().iter().any(|action| action.kind() == ActionKind::Input),
        }
    }

    /// The test's footprint at `site` with the sensitive features, in order.
    pub fn footprint(&self, site: &Site, probe: &Probe) -> Vec<FeatureId> {
        let mut features = self.met(0, &site.view, &probe.script);
        features.extend(site.view.written_footprint(&probe.script));
        features.sort_unstable();
        features.dedup();
        features
    }

    /// More features, on which two products must also agree for the implementation to act alike.
    pub fn implementation_footprint(&self, site: &Site, probe: &Probe) -> Vec<FeatureId> {
        match site.implementation.as_ref().zip(probe.implementation.as_ref()) {
            Some(_) if probe.overshoots => self.named[1].concat(),
            Some((view, script)) => self.met(1, view, script),
            None => Vec::new(),
        }
    }

    fn met(&self, side: usize, view: &View, script: &Script) -> Vec<FeatureId> {
        let mut features = self.sensitive.clone();
        view.meet(script, |step| features.extend(&self.named[side][step.guard.index()]));
        features.sort_unstable();
        features.dedup();
        features
    }

    /// What the test can yield at `site`, if there is a model of the implementation. It must apply there.
    pub fn verdicts(&self, site: &Site, probe: &Probe) -> Option<Verdicts> {
        site.implementation.as_ref().map(|system| Verdicts::of(&site.view, system, &probe.script))
    }

    /// Those of `features` that no guard names.
    pub fn unmodelled(&self, features: impl IntoIterator<Item = FeatureId>) -> Names {
        let mut named: hashbrown::HashSet<_> = self.named.iter().flatten().flatten().copied().collect();
        if self.model.has_written_steps() {
            let origins = (0..self.model.origin_count()).map(OriginId::new);
            named.extend(origins.flat_map(|origin| written_features(self.model, origin)));
        }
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
            Some(model) => format!("While it runs a test, each product of the system behaves as {} says", model.name()),
            None => "While it runs a test, the system's responses depend only on the features in that test's footprint".into(),
        };
        match (sensitive.is_empty(), self.implementation) {
            (true, _) => format!("{claim}."),
            (false, None) => format!("{claim}, and on {sensitive}."),
            (false, Some(_)) => format!("{claim}, but for the effects of {sensitive}."),
        }
    }
}
