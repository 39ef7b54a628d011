//! Feeds the guards edits that no atom should make, and their correct counterparts.

mod bindings;
mod scope;
mod typescript;

use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::plan::Plan;
use crate::python::Module;
use crate::report::Code;
use crate::text::{Change, FilePath, Snippet, Source, TextLen, TextRange, offset};
use crate::workspace::{Cancel, Workspace};

/// A project, and a step on it that is being made up.
struct Forgery {
    _folder: TempDir,
    program: Program,
    typescript: crate::typescript::Program,
    past: Past,
    pending: PendingNames,
    change: Change,
    rebindings: Vec<Rebinding>,
}

impl Forgery {
    fn of(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let snapshot = Workspace::new(folder.path(), None, false).unwrap().snapshot(Cancel::default());
        Self {
            _folder: folder,
            program: Program::new(snapshot.clone(), Arc::default()),
            typescript: crate::typescript::Program::new(snapshot.clone(), Arc::default()),
            past: Past::new(snapshot),
            pending: PendingNames::default(),
            change: Change::default(),
            rebindings: Vec::new(),
        }
    }

    fn main(text: &str) -> Self {
        Self::of(&[("main.py", text)])
    }

    fn module(&self, path: &str) -> &Module {
        self.program.module(&FilePath::new(path)).unwrap()
    }

    fn source(&self, path: &str) -> Arc<Source> {
        let file = FilePath::new(path);
        if file.is_typescript() {
            self.typescript.module(&file).unwrap().source.clone()
        } else {
            self.module(path).source.clone()
        }
    }

    /// `marked` is unique text of the file, with the part that is meant in `«»`, or else all of it.
    fn find(&self, path: &str, marked: &str) -> TextRange {
        let (head, rest) = marked.split_once('«').unwrap_or(("", marked));
        let (part, tail) = rest.split_once('»').unwrap_or((rest, ""));
        let whole = format!("{head}{part}{tail}");
        let starts: Vec<_> = self.source(path).text().match_indices(&whole).map(|it| it.0).collect();
        assert_eq!(starts.len(), 1, "{whole:?} must occur once in {path}");
        TextRange::at(offset(starts[0] + head.len()), part.text_len())
    }

    fn copy(&self, path: &str, marked: &str) -> Snippet {
        Snippet::copy(&self.source(path), self.find(path, marked), &[])
    }

    fn replace(mut self, path: &str, marked: &str, text: impl Into<Snippet>) -> Self {
        let (source, range) = (self.source(path), self.find(path, marked));
        self.change.replace(&source, range, text);
        self
    }

    fn replace_word(mut self, path: &str, old: &str, new: &str) -> Self {
        let source = self.source(path);
        crate::text::word_ranges(source.text(), old).for_each(|it| self.change.replace(&source, it, new));
        self
    }

    fn create(mut self, path: &str, text: impl Into<Snippet>) -> Self {
        let source = self.change.create_file(FilePath::new(path));
        self.change.insert(&source, 0.into(), text);
        self
    }

    fn relocate(mut self, path: &str, to: Option<&str>) -> Self {
        let source = self.source(path);
        match to {
            Some(to) => self.change.move_file(&source, FilePath::new(to)),
            None => self.change.delete_file(&source),
        }
        self
    }

    fn carry(mut self, path: &str, marked: &str) -> Self {
        self.rebindings
            .push(Rebinding::Carried { file: FilePath::new(path), at: self.find(path, marked).start() });
        self
    }

    /// Puts the edits so far to the guards, as the work of `instruction`.
    fn step(mut self, mut instruction: Value) -> Result<Self, Refusal> {
        instruction["id"] = json!("forged");
        if instruction["target_file"].is_null() && instruction["action"] != "noop" {
            instruction["target_file"] = json!("main.py");
        }
        let plan = Plan::from_value(json!({ "instructions": [instruction] })).unwrap();
        let change = std::mem::take(&mut self.change).apply().unwrap();
        let after = self.program.after(&change);
        let typescript = self.typescript.after(&change, after.snapshot.clone());
        let (instruction, rebindings) = (&plan.instructions[0], std::mem::take(&mut self.rebindings));
        self.pending = if instruction.action.target_file().is_some_and(|it| FilePath::new(it).is_typescript())
        {
            let step = Step { instruction, before: &self.typescript, after: &typescript, change: &change };
            super::typescript::check(&step, &self.past, &rebindings, &self.pending)?
        } else {
            let step = Step { instruction, before: &self.program, after: &after, change: &change };
            check(&step, &self.past, &rebindings, &self.pending)?
        };
        (self.program, self.typescript) = (after, typescript);
        self.past.history.push(change);
        Ok(self)
    }

