"""Compares `ekslint render` with the real `kustomize build`, for every kustomization below some folders.

    python3 tools/kustomize/compare.py target/release/ekslint FOLDER...

It prints each kustomization whose objects or order differ, the counts, and the time that each program took.
One that kustomize cannot build offline is left out. It needs PyYAML, and kustomize on the PATH.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import yaml

# PyYAML resolves a lone `=` to a type that it cannot construct.
yaml.CSafeLoader.add_constructor("tag:yaml.org,2002:value", lambda _loader, _node: "=")


def objects(text: bytes) -> list[Any]:
    found = [document for document in yaml.load_all(text, Loader=yaml.CSafeLoader) if document]
    for document in found:
        for key in ("data", "stringData") if document.get("kind") == "Secret" else ():
            document[key] = sorted(document.get(key) or ())
    return found


def difference(ours: Any, theirs: Any, path: str = "") -> str | None:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        parts = ((ours.get(key, "absent"), theirs.get(key, "absent"), f"{path}.{key}") for key in theirs | ours)
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        parts = ((one, other, f"{path}[{at}]") for at, (one, other) in enumerate(zip(ours, theirs)))
    else:
        return None if ours == theirs else f"{path}: {ours!r:.100} instead of {theirs!r:.100}"
    return next(filter(None, (difference(*part) for part in parts)), None)


def is_remote(folder: Path, seen: set[Path]) -> bool:
    """Whether it or a base of it names a URL. kustomize is never started on such a one."""
    file = next(folder.glob("kustomization.y*ml"), None)
    if file is None or folder in seen:
        return False
    seen.add(folder)
    try:
        spec = next(yaml.load_all(file.read_bytes(), Loader=yaml.CSafeLoader), None) or {}
    except yaml.YAMLError:
        return True
    keys = (
        "resources",
        "bases",
        "components",
        "patches",
        "patchesStrategicMerge",
        "transformers",
        "generators",
        "crds",
    )
    names = [item.get("path", "") if isinstance(item, dict) else item for key in keys for item in spec.get(key) or ()]
    paths = [folder / str(name) for name in names if name and "\n" not in str(name)]
    return any(not path.exists() or is_remote(path.resolve(), seen) for path in paths)


def timed(command: list[str]) -> tuple[subprocess.CompletedProcess[bytes], float]:
    start = time.perf_counter()
    return subprocess.run(command, capture_output=True, check=False), time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ekslint", type=Path)
    parser.add_argument("folders", nargs="+", type=Path)
    options = parser.parse_args()
    ekslint = str(options.ekslint.resolve())
    differing = 0
    for top in [folder.resolve() for folder in options.folders]:
        os.chdir(top)
        built, ours_took, theirs_took = [], 0.0, 0.0
        for folder in sorted({file.parent for file in top.rglob("kustomization.y*ml")}):
            if is_remote(folder, set()):
                continue
            theirs, took = timed(["kustomize", "build", "--load-restrictor=LoadRestrictionsNone", str(folder)])
            if theirs.returncode:
                continue
            ours, own_time = timed([ekslint, "render", str(folder)])
            found = difference(objects(ours.stdout), objects(theirs.stdout))
            if found or ours.returncode:
                print(f"{folder.relative_to(top)}: {found or ours.stderr.decode()[:300]}")
            built.append((folder, not (found or ours.returncode)))
            ours_took, theirs_took = ours_took + own_time, theirs_took + took
        same = sum(is_same for _, is_same in built)
        differing += len(built) - same
        together = timed([ekslint, "render", *(str(folder) for folder, _ in built)])[1]
        print(
            f"{top.name}: {same} of {len(built)} the same; kustomize {theirs_took:.2f} s, "
            f"ekslint {ours_took:.2f} s one by one and {together:.2f} s in one call"
        )
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
