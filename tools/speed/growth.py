"""Shows how time and memory grow when each shape of tree grows tenfold. It needs GNU time."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from shapes import SHAPES, write


def cost(ekslint: Path, shape: str, folder: Path) -> tuple[float, float]:
    """Milliseconds, and MiB at the peak."""
    start = time.perf_counter()
    command = ["time", "--quiet", "--format=%M", str(ekslint), "check", "--format=json", "--fail-on=never"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    took = time.perf_counter() - start
    report = json.loads(done.stdout)
    if report["unchecked"] or bool(report["summary"]["errors"]) != (shape == "faults"):
        raise SystemExit(f"{shape} was not judged as meant: {report['summary']} {report['unchecked'][:1]}")
    return took * 1000, int(done.stderr) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ekslint", type=Path)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(f"{'shape':<22}{'size':>6}{'ms':>8}{'MiB':>6}   tenfold: time, memory")
    for shape in options.shapes:
        size = 100 if shape == "fleet" else 1000
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            write(shape, size, Path(small))
            write(shape, size * 10, Path(large))
            rounds = [
                [
                    *cost(options.ekslint.resolve(), shape, Path(small)),
                    *cost(options.ekslint.resolve(), shape, Path(large)),
                ]
                for _ in range(options.rounds)
            ]
        ms, mib, large_ms, large_mib = map(statistics.median, zip(*rounds, strict=True))
        print(f"{shape:<22}{size:>6}{ms:>8.0f}{mib:>6.0f}{large_ms / ms:>16.1f}x{large_mib / mib:>7.1f}x", flush=True)


if __name__ == "__main__":
    main()
