//! A `.config` or a `defconfig` as a product.

use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;

use super::assignments::{Assignment, assignments, split};
use super::write::PREFIX;
use crate::error::Errors;
use crate::features::kconfig::{Evaluation, Kconfig, Kind, Symbol, SymbolId, Value, Wishes};
use crate::features::{Expr, FeatureModel, Product, Sat};
use crate::text::{listed, nearest};
use crate::{Error, Limits, Result};

const UPDATE: &str = "drop the line, or bring the file up to date with `make olddefconfig`";

/// Whether a file of this name holds a `.config`, although it lacks that extension.
pub(in crate::formats) fn has_usual_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name == ".config" || name.ends_with("defconfig")
}

/// Whether `text` sets symbols, where a plain list would name features. For a tree, a text with only comments does.
pub(in crate::formats) fn recognises(text: &str, model: &FeatureModel) -> bool {
    match text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')) {
        Some(line) => split(line).is_some() && model.id(line).is_none(),
        None => model.kconfig().is_some(),
    }
}

/// Whether a file that starts with `head` is a `.config` of the tree of `model`, whatever it is called.
pub(in crate::formats) fn is_for_tree(head: &str, model: &FeatureModel) -> bool {
    let names_symbol = |tree: &Kconfig, line: &str| {
        let name = line.trim_start_matches(['#', ' ']).split(['=', ' ']).next().unwrap_or_default();
        name.strip_prefix(&tree.prefix).is_some_and(|name| tree.id(name).is_some())
    };
    recognises(head, model)
        && model.kconfig().is_some_and(|tree| head.lines().any(|line| names_symbol(tree, line)))
}

/// The product that `text` stands for. What it leaves out has the tree's default, or else is selected only if it must be.
pub(in crate::formats) fn product(
    file: &str,
    text: &str,
    model: &FeatureModel,
    limits: &Limits,
) -> Result<Product> {
    let (lines, prefix) = (assignments(file, text)?, model.kconfig().map_or(PREFIX, |tree| &tree.prefix));
    let (mut request, mut literals, mut errors) = (Request::default(), Vec::new(), Errors::default());
    for line in &lines {
        let name = line.name.strip_prefix(prefix).unwrap_or(line.name);
        errors.check(match model.kconfig().and_then(|tree| Some((tree, tree.id(name)?))) {
            Some((tree, id)) if line.name.starts_with(prefix) => request.add(tree, id, line),
            Some(_) => Err(line.placed(without_prefix(line.name, prefix))),
            None => other_feature(model, prefix, line).map(|more| literals.extend(more)),
        })?;
    }
    errors.finish()?;
    let Some(tree) = model.kconfig() else { return model.least(&Expr::all(literals), limits) };
    let evaluation = request.granted(tree)?;
    let mut product = Product::new(model, |_| false);
    evaluation.features().filter_map(|name| model.id(name)).for_each(|id| product.set(id, true));
    request.check_defaults(tree, &evaluation, &product)?;
    if tree.features().count() == model.len() {
        Sat::new(model, limits).require_valid(&product)?;
    } else {
        literals.extend(tree.features().map(|name| Expr::literal(name.clone(), product.has(name))));
        product = model.least(&Expr::all(literals), limits)?;
    }
    let data =
        tree.defined().filter(|(id, symbol)| !symbol.kind.is_logical() && request.wishes.contains_key(id));
    product.numbers_and_strings = Some(Arc::new(
        data.map(|(id, symbol)| (symbol.name.clone(), evaluation.value(id).text().into())).collect(),
    ));
    Ok(product)
}

fn without_prefix(name: &str, prefix: &str) -> Error {
    Error::input(format!("`{name}` lacks the prefix `{prefix}`"))
        .with_help(
            "add it; or, for a tree that has none, such as Buildroot's, set the variable CONFIG_ to nothing",
        )
        .about(name)
}

