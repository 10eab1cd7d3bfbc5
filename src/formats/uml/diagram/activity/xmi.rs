//! UML activities in XMI.
//!
//! An action with several control flows out of it chooses one, as in NDT. Object flows between
//! pins run side by side, and an action waits for all that come to it.

use hashbrown::HashMap;

use super::drawing::{Drawing, Last};
use crate::design::activity::{Kind, START};
use crate::formats::uml::diagram::sheet::after_word;
use crate::formats::uml::diagram::xmi::Element;
use crate::{Error, Result, Warning};

const GROUPS: &[&str] = &["StructuredActivityNode", "ExpansionRegion"];
const OPAQUE: &[&str] = &["LoopNode", "ConditionalNode", "SequenceNode"];
const PASSIVE: &[&str] = &[
    "ActivityParameterNode",
    "CentralBufferNode",
    "DataStoreNode",
    "ExpansionNode",
    "InstanceSpecification",
    "Object",
];

/// One element in the drawing. Flows enter at `entry` and leave at `exit`.
struct Part<'a> {
    element: Element<'a>,
    node: usize,
    entry: usize,
    exit: usize,
    /// Where its flows leave, with those of its exception handlers. A handler rejoins, and has none.
    after: Option<usize>,
    /// The structured node that it is in.
    within: Option<usize>,
}

struct Parser<'d, 'a, 'x> {
    drawing: &'d mut Drawing<'a>,
    parts: Vec<Part<'x>>,
    numbers: HashMap<roxmltree::NodeId, usize>,
    /// Each flow's element, the parts that it joins, and whether it carries an object.
    flows: Vec<(Element<'x>, usize, usize, bool)>,
}

pub(super) fn read(activity: Element, drawing: &mut Drawing) -> Result<()> {
    let mut parser = Parser { drawing, parts: Vec::new(), numbers: HashMap::new(), flows: Vec::new() };
    let (mut stack, mut edges) = (vec![(activity, None)], Vec::new());
    while let Some((owner, within)) = stack.pop() {
        for role in
            ["node", "ownedNode", "containedNode", "structuredNode", "group", "ownedGroup", "subpartition"]
        {
            for child in owner.children(role).filter(|child| child.id().is_some()) {
                let is_lane = role == "subpartition"
                    || ["ActivityPartition", "InterruptibleActivityRegion"].contains(&child.kind());
                let part = if is_lane { within } else { Some(parser.add(child, within)?) };
                if is_lane || GROUPS.contains(&child.kind()) {
                    stack.push((child, part));
                }
            }
        }
        edges.extend(
            ["edge", "containedEdge"]
                .into_iter()
                .flat_map(|role| owner.children(role))
                .filter(|edge| edge.id().is_some()),
        );
    }
    for edge in edges {
        let ends = (parser.end(edge, "source")?, parser.end(edge, "target")?);
        parser.flows.extend(
            ends.0.zip(ends.1).map(|(source, target)| (edge, source, target, edge.kind() == "ObjectFlow")),
        );
    }
    parser.assign_lanes(activity)?;
    parser.link(activity)
}

impl<'x> Parser<'_, '_, 'x> {
    fn warn(&mut self, message: String, element: Element) {
        self.drawing.declarations.warnings.push(Warning::new(message).at(element.location()));
    }

    fn add(&mut self, element: Element<'x>, within: Option<usize>) -> Result<usize> {
        let (form, here) = (element.kind(), element.location());
        let has_content = GROUPS.contains(&form)
            && element
                .descendants()
                .skip(1)
                .any(|inner| inner.role().ends_with("ode") && inner.id().is_some());
        let kind = match form {
            "ForkNode" | "JoinNode" => Kind::Bar,
            _ if has_content => Kind::Bar,
            "ActivityFinalNode" => Kind::End,
            "FlowFinalNode" => Kind::FlowEnd,
            "InitialNode" | "DecisionNode" | "MergeNode" => Kind::Junction,
            _ if PASSIVE.contains(&form) || form.ends_with("Pin") => Kind::Junction,
            _ if form.ends_with("Action")
                || form == "Activity"
                || GROUPS.contains(&form)
                || OPAQUE.contains(&form) =>
            {
                Kind::Action
            }
            _ => {
                return Err(Error::input(format!("a node of type `{form}` is not supported"))
                    .with_help("replace it with an action")
                    .at(here));
            }
        };
        let called = element.one("behavior").ok().flatten().filter(|called| called.kind() == "Activity");
        let text = match kind {
            Kind::Action => element
                .name()
                .or(called.and_then(Element::name))
                .or_else(|| element.expression())
                .or(Some(form.into())),
            _ => element.name().filter(|name| form == "DecisionNode" && !is_generated(name)),
        };
        let node = self.drawing.at(&here).node(kind, &text.unwrap_or_default())?;
        let called = called.filter(|called| !called.is_placeholder()).and_then(Element::unique_name);
        let drawn = &mut self.drawing.activity.nodes[node];
        (drawn.name, drawn.marks.include) =
            (element.name().unwrap_or_default(), drawn.marks.include.take().or(called));
        if OPAQUE.contains(&form) {
            let note = format!("the inside of this {form} is not read, so it counts as one step");
            self.drawing.declarations.warnings.push(
                Warning::new(note)
                    .barring_verdict("draw its inside with decisions and flows")
                    .at(here.clone()),
            );
        }
        let exit = if has_content { self.drawing.activity.add(Kind::Bar, "", &here) } else { node };
        self.numbers.insert(element.node.id(), self.parts.len());
        self.parts.push(Part { element, node, entry: node, exit, after: Some(exit), within });
        Ok(self.parts.len() - 1)
    }

