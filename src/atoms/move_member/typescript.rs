//! Along the hierarchy a member moves as it is, if it finds in its new class what it uses, and each user finds it.

use oxc_ast::ast::TSAccessibility;

use super::Link;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::MoveMember;
use crate::report::{Code, Grade, Refusal};
use crate::rewrite::typescript::{Mover, Patch, Patches, definitions, refusal};
use crate::text::{Snippet, TextLen, TextRange, offset};
use crate::typescript::effects::typed;
use crate::typescript::libraries::Observer;
use crate::typescript::likeness;
use crate::typescript::references::members::{Family, Risk};
use crate::typescript::syntax::{Node, Spanned, layout, names};
use crate::typescript::types::{Shape, Type, Types, Verdict};

struct Move<'a, 't, 'p> {
    mover: &'a Mover<'t, 'p>,
    source: Node<'p>,
    target: Node<'p>,
    /// With their overloads and accessors, in source order.
    members: Vec<Node<'p>>,
    is_up: bool,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MoveMember) -> Result<(), Refusal> {
    let (home, types) = (cx.module(&step.target_file)?, cx.types.clone());
    let near = step.to_file.as_ref().map_or(Ok(home), |file| cx.module(file))?;
    let target = definitions::class_named(cx.program, near, &step.to_class, step.to_file.is_none())?
        .ok_or_else(|| super::no_class(step))?;
    let (mover, mut named) = (Mover::new(&types), Vec::<(Node<'p>, Node<'p>)>::new());
    for name in &step.member_names {
        let subject = cx.subject(home, name, None, None)?;
        let member = Node::around(subject.module(), subject.range()).parent();
        let class = member.parent().parent();
        if !definitions::members(class).contains(&member)
            || class == target
            || named.first().is_some_and(|first| first.0 != class)
            || subject.name() == "constructor"
        {
            return Err(Refusal::new(
                Code::NotApplicable,
                format!("`{name}` is not declared in the body of the one class that the members leave"),
            )
            .at(subject.place()));
        }
        require_intact(class.module, class.range())?;
        named.push((class, member));
    }
    let source = named[0].0;
    let is_below = |class: Node<'p>, base| types.as_base(types.own_type(class), base).is_some();
    if !is_below(source, target) && !is_below(target, source) {
        for (spelled, &(_, member)) in step.member_names.iter().zip(&named) {
            let link = link(&mover, member, target).ok_or_else(|| super::unrelated(step, member.place()))?;
            super::move_over(
                cx,
                step,
                (spelled, link),
                target.module.path(),
                &[home.source.text(), target.module.source.text()].concat(),
            );
        }
        return Ok(());
    }
    let members = definitions::members(source)
        .into_iter()
        .filter(|&own| named.iter().any(|&(_, member)| is_namesake(own, member)))
        .collect();
    let moving = Move { mover: &mover, source, target, members, is_up: is_below(source, target) };
    let mut patches = Patches::default();
    let mut gone = moving.members.clone();
    for &(_, member) in &named {
        moving.settle_users(cx, member)?;
        gone.extend(moving.settle_namesakes(&mut patches, member)?);
    }
    for observer in [source, target].into_iter().filter_map(|class| Observer::of_class(cx.program, class)) {
        cx.ask_unless_it_breaks(observer.place(), &observer.reason("its members"))?;
    }
    moving.write(cx, &mut patches, gone)?;
    patches.finish(mover, &mut cx.draft.change);
    Ok(())
}

/// On the name of a member, for a base that the file declares or imports from nearby.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let offer = || {
        let name = Node::around(cursor.module, cursor.range);
        let (member, class) = (name.parent(), name.parent().parent().parent());
        let own = class.kind().as_class().filter(|_| {
            member.key().is_some_and(|key| key.range() == name.range())
                && !member.is_hidden()
                && names::is_identifier(name.text())
                && name.text() != "constructor"
        })?;
        let base = class
            .children()
            .filter(|child| child.start() < own.body.start())
            .flat_map(Node::descendants)
            .find(|inner| {
                inner.is_name()
                    && !inner.is_in_type()
                    && own.decorators.iter().all(|decorator| decorator.end() <= inner.start())
            })?
            .symbol()?;
        let is_own = base.import().is_none_or(|import| {
            cursor.module.scopes.links.requests[import.request].specifier.starts_with('.')
        });
        is_own.then_some(super::offer(cursor, own.name()?.as_str(), name.text(), base.name()))
    };
    Vec::from_iter(offer())
}

