//! Wrong edits of TypeScript, and their correct counterparts.

use super::*;

fn on(file: &str, mut instruction: Value) -> Value {
    instruction["target_file"] = json!(file);
    instruction
}

fn moving(name: &str, from: &str, to: &str) -> Value {
    json!({"action": "move_symbol", "symbol_name": name, "source_file": from, "target_file": to})
}

#[test]
fn a_result_that_does_not_parse() {
    let forgery = Forgery::of(&[("a.ts", "function f() {\n  g(1);\n}\n")]).replace("a.ts", "(1«)»", "");
    forgery.fails(on("a.ts", extract("h", 2)), Code::Internal, "a.ts:2");
}

#[test]
fn a_break_that_leaves_its_loop() {
    let forgery = Forgery::of(&[("a.ts", "for (;;) {\n  break;\n}\n")]);
    let moved = Snippet::from("function h() { ").then(forgery.copy("a.ts", "break;")).then(" }");
    forgery.replace("a.ts", "break;", moved).fails(on("a.ts", extract("h", 2)), Code::Internal, "a.ts:2");
}

#[test]
fn a_rename_that_an_inner_name_captures() {
    let forgery = || {
        Forgery::of(&[(
            "a.ts",
            "export const old = 1;\nexport const f = (other: number) =>\n  old + other;\n",
        )])
    };
    forgery().replace_word("a.ts", "old", "fresh").passes(on("a.ts", rename("old", "fresh")));
    forgery().replace_word("a.ts", "old", "other").fails(
        on("a.ts", rename("old", "other")),
        Code::NameCapture,
        "a.ts:3",
    );
}

#[test]
fn a_rename_that_hides_a_global() {
    let forgery = Forgery::of(&[("a.ts", "export const old = 1;\nparseFloat('1');\n")]).replace_word(
        "a.ts",
        "old",
        "parseFloat",
    );
    forgery.fails(on("a.ts", rename("old", "parseFloat")), Code::NameCapture, "a.ts:2");
}

#[test]
fn a_rename_that_merges_two_variables() {
    let forgery = Forgery::of(&[("a.ts", "export {};\nvar one = 1;\nvar two = 2;\n")])
        .replace_word("a.ts", "one", "two");
    forgery.fails(on("a.ts", rename("one", "two")), Code::NameCollision, "a.ts:3");
}

#[test]
fn a_rename_that_misses_a_user() {
    for (user, place) in [
        ("import { old } from './a';\nold();\n", "b.ts:1"),
        ("import * as a from './a';\na.old();\n", "b.ts:2"),
        ("export { old as other } from './a';\n", "b.ts:1"),
    ] {
        let forgery = || {
            Forgery::of(&[("a.ts", "export function old() {}\n"), ("b.ts", user)])
                .replace_word("a.ts", "old", "fresh")
        };
        forgery().fails(on("a.ts", rename("old", "fresh")), Code::UnboundName, place);
        forgery().replace_word("b.ts", "old", "fresh").passes(on("a.ts", rename("old", "fresh")));
    }
}

#[test]
fn an_edit_that_the_instruction_does_not_explain() {
    let text = "export class A {\n  old() {}\n  other() { return 1; }\n}\n";
    let forgery =
        Forgery::of(&[("a.ts", text)]).replace_word("a.ts", "old", "fresh").replace("a.ts", "1", "2");
    forgery.fails(on("a.ts", rename("A.old", "fresh")), Code::ScopeViolation, "a.ts:3");
}

#[test]
fn a_class_explains_neither_its_members_nor_a_new_statement() {
    let renamed = || {
        Forgery::of(&[("a.ts", "export class A {\n  f() { return 1; }\n}\n")]).replace_word("a.ts", "A", "B")
    };
    let step = || on("a.ts", rename("A", "B"));
    renamed().passes(step());
    renamed().replace("a.ts", "1", "2").fails(step(), Code::ScopeViolation, "a.ts:2");
    renamed().replace("a.ts", "«»export", "0;\n").fails(step(), Code::ScopeViolation, "a.ts:1");
}

