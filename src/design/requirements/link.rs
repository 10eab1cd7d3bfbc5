//! Inclusion and extension, which NDT left as future work: the other flow is copied in.

use hashbrown::{HashMap, HashSet};

use super::flows::{self, LAST};
use super::{Draft, Requirement};
use crate::design::Guard;
use crate::design::activity::{Activity, Kind, Marks, Node, START};
use crate::design::usecase::{Extension, Flow, FlowEnd, Heading, Place, Step, UseCase, inclusion_cycle};
use crate::features::Expr;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::text::{listed, nearest};
use crate::{Error, Limit, Limits, Location, Result, Setting, Warning};

/// A node with its edge takes as much memory as so many states of a search.
const STATES_PER_NODE: usize = 30;

/// The requirements that a name or an id may mean.
struct Names {
    headings: Vec<Heading>,
    by_name: HashMap<String, Vec<usize>>,
    /// How many unknown names have been warned of.
    unknown: usize,
}

impl Names {
    fn new(headings: Vec<Heading>) -> Result<Self> {
        let (mut by_name, mut ids) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (at, heading) in headings.iter().enumerate() {
            if let Some(first) = heading.id.as_ref().and_then(|id| ids.insert(id, &heading.location)) {
                let message = format!("the id `{}` is used at {first} already", heading.key());
                return Err(Error::input(message)
                    .with_help("give each its own")
                    .at(heading.location.clone()));
            }
            let both = heading.id.as_ref().map(|id| format!("{id} {}", heading.name));
            for name in [Some(heading.name.clone()), heading.id.clone(), heading.qualified_name.clone(), both]
                .into_iter()
                .flatten()
            {
                let found = by_name.entry(name.to_lowercase()).or_default();
                if found.last() != Some(&at) {
                    found.push(at);
                }
            }
        }
        drop(ids);
        Ok(Self { headings, by_name, unknown: 0 })
    }

    /// The requirement that `name` means in the one numbered `from`: the nearest, if several fit.
    fn find(&self, name: &str, from: usize, here: &Location) -> Result<Option<usize>> {
        let Some(found) = self.by_name.get(&name.to_lowercase()) else { return Ok(None) };
        let own = &self.headings[from];
        let nearness = |at: &usize| {
            (
                self.headings[*at].location.file() == own.location.file(),
                self.headings[*at].package == own.package,
            )
        };
        let best = found.iter().map(nearness).max();
        match found.iter().filter(|at| Some(nearness(at)) == best).collect::<Vec<_>>()[..] {
            [&only] => Ok(Some(only)),
            ref several => {
                let places = listed(several.iter().map(|&&at| &self.headings[at].location), 4);
                Err(Error::input(format!("`{name}` may mean the requirements at {places}"))
                    .with_help("give the one that is meant an id, and use that")
                    .at(here.clone()))
            }
        }
    }

    fn unknown(&mut self, name: &str, outcome: &str, here: &Location) -> Warning {
        // A search for each of many unknown names among many requirements would be quadratic.
        self.unknown += 1;
        let names = self.headings.iter().map(|heading| &*heading.name);
        let near = if self.unknown <= 20 { nearest(name, names) } else { None };
        let hint = near.map_or("check the name, or give the folder that has both".into(), |near| {
            format!("did you mean `{near}`?")
        });
        Warning::new(format!("there is no requirement `{name}`, so {outcome}; {hint}")).at(here.clone())
    }
}

/// The flow by which `extension`, a claim of the use case `heading`, enters `base`.
fn extending(extension: &Extension, heading: &Heading, base: &UseCase) -> Flow {
    let (place, at) = match extension.at.clone() {
        None => (Place::Before, LAST.into()),
        // Extensions at one place are independent of each other, as the flows before a step are.
        Some((Place::After, label)) if base.main.iter().any(|step| step.label == label) => {
            let next = base.main.iter().skip_while(|step| step.label != label).nth(1);
            (Place::Before, next.map_or(LAST, |step| &step.label).into())
        }
        Some(place) => place,
    };
    let mut marks = extension.marks.clone();
    marks.narrow(heading.scope.clone());
    let condition =
        Some(extension.condition.clone()).filter(|text| !text.is_empty()).unwrap_or(heading.name.clone());
    let step = Step {
        label: format!("+{}", base.flows.len()),
        text: String::new(),
        marks: Marks { include: Some(heading.key().into()), ..Marks::default() },
        variants: Vec::new(),
        location: extension.location.clone(),
    };
    let (guard, location) = (Guard::of_text(&condition), extension.location.clone());
    Flow { condition, guard, marks, at: vec![at], place, steps: vec![step], end: FlowEnd::Rejoin, location }
}

