//! A drawn model as markup. Its components and their listings fit themselves to the width of the page.

use maud::{Markup, PreEscaped, html};

use super::html::note;
use crate::report::picture::figure::{Figure, Instances, Sheet};
use crate::report::picture::label::Label;
use crate::report::picture::panel::Panel;

/// More declarations than this are folded away.
const FEW_DECLARATIONS: usize = 8;
/// More components than this scroll in a frame, which follows the walk.
const FEW_COMPONENTS: usize = 8;

/// All that `sheet` has, in a frame that scrolls if it is large.
pub(super) fn sheet(sheet: &Sheet, name: &str) -> Markup {
    html! {
        div.sheet.many[sheet.components.len() > FEW_COMPONENTS] tabindex="0" role="group" aria-label=(name) {
            @if !sheet.declarations.is_empty() {
                details open[sheet.declarations.len() <= FEW_DECLARATIONS] {
                    summary { "Declarations" }
                    (declarations(&sheet.declarations))
                }
            }
            @for group in &sheet.components { (instances(group, name)) }
            (note(&sheet.note))
        }
    }
}

pub(super) fn legend(keys: &[Panel]) -> Markup {
    html! { div.legend { @for key in keys { (PreEscaped(key.inline("What a kind of arrow means"))) } } }
}

fn instances(instances: &Instances, name: &str) -> Markup {
    if instances.names.len() == 1 {
        return figure(&instances.figures[0], name, false);
    }
    html! {
        div.instances {
            select.scripted aria-label="The instance to show" autocomplete="off" {
                @for figure in &instances.figures { option { (figure.name) } }
            }
            @for (at, own) in instances.figures.iter().enumerate() { (figure(own, name, at > 0)) }
            (note(&instances.note()))
        }
    }
}

fn figure(figure: &Figure, name_of_model: &str, is_hidden: bool) -> Markup {
    let Figure { group, name, presence, panel, listing, .. } = figure;
    html! {
        figure class={ (group.class) @if !name.is_empty() { " named" } }
            data-guards=[group.numbers("guards")] hidden[is_hidden] {
            @if !name.is_empty() || presence.is_some() {
                figcaption { b { (name) } @if let Some(presence) = presence { " " (presence) } }
            }
            (declarations(&figure.declarations))
            div.drawn {
                div.picture { (PreEscaped(panel.inline(if name.is_empty() { name_of_model } else { name }))) }
                @if !listing.is_empty() {
                    dl.listing {
                        @for arrow in listing { div { dt { (arrow.ends) } @for own in &arrow.labels { (label(own)) } } }
                    }
                }
            }
            (note(&figure.note))
        }
    }
}

fn declarations(texts: &[String]) -> Markup {
    html! { @if !texts.is_empty() { ul.declarations { @for text in texts { li { (text) } } } } }
}

fn label(Label { group, spans }: &Label) -> Markup {
    html! {
        dd class=(group.class) title=(group.title) data-guards=[group.numbers("guards")]
            data-lines=[group.numbers("lines")] data-steps=[group.numbers("steps")] {
            @for (class, text) in spans { span class=(class) { (text) } " " }
        }
    }
}
