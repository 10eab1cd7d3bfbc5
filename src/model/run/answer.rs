//! A run as JSON, which is always whole, and as a table for people, in which a long one is folded.

use std::fmt;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Run, RunStep};
use crate::model::Binding;
use crate::model::valuation::INACTIVE;
use crate::text::{counted, grouped, listed};
use crate::{Location, Setting};

/// A run with more steps than this is folded.
const STEPS_SHOWN: usize = 24;
/// A folded run keeps this many steps at its start, at the start of its loop, and at its end.
const FIRST_STEPS: usize = 6;
const FIRST_STEPS_OF_A_LOOP: usize = 3;
const LAST_STEPS: usize = 10;
/// It also keeps its visible steps, if they are no more than this.
const FEW_VISIBLE_STEPS: usize = 12;
/// To fold fewer steps than this would save no room.
const SHORTEST_FOLD: usize = 3;
const CHANGES_SHOWN: usize = 8;
const LINES_SHOWN: usize = 4;
/// A cell that is wider than this does not widen its column.
const WIDEST_CELL: usize = 44;

/// Its keys are meant to be merged into those of an answer: `initial`, `steps` and perhaps `loop`.
impl Serialize for Run {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        self.serialize_entries(&mut map)?;
        map.end()
    }
}

impl Serialize for RunStep {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("action", &self.action)?;
        map.serialize_entry("hidden", &self.is_hidden())?;
        if self.is_partly_hidden() {
            map.serialize_entry("observed", &self.observed)?;
        }
        map.serialize_entry("sources", &self.sources)?;
        map.serialize_entry("changes", &values_by_name(&self.changes))?;
        map.end()
    }
}

/// Numbers, Booleans and queues of them are spelt as in JSON already.
fn values_by_name(parts: &[Binding]) -> Value {
    let value = |part: &Binding| match serde_json::from_str(&part.value) {
        Ok(value @ (Value::Bool(_) | Value::Number(_) | Value::Array(_))) if part.is_variable => value,
        _ => part.value.as_str().into(),
    };
    Value::Object(parts.iter().map(|part| (part.name.clone(), value(part))).collect())
}

impl RunStep {
    fn is_partly_hidden(&self) -> bool {
        !self.is_hidden() && self.observed != self.action
    }

    /// Its action, and what is hidden of it.
    pub(crate) fn name(&self) -> String {
        if self.is_partly_hidden() {
            format!("{} (seen as {})", self.action, self.observed)
        } else if self.observed != self.action {
            format!("{} (hidden)", self.action)
        } else {
            self.action.to_string()
        }
    }
}

/// What one line of the table shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Row {
    /// The step with this index. People count from 1.
    Step(usize),
    /// These steps are left out.
    Fold(Range<usize>),
}

impl Run {
    /// Adds its keys to those of an answer.
    pub(crate) fn serialize_entries<M: SerializeMap>(&self, map: &mut M) -> Result<(), M::Error> {
        map.serialize_entry("initial", &values_by_name(&self.start))?;
        map.serialize_entry("steps", &self.steps)?;
        self.loop_start.map_or(Ok(()), |index| map.serialize_entry("loop", &index))
    }

    /// All steps, each on its own or in a fold.
    pub(crate) fn rows(&self) -> Vec<Row> {
        let count = self.steps.len();
        let keeps_visible = self.steps.iter().filter(|step| !step.is_hidden()).count() <= FEW_VISIBLE_STEPS;
        let is_kept = |at: usize| {
            self.is_unfolded
                || count <= STEPS_SHOWN
                || at < FIRST_STEPS
                || at + LAST_STEPS >= count
                || self.loop_start.is_some_and(|first| (first..first + FIRST_STEPS_OF_A_LOOP).contains(&at))
                || keeps_visible && !self.steps[at].is_hidden()
        };
        let (mut rows, mut first) = (Vec::new(), 0);
        for alike in Vec::from_iter((0..count).map(is_kept)).chunk_by(|a, b| a == b) {
            let steps = first..first + alike.len();
            first = steps.end;
            if alike[0] || steps.len() < SHORTEST_FOLD {
                rows.extend(steps.map(Row::Step));
            } else {
                rows.push(Row::Fold(steps));
            }
        }
        rows
    }

