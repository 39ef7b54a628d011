// Run by tests/it/editors/vscode.rs, in its project. Usage: run.mjs HOME PICTURES MODEL_URL
//
// One editor serves all flows, since its start is what costs.

import * as python from "./python.mjs";
import * as typescript from "./typescript.mjs";
import { withWorkbench } from "./workbench.mjs";

const [home, pictures, model] = process.argv.slice(2);
const settings = { "resect.baseUrl": model, "resect.maxAttempts": 2, "resect.checkWithinMs": 60000 };
const flows = Object.entries({ ...python.flows, ...typescript.flows });

await withWorkbench(home, pictures, settings, async (code) => {
  for (const [name, flow] of flows) {
    const started = Date.now();
    try {
      await flow(code);
      console.log(`${name} has passed in ${Date.now() - started} ms`);
    } catch (error) {
      await code.picture(`failure-${name}`);
      console.log(`${name} has FAILED: ${error.stack}`);
      process.exitCode = 1;
    }
    await code.tidy();
  }
});
