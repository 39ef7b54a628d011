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
