//! A chart as guarded commands, for sets of states.
//!
//! The chart is cut into [parts](super::partition). The machine itself works out what each part does in a step
//! (`parts`, `scenarios`, `events`), and when (`trail`). That gives steps in which each part chooses on its own (`joint`), and
//! those become events over two slots for each part (`slots`, `writer`). A region that cannot be treated so goes into
//! the trunk, whose states are listed. `faulty_events` does the same for a machine with a fault.

mod events;
mod faulty_events;
mod joint;
mod parts;
mod scenarios;
mod slots;
mod starting;
mod trail;
mod writer;

use hashbrown::HashSet;

use super::VertexId;
use super::description::Behaviour;
use super::partition::{Nesting, Partition, TRUNK};
use crate::features::{Scope, Space};
use crate::model::commands::{AsCommands, Commands};
use crate::model::compose::Term;
use crate::{Limits, Result};
use joint::{Joint, have_distinct_outputs, united};
use parts::Parts;
use slots::{Layout, Phase};
use trail::Time;
use writer::Writer;

/// The commands of a chart, and what their values mean.
pub(super) struct Translation {
    commands: Commands,
    partition: Partition,
    joints: Vec<Joint>,
    layout: Layout,
    /// What it cost to make. Each use counts as much, so that no answer depends on who came first.
    steps: u64,
}

impl AsCommands for Behaviour {
    fn commands(&self, _near_values: usize, limits: &Limits) -> Result<Commands> {
        if let Some(known) = self.translation.get() {
            limits.spend(known.steps as usize)?;
            return Ok(known.commands.clone());
        }
        let translation = self.translate(limits)?;
        Ok(self.translation.get_or_init(|| translation).commands.clone())
    }

    fn state_with(&self, values: &[i64]) -> Vec<u64> {
        self.translation
            .get()
            .map_or(Vec::new(), |known| known.layout.state_with(values, &self.start.origins))
    }
}

impl Behaviour {
    fn translate(&self, limits: &Limits) -> Result<Translation> {
        let (nesting, mut in_trunk) = (Nesting::new(&self.machine), HashSet::new());
        let (first_step, mut is_whole) = (limits.steps(), false);
        loop {
            let partition = nesting.partition(|region| is_whole || in_trunk.contains(&region));
            let mut parts =
                Parts::new(&nesting, &partition, self.start.situation.as_ref(), &self.outputs, limits)?;
            let Some((joints, are_distinct)) = self.joints(&mut parts, limits)? else {
                in_trunk.extend(parts.entangled.iter().map(|&leaf| partition.regions[leaf]));
                continue;
            };
            // One part spells each state in just one way, so that states can be counted.
            if !are_distinct && !is_whole && nesting.is_small() {
                is_whole = true;
                continue;
            }
            let joints = with_and_without_outputs(joints)?;
            let layout = Layout::new(parts.into_states(), &joints);
            let commands = Commands {
                has_distinct_states: are_distinct,
                ..self.commands_of(&joints, &layout, &nesting, &partition)
            };
            return Ok(Translation {
                commands,
                partition,
                joints,
                layout,
                steps: limits.steps() - first_step,
            });
        }
    }

    /// All steps of the `parts`, as [`Self::with_start`] gives them. `None` if some leaves are entangled.
    fn joints(&self, parts: &mut Parts, limits: &Limits) -> Result<Option<(Vec<Joint>, bool)>> {
        parts.explore()?;
        let joints = parts.joints()?;
        if !parts.entangled.is_empty() {
            return Ok(None);
        }
        self.with_start(joints, parts, limits).map(Some)
    }

