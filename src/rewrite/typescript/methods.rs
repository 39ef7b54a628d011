//! The calls of a method that is to go.

use super::{Context, Users, refusal};
use crate::report::{Code, Grade, Refusal};
use crate::typescript::frameworks::decorators;
use crate::typescript::references::members::{Family, Risk, Role};
use crate::typescript::syntax::Node;
use crate::typescript::syntax::names::HOOKS;
use crate::typescript::types::Types;

impl<'p> Users<'p> {
    /// Refused if anything but a plain access needs the member of a class.
    pub(crate) fn of_member(cx: &mut Context<'p>, member: Node<'p>) -> Result<Self, Refusal> {
        let (name, range) = member
            .member_name()
            .ok_or_else(|| refusal(Code::NotApplicable, member, "has a computed name"))?;
        let refuse = |code, problem: &str| {
            Refusal::new(code, format!("`{name}` {problem}")).at(member.module.place(range))
        };
        if HOOKS.contains(&&*name) && !member.is_static() {
            refuse(Code::NameIsBehavior, "is called by the language without being named; keep it")
                .unless_accepted()?;
        }
        let mut models = decorators::on(cx.program, member).into_iter().filter_map(|seen| seen.model());
        if models.any(|model| model.registers) {
            return Err(refuse(
                Code::StillUsed,
                "is called by the framework that its decorator belongs to; keep it",
            ));
        }
        let family = Family::of(&Types::tracing(cx.program, &name), member.module, range)?;
        if family.declarations.iter().any(|declaration| !declaration.is_in_project()) {
            return Err(refuse(
                Code::LibrarySymbol,
                "overrides or implements a member of a library, which may call it; keep it",
            ));
        } else if let Some(other) =
            family.declarations.iter().find(|declaration| declaration.parent() != member.parent())
        {
            let problem =
                "is one with a member of another class, an interface or an object; remove that first";
            return Err(refuse(Code::StillUsed, problem).related(other.place(), "it is declared here too"));
        }
        let mut doubts: Vec<_> = family
            .unseen_uses()
            .map(|(node, reason)| (node.place(), Grade::Uncertain(reason.to_owned())))
            .collect();
        let is_field = member.kind().as_property_definition().is_some() && !name.starts_with('#');
        let shown = family.doubts.iter().filter(|doubt| is_field && doubt.risk != Risk::Use);
        doubts.extend(shown.map(|doubt| (doubt.node.place(), Grade::Uncertain(doubt.reason.to_owned()))));
        doubts.extend(family.prose.into_iter().filter(|it| matches!(it.1, Grade::Uncertain(_))));
        let is_decorated = decorators::has_unmodelled(cx.program, member.parent().parent());
        if is_decorated && !member.is_hidden() && !name.starts_with('#') {
            doubts.push((
                member.module.place(range),
                Grade::Uncertain("the class's decorator may call it by its name".to_owned()),
            ));
        }
        for (place, grade) in doubts {
            if cx.decide(place.clone(), &grade) {
                return Err(refuse(
                    Code::StillUsed,
                    "is used by code that cannot be rewritten; change that first",
                )
                .related(place, "here"));
            }
        }
        let mut users = Self::default();
        for site in family.sites.iter().filter(|site| !family.declarations.contains(&site.node)) {
            let access = site
                .node
                .upward()
                .take(2)
                .find(|outer| outer.access().is_some_and(|access| access.name == Some(&*name)));
            match access.filter(|_| site.role != Role::Declaration) {
                _ if !cx.decide(site.place(), &site.grade) => {}
                Some(access) => users.reads.push(access),
                None => {
                    return Err(refuse(
                        Code::StillUsed,
                        "is used in a way that cannot be rewritten; change that first",
                    )
                    .related(site.place(), "here"));
                }
            }
        }
        Ok(users)
    }
}
