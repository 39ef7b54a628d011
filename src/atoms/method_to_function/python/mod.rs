//! What the function needs comes first among its parameters: the receiver, or the variables that it closed over.

mod closure;
mod receiver;

use crate::analysis::Rebinding;
use crate::atoms::inline_function::python::Callee;
use crate::atoms::python::{Context, Cursor};
use crate::atoms::{Offer, remove_dead_code};
use crate::plan::MethodToFunction;
use crate::python::Module;
use crate::python::callers::callbacks;
use crate::python::imports::{Address, Importer, Placement, Spec};
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeId};
use crate::python::syntax::{layout, names, nodes};
use crate::python::types::Function;
use crate::report::{Code, Refusal};
use crate::rewrite::python::lists::Entry;
use crate::rewrite::python::patches::Patches;
use crate::rewrite::python::transplant::Transplant;
use crate::rewrite::python::users::Users;
use crate::rewrite::python::{definitions, patches, refusal};
use crate::text::{Ranged, Snippet, TextLen, TextRange};

/// What the function is handed.
trait Needs<'p> {
    /// Writes the new parameters, and the edits of the body that they take.
    fn write_parameters(&self, cx: &mut Context<'p>, work: &mut Work<'p>) -> Result<(), Refusal>;
    /// The first arguments for the read at `range`.
    fn arguments(
        &self,
        cx: &mut Context<'p>,
        work: &Work<'p>,
        module: &'p Module,
        range: TextRange,
    ) -> Result<Passed, Refusal>;
}

#[derive(Default)]
struct Passed {
    first: Vec<Snippet>,
    /// How many of the call's own arguments go.
    dropped: usize,
}

struct Work<'p> {
    function: Function<'p>,
    patches: Patches<'p>,
    importer: Importer<'p>,
    /// The statement of the module that holds the function.
    top: TextRange,
    /// Whether the function goes above that, since it may be needed while that runs.
    comes_first: bool,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MethodToFunction) -> Result<(), Refusal> {
    let subject = &cx.subject(cx.module(&step.target_file)?, &step.function_name, step.line, step.column)?;
    let (callee, name) = (Callee::of(cx, subject, &step.function_name)?, step.name());
    let function @ Function { module: home, node } = Function { module: callee.module, node: callee.node };
    let top = definitions::top_statement(home, node.range);
    let refuse = |problem| Err(refusal(Code::NotApplicable, home, &node.name, problem));
    if home.scopes.holder(callee.scope) == Some(ScopeId::MODULE) {
        return refuse("is a top-level function already");
    } else if callee.definitions().count() > 1 || cx.program.twin(home).is_some() {
        return refuse("has overloads or a stub, which would stay behind; merge them first");
    }
    definitions::require_free_global(home, name)?;
    remove_dead_code::python::require_only_named_uses(cx, subject)?;
    let mut reads = Users::find(cx, subject, &home.place(&node.name))?.reads;
    // Inner reads come first, so that an outer call is built from their result.
    reads.sort_by_key(|&(module, range)| {
        definitions::call_of(module, range).map_or(range, Ranged::range).len()
    });
    let needs: Box<dyn Needs<'p>> = match function.owner() {
        Some(class) => Box::new(receiver::Receiver::of(cx, &callee, class, &reads, step.field.as_deref())?),
        None => Box::new(closure::Closure::of(function, &reads)?),
    };
    let comes_first = function.owner().is_none_or(|class| {
        class.node.range != top || !cx.types.hooks(class).is_empty() || cx.types.hierarchy(class).is_enum()
    });
    let mut work = Work {
        function,
        patches: Patches::new(cx.program),
        importer: Importer::new(cx.program),
        top,
        comes_first,
    };
    needs.write_parameters(cx, &mut work)?;
    for (module, range) in reads {
        let passed = needs.arguments(cx, &work, module, range)?;
        work.redirect(cx, name, (module, range), passed)?;
    }
    work.write(cx, name)?;
    cx.send(home, name, step.to_file.as_ref())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let is_fit = |function: &Function<'_>| {
        function.node.name.range.contains_range(cursor.range)
            && !names::is_dunder(function.name())
            && !function.is_property()
            && function.variable().is_some_and(|variable| variable.scope() != ScopeId::MODULE)
    };
    Vec::from_iter(
        Function::around(cursor.module, cursor.range)
            .filter(is_fit)
            .map(|function| super::offer(cursor, function.node.name.range)),
    )
}

