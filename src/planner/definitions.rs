//! The definitions of a file that is read by itself, outside any program.

use std::sync::Arc;

use crate::analysis::outline::Definition;
use crate::analysis::{Analysed, limits};
use crate::python;
use crate::python::types::Function;
use crate::text::{Source, TextRange};
use crate::typescript;
use crate::typescript::syntax::Node;

/// In the order of the text. Those in a statement that does not parse are left out.
pub(crate) fn of(source: &Source) -> Vec<Definition> {
    analysable(source).map(|copy| parsed(&copy)).unwrap_or_default()
}

/// Of what a snapshot reads, which may be the code inside a notebook or a component.
pub(super) fn of_code(source: &Arc<Source>) -> Vec<Definition> {
    let is_code = source.is_python() || source.path.is_typescript();
    if is_code && limits::require_within(source).is_ok() { parsed(source) } else { Vec::new() }
}

fn parsed(source: &Arc<Source>) -> Vec<Definition> {
    match source.is_python() {
        true => python::Module::parse(source.clone()).outline().definitions(source).collect(),
        false => typescript::Module::parse(source.clone()).scopes.outline.definitions(source).collect(),
    }
}

/// Those of the function whose name stands at `name`, without the receiver. `None` unless all have names.
pub(crate) fn parameters(source: &Source, name: TextRange) -> Option<Vec<String>> {
    if source.is_python() {
        let module = python::Module::parse(analysable(source)?);
        let names = Function::around(&module, name)?.node.parameters.iter().map(|parameter| parameter.name());
        let names = names.enumerate().filter(|&(index, name)| index > 0 || name != "self" && name != "cls");
        return Some(names.map(|(_, name)| name.to_string()).collect());
    }
    let module = typescript::Module::parse(analysable(source)?);
    let declaration = Node::around(&module, name).parent();
    let binders = declaration.initializer().map_or(declaration, Node::bare).callable()?.binders();
    binders.iter().map(|binder| Some(binder.variable()?.name().to_owned())).collect()
}

/// The lines of embedded code are not those that a plan counts.
fn analysable(source: &Source) -> Option<Arc<Source>> {
    let is_code = !source.path.embeds_code() && (source.is_python() || source.path.is_typescript());
    (is_code && limits::require_within(source).is_ok())
        .then(|| Arc::new(Source::new(source.path.clone(), source.text().to_owned())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::FilePath;

    fn described(path: &str, text: &str) -> String {
        let source = Source::new(FilePath::new(path), text.to_owned());
        let describe = |found: Definition| {
            let listed = found.is_function().then(|| parameters(&source, found.name_range)).flatten();
            found.name + &listed.map(|names| format!("({})", names.join(" "))).unwrap_or_default()
        };
        of(&source).into_iter().map(describe).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn a_half_typed_file_has_its_definitions_without_the_locals() {
        let python = "if a:\n    b = 1\nclass C:\n    d: int\n    def e(self, f, *g):\n        h = 1\n        def i(): pass\n        x.\n";
        assert_eq!(described("a.py", python), "b, C, C.d, C.e(f g), C.e.i()");
        let script = "export const { a } = z, b = (c, ...d) => { const e = 1; function f({ g }) {} };
            namespace H { export class I { j = 1; k(this: I, l) {\n x.\n } } }
            interface M { n(o): void }";
        assert_eq!(described("a.ts", script), "a, b(c d), b.f, H, H.I, H.I.j, H.I.k(l), M, M.n(o)");
    }
}
