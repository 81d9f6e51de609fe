"""Compiles a workspace's scripts. The values of parameters enter the syntax tree as constants, and never the text."""

import ast
import linecache
import re
import sys
from types import CodeType

from .errors import Failure

PARAMETER_FUNCTION = "ParamFunc"
_PYTHON_2 = re.compile(
    r"""\b(print|exec)\s+[^\s(=]|\bexcept\b.*,\s*\w+\s*:|\braise\s+\w+\s*,|<>|`|\bur['"]|\b\d+L\b|\b0\d"""
)


class Source:
    """`parts` are what the author wrote and the values of parameters, in turn."""

    def __init__(self, label: str, parts: list[str]) -> None:
        self._file = f"<{label}>"
        self._marker = "_parameter"
        while any(self._marker in part for part in parts):
            self._marker += "x"
        self._values = {f"{self._marker}{index}_": value for index, value in enumerate(parts[1::2])}
        self._text = "".join(code + name for code, name in zip(parts[::2], [*self._values, ""], strict=True))

    def as_module(self) -> CodeType:
        return compile(self._tree(), self._file, "exec", dont_inherit=True)

    def as_function(self) -> CodeType:
        """The code that defines PARAMETER_FUNCTION, with the script as its body. Without `return` it gives `...`."""
        module = ast.parse(f"def {PARAMETER_FUNCTION}(): pass")
        function = module.body[0]
        assert isinstance(function, ast.FunctionDef)
        function.body = [*self._tree().body, ast.Return(ast.Constant(...))]
        return compile(ast.fix_missing_locations(module), self._file, "exec", dont_inherit=True)

    def _tree(self) -> ast.Module:
        # Tracebacks then show the script's lines.
        linecache.cache[self._file] = (len(self._text), None, re.split(r"\r\n?|\n", self._text), self._file)
        try:
            tree = ast.parse(self._text, self._file)
        except SyntaxError as error:
            if isinstance(error, TabError) or _PYTHON_2.search(error.text or ""):
                version = "{}.{}".format(*sys.version_info)
                fault = f"line {error.lineno} looks like Python 2, and scripts run in Python {version}"
                raise Failure("unsupported", f"{fault}: {error.msg}\n    {(error.text or '').strip()}") from None
            raise
        if self._values:
            _Substitution(self._values).visit(tree)
            if self._marker in ast.dump(tree):
                raise Failure(
                    "data", "a parameter can stand in a string or for a value, but not for a name or part of one"
                )
        return tree


class _Substitution(ast.NodeTransformer):
    def __init__(self, values: dict[str, str]) -> None:
        self._values = values

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        for name, value in self._values.items():
            if isinstance(node.value, str):
                node.value = node.value.replace(name, value)
            elif isinstance(node.value, bytes):
                node.value = node.value.replace(name.encode(), value.encode())
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id not in self._values or not isinstance(node.ctx, ast.Load):
            return node
        literal = _literal(self._values[node.id].strip())
        if literal is None:
            fault = f"line {node.lineno} has a parameter outside quotes, whose value is no literal such as 12 or [1, 2]"
            raise Failure("usage", f"{fault}; put it in quotes, or read it from fme.macroValues")
        for part in ast.walk(literal):
            ast.copy_location(part, node)
        return literal


def _literal(text: str) -> ast.expr | None:
    try:
        tree = ast.parse(text, mode="eval").body
        ast.literal_eval(tree)
    except (SyntaxError, TypeError, ValueError):
        return None
    # Between the brackets of `[$(ITEMS)]`, the author expects several items, and would get one tuple.
    return None if isinstance(tree, ast.Tuple) and not text.startswith("(") else tree
