//! Edits that give a name another meaning, or none.

use super::*;

const LIBRARY: (&str, &str) = ("main.py", "def old():\n    pass\n");

fn move_symbol(name: &str) -> Value {
    json!({"action": "move_symbol", "source_file": "main.py", "target_file": "home.py", "symbol_name": name})
}

fn move_file() -> Value {
    json!({"action": "move_file", "source_file": "pkg/a.py", "target_file": "pkg/sub/a.py"})
}

#[test]
fn a_local_captures_a_renamed_global() {
    let forgery = Forgery::main("rate = 2\ndef f(tax):\n    return rate * tax\n");
    forgery.replace_word("main.py", "rate", "tax").fails(
        rename("rate", "tax"),
        Code::NameCapture,
        "main.py:3",
    );
}

#[test]
fn a_renamed_local_hides_a_builtin() {
    let forgery = Forgery::main("def f(size):\n    return len(size)\n");
    forgery.replace_word("main.py", "size", "len").fails(
        rename("f.size", "len"),
        Code::NameCapture,
        "main.py:2",
    );
}

#[test]
fn two_locals_become_one() {
    let forgery = Forgery::main("def f():\n    a = 1\n    b = 2\n    return a + b\n");
    forgery.replace_word("main.py", "b", "a").fails(rename("f.b", "a"), Code::NameCollision, "main.py:3");
}

#[test]
fn one_local_becomes_two() {
    let forgery = Forgery::main("def f():\n    a = 1\n    a = 2\n    return a\n");
    forgery.replace("main.py", "«a» = 1", "b").fails(rename("f.a", "b"), Code::NameCapture, "main.py:4");
}

#[test]
fn a_read_is_missed() {
    let forgery = Forgery::main("def f(a):\n    return a\n");
    forgery.replace("main.py", "f(«a»)", "b").fails(rename("f.a", "b"), Code::UnboundName, "main.py:2");
}

#[test]
fn a_namesake_is_renamed_too() {
    let files = [LIBRARY, ("user.py", "from os import path as old\nfrom os import sep as new\nprint(old)\n")];
    let forgery =
        Forgery::of(&files).replace_word("main.py", "old", "new").replace("user.py", "(«old»)", "new");
    forgery.fails(rename("old", "new"), Code::NameCapture, "user.py:3");
}

#[test]
fn a_user_in_another_file_is_missed() {
    for (user, line) in [
        ("from main import old\n", "user.py:1"),
        ("def f():\n    from main import old as other\n", "user.py:2"),
        ("import main as m\nm.old()\n", "user.py:2"),
        ("from main import *\nold()\n", "user.py:2"),
        ("from hub import old\n", "user.py:1"),
    ] {
        let renamed = || {
            Forgery::of(&[LIBRARY, ("hub.py", "from main import *\n"), ("user.py", user)])
                .replace_word("main.py", "old", "new")
        };
        renamed().fails(rename("old", "new"), Code::UnboundName, line);
        renamed().replace_word("user.py", "old", "new").passes(rename("old", "new"));
    }
}

#[test]
fn a_star_import_brings_the_new_name_over_another() {
    for (user, line) in
        [("from main import *\nmax()\n", "user.py:2"), ("max = 1\nfrom main import *\n", "user.py:1")]
    {
        let forgery = Forgery::of(&[LIBRARY, ("user.py", user)]).replace_word("main.py", "old", "max");
        forgery.fails(rename("old", "max"), Code::NameCapture, line);
    }
}

#[test]
fn a_read_that_meant_the_builtin_keeps_its_name() {
    let forgery = Forgery::main("open = staticmethod(open)\nprint(open)\n");
    let forgery = forgery.replace("main.py", "«open» =", "new").replace("main.py", "print(«open»)", "new");
    forgery.passes(rename("open", "new"));
}

#[test]
fn an_extracted_function_lacks_a_parameter() {
    let extracted = |parameters: &str| {
        let forgery = Forgery::main("n = 0\ndef f(n):\n    print(n)\n");
        let definition =
            Snippet::from(format!("def g({parameters}):\n    ")).then(forgery.copy("main.py", "print(n)"));
        forgery.replace("main.py", "0\n«»def", definition.then("\n")).replace(
            "main.py",
            "print(n)",
            format!("g({parameters})"),
        )
    };
    extracted("").fails(extract("g", 3), Code::NameCapture, "main.py:3");
    extracted("n").carry("main.py", "f(«n»)").passes(extract("g", 3));
}

