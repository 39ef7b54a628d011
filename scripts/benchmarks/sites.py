"""Every place in a Python file at which bench_projects.py may try a step, by kind. sites.mjs does that for TypeScript."""

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

Site = tuple[str, dict[str, Any]]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def rename(name: str, line: int, **more: int) -> dict[str, Any]:
    """A private name stays private, and a class's stays capitalised."""
    return {"action": "rename_symbol", "old_name": name, "new_name": f"{name}2", "line": line, **more}


def in_file(root: Path, path: Path) -> Iterator[Site]:
    file, other = str(path.relative_to(root)), str(path.relative_to(root).with_stem("elsewhere"))
    for kind, step in in_module(ast.parse(path.read_text())):
        files = {"source_file": file, "target_file": other} if kind == "move_symbol" else {"target_file": file}
        yield kind, {"action": kind, **files, **step}
    if not path.stem.startswith("__"):
        yield "move_file", {"action": "move_file", "source_file": file, "target_file": other}


def in_module(module: ast.Module) -> Iterator[Site]:
    for node in module.body:
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)) and not node.name.endswith("__"):
            yield "rename a global", rename(node.name, node.lineno)
            yield "move_symbol", {"symbol_name": node.name}
        if isinstance(node, FUNCTIONS):
            yield from in_function(node, node.name)
        for member in node.body if isinstance(node, ast.ClassDef) else []:
            if isinstance(member, FUNCTIONS) and isinstance(node, ast.ClassDef):
                yield from in_function(member, f"{node.name}.{member.name}")
                if not member.name.endswith("__"):
                    yield "rename a member", rename(member.name, member.lineno)


def in_function(function: ast.FunctionDef | ast.AsyncFunctionDef, name: str) -> Iterator[Site]:
    body, signature = function.body[ast.get_docstring(function) is not None :], function.args
    parameters = [it for it in signature.args if it.arg not in ("self", "cls")]
    for it in parameters:
        yield "rename a parameter", rename(it.arg, it.lineno, column=it.col_offset)
    if not function.decorator_list and not name.endswith("__"):
        if len(body) <= 3:
            yield "inline_function", {"function_name": name}
        if not (signature.vararg or signature.kwarg or signature.kwonlyargs or signature.posonlyargs):
            listed = [{"name": "added", "value": "0"}, *({"name": it.arg} for it in parameters)]
            yield "change_signature", {"function_name": name, "parameters": listed}
    for first, last in pairwise(body):
        yield "extract_function", {"function_name": "part", "start_line": first.lineno, "end_line": last.end_lineno}
    nodes = [node for statement in body for node in ast.walk(statement)]
    stores = Counter(it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store))
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Name):
            yield "rename a local", rename(target.id, target.lineno, column=target.col_offset)
            if stores[target.id] == 1 and target.id not in (it.arg for it in parameters):
                yield (
                    "inline_variable",
                    {"variable_name": target.id, "line": target.lineno, "column": target.col_offset},
                )
        for value in node.args if isinstance(node, ast.Call) else []:
            if isinstance(value, ast.Call | ast.BinOp | ast.Attribute | ast.Subscript):
                start = {"start_line": value.lineno, "start_column": value.col_offset}
                end = {"end_line": value.end_lineno, "end_column": value.end_col_offset}
                yield "extract_variable", {"variable_name": "piece", **start, **end}
