use std::sync::Arc;

use ruff_python_ast::Stmt;

use super::*;
use crate::text::FilePath;
use crate::workspace::{Cancel, Workspace};

/// Hands `check` the types of a project, and its first file.
fn with_project(files: &[(&str, &str)], check: impl for<'p> FnOnce(&Types<'p>, &'p Module)) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let workspace = Workspace::new(folder.path(), None, false).unwrap();
    let program = Program::new(workspace.snapshot(Cancel::default()), Arc::default());
    check(&Types::new(&program), program.module(&FilePath::new(files[0].0)).unwrap());
}

fn spelled(found: &Type<'_>) -> String {
    let values = found.values().iter().map(|value| match value {
        Value::Instance(class, contents) if contents.is_empty() => class.name().to_owned(),
        Value::Instance(class, contents) => {
            format!("{}[{}]", class.name(), contents.iter().map(spelled).collect::<Vec<_>>().join(", "))
        }
        Value::Class(class) => format!("type[{}]", class.name()),
        Value::None => "None".to_owned(),
        Value::Unknown | Value::Foreign => "?".to_owned(),
        other => format!("{other:?}"),
    });
    let mut values: Vec<_> = values.collect();
    values.sort();
    values.dedup();
    values.join(" | ")
}

/// The type of the expression that ends the first file.
#[track_caller]
fn assert_type(files: &[(&str, &str)], expected: &str) {
    with_project(files, |types, module| {
        let Some(Stmt::Expr(last)) = module.tree().body().last() else { panic!("no expression") };
        assert_eq!(spelled(&types.of(module, &last.value)), expected, "{}", module.source.text());
    });
}

fn first_class(module: &Module) -> SourceClass<'_> {
    SourceClass::of_node(module, module.tree().body()[0].as_class_def_stmt().unwrap()).unwrap()
}

fn names(classes: &[SourceClass<'_>]) -> String {
    let mut names: Vec<_> = classes.iter().map(|class| class.name()).collect();
    names.sort_unstable();
    names.join(" ")
}

#[test]
fn a_member_holds_what_kin_and_outsiders_store_and_no_stranger_is_read() {
    let storing = |header: &str, value: &str| {
        format!("from a import A\n{header}\n    def f(self):\n        self.size = {value}\n")
    };
    let (below, stranger) = (storing("class B(A):", "''"), storing("class C:", "b''"));
    let files = [
        ("a.py", "class A:\n    size = 1\nA().size"),
        ("below.py", &below),
        ("outsider.py", "from a import A\nA().size = None"),
        ("stranger.py", &stranger),
    ];
    assert_type(&files, "None | int | str");
    with_project(&files, |types, module| {
        let class = first_class(module);
        let changes =
            types.possible_changes("size", elsewhere::Sought::Member { may_grow: false }, Some(class));
        let opened: Vec<_> = changes.iter().map(|(module, _)| module.path().as_str()).collect();
        assert_eq!(opened, ["a.py", "below.py", "outsider.py"]);
    });
}

#[test]
fn a_value_is_followed_through_calls_containers_and_generics() {
    for (code, expected) in [
        ("A() if input() else None", "A | None"),
        ("def make():\n    return B\nmake()", "type[B]"),
        ("items = [A()]\nitems.append(B())\nitems[0]", "A | B"),
        ("{'a': A()}", "dict[str, A]"),
        ("class Box[T]:\n    item: T\nclass Crate(Box[A]): ...\nCrate().item", "A"),
        ("class Base:\n    def me(self):\n        return self\nclass Sub(Base): ...\nSub().me()", "Sub"),
        ("def public(value):\n    return value\npublic(A())", "A"),
    ] {
        assert_type(&[("main.py", &format!("class A: ...\nclass B: ...\n{code}\n"))], expected);
    }
}

#[test]
fn a_public_parameter_of_a_package_may_be_anything() {
    let code = "class A: ...\ndef public(value):\n    return value\npublic(A())\n";
    let settings = "[build-system]\nrequires = [\"hatchling\"]\n[project]\nname = \"main\"\n";
    assert_type(&[("main.py", code), ("pyproject.toml", settings)], "?");
}

#[test]
fn what_another_file_stores_in_a_member_counts() {
    let desk =
        "class Pen: ...\nclass Desk:\n    def __init__(self):\n        self.tool = Pen()\nDesk().tool\n";
    for store in ["desk.tool=Brush()", "(desk\n  .tool) = Brush()", "setattr(desk, 'tool', Brush())"] {
        let other = format!("from main import Desk\nclass Brush: ...\ndesk = Desk()\n{store}\n");
        assert_type(&[("main.py", desk), ("other.py", &other)], "Brush | Pen");
    }
}

#[test]
fn a_wide_union_keeps_each_class_once() {
    let classes: String = (0..100).map(|number| format!("class C{number}: ...\n")).collect();
    let items: String = (0..200).map(|number| format!("C{}(), ", number % 100)).collect();
    with_project(&[("main.py", &format!("{classes}[{items}][0]\n"))], |types, module| {
        let last = module.tree().body().last().and_then(Stmt::as_expr_stmt).unwrap();
        assert_eq!(types.of(module, &last.value).values().len(), 100);
    });
}

const HIERARCHY: [(&str, &str); 5] = [
    (
        "base.py",
        "class Base:\n    def run(self): ...\nclass Near(Base): ...\ndef chosen():\n    return Near\n",
    ),
    (
        "alias.py",
        "import base\nfrom base import Base as Root\nOther = base.Near\nclass Renamed(Root):\n    run = None\n",
    ),
    (
        "far.py",
        "from alias import *\nimport base\nclass Starred(Other): ...\nclass Made(base.chosen()):\n    def run(self): ...\n",
    ),
    (
        "inner.py",
        "import far\ndef make():\n    kind = far.Starred\n    class Local(kind): ...\n    return Local\n",
    ),
    ("namesake.py", "class Base: ...\nclass Stranger(Base):\n    def run(self): ...\n"),
];

#[test]
fn subclasses_are_found_behind_any_alias_and_namesakes_are_not() {
    with_project(&HIERARCHY, |types, module| {
        assert_eq!(names(&types.subclasses(first_class(module))), "Local Made Near Renamed Starred");
    });
}

#[test]
fn overriders_are_the_subclasses_that_bind_the_name() {
    with_project(&HIERARCHY, |types, module| {
        assert_eq!(names(&types.overriders(first_class(module), "run")), "Made Renamed");
    });
}
