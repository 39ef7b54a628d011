// Starts the language server, and adds the commands that need VS Code's own controls.

import * as vscode from "vscode";
import {
  type LanguageClient,
  MessageType,
  PrepareRenameRequest,
  RenameRequest,
  State,
  WillRenameFilesRequest,
} from "vscode-languageclient/node";
import { API_KEY, LANGUAGES, createClient } from "./client";
import { followLink, showMessage, showVerdict } from "./messages";
import { type Preview, Previews } from "./preview";
import { endAllProgress } from "./progress";
import { type Check, type Form, askIntent, fillIn } from "./prompts";
import { VerifyStatus } from "./status";

interface Views {
  output: vscode.LogOutputChannel;
  previews: Previews;
  status: VerifyStatus;
}

let client: LanguageClient | undefined;
let starting = Promise.resolve();

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const output = vscode.window.createOutputChannel("resect", { log: true });
  const [previews, status] = [new Previews(output, context.subscriptions), new VerifyStatus(context.subscriptions)];
  const restart = (): Promise<void> => (starting = starting.then(() => start(context, { output, previews, status })));
  const check: Check = async (order) => client?.sendRequest<string | null>("resect/check", order).catch(() => null);
  const commands: Record<string, (argument: never) => unknown> = {
    "resect.prompt": (form: Form) => fillIn(form, check),
    "resect.ask": askIntent,
    "resect.rename": rename,
    "resect.goTo": followLink,
    "resect.cancelVerifyNext": () => vscode.commands.executeCommand("resect.verifyNext", false),
    "resect.showPreview": () => previews.reveal(),
    "resect.applyPreview": () => previews.finish("resect.apply"),
    "resect.discardPreview": () => previews.finish("resect.discard"),
    "resect.reviewSites": () => previews.reviewSites(),
    "resect.setApiKey": () => setApiKey(context.secrets),
    "resect.showOutput": () => output.show(true),
    "resect.restart": restart,
  };
  context.subscriptions.push(
    output,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    context.secrets.onDidChange(restart),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onWillRenameFiles((event) => event.waitUntil(updateImports(event))),
    // Some settings decide what the server announces, which it does only at its start.
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("resect") && restart()),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.stop();
}

async function start(context: vscode.ExtensionContext, { output, previews, status }: Views): Promise<void> {
  try {
    await deactivate();
    const started = (client = await createClient(context, output));
    started.onNotification("resect/showVerdict", showVerdict);
    started.onNotification("resect/showPreview", (preview: Preview) => previews.show(preview));
    started.onNotification("resect/status", ({ verifiesNext }: { verifiesNext: boolean }) => status.set(verifiesNext));
    // The client also starts a server again that has crashed.
    started.onDidChangeState(async ({ newState }) => {
      if (newState === State.Stopped) {
        endAllProgress();
        await previews.close();
      } else if (newState === State.Running) {
        await started.start();
        // Only now, since the start puts a handler of its own in place.
        started.onNotification("window/showMessage", showMessage);
        if (status.verifiesNext) await vscode.commands.executeCommand("resect.verifyNext");
      }
    });
    await started.start();
  } catch (error) {
    const message = `resect has not started (${String(error)}). Install it, or say where it is.`;
    void vscode.window.showErrorMessage(message, "Open Settings").then((choice) => {
      return choice && vscode.commands.executeCommand("workbench.action.openSettings", "resect.serverPath");
    });
  }
}

/** The move goes ahead whatever comes of this, so a failure is told. */
async function updateImports(event: vscode.FileWillRenameEvent): Promise<vscode.WorkspaceEdit | undefined> {
  if (!vscode.workspace.getConfiguration("resect").get("updateImportsOnMove")) return undefined;
  try {
    await starting;
    if (!client?.isRunning()) throw new Error("the server is not running");
    const params = client.code2ProtocolConverter.asWillRenameFilesParams(event);
    const edit = await client.sendRequest(WillRenameFilesRequest.type, params, event.token);
    if (event.token.isCancellationRequested) throw new Error("VS Code has not waited for them");
    return await client.protocol2CodeConverter.asWorkspaceEdit(edit);
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    showMessage({ type: MessageType.Warning, message: `resect: the move goes ahead, but imports were not updated: ${cause}` });
    return undefined;
  }
}

/** VS Code first asks the provider that was registered last, which may by now be another extension's. */
async function rename(): Promise<void> {
  await starting;
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme === "file" && client?.isRunning() && client.initializeResult?.capabilities.renameProvider) {
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(editor.document, editor.selection.active);
    const message = await client.sendRequest(PrepareRenameRequest.type, params).then(() => "", (error: Error) => error.message);
    if (message) return showMessage({ type: MessageType.Warning, message });
    const feature = client.getFeature(RenameRequest.method);
    feature.clear();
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
