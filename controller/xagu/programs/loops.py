"""Proves that a learner's program is in an endless loop, by finding it twice in the same state."""

import ast
import pickle
from collections.abc import Collection, Sequence
from types import FrameType, FunctionType, ModuleType

_STATELESS_MODULES = {"time", "math", "sys", "collections"}
_STATELESS_PARTS = {"time": {"sleep"}, "sys": {"exit", "setrecursionlimit"}}  # of those modules
# These read the outside, reach variables without naming them, or loop with no line of their own.
_STATEFUL_BUILTINS = {"input", "open", "eval", "exec", "globals", "locals", "vars", "setattr"}
_STATEFUL_BUILTINS |= {"map", "filter"}


class LoopDetector:
    """Remembers a program's states: its place in its code, its variables and the robot's pose.

    A program that may keep state anywhere else, such as in `random`, is never found to repeat.
    """

    def __init__(self, tree: ast.Module, robot_modules: Collection[str]) -> None:
        """`robot_modules` are the names under which the program can import the robot's commands."""
        nodes = list(ast.walk(tree))
        harmless = {*_STATELESS_MODULES, *robot_modules}
        self.hides_state = any(_hides_state(node, harmless) for node in nodes)
        # Python does not show how far a `for` has got.
        self._counted_lines = {
            line
            for node in nodes
            if isinstance(node, ast.For | ast.ListComp | ast.SetComp | ast.DictComp)
            for line in range(node.lineno, (node.end_lineno or 0) + 1)
        }
        self._deciding = _deciding_names(nodes)
        self._moves_at: dict[int, int] = {}  # by the hash of each state

    def lap(self, frames: Sequence[FrameType], world: object, moves: int) -> int | None:
        """Return the moves since the program was last in this state, or None if it is new."""
        if self.hides_state or any(frame.f_lineno in self._counted_lines for frame in frames):
            return None
        stack = [(frame.f_lineno, frame.f_lasti, self._variables(frame)) for frame in frames]
        try:
            state = hash(pickle.dumps((stack, world)))
        except Exception:  # a variable holds something whose state cannot be read
            return None
        before, self._moves_at[state] = self._moves_at.get(state), moves
        return None if before is None else moves - before

    def _variables(self, frame: FrameType) -> list[dict[str, object]]:
        """Return what a frame can read. Xagu may call `main()` with no module's frame below it."""
        scopes = frame.f_globals, frame.f_locals
        return [{n: _state(scope[n]) for n in self._deciding if n in scope} for scope in scopes]


def _state(value: object) -> object:
    """Return what stands for a value in a state. A closure is left, and so cannot be recorded."""
    if isinstance(value, FunctionType) and not value.__closure__:
        return id(value.__code__)
    return id(value) if isinstance(value, ModuleType) else value


def _hides_state(node: ast.AST, harmless_modules: Collection[str]) -> bool:
    match node:
        case ast.Import(names):
            return any(alias.name not in harmless_modules or alias.asname for alias in names)
        case ast.ImportFrom(str(module), names) if module in _STATELESS_PARTS:
            return any(alias.name not in _STATELESS_PARTS[module] for alias in names)
        case ast.ImportFrom(module):
            return module not in harmless_modules
        case ast.Attribute(ctx=ast.Store()) | ast.keyword("key"):
            return True
        case ast.Attribute(ast.Name(module), name) if module in _STATELESS_PARTS:
            return name not in _STATELESS_PARTS[module]
        case ast.arguments(defaults=defaults, kw_defaults=more):
            return not all(isinstance(each, ast.Constant | None) for each in (*defaults, *more))
        case ast.Name(name):
            return name in _STATEFUL_BUILTINS
    return isinstance(node, ast.ClassDef | ast.Nonlocal | ast.Yield | ast.GeneratorExp)


def _may_steer(printed: ast.AST) -> bool:
    """Whether a part of a printed value may change a variable, or end a loop with an error."""
    match printed:
        case ast.Call(ast.Name("str" | "len")):
            return False
    return isinstance(printed, ast.Call | ast.NamedExpr | ast.Subscript | ast.Div | ast.FloorDiv)


def _deciding_names(nodes: Sequence[ast.AST]) -> set[str]:
    """Return the variables that may steer a program. One that it only counts and prints cannot."""
    idle: set[ast.AST] = set()
    for node in nodes:
        match node:
            case ast.Call(ast.Name("print"), arguments):
                parts = [part for argument in arguments for part in ast.walk(argument)]
                if not any(map(_may_steer, parts)):
                    idle.update(parts)
            case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name() as left)) if left.id == name:
                idle.add(left)
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in idle)
    of_library = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return of_library | {name.id for name in names if isinstance(name.ctx, ast.Load)}
