//! A step and its inverse bring a generated program back to the byte.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::support::Project;

/// A method of `Tile`, which is the last member of its class.
#[derive(Clone, Debug)]
struct Method {
    parameters: Vec<&'static str>,
    operators: Vec<&'static str>,
    has_comment: bool,
    is_python: bool,
}

#[test]
fn a_method_becomes_a_function_and_a_method_again() {
    for_methods(|method| {
        let (file, source) = (method.file("main"), method.program(false));
        let there =
            json!({"action": "method_to_function", "target_file": file, "function_name": "Tile.score"});
        let back = json!({"action": "function_to_method", "target_file": file, "function_names": ["score"], "class_name": "Tile", "receiver": "tile"});
        assert_round_trip(&[(&file, &source)], &there, &back);
    });
}

#[test]
fn a_member_is_pulled_up_and_pushed_down() {
    for_methods(|method| {
        let (file, source) = (method.file("main"), method.program(true));
        let moved = |from: &str, to| json!({"action": "move_member", "target_file": file, "member_names": [format!("{from}.score")], "to_class": to});
        assert_round_trip(&[(&file, &source)], &moved("Tile", "Shape"), &moved("Shape", "Tile"));
    });
}

#[test]
fn a_class_is_moved_out_and_its_module_merged_back() {
    for_methods(|method| {
        let (file, other, source) = (method.file("shapes"), method.file("tiles"), method.class(""));
        let source = if method.is_python {
            format!("SIDES = 4\n\n\n{source}")
        } else {
            format!("export const SIDES = 4;\n\n{source}")
        };
        let there = json!({"action": "move_symbol", "source_file": file, "target_file": other, "symbol_name": "Tile"});
        assert_round_trip(
            &[(&file, &source)],
            &there,
            &json!({"action": "merge_modules", "source_file": other, "target_file": file}),
        );
    });
}

fn for_methods(check: impl Fn(&Method)) {
    let parts = (
        proptest::sample::subsequence(vec!["bonus", "level", "rate"], 0..=3),
        proptest::collection::vec(proptest::sample::select(vec!["+", "-", "*"]), 3),
        any::<bool>(),
    );
    for is_python in [true, false] {
        let config = Config { cases: 6, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
        let mut runner = TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]));
        let result = runner.run(&parts, |(parameters, operators, has_comment)| {
            check(&Method { parameters, operators, has_comment, is_python });
            Ok(())
        });
        result.unwrap();
    }
}

fn assert_round_trip(files: &[(&str, &str)], there: &Value, back: &Value) {
    let project = Project::new(
        files
            .iter()
            .map(|&(path, text)| (path.to_owned(), text.as_bytes().to_vec()))
            .collect::<crate::support::Files>(),
    );
    let original = project.files();
    for (step, is_back) in [(there, false), (back, true)] {
        let report =
            project.apply(&json!({ "instructions": [step] }).to_string(), &["--write", "--json"]).json();
        assert_eq!(report["status"], "applied", "{step}: {:#}", report["refusal"]);
        assert_eq!(project.files() == original, is_back, "{step}\n{}", report["diff"].as_str().unwrap());
    }
}

impl Method {
    fn file(&self, stem: &str) -> String {
        format!("{stem}.{}", if self.is_python { "py" } else { "ts" })
    }

    fn class(&self, base: &str) -> String {
        let terms: String = self
            .parameters
            .iter()
            .zip(&self.operators)
            .map(|(name, operator)| format!(" {operator} {name}"))
            .collect();
        let (comment, fields) = (
            |mark: &str| if self.has_comment { format!("{mark} What it is worth.\n") } else { String::new() },
            base.is_empty(),
        );
        if self.is_python {
            let parameters: String = self.parameters.iter().map(|name| format!(", {name}: int")).collect();
            let field = if fields { "size = 2" } else { "colour = 1" };
            format!(
                "class Tile{base}:\n    {field}\n\n{}    def score(self{parameters}) -> int:\n        return self.size{terms}\n",
                comment("    #")
            )
        } else {
            let parameters: Vec<_> = self.parameters.iter().map(|name| format!("{name}: number")).collect();
            let field = if fields { "size = 2" } else { "colour = 1" };
            format!(
                "export class Tile{base} {{\n  {field};\n\n{}  score({}): number {{\n    return this.size{terms};\n  }}\n}}\n",
                comment("  //"),
                parameters.join(", ")
            )
        }
    }

    fn program(&self, has_base: bool) -> String {
        let arguments: Vec<_> = (1..=self.parameters.len()).map(|number| number.to_string()).collect();
        let call = format!("Tile().score({})", arguments.join(", "));
        match (self.is_python, has_base) {
            (true, true) => {
                format!("class Shape:\n    size = 2\n\n\n{}\n\nprint({call})\n", self.class("(Shape)"))
            }
            (true, false) => format!("{}\n\nprint({call})\n", self.class("")),
            (false, true) => format!(
                "class Shape {{\n  size = 2;\n}}\n\n{}\nconsole.log(new {call});\n",
                self.class(" extends Shape")
            ),
            (false, false) => format!("{}\nconsole.log(new {call});\n", self.class("")),
        }
    }
}
