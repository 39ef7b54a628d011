//! What the function needs comes first among its parameters: the object, or the variables that it closed over.

use crate::analysis::Rebinding;
use crate::atoms::Offer;
use crate::atoms::inline_function::typescript::Callee;
use crate::atoms::typescript::{Context, Cursor};
use crate::plan::MethodToFunction;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patches, definitions, extent, refusal};
use crate::text::{Snippet, TextRange, mentions};
use crate::typescript::callers::{count_given, is_only_called};
use crate::typescript::imports::{Binding, Entry, Usage};
use crate::typescript::libraries::Observer;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned, layout, names};
use crate::typescript::{Space, Symbol, effects};

struct Work<'a, 't, 'p> {
    mover: &'a Mover<'t, 'p>,
    callee: &'a Callee<'p>,
    name: &'a str,
    patches: Patches<'p>,
    /// The new parameters, as they are declared.
    parameters: Vec<String>,
    /// The type parameters that it takes over from around it.
    generics: Vec<Snippet>,
    /// What is passed for them: the field and the object, or the variables.
    field: Option<&'a str>,
    takes_object: bool,
    variables: Vec<Symbol<'p>>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MethodToFunction) -> Result<(), Refusal> {
    let callee = Callee::of(
        cx,
        cx.subject(cx.module(&step.target_file)?, &step.function_name, step.line, step.column)?,
    )?;
    let (types, function, name) = (cx.types.clone(), callee.function.node, step.name());
    let (mover, home, top) = (Mover::new(&types), function.module, definitions::top_statement(function));
    let holder = function.grouped().parent();
    if callee.member.is_none() && callee.name.symbol().is_none_or(Symbol::is_top_level) {
        return Err(refusal(Code::NotApplicable, callee.name, "is a top-level function already"));
    } else if holder.annotation().is_some() && holder.initializer().map(Node::bare) == Some(function)
        || function.header().is_some_and(|header| header.this.is_some())
    {
        return Err(refusal(
            Code::NotApplicable,
            callee.name,
            "takes types from its place; write them on the function itself first",
        ));
    }
    definitions::require_free(&mover, top, name)?;
    if let Some(observer) = callee
        .member
        .filter(|(_, member)| !member.is_hidden())
        .and_then(|(class, _)| Observer::of_class(cx.program, class))
    {
        cx.ask_unless_it_breaks(observer.place(), &observer.reason("its methods"))?;
    }
    let mut reads = callee.users(cx)?.reads;
    // Inner reads come first, so that an outer call is built from their result.
    reads.sort_by_key(|read| read.called().unwrap_or(*read).range().len());
    let mut work = Work {
        mover: &mover,
        callee: &callee,
        name,
        patches: Patches::default(),
        parameters: Vec::new(),
        generics: Vec::new(),
        field: step.field.as_deref(),
        takes_object: false,
        variables: Vec::new(),
    };
    work.patches.moving(function, home);
    match callee.member {
        Some((class, member)) => work.take_object(cx, class, member, &reads)?,
        None => work.take_variables(cx, &reads)?,
    }
    let is_shared = reads.iter().any(|read| read.module != home);
    if is_shared && !home.scopes.links.is_ecmascript {
        return Err(refusal(
            Code::NotApplicable,
            callee.name,
            "is used by other files, and this one has no `export`; make it a module first",
        ));
    }
    let escapes = reads.iter().filter(|read| read.called().is_none()).count();
    reads.iter().try_for_each(|&read| work.redirect(cx, read, escapes))?;
    let is_published = callee.member.is_some_and(|(_, member)| !member.is_hidden())
        && !definitions::export_like(top).is_empty();
    let Work { mut patches, parameters, mut generics, .. } = work;
    let (own, patch) = (callee.function, patches.at(function));
    generics.extend(own.type_variables().into_iter().map(|variable| patch.code(variable)));
    let head = [
        (is_shared || is_published, "export "),
        (own.is_async, "async "),
        (true, "function"),
        (own.is_generator, "*"),
    ];
    let head: String = head.into_iter().filter_map(|(has, word)| has.then_some(word)).collect();
    let code = definitions::leading_comments(callee.definition)
        .then(format!("{head} {name}"))
        .then(definitions::angled(generics));
    let code = code.then(definitions::parameters_and_body(patch, own, &parameters, None));
    mover.remove(
        patches.file(home),
        &[(callee.definition, layout::with_comments(home, extent(callee.definition)))],
    );
    match callee.member {
        Some(_) => definitions::insert_after(patches.file(home), top, code),
        None => definitions::insert_before(patches.file(home), top, code),
    }
    patches.finish(mover, &mut cx.draft.change);
    cx.send(home, name, step.to_file.as_ref())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let name = Node::around(cursor.module, cursor.range);
    let is_method = name.parent().kind().as_method_definition().is_some_and(|method| {
        method.kind.is_method() && method.key.range() == name.range() && !method.computed
    });
    let is_function = |definition: Node<'_>| {
        definition.is_function() || definition.initializer().is_some_and(Node::is_function)
    };
    let is_nested = !name.is_name()
        && name.symbol().is_some_and(|symbol| {
            !symbol.is_top_level()
                && symbol
                    .definition()
                    .is_some_and(|own| is_function(own) && own.kind().as_formal_parameter().is_none())
        });
    Vec::from_iter((is_method || is_nested).then(|| super::offer(cursor, name.range())))
}

