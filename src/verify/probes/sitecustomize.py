"""Starts the probe in each Python process of a test run, and then the module that this one hides."""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

import resect_probe

resect_probe.start()

_others = [it for it in sys.path if it != os.path.dirname(__file__)]
_hidden = PathFinder.find_spec("sitecustomize", _others)
if _hidden and _hidden.loader:
    _hidden.loader.exec_module(module_from_spec(_hidden))
