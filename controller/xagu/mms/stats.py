"""The figures of mms's getStat. As there, distances are in half steps."""

KINDS = ("distance", "turns", "effective-distance")
UNSOLVED_SCORE = 2000
RESET_PENALTY = 15


class Stats:
    def __init__(self) -> None:
        self._total = dict.fromkeys(KINDS, 0.0)
        self._current = dict.fromkeys(KINDS, 0.0)
        self._best: dict[str, float] | None = None
        self._running = False
        self._penalty = 0

    def set_off(self) -> None:
        self._current, self._running = dict.fromkeys(KINDS, 0.0), True
        self._add("effective-distance", self._penalty)
        self._penalty = 0

    def move(self, half_steps: int) -> None:
        self._add("distance", half_steps)
        self._add("effective-distance", half_steps / 2 + 1 if half_steps > 2 else half_steps)

    def turn(self) -> None:
        self._add("turns", 1)

    def finish(self) -> None:
        self._running = False
        if self._best is None or _cost(self._current) < _cost(self._best):
            self._best = dict(self._current)

    def abandon(self, *, by_reset: bool = False) -> None:
        self._running = False
        self._penalty = RESET_PENALTY if by_reset else self._penalty

    def get(self, name: str) -> str | None:
        figures = {
            "score": _cost(self._best) + _cost(self._total) / 10 if self._best else UNSOLVED_SCORE
        }
        for kind in KINDS:
            figures[f"total-{kind}"] = self._total[kind]
            figures[f"current-run-{kind}"] = self._current[kind]
            figures[f"best-run-{kind}"] = self._best[kind] if self._best else -1
        return f"{figures[name]:g}" if name in figures else None

    def _add(self, kind: str, amount: float) -> None:
        self._total[kind] += amount
        self._current[kind] += amount * self._running


def _cost(figures: dict[str, float]) -> float:
    return figures["turns"] + figures["effective-distance"]
