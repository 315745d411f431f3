"""Tasks on this machine's cores through joblib, or on a Dask cluster."""

import logging
import os
import sys
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import joblib
from joblib.externals.loky import get_reusable_executor, process_executor
from threadpoolctl import threadpool_limits

from cards_bench.running import agent_process
from cards_env import InputError
from cards_env.errors import whole_number
from cards_env.files import notices

MAX_JOBS = 1024
CONNECT_WITHIN = 10  # seconds
LEAK_BYTES = 2**32

Task = Callable[[], Any]
TaskRunner = Callable[[Iterable[Task]], Iterator[Any]]

_worker = threading.local()
_limits, _limits_lock, _limited = ExitStack(), threading.Lock(), set[object]()


@contextmanager
def workers(jobs: int, scheduler: str | None = None) -> Iterator[TaskRunner]:
    """Yields `run_tasks(tasks)`, which gives their results as they come. `jobs` may be -1, for all cores."""
    folder, run = Path.cwd(), uuid.uuid4().hex

    def run_tasks(tasks: Iterable[Task]) -> Iterator[Any]:
        parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        return parallel(joblib.delayed(_work)(folder, run, task) for task in tasks)

    with ExitStack() as stack:
        stack.callback(agent_process.close_processes)
        if scheduler is not None:
            stack.enter_context(_connect(scheduler))
            stack.enter_context(joblib.parallel_config("dask", n_jobs=-1))
        else:
            count = jobs if jobs == -1 else whole_number("--jobs, unless it is -1 for all cores,", jobs, 1, MAX_JOBS)
            settings = {"inner_max_num_threads": 1, "initializer": _start_worker}
            stack.enter_context(joblib.parallel_config("loky", n_jobs=count, **settings))
            if count != 1:  # or idle workers would hold their memory while the rows are read
                stack.callback(lambda: get_reusable_executor(reuse=True).shutdown(kill_workers=True))
        yield run_tasks


@contextmanager
def one_thread() -> Iterator[None]:
    """Keeps numerical libraries to one thread, since sums split over threads round differently and could turn a tie.

    The limit is the whole process's, so on a threaded Dask worker it is lifted only when the last thread is done.
    """
    with _limits_lock:
        if "torch" in sys.modules:  # which sets a count of its own in each thread that first uses it
            import torch  # waits, if another thread is still importing it

            _limits.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        _limits.enter_context(threadpool_limits(1))
        _limited.add(holder := object())
    try:
        yield
    finally:
        with _limits_lock:
            _limited.remove(holder)
            if not _limited:
                _limits.close()


def _start_worker() -> None:
    """loky takes 300 MB of growth for a leak, and starts the worker again. Loading torch and a few agents is more.

    It has no public setting for this. A test fails if the private one changes.
    """
    process_executor._MAX_MEMORY_LEAK_SIZE = LEAK_BYTES
    logging.getLogger(notices.__name__).setLevel(logging.ERROR)  # the run's own process has already given them
    agent_process.exit_with_parent()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask. In a clone, run: pip install ".[dask]"') from None
    try:
        return Client(address, timeout=CONNECT_WITHIN)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


def _work(folder: Path, run: str, task: Task) -> Any:
    """A worker may outlive a run. It moves to each new run's folder, where agents and boards are, if it has one."""
    if getattr(_worker, "run", None) != run:
        _worker.run = run
        agent_process.close_processes()
        if folder.is_dir():
            os.chdir(folder)
            sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    with one_thread():
        return task()
