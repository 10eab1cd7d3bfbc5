//! Product sets as bitsets. Blocks of products are independent, so threads share them out.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering};

use bitvec::prelude::{BitArray, BitVec};
use hashbrown::HashMap;

use super::algebra::Algebra;
use super::family::Attempt;
use super::graph::Graph;
use super::{Failing, Question, family, plain, reduce};
use crate::features::bdd::{Bdd, Manager, Var};
use crate::{Limits, Result};

const WORDS: usize = 512 / usize::BITS as usize;
/// The products in one block.
pub(crate) const WIDTH: usize = WORDS * usize::BITS as usize;

type Block = [usize; WORDS];

/// A block that is compared word by word. For arrays of this size, `==` would call `memcmp`.
#[derive(Clone, Copy, Eq)]
struct Bitset(Block);

impl PartialEq for Bitset {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let mut difference = 0;
        for word in 0..WORDS {
            difference |= self.0[word] ^ other.0[word];
        }
        difference == 0
    }
}

impl Hash for Bitset {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

struct Bits {
    guards: Vec<Block>,
}

impl Algebra for Bits {
    type Set = Bitset;
    type Guard = u32;

    const NONE: Bitset = Bitset([0; WORDS]);
    const ALL: Bitset = Bitset([!0; WORDS]);

    #[inline]
    fn guard(&self, guard: u32) -> Bitset {
        Bitset(self.guards[guard as usize])
    }

    #[inline]
    fn and(&mut self, mut a: Bitset, b: Bitset) -> Result<Bitset> {
        for word in 0..WORDS {
            a.0[word] &= b.0[word];
        }
        Ok(a)
    }

    #[inline]
    fn not(mut a: Bitset) -> Bitset {
        for word in &mut a.0 {
            *word = !*word;
        }
        a
    }
}

/// The guards as a straight-line program. Values 0 and 1 are the constants.
struct Circuit {
    /// A variable's position, and the values to take without it and with it.
    gates: Vec<[usize; 3]>,
    outputs: Vec<usize>,
}

impl Circuit {
    fn new(bdd: &Manager, guards: &[Bdd], variables: &[Var]) -> Self {
        let mut values: HashMap<_, _> = [(Bdd::FALSE, 0), (Bdd::TRUE, 1)].into();
        let mut gates = Vec::new();
        for f in guards.iter().flat_map(|&guard| bdd.descendants(guard)) {
            if !values.contains_key(&f) {
                let (low, high) = bdd.branches(f, bdd.top(f));
                gates.push([variables.partition_point(|&var| var < bdd.top(f)), values[&low], values[&high]]);
                values.insert(f, gates.len() + 1);
            }
        }
        Self { gates, outputs: guards.iter().map(|guard| values[guard]).collect() }
    }

