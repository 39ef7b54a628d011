// Refusals, warnings and verdicts, with places that can be clicked.

import * as vscode from "vscode";
import { MessageType, type Range, type ShowMessageParams } from "vscode-languageclient/node";

export interface Place {
  label: string;
  uri: string | null;
  range: Range;
}

interface Verdict {
  verdict: "SAFE" | "UNSAFE" | "UNPROVEN";
  message: string;
}

const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;

/** A notification without a button is cut to one line, which is too short for a refusal. */
export function showMessage({ type, message, places = [], anyway }: ShowMessageParams & { places?: Place[]; anyway?: number }): void {
  const text = withLinks(message, places);
  if (anyway !== undefined) void offerAnyway(text, anyway);
  else if (type === MessageType.Error) void showErrorMessage(text, "Close");
  else if (type === MessageType.Warning) void showWarningMessage(text, "Close");
  else void showInformationMessage(text);
}

async function offerAnyway(refusal: string, id: number): Promise<void> {
  const choice = await showWarningMessage(refusal, "Close", "Refactor anyway");
  if (choice === "Refactor anyway") await vscode.commands.executeCommand("resect.anyway", id);
}

export async function showVerdict({ verdict, message }: Verdict): Promise<void> {
  const show = { SAFE: showInformationMessage, UNPROVEN: showWarningMessage, UNSAFE: showErrorMessage }[verdict];
  if (await show(message, "Show Output")) await vscode.commands.executeCommand("resect.showOutput");
}

export async function reveal({ uri, range: { start, end } }: Omit<Place, "label">, preserveFocus = false): Promise<void> {
  if (!uri) return;
  const selection = new vscode.Range(start.line, start.character, end.line, end.character);
  const editor = await vscode.window.showTextDocument(vscode.Uri.parse(uri), { selection, preserveFocus });
  editor.revealRange(selection, vscode.TextEditorRevealType.InCenter);
}

/** VS Code cuts a message after this many characters, and counts the addresses of links. */
const LONGEST_MESSAGE = 1000;
/** The places of the messages so far. A link holds only its number here, which keeps it short. */
const linked: Place[] = [];

export async function followLink(number: number): Promise<void> {
  const place = linked[number];
  if (place) await reveal(place);
}

/** `places` are in the order in which the message names them. */
function withLinks(message: string, places: Place[]): string {
  let [text, rest] = ["", message];
  for (const place of places) {
    const at = rest.indexOf(place.label);
    // A bracket would end the link's label.
    const link = `[${place.label.replaceAll("[", "［").replaceAll("]", "］")}](command:resect.goTo?${linked.length})`;
    if (at < 0 || text.length + at + link.length > LONGEST_MESSAGE) break;
    linked.push(place);
    text += rest.slice(0, at) + link;
    rest = rest.slice(at + place.label.length);
  }
  return text + rest;
}
