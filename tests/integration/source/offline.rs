//! Only `fetch` opens a connection.

use super::*;

#[test]
fn no_other_command_opens_a_connection() {
    let server = repository();
    let (url, host) = (&server.url, server.address);
    let tree = release(url, "1.x");
    tree.write(
        "oci/web.yaml",
        tree.read("web.yaml")
            .replace("default, url: 'http", "oci, url: 'oci")
            .replace("namespace: default", "namespace: oci"),
    );
    tree.write(
        "base/kustomization.yaml",
        format!("resources: ['{url}/all.yaml', '{url}/team/repo.git//db?ref=main']\n"),
    );
    tree.write("chart/Chart.yaml", chart_file("shop", "0.1.0"));
    tree.write("chart/values.schema.json", format!(r#"{{"$ref": "{url}/values.json"}}"#));
    tree.write("chart/templates/host.yaml", "# {{ getHostByName \"localhost\" }}\n");
    tree.write("main.tf", format!("module \"db\" {{\n  source = \"{host}/team/db/aws\"\n}}\n"));
    tree.commit().git(&["remote", "add", "origin", &format!("{url}/team/own.git")]);
    // Whatever was meant for another machine would come to this server too.
    let user = User::new().with("ALL_PROXY", url).with("HTTPS_PROXY", url).with("http_proxy", url);

    let opened = serde_json::json!({"textDocument": {
        "uri": format!("file://{}", tree.path("web.yaml").display()), "languageId": "yaml", "version": 1, "text": tree.read("web.yaml"),
    }});
    let session = [
        serde_json::json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}),
        serde_json::json!({"jsonrpc": "2.0", "method": "initialized", "params": {}}),
        serde_json::json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": opened}),
        serde_json::json!({"jsonrpc": "2.0", "id": 2, "method": "shutdown"}),
        serde_json::json!({"jsonrpc": "2.0", "method": "exit"}),
    ];
    let session =
        session.map(|message| format!("Content-Length: {}\r\n\r\n{message}", message.to_string().len())).concat();
    let commands: [&[&str]; 9] = [
        &["check"],
        &["check", "--staged"],
        &["check", "--base", "HEAD", "--fix"],
        &["plan"],
        &["render", "base", "chart"],
        &["fetch", "--list"],
        &["rules"],
        &["server"],
        &["init"],
    ];
    for args in commands {
        let output = user.equip(tree.command(args)).write_stdin(session.clone()).output().unwrap();
        assert!(!output.stdout.is_empty() || !output.stderr.is_empty(), "{args:?}");
        assert_eq!(server.connections(), 0, "{args:?}");
    }

    User::new().run(&tree, &["fetch"]);
    let asked = server.paths().join(" ");
    for path in ["/index.yaml", "/v2/", "/all.yaml", "/team/repo.git", "/values.json", "/.well-known/terraform.json"] {
        assert!(asked.contains(path), "{path} is not among {asked}");
    }
}
