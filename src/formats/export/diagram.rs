//! Writing a flat state diagram for PlantUML or Mermaid, with the feature model in comments.

use hashbrown::{HashMap, HashSet};

use super::{Export, Spellings, cannot_hold, fam};
use crate::Result;
use crate::features::Expr;
use crate::formats::uml::diagram::guard;
use crate::formats::uml::diagram::markup::Markup;
use crate::model::step_text::canonical;
use crate::model::{StateGraph, StateId};

/// Words that start a statement in one of the tools, and so cannot be a state's key.
const KEYWORDS: &str = "accdescr acctitle allow_mixing allowmixing as autonumber backward begin caption class \
    classdef click default direction end footbox footer frame header hide hnote href legend linkstyle \
    mainframe minwidth newpage note remove repeat restore rnote root scale show skin skinparam \
    skinparamlocked sprite state statediagram style title";

pub(super) fn plantuml(graph: &StateGraph, out: &mut Export) -> Result<()> {
    out.line(&["@startuml\nhide empty description"]);
    Writer { graph, tool: Markup::PlantUml, name: "PlantUML", indent: "", comment: "'" }.write(out)?;
    out.line(&["@enduml"]);
    Ok(())
}

pub(super) fn mermaid(graph: &StateGraph, out: &mut Export) -> Result<()> {
    out.line(&["stateDiagram-v2"]);
    Writer { graph, tool: Markup::Mermaid, name: "Mermaid", indent: "    ", comment: "%%" }.write(out)
}

struct Writer<'a> {
    graph: &'a StateGraph,
    tool: Markup,
    name: &'static str,
    indent: &'static str,
    comment: &'static str,
}

impl Writer<'_> {
    fn write(&self, out: &mut Export) -> Result<()> {
        let (graph, indent) = (self.graph, self.indent);
        let keys = self.keys();
        for line in fam::feature_lines(graph, self.name)?.into_iter().chain(fam::final_lines(graph, &keys)) {
            if ["/'", "%%{"].iter().any(|sign| line.contains(sign)) {
                return Err(cannot_hold(self.name, &format!("`{line}` in a comment")));
            }
            out.line(&[indent, self.comment, " refam: ", &line]);
        }
        out.keeps_text_guards = graph.model.chart().is_some();
        out.keeps_final_states = true;
        let spellings = Spellings::new(
            graph,
            |state| Ok(keys[state.index()].clone()),
            |label| match label {
                "" => Err(cannot_hold(self.name, "an action with no name")),
                _ => Ok(self.tool.encode(label, "")),
            },
            |guard| self.guard(guard, None),
        )?;
        let drawn: HashSet<_> = graph.transitions().flat_map(|step| [step.source, step.target]).collect();
        for (state, key) in graph.states().zip(&keys) {
            let name = graph.describe(state);
            if name != **key && !name.is_empty() || !drawn.contains(&state) {
                let caption = self.tool.encode(if name.is_empty() { key } else { &name }, ",");
                out.line(&[indent, "state \"", &caption, "\" as ", key]);
            }
        }
        out.line(&[indent, "[*] --> ", &keys[graph.initial().index()], &self.start_label()]);
        let mut with_texts = HashMap::new();
        for transition in graph.transitions() {
            let [source, action, target, mut guard] = spellings.of(graph, transition)?;
            let text = graph.step_text(transition.id);
            if !text.guard.is_empty() {
                let spelt = with_texts.entry((transition.guard, &text.guard));
                let spelt = spelt.or_insert_with(|| self.guard(graph.guard(transition), Some(&text.guard)));
                guard = spelt.as_deref().unwrap_or(guard);
            }
            out.line(&[indent, source, " --> ", target, " : ", action, guard, &self.effect(&text.effect)]);
        }
        Ok(())
    }

    fn start_label(&self) -> String {
        match self.graph.model.start_effect() {
            "" => String::new(),
            text => format!(" :{}", self.effect(text)),
        }
    }

    fn effect(&self, text: &str) -> String {
        if text.is_empty() { String::new() } else { format!(" / {}", self.tool.encode(text, ",")) }
    }

    /// What transitions call each state: its name if the tools take that, or else a made-up one.
    fn keys(&self) -> Vec<String> {
        let keywords: HashSet<_> = KEYWORDS.split(' ').collect();
        let is_key = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !name.contains("__")
                && !keywords.contains(name.to_lowercase().as_str())
        };
        let names: Vec<_> = self.graph.states().map(|state| self.graph.describe(state)).collect();
        let (mut kept, all) = (HashSet::new(), names.iter().map(|name| &**name).collect::<HashSet<_>>());
        let key = |state: StateId| {
            let name = &*names[state.index()];
            if is_key(name) && kept.insert(name) {
                return name.to_owned();
            }
            let mut key = format!("s{}", state.index());
            while all.contains(key.as_str()) {
                key.push('x');
            }
            key
        };
        self.graph.states().map(key).collect()
    }

    /// The guard in brackets, with `text` beside it. Reading it back shows which spelling is safe.
    fn guard(&self, features: &Expr, text: Option<&str>) -> Result<String> {
        let own = match features {
            Expr::True if text.is_none() => return Ok(String::new()),
            Expr::True => None,
            Expr::Or(_) | Expr::Implies(..) | Expr::Iff(..) if text.is_some() => {
                Some(format!("({features})"))
            }
            _ => Some(features.to_string()),
        };
        let joined = |spell: fn(&str) -> String| {
            Vec::from_iter(own.clone().into_iter().chain(text.map(spell))).join(" & ")
        };
        let reads_back = |spelling: &String| {
            let mut warnings = Vec::new();
            let guard = guard::split(spelling, self.graph.features(), &mut warnings);
            guard.is_ok_and(|guard| {
                guard.possible.basic() == features.basic()
                    && guard.text.as_deref().map(canonical) == text.map(canonical)
            }) && warnings.is_empty()
                && (text.is_none() || !guard::is_else(spelling))
        };
        let spellings = [joined(str::to_owned), joined(|text| format!("'{}'", text.replace('\'', "’")))];
        let text = spellings.into_iter().find(reads_back);
        let text = text.ok_or_else(|| cannot_hold(self.name, &format!("the guard `{features}`")))?;
        Ok(format!(" [{}]", self.tool.encode(&text, if text.contains('\\') { "&|," } else { "&|,\"'" })))
    }
}