#[test]
fn a_selection_in_a_function_explains_nothing_outside_it() {
    let files = [("a.ts", "import './b';\nfunction f() {\n  return 1;\n}\n"), ("b.ts", "const x = 0;\n")];
    let step = || on("a.ts", json!({"action": "convert_to_match_case", "start_line": 3, "end_line": 3}));
    let converted = || Forgery::of(&files).replace("a.ts", "1", "2");
    converted().passes(step());
    converted().replace("a.ts", "«»function", "0;\n").fails(step(), Code::ScopeViolation, "a.ts:2");
    converted().replace("a.ts", "import './b';", "").fails(step(), Code::ScopeViolation, "a.ts:1");
    converted().replace("b.ts", "«»const", "export ").fails(step(), Code::ScopeViolation, "b.ts:1");
}

#[test]
fn a_file_that_moves_away_from_its_importer() {
    let forgery = || {
        Forgery::of(&[("a.ts", "console.log(1);\n"), ("b.ts", "import './a';\n")])
            .relocate("a.ts", Some("c.ts"))
    };
    let step = || json!({"action": "move_file", "source_file": "a.ts", "target_file": "c.ts"});
    forgery().fails(step(), Code::UnboundName, "b.ts:1");
    forgery().replace("b.ts", "./a", "./c").passes(step());
}

#[test]
fn moved_code_that_lacks_an_import_or_loads_too_early() {
    let text = "export const base = 1;\nconst derived = base + 1;\nexport const last = () => derived;\n";
    let moved = |head: &str| {
        let forgery = Forgery::of(&[("a.ts", text)]);
        let code =
            Snippet::from(head).then("export ").then(forgery.copy("a.ts", "const derived = base + 1;\n"));
        forgery
            .replace("a.ts", "const derived = base + 1;", "import { derived } from './b';")
            .create("b.ts", code)
    };
    moved("").fails(moving("derived", "a.ts", "b.ts"), Code::UnboundName, "b.ts:1");
    moved("import { base } from './a';\n").fails(
        moving("derived", "a.ts", "b.ts"),
        Code::ImportCycle,
        "b.ts:2",
    );
}

#[test]
fn a_new_callee_is_pending_until_it_is_imported() {
    let call = || on("a.ts", json!({"action": "replace_call", "old_call": "parseInt", "new_call": "read"}));
    let forgery = || {
        Forgery::of(&[("a.ts", "export {};\nparseInt('1');\n"), ("b.ts", "export function read() {}\n")])
            .replace_word("a.ts", "parseInt", "read")
    };
    forgery().fails(call(), Code::UnboundName, "a.ts:2");
    let imported =
        forgery().step(call()).unwrap().replace("a.ts", "export {};", "import { read } from './b';");
    imported.passes(on("a.ts", json!({"action": "add_import", "module": "./b", "name": "read"})));
}

#[test]
fn a_rename_is_bound_without_parsing_as_the_parser_would() {
    use crate::analysis::Analysed;

    let text = "/** {@link old} */\nexport function old(a = old) {\n  return N.old + a;\n}\nnamespace N { export const z = old; }\n";
    let forgery = Forgery::of(&[("a.ts", text)]).replace_word("a.ts", "old", "longer");
    let after = forgery.step(on("a.ts", rename("old", "longer"))).unwrap();
    let swapped = after.typescript.module(&FilePath::new("a.ts")).unwrap();
    assert!(!swapped.has_tree());
    let parsed = crate::typescript::Module::parse(swapped.source.clone());
    let [found, expected] =
        [swapped, &parsed].map(|it| format!("{:?} {:?}", it.scopes.occurrences, it.scopes.links.exports));
    assert_eq!(found, expected);
}