fn is_namesake(one: Node<'_>, other: Node<'_>) -> bool {
    one.is_static() == other.is_static()
        && one.member_name().is_some_and(|name| other.member_name().is_some_and(|theirs| theirs.0 == name.0))
}

fn is_field(member: Node<'_>) -> bool {
    member.kind().as_method_definition().is_none()
}

/// Where the member uses the object or the class that it belongs to.
fn selves(member: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_own =
        move |inner: &Node<'_>| inner.this_frame() == member || inner.this_frame().parent() == member;
    member.descendants().filter(|inner| inner.is_this() || inner.kind().as_super().is_some()).filter(is_own)
}

/// The one parameter, or else the one read-only field, through which the method has an object of `target`.
fn link<'p>(mover: &Mover<'_, 'p>, member: Node<'p>, target: Node<'p>) -> Option<Link> {
    let (types, function) = (mover.types, member.initializer()?.callable()?);
    let is_target =
        |ty: Type| types.alternatives(ty).len() == 1 && definitions::is_instance(types, ty, target);
    if member.is_static() {
        return Some(Link::None);
    } else if let [only] = function
        .binders()
        .into_iter()
        .filter(|own| is_target(types.declared(own.node)))
        .collect::<Vec<_>>()[..]
    {
        return Some(Link::Parameter(only.variable()?.name().to_owned()));
    }
    let is_steady = |read: &Node<'p>| matches!(typed::origin(types, *read), typed::Origin::Project(declarations) if declarations.iter().all(|own| own.is_readonly()));
    let reads = selves(member)
        .filter(|this| this.accessed().is_some())
        .map(Node::parent)
        .filter(|read| is_target(types.unnarrowed(*read)) && is_steady(read));
    let mut fields: Vec<_> = reads.filter_map(|read| read.access()?.name).collect();
    fields.sort_unstable();
    fields.dedup();
    let [field] = fields[..] else { return None };
    let taken: Vec<_> = function
        .node
        .descendants()
        .filter(|inner| inner.symbol().is_some() || inner.is_name())
        .map(Node::text)
        .collect();
    Some(Link::Field(
        field.to_owned(),
        names::unused_name(field.trim_start_matches(['_', '#']), &taken.join(" ")),
    ))
}

impl<'p> Move<'_, '_, 'p> {
    fn side(&self, class: Node<'p>, member: Node<'p>) -> Type {
        if member.is_static() {
            self.mover.types.make(Shape::Class(class))
        } else {
            self.mover.types.own_type(class)
        }
    }

