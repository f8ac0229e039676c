"""The zip archive that a DOCX, PPTX or XLSX file is."""

import io
import zipfile

from kg_pipeline.corpus import limits
from kg_pipeline.corpus.source_file import Source, Unreadable

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def office_archive(source: Source) -> io.BytesIO:
    content = source.content()
    if content.startswith(_COMPOUND_FILE):
        is_encrypted = "EncryptedPackage".encode("utf-16-le") in content
        raise Unreadable("encrypted: it needs a password" if is_encrypted else "unsupported: Office 97-2003")
    archive = io.BytesIO(content)
    # zipfile never returns more than the size that a member declares.
    if sum(member.file_size for member in zipfile.ZipFile(archive).infolist()) > limits.MAX_FILE_BYTES:
        raise Unreadable(f"too large: over {limits.MAX_FILE_BYTES / 1e6:g} MB once decompressed")
    return archive
