//! Requirements as the flows of one model, whose steps are marked with their ids.

use hashbrown::HashSet;

use super::Requirements;
use crate::Result;
use crate::design::activity::{FlowMarks, Flows, Kind};
use crate::model::requirements::Mark;
use crate::text::normalise;

impl Requirements {
    /// The flows, of which any one runs, and the marks that their steps pass.
    ///
    /// An action belongs to the requirement that wrote it, also where it is included. So a test that only
    /// signs in says nothing about all that begins by signing in. The end of a flow belongs to its own requirement.
    pub(crate) fn flows(&self) -> Result<(Flows, Vec<Mark>)> {
        let (mut flows, mut marks, mut positions) = (Vec::new(), Vec::new(), FlowMarks::default());
        for requirement in &self.all {
            let (heading, includes) = (&requirement.heading, &requirement.includes);
            if requirement.has_flow() {
                for node in requirement.activity.nodes.iter().filter(|node| node.kind == Kind::Action) {
                    let included = includes.binary_search_by_key(&node.origin.0, |(number, _)| *number);
                    let id = included.map_or(heading.key(), |at| &includes[at].1);
                    positions.of_action.entry(node.origin).or_insert_with(|| {
                        marks.push(Mark::new([id], node.location.clone(), "step", node.title()));
                        marks.len() - 1
                    });
                }
                positions.of_end.push(marks.len());
                flows.push((requirement.activity.clone(), heading.scope.clone()));
            }
            let end = format!("the end of {}", heading.name);
            marks.push(Mark::new([heading.key()], heading.location.clone(), "end", end));
        }
        let without_id =
            self.all.iter().map(|requirement| &requirement.heading).filter(|heading| heading.id.is_none());
        let names = HashSet::<_>::from_iter(without_id.map(|heading| normalise(heading.key())));
        for mark in &mut marks {
            mark.is_by_name = names.contains(mark.ids[0].as_str());
        }
        Ok((Flows::new(flows, positions)?, marks))
    }
}