    /// Refuses a member that would not find what it uses, or be set at another time.
    fn require_fit(&self, member: Node<'p>) -> Result<(), Refusal> {
        let (mover, types) = (self.mover, self.mover.types);
        let refuse = |code, at, problem: &str| {
            Err(refusal(code, at, format!("{problem}; keep the member where it is")))
        };
        let is_abstract = |node: Node<'p>| {
            node.text()
                .split_whitespace()
                .take_while(|word| !word.contains(['(', '{', ':', '<', '=']))
                .any(|word| word == "abstract")
        };
        let is_of_class = |inner: &Node<'p>| {
            inner.kind().as_private_identifier().is_some()
                || inner.symbol().is_some_and(|symbol| {
                    self.source
                        .type_parameters()
                        .any(|variable| variable.range().contains_range(symbol.place().range))
                })
        };
        if let Some(tie) = member.descendants().find(is_of_class).or(member.has_decorator().then_some(member))
        {
            return refuse(Code::NameCapture, tie, "belongs to its class, or is decorated there");
        } else if is_abstract(member) && !is_abstract(self.target) {
            return refuse(Code::NotApplicable, member, "is abstract, and the other class is not");
        }
        for this in selves(member) {
            let name = this.accessed().and_then(|access| access.name);
            let is_moved = name.is_some_and(|name| {
                self.members.iter().any(|other| other.member_name().is_some_and(|own| own.0 == name))
            });
            let found = name.and_then(|name| types.property(self.side(self.target, member), name).found());
            let is_there = found.is_some_and(|found| {
                found.declarations.iter().all(|own| {
                    own.accessibility() != Some(TSAccessibility::Private) || self.target.holds(*own)
                }) && (!self.is_up
                    || types.content(&found) == types.unnarrowed(this.parent())
                    || found.declarations.iter().all(|own| !is_field(*own)))
            });
            let is_whole = name.is_none()
                && (!self.is_up
                    || this.parent().kind().as_return_statement().is_some()
                        && member
                            .initializer()
                            .and_then(Node::callable)
                            .is_some_and(|own| own.returns.is_none_or(|result| result.text() == "this")));
            if !this.is_this() || !(is_moved || is_there || is_whole) {
                return refuse(
                    Code::UnboundName,
                    name.map_or(this, |_| this.parent()),
                    "would not be the same in the other class, unless it moves too",
                );
            } else if is_field(member) && this.frame() == member {
                return refuse(
                    Code::EvaluationOrder,
                    this,
                    "is read as the field is set, which would be at another time",
                );
            }
        }
        if is_field(member) {
            let (upper, lower) =
                if self.is_up { (self.target, self.source) } else { (self.source, self.target) };
            let runs_code = |class: Node<'p>| {
                let setup = definitions::members(class).into_iter().filter(|own| {
                    !self.members.contains(own)
                        && (is_field(*own) || own.initializer().is_some_and(Node::is_constructor))
                });
                setup.flat_map(selves).find(|this| {
                    this.is_this() && (this.accessed().is_none() || this.parent().called().is_some())
                })
            };
            let is_inert = member.initializer().is_none_or(|value| {
                mover.effects.of(value).may_be_skipped()
                    && mover.effects.changeable(&mover.effects.of(value)).is_none()
            });
            let is_direct = types
                .bases(lower)
                .iter()
                .any(|&base| types.assignable(types.own_type(upper), base) != Verdict::No);
            if let Some(early) = runs_code(upper).or((!is_inert || !is_direct).then_some(member)) {
                return refuse(
                    Code::EvaluationOrder,
                    early,
                    "could tell that the field is set at another time",
                );
            } else if member.initializer().is_none() && !member.is_optional() && !is_abstract(member)
                || member.is_readonly() && member.initializer().is_none()
            {
                return refuse(
                    Code::NotApplicable,
                    member,
                    "gets its value from the constructor of its class",
                );
            }
        }
        Ok(())
    }

    /// After a move up, more objects answer a lookup by name. After a move down, fewer have the member at all.
    fn settle_users(&self, cx: &mut Context<'p>, member: Node<'p>) -> Result<(), Refusal> {
        let Some((name, range)) = member.member_name() else { return Ok(()) };
        let (types, family) =
            (self.mover.types, Family::of(&Types::tracing(cx.program, &name), member.module, range)?);
        let is_moved = |node: Node<'p>| self.members.iter().any(|own| own.holds(node));
        if names::HOOKS.contains(&&*name) {
            refusal(
                Code::NameIsBehavior,
                member,
                "is called by the language on any object that has it; keep it",
            )
            .unless_accepted()?;
        }
        if !self.is_up
            && let Some(other) = family.declarations.iter().find(|own| {
                !is_moved(**own)
                    && own.owner().is_none_or(|class| {
                        class == self.target || types.as_base(types.own_type(class), self.target).is_none()
                    })
            })
        {
            return Err(refusal(
                Code::StillUsed,
                *other,
                "declares the member too, and needs it where it is",
            ));
        }
        for site in family.sites.iter().filter(|site| !family.declarations.contains(&site.node)) {
            let access = site
                .node
                .upward()
                .take(2)
                .find_map(Node::access)
                .filter(|access| access.name == Some(&*name));
            let has_it = |object: Node<'p>| match types.shape(types.resolve(types.of_node(object))) {
                _ if object.is_this() && is_moved(object) => true,
                Shape::Class(class) => types.as_base(types.own_type(*class), self.target).is_some(),
                _ => definitions::is_instance(types, self.mover.type_of_receiver(object), self.target),
            };
            match access {
                Some(access) if self.is_up && site.grade == Grade::Resolved || has_it(access.object) => {}
                Some(access) if site.grade == Grade::Resolved => {
                    return Err(refusal(
                        Code::StillUsed,
                        access.object,
                        format!("may be an object that would lose `{name}`; change that use first"),
                    ));
                }
                None if self.is_up && site.node.parent().kind().as_binding_property().is_some() => {}
                _ => cx.ask_unless_it_breaks(
                    site.place(),
                    &format!("this may look for `{name}` on an object that would gain or lose it"),
                )?,
            }
        }
        for doubt in family
            .doubts
            .iter()
            .filter(|doubt| if doubt.risk == Risk::Use { !self.is_up } else { is_field(member) })
        {
            cx.ask_unless_it_breaks(doubt.node.place(), doubt.reason)?;
        }
        Ok(())
    }

    /// Marks the other definitions below the target as overrides, and answers those that are equal copies.
    fn settle_namesakes(
        &self,
        patches: &mut Patches<'p>,
        member: Node<'p>,
    ) -> Result<Vec<Node<'p>>, Refusal> {
        let (types, program, mut copies) = (self.mover.types, self.mover.program, Vec::new());
        let Some((name, _)) = member.member_name().filter(|_| self.is_up) else { return Ok(copies) };
        if let Some(other) = types.property(self.side(self.target, member), &name).found() {
            let refusal = refusal(
                Code::NameCollision,
                member,
                "would take the place of a member that the other class has",
            );
            return Err(other
                .declarations
                .iter()
                .take(1)
                .fold(refusal, |refusal, other| refusal.related(other.place(), "this one")));
        } else if !member.is_static() && definitions::is_used_as_a_shape(self.mover, self.target) {
            return Err(refusal(
                Code::NotApplicable,
                self.target,
                "also describes objects that are no instances, and they would lack the member",
            ));
        }
        let is_below = |class: Node<'p>, base| types.as_base(types.own_type(class), base).is_some();
        let nodes = program.modules_mentioning(&[&name])?.into_iter().flat_map(|module| {
            Node::around(module, TextRange::default()).upward().last().into_iter().flat_map(Node::descendants)
        });
        for class in nodes.filter(|class| {
            class.kind().as_class().is_some()
                && is_below(*class, self.target)
                && !is_below(*class, self.source)
        }) {
            let Some(found) = types
                .property(self.side(class, member), &name)
                .found()
                .filter(|found| found.declarations.iter().any(|own| class.holds(*own)))
            else {
                continue;
            };
            let (theirs, ours): (Vec<_>, Vec<_>) = (
                found.declarations.clone(),
                self.members.iter().copied().filter(|own| is_namesake(*own, member)).collect(),
            );
            let is_first =
                types.bases(class).iter().all(|&base| types.property(base, &name).found().is_none());
            if is_first
                && !member.is_static()
                && theirs.len() == ours.len()
                && theirs
                    .iter()
                    .zip(&ours)
                    .all(|(&theirs, &ours)| likeness::are_same(program, [(ours, None), (theirs, None)]))
            {
                copies.extend(theirs);
                continue;
            }
            let fits = types
                .assignable(types.content(&found), types.member(self.side(self.source, member), &name))
                == Verdict::Yes;
            let is_alike = |other: &Node<'p>| {
                other.kind().ty() == member.kind().ty()
                    && other.accessibility() == member.accessibility()
                    && other.accessibility() != Some(TSAccessibility::Private)
                    && is_accessor(*other) == is_accessor(member)
            };
            if is_below(self.source, class)
                || !theirs.iter().all(is_alike)
                || !fits && !class.module.is_javascript()
            {
                return Err(refusal(
                    Code::NameCollision,
                    theirs[0],
                    "would have to override the moved member, and does not fit it",
                ));
            }
            for other in theirs.into_iter().filter(|_| {
                is_first
                    && program.config(class.module).is_on("noImplicitOverride")
                    && !class.module.is_javascript()
            }) {
                let head = other
                    .module
                    .text(TextRange::new(other.start(), other.key().map_or(other.start(), Spanned::start)));
                let rest = ["public", "protected", "static", "abstract"]
                    .iter()
                    .fold(head, |rest, word| rest.strip_prefix(word).map_or(rest, str::trim_start));
                patches.file(other.module).write_text(
                    TextRange::empty(other.start() + offset(head.len() - rest.len())),
                    "override ",
                );
            }
        }
        Ok(copies)
    }

    fn write(
        &self,
        cx: &mut Context<'p>,
        patches: &mut Patches<'p>,
        mut gone: Vec<Node<'p>>,
    ) -> Result<(), Refusal> {
        let (mover, home, mut fields, mut methods) =
            (self.mover, self.source.module, Vec::new(), Vec::<Snippet>::new());
        for (index, &member) in self.members.iter().enumerate() {
            self.require_fit(member)?;
            let (mut copy, range) =
                (Patch::bound_for(home, self.target.module), layout::with_comments(home, member.range()));
            let own_name = member
                .descendants()
                .find(|inner| inner.symbol().is_some_and(|symbol| symbol.definition() == Some(self.source)));
            mover.transplant(&mut copy, member, self.source, self.target)?;
            if let Some(name) = own_name.filter(|_| home != self.target.module) {
                mover.transplant(&mut copy, name, name, self.target)?;
            }
            if self.is_up && member.accessibility() == Some(TSAccessibility::Private) {
                copy.write_text(TextRange::at(member.start(), "private".text_len()), "protected");
            }
            let code =
                copy.code(range).with_indent_unit(home.habits().indent, self.target.module.habits().indent);
            match methods
                .last_mut()
                .filter(|_| index > 0 && is_namesake(self.members[index - 1], member) && !is_accessor(member))
            {
                _ if is_field(member) => fields.push(code),
                Some(overload) => overload.push(Snippet::from("\n").then(code)),
                None => methods.push(code),
            }
        }
        gone.sort_by_key(|member| (member.module.path(), member.start()));
        for own in gone.chunk_by(|one, other| one.parent() == other.parent()) {
            let (class, parts) = (
                own[0].parent().parent(),
                own.iter()
                    .map(|&member| (member, layout::with_comments(member.module, member.range())))
                    .collect::<Vec<_>>(),
            );
            // The compiler tells classes apart by their members.
            if let Some(name) = class.kind().as_class().and_then(|own| own.name()).filter(|_| {
                self.is_up && definitions::members(class).len() == own.len() && !class.module.is_javascript()
            }) {
                let modules = mover.program.modules_mentioning(&[name.as_str()])?;
                let mentions = modules.into_iter().flat_map(|module| {
                    module
                        .occurrences_spelling(&[name.as_str()])
                        .into_iter()
                        .map(move |mention| Node::new(module, mention.node))
                });
                for test in
                    mentions.filter(|mention| mention.parent().kind().as_binary_expression().is_some())
                {
                    cx.ask_unless_it_breaks(test.place(), "this class would have the shape of its base, so the compiler would take this test to be always true")?;
                }
            }
            mover.remove(patches.file(class.module), &parts);
            parts.iter().for_each(|(_, range)| patches.forget(class.module, *range));
        }
        definitions::add_members(patches.file(self.target.module), self.target, fields, methods);
        Ok(())
    }
}

fn is_accessor(member: Node<'_>) -> bool {
    member.kind().as_method_definition().is_some_and(|method| method.kind.is_accessor())
}
