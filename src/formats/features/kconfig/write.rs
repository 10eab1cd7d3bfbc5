//! A product as a `.config`, laid out as Kconfig's own tools do, so that they leave it unchanged.

use std::fmt::Write;

use hashbrown::HashSet;

use super::assignments::is_name;
use crate::features::kconfig::{Entry, Kconfig, Tristate, Value};
use crate::features::{FeatureModel, Product};
use crate::{Error, Result};

/// What stands before each name, unless a tree says otherwise.
pub(super) const PREFIX: &str = "CONFIG_";

/// The `.config` of `product`. Features that come from no tree follow those that do.
pub(crate) fn config_text(model: &FeatureModel, product: &Product) -> Result<String> {
    let (mut text, mut written) = (String::new(), HashSet::new());
    if let Some(tree) = model.kconfig() {
        write_tree(tree, product, &mut text);
        written.extend(tree.features());
    }
    let prefix = model.kconfig().map_or(PREFIX, |tree| &tree.prefix);
    for id in model.ids().filter(|&id| !written.contains(model.name(id))) {
        let name = model.name(id);
        if !is_name(name) {
            return Err(Error::input(format!("a .config cannot hold the feature `{name}`"))
                .with_help("name it with letters, digits and underscores, or choose another format"));
        }
        let prefix = if name.starts_with(prefix) { "" } else { prefix };
        write_setting(&format!("{prefix}{name}"), &Tristate::from(product.get(id)).into(), &mut text);
    }
    Ok(text)
}

fn write_tree(tree: &Kconfig, product: &Product, text: &mut String) {
    let (evaluation, mut follows_menu) = (tree.evaluate_product(product), false);
    for entry in &tree.outline {
        match entry {
            Entry::Symbol(id) => {
                let Some(value) = evaluation.saved_value(*id) else { continue };
                if std::mem::take(&mut follows_menu) {
                    text.push('\n');
                }
                write_setting(&format!("{}{}", tree.prefix, tree.symbol(*id).name), value, text);
            }
            Entry::Heading(title, conditions) if evaluation.all(conditions) != Tristate::No => {
                let _ = writeln!(text, "\n#\n# {}\n#", on_one_line(title));
                follows_menu = false;
            }
            Entry::MenuEnd(title, conditions) if evaluation.all(conditions) != Tristate::No => {
                let _ = writeln!(text, "# end of {}", on_one_line(title));
                follows_menu = true;
            }
            Entry::Heading(..) | Entry::MenuEnd(..) | Entry::Other => {}
        }
    }
}

/// The environment can bring line breaks into a text, and a `.config` has no escape for them.
fn on_one_line(text: &str) -> String {
    text.replace(['\n', '\r'], " ")
}

fn write_setting(name: &str, value: &Value, text: &mut String) {
    let _ = match value {
        Value::No => writeln!(text, "# {name} is not set"),
        Value::Text(value) => {
            writeln!(text, "{name}=\"{}\"", on_one_line(value).replace('\\', r"\\").replace('"', "\\\""))
        }
        Value::Module | Value::Yes | Value::Number(_) => {
            writeln!(text, "{name}={}", on_one_line(value.text()))
        }
    };
}
