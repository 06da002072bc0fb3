"""Other people's manifests, to mutate in place of the fixtures."""

import collections
import json
import random
from collections.abc import Iterator
from pathlib import Path

import yaml

from server import Json, running

MOST_OF_A_KIND = 25
LONGEST = 6000


def objects(folder: Path) -> Iterator[Json]:
    """Each without its namespace, which the server lacks, and none with a placeholder."""
    for file in sorted(folder.rglob("*.yaml")):
        try:
            texts = [json.dumps(document) for document in yaml.load_all(file.read_bytes(), yaml.CSafeLoader)]
        except (OSError, TypeError, ValueError, yaml.YAMLError):
            continue
        for text in texts:
            document = json.loads(text)
            is_plain = len(text) < LONGEST and not any(mark in text for mark in ("$", "{{", "<"))
            if is_plain and isinstance(document, dict) and isinstance(document.get("metadata"), dict):
                document["metadata"].pop("namespace", None)
                yield document


def valid_samples(folder: Path, seed: int) -> list[Json]:
    """A few of each kind, of those that the server takes."""
    found = list(objects(folder))
    random.Random(seed).shuffle(found)
    kinds: dict[str, list[Json]] = collections.defaultdict(list)
    with running() as server:
        for manifest in found:
            taken = kinds[str(manifest.get("kind"))]
            if len(taken) < MOST_OF_A_KIND and not server.refusal(manifest):
                taken.append(manifest)
    return [manifest for taken in kinds.values() for manifest in taken]
