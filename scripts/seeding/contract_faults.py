"""The changes of contract that `seed_contracts.py` makes, and the ways in which a user reaches what they change.

A change is the code of `lib` before it, the replacements that make it, and a use that no longer means the same. In a
use, `X` is the changed symbol, and `O` an instance of it. `today` is what the tests run.
"""

from typing import NamedTuple


class Change(NamedTuple):
    code: str
    swaps: list[tuple[str, str]]
    use: str


FUNCTION = "def thing(a, b=2):\n    return [a - b]\n\ndef today():\n    return thing(3, 1), thing(3)\n"
CONSTANT = "thing = {'size': 1}\n\ndef today():\n    return len(thing)\n"
CLASS = """class Base:
    def audit(self):
        return 1

class thing(Base):
    rate = 2

    def __init__(self, start=0):
        self.size = [start]

    @property
    def filled(self):
        return len(self.size) * self.rate

    @staticmethod
    def make(a, b):
        return a - b

    def less(self, a, b):
        return a - b

def today():
    box = thing()
    return box.filled, box.less(3, 1), box.make(3, 1), Base().audit(), thing(1)
"""
RECORD = """from dataclasses import dataclass, fields

@dataclass
class thing:
    code: str = 'a'
    floor: int = 0

def today():
    return thing(code='b', floor=1).floor, thing().code, fields
"""
ERROR = "class thing(KeyError):\n    pass\n\ndef today():\n    return thing()\n"
IMPORT = "from math import floor as thing\n\ndef today():\n    return thing(1)\n"

PYTHON = {
    "required parameter": Change(
        FUNCTION, [("a, b=2", "a, c, b=2"), ("(3, 1), thing(3)", "(3, 0, 1), thing(3, 0)")], "X(5)"
    ),
    "swapped parameters": Change(FUNCTION, [("a, b=2", "b, a=2")], "X(5, 1)"),
    "renamed parameter": Change(FUNCTION, [("b=2", "c=2"), ("- b", "- c")], "X(5, b=1)"),
    "keyword only": Change(FUNCTION, [("b=2", "*, b=2"), ("3, 1", "3, b=1")], "X(5, 1)"),
    "default": Change(FUNCTION, [("b=2", "b=3")], "X(5)"),
    "async": Change(
        FUNCTION,
        [("def thing", "import asyncio\n\nasync def thing"), ("thing(3, 1), thing(3)", "asyncio.run(thing(3))")],
        "X(5)[0]",
    ),
    "generator": Change(
        FUNCTION, [("return [a - b]", "yield a - b"), ("thing(3, 1), thing(3)", "list(thing(3))")], "X(5)[0]"
    ),
    "cache": Change(FUNCTION, [("def thing", "from functools import cache\n\n@cache\ndef thing")], "X(5) is X(5)"),
    "renamed function": Change(FUNCTION, [("thing", "other")], "X(5)"),
    "constant": Change(CONSTANT, [("1}", "2}")], "X['size']"),
    "renamed constant": Change(CONSTANT, [("thing", "other")], "X['size']"),
    "import": Change(IMPORT, [("floor", "ceil")], "X(1.5)"),
    "property": Change(CLASS, [("    @property\n", ""), ("box.filled", "box.filled()")], "O.filled == 2"),
    "renamed attribute": Change(CLASS, [("self.size", "self._size")], "O.size"),
    "attribute's value": Change(CLASS, [("[start]", "(start,)")], "O.size"),
    "class attribute": Change(CLASS, [("rate = 2", "rate = 3")], "O.rate"),
    "renamed method": Change(CLASS, [("less", "minus")], "O.less(5, 1)"),
    "method's parameters": Change(CLASS, [("less(self, a, b)", "less(self, b, a)")], "O.less(5, 1)"),
    "static method": Change(CLASS, [("    @staticmethod\n    def make(", "    def make(self, ")], "X.make(5, 1)"),
    "constructor": Change(CLASS, [("start=0", "start"), ("thing()", "thing(0)")], "X().size"),
    "base": Change(CLASS, [("thing(Base)", "thing")], "O.audit()"),
    "base of an exception": Change(ERROR, [("KeyError", "ValueError")], "isinstance(O, KeyError)"),
    "order of fields": Change(
        RECORD, [("    floor: int = 0\n", ""), ("    code:", "    floor: int = 0\n    code:")], "X('b').code"
    ),
    "default of a field": Change(RECORD, [("int = 0", "int = 1")], "O.floor"),
    "annotation": Change(RECORD, [("code: str", "code: bytes")], "X.__annotations__['code']"),
}

