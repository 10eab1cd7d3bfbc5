//! Functional requirements in their subsystems, each with its flow (NDT's figure 2).

mod actors;
mod flows;
mod link;
mod model;

use std::sync::Arc;

use super::activity::{Activity, Kind, START};
use super::usecase::{Heading, UseCase};
use crate::distinct::once_each;
use crate::features::{Expr, FeatureModel};
use crate::{Error, Limits, Location, Result, Warning};

/// A requirement as it was read.
pub(crate) enum Draft {
    Drawn(Heading, Activity),
    Written(UseCase),
}

#[derive(Clone, Debug)]
pub(crate) struct Requirement {
    /// What the origins of its nodes and edges call it.
    pub number: u32,
    pub heading: Heading,
    /// With all that it includes, and all that extends it.
    pub activity: Activity,
    /// How many actions it has as it is written.
    pub actions: usize,
    /// The number and the key of each requirement whose flow is copied into its own.
    pub includes: Vec<(u32, String)>,
}

/// Use cases and activity diagrams, from which [`Requirements::scenarios`] derives tests.
/// [`Reader::requirements`](crate::formats::Reader::requirements) reads them.
#[derive(Clone, Debug)]
pub struct Requirements {
    pub(crate) name: String,
    pub(crate) all: Vec<Requirement>,
    features: Arc<FeatureModel>,
    pub(crate) warnings: Vec<Warning>,
    /// Whether their file or folder, read as a model, has them all.
    pub(crate) is_one_model: bool,
}

impl Draft {
    pub fn heading(&self) -> &Heading {
        match self {
            Self::Drawn(heading, _) | Self::Written(UseCase { heading, .. }) => heading,
        }
    }

    pub fn heading_mut(&mut self) -> &mut Heading {
        match self {
            Self::Drawn(heading, _) | Self::Written(UseCase { heading, .. }) => heading,
        }
    }
}

impl Requirement {
    pub fn has_flow(&self) -> bool {
        self.lack().is_none()
    }

    /// Why it has no scenario at all, if that is so.
    fn lack(&self) -> Option<&'static str> {
        if !self.activity.nodes.iter().any(|node| node.kind == Kind::Action || node.decides()) {
            Some("is empty: it has no steps")
        } else if self.activity.nodes[START].exits.is_empty() {
            Some("has no usable start: no flow leaves an initial node")
        } else {
            None
        }
    }

    /// Every condition in it, and where it is written.
    fn conditions(&self) -> impl Iterator<Item = (&Expr, &Location)> {
        let guards = self.activity.edges.iter().map(|edge| (&edge.guard.possible, &edge.location));
        [(&self.heading.scope, &self.heading.location)]
            .into_iter()
            .chain(guards)
            .filter(|(when, _)| **when != Expr::True)
    }
}

impl Requirements {
    /// Links `drafts`, and keeps those that are `wanted`. Without `features`, those named are free.
    pub(crate) fn new(
        name: String,
        drafts: Vec<Draft>,
        wanted: impl Fn(usize) -> bool,
        features: Option<Arc<FeatureModel>>,
        mut warnings: Vec<Warning>,
        limits: &Limits,
    ) -> Result<Self> {
        let all = link::link(drafts, wanted, &mut warnings, limits)?;
        let lacking = all.iter().filter_map(|requirement| {
            Some((
                format!("`{}` {}", requirement.heading.name, requirement.lack()?),
                requirement.heading.location.clone(),
            ))
        });
        if !all.iter().any(Requirement::has_flow) {
            let nothing = (
                "there is no use case with steps and no activity diagram here".into(),
                Location::whole(name),
            );
            let (message, here) = lacking.clone().next().unwrap_or(nothing);
            return Err(Error::input(message)
                .with_help("draw or write a flow that leads from a start through some steps")
                .of_sketch()
                .at(here));
        }
        warnings
            .extend(lacking.map(|(message, here)| Warning::new(message + ", so it gets no test").at(here)));
        let conditions = || all.iter().flat_map(Requirement::conditions);
        let features = match features {
            Some(features) => {
                conditions().try_for_each(|(when, here)| {
                    features.check_names(when).map_err(|error| error.at(here.clone()))
                })?;
                features
            }
            None => {
                let free = once_each(conditions().flat_map(|(when, _)| when.features())).cloned();
                Arc::new(FeatureModel::new(free, [])?)
            }
        };
        Ok(Self { name, all, features, warnings, is_one_model: true })
    }

    /// The names of the requirements, in the order in which they were read.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.all.iter().map(|requirement| requirement.heading.name.as_str())
    }

    /// The feature model that their conditions speak of.
    pub fn features(&self) -> &FeatureModel {
        &self.features
    }

    /// What reading them had to say.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The distinct conditions in them.
    pub(crate) fn guards(&self) -> Vec<&Expr> {
        once_each(self.all.iter().flat_map(Requirement::conditions).map(|(when, _)| when)).collect()
    }
}
