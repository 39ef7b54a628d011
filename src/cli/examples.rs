//! An example of each command, for the end of its `--help`.

use clap::{Command, CommandFactory};

use super::arguments::Arguments;

const EXAMPLES: &str = r#"apply plan.json --verify --write
rename shop/cart.py Cart.total subtotal
extract-function shop/checkout.py 12 make_invoice
extract-variable shop/checkout.py 12:28-12:56 with_tax
inline-variable shop/checkout.py checkout.invoice
inline-function shop/cart.py Cart.total
move-symbol shop/checkout.py Invoice shop/invoice.py
move-file shop/cart.py shop/basket.py
merge-modules shop/checkout.py shop/cart.py
merge-functions shop/prices.py add_tax shop/prices.py with_tax
method-to-function shop/cart.py Cart.total cart_total
function-to-method shop/checkout.py checkout Cart --receiver cart
move-member shop/prices.py Voucher.label Discount
introduce-parameter shop/checkout.py 12:49-12:52 rate
introduce-parameter-object shop/prices.py with_tax net,rate Price price
extract-type shop/cart.py 6:12-6:23 Prices
extract-component web/Total.tsx 2:12-2:24 Amount
convert-export web/Total.tsx Total default
split-class shop/cart.py Cart Totals total
change-signature shop/checkout.py checkout cart region rush:bool=False --value region=None
remove-dead-code shop/legacy.py Coupon --class
replace-call shop/checkout.py round max
add-import shop/cart.py decimal Decimal
remove-import shop/legacy.py os
add-type-hints shop/legacy.py
convert-to-match-case shop/legacy.py 9-14
rewrite-pattern python 'round($x,$n)' 'round($x,ndigits=$n)'
search 'round($$rest)'
references shop/cart.py Cart.total
unused shop --plan
outline shop/cart.py
find total
refactor "move Invoice to shop/invoice.py" --dry-run
undo
verify-diff change.diff --differential
audit --base-ref origin/main --plan plan.json --json-output audit.json
install-hook
time-travel --branch feature --steps 3 --intent "rename Cart.total to subtotal"
export-sft --steps 200 --output samples.jsonl
doctor
lsp
mcp --path ~/shop
web --path ~/projects
bot --issue 12 --repo acme/shop
handle < event.json
completions bash > ~/.local/share/bash-completion/completions/resect
schema > plan.schema.json
cache --clear-cache"#;

/// The whole command line, with the examples.
pub(super) fn command() -> Command {
    Arguments::command().mut_subcommands(|command| match example(command.get_name()) {
        Some(example) => command.after_help(format!("Example:\n  resect {example}")),
        None => command,
    })
}

fn example(name: &str) -> Option<&'static str> {
    EXAMPLES.lines().find(|it| it.split(' ').next() == Some(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_has_an_example_that_it_accepts() {
        for name in command().get_subcommands().map(Command::get_name) {
            let line = example(name).unwrap_or_else(|| panic!("`{name}` has no example"));
            let words = shlex::split(&format!("resect {}", line.split(['<', '>']).next().unwrap())).unwrap();
            command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{line}: {error}"));
        }
    }
}
