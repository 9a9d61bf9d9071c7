"""Finds the mistakes in a learner's program, and explains each in a pupil's words."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from pathlib import Path
from types import CodeType

from xagu import karel

_REPEAT = re.compile(r"^([ \t]*)repeat\b *([^=:\n#]+):", re.MULTILINE)
_LIBRARY_BELOW = "\n# Library Code is below.\n"  # in a file that Reeborg's World has saved
_LIBRARY_IMPORT = re.compile(r"^\s*(from|import) +library\b", re.MULTILINE)
_COMMANDS = {name for name in karel.__all__ if name.islower()}
# The commands that cannot work without asking the robot.
DRIVING = {name for name in _COMMANDS if re.match("move|turn_|at_goal|wall_|.*_is_", name)}
# Other robots' words for a command, which no spelling would lead to.
_SYNONYMS = {
    **dict.fromkeys(("forward", "move_forward", "step", "go", "walk"), "move"),
    **{"left": "turn_left", "right": "turn_right", "stop": "done"},
}
_SYNTAX_ADVICE = {
    "source code string cannot contain null": "This is not plain text. Save it as plain text.",
    "expected ':'": "This line needs a colon (:) at its end.",
    "expected an indented block": "This line must be indented, as it follows a colon.",
    "unexpected indent": "This line is indented further than it should be.",
    "unindent does not match": "This line's indent does not match any line above it.",
    "inconsistent use of tabs": "The indents mix tabs and spaces. Use only spaces.",
}
# Mistakes that Python's own message misleads about, by the line's text. The first match is used.
_LINE_ADVICE = {
    r"else *if\b|elsif\b": "Python's word for else if is elif.",
    r"else\b *[^:#\s].*:$": "else takes no condition. For another condition, use elif.",
    r"(While|If|Elif|Else|For|Def|Repeat)\b.*:$": "The first word must be in small letters.",
}
_ERROR_ADVICE = {
    r"TypeError: move\(\) takes 0": (
        "move() drives one cell, and takes no number. Repeat it, or put it in a loop."
    ),
    r"TypeError: (\w+\(\)) takes 0": r"\1 takes nothing between its brackets.",
    r"TypeError: 'str' object cannot be interpreted as an integer": (
        "This needs a number, but was given text. Convert the text with int(), as in int(input())."
    ),
}


def parse(source: str, file: str = "") -> ast.Module:
    """Parse a program, or raise SyntaxError.

    Reeborg's `repeat 3:` is a loop. A library that Reeborg saved below the program is moved above
    it if the program imports it, and is otherwise left out. Each statement keeps its line number.
    """
    # Web pages and word processors indent with no-break spaces.
    source = _REPEAT.sub(r"\1for _repeat in range(\2):", source.replace("\xa0", " "))
    program, _, library = source.partition(_LIBRARY_BELOW)
    tree = ast.parse(program, file)
    if _LIBRARY_IMPORT.search(program):
        tree.body[:0] = ast.parse("\n" * (program + _LIBRARY_BELOW).count("\n") + library).body
    compile(tree, file, "exec")  # which finds a stray `return` or `break`
    return tree


def explain_syntax(error: SyntaxError) -> str:
    """Say what Python could not read."""
    text, message = error.text or "", error.msg
    line, rest = text.strip(), text[(error.offset or 1) - 1 :]
    if message.startswith("invalid character") and rest.startswith(
        tuple("\u201c\u201d\u2018\u2019")
    ):
        return "These curly quotes come from a word processor. Type them again as straight ones."
    if message == "invalid syntax" and (word := re.match(r"(elif|else)\b", rest)):
        return f"This {word[0]} must line up with an if, and all lines between must be indented."
    advice = [words for pattern, words in _LINE_ADVICE.items() if re.match(pattern, line)]
    advice += (words for start, words in _SYNTAX_ADVICE.items() if message.startswith(start))
    is_prose = message.startswith("invalid") and not line.endswith((":", ")"))
    ending = "." * (message[-1] not in ".?") + " If it is a note, begin it with #." * is_prose
    return advice[0] if advice else f"Python cannot read this line: {message}{ending}"


def explain(error: BaseException, names: Collection[str]) -> str:
    """Say why a program stopped. `names` are those that it had defined."""
    if isinstance(error, karel.Mistake):
        return str(error)
    if isinstance(error, RecursionError):
        return "This function keeps calling itself, and never returns."
    if type(error) is NameError and error.name:
        return _unknown_name(error.name, names)
    if isinstance(error, ImportError) and error.name == "__main__":
        return "This imports something that is not in the library. Put library.py beside this file."
    words = f"{type(error).__name__}: {error}".rstrip(": ")
    found = ((re.match(pattern, words), advice) for pattern, advice in _ERROR_ADVICE.items())
    return next((match.expand(advice) for match, advice in found if match), words)


def _unknown_name(name: str, names: Collection[str]) -> str:
    known = {each.lower(): each for each in (*dir(builtins), *names) if each[0] != "_"}
    nearest = get_close_matches(name.lower(), known, 1, 0.7)
    if meant := _SYNONYMS.get(name) or (nearest and known[nearest[0]]):
        return f"There is nothing called {name}. Did you mean {meant}?"
    return f"There is nothing called {name}. Check its spelling, and define it above this line."


def explain_stub(code: CodeType) -> str | None:
    """Return a message if a function with the name of a command does no more than print."""
    if code.co_argcount or code.co_freevars or set(code.co_names) - {"print"}:
        return None
    return (
        f"This {code.co_name}() is not the robot's command. It is defined in "
        f"{Path(code.co_filename).name}, line {code.co_firstlineno}, and does nothing with the "
        "robot. Delete that definition, and any import of it."
    )


def uncalled_functions(tree: ast.Module) -> dict[int, str]:
    """Return a message for each line that names a function where it must call it."""
    nodes = list(ast.walk(tree))
    functions = _COMMANDS | {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    functions -= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    functions -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {
        name.lineno: f"{name.id} is named but not called. Add brackets: {name.id}()"
        for node in nodes
        for name in _used_as_values(node)
        if isinstance(name, ast.Name) and name.id in functions
    }


def _used_as_values(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the parts of a node in which a function itself can be of no use."""
    match node:
        case ast.Expr(value) | ast.UnaryOp(operand=value):
            yield value
        case ast.If(test) | ast.While(test) | ast.IfExp(test):
            yield test
            yield from test.values if isinstance(test, ast.BoolOp) else ()
        case ast.Compare(left, comparators=[ast.Constant(bool())]):
            yield left


def unused_functions(tree: ast.Module) -> list[str]:
    """Return the functions that a program defines and never names."""
    named = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    named |= {"main"} if "run_karel_program" in named else set()
    return [n.name for n in tree.body if isinstance(n, ast.FunctionDef) and n.name not in named]
