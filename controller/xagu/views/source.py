"""A learner's program in the terminal, with its current line marked and its latest prints."""

from collections import deque

from rich.text import Text

_PRINTS_SHOWN = 3


class SourceView:
    """The part of a program's source that is round its current line."""

    def __init__(self, source: str) -> None:
        self._lines = source.rstrip().split("\n")
        self.line = 0  # counted from 1
        self.prints: deque[str] = deque(maxlen=_PRINTS_SHOWN)

    def drawn(self, height: int) -> Text:
        """Draw in at most `height` lines. The source turns by pages, which is easy to read."""
        prints = [*self.prints][-(height // 3) :] if height > 2 else []
        room = height - len(prints)
        first = max(0, min((self.line - 1) // room * room, len(self._lines) - room))
        digits, rows = len(str(len(self._lines))), []
        for number, code in enumerate(self._lines[first : first + room], first + 1):
            is_current = number == self.line
            margin = f"{'>' if is_current else ' '} {number:{digits}} ", "dim"
            rows.append(Text.assemble(margin, (_plain(code), "reverse" * is_current)))
        rows += (Text(f"print: {_plain(text)}", "cyan") for text in prints)
        return Text("\n", no_wrap=True, overflow="ellipsis").join(rows)


def _plain(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text.expandtabs(4))
