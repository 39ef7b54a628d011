//! Which symbol a name in a plan, or a position in an editor, stands for.

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentTarget, PropertyKey};
use oxc_semantic::SymbolFlags;
use oxc_syntax::identifier::is_identifier_part;

use crate::report::{Code, Place, Refusal, Remedy};
use crate::text::{TextLen, TextRange, TextSize, offset};
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::scopes::{Export, Exported, Imported};
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::syntax::{Node, Spanned, nodes};
use crate::typescript::types::prototypes;
use crate::typescript::{Module, Program, Space, Symbol};

/// A symbol where its name is given: imports that keep the name have been followed.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Subject<'p> {
    /// A variable, function, class, type, namespace, parameter or import alias: the symbol's declarations in
    /// these spaces.
    Variable(Symbol<'p>, Space),
    /// A name that only an export gives: `export { a as name }`, `exports.name = 1`.
    Export(&'p Module, &'p Export),
    /// A property, method or enum member, by one place where its name stands, with its `#` and without quotes.
    /// That is a declaration if a plan named it without a position. Types tell which member it is.
    Member(&'p Module, TextRange),
}

impl<'p> Subject<'p> {
    /// The symbol whose name touches `at`, and the range of that name.
    pub(crate) fn at(program: &'p Program, module: &'p Module, at: TextSize) -> Option<(Self, TextRange)> {
        let (before, after) = module.source.text().split_at_checked(at.to_usize())?;
        let rest = after.strip_prefix('#').filter(|_| !before.ends_with(is_identifier_part)).unwrap_or(after);
        let lead = before.trim_end_matches(is_identifier_part);
        let start = lead.strip_suffix('#').unwrap_or(lead).text_len();
        let word = TextRange::new(
            start,
            at + offset(after.len() - rest.trim_start_matches(is_identifier_part).len()),
        );
        Some((Self::of_word(program, module, word).filter(|_| !word.is_empty())?, word))
    }

    /// `near` is a line or a position that holds an occurrence.
    pub(crate) fn named(
        program: &'p Program,
        module: &'p Module,
        name: &str,
        near: Option<TextRange>,
    ) -> Result<Self, Refusal> {
        let (qualifier, last) =
            name.rsplit_once('.').map_or((None, name), |(owner, last)| (Some(owner), last));
        let hits = name_ranges(module.source.text(), last)
            .filter(|hit| near.is_some_and(|it| hit.intersect(it).is_some()));
        let mut candidates: Vec<_> = hits.filter_map(|hit| Self::of_word(program, module, hit)).collect();
        if candidates.len() != 1 {
            let mut declared = declared(program, module, qualifier, last);
            if candidates.iter().any(|it| declared.contains(it)) {
                candidates.retain(|it| declared.contains(it));
            } else if candidates.is_empty() {
                // The position may be that of a decorator, or anywhere in the definition.
                if let (Some(near), true) = (near, declared.len() > 1) {
                    declared.retain(|it| it.is_declared_around(module, near));
                }
                candidates = declared;
            }
        }
        let mut distinct: Vec<Self> = Vec::new();
        for candidate in candidates {
            if !distinct.iter().any(|known| known.is_one_with(candidate)) {
                distinct.push(candidate);
            }
        }
        match distinct[..] {
            [] => Err(not_found(module, name, last)),
            [only] => Ok(only),
            _ => Err(ambiguous(name, &distinct)),
        }
    }

    /// What the symbol is in `space`, with imports followed. `None` if it is nothing there.
    pub(crate) fn of_symbol(program: &'p Program, symbol: Symbol<'p>, space: Space) -> Option<Self> {
        let origin = |space| Self::of_origin(program.origins().of_symbol(symbol, space), space);
        let own = || symbol.declared().space().meets(space).then_some(Self::Variable(symbol, Space::ALL));
        space.each().find_map(origin).filter(|it| it.module().path().is_in_project()).or_else(own)
    }

    pub(crate) fn module(self) -> &'p Module {
        match self {
            Self::Variable(symbol, _) => symbol.module,
            Self::Export(module, _) | Self::Member(module, _) => module,
        }
    }

    pub(crate) fn name(self) -> &'p str {
        self.module().text(self.range())
    }

    pub(crate) fn range(self) -> TextRange {
        match self {
            Self::Variable(symbol, space) => {
                symbol.declarations(space).next().map(|it| it.name).unwrap_or_default()
            }
            Self::Export(_, export) => export.range,
            Self::Member(_, range) => range,
        }
    }

    pub(crate) fn place(self) -> Place {
        self.module().place(self.range())
    }

    /// `Cart.total`, as a plan would name it.
    pub(crate) fn qualified_name(self) -> String {
        let mut parts = qualifier_of(self.module(), self.range());
        parts.push(self.name());
        parts.join(".")
    }

    fn of_origin(origin: Meaning<'p>, space: Space) -> Option<Self> {
        match origin {
            Meaning::Symbol(symbol) => {
                let declaration = symbol.declarations(space).next()?;
                let is_property = || {
                    symbol
                        .module
                        .node(declaration.node)
                        .as_formal_parameter()
                        .is_some_and(|it| it.has_modifier())
                };
                let is_member = declaration.flags.is_enum_member()
                    || declaration.flags.is_function_scoped_declaration() && is_property();
                Some(if is_member {
                    Self::Member(symbol.module, declaration.name)
                } else {
                    Self::Variable(symbol, spaces_merged_with(symbol, space))
                })
            }
            Meaning::Value(module, node) => {
                Some(Self::Export(module, module.scopes.links.exports.iter().find(|it| it.node == node)?))
            }
            _ => None,
        }
    }

    fn of_word(program: &'p Program, module: &'p Module, word: TextRange) -> Option<Self> {
        let (scopes, name) = (&module.scopes, module.text(word));
        let member = |owner, space: Space| {
            space.each().find_map(|it| Self::of_origin(program.origins().of_member(owner, name, it), it))
        };
        let requested = |request: usize| {
            member(Meaning::Module(program.requested(module, &scopes.links.requests[request])?), Space::ALL)
        };
        if let Some(occurrence) = scopes.occurrence_at(word.start()).filter(|it| it.range == word) {
            let symbol = occurrence
                .symbol
                .map(|it| module.symbol(it))
                .or_else(|| program.global(name, occurrence.space))?;
            return Self::of_symbol(program, symbol, occurrence.space);
        }
        if let Some(import) = scopes
            .links
            .imports
            .iter()
            .find(|it| matches!(it.imported, Imported::Name(_, Some(it)) if it == word))
        {
            return requested(import.request);
        }
        for export in &scopes.links.exports {
            match export.target {
                Exported::From(request, _, range) if range == word => return requested(request),
                _ if export.range == word => return Some(Self::Export(module, export)),
                _ => {}
            }
        }
        let chain = scopes
            .occurrence_reaching(word)
            .and_then(|it| Some((it, scopes.members_after(it).iter().position(|it| *it == word)?)));
        let in_namespace = chain.and_then(|(start, index)| {
            member(*program.meanings_along(module, start).get(index)?, module.space_of_member(start, index))
        });
        in_namespace.or_else(|| {
            let is_name = matches!(
                module.node_at(word),
                AstKind::IdentifierName(_)
                    | AstKind::PrivateIdentifier(_)
                    | AstKind::JSXIdentifier(_)
                    | AstKind::StringLiteral(_)
            );
            is_name.then_some(Self::Member(module, word))
        })
    }

    fn is_declared_around(self, module: &Module, near: TextRange) -> bool {
        self.module() == module
            && match self {
                Self::Variable(symbol, space) => {
                    symbol.declarations(space).any(|it| it.range.intersect(near).is_some())
                }
                _ => module.parent(module.node_at(self.range()).node_id()).range().intersect(near).is_some(),
            }
    }

    /// Overloads, accessors and the blocks of a namespace declare one thing several times.
    fn is_one_with(self, other: Self) -> bool {
        match (self, other) {
            (Self::Variable(a, _), Self::Variable(b, _)) if a != b => {
                a.module == b.module && a.module.scopes.twins(a.id).contains(&b.id)
            }
            (Self::Member(module, a), Self::Member(other, b)) if module == other => {
                let holder = |range| {
                    let path = module.path_to(range);
                    let is_static = path.iter().rev().take(2).any(|it| {
                        it.as_method_definition().is_some_and(|it| it.r#static)
                            || it.as_property_definition().is_some_and(|it| it.r#static)
                    });
                    let body = path.into_iter().rfind(|it| {
                        matches!(
                            it,
                            AstKind::ClassBody(_)
                                | AstKind::TSInterfaceBody(_)
                                | AstKind::TSTypeLiteral(_)
                                | AstKind::ObjectExpression(_)
                        )
                    });
                    let anonymous = body.filter(|it| matches!(it, AstKind::ObjectExpression(_)));
                    (qualifier_of(module, range), is_static, anonymous.map(|it| it.node_id()))
                };
                holder(a) == holder(b)
            }
            _ => self == other,
        }
    }
}

impl PartialEq for Subject<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.module() == other.module() && self.range() == other.range()
    }
}

