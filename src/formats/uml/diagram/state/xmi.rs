//! State machines in XMI. A submachine state gets its own copy of its machine.

use hashbrown::HashMap;

use super::label::{self, Labels, no_deferring};
use crate::design::statechart::{Effect, Label, Link, Reach, Region, Statechart, VertexId, VertexKind};
use crate::formats::uml::diagram::Declarations;
use crate::formats::uml::diagram::markup::Markup;
use crate::formats::uml::diagram::xmi::Element;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, Limit, Result};

pub(super) fn read(machine: Element, declarations: &mut Declarations) -> Result<Statechart> {
    let labels = Labels { markup: Markup::None, declarations };
    let (open, strays) = Default::default();
    let mut builder = Builder { chart: Statechart::new(&machine.location()), labels, open, strays };
    builder.machine(machine, VertexId::ROOT)?;
    Ok(builder.chart)
}

struct Builder<'a, 'd> {
    chart: Statechart,
    labels: Labels<'d>,
    /// The machines that are being copied, from the outside in.
    open: Vec<Element<'a>>,
    /// The transitions that each package holds.
    strays: HashMap<roxmltree::NodeId, Vec<Element<'a>>>,
}

/// One copy of a machine.
#[derive(Default)]
struct Instance<'a> {
    vertices: HashMap<roxmltree::NodeId, VertexId>,
    transitions: Vec<Element<'a>>,
    /// Entry and exit points, each with its state.
    points: Vec<(VertexId, VertexId)>,
}

fn unsupported(what: &str, element: Element) -> Error {
    Error::input(format!("{what} is not supported"))
        .with_help("model it with plain states and transitions")
        .at(element.location())
}

