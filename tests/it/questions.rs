//! Uncertain sites: their groups, and the ways to answer them. Refusals that are accepted.

use serde_json::{Value, json};

use crate::support::{Project, run};
use crate::verify::shop;
use crate::verify::typescript::with_vitest;

const BILLS: &str = "class Bill:
    def pay(self):
        return 1


class Loan:
    def pay(self):
        return 2
";

const DESK: &str = "def close(bill):
    return bill.pay()


def reopen(bill):
    return bill.pay() + bill.pay()


def lend(loan):
    return loan.pay() + loan.pay() + loan.pay()
";

const TEST_DESK: &str = "from shop.bills import Bill, Loan
from shop.desk import close, lend, reopen


def test_desk():
    assert [work(it) for work, it in [(close, Bill()), (reopen, Bill()), (lend, Loan())]] == [1, 2, 6]
";

const RENAME: &str = "rename shop/bills.py Bill.pay settle";

fn desk(more: &[(&str, &str)]) -> Project {
    shop(
        &[&[("shop/bills.py", BILLS), ("shop/desk.py", DESK), ("tests/test_desk.py", TEST_DESK)], more]
            .concat(),
    )
}

fn settled_desk() -> String {
    DESK.replace("bill.pay", "bill.settle")
}

fn fields<'a>(list: &'a Value, name: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[name].as_str().unwrap()).collect()
}

#[test]
fn a_group_is_decided_by_its_id_for_as_long_as_it_has_the_same_sites() {
    let project = desk(&[]);
    let report = project.call(&format!("{RENAME} --json")).json();
    let group = |receiver: &str| {
        report["groups"].as_array().unwrap().iter().find(|group| group["receiver"] == receiver).unwrap()
    };
    let (bills, loans) = (group("bill"), group("loan"));
    assert_eq!(
        [&bills["count"], &bills["likely"], &loans["likely"]],
        [&json!(3), &json!("include"), &json!("exclude")]
    );

    let [bills, loans] = [bills, loans].map(|group| group["id"].as_str().unwrap());
    let answered = format!("{RENAME} --include-site group:{bills} --exclude-site group:{loans} --write");
    project.write("shop/desk.py", format!("{DESK}\n\ndef drop(bill):\n    return bill.pay()\n"));
    project.call(&answered).ended(1, "not one of this step's groups");
    project.write("shop/desk.py", format!("# The desk.\n{DESK}"));
    project.call(&answered).ended(0, "");
    assert_eq!(project.read("shop/desk.py"), format!("# The desk.\n{}", settled_desk()));
}

#[test]
fn a_site_outranks_a_glob_and_must_be_one_of_the_step() {
    let project = desk(&[]);
    project
        .call(&format!("{RENAME} --exclude-site shop/bills.py:2:8 --uncertain skip"))
        .ended(1, "is proved");
    project
        .call(&format!("{RENAME} --include-site shop/desk.py:1:4 --uncertain skip"))
        .ended(1, "not one of");
    project
        .call(&format!("{RENAME} --exclude-site shop/** --include-site shop/desk.py:2:16 --write"))
        .ended(0, "");
    assert_eq!(project.read("shop/desk.py"), DESK.replacen("pay", "settle", 1));
    assert!(project.read("shop/bills.py").contains("def settle"));
}

#[test]
fn a_terminal_is_asked_group_by_group_and_a_pipe_is_not() {
    const ON_A_TERMINAL: &str = "import os, pty, sys
child, terminal = pty.fork()
if child == 0:
    os.execv(sys.argv[1], sys.argv[1:])
shown = b''
try:
    while True:
        shown += os.read(terminal, 4096)
        if shown.endswith(b']? '):
            os.write(terminal, b'y\\n' if b'bill.pay()' in shown else b'n\\n')
            shown = b''
except OSError:
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
";
    let (project, line) = (desk(&[]), format!("{RENAME} --uncertain ask --write"));
    project.call(&line).ended(1, "6 sites in 2 groups");
    let mut terminal = project.command("python3");
    terminal.args(["-c", ON_A_TERMINAL, env!("CARGO_BIN_EXE_resect")]).args(line.split(' '));
    run(&mut terminal, "").ended(0, "");
    assert_eq!(project.read("shop/desk.py"), settled_desk());
}

#[test]
fn a_trace_decides_the_sites_that_the_tests_tell_apart() {
    let project = desk(&[]);
    let report = project.call(&format!("{RENAME} --uncertain trace --write --json")).json();
    assert_eq!(
        fields(&report["observed"], "decision"),
        [["included"; 3], ["left"; 3]].concat(),
        "{report:#}"
    );
    assert_eq!(project.read("shop/desk.py"), settled_desk());
}

#[test]
fn a_trace_leaves_open_what_meets_both_or_never_runs() {
    let either = "def either(item):\n    return item.pay()\n\n\ndef unused(item):\n    return item.pay()\n";
    let test = "from shop.bills import Bill, Loan\nfrom shop.either import either\n\n\n\
        def test_either():\n    assert sum(map(either, [Bill(), Loan()])) == 3\n";
    let project = desk(&[("shop/either.py", either), ("tests/test_either.py", test)]);
    let before = project.files();
    let report = project.call(&format!("{RENAME} --uncertain trace --write --json")).json();
    assert_eq!(
        fields(&report["uncertain"], "site"),
        ["shop/either.py:2:16", "shop/either.py:6:16"],
        "{report:#}"
    );
    assert_eq!(fields(&report["observed"], "site").len(), 6);
    assert!(project.files() == before);
}

#[test]
fn a_trace_watches_typescript_too() {
    let desk = "export class Bill {\n  pay() {\n    return 1;\n  }\n}\n\n\
        export const close = (bill: any) => bill.pay();\nexport const lend = (loan: any) => loan?.pay();\n";
    let test = "import { expect, test } from \"vitest\";\nimport { Bill, close, lend } from \"./desk.js\";\n\n\
        test(\"desk\", () => {\n  expect([close(new Bill()), lend({ pay: () => 2 })]).toEqual([1, 2]);\n});\n";
    let project = with_vitest(&[("src/desk.ts", desk), ("src/desk.test.ts", test)]);
    let line = "rename src/desk.ts Bill.pay settle --uncertain trace --exclude-site *.test.ts --write --json";
    let report = project.call(line).json();
    assert_eq!(fields(&report["observed"], "decision"), ["included", "left"], "{report:#}");
    assert_eq!(project.read("src/desk.ts"), desk.replacen("pay", "settle", 2));
}

#[test]
fn an_accepted_refusal_is_a_warning() {
    let program = "def main():\n    line = input()\n    print(line, line)\n";
    let project = Project::new([("a.py", program)]);
    project.call("inline-variable a.py main.line").ended(1, "--accept repeated_effect");
    project.call("inline-variable a.py main.line --accept control_flow").ended(1, "repeated_effect");
    project
        .call("inline-variable a.py main.line --accept repeated_effect --write")
        .ended(0, "went ahead in spite of repeated_effect");
    assert_eq!(project.read("a.py"), "def main():\n    print(input(), input())\n");
}

#[test]
fn a_step_that_asks_also_warns_of_documents() {
    let project = desk(&[("README.md", "Call `Bill.pay()`.\n")]);
    let report = project.call(&format!("{RENAME} --json")).json();
    assert_eq!(report["refusal"]["code"], "uncertain_sites");
    assert!(report["warnings"].to_string().contains("README.md"), "{report:#}");
}