/// What a `line` says of a feature that comes from no tree.
fn other_feature(model: &FeatureModel, prefix: &str, line: &Assignment) -> Result<Vec<Expr>> {
    let bare = line.name.strip_prefix(prefix);
    let Some(name) = bare.into_iter().chain([line.name]).find(|name| model.id(name).is_some()) else {
        let is_prose = line.is_comment() && bare.is_none();
        // Without a tree, nothing says which numbers and strings there are.
        if is_prose || model.kconfig().is_none() && line.is_data() {
            return Ok(Vec::new());
        }
        let symbols = model.kconfig().into_iter().flat_map(Kconfig::defined).map(|(_, symbol)| &*symbol.name);
        let help = match nearest(bare.unwrap_or(line.name), symbols.chain(model.names())) {
            Some(near) => format!("did you mean `{prefix}{near}`? If not, {UPDATE}"),
            None => UPDATE.into(),
        };
        return Err(line.placed(
            Error::input(format!("unknown symbol `{}`", line.name)).with_help(help).about(line.name),
        ));
    };
    let is_its_module = |symbol: &&Symbol| symbol.module_feature.as_deref() == Some(name);
    if let Some(symbol) = model.kconfig().and_then(|tree| tree.symbols.iter().find(is_its_module)) {
        let error = Error::input(format!("`{}` is no symbol of the tree", line.name));
        return Err(line.placed(error.with_help(format!("for a module, write `{prefix}{}=m`", symbol.name))));
    }
    let module = format!("{name}_MODULE");
    let value = line.value(if model.id(&module).is_some() { Kind::Tristate } else { Kind::Bool })?;
    let as_module = (value == Some(Value::Module)).then(|| Expr::feature(module));
    Ok([Expr::literal(name, value == Some(Value::Yes))].into_iter().chain(as_module).collect())
}

/// What a file asks of a tree, and where.
#[derive(Default)]
struct Request<'a> {
    wishes: Wishes,
    lines: HashMap<SymbolId, &'a Assignment<'a>>,
}

impl<'a> Request<'a> {
    /// As with fragments that were joined, the last line for a symbol counts.
    fn add(&mut self, tree: &Kconfig, id: SymbolId, line: &'a Assignment) -> Result<()> {
        line.require_exact_form()?;
        if let Some(value) = line.value(tree.symbol(id).kind)? {
            self.wishes.insert(id, value);
            self.lines.insert(id, line);
        }
        Ok(())
    }

    /// All values, provided that the tree changes none of those in the file.
    fn granted<'t>(&self, tree: &'t Kconfig) -> Result<Evaluation<'t>> {
        let evaluation = tree.evaluate(&self.wishes);
        let Some(id) = evaluation.first_refused(&self.wishes) else { return Ok(evaluation) };
        let (wish, (place, why)) = (&self.wishes[&id], evaluation.objection(id, &self.wishes[&id]));
        let message = format!(
            "the tree would change {} from {wish} to {}:\n  {place}: {why}",
            tree.symbol(id).name,
            evaluation.value(id)
        );
        Err(self.lines[&id]
            .placed(Error::input(message).with_help("drop or change this line, or set what it needs")))
    }

    /// The feature model has the defaults of numbers and strings. Other values may do, if the features stay the same.
    fn check_defaults(&self, tree: &Kconfig, evaluation: &Evaluation, product: &Product) -> Result<()> {
        let usual = tree.evaluate_product(product);
        let differing =
            tree.defined().filter(|(id, symbol)| !evaluation.value(*id).means(usual.value(*id), symbol.kind));
        let (features, data): (Vec<_>, Vec<_>) = differing.partition(|(_, symbol)| symbol.kind.is_logical());
        let Some((id, symbol)) = features.first() else { return Ok(()) };
        let given = data.iter().filter(|(id, symbol)| self.wishes.contains_key(id) && symbol.has_prompt());
        let given = listed(given.map(|(id, symbol)| format!("{}={}", symbol.name, evaluation.value(*id))), 4);
        Err(Error::input(format!("{} can be {} only because of {given}", symbol.name, evaluation.value(*id)))
            .with_help("the products are those with the defaults of numbers and strings: drop those lines, or change the defaults"))
    }
}
