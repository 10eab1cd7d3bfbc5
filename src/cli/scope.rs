//! The options and arguments that say which products are meant.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::features::{Expr, FeatureModel, Product, Sat, Scope, parse};
use crate::formats::features::configuration;
use crate::formats::{read_configuration, read_products};
use crate::model::Model;
use crate::text::{listed, nearest, normalise};
use crate::{Error, Location, Result, Warning};

#[derive(Clone, Default, clap::Args)]
pub(super) struct ScopeArgs {
    /// Consider only the products that satisfy this, such as "Soda & !Free"
    #[arg(long = "where", value_name = "EXPR")]
    pub condition: Option<String>,
    /// Consider only these named products: a CSV, a FeatureIDE configuration, or a folder of those
    #[arg(long, value_name = "FILE")]
    pub products: Option<PathBuf>,
}

impl ScopeArgs {
    pub fn narrows(&self) -> bool {
        self.condition.is_some() || self.products.is_some()
    }

    /// The file that `--where @FILE` names.
    pub fn condition_file(&self) -> Option<&Path> {
        self.condition.as_ref()?.strip_prefix('@').map(Path::new)
    }

    /// The products that the options leave, of which there is at least one.
    pub fn scope(&self, context: &Context, features: &FeatureModel) -> Result<Scope> {
        self.scope_among(context, features, self.list(context, features)?)
    }

    /// As [`ScopeArgs::scope`], for a caller that has read the [`ScopeArgs::list`].
    pub fn scope_among(
        &self,
        context: &Context,
        features: &FeatureModel,
        list: Vec<Product>,
    ) -> Result<Scope> {
        let condition = self.narrowing(context, features, &list)?;
        if list.is_empty() {
            Sat::new(features, &context.limits).require_some(&condition)?;
            return Ok(Scope::all().when(condition));
        }
        if !list.iter().any(|product| product.satisfies(&condition)) {
            Sat::new(features, &context.limits).require_some(&condition)?;
            return Err(Error::input(format!("no listed product satisfies `{condition}`"))
                .with_help("widen --where, or add such a product to --products"));
        }
        Ok(Scope::listed(list).when(condition))
    }

    /// The condition that a configuration argument stands for, within `--where`. It has a product.
    pub fn configuration(&self, context: &Context, features: &FeatureModel, text: &str) -> Result<Expr> {
        let list = self.list(context, features)?;
        let condition = match find(context, features, &list, text)? {
            Some(product) => product.condition(),
            None => condition(context, features, &list, text)?,
        } & self.narrowing(context, features, &list)?;
        Sat::new(features, &context.limits).require_some(&condition)?;
        Ok(condition)
    }

    /// The products of any of these configurations.
    pub fn spanned<'a>(
        &self,
        context: &Context,
        features: &FeatureModel,
        texts: impl IntoIterator<Item = &'a String>,
    ) -> Result<Scope> {
        let conditions = texts.into_iter().map(|text| self.configuration(context, features, text));
        Ok(Scope::all().when(Expr::any(conditions.collect::<Result<Vec<_>>>()?)))
    }

    /// The product that a configuration argument stands for. It must settle every guard of `model`.
    pub fn product(&self, context: &Context, model: &Model, text: &str) -> Result<Product> {
        self.product_for(context, model.features(), model.conditions(), text)
    }

    /// The product that a configuration argument stands for. It must settle all these guards.
    pub fn product_for<'a>(
        &self,
        context: &Context,
        features: &FeatureModel,
        guards: impl IntoIterator<Item = &'a Expr>,
        text: &str,
    ) -> Result<Product> {
        self.settled(context, features, text, |condition| {
            features.settle_guards(condition, guards, &context.limits)
        })
    }

    /// The product that a configuration argument stands for. It must settle every feature.
    pub fn full_product(&self, context: &Context, features: &FeatureModel, text: &str) -> Result<Product> {
        self.settled(context, features, text, |condition| features.settle(condition, &context.limits))
    }

    /// The product that a configuration argument names, or else that `settle` finds for its condition.
    pub fn settled(
        &self,
        context: &Context,
        features: &FeatureModel,
        text: &str,
        settle: impl FnOnce(&Expr) -> Result<Product>,
    ) -> Result<Product> {
        let list = self.list(context, features)?;
        let narrowing = self.narrowing(context, features, &list)?;
        let product = match (find(context, features, &list, text)?, text.strip_prefix('@')) {
            (Some(product), _) => product.clone(),
            (None, Some(path)) => {
                let mut warnings = Vec::new();
                let product =
                    configuration::product(Path::new(path), features, &context.limits, &mut warnings)?;
                context.warn(&warnings).map(|()| product)?
            }
            (None, None) => return settle(&(condition(context, features, &list, text)? & narrowing)),
        };
        if !product.satisfies(&narrowing) {
            return Err(Error::input(format!("the product {product} does not satisfy `{narrowing}`"))
                .with_help("choose another product, or drop --where"));
        }
        Ok(product)
    }

    /// Empty without `--products`.
    pub fn list(&self, context: &Context, features: &FeatureModel) -> Result<Vec<Product>> {
        let Some(path) = &self.products else { return Ok(Vec::new()) };
        let list = read_products(path, features, &context.limits)?;
        context.warn(&list.warnings).map(|()| list.products)
    }

    fn narrowing(&self, context: &Context, features: &FeatureModel, list: &[Product]) -> Result<Expr> {
        let Some(text) = &self.condition else { return Ok(Expr::True) };
        match list.iter().find(|product| product.name() == Some(text) && features.id(text).is_none()) {
            Some(product) => Ok(product.condition()),
            None => {
                condition(context, features, list, text).map_err(|error| error.at(Location::whole("--where")))
            }
        }
    }
}

/// The listed product that `text` names.
fn find<'a>(
    context: &Context,
    features: &FeatureModel,
    list: &'a [Product],
    text: &str,
) -> Result<Option<&'a Product>> {
    let name = normalise(text.trim());
    let product = list.iter().find(|product| product.name() == Some(&name));
    if product.is_some() && features.id(&name).is_some() {
        let message = format!("`{name}` is read as the listed product; for the feature, write `({name})`");
        context.warn([&Warning::new(message)])?;
    }
    Ok(product)
}

/// The meaning of `only:A,B`, of `@FILE` or of an expression.
fn condition(context: &Context, features: &FeatureModel, list: &[Product], text: &str) -> Result<Expr> {
    if let Some(path) = text.strip_prefix('@') {
        return read_configuration(path, features, &context.limits);
    }
    if let Some(names) = text.trim_start().strip_prefix("only:") {
        let selected = configuration::names(names, features)?;
        return Ok(features.only(selected.iter().map(|&id| features.name(id)), &context.limits)?.condition());
    }
    let mut warnings = Vec::new();
    let expr =
        parse::REFAM.parse(text, &mut warnings).and_then(|expr| features.check_names(&expr).map(|()| expr));
    context.warn(&warnings)?;
    expr.map_err(|error| {
        let names = || list.iter().filter_map(Product::name);
        match nearest(text, names()) {
            Some(near) => error.with_help(format!("did you mean the listed product `{near}`?")),
            None if !list.is_empty()
                && nearest(text, features.names()).is_none()
                && !text.contains(['&', '|']) =>
            {
                error.with_help(format!("the listed products are {}", listed(names(), 12)))
            }
            None if text.contains(',') => {
                error.with_help(format!("for a list of features, write `only:{text}`"))
            }
            None => error,
        }
    })
}
