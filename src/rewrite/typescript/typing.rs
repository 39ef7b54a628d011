//! What moving code asks of types, and how a type is spelled at the place where it is needed.

use oxc_ast::AstKind;

use super::Mover;
use crate::text::Snippet;
use crate::typescript::flow::narrowing::{self, Fact};
use crate::typescript::imports::Usage;
use crate::typescript::syntax::{Node, Spanned, names};
use crate::typescript::types::{Lookup, Shape, Type, Verdict};
use crate::typescript::{Space, Symbol};

/// What the declared type of a reference leaves open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Breadth {
    Any,
    /// One type, which only a guard can narrow.
    Single,
    /// One type, or `null` or `undefined`.
    Nullable,
    Union,
    Unknown,
}

/// How the type of a reference at its place differs from the declared one, as far as its use can tell.
pub(super) enum Narrowed {
    Same,
    NonNull,
    Other,
    Unknown,
}

impl<'p> Mover<'_, 'p> {
    /// As source for `at`, with the imports that it needs. No file is made to export more for it.
    pub(crate) fn spell(&self, ty: Type, at: Node<'p>) -> Option<Snippet> {
        let mut importer = self.importer.borrow().clone();
        let printed = self.types.print_importing(
            ty,
            at.module,
            at.start(),
            &mut |symbol: Symbol<'p>, space: Space| {
                let usage = Usage { space, ..Usage::of_type(at.module, at.start()) };
                if !symbol.module.path().is_in_project() {
                    return importer.name_in_library(symbol, usage);
                }
                let export = symbol.module.scopes.links.exports_of(symbol.id).next()?;
                if at.module.is_javascript() {
                    let specifier = importer.specifier(at.module, symbol.module.path()).ok()?;
                    let quoted = self.lines(at.module).habits.quoted(&specifier);
                    return names::is_identifier(&export.name)
                        .then(|| format!("import({quoted}).{}", export.name));
                }
                importer.name_for(symbol, usage).ok()
            },
        )?;
        let is_static = at.this_frame().class_and_member().is_none_or(|it| it.1.is_static());
        // A type argument that inference has missed comes out as one of these, and so does a unique symbol.
        let statement = at.upward().take_while(|outer| outer.parent() != *outer).last().unwrap_or(at);
        let is_written = |fallback: &Type| {
            statement.descendants().any(|inner| match inner.kind() {
                AstKind::TSUnknownKeyword(_) => *fallback == Type::UNKNOWN,
                AstKind::TSNeverKeyword(_) => *fallback == Type::NEVER,
                kind => matches!(kind, AstKind::TSSymbolKeyword(_)) && *fallback == Type::SYMBOL,
            })
        };
        let is_doubtful =
            !matches!(ty, Type::UNKNOWN | Type::NEVER) && !printed.fallbacks.iter().all(is_written);
        let ends_comment = at.module.is_javascript() && printed.text.contains("*/");
        if printed.uses_this && is_static || is_doubtful || ends_comment {
            return None;
        }
        printed
            .symbols
            .into_iter()
            .filter(|symbol| symbol.import().is_some())
            .for_each(|symbol| importer.keep(symbol));
        self.importer.replace(importer);
        Some(printed.text.into())
    }

    pub(crate) fn spell_type_of(&self, value: Node<'p>, at: Node<'p>) -> Option<Snippet> {
        self.spell(self.types.widen(self.types.of_node(value)), at)
    }

    /// The code compiles, so a receiver is none of the alternatives that lack its member.
    pub(crate) fn type_of_receiver(&self, receiver: Node<'p>) -> Type {
        let (types, ty) = (self.types, self.types.of_node(receiver));
        match receiver
            .grouped()
            .accessed()
            .and_then(|access| access.name)
            .filter(|_| self.is_misjudged(receiver))
        {
            Some(name) => types.filter(ty, &|it| !matches!(types.property(it, name), Lookup::Absent)),
            None => ty,
        }
    }

    /// `string`, `number`, `bigint` or `boolean`, if the value is one.
    pub(crate) fn spell_primitive(&self, value: Node<'p>) -> Option<Snippet> {
        let ty = self.types.widen(self.types.of_node(value));
        [Type::STRING, Type::NUMBER, Type::BIGINT, Type::BOOLEAN]
            .into_iter()
            .find(|it| self.is_same(*it, ty))
            .and_then(|it| self.spell(it, value))
    }

    /// The type of a reference or a variable before any narrowing; as it is written, if it is.
    pub(crate) fn spell_declared(&self, mention: Node<'p>, at: Node<'p>) -> Option<Snippet> {
        let Some(symbol) = mention.symbol() else { return self.spell(self.types.unnarrowed(mention), at) };
        if self.is_given_members(symbol) {
            return None;
        }
        let binder =
            symbol.own_binder().filter(|binder| !binder.is_optional && !binder.node.module.is_javascript());
        let written =
            binder.and_then(|binder| binder.written_type()).and_then(|it| self.copy_type(it, at).ok());
        let ty = self.types.of_symbol(symbol);
        let is_missed = matches!(ty, Type::UNKNOWN | Type::NEVER)
            && symbol.binder().is_some_and(|binder| binder.is_parameter() && binder.written_type().is_none());
        written
            .map(|it| it.to_string().into())
            .or_else(|| self.is_anonymous(ty).then(|| self.spell_by_origin(symbol, at)).flatten())
            .or_else(|| self.spell(self.settled(symbol, Some(ty).filter(|_| !is_missed)?), at))
            .or_else(|| self.spell_by_origin(symbol, at))
    }

    /// Whether assignments declare the members of the variable's object, as in JavaScript they do for `{}`.
    pub(crate) fn is_given_members(&self, variable: Symbol<'p>) -> bool {
        let value = variable
            .own_binder()
            .filter(|binder| binder.written_type().is_none())
            .and_then(|binder| binder.value);
        let is_empty =
            value.and_then(|it| it.kind().as_object_expression()).is_some_and(|it| it.properties.is_empty());
        variable.module.is_javascript() && is_empty && super::spelled::is_given_members(variable)
    }

    pub(crate) fn spell_on_entry(&self, name: Node<'p>, place: Node<'p>) -> Option<Snippet> {
        let symbol = name.symbol()?;
        let (types, ty) = (self.types, self.types.of_symbol_before(symbol, place));
        // The compiler's ways of narrowing a type parameter are not all known.
        let is_guessed = |it: Type| {
            matches!(types.shape(it), Shape::Intersection(parts) if parts.iter().any(|part| types.is_generic(*part)) && !parts.contains(&Type::EMPTY))
                && !types.alternatives(types.of_symbol(symbol)).contains(&it)
        };
        let is_by_key = |it: &Fact<'p>| {
            it.test.kind().as_binary_expression().is_some_and(|binary| binary.operator.is_in())
        };
        if types.alternatives(ty).into_iter().any(is_guessed)
            && narrowing::facts_at(types, name, place).iter().any(is_by_key)
        {
            return None;
        }
        self.spell(self.settled(symbol, ty), place)
    }

    /// Whether the variable at `target` is given a value of the type that it has just before `place`.
    pub(crate) fn assigns_as_on_entry(&self, target: Node<'p>, place: Node<'p>) -> bool {
        let assignment = target
            .parent()
            .kind()
            .as_assignment_expression()
            .filter(|assignment| assignment.operator.is_assign());
        assignment.zip(target.symbol()).is_some_and(|(assignment, symbol)| {
            let given = self.types.of_node(target.of(&assignment.right));
            !self.types.is_opaque(self.types.resolve(given))
                && self.types.assignable(given, self.types.of_symbol_before(symbol, place)) == Verdict::Yes
        })
    }

    /// Whether a member is read that the inferred type may lack. The code compiles, so inference has gone wrong.
    pub(crate) fn is_misjudged(&self, reference: Node<'p>) -> bool {
        let (types, Some(access)) = (self.types, reference.grouped().accessed()) else { return false };
        let options = types.alternatives(types.upper_bound(types.of_node(reference)));
        let lacks = |object: &Type| {
            !object.is_nullish()
                && access.name.is_some_and(|name| matches!(types.property(*object, name), Lookup::Absent))
                && types.index_signature(*object, Type::STRING).is_none()
                && !matches!(types.shape(*object), Shape::Object(it, _) if it.kind().as_object_expression().is_some())
        };
        options.len() > 1
            && reference.grouped().parent().kind().as_static_member_expression().is_some()
            && options.iter().any(lacks)
    }

    /// One type for a variable that has the type of whatever it is given.
    pub(crate) fn spell_evolved(&self, symbol: Symbol<'p>, at: Node<'p>) -> Option<Snippet> {
        let all = Some(self.types.of_symbol(symbol)).filter(|it| *it != Type::NEVER)?;
        let is_assigned = |it: Node<'p>| {
            it.is_target() || !self.types.alternatives(self.types.of_node(it)).contains(&Type::UNDEFINED)
        };
        self.spell(
            if symbol.uses().all(is_assigned) {
                self.types.filter(all, &|it| it != Type::UNDEFINED)
            } else {
                all
            },
            at,
        )
    }

    /// An annotation under which `value` has the type that its place gives it. `Ok(None)` if it needs none.
    pub(super) fn spell_context(&self, value: Node<'p>, at: Node<'p>) -> Result<Option<Snippet>, ()> {
        let types = self.types;
        let is_taken_apart = value.grouped().parent().binder().is_some()
            || value.grouped().parent().kind().as_spread_element().is_some();
        let expected = match types.expected(value) {
            Some(it) if types.is_top(types.resolve(it)) || it == Type::VOID => return Ok(None),
            None if !is_taken_apart => return Ok(None),
            expected => expected,
        };
        let own = types.of_node(value);
        let is_operand = value
            .grouped()
            .parent()
            .kind()
            .as_logical_expression()
            .is_some_and(|logical| value.grouped().is(&logical.left))
            || matches!(
                value.grouped().parent().kind(),
                AstKind::TSNonNullExpression(_) | AstKind::AwaitExpression(_) | AstKind::SpreadElement(_)
            );
        let is_exact = value.unwrapped().callee().is_some()
            || is_operand
            || expected.is_none_or(|it| self.types.has_slots(it));
        let wanted = types.destination(value).filter(|_| !is_operand).map(|it| match value.bare().kind() {
            AstKind::ObjectExpression(_)
            | AstKind::ArrayExpression(_)
            | AstKind::ArrowFunctionExpression(_)
            | AstKind::Function(_) => types.filter(it, &|it| {
                !it.is_nullish() && !types.is_primitive(it) && !types.is_standard(it, &["PromiseLike"])
            }),
            _ => it,
        });
        let is_function = value.bare().is_function();
        let candidates = if is_exact && value.unwrapped().callee().is_some() || is_operand || is_function {
            [Some(own), wanted]
        } else {
            [wanted, Some(own).filter(|_| is_exact)]
        };
        candidates
            .into_iter()
            .flatten()
            .filter(|it| *it != Type::NEVER)
            .find_map(|it| self.spell(it, at))
            .map(Some)
            .ok_or(())
    }

    pub(crate) fn breadth(&self, reference: Node<'p>) -> Breadth {
        let declared = reference
            .symbol()
            .map_or_else(|| self.types.unnarrowed(reference), |it| self.types.of_symbol(it));
        self.breadth_of(declared)
    }

    pub(crate) fn breadth_of(&self, ty: Type) -> Breadth {
        let options = self.types.alternatives(ty);
        let present: Vec<_> = options.iter().copied().filter(|option| !option.is_nullish()).collect();
        match present[..] {
            _ if options.contains(&Type::UNRESOLVED) => Breadth::Unknown,
            [only] if matches!(self.types.shape(only), Shape::Any(_)) => Breadth::Any,
            [only]
                if matches!(only, Type::UNKNOWN | Type::EMPTY | Type::NON_PRIMITIVE)
                    || self.types.is_generic(only) =>
            {
                Breadth::Union
            }
            [_] if options.len() == 1 => Breadth::Single,
            [_] => Breadth::Nullable,
            _ => Breadth::Union,
        }
    }

    /// Whether an assignment leaves the type of the reference as it is.
    pub(crate) fn is_single(&self, reference: Node<'p>) -> bool {
        let declared = reference
            .symbol()
            .map_or_else(|| self.types.unnarrowed(reference), |it| self.types.of_symbol(it));
        matches!(self.types.alternatives(declared)[..], [only] if only != Type::UNRESOLVED)
    }

    pub(crate) fn is_boolean(&self, name: Node<'p>) -> bool {
        name.symbol().is_some_and(|symbol| self.is_same(self.types.of_symbol(symbol), Type::BOOLEAN))
    }

    pub(super) fn narrowed(&self, reference: Node<'p>) -> Narrowed {
        let types = self.types;
        let (declared, now) = (types.unnarrowed(reference), types.of_node(reference));
        if [declared, now].iter().any(|it| types.alternatives(*it).contains(&Type::UNRESOLVED))
            || self.is_misjudged(reference)
        {
            return Narrowed::Unknown;
        }
        let will_do = |ty: Type| {
            let wanted = types.expected(reference).filter(|it| {
                !self.types.has_slots(*it)
                    && reference.grouped().parent().kind().as_logical_expression().is_none()
            });
            let has_member = |name| {
                let in_all = types
                    .alternatives(types.upper_bound(ty))
                    .into_iter()
                    .all(|option| !option.is_nullish() && types.property(option, name).found().is_some());
                in_all
                    && self.is_same(types.member(ty, name), types.member(now, name))
                    && reference.grouped().parent().called().is_none()
            };
            self.is_same(ty, now)
                || wanted.is_some_and(|it| types.assignable(ty, it) == Verdict::Yes)
                    && reference.grouped().passed().is_some()
                || reference.grouped().accessed().and_then(|access| access.name).is_some_and(has_member)
        };
        match () {
            () if will_do(declared) => Narrowed::Same,
            () if will_do(types.non_nullish(declared)) => Narrowed::NonNull,
            // The compiler's ways of narrowing a type parameter are not all known.
            () if types.alternatives(now).into_iter().any(|option| {
                matches!(types.shape(option), Shape::Intersection(_)) && !types.variables(option).is_empty()
            }) && types.alternatives(now).len() > 1 =>
            {
                Narrowed::Unknown
            }
            () => Narrowed::Other,
        }
    }

    /// A value that fits such a type need not fit all that the type does.
    pub(crate) fn has_any(&self, ty: Type) -> bool {
        match self.types.shape(ty) {
            Shape::Union(_) | Shape::Intersection(_) | Shape::Instance(..) | Shape::Alias(..) => {
                self.types.constituents(ty).into_iter().any(|it| self.has_any(it))
            }
            shape => matches!(shape, Shape::Any(_)),
        }
    }

    pub(crate) fn takes_anything(&self, value: Node<'p>) -> bool {
        let whole = value.grouped();
        let is_consumed = whole.passed().is_some()
            || matches!(whole.parent().kind(), AstKind::ObjectProperty(_) | AstKind::ArrayExpression(_));
        is_consumed && self.types.expected(value).is_some_and(|it| self.types.is_top(self.types.resolve(it)))
    }

    /// Whether the place of `value` has a type of its own, which nothing is inferred from.
    pub(crate) fn has_fixed_context(&self, value: Node<'p>) -> bool {
        let parent = value.grouped().parent();
        let is_end = value.grouped().passed().is_some()
            || matches!(parent.kind(), AstKind::ReturnStatement(_) | AstKind::ObjectProperty(_))
            || value.grouped().is_arrow_body()
            || parent.binder().is_some()
            || parent.kind().as_assignment_expression().is_some()
                && self.is_single(parent.operand().unwrap_or(parent));
        is_end
            && self.types.expected(value).is_some_and(|it| {
                !self.types.has_slots(it) && !self.types.alternatives(it).contains(&Type::UNRESOLVED)
            })
    }

    pub(crate) fn expects(&self, place: Node<'p>, ty: Type) -> bool {
        self.has_fixed_context(place) && self.types.expected(place).is_some_and(|it| self.is_same(it, ty))
    }

    pub(crate) fn has_type(&self, value: Node<'p>, ty: Type) -> bool {
        let own = self.types.of_node(value);
        self.is_same(own, ty) || self.is_same(self.types.without_literals(own), ty)
    }

    pub(crate) fn expects_literal(&self, value: Node<'p>) -> bool {
        let is_exact = |it: Type| {
            self.types.literal_of(it).is_some()
                || matches!(self.types.shape(it), Shape::Template(..) | Shape::Keyof(_))
        };
        let (own, options) =
            (self.types.without_literals(self.types.of_node(value)), self.types.destination(value));
        options.is_some_and(|all| {
            self.types.alternatives(all).into_iter().any(is_exact)
                && (self.types.assignable(own, all) != Verdict::Yes || self.may_be_tag(value))
        })
    }

    /// Whether `value` is a property of an object that has to be one of several types.
    fn may_be_tag(&self, value: Node<'p>) -> bool {
        let (property, types) = (value.grouped().parent(), self.types);
        let Some(name) = property.kind().as_object_property().and_then(|property| property.key.static_name())
        else {
            return false;
        };
        let options =
            types.destination(property.parent()).map(|it| types.alternatives(it)).unwrap_or_default();
        let tags: Vec<_> = options
            .into_iter()
            .filter(|option| types.property(*option, &name).found().is_some())
            .map(|option| types.member(option, &name))
            .collect();
        tags.iter().any(|it| !self.is_same(*it, tags[0]))
    }

    pub(crate) fn may_expect_literal(&self, value: Node<'p>) -> bool {
        let is_key = value.grouped().parent().access().is_some_and(|access| access.key == value.grouped())
            && !crate::typescript::effects::typed::is_number(self.types, value);
        is_key
            || self.expects_literal(value)
            || self
                .types
                .destination(value)
                .is_some_and(|it| self.types.alternatives(it).contains(&Type::UNRESOLVED))
    }

    /// Whether an array literal here is a plain array, and no tuple.
    pub(super) fn expects_list(&self, value: Node<'p>) -> bool {
        let is_open = |it: Type| matches!(self.types.shape(it), Shape::Tuple(..) | Shape::Unresolved);
        let is_taken_apart = value.grouped().parent().binder().is_some()
            || value.grouped().parent().kind().as_spread_element().is_some();
        self.types
            .destination(value)
            .map_or(!is_taken_apart, |all| !self.types.alternatives(all).into_iter().any(is_open))
    }

    pub(crate) fn expects_instance_of(&self, value: Node<'p>, class: Node<'p>) -> bool {
        let options = self.types.expected(value).map(|it| self.types.alternatives(it)).unwrap_or_default();
        options
            .into_iter()
            .any(|option| matches!(self.types.shape(option), Shape::Instance(node, _) if *node == class))
    }

    /// Whether the compiler may find a member too many if the literals of `value` stand at `place`.
    pub(crate) fn may_have_excess_members(&self, value: Node<'p>, place: Node<'p>) -> bool {
        self.is_checked(place.module)
            && self.types.expected(place).is_some_and(|it| self.may_exceed(value, it))
    }

    pub(crate) fn is_same(&self, a: Type, b: Type) -> bool {
        let options = |ty: Type| {
            let each = self
                .types
                .alternatives(self.types.regular(ty))
                .into_iter()
                .map(|option| self.types.regular(option));
            let mut all: Vec<_> = each
                .map(|it| if matches!(self.types.shape(it), Shape::Any(_)) { Type::ANY } else { it })
                .collect();
            all.sort();
            all.dedup();
            all
        };
        options(a) == options(b) && !options(a).contains(&Type::UNRESOLVED)
    }

    fn may_exceed(&self, value: Node<'p>, wanted: Type) -> bool {
        let types = self.types;
        let options: Vec<_> = types
            .alternatives(wanted)
            .into_iter()
            .filter(|option| !option.is_nullish() && !types.is_primitive(*option))
            .collect();
        let is_open = |it: &Type| {
            types.is_top(*it)
                || matches!(*it, Type::EMPTY | Type::NON_PRIMITIVE)
                || matches!(types.shape(*it), Shape::Slot(_))
                || types.index_signature(*it, Type::STRING).is_some()
        };
        match value.kind() {
            _ if options.is_empty() || options.iter().any(is_open) => false,
            AstKind::ParenthesizedExpression(_)
            | AstKind::ConditionalExpression(_)
            | AstKind::LogicalExpression(_) => value.children().any(|child| self.may_exceed(child, wanted)),
            AstKind::ArrayExpression(_) => {
                let element = types.union(options.iter().map(|option| types.iterated(*option)));
                value.children().any(|child| self.may_exceed(child, element))
            }
            AstKind::ObjectExpression(_) => value.children().any(|member| {
                let Some((name, _)) = member.member_name() else { return false };
                let mut lookups = options.iter().map(|option| types.property(*option, &name));
                match lookups.find_map(Lookup::found) {
                    Some(_) => member
                        .initializer()
                        .is_some_and(|value| self.may_exceed(value, types.member(wanted, &name))),
                    None => true,
                }
            }),
            _ => false,
        }
    }

    /// Whether the literals that `value` may be are told apart: where it stands, or through the constant that it is given to.
    pub(crate) fn needs_literals(&self, value: Node<'p>) -> bool {
        let ty = self.types.of_node(value);
        let passes_on = |it: &Node<'p>| {
            matches!(
                it.kind(),
                AstKind::ParenthesizedExpression(_)
                    | AstKind::ConditionalExpression(_)
                    | AstKind::LogicalExpression(_)
            )
        };
        let constant = value
            .ancestors()
            .take_while(passes_on)
            .last()
            .unwrap_or(value)
            .parent()
            .binder()
            .filter(|binder| binder.written_type().is_none())
            .and_then(|binder| binder.variable());
        let mut places = constant
            .filter(|it| it.flags().is_const_variable())
            .into_iter()
            .flat_map(Symbol::uses)
            .chain([value]);
        self.types.widen(ty) != ty && places.any(|it| self.may_expect_literal(it))
    }

    /// A literal widens, unless some use needs it.
    fn settled(&self, symbol: Symbol<'p>, ty: Type) -> Type {
        let widened = self.types.widen(ty);
        if widened != ty && symbol.uses().any(|read| !read.is_target() && self.may_expect_literal(read)) {
            ty
        } else {
            widened
        }
    }
}
