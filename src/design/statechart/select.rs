//! Which transitions an action fires: in every parallel region at once, and inner ones before outer.
//!
//! Whether a transition is enabled depends on the product, so each selection has a condition: that
//! the transitions which would come before it, or with it, are disabled.

use super::focus::Focus;
use super::machine::{Arrow, Machine};
use super::run::Run;
use super::situation::Situation;
use super::{Reach, VertexId, VertexKind};
use crate::Result;
use crate::features::Expr;
use crate::model::{Action, OriginId};

/// Transitions that fire together, if none of those that they depend on is enabled.
#[derive(Clone, Default)]
pub(super) struct Selection<'a> {
    pub arrows: Vec<&'a Arrow>,
    unless: Vec<Expr>,
    /// Those of [`Reaction::hiding`] within which a hidden transition is selected too.
    pub hiding: Vec<VertexId>,
}

/// How a state and all within it answer an event.
#[derive(Default)]
pub(super) struct Answer<'a> {
    pub selections: Vec<Selection<'a>>,
    /// If one of these holds, some selection is enabled whatever the text guards mean.
    pub enabled: Vec<Expr>,
}

/// The transitions of a selection that win their conflicts, and what must hold besides the guards on their way.
pub(super) struct Firing<'a> {
    pub arrows: Vec<&'a Arrow>,
    pub guards: Vec<Expr>,
}

/// An event in a situation.
pub(super) struct Reaction<'a, 'b> {
    pub machine: &'a Machine,
    pub at: &'b Situation,
    pub event: &'b Action,
    pub focus: Focus<'a>,
    /// The states within which regions that the focus hides may answer the event.
    pub hiding: &'b [VertexId],
}

impl Machine {
    /// Every step from `at`, with its action.
    pub(super) fn steps<'a>(&'a self, at: &Situation, focus: Focus<'a>) -> Result<Vec<(&'a str, Run<'a>)>> {
        let arrows = self.ready_arrows(at);
        let has_one_source = arrows.iter().all(|arrow| arrow.source == arrows[0].source);
        let (mut steps, mut answered) = (Vec::new(), hashbrown::HashSet::new());
        for arrow in arrows {
            let runs = if has_one_source || !self.is_event(arrow) {
                self.fire(at, &[arrow], focus)?
            } else if answered.insert(&arrow.action) {
                Reaction { machine: self, at, event: &arrow.action, focus, hiding: &[] }.runs()?
            } else {
                continue;
            };
            steps.extend(runs.into_iter().map(|run| (arrow.action.label(), run)));
        }
        Ok(steps)
    }

    /// The arrows that can start a step from `at`, as they were written.
    pub(super) fn ready_arrows(&self, at: &Situation) -> Vec<&Arrow> {
        let mut arrows: Vec<_> = at.active.iter().flat_map(|&vertex| &self.role(vertex).outgoing).collect();
        arrows.retain(|arrow| self.is_ready(at, arrow));
        arrows.sort_by_key(|arrow| arrow.origin);
        arrows
    }

    /// The link with which the first of the [`Self::steps`] starts. Finding it works out none of them.
    pub(super) fn first_origin(&self, at: &Situation) -> Option<OriginId> {
        let mut arrows = self.ready_arrows(at);
        let first = *arrows.first()?;
        arrows.retain(|arrow| self.is_event(first) && self.is_event(arrow) && arrow.action == first.action);
        let mut chosen = first;
        // The first region that answers goes first, and within it the innermost state.
        let mut within = None;
        for state in self.active_from(at, VertexId::ROOT) {
            if let Some(arrow) = arrows.iter().find(|arrow| arrow.source == state)
                && within.is_none_or(|outer| self.chart.holds(outer, state))
            {
                (chosen, within) = (arrow, Some(state));
            }
        }
        chosen.origin
    }

    /// An arrow with no trigger waits until each region of its source that has a final state is in one.
    pub(super) fn is_ready(&self, at: &Situation, arrow: &Arrow) -> bool {
        let has_ended = |vertex: VertexId| {
            self.chart[vertex].kind == VertexKind::Final || !self.region(self.chart[vertex].region).has_final
        };
        arrow.has_trigger || self.active_in(at, arrow.source).into_iter().all(has_ended)
    }

    /// Whether `arrow` itself leaves `state`, whatever follows its target.
    pub(super) fn leaves(&self, arrow: &Arrow, state: VertexId) -> bool {
        arrow.reach != Reach::Internal
            && self.chart.holds(self.left_between(arrow.source, arrow.target), state)
    }

    /// Whether `arrow` leaves the source of one of `others`, or the other way round.
    pub(super) fn clashes(&self, others: &[&Arrow], arrow: &Arrow) -> bool {
        others.iter().any(|&other| {
            !std::ptr::eq(other, arrow)
                && (self.leaves(other, arrow.source) || self.leaves(arrow, other.source))
        })
    }
}

