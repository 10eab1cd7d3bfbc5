//! Likely slips in a network: misspelt actions, and variables that are never read. Finding them explores nothing.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::typos::{Likeness, Name};
use super::{Network, Term};
use crate::model::{ActionKind, Slip, SlipKind};
use crate::{Location, tuning};

/// Who has the actions of one channel, and where.
struct Usage<'a> {
    text: &'a str,
    name: Name,
    is_hidden: bool,
    senders: BTreeSet<usize>,
    listeners: BTreeSet<usize>,
    /// By component, its first transition for it. The instances of one component have the same.
    places: HashMap<usize, &'a Location>,
}

impl Usage<'_> {
    /// The place of its first transition, if nobody sends it, and only instances of one component listen.
    fn sole_listener(&self) -> Option<&Location> {
        let place = *self.places.get(self.listeners.first()?)?;
        (self.senders.is_empty() && self.places.values().all(|&other| other == place)).then_some(place)
    }

    /// The first component that has it and is none of `these`, a sender if there is one.
    fn user_besides(&self, these: &BTreeSet<usize>) -> Option<usize> {
        self.senders.iter().chain(&self.listeners).copied().find(|user| !these.contains(user))
    }

    /// How alike the names must be, for this to be taken for a slip for `meant`. `None` if it never is.
    fn likeness_needed(&self, meant: &Self) -> Option<Likeness> {
        meant.user_besides(&self.listeners)?;
        Some(if self.listeners.iter().any(|listener| meant.places.contains_key(listener)) {
            // Whoever writes both names may mean two actions, or have slipped in one of several lines.
            Likeness::Plain
        } else if meant.is_hidden && meant.listeners.is_empty() {
            // What is sent to nobody, and hidden too, lacks its listener.
            Likeness::Words
        } else {
            Likeness::Likely
        })
    }
}

impl Network {
    /// In the order of their places.
    pub(super) fn slips(&self) -> Vec<Slip> {
        let mut slips = [self.misspelt_actions(), self.unread_variables()].concat();
        slips.sort_by(|a, b| {
            (a.location.file(), a.location.line()).cmp(&(b.location.file(), b.location.line()))
        });
        slips
    }

    /// By channel.
    fn usages(&self) -> Vec<Usage<'_>> {
        let unused = |at: usize| {
            let (senders, listeners, places) = Default::default();
            let (text, is_hidden) = (self.first_names[at].as_str(), self.channels[at] == "tau");
            Usage { text, name: Name::new(text), is_hidden, senders, listeners, places }
        };
        let mut usages = Vec::from_iter((0..self.first_names.len()).map(unused));
        for rule in self.rules.iter().filter(|rule| rule.kind != ActionKind::Internal) {
            let (Some(usage), Some(origin)) = (usages.get_mut(rule.channel), rule.origin) else { continue };
            let side = if rule.listens() { &mut usage.listeners } else { &mut usage.senders };
            side.insert(rule.component);
            usage.places.entry(rule.component).or_insert(&self.written[origin.index()].0);
        }
        usages
    }

    fn misspelt_actions(&self) -> Vec<Slip> {
        if self.components.len() < 2 {
            return Vec::new();
        }
        let (usages, mut by_numbers) = (self.usages(), HashMap::<_, Vec<_>>::new());
        for usage in &usages {
            by_numbers.entry(&usage.name.numbers).or_default().push(usage);
        }
        let (mut slips, mut lines, mut comparisons) = (Vec::new(), HashSet::new(), 0);
        // Of two spellings, the later is the likelier slip.
        for own in usages.iter().rev() {
            let Some(place) = own.sole_listener().filter(|place| !lines.contains(place)) else { continue };
            let others = &by_numbers[&own.name.numbers];
            comparisons += others.len();
            if comparisons > tuning::NAMES_COMPARED_FOR_SLIPS {
                break;
            }
            let alike = others.iter().filter_map(|&meant| {
                let likeness = own.name.likeness_to(&meant.name)?;
                (likeness >= own.likeness_needed(meant)?).then_some((likeness, meant))
            });
            let likeliest =
                alike.min_by_key(|(likeness, meant)| (Reverse(*likeness), meant.senders.is_empty()));
            if let Some((_, meant)) = likeliest {
                // If each of two names has just one listener, nothing tells which is wrong, and one slip says it all.
                lines.extend([place].into_iter().chain(meant.sole_listener()));
                slips.extend(self.misspelling(own, meant, place));
            }
        }
        slips
    }

    fn misspelling(&self, own: &Usage, meant: &Usage, place: &Location) -> Option<Slip> {
        let (listener, other) = (*own.listeners.first()?, meant.user_besides(&own.listeners)?);
        let verb = if meant.senders.contains(&other) { "sends" } else { "listens to" };
        let (name, listener, user) =
            (own.text, &self.components[listener].name, &self.components[other].name);
        Some(Slip {
            location: place.clone(),
            kind: SlipKind::MisspeltAction { meant: meant.text.into() },
            name: name.into(),
            message: format!("`{listener}` listens to `{name}`, which no other component has"),
            suggestion: format!(
                "did you mean `{}`, which `{user}` {verb} at {}?",
                meant.text, meant.places[&other]
            ),
        })
    }

    /// By declaration: whether something other than its own updates reads it.
    fn are_read(&self) -> Vec<bool> {
        // A slot without a declaration is a component's state, or a variable of a model in another format.
        let mut declared_by = vec![None; self.variables.len()];
        for (at, declaration) in self.declarations.iter().enumerate() {
            declared_by[declaration.variables.clone()].fill(Some(at));
        }
        let declaration = |slot: usize| declared_by.get(slot).copied().flatten();
        let mut are_read = vec![false; self.declarations.len()];
        let mut note = |term: &Term, updated: Option<usize>| {
            for subterm in term.subterms() {
                let read = match subterm {
                    Term::Variable(slot) => declaration(*slot),
                    Term::Element(place) => declaration(place.among.start),
                    _ => None,
                };
                if let Some(read) = read.filter(|&read| Some(read) != updated) {
                    are_read[read] = true;
                }
            }
        };
        for rule in &self.rules {
            // A conjunct still counts where a constant beside it makes the whole condition false.
            rule.observed().chain(&rule.conjuncts).for_each(|term| note(term, None));
            for update in &rule.updates {
                update.terms().into_iter().for_each(|term| note(term, declaration(update.writes().start)));
            }
        }
        are_read
    }

    /// One slip for each `var` line whose variable is read in no instance.
    fn unread_variables(&self) -> Vec<Slip> {
        let read = self.declarations.iter().zip(self.are_read()).filter(|(_, is_read)| *is_read);
        let mut settled: HashSet<_> = read.map(|(declaration, _)| &declaration.location).collect();
        let unread = self.declarations.iter().filter(|declaration| settled.insert(&declaration.location));
        let slips = unread.map(|declaration| Slip {
            location: declaration.location.clone(),
            kind: SlipKind::UnreadVariable,
            name: declaration.name.clone(),
            message: format!("the variable `{}` is never read", declaration.name),
            suggestion:
                "use it in a `when`, an argument, another variable's update or a property, or remove it"
                    .into(),
        });
        slips.collect()
    }
}
