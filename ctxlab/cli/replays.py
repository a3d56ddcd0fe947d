"""Replaying one log under several policies. The replays do not depend on each other, so they share the cores."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from threading import Thread
from typing import TypeVar

from ctxlab.analysis.audit.calls import Log
from ctxlab.analysis.audit.verdicts import Audit
from ctxlab.cli.output import progress
from ctxlab.core.budget import Budget
from ctxlab.core.errors import CtxlabError
from ctxlab.core.facts import Fact
from ctxlab.formats.scenario import Scenario

T = TypeVar("T")

#: A log with fewer calls is replayed in less time than it takes to start the workers.
LEAST_CALLS_FOR_WORKERS = 200
#: Each worker holds its own copy of the chat. With more, the slowest policy alone would set the time.
MOST_WORKERS = 4

#: In a worker, its copy of the audit.
_audit: Audit


def for_each_policy(
    work: Callable[[Audit, str], T], names: Sequence[str], *, audit: Audit, scenario: Scenario
) -> list[T]:
    """`work(audit, name)` for each policy, in order. The audit must be of the scenario's own chat."""
    workers = min(os.cpu_count() or 1, len(names), MOST_WORKERS)
    if workers == 1 or len(audit.log.calls) < LEAST_CALLS_FOR_WORKERS:
        return [work(audit, name) for name in progress(names, "Replaying")]

    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(scenario, audit.facts, audit.budget))
    try:
        # The default policy is listed last and takes longest. Starting it first lets the workers finish together.
        futures = [pool.submit(_work_on_copy, work, name) for name in reversed(names)]
        results = [future.result() for future in progress(futures, "Replaying")]
    except BrokenProcessPool:
        raise CtxlabError("A replay was ended, perhaps for lack of memory. Name one --policy at a time.") from None
    finally:
        pool.shutdown(cancel_futures=True)
    return results[::-1]


def _start_worker(scenario: Scenario, facts: tuple[Fact, ...], budget: Budget) -> None:
    global _audit
    # Ctrl-C reaches the workers too. This way they end at once, and only the command says so.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    Thread(target=_end_with_the_command, daemon=True).start()
    _audit = Audit(Log.of(scenario.conversation, scenario.chat), facts, budget)


def _end_with_the_command() -> None:
    """If the command is killed, nothing else would tell a worker to stop waiting for more work."""
    if command := multiprocessing.parent_process():
        command.join()
        os._exit(1)


def _work_on_copy(work: Callable[[Audit, str], T], name: str) -> T:
    return work(_audit, name)
