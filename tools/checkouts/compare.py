"""Lints each checkout in a folder, and prints the errors and warnings that came or went since the last run.

    python tools/checkouts/compare.py --bin target/release/ekslint CHECKOUTS

The exit status is 1 if anything changed, and 2 if a checkout could not be linted.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import asdict, dataclass
from pathlib import Path


@dataclass(frozen=True, order=True)
class Finding:
    rule: str
    severity: str
    file: str
    line: int
    message: str
    fingerprint: str

    def identity(self) -> tuple[str, str]:
        """A finding that only moved is the same one; one that became graver is not."""
        return self.fingerprint, self.severity

    def __str__(self) -> str:
        return f"{self.severity}[{self.rule}] {self.file}:{self.line}: {self.message}"


def lint(binary: Path, checkout: Path) -> tuple[int, list[Finding]]:
    """The number of files read, and the errors and warnings."""
    command = [str(binary), "check", "--format", "json", "--fail-on", "never"]
    report = json.loads(subprocess.run(command, cwd=checkout, stdout=subprocess.PIPE, check=True).stdout)
    findings = [
        Finding(each["rule"], each["severity"], each["file"], each["line"], each["message"], each["fingerprint"])
        for each in report["findings"]
        if each["severity"] != "info"
    ]
    return report["summary"]["files"], sorted(findings)


def missing_from(others: list[Finding], findings: list[Finding]) -> list[Finding]:
    known = {each.identity() for each in others}
    return [each for each in findings if each.identity() not in known]


def compare(binary: Path, checkout: Path, record: Path) -> bool:
    """Prints the changes, records this run, and says whether there were any."""
    before = [Finding(**each) for each in json.loads(record.read_text())] if record.exists() else []
    files, now = lint(binary, checkout)
    errors = sum(each.severity == "error" for each in now)
    print(f"{checkout.name}: {files} files, {errors} errors, {len(now) - errors} warnings")
    changes = [f"  - {each}" for each in missing_from(now, before)]
    changes += [f"  + {each}" for each in missing_from(before, now)]
    for change in changes:
        print(change)
    record.write_text(json.dumps([asdict(each) for each in now], indent=1))
    return bool(changes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", type=Path, help="a folder with one repository in each subfolder")
    parser.add_argument("--bin", type=Path, default=Path("target/release/ekslint"))
    parser.add_argument("--records", type=Path, default=Path("target/checkouts"), help="where the last run is kept")
    arguments = parser.parse_args()
    if not arguments.bin.is_file():
        parser.error(f"{arguments.bin} does not exist: build it, or name another with --bin")
    if not arguments.checkouts.is_dir():
        parser.error(f"{arguments.checkouts} is not a folder")

    arguments.records.mkdir(parents=True, exist_ok=True)
    status = 0
    for checkout in sorted(each for each in arguments.checkouts.iterdir() if each.is_dir()):
        try:
            changed = compare(arguments.bin.resolve(), checkout, arguments.records / f"{checkout.name}.json")
            status = max(status, int(changed))
        except subprocess.CalledProcessError as failure:
            print(f"{checkout.name}: ekslint exited with {failure.returncode}", file=sys.stderr)
            status = 2
    return status


if __name__ == "__main__":
    sys.exit(main())