impl<'a> Builder<'a, '_> {
    fn machine(&mut self, machine: Element<'a>, owner: VertexId) -> Result<Instance<'a>> {
        if self.open.iter().any(|open| open.node == machine.node) {
            return Err(unsupported("a state machine that is its own submachine", machine));
        }
        if machine.text("extendedStateMachine").is_some() {
            return Err(unsupported("a state machine that extends another", machine));
        }
        self.open.push(machine);
        let (mut instance, first_link) = (Instance::default(), self.chart.links.len());
        self.inside(machine, owner, &mut instance)?;
        // Enterprise Architect leaves a transition that starts at a submachine in the package.
        let strays = machine.parent().filter(|outer| outer.kind() != "Region").map(|package| {
            &*self.strays.entry(package.node.id()).or_insert_with(|| package.children("transition").collect())
        });
        for &stray in strays.into_iter().flatten() {
            let ends = [stray.one("source")?, stray.one("target")?];
            if ends.iter().flatten().any(|end| instance.vertices.contains_key(&end.node.id())) {
                instance.transitions.push(stray);
            }
        }
        for transition in std::mem::take(&mut instance.transitions) {
            self.transition(transition, &mut instance).map_err(|error| error.at(transition.location()))?;
        }
        self.place_points(&instance.points, first_link);
        self.open.pop();
        Ok(instance)
    }

    /// Adds the regions and the connection points of a machine or a state.
    fn inside(&mut self, element: Element<'a>, owner: VertexId, instance: &mut Instance<'a>) -> Result<()> {
        if self.chart.lineage(owner).nth(MAX_DEPTH).is_some() {
            return Err(too_deep().at(element.location()));
        }
        for (number, region) in element.children("region").enumerate() {
            for vertex in region.children("subvertex") {
                self.vertex(vertex, Region { owner, number }, instance)?;
            }
            instance.transitions.extend(region.children("transition"));
        }
        for point in element.children("connectionPoint") {
            let vertex = self.vertex(point, Region { owner, number: 0 }, instance)?;
            instance.points.push((vertex, owner));
        }
        Ok(())
    }

    fn vertex(
        &mut self,
        element: Element<'a>,
        region: Region,
        instance: &mut Instance<'a>,
    ) -> Result<VertexId> {
        Limit::DiagramStates.check(self.chart.vertices().len() + 1)?;
        let (kind, unnamed) = kind(element)?;
        let id = self.chart.add(
            kind,
            &element.name().unwrap_or_else(|| unnamed.into()),
            region,
            &element.location(),
        );
        instance.vertices.insert(element.node.id(), id);
        if let Some(deferred) = element.children("deferrableTrigger").next() {
            return Err(no_deferring().at(deferred.location()));
        }
        self.chart[id].entry = effect(element, "entry")?.1;
        self.chart[id].entry.append(effect(element, "doActivity")?.1);
        self.chart[id].exit = effect(element, "exit")?.1;
        let is_machine = element.kind() == "StateMachine";
        self.chart[id].is_implied = is_machine;
        match if is_machine { Some(element) } else { element.one("submachine")? } {
            Some(machine) => self.submachine(element, machine, id, instance)?,
            None => self.inside(element, id, instance)?,
        }
        Ok(id)
    }

    fn submachine(
        &mut self,
        state: Element,
        machine: Element<'a>,
        id: VertexId,
        outer: &mut Instance,
    ) -> Result<()> {
        let inner = self.machine(machine, id)?;
        for reference in state.children("connection") {
            let points = [reference.all("entry")?, reference.all("exit")?].concat();
            let point = points.first().and_then(|point| inner.vertices.get(&point.node.id()));
            outer.vertices.insert(reference.node.id(), point.copied().unwrap_or(id));
        }
        // Some tools connect transitions to the submachine's own points.
        for point in machine.children("connectionPoint").map(|point| point.node.id()) {
            outer.vertices.entry(point).or_insert(inner.vertices[&point]);
        }
        Ok(())
    }

    /// An entry or exit point belongs to no region, so it goes where its transitions lead or come from.
    fn place_points(&mut self, points: &[(VertexId, VertexId)], first_link: usize) {
        let mut neighbours: HashMap<_, [Vec<_>; 2]> =
            points.iter().map(|(point, _)| (*point, Default::default())).collect();
        for link in &self.chart.links[first_link..] {
            neighbours.entry(link.source).and_modify(|[targets, _]| targets.push(link.target));
            neighbours.entry(link.target).and_modify(|[_, sources]| sources.push(link.source));
        }
        for &(point, state) in points {
            let chart = &self.chart;
            let inner_region = |&end| {
                chart.lineage(end).map(|outer| chart[outer].region).find(|region| region.owner == state)
            };
            let sides = neighbours[&point]
                .each_ref()
                .map(|ends| Vec::from_iter(ends.iter().filter_map(inner_region)));
            for (regions, kind) in sides.into_iter().zip([VertexKind::Fork, VertexKind::Join]) {
                let Some(&first) = regions.first() else { continue };
                self.chart[point].region = first;
                if regions.iter().any(|region| *region != first) {
                    self.chart[point].kind = kind;
                }
            }
        }
    }

    fn transition(&mut self, element: Element<'a>, instance: &mut Instance<'a>) -> Result<()> {
        let end = |property| {
            let missing = || {
                Error::input(format!("this transition has no {property}"))
                    .with_help("connect it, or delete it")
            };
            element.one(property)?.ok_or_else(missing)
        };
        let (source, target) = (end("source")?, end("target")?);
        let known =
            |end: Element| instance.vertices.get(&end.node.id()).map(|&vertex| self.chart[vertex].region);
        let region = known(source).or(known(target)).unwrap_or_default();
        let (source, target) = (self.end(source, region, instance)?, self.end(target, region, instance)?);
        let reach = match element.text("kind") {
            Some("internal") if source == target => Reach::Internal,
            Some("local") => Reach::Local,
            _ => Reach::External,
        };
        let (label, location) = (self.label(element)?, element.location());
        self.chart.links.push(Link { source, target, label, reach, is_description: false, location });
        Ok(())
    }

    fn end(&mut self, element: Element<'a>, region: Region, instance: &mut Instance<'a>) -> Result<VertexId> {
        match instance.vertices.get(&element.node.id()) {
            Some(&vertex) => Ok(vertex),
            // Enterprise Architect lets a transition end at a machine, which stands for a submachine state.
            None if element.kind() == "StateMachine" => self.vertex(element, region, instance),
            None => {
                let name = element.name().unwrap_or_else(|| element.kind().into());
                Err(Error::input(format!(
                    "this transition leads to or from `{name}`, which is outside its state machine"
                ))
                .with_help("move both ends into one state machine"))
            }
        }
    }

    fn label(&mut self, transition: Element) -> Result<Label> {
        let here = transition.location();
        let triggers = transition.all("trigger")?.into_iter().filter_map(|each| trigger(each).transpose());
        let (triggers, (actions, effect)) =
            (triggers.collect::<Result<Vec<_>>>()?, effect(transition, "effect")?);
        let guard = transition.one("guard")?.or(transition.one("preCondition")?);
        // Tools make names up, so a name is a label only if it has one of a label's signs.
        let name = transition.name().filter(|name| name.contains(['[', '/', '?', '!']));
        if let Some(name) = name.filter(|_| triggers.is_empty() && guard.is_none() && actions.is_empty()) {
            return self.labels.arrow(&name, &here);
        }
        let shown =
            if triggers.is_empty() { transition.name().unwrap_or_default() } else { triggers.join(", ") };
        let written = if actions.is_empty() { shown } else { format!("{shown} / {actions}") };
        let mut label = Label { triggers, effect, written, ..Label::default() };
        let text = guard.and_then(condition).unwrap_or_default();
        let bare =
            text.strip_prefix('[').and_then(|text| text.strip_suffix(']')).filter(|bare| !bare.contains(']'));
        self.labels.set_guard(&mut label, bare.unwrap_or(&text), &here)?;
        Ok(label)
    }
}

