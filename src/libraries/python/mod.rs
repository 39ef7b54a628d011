//! The models of Python's libraries, and the words that only they use.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::catalogue::{BuiltIn, Vocabulary};

pub(crate) type Libraries = super::Libraries<Words>;
pub(crate) type Model = super::Model<Words>;

/// The modules of the standard library that `standard.toml` has models for.
const STANDARD: [&str; 23] = [
    "ast",
    "cmd",
    "collections",
    "contextlib",
    "dataclasses",
    "datetime",
    "decimal",
    "enum",
    "fractions",
    "functools",
    "http",
    "inspect",
    "itertools",
    "logging",
    "operator",
    "pathlib",
    "re",
    "reprlib",
    "struct",
    "threading",
    "types",
    "typing",
    "urllib",
];

static BUILT_IN: LazyLock<Vec<BuiltIn<Words>>> = LazyLock::new(|| {
    vec![
        BuiltIn::new(&["argparse"], include_str!("argparse.toml")),
        BuiltIn::new(&["attr", "attrs"], include_str!("attrs.toml")),
        BuiltIn::new(&["celery"], include_str!("celery.toml")),
        BuiltIn::new(&["click"], include_str!("click.toml")),
        BuiltIn::new(&["django"], include_str!("django.toml")),
        BuiltIn::new(&["fastapi", "starlette"], include_str!("fastapi.toml")),
        BuiltIn::new(&["flask", "flask_login", "jinja2"], include_str!("flask.toml")),
        BuiltIn::new(&["pandas"], include_str!("pandas.toml")),
        BuiltIn::new(&["pydantic", "pydantic_settings"], include_str!("pydantic.toml")),
        BuiltIn::new(&["pytest", "_pytest", "pytest_asyncio", "pytest_mock"], include_str!("pytest.toml")),
        BuiltIn::new(&["rest_framework"], include_str!("rest_framework.toml")),
        BuiltIn::new(&["sqlalchemy", "sqlmodel", "flask_sqlalchemy"], include_str!("sqlalchemy.toml")),
        BuiltIn::new(&["gunicorn", "sphinx"], include_str!("tools.toml")),
        BuiltIn::new(&["typer"], include_str!("typer.toml")),
        BuiltIn::new(&["typing_extensions", "mypy_extensions"], include_str!("typing.toml")),
        BuiltIn::new(&["mock", "unittest"], include_str!("unittest.toml")),
        BuiltIn::new(&STANDARD, include_str!("standard.toml")),
        BuiltIn::new(&["wtforms", "flask_wtf"], include_str!("wtforms.toml")),
    ]
});

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Words {
    /// The analysis treats it as it does the standard library.
    pub(crate) standard: bool,
    /// The model holds for it as a base class.
    pub(crate) base: bool,
    /// As a base, it looks for no other members than `members`, and those that its own code spells.
    pub(crate) plain: bool,
    /// The model holds for a call of it. As a decorator it may do anything.
    pub(crate) calls_only: bool,
    /// It does not matter in which order it gets what it registers.
    pub(crate) any_order: bool,
    /// Another name that it makes of the name of the function.
    pub(crate) second_name: Option<super::Naming>,
    /// As a decorator, it makes a constructor of the class's fields.
    pub(crate) record: bool,
    /// As a context manager, it lets every exception through.
    pub(crate) passes_exceptions: bool,
    /// As a decorator, it keeps nothing and reads no annotation, though calls may differ.
    pub(crate) wraps: bool,
    /// How many parameters, after the receiver, it passes by position.
    pub(crate) by_position: usize,
    /// It passes the others by keyword, so their order does not matter.
    pub(crate) by_keyword: bool,
    /// The function of the standard library whose effects it has.
    pub(crate) like: Option<String>,
    /// The class whose instance a call of it gives.
    pub(crate) returns: Option<String>,
    /// The class whose instance it is, or that a field or a function holds once it has made or decorated that.
    pub(crate) holds: Option<String>,
    /// How its result is made of the rows of a query.
    pub(crate) gives: Option<Gives>,
    /// What it passes to a method, by the parameter's position. The rows are those of the model that the class is for.
    pub(crate) passes: BTreeMap<String, Gives>,
    /// The keywords whose strings are the dotted names of modules. An empty one stands for the positional arguments.
    pub(crate) loads: Vec<String>,
    /// Its keywords name fields.
    pub(crate) keywords: bool,
    /// The position of an argument that is a dictionary, or a list of them, whose keys name fields.
    pub(crate) records: Option<usize>,
    /// Its positional strings name fields.
    pub(crate) strings: bool,
    /// The keywords of a call, or the variables of a subclass and of its `Meta`, whose strings name fields.
    pub(crate) options: Vec<String>,
    /// Those of them that make outside names of these fields, of the kind that `exposes` gives.
    pub(crate) exposed_by: Vec<String>,
    pub(crate) exposes: Option<String>,
    /// The members that belong to a field, whose name stands for `*`.
    pub(crate) companions: Vec<String>,
    /// The template and the variable that a view takes its model's name for, which stands for `*`.
    pub(crate) template: Option<String>,
    pub(crate) variable: Option<String>,
    pub(crate) grammar: Option<Grammar>,
}

