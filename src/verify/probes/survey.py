"""Prints the interpreter's version, and whether it has pytest."""

import json
import sys
from importlib.util import find_spec

version = ".".join(map(str, sys.version_info[:3]))
print(json.dumps({"version": version, "has_pytest": find_spec("pytest") is not None}))
