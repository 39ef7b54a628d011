//! Each `/*= type */` in a sample gives the type of the expression that ends just before it; `?` is none.

use super::*;
use crate::text::{FilePath, offset};
use crate::typescript::Spanned;

#[track_caller]
fn check(sample: &str) {
    check_file("main.ts", sample);
}

#[track_caller]
fn check_file(name: &str, sample: &str) {
    let folder = tempfile::tempdir().expect("a folder");
    std::fs::write(folder.path().join("tsconfig.json"), r#"{"compilerOptions": {"strict": true}}"#)
        .expect("settings");
    std::fs::write(folder.path().join(name), format!("{sample}\nexport {{}};")).expect("a file");
    let workspace = crate::workspace::Workspace::open(folder.path()).expect("a workspace");
    let program =
        Program::new(workspace.snapshot(crate::workspace::Cancel::default()), std::sync::Arc::default());
    let (types, module) = (Types::new(&program), program.module(&FilePath::new(name)).expect("a module"));
    let mut wrong = Vec::new();
    for (at, _) in sample.match_indices("/*= ") {
        let wanted = sample[at + 4..].split(" */").next().unwrap_or_default();
        let end = offset(sample[..at].trim_end().len());
        let ending = module
            .nodes()
            .iter()
            .map(|it| Node::new(module, it.id()))
            .filter(|it| it.end() == end && it.is_expression());
        let node = ending
            .reduce(|outer, it| if outer.access().is_some() || outer.callee().is_some() { outer } else { it })
            .expect("an expression");
        let found = types
            .print(types.of_node(node), module, node.start())
            .map_or_else(|| "?".to_owned(), |it| it.text);
        if found != wanted {
            wrong.push(format!("{}: {found}, not {wanted}", node.text()));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn literals_widen_where_they_can_change() {
    check(
        r#"
        const a = "x"; let b = "x"; const c = { k: 1, l: [true] }; const d = [1, "a"] as const;
        a /*= "x" */; b /*= string */; c /*= { k: number; l: boolean[] } */; d /*= readonly [1, "a"] */;
        enum E { A, B } let e = E.A; const f = E.B; function g() { e /*= E */; f /*= E.B */; }
        const grown = []; grown.push(1); grown /*= number[] */;
        let late; late = "s"; late /*= string */;
        const { k, ...rest } = c; rest.l /*= boolean[] */;
        for (const [key, value] of new Map([["a", 1]])) { key /*= string */; value /*= number */; }
    "#,
    );
}

#[test]
fn generic_calls_type_their_callbacks() {
    check(
        r#"
        declare const names: (string | undefined)[];
        names.map((it) => it /*= string | undefined */);
        names.filter((it) => it !== undefined) /*= string[] */;
        names.filter((it) => it) /*= (string | undefined)[] */;
        names.reduce((sum, it) => sum + 1, 0) /*= number */;
        Promise.resolve(1).then(async (it) => [it]) /*= Promise<number[]> */;
        async function f() { const [a, b] = await Promise.all([Promise.resolve(1), "s"]); a /*= number */; b /*= string */; }
        Object.entries({ a: 1 }) /*= [string, number][] */;
        type Step<A, B> = (value: A) => B;
        declare function pipe<A, B, C>(value: A, one: Step<A, B>, two: Step<B, C>): C;
        declare function map<T, R>(change: (value: T) => R): Step<T[], R[]>;
        pipe([1], map((it) => `${it}`), map((it) => it.length)) /*= number[] */;
        class Box<T> { constructor(public value: T) {} self() { return this; } }
        class Crate extends Box<string> {}
        new Box(1).value /*= number */; new Crate("").self() /*= Crate */;
    "#,
    );
}

#[test]
fn tests_and_assignments_narrow() {
    check(
        r#"
        type Shape = { kind: "dot" } | { kind: "line"; length: number };
        function f(a: string | number | null, s: Shape, u: unknown, o?: { n?: number }) {
            if (a === null) return;
            a /*= string | number */;
            if (typeof a === "string") a /*= string */; else a /*= number */;
            switch (s.kind) { case "dot": break; default: s.length /*= number */; }
            if (u instanceof Error) u /*= Error */;
            if (Array.isArray(u)) u /*= any[] */;
            if (o?.n) { o.n /*= number */; [1].map(() => o.n /*= number | undefined */); }
            const isText = typeof a === "string";
            if (isText) a /*= string */;
            let next: Shape | undefined = s;
            while (next) { next /*= Shape */; next = o ? s : undefined; }
            next /*= undefined */;
        }
    "#,
    );
}

#[test]
fn type_operators_are_evaluated() {
    check(
        r#"
        interface User { id: number; name?: string }
        declare const a: Required<User>, b: Omit<User, "name">, c: ReturnType<() => User>, d: Record<string, User>;
        a.name /*= string */; b.id /*= number */; b.name /*= ? */; c.id /*= number */; d.any /*= User */;
        declare function get<T, K extends keyof T>(object: T, key: K): T[K];
        get(c, "id") /*= number */;
    "#,
    );
}

#[test]
fn conditional_and_template_types_are_evaluated() {
    check(
        r#"
        type Kind<T> = T extends string ? "text" : "other";
        declare const a: { it: Kind<1> }, b: { it: Kind<any> }, c: { it: `${"x" | "y"}-${1}` };
        declare const d: { [K in "id" as `get${Capitalize<K>}`]: number }, e: { [K in Uppercase<"a"> | Lowercase<"B">]: 1 };
        a.it /*= "other" */; [...b.it] /*= string[] */; c.it.length /*= number */; d.getId /*= number */; e.A /*= 1 */; e.b /*= 1 */;
        declare const joined: [...[string, number], boolean], both: (string | number) & (number | null);
        joined[2] /*= boolean */; both.toFixed() /*= string */;
        function f<T extends { n: number }, K extends keyof T>(object: T, key: K, kind: Kind<T>, n: T["n"]) {
            object[key] /*= T[K] */; key /*= K */; kind.length /*= number */; n.toFixed() /*= string */;
        }
        async function g<T>(value: T) { value! /*= NonNullable<T> */; const late = await value; late /*= Awaited<T> */; }
    "#,
    );
}

#[test]
fn a_callback_gives_pairs_where_its_call_has_to() {
    check(
        r#"
        const pairs = new Map(["a"].map((text, index) => [text, index])); pairs /*= Map<string, number> */;
        const object = Object.fromEntries(["a"].map((text) => [text, 1])); object.a /*= number */;
    "#,
    );
}

#[test]
fn an_optional_member_of_a_pattern_may_be_missing() {
    check(
        r#"
        function page({ limit, offset = 0 }: { limit?: number; offset?: number } = {}) {
            if (limit /*= number | undefined */ != null) offset /*= number */;
        }
        function top(options: { limit?: number } = {}) { if (options.limit /*= number | undefined */) return; }
    "#,
    );
}

#[test]
fn types_that_lead_to_themselves_come_to_an_end() {
    check(
        r#"
        function own<T extends Partial<T>>(value: Partial<T>) { const [first] = value; first /*= ? */; }
        type Paths<T> = T extends string ? T : Paths<[T]> | Paths<{ it: T }>;
        function walk<T>(path: Paths<T>) { path.length /*= ? */; }
    "#,
    );
}

#[test]
fn types_without_a_name_are_spelled_out() {
    check(
        r#"
        class Token {} namespace Space { export const a = 1; }
        declare const list: readonly bigint[], row: [string, number?, ...boolean[]], both: Token & { a: any };
        list /*= readonly bigint[] */; row /*= [string, number?, ...boolean[]] */; both /*= Token & { a: any } */;
        Token /*= typeof Token */; Space /*= typeof Space */;
        const isText = (it: unknown): it is string => typeof it === "string"; [isText] /*= ((it: unknown) => it is string)[] */;
        const count = <T extends object = Token>(...all: T[]) => all.length; [count] /*= (<T extends object = Token>(...all: T[]) => number)[] */;
        declare const loose: { "first-name"?: symbol }; const copy = { ...loose, n: 1 }; copy.n /*= number */;
        function f<T extends { id: 1 }>({ id, ...rest }: T, key: keyof T) { rest /*= Omit<T, "id"> */; key /*= keyof T */; }
    "#,
    );
}

#[test]
fn rarer_tests_narrow_too() {
    check(
        r#"
        class Cat { purr = 1; } class Dog { bark = 2; }
        type Reply = { ok: true; value: number } | { ok: false; value: string };
        declare function assert(test: unknown): asserts test;
        function f(pet: Cat | Dog, u: unknown, s: string, mixed: 1 | "a" | true | (() => void) | undefined, { ok, value }: Reply) {
            if ("purr" in pet) pet /*= Cat */; else pet /*= Dog */;
            if (typeof u === "number") u /*= number */;
            if (typeof u === "object") u /*= object | null */;
            if (u === "on") u /*= "on" */;
            if (s === "on") s /*= "on" */;
            if (typeof mixed === "number") mixed /*= 1 */;
            if (typeof mixed === "undefined") mixed /*= undefined */;
            if (ok) value /*= number */;
            assert(typeof u === "bigint" || typeof u === "symbol");
            if (typeof u !== "symbol") u /*= bigint */;
        }
    "#,
    );
}

#[test]
fn what_cannot_be_known_or_named_is_not_printed() {
    check(
        r#"
        import { thing } from "missing";
        type Opaque = typeof thing; declare const maybe: Opaque | null; const sure = maybe!; sure /*= Opaque */;
        thing /*= ? */; [thing] /*= ? */;
        function make() { class Local {} return new Local(); }
        make() /*= ? */;
        function circle() { return circle2(); } function circle2() { return circle(); }
        circle() /*= ? */;
    "#,
    );
}

#[test]
fn jsdoc_tags_type_javascript() {
    check_file(
        "main.js",
        r#"
        /** @typedef {{ row: number, seat?: string }} Place */
        /**
         * A plant. `@property {string} quoted` is none.
         * @template [T=string]
         * @typedef {Object} Plant
         * @property {number} height - in metres
         * @property {T} [label]
         * @property {object} pot
         * @property {?String} pot.colour
         */
        /**
         * @callback Visit
         * @param {Plant<boolean>} plant
         * @param {...number} rest
         * @returns {string[]}
         */
        /**
         * @param {Place} a
         * @param b {Array.<Plant>}
         * @param {Object} options
         * @param {number=} options.size
         * @param {Object[]} options.rows
         * @param {string} options.rows[].id
         * @param {{
         *   deep: number
         *   other: Object.<string, Place>
         * }} taken
         * @param {string} [c]
         * @param {string} [d="]"]
         * @param {...boolean} more
         * @returns {Promise<Place>}
         */
        function f(a, b, options, { deep, other }, c, d = "]", ...more) {
            a.seat /*= string | undefined */; b[0].label /*= string | undefined */; b[0].pot.colour /*= string | null */;
            b[0].quoted /*= ? */; options.size /*= number | undefined */; options.rows[0].id /*= string */;
            deep /*= number */; other.x.row /*= number */; c /*= string | undefined */; d /*= string */;
            more /*= boolean[] */;
            /** @typedef {bigint[]} Place */
            /** @type {Place} */ const inner = g(); inner[0] /*= bigint */;
        }
        /** @type {Visit} */ function visit(plant, n) { plant.label /*= boolean | undefined */; n /*= number */; }
        visit() /*= string[] */;
        /** @type {function(string, number=): Place} */ const make = (s, n) => { s /*= string */; };
        make("").row /*= number */;
        /** @template T @param {T[]} list @returns {T} */ export const first = (list) => list[0];
        first([1]) /*= number */;
        /** @param {*} it @returns {it is string} */ function isText(it) {}
        /** @param {string | number} it */ function h(it) { if (isText(it)) it /*= string */; }
        const cast = /** @type {Place} */ (JSON.parse("")); cast.row /*= number */;
        const fixed = /** @type {const} */ ([1]); fixed /*= readonly [1] */;
        /** @satisfies {Record<string, (n: number) => void>} */ const table = { a(n) { n /*= number */; } };
        /** @template V */ class Box {
            /** @type {V[]} */ all = [];
            constructor() { /** @type {Map<string, V>} */ this.byName = new Map(); }
            /** @type {number} */ get size() { return g(); }
        }
        /** @extends {Box<Date>} */ class Diary extends Box {}
        new Diary().all /*= Date[] */; new Diary().byName /*= Map<string, Date> */; new Diary().size /*= number */;
        /** @this {Place} */ function method() { this.row /*= number */; }
        const Made = class { n = 1 };
        /** @param {Made} made @param {what is this} broken @param {Lost} lost */
        function k(made, broken, lost, /** @type {RegExp} */ inline) {
            made.n /*= number */; broken /*= ? */; lost /*= ? */; inline /*= RegExp */;
        }
    "#,
    );
}
