//! What the common functions and methods of the standard library do. Type stubs do not say; any that is
//! not listed here may do anything.

use crate::analysis::evaluation::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Behavior {
    /// It does not look into its arguments.
    Holds,
    Reads,
    /// It reads its arguments at any depth.
    Formats,
    /// It reads its arguments at any depth, and may reject them.
    Computes,
    /// It formats its arguments, and uses a file, the terminal or the clock.
    Prints,

    /// It changes its receiver.
    Mutates,
}

const HOLDING: &str = "callable id inspect.getmro inspect.isclass isinstance issubclass object slice super type typing.cast functools.partial \
    contextlib.suppress dataclasses.field operator.attrgetter operator.itemgetter itertools.repeat staticmethod classmethod property";
const READING: &str = "abs all any bin bool bytearray bytes chr complex dict divmod enumerate float frozenset hash \
    hex int len list max min oct ord pow range reversed round set sorted sum tuple zip collections.Counter \
    collections.OrderedDict collections.defaultdict collections.deque copy.copy datetime.date datetime.datetime \
    datetime.time datetime.timedelta datetime.timezone decimal.Decimal fractions.Fraction os.path.basename \
    os.path.dirname os.path.join os.path.splitext pathlib.Path re.compile re.escape re.findall re.fullmatch \
    re.match re.search re.split textwrap.dedent dir itertools.chain itertools.chain.from_iterable \
    itertools.islice itertools.product itertools.zip_longest";
/// Modules whose functions work on their arguments alone.
const COMPUTING_MODULES: &str = "base64 binascii calendar colorsys fnmatch html inspect ipaddress keyword shlex string \
    textwrap unicodedata urllib.parse zlib";
/// Modules whose functions use the system, but neither change their arguments nor call back.
const SYSTEM_MODULES: &str = "getpass glob os os.path platform posixpath secrets uuid";
const FORMATTING: &str = "ascii format repr str copy.deepcopy json.dumps";

/// Of strings, bytes, numbers and patterns, with a result that cannot be changed.
const SCALAR_METHODS: &str = "bit_length capitalize casefold center count decode encode endswith expandtabs find \
    format group index isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isoformat isspace \
    istitle isupper join ljust lower lstrip partition removeprefix removesuffix replace rfind rindex rjust \
    rpartition rstrip startswith strftime strip swapcase title total_seconds translate upper zfill";
const COLLECTING_METHODS: &str =
    "copy difference findall groups intersection items keys rsplit split splitlines union values";
const READING_METHODS: &str = "fullmatch get isdisjoint issubset issuperset match search";
const MUTATING_METHODS: &str = "add append appendleft clear discard extend insert pop popitem popleft remove \
    reverse setdefault sort update";

const SCALAR_FUNCTIONS: &str = "abs all any ascii bin bool bytes callable chr complex divmod float format frozenset \
    hasattr hash hex id int isinstance issubclass len oct ord pow range repr round str type inspect.getmro inspect.isclass os.path.basename \
    os.path.dirname os.path.join re.escape";
const COLLECTING_FUNCTIONS: &str = "bytearray dict list set sorted tuple collections.Counter \
    collections.OrderedDict collections.defaultdict collections.deque";
const SCALAR_CLASSES: &str = ":bool :bytes :complex :float :int :range :str datetime:date datetime:datetime \
    datetime:time datetime:timedelta decimal:Decimal fractions:Fraction re:Pattern";
const ITERATING: &str = "all any Counter deque dict difference enumerate extend frozenset fsum intersection join list \
    OrderedDict prod set sorted sum tuple union update zip chain from_iterable islice product zip_longest";
const PARTIAL: &str = "bytes chr complex decode divmod encode float group index int max min ord pop popitem popleft \
    pow remove rindex __delitem__ __getitem__ datetime.date datetime.datetime datetime.time decimal.Decimal fractions.Fraction json.dumps \
    math.acos math.asin math.factorial math.log math.log10 math.log2 math.sqrt re.compile";

pub(super) const HASHING: &[&str] = &["__hash__", "__eq__"];
const ORDERING: &[&str] = &["__lt__", "__gt__", "__eq__"];

/// The special methods that a function or a method calls on its arguments, or on their elements, besides the one
/// of its own name. `name` is the last part of a dotted one.
pub(super) fn special_methods(name: &str) -> &'static [&'static str] {
    let hashes = "add Counter defaultdict dict difference discard frozenset get hash intersection isdisjoint issubset \
        issuperset OrderedDict pop remove set setdefault union update";
    match name {
        _ if lists(hashes, name) => HASHING,
        "max" | "min" | "sort" | "sorted" => ORDERING,
        "count" | "index" => &["__eq__"],
        "all" | "any" | "bool" => &["__bool__", "__len__"],
        "sum" => &["__add__", "__radd__"],
        "prod" => &["__mul__", "__rmul__"],
        "divmod" => &["__rdivmod__"],
        "pow" => &["__rpow__"],
        "str" | "repr" | "__str__" | "__repr__" => &["__str__", "__repr__"],
        "reversed" => &["__len__", "__getitem__"],

        "Path" | "basename" | "dirname" | "splitext" => &["__fspath__"],
        _ if lists("bin bytes chr complex float fsum hex int log oct range sqrt", name) => {
            &["__index__", "__int__", "__float__"]
        }
        _ => &[],
    }
}

