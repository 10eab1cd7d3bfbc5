//! The `console` blocks of the manual.

#[test]
fn the_manual_shows_what_the_commands_print() {
    let cases = trycmd::TestCases::new();
    cases.register_bin("refam", std::path::Path::new(env!("CARGO_BIN_EXE_refam")));
    cases.case("README.md").case("docs/*.md");
}

#[test]
fn the_manual_lists_every_limit() {
    let manual = include_str!("../../docs/limits.md");
    for limit in refam::Limit::ALL {
        assert!(manual.contains(&format!("| `{}`", limit.name())), "{limit:?}");
    }
}
