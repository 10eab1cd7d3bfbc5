//! Lets code that still takes a model for its state graph compile, until it asks for what it needs.

use super::{Model, StateGraph, StateId};
use crate::features::Scope;
use crate::{Limits, Result};

impl std::ops::Deref for Model {
    type Target = StateGraph;

    fn deref(&self) -> &StateGraph {
        self.scaffold.get_or_init(|| self.state_graph(&Scope::all(), &Limits::default()).expect("scaffold"))
    }
}

impl Model {
    pub(crate) fn scaffold(&self, scope: &Scope, limits: &Limits) -> Result<()> {
        let graph = self.state_graph(scope, limits)?;
        self.scaffold.get_or_init(|| graph);
        Ok(())
    }

    pub(crate) fn is_whole(&self) -> bool {
        true
    }

    pub(crate) fn require_whole(&self) -> Result<()> {
        Ok(())
    }

    pub(crate) fn require_explored(&self, _: StateId) -> Result<()> {
        Ok(())
    }
}
