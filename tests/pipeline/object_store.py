"""An object store in memory, as Beam's file system for `store://` paths."""

import io
import time
from fnmatch import fnmatchcase

from apache_beam.io.filesystem import FileMetadata
from apache_beam.io.localfilesystem import LocalFileSystem

OBJECTS = {}  # path: (content, time of writing)


class _Upload(io.BytesIO):
    def __init__(self, path):
        super().__init__()
        self._path = path

    def __exit__(self, *_):
        OBJECTS[self._path] = self.getvalue(), time.time()


class ObjectStore(LocalFileSystem):
    @classmethod
    def scheme(cls):
        return "store"

    def _list(self, prefix):
        return [
            FileMetadata(p, len(content), at) for p, (content, at) in OBJECTS.items() if p.startswith(prefix)
        ]

    def create(self, path, *_, **__):
        return _Upload(path)

    def open(self, path, *_, **__):
        if path not in OBJECTS:
            raise FileNotFoundError(path)
        return io.BytesIO(OBJECTS[path][0])

    def exists(self, path):
        return path in OBJECTS

    def delete(self, paths):
        for pattern in paths:
            for path in [p for p in OBJECTS if fnmatchcase(p, pattern + "*" * pattern.endswith("/"))]:
                del OBJECTS[path]
