//! Every file that can use the code is edited or asked about.

use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::{Project, run};

const USER: &str = "from shop.cart import total\n\nprint(total([1]))\n";
const RENAME: &str = "rename shop/cart.py total amount";

fn shop(more: &[(&str, &str)]) -> Project {
    let own = [("shop/__init__.py", ""), ("shop/cart.py", "def total(prices):\n    return sum(prices)\n")];
    Project::new(own.iter().chain(more).copied())
}

fn asked(project: &Project, line: &str) -> Vec<String> {
    let report = project.call(&format!("{line} --json")).json();
    assert_eq!(report["refusal"]["code"], "uncertain_sites", "{report:#}");
    report["uncertain"].as_array().unwrap().iter().map(|it| it["site"].as_str().unwrap().to_owned()).collect()
}

fn changed(report: &Value) -> Vec<&str> {
    report["changes"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap()).collect()
}

#[test]
fn tracked_files_and_ignored_sources_follow_but_output_does_not() {
    let project = shop(&[("lib/report.py", USER), ("shop/tools.py", "")]).committed();
    project.write(".gitignore", "lib/\nlocal_settings.py\nprivate/\nbuild/\nscratch/\n");
    project.commit("Ignore");
    for ignored in ["local_settings.py", "shop/private/keys.py", "shop/build/a.py", "scratch/a.py"] {
        project.write(ignored, USER);
    }
    let report = project.call(&format!("{RENAME} --commit --json")).json();
    assert_eq!(
        changed(&report),
        ["lib/report.py", "local_settings.py", "shop/cart.py", "shop/private/keys.py"]
    );
    assert_eq!(project.git(&["show", "--name-only", "--format="]), "lib/report.py\nshop/cart.py");
    assert!(project.read("local_settings.py").contains("amount([1])"));
}

#[test]
fn compiled_files_beside_their_sources_are_not_read() {
    let user = "import { total } from './cart';\nconsole.log(total);\n";
    let files =
        [("cart.ts", "export const total = 1;\n"), ("main.ts", user), ("main.js", user), ("local.js", user)];
    let project = Project::new(files.into_iter().chain([(".gitignore", "*.js\n")]));
    assert_eq!(
        changed(&project.call("rename cart.ts total amount --json").json()),
        ["cart.ts", "local.js", "main.ts"]
    );
}

#[test]
fn code_behind_a_link_is_asked_about_if_it_has_the_name() {
    let project = shop(&[("../elsewhere/extra.py", USER), ("../elsewhere/other.py", "size = 1\n")]);
    symlink("../elsewhere", project.root().join("addons")).unwrap();
    symlink("..", project.root().join("above")).unwrap();
    assert_eq!(asked(&project, RENAME), ["addons/extra.py:1:22"]);
    project.call("rename shop/cart.py total.prices costs --uncertain skip").ended(0, "sum(costs)");
    project.call(&format!("{RENAME} --uncertain include --write")).ended(0, "change it by hand");
    assert_eq!(project.read("../elsewhere/extra.py"), USER);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_asked_about() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let project = shop(&[("billing/run.py", USER), ("billing/other.py", "size = 1\n")]).committed();
        project.git(&["sparse-checkout", "set", "--cone", index, "shop"]);
        assert_eq!(asked(&project, RENAME), ["billing/run.py:1:22"], "{index}");
    }
}

#[test]
fn a_file_that_cannot_be_decoded_or_parsed_is_a_question_and_no_obstacle() {
    let project =
        shop(&[("template/main.py", "from {{ slug }}.cart import total\n"), ("torn.ipynb", "{\"\\ntotal")]);
    project.write("old.py", b"# caf\xe9\nprint(cart.total)\n");
    assert_eq!(asked(&project, RENAME), ["template/main.py:1:28", "old.py:2:11", "torn.ipynb:1:0"]);
    for step in
        [RENAME, "move-file shop/cart.py shop/basket.py", "move-symbol shop/cart.py total shop/sums.py"]
    {
        assert!(asked(&project, step).iter().any(|it| it.starts_with("template/main.py:")), "{step}");
        let report = project.call(&format!("{step} --uncertain skip --json")).json();
        assert!(
            report["status"] == "applied" && changed(&report).iter().all(|it| it.starts_with("shop/")),
            "{report:#}"
        );
    }
}