# Each has `run`, which makes the use, and `tested`, which the tests call. `pkg` passes on all of `lib`.
PYTHON_USERS = {
    "import": ("from lib import thing\n\ndef run():\n    return USE\n", "thing"),
    "module": ("import lib\n\ndef run():\n    return USE\n", "lib.thing"),
    "alias": ("from lib import thing as it\n\ndef run():\n    return USE\n", "it"),
    "star": ("from lib import *\n\ndef run():\n    return USE\n", "thing"),
    "re-export": ("import pkg\n\ndef run():\n    return USE\n", "pkg.thing"),
    "local import": ("def run():\n    from lib import thing\n    return USE\n", "thing"),
    "table": ("import lib\n\nALL = {'it': lib.thing}\n\ndef run():\n    return USE\n", "ALL['it']"),
    "default": ("import lib\n\ndef run(it=lib.thing):\n    return USE\n", "it"),
    "held by a class": (
        "import lib\n\nclass Holder:\n    it = [lib.thing]\n\ndef run():\n    return USE\n",
        "Holder.it[0]",
    ),
    "getattr": ("import lib\n\ndef run():\n    return USE\n", "getattr(lib, 'thing')"),
    "import_module": ("import importlib\n\ndef run():\n    return USE\n", "importlib.import_module('lib').thing"),
    "branch": (
        "import lib\n\ndef run(on=1):\n    if on:\n        return USE\n\ndef tested():\n    run(0)\n",
        "lib.thing",
    ),
    "arm": ("import lib\n\ndef run(on=1):\n    return (USE) if on else 0\n\ndef tested():\n    run(0)\n", "lib.thing"),
    "lambda": (
        "import lib\n\ndef tested():\n    return lambda: USE\n\ndef run():\n    return tested()()\n",
        "lib.thing",
    ),
    "handed over": (
        "import lib\n\ndef tested():\n    return lib.thing\n\ndef run():\n    it = tested()\n    return USE\n",
        "it",
    ),
}

# What stands between « and » is a type.
TS_FUNCTION = """export function thing(a«: number», b = 2) {
  return [a - b];
}
export const today = () => [thing(3, 1), thing(3)];
"""
TS_OPTIONS = """export const thing = ({ size = 1 }«: any») => size;
export const today = () => [thing({}), thing({ size: 2 })];
"""
TS_CONSTANT = "export const thing = { size: 1 };\nexport const today = () => Object.keys(thing);\n"
TS_OBJECT = """export const thing = {
  less(a«: number», b«: number») {
    return a - b;
  },
};
export const today = () => thing.less(3, 1);
"""
TS_CLASS = """class Base {
  audit() {
    return 1;
  }
}
export class thing extends Base {
  static rate = 2;
  size = [0];
  constructor(start = 0) {
    super();
    this.size.push(start);
  }
  get filled() {
    return this.size.length * thing.rate;
  }
  less(a«: number», b«: number») {
    return a - b;
  }
}
export const today = () => [new thing().filled, new thing(1).less(3, 1), new Base().audit()];
"""
TS_IMPORT = (
    'import { basename as thing } from "node:path";\nexport { thing };\nexport const today = () => thing("a");\n'
)

