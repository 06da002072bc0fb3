import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

const FILES = "**/*.{yaml,yml,json,tf,tofu,tfvars,csv,sh,tpl,tmpl,tftpl,j2,template,gotmpl}";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const command = workspace.getConfiguration("ekslint").get("path", "ekslint");
  const watcher = workspace.createFileSystemWatcher(FILES);
  client = new LanguageClient(
    "ekslint",
    { command, args: ["server"] },
    {
      documentSelector: [{ scheme: "file", pattern: FILES }],
      synchronize: { fileEvents: watcher },
    },
  );
  context.subscriptions.push(watcher);
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
