//! AQUABUS's ranking: the riskiest paths, found without listing the others.
//!
//! After a beginning with probability `p` and cost `c`, a rest with probability `P` and risk `R`
//! makes a path of risk `p * (c * P + R)`. That is linear in `(P, R)`, so the best rest is a corner
//! of the convex hull of all rests. With each state's hull, a best-first search knows the exact
//! worth of every beginning, and only steps aside where guards contradict each other.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::unfold::{Choices, Unfolding};
use crate::features::Space;
use crate::{Limit, Limits, Result};

/// Orders risks, and takes those that differ by rounding alone as equal.
#[derive(Default)]
pub(super) struct Levels(BTreeSet<u64>);

impl Levels {
    pub fn of(&mut self, risk: f64) -> u64 {
        // The bits of numbers that are not negative are in their order. This is about 12 digits.
        const SLACK: u64 = 1 << 12;
        let bits = risk.abs().to_bits();
        let known = self.0.range(bits.saturating_sub(SLACK)..=bits + SLACK).next().copied();
        self.0.insert(known.unwrap_or(bits));
        known.unwrap_or(bits)
    }
}

/// The points that are best for some cost so far, by falling probability and rising risk.
fn hull(mut points: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    points.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
    let mut hull: Vec<(f64, f64)> = Vec::new();
    // The cost so far below which `b` is better than `a`.
    let turn = |a: (f64, f64), b: (f64, f64)| (b.1 - a.1) / (a.0 - b.0);
    for point in points {
        if hull.last().is_some_and(|last| last.1 >= point.1) {
            continue;
        }
        while matches!(hull[..], [.., a, b] if turn(a, b) <= turn(b, point)) {
            hull.pop();
        }
        hull.push(point);
    }
    hull
}

impl Unfolding<'_> {
    /// The `most` riskiest paths, riskiest first. Ties keep diagram order.
    pub fn riskiest(&self, most: usize, space: &mut Space, limits: &Limits) -> Result<Vec<Choices>> {
        let (mut hulls, mut work) = (vec![vec![(1.0, 0.0)]; self.moves.len()], 0);
        for &state in self.order.iter().rev().filter(|&&state| !self.moves[state].is_empty()) {
            let rests = self.moves[state].iter().flat_map(|step| {
                let (p, c) = step.event.figures(self.activity);
                hulls[step.target].iter().map(move |(rest, risk)| (p * rest, p * (risk + c * rest)))
            });
            hulls[state] = hull(rests.collect());
            Limit::RankingWork.spend(&mut work, 4 * hulls[state].len()).and(limits.tick(state))?;
        }
        let (mut paths, mut levels, mut queue) = (Vec::new(), Levels::default(), BinaryHeap::new());
        let mut beginnings = Vec::from_iter(self.products.map(|all| (0, all, 1.0, 0.0)));
        if self.products.is_some() {
            queue.push((0, Reverse(Choices::new()), 0));
        }
        while paths.len() < most
            && let Some((_, Reverse(choices), at)) = queue.pop()
        {
            limits.tick(at)?;
            let (mut state, products, mut probability, mut cost) = beginnings[at];
            while let [only] = self.moves[state][..] {
                let (p, c) = only.event.figures(self.activity);
                (state, probability, cost) = (only.target, probability * p, cost + c);
            }
            for (choice, &step) in self.moves[state].iter().enumerate() {
                let Some(going) = self.narrowed(products, step, space)? else { continue };
                let (p, c) = step.event.figures(self.activity);
                let (p, c) = (probability * p, cost + c);
                let best =
                    hulls[step.target].iter().map(|(rest, risk)| p * (c * rest + risk)).fold(0.0, f64::max);
                Limit::RankingWork.spend(&mut work, choices.len() + 32)?;
                queue.push((
                    levels.of(best),
                    Reverse([&choices[..], &[choice as u32]].concat()),
                    beginnings.len(),
                ));
                beginnings.push((step.target, going, p, c));
            }
            if self.moves[state].is_empty() {
                paths.push(choices);
            }
        }
        Ok(paths)
    }
}
