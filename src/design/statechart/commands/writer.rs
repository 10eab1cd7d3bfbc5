//! Events for the joints of a chart, and for the outputs that follow them.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use super::joint::{Joint, Move};
use super::slots::{Layout, PHASE, Phase, share_slot, state_slot};
use super::trail::{Share, Time};
use crate::features::Expr;
use crate::model::Action;
use crate::model::commands::{Command, Event};
use crate::model::compose::Term;

/// What is known of an output that one part gives at one time.
#[derive(Default)]
struct Occurrences {
    /// The parts that may have a share while it is due.
    company: BTreeSet<usize>,
    /// How many outputs of its part can follow it.
    most_later: usize,
}

pub(super) struct Writer<'a> {
    pub layout: &'a Layout,
    /// The chart's.
    pub outputs: &'a [String],
    /// Whether a step from the initial situation leads to [`Phase::AnsweringFirst`].
    pub marks_first_answer: bool,
}

/// By a time and a part: the outputs that the part can give then.
type Turns<'j> = BTreeMap<(&'j Time, usize), BTreeMap<&'j (Time, usize), Occurrences>>;

fn turns_of<'j>(joints: impl IntoIterator<Item = &'j Joint>) -> Turns<'j> {
    let mut turns = Turns::new();
    for joint in joints {
        let sharing =
            joint.parts.iter().filter(|(_, moves)| moves.iter().any(|own| own.share != Share::default()));
        let sharing = Vec::from_iter(sharing.map(|(&part, _)| part));
        for (part, own) in joint.moves() {
            for (later, due) in own.share.due.iter().rev().enumerate() {
                let known = turns.entry((&due.0, part)).or_default().entry(due).or_default();
                known.company.extend(&sharing);
                known.most_later = known.most_later.max(later);
            }
        }
    }
    turns
}

