# What makes the objects that references.yaml can name. Besides these, every object makes itself.
# Source: the documentation and the API reference of each project that a row names (December 2026).
# To refresh: read what each project says of the objects that its controller creates.
#
# from     `GROUP/KIND|KIND`
# makes    the kind of the product
# field    the way to its name, written as in references.yaml; the maker's own name if it is left out or not set
# names    the names that come of that one, which `{}` stands for. `*` is any text
# keys     the maps whose keys the product has; `key-fields` are fields that each name one, and `fixed-keys` are always there.
#          With none of these, its keys are not known
# open-if  it has further keys if one of these fields is set, or has the value after the colon
# marks    the product's annotations
#
# A row counts if one of `if` holds, and none of `unless`. The product is in its maker's namespace, or in the one that
# `namespace` beside the name says, or in `any-namespace`.

makers:
  - {from: core/ConfigMap, makes: ConfigMap, keys: [data, binaryData], marks: metadata.annotations|labels}
  - {from: core/Secret, makes: Secret, keys: [data, stringData], marks: metadata.annotations|labels, open-if: ["type: kubernetes.io/service-account-token"]}
  - {from: core/PersistentVolume, makes: StorageClass, field: spec.storageClassName, if: [spec.storageClassName], names: ["{}"]}
  - {from: apps/StatefulSet, makes: PersistentVolumeClaim, field: spec.volumeClaimTemplates.metadata.name, if: [spec.volumeClaimTemplates], names: ["{}-*"]}
  - {from: bitnami.com/SealedSecret, makes: Secret, keys: [spec.encryptedData, spec.template.data], marks: spec.template.metadata.annotations,
     open-if: [spec.data, metadata.annotations.sealedsecrets\.bitnami\.com/patch]}
  - {from: isindir.github.com/SopsSecret, makes: Secret, field: spec.secretTemplates.name}
  - {from: onepassword.com/OnePasswordItem, makes: Secret}
  - {from: secrets.hashicorp.com/VaultStaticSecret|VaultDynamicSecret|VaultPKISecret, makes: Secret, field: spec.destination.name}
  - {from: secrets-store.csi.x-k8s.io/SecretProviderClass, makes: Secret, field: spec.secretObjects.secretName, if: [spec.secretObjects]}

  # The data of a template replace the keys that are fetched, unless they are merged.
  - from: external-secrets.io/ExternalSecret
    makes: Secret
    field: spec.target.name
    if: [spec.target.template.data]
    unless: ["spec.target.template.mergePolicy: Merge"]
    keys: [spec.target.template.data]
    open-if: [spec.target.template.templateFrom, "spec.target.creationPolicy: Merge"]
    marks: &template-marks spec.target.template.metadata.annotations
  - from: external-secrets.io/ExternalSecret
    makes: Secret
    field: spec.target.name
    unless: [spec.target.template.data]
    key-fields: [spec.data.secretKey]
    open-if: [spec.dataFrom, spec.target.template.templateFrom, "spec.target.creationPolicy: Merge"]
    marks: *template-marks
  - from: external-secrets.io/ExternalSecret
    makes: Secret
    field: spec.target.name
    if: ["spec.target.template.mergePolicy: Merge"]
    keys: [spec.target.template.data]
    key-fields: [spec.data.secretKey]
    open-if: [spec.dataFrom, spec.target.template.templateFrom, "spec.target.creationPolicy: Merge"]
    marks: *template-marks
  - {from: external-secrets.io/ExternalSecret, makes: ConfigMap, field: spec.target.name, if: ["spec.target.manifest.kind: ConfigMap"]}
  - {from: external-secrets.io/ClusterExternalSecret, makes: Secret, field: spec.externalSecretSpec.target.name, any-namespace: true}
  - {from: external-secrets.io/ClusterExternalSecret, makes: Secret, field: spec.externalSecretName, any-namespace: true}

  - {from: cert-manager.io/Certificate, makes: Secret, field: spec.secretName, fixed-keys: [tls.crt, tls.key, ca.crt],
     open-if: [spec.keystores, spec.additionalOutputFormats], marks: spec.secretTemplate.annotations}
  - {from: networking.k8s.io/Ingress, makes: Secret, field: spec.tls.secretName, names: ["{}"],
     if: &issued ['metadata.annotations.cert-manager\.io/issuer|cert-manager\.io/cluster-issuer|kubernetes\.io/tls-acme']}
  - {from: gateway.networking.k8s.io/Gateway, makes: Secret, field: spec.listeners.tls.certificateRefs.name, names: ["{}"], if: *issued}
  - {from: trust.cert-manager.io/Bundle, makes: ConfigMap, any-namespace: true}
  - {from: trust.cert-manager.io/Bundle, makes: Secret, any-namespace: true, if: [spec.target.secret]}
  - {from: core/Service, makes: Secret, field: &serving 'metadata.annotations.service\.beta\.openshift\.io/serving-cert-secret-name|service\.alpha\.openshift\.io/serving-cert-secret-name', if: [*serving]}

  - {from: postgresql.cnpg.io/Cluster, makes: Secret, names: ["{}-app", "{}-superuser", "{}-ca", "{}-server", "{}-replication"]}
  - {from: postgresql.cnpg.io/Cluster, makes: Service, names: ["{}-rw", "{}-ro", "{}-r", "{}-any"]}
  - {from: postgresql.cnpg.io/Cluster, makes: Service, field: spec.managed.services.additional.serviceTemplate.metadata.name, if: [spec.managed.services.additional]}
  - {from: postgresql.cnpg.io/Cluster, makes: ServiceAccount, names: ["{}"]}
  - {from: postgresql.cnpg.io/Pooler, makes: Service}
  - {from: monitoring.coreos.com/Prometheus, makes: Service, names: [prometheus-operated]}
  - {from: monitoring.coreos.com/Alertmanager, makes: Service, names: [alertmanager-operated]}
  - {from: kafka.strimzi.io/Kafka, makes: Service, names: ["{}-kafka-bootstrap", "{}-kafka-brokers"]}
  - {from: kafka.strimzi.io/KafkaUser, makes: Secret}
  - {from: elasticsearch.k8s.elastic.co/Elasticsearch, makes: Service, names: ["{}-es-http"]}
  - {from: elasticsearch.k8s.elastic.co/Elasticsearch, makes: Secret, names: ["{}-es-elastic-user", "{}-es-http-certs-public"]}
  - {from: objectbucket.io/ObjectBucketClaim, makes: Secret}
  - {from: objectbucket.io/ObjectBucketClaim, makes: ConfigMap}
  - {from: infra.contrib.fluxcd.io/Terraform, makes: Secret, field: spec.writeOutputsToSecret.name, if: [spec.writeOutputsToSecret]}
  - {from: fluxcd.controlplane.io/FluxInstance, makes: GitRepository, field: spec.sync.name, if: [spec.sync.name], names: ["{}"]}
  - {from: fluxcd.controlplane.io/FluxInstance, makes: OCIRepository, field: spec.sync.name, if: [spec.sync.name], names: ["{}"]}

