//! The uses of a TypeScript or JavaScript declaration.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;

use super::{Role, Use, Uses};
use crate::report::{Code, Grade, Refusal};
use crate::text::{FilePath, TextRange};
use crate::typescript::modules::Meaning;
use crate::typescript::references::members::Family;
use crate::typescript::references::{self, Form, Reach, Subject};
use crate::typescript::syntax::Node;
use crate::typescript::types::Types;
use crate::typescript::{Module, Program, Space, Spanned};
use crate::verify::contracts::{Declaration, Kind};
use crate::workspace::template_of;

pub(super) fn uses(program: &Program, declaration: &Declaration) -> Result<Uses, Refusal> {
    let (module, mut name) = (program.module(&declaration.path)?, declaration.name_range);
    let (own, is_function) = (Node::around(module, name), declaration.kind == Kind::Function);
    let mut uses = Uses::default();
    let mut add = |module: &Module, range: TextRange, grade: &Grade| {
        let is_own = *module.path() == declaration.path && range == declaration.name_range;
        let role = role(Node::around(module, range), is_function).filter(|_| !is_own);
        let (path, is_certain) = (module.path().clone(), *grade == Grade::Resolved);
        uses.sites.extend(role.map(|role| Use { path, range, role, is_certain, misfit: None }));
    };
    // An export that keeps a name is no symbol of its own: its users are those of what it passes on.
    let mut exports = module.scopes.links.exports.iter();
    let export =
        exports.find(|export| export.range == name && own.symbol().is_none() && !export.keeps_name());
    // An import stands for itself here, and not for what it imports.
    if let Some(symbol) =
        own.symbol().filter(|_| declaration.is_import() && !declaration.name.starts_with("export."))
    {
        symbol.uses().for_each(|it| add(module, it.range(), &Grade::Resolved));
        return Ok(uses);
    }
    // A constructor is called by the name of its class.
    if is_function && module.text(name) == "constructor" {
        name =
            own.ancestors().find_map(|it| Some(it.kind().as_class()?.id.as_ref()?.range())).unwrap_or(name);
    }
    let subject = export
        .map(|it| Subject::Export(module, it))
        .or_else(|| Some(Subject::at(program, module, name.start())?.0));
    match subject
        .ok_or_else(|| Refusal::new(Code::SymbolNotFound, "it is no symbol that can be searched for"))?
    {
        Subject::Member(module, name) => {
            let family = Family::of(&Types::tracing(program, module.text(name)), module, name)?;
            family.sites.iter().for_each(|it| add(it.node.module, it.range, &it.grade));
            family.unseen_uses().for_each(|(node, reason)| {
                add(node.module, node.range(), &Grade::Uncertain(reason.to_owned()))
            });
        }
        subject => {
            let found = references::of_subject(program, subject, Reach::ThroughAliases)?;
            let sites = found.sites.iter().filter(|it| it.form != Form::Documentation);
            sites.for_each(|it| add(it.module, it.range, &it.grade));
            uses.unseen = found.outside;
        }
    }
    Ok(uses)
}

/// Each name that a file reads, with whether it is bound. A template sees more than its file declares.
pub(super) fn names(program: &Program, path: &FilePath) -> Vec<(TextRange, bool)> {
    let Ok(module) = program.module(path) else { return Vec::new() };
    let template = template_of(&module.source).unwrap_or_default();
    let reads = Node::new(module, NodeId::ROOT).descendants().filter(|it| {
        let is_tested = it.parent().kind().as_unary_expression().is_some_and(|it| it.operator.is_typeof());
        it.kind().as_identifier_reference().is_some()
            && !it.is_in_type()
            && !is_tested
            && !template.contains(it.start())
    });
    let is_bound = |it: Node<'_>| {
        it.symbol().is_some()
            || program.is_known_global(it.text())
            || program.global(it.text(), Space::VALUE).is_some()
    };
    reads.map(|it| (it.range(), is_bound(it))).collect()
}

pub(super) fn is_member(program: &Program, path: &FilePath, name: TextRange) -> bool {
    program
        .module(path)
        .is_ok_and(|module| Node::around(module, name).parent().member_name().is_some_and(|it| it.1 == name))
}

