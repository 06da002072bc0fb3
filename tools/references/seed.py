"""Plants one-letter slips in the references of a checkout, in a copy, and counts those that ekslint finds.

It picks the references by itself, with no help from ekslint: any whose name some manifest of the checkout makes.
"""

import argparse
import json
import random
import shutil
import string
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

# The last two keys on the way to a name, and the kind that it names if no `kind` stands beside it.
REFERENCES = {
    ("secretKeyRef", "name"): "Secret",
    ("secretKeyRef", "key"): "key",
    ("secretRef", "name"): "Secret",
    ("secret", "secretName"): "Secret",
    ("tls", "secretName"): "Secret",
    ("configMapKeyRef", "name"): "ConfigMap",
    ("configMapKeyRef", "key"): "key",
    ("configMapRef", "name"): "ConfigMap",
    ("configMap", "name"): "ConfigMap",
    ("persistentVolumeClaim", "claimName"): "PersistentVolumeClaim",
    ("spec", "serviceAccountName"): "ServiceAccount",
    ("spec", "storageClassName"): "StorageClass",
    ("spec", "project"): "AppProject",
    ("service", "name"): "Service",
    ("backendRefs", "name"): "Service",
    ("parentRefs", "name"): "Gateway",
    ("secretStoreRef", "name"): "SecretStore",
    ("issuerRef", "name"): "Issuer",
    ("dependsOn", "name"): "Kustomization",
    **{
        (key, "name"): ""
        for key in ("sourceRef", "chartRef", "valuesFrom", "roleRef", "subjects", "scaleTargetRef", "nodeClassRef")
    },
}


@dataclass(frozen=True)
class Name:
    file: Path
    line: int
    column: int
    keys: tuple[str, ...]
    kind: str
    text: str


def scalars(node: yaml.Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], yaml.Node, dict[str, str]]]:
    """Each scalar of a map, with the keys that lead to it and the scalars beside it."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from scalars(item, keys)
    elif isinstance(node, yaml.MappingNode):
        beside = {str(key.value): value.value for key, value in node.value if isinstance(value, yaml.ScalarNode)}
        for key, value in node.value:
            if isinstance(value, yaml.ScalarNode):
                yield (*keys, str(key.value)), value, beside
            else:
                yield from scalars(value, (*keys, str(key.value)))


def products(kind: str, keys: tuple[str, ...], text: str) -> Iterator[tuple[str, str]]:
    if keys == ("metadata", "name"):
        yield ("Secret" if kind in ("SealedSecret", "ExternalSecret") else kind), text
    elif keys in (("spec", "target", "name"), ("spec", "secretName"), ("secretGenerator", "name")):
        yield "Secret", text
    elif keys == ("configMapGenerator", "name"):
        yield "ConfigMap", text
    elif keys[-1] == "secretKey":
        yield "key", text
    elif keys[-2:-1] in (("data",), ("stringData",), ("encryptedData",)):
        yield "key", keys[-1]


def resolving(tree: Path) -> list[Name]:
    made: set[tuple[str, str]] = set()
    names: list[Name] = []
    for file in sorted(tree.rglob("*.yaml")):
        try:
            text = file.read_text()
            documents = [document for document in yaml.compose_all(text, yaml.CSafeLoader) if document]
        except (OSError, ValueError, yaml.YAMLError):
            continue
        lines = text.split("\n")
        for document in documents:
            found = list(scalars(document, ()))
            kind = next((str(node.value) for keys, node, _ in found if keys == ("kind",)), "")
            for keys, node, beside in found:
                made.update(products(kind, keys, node.value))
                line, column = node.start_mark.line, node.start_mark.column
                # A name that is quoted, or shared through an anchor, does not start at its node.
                is_plain = lines[line][column:].startswith(node.value)
                if kind and keys[-2:] in REFERENCES and is_plain and beside.get("optional") != "true":
                    target = beside.get("kind", REFERENCES[keys[-2], keys[-1]])
                    names.append(Name(file, line, column, keys, target, node.value))
    return [name for name in names if (name.kind, name.text) in made and "$" not in name.text]


def slip(text: str, chance: random.Random) -> str:
    """Drops, adds or replaces a letter, or swaps two."""
    while True:
        at = chance.choice([at for at, letter in enumerate(text) if letter.isalpha()])
        start, own, end = text[:at], text[at], text[at + 1 :]
        other = chance.choice(string.ascii_lowercase if own.islower() else string.ascii_uppercase)
        slipped = start + chance.choice([end, other + own + end, other + end, end[:1] + own + end[1:]])
        if slipped != text and slipped[:1].isalnum() and slipped[-1].isalnum():
            return slipped


def warned_lines(ekslint: Path, tree: Path) -> set[tuple[Path, int]]:
    command = [str(ekslint), "check", "--format=json", "--fail-on=never"]
    findings = json.loads(subprocess.run(command, cwd=tree, capture_output=True, check=True).stdout)["findings"]
    return {(tree / finding["file"], finding["line"]) for finding in findings if finding["severity"] != "info"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ekslint", type=Path)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--slips", type=int, default=50)
    parser.add_argument("--at-once", type=int, default=10, help="how many are planted for each run")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        tree = shutil.copytree(options.checkout, Path(scratch) / "tree", symlinks=True)
        before = warned_lines(options.ekslint.resolve(), tree)
        names = [name for name in resolving(tree) if (name.file, name.line + 1) not in before]
        names = chance.sample(names, min(options.slips, len(names)))
        found = 0
        for first in range(0, len(names), options.at_once):
            planted = {name: slip(name.text, chance) for name in names[first : first + options.at_once]}
            saved = {name.file: name.file.read_text() for name in planted}
            for name, slipped in planted.items():
                lines = name.file.read_text().split("\n")
                line = lines[name.line]
                lines[name.line] = line[: name.column] + line[name.column :].replace(name.text, slipped, 1)
                name.file.write_text("\n".join(lines))
            after = warned_lines(options.ekslint.resolve(), tree)
            for name, slipped in planted.items():
                if (name.file, name.line + 1) in after:
                    found += 1
                else:
                    place = f"{name.file.relative_to(tree)}:{name.line + 1}"
                    print(f"missed {place} {'.'.join(name.keys[-3:])}: {slipped} for {name.text}")
            for file, text in saved.items():
                file.write_text(text)
        print(f"{found} of {len(names)} found")


if __name__ == "__main__":
    main()