# An object with one of these annotations is copied to other namespaces.
copied: [reflector.v1.k8s.emberstack.com/reflection-auto-enabled, replicator.v1.mittwald.de/replicate-to,
  replicator.v1.mittwald.de/replicate-to-matching, kubed.appscode.com/sync]
# A controller adds keys to an object that has an annotation or a label that begins with one of these.
filled: [reflector.v1.k8s.emberstack.com/reflects, replicator.v1.mittwald.de/replicate-from, secret-generator.v1.mittwald.de/,
  sealedsecrets.bitnami.com/patch, service.beta.openshift.io/inject-cabundle, config.openshift.io/inject-trusted-cabundle, helm.sh/hook]

# What is there with no file to show it, as `KIND/NAMESPACE/NAME`. `*` is any text.
given:
  # Kubernetes
  - ServiceAccount/*/default
  - ConfigMap/*/kube-root-ca.crt
  - Service/default/kubernetes
  - ClusterRole/*/admin
  - ClusterRole/*/cluster-admin
  - ClusterRole/*/edit
  - ClusterRole/*/view
  - ClusterRole/*/system:*
  - Role/kube-system/extension-apiserver-authentication-reader
  - PriorityClass/*/system-cluster-critical
  - PriorityClass/*/system-node-critical
  # EKS and its add-ons
  - Service/kube-system/kube-dns
  - ConfigMap/kube-system/aws-auth
  - NodeClass/*/default
  # Flux
  - GitRepository/flux-system/flux-system
  - OCIRepository/flux-system/flux-system
  - Kustomization/flux-system/flux-system
  - Secret/flux-system/flux-system
  - Service/flux-system/webhook-receiver
  # Argo CD, and Istio
  - AppProject/*/default
  - ConfigMap/*/istio-ca-root-cert

# Any other custom resource may make objects that are named after it, or that it names. Those of API groups with one of
# these endings do not, and make no pods.
passive: [k8s.io, k8s.aws, amazonaws.com, karpenter.sh, cert-manager.io, external-secrets.io, networking.istio.io,
  security.istio.io, eksctl.io]
