//! The types that are not erased: under `emitDecoratorMetadata`, the classes in a decorated signature.

use oxc_ast::AstKind;

use crate::typescript::modules::Meaning;
use crate::typescript::scopes::{Occurrence, Role};
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Program, Space};

impl Program {
    /// Whether nothing is left of the name in the compiled code.
    pub(crate) fn is_erased(&self, module: &Module, name: &Occurrence) -> bool {
        name.role == Role::Erased && !(self.emits_metadata(module) && self.is_metadata(module, name))
    }

    pub(super) fn emits_metadata(&self, module: &Module) -> bool {
        module.source.text().contains('@') && self.config(module).is_on("emitDecoratorMetadata")
    }

    /// Whether a file that emits metadata reads this name of a type as its class is defined.
    pub(super) fn is_metadata(&self, module: &Module, name: &Occurrence) -> bool {
        let is_value = |meaning| match meaning {
            Meaning::Symbol(symbol) => !symbol.flags().is_enum(),
            other => other != Meaning::Missing,
        };
        name.role == Role::Erased
            && name.symbol.map(|it| module.symbol(it)).is_some_and(|symbol| {
                !symbol.import().is_some_and(|it| it.is_type_only)
                    && is_decorated_type(Node::new(module, name.node)) == Some(true)
                    && is_value(self.meaning(symbol, Space::VALUE))
            })
    }
}

/// Whether the name is the type of a decorated property, or of a parameter or the result of a decorated method.
fn is_decorated_type(name: Node<'_>) -> Option<bool> {
    use AstKind as K;
    let is_part = |it: &Node<'_>| {
        matches!(
            it.kind(),
            K::TSQualifiedName(_) | K::TSTypeReference(_) | K::TSUnionType(_) | K::TSParenthesizedType(_)
        )
    };
    let annotation =
        name.ancestors().find(|it| !is_part(it)).filter(|it| it.kind().as_ts_type_annotation().is_some())?;
    let is_header = |it: &Node<'_>| {
        matches!(
            it.kind(),
            K::FormalParameter(_) | K::FormalParameterRest(_) | K::FormalParameters(_) | K::Function(_)
        )
    };
    let member = annotation.ancestors().find(|it| !is_header(it))?;
    Some(match member.kind() {
        K::PropertyDefinition(it) => !it.decorators.is_empty(),
        K::AccessorProperty(it) => !it.decorators.is_empty(),
        K::MethodDefinition(it) => {
            !it.decorators.is_empty()
                || it.value.params.items.iter().any(|it| !it.decorators.is_empty())
                || it.kind.is_constructor() && !member.owner()?.kind().as_class()?.decorators.is_empty()
        }
        _ => false,
    })
}