/// The names of the definitions around `range`, outermost first. A constructor counts only for its own variables.
pub(crate) fn qualifier_of(module: &Module, range: TextRange) -> Vec<&str> {
    let path = module.path_to(range);
    if let Some(constructor) = path
        .last()
        .map(|it| Node::new(module, it.node_id()).parent())
        .filter(|it| it.member_name().is_some_and(|it| it.1 == range))
        .and_then(prototypes::declared_for)
    {
        let name = constructor.place().range;
        return [qualifier_of(module, name), vec![module.text(name)]].concat();
    }
    let is_property = path.iter().rev().take(3).any(|it| match it {
        AstKind::FormalParameter(it) => it.has_modifier(),
        _ => assigned_property(module, *it) == Some(range),
    });
    let class = path.iter().rposition(|it| matches!(it, AstKind::Class(_))).filter(|_| is_property);
    let names = path[..class.map_or(path.len(), |it| it + 1)].iter().filter_map(|it| defined_name(*it));
    let mut names: Vec<_> = names.filter(|it| *it != range).map(|it| module.text(it)).collect();
    // `const f = function f() {}`.
    names.dedup();
    names
}

/// The spaces of the declarations that are one thing with that in `space`. A value and a type that only share
/// a name are two.
fn spaces_merged_with(symbol: Symbol<'_>, space: Space) -> Space {
    // JSDoc finds types through what `require` gave.
    if symbol.import().is_some() {
        return Space::ALL;
    }
    let (flags, all) = (symbol.flags(), symbol.declared().space());
    if flags.intersects(SymbolFlags::Class | SymbolFlags::Enum)
        || flags.is_import()
        || !flags.intersects(SymbolFlags::Variable | SymbolFlags::Function)
    {
        return all;
    }
    let values = if flags.is_function() { all.without(Space::TYPE) } else { Space::VALUE };
    if values.meets(space) { values } else { all.without(values) }
}

