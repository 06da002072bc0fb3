use super::{FIRST, manifests, object, pod_with, reading, release, secret, service};
use crate::tree::{NONE, tree};

const RULE: &str = "object-not-found";

#[test]
fn a_typo_is_found_even_if_its_neighbour_is_in_use_and_is_repaired() {
    for written in ["db-credentails", "db-credentals", "db_credentials", "db-crefentials", "dbcredentials"] {
        let user = pod_with("user", "envFrom: [{secretRef: {name: db-credentials}}]", "");
        let tree = manifests(&[reading(written), secret("db-credentials"), user]);
        let report = tree.check(&[]);
        assert_eq!(report.of(RULE), FIRST, "{written}");
        assert_eq!(report.related(RULE), ["all.yaml:3"]);
        tree.run(&["check", "--fix", "--unsafe-fixes"]);
        assert_eq!(tree.found(RULE), NONE);
        assert!(!tree.read("all.yaml").contains(written));
    }
}

#[test]
fn a_like_name_is_a_slip_only_if_nothing_uses_it() {
    for (written, made) in
        [("api-secret", "api-secrets"), ("api", "api-env"), ("ebs-key", "efs-key"), ("env-api", "api-env")]
    {
        assert_eq!(manifests(&[reading(written), secret(made)]).found(RULE), FIRST, "{written}");
        let user = pod_with("user", &format!("envFrom: [{{secretRef: {{name: {made}}}}}]"), "");
        assert_eq!(manifests(&[reading(written), secret(made), user]).found(RULE), NONE, "{written}");
    }
}

#[test]
fn a_name_that_is_merely_absent_or_one_of_a_series_is_no_slip() {
    for (written, made) in [("payments", "database"), ("shard-1", "shard-2"), ("zone-a", "zone-b"), ("zonea", "zoneb")]
    {
        assert_eq!(manifests(&[reading(written), secret(made)]).found(RULE), NONE, "{written}");
    }
}

#[test]
fn what_else_may_make_the_name_settles_it() {
    let slip = || manifests(&[reading("api-secret"), secret("api-secrets")]);
    let makers = [
        ("setup.sh", "kubectl create secret generic \\\n  api-secret --from-literal=a=b"),
        ("README.md", "Make the Secret `api-secret` by hand."),
        (".github/workflows/deploy.yml", "run: |\n  kubectl create secret generic \\\n    api-secret"),
        (".ekslint.yaml", "existing-objects: [Secret/shop/api-*]"),
        ("chart.yaml", &release("other", "auth: {name: api-secret}")),
        ("operator.yaml", &object("db.example.com/v1", "Database", "main", "spec: {writeTo: api-secret}")),
        ("sealed.yaml", &object("bitnami.com/v1alpha1", "SealedSecret", "api-secret", "spec: {encryptedData: {a: b}}")),
    ];
    for (file, text) in makers {
        assert_eq!(slip().write(file, text).found(RULE), NONE, "{file}");
    }
    assert_eq!(slip().write("README.md", "Nothing of api-secrets here.").found(RULE), FIRST);
}

#[test]
fn an_unread_chart_may_make_a_like_name_in_its_own_namespace_but_no_typo() {
    let beside =
        |written, chart| manifests(&[reading(written), secret("wiki-admin-login"), release(chart, "")]).found(RULE);
    assert_eq!(beside("wiki-admin", "wiki"), NONE);
    assert_eq!(beside("wiki-admin", "other/wiki"), FIRST);
    assert_eq!(beside("wiki-admn-login", "wiki"), FIRST);
}

#[test]
fn the_values_of_an_unread_chart_refer_too() {
    let values = |enabled| release("wiki", &format!("db: {{enabled: {enabled}, existingSecret: wiki-databse}}"));
    assert_eq!(manifests(&[values(true), secret("wiki-database")]).found(RULE), FIRST);
    assert_eq!(manifests(&[values(false), secret("wiki-database")]).found(RULE), NONE);
}

#[test]
fn an_optional_reference_and_a_volume_that_is_not_mounted_may_lead_nowhere() {
    let volume = |mounts, optional| {
        let volumes = format!("volumes: [{{name: v, secret: {{secretName: db-logn, optional: {optional}}}}}]");
        manifests(&[pod_with("api", mounts, &volumes), secret("db-login")]).found(RULE)
    };
    let mounted = "volumeMounts: [{name: v, mountPath: /v}]";
    assert_eq!(volume(mounted, false), FIRST);
    assert_eq!(volume(mounted, true), NONE);
    assert_eq!(volume("", false), NONE);
}

#[test]
fn the_name_of_a_maker_is_not_that_of_its_product() {
    let certificate =
        object("cert-manager.io/v1", "Certificate", "web", "spec: {secretName: served, issuerRef: {name: ca}}");
    let report = manifests(&[reading("web"), certificate.clone()]).check(&[]);
    assert!(report.only(RULE)["message"].as_str().unwrap().contains("the Certificate of that name makes `served`"));
    assert_eq!(manifests(&[reading("served"), certificate]).found(RULE), NONE);
}

#[test]
fn an_operator_makes_names_of_its_own() {
    let database = object("postgresql.cnpg.io/v1", "Cluster", "orders", "spec: {instances: 1}");
    assert_eq!(manifests(&[reading("orders-app"), secret("orders-apps"), database.clone()]).found(RULE), NONE);
    assert_eq!(manifests(&[reading("ordres-app"), database]).found(RULE), FIRST);
}

