import os
import subprocess
import sys

from tests.graphs import ROOT, write_corpus

SCRIPT = """
import sys
import loky
from kg_pipeline.corpus.listing import list_corpus
from kg_pipeline.corpus.processes import read_batches
from kg_pipeline.corpus.readings import Batch
from kg_pipeline.corpus.source_file import Fields, Piece

print("started")
loky.cpu_count = lambda: 2
files = list_corpus(sys.argv[1]).files
batches = [Batch(n, f"{sys.argv[2]}/files/{n}.json", [Piece(f)], ["x"], []) for n, f in enumerate(files)]
for reading in read_batches(batches, sys.argv[2], Fields()):
    print(reading.shards[0].texts()[0])
print("apache_beam" in sys.modules)
"""


def test_parser_processes_need_no_main_guard_and_no_beam(tmp_path):
    write_corpus(tmp_path, {"script.py": SCRIPT} | {f"in/{n}.txt": f"Text{n}" for n in range(4)})
    command = [sys.executable, tmp_path / "script.py", tmp_path / "in", tmp_path / "kept"]
    environment = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'model'}"}
    result = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert (result.stdout.split(), result.stderr) == (
        ["started", "Text0", "Text1", "Text2", "Text3", "False"],
        "",
    )
