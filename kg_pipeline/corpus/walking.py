"""The files below a local folder. `os.walk` would drop locked folders, broken links and linked folders."""

import errno
import os
import stat
import time
from collections import deque
from collections.abc import Callable, Iterator

from kg_pipeline.corpus.source_file import SourceFile

_SECOND = 10**9


def walk(root: str, wanted: Callable[[str, bool], bool]) -> Iterator[SourceFile]:
    """`wanted` takes a name below the root, and whether it is a folder's. A passing fault raises."""
    # A link leads neither to a folder that is read anyway, nor up and out to all that lies beside the root.
    above = os.path.realpath(root)
    seen = {_identity(above := os.path.dirname(above)) for _ in range(above.count(os.sep))} - {
        _identity(root)
    }
    folders, links = deque([(root, "")]), deque[tuple[str, str]]()
    while folders or links:
        folder, prefix = (folders or links).popleft()
        try:
            if (identity := _identity(folder)) in seen:
                continue
            seen.add(identity)
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except PermissionError:
            if not prefix:
                raise
            yield SourceFile(folder, prefix, 0, problem="folder cannot be opened: permission denied")
            continue
        for entry in entries:
            name = prefix + entry.name
            is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
            if not wanted(name, is_folder):
                continue
            if is_folder:
                (links if entry.is_symlink() else folders).append((entry.path, f"{name}/"))
            else:
                yield describe(entry.path, name)


def describe(path: str, name: str) -> SourceFile:
    try:
        status = os.stat(path)
    except OSError as error:
        if isinstance(error, PermissionError):
            return SourceFile(path, name, 0, problem="cannot be opened: permission denied")
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ELOOP) and os.path.islink(path):
            return SourceFile(path, name, 0, problem="cannot be opened: a broken link")
        raise
    if not stat.S_ISREG(status.st_mode):
        return SourceFile(path, name, 0, problem="cannot be opened: a pipe or device, not a file")
    if not os.access(path, os.R_OK):
        return SourceFile(path, name, 0, problem="cannot be opened: permission denied")
    # The change time moves even when a tool restores the modification time.
    version = f"{status.st_mtime_ns} {status.st_ctime_ns}"
    if not status.st_mtime_ns % _SECOND and abs(time.time_ns() - status.st_mtime_ns) < 2 * _SECOND:
        version += " fresh"  # on a disk that counts whole seconds, the next write may get the same time
    return SourceFile(path, name, status.st_size, version)


def _identity(path: str) -> tuple[int, int | str]:
    status = os.stat(path)
    return status.st_dev, status.st_ino or os.path.realpath(path)
