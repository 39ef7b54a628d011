//! Writes a type as source that means the same at a given place.

mod naming;

use oxc_ast::AstKind;
use oxc_ast::ast::FormalParameter;

use super::names::declared_symbol;
use super::shape::{Arity, Element, Mutability, Shape, Value};
use super::signatures::Signature;
use super::{Node, Type, Types};
use crate::analysis::Limit;
use crate::text::TextSize;
use crate::typescript::syntax::layout::Habits;
use crate::typescript::syntax::names;
use crate::typescript::{Module, Space, Symbol};

/// A deeper type counts as one that cannot be spelled.
const DEEPEST: Limit = Limit::new(12);
/// Nobody would write a longer type by hand.
const LONGEST: usize = 600;

pub(crate) struct Printed<'p> {
    /// On one line.
    pub(crate) text: String,
    /// The symbols of the file that it names: type parameters, local types, imports, variables after `typeof`.
    pub(crate) symbols: Vec<Symbol<'p>>,
    /// Whether it has the type `this`.
    pub(crate) uses_this: bool,
    /// Those of `unknown`, `never` and `symbol` that it has. Inference that misses something ends in one of them.
    pub(crate) fallbacks: Vec<Type>,
}

/// Gives a name to a top-level symbol of another file, by importing it.
pub(crate) type Import<'i, 'p> = &'i mut dyn FnMut(Symbol<'p>, Space) -> Option<String>;

/// What a type can stand in without parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Function,
    Union,
    Intersection,
    Operator,
    Postfix,
}

struct Printer<'t, 'i, 'p> {
    types: &'t Types<'p>,
    module: &'p Module,
    at: TextSize,
    habits: Habits<'p>,
    import: Import<'i, 'p>,
    symbols: Vec<Symbol<'p>>,
    uses_this: bool,
    /// The type parameters of the signatures that are being written.
    own_parameters: Vec<Node<'p>>,
    /// Those of `unknown`, `never` and `symbol` that it has written.
    fallbacks: Vec<Type>,
    depth: usize,
}

impl<'p> Types<'p> {
    /// `None` if a part of the type is unresolved, or has no name at `at`.
    pub(crate) fn print(&self, ty: Type, module: &'p Module, at: TextSize) -> Option<Printed<'p>> {
        self.print_importing(ty, module, at, &mut |_, _| None)
    }

    /// `import` may be called even if the answer is `None`.
    pub(crate) fn print_importing(
        &self,
        ty: Type,
        module: &'p Module,
        at: TextSize,
        import: Import<'_, 'p>,
    ) -> Option<Printed<'p>> {
        let (symbols, uses_this, own_parameters, fallbacks, depth) = Default::default();
        let mut printer = Printer {
            types: self,
            module,
            at,
            habits: self.tables.habits.get_or(module, || module.habits()),
            import,
            symbols,
            uses_this,
            own_parameters,
            fallbacks,
            depth,
        };
        let text = printer.at_least(ty, Level::Function).filter(|it| it.len() <= LONGEST)?;
        Some(Printed {
            text,
            symbols: printer.symbols,
            uses_this: printer.uses_this,
            fallbacks: printer.fallbacks,
        })
    }
}

impl<'p> Printer<'_, '_, 'p> {
    fn at_least(&mut self, ty: Type, level: Level) -> Option<String> {
        (self.depth <= DEEPEST.get()).then_some(())?;
        self.depth += 1;
        let written = self.write(ty);
        self.depth -= 1;
        written.map(|(text, own)| if own < level { format!("({text})") } else { text })
    }

    fn list(&mut self, types: &[Type], level: Level, separator: &str) -> Option<String> {
        Some(types.iter().map(|&it| self.at_least(it, level)).collect::<Option<Vec<_>>>()?.join(separator))
    }