impl<'p> Work<'_, '_, 'p> {
    fn take_object(
        &mut self,
        cx: &mut Context<'p>,
        class: Node<'p>,
        member: Node<'p>,
        reads: &[Node<'p>],
    ) -> Result<(), Refusal> {
        let (mover, function) = (self.mover, self.callee.function.node);
        let (top, is_own) = (definitions::top_statement(class), |inner: &Node<'p>| {
            !function.holds(inner.this_frame()) || inner.this_frame() == function
        });
        let class_name = class
            .kind()
            .as_class()
            .and_then(|own| own.id.as_ref())
            .and_then(|name| class.module.declared_by(name))
            .filter(|own| own.is_top_level());
        let class_name = class_name
            .ok_or_else(|| refusal(Code::NotApplicable, class, "is not declared at the top of its file"))?
            .name();
        let is_tied = |inner: &Node<'p>| {
            inner.kind().as_super().is_some()
                || inner.is_this() && (member.is_static() || inner.is_in_type())
                || inner.is_name() && inner.text() == "arguments"
        };
        if let Some(tie) = function.descendants().filter(is_own).find(is_tied) {
            return Err(refusal(
                Code::NameCapture,
                tie,
                "has its meaning only in the class; name what is meant first",
            ));
        }
        let own_uses: Vec<_> = reads.iter().copied().filter(|read| function.holds(*read)).collect();
        let selves: Vec<_> =
            function.descendants().filter(|inner| inner.is_this() && is_own(inner)).collect();
        let (fields, selves): (Vec<_>, Vec<_>) = selves.into_iter().partition(|this| {
            self.field.is_some() && this.accessed().is_some_and(|access| access.name == self.field)
        });
        let is_spared = |inner: &Node<'p>| {
            own_uses.iter().any(|read| read.holds(*inner) && read.end() == inner.end())
                || fields.iter().any(|this| this.parent().holds(*inner))
        };
        if let Some(hidden) = function
            .descendants()
            .find(|inner| !is_spared(inner) && mover.is_hidden_from(*inner, member, top.parent()))
        {
            return Err(refusal(
                Code::NameCapture,
                hidden,
                "is private or protected, and would be used outside its class; keep the method",
            ));
        }
        let objects: Vec<_> =
            reads.iter().filter_map(|read| read.access()).map(|access| access.object).collect();
        let effectful = objects.iter().find(|object| {
            object.kind().as_super().is_none() && !mover.effects.of(**object).may_be_skipped()
        });
        if let Some(&object) = effectful.filter(|_| member.is_static() || self.field.is_some()) {
            return Err(refusal(
                Code::RepeatedEffect,
                object,
                "may have an effect; give it a variable first",
            ));
        }
        self.takes_object =
            effectful.is_some() || selves.iter().any(|this| !own_uses.contains(&this.parent()));
        let is_typed = !class.module.is_javascript();
        let (mut taken, patch) = (
            function
                .descendants()
                .filter(|inner| inner.symbol().is_some() || inner.is_name())
                .map(Node::text)
                .chain([self.name])
                .collect::<Vec<_>>()
                .join(" "),
            self.patches.at(function),
        );
        if let Some((field, first)) = self.field.zip(fields.first()) {
            let name = names::unused_name(field.trim_start_matches(['_', '#']), &taken);
            let ty = mover.spell(mover.types.unnarrowed(first.parent()), top).filter(|_| is_typed);
            fields.iter().for_each(|this| patch.replace(this.parent(), Phrase::name(&name)));
            taken.extend([" ", &name]);
            self.parameters.push(ty.map_or_else(|| name.clone(), |ty| format!("{name}: {ty}")));
        }
        let variables: Vec<_> = class.type_parameters().collect();
        let is_mentioned = |variable: &Node<'p>| {
            function.descendants().any(|inner| {
                inner.symbol().is_some_and(|symbol| variable.range().contains_range(symbol.place().range))
            })
        };
        let this_types: Vec<_> =
            function.descendants().filter(|inner| inner.kind().as_ts_this_type().is_some()).collect();
        self.takes_object |= !this_types.is_empty() || variables.iter().any(is_mentioned);
        if !self.takes_object {
            return Ok(());
        }
        let stem: String = class_name
            .trim_start_matches('_')
            .char_indices()
            .flat_map(
                |(index, letter)| if index == 0 { letter.to_lowercase().collect() } else { vec![letter] },
            )
            .collect();
        let name = names::unused_name(
            if names::is_reserved(&stem) || stem == class_name { "instance" } else { &stem },
            &taken,
        );
        let arguments = variables
            .iter()
            .filter_map(|variable| variable.kind().as_ts_type_parameter())
            .map(|variable| variable.name.name.as_str().into());
        let mut ty = Snippet::from(class_name).then(definitions::angled(arguments.collect())).to_string();
        for variable in &variables {
            let own = variable.kind().as_ts_type_parameter();
            // Variance belongs to types, and a default may not stand before the function's own.
            let range = own.map_or(variable.range(), |own| {
                TextRange::new(own.name.start(), own.constraint.as_ref().map_or(own.name.end(), Spanned::end))
            });
            cx.declare(Rebinding::Carried { file: class.module.path().clone(), at: range.start() });
            self.generics.push(class.module.copy(range));
        }
        if is_typed
            && (!this_types.is_empty()
                || self.callee.function.returns.is_none()
                    && self.callee.function.results().iter().any(|result| result.bare().is_this()))
        {
            let own = names::unused_name("Self", &taken);
            this_types.iter().for_each(|&this| patch.write_text(this, own.as_str()));
            self.generics.push(format!("{own} extends {}", std::mem::replace(&mut ty, own.clone())).into());
        }
        selves.into_iter().for_each(|this| {
            if this.parent().kind().as_jsx_member_expression().is_some() {
                patch.write_text(this, name.as_str())
            } else {
                patch.replace(this, Phrase::name(&name))
            }
        });
        self.parameters.push(if is_typed { format!("{name}: {ty}") } else { name });
        let is_foreign = |object: &&Node<'p>| {
            is_typed
                && !object.module.is_javascript()
                && !object.is_this()
                && object.kind().as_super().is_none()
                && !definitions::is_instance(mover.types, mover.type_of_receiver(**object), class)
        };
        objects.iter().find(is_foreign).map_or(Ok(()), |&object| {
            Err(refusal(
                Code::NotApplicable,
                object,
                format!("is not declared as a `{class_name}`, so it could not be passed"),
            ))
        })
    }

    fn take_variables(&mut self, cx: &mut Context<'p>, reads: &[Node<'p>]) -> Result<(), Refusal> {
        let (mover, own, function) = (self.mover, self.callee.function, self.callee.function.node);
        if let Some(tie) = function.descendants().find(|inner| {
            inner.depends_on_call() && (!function.holds(inner.this_frame()) || inner.this_frame() == function)
        }) {
            return Err(refusal(
                Code::NameCapture,
                tie,
                "would mean something else at the top of the file; give it a variable first",
            ));
        }
        let is_outer = |symbol: &Symbol<'p>| {
            !symbol.is_top_level()
                && !function.range().contains_range(symbol.place().range)
                && Some(*symbol) != self.callee.name.symbol()
        };
        let runs_later = own.is_async
            || own.is_generator
            || function.descendants().skip(1).any(Node::is_function)
            || reads.iter().any(|read| read.called().is_none());
        for (mention, symbol) in
            function.descendants().filter_map(|inner| Some((inner, inner.symbol().filter(is_outer)?)))
        {
            if self.variables.contains(&symbol) || symbol.flags().is_type_parameter() {
                continue;
            }
            let outside = || reads.iter().filter(|read| !function.holds(**read));
            let is_hidden = |read: &Node<'p>| {
                read.module.scopes.lookup_at(read.start(), symbol.name(), Space::VALUE) != Some(symbol.id)
            };
            let is_early = |read: &Node<'p>| {
                !symbol.flags().is_function()
                    && read.start()
                        < symbol.binder().map_or(symbol.place().range, |binder| binder.node.range()).end()
            };
            let is_unset = symbol.binder().is_some_and(|binder| {
                !binder.is_parameter() && binder.value.is_none() && symbol.is_reassigned()
            });
            let may_change = symbol.assignments().any(|write| {
                runs_later
                    || write.frame() != symbol.frame()
                    || outside().filter_map(|read| read.called()).any(|call| call.holds(write))
            });
            if mention.is_in_type()
                || may_change
                || is_unset
                || reads.iter().any(is_hidden)
                || outside().any(is_early)
            {
                return Err(refusal(
                    Code::NameCapture,
                    mention,
                    "may not have at each call the value that the function reads; keep the function nested",
                ));
            }
            let ty = if function.is_expression() && !symbol.is_reassigned() {
                mover.spell_on_entry(mention, function)
            } else {
                mover.spell_declared(mention, function)
            };
            self.parameters.push(match ty.filter(|_| !function.module.is_javascript()) {
                Some(ty) => format!("{}: {ty}", symbol.name()),
                None if function.module.is_javascript() => symbol.name().to_owned(),
                None => {
                    return Err(refusal(
                        Code::NotApplicable,
                        mention,
                        "has a type that cannot be written for a parameter; annotate it first",
                    ));
                }
            });
            cx.declare(Rebinding::Carried {
                file: function.module.path().clone(),
                at: symbol.place().range.start(),
            });
            self.variables.push(symbol);
        }
        let mut text = format!("{} {}", function.text(), self.parameters.join(" "));
        for variable in function
            .ancestors()
            .flat_map(|outer| outer.type_parameters().collect::<Vec<_>>().into_iter().rev())
        {
            let Some(name) = variable
                .kind()
                .as_ts_type_parameter()
                .map(|own| &own.name)
                .filter(|name| mentions(&text, &name.name))
            else {
                continue;
            };
            if !mentions(&self.parameters.join(" "), &name.name)
                && !mentions(function.module.text(own.parameters.range()), &name.name)
            {
                return Err(refusal(
                    Code::NotApplicable,
                    variable,
                    "could not be inferred from the arguments; keep the function nested",
                ));
            }
            text.extend([" ", variable.text()]);
            cx.declare(Rebinding::Carried { file: function.module.path().clone(), at: name.start() });
            self.generics.insert(0, function.module.copy(variable));
        }
        Ok(())
    }

    fn redirect(&mut self, cx: &mut Context<'p>, read: Node<'p>, escapes: usize) -> Result<(), Refusal> {
        let (module, home, name) = (read.module, self.callee.name.module, self.name);
        let found = module.scopes.lookup_at(read.start(), name, Space::VALUE).map(|id| module.symbol(id));
        let spelled = if module != home {
            let importer = &mut *self.mover.importer.borrow_mut();
            let entry = Entry::new(
                importer.verb(module),
                importer.specifier(module, home.path())?,
                Binding::Name(name.to_owned(), name.to_owned()),
                false,
            );
            importer.bind(entry, Usage::of_value(module, read.start()))?
        } else if found.is_some() && found != self.callee.name.symbol() {
            return Err(super::hidden(name, read.place()));
        } else {
            name.to_owned()
        };
        cx.declare(Rebinding::Deliberate { file: module.path().clone(), range: read.range() });
        let mut first: Vec<Snippet> = self.variables.iter().map(|variable| variable.name().into()).collect();
        if let Some(object) = read.access().map(|access| access.object) {
            let phrase = if object.kind().as_super().is_some() {
                Phrase::name("this")
            } else {
                self.patches.at(object).phrase(object)
            };
            first.extend(
                self.field.map(|field| phrase.clone().at_least(Level::Call).then(format!(".{field}"))),
            );
            first.extend(self.takes_object.then(|| phrase.item()));
            if !self.takes_object && self.field.is_none() {
                self.patches.forget(module, object.range());
            }
        }
        let is_chained =
            effects::may_short_circuit(read) || read.called().is_some_and(effects::may_short_circuit);
        match read.called().filter(|call| call.kind().as_call_expression().is_some()) {
            _ if read.is_target() || is_chained => {
                return Err(refusal(
                    Code::NotApplicable,
                    read,
                    "is assigned, or stands in an optional chain; write that out first",
                ));
            }
            Some(call) if !call.type_arguments().is_empty() && !self.generics.is_empty() => {
                return Err(refusal(
                    Code::NotApplicable,
                    call,
                    "gives type arguments, and the function would have more",
                ));
            }
            Some(call) => definitions::recall(self.patches.at(call), call, spelled.into(), first, None),
            None if self
                .callee
                .member
                .is_some_and(|(_, member)| member.kind().as_property_definition().is_some()) =>
            {
                return Err(refusal(
                    Code::StillUsed,
                    read,
                    "is a function of each object's own, and is used as a value; wrap it in an arrow function first",
                ));
            }
            None if first.is_empty() && read.is_name() => {
                crate::rewrite::typescript::rename(self.patches.at(read), read, &spelled)
            }
            None if first.is_empty() && !read.is_in_type() => {
                self.patches.at(read).replace(read, Phrase::name(&spelled))
            }
            None => {
                let count = count_given(self.mover.types, read).filter(|_| read.is_name());
                let phrase = count.and_then(|count| {
                    definitions::forwarding(self.callee.function, count, |own| {
                        format!(
                            "{spelled}({})",
                            first
                                .iter()
                                .map(ToString::to_string)
                                .chain(own.iter().cloned())
                                .collect::<Vec<_>>()
                                .join(", ")
                        )
                    })
                });
                let phrase = phrase.ok_or_else(|| refusal(Code::StillUsed, read, "is used as a value, and would need more arguments; wrap it in an arrow function first"))?;
                if escapes > 1 && !is_only_called(self.mover.types, read) {
                    cx.ask(
                        read.place(),
                        "it is handed on in several places, and each would get a wrapper of its own",
                    );
                }
                self.patches.at(read).replace(read, phrase);
            }
        }
        Ok(())
    }
}
