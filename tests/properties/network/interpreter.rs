//! What one product of a random network does, from the manual's definitions.

use std::collections::{BTreeMap, BTreeSet};

use refam::features::Product;

use super::data::{Context, Data};
use super::line::{Label, Level, Line};
use super::{Component, Network};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    In(usize),
    /// Before the reply of a line, with the `x` that it repeats.
    Replying {
        line: usize,
        x: i64,
    },
}

type State = (Vec<Place>, Data);

/// A state of one product, as properties see it.
pub struct Snapshot {
    /// The written state of each component.
    pub places: Vec<usize>,
    pub data: Data,
    pub is_final: bool,
    pub steps: Vec<Move>,
}

pub struct Move {
    /// That of its action, before it is hidden.
    pub name: &'static str,
    pub value: i64,
    pub movers: Vec<usize>,
    pub target: usize,
}

/// What one component is ready to do.
#[derive(Clone, Copy)]
struct Offer<'n> {
    component: usize,
    label: &'n Label,
    value: i64,
    /// The line whose updates run. `None` for a reply.
    line: Option<&'n Line>,
    target: Place,
}

impl Component {
    fn written_state(&self, place: Place) -> usize {
        match place {
            Place::In(state) => state,
            Place::Replying { line, .. } => self.lines[line].target,
        }
    }

    /// Each place with its name.
    fn places(&self) -> Vec<(Place, String)> {
        let mut places = Vec::from_iter((0..3).map(|state| (Place::In(state), format!("s{state}"))));
        let mut uses = BTreeMap::new();
        for (at, line) in self.lines.iter().enumerate() {
            let Some(reply) = line.reply_text() else { continue };
            for x in 0..=i64::from(line.echoes()) {
                let name = format!("s{} (before {reply})", line.target);
                let number = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
                let name = if number == 1 { name } else { format!("{name} #{number}") };
                places.push((Place::Replying { line: at, x }, name));
            }
        }
        places
    }

    /// The labels that it has from `place`, each with its line.
    fn leaving(&self, place: Place) -> Vec<(&Label, &Line)> {
        match place {
            Place::In(state) => {
                self.lines.iter().filter(|it| it.source == state).map(|it| (&it.label, it)).collect()
            }
            Place::Replying { line, .. } => {
                self.lines[line].reply.iter().map(|it| (it, &self.lines[line])).collect()
            }
        }
    }

    fn has(&self, name: &str, listening: bool) -> bool {
        self.lines
            .iter()
            .flat_map(Line::labels)
            .any(|label| label.name == name && label.listens() == listening)
    }

    /// Whether a line is enabled with `value`. `None` if finding out goes wrong.
    fn applies(&self, at: usize, value: Option<i64>, data: &Data, context: Context) -> Option<bool> {
        let line = &self.lines[at];
        if !line.guard.evaluate(&context.has)
            || value.is_some_and(|it| !line.label.values(data, context).contains(&it))
        {
            return Some(false);
        }
        for (other, rival) in self.lines.iter().enumerate().filter(|_| line.is_else) {
            let counts = other != at && rival.has_action_of(line) && (other < at || !rival.is_else);
            if counts && self.applies(other, value.filter(|_| line.label.listens()), data, context)? {
                return Some(false);
            }
        }
        (line.condition.run)(data, context)
    }

    fn offers(
        &self,
        component: usize,
        place: Place,
        data: &Data,
        context: Context,
    ) -> Option<Vec<Offer<'_>>> {
        let mut offers = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            if let (Place::Replying { line: pending, x }, Some(label)) = (place, &line.reply)
                && pending == at
            {
                let (values, target) = (
                    if line.echoes() { vec![x] } else { label.values(data, context) },
                    Place::In(line.target),
                );
                offers.extend(values.into_iter().map(|value| Offer {
                    component,
                    label,
                    value,
                    line: None,
                    target,
                }));
            }
            for value in
                line.label.values(data, context).into_iter().filter(|_| place == Place::In(line.source))
            {
                let target = match line.reply {
                    Some(_) => Place::Replying { line: at, x: if line.echoes() { value } else { 0 } },
                    None => Place::In(line.target),
                };
                let offer = Offer { component, label: &line.label, value, line: Some(line), target };
                offers.extend(self.applies(at, Some(value), data, context)?.then_some(offer));
            }
        }
        Some(offers)
    }
}

