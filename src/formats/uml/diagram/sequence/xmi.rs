//! UML interactions in XMI. A message stands where the first of its two ends does.

use hashbrown::{HashMap, HashSet};

use super::classes::{parameters, type_name};
use super::layout::{self, Contents};
use super::script::{Script, Subject, operator};
use crate::design::Interaction;
use crate::design::interaction::{Operator, Sort};
use crate::formats::uml::diagram::Line;
use crate::formats::uml::diagram::xmi::Element;
use crate::{Error, Location, Result, Warning};

struct Reading<'a, 'd> {
    script: Script<'d>,
    /// The messages and their ends, by the id of each end.
    messages: HashMap<&'a str, Element<'a>>,
    /// What each message and lifeline that has been read became.
    subjects: HashMap<roxmltree::NodeId, Subject>,
    /// The lifelines whose activation starts, or finishes, at the occurrence with this id.
    starts: HashMap<&'a str, Vec<usize>>,
    finishes: HashMap<&'a str, Vec<usize>>,
    /// The last call to each lifeline from elsewhere.
    calls: HashMap<Option<usize>, usize>,
    /// What the picture shows, where that is more exact than the elements' nesting.
    drawn: Option<Contents<'a>>,
}

pub(super) fn read(interaction: Element, script: Script) -> Result<Interaction> {
    let (messages, subjects, starts, finishes, calls) = Default::default();
    let mut reading = Reading { script, messages, subjects, starts, finishes, calls, drawn: None };
    let remarks = reading.script.take_remarks();
    let mut names = HashSet::new();
    for (at, lifeline) in interaction.children("lifeline").enumerate() {
        reading.lifeline(lifeline, at, &mut names).map_err(|error| error.at(lifeline.location()))?;
    }
    for message in interaction.children("message") {
        for end in ends(message)? {
            reading.messages.extend(end.and_then(Element::id).map(|id| (id, message)));
        }
    }
    let executions =
        interaction.descendants().filter(|element| element.kind().ends_with("ExecutionSpecification"));
    for execution in executions {
        let lifeline = reading.covered(execution)?.first().copied();
        let [start, finish] =
            ["start", "finish"].map(|end| execution.one(end).ok().flatten().and_then(Element::id));
        if let (Some(lifeline), Some(start), Some(finish)) = (lifeline, start, finish) {
            reading.starts.entry(start).or_default().push(lifeline);
            reading.finishes.entry(finish).or_default().push(lifeline);
        }
    }
    reading.drawn = layout::contents(interaction, &reading.messages);
    reading.fragments(interaction)?;
    // A message between two gates has no end among the fragments.
    interaction.children("message").try_for_each(|message| reading.message(message))?;
    reading.comments(interaction, &remarks)?;
    reading.script.finish()
}

fn ends(message: Element<'_>) -> Result<[Option<Element<'_>>; 2]> {
    Ok([message.one("sendEvent")?, message.one("receiveEvent")?])
}

/// What a guard or an invariant says. Papyrus users often put that in its name.
fn words(constraint: Element) -> Option<String> {
    let value = constraint.children("specification").next();
    let is_unset =
        value.is_some_and(|value| value.kind() == "LiteralBoolean" && value.text("value").is_none());
    constraint.expression().filter(|_| !is_unset).or(value.and_then(Element::name)).or(constraint.name())
}