/// The rows are those of the receiver, unless the first argument is a model or a query.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Gives {
    Rows,
    Row,
    RowOrNone,
    RowAndFlag,
    List,
}

/// What takes code to read: the rules of one framework for one kind of thing.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Grammar {
    DjangoModel,
    DjangoField,
    ForeignKey,
    OneToOne,
    ManyToMany,
    Manager,
    QuerySet,
    /// `Q`, `F`, aggregates and indexes: their lookups start where those of the code around them do.
    Expression,
    Choices,
    Admin,
    View,
    Form,
    Serializer,
    /// Its `handle` gets the options that `add_argument` declares.
    Command,
    Settings,
    /// Its first argument is a URL with `<converter:name>`.
    Route,
    /// It takes the name of a route, and the route's parameters.
    Link,
    /// It makes a filter, a tag or a global for templates.
    TemplateName,
    /// It fills parameters from a request, as their annotations say.
    Request,
    /// It says which part of a request or of a command line a parameter is filled from.
    Marker,
    Dependency,
    /// A parameter of this type is not filled from outside.
    Injected,
    Typer,
    /// It declares an option or an argument by strings, of which one gives the parameter's name.
    Declaration,
    Mapped,
    Column,
    Relationship,
    Schema,
    SchemaField,
    EnvironmentSchema,
    /// Its string reads the caller's variables as `@name`.
    FrameQuery,
}

impl Vocabulary for Words {
    const LANGUAGE: &'static str = "python";

    fn built_in() -> &'static [BuiltIn<Self>] {
        &BUILT_IN
    }

    fn package_of(name: &str) -> &str {
        name.split('.').next().unwrap_or(name)
    }
}

impl Libraries {
    /// The model of a dotted name. What a deeper module defines counts as the same name of the packages above it.
    pub(crate) fn find(&self, name: &str) -> Option<&Model> {
        if !self.describes(Words::package_of(name)) {
            return None;
        }
        let parts: Vec<_> = name.split('.').collect();
        let class = parts.iter().position(|part| part.starts_with(char::is_uppercase));
        let (modules, own) = parts.split_at(class.unwrap_or(parts.len() - 1).max(1));
        let spelled = |depth| [&modules[..depth], own].concat().join(".");
        self.first_model(&(1..=modules.len()).rev().map(spelled).collect::<Vec<_>>())
    }
}

/// The packages that evaluate annotations as the program runs.
pub(crate) const ANNOTATION_READERS: [&str; 5] = ["fastapi", "pydantic", "sqlalchemy", "sqlmodel", "typer"];