impl Network {
    pub fn initial(&self) -> String {
        self.describe(&self.start())
    }

    fn start(&self) -> State {
        (vec![Place::In(0); self.components.len()], Data::default())
    }

    /// The states that `product` reaches, each with whether it is a deadlock. No step may go wrong.
    pub fn reached(&self, product: &Product) -> BTreeMap<String, bool> {
        let (mut stack, mut reached) = (vec![self.start()], BTreeMap::new());
        while let Some(state) = stack.pop() {
            let steps = self.steps(product, &state).unwrap();
            let is_final = self.has_ended(product, &state);
            if reached.insert(self.describe(&state), steps.is_empty() && !is_final).is_none() {
                stack.extend(steps.into_iter().map(|(_, next)| next));
            }
        }
        reached
    }

    fn has_ended(&self, product: &Product, (places, _): &State) -> bool {
        let present = (0..places.len()).filter(|&at| product.satisfies(&self.components[at].presence));
        let has_ended = |at: usize| matches!(places[at], Place::In(own) if self.is_final(at, own));
        present.clone().count() > 0 && present.clone().all(has_ended)
    }

    /// The states that `product` reaches, with the start first. No step may go wrong.
    pub fn snapshots(&self, product: &Product) -> Vec<Snapshot> {
        let (mut states, mut snapshots) = (vec![self.start()], Vec::new());
        let mut numbers = BTreeMap::from([(self.start(), 0)]);
        while let Some(state) = states.get(snapshots.len()).cloned() {
            let mut steps = Vec::new();
            for (way, next) in self.ways(product, &state).unwrap() {
                let target = *numbers.entry(next).or_insert_with_key(|next| {
                    states.push(next.clone());
                    states.len() - 1
                });
                let name = if way[0].label.name == "a" && self.hides_a { "z" } else { way[0].label.name };
                let movers = way.iter().map(|offer| offer.component).collect();
                steps.push(Move { name, value: way[0].value, movers, target });
            }
            let places =
                self.components.iter().zip(&state.0).map(|(it, &place)| it.written_state(place)).collect();
            snapshots.push(Snapshot {
                places,
                is_final: self.has_ended(product, &state),
                data: state.1,
                steps,
            });
        }
        snapshots
    }

    /// The transitions that `product` can reach, or `None` if one goes wrong.
    pub fn interpret(&self, product: &Product) -> Option<BTreeSet<String>> {
        let mut stack = vec![self.start()];
        let (mut seen, mut transitions) = (BTreeSet::from_iter(stack.clone()), BTreeSet::new());
        while let Some(state) = stack.pop() {
            let source = self.describe(&state);
            for (label, next) in self.steps(product, &state)? {
                transitions.insert(format!("{source} -> {} : {label}", self.describe(&next)));
                stack.extend(seen.insert(next.clone()).then_some(next));
            }
        }
        Some(transitions)
    }

    /// The features of the lines that leave the components' places in `state`, whatever their `when`:
    /// of those that `is_met` accepts, given the labels that a line can have and whether it needs no prompt.
    pub fn written_features(
        &self,
        state: &str,
        is_met: impl Fn(&[String], bool) -> bool,
    ) -> BTreeSet<String> {
        let mut leaving = Vec::new();
        for (at, component) in self.components.iter().enumerate() {
            let is_there = |(_, name): &(Place, String)| state.contains(&format!("P{at}.{name},"));
            let (place, _) = self.components[at].places().into_iter().find(is_there).unwrap();
            leaving.extend(component.leaving(place).into_iter().map(|(label, line)| (at, label, line)));
        }
        let mut features = BTreeSet::new();
        for &(component, label, line) in &leaving {
            let has_sender = self
                .components
                .iter()
                .enumerate()
                .any(|(at, it)| at != component && it.has(label.name, false));
            let is_unprompted = if label.listens() && has_sender {
                leaving.iter().any(|(_, other, _)| other.name == label.name && other.mark == "!")
            } else {
                !label.listens() || label.name == "a" && self.hides_a
            };
            let values = match label.argument.map(|argument| argument.text) {
                None => vec![0, 1],
                Some("1") => vec![1],
                Some(_) => vec![0, 1, 2],
            };
            let name = |value| if label.name == "v" { format!("v({value})") } else { label.name.into() };
            if is_met(&Vec::from_iter(values.into_iter().map(name)), is_unprompted) {
                let named = line.guard.features().chain(self.components[component].presence.features());
                features.extend(named.map(ToString::to_string).chain(line.features().map(String::from)));
            }
        }
        features
    }

