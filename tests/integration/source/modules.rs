//! Terraform's modules: from a registry, from Git, and as `terraform init` has left them.

use super::*;
use crate::tree::NONE;

const MODULE: &str = r#"
variable "port" {}
module "inner" {
  source = "./inner"
  port   = var.port
}
"#;
const INNER: &str = r#"
variable "port" {}
resource "kubernetes_manifest" "db" {
  manifest = yamldecode(templatefile("${path.module}/db.yaml.tpl", { port = var.port }))
}
"#;
const TEMPLATE: &str =
    "apiVersion: v1\nkind: Service\nmetadata: {name: db, namespace: default}\nspec:\n  ports:\n    - port: ${port}\n";
const FILES: [(&str, &str); 3] = [("main.tf", MODULE), ("inner/main.tf", INNER), ("inner/db.yaml.tpl", TEMPLATE)];

const SLIP: [&str; 1] = ["error main.tf:4"];

fn caller(source: &str, version: &str) -> Tree {
    let version = if version.is_empty() { String::new() } else { format!("version = \"{version}\"") };
    tree(&format!("-- main.tf --\nmodule \"db\" {{\n  source = \"{source}\"\n  {version}\n  port = \"many\"\n}}"))
}

fn write_module(tree: &Tree, folder: &str) {
    for (name, text) in FILES {
        tree.write(&format!("{folder}/{name}"), text);
    }
}

/// It has the versions 1.0.0, 1.4.0 and 2.0.0 of `team/db/aws`, and 1.4.0 is at `location`.
fn registry(location: &str) -> Server {
    let server = Server::start();
    server.serve("/.well-known/terraform.json", Reply::ok(r#"{"modules.v1": "/api/modules/"}"#));
    let versions = r#"{"modules": [{"versions": [{"version": "1.0.0"}, {"version": "2.0.0"}, {"version": "1.4.0"}]}]}"#;
    server.serve("/api/modules/team/db/aws/versions", Reply::ok(versions));
    server.serve("/api/modules/team/db/aws/1.4.0/download", Reply::status(204).header("X-Terraform-Get", location));
    server
}

#[test]
fn a_module_of_a_registry_is_evaluated_wherever_the_registry_keeps_it() {
    let repository = tree("");
    write_module(&repository, "db");
    repository.commit().git(&["tag", "v1.4.0"]);
    let in_git = format!("git::file://{}//db?ref=v1.4.0", repository.root().display());
    let names = FILES.map(|(name, _)| format!("db-1.4.0/{name}"));
    let packed = pack(&[0, 1, 2].map(|at| (names[at].as_str(), FILES[at].1.as_bytes())));
    let mut zipped = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in FILES {
        zipped.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zipped, text.as_bytes()).unwrap();
    }
    let zipped = zipped.finish().unwrap().into_inner();

    for location in [&in_git, "/db.tgz//*?archive=tar.gz", "../../../../../../db.zip"] {
        let server = registry(location);
        server.serve("/db.tgz", Reply::ok(packed.clone()));
        server.serve("/db.zip", Reply::ok(zipped.clone()));
        let tree = caller(&format!("{}/team/db/aws", server.address), "~> 1.0");
        let user = User::new();
        assert_eq!(user.faults(&tree), NONE);
        user.fetch(&tree);
        let report = user.check(&tree, &[]);
        assert_eq!(faults(&report), SLIP, "{location}");
        assert!(message(&report).contains("module team/db/aws 1.4.0"), "{}", message(&report));
        assert_eq!(user.faults(tree.edit("main.tf", "\"many\"", "5432")), NONE);
    }
}

#[test]
fn terraforms_token_goes_to_the_registry_alone() {
    let storage = Server::start();
    storage.serve("/db.tgz", Reply::ok(pack(&FILES.map(|(name, text)| (name, text.as_bytes())))));
    let server = registry("");
    let location = format!(r#"{{"location": "{}/db.tgz"}}"#, storage.url);
    server.serve("/api/modules/team/db/aws/1.4.0/download", Reply::ok(location));
    server.demand("Bearer open-sesame");
    let host = server.address;
    let tree = caller(&format!("{host}/team/db/aws"), "1.4");
    User::new().fails(&tree, "terraform login");

    let by_file = User::new();
    by_file.home.write(".terraformrc", format!("credentials \"{host}\" {{\n  token = \"open-sesame\"\n}}\n"));
    let by_login = User::new();
    let saved = format!(r#"{{"credentials": {{"{host}": {{"token": "open-sesame"}}}}}}"#);
    by_login.home.write(".terraform.d/credentials.tfrc.json", saved);
    let by_variable = User::new().with(&format!("TF_TOKEN_{}", host.to_string().replace('.', "_")), "open-sesame");
    for user in [by_file, by_login, by_variable] {
        user.fetch(&tree);
        assert_eq!(user.faults(&tree), SLIP);
    }
    assert!(storage.requests().iter().all(|request| request.authorization.is_none()));
}

#[test]
fn a_module_in_git_is_evaluated() {
    let repository = tree("");
    write_module(&repository, "modules/db");
    repository.commit();
    let tree = caller(&format!("git::file://{}//modules/db?ref=main", repository.root().display()), "");
    assert_eq!(faults(&User::new().check(&tree, &["--fetch"])), SLIP);
}

#[test]
fn what_init_has_left_is_read_while_it_is_what_the_call_asks_for() {
    let tree = caller("team/db/aws", "~> 1.0");
    write_module(&tree, ".terraform/modules/db");
    let record = r#"{"Key": "db", "Source": "registry.terraform.io/team/db/aws", "Version": "1.4.0", "Dir": ".terraform/modules/db"}"#;
    tree.write(".terraform/modules/modules.json", format!(r#"{{"Modules": [{record}]}}"#));
    let user = User::new();
    assert_eq!(user.faults(&tree), SLIP);
    assert_eq!(user.run(&tree, &["fetch", "--list"]).stdout, "");

    tree.edit("main.tf", "~> 1.0", "~> 1.0.0");
    assert_eq!(user.faults(&tree), NONE);
    assert_eq!(
        user.run(&tree, &["fetch", "--list"]).stdout,
        "module https://registry.terraform.io/team/db/aws ~1.0.0\n"
    );
    assert_eq!(user.faults(tree.edit("main.tf", "~> 1.0.0", "~> 1.0").edit("main.tf", "team/db", "other/db")), NONE);
}

#[test]
fn a_folder_of_sources_stands_for_a_module() {
    let outside = tree("");
    write_module(&outside, ".");
    let tree = caller("team/db/aws", "1.4.0");
    assert_eq!(faults(&tree.check(&["--source", &format!("team/db/aws={}", outside.root().display())])), SLIP);
    write_module(&tree, "vendor/db");
    assert_eq!(faults(&tree.write(".ekslint.yaml", "sources: {team/db/aws: vendor/db}\n").check(&[])), SLIP);
}

#[test]
fn this_tree_stands_for_its_own_address_but_not_for_an_older_tag() {
    let tree = caller("git::https://github.com/team/infra.git//modules/db", "");
    write_module(&tree, "modules/db");
    tree.commit().git(&["remote", "add", "origin", "git@github.com:team/infra"]);
    assert_eq!(faults(&tree.check(&[])), SLIP);
    assert_eq!(faults(&tree.edit("main.tf", "modules/db", "modules/db?ref=v0.1.0").check(&[])), NONE);
}
