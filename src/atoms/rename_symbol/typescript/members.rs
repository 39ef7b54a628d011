//! Renames a property, a method or an enum member, in every type that has to agree on it.

use oxc_ast::AstKind;

use crate::analysis::language::Language;
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::text::{Change, TextRange};
use crate::typescript::references::members::{self, Family, Role, Site};
use crate::typescript::references::{self, Form, Reach, Reference};
use crate::typescript::syntax::{Node, names};
use crate::typescript::types::{Type, Types};
use crate::typescript::{Module, Program, Space, Spanned, scopes, stdlib};

/// The attributes of a JSX tag that never reach its component as they are.
const RESERVED_ATTRIBUTES: [&str; 3] = ["key", "ref", "children"];
const HOOK: &str = "the language calls a method";

pub(super) fn rename<'p>(
    cx: &mut Context<'p>,
    module: &'p Module,
    name: TextRange,
    new_name: &str,
) -> Result<(), Refusal> {
    let old_name = module.text(name);
    let is_private = old_name.starts_with('#');
    let new_name =
        &if is_private && !new_name.starts_with('#') { format!("#{new_name}") } else { new_name.to_owned() };
    require_member_name(old_name, new_name).map_err(|it| it.at(module.place(name)))?;
    // The search for flows takes far longer, and could not change this.
    let method = Node::around(module, name).parent().kind().as_method_definition();
    if method.is_some_and(|method| method.kind.is_method() && !method.r#static)
        && names::HOOKS.contains(&old_name)
    {
        behaves_by_name(HOOK, old_name).at(module.place(name)).unless_accepted()?;
    }
    let types = Types::tracing(cx.program, old_name);
    let mut family = Family::of(&types, module, name)
        .map_err(|refusal| super::outside::as_field_of_schema(cx, module, old_name).unwrap_or(refusal))?;
    super::outside::require_not_generated(cx, &family, module, old_name)?;
    require_own(&types, &family, old_name, new_name)?;
    require_free(&types, &family, old_name, new_name)?;
    family.declarations.iter().try_for_each(|&it| require_no_keyword(it, new_name))?;

    super::outside::settle_member(cx, &mut family, old_name, new_name)?;
    for doubt in &family.doubts {
        let own = family.sites.iter().find(|it| it.node == doubt.node);
        cx.ask(own.map_or_else(|| doubt.node.place(), Site::place), doubt.reason);
    }
    for (place, grade) in family.prose {
        if cx.decide(place.clone(), &grade) {
            cx.draft.change.replace(&place.source, place.range, new_name.as_str());
        }
    }
    family.sites.retain(|site| cx.decide(site.place(), &site.grade));
    // In its own enum, a member is a variable too.
    if family.sites.iter().any(|it| it.node.is_name()) {
        Program::require_usable_name(new_name)?;
    }
    let mut variables = Vec::new();
    for site in &family.sites {
        variables.extend(parameter_uses(cx, site.node, new_name)?);
        variables.extend(super::destructured::following(cx.program, site.node, new_name)?);
    }
    for site in &family.sites {
        // `{ name }` may be the member both as its key and as its value.
        match variables.iter().position(|it| it.module == site.node.module && it.range == site.range) {
            Some(index) => cx.draft.change.replace(
                &variables.swap_remove(index).module.source,
                site.range,
                new_name.as_str(),
            ),
            None => edit(&mut cx.draft.change, site, new_name),
        }
    }
    for variable in variables {
        if variable.occurrence().is_some_and(|it| it.form == scopes::Form::Shorthand) {
            cx.draft.change.insert(&variable.module.source, variable.range.start(), format!("{old_name}: "));
        }
        cx.draft.change.replace(&variable.module.source, variable.range, new_name.as_str());
    }
    warn_if_published(cx, &family.declarations, old_name);
    Ok(())
}

fn require_member_name(old_name: &str, new_name: &str) -> Result<(), Refusal> {
    let (code, message) = if old_name == "constructor" {
        (
            Code::NameIsBehavior,
            "`constructor` is the language's name for it; rename the class instead".to_owned(),
        )
    } else if new_name.starts_with('#') && !old_name.starts_with('#') {
        (
            Code::InvalidName,
            format!("`{new_name}` would hide the member from all other code; choose a name without `#`"),
        )
    } else if !names::is_identifier(new_name.strip_prefix('#').unwrap_or(new_name)) {
        (Code::InvalidName, format!("`{new_name}` is not an identifier; choose another name"))
    } else if matches!(new_name, "constructor" | "#constructor" | "prototype" | "__proto__") {
        (Code::InvalidName, format!("`{new_name}` has a meaning of its own in objects; choose another name"))
    } else if old_name == new_name {
        (Code::NotApplicable, format!("it is called `{new_name}` already"))
    } else {
        return Ok(());
    };
    Err(Refusal::new(code, message))
}

/// Refuses a word that would be read as a keyword where the declaration stands.
fn require_no_keyword(declaration: Node<'_>, new_name: &str) -> Result<(), Refusal> {
    let name = declaration.member_name().map(|it| it.1);
    let is_keyword = match new_name {
        "new" => declaration.kind().as_ts_method_signature().is_some(),
        // Without a semicolon, it would be a modifier of the next member.
        "get" | "set" | "static" => {
            declaration.kind().as_object_property().is_none()
                && declaration.key().is_some()
                && name.is_some_and(|it| it.end() == declaration.end())
        }
        // Or an operator in the value of the field before it.
        "in" | "instanceof" => {
            let before = declaration.parent().children().take_while(|it| *it != declaration).last();
            let field = before.filter(|it| it.kind().as_property_definition().is_some());
            field.is_some_and(|field| field.initializer().is_some_and(|it| it.end() == field.end()))
        }
        _ => false,
    };
    if is_keyword {
        let message = format!("`{new_name}` would be read as a keyword here; choose another name");
        return Err(Refusal::new(Code::InvalidName, message).at(declaration.place()));
    }
    Ok(())
}

/// Refuses if something outside the project goes by the old name, or would go by the new one.
fn require_own<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    old_name: &str,
    new_name: &str,
) -> Result<(), Refusal> {
    let at =
        |refusal: Refusal| family.sites.iter().take(1).fold(refusal, |refusal, it| refusal.at(it.place()));
    if let Some(foreign) = family.declarations.iter().find(|it| !it.is_in_project()) {
        let path = foreign.module.path();
        let owner = if stdlib::is_standard(foreign.module) {
            format!("the built-in `{}`", path.file_name().trim_end_matches(".d.ts"))
        } else {
            path.to_string()
        };
        let message =
            format!("`{old_name}` is, or has to match, a member of {owner}, so its name has to stay");
        return Err(at(Refusal::new(Code::LibrarySymbol, message)));
    }
    let is_method =
        family.declarations.iter().any(|&it| !it.is_static() && types.is_callable(types.declared(it)));
    let is_attribute = family.declarations.iter().any(|it| matches!(it.kind(), AstKind::JSXAttribute(_)));
    for name in [old_name, new_name] {
        let user = match () {
            () if is_method && names::HOOKS.contains(&name) => HOOK,
            () if is_attribute && RESERVED_ATTRIBUTES.contains(&name) => {
                "JSX has its own use for an attribute"
            }
            () => continue,
        };
        at(behaves_by_name(user, name)).unless_accepted()?;
    }
    Ok(())
}