    fn last_step(self, instruction: Value) -> Result<(), Refusal> {
        let Self { pending, program, typescript, .. } = &self.step(instruction)?;
        pending.require_bound(program).and(pending.require_bound_in_typescript(typescript))
    }

    #[track_caller]
    fn passes(self, instruction: Value) {
        self.last_step(instruction).unwrap();
    }

    /// `place` is the first of the refusal, as `path:line`.
    #[track_caller]
    fn fails(self, instruction: Value, code: Code, place: &str) {
        let refusal = self.last_step(instruction).unwrap_err();
        let first = &refusal.locations[0];
        assert_eq!((refusal.code, &*format!("{}:{}", first.path, first.line)), (code, place), "{refusal}");
    }
}

fn rename(old: &str, new: &str) -> Value {
    json!({"action": "rename_symbol", "old_name": old, "new_name": new})
}

fn extract(name: &str, line: u32) -> Value {
    json!({"action": "extract_function", "function_name": name, "start_line": line, "end_line": line})
}

fn inline(name: &str) -> Value {
    json!({"action": "inline_function", "function_name": name})
}

#[test]
fn a_result_that_does_not_parse() {
    Forgery::main("def f():\n    print(1)\n").replace("main.py", "(1«)»", "").fails(
        extract("g", 2),
        Code::Internal,
        "main.py:2",
    );
}

#[test]
fn damage_that_was_there_is_not_the_steps() {
    let damaged = || Forgery::main("old = 1\nprint(old)\n\ndef typing(:\n    pass\n\nlast = 2\n");
    damaged().replace_word("main.py", "old", "longer").passes(rename("old", "longer"));
    let broken = damaged().replace("main.py", "print(«old»)", "old old");
    broken.fails(rename("old", "longer"), Code::Internal, "main.py:2");
}

#[test]
fn a_stray_return() {
    let forgery = Forgery::main("def f():\n    return 1\n\n\nf()\n");
    let body = forgery.copy("main.py", "return 1");
    forgery.replace("main.py", "\n«f()»\n", body).fails(inline("f"), Code::Internal, "main.py:5");
}

#[test]
fn a_fault_that_was_there_may_be_renamed() {
    Forgery::main("def f(a, a):\n    return a\n")
        .replace_word("main.py", "a", "b")
        .passes(rename("f.a", "b"));
}

#[test]
fn a_keyword_that_is_passed_twice() {
    let forgery = Forgery::main("def f(a, **rest):\n    pass\n\n\nf(a=1, b=2)\n");
    forgery.replace_word("main.py", "a", "b").fails(rename("f.a", "b"), Code::NameCollision, "main.py:5");
}

#[test]
fn syntax_that_is_too_new_for_the_project() {
    let files = [("main.py", "if 1: pass\n"), ("pyproject.toml", "[project]\nrequires-python = '>=3.9'\n")];
    Forgery::of(&files).replace("main.py", "if 1: pass", "match 1:\n    case 1: pass").fails(
        json!({"action": "convert_to_match_case", "start_line": 1, "end_line": 1}),
        Code::LanguageVersion,
        "main.py:1",
    );
}

#[test]
fn a_rename_is_checked_without_parsing() {
    let files = [("main.py", "def old(): pass\n"), ("user.py", "from main import old\nold()\n")];
    let forgery =
        Forgery::of(&files).replace_word("main.py", "old", "new").replace_word("user.py", "old", "new");
    let after = forgery.step(rename("old", "new")).unwrap();
    assert!(!after.module("main.py").has_tree() && !after.module("user.py").has_tree());
}
