"""Prints the interpreter's version, and which of the tools it has."""

import json
import sys
from importlib.util import find_spec

TOOLS = ("pytest", "coverage")

version = ".".join(map(str, sys.version_info[:3]))
print(json.dumps({"version": version, "modules": [it for it in TOOLS if find_spec(it)]}))
