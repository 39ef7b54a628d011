// What the uncertain sites call while they are traced. The symbol has a new name in this run, and nothing else has.

const { apply } = Reflect;

/**
 * @param {[string, string]} names The old one and the new one.
 * @param {(kind: string, value: unknown) => void} record
 */
module.exports = ([oldName, newName], record) => {
  /** @type {Set<string>} */
  const seen = new Set();

  /**
   * @param {number} number
   * @param {string} sighting
   */
  function note(number, sighting) {
    if (seen.has(`${number} ${sighting}`)) return;
    record("saw", [number, sighting === "other" ? { other: "" } : sighting]);
    seen.add(`${number} ${sighting}`);
  }

  /**
   * Stands before the dot for one access, tells what it has met, and lets it go on.
   * @param {number} number
   * @param {boolean} isCalled
   * @param {boolean} isSpelled Whether the site has the name in it. No edit can make a computed one follow.
   * @param {any} owner
   */
  return (number, isCalled, isSpelled, owner) => {
    if (owner === null || owner === undefined) return owner;
    const keyFor = (/** @type {string | symbol} */ key) => {
      if (key !== oldName) {
        if (!isSpelled) note(number, "unrelated");
        return key;
      }
      const [hasOld, hasNew] = [oldName in Object(owner), newName in Object(owner)];
      if (hasOld !== hasNew) note(number, hasOld ? "other" : isSpelled ? "symbol" : "unclear");
      // An object with neither may have left out an optional member.
      else if (Object(owner) === owner) note(number, "unclear");
      return hasNew && !hasOld ? newName : key;
    };
    /** @type {ProxyHandler<object>} */
    const handler = {
      get(_, key) {
        const value = owner[keyFor(key)];
        return isCalled && typeof value === "function" ? (/** @type {unknown[]} */ ...given) => apply(value, owner, given) : value;
      },
      set: (_, key, value) => Reflect.set(Object(owner), keyFor(key), value),
      deleteProperty: (_, key) => Reflect.deleteProperty(Object(owner), keyFor(key)),
    };
    return new Proxy({}, handler);
  };
};