/// The special methods by which the abstract containers of the standard library do the work of a method.
pub(super) fn built_on(method: &str) -> &'static [&'static str] {
    match method {
        "get" => &["__getitem__", "__contains__"],
        "items" | "keys" | "values" | "count" | "index" => &["__getitem__", "__iter__"],
        _ if lists(MUTATING_METHODS, method) => &["__getitem__", "__setitem__", "__delitem__"],
        _ => &[],
    }
}

/// `name` is dotted, except for a builtin.
pub(super) fn function(name: &str) -> Option<Behavior> {
    let is_exception =
        !name.contains('.') && ["Error", "Exception", "Warning"].iter().any(|it| name.ends_with(it));
    if is_exception || lists(HOLDING, name) {
        Some(Behavior::Holds)
    } else if lists(READING, name) || name.starts_with("math.") {
        Some(Behavior::Reads)
    } else if lists(FORMATTING, name) {
        Some(Behavior::Formats)
    } else {
        let (module, own) = name.rsplit_once('.').unwrap_or_default();
        let sees_stack = matches!(own, "currentframe" | "stack" | "trace" | "getmembers");
        if lists(COMPUTING_MODULES, module) && !sees_stack
            || lists("json.loads re.sub re.subn struct.pack struct.unpack", name)
        {
            Some(Behavior::Computes)
        } else {
            let reads_clock =
                lists("print time.monotonic time.perf_counter time.time random.randint random.random", name);
            (reads_clock || lists(SYSTEM_MODULES, module)).then_some(Behavior::Prints)
        }
    }
}

/// Any other method of a number, a text or a date.
pub(super) fn scalar_method(name: &str) -> Behavior {
    if lists("astimezone now today utcnow", name) { Behavior::Prints } else { Behavior::Computes }
}

/// A method of the builtin types.
pub(super) fn method(name: &str, arguments: usize) -> Option<Behavior> {
    match name {
        // Those of a queue or a thread.
        "get" | "join" if arguments == 0 => None,
        "format" | "__repr__" | "__str__" => Some(Behavior::Formats),
        "__setitem__" | "__delitem__" => Some(Behavior::Mutates),
        "__contains__" | "__eq__" | "__getitem__" | "__iter__" | "__len__" | "__new__" => {
            Some(Behavior::Reads)
        }
        _ if lists(MUTATING_METHODS, name) => Some(Behavior::Mutates),
        _ => [SCALAR_METHODS, COLLECTING_METHODS, READING_METHODS]
            .iter()
            .any(|names| lists(names, name))
            .then_some(Behavior::Reads),
    }
}

/// Of a function or a method.
pub(super) fn failure(name: &str, behavior: Behavior) -> Failure {
    if lists(PARTIAL, name)
        || behavior == Behavior::Computes
        || behavior == Behavior::Prints && name != "print"
    {
        Failure::OnData
    } else if lists("callable id isinstance", name) {
        Failure::Never
    } else {
        Failure::OnBug
    }
}

/// Whether it takes the elements of its positional arguments. `name` is the last part of a dotted one.
pub(super) fn iterates(name: &str, arguments: usize) -> bool {
    lists(ITERATING, name) || matches!(name, "min" | "max") && arguments == 1
}

/// Whether it is done with a generator or a key function when it returns.
pub(super) fn uses_up(name: &str) -> bool {
    matches!(name, "max" | "min" | "next" | "sort")
        || lists(ITERATING, name)
            && !lists("chain enumerate from_iterable islice update zip zip_longest", name)
}

pub(super) fn function_gives_scalar(name: &str) -> bool {
    lists(SCALAR_FUNCTIONS, name) || name.starts_with("math.")
}

pub(super) fn function_gives_collection(name: &str) -> bool {
    lists(COLLECTING_FUNCTIONS, name)
}

pub(super) fn method_gives_scalar(name: &str) -> bool {
    lists(SCALAR_METHODS, name)
}

pub(super) fn method_gives_collection(name: &str) -> bool {
    lists(COLLECTING_METHODS, name)
}

/// Whether only text has it, so that neither its receiver nor its arguments can change.
pub(super) fn is_text_method(name: &str) -> bool {
    (lists(SCALAR_METHODS, name) || name.contains("split"))
        && !matches!(name, "count" | "index" | "join" | "format")
}

/// Whether the classes of this module of the standard library only hold data.
pub(super) fn holds_data(module: &str) -> bool {
    lists("_collections_abc abc builtins collections datetime decimal enum fractions re types typing", module)
}

/// `path` is `module:Class`.
pub(super) fn is_scalar_class(path: &str) -> bool {
    lists(SCALAR_CLASSES, path)
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}