    fn write(&mut self, ty: Type) -> Option<(String, Level)> {
        let types = self.types;
        self.fallbacks.extend(matches!(ty, Type::UNKNOWN | Type::NEVER | Type::SYMBOL).then_some(ty));
        let text = match types.shape(ty) {
            Shape::Unresolved | Shape::Slot(_) => return None,
            Shape::Any(_) => "any".to_owned(),
            Shape::Unknown => "unknown".to_owned(),
            Shape::Never => "never".to_owned(),
            Shape::Void => "void".to_owned(),
            Shape::Undefined => "undefined".to_owned(),
            Shape::Null => "null".to_owned(),
            Shape::String => "string".to_owned(),
            Shape::Number => "number".to_owned(),
            Shape::BigInt => "bigint".to_owned(),
            Shape::Symbol => "symbol".to_owned(),
            Shape::NonPrimitive => "object".to_owned(),
            Shape::Empty => "{}".to_owned(),
            Shape::Literal(it) => self.literal(&it.value)?,
            Shape::Union(members) => return self.union(members),
            Shape::Intersection(members) => match self.function_name(ty) {
                Some(name) => name,
                None => return Some((self.list(members, Level::Operator, " & ")?, Level::Intersection)),
            },
            Shape::Instance(_, arguments) if types.is_standard(ty, &["Array"]) => {
                self.at_least(arguments[0], Level::Postfix)? + "[]"
            }
            Shape::Instance(_, arguments) if types.is_standard(ty, &["ReadonlyArray"]) => {
                return Some((
                    format!("readonly {}[]", self.at_least(arguments[0], Level::Postfix)?),
                    Level::Operator,
                ));
            }
            Shape::Alias(..)
                if types.is_standard(ty, &["Awaited", "NonNullable", "NoInfer"])
                    && types.variables(ty).is_empty() =>
            {
                return self.write(types.resolve(ty));
            }
            Shape::Alias(node, arguments)
                if !arguments.is_empty()
                    && matches!(types.shape(types.expand(*node, arguments)), Shape::Conditional(..))
                    && !types
                        .alternatives(ty)
                        .iter()
                        .any(|&it| matches!(types.shape(it), Shape::Conditional(..)))
                    && types.alternatives(ty).len() <= 4
                    && let Some(plain) = self.write(types.resolve(ty)) =>
            {
                return Some(plain);
            }
            Shape::Instance(node, arguments) => self.named(*node, arguments)?,
            Shape::Alias(node, arguments) => match self.named(*node, arguments) {
                None if node.kind().as_ts_type_alias_declaration().is_some() => {
                    return self.write(types.expand(*node, arguments));
                }
                named => named?,
            },
            Shape::Class(node) => format!("typeof {}", self.name(declared_symbol(*node)?, Space::VALUE)?),
            Shape::Namespace(entity) => format!("typeof {}", self.visible(*entity, Space::VALUE)?),
            Shape::Tuple(elements, mutability) => {
                let is_open =
                    |it: &&Element| it.arity == Arity::Rest && self.types.variables(it.ty).is_empty();
                (elements.iter().filter(is_open).count() < 2).then_some(())?;
                let each: Option<Vec<_>> = elements.iter().map(|it| self.element(it)).collect();
                let text = format!("[{}]", each?.join(", "));
                return Some(if *mutability == Mutability::Readonly {
                    (format!("readonly {text}"), Level::Operator)
                } else {
                    (text, Level::Postfix)
                });
            }
            Shape::Without(object, gone) => {
                let keys: Vec<_> = gone.iter().map(|it| self.habits.quoted(it)).collect();
                format!(
                    "Omit<{}, {}>",
                    self.at_least(*object, Level::Function)?,
                    Some(keys.join(" | ")).filter(|it| !it.is_empty())?
                )
            }
            Shape::Object(node, bindings)
                if node.kind().as_ts_type_literal().is_some()
                    && !node.text().contains('\n')
                    && let Some(text) = self.copy(*node, bindings) =>
            {
                text
            }
            Shape::Object(node, _) => self.object(ty, *node)?,
            Shape::Function(node, bindings) => match self.function_name(ty) {
                Some(name) => name,
                None if matches!(node.kind(), AstKind::TSConstructorType(_)) => {
                    return Some((self.copy(*node, bindings)?, Level::Function));
                }
                None => {
                    return Some((
                        self.signature(&Signature::of(*node, bindings.clone()), " => ")?,
                        Level::Function,
                    ));
                }
            },
            Shape::Keyof(object) => {
                return Some((
                    format!("keyof {}", self.at_least(*object, Level::Operator)?),
                    Level::Operator,
                ));
            }
            Shape::Indexed(..) | Shape::Conditional(..)
                if !types.is_generic(types.resolve(ty))
                    && let Some(plain) = self.write(types.resolve(ty)) =>
            {
                return Some(plain);
            }
            Shape::Indexed(object, key) => format!(
                "{}[{}]",
                self.at_least(*object, Level::Postfix)?,
                self.at_least(*key, Level::Function)?
            ),
            Shape::Conditional(node, bindings) => {
                // With anything but a parameter in the place of one, it would no longer distribute.
                bindings
                    .iter()
                    .all(|it| !matches!(types.shape(types.resolve(it.1)), Shape::Union(_)))
                    .then_some(())?;
                return Some((self.copy(*node, bindings)?, Level::Function));
            }
            // Written out, it would map a list like any other object.
            Shape::Mapped(..) if types.resolve(ty) != ty => {
                self.at_least(types.resolve(ty), Level::Postfix)?
            }
            Shape::Mapped(node, bindings) | Shape::Template(node, bindings) => self.copy(*node, bindings)?,
            Shape::Parameter(node) => self.parameter(*node)?,
        };
        let level = if text.starts_with("typeof ") { Level::Operator } else { Level::Postfix };
        Some((text, level))
    }

