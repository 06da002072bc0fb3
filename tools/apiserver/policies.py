"""Compares ekslint's verdicts under admission policies with a real API server's, over the mutants that the server takes.

Exits 1 if they differ for any object and policy. What ekslint lists as unchecked is counted, and is no verdict.
"""

import argparse
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from mutations import mutants
from refusals import FIXTURES, Quoting

from server import Json, documents, running, wait_until

# An object's number and a policy's name.
Verdicts = set[tuple[int, str]]


def ask_server(valid: list[Json], manifests: list[Json]) -> tuple[str, dict[int, Json], Verdicts]:
    """The server's version, the manifests that it takes, and the policies that each breaks."""
    with running() as server:
        for each in documents(FIXTURES / "crds") + documents(FIXTURES / "policies"):
            server.create(each)

        def broken(manifest: Json) -> set[str] | None:
            if server.refusal(manifest):
                return None
            return set(re.findall(r"ValidatingAdmissionPolicy '(.*?)'", "\n".join(server.warnings)))

        # Policies come into force together, and this one is the last that was created.
        backup = next(manifest for manifest in valid if manifest["kind"] == "Backup")
        too_short = backup | {"spec": backup["spec"] | {"timeout": "1m"}}
        wait_until(lambda: "full-backups" in (broken(too_short) or ()), "the policies are in force")
        answers = {number: names for number, each in enumerate(manifests) if (names := broken(each)) is not None}
        verdicts = {(number, name) for number, names in answers.items() for name in names}
        return server.version(), {number: manifests[number] for number in answers}, verdicts


def ask_ekslint(binary: Path, taken: dict[int, Json], version: str) -> tuple[Verdicts, Verdicts]:
    """What it finds broken, and what it leaves unchecked."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("crds", "policies"):
            shutil.copytree(FIXTURES / part, folder / part)
        settings = {"root": True, "kubernetes-version": version, "schemas": ["crds"], "policies": ["policies"]}
        (folder / ".ekslint.yaml").write_text(json.dumps(settings))
        (folder / "mutants").mkdir()
        for number, manifest in taken.items():
            (folder / "mutants" / f"{number}.yaml").write_text(yaml.dump(manifest, Dumper=Quoting))
        command = [str(binary.resolve()), "check", "--format", "json", "--fail-on", "never", "mutants"]
        report = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout)

    def verdicts(entries: list[Json], key: str) -> Verdicts:
        named = ((each, re.match(r"policy/(\S+)", each[key])) for each in entries)
        return {(int(Path(each["file"]).stem), found[1]) for each, found in named if found}

    return verdicts(report["findings"], "rule"), verdicts(report["unchecked"], "reason")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ekslint", type=Path, help="the binary")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=5000)
    options = parser.parse_args()

    # A policy among the objects would be in force offline, and only a dry run on the server.
    valid = [each for each in documents(FIXTURES / "valid") if not each["kind"].startswith("ValidatingAdmissionPolicy")]
    changed = [mutant.manifest for mutant in itertools.islice(mutants(valid, options.seed), options.count)]
    version, taken, by_server = ask_server(valid, valid + changed)
    found, unchecked = ask_ekslint(options.ekslint, taken, version)
    differing = (found - by_server) | (by_server - found - unchecked)
    for number, name in sorted(differing):
        print(f"only {'ekslint' if (number, name) in found else 'the server'} finds {name} broken by {taken[number]}")
    policies = sum(each["kind"] == "ValidatingAdmissionPolicy" for each in documents(FIXTURES / "policies"))
    print(f"Kubernetes {version}, seed {options.seed}: {len(taken)} objects under {policies} policies")
    print(f"breaches: {len(by_server)} on the server, {len(found)} offline, {len(found & by_server)} in both")
    print(f"unchecked: {len(unchecked - found)}; verdicts that differ: {len(differing)}")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
