//! What is left of a type once a value of it has passed or failed a test.

use crate::typescript::types::{Invocation, Lookup, Shape, Type, Types, Value, Verdict};

impl Types<'_> {
    pub(crate) fn truthy(&self, ty: Type) -> Type {
        self.filter(self.non_nullish(ty), &|it| self.truth_of(it) != Some(false))
    }

    pub(crate) fn falsy(&self, ty: Type) -> Type {
        self.filter(ty, &|it| self.truth_of(it) != Some(true))
    }

    /// Narrows each alternative. A type parameter stays, with what its bound narrows to.
    pub(super) fn narrow_each(&self, ty: Type, narrow: &dyn Fn(Type) -> Type) -> Type {
        let all = self.alternatives(ty);
        let one = |it: Type| {
            let bound = self.upper_bound(it);
            if bound == it {
                return narrow(it);
            }
            match self.narrow_each(bound, narrow) {
                Type::NEVER => Type::NEVER,
                narrowed if narrowed == bound => it,
                narrowed => self.intersection([it, narrowed]),
            }
        };
        let results: Vec<_> = all.iter().map(|&it| one(it)).collect();
        match all.iter().zip(&results).all(|(was, now)| now == was || *now == Type::NEVER) {
            true => self.filter(ty, &|it| results.contains(&it)),
            false => self.union(results),
        }
    }

    pub(super) fn keep_typeof(&self, ty: Type, kind: &str, holds: bool) -> Type {
        let named = match kind {
            "string" => Type::STRING,
            "number" => Type::NUMBER,
            "bigint" => Type::BIGINT,
            "boolean" => Type::BOOLEAN,
            "symbol" => Type::SYMBOL,
            "undefined" => Type::UNDEFINED,
            "function" => self.standard("Function", &[]),
            _ => self.union([Type::NON_PRIMITIVE, Type::NULL]),
        };
        self.narrow_each(ty, &|it| match self.shape(it) {
            Shape::Unresolved => it,
            Shape::Any(_) if matches!(kind, "object" | "function") => it,
            Shape::Empty if holds => self.non_nullish(named),
            Shape::NonPrimitive if holds && kind == "function" => named,
            Shape::Any(_) | Shape::Unknown | Shape::Empty => {
                if holds {
                    named
                } else {
                    it
                }
            }
            _ if (self.typeof_of(it) == kind) == holds => it,
            _ => Type::NEVER,
        })
    }

    pub(super) fn keep_equal(&self, ty: Type, value: Type, holds: bool, is_loose: bool) -> Type {
        let values = self.alternatives(value);
        if matches!(self.shape(self.resolve(ty)), Shape::Any(_))
            || values.iter().any(|&it| self.is_opaque(it))
        {
            return ty;
        }
        if values.iter().all(|it| it.is_nullish()) {
            let is_it =
                |it: Type| it.is_nullish() && (is_loose || (it == Type::NULL) == (value == Type::NULL));
            let others =
                || self.filter(self.union([Type::EMPTY, Type::NULL, Type::UNDEFINED]), &|it| !is_it(it));
            return match (self.resolve(ty), holds) {
                (Type::UNKNOWN, true) => self.filter(self.union([Type::NULL, Type::UNDEFINED]), &is_it),
                (Type::UNKNOWN, false) => others(),
                _ => self.narrow_each(ty, &|it| match it {
                    Type::UNKNOWN if !holds => others(),
                    _ if is_it(it) == holds || it == Type::UNKNOWN => it,
                    _ => Type::NEVER,
                }),
            };
        }
        if !holds {
            let is_unit = matches!(values[..], [only] if self.literal_of(only).is_some());
            return self.filter(ty, &|it| {
                !(is_unit && self.literal_of(it).is_some() && self.assignable(it, value) == Verdict::Yes)
            });
        }
        self.narrow_each(ty, &|it| match it {
            Type::UNKNOWN if !is_loose && values.iter().all(|&it| self.is_primitive(it)) => {
                self.regular(value)
            }
            Type::STRING | Type::NUMBER
                if values.iter().all(|&it| self.literal_of(it).is_some())
                    && self.assignable(value, it) == Verdict::Yes =>
            {
                self.regular(value)
            }
            _ if values
                .iter()
                .any(|&other| self.assignable(other, it).max(self.assignable(it, other)) != Verdict::No) =>
            {
                it
            }
            Type::STRING | Type::NUMBER | Type::TRUE | Type::FALSE
                if is_loose && matches!(self.resolve(value), Type::STRING | Type::NUMBER | Type::BOOLEAN) =>
            {
                it
            }
            _ => Type::NEVER,
        })
    }

    pub(super) fn keep_instances(&self, ty: Type, constructor: Type, holds: bool) -> Type {
        let made = || {
            self.signatures(constructor, Invocation::New)
                .first()
                .map(|it| self.result(&self.erased(it, Type::ANY)))
        };
        let prototype = self
            .property(constructor, "prototype")
            .found()
            .map(|it| self.content(&it))
            .filter(|&it| !self.is_opaque(it));
        self.keep_kind(ty, prototype.or_else(made).unwrap_or(Type::UNRESOLVED), holds, true)
    }

    /// By a predicate, or with `is_nominal` by `instanceof`.
    pub(super) fn keep_kind(&self, ty: Type, kind: Type, holds: bool, is_nominal: bool) -> Type {
        let (whole, wanted) = (self.resolve(ty), self.resolve(kind));
        if wanted == Type::UNRESOLVED {
            return if holds || matches!(self.shape(whole), Shape::Union(_)) { wanted } else { ty };
        } else if self.is_opaque(whole) {
            let is_vague = whole != Type::UNKNOWN && self.is_standard(wanted, &["Object", "Function"]);
            return if holds && !is_vague { kind } else { ty };
        }
        let is_a = |own: Type, other: Type| match self.shape(other) {
            Shape::Instance(base, _) if is_nominal && base.kind().as_class().is_some() => {
                self.as_base(own, *base).is_some()
            }
            _ => self.assignable(own, other) == Verdict::Yes && !(is_nominal && self.is_primitive(own)),
        };
        let kinds = self.alternatives(kind);
        if !holds {
            return self.filter(ty, &|it| !kinds.iter().any(|&kind| is_a(it, kind)));
        }
        let has_match = self
            .alternatives(ty)
            .into_iter()
            .any(|it| self.upper_bound(it) != Type::UNKNOWN && kinds.iter().any(|&kind| is_a(it, kind)));
        let possible = self.filter(ty, &|it| !has_match || self.upper_bound(it) != Type::UNKNOWN);
        let narrowed = self.narrow_each(possible, &|it| match () {
            () if kinds.iter().any(|&kind| is_a(it, kind)) => it,
            () if it == Type::UNKNOWN => kind,
            () if self.is_standard(it, &["ReadonlyArray"]) => Type::NEVER,
            () if is_nominal
                && matches!(self.shape(it), Shape::Instance(own, _) if own.kind().as_class().is_some()) =>
            {
                self.filter(kind, &|kind| is_a(kind, it))
            }
            () => self.filter(kind, &|kind| self.assignable(kind, it) != Verdict::No),
        });
        match narrowed {
            Type::NEVER => {
                self.intersection([self.filter(ty, &|it| !it.is_nullish() && !self.is_primitive(it)), kind])
            }
            _ => narrowed,
        }
    }

    /// By `key in value`.
    pub(super) fn keep_with_key(&self, ty: Type, key: Type, holds: bool) -> Type {
        let Some(name) = self.key_name(key) else { return ty };
        let has = |it: Type| {
            self.property(it, &name).found().is_some() || self.index_signature(it, Type::STRING).is_some()
        };
        if !self.alternatives(self.upper_bound(ty)).into_iter().any(has) {
            return if holds && !self.is_opaque(self.resolve(ty)) {
                self.intersection([ty, self.standard("Record", &[self.regular(key), Type::UNKNOWN])])
            } else {
                ty
            };
        }
        self.narrow_each(ty, &|it| match self.property(it, &name) {
            Lookup::Found(found) if !holds && !found.is_optional => Type::NEVER,
            Lookup::Absent if holds && !has(it) => Type::NEVER,
            _ => it,
        })
    }

    /// Whether every value of a resolved type that is no union is truthy, or every one falsy.
    fn truth_of(&self, ty: Type) -> Option<bool> {
        match self.shape(ty) {
            Shape::Undefined | Shape::Null | Shape::Void => Some(false),
            Shape::Literal(it) => match &it.value {
                Value::String(text) => Some(!text.is_empty()),
                Value::Number(digits) | Value::BigInt(digits) => Some(&**digits != "0"),
                Value::Boolean(truth) => Some(*truth),
                Value::EnumMember(member) => self.truth_of(self.enum_value(*member)),
            },
            Shape::Intersection(list) if list.iter().any(|&it| self.is_primitive(it)) => None,
            _ if self.is_opaque(ty) || self.is_generic(ty) || ty == Type::EMPTY => None,
            _ => (ty == Type::SYMBOL || !self.is_primitive(ty)).then_some(true),
        }
    }

    fn typeof_of(&self, ty: Type) -> &'static str {
        match self.shape(ty) {
            Shape::String | Shape::Template(..) => "string",
            Shape::Number => "number",
            Shape::BigInt => "bigint",
            Shape::Symbol => "symbol",
            Shape::Undefined | Shape::Void => "undefined",
            Shape::Literal(it) => match &it.value {
                Value::Boolean(_) => "boolean",
                Value::EnumMember(member) => self.typeof_of(self.enum_value(*member)),
                value => self.typeof_of(self.base_of(value)),
            },
            Shape::Intersection(list) if let Some(&it) = list.iter().find(|&&it| self.is_primitive(it)) => {
                self.typeof_of(it)
            }
            _ if self.is_callable(ty) || self.is_standard(ty, &["Function"]) => "function",
            _ => "object",
        }
    }
}
