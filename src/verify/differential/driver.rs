//! A test file that has vitest or jest load the changed functions, with the project's aliases, plug-ins and set-up.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::calls::Calls;
use crate::text::{FilePath, mentions};
use crate::verify::instrument::Instrumented;
use crate::verify::suites::Suite;
use crate::workspace::Snapshot;

const MILLISECONDS: u32 = 600_000;

/// The files to put in place, and the path of the test among them.
pub(super) fn of(snapshot: &Snapshot, suite: &Suite, calls: &[&Calls]) -> (Instrumented, Option<FilePath>) {
    let mut names = BTreeMap::<_, BTreeSet<_>>::new();
    calls
        .iter()
        .flat_map(|it| &it.names)
        .for_each(|(name, path)| _ = names.entry(path).or_default().insert(name));
    // Beside a test and named like it, it is taken for one too. The nearest has the likeliest settings.
    let shared = |test: &&FilePath| {
        names.keys().next().map(|it| it.chars().zip(test.chars()).take_while(|it| it.0 == it.1).count())
    };
    let has_marked_name =
        |it: &&FilePath| it.is_typescript() && (it.stem().contains('.') || it.contains("__tests__/"));
    let Some(sample) = suite.files.iter().filter(has_marked_name).max_by_key(shared) else {
        return Default::default();
    };
    let (folder, mut files) = (sample.parent().unwrap_or_default(), Vec::new());
    let up = "../".repeat(sample.matches('/').count());
    let mut loaders = String::new();
    for (path, names) in &names {
        let Ok(source) = snapshot.read_file(&FilePath::new(path)) else { continue };
        // So that a function which is not exported can be called too.
        let getters: String = names.iter().map(|it| format!("{it}: () => {it}, ")).collect();
        files.push((
            source.path.clone(),
            format!("{}\nexport const resectNames = {{ {getters}}};\n", source.text()).into_bytes(),
        ));
        let specifier = format!("./{up}{}", path.trim_end_matches(".ts").trim_end_matches(".tsx"));
        loaders += &format!("{}: () => import({}), ", Value::from(path.as_str()), Value::from(specifier));
    }
    let imports_it = snapshot.read(sample).is_ok_and(|it| mentions(it.text(), "vitest"));
    let header = if imports_it { "import { test } from \"vitest\";" } else { "" };
    let test = format!(
        "// @ts-nocheck\n{header}\ntest(\"calls\", () => process.resectCalls({{ {loaders}}}), {MILLISECONDS});\n"
    );
    let path = folder.join(&format!("resect-calls-{}", sample.file_name()));
    files.push((path.clone(), test.into_bytes()));
    (Instrumented::of_files(files), Some(path))
}
