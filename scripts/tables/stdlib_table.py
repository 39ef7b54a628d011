#!/usr/bin/env python3
"""Writes src/python/stdlib/table.txt, the names and result types of the standard library.

Usage: stdlib_table.py TYPESHED/stdlib > src/python/stdlib/table.txt

Every Python version and platform is merged. `src/python/stdlib/mod.rs` describes the format.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

Function = ast.FunctionDef | ast.AsyncFunctionDef
Variables = dict[str, str]
UNKNOWN = "?"
CONSTANTS: dict[object, str] = {None: "None", ...: "..."}
TRANSPARENT = {"Final", "ClassVar", "Annotated", "Required", "NotRequired", "ReadOnly"}
SPECIAL = {"Self": "Self", "LiteralString": "builtins:str", "NoReturn": "", "Never": "", "MaybeNone": "None"}
SPECIAL |= dict.fromkeys(("Any", "Incomplete", "object", "Callable", "type"), UNKNOWN)
SPECIAL |= dict.fromkeys(("TypeGuard", "TypeIs"), "builtins:bool")
ITERABLES = {"Iterable", "Iterator", "Sequence", "Reversible", "Collection", "SupportsNext", "list", "AbstractSet"}


def flattened(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.If):
            yield from flattened(statement.body + statement.orelse)
        else:
            yield statement


def definitions(body: list[ast.stmt]) -> dict[str, list[ast.stmt]]:
    found: dict[str, list[ast.stmt]] = {}
    for statement in flattened(body):
        match statement:
            case (
                ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.AnnAssign(target=ast.Name(id=name))
                | ast.Assign(targets=[ast.Name(id=name)])
            ):
                found.setdefault(name, []).append(statement)
    return found


def last_name(node: ast.AST) -> str:
    return str(getattr(node, "id", getattr(node, "attr", "")))


def arguments_of(node: ast.expr) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def unique(parts: Iterable[str], separator: str) -> str:
    return separator.join(dict.fromkeys(part for part in parts if part))


@dataclass
class Stub:
    name: str
    own: dict[str, list[ast.stmt]]
    imported: dict[str, tuple[str, str]] = field(default_factory=dict)  # to module and member, or ""
    public: set[str] = field(default_factory=set)  # imports that are re-exported
    stars: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, root: Path, path: Path) -> Stub:
        parts = path.relative_to(root).with_suffix("").parts
        body = ast.parse(path.read_bytes()).body
        stub = cls(".".join(parts).removesuffix(".__init__"), definitions(body))
        for statement in flattened(body):
            if isinstance(statement, ast.Import | ast.ImportFrom):
                stub.note(statement, parts)
            elif ast.unparse(statement).startswith("__all__"):
                stub.public |= {str(it.value) for it in ast.walk(statement) if isinstance(it, ast.Constant)}
        return stub

    def note(self, statement: ast.Import | ast.ImportFrom, parts: tuple[str, ...]) -> None:
        for alias in statement.names:
            if isinstance(statement, ast.Import):
                module = alias.name if alias.asname else alias.name.split(".")[0]
                self.imported[alias.asname or module] = (module, "")
                continue
            package = parts[: len(parts) - statement.level] if statement.level else ()
            module = ".".join(filter(None, [*package, statement.module]))
            if alias.name == "*":
                self.stars.append(module)
            else:
                self.imported[alias.asname or alias.name] = (module, alias.name)
            if alias.asname == alias.name:
                self.public.add(alias.name)


class Typeshed:
    def __init__(self, root: Path) -> None:
        self.stubs = {stub.name: stub for stub in (Stub.read(root, path) for path in root.rglob("*.pyi"))}

    def lookup(self, module: str, name: str, depth: int = 0) -> tuple[str, str] | None:
        """The module that defines `name` and its name there; an empty name for a module."""
        stub = self.stubs.get(module)
        if stub is None or depth > 8:
            return None
        if name in stub.own:
            return module, name
        if name in stub.imported and stub.imported[name] != (module, name):
            source, member = stub.imported[name]
            return self.lookup(source, member, depth + 1) if member else (source, "")
        if f"{module}.{name}" in self.stubs:
            return f"{module}.{name}", ""
        return next(filter(None, (self.lookup(star, name, depth + 1) for star in stub.stars)), None)

    def resolve(self, module: str, node: ast.expr) -> tuple[str, str] | None:
        if isinstance(node, ast.Attribute):
            owner = self.resolve(module, node.value)
            return self.lookup(owner[0], node.attr) if owner and not owner[1] else None
        return self.lookup(module, last_name(node)) or self.lookup("builtins", last_name(node))

    def definition(self, module: str, node: ast.expr) -> ast.stmt | None:
        found = self.resolve(module, node)
        return self.stubs[found[0]].own[found[1]][0] if found and found[1] else None

    def is_variable(self, module: str, node: ast.expr) -> bool:
        value = getattr(self.definition(module, node), "value", None)
        return isinstance(value, ast.Call) and last_name(value.func) in ("TypeVar", "ParamSpec")

    def type(self, module: str, node: ast.expr | None, variables: Variables, depth: int = 0) -> str:
        def inner(part: ast.expr) -> str:
            return self.type(module, part, variables, depth + 1)

        if node is None or depth > 5:
            return UNKNOWN
        if isinstance(node, ast.Constant):
            return CONSTANTS.get(node.value, f"builtins:{type(node.value).__name__}")
        if isinstance(node, ast.BinOp):
            return unique((self.type(module, it, variables, depth) for it in (node.left, node.right)), "|")
        head, arguments = node.value if isinstance(node, ast.Subscript) else node, arguments_of(node)
        name = last_name(head)
        if name in variables or name in SPECIAL:
            return (SPECIAL | variables)[name]
        if arguments and name in TRANSPARENT:
            return inner(arguments[0])
        if name in ("Literal", "Union"):
            return unique(map(inner, arguments), "|")
        found, definition = self.resolve(module, head), self.definition(module, head)
        if found and isinstance(definition, ast.ClassDef):
            listed = ",".join(inner(argument) or UNKNOWN for argument in arguments)
            return ":".join(found) + (f"[{listed}]" if listed else "")
        if found and isinstance(definition, ast.AnnAssign | ast.Assign):
            if isinstance(definition.value, ast.Call):
                return unique((self.type(found[0], it, {}) for it in definition.value.args[1:]), "|") or UNKNOWN
            return self.type(found[0], definition.value, {}, depth + 1)
        return UNKNOWN

    def argument_variables(self, module: str, parameters: list[ast.arg]) -> Variables:
        """The type variables that stand for an argument (`#0`) or for its elements (`#0*`)."""
        found: dict[str, list[str]] = {}
        for index, parameter in enumerate(parameters):
            annotation = parameter.annotation or ast.Constant(None)
            named = {it.id for it in ast.walk(annotation) if isinstance(it, ast.Name) and self.is_variable(module, it)}
            is_iterable = isinstance(annotation, ast.Subscript) and last_name(annotation.value) in ITERABLES
            for name in sorted(named):
                if last_name(annotation) == name:
                    found.setdefault(name, []).append(f"#{index}")
                elif is_iterable and last_name(arguments_of(annotation)[0]) == name:
                    found.setdefault(name, []).append(f"#{index}*")
                elif "Callable" not in ast.unparse(annotation):
                    found.setdefault(name, []).append(UNKNOWN)
        return {name: unique(parts, "|") for name, parts in found.items()}

    def overload(self, module: str, function: Function, variables: Variables, bound: bool, result: str = "") -> str:
        """`least-most=type`. `result` overrides the type, in terms of the class's variables."""
        parameters = (function.args.posonlyargs + function.args.args)[bound:]
        own = self.argument_variables(module, parameters)
        if function.args.vararg:
            own |= dict.fromkeys(self.argument_variables(module, [function.args.vararg]), UNKNOWN)
        returned = self.type(module, function.returns, own | optional_variables(function, bound, variables) | variables)
        if result and (function.name == "__init__" or returned == "Self"):
            returned = result + (f"[{','.join(own.get(name, UNKNOWN) for name in variables)}]" if variables else "")
        least = max(0, len(parameters) - len(function.args.defaults)) + function.args.kw_defaults.count(None)
        return f"{least}-{'' if function.args.vararg else len(parameters)}={returned}"

    def entry(self, module: str, statements: list[ast.stmt], owner: Variables | None) -> str:
        first, variables = statements[0], owner or {}
        functions = [it for it in statements if isinstance(it, Function)]
        if functions:
            decorators = {last_name(it) for it in functions[0].decorator_list}
            if decorators & {"property", "cached_property"}:
                return f"v {self.type(module, functions[0].returns, variables)}"
            bound = owner is not None and "staticmethod" not in decorators
            return "f " + unique((self.overload(module, it, variables, bound) for it in functions), ";")
        if isinstance(first, ast.ClassDef):
            return f"c {module}:{first.name}" if owner is None else f"v {UNKNOWN}"
        if isinstance(first, ast.AnnAssign) and last_name(first.annotation) != "TypeAlias":
            return f"v {self.type(module, first.annotation, variables)}"
        value = getattr(first, "value", None)
        found = self.resolve(module, value) if isinstance(value, ast.Name | ast.Attribute) and owner is None else None
        return f"= {':'.join(found)}" if found else f"v {UNKNOWN}"

    def class_section(self, module: str, versions: list[ast.ClassDef]) -> Iterator[str]:
        name, bases = f"{module}:{versions[0].name}", versions[0].bases
        generic = [it for it in bases if last_name(getattr(it, "value", it)) in ("Generic", "Protocol")]
        listing = [it for it in generic if arguments_of(it)] or bases
        mentioned = [it for base in listing for it in ast.walk(base) if isinstance(it, ast.Name)]
        names = dict.fromkeys(it.id for it in mentioned if self.is_variable(module, it))
        variables = {variable: f"${index}" for index, variable in enumerate(names)}
        parents = (self.type(module, base, variables) for base in bases if base not in generic)
        yield f"@{name} {unique((parent for parent in parents if ':' in parent), ';')}"
        members = definitions([statement for version in versions for statement in version.body])
        makers = [it for it in members.get("__new__", []) + members.get("__init__", []) if isinstance(it, Function)]
        if variables and makers:
            yield "() f " + unique((self.overload(module, it, variables, True, name) for it in makers), ";")
        for member, statements in sorted(members.items()):
            yield f"{member} {self.entry(module, statements, variables)}"

    def exported(self, stub: Stub) -> set[str]:
        starred = (self.exported(self.stubs[star]) for star in stub.stars if star in self.stubs)
        return {name for name in set(stub.own).union(stub.public, *starred) if name[:1] != "_" or name[:2] == "__"}

    def lines(self) -> Iterator[str]:
        for module, stub in sorted(self.stubs.items()):
            yield f"@{module} "
            for name in sorted(self.exported(stub) - {"__all__"}):
                if name in stub.own:
                    yield f"{name} {self.entry(module, stub.own[name], None)}"
                elif found := self.lookup(module, name):
                    yield f"{name} = {':'.join(found)}"
            for statements in stub.own.values():
                if versions := [it for it in statements if isinstance(it, ast.ClassDef)]:
                    yield from self.class_section(module, versions)


def optional_variables(function: Function, bound: bool, variables: Variables) -> Variables:
    """In `self: Mapping[K, T | None]`, `T` stands for the class's second variable."""
    receiver = (function.args.posonlyargs + function.args.args)[:bound]
    parts = [
        part for it in receiver if isinstance(it.annotation, ast.Subscript) for part in arguments_of(it.annotation)
    ]
    pairs = zip(parts, variables.values(), strict=True) if len(parts) == len(variables) else ()
    return {last_name(part.left): own for part, own in pairs if isinstance(part, ast.BinOp)}


def main() -> None:
    print("Generated by scripts/tables/stdlib_table.py from typeshed (Apache-2.0, by its contributors). Do not edit.")
    for line in Typeshed(Path(sys.argv[1])).lines():
        print(line.replace("builtins:", ":").rstrip())


if __name__ == "__main__":
    if sys.argv[1:] == ["--help"]:
        print(__doc__)
    else:
        main()
