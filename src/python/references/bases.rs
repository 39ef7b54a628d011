//! How a base class that is not the project's, or is only known at run time, may be tied to a member.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::family::Family;
use super::mention::{Mention, mentions};
use super::strings::{Owner, Quoted};
use super::{Form, Reference, References, computed, reflection};
use crate::python::Module;
use crate::python::conventions;
use crate::python::frameworks::{Aspect, ClassVariable, Lineage};
use crate::python::libraries::{self, Observer};
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::{names, nodes};
use crate::python::types::{SourceClass, Types, spellings};
use crate::report::Grade;
use crate::text::{Ranged, TextRange};

pub(super) fn add_uses<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    if spellings(&family.name).into_iter().any(names::is_class_private) {
        return;
    }
    let mut seen = Vec::new();
    for &heir in &family.heirs {
        let hierarchy = types.hierarchy(heir);
        let lineage = Lineage::of(types, heir);
        if lineage.uses_member(&family.name) {
            let reason = format!("the library of its base looks for `{}` by this name", family.name);
            found.doubt(heir.module, &heir.node.name, Form::Indirect, reason);
        }
        if let Some((module, base)) = hierarchy.hidden_base {
            let reason = format!("this base cannot be read, and may have or use `{}`", family.name);
            found.doubt(module, base, Form::Indirect, reason);
        }
        for base in hierarchy.sources().filter(|it| !it.module.path().is_in_project()) {
            if !seen.contains(&base) && uses(types, base, &family.name, lineage.is_described()) {
                let reason = format!("its base `{}` may use `{}`", base.name(), family.name);
                found.doubt(heir.module, &heir.node.name, Form::Indirect, reason);
            }
            seen.push(base);
        }
    }
    add_unused(types, family, found);
    // Code that does not parse, or an import that is not found, may be what binds the base.
    let may_be_ours = |&(module, base): &(&'p Module, &'p Expr)| {
        let name = module.original_name(ruff_python_ast::helpers::map_subscript(base));
        is_parameter(module, base)
            || !module.scopes.damage.is_empty()
            || family.heirs.iter().any(|heir| Some(heir.name()) == name)
    };
    for &class in &family.outsiders {
        if let Some((module, base)) = types.hierarchy(class).hidden_base.filter(may_be_ours) {
            let reason =
                format!("this base may be the class, whose `{}` is then overridden here", family.name);
            found.doubt(module, base, Form::Indirect, reason);
        }
    }
    for &class in &family.definers {
        if let Some(outer) = configured_by(types, class) {
            let reason = format!("a base of `{}` may read this class's `{}`", outer.name(), family.name);
            found.doubt(class.module, &class.node.name, Form::Indirect, reason);
        }
    }
}

/// A public member that the project never reads is there for the library that sees its class.
fn add_unused<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    let is_read = |site: &Reference<'p>| match Mention::at(site.module, site.range) {
        Mention::Attribute(member, _) => member.ctx.is_load(),
        Mention::Name(name) => name.role.reads(),
        _ => false,
    };
    if family.name.starts_with('_') {
        return;
    }
    let is_test = |class| conventions::dispatcher(types, class, &family.name).is_some();
    let mut heirs =
        family.heirs.iter().filter(|&&heir| !is_test(heir) && types.hierarchy(heir).hidden_base.is_none());
    let observer = heirs.find_map(|&heir| Observer::of_class(types, heir, Aspect::Member(&family.name)));
    // What a framework makes of a field is in its model.
    let is_field = |&class: &SourceClass<'p>| {
        ClassVariable::own(class, &family.name).is_some_and(|field| field.call().is_some())
            && Lineage::of(types, class).find(|model| model.base && model.fields.is_some()).is_some()
    };
    let is_used = found.outside_python.iter().any(|(_, grade)| *grade == Grade::Resolved)
        || found.sites.iter().any(is_read);
    let is_registered =
        || family.functions().any(|method| Observer::of_function(types, method, Aspect::Presence).is_some());
    let observer = observer.filter(|observer| {
        !(observer.library.is_described && (family.definers.iter().all(is_field) || is_registered()))
    });
    if let Some(observer) = observer.filter(|_| !is_used) {
        let reason = observer.reason(&format!("`{}`, which nothing in the project reads", family.name));
        found.doubt(observer.module, observer.range, Form::Indirect, reason);
    }
}

/// The bases of the class that `type(name, bases, members)` makes.
pub(super) fn of_made_class(module: &Module, members: TextRange) -> Option<&Expr> {
    let [.., AnyNodeRef::ExprCall(call), _, _] = module.tree().path_to(members)[..] else { return None };
    let [_, bases, last] = &*call.arguments.args else { return None };
    (last.range() == members && module.text(&*call.func) == "type").then_some(bases)
}

fn is_parameter(module: &Module, base: &Expr) -> bool {
    let variable = Variable::at(module, base).filter(|_| base.is_name_expr());
    variable.is_some_and(|it| it.bindings().any(|it| it.role == Role::Bind(Binder::Parameter)))
}

/// `is_described` says that a model lists the members that it reaches by a computed name.
fn uses<'p>(types: &Types<'p>, base: SourceClass<'p>, name: &str, is_described: bool) -> bool {
    let mut inside = mentions(base.module, name).filter(|(word, _)| base.node.range.contains_range(*word));
    if is_described {
        let is_own = |receiver: &Expr| {
            nodes::names_any(receiver, &["self", "cls"])
                && matches!(nodes::last_name(receiver), Some("self" | "cls" | "__class__"))
        };
        return inside.any(|(_, mention)| match mention {
            Mention::Attribute(member, _) => is_own(&member.value),
            Mention::Quoted(Quoted::AttributeOf(Owner::Expression(owner))) => is_own(owner),
            _ => false,
        });
    }
    let built = computed::matches(types, &[base.module], name, &|_| true);
    inside.any(|(_, it)| matches!(it, Mention::Attribute(..) | Mention::Quoted(Quoted::AttributeOf(_))))
        || built.iter().any(|(_, range)| base.node.range.contains_range(*range))
        || libraries::holding(types.program, base.module).is_some()
            && reflection::lookups_within(base.module, base.node.range).iter().any(|lookup| {
                lookup.is_on_receiver()
                    && lookup.forwarding_hook().is_none()
                    && !lookup.is_indifferent_to_names()
                    && lookup.may_find(types, name)
            })
}

/// The class whose options a nested class such as `Meta` holds, if a library reads them.
fn configured_by<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Option<SourceClass<'p>> {
    let outer = SourceClass::of_scope(class.module, class.module.scopes.holder(class.scope)?)?;
    let hierarchy = types.hierarchy(outer);
    let is_of_library = hierarchy.sources().any(|it| !it.module.path().is_in_project());
    let lineage = Lineage::of(types, outer);
    let is_left_alone = lineage.is_plain() && !lineage.uses_member(class.name());
    ((is_of_library || hierarchy.hidden_base.is_some()) && !is_left_alone).then_some(outer)
}
