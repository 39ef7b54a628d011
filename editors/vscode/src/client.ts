// Which server runs, and what it is told.
//
// The manifest gives the server's path, the endpoint, `verify` and `format` the scope `machine`, so no workspace can set them.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  DidSaveTextDocumentNotification,
  type InitializeParams,
  LanguageClient,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { applyEdit } from "./edits";
import { showProgress } from "./progress";

export const API_KEY = "apiKey";
export const LANGUAGES = [
  ...["python", "typescript", "typescriptreact", "javascript", "javascriptreact"].map((language) => ({ language })),
  // By their names, since VS Code knows these languages only through other extensions.
  { pattern: "**/*.{vue,svelte,astro}" },
].map((filter) => ({ ...filter, scheme: "file" }));

class Client extends LanguageClient {
  protected override fillInitializeParams(params: InitializeParams): void {
    super.fillInitializeParams(params);
    const flags = ["prompts", "previews", "texts", "asksFirst", "verdicts", "status", "explainsRenames", "offersAnyway"];
    params.capabilities.experimental = { resect: Object.fromEntries(flags.map((flag) => [flag, true])) };
  }
}

export async function createClient(
  context: vscode.ExtensionContext,
  outputChannel: vscode.LogOutputChannel,
): Promise<LanguageClient> {
  const bundled = context.asAbsolutePath(process.platform === "win32" ? "server/resect.exe" : "server/resect");
  const chosen = vscode.workspace.getConfiguration("resect").get<string>("serverPath");
  const key = await context.secrets.get(API_KEY);
  // The key is not among the settings, which a trace of the protocol would show. The folder is not the
  // workspace, where Windows would look for the program first.
  const options = { cwd: homedir(), env: key ? { ...process.env, RESECT_API_KEY: key } : process.env };
  const server = { command: chosen || (existsSync(bundled) ? bundled : "resect"), args: ["lsp"], options };
  const client: LanguageClient = new Client("resect", "resect", server, {
    documentSelector: LANGUAGES,
    outputChannel,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    initializationOptions: settings,
    middleware: {
      workspace: {
        configuration: () => [settings()],
        handleApplyEdit: ({ edit }) => applyEdit(client, edit),
        // The extension sends this itself, also while the server is still starting.
        willRenameFiles: () => Promise.resolve(undefined),
      },
      handleWorkDoneProgress: (token, progress, next) => showProgress(client, token, progress) || next(token, progress),
      async didOpen(document, next) {
        await next(document);
        // So the server can tell a document that has outlived its file from one that holds unsaved work.
        const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
        if (!document.isDirty) await client.sendNotification(DidSaveTextDocumentNotification.type, { textDocument });
      },
      async prepareRename(document, position, token, next) {
        try {
          return await next(document, position, token);
        } catch (error) {
          // A refusal here would hand the rename to another extension. So it goes on, and is refused once it has a name.
          if (error instanceof Error && error.message.startsWith("resect: ")) return document.getWordRangeAtPosition(position);
          throw error;
        }
      },
      async provideCodeActions(document, range, context, token, next) {
        const actions = await next(document, range, context, token);
        actions?.forEach(fitToMenu);
        return actions;
      },
    },
  });
  return client;
}

function fitToMenu(action: vscode.CodeAction | vscode.Command): void {
  // The menu mixes ours with another server's, which have much the same titles.
  action.title += " (resect)";
  // VS Code resolves an action that has no edit before it runs the command. If it refreshes its light bulb
  // during that wait, it forgets the command's arguments and shows "Actual command not found".
  if (action instanceof vscode.CodeAction && action.command) action.edit ??= new vscode.WorkspaceEdit();
}

function settings(): Record<string, unknown> {
  const all = vscode.workspace.getConfiguration("resect");
  const ofModel = ["apiType", "model", "baseUrl", "timeout", "maxAttempts"];
  const names = ["preview", "verify", "format", "rename", "updateImportsOnMove", "checkWithinMs", ...ofModel];
  const set = names.map((name) => [name, all.get(name)]).filter(([, value]) => value !== "");
  return { ...Object.fromEntries(set), trusted: vscode.workspace.isTrusted };
}
