"""The entry point for serverless platforms. It hands each event to `resect handle`."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import Any


def handler(event: Any, context: Any = None) -> Any:
    # `pip install --target` puts programs into bin/ beside this file.
    folders = [str(Path(__file__).parent / "bin"), sysconfig.get_path("scripts"), os.environ.get("PATH", "")]
    program = shutil.which("resect", path=os.pathsep.join(folders))
    if program is None:
        return failure("resect is not installed; run `pip install --require-hashes -r requirements.txt`")
    ended = subprocess.run([program, "handle"], input=json.dumps(event).encode(), stdout=subprocess.PIPE, check=False)
    return failure(f"resect ended with status {ended.returncode}") if ended.returncode else json.loads(ended.stdout)


def failure(error: str) -> dict[str, Any]:
    body = json.dumps({"ok": False, "error": error})
    return {"statusCode": 500, "headers": {"Content-Type": "application/json"}, "body": body}
