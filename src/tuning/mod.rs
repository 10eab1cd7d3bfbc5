//! The constants that trade one cost for another. None of them can change a verdict.

mod covering;
mod exploring;
mod faults;
mod features;
mod limits;
mod properties;
mod refinement;
mod running;
mod suites;
mod symbolic;

pub(crate) use covering::*;
pub(crate) use exploring::*;
pub(crate) use faults::*;
pub(crate) use features::*;
pub(crate) use limits::*;
pub(crate) use properties::*;
pub(crate) use refinement::*;
pub(crate) use running::*;
pub(crate) use suites::*;
pub(crate) use symbolic::*;
