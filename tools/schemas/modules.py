"""Writes rules/data/terraform/interfaces.txt: the inputs and outputs of well-known modules, in each of their releases.

python tools/schemas/modules.py OWNER/REPOSITORY=CLONE...

It takes a clone of each repository that MODULES names.
"""

import argparse
import functools
import posixpath
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import hcl
from clone import DATA, git

EKS = "terraform-aws-modules/terraform-aws-eks"
IAM = "terraform-aws-modules/terraform-aws-iam"
# A repository, the module's folder in it, and the first major version to read.
MODULES = [
    (EKS, "", 17),
    (EKS, "modules/aws-auth", 20),
    (EKS, "modules/eks-managed-node-group", 18),
    (EKS, "modules/fargate-profile", 18),
    (EKS, "modules/karpenter", 18),
    (EKS, "modules/self-managed-node-group", 18),
    (IAM, "modules/iam-role-for-service-accounts", 6),
    (IAM, "modules/iam-role-for-service-accounts-eks", 4),
    ("terraform-aws-modules/terraform-aws-eks-pod-identity", "", 1),
    ("terraform-aws-modules/terraform-aws-vpc", "", 3),
    ("aws-ia/terraform-aws-eks-blueprints-addons", "", 1),
]
HEADER = """\
# The inputs and outputs of well-known modules. Source: each module's repository, at every release that is listed.
# Do not edit; run `tools/schemas/modules.py`.
#
# `module` gives its address in the registry and its repository. The other rows give a first and a last release, and then:
# for `input`, a path (`.` is the top, `*` any item) and the only keys that are read there; for `required`, the inputs
# with no default; for `output`, names; for `map` and `list`, the paths whose type takes only that.
"""

# The kind of a row, the path that it is about, and one name.
Fact = tuple[str, str, str]


@functools.cache
def blocks_of(clone: Path, blob: str) -> list[hcl.Block]:
    return hcl.parse(git(clone, "cat-file", "blob", blob))


@functools.cache
def files_at(clone: Path, tag: str) -> dict[str, list[str]]:
    """The ids of the `.tf` files, by folder."""
    files = defaultdict(list)
    for line in git(clone, "ls-tree", "-r", tag).splitlines():
        details, path = line.split("\t")
        if path.endswith(".tf"):
            files[posixpath.dirname(path) or "."].append(details.split()[2])
    return files


def keys(path: str, shape: hcl.Shape) -> Iterator[Fact]:
    kinds = {hcl.MAP: "map", hcl.LIST: "list"}
    yield from ((kind, "", path) for mark, kind in kinds.items() if mark in (shape or {}))
    read = {key: inner for key, inner in (shape or {}).items() if key not in kinds}
    # A value that is read both by key and item by item may be either, so none of its keys is sure to be dropped.
    if "*" in read and len(read) > 1:
        return
    for key, inner in read.items():
        if key != "*":
            yield "input", path, key
        yield from keys(f"{path}.{key}", inner)


def facts(clone: Path, tag: str, folder: str) -> Iterator[Fact]:
    def load(inner: str) -> list[hcl.Block]:
        blobs = files_at(clone, tag).get(posixpath.normpath(posixpath.join(folder, inner)), [])
        return [block for blob in blobs for block in blocks_of(clone, blob)]

    module = load(".")
    for block in module:
        if block.kind == "output":
            yield "output", "", block.labels[0]
        elif block.kind == "variable":
            name = block.labels[0]
            yield "input", ".", name
            yield from keys(name, hcl.of_variable(name, module, load))
            if "default" not in block.attributes:
                yield "required", "", name


def rows(start: str, words: list[str]) -> list[str]:
    lines = textwrap.wrap(" ".join(words), max(60, 160 - len(start)), break_long_words=False, break_on_hyphens=False)
    return [f"{start} {line}" for line in lines]


def section(clone: Path, repository: str, folder: str, major: int) -> list[str]:
    tags = [tag for tag in git(clone, "tag", "--sort=version:refname").split() if re.fullmatch(r"v\d+\.\d+\.\d+", tag)]
    tags = [tag for tag in tags if int(tag[1:].split(".")[0]) >= major and (folder or ".") in files_at(clone, tag)]
    spans: dict[Fact, list[list[int]]] = defaultdict(list)
    for at, tag in enumerate(tags):
        for fact in set(facts(clone, tag, folder)):
            if spans[fact] and spans[fact][-1][1] == at - 1:
                spans[fact][-1][1] = at
            else:
                spans[fact].append([at, at])
    grouped = defaultdict(list)
    for (kind, path, name), own in spans.items():
        for first, last in own:
            grouped[kind, path, first, last].append(name)
    owner, name = repository.split("/terraform-aws-")
    inner = f"//{folder}" if folder else ""
    lines = [f"module {owner}/{name}/aws{inner} {repository}{inner}", *rows("releases", [tag[1:] for tag in tags])]
    for (kind, path, first, last), names in sorted(grouped.items()):
        lines += rows(f"{kind} {tags[first][1:]} {tags[last][1:]} {path}".strip(), sorted(names))
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", metavar="OWNER/REPOSITORY=CLONE")
    clones = dict(clone.split("=", 1) for clone in parser.parse_args().clones)
    sections = ["\n".join(section(Path(clones[module[0]]), *module)) + "\n" for module in MODULES]
    (DATA / "terraform" / "interfaces.txt").write_text("\n".join([HEADER, *sections]))


if __name__ == "__main__":
    main()
