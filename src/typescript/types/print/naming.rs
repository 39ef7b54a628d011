//! The names that a place has for declarations.

use oxc_ast::AstKind;

use super::{Level, Printer};
use crate::text::TextRange;
use crate::typescript::modules::Meaning;
use crate::typescript::scopes::{Role, ScopeKind};
use crate::typescript::syntax::Node;
use crate::typescript::types::instantiate::bound;
use crate::typescript::types::names::declared_symbol;
use crate::typescript::types::shape::{Bindings, Shape, Type};
use crate::typescript::{Space, Spanned, Symbol};

impl<'p> Printer<'_, '_, 'p> {
    pub(super) fn named(&mut self, declaration: Node<'p>, arguments: &[Type]) -> Option<String> {
        let types = self.types;
        let whole = types.applied(declaration, arguments);
        let has_default = |index: usize| {
            declaration.type_parameters().nth(index).is_some_and(|it| types.default_of(it).is_some())
        };
        let needed = (0..arguments.len())
            .find(|&count| has_default(count) && types.applied(declaration, &arguments[..count]) == whole);
        let list = self.list(&arguments[..needed.unwrap_or(arguments.len())], Level::Function, ", ")?;
        let name = self.name(declared_symbol(declaration)?, Space::TYPE)?;
        Some(if list.is_empty() { name } else { format!("{name}<{list}>") })
    }

    pub(super) fn parameter(&mut self, parameter: Node<'p>) -> Option<String> {
        let Some(symbol) =
            declared_symbol(parameter).filter(|_| parameter.kind().as_ts_type_parameter().is_some())
        else {
            self.uses_this = true;
            return (parameter.kind().as_class().is_some()
                && parameter.module == self.module
                && parameter.range().contains(self.at))
            .then(|| "this".to_owned());
        };
        if self.own_parameters.contains(&parameter) {
            return Some(symbol.name().to_owned());
        }
        let is_hidden = self
            .own_parameters
            .iter()
            .any(|it| declared_symbol(*it).is_some_and(|it| it.name() == symbol.name()));
        self.visible(Meaning::Symbol(symbol), Space::TYPE).filter(|_| !is_hidden)
    }

    /// `typeof name`, for a function whose signatures are several or are the library's.
    pub(super) fn function_name(&mut self, ty: Type) -> Option<String> {
        let types = self.types;
        let first =
            if matches!(types.shape(ty), Shape::Intersection(_)) { types.constituents(ty)[0] } else { ty };
        let (Shape::Function(node, _) | Shape::Class(node)) = types.shape(first) else { return None };
        let symbol = declared_symbol(*node)
            .filter(|&it| types.of_symbol(it) == ty && (first != ty || !node.is_in_project()))?;
        Some(format!("typeof {}", self.name(symbol, Space::VALUE)?))
    }

    /// The written type, with each name from outside it spelled anew.
    pub(super) fn copy(&mut self, node: Node<'p>, bindings: &Bindings) -> Option<String> {
        let (types, module) = (self.types, node.module);
        let is_movable =
            |it: Node<'p>| !matches!(it.kind(), AstKind::TSThisType(_) | AstKind::TSImportType(_));
        (node.descendants().all(is_movable)
            && node.reads_as_typescript()
            && (node.is_jsdoc() || !node.has_comments()))
        .then_some(())?;
        let (mut text, mut done) = (String::new(), node.start());
        for name in
            module.scopes.occurrences_in(node.range()).iter().filter(|it| it.role != Role::Declaration)
        {
            let own = name.symbol.map(|it| module.symbol(it));
            if own.is_some_and(|it| node.range().contains_range(it.place().range)) {
                continue;
            }
            let entity = types.entity(node.to(name.node), name.space);
            let parameter = types
                .type_declaration(entity)
                .filter(|it| matches!(it.kind(), AstKind::TSTypeParameter(_) | AstKind::TSMappedType(_)));
            text += module.text(TextRange::new(done, name.range.start()));
            text += &match (parameter, entity) {
                (Some(it), _) => {
                    let is_alone = matches!(
                        node.to(name.node).parent().parent().kind(),
                        AstKind::TSTypeAnnotation(_) | AstKind::TSTypeParameterInstantiation(_)
                    );
                    self.at_least(
                        bound(bindings, types.make(Shape::Parameter(it))),
                        if is_alone { Level::Function } else { Level::Postfix },
                    )?
                }
                (_, Meaning::Symbol(symbol)) => self.name(symbol, name.space)?,
                _ if module == self.module
                    && module.scopes.lookup_at(self.at, module.text(name.range), name.space)
                        == name.symbol =>
                {
                    module.text(name.range).to_owned()
                }
                _ => return None,
            };
            done = name.range.end();
        }
        text += module.text(TextRange::new(done, node.end()));
        Some(text.lines().map(str::trim).collect::<Vec<_>>().join(" "))
    }

    pub(super) fn name(&mut self, symbol: Symbol<'p>, space: Space) -> Option<String> {
        if let Some(name) = self.visible(Meaning::Symbol(symbol), space) {
            return Some(name);
        }
        match symbol.module.scopes.scope(symbol.scope()).kind {
            ScopeKind::Members(owner) if symbol.declared().is_exported() => {
                let space = if space == Space::VALUE { space } else { Space::NAMESPACE };
                Some(format!("{}.{}", self.name(symbol.module.symbol(owner), space)?, symbol.name()))
            }
            ScopeKind::Module if symbol.module != self.module && !self.types.program.is_global(symbol) => {
                (self.import)(symbol, space)
            }
            _ => None,
        }
    }

    /// A name that the place already has for `entity`.
    pub(super) fn visible(&mut self, entity: Meaning<'p>, space: Space) -> Option<String> {
        let (program, module) = (self.types.program, self.module);
        let lookup =
            |name: &str, space| module.scopes.lookup_at(self.at, name, space).map(|it| module.symbol(it));
        let own_name = entity.symbol().map(Symbol::name);
        let is_it = |other: Meaning<'p>| {
            other == entity
                || other.symbol().zip(entity.symbol()).is_some_and(|(other, own)| {
                    other.name() == own.name() && program.merged(other).contains(&own)
                })
        };
        if let Some(name) =
            own_name.filter(|it| lookup(it, space).is_none() && is_it(self.types.global(it, space)))
        {
            return Some(name.to_owned());
        }
        let imports = module
            .scopes
            .links
            .imports
            .iter()
            .map(|it| module.symbol(it.symbol))
            .filter(|it| lookup(it.name(), space) == Some(*it));
        let mut candidates = own_name.and_then(|it| lookup(it, space)).into_iter().chain(imports.clone());
        let direct =
            candidates.find(|&it| is_it(program.meaning(it, space))).map(|it| (it, it.name().to_owned()));
        let (symbol, text) = direct.or_else(|| {
            let name = own_name?;
            let owner = imports
                .into_iter()
                .find(|&it| is_it(program.member(program.meaning(it, Space::NAMESPACE), name, space)))?;
            Some((owner, format!("{}.{name}", owner.name())))
        })?;
        if !self.symbols.contains(&symbol) {
            self.symbols.push(symbol);
        }
        Some(text)
    }
}