impl<'a> Reading<'a, '_> {
    fn lifeline(&mut self, lifeline: Element, position: usize, names: &mut HashSet<String>) -> Result<()> {
        // The part that it represents, and that part's type, may be in another file.
        let part = lifeline.one("represents").ok().flatten();
        let class = part.and_then(type_name);
        let own = lifeline.name().or(part.and_then(Element::name));
        let name = match (own, &class) {
            (Some(own), Some(class)) if own != *class && !own.contains(':') => format!("{own} : {class}"),
            (Some(own), _) => own,
            (None, Some(class)) => format!(":{class}"),
            (None, None) => format!("lifeline {}", position + 1),
        };
        let id = if names.insert(name.clone()) { name.clone() } else { format!("{name} ({})", position + 1) };
        let at = self.script.declare(&id, Some(&name), "", &lifeline.location())?;
        let kind = part.and_then(|part| part.one("type").ok().flatten()).or(part).map(Element::kind);
        let read = &mut self.script.builder.interaction.lifelines[at];
        (read.is_actor, read.class) = (kind == Some("Actor"), class.or(read.class.take()));
        self.subjects.insert(lifeline.node.id(), Subject::Lifeline(at));
        Ok(())
    }

    /// The lifelines that `fragment` covers.
    fn covered(&self, fragment: Element) -> Result<Vec<usize>> {
        let position = |lifeline: Element| match self.subjects.get(&lifeline.node.id()) {
            Some(Subject::Lifeline(at)) => Some(*at),
            _ => None,
        };
        Ok(fragment.all("covered")?.into_iter().filter_map(position).collect())
    }

    fn fragments(&mut self, owner: Element<'a>) -> Result<()> {
        let fragments = match &mut self.drawn {
            Some(drawn) => drawn.remove(&owner.node.id()).unwrap_or_default(),
            None => owner.children("fragment").collect(),
        };
        fragments
            .into_iter()
            .try_for_each(|fragment| self.fragment(fragment).map_err(|error| error.at(fragment.location())))
    }

    fn fragment(&mut self, fragment: Element<'a>) -> Result<()> {
        let here = fragment.location();
        match fragment.kind() {
            kind if kind.ends_with("OccurrenceSpecification") || kind == "DestructionEvent" => {
                let id = fragment.id().unwrap_or_default();
                self.messages.get(id).copied().map_or(Ok(()), |message| self.message(message))?;
                self.starts.remove(id).into_iter().flatten().for_each(|at| self.script.builder.activate(at));
                self.finishes
                    .remove(id)
                    .into_iter()
                    .flatten()
                    .for_each(|at| self.script.builder.deactivate(at));
            }
            kind if kind.ends_with("ExecutionSpecification") => {}
            "Message" => self.message(fragment)?,
            "EventOccurrence" => {
                return Err(Error::input("this dialect of XMI does not give the order of messages")
                    .with_help("export the model as XMI for Eclipse UML2"));
            }
            "CombinedFragment" | "ConsiderIgnoreFragment" => self.combined(fragment)?,
            "InteractionUse" | "InteractionOccurrence" | "PartDecomposition" => {
                let name =
                    fragment.one("refersTo").ok().flatten().and_then(Element::name).or(fragment.name());
                self.script.builder.reference(&name.unwrap_or_default(), self.covered(fragment)?, &here);
            }
            "StateInvariant" => self.invariant(fragment)?,
            "Continuation" => {
                let note =
                    "a continuation is not followed: the messages are read in the order of the diagram";
                self.script.declarations.warnings.push(
                    Warning::new(note)
                        .barring_verdict("draw the alternatives whole, without continuations")
                        .at(here),
                );
            }
            "Interaction" => {
                self.script.builder.reference(&fragment.name().unwrap_or_default(), Vec::new(), &here)
            }
            kind => {
                return Err(Error::input(format!("a fragment of the type `{kind}` is not supported"))
                    .with_help("remove it from the interaction"));
            }
        }
        Ok(())
    }

    fn combined(&mut self, fragment: Element<'a>) -> Result<()> {
        let word = fragment.text("interactionOperator").unwrap_or("seq");
        // Which other messages may occur changes nothing in what the diagram shows.
        let known = operator(word).or(["ignore", "consider"].contains(&word).then_some(Operator::Group));
        let mut operator = known.ok_or_else(|| {
            Error::input(format!("the operator `{word}` is not supported"))
                .about(word)
                .with_help("use one of UML's, such as `alt`, `opt`, `loop`, `par` or `break`")
        })?;
        let mut operands = fragment.children("operand").peekable();
        let Some(first) = operands.peek() else { return Ok(()) };
        if let (Operator::Loop { min, max }, Some(guard)) = (&mut operator, first.children("guard").next()) {
            let bound = |name| guard.children(name).next().and_then(Element::expression)?.parse().ok();
            *min = bound("minint").unwrap_or(0);
            *max = bound("maxint").filter(|max| max >= min);
        }
        for (at, operand) in operands.enumerate() {
            let here = if at == 0 { fragment.location() } else { operand.location() };
            let guard = operand.children("guard").next().and_then(words).map(|guard| {
                // Tools fill in `true` where the user has written nothing.
                let guard = guard.trim_start_matches('[').trim_end_matches(']');
                if guard == "true" { String::new() } else { format!("[{guard}]") }
            });
            match (at, operator) {
                (0, _) => self.script.open(operator, &guard.unwrap_or_default(), &here)?,
                (_, Operator::Group) => {}
                _ => self.script.operand(&guard.unwrap_or_default(), &here)?,
            }
            self.fragments(operand)?;
        }
        self.script.close(&fragment.location())
    }

    fn message(&mut self, message: Element) -> Result<()> {
        if self.subjects.contains_key(&message.node.id()) {
            return Ok(());
        }
        let lifeline = |end: Option<Element>| {
            Ok(end.map(|end| self.covered(end)).transpose()?.and_then(|all| all.first().copied()))
        };
        let [sender, receiver]: [Result<_>; 2] = ends(message)?.map(lifeline);
        let sort = match message.text("messageSort") {
            Some("reply") => Sort::Reply,
            Some("createMessage") => Sort::Create,
            Some("deleteMessage") => Sort::Destroy,
            Some("asynchCall" | "asynchSignal") => Sort::Signal,
            _ => Sort::Call,
        };
        let here = message.location();
        let at = self.script.message([sender?, receiver?], sort, &label(message, sort), &here);
        let at = at.map_err(|error| error.at(here))?;
        self.subjects.insert(message.node.id(), Subject::Message(at));
        let read = &self.script.builder.interaction.messages[at];
        if read.sort != Sort::Reply && read.sender != read.receiver {
            self.calls.insert(read.receiver, at);
        }
        Ok(())
    }

    /// A state invariant is the state that the last message to its lifeline expects.
    fn invariant(&mut self, fragment: Element) -> Result<()> {
        let state = fragment.children("invariant").next().and_then(words).or(fragment.name());
        let lifeline = self.covered(fragment)?.first().copied();
        if let (Some(state), Some(&at)) = (state, self.calls.get(&lifeline)) {
            let call = &mut self.script.builder.interaction.messages[at];
            call.state.get_or_insert((state.trim_matches(['{', '}', ' ']).into(), fragment.location()));
        }
        Ok(())
    }

    /// Follows those of `remarks` that are in comments on this interaction's messages and lifelines.
    fn comments(&mut self, interaction: Element, remarks: &[Line]) -> Result<()> {
        let wanted: HashSet<(&str, &Location)> =
            remarks.iter().map(|line| (&*line.text, &line.location)).collect();
        for comment in interaction.descendants() {
            let mut lines = comment.remarks();
            lines.retain(|line| wanted.contains(&(&*line.text, &line.location)));
            if lines.is_empty() {
                continue;
            }
            let mut about = comment.all("annotatedElement")?;
            about.extend(comment.parent().filter(|_| about.is_empty()));
            for element in about {
                self.script.subject = self.subjects.get(&element.node.id()).copied();
                lines.iter().try_for_each(|line| self.script.remark(line))?;
            }
        }
        Ok(())
    }
}

/// The label that a tool shows: the operation or the signal, if there is one, and the arguments.
fn label(message: Element, sort: Sort) -> String {
    let name = message.name().unwrap_or_default();
    let signature = message.one("signature").ok().flatten().filter(|_| sort != Sort::Reply);
    if name.contains(['(', '[', '<', '«']) || sort == Sort::Reply {
        return name;
    }
    let name = signature.and_then(Element::name).unwrap_or(name);
    let declared = signature.map(parameters).unwrap_or_default();
    let given = message.children("argument").enumerate().filter_map(|(at, argument)| {
        let value = argument.expression().map(|text| match argument.kind() {
            "LiteralString" if !text.starts_with('"') => crate::text::quote(&text),
            _ => text,
        });
        value.or(argument.name()).or(declared.get(at).map(|parameter| parameter.name.clone()))
    });
    let mut arguments: Vec<_> = given.collect();
    arguments.extend(declared.iter().skip(arguments.len()).map(|parameter| parameter.name.clone()));
    let is_operation = signature.is_some_and(|signature| signature.kind() == "Operation");
    if is_operation || !arguments.is_empty() { format!("{name}({})", arguments.join(", ")) } else { name }
}
