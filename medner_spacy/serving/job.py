"""A process for one uploaded file.

In a thread, reading a workbook would slow every other request, and could not be stopped.
"""

import multiprocessing
import os
import pickle
import shutil
import signal
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from threading import RLock, Thread
from typing import Any, Self

from tqdm import tqdm

from .failures import log_failure, without_message

# One line of the answer, such as {"stage": "tagging", "done": 10, "total": 200}.
Event = dict[str, Any]
Report = Callable[[Event], None]
# A fork would copy the locks of the server's threads.
_context = multiprocessing.get_context("spawn")


class Job:
    """Runs `work` while it is entered. `work` must pickle, and `folder` takes its scratch files."""

    def __init__(self, work: Callable[[Report], None], folder: Path) -> None:
        self._events, self._childs_end = _context.Pipe(duplex=False)
        # Unpickling imports spaCy, which should wait until the process is detached.
        arguments = pickle.dumps(work), folder, self._childs_end
        self._process = _context.Process(target=_run, args=arguments, daemon=True)

    def __enter__(self) -> Self:
        with self._childs_end:
            self._process.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.join()
        self._events.close()

    def next_event(self, seconds: float) -> Event | None:
        """An empty one if there is no news in that time, and None after the last."""
        try:
            event = self._events.recv() if self._events.poll(seconds) else {}
        except (EOFError, OSError):
            return None
        if "failure" in event:
            log_failure(event["failure"])
            return None
        return event


def _run(work: bytes, folder: Path, events: Connection) -> None:
    _detach(folder)
    watcher = Thread(target=_tidy_if_orphaned, args=(folder,))
    watcher.start()
    with suppress(OSError), events:
        try:
            pickle.loads(work)(events.send)
        except Exception as error:  # Any component may fail, and may quote the text.
            events.send({"failure": without_message(error)})
    watcher.join()  # until the server, which has the last event, ends this process


def _detach(folder: Path) -> None:
    """Print nothing, write nowhere else, give way to the server, and leave stopping to it."""
    with Path(os.devnull).open("w") as nowhere:
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)
    tempfile.tempdir = str(folder)
    tqdm.set_lock(RLock())  # Its own is a semaphore, which a killed process would leak.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        os.nice(5)


def _tidy_if_orphaned(folder: Path) -> None:
    if server := multiprocessing.parent_process():
        server.join()
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