impl<'p> Work<'p> {
    /// Respells the outer names of the function, but for the `spared` ones.
    fn transplant(&mut self, spared: impl Fn(Variable<'p>) -> bool) -> Result<(), Refusal> {
        let Function { module, node } = self.function;
        let own = self.function.variable();
        let at = TextRange::empty(self.top.start());
        Transplant { home: module, module, at }.definition(
            &mut self.patches,
            &mut self.importer,
            node.range,
            |variable| Some(variable) == own || spared(variable),
        )
    }

    /// `name`, with the annotation if the function has any.
    fn parameter(&self, name: &str, annotation: Option<String>) -> String {
        annotation
            .filter(|_| definitions::is_annotated(self.function.node))
            .map_or_else(|| name.to_owned(), |annotation| format!("{name}: {annotation}"))
    }

    /// Gives the variable another name.
    fn rename(&mut self, cx: &mut Context<'p>, variable: Variable<'p>, name: &str) {
        let Function { module, node } = self.function;
        for mention in variable.occurrences().filter(|mention| {
            node.range.contains_range(mention.range) && mention.role != Role::Bind(Binder::Parameter)
        }) {
            self.patches.text(module, mention.range, name);
        }
        cx.draft.rebindings.extend(
            variable
                .occurrences()
                .next()
                .map(|first| Rebinding::Carried { file: module.path().clone(), at: first.start() }),
        );
    }

    fn redirect(
        &mut self,
        cx: &mut Context<'p>,
        name: &str,
        (module, range): (&'p Module, TextRange),
        passed: Passed,
    ) -> Result<(), Refusal> {
        let home = self.function.module;
        let spelled = if module == home {
            let scopes = &home.scopes;
            let hider =
                scopes.lookup(&home.source, scopes.scope_at(range), name).map(|id| Variable { module, id });
            if hider.is_some_and(|hider| Some(hider) != self.function.variable()) {
                return Err(super::hidden(name, home.place(range)));
            }
            name.to_owned()
        } else {
            let address = self.importer.address(module, home.path(), false)?;
            self.importer.import(Spec::member(address, name), module, range, Placement::Top)
        };
        cx.declare(Rebinding::Deliberate { file: module.path().clone(), range });
        let Some(call) = definitions::call_of(module, range) else {
            if passed.first.is_empty() {
                return self.patches.expression(module, range, spelled);
            } else if callbacks::calls_of(&cx.types, module, range, true).is_none() {
                let reason = "it is handed on here, and would become a `partial`, which has no name and equals no other";
                if !cx.ask(module.place(range), reason) && !cx.has_undecided_sites() {
                    return Err(refusal(Code::StillUsed, module, range, "needs the function where it is"));
                }
            }
            let partial = self.importer.import(
                Spec::member(Address::parse("functools"), "partial"),
                module,
                range,
                Placement::Top,
            );
            let code = Snippet::join([spelled.into()].into_iter().chain(passed.first), ", ").parenthesized();
            return self.patches.expression(module, range, Snippet::from(partial).then(code));
        };
        let own = patches::argument_ranges(module, call).into_iter().enumerate().skip(passed.dropped);
        let own = own
            .map(|(index, argument)| Entry { item: Some(index), code: self.patches.code(module, argument) });
        let entries = passed.first.into_iter().map(|code| Entry { item: None, code }).chain(own).collect();
        self.patches.expression(
            module,
            call.range(),
            Snippet::from(spelled).then(Patches::list(module, call, entries)),
        )
    }

    fn write(mut self, cx: &mut Context<'p>, name: &str) -> Result<(), Refusal> {
        let Function { module, node } = self.function;
        self.patches.text(module, node.name.range, name);
        for decorator in node
            .decorator_list
            .iter()
            .filter(|decorator| nodes::last_name(&decorator.expression) != Some("no_type_check"))
        {
            let next = module.source.next_line_start(decorator.end());
            self.patches.text(
                module,
                TextRange::new(decorator.start(), next + module.source.indentation(next).text_len()),
                "",
            );
        }
        let (definition, change) =
            (definitions::take(&mut self.patches, module, node.range, module), &mut cx.draft.change);
        layout::remove_statements(change, module, &[node.range]);
        let next = module.scopes.statements.iter().find(|statement| statement.start() >= self.top.end());
        match if self.comes_first { Some(&self.top) } else { next } {
            Some(&neighbor) => layout::insert_definition_before(change, module, neighbor, definition),
            None => {
                let gap = if module.source.text().ends_with(['\n', '\r']) { "\n\n" } else { "\n\n\n" };
                change.insert(
                    &module.source,
                    module.source.text().text_len(),
                    Snippet::from(gap).then(definition).then("\n"),
                );
            }
        }
        self.patches.write(change);
        self.importer.write(change)
    }
}
