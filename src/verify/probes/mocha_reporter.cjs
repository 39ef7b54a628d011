// A reporter for mocha that tells the probe of each test.

const probe = require("./node_probe.cjs");

probe.isMocha = true;

/** @param {any} test */
const idOf = (test) => `${test.file}::${test.fullTitle()}`;

/** @param {import("node:events")} runner */
module.exports = function (runner) {
  runner.on("test", (test) => (probe.test = idOf(test)));
  runner.on("test end", () => (probe.test = null));
  for (const [event, outcome] of Object.entries({ pass: "passed", fail: "failed", pending: "skipped" })) {
    runner.on(event, (test, error) => probe.record("test", [idOf(test), { outcome, message: String(error ?? "") }]));
  }
};
