//! A list of parameters without its receiver, and which of them each argument of a call feeds.

use ruff_python_ast::{self as ast, ArgOrKeyword, Expr};

use crate::python::types::Function;

/// In the order in which they are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    PositionalOnly,
    Either,
    /// `*args`.
    Rest,
    KeywordOnly,
    /// `**kwargs`.
    Keywords,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Parameter {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) default: Option<Fallback>,
    /// The default that the plan gives it.
    pub(crate) new_default: Option<String>,
    /// What a call passes that has no argument for it: a new parameter's value, or the default that a kept one had.
    pub(crate) value: Option<String>,
    /// The annotation that the plan gives it.
    pub(crate) annotation: Option<String>,
    /// It is not written: the function takes it through `*args` or `**kwargs`.
    pub(crate) is_absorbed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Fallback {
    /// A call may spell it out.
    Literal(String),
    Computed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Signature(pub(crate) Vec<Parameter>);

/// How an argument is written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Form {
    Positional,
    Starred,
    Keyword(String),
    /// `**options`.
    Unpacked,
}

/// Where an argument goes.
#[derive(Debug, PartialEq)]
pub(crate) enum Feed<'s> {
    Parameter(&'s str),
    /// It is starred or follows a star: it fills some of these, in order.
    Tail(Vec<&'s str>),
    /// It is unpacked: it fills whatever its keys say.
    Open,
}

impl Form {
    pub(crate) fn of(argument: ArgOrKeyword<'_>) -> Self {
        match argument {
            ArgOrKeyword::Arg(Expr::Starred(_)) => Self::Starred,
            ArgOrKeyword::Arg(_) => Self::Positional,
            ArgOrKeyword::Keyword(keyword) => {
                keyword.arg.as_ref().map_or(Self::Unpacked, |name| Self::Keyword(name.to_string()))
            }
        }
    }
}

impl Kind {
    pub(crate) fn is_positional(self) -> bool {
        self < Self::Rest
    }

    pub(crate) fn is_variadic(self) -> bool {
        matches!(self, Self::Rest | Self::Keywords)
    }

    pub(crate) fn takes_keyword(self) -> bool {
        matches!(self, Self::Either | Self::KeywordOnly)
    }

    /// The two positional kinds are one stretch of the list.
    pub(crate) fn group(self) -> Self {
        self.max(Self::Either)
    }
}

impl Parameter {
    pub(crate) fn new(name: &str, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            kind,
            default: None,
            new_default: None,
            value: None,
            annotation: None,
            is_absorbed: false,
        }
    }

    pub(crate) fn literal_default(&self) -> Option<&str> {
        match &self.default {
            Some(Fallback::Literal(text)) => Some(text),
            _ => None,
        }
    }
}

impl Signature {
    pub(crate) fn of(function: Function<'_>) -> Self {
        Self::after(function, usize::from(function.receiver().is_some()))
    }

    /// Without the first `given` parameters.
    pub(crate) fn after(function: Function<'_>, given: usize) -> Self {
        let parameters = &function.node.parameters;
        let fallback = |default: &Expr| match default.is_literal_expr() && !default.is_ellipsis_literal_expr()
        {
            true => Fallback::Literal(function.module.text(default).to_owned()),
            false => Fallback::Computed,
        };
        let named = |list: &[ast::ParameterWithDefault], kind| {
            let each = list.iter().map(|it| Parameter {
                default: it.default().map(fallback),
                ..Parameter::new(it.name(), kind)
            });
            each.collect::<Vec<_>>()
        };
        let all = named(&parameters.posonlyargs, Kind::PositionalOnly)
            .into_iter()
            .chain(named(&parameters.args, Kind::Either))
            .chain(parameters.vararg.iter().map(|it| Parameter::new(&it.name, Kind::Rest)))
            .chain(named(&parameters.kwonlyargs, Kind::KeywordOnly))
            .chain(parameters.kwarg.iter().map(|it| Parameter::new(&it.name, Kind::Keywords)));
        Self(all.skip(given).collect())
    }

    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Parameter> {
        self.0.iter()
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Parameter> {
        self.iter().find(|it| it.name == name)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub(crate) fn of_kind(&self, kind: Kind) -> Option<&Parameter> {
        self.iter().find(|it| it.kind == kind)
    }

    pub(crate) fn positional(&self) -> impl Iterator<Item = &Parameter> {
        self.iter().filter(|it| it.kind.is_positional())
    }

    pub(crate) fn written(&self) -> impl Iterator<Item = &Parameter> {
        self.iter().filter(|it| !it.is_absorbed)
    }

    /// Why Python would not accept the list.
    pub(crate) fn fault(&self) -> Option<String> {
        let written: Vec<_> = self.written().collect();
        written.windows(2).find_map(|pair| {
            let (first, second) = (pair[0], pair[1]);
            let reason = match (first.kind, second.kind) {
                (a, b) if a <= b => {
                    (b.is_positional() && first.default.is_some() && second.default.is_none())
                        .then(|| format!("`{}` has a default and `{}` has none", first.name, second.name))?
                }
                (Kind::Either, _) => format!("`{}` is positional-only", second.name),
                (Kind::KeywordOnly, _) => format!("`{}` is keyword-only", first.name),
                _ => format!("`{}` takes the arguments that are left", first.name),
            };
            Some(format!("`{}` cannot follow `{}`, since {reason}", second.name, first.name))
        })
    }

    /// Where each argument goes, or `None` if the call cannot succeed. Positional arguments come first.
    pub(crate) fn bind(&self, arguments: &[Form]) -> Option<Vec<Feed<'_>>> {
        let is_named = |it: &Parameter| {
            it.kind.takes_keyword()
                && arguments.iter().any(|form| matches!(form, Form::Keyword(name) if *name == it.name))
        };
        let star = arguments.iter().position(|argument| *argument == Form::Starred);
        let tail = star.map_or_else(Vec::new, |star| {
            let open = self.positional().skip(star).chain(self.of_kind(Kind::Rest));
            open.take_while(|it| !is_named(it)).map(|it| it.name.as_str()).collect()
        });
        let mut feeds = Vec::new();
        for (index, form) in arguments.iter().enumerate() {
            let parameter = match form {
                Form::Unpacked => None,
                Form::Keyword(name) => Some(
                    self.get(name).filter(|it| it.kind.takes_keyword()).or(self.of_kind(Kind::Keywords))?,
                ),
                _ if star.is_some_and(|star| star <= index) => None,
                _ => Some(self.positional().nth(index).or(self.of_kind(Kind::Rest))?),
            };
            feeds.push(match parameter {
                Some(it) if !it.kind.is_variadic() && feeds.contains(&Feed::Parameter(&it.name)) => {
                    return None;
                }
                Some(it) => Feed::Parameter(&it.name),
                None if *form == Form::Unpacked => Feed::Open,
                None => Feed::Tail(tail.clone()),
            });
        }
        let is_fed = |it: &Parameter| {
            it.default.is_some()
                || it.kind.is_variadic()
                || feeds.contains(&Feed::Parameter(&it.name))
                || tail.contains(&it.name.as_str())
                || it.kind.takes_keyword() && feeds.contains(&Feed::Open)
        };
        self.iter().all(is_fed).then_some(feeds)
    }
}

/// The arguments of a call as Python evaluates them: the positional ones first.
pub(crate) fn in_order(arguments: &ast::Arguments) -> impl Iterator<Item = ArgOrKeyword<'_>> {
    arguments.args.iter().map(ArgOrKeyword::Arg).chain(arguments.keywords.iter().map(ArgOrKeyword::Keyword))
}