    /// The part at one end of `edge`. A pin stands for its action.
    fn end(&mut self, edge: Element<'x>, property: &str) -> Result<Option<usize>> {
        let Some(element) = edge.one(property)? else {
            self.warn(format!("this flow has no {property}, so it leads nowhere"), edge);
            return Ok(None);
        };
        let known = |element: Element| self.numbers.get(&element.node.id()).copied();
        // Enterprise Architect keeps objects and whole activities outside the activity that uses them.
        known(element)
            .or(element.parent().and_then(known))
            .map_or_else(|| self.add(element, None), Ok)
            .map(Some)
    }

    fn assign_lanes(&mut self, activity: Element) -> Result<()> {
        let mut lanes = Vec::new();
        for lane in activity
            .descendants()
            .filter(|lane| lane.kind() == "ActivityPartition" || lane.role() == "subpartition")
        {
            lanes.extend(lane.all("node").unwrap_or_default().into_iter().map(|member| (member, lane)));
        }
        for part in &self.parts {
            lanes.extend(part.element.all("inPartition")?.into_iter().map(|lane| (part.element, lane)));
        }
        for (member, lane) in lanes {
            if let Some(&part) = self.numbers.get(&member.node.id()) {
                self.drawing.activity.nodes[self.parts[part].node].lane =
                    lane.name().or_else(|| lane.one("represents").ok()??.name());
            }
        }
        Ok(())
    }

    fn link(&mut self, activity: Element<'x>) -> Result<()> {
        let encloses = |outer: usize, inner: usize| {
            std::iter::successors(self.parts[inner].within, |&part| self.parts[part].within)
                .any(|part| part == outer)
        };
        // What a structured node's own pins pass on is there when it starts, or leaves when it ends.
        let flows: Vec<_> = self
            .flows
            .iter()
            .copied()
            .filter(|&(_, source, target, _)| !encloses(source, target) && !encloses(target, source))
            .collect();
        let (mut entering, mut leaving) =
            (vec![Vec::new(); self.parts.len()], vec![Vec::new(); self.parts.len()]);
        for &(_, source, target, is_object) in &flows {
            leaving[source].push(is_object);
            entering[target].push(is_object);
        }
        let mut marked = HashMap::new();
        for at in 0..self.parts.len() {
            let Part { element, node, .. } = self.parts[at];
            marked.insert(element.node.id(), Last::Node(node));
            if self.drawing.activity.nodes[node].kind != Kind::Action {
                continue;
            }
            if entering[at].len() > 1 && entering[at].contains(&true) {
                self.parts[at].entry = self.drawing.activity.add(Kind::Bar, "", &element.location());
                self.drawing.imply(self.parts[at].entry, node);
            }
            if leaving[at].len() > 1 && leaving[at].contains(&true) {
                self.parts[at].exit = self.drawing.activity.add(Kind::Bar, "", &element.location());
                self.drawing.imply(node, self.parts[at].exit);
                self.parts[at].after = Some(self.parts[at].exit);
            }
        }
        let mut unguarded = vec![0; self.parts.len()];
        for &(edge, source, target, _) in &flows {
            let arrow = self
                .drawing
                .at(&edge.location())
                .arrow(self.parts[source].exit, Some(self.parts[target].entry));
            let label = label(edge, self.parts[source].element.kind() == "DecisionNode")?;
            self.drawing.label(arrow, &label)?;
            marked.insert(edge.node.id(), Last::Arrow(arrow));
            unguarded[source] += usize::from(label.is_empty());
        }
        for (at, exits) in unguarded.into_iter().enumerate() {
            let Part { element, node, exit, .. } = self.parts[at];
            if exits > 1 && exit == node && self.drawing.activity.nodes[node].kind == Kind::Action {
                let name = &self.drawing.activity.nodes[node].text;
                self.warn(
                    format!(
                        "the exits of `{name}` are read as a choice; if they run side by side, draw a fork"
                    ),
                    element,
                );
            }
            for handler in element.children("handler") {
                let Some(body) = self.end(handler, "handlerBody")?.filter(|&body| body < entering.len())
                else {
                    continue;
                };
                entering[body].push(false);
                self.handle(at, body, handler)?;
            }
        }
        self.start(activity, &entering, &leaving);
        self.mark(activity, &marked)
    }