/// Links `drafts`, and returns those that are `wanted`. Only these, and what they include, get warnings.
pub(super) fn link(
    mut drafts: Vec<Draft>,
    wanted: impl Fn(usize) -> bool,
    warnings: &mut Vec<Warning>,
    limits: &Limits,
) -> Result<Vec<Requirement>> {
    let mut names = Names::new(drafts.iter().map(|draft| draft.heading().clone()).collect())?;
    for at in 0..drafts.len() {
        let Draft::Written(case) = &mut drafts[at] else { continue };
        for extension in std::mem::take(&mut case.extends) {
            let here = &extension.location;
            match names.find(&extension.base, at, here)?.map(|base| &mut drafts[base]) {
                Some(Draft::Written(base)) if base.main.is_empty() => {}
                Some(Draft::Written(base)) => {
                    base.flows.push(extending(&extension, &names.headings[at], base))
                }
                Some(Draft::Drawn(..)) => {
                    return Err(Error::input(format!(
                        "`{}` is a diagram, and has no numbered steps to extend",
                        extension.base
                    ))
                    .with_help(format!(
                        "draw a branch in it with a step `{{include {}}}`",
                        names.headings[at].key()
                    ))
                    .at(here.clone()));
                }
                None if wanted(at) => {
                    warnings.push(names.unknown(&extension.base, "nothing is extended", here))
                }
                None => {}
            }
        }
    }
    let count = drafts.len();
    let mut linker = Linker {
        names,
        drafts: drafts.into_iter().map(Some).collect(),
        done: vec![None; count],
        open: Vec::new(),
        warnings,
        nodes: 0,
        limits,
    };
    (0..count).filter(|&at| wanted(at)).try_for_each(|at| linker.finish(at))?;
    Ok(linker.done.into_iter().enumerate().filter_map(|(at, done)| done.filter(|_| wanted(at))).collect())
}

struct Linker<'a> {
    names: Names,
    drafts: Vec<Option<Draft>>,
    done: Vec<Option<Requirement>>,
    /// The requirements that wait for one that they include, each with whether it may do without.
    open: Vec<(usize, bool)>,
    warnings: &'a mut Vec<Warning>,
    nodes: usize,
    limits: &'a Limits,
}

