"""Every step that might apply to a small program in either language, found by its tokens. Most are refused."""

import random
import re
from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement
from pathlib import PurePosixPath
from typing import Any

Step = dict[str, Any]
Files = dict[str, str]

SOURCES = (".py", ".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs")
WORD = re.compile(r"[A-Za-z_]\w*")
TOKEN = re.compile(r"""\w*"[^"]*"|\w*'[^']*'|`[^`]*`|\w+|\S""")
LONGEST_SELECTION = 8


def all_steps(files: Files, chance: random.Random) -> Iterator[Step]:
    sources = [it for it in files if it.endswith(SOURCES) and not it.startswith((".venv", "node_modules"))]
    for file in sources:
        words = sorted(set(WORD.findall(files[file])))
        for step in in_text(files[file]):
            yield {**step, "target_file": file}
            # A name that the file has already invites a capture.
            for field in (it for it, value in step.items() if value == "swept"):
                yield {**step, "target_file": file, field: chance.choice(words)}
        path = PurePosixPath(file)
        fresh = [str(path.with_stem("swept")), str(path.parent / "deeper" / path.name)]
        for name in words:
            for target in (fresh[0], *(it for it in sources if it != file and it.endswith(path.suffix))):
                yield {"action": "move_symbol", "source_file": file, "target_file": target, "symbol_name": name}
        for target in fresh if path.stem != "main" else ():
            yield {"action": "move_file", "source_file": file, "target_file": target}


def in_text(text: str) -> Iterator[Step]:
    lines = text.splitlines()
    yield {"action": "add_type_hints"}
    for first, last in combinations_with_replacement(range(1, len(lines) + 1), 2):
        if last - first < LONGEST_SELECTION and lines[first - 1].strip() and lines[last - 1].strip():
            yield {"action": "extract_function", "function_name": "swept", "start_line": first, "end_line": last}
            yield {"action": "convert_to_match_case", "start_line": first, "end_line": last}
    owner = None
    for row, line in enumerate(lines, 1):
        owner = found[1] if (found := re.search(r"\bclass (\w+)", line)) else owner
        if owner and (method := re.match(r"\s+(?:\w+ )*(\w+)\(.*[:{]", line)):
            moved = {"methods_to_move": [method[1]], "new_class_name": "Swept"}
            yield {"action": "split_class", "class_name": owner, **moved}
        for start, end in balanced_spans(line):
            span = {"start_line": row, "start_column": start, "end_line": row, "end_column": end}
            yield {"action": "extract_variable", "variable_name": "swept", **span}
            yield {"action": "extract_function", "function_name": "swept", **span}
        for word in WORD.finditer(line):
            yield from at_name(word[0], {"line": row, "column": word.start()}, line[word.end() :])


def balanced_spans(line: str) -> Iterator[tuple[int, int]]:
    tokens = list(TOKEN.finditer(line))
    for index, first in enumerate(tokens):
        depth = 0
        for last in tokens[index:] if first[0][0] not in ".,:;=)]}" else ():
            depth += (last[0] in "([{") - (last[0] in ")]}")
            if depth < 0 or (depth == 0 and last[0] in ",;"):
                break
            if depth == 0 and re.search(r"""[\w)\]}"'`!]$""", last[0]):
                yield first.start(), last.end()


def at_name(name: str, at: dict[str, int], rest: str) -> Iterator[Step]:
    yield {"action": "rename_symbol", "old_name": name, "new_name": "swept", **at}
    yield {"action": "inline_variable", "variable_name": name, **at}
    yield {"action": "inline_function", "function_name": name, **at}
    for field in ("function_name", "class_name"):
        yield {"action": "remove_dead_code", field: name, **at}
    if listed := re.match(r"(?: = (?:async )?|<.*?>)?\((.*?)\)\s*(?:[:{]|->|=>)", rest):
        kept = [{"name": it} for it in re.findall(r"(?:^|,)[\s*.]*(\w+)", listed[1]) if it not in ("self", "cls")]
        shorter = map(list, combinations(kept, len(kept) - 1)) if kept else ()
        added = [[{"name": "swept", "value": "0"}, *kept], [*kept, {"name": "swept", "default": "0"}]]
        for parameters in (kept[::-1], *shorter, *added):
            yield {"action": "change_signature", "function_name": name, "parameters": parameters, **at}