/// What the file declares under `name`, in the definitions that `qualifier` names.
fn declared<'p>(
    program: &'p Program,
    module: &'p Module,
    qualifier: Option<&str>,
    name: &str,
) -> Vec<Subject<'p>> {
    let symbols = module.scopes.named(name).iter().map(|&it| module.symbol(it));
    let subjects = |symbol: Symbol<'p>| {
        let origins = Space::ALL.each().filter(move |&it| {
            program.meaning(symbol, it) != Meaning::Missing
                || symbol.import().is_some() && program.meaning(symbol, Space::ALL) == Meaning::Missing
        });
        origins.filter_map(move |space| {
            let declaration = symbol.declarations(space).next()?;
            Some((declaration.name, Subject::of_symbol(program, symbol, space)?))
        })
    };
    let top = symbols.clone().filter(|it| it.is_top_level() && qualifier.is_none());
    let mut found: Vec<_> = top.flat_map(subjects).collect();
    if found.is_empty() && qualifier.is_none() {
        let exported = Exporter::file(module).exports_named(name);
        found
            .extend(exported.filter_map(|it| Some((it.range, Subject::of_word(program, module, it.range)?))));
    }
    if !found.is_empty() {
        return found.into_iter().map(|it| it.1).collect();
    }
    found.extend(symbols.flat_map(subjects));
    let members = module.nodes().iter().filter_map(|it| member_name(module, it.kind()));
    let members: Vec<_> = members.filter(|it| module.text(*it) == name).collect();
    // `Meter.start` is the member of a constructor function, rather than the parameter that fills it.
    let constructors =
        members.iter().filter_map(|&it| prototypes::declared_for(Node::around(module, it).parent()));
    for constructor in constructors.filter_map(prototypes::constructor_of).filter(|_| qualifier.is_some()) {
        found.retain(|it| !matches!(it.1, Subject::Variable(symbol, _) if symbol.frame() == constructor));
    }
    // A key of an object literal is more often a use of a member than the member.
    let is_literal_key = |range: &TextRange| {
        matches!(module.parent(module.node_at(*range).node_id()), AstKind::ObjectProperty(_))
    };
    let (keys, others): (Vec<_>, Vec<_>) = members.into_iter().partition(is_literal_key);
    found.extend(others.into_iter().map(|it| (it, Subject::Member(module, it))));
    let keys = keys.into_iter().map(|it| (it, Subject::Member(module, it))).collect();
    let qualified = |found| within(module, qualifier, found);
    Some(qualified(found)).filter(|it| !it.is_empty()).unwrap_or_else(|| qualified(keys))
}

