"""A language server as the benchmarks and the sweep talk to it. Columns count code points."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import unquote, urlparse


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.input, self.output = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

    def notify(self, method: str, params: Any, **more: int) -> None:
        self.send({"method": method, "params": params, **more})

    def send(self, message: dict[str, Any]) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()

    def request(self, method: str, params: Any) -> Any:
        self.notify(method, params, id=1)
        while header := self.output.readline():
            while self.output.readline().strip():
                pass
            message = json.loads(self.output.read(int(header.split()[1])))
            if "method" not in message:
                return message.get("result")
            if "id" in message:
                wanted = (message.get("params") or {}).get("items")
                self.send({"id": message["id"], "result": wanted and [None] * len(wanted)})
        raise ConnectionError("the server has ended")

    def preview(self, step: dict[str, Any]) -> Any:
        return self.request("resect/preview", {"plan": {"instructions": [{"id": "1", **step}]}})


@contextmanager
def started(program: str, root: Path) -> Iterator[Server]:
    """resect, with no index on disk."""
    with tempfile.TemporaryDirectory() as cache, launched([program, "lsp"], root, Path(cache)) as server:
        yield server


@contextmanager
def launched(command: list[str], root: Path, cache: Path, options: Any = None) -> Iterator[Server]:
    pipe, env = subprocess.PIPE, os.environ | {"RESECT_CACHE_DIR": str(cache), "XDG_CACHE_HOME": str(cache)}
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env) as process:
        edits = {"documentChanges": True, "resourceOperations": ["create", "rename", "delete"]}
        capabilities = {
            "general": {"positionEncodings": ["utf-32"]},
            "workspace": {"workspaceEdit": edits},
            "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
        }
        uri, server = root.resolve().as_uri(), Server(process)
        place = {"processId": None, "rootUri": uri, "workspaceFolders": [{"uri": uri, "name": root.name}]}
        try:
            server.request("initialize", {**place, "capabilities": capabilities, "initializationOptions": options})
            server.notify("initialized", {})
            yield server
        finally:
            process.kill()


def path_of(uri: str) -> Path:
    return Path(unquote(urlparse(uri).path))


def edited(text: str, edits: list[Any]) -> str:
    starts = [0, *(it.end() for it in re.finditer(r"\r\n?|\n", text)), len(text)]
    for one in reversed(edits):
        start, end = (starts[it["line"]] + it["character"] for it in (one["range"]["start"], one["range"]["end"]))
        text = text[:start] + one["newText"] + text[end:]
    return text
