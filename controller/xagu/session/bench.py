"""Many simulated runs at once, in worker processes.

A user's planner that crashes or freezes its process then costs only its own runs.
"""

import faulthandler
import gc
import os
import signal
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, suppress
from dataclasses import replace
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection, wait
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple

from xagu.errors import BadCode, BadInput, Interrupted, RobotFault
from xagu.link.port import NO_REAL_PORTS
from xagu.maze.formats import SUFFIXES
from xagu.maze.walls import Walls
from xagu.mission import guard
from xagu.mission.result import Result
from xagu.planning import PLANNERS
from xagu.session.entries import ENDINGS
from xagu.session.request import RunRequest
from xagu.session.running import Run

MOST_RUNS = 100_000
_STOPPING_S = 2


class Job(NamedTuple):
    """One run of a bench or a league, with its maze and robot as the user named them."""

    name: str
    robot: str
    request: RunRequest
    in_league: bool = False  # where a class's prints would bury the results

    @property
    def owner(self) -> str:
        """The user's planner that this job loads into its process, if any."""
        name = self.request.planner_name
        return "" if self.request.program or name in PLANNERS else name


def maze_files(paths: list[Path]) -> list[str]:
    """List the maze files among `paths`, and those inside any folders among them."""
    names: list[str] = []
    for path in paths:
        inside = sorted(path.rglob("*")) if path.is_dir() else None
        if inside is None:
            names.append(str(path))
        elif found := list(filter(_is_maze_file, inside)):
            names += map(str, found)
        else:
            raise BadInput(
                f"{path} holds no maze files ({', '.join(SUFFIXES)}); a folder of planners goes "
                "after --planner, and one of programs after --program"
            )
    return names


def _is_maze_file(path: Path) -> bool:
    name = path.name.lower()
    return path.suffix.lower() in SUFFIXES and name[0] != "." and not name.endswith(ENDINGS)


def with_journals(work: Sequence[Job], folder: Path) -> list[Job]:
    """Give each job a numbered journal in `folder`."""

    def with_journal(number: int, job: Job) -> Job:
        program = job.request.program
        is_mms = program and not program.then_races  # whose command is no name for a file
        planner = "program" if is_mms else job.request.planner_name
        entrant, maze = Path(planner.rpartition(".py")[0] or planner).name, Path(job.name)
        name = f"{number:03}-{entrant[:60]}-{maze.stem[:60]}.jsonl".replace(":", "-")
        return job._replace(request=replace(job.request, title=maze.name, journal=folder / name))

    return [with_journal(number, job) for number, job in enumerate(work, 1)]


@contextmanager
def simulators_only() -> Iterator[None]:
    """Make Xagu refuse every real port, in this process and in those that it starts meanwhile."""
    before = os.environ.get(NO_REAL_PORTS, "")
    os.environ[NO_REAL_PORTS] = "1"
    try:
        yield
    finally:
        os.environ[NO_REAL_PORTS] = before


def as_finished(work: Sequence[Job], jobs: int | None) -> Iterator[tuple[int, Run]]:
    """Make the runs, `jobs` at a time, and yield each one's index and result as it ends."""
    if len(work) > MOST_RUNS:
        raise BadInput(f"that is {len(work)} runs, and the limit is {MOST_RUNS}")
    workers = min(jobs or os.cpu_count() or 1, len(work))
    alone = workers <= 1 and not any(job.owner for job in work)
    with simulators_only():
        yield from enumerate(map(_run, work)) if alone else _in_workers(work, workers)


def _run(job: Job) -> Run:
    target = replace(job.request.target, fast_forward=job.in_league)
    try:
        with (
            Path(os.devnull).open("w", encoding="utf-8") as nowhere,
            redirect_stderr(nowhere) if job.in_league else nullcontext(),
        ):
            run, _ = replace(job.request, target=target).execute()
    except BadCode as error:
        return _failed(job, str(error))
    if isinstance(run.result.failure, Interrupted) and not job.owner:
        raise KeyboardInterrupt
    return run


def _failed(job: Job, message: str) -> Run:
    result = Result(Walls(job.request.chosen_maze.size))
    result.fail(RobotFault(message))
    return Run(result, 0)


def _in_workers(work: Sequence[Job], workers: int) -> Iterator[tuple[int, Run]]:
    """Run the jobs in worker processes. Two users' planners never share a process."""
    waiting = deque(sorted(enumerate(work), key=lambda numbered: numbered[1].owner))
    busy: dict[Any, _Worker] = {}

    def give_next_job(worker: _Worker | None) -> None:
        if worker and not (waiting and work[worker.index].owner == waiting[0][1].owner):
            worker.close()
            worker = None
        if waiting:
            worker = worker or _Worker()
            worker.index, job = waiting.popleft()
            busy[worker.pipe] = worker
            worker.pipe.send(job)

    try:
        for _ in range(workers):
            give_next_job(None)
        while busy:
            worker = busy[wait(list(busy))[0]]
            run, job = worker.receive(), work[worker.index]
            froze = f"{job.request.planner_name}: the planner froze Python, or ended it"
            yield worker.index, run or _failed(job, froze)
            del busy[worker.pipe]
            give_next_job(worker if run else None)
    finally:
        for worker in busy.values():
            worker.close(_STOPPING_S if work[worker.index].request.program else 0)


class _Worker:
    """A process that runs one job at a time."""

    def __init__(self) -> None:
        context = get_context("spawn")
        self.index = 0  # of its latest job
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, guard.HANG_S), daemon=True)
        self._process.start()
        theirs.close()

    def receive(self) -> Run | None:
        """Return the job's run, or None if the job ended the process."""
        try:
            answer: Run | BadInput = self.pipe.recv()
        except (EOFError, OSError):
            self.close()
            return None
        if isinstance(answer, BadInput):
            raise answer
        return answer

    def close(self, grace_s: float = 0) -> None:
        """End the process. With some grace, it first ends the program that it has started."""
        if grace_s:
            self._process.terminate()
            self._process.join(grace_s)
        self._process.kill()
        self._process.join()
        self.pipe.close()


def _serve(pipe: Connection, hang_s: float) -> None:
    # Ctrl-C reaches the whole group, and only the parent should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    guard.HANG_S = hang_s
    gc.freeze()  # or each full collection would go through all that has been imported
    Thread(target=_end_if_frozen, args=(1.5 * hang_s,), daemon=True).start()
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt):
        while True:
            try:
                pipe.send(_run(pipe.recv()))
            except BadInput as error:
                pipe.send(error)


def _end_if_frozen(patience_s: float) -> None:
    """End the process if Python freezes, as in 9**9**9. Only faulthandler's thread runs then."""
    with Path(os.devnull).open("w") as nowhere:
        while (parent := parent_process()) and parent.is_alive():
            faulthandler.dump_traceback_later(patience_s, file=nowhere, exit=True)
            parent.join(patience_s / 10)
    os._exit(1)  # nobody is left to end it
