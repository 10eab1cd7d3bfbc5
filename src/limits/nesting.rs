//! The bound on nesting, which keeps recursive readers within their stack. Deeper input is refused as wrong.

use crate::{Error, Result};

/// The deepest nesting that any reader accepts.
pub(crate) const MAX_DEPTH: usize = 1000;

/// The error for input nested deeper than [`MAX_DEPTH`].
pub(crate) fn too_deep() -> Error {
    Error::input(format!("the input is nested more than {MAX_DEPTH} deep"))
        .with_help("flatten it, or split it into several parts")
}

/// Refuses brackets nested deeper than [`MAX_DEPTH`], in text that is kept as it is or read many times.
pub(crate) fn check_brackets(text: &str) -> Result<()> {
    if text.len() <= MAX_DEPTH {
        return Ok(());
    }
    let mut depth = 0_usize;
    for byte in text.bytes() {
        match byte {
            b'(' | b'[' | b'{' if depth > MAX_DEPTH => return Err(too_deep()),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}
