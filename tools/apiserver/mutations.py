"""Changes to one field of a manifest. They know nothing of Kubernetes, nor of what ekslint checks."""

import copy
import json
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from server import Json

Trail = tuple[str | int, ...]


@dataclass
class Site:
    """A value in a copy of a manifest, which an operator may change."""

    manifest: Json
    trail: Trail
    rng: random.Random
    # Every value of every manifest, by the key that it stands under.
    samples: dict[str | int, list[Json]]

    def above(self, levels: int) -> Json:
        value = self.manifest
        for step in self.trail[: len(self.trail) - levels]:
            value = value[step]
        return value

    @property
    def value(self) -> Json:
        return self.above(0)

    @property
    def key(self) -> Json:
        return self.trail[-1]

    def put(self, *choices: Json) -> None:
        self.above(1)[self.key] = self.rng.choice(choices)

    def take(self) -> Json:
        return self.above(1).pop(self.key)

    def misspelt(self, word: str) -> str:
        at = self.rng.randrange(len(word))
        return self.rng.choice([word[:at] + word[at + 1 :], word[: at + 1] + word[at:], word[0].swapcase() + word[1:]])


def remove(site: Site) -> None:
    site.take()


def empty(site: Site) -> None:
    site.put(None, type(site.value)())


def retype(site: Site) -> None:
    value = site.value
    if isinstance(value, list) and value:
        site.put(value[0], "text")
    elif isinstance(value, str):
        site.put(1, 1.3, True, [value], {"name": value})
    else:
        site.put([value], json.dumps(value))


def misspell_key(site: Site) -> None:
    if isinstance(site.key, str):
        site.above(1)[site.misspelt(site.key)] = site.take()


def misplace(site: Site) -> None:
    if isinstance(site.key, str):
        nearby = [site.above(levels) for levels in (2, 3) if levels <= len(site.trail)]
        nearby += [value for key, value in site.above(1).items() if key != site.key]
        if homes := [home for home in nearby if isinstance(home, dict) and site.key not in home]:
            site.rng.choice(homes)[site.key] = site.take()


def edit_text(site: Site) -> None:
    if (text := site.value) and isinstance(text, str):
        marked = [f"{text}_x", f"{text}.x", f"{text} x", f"-{text}", f"/{text}", f"{text}/", f"../{text}", f"1{text}"]
        padded = [text.ljust(length, "x") for length in (16, 53, 64, 254)]
        site.put(site.misspelt(text), site.misspelt(text), text.upper(), text.lower(), *marked, *padded)


def edit_number(site: Site) -> None:
    if isinstance(site.value, bool):
        site.put(not site.value)
    elif isinstance(site.value, int | float):
        site.put(-1, 0, 1, 1.5, 101, 777, 65536, 2**31, site.value + 1, site.value * 10)


def repeat_item(site: Site) -> None:
    if isinstance(site.key, int):
        site.above(1).append(copy.deepcopy(site.value))


def borrow_value(site: Site) -> None:
    if isinstance(site.key, str):
        site.put(copy.deepcopy(site.rng.choice(site.samples[site.key])))


def borrow_field(site: Site) -> None:
    if isinstance(site.value, dict):
        other = site.rng.choice(site.samples[last_key(site.trail)])
        if isinstance(other, list) and other:
            other = site.rng.choice(other)
        if isinstance(other, dict) and (lacking := [key for key in other if key not in site.value]):
            key = site.rng.choice(lacking)
            site.value[key] = copy.deepcopy(other[key])


OPERATORS: dict[str, Callable[[Site], None]] = {
    "remove a field": remove,
    "empty it": empty,
    "change its type": retype,
    "misspell a key": misspell_key,
    "move it a level": misplace,
    "edit a string": edit_text,
    "edit a number or boolean": edit_number,
    "repeat a list item": repeat_item,
    "take another manifest's value": borrow_value,
    "add another manifest's field": borrow_field,
}


@dataclass
class Mutant:
    manifest: Json
    operator: str
    where: str


def last_key(trail: Trail) -> str:
    return next(step for step in reversed(trail) if isinstance(step, str))


def walk(value: Json, trail: Trail = ()) -> Iterator[tuple[Trail, Json]]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, child in children:
        yield (*trail, step), child
        yield from walk(child, (*trail, step))


def mutants(manifests: list[Json], seed: int) -> Iterator[Mutant]:
    """Distinct mutants without end. Each field of each manifest is as likely as any other, and so is each operator."""
    rng = random.Random(seed)
    sites = [(manifest, trail, value) for manifest in manifests for trail, value in walk(manifest)]
    samples: dict[str | int, list[Json]] = {}
    for _, trail, value in sites:
        samples.setdefault(trail[-1], []).append(value)
    seen = {json.dumps(manifest, sort_keys=True) for manifest in manifests}
    while True:
        (manifest, trail, _), name = rng.choice(sites), rng.choice(list(OPERATORS))
        site = Site(json.loads(json.dumps(manifest)), trail, rng, samples)
        OPERATORS[name](site)
        if (text := json.dumps(site.manifest, sort_keys=True)) not in seen:
            seen.add(text)
            yield Mutant(site.manifest, name, ".".join(map(str, (manifest["kind"], *trail))))
