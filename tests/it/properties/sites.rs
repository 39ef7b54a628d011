//! The programs, and places in them as CPython's own parser sees them.

use std::process::Command;

use serde::Deserialize;
use serde_json::json;

use crate::fixtures::PYTHON;
use crate::fixtures::case::Case;
use crate::generated_extractions;
use crate::support::{files_below, repository, run};

/// A name for messages, and each file's path and text.
pub(super) type Program = (String, Vec<(String, String)>);

#[derive(Debug, Deserialize)]
pub(super) struct Site {
    pub(super) program: usize,
    pub(super) file: String,
    /// A line and a column.
    pub(super) start: (u32, u32),
    pub(super) end: (u32, u32),
    /// Of a binding.
    pub(super) name: String,
}

/// A site's rank is a hash of its own place, so that a new fixture leaves the other sites as they are.
const SAMPLE: &str = r#"
import ast, json, re, sys, zlib

def binding(node, lines):
    name = getattr(node, 'name', None) or getattr(node, 'arg', None)
    if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Store):
        name = getattr(node, 'id', None) or node.attr
    elif not isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.arg)):
        return
    # The first on its line keeps its column. A generated function is found by listing its module.
    word = re.search(rf'\b{name}\b', lines[node.lineno - 1])
    if word and not name.endswith('__') and name != 'host0':
        yield (node.lineno, word.start()), (node.lineno, word.end()), name

def expression(node, lines):
    kinds = ast.Call, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Subscript, ast.Attribute, ast.ListComp, ast.Lambda
    if isinstance(node, kinds) and isinstance(getattr(node, 'ctx', ast.Load()), ast.Load):
        column = lambda line, offset: len(lines[line - 1].encode()[:offset].decode())
        start, end = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        yield (start[0], column(*start)), (end[0], column(*end)), ''

def statements(node, lines):
    for field in 'body', 'orelse', 'finalbody':
        block = getattr(node, field, None)
        if isinstance(block, list) and not isinstance(node, (ast.Module, ast.ClassDef)):
            for index, first in enumerate(block):
                yield from (((first.lineno, 0), (last.end_lineno, 0), '') for last in block[index:index + 3])

kind, seed, count, programs = json.load(sys.stdin)
ranked = []
for program, (title, files) in enumerate(programs):
    # A rename spells out a field that prints its own source, and renaming back leaves it so.
    if kind == 'binding' and any(re.search(r'\{.*\w *= *[}!:]', text) for _, text in files):
        continue
    for file, text in files:
        try:
            tree = ast.parse(text if file.endswith('.py') and file != 'world.py' else '')
        except SyntaxError:
            continue
        for start, end, name in (site for node in ast.walk(tree) for site in globals()[kind](node, text.split('\n'))):
            rank = zlib.crc32(str(zlib.crc32(repr((seed, title, file, start, end)).encode())).encode())
            ranked.append((rank, dict(program=program, file=file, start=start, end=end, name=name)))
json.dump([site for _, site in sorted(ranked, key=lambda it: it[0])[:count]], sys.stdout)
"#;

pub(super) fn fixtures() -> Vec<Program> {
    let cases = files_below(&repository("fixtures/python")).into_iter().filter(|it| it.0.ends_with(".case"));
    cases.map(|(name, text)| (name, Case::parse(&String::from_utf8_lossy(&text)).unwrap().files)).collect()
}

pub(super) fn generated(seed: u64, count: u64) -> Vec<Program> {
    let seeds = seed * count..(seed + 1) * count;
    seeds.map(|seed| (format!("generated program {seed}"), generated_extractions::program(seed))).collect()
}

/// `kind` is `binding`, `expression` or `statements`.
pub(super) fn sample(programs: &[Program], kind: &str, seed: u64, count: u64) -> Vec<Site> {
    let mut python = Command::new(&*PYTHON);
    let found = run(
        python.args(["-S", "-X", "utf8", "-c", SAMPLE]),
        json!([kind, seed, count, programs]).to_string(),
    );
    serde_json::from_value(found.json()).unwrap()
}
