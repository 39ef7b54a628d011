"""Times resect beside other language servers, in one run, on Django and on effect (Linux).

Usage: bench_peers.py RESECT [RUNS]. Each figure is the median over RUNS processes, 5 by default. A warm request is timed
from an edit that adds a use of the name. A rename counts only if it reaches all the files that it has to.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

sys.path.append(str(Path(__file__).resolve().parents[1] / "common"))

import releases
from server import Server, launched

WARM_ROUNDS = 5


class Symbol(NamedTuple):
    file: str
    # The text that its definition starts with, up to the end of the name.
    definition: str
    files: int


class Bench(NamedTuple):
    source: Path
    symbols: dict[str, Symbol]
    # The command of each peer, with its options.
    peers: dict[str, tuple[list[str], Any]]
    settings: dict[str, str]


def django() -> Bench:
    def program(requirement: str) -> str:
        return str(releases.environment(requirement) / "bin" / requirement.split("==")[0])

    os.environ["VIRTUAL_ENV"] = str(releases.environment("asgiref==3.14.0", "sqlparse==0.6.1"))
    symbols = {
        "one file": Symbol("django/db/models/sql/query.py", "\n        lookup_type", 1),
        "5 files": Symbol("django/utils/module_loading.py", "\ndef module_has_submodule", 5),
        "56 files": Symbol("django/core/exceptions.py", "\nclass FieldError", 56),
    }
    peers: dict[str, tuple[list[str], Any]] = {
        "ty 1.5.0": ([program("ty==1.5.0"), "server"], {"diagnosticMode": "off"}),
        "zuban 0.11.1": ([program("zuban==0.11.1"), "server"], {"typeCheckingMode": "off"}),
    }
    settings = {"ty.toml": 'environment.root = [".", "tests"]'}
    return Bench(releases.python_source("django==5.2.20"), symbols, peers, settings)


def effect() -> Bench:
    symbols = {
        "one file": Symbol("src/Schema.ts", "\n  const fallbackInstanceOf", 1),
        "6 files": Symbol("src/Utils.ts", "\nexport function yieldWrapGet", 6),
        "70 files": Symbol("src/Pipeable.ts", "\nexport const pipeArguments", 70),
    }
    native = next(releases.node_modules("typescript@7.1.2").glob("@typescript/*/lib/tsc"))
    peers = {"TypeScript 7.1.2": ([str(native), "--lsp", "--stdio"], {"disablePushDiagnostics": True})}
    source = releases.typescript_source(["effect@3.22.6"], "src", {"types": [], "exactOptionalPropertyTypes": True})
    return Bench(source, symbols, peers, {})


class Buffer:
    def __init__(self, server: Server, root: Path, symbol: Symbol) -> None:
        self.server, self.symbol, self.version = server, symbol, 0
        self.uri, self.text = (root / symbol.file).as_uri(), (root / symbol.file).read_text()
        self.end = self.text.index(symbol.definition) + len(symbol.definition)
        self.position = {"line": self.text.count("\n", 0, self.end), "character": len(symbol.definition) - 2}
        language = "python" if symbol.file.endswith(".py") else "typescript"
        document = {"uri": self.uri, "languageId": language, "version": 0, "text": self.text}
        server.notify("textDocument/didOpen", {"textDocument": document})

    def add_a_use(self) -> None:
        self.version += 1
        line = self.symbol.definition[1:]
        margin = line.removesuffix(line.lstrip())
        at = self.text.index("\n", self.end) + 1 if margin else len(self.text)
        self.text = f"{self.text[:at]}{margin}{line.split()[-1]};\n{self.text[at:]}"
        change = {"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [{"text": self.text}]}
        self.server.notify("textDocument/didChange", change)

    def rename(self) -> None:
        """A server that is still indexing is asked again."""
        params = {"textDocument": {"uri": self.uri}, "position": self.position, "newName": f"named_{self.version}"}
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            edit = self.server.request("textDocument/rename", params) or {}
            if len(edit.get("changes") or edit.get("documentChanges") or []) >= self.symbol.files:
                return
            time.sleep(0.01)
        sys.exit(f"no complete rename in {self.symbol.file}")


def measure(command: list[str], options: Any, root: Path, bench: Bench) -> dict[str, float]:
    figures, narrow = {}, list(bench.symbols.values())[1]
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        with launched(command, root, Path(cache), options) as server:
            first = Buffer(server, root, narrow)
            first.rename()
            figures["start to the first rename, ms"] = (time.perf_counter() - start) * 1000
            for name, symbol in bench.symbols.items():
                buffer, times = first if symbol == narrow else Buffer(server, root, symbol), []
                for _ in range(WARM_ROUNDS):
                    start = time.perf_counter()
                    buffer.add_a_use()
                    buffer.rename()
                    times.append(time.perf_counter() - start)
                figures[f"rename in {name}, ms"] = statistics.median(times) * 1000
            status = Path(f"/proc/{server.process.pid}/status").read_text()
            figures["peak memory, MiB"] = int(status.split("VmHWM:")[1].split()[0]) / 1024
    return figures


def main() -> None:
    for bench in (django(), effect()):
        servers = {"resect": ([sys.argv[1], "lsp"], None), **bench.peers}
        runs: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        with tempfile.TemporaryDirectory() as folder:
            root = shutil.copytree(bench.source, Path(folder, "project"), symlinks=True)
            for file, text in bench.settings.items():
                (root / file).write_text(text)
            # In turns, so that a busy moment of the machine falls on all alike.
            for name, (command, options) in [*servers.items()] * int(sys.argv[2] if len(sys.argv) > 2 else 5):
                for title, figure in measure(command, options, root, bench).items():
                    runs[title][name].append(figure)
        print(f"\n| {bench.source.name} | {' | '.join(servers)} | Ratio to the best |\n{'|---' * (len(servers) + 2)}|")
        for title, by_server in runs.items():
            own, *others = [statistics.median(it) for it in by_server.values()]
            print(f"| {title} | {' | '.join(f'{it:.1f}' for it in (own, *others))} | {own / min(others):.2f} |")


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main()
