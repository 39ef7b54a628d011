// A reporter for `node:test` that tells the probe of each test.

const probe = require("./node_probe.cjs");

probe.swapIn();

/**
 * @param {AsyncIterable<{ type: string, data: any }>} events
 * @returns {AsyncIterable<string>}
 */
module.exports = async function* (events) {
  /** The names of the tests and suites that have started, by their depth. @type {string[]} */
  const names = [];
  /** @type {Map<string, number>} */
  const seen = new Map();
  for await (const { type, data } of events) {
    if (type === "test:start") names[data.nesting] = data.name;
    if (type !== "test:pass" && type !== "test:fail") continue;
    const error = data.details?.error;
    if (error?.failureType === "subtestsFailed" || (data.details?.type === "suite" && !error)) continue;
    const file = String(data.file).replace(/^file:\/\//, "");
    const title = `${file}::${[...names.slice(0, data.nesting), data.name].join(" ")}`;
    // Two tests may have one title.
    const rank = (seen.get(title) ?? 0) + 1;
    seen.set(title, rank);
    const outcome = data.skip || data.todo ? "skipped" : error ? "failed" : "passed";
    const message = String(error?.cause?.message ?? error?.message ?? "").slice(0, 2000);
    probe.record("test", [rank > 1 ? `${title} (${rank})` : title, { outcome, message }]);
    // Counters know only their file, so one with a test that may fail vouches for nothing.
    if (data.todo && error) probe.record("test", [file, { outcome: "skipped" }]);
    if (outcome === "failed") yield `${title}: ${message}\n`;
  }
};
