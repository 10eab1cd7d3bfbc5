//! The faults of a chart. A fault edits the arrows that were made from its link.

use super::description::Behaviour;
use super::machine::{Arrow, Machine};
use super::state::State;
use super::{Link, Reach, VertexId, VertexKind};
use crate::features::Expr;
use crate::model::fault::{Change, Changes, Fault, FaultyCommands, Mutations};
use crate::model::{Action, ActionKind, OriginId};

/// States are numbered as vertices, and outputs by their positions among the chart's.
pub(super) struct ChartMutations<'a> {
    pub behaviour: &'a Behaviour,
}

impl Mutations for ChartMutations<'_> {
    fn changes(&self, origin: OriginId) -> Changes {
        let Behaviour { machine, outputs, start, .. } = self.behaviour;
        // Starting is no step, so the links by which the machine can start have no faults.
        if start.possible_origins.contains(&origin) {
            return Changes::default();
        }
        let (chart, link) = (&machine.chart, &machine.chart.links[origin.index()]);
        let mut listed = Vec::new();
        if link.label.guard.possible != Expr::True {
            listed.push(Change::Unguarded);
        }
        for (nth, right) in link.outputs().enumerate() {
            let others = (0..outputs.len()).filter(|&other| outputs[other] != *right);
            listed.extend(others.map(|other| Change::Output { nth: nth as u32, other: other as u32 }));
        }
        listed.push(Change::Missing);
        // A state in a parallel region belongs to another component.
        let is_parallel = |state| {
            let mut regions = chart.regions_around(state);
            regions.any(|own| {
                chart.regions_around(link.target).any(|other| own.owner == other.owner && own != other)
            })
        };
        for state in chart.vertices().filter(|&state| state != link.target && !is_parallel(state)) {
            if matches!(chart[state].kind, VertexKind::State | VertexKind::Final) {
                listed.push(Change::Target(state.0));
            }
        }
        Changes { listed, ..Changes::default() }
    }

    fn name_of_part(&self, fault: Fault) -> String {
        match fault.change {
            Change::Target(state) => self.behaviour.machine.chart[VertexId(state)].key.clone(),
            Change::Output { other, .. } => self.behaviour.outputs[other as usize].clone(),
            _ => String::new(),
        }
    }

    /// A step whose guards contradict each other may have been left out, and dropping one brings it back.
    fn waiting(&self, state: &[u64]) -> Vec<OriginId> {
        let (chart, state) = (&self.behaviour.machine.chart, State::from_words(state));
        let can_be_left = |vertex| {
            chart[vertex].kind != VertexKind::State
                || state.as_ref().is_none_or(|state| state.situation.active.contains(&vertex))
        };
        let is_waiting = |link: &Link| link.label.guard.possible != Expr::True && can_be_left(link.source);
        (0..chart.links.len()).filter(|&at| is_waiting(&chart.links[at])).map(OriginId::new).collect()
    }

    fn as_commands(&self) -> Option<&dyn FaultyCommands> {
        Some(self.behaviour)
    }
}

impl Link {
    /// The outputs of its effect, and then its trigger if that is an output.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &String> {
        let is_output = |trigger: &&String| Action::new(trigger).kind() == ActionKind::Output;
        self.label.effect.outputs.iter().chain(self.label.triggers.iter().find(is_output))
    }
}

impl Machine {
    /// What `work` makes of the machine with `fault`. Afterwards the machine is as it was.
    pub(super) fn with_fault<T>(
        &mut self,
        fault: Fault,
        outputs: &[String],
        work: impl FnOnce(&Self) -> T,
    ) -> T {
        let is_changed = |arrow: &Arrow| arrow.origin == Some(fault.origin);
        let Some(source) = self.chart.vertices().find(|&it| self.role(it).outgoing.iter().any(is_changed))
        else {
            return work(self);
        };
        let arrows = self.role(source).outgoing.iter().cloned();
        let changed = arrows
            .filter_map(
                |arrow| if is_changed(&arrow) { arrow.changed(fault.change, outputs) } else { Some(arrow) },
            )
            .collect();
        let right = self.replace_outgoing(source, changed);
        let result = work(self);
        self.replace_outgoing(source, right);
        result
    }
}

impl Arrow {
    fn changed(mut self, change: Change, outputs: &[String]) -> Option<Self> {
        match change {
            Change::Missing => return None,
            Change::Target(state) => (self.target, self.reach) = (VertexId(state), Reach::External),
            Change::Output { nth, other } => {
                let other = &outputs[other as usize];
                match self.effect.outputs.get_mut(nth as usize) {
                    Some(output) => output.clone_from(other),
                    None if self.action.kind() == ActionKind::Output => self.action = Action::new(other),
                    None => {}
                }
            }
            Change::Unguarded => {
                self.guard.possible = Expr::True;
                if self.guard.text.is_none() {
                    self.guard.certain = Expr::True;
                }
            }
            _ => {}
        }
        Some(self)
    }
}
