//! Making a failing walk short, by replaying parts of it on the system.
//!
//! The invariant: `best` is a walk on which the system really failed. Only a replay that fails replaces
//! it, so shrinking can stop at any time.

use hashbrown::HashMap;

use super::judge::{Applied, Failure, Judge, Place};
use super::route::{BreadthFirst, Hop};
use crate::run::driver::Halt;
use crate::run::oracle::{NodeId, Oracle};
use crate::run::{Stop, Verdict};
use crate::suite::procedure::Stimulus;
use crate::tuning;

struct Shrinker<'j, 's, 'm> {
    judge: &'j mut Judge<'s, 'm>,
    best: Failure,
    replays_left: usize,
    stop: &'j Stop,
}

/// The shortest failure that `replays` replays find. It may be another one than `failure`.
pub(super) fn shrink(failure: Failure, judge: &mut Judge, replays: usize, stop: &Stop) -> Failure {
    let mut shrinker = Shrinker { judge, best: failure, replays_left: replays, stop };
    loop {
        let length = shrinker.length();
        shrinker.take_shortcut();
        shrinker.cut_loops();
        shrinker.cut_stretches();
        if shrinker.length() == length || shrinker.replays_left == 0 {
            return shrinker.best;
        }
    }
}

impl Shrinker<'_, '_, '_> {
    fn length(&self) -> usize {
        self.best.path.len()
    }

    /// Goes straight to where the failure was, which is enough unless the system remembers more than the model.
    fn take_shortcut(&mut self) {
        let Applied { place, stimulus } = self.best.path[self.length() - 1];
        let oracle = &mut self.judge.oracle;
        let mut stimuli =
            if place.generation == oracle.generation { shortest_way(oracle, place.node) } else { Vec::new() };
        stimuli.push(stimulus);
        self.replay(&stimuli);
    }

    /// Removes stretches that leave the model where it was: the longest first, then ever shorter ones.
    fn cut_loops(&mut self) {
        let (mut positions, mut from) = (self.positions_by_place(), 0);
        while from < self.length() && self.replays_left > 0 {
            let here = &positions[&self.best.path[from].place];
            let returns = &here[here.partition_point(|&at| at <= from)..];
            let mut loops = returns.len();
            while loops > 0 && !self.cut(from, returns[loops - 1]) {
                loops /= 2;
            }
            if loops > 0 {
                positions = self.positions_by_place();
            } else {
                from += 1;
            }
        }
    }

    fn positions_by_place(&self) -> HashMap<Place, Vec<usize>> {
        let mut positions = HashMap::<_, Vec<_>>::new();
        for (at, applied) in self.best.path.iter().enumerate() {
            positions.entry(applied.place).or_default().push(at);
        }
        positions
    }

    /// Removes any stretches, as delta debugging does: long ones first, and then ever shorter ones.
    fn cut_stretches(&mut self) {
        let mut size = self.length() - 1;
        while size > 0 {
            let stride = if self.length() <= tuning::SHORT_WALK { 1 } else { size };
            let mut from = 0;
            while from + size < self.length() && self.replays_left > 0 {
                if !self.cut(from, from + size) {
                    from += stride;
                }
            }
            size = if stride == 1 { size - 1 } else { size / 2 };
        }
    }

    /// Tries the best walk without the stimuli in `from..to`, and says whether that is the best now.
    fn cut(&mut self, from: usize, to: usize) -> bool {
        let kept = self.best.path[..from].iter().chain(&self.best.path[to..]);
        self.replay(&Vec::from_iter(kept.map(|applied| applied.stimulus)))
    }

    /// Keeps the failure that `stimuli` lead to, if they are fewer and lead to one, and says whether they do.
    fn replay(&mut self, stimuli: &[Stimulus]) -> bool {
        if self.stop.is_due() {
            self.replays_left = 0;
        }
        if self.replays_left == 0 || stimuli.len() >= self.length() {
            return false;
        }
        self.replays_left -= 1;
        match self.failure_of(stimuli) {
            Ok(Some(failure)) => {
                self.best = failure;
                return true;
            }
            Ok(None) => {}
            // An adapter that breaks may take long each time, and the failure stands as it is.
            Err(_) => self.replays_left = 0,
        }
        false
    }

    fn failure_of(&mut self, stimuli: &[Stimulus]) -> Result<Option<Failure>, Halt> {
        let judge = &mut *self.judge;
        judge.reset()?;
        for &stimulus in stimuli {
            // After an input that the model lacks, it would say nothing about the system.
            if let Stimulus::Input(input) = stimulus
                && !judge.oracle.node(judge.node).allows(Some(input))
            {
                continue;
            }
            let Err(halt) = judge.apply(stimulus) else { continue };
            return match halt.verdict() {
                Some(Verdict::Failed) => Ok(Some(judge.failure(stimulus, halt)?)),
                Some(Verdict::Inconclusive) => Ok(None),
                _ => Err(halt),
            };
        }
        Ok(None)
    }
}

/// The stimuli of a shortest way from the start to `goal`. There are none if no way is found.
fn shortest_way(oracle: &mut Oracle, goal: NodeId) -> Vec<Stimulus> {
    let mut search = BreadthFirst::new(NodeId::START);
    while let Some(node) = search.next_node()
        && node != goal
    {
        for at in 0..oracle.node(node).edges.len() {
            let edge = oracle.node(node).edges[at];
            // Edges that the walk never took count too, while that stays cheap.
            let is_cheap =
                edge.target.is_some() || search.found() < tuning::NODES_OF_A_SHORTCUT && !oracle.is_large();
            if is_cheap && let Ok(target) = oracle.target(node, at) {
                search.add(node, Hop::Make(edge.label), target);
            }
        }
    }
    let stimulus = |hop| match hop {
        Hop::Make(next) => Some(Stimulus::towards(next, oracle.graph())),
        Hop::Reset => None,
    };
    search.route_to(goal).hops().filter_map(stimulus).collect()
}
