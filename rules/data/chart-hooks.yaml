# The webhooks of widespread charts that are called for every object of some kinds, from version `since`.
# A switch is a key of the values with its default.
# Source: each chart's values.yaml and templates (December 2026). To refresh: run `helm template` on the newest release.
hooks:
  aws-load-balancer-controller:
    since: 1.5.0
    kinds: [Service]
    needs-on: {enableServiceMutatorWebhook: true}
    failure-policy: serviceMutatorWebhookConfig.failurePolicy
    narrowed-by:
      - serviceMutatorWebhookConfig.namespaceSelectors
      - serviceMutatorWebhookConfig.objectSelector
      - serviceMutatorWebhookConfig.operations
    optional-by: enableServiceMutatorWebhook

  cert-manager:
    since: 1.5.0
    group: cert-manager.io
    kinds: [Certificate, ClusterIssuer, Issuer]
    # Helm waits for this job, which waits for the webhook.
    needs-off: {startupapicheck.enabled: true}

  external-secrets:
    since: 0.5.2
    group: external-secrets.io
    kinds: [ClusterSecretStore, ExternalSecret, SecretStore]
    needs-on: {webhook.create: true}
    failure-policy: webhook.failurePolicy

# Charts that make a Service with their default values.
with-services:
  - argo-cd
  - cert-manager
  - chaos-mesh
  - cluster-autoscaler
  - external-dns
  - external-secrets
  - gatekeeper
  - ingress-nginx
  - istiod
  - karpenter
  - keda
  - kube-prometheus-stack
  - metrics-server
  - prometheus-adapter