/// Whether `name` is read from a module's object that is proved to lack it.
pub(super) fn is_lost_export(program: &Program, path: &FilePath, name: TextRange) -> bool {
    program.module(path).is_ok_and(|module| {
        let start = module.scopes.occurrence_reaching(name).filter(|it| it.range != name);
        start.is_some_and(|it| program.meanings_along(module, it).last() == Some(&Meaning::Missing))
    })
}

/// Of the local variables that the statement at `range` sets.
pub(super) fn later_reads(program: &Program, path: &FilePath, range: TextRange) -> Vec<TextRange> {
    let Ok(module) = program.module(path) else { return Vec::new() };
    let statement = Node::around(module, range);
    let is_inner = |it: Node<'_>| it != statement && (it.is_function() || it.is_listed() || it.is_body());
    let names = statement
        .descendants_outside(is_inner)
        .filter(|it| it.kind().as_binding_identifier().is_some() || it.is_name() && it.is_target());
    let sets = names.filter_map(|it| Some((it, it.symbol().filter(|it| !it.is_top_level())?)));
    let reads = sets.flat_map(|(name, symbol)| {
        symbol.uses().filter(move |it| it.start() > name.end() && !it.is_in_type())
    });
    reads.map(|it| it.range()).collect()
}

/// `None` for what only passes the name on, or is a type.
fn role(name: Node<'_>, is_function: bool) -> Option<Role> {
    let parent = name.parent();
    let is_link = name.ancestors().take(2).any(|it| {
        matches!(
            it.kind(),
            AstKind::ImportDeclaration(_) | AstKind::ExportSpecifier(_) | AstKind::JSXClosingElement(_)
        )
    });
    let exporter = parent
        .upward()
        .find(|it| !matches!(it.kind(), AstKind::ObjectProperty(_) | AstKind::ObjectExpression(_)));
    let is_export = parent.kind().as_export_default_declaration().is_some()
        || exporter
            .filter(|it| it.kind().as_assignment_expression().is_some())
            .and_then(|it| it.children().next()?.dotted_path())
            .is_some_and(|it| it == "module.exports");
    let is_required = name.symbol().and_then(|it| it.import()).is_some_and(|it| it.local == name.range());
    // The compiler can hand a class that a decorated one names as a type to the decorator.
    let class = name.ancestors().find(|it| it.kind().as_class().is_some());
    let is_emitted = name.module.runs_on_load(name.id)
        || name.ancestors().any(|it| it.kind().as_formal_parameters().is_some());
    if name.is_in_type() && is_emitted && class.is_some_and(Node::has_decorator) {
        return Some(Role::Annotation);
    }
    if is_link || is_export || is_required || name.is_in_type() || name.module.is_declaration_file() {
        return None;
    }
    let is_key = parent.member_name().is_some_and(|it| it.1 == name.range());
    if name.kind().as_binding_identifier().is_some() && parent.kind().as_binding_property().is_none() {
        return None;
    } else if is_key && parent.initializer().is_some_and(|it| it.unwrapped().is_function()) {
        return Some(Role::Override);
    }
    let value = if is_key && parent.receiver().is_some() { parent } else { name }.wrapped();
    let is_stored = value
        .parent()
        .kind()
        .as_assignment_expression()
        .is_some_and(|it| value.is(&it.right) && it.left.is_member_expression());
    let is_base = value.parent().kind().as_class().is_some();
    Some(match () {
        () if value.is_arrow_body() || value.parent().kind().as_return_statement().is_some() || is_stored => {
            Role::Forwarded
        }
        () if !is_function || is_base => Role::Other,
        () if value.parent().invoked().is_some_and(|it| it.wrapped() == value) => Role::Call,
        // `instanceof` and a static member need no constructor.
        () if value.parent().kind().as_binary_expression().is_some() => Role::Other,
        () if value
            .accessed()
            .is_some_and(|it| it.name.is_some_and(|it| !matches!(it, "call" | "apply" | "bind"))) =>
        {
            Role::Other
        }
        () => Role::Handover,
    })
}