    /// What these steps change when they are taken together.
    pub(crate) fn net_changes(&self, steps: Range<usize>) -> Vec<Binding> {
        let values_after = |count: usize| -> HashMap<&str, &Binding> {
            let changes = self.steps[..count].iter().flat_map(|step| &step.changes);
            self.start.iter().chain(changes).map(|part| (&*part.name, part)).collect()
        };
        let (before, after) = (values_after(steps.start), values_after(steps.end));
        let names = self.start.iter().map(|part| &*part.name);
        names.filter(|name| before[name] != after[name]).map(|name| after[name].clone()).collect()
    }

    /// The first values of the parts that some step changes.
    fn start_of_changed_parts(&self) -> Vec<Binding> {
        let changed: HashSet<_> =
            self.steps.iter().flat_map(|step| &step.changes).map(|it| &it.name).collect();
        self.start.iter().filter(|part| changed.contains(&part.name)).cloned().collect()
    }

    /// The folder that the files of all steps are in, with its last separator. The table leaves it out.
    fn shared_folder(&self) -> &str {
        let mut files = self.steps.iter().flat_map(|step| &step.sources).map(|line| line.location.file());
        let mut folder = folder_of(files.next().unwrap_or_default());
        for file in files {
            while !file.starts_with(folder) {
                folder = folder_of(&folder[..folder.len() - 1]);
            }
        }
        folder
    }

    fn list(&self, items: impl Iterator<Item = impl ToString>, shown: usize) -> String {
        listed(items, if self.is_unfolded { usize::MAX } else { shown })
    }

    /// That a region has ended goes without saying, as its state was left.
    fn list_changes(&self, changes: &[Binding]) -> String {
        self.list(changes.iter().filter(|part| part.value != INACTIVE), CHANGES_SHOWN)
    }

    /// The number, the action, the changes and the lines of a row.
    fn cells(&self, row: &Row, folder: &str) -> [String; 4] {
        match row {
            &Row::Step(at) => {
                let step = &self.steps[at];
                let place = |location: &Location| location.to_string()[folder.len()..].to_owned();
                let lines = self.list(step.sources.iter().map(|line| place(&line.location)), LINES_SHOWN);
                [(at + 1).to_string(), step.name(), self.list_changes(&step.changes), lines]
            }
            Row::Fold(steps) => {
                let summary = match self.steps[steps.clone()].iter().filter(|step| step.is_hidden()).count() {
                    0 => counted(steps.len(), "step"),
                    hidden if hidden == steps.len() => counted(hidden, "hidden step"),
                    hidden => format!("{}, {} hidden", counted(steps.len(), "step"), grouped(hidden)),
                };
                let changes = self.list_changes(&self.net_changes(steps.clone()));
                ["...".into(), summary, changes, format!("({} shows them)", Setting::AllSteps)]
            }
        }
    }
}

fn folder_of(file: &str) -> &str {
    &file[..file.rfind(['/', '\\']).map_or(0, |separator| separator + 1)]
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, folder) = (self.rows(), self.shared_folder());
        let table = Vec::from_iter(rows.iter().map(|row| self.cells(row, folder)));
        let start = [
            String::new(),
            "(start)".into(),
            self.list_changes(&self.start_of_changed_parts()),
            String::new(),
        ];
        let start = Some(start).filter(|cells| !cells[2].is_empty());
        let widths = [0, 1, 2].map(|column| {
            let widths = start.iter().chain(&table).map(|cells| cells[column].chars().count());
            widths.filter(|&width| width <= WIDEST_CELL).max().unwrap_or(0)
        });
        let line = |[number, action, changes, lines]: &[String; 4]| {
            let [numbers, actions, changed] = widths;
            let gap = if changed == 0 && changes.is_empty() { "" } else { "  " };
            format!("{number:>numbers$}  {action:actions$}  {changes:changed$}{gap}{lines}")
                .trim_end()
                .to_owned()
        };
        let mut lines = Vec::from_iter(start.iter().map(line));
        for (row, cells) in rows.iter().zip(&table) {
            if self.loop_start.is_some_and(|first| *row == Row::Step(first)) {
                lines.push("and then, again and again:".into());
            }
            lines.push(line(cells));
        }
        f.write_str(&lines.join("\n"))
    }
}
