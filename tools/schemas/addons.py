"""Derives the table of widespread custom resources from the CRDs in their projects' clones.

A type takes whatever any of the listed releases takes, so that no release's users get a false error.
"""

import argparse
import re
from pathlib import Path
from typing import Any

import yaml
from clone import git, paths, write_table

Schema = dict[str, Any]

# The name of each clone, its tags, and where its CRDs are.
PROJECTS = {
    "flux-operator": ("v0.58.1", r"config/data/flux/.*-controller\.yaml"),
    "argo-cd": ("v2.8.0 v2.14.0 v3.1.0 v3.5.1", r"manifests/crds/.*-crd\.yaml"),
    "karpenter-provider-aws": ("v0.32.0 v0.37.0 v1.0.0 v1.4.0 v1.8.0 v1.14.1", r"pkg/apis/crds/karpenter.*\.yaml"),
    "aws-load-balancer-controller": ("v2.6.0 v2.13.0 v3.5.0", r"helm/aws-load-balancer-controller/crds/.*crds\.yaml"),
    "cert-manager": ("v1.19.0 v1.21.1", r"deploy/crds/cert-manager\.io_(certificates|.*issuers)\.yaml"),
    "external-secrets": ("v0.9.0 v0.16.0 v1.0.0 v2.9.0", r"config/crds/bases/external-secrets\.io_.*\.yaml"),
}
# The Flux operator patches these into the kinds that an Alert or a Receiver may name (internal/builder/templates.go).
OPERATOR_KINDS = ["FluxInstance", "ResourceSet", "ResourceSetInputProvider"]
SCALARS = {"boolean": "bool", "integer": "int", "number": "num", "string": "str"}
BOUNDS = {"str": "minLength maxLength", "int": "minimum maximum", "list": "minItems maxItems"}


class Table:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}

    def named(self, body: str, hint: str) -> str:
        """Equal types share one definition."""
        return self.names.setdefault(body, f"{re.sub(r'[^A-Za-z]', '', hint)}.{len(self.names)}")

    def type_of(self, schemas: list[Schema], key: str) -> str:
        kinds = {schema.get("type") for schema in schemas}
        if any(schema.get("x-kubernetes-int-or-string") for schema in schemas):
            return "int|str"
        if len(kinds) > 1 or None in kinds:
            return "any"
        if kinds == {"object"}:
            words = self.words(schemas)
            is_map = len(words) == 1 and words[0].startswith("*:")
            return f"{{{words[0][2:]}}}" if is_map else self.named(" ".join(words), key)
        if kinds == {"array"}:
            return f"[{self.type_of([schema['items'] for schema in schemas], key)}]{bounds(schemas, 'list')}"
        scalar = SCALARS[str(kinds.pop())]
        if scalar == "str" and all("enum" in schema for schema in schemas):
            values = sorted({str(value) for schema in schemas for value in schema["enum"]})
            return f"({'|'.join(values)}|...)" if all(re.fullmatch(r"[\w./+-]*", each) for each in values) else "str"
        if len(patterns := {schema.get("pattern") for schema in schemas}) == 1 and None not in patterns:
            return self.named(f"=~ {patterns.pop()}", key) + bounds(schemas, scalar)
        return scalar + bounds(schemas, scalar)

    def words(self, schemas: list[Schema], skipped: tuple[str, ...] = ()) -> list[str]:
        words = []
        for key in sorted({key for schema in schemas for key in schema.get("properties", {})} - set(skipped)):
            each = [schema["properties"][key] for schema in schemas if key in schema.get("properties", {})]
            is_required = all(key in schema.get("required", []) for schema in schemas)
            has_default = any("default" in schema for schema in each)
            mark = "!" if is_required and not has_default else ""
            words.append(f"{key}{mark}:{self.type_of(each, key)}{'=?' if has_default else ''}")
        if any(schema.get("x-kubernetes-preserve-unknown-fields") for schema in schemas):
            return [*words, "*:any"]
        if others := [schema["additionalProperties"] for schema in schemas if "additionalProperties" in schema]:
            return [*words, f"*:{self.type_of([{} if each is True else each for each in others], 'value')}"]
        return words or ["*:any"]


def bounds(schemas: list[Schema], kind: str) -> str:
    if kind not in BOUNDS:
        return ""
    ends = [[schema.get(key) for schema in schemas] for key in BOUNDS[kind].split()]
    low, high = ("" if None in end else widest(end) for widest, end in zip((min, max), ends, strict=True))  # type: ignore[type-var]
    return f"<{low}..{high}>" if (low, high) != ("", "") else ""


def add_operator_kinds(schema: Schema) -> None:
    fields = schema["properties"]["spec"]["properties"]
    for key in {"eventSources", "resources"} & fields.keys():
        fields[key]["items"]["properties"]["kind"]["enum"] += OPERATOR_KINDS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help=f"a folder with clones named {', '.join(PROJECTS)}")
    clones = parser.parse_args().clones
    kinds: dict[str, list[Schema]] = {}
    for project, (tags, pattern) in PROJECTS.items():
        files = [(tag, path) for tag in tags.split() for path in paths(clones / project, tag)]
        texts = [git(clones / project, "show", f"{tag}:{path}") for tag, path in files if re.fullmatch(pattern, path)]
        for document in (document for text in texts for document in yaml.load_all(text, yaml.CSafeLoader)):
            if document and document["kind"] == "CustomResourceDefinition":
                spec = document["spec"]
                for version in spec["versions"]:
                    title = f"{spec['group']}/{version['name']}/{spec['names']['kind']}"
                    if spec["group"] == "notification.toolkit.fluxcd.io":
                        add_operator_kinds(version["schema"]["openAPIV3Schema"])
                    kinds.setdefault(title, []).append(version["schema"]["openAPIV3Schema"])
    table, head = Table(), ("apiVersion", "kind", "metadata", "status")
    roots = [" ".join([title, "+Custom", *table.words(schemas, head)]) for title, schemas in sorted(kinds.items())]
    sources = "\n".join(f"Source: {project} at {tags}." for project, (tags, _) in PROJECTS.items())
    header = f"The fields of widespread custom resources. Do not edit; run `tools/schemas/addons.py CLONES`.\n{sources}"
    write_table("addon-fields.txt", header, roots + [f"{name} {body}" for body, name in table.names.items()])


if __name__ == "__main__":
    main()
