// Flows in the TypeScript files of the project, beside VS Code's own support for them.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";

export const flows = {
  async extractAndVerify(code) {
    await code.goTo("src/cart.ts", 7, 7, 13);
    await code.refactor("Extract variable");
    await code.answer("Name of the new variable", "isLarge");
    await code.expect("src/cart.ts", "const isLarge = amount >= 100;\n  if (isLarge) {");

    // TypeScript's own rename would go through with this one.
    await code.goTo("src/cart.ts", 7, 10);
    await code.rename("discount");
    await code.told(/resect: .*discount/);
    await code.expect("src/cart.ts", "const isLarge");

    await code.command("resect: Verify the Next Refactoring");
    await code.told("will be verified");
    await code.goTo("src/cart.ts", 7, 11);
    await code.rename("isBig");
    await (await code.told(/resect: SAFE/)).getByRole("button", { name: "Show Output" }).click();
    await code.page.locator(".output-view", { hasText: /tests.\(Passed\)/ }).waitFor();
    await code.picture("verdict");
    await code.expect("src/cart.ts", "const isBig");
    await code.keyboard.press("Control+J");
  },

  async renameAndUndo(code) {
    await code.goTo("src/bills.ts", 2, 4);
    await code.rename("settle");
    await code.site("src/desk.ts:4:").click();
    await code.keyboard.press("Enter");
    await code.apply();
    await code.expect("src/desk.ts", "new Bill().settle() + item.settle()");

    await code.goTo("src/bills.ts", 2, 5);
    await code.keyboard.press("Control+Z");
    await code.expect("src/desk.ts", "new Bill().pay() + item.pay()");
    assert(!readFileSync("src/bills.ts", "utf8").includes("settle"));
  },

  async prompts(code) {
    await code.goTo("src/bills.ts", 6, 4);
    await code.refactor("Split class");
    await code.page.locator(".quick-input-widget:visible", { hasText: "1 Selected" }).waitFor();
    await code.picture("methods");
    await code.keyboard.press("Enter");
    await code.answer("Name of the new class", "Noted");
    await code.expect("src/bills.ts", "class Bill extends Noted");

    await code.goTo("src/desk.ts", 3, 18);
    await code.pointAt("Change the signature");
    // A question must not wait for the server, or VS Code may forget the action meanwhile.
    code.signalServer("STOP");
    await code.keyboard.press("Enter");
    await code.asked("Parameters").waitFor().finally(() => code.signalServer("CONT"));
    await code.answer("Parameters", "item, rush = false");
    await code.expect("src/desk.ts", "close(item: any, rush = false)");
  },

  async aModelsPlan(code) {
    await code.restartBy(async () => {
      await code.command("resect: Set the Model's API Key");
      await code.answer("API key", "sk-kept-secret");
    });
    await code.goTo("src/cart.ts", 1, 2);
    await code.refactor("Refactor with AI");
    await code.answer("What should be done?", "make it clearer");
    await code.page.locator(".tab", { hasText: "Preview: Name the shouting" }).waitFor();
    await code.told("Planned by");
    await code.previewed("shout");
    await code.picture("ai");
    await code.keyboard.press("Control+Enter");
    await code.expect("src/cart.ts", "function shout(");
  },

  async aModelThatTakesTooLong(code) {
    const ask = async () => {
      await code.goTo("src/cart.ts", 1, 2);
      await code.refactor("Refactor with AI");
      await code.answer("What should be done?", "take your time");
    };
    await ask();
    const progress = await code.told("attempt 1 of 2");
    await code.picture("cancel");
    await progress.getByRole("button", { name: "Cancel" }).click();
    await code.told("cancelled");

    const settings = JSON.parse(readFileSync(".vscode/settings.json", "utf8"));
    await code.restartBy(() => writeFileSync(".vscode/settings.json", JSON.stringify({ ...settings, "resect.timeout": 1 })));
    await ask();
    await code.told("within 1 s");
  },
};
