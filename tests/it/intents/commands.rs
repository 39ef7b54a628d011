//! Sentences that are read without a model.

use super::*;

fn project() -> Project {
    let project = sample();
    project.write(
        "web/price.ts",
        "const half = (n: number) => n / 2;\nfunction idle() {}\nexport const cut = half(8);\n",
    );
    project
}

fn say(project: &Project, sentence: &str, files: &[&str]) -> Run {
    let files = files.iter().flat_map(|it| ["--files", it]);
    run(project.resect(&["refactor", sentence, "--dry-run", "--json"]).args(files), "")
}

#[test]
fn each_plain_command_makes_its_change() {
    let project = project();
    for (sentence, files, line) in [
        ("Rename `Cart.total` to `subtotal`.", &[][..], "+    def subtotal(self)"),
        ("rename the function carrier to shipper", &[], "+def shipper(region):"),
        ("rename total to net in shop/cart.py", &[], "+    def net(self)"),
        ("rename total to net", &["shop/cart.py"], "+    def net(self)"),
        ("rename region to area", &[], "+def carrier(area):"),
        ("rename to Voucher", &["shop/legacy.py:4"], "+class Voucher:"),
        ("move Invoice to shop/invoice.py", &[], "+++ b/shop/invoice.py"),
        ("move shop/cart.py to shop/basket.py", &[], "+from .basket import Cart"),
        ("inline checkout.invoice", &[], "-    invoice = "),
        ("inline Cart.total", &[], "round(sum(cart.prices) * 1.2"),
        ("inline half", &[], "+export const cut = 8 / 2;"),
        ("remove Coupon", &[], "-class Coupon:"),
        ("delete idle", &[], "-function idle"),
        ("extract as make_invoice", &["shop/checkout.py:12"], "+def make_invoice(cart"),
        ("extract as with_tax", &["shop/checkout.py:12:28-12:56"], "+    with_tax = round("),
        ("extract function as with_tax", &["shop/checkout.py:12:28-12:56"], "+def with_tax(cart"),
        ("split Cart into Totals with total", &[], "+class Totals"),
        (
            "change signature of checkout to (cart, rush: bool = False)",
            &[],
            "cart: Cart, rush: bool = False)",
        ),
        ("import Decimal from decimal in shop/cart.py", &[], "+from decimal import Decimal"),
        ("remove import os in shop/legacy.py", &[], "-import os"),
        ("replace call round with max in shop/checkout.py", &[], "total=max("),
        ("add type hints in shop/legacy.py", &[], "+def carrier(region) -> str:"),
        ("convert to match", &["shop/legacy.py:9-14"], "+    match region:"),
    ] {
        let report = say(&project, sentence, files).json();
        assert!(report["diff"].as_str().unwrap().contains(line), "{sentence}: {report:#}");
        assert!(report["planning"]["model"].is_null() && report["planning"]["attempts"] == 1);
    }
    assert!(
        run(&mut project.resect(&["refactor", "remove Coupon", "--dry-run"]), "")
            .stderr
            .contains("No model was used.")
    );
}

#[test]
fn what_is_not_plain_is_asked_about_refused_or_left_to_the_model() {
    let project = project();
    assert_refused(
        &say(&project, "rename total to net", &[]),
        1,
        "ambiguous_intent",
        "`Cart.total in shop/cart.py` or `Invoice.total",
    );
    assert_refused(&say(&project, "rename totl to net", &[]), 1, "symbol_not_found", "totl");
    assert_refused(&say(&project, "extract as net", &[]), 2, "invalid_call", "select the code");
    assert_refused(&say(&project, " ", &[]), 2, "invalid_call", "empty");
    project.write("web/words.ts", "export const it = () => 1;\nexport const types = 2;\n");
    assert!(
        say(&project, "rename types to kinds", &[]).json()["diff"].as_str().unwrap().contains("const kinds")
    );
    for sentence in [
        "remove duplication",
        "remove duplication in cart.py",
        "rename carrier to something clearer",
        "rename Cart to Basket and inline half",
        "rename variables to snake_case",
        "move the helpers from cart.py to util.py",
        "move rounding to total",
        "move carrier to total",
        "merge rounding into total",
        "make it a function",
        "tidy up what is in nowhere.py",
    ] {
        assert_refused(&say(&project, sentence, &[]), 2, "invalid_call", "base URL");
    }
}

#[test]
fn each_plain_command_that_reshapes_code_makes_its_change() {
    let files = ["fixtures/shop", "fixtures/shop_additions"]
        .map(|folder| crate::support::files_below(&crate::support::repository(folder)));
    let project = Project::new(files.into_iter().flatten().collect::<crate::support::Files>());
    for (sentence, files, line) in [
        ("merge add_tax into with_tax", &[][..], "-def add_tax("),
        ("merge shop/checkout.py into shop/cart.py", &[], "+class Invoice:"),
        ("make Cart.total a function", &[], "+def total(cart: Cart)"),
        ("make checkout a method of Cart on cart", &[], "+    def checkout(self)"),
        ("pull Voucher.label up to Discount", &[], "+    pass"),
        ("bundle net and rate of with_tax into Price as price", &[], "+def with_tax(price: Price)"),
        ("export Total as default", &[], "+import Total from"),
        ("extract type as Prices", &["shop/cart.py:6:12-6:23"], "+Prices = list[float]"),
        (
            "extract parameter as rate",
            &["shop/checkout.py:12:49-12:52"],
            "+def checkout(cart: Cart, rate: float)",
        ),
        ("extract component as Amount", &["web/Total.tsx:2:12-2:24"], "<Amount sum={sum} />"),
    ] {
        let report = say(&project, sentence, files).json();
        assert!(report["diff"].as_str().unwrap().contains(line), "{sentence}: {report:#}");
        assert!(report["planning"]["model"].is_null());
    }
}
