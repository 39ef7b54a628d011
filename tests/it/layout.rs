//! What a plan writes passes the project's formatter.

use crate::support::{Project, run, tool};
use crate::verify::shop;

const SETTINGS: &str = "[tool.ruff]\nline-length = 50\n\n[tool.ruff.lint]\nselect = [\"I\"]\n";

const REPORT: &str = "from shop.cart import total, untested


def report(prices, name):
    return [total(prices, 10), untested(name)]
";

fn ruff_passes(project: &Project, path: &str) -> bool {
    let ruff = tool("python/bin/ruff");
    [["format", "--check"], ["check", "--quiet"]].iter().all(|words| {
        run(project.command(ruff.to_str().unwrap()).args(words).args(["--no-cache", path]), "").status
            == Some(0)
    })
}

#[test]
fn a_longer_name_breaks_lines_and_keeps_imports_sorted_without_running_anything() {
    let project = shop(&[("pyproject.toml", SETTINGS), ("shop/report.py", REPORT)]);
    assert!(ruff_passes(&project, "shop/report.py"));
    project.call("rename shop/cart.py total whole_amount_with_tax --write").ended(0, "");
    assert!(ruff_passes(&project, "shop/report.py"), "{}", project.read("shop/report.py"));
}

#[test]
fn the_project_s_own_tools_change_only_files_that_they_had_left_alone() {
    let sorted = "from shop.cart import total\nfrom shop.prices import VAT\n\nprint(total([VAT]))\n";
    let own_way = "from shop.cart import total\nfrom shop.prices import VAT\nprint( total([VAT]) )\n";
    let project = shop(&[
        ("pyproject.toml", SETTINGS),
        ("shop/prices.py", "VAT = 20\n"),
        ("shop/neat.py", sorted),
        ("shop/loose.py", own_way),
    ]);
    project.call("move-file shop/cart.py shop/trolley.py --format --write").ended(0, "");
    assert!(ruff_passes(&project, "shop/neat.py"), "{}", project.read("shop/neat.py"));
    assert!(project.read("shop/loose.py").ends_with("\nprint( total([VAT]) )\n"));
}

#[test]
fn typescript_is_laid_out_by_the_settings_of_prettier() {
    let user = "import { add, zero } from \"./sums\";\n\nexport const sum = add(zero, 100, 200);\n";
    let project = Project::new([
        (".prettierrc", "{\"printWidth\": 50}"),
        ("sums.ts", "export const zero = 0;\nexport const add = (...all: number[]) => all;\n"),
        ("user.ts", user),
    ]);
    project.call("rename sums.ts zero aLongNameForNothing --write").ended(0, "");
    let expected = "import { add, aLongNameForNothing } from \"./sums\";\n\n\
        export const sum = add(\n  aLongNameForNothing,\n  100,\n  200,\n);\n";
    assert_eq!(project.read("user.ts"), expected);
}
