//! Exports a symbol that another file is to import.

use oxc_ast::AstKind;

use super::Importer;
use crate::report::{Code, Refusal};
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::syntax::Spanned;
use crate::typescript::{Module, Space, Symbol};

impl<'p> Importer<'p> {
    /// Puts `export` before the declarations of a top-level symbol.
    pub(crate) fn export(&mut self, symbol: Symbol<'p>) -> Result<(), Refusal> {
        let (module, name) = (symbol.module, symbol.name());
        let taken = self.program.export(Exporter::file(module), name, Space::ALL);
        let obstacle = match taken {
            _ if !module.path().is_in_project() => "it belongs to a library",
            _ if !module.scopes.links.is_ecmascript && module.scopes.links.is_commonjs => {
                "its file does not use `export`"
            }
            Meaning::Symbol(other) if other != symbol => "its file exports something else under that name",
            Meaning::Module(_) | Meaning::Value(..) => "its file exports something else under that name",
            _ if symbol.nodes(Space::ALL).any(|it| !stands_at_top(module, it)) => {
                "it is declared inside a statement"
            }
            _ => "",
        };
        if !obstacle.is_empty() {
            let message = format!("`{name}` would have to be exported, but {obstacle}; export it first");
            return Err(Refusal::new(Code::NotApplicable, message).at(symbol.place()));
        }
        // `export const a = 1, b = 2` exports both at once.
        let statement = |it: Symbol<'p>| {
            module.ast().body.iter().position(|statement| statement.range().contains_range(it.place().range))
        };
        if self.exported.iter().all(|&it| it.module != module || statement(it) != statement(symbol)) {
            self.exported.push(symbol);
            self.edits_of(module).gains_export = true;
        }
        Ok(())
    }
}

fn stands_at_top(module: &Module, declaration: AstKind<'_>) -> bool {
    let mut above = module.ancestors(declaration.node_id());
    above.all(|it| {
        matches!(it, AstKind::Program(_) | AstKind::VariableDeclaration(_) | AstKind::ExportDeclaration(_))
    })
}
