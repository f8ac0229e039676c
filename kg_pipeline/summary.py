"""What the main job prints when it is done."""

import shlex
from collections.abc import Iterator

from kg_pipeline import storage
from kg_pipeline.manifest import Manifest

_EXAMPLE_QUERY = "MATCH (s:Entity)-[r]->(o:Entity) RETURN s.name, type(r), o.name, r.confidence ORDER BY r.confidence DESC LIMIT 10"
_PROBLEMS_NAMED = 5


def summarize(manifest: Manifest, output: str) -> str:
    counts = manifest.counts
    lines = [
        f"{counts['facts']:,} facts about {counts['entities']:,} entities, from {counts['sentences']:,} sentences "
        f"in {counts['documents'] - counts['unread_documents']:,} documents ({manifest.timings['seconds']:.1f} s)."
    ]
    if counts["unread_documents"]:
        lines.append(f"{counts['unread_documents']:,} could not be read; the documents table lists them all:")
        lines += [line for line, _ in zip(_problems(manifest, output), range(_PROBLEMS_NAMED), strict=False)]
    graph = "" if output == "kg-output" else f" --graph {shlex.quote(output)}"
    lines += [f"Written to {output}. Try:", f'  python -m kg_pipeline query{graph} "{_EXAMPLE_QUERY}"']
    return "\n".join(lines)


def _problems(manifest: Manifest, output: str) -> Iterator[str]:
    for path in sorted(
        f.path for f in storage.list_files(storage.join(output, manifest.run, "parquet", "documents"))
    ):
        for row in storage.read_parquet(path, ["doc_id", "problem"]).drop_null().to_pylist():
            yield f"  {row['doc_id']!r}: {row['problem']}"
