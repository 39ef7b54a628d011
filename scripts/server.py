"""`resect lsp` as the benchmarks and the sweep talk to it. Columns count code points."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast


class Server:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process
        self.input, self.output = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)

    def notify(self, method: str, params: Any, **more: int) -> None:
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()

    def request(self, method: str, params: Any) -> Any:
        self.notify(method, params, id=1)
        while header := self.output.readline():
            self.output.readline()
            message = json.loads(self.output.read(int(header.split()[1])))
            if "method" not in message:
                return message["result"]
        raise ConnectionError("the server has ended")

    def preview(self, step: dict[str, Any]) -> Any:
        return self.request("resect/preview", {"plan": {"instructions": [{"id": "1", **step}]}})


@contextmanager
def started(program: str, root: Path) -> Iterator[Server]:
    """With no index on disk."""
    with tempfile.TemporaryDirectory() as cache:
        pipe, env = subprocess.PIPE, os.environ | {"RESECT_CACHE_DIR": cache}
        with subprocess.Popen([program, "lsp"], stdin=pipe, stdout=pipe, env=env) as process:
            edits = {"documentChanges": True, "resourceOperations": ["create", "rename", "delete"]}
            capabilities = {
                "general": {"positionEncodings": ["utf-32"]},
                "workspace": {"workspaceEdit": edits},
                "textDocument": {"codeAction": {"resolveSupport": {"properties": ["edit"]}}},
            }
            server = Server(process)
            try:
                server.request("initialize", {"rootUri": root.resolve().as_uri(), "capabilities": capabilities})
                server.notify("initialized", {})
                yield server
            finally:
                process.kill()
