// Starts the language server, and adds the commands that need VS Code's own controls.

import * as vscode from "vscode";
import { type LanguageClient, RenameRequest } from "vscode-languageclient/node";
import { API_KEY, LANGUAGES, createClient } from "./client";
import { type Form, askIntent, fillIn } from "./prompts";
import { askAboutSites, showMessage, showVerdict } from "./review";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("resect", { log: true });
  let starting = Promise.resolve();
  const restart = (): Promise<void> => (starting = starting.then(() => start(context, output)));
  const commands: Record<string, (argument: never) => unknown> = {
    "resect.prompt": (form: Form) => fillIn(form),
    "resect.ask": askIntent,
    "resect.rename": rename,
    "resect.setApiKey": () => setApiKey(context.secrets),
    "resect.showOutput": () => output.show(true),
    "resect.restart": restart,
  };
  context.subscriptions.push(
    output,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    context.secrets.onDidChange(restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    // Some settings decide what the server announces, which it does only at its start.
    vscode.workspace.onDidChangeConfiguration((it) => it.affectsConfiguration("resect") && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.stop();
}

async function start(context: vscode.ExtensionContext, output: vscode.LogOutputChannel): Promise<void> {
  try {
    await deactivate();
    client = await createClient(context, output);
    client.onNotification("resect/showVerdict", showVerdict);
    client.onNotification("resect/showPreview", askAboutSites);
    await client.start();
    // Only now, since the start puts a handler of its own in place.
    client.onNotification("window/showMessage", showMessage);
  } catch (error) {
    const message = `resect has not started (${String(error)}). Install it, or say where it is.`;
    void vscode.window.showErrorMessage(message, "Open Settings").then((choice) => {
      return choice && vscode.commands.executeCommand("workbench.action.openSettings", "resect.serverPath");
    });
  }
}

/** VS Code first asks the provider that was registered last, which may by now be another extension's. */
async function rename(): Promise<void> {
  if (client?.isRunning() && client.initializeResult?.capabilities.renameProvider) {
    const feature = client.getFeature(RenameRequest.method);
    feature.unregister("resect.rename");
    const registerOptions = { documentSelector: LANGUAGES, prepareProvider: true };
    feature.register({ id: "resect.rename", registerOptions });
  }
  await vscode.commands.executeCommand("editor.action.rename");
}

async function setApiKey(secrets: vscode.SecretStorage): Promise<void> {
  const prompt = "The model's API key. Leave it empty to forget the key.";
  const key = await vscode.window.showInputBox({ prompt, password: true, ignoreFocusOut: true });
  if (key !== undefined) await (key.trim() ? secrets.store(API_KEY, key.trim()) : secrets.delete(API_KEY));
}
