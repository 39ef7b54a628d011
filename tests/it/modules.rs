//! Modules behind links, installed copies and faulty settings, which a case cannot hold.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::Project;

const TOTAL: &str = "export const total = 3;\n";

fn link(project: &Project, path: &str, target: &str) {
    let path = project.root().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

#[test]
fn a_link_to_what_moves_is_a_question() {
    for (file, step) in [
        ("real/box.py", "move-file real/box.py real/crate.py"),
        ("real/box.py", "move-file real other"),
        ("real/box.ts", "move-file real/box.ts real/crate.ts"),
        ("real/box.ts", "move-file real other"),
    ] {
        let project = Project::new([(file, ""), (".gitignore", "/bin/alias\n")]);
        link(&project, "bin/alias", &format!("../{file}"));
        project.call(&format!("{step} --write")).ended(1, &format!("bin/alias is a symbolic link to {file}"));
        assert!(project.root().join(file).exists());
        project.call(&format!("{step} --write --uncertain skip")).ended(0, "");
        assert!(!project.root().join(file).exists());
    }
}

#[test]
fn a_link_in_a_folder_that_moves_is_found_beside_those_of_installed_packages() {
    let project = Project::new([("app/main.ts", TOTAL), ("shared.ts", TOTAL)]);
    link(&project, "app/node_modules/a", "../..");
    link(&project, "app/z.ts", "../shared.ts");
    project.call("move-file app site").ended(1, "app/z.ts is a symbolic link");
}

#[test]
fn a_package_that_is_installed_as_a_copy_leads_to_its_sources() {
    for (name, range) in [("core", "workspace:*"), ("core", "file:../core"), ("base", "file:../core")] {
        let manifest = r#"{"name": "core", "main": "index.ts"}"#;
        let project = Project::new([
            ("core/package.json", manifest),
            ("core/index.ts", TOTAL),
            ("app/package.json", &format!(r#"{{"dependencies": {{"{name}": "{range}"}}}}"#)),
            ("app/main.ts", &format!("import {{ total }} from \"{name}\";\nconsole.log(total);\n")),
            (&format!("app/node_modules/{name}/package.json"), manifest),
            (&format!("app/node_modules/{name}/index.ts"), TOTAL),
        ]);
        project.call("rename core/index.ts total amount --write").ended(0, "");
        assert!(project.read("app/main.ts").contains("{ amount }"), "{name} at {range}");
    }
}

#[test]
fn a_published_version_of_a_package_of_the_project_is_a_question() {
    let manifest = r#"{"name": "core", "main": "index.ts"}"#;
    let project = Project::new([
        ("library/package.json", manifest),
        ("library/index.ts", TOTAL),
        ("app/package.json", r#"{"dependencies": {"core": "^1.0.0"}}"#),
        ("app/main.ts", "import { total } from \"core\";\nconsole.log(total);\n"),
        ("app/node_modules/core/package.json", manifest),
        ("app/node_modules/core/index.ts", TOTAL),
    ]);
    project.call("rename library/index.ts total amount").ended(1, "may yet be library/index.ts");
}

#[test]
fn a_moved_file_is_spelled_through_the_pattern_that_exports_it() {
    for (exports, old, new) in [
        (r#"{"./*": "./src/*.ts"}"#, "core/cart", "core/basket"),
        (
            r#"{"./*.js": {"types": "./dist/*.d.ts", "default": "./dist/*.js"}}"#,
            "core/cart.js",
            "core/basket.js",
        ),
        (r#"{"./parts/*": "./src/*.ts", "./src/*": null}"#, "core/parts/cart", "core/parts/basket"),
    ] {
        let project = Project::new([
            ("core/package.json", &*format!(r#"{{"name": "core", "exports": {exports}}}"#)),
            ("core/src/cart.ts", TOTAL),
            ("app/main.ts", &format!("export {{ total }} from \"{old}\";\n")),
        ]);
        project.call("move-file core/src/cart.ts core/basket.ts").ended(1, "would not export");
        project.call("move-file core/src/cart.ts core/src/basket.ts --write").ended(0, "");
        assert_eq!(project.read("app/main.ts"), format!("export {{ total }} from \"{new}\";\n"));
    }
}

#[test]
fn settings_that_do_not_parse_may_hold_any_alias() {
    let project = Project::new([
        ("tsconfig.json", r#"{"extends": "./base.json"}"#),
        ("base.json", r#"{"compilerOptions": {"paths": {"money": ["./src/cart.ts"]"#),
        ("package.json", r#"{"dependencies": {"money": "1.0.0"}}"#),
        ("src/cart.ts", TOTAL),
        ("main.ts", "export { total } from \"money\";\n"),
        ("pyproject.toml", "[tool.setuptools.package-dir\nshop = 'lib'\n"),
        ("lib/__init__.py", "def total():\n    return 3\n"),
        ("main.py", "from shop import total\n"),
    ]);
    project.call("rename src/cart.ts total amount").ended(1, "`money` was not found");
    project.call("rename lib/__init__.py total amount").ended(1, "`shop` is not on any import path");
}

#[test]
fn chains_of_any_length_are_followed() {
    let project = Project::new([
        ("m0.ts", TOTAL),
        ("m0.py", "total = 3\n"),
        ("c0.json", r#"{"compilerOptions": {"paths": {"@/*": ["./*"]}}, "extends": "./tsconfig.json"}"#),
        ("tsconfig.json", r#"{"extends": "./c80.json"}"#),
        ("main.ts", "import { total } from \"@/m80\";\nconsole.log(total);\n"),
    ]);
    for (earlier, later) in (0..80).zip(1..) {
        project.write(
            &format!("m{later}.ts"),
            format!("import {{ total }} from \"./m{earlier}\";\nexport {{ total }};\n"),
        );
        project.write(&format!("m{later}.py"), format!("from m{earlier} import total\n"));
        project.write(&format!("c{later}.json"), format!(r#"{{"extends": "./c{earlier}.json"}}"#));
    }
    project.call("rename m0.ts total amount --write").ended(0, "");
    assert!(project.read("main.ts").contains("log(amount)"));
    project.call("rename m80.py total amount --write").ended(0, "");
    assert_eq!(project.read("m0.py"), "amount = 3\n");
}

#[test]
fn an_image_moves_with_its_bytes_and_its_style_sheet_follows() {
    let image = b"\x89PNG\0\xff";
    let project = Project::new([("package.json", "{}"), ("site.css", "a { background: url(logo.png); }\n")]);
    project.write("logo.png", image);
    project.call("move-file logo.png art/logo.png --write").ended(0, "");
    assert_eq!(project.files()["art/logo.png"], image);
    assert_eq!(project.read("site.css"), "a { background: url(art/logo.png); }\n");
}