    fn literal(&mut self, value: &Value<'p>) -> Option<String> {
        Some(match value {
            Value::String(text) => {
                self.habits.quoted(Some(text).filter(|it| !it.contains(char::is_control))?)
            }
            Value::Number(digits) => digits.to_string(),
            Value::BigInt(digits) => format!("{digits}n"),
            Value::Boolean(truth) => truth.to_string(),
            Value::EnumMember(member) => {
                let name = member.member_name().filter(|it| names::is_identifier(&it.0))?.0;
                format!("{}.{name}", self.named(member.owner()?, &[])?)
            }
        })
    }

    fn union(&mut self, members: &[Type]) -> Option<(String, Level)> {
        let types = self.types;
        let mut members: Vec<_> = members.iter().map(|&it| types.regular(it)).collect();
        for index in 0..members.len() {
            let Some(whole) = types.literal_of(members[index]).map(|it| types.base_of(&it.value)) else {
                continue;
            };
            let all = types.alternatives(whole);
            if all.iter().all(|it| members.contains(it)) {
                members.iter_mut().filter(|it| all.contains(it)).for_each(|it| *it = whole);
            }
        }
        members.sort_by_key(|&it| (it == Type::UNDEFINED, it == Type::NULL));
        let mut texts = Vec::new();
        for member in members {
            let text = if member == Type::BOOLEAN {
                "boolean".to_owned()
            } else {
                self.at_least(member, Level::Intersection)?
            };
            if !texts.contains(&text) {
                texts.push(text);
            }
        }
        Some((
            texts.join(" | "),
            if texts.len() == 1 && names::is_identifier(&texts[0]) { Level::Postfix } else { Level::Union },
        ))
    }

    fn element(&mut self, element: &Element) -> Option<String> {
        Some(match element.arity {
            Arity::Required => self.at_least(element.ty, Level::Function)?,
            Arity::Optional => self.at_least(element.ty, Level::Postfix)? + "?",
            Arity::Rest => format!("...{}", self.at_least(element.ty, Level::Postfix)?),
        })
    }

