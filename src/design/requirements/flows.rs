//! The activity that a use case's flows describe.

use hashbrown::HashMap;

use crate::design::Guard;
use crate::design::activity::{Activity, Kind, Marks, START};
use crate::design::usecase::{Flow, FlowEnd, Place, Step, UseCase};
use crate::limits::{MAX_DEPTH, too_deep};
use crate::text::listed;
use crate::{Error, Limit, Location, Result};

/// The label of the place after the main flow's last step.
pub(super) const LAST: &str = "";

struct Drawing<'a> {
    activity: Activity,
    /// The flows that start at each step.
    starting: HashMap<&'a str, Vec<&'a Flow>>,
    /// Where the steps that are in sight begin: those of the flows being drawn, or else any copy.
    entries: HashMap<&'a str, usize>,
    jumps: Vec<(usize, &'a str)>,
}

pub(super) fn draw(case: &UseCase) -> Result<Activity> {
    let mut activity = Activity::new(&case.heading.location);
    if case.main.is_empty() && case.flows.is_empty() {
        return Ok(activity);
    }
    check_labels(case)?;
    let end = activity.add(Kind::End, "", &case.heading.location);
    let mut drawing =
        Drawing { activity, starting: HashMap::new(), entries: HashMap::new(), jumps: Vec::new() };
    for flow in &case.flows {
        for label in flow.at.iter() {
            drawing.starting.entry(label).or_default().push(flow);
        }
    }
    let last = drawing.steps(START, &case.main, 0)?;
    let last = drawing.detours(last, LAST, 0)?;
    drawing.activity.link(last, end);
    if let Some(step) = case.steps().find(|step| !drawing.entries.contains_key(&*step.label)) {
        return Err(Error::input("this step's flow starts at none of the steps that can be reached")
            .with_help("let it start at a step of the main flow")
            .at(step.location.clone()));
    }
    for (source, label) in drawing.jumps {
        drawing.activity.link(source, drawing.entries[label]);
    }
    Ok(drawing.activity)
}

fn check_labels(case: &UseCase) -> Result<()> {
    let mut labels = hashbrown::HashSet::new();
    if let Some(step) = case.steps().find(|step| !labels.insert(&*step.label)) {
        let message = format!("there is a step {} already", step.label);
        return Err(Error::input(message)
            .with_help("give each step its own number")
            .at(step.location.clone()));
    }
    for flow in &case.flows {
        let resumed = if let FlowEnd::Resume(label, here) = &flow.end { Some((label, here)) } else { None };
        let starts = flow.at.iter().filter(|label| *label != LAST).map(|label| (label, &flow.location));
        if let Some((label, here)) = starts.chain(resumed).find(|(label, _)| !labels.contains(label.as_str()))
        {
            let steps = listed(case.steps().map(|step| &step.label), 20);
            let help =
                if steps.is_empty() { "add a `Main flow:`".into() } else { format!("its steps are {steps}") };
            let message = format!("`{}` has no step {label}", case.heading.name);
            return Err(Error::input(message).with_help(help).at(here.clone()));
        }
    }
    Ok(())
}

impl<'a> Drawing<'a> {
    fn junction(&mut self, here: &Location) -> usize {
        self.activity.add(Kind::Junction, "", here)
    }