    /// Turns the ways to start among the `joints` into steps, as [`super::start`] has it. Also says whether different
    /// shares always make different states.
    fn with_start(
        &self,
        joints: Vec<Joint>,
        parts: &mut Parts,
        limits: &Limits,
    ) -> Result<(Vec<Joint>, bool)> {
        let (ways, mut steps): (Vec<_>, Vec<_>) = joints.into_iter().partition(|joint| joint.starts);
        let is_cut = parts.partition.len() > 1;
        if self.start.situation.is_some() {
            let starting = &self.start.origins;
            if !is_cut {
                let first = steps
                    .iter_mut()
                    .flat_map(|step| step.parts.values_mut().flatten())
                    .filter(|it| it.source == 0);
                first.for_each(|own| {
                    own.share.add_origins(starting.iter().map(|&origin| (Time::new(), origin)))
                });
            }
            // After a step that takes all links of the start again, it does not show where the step came from.
            let restarts = |step: &Joint| {
                let taken = HashSet::<_>::from_iter(step.moves().flat_map(|(_, own)| own.share.links()));
                step.has_outputs() && starting.iter().all(|origin| taken.contains(origin))
            };
            let may_restart = self.marks_first_answer(parts.partition) && steps.iter().any(restarts);
            let are_distinct = !may_restart && have_distinct_outputs(steps.iter());
            return Ok((steps, are_distinct));
        }
        let mut space = Space::new(&self.features, &Scope::all(), &self.conditions, limits)?;
        let (late, mut valid_ways, mut first_steps) =
            (Time::from_iter(is_cut.then_some(i64::MAX)), Vec::new(), Vec::new());
        for way in ways {
            valid_ways.extend(way.in_valid_products(&mut space)?);
        }
        for way in valid_ways.iter().filter(|_| self.start.is_determined) {
            let Some(silent) = way.with_all(|_, own| !own.has_outputs()) else { continue };
            for step in &steps {
                let first = silent.followed_by(step, &late);
                parts.spend(first.as_ref().map_or(1, |first| first.moves().count()))?;
                first_steps.extend(first);
            }
        }
        let are_distinct =
            !is_cut || have_distinct_outputs(valid_ways.iter().chain(&first_steps).chain(&steps));
        if self.start.is_determined {
            first_steps.extend(valid_ways.iter().flat_map(|way| way.first_outputs(&self.outputs)));
        } else {
            first_steps = valid_ways;
        }
        first_steps.append(&mut steps);
        Ok((first_steps, are_distinct))
    }

    /// Whether the phase must tell that a step came from the initial situation. In a chart of one part, its share does.
    fn marks_first_answer(&self, partition: &Partition) -> bool {
        self.start.situation.is_some() && !self.start.origins.is_empty() && partition.len() > TRUNK + 1
    }

    fn writer<'a>(&'a self, layout: &'a Layout, partition: &Partition) -> Writer<'a> {
        Writer { layout, outputs: &self.outputs, marks_first_answer: self.marks_first_answer(partition) }
    }

    fn commands_of(
        &self,
        joints: &[Joint],
        layout: &Layout,
        nesting: &Nesting,
        partition: &Partition,
    ) -> Commands {
        let events = self.writer(layout, partition).events(joints);
        let initial = if self.start.situation.is_some() { Phase::Resting } else { Phase::Unstarted };
        let mut active = layout.active_vertices(self.machine.chart.vertices.len());
        let is_final = Term::any([
            Phase::Resting.holds().and(nesting.has_ended(&|vertex| active[vertex.index()].clone())),
            Phase::Unstarted.holds().and(Term::guard(self.start.ended_when.clone())),
        ]);
        active[VertexId::ROOT.index()] = Phase::Unstarted.holds();
        Commands {
            observed: Some(active),
            is_ordered: true,
            ..Commands::new(layout.slots(nesting, partition, initial), events, is_final)
        }
    }
}

/// Splits the `joints`, so that in each all steps have outputs or none has.
fn with_and_without_outputs(joints: Vec<Joint>) -> Result<Vec<Joint>> {
    let mut split = Vec::new();
    for joint in united(joints) {
        split.extend(joint.with_all(|_, own| !own.has_outputs()));
        split.extend(joint.with_some(|_, own| own.has_outputs())?);
    }
    Ok(split)
}
