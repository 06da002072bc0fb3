"""Damages the templates of real charts, and checks that ekslint and Helm agree on whether each still parses.

    python3 tools/helm/mutations.py target/release/ekslint FOLDER... [--count 500] [--seed 1]

It prints each mutation that they judge differently, and the counts. It needs helm on the PATH.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ACTION = re.compile(r"\{\{.*?\}\}", re.DOTALL)
PIECES = [*"{}()|.,$-+\"'`\\ \n:=#*/1e_", "{{", "}}", "{{-", "-}}", ":=", "/*", "*/", "$x", "0x", " nil", " true"]
PIECES += [f"{{{{ {words} }}}}" for words in ("end", "else", "else if 1", "break", "if 1", 'define "a"', "with 1")]


def mutate(text: str, chance: random.Random) -> tuple[str, str]:
    """The text with one action changed, and a description of the change."""
    action = chance.choice(list(ACTION.finditer(text)))
    old = action.group()
    at = chance.randrange(len(old) + 1)
    inserted = old[:at] + chance.choice(PIECES)
    new = chance.choice([inserted + old[at:], inserted + old[at + 1 :], old[:at] + old[at + 1 :], "", old + old])
    return text[: action.start()] + new + text[action.end() :], f"{old!r:.100} to {new!r:.100}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ekslint", type=Path)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    files = sorted(file for folder in options.folders for file in folder.glob("**/templates/*") if file.is_file())
    texts = [text for file in files if ACTION.search(text := file.read_text(errors="replace"))]
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        changes = {}
        for number in range(options.count):
            chart = Path(scratch, str(number))
            (chart / "templates").mkdir(parents=True)
            (chart / "Chart.yaml").write_text("apiVersion: v2\nname: a\nversion: 1.0.0\n")
            text, changes[chart.name] = mutate(chance.choice(texts), chance)
            # Helm parses a file with such a name, and does not run it.
            (chart / "templates/_a.tpl").write_text(text)
        command = [str(options.ekslint.resolve()), "check", "--format=json", "--select=syntax"]
        report = json.loads(subprocess.run(command, cwd=scratch, capture_output=True, check=False).stdout)
        refused = {finding["file"].split("/")[0] for finding in report["findings"]}
        differing = 0
        for name, change in changes.items():
            helm = subprocess.run(["helm", "template", name], cwd=scratch, capture_output=True, text=True, check=False)
            if bool(helm.returncode) != (name in refused):
                differing += 1
                print(f"{change}: Helm says {helm.stderr.strip() or 'nothing'}")
    print(f"{options.count - differing} of {options.count} get Helm's verdict; ekslint refuses {len(refused)}")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