    /// An exception is another way out of the part that it protects, and rejoins after it.
    fn handle(&mut self, protected: usize, body: usize, handler: Element) -> Result<()> {
        let here = handler.location();
        let [decision, after] = [(); 2].map(|()| self.drawing.activity.add(Kind::Junction, "", &here));
        let exit = self.parts[protected].after.unwrap_or(self.parts[protected].exit);
        let forks = self.drawing.activity.nodes[exit].kind == Kind::Bar;
        let gate = if forks { self.drawing.activity.add(Kind::Bar, "", &here) } else { after };
        self.drawing
            .arrows
            .iter_mut()
            .filter(|arrow| arrow.source == exit)
            .for_each(|arrow| arrow.source = gate);
        self.drawing.activity.nodes[decision].name = "exception".into();
        self.drawing.imply(exit, decision);
        self.drawing.imply(decision, after);
        let raised = self.drawing.imply(decision, self.parts[body].entry);
        self.drawing.imply(self.parts[body].exit, after);
        (self.parts[protected].after, self.parts[body].after) = (Some(gate), None);
        if forks {
            self.drawing.imply(after, gate);
        }
        self.drawing.at(&here).label(raised, "an exception is raised")
    }

    /// Starts the flows of the activity and of each structured node, and ends those of the latter.
    fn start(&mut self, activity: Element, entering: &[Vec<bool>], leaving: &[Vec<bool>]) {
        let is_initial = |part: &Part| part.element.kind() == "InitialNode";
        let has_initial = self.parts.iter().any(|part| part.within.is_none() && is_initial(part));
        let (mut starts, mut suppliers) = (Vec::new(), Vec::new());
        for at in 0..entering.len() {
            let Part { node, entry, exit, after, within, .. } = self.parts[at];
            let is_step = matches!(self.drawing.activity.nodes[node].kind, Kind::Action) || exit != node;
            let is_source = entering[at].is_empty();
            if let Some(outer) = within {
                if is_source {
                    self.drawing.imply(self.parts[outer].node, entry);
                }
                if self.drawing.activity.nodes[node].kind == Kind::FlowEnd {
                    self.drawing.activity.nodes[node].kind = Kind::Junction;
                }
                let stops = leaving[at].is_empty() && self.drawing.activity.nodes[node].kind != Kind::End;
                if let Some(after) = after.filter(|_| stops) {
                    self.drawing.imply(after, self.parts[outer].exit);
                }
            } else if is_initial(&self.parts[at]) {
                if !leaving[at].is_empty() {
                    starts.push(entry);
                }
            } else if is_source && !has_initial && (is_step || !leaving[at].is_empty()) {
                starts.push(entry);
            } else if is_source && is_step && leaving[at].contains(&true) {
                suppliers.push(entry);
            }
            // An output parameter is where an object flow is meant to end.
            if self.parts[at].element.kind() == "ActivityParameterNode"
                && !is_source
                && leaving[at].is_empty()
            {
                self.drawing.activity.nodes[node].kind = Kind::FlowEnd;
            }
        }
        // Enterprise Architect exports all of a package's diagrams as one activity.
        let are_alternatives = activity.name().is_some_and(|name| name.starts_with("EA_Activity"));
        // An action that only supplies an object starts with the activity.
        if !starts.is_empty() && !are_alternatives {
            starts.append(&mut suppliers);
        }
        if starts.len() > 1 && !are_alternatives {
            self.drawing.activity.nodes[START].kind = Kind::Bar;
        }
        if !has_initial && !starts.is_empty() {
            self.warn(
                "there is no initial node, so the flow starts at the nodes that nothing leads to".into(),
                activity,
            );
        }
        starts.into_iter().for_each(|start| _ = self.drawing.imply(START, start));
    }

    /// Applies the `refam: {marks}` of each comment to what it annotates, or else to its owner.
    fn mark(&mut self, activity: Element, marked: &HashMap<roxmltree::NodeId, Last>) -> Result<()> {
        for comment in activity.descendants() {
            for line in comment.remarks() {
                let Some(list) = after_word(&line.text, "{") else { continue };
                let mut about = comment.all("annotatedElement")?;
                about.extend(comment.parent().filter(|_| about.is_empty()));
                for element in about {
                    self.drawing.last = marked.get(&element.node.id()).copied().unwrap_or(Last::Nothing);
                    self.drawing.at(&line.location).mark(list)?;
                }
            }
        }
        Ok(())
    }
}

/// Whether a tool made the name up, as in `Decision_1`, `ControlFlow3` or `A_To_B`.
fn is_generated(name: &str) -> bool {
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
    name.contains("_To_") || ["Decision", "DecisionNode", "ControlFlow", "ObjectFlow"].contains(&stem)
}

/// An edge's guard, or else the name of one that leaves a decision. Tools write `true` for no guard.
fn label(edge: Element, leaves_decision: bool) -> Result<String> {
    let guard = edge.one("guard")?.and_then(Element::expression);
    let name = edge.name().filter(|name| !is_generated(name) && (leaves_decision || name.contains('{')));
    Ok(match (guard, name) {
        (Some(guard), Some(name)) if name.starts_with('{') && guard != "true" => format!("{guard} {name}"),
        (Some(guard), name) if guard == "true" => {
            name.or(leaves_decision.then_some(guard)).unwrap_or_default()
        }
        (guard, name) => guard.or(name).unwrap_or_default(),
    })
}
