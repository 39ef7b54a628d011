//! Linters, type checkers and the project's own commands blame only what is new.

use super::*;

#[test]
fn ruff_fails_on_a_new_fault_and_warns_of_style() {
    let project = shop(&[("ruff.toml", "line-length = 70\nlint.select = ['F', 'E501']\n")]);
    project.write("shop/cart.py", CART.replace("    return amount", "    spare = 1\n    return amount"));
    edited(
        &project,
        &[("shop/cart.py", "text.upper", "txet.upper")],
        &[],
        "UNSAFE: ruff: shop/cart.py:10: F821",
    );
    let long = format!("# {}\ndef total", "long ".repeat(15).trim_end());
    assert!(
        text(&edited(&project, &[("shop/cart.py", "def total", &long)], &[], "SAFE")["warnings"][0])
            .contains("E501")
    );
    refactored(&project, "rename shop/cart.py total.spare unused", "SAFE");
}

#[test]
fn mypy_fails_on_a_new_fault_in_an_unchanged_file() {
    let user = "from shop.cart import total\n\nold: str = 1\ncount: int = total([])\n";
    let project = shop(&[("shop/user.py", user)]);
    let flags = ["--mypy-target", "shop"];
    edited(&project, &[("shop/cart.py", "-> int", "-> float")], &flags, "UNSAFE: mypy: shop/user.py:4");
    project.write("mypy.ini", "[mypy]\nfiles = shop\n");
    assert_eq!(gate(&edited(&project, &[HARMLESS], &[], "SAFE"), "mypy")["status"], "passed");
}

#[test]
fn a_command_from_the_settings_is_a_gate() {
    let project = shop(&[("resect.toml", "checks = ['grep -q \"amount -=\" shop/cart.py']\n")]);
    edited(&project, &[HARMFUL], &[], "UNSAFE: grep");
    // The change does not get to choose its own gates.
    edited(&project, &[HARMFUL, ("resect.toml", "checks", "others")], &[], "UNSAFE: grep");
}

#[test]
fn basedpyright_and_pyrefly_run_and_one_that_is_missing_is_a_doubt() {
    for (tool, file, settings) in [
        ("basedpyright", "pyrightconfig.json", r#"{"typeCheckingMode": "standard"}"#),
        ("pyrefly", "pyrefly.toml", ""),
    ] {
        let project =
            with_packages("frameworks", &[("app/cart.py", CART), (&format!("app/{file}"), settings)]);
        judged(
            &project,
            &[("app/cart.py", "-> int", "-> str")],
            &[],
            &format!("UNSAFE: {tool} app: app/cart.py:5"),
        );
    }
    judged(&shop(&[("ty.toml", "")]), &[HARMLESS], &[], "UNPROVEN: ty is set up, but not installed");
}

#[test]
fn an_old_compiler_that_stops_at_an_old_error_proves_nothing() {
    let options = r#""compilerOptions": {"composite": true, "types": [], "lib": ["es5"], "outDir": "dist"}"#;
    let project = with_packages(
        "web/node_modules",
        &[
            ("tsconfig.json", r#"{"files": [], "references": [{"path": "core"}, {"path": "app"}]}"#),
            ("core/tsconfig.json", &format!("{{{options}}}")),
            ("core/index.ts", "export const old: number = '';\n"),
            ("app/tsconfig.json", &format!(r#"{{{options}, "references": [{{"path": "../core"}}]}}"#)),
            ("app/index.ts", "export const size: number = 1;\n"),
        ],
    );
    judged(&project, &[("app/index.ts", "number", "string")], &[], "UNPROVEN: tsc gives no usable result");
}
