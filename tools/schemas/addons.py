"""Derives the tables of widespread custom resources from the CRDs in their projects' clones.

A type takes whatever any of the listed releases takes, so that no release's users get a false error.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from clone import git, paths, write_table

Schema = dict[str, Any]

GENERATED = "Do not edit; run `tools/schemas/addons.py CLONES`."
BASES = r"config/crd/bases/.*\.yaml"
# For each table: its maker's repository on GitHub, the tags, and where the CRDs are.
PROJECTS = {
    "argo-cd": ("argoproj/argo-cd", "v2.8.0 v2.14.0 v3.1.0 v3.5.1", r"manifests/crds/.*-crd\.yaml"),
    "argo-rollouts": ("argoproj/argo-rollouts", "v1.6.0 v1.8.0 v1.9.0", r"manifests/crds/.*-crd\.yaml"),
    # The usual install takes these, which leave a workflow's `spec` open.
    "argo-workflows": ("argoproj/argo-workflows", "v3.5.0 v3.7.0 v4.1.0", r"manifests/base/crds/minimal/argo.*\.yaml"),
    "cert-manager": (
        "cert-manager/cert-manager",
        "v1.19.0 v1.21.1",
        r"deploy/crds/cert-manager\.io_(certificates|.*issuers)\.yaml",
    ),
    "cloudnative-pg": ("cloudnative-pg/cloudnative-pg", "v1.22.0 v1.26.0 v1.30.0", BASES),
    "eks-anywhere-packages": ("aws/eks-anywhere-packages", "v0.3.0 v0.4.0", BASES),
    "envoy-gateway": ("envoyproxy/gateway", "v1.2.0 v1.5.0 v1.9.0", r"charts/gateway-helm/.*crds/generated/.*\.yaml"),
    "external-dns": ("kubernetes-sigs/external-dns", "v0.18.0 v0.22.0", r"config/crd/standard/dnsendpoint.*\.yaml"),
    "external-secrets": (
        "external-secrets/external-secrets",
        "v0.9.0 v0.16.0 v1.0.0 v2.9.0",
        r"config/crds/bases/external-secrets\.io_.*\.yaml",
    ),
    "flux": ("controlplaneio-fluxcd/flux-operator", "v0.58.1", r"config/data/flux/.*-controller\.yaml"),
    "gateway-api": (
        "kubernetes-sigs/gateway-api",
        "v1.0.0 v1.2.0 v1.4.0 v1.6.0",
        r"config/crd/(standard|experimental)/gateway\.networking\.k8s\.io_.*\.yaml",
    ),
    "grafana": ("grafana/grafana-operator", "v5.9.0 v5.18.0 v5.24.0", BASES),
    "istio": ("istio/api", "v1.20.0 v1.24.0 v1.27.0 v1.30.0", r"kubernetes/customresourcedefinitions\.gen\.yaml"),
    "karpenter": (
        "aws/karpenter-provider-aws",
        "v0.32.0 v0.37.0 v1.0.0 v1.4.0 v1.8.0 v1.14.1",
        r"pkg/apis/crds/karpenter.*\.yaml",
    ),
    "keda": ("kedacore/keda", "v2.10.0 v2.14.0 v2.17.0 v2.20.0", BASES),
    "kyverno": (
        "kyverno/kyverno",
        "v1.10.0 v1.13.0 v1.16.0 v1.19.0",
        r"config/crds/(kyverno/|policies\.kyverno\.io/)?[a-z.]*kyverno\.io_.*(policies|exceptions)\.yaml",
    ),
    "load-balancer-controller": (
        "kubernetes-sigs/aws-load-balancer-controller",
        "v2.6.0 v2.13.0 v3.5.0",
        r"helm/aws-load-balancer-controller/crds/.*crds\.yaml",
    ),
    "metallb": ("metallb/metallb", "v0.13.12 v0.14.9 v0.16.0", BASES),
    "opentelemetry": ("open-telemetry/opentelemetry-operator", "v0.100.0 v0.131.0 v0.158.0", BASES),
    "prometheus": (
        "prometheus-operator/prometheus-operator",
        "v0.65.0 v0.78.0 v0.86.0 v0.93.0",
        r"example/prometheus-operator-crd/.*\.yaml",
    ),
    "sealed-secrets": ("bitnami-labs/sealed-secrets", "v0.21.0 v0.28.0 v0.36.0", r"helm/sealed-secrets/crds/.*\.yaml"),
    "secrets-store": ("kubernetes-sigs/secrets-store-csi-driver", "v1.3.0 v1.6.0", BASES),
    "snapshots": ("kubernetes-csi/external-snapshotter", "v6.3.0 v8.2.0 v8.6.0", r"client/config/crd/.*_.*\.yaml"),
    "spark": ("kubeflow/spark-operator", "v2.0.0 v2.3.0 v2.5.0", BASES),
    "traefik": ("traefik/traefik-helm-chart", "v23.0.0 v30.0.0 v37.0.0 v41.3.0", r"traefik/crds/traefik\.io_.*\.yaml"),
    "velero": ("vmware-tanzu/helm-charts", "velero-5.0.0 velero-9.0.0 velero-12.1.0", r"charts/velero/crds/.*\.yaml"),
    "vertical-pod-autoscaler": (
        "kubernetes/autoscaler",
        "vertical-pod-autoscaler-1.0.0 vertical-pod-autoscaler-1.7.0",
        r"vertical-pod-autoscaler/deploy/vpa-v1-crd-gen\.yaml",
    ),
    "vpc-resources": ("aws/amazon-vpc-resource-controller-k8s", "v1.3.0 v1.7.0", BASES),
}
# The Flux operator patches these into the kinds that an Alert or a Receiver may name (internal/builder/templates.go).
OPERATOR_KINDS = ["FluxInstance", "ResourceSet", "ResourceSetInputProvider"]
SCALARS = {"boolean": "bool", "integer": "int", "number": "num", "string": "str"}
BOUNDS = {"str": "minLength maxLength", "int": "minimum maximum", "list": "minItems maxItems"}


class Loader(yaml.CSafeLoader):
    """A bare `=` is text to Kubernetes, and some CRDs list it among a matcher's operators."""


