//! What a call does: that of the functions it may reach, or of a built-in's model.

use oxc_ast::AstKind;
use oxc_ast::ast::TSAccessibility;

use super::library::{self, Model};
use super::members::{self, Role};
use super::trace::Tracer;
use super::typed::{self, Origin};
use super::{Effects, State, callees};
use crate::analysis::evaluation::Failure;
use crate::typescript::frameworks::names;
use crate::typescript::syntax::Node;

impl<'p> Effects<'_, 'p> {
    /// The functions or the class that `callee` may be, if all of them can be read.
    pub(super) fn targets(&self, callee: Node<'p>) -> Option<Vec<Node<'p>>> {
        let callee = callee.unwrapped();
        if let Some(definition) = callees::definition(self.program, callee) {
            return Some(vec![definition]);
        }
        let (object, name) = callee.access().and_then(|it| Some((it.object, it.name?)))?;
        let Origin::Project(declarations) = typed::origin(self.types, callee) else { return None };
        let mut functions = Vec::new();
        for member in declarations {
            let is_method = members::role_of(member) == Some(Role::Method) && !member.has_decorator();
            functions
                .push(member.initializer().map(Node::unwrapped).filter(|it| it.is_function() && is_method)?);
            let is_final = member.accessibility() == Some(TSAccessibility::Private)
                || member.is_static() && callees::definition(self.program, object).is_some()
                || Some(callees::value(self.program, object)) == member.owner();
            if is_final {
                continue;
            }
            // Besides a subclass, any object of the same shape can stand for the receiver.
            let is_exact = object.unwrapped().is_this() || matches!(object.kind(), AstKind::Super(_));
            for other in self.members.named(name, Role::Method).iter().filter(|it| it.member != member) {
                let class = other.owner().and_then(|it| it.kind().as_class());
                let is_heir =
                    class.is_some_and(|it| it.heritage.is_some()) && member.class_and_member().is_some();
                if is_heir || !is_exact && other.member.access().is_none() && self.may_be_on(object, other) {
                    functions.push(Some(other.code).filter(|it| it.is_function())?);
                }
            }
        }
        functions.retain(|it| it.callable().is_some_and(|it| it.body.is_some()));
        (!functions.is_empty() && !self.stores.may_write(name)).then_some(functions)
    }

    pub(super) fn model(&self, callee: Node<'p>, argument_count: usize) -> Option<Model> {
        if let Some(path) = callees::global_path(callee) {
            return library::of_global(&path, argument_count);
        } else if names::model_of(self.types, callee).is_some_and(|model| model.pure) {
            return Some(Model::Reads);
        }
        let name = callee.unwrapped().access()?.name?;
        let Origin::BuiltIn(owner) = typed::origin(self.types, callee.unwrapped()) else { return None };
        const PLAIN: [&str; 13] = [
            "String",
            "Number",
            "Boolean",
            "BigInt",
            "Array",
            "Map",
            "Set",
            "Date",
            "RegExp",
            "URLSearchParams",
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
            self.invoke(callee, &call.operands());
        }
    }

    pub(super) fn invoke(&mut self, callee: Node<'p>, arguments: &[Node<'p>]) {
        if let Some(targets) = self.effects.targets(callee) {
            return targets.into_iter().for_each(|it| self.calls(it));
        }
        let Some(model) = self.effects.model(callee, arguments.len()) else { return self.opaque() };
        let access = callee.unwrapped().access().filter(|_| callees::global_path(callee).is_none());
        let path = callees::global_path(callee).unwrap_or_default();
        let name = access.and_then(|it| it.name).or(path.rsplit('.').next()).unwrap_or_default();
        let receiver = access.map(|it| it.object).filter(|it| !typed::is_primitive(self.effects.types, *it));
        let is_stateless = matches!(name, "test" | "exec")
            && receiver.is_some_and(|it| callees::value(self.effects.program, it).is_stateless_pattern());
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
        if let Some(receiver) = receiver {
            self.effects.overrides(receiver, name, Role::Method).into_iter().for_each(|it| self.calls(it));
            if library::converts_receiver(name) || matches!(name, "sort" | "toSorted") && arguments.is_empty()
            {
                self.convert(receiver);
            }
        }
        for (index, &argument) in arguments.iter().enumerate() {
            let is_callable = || {
                let types = self.effects.types;
                typed::options(types, argument).into_iter().any(|it| types.list_element(it, None).is_none())
            };
            match (name, index) {
                (_, 0) if library::calls_back(name) => self.invoke(argument, &[]),
                ("from" | "replace" | "replaceAll" | "stringify" | "parse", 1) if is_callable() => {
                    self.invoke(argument, &[]);
                }
                ("from" | "fromEntries" | "Map" | "Set" | "WeakMap" | "WeakSet", 0) => self.iterate(argument),
                ("values" | "entries", 0) => self.enumerate(argument),
                ("stringify", 0) => self.serialise(argument),
                ("resolve", 0) => self.run_hook(argument, "then"),
                _ if model == Model::Changes || library::keeps_arguments(name) => {}
                _ if model == Model::Prints => self.print(argument, arguments[0]),
                _ => {
                    self.inspect(argument);
                    if !library::converts_nothing(name) {
                        self.convert(argument);
                    }
                }
            }
        }
    }

    /// The console converts an object only for a placeholder in its first argument.
    fn print(&mut self, argument: Node<'p>, first: Node<'p>) {
        self.inspect(argument);
        let is_plain = first.bare().is_literal() && !first.bare().text().contains('%');
        if argument != first && !is_plain {
            self.convert(argument);
        }
    }
}
