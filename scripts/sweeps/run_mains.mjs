// Runs programs one after another in this process, and prints a line of JSON with what each has logged.
// Usage: node --import tsx run_mains.mjs MAIN…

import { once } from "node:events";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { format } from "node:util";

let logged = [];
const fail = (error) => logged.push(`fails: ${error}`);
console.log = (...parts) => logged.push(format(...parts));
process.on("uncaughtException", fail);

for (const main of process.argv.slice(2)) {
  logged = [];
  process.chdir(dirname(main));
  await import(pathToFileURL(main)).catch(fail);
  // Without a turn of the loop, the event comes only once.
  setImmediate(() => {});
  await once(process, "beforeExit").catch(fail);
  process.stdout.write(`${JSON.stringify(logged.join("\n"))}\n`);
}
