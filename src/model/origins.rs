//! Where each transition was written, kept apart from its index.

use crate::index::index;

index! {
    /// A transition as the user wrote it. One may give rise to many transitions of the state graph,
    /// and a synchronised transition has several origins.
    pub OriginId
}

/// The line of each transition, where each is its own origin.
///
/// Only a transition that is not on the line after the one before it is stored, so a generated file
/// costs no memory.
#[derive(Clone, Debug, Default)]
pub(super) struct Lines {
    /// Such transitions, by their positions, with their lines.
    jumps: Vec<(u32, u32)>,
    next_line: u32,
}

impl Lines {
    /// Records the line of the next transition, which is at `position`. Line 0 is none.
    #[inline]
    pub fn push(&mut self, position: usize, line: usize) {
        let line = line as u32;
        if line != self.next_line {
            self.jumps.push((position as u32, line));
        }
        self.next_line = if line == 0 { 0 } else { line.wrapping_add(1) };
    }

    pub fn of(&self, origin: OriginId) -> Option<usize> {
        let earlier = &self.jumps[..self.jumps.partition_point(|jump| jump.0 <= origin.0)];
        let &(position, line) = earlier.last()?;
        (line > 0).then(|| (line + origin.0 - position) as usize)
    }
}