impl<'a> Reaction<'a, '_> {
    fn runs(&self) -> Result<Vec<Run<'a>>> {
        let mut runs = Vec::new();
        for selection in self.answer(VertexId::ROOT)?.selections {
            for Firing { arrows, guards } in self.firings(&selection, |_| false)? {
                for mut run in self.machine.fire(self.at, &arrows, self.focus)? {
                    run.possible.extend(guards.iter().cloned());
                    runs.push(run);
                }
                self.focus.check_branches(runs.len())?;
            }
        }
        Ok(runs)
    }

    /// The ways to settle the conflicts in `selection`. An arrow that `is_beaten` loses to a hidden one.
    pub fn firings(
        &self,
        selection: &Selection<'a>,
        is_beaten: impl Fn(&Arrow) -> bool,
    ) -> Result<Vec<Firing<'a>>> {
        let unbeaten = Vec::from_iter(selection.arrows.iter().copied().filter(|arrow| !is_beaten(arrow)));
        let mut firings = Vec::new();
        for arrows in self.compatible(&unbeaten)? {
            let loses = |arrow: &&Arrow| is_beaten(arrow) || self.machine.clashes(&arrows, arrow);
            let mut unless = selection.unless.clone();
            // A state whose transition lost a conflict takes another, if it has one that fits.
            for loser in selection.arrows.iter().copied().filter(loses) {
                for other in self.answering(loser.source).filter(|other| !loses(other)) {
                    unless.extend(self.enabled(other)?);
                }
            }
            // A transition that lost a conflict, or its source, was enabled too.
            let selected = selection.arrows.iter().map(|arrow| arrow.guard.possible.clone());
            firings
                .push(Firing { guards: selected.chain(unless.into_iter().map(|it| !it)).collect(), arrows });
        }
        Ok(firings)
    }

    pub fn answer(&self, state: VertexId) -> Result<Answer<'a>> {
        let mut answer = self.answer_of_all(self.machine.active_in(self.at, state))?;
        if self.hiding.contains(&state) {
            let selections = vec![Selection { hiding: vec![state], ..Selection::default() }];
            answer = answer.beside(Answer { selections, enabled: Vec::new() }, self.focus)?;
        }
        let inner_enabled = answer.enabled.clone();
        for arrow in self.answering(state) {
            let unless = inner_enabled.clone();
            answer.selections.push(Selection { arrows: vec![arrow], unless, hiding: Vec::new() });
            answer.enabled.extend(self.enabled(arrow)?);
        }
        Ok(answer)
    }

    /// The answer of `states` that are active side by side.
    pub fn answer_of_all(&self, states: impl IntoIterator<Item = VertexId>) -> Result<Answer<'a>> {
        states
            .into_iter()
            .try_fold(Answer::default(), |all, state| all.beside(self.answer(state)?, self.focus))
    }

    pub fn answering(&self, state: VertexId) -> impl Iterator<Item = &'a Arrow> {
        let arrows = self.machine.role(state).outgoing.iter();
        arrows.filter(|arrow| arrow.action == *self.event && self.machine.is_event(arrow))
    }

    /// Conditions, each of which makes sure that `arrow` can fire.
    fn enabled(&self, arrow: &'a Arrow) -> Result<Vec<Expr>> {
        let runs = self.machine.fire(self.at, &[arrow], self.focus)?;
        Ok(runs.into_iter().map(|run| Expr::all(run.certain)).collect())
    }

    /// The largest subsets of `arrows` in which none leaves the source of another.
    fn compatible(&self, arrows: &[&'a Arrow]) -> Result<Vec<Vec<&'a Arrow>>> {
        let fits = |set: &[&Arrow], arrow| !self.machine.clashes(set, arrow);
        if arrows.iter().all(|arrow| fits(arrows, arrow)) {
            return Ok(vec![arrows.to_vec()]);
        }
        let mut sets = vec![Vec::new()];
        for (at, &arrow) in arrows.iter().enumerate() {
            let rivals =
                Vec::from_iter(arrows[at + 1..].iter().copied().filter(|later| !fits(&[arrow], later)));
            // A largest set lacks an arrow only for a rival, which it has already or can still get.
            let may_lack = |set: &[&Arrow]| !fits(set, arrow) || rivals.iter().any(|rival| fits(set, rival));
            let with = sets.iter().filter(|set| fits(set, arrow)).map(|set| [set, &[arrow][..]].concat());
            sets = with.chain(sets.iter().filter(|set| may_lack(set)).cloned()).collect();
            self.focus.check_branches(sets.len())?;
        }
        sets.retain(|set| arrows.iter().filter(|arrow| fits(set, arrow)).count() == set.len());
        Ok(sets)
    }
}

impl Answer<'_> {
    /// The answer of two parallel parts: both fire, or one does because the other cannot.
    fn beside(self, other: Self, focus: Focus) -> Result<Self> {
        if other.selections.is_empty() && other.enabled.is_empty() {
            return Ok(self);
        }
        focus.check_branches(self.selections.len().saturating_mul(other.selections.len()))?;
        let mut selections = Vec::new();
        for own in &self.selections {
            selections.extend(other.selections.iter().map(|theirs| Selection {
                arrows: [&own.arrows[..], &theirs.arrows].concat(),
                unless: [&own.unless[..], &theirs.unless].concat(),
                hiding: [&own.hiding[..], &theirs.hiding].concat(),
            }));
        }
        for (firing, idle) in [(&self, &other), (&other, &self)] {
            if !idle.enabled.contains(&Expr::True) {
                selections.extend(firing.selections.iter().map(|own| Selection {
                    arrows: own.arrows.clone(),
                    unless: [&own.unless[..], &idle.enabled].concat(),
                    hiding: own.hiding.clone(),
                }));
            }
        }
        if let Some(product) = focus.product {
            selections.retain(|it| {
                it.arrows.iter().all(|arrow| product.satisfies(&arrow.guard.possible))
                    && !it.unless.iter().any(|enabled| product.satisfies(enabled))
            });
        }
        Ok(Self { selections, enabled: [self.enabled, other.enabled].concat() })
    }
}