TYPESCRIPT = {
    "required parameter": Change(
        TS_FUNCTION, [(", b = 2", ", c«: number», b = 2"), ("(3, 1), thing(3)", "(3, 0, 1), thing(3, 0)")], "X(5, 1)"
    ),
    "swapped parameters": Change(TS_FUNCTION, [("a«: number», b = 2", "b«: number», a = 2")], "X(5, 1)"),
    "default": Change(TS_FUNCTION, [("b = 2", "b = 3")], "X(5)"),
    "optional parameter": Change(TS_FUNCTION, [("b = 2", "b = 2, c = 0"), ("a - b", "a - b + +!!c")], "[5].map(X)"),
    "async": Change(TS_FUNCTION, [("function", "async function")], "X(5)[0]"),
    "generator": Change(
        TS_FUNCTION,
        [("function", "function*"), ("return [a - b]", "yield a - b"), ("thing(3, 1), thing(3)", "...thing(3)")],
        "X(5)[0]",
    ),
    "renamed function": Change(TS_FUNCTION, [("thing", "other")], "X(5)"),
    "renamed option": Change(TS_OPTIONS, [("size", "width")], "X({ size: 5 })"),
    "default of an option": Change(TS_OPTIONS, [("size = 1", "size = 3")], "X({})"),
    "constant": Change(TS_CONSTANT, [("1 }", "2 }")], "X.size"),
    "key of a constant": Change(TS_CONSTANT, [("size", "width")], "X.size"),
    "method of an object": Change(TS_OBJECT, [("(a«: number», b", "(b«: number», a")], "X.less(5, 1)"),
    "renamed method of an object": Change(TS_OBJECT, [("less", "minus")], "X.less(5, 1)"),
    "import": Change(TS_IMPORT, [("basename", "dirname")], "X('a/b')"),
    "getter": Change(TS_CLASS, [("get filled", "filled"), (".filled,", ".filled(),")], "O.filled === 4"),
    "renamed field": Change(TS_CLASS, [("size", "items")], "O.size"),
    "field's value": Change(TS_CLASS, [("size = [0]", "size = [1]")], "O.size"),
    "static field": Change(TS_CLASS, [("rate = 2", "rate = 3")], "X.rate"),
    "renamed method": Change(TS_CLASS, [("less", "minus")], "O.less(5, 1)"),
    "method's parameters": Change(TS_CLASS, [("less(a«: number», b", "less(b«: number», a")], "O.less(5, 1)"),
    "static method": Change(
        TS_CLASS, [("  less(", "  static less("), ("new thing(1).less", "thing.less")], "O.less(5, 1)"
    ),
    "constructor": Change(TS_CLASS, [("start = 0", "start = 1")], "new X().size"),
    "base": Change(TS_CLASS, [(" extends Base", ""), ("    super();\n", "")], "O.audit()"),
}

ALL = 'import * as lib from "./lib.js";\n'
TYPESCRIPT_USERS = {
    "import": ('import { thing } from "./lib.js";\nexport const run = () => USE;\n', "thing"),
    "namespace": (ALL + "export const run = () => USE;\n", "lib.thing"),
    "alias": ('import { thing as it } from "./lib.js";\nexport function run() {\n  return USE;\n}\n', "it"),
    "re-export": ('import * as pkg from "./pkg.js";\nexport const run = () => USE;\n', "pkg.thing"),
    "dynamic import": (
        'export async function run() {\n  const { thing } = await import("./lib.js");\n  return USE;\n}\n',
        "thing",
    ),
    "table": (ALL + "const all = { it: lib.thing };\nexport const run = () => USE;\n", "all.it"),
    "default": (ALL + "export const run = (it = lib.thing) => USE;\n", "it"),
    "held by a class": (
        ALL + "class Holder {\n  static it = lib.thing;\n}\nexport const run = () => USE;\n",
        "Holder.it",
    ),
    "any": (ALL + "const it«: any» = lib;\nexport const run = () => USE;\n", "it.thing"),
    "key": (ALL + "export const run = () => USE;\n", 'lib["thing"]'),
    "branch": (
        ALL + "export function run(on = 1) {\n  if (on) return USE;\n}\nexport const tested = () => run(0);\n",
        "lib.thing",
    ),
    "arm": (ALL + "export const run = (on = 1) => on && (USE);\nexport const tested = () => run(0);\n", "lib.thing"),
    "callback": (ALL + "export const tested = () => () => USE;\nexport const run = () => tested()();\n", "lib.thing"),
    "handed over": (
        ALL
        + "export const tested = () => lib.thing;\nexport function run() {\n  const it = tested();\n  return USE;\n}\n",
        "it",
    ),
}
