//! What a server keeps between requests never changes an answer.

use proptest::prelude::*;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use super::client::Client;
use crate::support::Project;

/// Each file with the texts that it may have. They change bases, types, imports and the words that searches find.
const FILES: [(&str, &[&str]); 8] = [
    (
        "base.py",
        &[
            "class Shape:\n    def area(self):\n        return 1\n",
            "class Shape:\n    def area(self):\n        return 1\n\n\nFigure = Shape\n",
            "class Shape:\n    def area(self):\n        return 1\n\n\nclass Figure:\n    def area(self):\n        return 3\n",
        ],
    ),
    (
        "middle.py",
        &[
            "from base import Shape\n\n\nclass Round(Shape):\n    pass\n",
            "from base import Figure as Kind\n\n\nclass Round(Kind):\n    pass\n",
            "class Round:\n    pass\n",
        ],
    ),
    (
        "leaf.py",
        &[
            "from middle import Round\n\n\nclass Disc(Round):\n    def area(self):\n        return 2\n\n\ndef make():\n    return Disc()\n",
            "from middle import Round\n\n\ndef make():\n    return Round()\n",
            "def make(kind):\n    return getattr(kind, input())\n",
        ],
    ),
    (
        "user.py",
        &["from leaf import make\n\nmake().area()\n", "import leaf\n\nprint(vars(leaf.make()))\n", ""],
    ),
    (
        "base.ts",
        &["export class Shape {\n  area = 1;\n}\n", "export interface Shape {\n  area: number;\n}\n"],
    ),
    (
        "middle.ts",
        &["export { Shape as Round } from \"./base\";\n", "export interface Round {\n  area: number;\n}\n"],
    ),
    (
        "leaf.ts",
        &[
            "import type { Round } from \"./middle\";\n\nexport declare const make: () => Round;\n",
            "import type { Shape } from \"./base\";\n\nexport const make = (): Shape => ({ area: 2 });\n",
        ],
    ),
    ("user.ts", &["import { make } from \"./leaf\";\n\nconsole.log(make().area);\n", "export {};\n"]),
];

fn answers(client: &mut Client) -> [Value; 2] {
    ["base.py", "base.ts"].map(|file| {
        let step = json!({"id": "a", "action": "rename_symbol", "target_file": file, "old_name": "Shape.area", "new_name": "size"});
        client.request("resect/preview", json!({"plan": {"instructions": [step]}}))["report"].take()
    })
}

#[test]
fn after_any_run_of_edits_the_answers_are_those_of_a_fresh_server() {
    let project = Project::new(FILES.map(|(path, texts)| (path, texts[0])));
    let (mut client, mut chance) =
        (Client::new(&project), TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]));
    let mut below = |bound: usize| chance.next_u32() as usize % bound;
    let (mut buffers, mut seen) = (std::collections::BTreeMap::new(), std::collections::BTreeSet::new());
    for round in 0..120 {
        let (path, texts) = FILES[below(FILES.len())];
        let text = texts[below(texts.len())];
        if buffers.remove(path).is_some() {
            client.close(path);
        }
        match below(8) {
            0 if !path.starts_with("base") => _ = std::fs::remove_file(project.root().join(path)),
            0..5 => project.write(path, text),
            _ => {
                project.write(path, texts[0]);
                client.open(path, text);
                buffers.insert(path, text);
            }
        }
        let mut fresh = Client::new(&project);
        buffers.iter().for_each(|(path, text)| fresh.open(path, text));
        let expected = answers(&mut fresh);
        assert_eq!(answers(&mut client), expected, "round {round}: {path}");
        seen.extend(expected.map(|report| report.to_string()));
    }
    assert!(seen.len() >= 10, "the edits change too few answers: {}", seen.len());
}
