"""Proves that a learner's program is in an endless loop, by finding it twice in the same state."""

import ast
import pickle
from collections.abc import Collection, Sequence
from types import FrameType, FunctionType, ModuleType

_STATELESS_MODULES = {"time", "math", "sys", "collections"}


class LoopDetector:
    """Remembers a program's states: its place in its code, its variables and the robot's pose.

    A program that may keep state anywhere else, such as in `random`, is never found to repeat.
    """

    def __init__(self, tree: ast.Module, robot_modules: Collection[str]) -> None:
        """`robot_modules` are the names under which the program can import the robot's commands."""
        nodes = list(ast.walk(tree))
        harmless = {*_STATELESS_MODULES, *robot_modules}
        self._hides_state = any(_hides_state(node, harmless) for node in nodes)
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
        if self._hides_state or any(frame.f_lineno in self._counted_lines for frame in frames):
            return None
        stack = [(frame.f_lineno, frame.f_lasti, self._variables(frame)) for frame in frames]
        try:
            state = hash(pickle.dumps((stack, world)))
        except Exception:  # a variable holds something whose state cannot be read
            return None
        before, self._moves_at[state] = self._moves_at.get(state), moves
        return None if before is None else moves - before

    def _variables(self, frame: FrameType) -> dict[str, object]:
        return {
            name: id(value) if isinstance(value, FunctionType | ModuleType) else value
            for name, value in frame.f_locals.items()
            if name in self._deciding
        }


def _hides_state(node: ast.AST, harmless_modules: Collection[str]) -> bool:
    match node:
        case ast.Import(names):
            return any(alias.name not in harmless_modules for alias in names)
        case ast.ImportFrom(module):
            return module not in harmless_modules
        case ast.arguments(defaults=defaults):
            return not all(isinstance(default, ast.Constant) for default in defaults)
        case ast.Name("input" | "open") | ast.Attribute(ctx=ast.Store()):
            return True
    return isinstance(node, ast.ClassDef | ast.Nonlocal | ast.Yield | ast.GeneratorExp)


def _deciding_names(nodes: Sequence[ast.AST]) -> set[str]:
    """Return the variables that may steer a program. One that it only counts and prints cannot."""
    idle: set[ast.AST] = set()
    for node in nodes:
        match node:
            case ast.Call(ast.Name("print"), arguments):
                parts = [part for argument in arguments for part in ast.walk(argument)]
                calls = (part.func for part in parts if isinstance(part, ast.Call))
                if all(isinstance(f, ast.Name) and f.id in ("str", "len") for f in calls):
                    idle.update(parts)
            case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name() as left)) if left.id == name:
                idle.add(left)
    names = (node for node in nodes if isinstance(node, ast.Name) and node not in idle)
    return {name.id for name in names if isinstance(name.ctx, ast.Load)}
