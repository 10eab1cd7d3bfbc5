//! JSON documents, pictures as SVG, and one HTML page that gathers what is known of a product line.

mod document;
mod page;
mod picture;

pub use document::{Document, Question, TextGuards};
pub use page::{Page, Report};
pub use picture::{Picture, View};
