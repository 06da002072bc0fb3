"""Compares `ekslint render` with the real `helm template`, for every chart below some folders.

    python3 tools/helm/compare.py target/release/ekslint --work target/charts FOLDER...

Each chart is rendered with its defaults, and with each file of its `ci` folder. It prints each render whose objects
differ, the counts, and the processor time that each program took. A render that Helm refuses is left out.

The charts are copied to the work folder, where Helm's answers are kept for the next run. A dependency is taken from
the chart of its name below the same folders, and is struck out if there is none, so nothing is downloaded. What ekslint
shows as unknown or secret matches any text. It needs PyYAML, and helm on the PATH.
"""

import argparse
import json
import os
import re
import resource
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import yaml

VERSION = "1.34"
WILDCARD = re.compile(r"…|\*{8}")

# PyYAML resolves a lone `=` to a type that it cannot construct, and Kubernetes has no dates.
for tag in ("value", "timestamp"):
    yaml.CSafeLoader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _loader, node: node.value)
# Unlike Kubernetes, it takes `1e-05` for a string.
yaml.CSafeLoader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^-?\d+e[-+]?\d+$"), list("-0123456789"))


@dataclass
class Run:
    status: int
    output: str
    errors: str
    seconds: float


def run(command: list[str], folder: Path) -> Run:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
    return Run(done.returncode, done.stdout, done.stderr, spent() - before)


def charts_below(top: Path) -> list[Path]:
    """Those that are no part of another chart."""
    folders = sorted(file.parent for file in top.rglob("Chart.yaml"))
    return [folder for folder in folders if not any(folder.is_relative_to(other / "charts") for other in folders)]


def description(chart: Path) -> dict[str, Any]:
    return dict(yaml.load((chart / "Chart.yaml").read_bytes(), Loader=yaml.CSafeLoader))


def copy_with_dependencies(chart: Path, to: Path, by_name: dict[str, Path]) -> None:
    shutil.copytree(chart, to, ignore=shutil.ignore_patterns("*.md", "Chart.lock"), ignore_dangling_symlinks=True)
    described = description(chart)
    kept = []
    for dependency in described.get("dependencies") or ():
        inner = to / "charts" / dependency["name"]
        source = by_name.get(dependency["name"])
        if not inner.exists() and source and source != chart:
            copy_with_dependencies(source, inner, by_name)
        if inner.exists():
            kept.append(dependency | {"version": description(inner)["version"]})
    if described.get("dependencies"):
        (to / "Chart.yaml").write_text(yaml.safe_dump(described | {"dependencies": kept}))


def objects(text: str) -> list[Any]:
    found: list[Any] = []
    for document in filter(None, yaml.load_all(text, Loader=yaml.CSafeLoader)):
        found.extend((document.get("items") or ()) if str(document.get("kind")).endswith("List") else [document])
    return found


def difference(ours: Any, theirs: Any, path: str = "") -> str | None:
    if isinstance(ours, str) and WILDCARD.search(ours):
        pattern = ".*".join(re.escape(part.strip()) for part in WILDCARD.split(ours))
        if re.fullmatch(pattern, str(theirs).strip(), re.DOTALL):
            return None
    if isinstance(ours, dict) and isinstance(theirs, dict):
        ours, theirs = ({json.dumps(key).strip('"'): value for key, value in one.items()} for one in (ours, theirs))
        parts = ((ours.get(key, "absent"), theirs.get(key, "absent"), f"{path}.{key}") for key in theirs | ours)
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        parts = ((one, other, f"{path}[{at}]") for at, (one, other) in enumerate(zip(ours, theirs)))
    elif isinstance(ours, str) and isinstance(theirs, str):
        # The line ends after a document's last line depend on its place in Helm's output.
        if ours.rstrip("\n") == theirs.rstrip("\n"):
            return None
        start = max(0, len(os.path.commonprefix([ours, theirs])) - 30)
        return f"{path}: {ours[start:]!r:.100} instead of {theirs[start:]!r:.100}"
    elif isinstance(ours, list) and isinstance(theirs, list):
        return f"{path}: {len(ours)} items instead of {len(theirs)}"
    else:
        return None if ours == theirs else f"{path}: {ours!r:.200} instead of {theirs!r:.200}"
    return next(filter(None, (difference(*part) for part in parts)), None)


def identity(document: Any) -> tuple[str, str]:
    return str(document.get("kind")), str((document.get("metadata") or {}).get("name"))


def compare(ours: list[Any], theirs: list[Any]) -> str | None:
    """Each object of ours must match one of Helm's, in any order."""
    for own in ours:
        candidates = [other for other in theirs if not difference(list(identity(own)), list(identity(other)))]
        same = next((other for other in candidates if not difference(own, other)), None)
        if same is None:
            return "/".join(identity(own)) + (str(difference(own, candidates[0])) if candidates else " is not Helm's")
        theirs.remove(same)
    return "/".join(identity(theirs[0])) + " is missing" if theirs else None


def renders(top: Path, work: Path, by_name: dict[str, Path]) -> Iterator[tuple[Path, Path | None]]:
    for chart in charts_below(top):
        if description(chart).get("type") == "library":
            continue
        copy = work / top.name / "_".join(chart.relative_to(top).parts or (chart.name,)) / "chart"
        if not copy.exists():
            copy_with_dependencies(chart, copy, by_name)
        yield from ((copy, values) for values in (None, *sorted(copy.glob("ci/*.yaml"))))


def helms_answer(helm: str, chart: Path, options: list[str], kept: Path) -> Run:
    if not kept.exists():
        # A schema may name an address, which Helm would fetch.
        flags = ["--include-crds", "--skip-schema-validation", f"--kube-version={VERSION}.0"]
        kept.write_text(json.dumps(asdict(run([helm, "template", "app", ".", *flags, *options], chart))))
    return Run(**json.loads(kept.read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ekslint", type=Path)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--helm", default="helm")
    arguments = parser.parse_args()
    tops = [folder.resolve() for folder in arguments.folders]
    differing = 0
    for top in tops:
        by_name = {description(chart)["name"]: chart for chart in charts_below(top)}
        counts: Counter[str] = Counter()
        ours_took = theirs_took = 0.0
        for chart, values in renders(top, arguments.work.resolve(), by_name):
            options = ["--namespace=shop", *([f"--values={values}"] if values else [])]
            name = values.name if values else "defaults"
            theirs = helms_answer(arguments.helm, chart, options, chart.parent / f"{name}.{Path(arguments.helm).name}")
            if theirs.status:
                counts["refused"] += 1
                continue
            command = [str(arguments.ekslint.resolve()), "render", ".", "--release=app", *options]
            ours = run([*command, f"--kubernetes-version={VERSION}"], chart)
            expected = objects(theirs.output)
            is_failure = ours.status == 1 or (ours.status and expected)
            found = ours.errors[:300].strip() or "fails" if is_failure else compare(objects(ours.output), expected)
            if found:
                print(f"{chart.parent.name} with {name}: {found}", flush=True)
            counts["differing" if found else "same"] += 1
            ours_took, theirs_took = ours_took + ours.seconds, theirs_took + theirs.seconds
        differing += counts["differing"]
        print(
            f"{top.name}: {counts['same']} of {counts['same'] + counts['differing']} the same, and Helm refuses "
            f"{counts['refused']}; Helm {theirs_took:.1f} s, ekslint {ours_took:.1f} s",
            flush=True,
        )
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
