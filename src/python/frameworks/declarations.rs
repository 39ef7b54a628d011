//! The options and arguments that click and argparse declare by strings, and the parameter that each is passed as.

use ruff_python_ast::{self as ast, Expr};

use super::keyword_text;
use crate::python::syntax::nodes;

pub(crate) struct Declaration<'p> {
    pub(crate) call: &'p ast::ExprCall,
    /// The string that spells the parameter, where that is no option.
    pub(crate) spelled: Option<&'p Expr>,
    pub(crate) parameter: String,
    /// As the command line knows them. A positional argument has none.
    pub(crate) flags: Vec<&'p str>,
}

impl<'p> Declaration<'p> {
    /// `None` if its strings are computed.
    pub(crate) fn of(call: &'p ast::ExprCall) -> Option<Self> {
        let texts = call.arguments.args.iter().map(nodes::string_value).collect::<Option<Vec<_>>>()?;
        let flags: Vec<_> = texts.iter().copied().filter(|text| text.starts_with('-')).collect();
        let bare = call
            .arguments
            .args
            .iter()
            .find(|text| nodes::string_value(text).is_some_and(|text| !text.starts_with('-')));
        let spelled = call.arguments.find_keyword("dest").map(|given| &given.value).or(bare);
        let long = flags.iter().find(|flag| flag.starts_with("--")).or(flags.first());
        let derived = || Some(long?.split('/').next()?.trim().trim_start_matches('-'));
        let name = keyword_text(call, "dest").or_else(|| nodes::string_value(spelled?)).or_else(derived)?;
        Some(Self { call, spelled, parameter: name.replace('-', "_"), flags })
    }
}
