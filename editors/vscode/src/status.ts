// Shows in the status bar that the next refactoring will be verified.

import * as vscode from "vscode";

export class VerifyStatus {
  verifiesNext = false;
  private readonly item = vscode.window.createStatusBarItem("resect.verify", vscode.StatusBarAlignment.Left);

  constructor(subscriptions: vscode.Disposable[]) {
    this.item.name = "resect: Verification";
    this.item.text = "$(beaker) resect: will verify";
    this.item.tooltip = "The next refactoring that is applied has to pass the project's checks. Click to turn that off.";
    this.item.command = "resect.cancelVerifyNext";
    subscriptions.push(this.item);
  }

  set(verifiesNext: boolean): void {
    this.verifiesNext = verifiesNext;
    void vscode.commands.executeCommand("setContext", "resect.verifiesNext", verifiesNext);
    if (verifiesNext) this.item.show();
    else this.item.hide();
  }
}
