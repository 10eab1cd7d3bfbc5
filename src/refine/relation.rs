//! The relations, and how they bear on each other.

use std::fmt;

use crate::model::{ActionKind, Model};
use crate::text::nearest;
use crate::{Error, Result};

macro_rules! relations {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// What it takes for an implementation to conform to a specification.
        ///
        /// ```
        /// use refam::refine::Relation;
        ///
        /// let failures: Relation = "failures".parse()?;
        /// assert!(failures.implies(Relation::Trace));
        /// assert!(!failures.implies(Relation::Simulation));
        /// # Ok::<(), refam::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Relation {
            $($(#[$doc])* $variant,)*
        }

        impl Relation {
            /// Every relation.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name, which [`str::parse`] reads.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

relations! {
    /// Each sequence of actions of IMPL is one of SPEC.
    Trace = "trace",
    /// Traces, and IMPL stops only where SPEC can.
    CompletedTrace = "completed-trace",
    /// Traces, and IMPL refuses only what SPEC can refuse.
    Failures = "failures",
    /// Traces, and IMPL offers exactly what SPEC can offer.
    Ready = "ready",
    /// As [`Self::Failures`], with a refusal at every state along the way.
    FailureTrace = "failure-trace",
    /// As [`Self::Ready`], with an offer at every state along the way.
    ReadyTrace = "ready-trace",
    /// SPEC can match each step of IMPL, for ever.
    Simulation = "simulation",
    /// A simulation between states that offer the same.
    ReadySimulation = "ready-simulation",
    /// Each can match each step of the other, for ever.
    Bisimulation = "bisimulation",
    /// Traces with `tau` erased.
    WeakTrace = "weak-trace",
    /// Weak traces, and the refusals of stable states.
    WeakFailures = "weak-failures",
    /// Weak traces, and the offers of stable states.
    WeakReady = "weak-ready",
    /// CSP's model: weak failures and divergences, and anything once SPEC can diverge.
    FailuresDivergences = "failures-divergences",
    /// A simulation in which `tau` steps are free.
    WeakSimulation = "weak-simulation",
    /// A bisimulation in which `tau` steps are free.
    WeakBisimulation = "weak-bisimulation",
    /// A weak bisimulation that also keeps the choices along `tau` steps.
    BranchingBisimulation = "branching-bisimulation",
    /// After each suspension trace of SPEC, IMPL's outputs and quiescence are among SPEC's.
    Ioco = "ioco",
    /// ioco over the traces whose inputs SPEC is sure to accept.
    Uioco = "uioco",
    /// ioco, and IMPL takes only the plain actions that SPEC does, and refuses inputs and plain
    /// actions only where SPEC can. Endless `tau` steps with no way out count as quiescence.
    IoFailures = "io-failures",
}

/// What a relation sees of a state, besides the steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Decoration {
    None,
    Completion,
    Refusals,
    Readies,
}

impl Relation {
    /// The relation that is used when none is named. Trace inclusion and ioco would pass an
    /// implementation that does nothing, so it is io-failures if `specification` has outputs, else
    /// weak failures if either side has `tau`, else failures. A sequence diagram's scenario is checked
    /// for weak traces.
    pub fn default_for(implementation: &Model, specification: &Model) -> Self {
        if implementation.is_scenario() && !specification.is_scenario() {
            // A scenario refuses all that it does not show, so only its traces can be asked for.
            Self::WeakTrace
        } else if specification.mentions(ActionKind::Output) {
            Self::IoFailures
        } else if specification.mentions(ActionKind::Internal)
            || implementation.mentions(ActionKind::Internal)
        {
            Self::WeakFailures
        } else {
            Self::Failures
        }
    }

    /// Whether `other` holds wherever this relation does.
    pub fn implies(self, other: Self) -> bool {
        self == other || self.just_weaker().iter().any(|weaker| weaker.implies(other))
    }

    fn just_weaker(self) -> &'static [Self] {
        match self {
            Self::Bisimulation => &[Self::ReadySimulation, Self::BranchingBisimulation, Self::IoFailures],
            Self::ReadySimulation => &[Self::ReadyTrace, Self::Simulation],
            Self::ReadyTrace => &[Self::Ready, Self::FailureTrace],
            Self::Ready => &[Self::Failures, Self::WeakReady],
            Self::FailureTrace => &[Self::Failures, Self::Ioco],
            Self::Failures => &[Self::CompletedTrace, Self::WeakFailures, Self::FailuresDivergences],
            Self::CompletedTrace => &[Self::Trace],
            Self::Simulation => &[Self::Trace, Self::WeakSimulation],
            Self::Trace | Self::WeakFailures | Self::WeakSimulation => &[Self::WeakTrace],
            Self::WeakReady => &[Self::WeakFailures],
            Self::BranchingBisimulation => &[Self::WeakBisimulation],
            Self::WeakBisimulation => &[Self::WeakSimulation],
            Self::Ioco => &[Self::Uioco],
            Self::WeakTrace | Self::FailuresDivergences | Self::Uioco | Self::IoFailures => &[],
        }
    }

    /// For a relation that takes `tau` for an ordinary action, the nearest that does not.
    pub(crate) fn weak_counterpart(self) -> Option<Self> {
        match self {
            Self::Trace => Some(Self::WeakTrace),
            Self::CompletedTrace | Self::Failures | Self::FailureTrace => Some(Self::WeakFailures),
            Self::Ready | Self::ReadyTrace => Some(Self::WeakReady),
            Self::Simulation | Self::ReadySimulation => Some(Self::WeakSimulation),
            Self::Bisimulation => Some(Self::WeakBisimulation),
            _ => None,
        }
    }

    pub(crate) fn is_weak(self) -> bool {
        self.weak_counterpart().is_none()
    }

    /// Whether it follows the suspension traces of SPEC, and leaves IMPL free after other inputs.
    /// Such a relation is not transitive.
    pub(crate) fn sees_quiescence(self) -> bool {
        matches!(self, Self::Ioco | Self::Uioco | Self::IoFailures)
    }

    /// Whether it judges nothing but outputs and quiescence.
    pub(crate) fn judges_only_outputs(self) -> bool {
        matches!(self, Self::Ioco | Self::Uioco)
    }

    /// Whether IMPL may take an action of this kind where SPEC has none, and is free from then on.
    #[inline]
    pub(crate) fn leaves_open(self, kind: ActionKind) -> bool {
        match kind {
            ActionKind::Input => self.sees_quiescence(),
            ActionKind::Plain => self.judges_only_outputs(),
            _ => false,
        }
    }

    pub(crate) fn is_symmetric(self) -> bool {
        matches!(self, Self::Bisimulation | Self::WeakBisimulation | Self::BranchingBisimulation)
    }

    /// Whether it is a simulation or a bisimulation.
    pub(crate) fn is_game(self) -> bool {
        self.is_symmetric() || matches!(self, Self::Simulation | Self::ReadySimulation | Self::WeakSimulation)
    }

    pub(crate) fn decoration(self) -> Decoration {
        match self {
            Self::CompletedTrace => Decoration::Completion,
            Self::Failures | Self::FailureTrace | Self::WeakFailures | Self::FailuresDivergences => {
                Decoration::Refusals
            }
            Self::Ready | Self::ReadyTrace | Self::WeakReady => Decoration::Readies,
            _ => Decoration::None,
        }
    }

    pub(crate) fn decorates_every_state(self) -> bool {
        matches!(self, Self::FailureTrace | Self::ReadyTrace)
    }
}

impl fmt::Display for Relation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl std::str::FromStr for Relation {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|relation| relation.name().eq_ignore_ascii_case(name)).ok_or_else(
            || {
                let names = Self::ALL.iter().map(|relation| relation.name());
                let help = match nearest(name, names.clone()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("the relations are {}", Vec::from_iter(names).join(", ")),
                };
                Error::input(format!("unknown relation `{name}`")).with_help(help)
            },
        )
    }
}

impl serde::Serialize for Relation {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
