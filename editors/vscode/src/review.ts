// What the user is shown besides Refactor Preview: refusals, the verdict, and uncertain sites that have no edit to tick.

import * as vscode from "vscode";
import { MessageType, type ShowMessageParams } from "vscode-languageclient/node";

interface Verdict {
  verdict: "SAFE" | "UNSAFE" | "UNPROVEN";
  message: string;
}

interface Preview {
  id: number;
  summary: string;
  sites: { site: string; text: string; reason: string; included: boolean }[];
}

const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;

/** A notification without a button is cut to one line, which is too short for a refusal. */
export function showMessage({ type, message }: ShowMessageParams): void {
  if (type === MessageType.Error) void showErrorMessage(message, "Close");
  else if (type === MessageType.Warning) void showWarningMessage(message, "Close");
  else void showInformationMessage(message);
}

export async function showVerdict({ verdict, message }: Verdict): Promise<void> {
  const show = { SAFE: showInformationMessage, UNPROVEN: showWarningMessage, UNSAFE: showErrorMessage }[verdict];
  if (await show(message, "Show Output")) await vscode.commands.executeCommand("resect.showOutput");
}

export async function askAboutSites({ id, summary, sites }: Preview): Promise<void> {
  const items = sites.map((it) => ({ label: it.site, description: it.text, detail: it.reason, picked: it.included }));
  const placeHolder = "Tick the sites that mean this symbol. The others are left as they are.";
  const picked = await vscode.window.showQuickPick(items, { title: summary, placeHolder, canPickMany: true, ignoreFocusOut: true });
  await (picked
    ? vscode.commands.executeCommand("resect.decide", id, picked.map((it) => it.label))
    : vscode.commands.executeCommand("resect.discard", id));
}
