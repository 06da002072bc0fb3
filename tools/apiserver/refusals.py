"""Compares ekslint, and kubeconform, with a real API server over one-field mutations of valid manifests.

Exits 1 if ekslint calls anything an error that the server takes, or catches under 95% of what it refuses.
"""

import argparse
import hashlib
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from mutations import OPERATORS, Mutant, mutants
from samples import valid_samples

from server import Json, documents, running, wait_until

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures" / "apiserver"
# The rules that predict the API server's answer. The others are about what fails later.
RULES = "unknown-field,wrong-type,missing-field,invalid-value,conflicting-fields,duplicate-entry,selector-mismatch"
RULES += ",undeclared-volume,crd-rule-failed,removed-api,unknown-api,syntax"
# A file with no `apiVersion` or no `kind` at all is not taken for a manifest, so each mutant follows a sound object.
FIRST = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: first}\n---\n"


class Quoting(yaml.CSafeDumper):
    """Quotes every string, so that each reader of YAML sees the object that the server got as JSON."""


Quoting.add_representer(str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, '"'))


def ask_server(manifests: list[Json], valid: list[Json], cache: Path | None) -> tuple[str, list[str | None]]:
    """The server's version, and its reason for refusing each manifest."""
    known: dict[str, Json] = json.loads(cache.read_text()) if cache and cache.exists() else {}
    keys = [hashlib.sha256(json.dumps(manifest).encode()).hexdigest() for manifest in manifests]
    if not known.keys() >= set(keys):
        with running() as server:
            known["version"] = server.version()
            for definition in documents(FIXTURES / "crds"):
                server.create(definition)
            wait_until(lambda: all(map(server.collection, valid)), "the CRDs are served")
            if refusals := [refusal for manifest in valid if (refusal := server.refusal(manifest))]:
                sys.exit("\n".join(["the server refuses a manifest that should be valid:", *refusals]))
            known |= {key: server.refusal(each) for key, each in zip(keys, manifests, strict=True) if key not in known}
        if cache:
            cache.write_text(json.dumps(known))
    return known["version"], [known[key] for key in keys]


def ask_ekslint(binary: Path, folder: Path, version: str) -> dict[int, str]:
    """The first error in each file, by its number."""
    shutil.copytree(FIXTURES / "crds", folder / "crds")
    (folder / ".ekslint.yaml").write_text(f'root: true\nkubernetes-version: "{version}"\nschemas: [crds]\n')
    command = [str(binary.resolve()), "check", "--format", "json", "--fail-on", "never", "--select", RULES, "mutants"]
    findings = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout)["findings"]
    return {int(Path(each["file"]).stem): each["message"] for each in reversed(findings) if each["severity"] == "error"}


def closed(schema: Json) -> Json:
    """A CRD's schema as kubeconform's own converter leaves it: no unknown fields."""
    if isinstance(schema, dict):
        strict = {"additionalProperties": False} if "properties" in schema else {}
        return strict | {key: closed(value) for key, value in schema.items()}
    return schema


def ask_kubeconform(schemas: Path, folder: Path) -> dict[int, str]:
    """The same for `kubeconform -strict`. A kind with no schema counts as an error, but for CRDs: none is published."""
    for definition in documents(FIXTURES / "crds"):
        for version in definition["spec"]["versions"]:
            schema = closed(version["schema"]["openAPIV3Schema"]) | {"additionalProperties": True}
            name = f"{definition['spec']['names']['kind'].lower()}-{version['name']}.json"
            (folder / name).write_text(json.dumps(schema))
    command = ["kubeconform", "-strict", "-output", "json", "-skip", "CustomResourceDefinition"]
    command += ["-schema-location", str(schemas.resolve() / "{{.ResourceKind}}{{.KindSuffix}}.json")]
    command += ["-schema-location", "{{.ResourceKind}}-{{.ResourceAPIVersion}}.json", "mutants"]
    resources = json.loads(subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False).stdout)["resources"]
    return {int(Path(each["filename"]).stem): each["msg"] for each in resources}


def print_table(changed: list[Mutant], refused: set[int], errors: dict[str, dict[int, str]]) -> None:
    header = ["mutation", "count", "refused"]
    header += [f"{tool} {column}" for tool in errors for column in ("catches", "false errors")]
    print("|", " | ".join(header), "|\n|" + " --- |" * len(header))
    for operator in [*OPERATORS, "all"]:
        numbers = {number for number, mutant in enumerate(changed) if operator in (mutant.operator, "all")}
        row = [operator, str(len(numbers)), str(len(numbers & refused))]
        for found in errors.values():
            caught = len(numbers & refused & found.keys())
            row += [f"{caught} ({caught / max(len(numbers & refused), 1):.1%})"]
            row += [str(len((numbers - refused) & found.keys()))]
        print("|", " | ".join(row), "|")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ekslint", type=Path, help="the binary")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--kubeconform-schemas", type=Path, help="also run kubeconform, with this folder of schemas")
    parser.add_argument("--manifests", type=Path, help="mutate the manifests below this folder, not the fixtures")
    parser.add_argument("--cache", type=Path, help="keep the server's verdicts in this file")
    parser.add_argument("--missed", action="store_true", help="list what the server refuses and ekslint does not")
    options = parser.parse_args()

    valid = valid_samples(options.manifests, options.seed) if options.manifests else documents(FIXTURES / "valid")
    changed = list(itertools.islice(mutants(valid, options.seed), options.count))
    version, refusals = ask_server([mutant.manifest for mutant in changed], valid, options.cache)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "mutants").mkdir()
        for number, mutant in enumerate(changed):
            (folder / "mutants" / f"{number}.yaml").write_text(FIRST + yaml.dump(mutant.manifest, Dumper=Quoting))
        errors = {"ekslint": ask_ekslint(options.ekslint, folder, version)}
        if options.kubeconform_schemas:
            errors["kubeconform"] = ask_kubeconform(options.kubeconform_schemas, folder)

    refused, found = {number for number, refusal in enumerate(refusals) if refusal}, errors["ekslint"]
    for number in sorted(found.keys() - refused):
        print(f"false error: {changed[number].where} ({changed[number].operator}): {found[number]}")
    for number in sorted(refused - found.keys()) if options.missed else []:
        print(f"missed: {changed[number].where} ({changed[number].operator}): {refusals[number]!r}")
    kinds = {manifest["kind"] for manifest in valid}
    print(f"Kubernetes {version}, seed {options.seed}, {len(valid)} manifests of {len(kinds)} kinds\n")
    print_table(changed, refused, errors)
    return int(bool(found.keys() - refused) or len(refused & found.keys()) < 0.95 * len(refused))


if __name__ == "__main__":
    sys.exit(main())
