//! What the built-in functions do, as far as it is simple to say.

use crate::typescript::syntax::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Model {
    /// It looks at its receiver and its arguments, and calls the functions among them.
    Reads,
    /// The same, and it throws on some values.
    Checks,
    /// It changes its receiver.
    Changes,
    /// It shows its arguments to the world outside.
    Prints,
    /// It looks at the clock or at chance.
    Varies,
}

const CALLS_BACK: [&str; 14] = [
    "map",
    "filter",
    "forEach",
    "some",
    "every",
    "find",
    "findIndex",
    "findLast",
    "findLastIndex",
    "flatMap",
    "reduce",
    "reduceRight",
    "sort",
    "toSorted",
];

/// Of `Math.max`, `String` or `new Map`.
pub(super) fn of_global(path: &str, argument_count: usize) -> Option<Model> {
    let (owner, name) = path.split_once('.').unwrap_or((path, ""));
    Some(match (owner, name) {
        ("Math", "random") | ("Date" | "performance", "now") => Model::Varies,
        ("Date", "") if argument_count == 0 => Model::Varies,
        ("console", _) => Model::Prints,
        ("JSON", _)
        | ("BigInt" | "RegExp" | "URL" | "decodeURIComponent" | "decodeURI" | "atob" | "btoa", "") => {
            Model::Checks
        }
        ("Math" | "Number" | "String" | "Boolean" | "Date" | "Symbol", _)
        | ("Array", "" | "isArray" | "from" | "of")
        | ("ArrayBuffer", "isView")
        | ("Promise", "resolve")
        | ("Object", "keys" | "values" | "entries" | "fromEntries" | "is" | "hasOwn" | "create")
        | (
            "Object",
            "getPrototypeOf"
            | "getOwnPropertyNames"
            | "prototype.hasOwnProperty.call"
            | "prototype.toString.call",
        )
        | ("parseInt" | "parseFloat" | "isNaN" | "isFinite" | "encodeURIComponent" | "encodeURI", "")
        | ("Map" | "Set" | "WeakMap" | "WeakSet" | "Error" | "TypeError" | "RangeError", "") => Model::Reads,
        _ => return None,
    })
}

/// Of a method of a string, a number, an array, a map, a set, a date or a function.
pub(super) fn of_method(name: &str) -> Option<Model> {
    Some(match name {
        "push" | "pop" | "shift" | "unshift" | "splice" | "sort" | "reverse" | "fill" | "set" | "add"
        | "delete" | "clear" => Model::Changes,
        "test" | "exec" => Model::Changes,
        "repeat" | "toISOString" | "normalize" => Model::Checks,
        "at" | "slice" | "concat" | "join" | "flat" | "keys" | "values" | "entries" | "get" | "has"
        | "toReversed" | "bind" | "indexOf" | "lastIndexOf" | "includes" | "startsWith" | "endsWith"
        | "charAt" | "charCodeAt" | "codePointAt" | "substring" | "substr" | "split" | "trim"
        | "trimStart" | "trimEnd" | "padStart" | "padEnd" | "replace" | "replaceAll" | "match" | "search"
        | "toLowerCase" | "toUpperCase" | "localeCompare" | "toString" | "toFixed" | "valueOf"
        | "getTime" | "hasOwnProperty" => Model::Reads,
        _ if CALLS_BACK.contains(&name) => Model::Reads,
        _ => return None,
    })
}

/// Whether a built-in method of this name makes an array that nothing else holds.
pub(super) fn makes_array(name: &str) -> bool {
    matches!(name, "slice" | "concat" | "map" | "filter" | "flat" | "flatMap" | "split" | "from")
}

/// Whether a built-in of this name takes its arguments as they are, and makes no text or number of them.
pub(super) fn keeps_arguments(name: &str) -> bool {
    matches!(name, "isArray" | "isView" | "bind" | "has" | "get" | "includes" | "indexOf" | "lastIndexOf")
}

/// Whether a built-in method of this name makes a text of its receiver, or of the elements.
pub(super) fn converts_receiver(name: &str) -> bool {
    matches!(name, "join" | "toString" | "valueOf")
}

/// Whether a built-in of this name may look into its arguments, but converts none.
pub(super) fn converts_nothing(name: &str) -> bool {
    calls_back(name)
        || matches!(name, "Array" | "Boolean" | "of" | "from" | "concat" | "is" | "keys" | "create" | "call")
        || matches!(name, "hasOwn" | "getPrototypeOf" | "getOwnPropertyNames" | "isInteger" | "isSafeInteger")
}

pub(super) fn calls_back(name: &str) -> bool {
    CALLS_BACK.contains(&name)
}

/// Whether a method or function of this name only calls the functions that it is given, now or later.
pub(super) fn only_calls(name: &str) -> bool {
    calls_back(name)
        || matches!(name, "then" | "catch" | "finally" | "setTimeout" | "setInterval" | "queueMicrotask")
}

/// The call that is done with `function` when it returns, if its method is one of those of arrays.
pub(super) fn callback_of(function: Node<'_>) -> Option<Node<'_>> {
    let (call, _) = function.grouped().passed()?;
    let is_plain = function.callable().is_some_and(|it| !it.is_async && !it.is_generator);
    (is_plain && calls_back(call.callee()?.bare().access()?.name?)).then_some(call)
}
