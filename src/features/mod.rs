//! Expressions, feature models, products and sets of products.

mod analysis;
mod backbone;
pub(crate) mod bdd;
pub(crate) mod cnf;
mod configuration;
pub(crate) mod count;
mod counterpart;
pub(crate) mod covering;
mod expr;
pub(crate) mod feature_model;
mod overview;
pub(crate) mod parse;
mod product;
pub(crate) mod project;
mod propagate;
mod sample;
pub(crate) mod sat;
mod scope;
mod shorten;
mod simplify;
mod space;
pub(crate) mod spelling;
mod sums;
mod wording;

pub use analysis::Analysis;
pub use counterpart::UnmatchedProduct;
pub use expr::Expr;
pub(crate) use feature_model::FeatureId;
pub use feature_model::FeatureModel;
pub use overview::Overview;
pub use product::Product;
pub use sample::{Sample, Sampling};
pub(crate) use sat::Sat;
pub use scope::Scope;
pub(crate) use space::{Set, Space};
pub use wording::{Case, Cases, Readable, Share, Wording};