    fn evaluate(&self, inputs: &[BitArray<Block>]) -> Bits {
        let mut values = vec![Bits::NONE.0, Bits::ALL.0];
        for &[variable, low, high] in &self.gates {
            let (test, low, high) = (inputs[variable].data, values[low], values[high]);
            values.push(std::array::from_fn(|word| test[word] & high[word] | !test[word] & low[word]));
        }
        Bits { guards: self.outputs.iter().map(|&output| values[output]).collect() }
    }
}

/// Those `assignments` to `variables` that fail.
pub(crate) fn failing(
    question: Question<Graph<u32>>,
    bdd: &mut Manager,
    guards: &[Bdd],
    assignments: Bdd,
    variables: &[Var],
) -> Result<Failing<Bdd>> {
    // For each block, a column for each variable and then one of the positions in use.
    let (mut blocks, mut count) = (Vec::<Vec<BitArray<Block>>>::new(), 0);
    bdd.assignments(assignments, variables, &mut |values| {
        blocks.resize_with(count / WIDTH + 1, || vec![BitArray::ZERO; variables.len() + 1]);
        for (column, &value) in blocks[count / WIDTH].iter_mut().zip(values.iter().chain(&[true])) {
            column.data[count % WIDTH / usize::BITS as usize] |=
                usize::from(value) << (count % usize::BITS as usize);
        }
        count += 1;
    });
    let circuit = Circuit::new(bdd, guards, variables);
    let search = |at: usize| search(question, circuit.evaluate(&blocks[at]), blocks[at][variables.len()]);
    let results = share_out(blocks.len(), question.limits, &search);
    let failing: BitVec = BitVec::from_vec(results.iter().flat_map(|result| result.products.0).collect());
    let limit = results.into_iter().find_map(|result| result.limit);
    // After a limit, the last blocks may have no result.
    let mut verdicts = failing.iter().by_vals();
    let products = bdd.select(assignments, variables, &mut || verdicts.next().unwrap_or(false))?;
    Ok(Failing { products, limit })
}

/// Those of `products` that fail. One product can be reduced much further than a family, so a
/// search that takes longer than they would one by one gives way to that.
fn search(question: Question<Graph<u32>>, mut bits: Bits, products: BitArray<Block>) -> Failing<Bitset> {
    let budget = if question.tuning.one_by_one {
        0
    } else {
        question.linear_budget() * products.count_ones().div_ceil(4)
    };
    match family::search(question, &mut bits, Bitset(products.data), budget) {
        Ok(attempt) if attempt.is_over_budget => {
            one_by_one(question, &bits, products, attempt.failing.products.0)
        }
        // A search in which the whole block fails ends without having to be stopped.
        Ok(Attempt { failing: Failing { products, limit: None }, .. }) if products != Bits::NONE => {
            Failing { products, limit: question.check_first().err() }
        }
        Ok(attempt) => attempt.failing,
        Err(limit) => Failing { products: Bits::NONE, limit: Some(limit) },
    }
}

/// Those of `products` that fail, of which some are `known` already.
fn one_by_one(
    question: Question<Graph<u32>>,
    bits: &Bits,
    products: BitArray<Block>,
    known: Block,
) -> Failing<Bitset> {
    let mut failing = BitArray::<Block>::new(known);
    let outcome = (products & !failing).iter_ones().try_for_each(|product| {
        question.limits.check()?;
        question.check_reserve(bits)?;
        let holds: Vec<_> = bits.guards.iter().map(|&guard| BitArray::<Block>::new(guard)[product]).collect();
        let sides = [0, 1].map(|side| reduce::product(question.graphs[side], question.initial[side], &holds));
        if plain::fails(question.on(sides.each_ref()))? {
            failing.set(product, true);
            question.note_failure();
            question.check_first()?;
        }
        Ok(())
    });
    Failing { products: Bitset(failing.data), limit: outcome.err() }
}

/// The results of the jobs in order. They end with the first job that reaches `--max-states`, so
/// that they do not depend on the threads. Time runs out for all jobs at once, and then all count.
fn share_out(
    jobs: usize,
    limits: &Limits,
    job: &(dyn Fn(usize) -> Failing<Bitset> + Sync),
) -> Vec<Failing<Bitset>> {
    let next = AtomicUsize::new(0);
    let work = || {
        let claimed =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&at| at < jobs);
        let finish = |at| {
            let result = job(at);
            if result.limit.is_some() {
                next.store(jobs, Ordering::Relaxed);
            }
            (at, result)
        };
        claimed.map(finish).collect::<Vec<_>>()
    };
    let mut results = fork(limits.thread_count().min(jobs), limits, &work);
    results.sort_by_key(|result| result.0);
    if limits.check_reserve().is_ok()
        && let Some(first) = results.iter().position(|result| result.1.limit.is_some())
    {
        results.truncate(first + 1);
    }
    results.into_iter().map(|result| result.1).collect()
}

/// Runs `work` on this many threads, and joins their results.
fn fork<T: Send>(threads: usize, limits: &Limits, work: &(dyn Fn() -> Vec<T> + Sync)) -> Vec<T> {
    if threads <= 1 {
        return work();
    }
    let (mut first, second) =
        limits.join(|| fork(threads / 2, limits, work), || fork(threads.div_ceil(2), limits, work));
    first.extend(second);
    first
}
