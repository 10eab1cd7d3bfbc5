//! `refam order`

use std::path::PathBuf;

use serde_json::{Value, json};

use super::context::{Context, Status, count_json, form};
use super::input::ModelArgs;
use super::relation;
use super::scope::ScopeArgs;
use crate::Result;
use crate::features::{Expr, Product, Scope};
use crate::formats::hasse;
use crate::refine::{Class, Order, Ordering, Relation, Semantics};
use crate::report::Picture;
use crate::text::{counted, grouped, listed};

/// Group equivalent products, and show which refine which
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam order vending.fam --relation trace --to svg -o order.svg")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// Order these configurations instead of all products
    #[arg(value_name = "CONFIG")]
    configurations: Vec<String>,
    /// What refinement means [default: as for `check`]
    #[arg(long, ignore_case = true, value_parser = relation::one())]
    relation: Option<Relation>,
    /// What a partial configuration can be seen to do
    #[arg(long, ignore_case = true, value_enum, default_value_t)]
    semantics: Semantics,
    /// Give up with exit 3 beyond this many classes
    #[arg(long, value_name = "N", default_value_t = 1000)]
    max_classes: usize,
    /// The form of the answer [default: the one that --output ends in, else text]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    to: Option<Form>,
    /// Write the answer to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Form {
    #[default]
    Text,
    Json,
    Dot,
    Svg,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        context.asks(json!({"relation": self.relation}));
        let model =
            self.input.model_for(context, &self.model, &|features| match self.configurations[..] {
                [] => self.scope.scope(context, features),
                // May traces go where none of these products does.
                _ if self.semantics == Semantics::May => Ok(Scope::all()),
                _ => self.scope.spanned(context, features, &self.configurations),
            })?;
        context.rests_on(&[&model]);
        let configurations =
            self.configurations.iter().map(|text| self.scope.configuration(context, model.features(), text));
        let mut order = Order::new(&model)
            .configurations(configurations.collect::<Result<Vec<_>>>()?, self.semantics)
            .scope(self.scope.scope(context, model.features())?)
            .max_classes(self.max_classes)
            .limits(&context.limits);
        if let Some(relation) = self.relation {
            order = order.relation(relation);
        } else if self.configurations.is_empty() {
            context.asks(json!({"relation": Relation::default_for(&model, &model)}));
        }
        let ordering = order.run()?;
        context.warn(&ordering.warnings)?;
        let labels: Vec<_> = ordering.classes.iter().map(|class| self.label(class)).collect();
        let content = match form(self.to, self.output.as_deref()).unwrap_or_default() {
            Form::Dot => {
                let note = context.text_guard_note();
                let comments = note.lines().skip(1).map(|line| format!("// {line}\n"));
                hasse(&labels, &ordering.edges) + &String::from_iter(comments)
            }
            Form::Svg => Picture::of_ordering(&ordering, |at| self.members(&ordering.classes[at]))?
                .noting(&context.text_guard_note())
                .to_string(),
            Form::Text if !context.options.json => text(&ordering, &labels) + &context.text_guard_note(),
            _ => context.document(self.json(&ordering)),
        };
        if self.output.is_some() || !context.options.json {
            context.write(self.output.as_deref(), content.as_bytes())?;
        }
        if context.options.json {
            context.answer(|| self.json(&ordering), String::new)?;
        }
        Ok(Status::Done)
    }

    fn given(&self, class: &Class) -> Vec<&String> {
        class.configurations.iter().map(|&at| &self.configurations[at]).collect()
    }

    fn members(&self, class: &Class) -> String {
        match &class.products {
            _ if !class.configurations.is_empty() => {
                self.given(class).into_iter().cloned().collect::<Vec<_>>().join("; ")
            }
            Some(products) => listed(products.iter().filter_map(Product::name), 12),
            None if class.when == Expr::True => "every product".into(),
            None => class.when.to_string(),
        }
    }

    fn label(&self, class: &Class) -> String {
        let members = self.members(class);
        class
            .product_count
            .as_ref()
            .map_or(members.clone(), |count| format!("{members}  ({})", counted(count, "product")))
    }

    fn json(&self, ordering: &Ordering) -> Value {
        let class = |class: &Class| {
            let mut keys =
                json!({"when": class.when, "product_count": count_json(class.product_count.as_ref())});
            if let Some(products) = &class.products {
                keys["products"] = products.iter().map(Product::name).collect();
            }
            if !class.configurations.is_empty() {
                keys["configurations"] = json!(self.given(class));
            }
            keys
        };
        let classes: Value = ordering.classes.iter().map(class).collect();
        json!({"relation": ordering.relation, "semantics": self.semantics, "classes": classes, "edges": ordering.edges})
    }
}

fn text(ordering: &Ordering, labels: &[String]) -> String {
    let noun = if labels.len() == 1 { "class" } else { "classes" };
    let mut text = format!("{} {noun} under {}:\n", grouped(labels.len()), ordering.relation);
    for (at, label) in labels.iter().enumerate() {
        text += &format!("  {:>width$}  {label}\n", at + 1, width = labels.len().to_string().len());
    }
    text += match (labels.len(), ordering.edges.len()) {
        (1, _) => "",
        (_, 0) => "\nNo class refines another.\n",
        _ => "\n",
    };
    for edges in ordering.edges.chunk_by(|a, b| a.0 == b.0) {
        text += &format!(
            "{} refines {}\n",
            edges[0].0 + 1,
            listed(edges.iter().map(|edge| edge.1 + 1), usize::MAX)
        );
    }
    text
}
