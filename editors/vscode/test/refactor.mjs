// Run by tests/it/editors/vscode.rs, in its project. Usage: refactor.mjs HOME PICTURES MODEL_URL

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { withWorkbench } from "./workbench.mjs";

const [home, pictures, model] = process.argv.slice(2);

await withWorkbench(home, pictures, { "resect.baseUrl": model }, async (code) => {
  await code.goTo("cart.ts", 7, 7, 13);
  await code.refactor("Extract variable");
  await code.answer("Name of the new variable", "isLarge");
  await code.expect("cart.ts", "const isLarge = amount >= 100;\n  if (isLarge) {");

  // TypeScript's own rename would go through with this one.
  await code.goTo("cart.ts", 7, 10);
  await code.rename("discount");
  await code.told(/resect: .*discount/);
  await code.picture("refusal");
  await code.expect("cart.ts", "const isLarge");

  await code.command("resect: Verify the Next Refactoring");
  await code.told("will be verified");
  await code.goTo("cart.ts", 7, 11);
  await code.rename("isBig");
  await (await code.told(/resect: SAFE/)).getByRole("button", { name: "Show Output" }).click();
  await code.page.locator(".output-view", { hasText: /tests.\(Passed\)/ }).waitFor();
  await code.picture("verdict");
  await code.expect("cart.ts", "const isBig");
  await code.command("Notifications: Clear All Notifications");

  await code.goTo("bills.ts", 2, 4);
  await code.rename("settle");
  const [certain, uncertain] = ["Bill().paysettle", "item.paysettle"].map((it) => code.previewRow(it));
  assert.deepEqual([await certain.isChecked(), await uncertain.isChecked()], [true, false]);
  await code.preview.locator(".monaco-list-row", { hasText: "new Bill()" }).first().click();
  await code.page.locator(".monaco-diff-editor .view-line", { hasText: "settle" }).first().waitFor();
  await code.picture("preview");
  await uncertain.click();
  await code.apply();
  await code.expect("desk.ts", "new Bill().settle() + item.settle()");

  await code.goTo("bills.ts", 2, 5);
  await code.keyboard.press("Control+Z");
  await code.expect("desk.ts", "new Bill().pay() + item.pay()");
  assert(!readFileSync("src/bills.ts", "utf8").includes("settle"));

  await code.goTo("bills.ts", 6, 4);
  await code.refactor("Split class");
  await code.page.locator(".quick-input-widget:visible", { hasText: "1 Selected" }).waitFor();
  await code.picture("methods");
  await code.keyboard.press("Enter");
  await code.answer("Name of the new class", "Noted");
  await code.expect("bills.ts", "class Bill extends Noted");

  await code.goTo("desk.ts", 3, 18);
  await code.pointAt("Change the signature");
  // A question must not wait for the server, or VS Code may forget the action meanwhile.
  code.signalServer("STOP");
  await code.keyboard.press("Enter");
  await code.answer("Parameters", "item, rush = false");
  code.signalServer("CONT");
  await code.expect("desk.ts", "close(item: any, rush = false)");

  await code.goTo("cart.ts", 5, 18);
  await code.refactor("Move `total`");
  await code.answer("Move total to", "src/sums.ts");
  await code.previewRow("cart.test.ts").first().waitFor();
  await code.picture("move");
  await code.apply();
  await code.expect("sums.ts", "export function total(");
  await code.expect("cart.test.ts", 'from "./sums.js"');

  await code.command("resect: Set the Model's API Key");
  await code.answer("API key", "sk-kept-secret");
  await code.goTo("cart.ts", 1, 2);
  await code.refactor("Refactor with AI");
  await code.answer("What should be done?", "make it clearer");
  await code.told("plans: Name the shouting");
  await code.previewRow("shout").first().waitFor();
  await code.picture("ai");
  await code.apply();
  await code.expect("cart.ts", "function shout(");
});