    fn object(&mut self, ty: Type, node: Node<'p>) -> Option<String> {
        let types = self.types;
        let is_plain = |it: &Node<'p>| {
            matches!(
                it.kind(),
                AstKind::SpreadElement(_) | AstKind::TSIndexSignature(_) | AstKind::ObjectProperty(_)
            )
        };
        let is_generic = types.spreads(node, &[]).iter().any(|it| types.is_generic(types.resolve(it.1)));
        (types.members(node, false).unnamed.iter().all(is_plain) && !is_generic).then_some(())?;
        let (mut members, used_this) = (Vec::new(), std::mem::take(&mut self.uses_this));
        for (key, name) in [(Type::STRING, "string"), (Type::NUMBER, "number")] {
            if let Some(value) = types.index_signature(ty, key).filter(|_| members.is_empty()) {
                members.push(format!("[key: {name}]: {}", self.at_least(value, Level::Function)?));
            }
        }
        // A literal with a computed key has members that its index signature would not allow.
        let names = types.keys(ty)?;
        (members.is_empty() || names.is_empty() || node.kind().as_object_expression().is_none())
            .then_some(())?;
        for name in names.iter() {
            let property = types.property(ty, name).found()?;
            let content = types.content(&property);
            let value = if property.is_optional {
                types.filter(content, &|it| it != Type::UNDEFINED)
            } else {
                content
            };
            let is_bare = names::is_identifier(name) || name.starts_with("[Symbol.");
            let key = if is_bare {
                name.to_string()
            } else {
                self.habits.quoted(Some(name).filter(|it| !it.starts_with('['))?)
            };
            let is_readonly = property.is_readonly
                || node.kind().as_object_expression().is_some() && types.is_constant_context(node);
            let (readonly, optional) =
                (if is_readonly { "readonly " } else { "" }, if property.is_optional { "?" } else { "" });
            members.push(format!("{readonly}{key}{optional}: {}", self.at_least(value, Level::Function)?));
        }
        // Inside braces, `this` is not the class's.
        (!std::mem::replace(&mut self.uses_this, used_this)).then_some(())?;
        Some(if members.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", members.join("; ")) })
    }

    fn signature(&mut self, signature: &Signature<'p>, arrow: &str) -> Option<String> {
        let (types, header) = (self.types, signature.node.header()?);
        let outer = self.own_parameters.len();
        self.own_parameters.extend(&signature.type_parameters);
        let mut generics = Vec::new();
        for &parameter in &signature.type_parameters {
            let mut text = self.parameter(parameter)?;
            for (word, part) in
                [(" extends ", types.constraint(parameter)), (" = ", types.default_of(parameter))]
            {
                if let Some(part) = part {
                    text = text + word + &self.at_least(types.seen_from(signature, part), Level::Function)?;
                }
            }
            generics.push(text);
        }
        let name = |index: usize| match header.parameters.items.get(index) {
            Some(it) => {
                it.pattern.get_identifier_name().map_or_else(|| format!("arg{index}"), |it| it.to_string())
            }
            None => header
                .parameters
                .rest
                .as_ref()
                .filter(|_| index == header.parameters.items.len())
                .and_then(|it| it.rest.argument.get_identifier_name())
                .map_or_else(|| format!("arg{index}"), |it| it.to_string()),
        };
        let mut parameters = Vec::new();
        if let Some(this) = types.this_parameter(signature) {
            parameters.push(format!("this: {}", self.at_least(this, Level::Function)?));
        }
        // In JavaScript any argument may be left out, but a function that is given a type says which it needs.
        let is_lenient = signature.node.module.is_javascript() && !signature.node.is_jsdoc();
        let elements = types.parameters(signature);
        let is_needed = |(it, item): (&Element, &FormalParameter<'p>)| {
            is_lenient
                && item.initializer.is_none()
                && !types.is_top(it.ty)
                && !types.alternatives(it.ty).contains(&Type::UNDEFINED)
        };
        let needed =
            elements.iter().zip(&header.parameters.items).rposition(is_needed).map_or(0, |it| it + 1);
        for (index, it) in elements.iter().enumerate() {
            let (dots, mark) = (
                if it.arity == Arity::Rest { "..." } else { "" },
                if it.arity == Arity::Optional && index >= needed { "?" } else { "" },
            );
            parameters.push(format!(
                "{dots}{}{mark}: {}",
                name(index),
                self.at_least(it.ty, Level::Function)?
            ));
        }
        let result = match types.predicate(signature) {
            Some(it) => {
                let kind = it.ty.map_or(Some(String::new()), |it| {
                    Some(format!(" is {}", self.at_least(it, Level::Function)?))
                })?;
                format!("{}{}{kind}", if it.asserts { "asserts " } else { "" }, name(it.subject?))
            }
            None => self.at_least(types.result(signature), Level::Function)?,
        };
        self.own_parameters.truncate(outer);
        let generics = if generics.is_empty() { String::new() } else { format!("<{}>", generics.join(", ")) };
        Some(format!("{generics}({}){arrow}{result}", parameters.join(", ")))
    }
}