    /// Each step's label and target. `None` if one goes wrong.
    fn steps(&self, product: &Product, state: &State) -> Option<Vec<(String, State)>> {
        Some(self.ways(product, state)?.into_iter().map(|(way, next)| (self.label(&way), next)).collect())
    }

    fn ways(&self, product: &Product, (places, data): &State) -> Option<Vec<(Vec<Offer<'_>>, State)>> {
        let has = |feature: &str| product.has(feature);
        let second_is_at_start = self.components[1].written_state(places[1]) == 0;
        let context = |component: usize| Context { has: &has, second_is_at_start, i: component as i64 % 3 };
        let present =
            Vec::from_iter((0..places.len()).filter(|&at| product.satisfies(&self.components[at].presence)));
        let mut offers = Vec::new();
        for &at in &present {
            offers.extend(self.components[at].offers(at, places[at], data, context(at))?);
        }
        let mut steps = Vec::new();
        for way in self.joint_steps(&offers, &present) {
            let mut next = (places.clone(), data.clone());
            for offer in &way {
                next.0[offer.component] = offer.target;
                offer
                    .line
                    .map_or(Some(()), |line| (line.update.run)(&mut next.1, context(offer.component)))?;
            }
            steps.push((way, next));
        }
        Some(steps)
    }

    /// Who takes which offer in each step: the sender first, and then in order.
    fn joint_steps<'n>(&self, offers: &[Offer<'n>], present: &[usize]) -> Vec<Vec<Offer<'n>>> {
        let (all, mut steps) = (0..self.components.len(), Vec::new());
        for (name, value) in [("tau", 0), ("a", 0), ("b", 0), ("v", 0), ("v", 1), ("v", 2)] {
            let fitting =
                offers.iter().copied().filter(|offer| (offer.label.name, offer.value) == (name, value));
            let has = |component: usize, listening| self.components[component].has(name, listening);
            let has_inner_sender = all.clone().any(|sender| {
                has(sender, false) && all.clone().any(|other| other != sender && has(other, true))
            });
            let sent = fitting.clone().filter(|offer| !offer.label.listens()).map(Some);
            for sender in sent.chain((!has_inner_sender).then_some(None)) {
                let mut ways = vec![Vec::from_iter(sender)];
                let is_asked =
                    |&&other: &&usize| has(other, true) && sender.is_none_or(|it| it.component != other);
                for &listener in present.iter().filter(is_asked) {
                    let own =
                        fitting.clone().filter(|offer| offer.component == listener && offer.label.listens());
                    let longer = ways
                        .iter()
                        .flat_map(|way| own.clone().map(move |offer| [&way[..], &[offer]].concat()));
                    ways = longer.collect();
                }
                steps.extend(ways.into_iter().filter(|way| !way.is_empty()));
            }
        }
        steps
    }

    fn label(&self, way: &[Offer]) -> String {
        let mark = ["!", "?"].into_iter().find(|mark| way.iter().any(|offer| offer.label.mark == *mark));
        match way[0].label.name {
            "a" if self.hides_a => "tau".into(),
            "v" => format!("v({}){}", way[0].value, mark.unwrap_or("")),
            name => format!("{name}{}", mark.unwrap_or("")),
        }
    }

    fn describe(&self, (places, data): &State) -> String {
        let name = |(at, place): (usize, &Place)| match place {
            Place::In(state) => format!("P{at}.s{state}, "),
            _ => format!(
                "P{at}.{}, ",
                self.components[at].places().into_iter().find(|it| it.0 == *place).unwrap().1
            ),
        };
        String::from_iter(places.iter().enumerate().map(name)) + &data.show(self.level == Level::Everything)
    }
}
