//! Activity 6: sharing a fixed number of tests, and finding the number for a fixed coverage.

use crate::{Limit, Limits, Result};

/// Products of weights are rounded, so quotas that differ by less than this are equal.
const GRAIN: f64 = 1e-8;

/// Positions by falling weight. Equal weights keep their order.
fn by_falling_weight(weights: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..weights.len()).collect();
    order.sort_by(|&a, &b| (weights[b] as f32).total_cmp(&(weights[a] as f32)));
    order
}

/// Shares `count` by largest remainder. A tie goes to the heavier, and then to the earlier.
fn largest_remainder(weights: &[f64], count: usize) -> Vec<usize> {
    let weight = |at: usize| weights[at].max(f64::MIN_POSITIVE);
    let sum: f64 = (0..weights.len()).map(weight).sum();
    let quotas: Vec<_> = (0..weights.len()).map(|at| weight(at) / sum * count as f64).collect();
    let mut shares: Vec<_> = quotas.iter().map(|quota| quota.floor() as usize).collect();
    let mut order = by_falling_weight(weights);
    order.sort_by_key(|&at| std::cmp::Reverse((quotas[at].fract() / GRAIN).round() as u64));
    let left = count.saturating_sub(shares.iter().sum());
    for at in order.into_iter().take(left) {
        shares[at] += 1;
    }
    shares
}

/// Like [`largest_remainder`], but what is above a share's capacity goes to the others.
/// Only when all are full do shares exceed their capacities.
pub(super) fn within(weights: &[f64], capacities: &[Option<usize>], count: usize) -> Vec<usize> {
    let mut shares = vec![0; weights.len()];
    let (mut open, mut left): (Vec<_>, _) = ((0..weights.len()).collect(), count);
    while !open.is_empty() {
        let offered = largest_remainder(&open.iter().map(|&at| weights[at]).collect::<Vec<_>>(), left);
        let before = open.len();
        let mut offered = offered.into_iter();
        open.retain(|&at| {
            let offer = offered.next().unwrap_or(0);
            shares[at] = capacities[at].map_or(offer, |capacity| capacity.min(offer));
            left -= if shares[at] < offer { shares[at] } else { 0 };
            shares[at] == offer
        });
        if open.len() == before {
            return shares;
        }
    }
    shares.iter().zip(largest_remainder(weights, left)).map(|(share, more)| share + more).collect()
}

/// The heaviest leaves whose weights reach `part` of the whole, in their own order.
pub(super) fn heaviest(weights: &[f64], part: f64) -> Vec<usize> {
    let mut reached = 0.0;
    let mut taken = by_falling_weight(weights);
    taken.retain(|&at| {
        let is_needed = part >= 1.0 || reached == 0.0 || reached < part - 1e-12;
        reached += weights[at];
        is_needed
    });
    taken.sort_unstable();
    taken
}

/// The shares of the least count that grants each of `weights`, which add up to 1, a test.
pub(super) fn for_coverage(
    weights: &[f64],
    capacities: &[Option<usize>],
    limits: &Limits,
) -> Result<Vec<usize>> {
    let mut shares = largest_remainder(weights, least_count(weights, limits)?);
    let mut spare = 0;
    for (share, capacity) in shares.iter_mut().zip(capacities) {
        let usable = capacity.map_or(*share, |capacity| capacity.min(*share));
        spare += std::mem::replace(share, usable) - usable;
    }
    // Sharing all of it anew could take its one test from the lightest.
    let room: Vec<_> =
        capacities.iter().zip(&shares).map(|(capacity, share)| Some((*capacity)? - share)).collect();
    Ok(shares.iter().zip(within(weights, &room, spare)).map(|(share, more)| share + more).collect())
}

/// The least count of which each of `weights`, which add up to 1, gets at least one.
///
/// The lightest is served last. Before it, a weight `w` is served `⌊n (w - lightest)⌋ + 1` times
/// out of `n`. That grows with `n`, so its least fixed point is the answer.
fn least_count(weights: &[f64], limits: &Limits) -> Result<usize> {
    let lightest = weights.iter().copied().fold(1.0, f64::min);
    let mut count = weights.len();
    for step in 0.. {
        limits.tick(step)?;
        let served = |weight: &f64| (count as f64 * (weight - lightest) + GRAIN / 2.0) as usize + 1;
        let needed: usize = weights.iter().map(served).sum();
        if needed <= count && !largest_remainder(weights, count).contains(&0) {
            break;
        }
        count = needed.max(count + 1);
        Limit::Tests.check(count)?;
    }
    Ok(count)
}
