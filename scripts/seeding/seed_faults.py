"""Seeds faults into a Python project, and counts the verdicts on those that its own tests catch.

Usage: seed_faults.py RESECT ROOT SOURCE COUNT [SEED]. ROOT has pytest in `.venv`, and SOURCE is the
folder below it that gets the faults. Fails unless each verdict is UNSAFE.
"""

import ast
import difflib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path


def replacement(node: ast.AST) -> str | None:
    match node:
        case ast.Compare() | ast.BoolOp():
            return f"(not ({ast.unparse(node)}))"
        case ast.Constant(value=bool(value)):
            return str(not value)
        case ast.Constant(value=int(value)):
            return str(value + 1)
        case ast.Return(value=ast.Call() | ast.Name()):
            return "return None"
        case ast.Expr(value=ast.Call()) | ast.Raise() | ast.AugAssign():
            return "pass"
    return None


def faults(file: Path) -> Iterator[tuple[Path, int, str]]:
    """Each as its file, the index of a line, and the new text of that line."""
    lines = file.read_bytes().splitlines(keepends=True)
    for node in ast.walk(ast.parse(b"".join(lines))):
        if isinstance(node, ast.expr | ast.stmt) and node.lineno == node.end_lineno and (new := replacement(node)):
            line = lines[node.lineno - 1]
            yield file, node.lineno - 1, line[: node.col_offset].decode() + new + line[node.end_col_offset :].decode()


def is_caught(root: Path, path: Path, text: str) -> bool:
    """By pytest alone, in a copy."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(root, folder, ignore=shutil.ignore_patterns(".venv", "__pycache__"), dirs_exist_ok=True)
        (folder / path).write_text(text)
        command = [f"{root}/.venv/bin/python", "-B", "-m", "pytest", "-qx"]
        variables = {**os.environ, "PYTHONPATH": f"{folder}/src"}
        try:
            run = subprocess.run(command, cwd=folder, env=variables, capture_output=True, timeout=20, check=False)
        except subprocess.TimeoutExpired:
            return True
        return run.returncode != 0


def main(resect: str, root: Path, source: str, count: int, seed: str = "1") -> None:
    candidates = [fault for file in sorted((root / source).rglob("*.py")) for fault in faults(file)]
    random.Random(seed).shuffle(candidates)
    if is_caught(root, Path("unused.txt"), ""):
        sys.exit("the tests fail without a fault")
    verdicts: Counter[str] = Counter()
    for file, index, line in candidates:
        path, old = file.relative_to(root), file.read_text().splitlines(keepends=True)
        new = [*old[:index], line, *old[index + 1 :]]
        if not is_caught(root, path, "".join(new)):
            continue
        diff = "".join(difflib.unified_diff(old, new, f"a/{path}", f"b/{path}"))
        command = [resect, "verify-diff", "-", "--json", "--timeout", "30", "--path", str(root)]
        answer = json.loads(subprocess.run(command, input=diff.encode(), capture_output=True, check=False).stdout)
        verdicts[answer["verdict"]] += 1
        print(answer["verdict"], f"{path}:{index + 1}", answer["reason"][:100], flush=True)
        if verdicts.total() == count:
            break
    print(dict(verdicts))
    sys.exit(verdicts["UNSAFE"] != count)


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main(sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3], int(sys.argv[4]), *sys.argv[5:])
