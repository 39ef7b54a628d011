// Prints every place in TypeScript files at which bench_projects.py may try a step, as JSON: [[kind, step], …].
// Usage: sites.mjs TYPESCRIPT FILE…, where TYPESCRIPT is the folder of that package in a version with a JavaScript API.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname } from "node:path";

const [compiler, ...files] = process.argv.slice(2);
const ts = createRequire(import.meta.url)(compiler);
const sites = [];

for (const file of files) {
  const source = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest, true);
  const moving = { source_file: file, target_file: `${dirname(file)}/elsewhere.ts` };
  const add = (kind, step) => sites.push([kind, { action: kind, target_file: file, ...step }]);
  const place = (offset) => {
    const { line, character } = source.getLineAndCharacterOfPosition(offset);
    return { line: line + 1, column: character };
  };
  const rename = (kind, name) =>
    add(kind, { action: "rename_symbol", old_name: name.text, new_name: `${name.text}2`, ...place(name.getStart()) });
  const isNamed = (node) => node.name !== undefined && ts.isIdentifier(node.name);

  const inFunction = (node) => {
    const statements = node.body.statements;
    const named = { function_name: node.name.text, ...place(node.name.getStart()) };
    node.parameters.filter(isNamed).forEach((it) => rename("rename a parameter", it.name));
    if (statements.length <= 3) add("inline_function", named);
    if (node.parameters.every(isNamed)) {
      const kept = node.parameters.map((it) => ({ name: it.name.text }));
      add("change_signature", { ...named, parameters: [{ name: "added", value: "0", type: "number" }, ...kept] });
    }
    statements.slice(1).forEach((last, index) => {
      const [start, end] = [place(statements[index].getStart()), place(last.end)];
      add("extract_function", { function_name: "part", start_line: start.line, end_line: end.line });
    });
  };

  const visit = (node) => {
    const isLocal = ts.findAncestor(node.parent, ts.isFunctionLike) !== undefined;
    const statement = ts.isVariableDeclaration(node) ? node.parent.parent : node;
    if (isNamed(node) && statement.parent === source) {
      rename("rename a global", node.name);
      add("move_symbol", { ...moving, symbol_name: node.name.text, ...place(node.name.getStart()) });
    }
    if (isNamed(node) && ts.isClassElement(node)) rename("rename a member", node.name);
    if (isNamed(node) && (ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node)) && node.body) inFunction(node);
    if (isNamed(node) && isLocal && ts.isVariableDeclaration(node) && node.initializer) {
      rename("rename a local", node.name);
      const at = place(node.name.getStart());
      if (node.parent.flags & ts.NodeFlags.Const) add("inline_variable", { variable_name: node.name.text, ...at });
    }
    for (const value of isLocal && ts.isCallExpression(node) ? node.arguments : []) {
      if (ts.isCallExpression(value) || ts.isBinaryExpression(value) || ts.isPropertyAccessExpression(value)) {
        const [start, end] = [place(value.getStart()), place(value.end)];
        const range = { start_line: start.line, start_column: start.column, end_line: end.line, end_column: end.column };
        add("extract_variable", { variable_name: "piece", ...range });
      }
    }
    ts.forEachChild(node, visit);
  };
  ts.forEachChild(source, visit);
  if (basename(file) !== "index.ts") add("move_file", moving);
}
console.log(JSON.stringify(sites));