/// Those that `qualifier` names most exactly: in full, by its end, or with definitions left out.
fn within<'p>(
    module: &Module,
    qualifier: Option<&str>,
    found: Vec<(TextRange, Subject<'p>)>,
) -> Vec<Subject<'p>> {
    let wanted: Vec<_> = qualifier.into_iter().flat_map(|it| it.split('.')).collect();
    let fit = |range| {
        let owners = qualifier_of(module, range);
        let mut rest = owners.iter();
        let is_inside = wanted.iter().all(|part| rest.any(|it| it == part));
        is_inside.then(|| {
            if wanted.is_empty() {
                0
            } else {
                u8::from(owners == wanted) + u8::from(owners.ends_with(&wanted))
            }
        })
    };
    let ranked: Vec<_> =
        found.into_iter().filter_map(|(range, subject)| Some((fit(range)?, subject))).collect();
    let best = ranked.iter().map(|it| it.0).max();
    ranked.into_iter().filter(|it| Some(it.0) == best).map(|it| it.1).collect()
}

fn defined_name(node: AstKind<'_>) -> Option<TextRange> {
    match node {
        AstKind::Function(it) => it.id.as_ref().map(Spanned::range),
        AstKind::Class(it) => it.id.as_ref().map(Spanned::range),
        AstKind::TSInterfaceDeclaration(it) => Some(it.id.range()),
        AstKind::TSTypeAliasDeclaration(it) => Some(it.id.range()),
        AstKind::TSEnumDeclaration(it) => Some(it.id.range()),
        AstKind::TSNamespaceDeclaration(it) => Some(it.id.range()),
        AstKind::VariableDeclarator(it) => it.id.get_binding_identifier().map(Spanned::range),
        _ => key_name(node),
    }
}

fn member_name(module: &Module, node: AstKind<'_>) -> Option<TextRange> {
    key_name(node).or_else(|| assigned_property(module, node))
}

fn key_name(node: AstKind<'_>) -> Option<TextRange> {
    let key = match node {
        AstKind::MethodDefinition(it) => &it.key,
        AstKind::PropertyDefinition(it) => &it.key,
        AstKind::AccessorProperty(it) => &it.key,
        AstKind::TSPropertySignature(it) => &it.key,
        AstKind::TSMethodSignature(it) => &it.key,
        AstKind::ObjectProperty(it) => &it.key,
        _ => return None,
    };
    match key {
        PropertyKey::StaticIdentifier(_) | PropertyKey::PrivateIdentifier(_) => Some(key.range()),
        _ => nodes::string_value(key.as_expression()?).map(|it| it.1),
    }
}

/// `name` in `this.name = value`, which declares it in JavaScript, and in `X.prototype.name = value`.
fn assigned_property(module: &Module, node: AstKind<'_>) -> Option<TextRange> {
    let AssignmentTarget::StaticMemberExpression(target) = &node.as_assignment_expression()?.left else {
        return None;
    };
    let target_node = Node::new(module, target.node_id());
    let is_on_this = module.is_javascript() && target_node.of(&target.object).bare().is_this();
    (is_on_this || prototypes::extended_by(target_node).is_some()).then(|| target.property.range())
}

fn not_found(module: &Module, name: &str, last: &str) -> Refusal {
    let known = module.scopes.symbols().map(|it| &*it.1.name).filter(|it| *it != last);
    let likeliest = known.map(|it| (strsim::jaro_winkler(it, last), it)).max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = likeliest.filter(|it| it.0 > 0.85).map(|it| format!("; did you mean `{}`?", it.1));
    Refusal::new(
        Code::SymbolNotFound,
        format!("{} has no symbol `{name}`{}", module.path(), hint.unwrap_or_default()),
    )
}

fn ambiguous(name: &str, candidates: &[Subject<'_>]) -> Refusal {
    let message = format!("`{name}` names {} symbols; {}", candidates.len(), Remedy::PICK_ONE);
    let refusal = Refusal::new(Code::AmbiguousSymbol, message);
    candidates.iter().fold(refusal, |refusal, it| refusal.related(it.place(), it.qualified_name()))
}
