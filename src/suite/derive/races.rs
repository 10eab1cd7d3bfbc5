//! Short tests for what the tours leave out, which is what only a race can reach.
//!
//! A correct system may leave a race inconclusive, and then nothing after it is tested. So each such item
//! gets a path of its own, with as few races as can be.

use hashbrown::HashSet;

use super::nearest::NearestFirst;
use super::prune::Draft;
use super::rounds::{Agenda, Rounds, Strategy};
use super::tour_graph::TourGraph;
use crate::features::Set;
use crate::suite::cover::items::ItemId;
use crate::suite::cover::pacing::Pacing;
use crate::suite::script::Script;
use crate::{Limit, Result};

impl Rounds<'_> {
    /// Whether `script` races in some valid product that shows it.
    pub fn races(&mut self, script: &Script) -> Result<bool> {
        Ok(self.can_race() && self.survey.family.walker(&mut self.space).races(script)?)
    }

    pub fn can_race(&self) -> bool {
        self.survey.pacing == Pacing::AtQuiescence
    }

    /// `script` with the waiting that keeps it from racing, if that is not too long, and as far as some of
    /// `products` can still show it.
    pub fn avoiding_races(&mut self, script: Script, products: Set) -> Result<Script> {
        if !self.can_race() {
            return Ok(script);
        }
        let waiting = self.survey.family.walker(&mut self.space).avoiding_races(script.clone(), products)?;
        Ok(if self.is_short_enough(&waiting) { waiting } else { script })
    }

    fn is_short_enough(&self, script: &Script) -> bool {
        self.max_length.is_none_or(|steps| script.moves.len() <= steps)
    }

    /// Short tests for the goals that `drafts` leave. One that races has hits on just those.
    pub fn short_tests(&mut self, drafts: &[Draft], strategy: Strategy) -> Result<Vec<Draft>> {
        let mut agenda = self.agenda(self.goals.clone(), drafts, strategy, Pacing::AtOnce)?;
        let mut short = ShortTests { goals: agenda.left.clone(), drafts: Vec::new(), steps: 0 };
        for _ in 0..Limit::Tours.most() {
            let Some(graph) = self.next_round(&mut agenda)? else { return Ok(short.drafts) };
            let known = short.drafts.len();
            self.add_paths(&graph, |arc| usize::from(graph.is_race(arc)), &mut agenda, &mut short)?;
            if self.max_length.is_some() {
                self.add_paths(&graph, |_| 0, &mut agenda, &mut short)?;
            }
            if short.drafts.len() == known {
                self.give_up(&mut agenda, graph.products)?;
            }
        }
        Err(Limit::Tours.reached())
    }

    /// Adds the path with the least `penalty` to each item of `graph` that is left, unless it is too long.
    fn add_paths(
        &mut self,
        graph: &TourGraph,
        penalty: impl Fn(u32) -> usize,
        agenda: &mut Agenda,
        short: &mut ShortTests,
    ) -> Result<()> {
        let (mut search, mut seen) = (NearestFirst::new(&graph.graph, penalty), HashSet::new());
        let mut nearest = Vec::new();
        for arc in search.by_ref() {
            nearest.extend(graph.items(arc).filter(|&item| seen.insert(item)).map(|item| (item, arc)));
        }
        // An item behind a race cannot be tested without that race, which then needs no further test.
        for (item, arc) in nearest.into_iter().rev() {
            let products = self.space.and(agenda.left[item.index()], graph.products)?;
            if self.space.is_empty(products)? {
                continue;
            }
            let script = graph.script(self.survey.graph(), &search.path_to(arc));
            if self.is_short_enough(&script) {
                let draft = self.short_test(script, item, products, &short.goals)?;
                short.steps += draft.script.moves.len() + 1;
                self.survey.family.explorer.limits().check_states(short.steps)?;
                if self.cross_off(&mut agenda.left, &draft)? {
                    short.drafts.push(draft);
                }
            }
        }
        Ok(())
    }

    /// A test that follows `path` to `item` in some of `products`, and waits wherever it can.
    fn short_test(&mut self, path: Script, item: ItemId, products: Set, goals: &[Set]) -> Result<Draft> {
        let scope = self.space.scope();
        let mut script = self.avoiding_races(path.clone(), products)?;
        let mut hits = self.hits(&script, scope)?;
        // In a nondeterministic model, waiting can lose the one run that has the item.
        let covering = hits.iter().find(|hit| hit.item == item).map_or(Set::FALSE, |hit| hit.products);
        if !self.space.meet(covering, products)? {
            hits = self.hits(&path, scope)?;
            script = path;
        }
        if self.races(&script)? {
            for hit in &mut hits {
                let goal = goals[hit.item.index()];
                if self.each || goal == Set::FALSE {
                    hit.products = self.space.and(hit.products, goal)?;
                }
            }
            hits.retain(|hit| hit.products != Set::FALSE);
        }
        Ok(Draft::new(script, hits))
    }
}

struct ShortTests {
    /// By item: the products in which no other test covers it.
    goals: Vec<Set>,
    drafts: Vec<Draft>,
    /// Of all paths so far, resets included.
    steps: usize,
}
