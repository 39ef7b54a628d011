//! Where a value gets to as the argument of a call.

use ruff_python_ast::{self as ast, Expr};

use super::{Hold, Layer, Trail};
use crate::python::Module;
use crate::python::frameworks::Aspect;
use crate::python::glance::Glance;
use crate::python::imports::computed::is_module_table;
use crate::python::libraries;
use crate::python::references::mention::mentions;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Value};
use crate::text::{Ranged, TextRange};

/// Builtins whose result neither is nor holds an argument.
const CONSUMERS: [&str; 27] = [
    "all",
    "any",
    "bool",
    "bytearray",
    "bytes",
    "chr",
    "hex",
    "ord",
    "range",
    "callable",
    "dir",
    "float",
    "format",
    "getattr",
    "hasattr",
    "hash",
    "id",
    "int",
    "isinstance",
    "issubclass",
    "len",
    "print",
    "repr",
    "setattr",
    "str",
    "super",
    "vars",
];
const STORING: [&str; 6] = ["add", "append", "appendleft", "insert", "put", "setdefault"];
const MERGING: [&str; 2] = ["extend", "update"];
impl<'p> Trail<'_, 'p> {
    pub(super) fn pass(
        &mut self,
        module: &'p Module,
        call: &'p ast::ExprCall,
        argument: TextRange,
        hold: Hold,
    ) {
        let types = self.types;
        self.calls.push((module, call.range()));
        self.note_exits(module, call, hold);
        match types.program.library_name(module, &call.func).as_deref() {
            Some("type") => return self.add(module, call, Hold::CLASS),
            Some(name) if CONSUMERS.contains(&name) => return,
            Some(name @ ("enumerate" | "zip")) => {
                let own =
                    call.arguments.args.iter().position(|it| it.range() == argument && !it.is_starred_expr());
                let layer = if name == "zip" {
                    own.map_or(Layer::Element, Layer::Position)
                } else {
                    Layer::Position(1)
                };
                return hold.elements().for_each(|it| self.add(module, call, it.inside(layer).contained()));
            }
            Some("next" | "min" | "max" | "random.choice") => {
                hold.elements().for_each(|it| self.add(module, call, it));
                return self.pass_to_unseen(module, call, argument, hold);
            }
            Some("dict" | "collections.OrderedDict") => {
                let values =
                    hold.elements().flat_map(|pair| pair.at(1)).chain(hold.is_bare().then_some(hold));
                values.for_each(|it| self.add(module, call, it.inside(Layer::Entry)));
                return self.add(module, call, hold);
            }
            Some(_) => return self.pass_to_unseen(module, call, argument, hold),
            None => {}
        }
        let method = call.func.as_attribute_expr();
        for callee in types.of(module, &call.func).values() {
            match (callee, method) {
                (Value::Function(function, receiver), _) => {
                    let overrides = function
                        .owner()
                        .map(|class| types.overriders(class, function.name()))
                        .unwrap_or_default();
                    let overrides = overrides
                        .iter()
                        .filter_map(|it| it.member_variable(function.name()))
                        .flat_map(Function::all_of);
                    overrides
                        .chain([*function])
                        .for_each(|it| self.feed(it, &call.arguments, receiver.is_some(), argument, hold));
                }
                (Value::Class(Class::Source(class)), _) => {
                    self.construct(*class, &call.arguments, argument, hold)
                }
                (Value::Instance(class, _), _) => {
                    let method =
                        types.hierarchy(*class).sources().find_map(|it| it.member_variable("__call__"));
                    method
                        .into_iter()
                        .flat_map(Function::all_of)
                        .for_each(|it| self.feed(it, &call.arguments, true, argument, hold));
                }
                (Value::Standard(..) | Value::Unknown | Value::Foreign, Some(method)) => {
                    if STORING.contains(&method.attr.as_str()) {
                        let layer =
                            if method.attr.as_str() == "setdefault" { Layer::Entry } else { Layer::Element };
                        self.bind(module, &method.value, hold.inside(layer));
                    } else if MERGING.contains(&method.attr.as_str()) && !hold.is_bare() {
                        self.bind(module, &method.value, hold);
                    } else if matches!(method.attr.as_str(), "get" | "pop")
                        && call.arguments.args.get(1).is_some_and(|it| it.range() == argument)
                    {
                        self.add(module, call, hold);
                    }
                    self.pass_to_callbacks(module, call, argument, hold);
                    let namesakes = if matches!(callee, Value::Standard(..)) {
                        Vec::new()
                    } else {
                        self.methods_named(&method.attr)
                    };
                    let fitting = namesakes
                        .into_iter()
                        .filter(|it| it.accepts(&call.arguments, it.receiver().is_some()));
                    fitting.for_each(|it| {
                        self.feed(it, &call.arguments, it.receiver().is_some(), argument, hold)
                    });
                }
                // A callback may be any function.
                (Value::Unknown, None) => {
                    self.is_called_back = true;
                    self.pass_to_callbacks(module, call, argument, hold);
                }
                _ => self.pass_to_callbacks(module, call, argument, hold),
            }
        }
    }

    /// The ways by which a value leaves a call other than as its result or in a parameter.
    fn note_exits(&mut self, module: &'p Module, call: &'p ast::ExprCall, hold: Hold) {
        let types = self.types;
        if self.handover.is_none() {
            self.handover = libraries::behind(types, module, &call.func, Aspect::Contents)
                .map(|library| (module, call.func.range(), library));
        }
        let receiver = call.func.as_attribute_expr().map(|method| &*method.value);
        let mut tables = receiver.into_iter().chain(call.arguments.args.first());
        let is_table = |table: &Expr| {
            is_module_table(types.program, module, table) || nodes::string_value(table) == Some("sys.modules")
        };
        if tables.any(is_table) {
            self.registration.get_or_insert((module, call.range()));
        }
        let is_error = |callee: &Value<'p>| matches!(callee, Value::Class(class) if types.hierarchy(*class).includes_standard(":BaseException"));
        if types.of(module, &call.func).values().iter().any(is_error) {
            self.add_error_arguments(hold.contained());
        }
    }

    /// A library may give the value back, or hand it to a function that it gets in the same call.
    fn pass_to_unseen(
        &mut self,
        module: &'p Module,
        call: &'p ast::ExprCall,
        argument: TextRange,
        hold: Hold,
    ) {
        self.add(module, call, hold);
        self.pass_to_callbacks(module, call, argument, hold);
    }

    /// To the other functions that the call gets. One that gives the value, at `holder`, is not handed itself.
    pub(super) fn pass_to_callbacks(
        &mut self,
        module: &'p Module,
        call: &'p ast::ExprCall,
        holder: TextRange,
        given: Hold,
    ) {
        let holds: Vec<_> = given.elements().chain([given]).collect();
        for argument in
            call.arguments.iter_source_order().map(|it| it.value()).filter(|it| it.range() != holder)
        {
            if let Expr::Lambda(lambda) = argument {
                let parameters = lambda.parameters.iter().flat_map(|it| it.iter());
                parameters
                    .for_each(|it| holds.iter().for_each(|&hold| self.add_name(module, it.name(), hold)));
            } else if nodes::last_name(argument).is_some() {
                for value in self.types.of(module, argument).values() {
                    if let Value::Function(callback, _) = value {
                        holds.iter().for_each(|&hold| self.add_parameters(*callback, hold));
                    }
                }
            }
        }
    }

    fn construct(
        &mut self,
        class: SourceClass<'p>,
        arguments: &'p ast::Arguments,
        argument: TextRange,
        hold: Hold,
    ) {
        let hierarchy = self.types.hierarchy(class);
        let makers =
            ["__init__", "__new__"].map(|name| hierarchy.sources().find_map(|it| it.member_variable(name)));
        makers
            .into_iter()
            .flatten()
            .flat_map(Function::all_of)
            .for_each(|it| self.feed(it, arguments, true, argument, hold));
        let mut records: Vec<_> = hierarchy.sources().filter(|&it| self.types.is_record(it)).collect();
        records.reverse();
        let fields = records
            .iter()
            .flat_map(|it| &it.node.body)
            .filter_map(|it| it.as_ann_assign_stmt()?.target.as_name_expr());
        for (position, field) in fields.enumerate() {
            if arguments.find_argument_value(&field.id, position).is_some_and(|it| it.range() == argument) {
                self.add_member(Some(class), &field.id, hold);
            }
        }
    }

    fn feed(
        &mut self,
        function: Function<'p>,
        arguments: &ast::Arguments,
        bound: bool,
        argument: TextRange,
        hold: Hold,
    ) {
        let parameters = &function.node.parameters;
        let is_unpacked =
            arguments.args.iter().any(|it| it.is_starred_expr() && it.start() <= argument.start())
                || arguments.keywords.iter().any(|it| it.arg.is_none() && it.value.range() == argument);
        match function.parameter_fed_by(argument, arguments, bound) {
            Some(parameter) => self.add_variable(parameter, hold),
            None if is_unpacked => self.add_parameters(function, hold),
            None => {
                let is_keyword = arguments.keywords.iter().any(|it| it.value.range() == argument);
                let (rest, layer) = if is_keyword {
                    (&parameters.kwarg, Layer::Entry)
                } else {
                    (&parameters.vararg, Layer::Element)
                };
                rest.iter().for_each(|it| self.add_name(function.module, &it.name, hold.inside(layer)));
            }
        }
    }

    pub(super) fn add_parameters(&mut self, function: Function<'p>, hold: Hold) {
        let parameters = &function.node.parameters;
        let named = parameters.iter_non_variadic_params().skip(usize::from(function.receiver().is_some()));
        named.for_each(|it| self.add_name(function.module, it.name(), hold));
        for (rest, layer) in [(&parameters.vararg, Layer::Element), (&parameters.kwarg, Layer::Entry)] {
            rest.iter().for_each(|it| self.add_name(function.module, &it.name, hold.inside(layer)));
        }
    }

    /// Hands the value to the special methods that an operator on `operand` may call.
    pub(super) fn pass_to_special(
        &mut self,
        module: &'p Module,
        operand: &'p Expr,
        names: &[&'p str],
        hold: Hold,
    ) {
        let operands = self.types.of(module, operand);
        if operands.values().iter().any(|it| it.class().and_then(Class::in_project).is_some()) {
            for name in names {
                self.methods_named(name).into_iter().for_each(|it| self.add_parameters(it, hold));
            }
        }
    }

    fn methods_named(&mut self, name: &'p str) -> Vec<Function<'p>> {
        if !self.methods.contains_key(name) {
            let modules = self
                .types
                .program
                .readable(&self.count(&[name], |text, hit| Glance::at(text, hit).may_follow(&["def"])));
            let defined = modules.into_iter().flat_map(|module| {
                mentions(module, name).filter_map(move |(word, _)| {
                    Function::around(module, word).filter(|it| it.node.name.range == word)
                })
            });
            self.methods.insert(name, defined.filter(|it| it.owner().is_some()).collect());
        }
        self.methods[name].clone()
    }
}