    fn flows(&self, label: &str, place: Place) -> Vec<&'a Flow> {
        self.starting.get(label).into_iter().flatten().copied().filter(|flow| flow.place == place).collect()
    }

    /// Draws `steps` after the node `last`, and returns the node that follows them.
    fn steps(&mut self, mut last: usize, steps: &'a [Step], depth: usize) -> Result<usize> {
        for step in steps {
            if depth > MAX_DEPTH {
                return Err(too_deep().at(step.location.clone()));
            }
            Limit::RequirementSize.check(self.activity.nodes.len())?;
            let entry = self.junction(&step.location);
            self.activity.link(last, entry);
            self.entries.insert(&step.label, entry);
            last = self.detours(entry, &step.label, depth)?;
            if step.marks.when.is_none() && !self.starting.contains_key(&*step.label) {
                last = self.action(last, step);
                continue;
            }
            let exit = self.junction(&step.location);
            // A product that lacks the step lacks its flows too.
            if let Some(when) = &step.marks.when {
                let gate = self.activity.append(last, Kind::Variation);
                last = self.junction(&step.location);
                self.activity.link(gate, last).guard = Guard::exact(when.clone());
                self.activity.link(gate, exit).guard = Guard::exact(!when.clone());
            }
            last = self.branch(
                last,
                &self.flows(&step.label, Place::Instead),
                exit,
                &format!("step {}", step.label),
                depth,
            )?;
            last = self.action(last, step);
            last = self.branch(
                last,
                &self.flows(&step.label, Place::After),
                exit,
                &format!("after step {}", step.label),
                depth,
            )?;
            self.activity.link(last, exit);
            last = exit;
        }
        Ok(last)
    }

    /// The flows that may be put in before a step, each independently of the others.
    fn detours(&mut self, mut last: usize, label: &str, depth: usize) -> Result<usize> {
        for flow in self.flows(label, Place::Before) {
            let exit = self.junction(&flow.location);
            let name = if label == LAST { "at the end".into() } else { format!("before step {label}") };
            last = self.branch(last, &[flow], exit, &name, depth)?;
            self.activity.link(last, exit);
            last = exit;
        }
        Ok(last)
    }

    fn action(&mut self, mut last: usize, step: &Step) -> usize {
        let add = |activity: &mut Activity, text: &str| {
            let node = activity.add(Kind::Action, text, &step.location);
            activity.nodes[node].marks = Marks { when: None, ..step.marks.clone() };
            node
        };
        let mut variants = Vec::new();
        for (when, words) in &step.variants {
            let text = [step.text.as_str(), words.trim_end_matches('.')].join(": ");
            let gate = self.activity.append(last, Kind::Variation);
            let node = add(&mut self.activity, text.trim_matches([':', ' ']));
            last = self.junction(&step.location);
            self.activity.link(gate, node).guard = Guard::exact(when.clone());
            self.activity.link(gate, last).guard = Guard::exact(!when.clone());
            variants.push(node);
        }
        let plain = add(&mut self.activity, &step.text);
        self.activity.link(last, plain);
        if variants.is_empty() {
            return plain;
        }
        let exit = self.activity.append(plain, Kind::Junction);
        for node in variants {
            self.activity.link(node, exit);
        }
        exit
    }

    /// A decision after `last` between going on and `flows`. Returns the node that goes on.
    fn branch(
        &mut self,
        last: usize,
        flows: &[&'a Flow],
        rejoin: usize,
        name: &str,
        depth: usize,
    ) -> Result<usize> {
        if flows.is_empty() {
            return Ok(last);
        }
        let decision = self.activity.append(last, Kind::Junction);
        self.activity.nodes[decision].name = name.into();
        let on = self.junction(&self.activity.nodes[decision].location.clone());
        self.activity.link(decision, on).guard = Guard::otherwise(flows.iter().map(|flow| &flow.guard));
        for flow in flows {
            Limit::RequirementSize.check(self.activity.nodes.len())?;
            let first = self.junction(&flow.location);
            let edge = self.activity.link(decision, first);
            (edge.label, edge.guard, edge.marks) =
                (flow.condition.clone(), flow.guard.clone(), flow.marks.clone());
            let earlier = self.jumps.len();
            let last = self.steps(first, &flow.steps, depth + 1)?;
            match &flow.end {
                FlowEnd::Rejoin => _ = self.activity.link(last, rejoin),
                FlowEnd::Resume(label, _) => self.jumps.push((last, label)),
                FlowEnd::Success => _ = self.activity.append(last, Kind::End),
                FlowEnd::Failure => _ = self.activity.append(last, Kind::Failure),
            }
            // A flow that starts at several steps is drawn for each, and jumps within its own copy.
            for (source, label) in self
                .jumps
                .extract_if(earlier.., |(_, label)| flow.steps.iter().any(|step| step.label == *label))
            {
                self.activity.link(source, self.entries[label]);
            }
        }
        Ok(on)
    }
}