fn behaves_by_name(user: &str, name: &str) -> Refusal {
    Refusal::new(Code::NameIsBehavior, format!("{user} `{name}`, so the program would behave differently"))
}

/// Refuses if a type would have the new name twice, or two members that are apart would become one.
fn require_free<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    old_name: &str,
    new_name: &str,
) -> Result<(), Refusal> {
    let collision = |other: Option<Node<'p>>| {
        let message = format!(
            "a type that has `{old_name}`, or is used with one that does, has `{new_name}` already; choose another name"
        );
        let refusal = family
            .sites
            .iter()
            .take(1)
            .fold(Refusal::new(Code::NameCollision, message), |refusal, it| refusal.at(it.place()));
        Err(other
            .into_iter()
            .filter(|it| it.is_in_project())
            .fold(refusal, |refusal, it| refusal.related(it.place(), "it is declared here")))
    };
    let owners = family.declarations.iter().map(|&it| members::owner_type(types, it));
    for holder in owners.chain(family.holders.iter().copied()) {
        if let Some(taken) = types.property(holder, new_name).found() {
            return collision(taken.declarations.first().copied());
        }
    }
    let has_old = |ty: Type| family.is_member_of(types, ty, old_name);
    let own_modules = || family.sites.first().map(|it| it.node.module).into_iter().collect();
    let modules = if new_name.starts_with('#') {
        own_modules()
    } else {
        types.program.modules_mentioning(&[new_name])?
    };
    for other in modules.into_iter().flat_map(|it| members::spellings(it, new_name)) {
        let is_taken = match other.node.receiver() {
            // A private name is found by its place, so a class inside or around may catch it.
            _ if new_name.starts_with('#') => {
                let class = other.node.owner().filter(|_| other.role == Role::Declaration);
                class.is_some_and(|class| {
                    family
                        .declarations
                        .iter()
                        .filter_map(|it| it.owner())
                        .any(|own| own.holds(class) || class.holds(own))
                })
            }
            Some(object) => has_old(types.of_node(object.unwrapped())),
            None => other.role == Role::Declaration && has_old(members::owner_type(types, other.node)),
        };
        if is_taken {
            return collision(Some(other.node));
        }
    }
    Ok(())
}

