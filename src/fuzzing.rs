//! Hands any bytes to each reader that resect has of its own. `fuzz/` calls this, and none of it may panic.

use std::sync::{Arc, LazyLock};

use crate::atoms::Uncertain;
use crate::engine::Engine;
use crate::plan::{Action, Parameter, Plan, RenameSymbol};
use crate::planner::{self, Intent};
use crate::report::Place;
use crate::text::{FilePath, TextRange, offset};
use crate::verify;
use crate::workspace::{Cancel, Snapshot, Workspace, decode_any};

/// The first byte picks the reader.
pub fn read(input: &[u8]) {
    let Some((&choice, bytes)) = input.split_first() else { return };
    let text = String::from_utf8_lossy(bytes);
    match choice {
        b'p' => _ = Plan::from_json(&text).map(|it| Engine::default().run(&shop(&[]), &it, Uncertain::Ask)),
        b'a' => _ = planner::answer::read(&text, None),
        b's' => _ = Parameter::list_from_spelling(&text),
        b'd' => _ = verify::read_diff(&shop(&[]), bytes),
        b'o' => _ = verify::diagnostics::read(&text),
        b'f' => _ = crate::lsp::transport::pump(bytes, |_| Ok(()), |_| Ok(())),
        b'c' => sentence(&text),
        b'y' => source("a.py", bytes),
        b't' => source("a.tsx", bytes),
        b'j' => rename(
            &shop(&[
                ("tsconfig.json", &text),
                ("package.json", &text),
                ("a.ts", "import b from '#b/c'; export const a = b;"),
            ]),
            "a.ts",
        ),
        _ => {}
    }
}

/// The sample project, with `buffers` open.
fn shop(buffers: &[(&str, &str)]) -> Snapshot {
    static SHOP: LazyLock<Option<Workspace>> = LazyLock::new(|| {
        Workspace::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/shop").as_ref(), None, true).ok()
    });
    let workspace = SHOP.as_ref().expect("the sample project is there");
    buffers.iter().for_each(|(path, text)| workspace.set_buffer(FilePath::new(path), (*text).into()));
    let snapshot = workspace.snapshot(Cancel::default());
    buffers.iter().for_each(|(path, _)| workspace.close_buffer(&FilePath::new(path)));
    snapshot
}

fn sentence(text: &str) {
    let snapshot = shop(&[]);
    let focus = snapshot
        .read(&FilePath::new("shop/cart.py"))
        .ok()
        .map(|it| Place::new(&it, TextRange::empty(offset(text.len() % 100))));
    let _ = planner::commands::read(
        &Engine::default(),
        &snapshot,
        &Intent { text: text.to_owned(), focus, ..Intent::default() },
    );
}

/// Its declared encoding, its nesting, its damage and its comments.
fn source(path: &str, bytes: &[u8]) {
    let source = Arc::new(decode_any(&FilePath::new(path), bytes));
    let middle = TextRange::empty(offset(source.text().floor_char_boundary(source.text().len() / 2)));
    let _ = (Intent::from_comment(&source, middle), planner::definitions::of(&source));
    let snapshot = shop(&[(path, source.text())]);
    let _ = Engine::default().offers(&snapshot, &source.path, middle);
    rename(&snapshot, path);
}

fn rename(snapshot: &Snapshot, path: &str) {
    let step = RenameSymbol {
        target_file: path.into(),
        old_name: "a".into(),
        new_name: "renamed".into(),
        ..Default::default()
    };
    Engine::default().run(snapshot, &Plan::single(Action::RenameSymbol(step)), Uncertain::Include);
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_seed_and_no_input_that_once_did_makes_a_reader_panic() {
        let seeds = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fuzz/seeds"))
            .unwrap()
            .map(|it| it.unwrap().path());
        let panics = |path: &std::path::PathBuf| {
            std::panic::catch_unwind(|| super::read(&std::fs::read(path).unwrap())).is_err()
        };
        assert_eq!(seeds.filter(panics).collect::<Vec<_>>(), [] as [std::path::PathBuf; 0]);
    }
}