/// What a guard says. One with no body is known by its name, unless a tool made that up.
fn condition(guard: Element) -> Option<String> {
    let names = guard.children("specification").chain([guard]).filter_map(Element::name);
    guard.expression().or_else(|| names.into_iter().find(|name| !name.starts_with("Transition_")))
}

/// A vertex's kind, and what to call it if it has no name.
fn kind(vertex: Element<'_>) -> Result<(VertexKind, &str)> {
    let pseudostate = vertex.text("kind").unwrap_or("initial");
    Ok(match (vertex.kind(), pseudostate) {
        ("State" | "StateMachine", _) => (VertexKind::State, "state"),
        ("FinalState", _) => (VertexKind::Final, "[*]"),
        ("Pseudostate", "initial") => (VertexKind::Initial, "[*]"),
        ("Pseudostate", "choice") => (VertexKind::Choice, pseudostate),
        ("Pseudostate", "junction" | "entryPoint" | "exitPoint") => (VertexKind::Junction, pseudostate),
        ("Pseudostate", "fork") => (VertexKind::Fork, pseudostate),
        ("Pseudostate", "join") => (VertexKind::Join, pseudostate),
        ("Pseudostate", "terminate") => (VertexKind::Terminate, pseudostate),
        ("Pseudostate", "shallowHistory") => {
            (VertexKind::History { deep: false, of_all_regions: false }, "[H]")
        }
        ("Pseudostate", "deepHistory") => (VertexKind::History { deep: true, of_all_regions: false }, "[H*]"),
        ("Pseudostate", other) | (other, _) => {
            return Err(unsupported(&format!("a vertex of the kind `{other}`"), vertex));
        }
    })
}

/// The behaviour in `property` as written, and its effect. Outputs are in its body, or else in its name.
fn effect(owner: Element, property: &str) -> Result<(String, Effect)> {
    let Some(behaviour) = owner.one(property)? else { return Ok(Default::default()) };
    let mut texts = ["body", "name"].into_iter().filter_map(|property| behaviour.text(property));
    let written = texts.next().unwrap_or_default();
    let mut effect = label::effect(written, Markup::None);
    if let Some(name) = texts.next().filter(|_| effect.outputs.is_empty()) {
        effect.outputs = label::effect(name, Markup::None).outputs;
    }
    Ok((Markup::None.plain(written), effect))
}

/// The action of a trigger: its signal, operation or time, or else the name of its event or its own.
fn trigger(trigger: Element) -> Result<Option<String>> {
    let Some(event) = trigger.one("event")? else { return Ok(trigger.name()) };
    let value = |property| {
        let value = event.children(property).next()?;
        value.children("expr").next().unwrap_or(value).expression().or(value.name())
    };
    let action = match event.kind() {
        "TimeEvent" if event.text("isRelative") == Some("true") => {
            value("when").map(|time| format!("after({time})"))
        }
        "TimeEvent" => value("when").map(|time| format!("at({time})")),
        "ChangeEvent" => value("changeExpression").map(|change| format!("when({change})")),
        "AnyReceiveEvent" => return Err(unsupported("a trigger for any event", trigger)),
        _ => event.one("signal")?.or(event.one("operation")?).and_then(Element::name),
    };
    Ok(action.or(event.name()).or(trigger.name()))
}
