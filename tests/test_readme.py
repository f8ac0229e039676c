"""The README's examples run, and the docs' links lead somewhere."""

import re
import shlex

from kg_pipeline.cli import main
from tests.graphs import ROOT

README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_the_commands_and_the_python_example_run(tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    for command in re.findall(r"^python -m kg_pipeline (.*)", README, re.MULTILINE):
        assert main(shlex.split(command)) == 0
    assert re.search(r"Marie Curie\W+Warsaw", capsys.readouterr().out)
    exec(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1], {})
    assert "GitHub P749 Microsoft" in capsys.readouterr().out


def test_links_between_pages_resolve():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    target = re.compile(r"\]\(([\w./-]+)[#)]")
    links = [(page, link) for page in pages for link in target.findall(page.read_text("utf-8"))]
    assert len(links) > 12
    assert [link for page, link in links if not (page.parent / link).exists()] == []
