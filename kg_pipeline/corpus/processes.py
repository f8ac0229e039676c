"""Parsing on every core of this machine.

Beam's own worker processes listen on all interfaces, and those of `multiprocessing` run the user's script
again. loky's do neither: they talk through pipes.
"""

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from functools import partial

import loky

from kg_model.errors import KgError
from kg_pipeline.corpus.readings import Batch, Reading, read_batch
from kg_pipeline.corpus.source_file import Fields

_WORTH_PROCESSES = 3  # batches


def read_batches(batches: Sequence[Batch], kept: str, fields: Fields) -> Iterator[Reading]:
    """In order."""
    read = partial(read_batch, kept=kept, fields=fields)
    n_processes = min(loky.cpu_count(), len(batches))
    if n_processes < 2 or len(batches) < _WORTH_PROCESSES:
        yield from map(read, batches)
        return
    pool = loky.ProcessPoolExecutor(n_processes, initializer=_follow, initargs=(os.getpid(),))
    n_done = 0
    try:
        for future in [pool.submit(read, batch) for batch in batches]:
            yield future.result()
            n_done += 1
    except BrokenExecutor as error:
        raise KgError(
            f"a parser process died, at or after {batches[n_done].pieces[0].file.path}; "
            "it may have run out of memory"
        ) from error
    finally:
        pool.shutdown(kill_workers=n_done < len(batches))


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
