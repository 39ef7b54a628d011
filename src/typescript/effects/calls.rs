//! What a call does: that of the functions it may reach, or of a built-in's model.

use oxc_ast::AstKind;

use super::library::{self, Model};
use super::members::{self, Role};
use super::trace::Tracer;
use super::typed::{self, Origin};
use super::{Effects, State, callees};
use crate::analysis::evaluation::Failure;
use crate::typescript::Symbol;
use crate::typescript::syntax::Node;

impl<'p> Effects<'_, 'p> {
    /// The functions or the class that `callee` may be, if all of them can be read.
    pub(super) fn targets(&self, callee: Node<'p>) -> Option<Vec<Node<'p>>> {
        let callee = callee.unwrapped();
        if let Some(definition) = callees::definition(self.program, callee) {
            return Some(vec![definition]);
        }
        let name = callee.access()?.name?;
        let Origin::Project(declarations) = typed::origin(self.types, callee) else { return None };
        let mut functions = Vec::new();
        for member in declarations {
            let value = member.children().last().map(Node::unwrapped);
            let is_decorated = member.text().starts_with('@');
            functions.push(value.filter(|it| it.is_function() && !is_decorated)?);
            if members::defined(member).is_some_and(|it| it.1 != Role::Method) {
                return None;
            }
            let is_final = name.starts_with('#')
                || member.text().starts_with("private ")
                || member.class_and_member().is_none();
            if !is_final && (!member.is_static() || callee.access()?.object.is_this()) {
                // A caller may pass any object of the same shape, unless the class has a private member.
                let is_passed = callee
                    .access()?
                    .object
                    .symbol()
                    .and_then(Symbol::own_binder)
                    .is_some_and(|it| it.is_parameter());
                let is_open = is_passed
                    && !member.parent().children().any(|it| it.is_hidden() || it.text().starts_with('#'));
                let overrides = |it: &Node<'p>| {
                    is_open
                        || it
                            .class_and_member()
                            .and_then(|it| it.0.kind().as_class())
                            .is_some_and(|it| it.heritage.is_some())
                };
                functions
                    .extend(self.members.functions(name, Role::Method).iter().copied().filter(overrides));
            }
        }
        functions.retain(|it| it.callable().is_some_and(|it| it.body.is_some()));
        (!functions.is_empty() && !self.members.is_reassigned(name)).then_some(functions)
    }

    pub(super) fn model(&self, callee: Node<'p>, argument_count: usize) -> Option<Model> {
        if let Some(path) = callees::global_path(callee) {
            return library::of_global(&path, argument_count);
        }
        let name = callee.unwrapped().access()?.name?;
        let Origin::BuiltIn(owner) = typed::origin(self.types, callee.unwrapped()) else { return None };
        const PLAIN: [&str; 12] = [
            "String",
            "Number",
            "Boolean",
            "BigInt",
            "Array",
            "Map",
            "Set",
            "Date",
            "RegExp",
            "Object",
            "Function",
            "CallableFunction",
        ];
        let is_plain = PLAIN.contains(&owner.trim_start_matches("Readonly").trim_start_matches("Weak"));
        library::of_method(name).filter(|_| is_plain)
    }
}

impl<'p> Tracer<'_, '_, 'p> {
    pub(super) fn call(&mut self, call: Node<'p>) {
        call.children().for_each(|it| self.code(it));
        // A class's construction includes that of its base.
        if let Some(callee) =
            call.callee().filter(|it| !matches!(it.kind(), AstKind::Super(_)) || !self.constructs())
        {
            self.invoke(callee, &call.arguments());
        }
    }

    pub(super) fn invoke(&mut self, callee: Node<'p>, arguments: &[Node<'p>]) {
        if let Some(targets) = self.effects.targets(callee) {
            return targets.into_iter().for_each(|it| self.calls(it));
        }
        let Some(model) = self.effects.model(callee, arguments.len()) else { return self.opaque() };
        let access = callee.unwrapped().access().filter(|_| callees::global_path(callee).is_none());
        let name = callee.unwrapped().access().and_then(|it| it.name).unwrap_or(callee.text());
        let receiver = access.map(|it| it.object).filter(|it| !typed::is_primitive(self.effects.types, *it));
        let is_stateless =
            matches!(name, "test" | "exec") && receiver.is_some_and(|it| self.is_stateless_pattern(it));
        match model {
            Model::Changes if is_stateless || receiver.is_some_and(|it| self.is_private(it)) => {}
            Model::Changes => self.write(State::Contents),
            Model::Checks => self.trace.footprint.may_fail(Failure::OnData),
            Model::Prints | Model::Varies => self.write(State::Outside),
            Model::Reads => {}
        }
        if receiver.is_some() && !is_stateless && name != "bind" {
            self.read(State::Contents);
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let is_callback = index == 0 && library::calls_back(name)
                || index == 1
                    && matches!(name, "from" | "replace" | "replaceAll")
                    && !typed::is_primitive(self.effects.types, argument);
            if is_callback {
                self.invoke(argument, &[]);
            } else if index == 0 && matches!(name, "from" | "fromEntries" | "Map" | "Set") {
                self.iterate(argument);
            } else if model != Model::Changes
                && !matches!(name, "isArray" | "bind" | "resolve" | "has" | "get" | "includes" | "indexOf")
            {
                self.inspect(argument);
            }
        }
    }

    /// A regular expression remembers where it stopped only with the flag `g` or `y`.
    fn is_stateless_pattern(&self, pattern: Node<'p>) -> bool {
        let value = callees::value(self.effects.program, pattern);
        matches!(value.kind(), AstKind::RegExpLiteral(_))
            && value.text().rsplit('/').next().is_some_and(|it| !it.contains(['g', 'y']))
    }
}