impl Linker<'_> {
    fn finish(&mut self, at: usize) -> Result<()> {
        let (heading, mut activity, listed, main) = match self.drafts[at].take() {
            None => return Ok(()),
            Some(Draft::Drawn(heading, activity)) => (heading, activity, Vec::new(), None),
            Some(Draft::Written(case)) => {
                let activity = flows::draw(&case).map_err(|error| error.at(case.heading.location.clone()))?;
                let main: HashSet<_> = case.main.into_iter().map(|step| step.location).collect();
                (case.heading, activity, case.includes, Some(main))
            }
        };
        let mut requirement = Requirement {
            number: at as u32,
            actions: activity.actions(),
            includes: Vec::new(),
            heading,
            activity: Activity::new(&activity.nodes[START].location),
        };
        activity.settle(self.warnings)?;
        super::actors::cast(&mut activity, &requirement.heading.actors);
        for (node, number) in activity.nodes.iter_mut().zip(0..) {
            node.origin = (at as u32, number);
        }
        for (edge, number) in activity.edges.iter_mut().zip(0..) {
            edge.origin = (at as u32, number);
        }
        let (mut called, decides) = (Vec::new(), activity.nodes.iter().any(Node::decides));
        for node in 0..activity.nodes.len() {
            let here = activity.nodes[node].location.clone();
            // A diagram has no main flow, so any decision in it may lead past the step.
            let is_optional = main.as_ref().map_or(decides, |main| !main.contains(&here));
            self.open.push((at, is_optional || requirement.heading.may_recur));
            called.extend(self.include(&mut activity, node, at).map_err(|error| error.at(here))?);
            self.open.pop();
        }
        if requirement.actions > 0 {
            for (name, here) in listed.iter() {
                if self.names.find(name, at, here)?.is_none_or(|other| !called.contains(&other)) {
                    let message = format!(
                        "no step includes `{name}`, so no scenario has it; add a step `Include {name}`"
                    );
                    self.warnings.push(Warning::new(message).at(here.clone()));
                }
            }
        }
        for other in called.into_iter().filter_map(|other| self.done[other].as_ref()) {
            requirement.includes.push((other.number, other.heading.key().into()));
            requirement.includes.extend(other.includes.iter().cloned());
        }
        requirement.includes.sort_unstable();
        requirement.includes.dedup();
        self.nodes += activity.nodes.len();
        self.limits.check()?;
        self.limits.check_states(self.nodes.saturating_mul(STATES_PER_NODE)).map_err(|limit| {
            limit
                .with_help(format!(
                    "read one subsystem at a time, include fewer use cases, or raise {}",
                    Setting::MaxStates
                ))
                .at(requirement.heading.location.clone())
        })?;
        activity.nodes.shrink_to_fit();
        activity.edges.shrink_to_fit();
        self.done[at] = Some(Requirement { activity, ..requirement });
        Ok(())
    }

    /// Copies in what the step `node` includes, if anything, and says which requirement that is.
    fn include(&mut self, activity: &mut Activity, node: usize, from: usize) -> Result<Option<usize>> {
        let Some(name) = activity.nodes[node].marks.include.take() else { return Ok(None) };
        let here = activity.nodes[node].location.clone();
        let is_bare = activity.nodes[node].text.is_empty();
        if is_bare {
            activity.nodes[node].text.clone_from(&name);
        }
        let Some(other) = self.names.find(&name, from, &here)? else {
            self.warnings.push(self.names.unknown(&name, "it counts as one step", &here));
            return Ok(None);
        };
        if let Some(first) = self.open.iter().position(|&(open, _)| open == other) {
            let cycle = &self.open[first..];
            if !cycle.iter().any(|&(_, is_optional)| is_optional) {
                let keys = cycle.iter().map(|&(at, _)| self.names.headings[at].key());
                return Err(inclusion_cycle(&Vec::from_iter(keys)));
            }
            let message =
                format!("`{name}` includes itself by way of this step, where it counts as one step");
            self.warnings.push(Warning::new(message).at(here));
            return Ok(None);
        }
        if self.open.len() > MAX_DEPTH {
            return Err(too_deep());
        }
        self.finish(other)?;
        let Some(included) = self.done[other].as_ref().filter(|other| other.has_flow()) else {
            return Ok(Some(other));
        };
        Limit::RequirementSize.check(activity.nodes.len() + included.activity.nodes.len())?;
        let exit = activity.detach_exits(node);
        if is_bare && activity.nodes[node].marks.values.is_empty() {
            (activity.nodes[node].kind, activity.nodes[node].text) = (Kind::Junction, String::new());
        }
        splice(activity, node, exit, included);
        Ok(Some(other))
    }
}

/// Puts a copy of `included` between two nodes, for the products in its scope.
fn splice(activity: &mut Activity, entry: usize, exit: usize, included: &Requirement) {
    let gate = activity.append(entry, Kind::Variation);
    // The copy is over when all of its flows are.
    let join = activity.add(Kind::Junction, "", &included.heading.location);
    if included.activity.nodes.iter().any(|node| node.kind == Kind::Bar) {
        activity.nodes[join].kind = Kind::Bar;
    }
    activity.link(join, exit);
    let (nodes, edges) = (activity.nodes.len(), activity.edges.len());
    activity.nodes.extend(included.activity.nodes.iter().cloned());
    activity.edges.extend(included.activity.edges.iter().cloned());
    for edge in activity.nodes[nodes..].iter_mut().flat_map(|node| &mut node.exits) {
        *edge += edges;
    }
    for edge in &mut activity.edges[edges..] {
        (edge.source, edge.target) = (edge.source + nodes, edge.target + nodes);
    }
    for at in nodes..activity.nodes.len() {
        let node = &mut activity.nodes[at];
        if node.exits.is_empty() && node.kind != Kind::Failure {
            node.kind = if node.is_end() { Kind::Junction } else { node.kind };
            activity.link(at, join);
        }
    }
    let scope = &included.heading.scope;
    activity.link(gate, nodes + START).guard = Guard::exact(scope.clone());
    if *scope != Expr::True {
        activity.link(gate, exit).guard = Guard::exact(!scope.clone());
    }
}