Loader.add_constructor("tag:yaml.org,2002:value", lambda _, node: node.value)


class Table:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}

    def named(self, body: str, hint: str) -> str:
        """Equal types share one definition."""
        return self.names.setdefault(body, f"{re.sub(r'[^A-Za-z]', '', hint)}.{len(self.names)}")

    def type_of(self, schemas: list[Schema], key: str) -> str:
        expected = self.set_type_of(schemas, key)
        return f"{expected}|null" if any(schema.get("nullable") for schema in schemas) else expected

    def set_type_of(self, schemas: list[Schema], key: str) -> str:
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
        if scalar == "str" and len(patterns := {each.get("pattern") for each in schemas}) == 1 and None not in patterns:
            return self.named(f"=~ {patterns.pop()}", key) + bounds(schemas, scalar)
        return scalar + bounds(schemas, scalar)

    def words(self, schemas: list[Schema], skipped: tuple[str, ...] = ()) -> list[str]:
        words = []
        for key in sorted({key for schema in schemas for key in schema.get("properties", {})} - set(skipped)):
            each = [schema["properties"][key] for schema in schemas if key in schema.get("properties", {})]
            is_required = all(key in schema.get("required", []) for schema in schemas)
            has_default = any("default" in schema for schema in each)
            mark = "!" if is_required and not has_default and not any(own.get("nullable") for own in each) else ""
            words.append(f"{key}{mark}:{self.type_of(each, key)}{'=?' if has_default else ''}")
        opening = ("x-kubernetes-preserve-unknown-fields", "x-kubernetes-embedded-resource")
        if any(schema.get(word) for schema in schemas for word in opening):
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


def definitions(clone: Path, tags: str, pattern: str) -> Iterator[Schema]:
    """The `spec` of each CRD, at each of the tags."""
    for tag in tags.split():
        files = [path for path in paths(clone, tag) if re.fullmatch(pattern, path)]
        if not files:
            raise SystemExit(f"{clone} has no CRD at {tag}")
        for path in files:
            for document in yaml.load_all(git(clone, "show", f"{tag}:{path}"), Loader):
                if document and document.get("kind") == "CustomResourceDefinition":
                    yield document["spec"]


def write_fields(name: str, specs: list[Schema]) -> None:
    kinds: dict[str, list[Schema]] = {}
    for spec in specs:
        for version in spec["versions"]:
            schema = version["schema"]["openAPIV3Schema"]
            if spec["group"] == "notification.toolkit.fluxcd.io":
                add_operator_kinds(schema)
            kinds.setdefault(f"{spec['group']}/{version['name']}/{spec['names']['kind']}", []).append(schema)
    table, head = Table(), ("apiVersion", "kind", "metadata", "status")
    roots = [" ".join([title, "+Custom", *table.words(schemas, head)]) for title, schemas in sorted(kinds.items())]
    repository, tags, _ = PROJECTS[name]
    # ekslint reads the first line alone, to tell whether it needs the rest.
    groups = " ".join(sorted({spec["group"] for spec in specs}))
    header = f"{groups}\nSource: {repository} at {tags}. {GENERATED}"
    write_table(f"resources/{name}.txt", header, roots + [f"{own} {body}" for body, own in table.names.items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "clones", type=Path, help="a folder with a clone, at OWNER/NAME, of each repository listed here"
    )
    clones = parser.parse_args().clones
    scopes: dict[str, set[str]] = {}
    for name, (repository, tags, pattern) in PROJECTS.items():
        specs = list(definitions(clones / repository, tags, pattern))
        write_fields(name, specs)
        for spec in specs:
            scopes.setdefault(f"{spec['group']} {spec['scope'].lower()}", set()).add(spec["names"]["kind"])
    rows = [f"{head} {kind}" for head, kinds in sorted(scopes.items()) for kind in sorted(kinds)]
    write_table("resource-scopes.txt", f"Whether a custom resource lives in a namespace. {GENERATED}", rows)


if __name__ == "__main__":
    main()
