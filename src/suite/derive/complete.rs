//! Turning the tests of a complete suite into a derived one, with ids, conditions and the user's keys.

use hashbrown::HashSet;

use super::prune::Draft;
use super::{Derivation, Derived, Deriver};
use crate::features::{Expr, Scope, Set};
use crate::model::{ActionId, Model, StateGraph};
use crate::suite::complete::CompleteSuite;
use crate::suite::script::{End, Script};
use crate::suite::{Cover, Obstacle, Refusals, Suite};
use crate::{Error, Limits, Result, Setting};

impl Deriver {
    pub(super) fn derive_complete(&self, model: &Model, scope: &Scope, limits: &Limits) -> Result<Derived> {
        self.require_room_for_the_guarantee()?;
        let CompleteSuite { graph, scripts, mut guarantee } =
            CompleteSuite::new(model, scope, &self.criteria, self.extra_states, limits)?;

        // Transitions are counted only for the summary. No test is added, dropped or shortened for them.
        let mut counting = self.clone();
        counting.criteria.cover = Cover::Transitions;
        let mut derivation = Derivation::new(&counting, model, scope, limits)?;
        let drafts = derivation.drafts_of(scripts, &graph)?;
        let mut derived = self.finish(&mut derivation, &drafts, scope)?;
        derived.uncoverable.retain(|gap| gap.reason != Some(Obstacle::Indifferent));
        guarantee.withheld_when = derivation.withheld(&derived.suite, &drafts)?;
        Ok(Derived { guarantee: Some(guarantee), ..derived })
    }

    /// Fails if a setting asks for a part of the tests.
    fn require_room_for_the_guarantee(&self) -> Result<()> {
        let (setting, reason) = if self.max_length.is_some() {
            (Setting::MaxLength.to_string(), "needs every test at its full length")
        } else if self.feature.is_some() {
            (Setting::Feature.to_string(), "is for whole products")
        } else if self.criteria.refusals == Refusals::None {
            (Setting::Refusals.set_to("none"), "needs every refusal")
        } else {
            return Ok(());
        };
        let message = format!(
            "{setting} cannot go with {}, whose guarantee {reason}",
            Setting::Cover.set_to("complete")
        );
        let help = format!(
            "leave it out; for fewer tests, narrow the products with {} or {}",
            Setting::Where,
            Setting::Products
        );
        Err(Error::input(message).with_help(help))
    }

    pub(super) fn require_no_extra_states(&self) -> Result<()> {
        if self.extra_states == 0 {
            return Ok(());
        }
        let message = format!("{} is only for complete suites", Setting::ExtraStates);
        Err(Error::input(message).with_help(format!("add {}", Setting::Cover.set_to("complete"))))
    }
}

impl Derivation<'_> {
    /// A draft for each of `scripts`, whose actions are those of another `graph`.
    fn drafts_of(&mut self, scripts: Vec<Script>, graph: &StateGraph) -> Result<Vec<Draft>> {
        let explorer = &mut self.rounds.survey.family.explorer;
        let own_ids = Vec::from_iter(graph.actions().iter().map(|action| explorer.add_action(action)));
        let translate = |action: &mut ActionId| *action = own_ids[action.index()];
        let (scope, mut drafts) = (self.rounds.space.scope(), Vec::new());
        for mut script in scripts {
            script.moves.iter_mut().flatten().for_each(translate);
            if let End::Refuses(refused) = &mut script.end {
                refused.iter_mut().for_each(translate);
                refused.sort_unstable();
            }
            // The script waits wherever it must in the scope, but it may also apply to other products.
            if scope != self.rounds.space.valid() {
                script = self.rounds.avoiding_races(script, scope)?;
            }
            let hits = self.rounds.hits(&script, scope)?;
            drafts.push(Draft::new(script, hits));
        }
        Ok(drafts)
    }

    /// The products from which an `only_when` in `suite` keeps one of the `drafts`.
    fn withheld(&mut self, suite: &Suite, drafts: &[Draft]) -> Result<Expr> {
        let (family, space) = (&mut self.rounds.survey.family, &mut self.rounds.space);
        let (scope, mut withheld) = (space.scope(), Set::FALSE);
        let needed = HashSet::<_>::from_iter(drafts.iter().map(|draft| &draft.script));
        for test in suite.tests().iter().filter(|test| test.only_when.is_some() && test.fits(self.model)) {
            let script = Script::compile(test, &mut family.explorer);
            if needed.contains(&script) {
                let shown = family.walker(space).condition(&script, scope)?;
                let allowed = test.allowed_among(space, shown)?;
                let barred = space.minus(shown, allowed)?;
                withheld = space.or(withheld, barred)?;
            }
        }
        space.condition_among(withheld, scope)
    }
}
