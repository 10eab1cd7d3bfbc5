//! A state of a chart's model, and its spelling in words.

use super::VertexId;
use super::situation::Situation;
use crate::model::OriginId;

/// A situation, and the outputs that are due before the machine rests there. The state before a
/// machine has started, if there is one, has no words.
#[derive(Default)]
pub(super) struct State {
    pub situation: Situation,
    /// By their positions among the chart's outputs.
    pub due: Vec<usize>,
    /// The links of the step that those outputs are part of.
    pub origins: Vec<OriginId>,
}

impl State {
    pub fn resting(situation: Situation) -> Self {
        Self { situation, ..Self::default() }
    }

    /// The lengths of the first three lists, and then all four.
    pub fn words(&self) -> Vec<u64> {
        let Situation { active, memory } = &self.situation;
        let mut words = Vec::from([active.len(), memory.len(), self.due.len()].map(|length| length as u64));
        words.extend(active.iter().map(|vertex| u64::from(vertex.0)));
        words.extend(memory.iter().map(|(state, inner)| u64::from(state.0) << 32 | u64::from(inner.0)));
        words.extend(self.due.iter().map(|&output| output as u64));
        // Once the machine rests, it no longer matters how it got there.
        if !self.due.is_empty() {
            words.extend(self.origins.iter().map(|origin| u64::from(origin.0)));
        }
        words
    }

    pub fn from_words(words: &[u64]) -> Option<Self> {
        let (&[active, memory, due], rest) = words.split_first_chunk()?;
        let (active, rest) = rest.split_at(active as usize);
        let (memory, rest) = rest.split_at(memory as usize);
        let (due, origins) = rest.split_at(due as usize);
        let situation = Situation {
            active: active.iter().map(|&word| VertexId(word as u32)).collect(),
            memory: memory
                .iter()
                .map(|&word| (VertexId((word >> 32) as u32), VertexId(word as u32)))
                .collect(),
        };
        Some(Self {
            situation,
            due: due.iter().map(|&word| word as usize).collect(),
            origins: origins.iter().map(|&word| OriginId(word as u32)).collect(),
        })
    }
}
