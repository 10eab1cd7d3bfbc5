//! Which faults a suite kills, and which survive it.

use maud::html;

use super::coverage::meter;
use super::html::{Section, Tone, code, products, table};
use crate::features::Wording;
use crate::suite::{Mutation, Survivor};
use crate::text::{counted, grouped};

pub(super) fn section(Mutation { score, survivors, .. }: &Mutation, wording: &Wording) -> Section {
    let row = |Survivor { location, example, count, when, test, .. }: &Survivor| {
        let test = code(&format!("{test:.24}"));
        [html! { (location) }, html! { (example) }, html! { (grouped(count)) }, products(wording, when), test]
    };
    let columns = ["Place", "Such as", "Faults", "In", "A test that kills it"];
    Section {
        id: "survivors",
        title: "Faults",
        tone: if score.killed == score.total() { Tone::Good } else { Tone::Doubtful },
        figure: format!("{}%", score.percent()),
        detail: format!("{} of {} killed", grouped(score.killed), counted(score.total(), "fault")),
        body: html! {
            p { (meter("killed", score.killed, score.total())) " " span { (score) } }
            (table("Survivors", columns, survivors.iter().map(row)))
        },
    }
}
