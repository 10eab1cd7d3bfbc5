//! Which transitions an action fires: in every parallel region at once, and inner ones before outer.
//!
//! Whether a transition is enabled depends on the product, so each selection has a condition: that
//! the transitions which would come before it, or with it, are disabled.

use super::machine::{Arrow, Machine};
use super::run::{Run, Situation};
use super::{Reach, VertexId, VertexKind};
use crate::features::Expr;
use crate::model::Action;
use crate::{Limit, Result};

/// Transitions that fire together, if none of those that they depend on is enabled.
#[derive(Clone, Default)]
struct Selection<'a> {
    arrows: Vec<&'a Arrow>,
    unless: Vec<Expr>,
}

/// How a state and all within it answer an event.
#[derive(Default)]
struct Answer<'a> {
    selections: Vec<Selection<'a>>,
    /// If one of these holds, some selection is enabled whatever the text guards mean.
    enabled: Vec<Expr>,
}

impl Machine {
    /// Every step from `at`, with its action.
    pub(super) fn steps(&self, at: &Situation) -> Result<Vec<(&str, Run<'_>)>> {
        let mut arrows: Vec<_> = at.active.iter().flat_map(|&vertex| &self.role(vertex).outgoing).collect();
        arrows.retain(|arrow| arrow.has_trigger || self.is_complete(at, arrow.source));
        arrows.sort_by_key(|arrow| arrow.origin);
        let has_one_source = arrows.iter().all(|arrow| arrow.source == arrows[0].source);
        let (mut steps, mut answered) = (Vec::new(), hashbrown::HashSet::new());
        for arrow in arrows {
            if has_one_source || !self.is_event(arrow) {
                steps.extend(self.fire(at, &[arrow])?.into_iter().map(|run| (arrow.action.label(), run)));
            } else if answered.insert(&arrow.action) {
                steps.extend(
                    self.event(at, &arrow.action)?.into_iter().map(|run| (arrow.action.label(), run)),
                );
            }
        }
        Ok(steps)
    }

    /// Whether each region of `state` that has a final state is in one.
    fn is_complete(&self, at: &Situation, state: VertexId) -> bool {
        let mut inside = self.active_in(at, state).into_iter().map(|vertex| &self.chart[vertex]);
        inside.all(|vertex| vertex.kind == VertexKind::Final || !self.region(vertex.region).has_final)
    }

    fn event(&self, at: &Situation, event: &Action) -> Result<Vec<Run<'_>>> {
        let mut runs = Vec::new();
        for selection in self.answer(at, VertexId::ROOT, event)?.selections {
            for arrows in self.compatible(&selection.arrows)? {
                let mut unless = selection.unless.clone();
                // A state whose transition lost a conflict takes another, if it has one that fits.
                for loser in selection.arrows.iter().filter(|arrow| self.clashes(&arrows, arrow)) {
                    for other in
                        self.answering(loser.source, event).filter(|other| !self.clashes(&arrows, other))
                    {
                        unless.extend(self.enabled(at, other)?);
                    }
                }
                for mut run in self.fire(at, &arrows)? {
                    // A transition that lost a conflict, or its source, was enabled too.
                    run.possible.extend(selection.arrows.iter().map(|arrow| arrow.guard.possible.clone()));
                    run.possible.extend(unless.iter().map(|enabled| !enabled.clone()));
                    runs.push(run);
                }
                Limit::StepBranches.check(runs.len())?;
            }
        }
        Ok(runs)
    }

    fn answer(&self, at: &Situation, state: VertexId, event: &Action) -> Result<Answer<'_>> {
        let mut answer = Answer::default();
        for inner in self.active_in(at, state) {
            answer = answer.beside(self.answer(at, inner, event)?)?;
        }
        let inner_enabled = answer.enabled.clone();
        for arrow in self.answering(state, event) {
            answer.selections.push(Selection { arrows: vec![arrow], unless: inner_enabled.clone() });
            answer.enabled.extend(self.enabled(at, arrow)?);
        }
        Ok(answer)
    }

    fn answering<'a>(&'a self, state: VertexId, event: &Action) -> impl Iterator<Item = &'a Arrow> {
        self.role(state).outgoing.iter().filter(move |arrow| arrow.action == *event && self.is_event(arrow))
    }

    /// Conditions, each of which makes sure that `arrow` can fire.
    fn enabled(&self, at: &Situation, arrow: &Arrow) -> Result<Vec<Expr>> {
        Ok(self.fire(at, &[arrow])?.into_iter().map(|run| Expr::all(run.certain)).collect())
    }

    /// Whether `arrow` leaves the source of one of `others`, or the other way round.
    fn clashes(&self, others: &[&Arrow], arrow: &Arrow) -> bool {
        let leaves = |a: &Arrow, b: &Arrow| {
            a.reach != Reach::Internal && self.chart.holds(self.left_between(a.source, a.target), b.source)
        };
        others
            .iter()
            .any(|&other| !std::ptr::eq(other, arrow) && (leaves(other, arrow) || leaves(arrow, other)))
    }

    /// The largest subsets of `arrows` in which none leaves the source of another.
    fn compatible<'a>(&self, arrows: &[&'a Arrow]) -> Result<Vec<Vec<&'a Arrow>>> {
        let fits = |set: &[&Arrow], arrow| !self.clashes(set, arrow);
        let mut sets = vec![Vec::new()];
        for &arrow in arrows {
            let with = sets.iter().filter(|set| fits(set, arrow)).map(|set| [set, &[arrow][..]].concat());
            let without = sets.iter().filter(|_| !fits(arrows, arrow)).cloned();
            sets = with.chain(without).collect();
            Limit::StepBranches.check(sets.len())?;
        }
        sets.retain(|set| arrows.iter().filter(|arrow| fits(set, arrow)).count() == set.len());
        Ok(sets)
    }
}

impl Answer<'_> {
    /// The answer of two parallel parts: both fire, or one does because the other cannot.
    fn beside(self, other: Self) -> Result<Self> {
        Limit::StepBranches.check(self.selections.len().saturating_mul(other.selections.len()))?;
        let mut selections = Vec::new();
        for own in &self.selections {
            selections.extend(other.selections.iter().map(|theirs| Selection {
                arrows: [&own.arrows[..], &theirs.arrows].concat(),
                unless: [&own.unless[..], &theirs.unless].concat(),
            }));
        }
        for (firing, idle) in [(&self, &other), (&other, &self)] {
            if !idle.enabled.contains(&Expr::True) {
                selections.extend(firing.selections.iter().map(|own| Selection {
                    arrows: own.arrows.clone(),
                    unless: [&own.unless[..], &idle.enabled].concat(),
                }));
            }
        }
        Ok(Self { selections, enabled: [self.enabled, other.enabled].concat() })
    }
}
