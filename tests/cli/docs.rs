//! The `console` blocks of the manual.

#[test]
fn the_manual_shows_what_the_commands_print() {
    let cases = trycmd::TestCases::new();
    cases.register_bin("refam", std::path::Path::new(env!("CARGO_BIN_EXE_refam")));
    cases.case("README.md").case("docs/*.md");
}

#[test]
fn the_manual_lists_every_limit_that_the_code_names() {
    /// Ends an attempt with decision diagrams, after which bitsets take over.
    const INTERNAL: &str = "bdd-steps";
    let manual = include_str!("../../docs/limits.md");
    let (mut paths, mut found) = (vec![std::path::PathBuf::from("src")], 0);
    while let Some(path) = paths.pop() {
        paths.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        let code = std::fs::read_to_string(&path).unwrap_or_default();
        let calls = ["Error::limit(", "Bound {"].into_iter().flat_map(|start| code.split(start).skip(1));
        for call in calls.filter(|call| call.trim_start().trim_start_matches("name: ").starts_with('"')) {
            let name = call.split('"').nth(1).unwrap();
            assert!(name == INTERNAL || manual.contains(&format!("| `{name}`")), "{name} in {path:?}");
            found += 1;
        }
    }
    assert!(found > 30);
}
