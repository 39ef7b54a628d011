// Spells a value the same way for equal values, whichever file defines their class.

const MOST_ITEMS = 50;

/**
 * @param {any} value
 * @param {string[]} opaque The classes whose members do not count.
 * @returns {string}
 */
function show(value, opaque, depth = 0) {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "<function>";
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  const kind = Object.getPrototypeOf(value)?.constructor?.name ?? "";
  if (depth > 5 || opaque.includes(kind)) return `<${kind}>`;
  if (value instanceof Error) return `${kind}(${JSON.stringify(value.message)})`;
  if (value instanceof Date) return `Date(${value.getTime()})`;
  if (value instanceof RegExp) return String(value);
  const inner = (/** @type {unknown} */ it) => show(it, opaque, depth + 1);
  const isList = Array.isArray(value) || value instanceof Map || value instanceof Set || ArrayBuffer.isView(value);
  if (isList || (depth === 0 && typeof value.next === "function" && Symbol.iterator in value)) {
    const items = [];
    for (const item of /** @type {Iterable<unknown>} */ (value)) {
      if (items.push(inner(item)) === MOST_ITEMS) break;
    }
    return `${kind === "Array" ? "" : kind}[${items.join(", ")}]`;
  }
  const members = Object.entries(Object.getOwnPropertyDescriptors(value)).filter(([, it]) => it.enumerable);
  const shown = members.map(([name, it]) => `${name}: ${inner(it.get ?? it.value)}`);
  return `${kind === "Object" ? "" : kind}{${shown.join(", ")}}`;
}

module.exports = show;
