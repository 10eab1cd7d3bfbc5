//! Random families.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::features::{Expr, FeatureModel};
use crate::model::{Action, ActionKind, Model, ModelBuilder};

/// The shape of random families. They have a product, and shrink towards fewer transitions, simpler
/// guards and no constraint.
///
/// ```
/// use proptest::prelude::*;
/// use refam::refine::Relation;
/// use refam::run::property::{Families, assert_refines};
///
/// let families = Families::new(["A", "B"], ["coin?", "tea!", "tau"]).states(3);
/// proptest!(|(model in families.strategy())| assert_refines(&model, &model, Relation::Trace));
/// ```
#[derive(Clone, Debug)]
pub struct Families {
    features: Vec<String>,
    actions: Vec<String>,
    states: usize,
    transitions: usize,
    deterministic: bool,
}

impl Families {
    /// Families over these features and actions, with up to 4 states and 10 transitions.
    pub fn new(
        features: impl IntoIterator<Item = impl Into<String>>,
        actions: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let mut distinct = Vec::new();
        for name in features.into_iter().map(Into::into) {
            if !distinct.contains(&name) {
                distinct.push(name);
            }
        }
        let actions = actions.into_iter().map(Into::into).collect();
        Self { features: distinct, actions, states: 4, transitions: 10, deterministic: false }
    }

    /// Sets the most states.
    #[must_use]
    pub fn states(self, states: usize) -> Self {
        Self { states: states.max(1), ..self }
    }

    /// Sets the most transitions.
    #[must_use]
    pub fn transitions(self, transitions: usize) -> Self {
        Self { transitions, ..self }
    }

    /// Whether there is no `tau`, and no product has two transitions with one action from one state.
    #[must_use]
    pub fn deterministic(self, deterministic: bool) -> Self {
        Self { deterministic, ..self }
    }

    /// The families. Their states are `s0`, `s1` and so on.
    pub fn strategy(&self) -> impl Strategy<Value = Model> + use<> {
        let shape = self.clone();
        let most = if self.actions.is_empty() { 0 } else { self.transitions };
        let transitions = vec((any::<Index>(), any::<Index>(), 0..self.states, self.guard()), 0..=most);
        (transitions, self.guard(), vec(any::<bool>(), self.features.len())).prop_map(
            move |(transitions, constraint, witness)| {
                // A constraint is turned round if need be, so that the witness is a product.
                let has =
                    |name: &str| shape.features.iter().zip(&witness).any(|(own, &on)| on && own == name);
                shape.build(transitions, if constraint.evaluate(&has) { constraint } else { !constraint })
            },
        )
    }

    fn guard(&self) -> BoxedStrategy<Expr> {
        if self.features.is_empty() {
            return Just(Expr::True).boxed();
        }
        let literal = (proptest::sample::select(self.features.clone()), any::<bool>());
        let literal = literal.prop_map(|(name, negated)| Expr::literal(name, !negated));
        let formula = vec(vec(literal, 1..=2).prop_map(Expr::all), 1..=2).prop_map(Expr::any);
        prop_oneof![Just(Expr::True), formula].boxed()
    }

    fn build(&self, transitions: Vec<(Index, Index, usize, Expr)>, constraint: Expr) -> Model {
        const KNOWN: &str = "the features are distinct, and guards name no others";
        let mut builder = ModelBuilder::new("random", "s0");
        builder.features(
            FeatureModel::new(self.features.iter().map(String::as_str), [constraint]).expect(KNOWN),
        );
        let (mut reached, mut taken) = (vec![0], hashbrown::HashMap::new());
        for (source, label, target, mut guard) in transitions {
            // Starting from states that something leads to wastes few transitions.
            let (source, label) = (*source.get(&reached), label.get(&self.actions));
            if self.deterministic {
                let action = Action::new(label);
                if action.kind() == ActionKind::Internal {
                    continue;
                }
                let taken = taken.entry((source, action)).or_insert(Expr::False);
                guard = guard & !taken.clone();
                *taken = taken.clone() | guard.clone();
            }
            if guard != Expr::False {
                builder.transition(&format!("s{source}"), label, &format!("s{target}"), guard);
                if !reached.contains(&target) {
                    reached.push(target);
                }
            }
        }
        builder.build().expect(KNOWN)
    }
}
