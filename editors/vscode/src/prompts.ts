// Asks the questions that come with a code action, and then runs it.

import * as vscode from "vscode";
import { pickFile } from "./picker";

type Question = { field: string; prompt: string } & (
  | { kind: "text" | "file"; value: string }
  | { kind: "choices"; choices: string[]; picked: string[] }
);

export interface Form {
  order: object;
  questions: Question[];
  root: string;
}

/** Says why an order would be refused with its answers. */
export type Check = (order: object) => Promise<string | null | undefined>;

export async function fillIn({ order, questions, root }: Form, check?: Check): Promise<void> {
  const answers: Record<string, string | string[]> = {};
  for (const question of questions) {
    const faultOf = (text: string) => check?.({ ...order, answers: { ...answers, [question.field]: text.trim() } });
    const answer = await ask(question, vscode.Uri.parse(root), faultOf);
    // An empty list of parameters is an answer.
    if (answer === undefined || (answer.length === 0 && question.field !== "parameters")) return;
    answers[question.field] = answer;
  }
  await vscode.commands.executeCommand("resect.run", { ...order, answers });
}

export async function askIntent(): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor) return;
  const [start, end] = [editor.selection.start, editor.selection.end].map(({ line, character }) => ({ line, character }));
  const uri = editor.document.uri.toString();
  const question: Question = { field: "intent", prompt: "What should be done?", kind: "text", value: "" };
  await fillIn({ order: { uri, range: { start, end } }, questions: [question], root: uri });
}

async function ask(
  question: Question,
  root: vscode.Uri,
  validateInput: vscode.InputBoxOptions["validateInput"],
): Promise<string | string[] | undefined> {
  switch (question.kind) {
    case "text": {
      const { prompt, value } = question;
      return (await vscode.window.showInputBox({ prompt, value, validateInput, ignoreFocusOut: true }))?.trim();
    }
    case "file":
      return pickFile(question.prompt, question.value, root);
    case "choices": {
      const items = question.choices.map((label) => ({ label, picked: question.picked.includes(label) }));
      const picked = await vscode.window.showQuickPick(items, { title: question.prompt, canPickMany: true });
      return picked?.map((it) => it.label);
    }
  }
}
