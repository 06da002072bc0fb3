"""Reading a git clone at any tag, and writing a table."""

import subprocess
import textwrap
from collections.abc import Iterable
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "rules" / "data"


def git(clone: Path, *args: str) -> str:
    return subprocess.run(["git", "-C", str(clone), *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def paths(clone: Path, tag: str) -> list[str]:
    return git(clone, "ls-tree", "-r", "--name-only", tag).splitlines()


def write_table(name: str, header: str, definitions: Iterable[str]) -> None:
    """A long definition goes on over indented lines, but for a pattern, whose blanks are its own."""
    wrapper = textwrap.TextWrapper(160, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False)
    lines = [f"# {line}" for line in header.splitlines()]
    lines += [each if each.split()[1:2] in (["="], ["=~"]) else wrapper.fill(each) for each in definitions]
    (DATA / name).write_text("\n".join(lines) + "\n")
