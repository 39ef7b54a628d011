// Applies the server's edits.
//
// The protocol makes a new file in two steps, and a Save All between them leaves it empty on disk. Here it is one step.

import * as vscode from "vscode";
import { type ApplyWorkspaceEditResult, CreateFile, type LanguageClient, TextDocumentEdit, type WorkspaceEdit } from "vscode-languageclient/node";

export async function applyEdit(client: LanguageClient, edit: WorkspaceEdit): Promise<ApplyWorkspaceEditResult> {
  const changes = edit.documentChanges ?? [];
  const created = new Map(changes.filter((change) => CreateFile.is(change)).map(({ uri }) => [uri, ""]));
  const rest = changes.filter((change, index) => {
    // A file may also be edited, moved away, and then made anew. Its filling is the edit that follows its creation.
    const creation = changes[index - 1];
    if (!TextDocumentEdit.is(change) || !CreateFile.is(creation)) return !CreateFile.is(change);
    created.set(creation.uri, change.edits.map((part) => ("newText" in part ? part.newText : "")).join(""));
    return false;
  });
  const converted = await client.protocol2CodeConverter.asWorkspaceEdit({ documentChanges: rest });
  for (const [uri, text] of created) converted.createFile(vscode.Uri.parse(uri), { contents: new TextEncoder().encode(text) });

  const versions = new Map(vscode.workspace.textDocuments.map((open) => [open.uri.toString(), open.version]));
  const isOutdated = ({ textDocument: { uri, version } }: TextDocumentEdit): boolean =>
    version !== null && (versions.get(vscode.Uri.parse(uri).toString()) ?? version) !== version;
  if (rest.some((change) => TextDocumentEdit.is(change) && isOutdated(change))) return { applied: false };
  // As a refactoring, it is saved by the user's `files.refactoring.autoSave`.
  return { applied: await vscode.workspace.applyEdit(converted, { isRefactoring: true }) };
}