#[test]
fn a_new_function_takes_a_name_that_is_in_use() {
    let extracted = |name: &str| {
        let forgery = Forgery::main("taken = 0\n\n\ndef f(local):\n    print(1)\n");
        let definition = format!("def {name}():\n    print(1)\n");
        forgery.replace("main.py", "«»def f", definition).replace("main.py", "print(1)", format!("{name}()"))
    };
    extracted("taken").fails(extract("taken", 5), Code::NameCollision, "main.py:4");
    extracted("local").fails(extract("local", 5), Code::NameCapture, "main.py:5");
    extracted("print").fails(extract("other", 5), Code::ScopeViolation, "main.py:4");
    extracted("free").passes(extract("free", 5));
}

#[test]
fn an_inlined_body_meets_the_callers_variables() {
    let inlined = |local: &str| {
        let callee = "rate = 1\ndef g():\n    sum = rate; print(sum)\n";
        let forgery =
            Forgery::main(&format!("{callee}def f():\n    {local} = 2\n    g()\n    return {local}\n"));
        let body = forgery.copy("main.py", "sum = rate; print(sum)");
        forgery.replace("main.py", "    «g()»", body).carry("main.py", "«sum» = rate")
    };
    inlined("rate").fails(inline("g"), Code::NameCapture, "main.py:3");
    inlined("sum").fails(inline("g"), Code::NameCollision, "main.py:3");
    inlined("other").passes(inline("g"));
}

#[test]
fn moved_code_needs_its_imports() {
    let moved = |imports: &str| {
        let forgery = Forgery::main("from os import sep\ndef f():\n    return sep\n");
        let code = Snippet::from(imports).then(forgery.copy("main.py", "def f():\n    return sep\n"));
        forgery.replace("main.py", "def f():\n    return sep\n", "").create("home.py", code)
    };
    moved("").fails(move_symbol("f"), Code::UnboundName, "main.py:3");
    moved("from os import linesep as sep\n").fails(move_symbol("f"), Code::NameCapture, "main.py:3");
    moved("from os import sep\n").passes(move_symbol("f"));
}

#[test]
fn a_moved_file_is_followed_by_all_and_follows_its_own_imports() {
    let moved = || {
        let files = [
            ("pkg/__init__.py", ""),
            ("pkg/a.py", "from .b import x\n"),
            ("pkg/b.py", "x = 1\n"),
            ("pkg/sub/__init__.py", ""),
            ("user.py", "import pkg.a\npkg.a.x\n"),
        ];
        Forgery::of(&files).relocate("pkg/a.py", Some("pkg/sub/a.py"))
    };
    let own = || moved().replace("pkg/a.py", ".b", "..b");
    let imported = || own().replace("user.py", "import pkg.«a»", "sub.a");
    moved().fails(move_file(), Code::UnboundName, "pkg/a.py:1");
    own().fails(move_file(), Code::UnboundName, "user.py:1");
    imported().fails(move_file(), Code::UnboundName, "user.py:2");
    imported().replace("user.py", "pkg.«a».x", "sub.a").passes(move_file());
}

#[test]
fn a_name_may_be_pending_until_the_end_of_the_plan() {
    let call = || json!({"action": "replace_call", "old_call": "abs", "new_call": "sqrt"});
    let replaced = || Forgery::main("x = 4\nabs(x)\n").replace("main.py", "abs", "sqrt");
    replaced().fails(call(), Code::UnboundName, "main.py:2");
    let paid = replaced().step(call()).unwrap().replace("main.py", "«»x = 4", "from math import sqrt\n");
    paid.passes(json!({"action": "add_import", "module": "math", "name": "sqrt"}));
}

#[test]
fn a_removed_import_must_not_leave_its_name_to_a_builtin() {
    let files = [("main.py", "from files import open\nopen()\n"), ("files.py", "def open(): pass\n")];
    Forgery::of(&files).replace("main.py", "from files import open\n", "").fails(
        json!({"action": "remove_import", "module": "files"}),
        Code::UnboundName,
        "main.py:1",
    );
}

#[test]
fn a_new_import_from_the_project_must_resolve() {
    let files = [("main.py", "x = 1\n"), ("pkg/__init__.py", "here = 1\n"), ("pkg/fast.pyx", "")];
    let adding = |statement: &str| Forgery::of(&files).replace("main.py", "«»x", format!("{statement}\n"));
    let step = || json!({"action": "add_import", "module": "pkg"});
    for statement in ["from pkg import absent", "import pkg.absent", "from pkg.absent import here"] {
        adding(statement).fails(step(), Code::UnboundName, "main.py:1");
    }
    for statement in
        ["from pkg import here", "import pkg.fast", "from pkg import fast", "import not_installed"]
    {
        adding(statement).passes(step());
    }
}

#[test]
fn an_inlined_body_may_bind_the_target_of_its_call() {
    let forgery = Forgery::main("def g():\n    x = 1\n    return x\ndef f():\n    x = g()\n    print(x)\n");
    let body = forgery.copy("main.py", "x = 1");
    forgery.replace("main.py", "x = g()", body).carry("main.py", "«x» = 1").passes(inline("g"));
}
