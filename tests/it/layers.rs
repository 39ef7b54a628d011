//! Holds the modules to their one-way order: each uses only those that `lib.rs` declares above it.

use crate::support::{files_below, repository};

#[test]
fn a_module_uses_only_those_above_it() {
    let sources = files_below(&repository("src"));
    let library = String::from_utf8_lossy(&sources["lib.rs"]);
    let groups: Vec<Vec<_>> =
        library.split("\n\n").map(|group| group.lines().filter_map(declared_module).collect()).collect();
    // rustfmt sorts a group of declarations by name, so each module has a group to itself.
    assert!(groups.iter().all(|group| group.len() <= 1), "put blank lines between the modules of lib.rs");
    let order = groups.concat();

    let mut faults = Vec::new();
    for (path, text) in sources.iter().filter(|(path, _)| path.ends_with(".rs")) {
        let own = order.iter().position(|module| path.split(['/', '.']).next() == Some(module));
        let allowed = own.map_or(&order[..], |index| &order[..=index]);
        let text = String::from_utf8_lossy(text);
        faults.extend(trespasses(&text, allowed).iter().map(|used| format!("{path} uses crate::{used}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_use_from_below_or_through_a_re_export_is_found() {
    let text =
        "use crate::text::Source;\n/// See [`crate::lsp`].\nfn f() { crate::cli::main(); crate::Outcome }";
    assert_eq!(trespasses(text, &["text"]), ["cli", "Outcome"]);
}

fn declared_module(line: &str) -> Option<&str> {
    line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')
}

/// What follows `crate::` in the code and is not allowed. A group, `crate::{a, b}`, counts as an empty name.
fn trespasses<'a>(text: &'a str, allowed: &[&str]) -> Vec<&'a str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = code.flat_map(|line| line.split("crate::").skip(1));
    let names = paths.filter_map(|path| path.split(|it: char| !it.is_alphanumeric() && it != '_').next());
    names.filter(|name| !allowed.contains(name)).collect()
}
