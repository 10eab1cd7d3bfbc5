//! Notices values that are separated by another sign than the one that was asked for.
//!
//! PICT takes `cold; hot` for one value, and so makes one frame of a model that is written that way.

use crate::{Error, Location, Result, Setting, Warning};

/// Signs that one value hardly ever has inside it.
const SEPARATORS: [char; 5] = [';', '\t', '，', '；', '、'];
/// Signs that values do have, as in `Windows 11`. They count only if no parameter has a second value.
const POSSIBLE_SEPARATORS: [char; 3] = ['|', '/', ' '];

/// The values of one parameter as they are written.
pub(super) struct List<'a> {
    pub text: &'a str,
    pub value_count: usize,
    pub location: Location,
}

impl List<'_> {
    fn is_split_by(&self, sign: char) -> bool {
        self.text.split(sign).filter(|part| !part.trim().is_empty()).count() > 1
    }
}

/// Refuses a model in which most lists have another separator, and warns of a single such list.
pub(super) fn check(lists: &[List], warnings: &mut Vec<Warning>) -> Result<()> {
    let singles: Vec<_> = lists.iter().filter(|list| list.value_count == 1).collect();
    let has_one_frame = singles.len() == lists.len();
    let possible: &[char] = if has_one_frame { &POSSIBLE_SEPARATORS } else { &[] };
    for &sign in SEPARATORS.iter().chain(possible) {
        let is_usual = 2 * lists.iter().filter(|list| list.is_split_by(sign)).count() > lists.len();
        for list in singles.iter().filter(|list| list.is_split_by(sign)) {
            let cause = format!("`{}` is read as one value", list.text);
            if is_usual {
                return Err(Error::input(format!(
                    "{cause}, but the model's separator seems to be {}",
                    name(sign)
                ))
                .with_help(help(sign))
                .at(list.location.clone()));
            }
            if SEPARATORS.contains(&sign) {
                let message = format!("{cause}: {} does not separate values", name(sign));
                warnings.push(Warning::new(message).at(list.location.clone()));
            }
        }
    }
    if has_one_frame && let Some(first) = lists.first() {
        let message = format!(
            "no parameter has a second value, so there is one frame; is {} right?",
            Setting::Separator
        );
        warnings.push(Warning::new(message).at(first.location.clone()));
    }
    Ok(())
}

fn name(sign: char) -> String {
    match sign {
        '\t' => "a tab".into(),
        ' ' => "a blank".into(),
        _ => format!("`{sign}`"),
    }
}

fn help(sign: char) -> String {
    let options = match sign {
        '\t' => Setting::Separator.set_to("tab"),
        ' ' => Setting::Separator.set_to("space"),
        '|' => format!("{} and another {}", Setting::Separator.set_to("'|'"), Setting::AliasSeparator),
        _ => Setting::Separator.set_to(format_args!("'{sign}'")),
    };
    format!("put commas between the values, or give {options}")
}
