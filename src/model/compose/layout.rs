//! How the state of a network is packed into words.
//!
//! Unpacked, a state has a slot for each variable, and then one for each component.

use super::{Network, UNSET};

#[derive(Clone, Copy, Debug)]
struct Field {
    word: usize,
    shift: u32,
    mask: u64,
    low: i64,
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    /// By slot.
    fields: Vec<Field>,
    /// The number of words in a state.
    pub width: usize,
}

impl Layout {
    pub fn new(network: &Network) -> Self {
        let variables = network.variables.iter().map(|variable| match variable.domain.bounds() {
            (_, high) if variable.initial == UNSET => (UNSET, high),
            bounds => bounds,
        });
        let components =
            network.components.iter().map(|component| (0, component.local_state_count() as i64 - 1));
        let (mut fields, mut word, mut shift) = (Vec::new(), 0, 0);
        for (low, high) in variables.chain(components) {
            let bits = (64 - high.abs_diff(low).leading_zeros()).max(1);
            if shift + bits > 64 {
                (word, shift) = (word + 1, 0);
            }
            fields.push(Field { word, shift, mask: u64::MAX >> (64 - bits), low });
            shift += bits;
        }
        Self { fields, width: word + 1 }
    }

    #[inline]
    pub fn set(&self, state: &mut [u64], slot: usize, value: i64) {
        let Field { word, shift, mask, low } = self.fields[slot];
        state[word] = state[word] & !(mask << shift) | value.abs_diff(low) << shift;
    }

    #[inline]
    pub fn slots(&self, state: &[u64]) -> impl Iterator<Item = i64> {
        let value =
            |field: &Field| field.low.wrapping_add_unsigned(state[field.word] >> field.shift & field.mask);
        self.fields.iter().map(value)
    }
}
