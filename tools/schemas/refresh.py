"""Derives anew each table under rules/data that can be derived, and lists the others with their dates.

python tools/schemas/refresh.py CLONES

CLONES holds a clone with its tags, at OWNER/NAME, of each repository that the tables come from. Without it, the
command only lists those repositories and the other tables.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

import addons
import modules
from clone import DATA

KUBERNETES = "kubernetes/api"
MODULES = sorted({module[0] for module in modules.MODULES})


def derive(clones: Path) -> None:
    commands = [
        ["kubernetes.py", str(clones / KUBERNETES)],
        ["addons.py", str(clones)],
        ["modules.py", *(f"{repository}={clones / repository}" for repository in MODULES)],
    ]
    for script, *arguments in commands:
        subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments], check=True)


def list_others() -> None:
    print("These tables are kept by hand. The head of each says how to refresh it.")
    for table in sorted(path for path in DATA.rglob("*") if path.is_file()):
        head = " ".join(table.read_text().splitlines()[:8])
        if "Do not edit" not in head:
            date = re.search(r"[A-Z][a-z]+ 20\d\d", head)
            print(f"  {table.relative_to(DATA)!s:36} {date[0] if date else 'see its head'}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="?")
    clones = parser.parse_args().clones
    repositories = sorted({KUBERNETES, *MODULES, *(project[0] for project in addons.PROJECTS.values())})
    missing = [name for name in repositories if not clones or not (clones / name).is_dir()]
    if missing:
        print("Clone these from GitHub to derive the tables:", *missing, sep="\n  ")
    else:
        derive(clones)
    list_others()
    sys.exit(1 if clones and missing else 0)


if __name__ == "__main__":
    main()