#[test]
fn an_object_in_another_namespace_is_meant_unless_it_is_used_there_or_copied() {
    assert_eq!(manifests(&[reading("login"), secret("other/login")]).found(RULE), FIRST);
    let user = pod_with("other/user", "envFrom: [{secretRef: {name: login}}]", "");
    assert_eq!(manifests(&[reading("login"), secret("other/login"), user]).found(RULE), NONE);
    let copied = secret("other/login")
        .replace("namespace: other", "namespace: other, annotations: {replicator.v1.mittwald.de/replicate-to: shop}");
    assert_eq!(manifests(&[reading("login"), copied]).found(RULE), NONE);
}

#[test]
fn a_subject_in_an_empty_namespace_is_sent_to_its_own() {
    let subjects =
        "roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: ServiceAccount, name: api, namespace: store}]";
    let binding = object("rbac.authorization.k8s.io/v1", "RoleBinding", "api", subjects);
    let tree = manifests(&[
        binding,
        object("v1", "ServiceAccount", "api", ""),
        pod_with("api", "", "serviceAccountName: api"),
    ]);
    assert_eq!(tree.found(RULE), FIRST);
    tree.run(&["check", "--fix", "--unsafe-fixes", "--select", RULE]);
    assert!(tree.read("all.yaml").contains("{kind: ServiceAccount, name: api, namespace: shop}"));
}

#[test]
fn an_action_of_a_load_balancer_is_no_service() {
    let ingress = |port| {
        let spec = format!("spec: {{defaultBackend: {{service: {{name: redirct, port: {{name: {port}}}}}}}}}");
        manifests(&[object("networking.k8s.io/v1", "Ingress", "web", &spec), service("redirect")]).found(RULE)
    };
    assert_eq!(ingress("http"), FIRST);
    assert_eq!(ingress("use-annotation"), NONE);
}

#[test]
fn kustomize_follows_a_hash_only_in_the_fields_that_it_knows() {
    let release = release("wiki", "").replace("values: {}", "valuesFrom: [{kind: ConfigMap, name: wiki-values}]");
    let tree = manifests(&[release]);
    let generator =
        "namespace: shop\nresources: [all.yaml]\nconfigMapGenerator: [{name: wiki-values, literals: [values.yaml=]}]\n";
    tree.write("kustomization.yaml", generator);
    assert_eq!(tree.check(&[]).related(RULE), ["kustomization.yaml:3"]);
    tree.write("kustomization.yaml", format!("{generator}generatorOptions: {{disableNameSuffixHash: true}}"));
    assert_eq!(tree.found(RULE), NONE);
}

#[test]
fn a_reference_is_followed_from_a_manifest_into_terraform() {
    let tree = tree(&format!(
        "-- apps/api.yaml --\n{}\n-- infra/main.tf --\n\
         resource \"kubernetes_secret_v1\" \"db\" {{\n  metadata {{\n    name = \"db-login\"\n    namespace = \"shop\"\n  }}\n}}",
        reading("db-logn")
    ));
    assert!(tree.check(&[]).related(RULE).contains(&"infra/main.tf:3".to_owned()));
    assert_eq!(tree.check(&["infra/main.tf"]).of(RULE), ["warning apps/api.yaml:1"]);
}

#[test]
fn a_typo_is_found_among_many_names_of_one_family() {
    let mut objects = vec![reading("taem-150-login"), reading("team-150-logn")];
    objects.extend((0..300).map(|number| secret(&format!("team-{number}-login"))));
    assert_eq!(manifests(&objects).found(RULE), ["warning all.yaml:1", "warning all.yaml:3"]);
}

#[test]
fn the_rules_for_accounts_and_classes_see_a_typo_beside_an_unread_chart() {
    let account = [pod_with("api", "", "serviceAccountName: chekout"), object("v1", "ServiceAccount", "checkout", "")];
    let claim = object("v1", "PersistentVolumeClaim", "data", "spec: {storageClassName: encrpted}");
    let class = [claim, object("storage.k8s.io/v1", "StorageClass", "encrypted", "provisioner: ebs.csi.aws.com")];
    for (rule, [referrer, made]) in [("service-account-missing", account), ("claim-never-provisioned", class)] {
        assert_eq!(manifests(&[referrer, made, release("wiki", "")]).found(rule), FIRST, "{rule}");
    }
}

#[test]
fn a_name_that_several_references_agree_on_need_not_be_in_the_tree() {
    let users = ["a", "b"].map(|name| pod_with(name, "envFrom: [{secretRef: {name: by-hand}}]", ""));
    assert_eq!(manifests(&[reading("by-hadn"), users[0].clone(), users[1].clone()]).found(RULE), FIRST);
    assert_eq!(manifests(&[reading("by-hadn"), users[0].clone()]).found(RULE), NONE);
}

#[test]
fn the_usual_fields_of_any_operator_refer_too() {
    let spec = "spec: {admin: {secretKeyRef: {name: db-logn, key: token}}}";
    assert_eq!(
        manifests(&[object("db.example.com/v1", "Database", "main", spec), secret("db-login")]).found(RULE),
        FIRST
    );
}
