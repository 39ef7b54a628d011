//! The paths of files, and the dotted names of modules, that Python code puts together.

use ruff_python_ast::{AnyNodeRef, Expr, ExprCall, Operator};

use super::layout::Layout;
use crate::atoms::move_file::computed_paths::{ComputedPath, ROOT, Usage};
use crate::atoms::python::Context;
use crate::python::imports::computed;
use crate::python::imports::strings::LOADERS;
use crate::python::patterns::{self, Resolver};
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::report::Refusal;
use crate::text::{HOLE, Ranged, TextRange, fits, mentions, word_ranges};
use crate::workspace::FileKind;

/// A file that makes a path of pieces, or lists a folder, has one of these.
pub(super) const SIGNS: [&str; 9] =
    ["Path", "glob", "iterdir", "join", "joinpath", "listdir", "rglob", "scandir", "walk"];

pub(super) fn of(program: &Program, module: &Module) -> Vec<ComputedPath> {
    let (resolver, mut found) = (Resolver::extended(program, module, path_pattern), Vec::new());
    nodes::walk(module.tree().root(), &mut |node| {
        let computed = match node {
            AnyNodeRef::ExprCall(call) if let Some((folder, usage)) = listed(call) => {
                Some((resolver.or_hole(folder), usage))
            }
            AnyNodeRef::ExprName(_) | AnyNodeRef::ExprStringLiteral(_) => None,
            _ if let Some(pattern) = path_pattern(resolver, node) => Some((pattern, Usage::Path)),
            _ => resolver.of(node).map(|pattern| (pattern, Usage::Text)),
        };
        let is_whole = computed.as_ref().is_some_and(|(_, usage)| *usage != Usage::Text);
        found.extend(computed.map(|(pattern, usage)| ComputedPath {
            place: module.place(node),
            pattern,
            usage,
        }));
        !is_whole
    });
    found
}

/// A dotted name that is put together outside an import may be handed to one.
pub(super) fn check_dotted(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<(), Refusal> {
    let program = layout.before;
    let Some(name) = layout.old_name().filter(|_| layout.old != layout.new) else { return Ok(()) };
    if program
        .snapshot
        .files_mentioning(FileKind::Python, &[&LOADERS[..], &["patch", "setattr", "modules"]].concat())
        .is_empty()
    {
        return Ok(());
    }
    let words: Vec<_> = name.rsplit('.').take(2).collect();
    let is_piece = |text: &str, word: TextRange| {
        let after = &text[word.end().to_usize()..];
        text[..word.start().to_usize()].ends_with(['"', '\'', '.'])
            && after.trim_start_matches('.').starts_with(['"', '\'', '{', '%'])
            || text[..word.start().to_usize()]
                .strip_suffix('.')
                .is_some_and(|before| before.ends_with(['"', '\'', '}']))
    };
    for module in program.modules_where(&words, is_piece) {
        let imports = computed::imports_of(module, &name, layout.old.parent());
        // The whole name in one string follows by itself.
        let is_spelled = word_ranges(module.source.text(), &name)
            .any(|whole| !module.tree().string_parts(whole).is_empty());
        let may_name_it = |pattern: &str| {
            let mut heads =
                pattern.match_indices(['.', ':']).map(|(end, _)| &pattern[..end]).chain([pattern]);
            !(is_spelled && pattern.starts_with(&name))
                && heads.any(|head| {
                    head.contains('.') && words.iter().any(|word| mentions(head, word)) && fits(head, &name)
                })
        };
        let mut built = Vec::new();
        nodes::walk(module.tree().root(), &mut |node| {
            let is_taken = node.expr_call().is_some_and(|call| {
                imports.iter().any(|import| std::ptr::eq(*import, call))
                    || nodes::last_name(&call.func) == Some("getLogger")
            });
            let pattern =
                patterns::resolved(program, module, node).filter(|_| !node.is_expr_string_literal());
            built.extend(pattern.as_deref().is_some_and(may_name_it).then(|| node.range()));
            !is_taken && pattern.is_none()
        });
        for range in built {
            cx.ask(module.place(range), format!("the dotted name that is put together here may be `{name}`"));
        }
    }
    Ok(())
}

/// The folder whose entries the call lists.
fn listed(call: &ExprCall) -> Option<(&Expr, Usage)> {
    let (receiver, first) =
        (call.func.as_attribute_expr().map(|method| &*method.value), call.arguments.args.first());
    match nodes::last_name(&call.func)? {
        "listdir" | "scandir" => Some((first?, Usage::Listing)),
        "iterdir" => Some((receiver?, Usage::Listing)),
        "walk" => Some((first.or(receiver)?, Usage::DeepListing)),
        _ => None,
    }
}

/// What `os.path` and `pathlib` make.
fn path_pattern(resolver: Resolver<'_>, node: AnyNodeRef<'_>) -> Option<String> {
    let of = |part: &Expr| resolver.or_hole(part);
    let joined = |parts: &mut dyn Iterator<Item = &Expr>| parts.map(of).collect::<Vec<_>>().join("/");
    let parent = |path: &Expr| {
        let path = of(path);
        let folder = path.rsplit_once('/').filter(|(_, name)| !name.contains(HOLE));
        folder.map_or_else(|| HOLE.to_string(), |(folder, _)| folder.to_owned())
    };
    match node {
        AnyNodeRef::ExprName(name) if name.id == "__file__" => {
            Some(format!("{ROOT}/{}", resolver.module.path()))
        }
        AnyNodeRef::ExprAttribute(member) if member.attr.as_str() == "parent" => Some(parent(&member.value)),
        AnyNodeRef::ExprBinOp(step) if step.op == Operator::Div => {
            Some(format!("{}/{}", of(&step.left), of(&step.right)))
        }
        AnyNodeRef::ExprCall(call) => {
            let (receiver, arguments) =
                (call.func.as_attribute_expr().map(|method| &*method.value), &*call.arguments.args);
            match (resolver.module.original_name(&call.func)?, receiver, arguments) {
                ("join", _, [_, _, ..]) | ("Path" | "PurePath", _, [_, ..]) => {
                    Some(joined(&mut arguments.iter()))
                }
                ("glob" | "iglob", _, [pattern])
                    if receiver.is_none_or(|owner| nodes::last_name(owner) == Some("glob")) =>
                {
                    Some(of(pattern))
                }
                ("joinpath" | "glob", Some(folder), _) => {
                    Some(joined(&mut [folder].into_iter().chain(arguments)))
                }
                ("rglob", Some(folder), [name]) => Some(format!("{}/{HOLE}{}", of(folder), of(name))),
                ("dirname", _, [path]) => Some(parent(path)),
                ("abspath" | "realpath" | "normpath", _, [path])
                | ("resolve" | "absolute", Some(path), []) => Some(of(path)),
                _ => None,
            }
        }
        _ => None,
    }
}