impl Writer<'_> {
    /// In each of the `joints`, all steps have outputs or none has.
    pub fn events(&self, joints: &[Joint]) -> Vec<Event> {
        let mut turns = turns_of(joints);
        // A fixpoint tries the events in turn. Outputs come in their order after all steps that have them, so that
        // one round takes each step to its last output. The list is made from its end.
        let mut events = Vec::new();
        for joint in joints.iter().rev() {
            let times =
                joint.moves().flat_map(|(part, own)| own.share.due.iter().map(move |due| (&due.0, part)));
            for turn in BTreeSet::from_iter(times).into_iter().rev() {
                let mut outputs = Vec::from_iter(turns.remove(&turn).into_iter().flatten());
                outputs.sort_by_key(|(_, known)| known.most_later);
                events
                    .extend(outputs.iter().flat_map(|(due, known)| self.giving(due, turn.1, &known.company)));
            }
            events.push(self.event(joint));
        }
        events.reverse();
        events
    }

    /// The events of a faulty machine, in any order. The comparison may start it in any state of the right machine, so
    /// it must also give the outputs that only the `right` joints make due.
    pub fn faulty_events(&self, faulty: &[Joint], right: &[Joint]) -> Vec<Event> {
        let mut events = Vec::from_iter(faulty.iter().map(|joint| self.event(joint)));
        for ((_, part), outputs) in turns_of(right.iter().chain(faulty)) {
            events.extend(outputs.iter().flat_map(|(due, known)| self.giving(due, part, &known.company)));
        }
        events
    }

    fn event(&self, joint: &Joint) -> Event {
        let has_outputs = joint.has_outputs();
        let mut parts =
            Vec::from_iter(joint.parts.iter().map(|(&part, moves)| self.commands(part, moves, has_outputs)));
        let [resting, answering, first] =
            [Phase::Resting, Phase::Answering, Phase::AnsweringFirst].map(|phase| Term::Value(phase as i64));
        let may_be_first = joint.parts.values().all(|moves| moves.iter().any(|own| own.source == 0));
        let phase = if has_outputs && self.marks_first_answer && may_be_first {
            let is_initial = (0..self.layout.states.len()).map(|part| Term::slot_is(state_slot(part), 0));
            Some(Term::choice(Term::all(is_initial), first, answering))
        } else if has_outputs {
            Some(answering)
        } else {
            joint.starts.then_some(resting)
        };
        parts.extend(phase.map(|phase| vec![assigning(Term::TRUE, vec![(PHASE, phase)])]));
        let condition = if joint.starts { Phase::Unstarted } else { Phase::Resting }.holds();
        Event { condition, needed: joint.needed, ..Event::new(joint.action.clone(), parts) }
    }

    /// A step keeps its shares only if it `has_outputs`.
    fn commands(&self, part: usize, moves: &[Move], has_outputs: bool) -> Vec<Command> {
        let is_in = |state: usize| Term::slot_is(state_slot(part), state as i64);
        let keeps_share = has_outputs && moves.iter().any(|own| own.share != Share::default());
        let changes_state = moves.iter().any(|own| own.source != own.target);
        let mut counts = HashMap::<_, usize>::new();
        moves.iter().for_each(|own| *counts.entry(own.source).or_default() += 1);
        // The states in which nothing can happen need just one command for each set of marks.
        let (mut commands, mut staying) = (Vec::new(), BTreeMap::<_, BTreeSet<_>>::new());
        for own in moves {
            let does_nothing =
                own.source == own.target && own.guard == Expr::True && own.share == Share::default();
            if does_nothing && counts[&own.source] == 1 {
                staying.entry(own.marks).or_default().insert(own.source);
                continue;
            }
            let share =
                keeps_share.then(|| (share_slot(part), Term::Value(self.layout.value_of(part, &own.share))));
            commands.push(Command {
                guard: own.guard.clone(),
                target: changes_state.then_some((state_slot(part), own.target as i64)),
                origins: own.share.links().collect(),
                marks: own.marks,
                ..assigning(is_in(own.source), Vec::from_iter(share))
            });
        }
        for (marks, states) in staying {
            let is_anywhere = states.len() == self.layout.states[part].len();
            let condition = if is_anywhere { Term::TRUE } else { Term::any(states.into_iter().map(is_in)) };
            commands.push(Command { marks, ..Command::when(condition) });
        }
        commands
    }

    /// The events by which `part` gives the output that is `due`. That happens once no part of its `company` has an earlier one.
    fn giving(&self, due: &(Time, usize), part: usize, company: &BTreeSet<usize>) -> Vec<Event> {
        let none_has = |is_unwanted: &dyn Fn(&(Time, usize)) -> bool| {
            let others = company.iter().filter(|&&other| other != part);
            Term::all(others.flat_map(|&other| self.layout.avoiding(other, is_unwanted)))
        };
        let (is_next, are_done) = (none_has(&|other| other < due), none_has(&|_| true));
        let is = |share: &Share| Term::slot_is(share_slot(part), self.layout.value_of(part, share));
        let set = |part, share: &Share| (share_slot(part), Term::Value(self.layout.value_of(part, share)));
        let going_on = |shares: &[&Share]| {
            Vec::from_iter(shares.iter().map(|share| assigning(is(share), vec![set(part, &share.rest())])))
        };
        let (last, earlier): (Vec<_>, Vec<_>) = self.layout.shares[part]
            .list
            .iter()
            .filter(|share| share.due.first() == Some(due))
            .partition(|share| share.due.len() == 1);

        let mut cases = Vec::new();
        if !earlier.is_empty() {
            cases.push((is_next.clone(), going_on(&earlier)));
        }
        if !last.is_empty() && are_done != is_next {
            cases.push((is_next.and(are_done.clone().negated()), going_on(&last)));
        }
        if !last.is_empty() {
            // Once the machine rests, it no longer matters how it got there.
            let emptied = company.iter().map(|&part| set(part, &Share::default()));
            let resting = emptied.chain([(PHASE, Term::Value(Phase::Resting as i64))]);
            cases.push((are_done, vec![assigning(Term::any(last.into_iter().map(is)), resting.collect())]));
        }
        let action = Action::new(&self.outputs[due.1]);
        // The shares imply the phase. Reading it all the same gives these events their turns among the others.
        let event = |(condition, commands)| Event {
            condition: Phase::Resting.holds().negated().and(condition),
            ..Event::new(action.clone(), vec![commands])
        };
        cases.into_iter().map(event).collect()
    }
}

fn assigning(condition: Term, values: Vec<(usize, Term)>) -> Command {
    Command {
        assignments: Vec::from_iter((!values.is_empty()).then_some(values)),
        ..Command::when(condition)
    }
}
