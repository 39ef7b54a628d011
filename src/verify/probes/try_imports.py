"""Prints the indices of the `module:name` arguments that cannot be imported."""

import json
import sys


def is_missing(wanted: str) -> bool:
    module, _, name = wanted.partition(":")
    try:
        exec(f"from {module} import {name}" if name else f"import {module}", {})
    except ImportError as error:
        # The module may be there, and fail on an import of its own.
        return f"{module}.".startswith(f"{error.name}.")
    except BaseException:
        return False
    return False


missing = [index for index, it in enumerate(sys.argv[1:]) if is_missing(it)]
print("\n" + json.dumps(missing), flush=True)
