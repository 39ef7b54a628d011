//! Names for new variables, and who else could see them.

use oxc_ast::AstKind;
use rustc_hash::FxHashMap;

use super::Mover;
use crate::analysis::Gap;
use crate::report::{Code, Refusal};
use crate::typescript::effects::typed;
use crate::typescript::scopes::Occurrence;
use crate::typescript::syntax::{Node, Spanned, names};
use crate::typescript::{Program, stdlib};

/// Hands out names that hide nothing in some code, and that nothing there hides.
#[derive(Clone, Default)]
pub(crate) struct Names<'p> {
    taken: String,
    /// For each stem, how many of its numbered names are known to be taken.
    tried: FxHashMap<String, usize>,
    /// Set where a new variable is a global.
    globals: Option<&'p Program>,
}

impl Names<'_> {
    /// For a variable that is declared beside `anchor`.
    pub(crate) fn beside(anchor: Node<'_>) -> Self {
        let block = anchor
            .ancestors()
            .find(|outer| !matches!(outer.kind(), AstKind::SwitchCase(_)))
            .unwrap_or(anchor);
        let has_parameters = matches!(block.kind(), AstKind::FunctionBody(_))
            || block.parent().kind().as_catch_clause().is_some();
        let (scope, module) = (if has_parameters { block.parent() } else { block }, anchor.module);
        let own = module.scopes.scope(module.scopes.scope_at(anchor.start())).range;
        let is_private = |it: &&Occurrence| {
            let home = it.symbol.map(|symbol| module.scopes.scope(module.symbol(symbol).scope()).range);
            home.is_some_and(|home| {
                home != own && own.contains_range(home) && !home.contains_range(scope.range())
            }) && !anchor.range().contains_range(it.range)
        };
        let spelled: Vec<_> = module
            .scopes
            .occurrences_in(scope.range())
            .iter()
            .filter(|occurrence| !is_private(occurrence))
            .map(|occurrence| module.text(occurrence.range))
            .collect();
        // A text that is given to `eval` may spell a name too.
        let is_dynamic = module.scopes.scope(module.scopes.scope_at(anchor.start())).is_dynamic;
        let evaluated = if is_dynamic { scope.text() } else { "" };
        Self { taken: format!("{} {evaluated}", spelled.join(" ")), ..Self::default() }
    }

    pub(crate) fn reserve(&mut self, name: &str) {
        self.taken.extend([" ", name]);
    }

    pub(crate) fn fresh(&mut self, stem: &str) -> String {
        let tried = self.tried.entry(stem.to_owned()).or_default();
        let is_free = |name: &String| {
            names::is_unused(name, &self.taken)
                && !self.globals.is_some_and(|program| is_global(program, name))
        };
        let name = names::numbered(stem, *tried).inspect(|_| *tried += 1).find(is_free).unwrap_or_default();
        self.reserve(&name);
        name
    }

    /// A name that says what `value` is.
    pub(crate) fn for_value(&mut self, value: Node<'_>) -> String {
        let key = value
            .grouped()
            .parent()
            .kind()
            .as_object_property()
            .and_then(|property| property.key.static_name());
        let (inner, is_call) = value.unwrapped().callee().map_or((value.unwrapped(), false), |it| (it, true));
        let word = inner
            .access()
            .and_then(|access| access.name)
            .or(Some(inner.text()).filter(|_| inner.is_name()))
            .unwrap_or("value");
        let noun = ["get", "create", "make", "to"]
            .iter()
            .find_map(|verb| word.strip_prefix(verb).filter(|it| it.starts_with(char::is_uppercase)));
        let is_new = matches!(value.unwrapped().kind(), AstKind::NewExpression(_));
        let word = key
            .as_deref()
            .or(noun)
            .unwrap_or(if is_call && !is_new { "result" } else { word })
            .trim_start_matches(['#', '_']);
        let mut letters = word.chars();
        let stem: String = letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
        self.fresh(if names::is_identifier(&stem) && word.contains(char::is_lowercase) {
            &stem
        } else {
            "value"
        })
    }
}

impl<'p> Mover<'_, 'p> {
    /// [`Names::beside`], which at the top of a script also keeps clear of the globals.
    pub(crate) fn names_beside(&self, anchor: Node<'p>) -> Names<'p> {
        Names { globals: self.declares_globals(anchor).then_some(self.program), ..Names::beside(anchor) }
    }

    /// Refuses a name that, declared beside `anchor`, would be a second declaration of a global.
    pub(crate) fn require_no_global(&self, anchor: Node<'p>, name: &str) -> Result<(), Refusal> {
        if self.declares_globals(anchor) && is_global(self.program, name) {
            let message = format!("`{name}` is a global, and this file is no module; choose another name");
            return Err(Refusal::new(Code::NameCollision, message).at(anchor.place()));
        }
        Ok(())
    }

    /// Asks about each `eval` that would see a new declaration in `block`. Without a `name`, it is one of [`Names`].
    pub(crate) fn ask_about_eval(&self, block: Node<'p>, name: Option<&str>) {
        let evaluates = |it: &Node<'p>| typed::is_global(*it) && it.text() == "eval";
        for call in block.descendants().filter(evaluates).filter_map(Node::called) {
            let text =
                call.arguments().first().map(|argument| argument.unwrapped()).filter(|it| it.is_literal());
            if text.is_none_or(|text| {
                name.is_some_and(|it| names::name_ranges(text.text(), it).next().is_some())
            }) {
                let reason = "`eval` may look up a name that the new declaration would catch";
                self.program.gaps.note(Gap::new(call.place(), reason));
            }
        }
    }

    fn declares_globals(&self, anchor: Node<'p>) -> bool {
        let (module, links) = (anchor.module, &anchor.module.scopes.links);
        // The compiler may take a file without imports and exports for a script although Node does not.
        let looks_like_script = module.is_javascript() && !links.is_ecmascript && !links.is_commonjs;
        anchor.parent() == anchor.parent().parent()
            && (self.program.is_script(module) || looks_like_script && self.is_checked(module))
    }
}

fn is_global(program: &Program, name: &str) -> bool {
    stdlib::is_global(name) || !program.globals(name).is_empty()
}
