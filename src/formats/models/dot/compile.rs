//! From a drawing to a model.
//!
//! A transition with an output becomes two steps, the input and then the reply. Both have the same
//! origin, so it counts as one written transition.

use hashbrown::HashMap;

use super::drawing::{Arrow, Drawing, HOW_TO_MARK_START};
use super::features::{self, MayTransitions};
use super::kind::{Kind, StateOutputs};
use super::labels::{FEATURED_FSM, FTS4VMC, Form, Step};
use super::text::{decoded, on_one_line, unescaped};
use crate::distinct::Distinct;
use crate::features::Expr;
use crate::formats::syntax::Options;
use crate::model::outline::{Outline, Written};
use crate::model::{Action, ActionId, ActionKind, GuardId, Model, ModelBuilder, OriginId, StateId};
use crate::text::normalise;
use crate::{Error, Location, Result};

pub(super) fn compile(
    drawing: &Drawing,
    kind: Kind,
    mut builder: ModelBuilder,
    options: &Options,
) -> Result<Model> {
    let may = MayTransitions::new(drawing, &mut builder.warnings);
    let (state_names, state_guards, written) = Default::default();
    let mut compiler = Compiler { drawing, kind, builder, may, state_names, state_guards, written };
    compiler.states()?;
    compiler.start(options)?;
    compiler.transitions(options)?;
    compiler.finish(options)
}

/// A [`Step`] in the terms of the model.
struct Parsed {
    action: String,
    action_id: ActionId,
    guard: Expr,
    guard_id: GuardId,
    output: Option<String>,
}

struct Compiler<'a> {
    drawing: &'a Drawing<'a>,
    kind: Kind,
    /// Its first states are those of the drawing, in order. In the later ones, an output is due.
    builder: ModelBuilder,
    may: MayTransitions,
    state_names: Distinct,
    /// For each state, the products that have it.
    state_guards: Vec<Expr>,
    /// If the automaton has outputs: its transitions as written.
    written: Vec<(Location, Written)>,
}