fn edit(change: &mut Change, site: &Site<'_>, new_name: &str) {
    let source = &site.node.module.source;
    let (is_shorthand, value) = match site.node.kind() {
        AstKind::ObjectProperty(it) => (it.shorthand, Some(it.value.range())),
        AstKind::BindingProperty(it) => (it.shorthand, Some(it.value.range())),
        AstKind::AssignmentTargetPropertyIdentifier(_) => (true, None),
        _ => (false, None),
    };
    let becomes_shorthand = |it: &TextRange| {
        &source[*it] == new_name
            && site.range.start() == site.node.start()
            && &source[TextRange::new(site.range.end(), it.start())] == ": "
    };
    match value.filter(|_| !is_shorthand).filter(becomes_shorthand) {
        Some(value) if !names::is_reserved(new_name) && new_name != "this" => {
            change.delete(source, TextRange::new(site.range.start(), value.start()))
        }
        _ if is_shorthand => change.insert(source, site.range.start(), format!("{new_name}: ")),
        _ => change.replace(source, site.range, new_name),
    }
}

/// A parameter property is a variable of its constructor too.
fn parameter_uses<'p>(
    cx: &mut Context<'p>,
    declaration: Node<'p>,
    new_name: &str,
) -> Result<Vec<Reference<'p>>, Refusal> {
    let Some(symbol) =
        declaration.kind().as_formal_parameter().and_then(|_| declaration.binder()?.variable())
    else {
        return Ok(Vec::new());
    };
    Program::require_usable_name(new_name)?;
    if let Some(other) = symbol.module.scopes.binding(symbol.scope(), new_name) {
        let message = format!("the constructor has a variable `{new_name}` already; choose another name");
        return Err(Refusal::new(Code::NameCollision, message).at(symbol.module.symbol(other).place()));
    }
    let mut sites = references::find(cx.program, symbol, Space::VALUE, Reach::SameName)?.sites;
    sites.retain(|it| cx.decide(it.place(), &it.grade) && it.form != Form::Indirect);
    Ok(sites)
}

fn warn_if_published<'p>(cx: &mut Context<'p>, declarations: &[Node<'p>], name: &str) {
    let program = cx.program;
    let publisher = declarations
        .iter()
        .filter(|it| !it.accessibility().is_some_and(|it| it.is_private()))
        .find_map(|it| {
            let (module, range) = (it.module, it.member_name()?.1);
            let owner = module.symbol(
                module.scopes.binding(scopes::TOP, references::qualifier_of(module, range).first()?)?,
            );
            let (folder, _) = program.package_of(module.path()).filter(|it| it.1["private"] != true)?;
            program.entry_points(&folder).into_iter().find(|entry| {
                let exported = program.module(entry).map(|it| {
                    program.export(crate::typescript::modules::Exporter::file(it), owner.name(), Space::ALL)
                });
                exported.is_ok_and(|it| it.symbol() == Some(owner))
            })
        });
    if let Some(path) = publisher {
        cx.warn(format!(
            "{path} publishes a type that has `{name}`, so code outside this project may use the old name"
        ));
    }
}
