//! Keeps a step out of the parts of a component that its framework compiles by their form.
//!
//! To analysis they are plain code. But Vue unwraps references in a template and hides most globals from it, and
//! Svelte runs a `$:` statement or a rune again when a variable that it spells has changed.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;

use super::allowed::AllowedChanges;
use crate::plan::Action;
use crate::report::{Code, Place, Refusal};
use crate::text::{AppliedChange, TextRange, mentions};
use crate::typescript::syntax::{Node, nodes};
use crate::typescript::{Module, Program, Spanned};
use crate::workspace::{has_separate_scripts, template_of};

const VUE_MACROS: [&str; 7] = [
    "defineProps",
    "defineEmits",
    "defineModel",
    "defineExpose",
    "defineOptions",
    "defineSlots",
    "withDefaults",
];

pub(crate) fn check(action: &Action, before: &Program, change: &AppliedChange) -> Result<(), Refusal> {
    let allowed = AllowedChanges::of(action);
    if allowed.keeps_form {
        return Ok(());
    }
    for file in &change.files {
        let Some(source) = file.before.as_ref().filter(|it| it.storage.embedded_as.is_some()) else {
            continue;
        };
        let refuse = |range: TextRange, why: &str| {
            let message = format!("{why}; change {} by hand first", source.path);
            Err(Refusal::new(Code::NotApplicable, message).at(Place::new(source, range)))
        };
        let Some(template) = template_of(source) else { continue };
        let module = before.module(&source.path)?;
        let is_this_file =
            |spelled| before.snapshot.project_path(spelled).is_ok_and(|path| path == source.path);
        let moves_code = allowed.moves_definitions.into_iter().flatten().any(is_this_file);
        for &(old, new) in &file.replaced {
            let adds_export = file
                .after
                .as_ref()
                .is_some_and(|it| mentions(&it[new], "export") && !mentions(&source[old], "export"));
            if adds_export || moves_code && holds_state(module, old) {
                return refuse(
                    old,
                    "each instance of a component has its own variables, which no module can share",
                );
            } else if has_separate_scripts(source) && allowed.moves_definitions.is_none() {
                return refuse(old, "the scripts of this component do not see each other's names");
            } else if template.start() < old.end() && old.start() < template.end() {
                return refuse(old, "the template uses this, and only its name can change there");
            } else if is_compiled_by_form(module, old) {
                return refuse(old, "the framework compiles this statement by its form, which would change");
            }
        }
    }
    Ok(())
}

/// Whether `range` holds a top-level variable that is no function, or reads a store as `$name`.
fn holds_state(module: &Module, range: TextRange) -> bool {
    let statements = module.ast().body.iter().filter(|it| range.contains_range(it.range()));
    let variables = statements.filter_map(|it| module.node(it.node_id()).as_variable_declaration());
    let mut values = variables.flat_map(|it| &it.declarations).map(|it| it.init.as_ref());
    values.any(|value| value.is_none_or(|it| !it.get_inner_expression().is_function()))
        || module
            .scopes
            .occurrences_in(range)
            .iter()
            .any(|it| it.symbol.is_none() && module.text(it.range).starts_with('$'))
}

fn is_compiled_by_form(module: &Module, range: TextRange) -> bool {
    let is_special = |node: &Node<'_>| match node.kind() {
        AstKind::LabeledStatement(it) => it.label.name == "$",
        AstKind::CallExpression(it) => nodes::dotted_name(&it.callee).is_some_and(|name| {
            VUE_MACROS.contains(&name.as_str()) || name.starts_with('$') && name.len() > 1
        }),
        _ => false,
    };
    // A rune tracks what its callback reads as that runs, so the callback is plain code.
    let is_in_callback = |node: &Node<'_>| {
        node.kind().as_call_expression().is_some()
            && node.descendants().any(|it| it.is_function() && it.range().contains_range(range))
    };
    let touches = |node: &Node<'_>| node.range().start() < range.end() && range.start() < node.range().end();
    Node::new(module, NodeId::ROOT)
        .descendants()
        .any(|it| touches(&it) && is_special(&it) && !is_in_callback(&it))
}