impl Compiler<'_> {
    fn states(&mut self) -> Result<()> {
        for state in &self.drawing.states {
            let id = self.add_state(state.name.to_string());
            let here = self.drawing.at(state.line);
            let warnings = &mut self.builder.warnings;
            self.state_guards.push(match &state.guard {
                Some(guard) => FEATURED_FSM.parse_at(guard, &here, warnings)?,
                None => Expr::True,
            });
            let final_when = match state.attributes.value("final") {
                _ if !state.is_accepting() || self.kind.state_outputs == StateOutputs::Acceptance => continue,
                _ if state.attributes.is_false("final") || state.attributes.is_true("final") => Expr::True,
                condition => FTS4VMC.parse_at(&unescaped(condition, &[]), &here, warnings)?,
            };
            // The feature model is made from the builder's guards.
            self.builder.guard(final_when.clone());
            self.builder.mark_final(id, final_when);
        }
        Ok(())
    }

    fn add_state(&mut self, name: String) -> StateId {
        let name = self.state_names.name(normalise(&name).into());
        self.builder.state(&name)
    }

    /// A Moore machine begins with the output of its initial state.
    fn start(&mut self, options: &Options) -> Result<()> {
        match self.drawing.start()? {
            Some(state) => self.builder.initial = StateId::new(state),
            None => {
                let given = options.start_as_given(&mut self.builder, HOW_TO_MARK_START);
                given.map_err(|error| error.at(self.drawing.at(1)))?;
            }
        }
        let initial = self.builder.initial.index();
        if let Some(output) = self.output_on_entering(initial) {
            self.builder.initial = self.state_before(&output, initial);
            self.add_output(self.builder.initial, &output, initial, None);
        }
        Ok(())
    }

    fn transitions(&mut self, options: &Options) -> Result<()> {
        let (drawing, mut labels) = (self.drawing, HashMap::new());
        for (at, arrow) in drawing.arrows.iter().enumerate() {
            options.limits.tick(at)?;
            let placed = |error: Error| error.at(drawing.at(arrow.line));
            let label = (&arrow.label, arrow.is_html);
            if !labels.contains_key(&label) {
                let steps = self.kind.labels.steps(arrow).map_err(placed)?;
                let parsed = steps.into_iter().map(|step| self.parse(step, arrow.line));
                labels.insert(label, parsed.collect::<Result<Vec<_>>>()?);
            }
            for step in &labels[&label] {
                self.transition(arrow, step).map_err(placed)?;
            }
        }
        Ok(())
    }

    fn parse(&mut self, step: Step, line: usize) -> Result<Parsed> {
        let guard = match &step.guard {
            Some(guard) => self.kind.labels.dialect().parse_at(
                guard,
                &self.drawing.at(line),
                &mut self.builder.warnings,
            )?,
            None => Expr::True,
        };
        let is_marked = Action::new(&step.action).kind() == ActionKind::Input;
        let output = match self.kind.labels {
            // A label such as `coin? / tea!` already has its direction marks.
            Form::Mealy { .. } if is_marked && Action::new(&step.output).kind() == ActionKind::Output => {
                Some(step.output)
            }
            _ => as_output(&step.output),
        };
        let needs_mark = self.kind.has_outputs() && !is_marked && step.action != "tau";
        let action = if needs_mark { step.action + "?" } else { step.action };
        let (action_id, guard_id) = (self.builder.action(&action), self.builder.guard(guard.clone()));
        Ok(Parsed { action, action_id, guard, guard_id, output })
    }

    fn transition(&mut self, arrow: &Arrow, step: &Parsed) -> Result<()> {
        let may = self.may.condition(self.drawing, arrow, step.action.trim_end_matches('?'))?;
        let presence = Expr::all([arrow.source, arrow.target].map(|end| self.state_guards[end].clone()));
        let guard = if may == Expr::True && presence == Expr::True {
            step.guard_id
        } else {
            self.builder.guard(Expr::all([presence.clone(), step.guard.clone(), may.clone()]))
        };
        let (source, target) = (StateId::new(arrow.source), StateId::new(arrow.target));
        if !self.kind.has_outputs() {
            self.builder.push(source, step.action_id, target, guard, arrow.line);
            return Ok(());
        }

        let origin = Some(OriginId::new(self.written.len()));
        let output = step.output.clone().or_else(|| self.output_on_entering(arrow.target));
        let next = output.as_ref().map_or(target, |output| self.state_before(output, arrow.target));
        let input = self.builder.label_from(origin, step.action_id, guard);
        self.builder.push_labelled(source, input, next, 0);
        let mut label = step.action.clone();
        if let Some(output) = output {
            self.add_output(next, &output, arrow.target, origin);
            label = format!("{label} / {output}");
        }
        let [source, target] = [arrow.source, arrow.target].map(|end| &self.drawing.states[end].name);
        let written =
            Written { guard: step.guard.clone() & may, presence, ..Written::new(source, &label, target) };
        self.written.push((self.drawing.at(arrow.line), written));
        Ok(())
    }

    fn output_on_entering(&self, state: usize) -> Option<String> {
        as_output(&decoded(&on_one_line(self.kind.output_of(&self.drawing.states[state]))))
    }

    /// A new state, in which `output` is due before the automaton rests in `target`.
    fn state_before(&mut self, output: &str, target: usize) -> StateId {
        self.add_state(format!("{} (before {output})", self.drawing.states[target].name))
    }

    fn add_output(&mut self, source: StateId, output: &str, target: usize, origin: Option<OriginId>) {
        let output = self.builder.action(output);
        let label = self.builder.label_from(origin, output, GuardId::TRUE);
        self.builder.push_labelled(source, label, StateId::new(target), 0);
    }

    fn finish(mut self, options: &Options) -> Result<Model> {
        if options.features.is_none() {
            features::declare(self.drawing, &self.may, &mut self.builder)?;
        }
        if self.kind.has_outputs() {
            self.builder.written_with_outputs(Outline::new(self.drawing.states.len(), self.written));
        }
        options.build(self.builder)
    }
}

/// The action for an output. AutomataLib writes nothing, or the empty word `ε`, where there is none.
fn as_output(output: &str) -> Option<String> {
    (!["", "ε", "tau"].contains(&output)).then(|| format!("{output}!"))
}