#[test]
fn a_dotenv_file_is_asked_about_and_never_shown() {
    let variables = "TOKEN=hush-hush\nMAIL=total@example.org\nexport HANDLER='shop.cart:total'\nKEY=hush";
    let project = shop(&[(".gitignore", ".env\n"), (".env", variables), ("main.py", USER)]);
    assert_eq!(asked(&project, RENAME), [".env:1:0"]);
    let report = project.call(&format!("{RENAME} --uncertain include --json")).stdout;
    assert!(
        report.contains("`HANDLER`") && report.contains("by_hand") && !report.contains("hush"),
        "{report}"
    );
    project.write(".env", "MAIL=total@example.org\n");
    assert_eq!(changed(&project.call(&format!("{RENAME} --json")).json()), ["main.py", "shop/cart.py"]);
}

#[test]
fn a_script_for_node_is_asked_about() {
    let script = "#!/usr/bin/env node\nconsole.log(require('../cart').total);\n";
    let project = Project::new([("cart.js", "exports.total = 1;\n"), ("bin/show", script)]);
    assert_eq!(asked(&project, "rename cart.js total amount"), ["bin/show:2:31"]);
}

#[test]
fn mentions_in_documents_and_data_are_one_warning() {
    let project = shop(&[
        ("docs/api.rst", ".. autofunction:: shop.cart.total\n"),
        ("README.md", "```python\nfrom shop.cart import total\n```\n"),
        ("notes.txt", "Call shop.cart.total first.\n"),
        ("prose.md", "The cart has a total.\n"),
    ]);
    for step in
        [RENAME, "move-file shop/cart.py shop/basket.py", "move-symbol shop/cart.py total shop/sums.py"]
    {
        let warnings =
            project.call(&format!("{step} --uncertain skip --json")).json()["warnings"].to_string();
        assert!(
            warnings.contains("3 mentions") && warnings.contains(": README.md, docs/api.rst, notes.txt\""),
            "{warnings}"
        );
    }
}

#[test]
fn a_dotted_name_in_data_is_asked_about() {
    let project = shop(&[("deploy.json", "{\"pricing\": \"shop.cart.total\"}\n")]);
    for step in [RENAME, "move-file shop/cart.py shop/basket.py"] {
        let sites = asked(&project, step);
        assert!(sites.len() == 1 && sites[0].starts_with("deploy.json:1:"), "{sites:?}");
    }
}

#[test]
fn a_dotted_name_that_a_tool_loads_follows() {
    let project = shop(&[("deploy.json", "{\"handler\": \"shop.cart.total\"}\n")]);
    project.call(&format!("{RENAME} --write")).ended(0, "");
    assert_eq!(project.read("deploy.json"), "{\"handler\": \"shop.cart.amount\"}\n");
}

#[test]
fn in_a_subfolder_files_are_named_from_there_and_the_whole_project_follows() {
    let project = shop(&[("main.py", USER), ("pyproject.toml", "")]);
    let in_shop = |arguments: &[&str], input| {
        run(project.resect(arguments).current_dir(project.root().join("shop")), input)
    };
    in_shop(&["references", "cart.py", "total"], "").ended(0, "main.py:3:6");
    let plan = r#"{"instructions": [{"id": "a", "action": "move_file", "source_file": "cart.py", "target_file": "../cart.py"}]}"#;
    in_shop(&["apply", "-", "--write"], plan).ended(0, "Changed 2 files");
    assert!(project.read("main.py").starts_with("from cart import total"));
    in_shop(&["undo"], "").ended(0, "main.py");
    assert_eq!(project.read("main.py"), USER);
}

#[test]
fn sites_in_a_notebook_count_in_its_file() {
    let notebook = "{\"cells\": [{\"cell_type\": \"code\", \"source\": [\n \"from shop.cart import total\\n\",\n \"%time total([1])\"]}]}";
    let project = shop(&[("study.ipynb", notebook)]);
    let report = project.call(&format!("{RENAME} --json")).json();
    assert_eq!(
        [&report["uncertain"][0]["site"], &report["uncertain"][0]["text"]],
        ["study.ipynb:3:8", "%time total([1])"]
    );
    project.call(&format!("{RENAME} --include-site study.ipynb:3:8 --write")).ended(0, "Changed 2 files");
    assert_eq!(project.read("study.ipynb"), notebook.replace("total", "amount"));
}
