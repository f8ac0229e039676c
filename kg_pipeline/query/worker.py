"""A query runs in a process of its own: pyoxigraph has no time limit, and kglite's misses long expressions.

The request goes in on standard input and the reply comes out on standard output, both as JSON.
"""

import faulthandler
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kg_model.errors import KgError, first_line
from kg_pipeline.query.answer import Answer, jsonable, out_of_time


class DamagedStoreError(KgError):
    pass


def ask_worker(module: str, path: Path, timeout: float, **question: object) -> Answer:
    request = json.dumps({"path": str(path), "timeout": timeout, "question": question})
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    command = [sys.executable, "-P", "-m", module]
    worker = subprocess.run(command, input=request.encode(), capture_output=True, env=environment)
    if b"Timeout (" in worker.stderr:
        raise out_of_time(timeout)
    if worker.returncode:
        cause = worker.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "out of memory?"
        raise KgError(f"the query engine stopped with status {worker.returncode}: {cause}")
    reply = json.loads(worker.stdout)
    if "error" in reply:
        raise (DamagedStoreError if reply["damaged"] else KgError)(reply["error"])
    return Answer(reply["columns"], reply["rows"], tuple(reply["warnings"]))


def serve(open_store: Callable[[str], object], answer: Callable[..., Answer]) -> None:
    """The worker's side."""
    request = json.load(sys.stdin)
    reply: dict[str, Any]
    try:
        store = open_store(request["path"])
        # This watchdog needs neither the interpreter's lock nor a living parent.
        faulthandler.dump_traceback_later(request["timeout"], exit=True)
        result = answer(store, **request["question"])
        faulthandler.cancel_dump_traceback_later()
        reply = jsonable(result._asdict())
    except KgError as error:
        reply = {"error": first_line(error), "damaged": isinstance(error, DamagedStoreError)}
    sys.stdout.write(json.dumps(reply))
