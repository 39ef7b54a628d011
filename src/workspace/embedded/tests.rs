//! Whatever a file holds, its code can be taken out and put back.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::text::{Change, FilePath, History, word_ranges};

const FRAGMENTS: [&str; 40] = [
    "<script setup>",
    "<script>",
    "</script>",
    "<template>",
    "</template>",
    "<style>",
    "</style>",
    "---\n",
    "\n",
    "\r\n",
    "\t",
    " ",
    "<p ",
    "<My-é ",
    "</p>",
    "/>",
    ">",
    "{",
    "}",
    "{{",
    "}}",
    "\"",
    "'",
    "`",
    "${",
    "\\",
    "=",
    ":",
    "@",
    "v-for=\"",
    " in ",
    "#each ",
    " as ",
    "bind:",
    "url(",
    "<!--",
    "total",
    "$total",
    "é",
    "/",
];

fn code(name: &str, text: &str) -> Result<Arc<Source>, String> {
    code_of(Arc::new(Source::new(FilePath::new(name), text.to_owned())))
}

fn renamed(code: &Arc<Source>) -> Result<String, crate::report::Refusal> {
    let (mut change, mut history) = (Change::default(), History::default());
    word_ranges(code.text(), "total").for_each(|it| change.replace(code, it, "amount"));
    history.push(change.apply().unwrap());
    let update = history.updates().pop().map(in_file).transpose()?;
    Ok(update.map_or(code.file().clone(), |it| it.after.unwrap()).text().to_owned())
}

#[test]
fn a_notebook_keeps_its_escapes_and_its_layout() {
    let file = r#"{"cells":[{"source":"a = \"\u00e9\/\ud83d\ude42\"\ntotal","outputs":["total"],"cell_type":"code"}]}"#;
    let code = code("a.ipynb", file).unwrap();
    assert_eq!(code.text(), "a = \"é/🙂\"\ntotal\n");
    assert_eq!(renamed(&code).unwrap(), file.replacen("total", "amount", 1));
}

#[test]
fn a_notebook_in_another_language_holds_no_python() {
    let file =
        r#"{"cells":[{"source":"total","cell_type":"code"}],"metadata":{"kernelspec":{"language":"R"}}}"#;
    assert_eq!(code("a.ipynb", file).unwrap().text(), "");
    assert!(code("a.ipynb", "<<<<<<< ours").unwrap_err().contains("not a valid notebook"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn any_markup_maps_back_to_its_file(
        fragments in prop::collection::vec(prop::sample::select(&FRAGMENTS[..]), 0..24),
        name in prop::sample::select(&["a.vue", "a.svelte", "a.astro"][..]),
    ) {
        let (file, code) = (fragments.concat(), code(name, &fragments.concat()).unwrap());
        for piece in code.embedding.iter().flat_map(|it| &it.pieces).filter(|it| it.spelling == Spelling::Same) {
            prop_assert_eq!(&code[piece.code], &file[piece.file]);
        }
        if let Ok(result) = renamed(&code) && !result.contains("=\"amount\"") && !result.contains("={amount}") {
            prop_assert_eq!(result.replace("amount", "total"), file);
        }
    }
}
