//! The receiver becomes `this`. Types go by shape, so a value of the class's type is an instance only where nothing
//! else is made to pass for one.

use crate::analysis::Rebinding;
use crate::atoms::Offer;
use crate::atoms::inline_function::typescript::Callee;
use crate::atoms::typescript::{Context, Cursor};
use crate::plan::FunctionToMethod;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patch, Patches, definitions, refusal};
use crate::text::Snippet;
use crate::typescript::callers::{count_given, is_only_called};
use crate::typescript::effects::typed;
use crate::typescript::flow::jumps;
use crate::typescript::imports::{Binding, Entry, Usage};
use crate::typescript::libraries::Observer;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Callable, Node, Spanned, names};
use crate::typescript::types::Type;
use crate::typescript::{Module, Symbol};

struct Method<'s, 'p> {
    callee: Callee<'p>,
    name: &'s str,
    /// The position of the receiver.
    receiver: Option<usize>,
}

struct Work<'a, 't, 'p> {
    mover: &'a Mover<'t, 'p>,
    step: &'a FunctionToMethod,
    home: &'p Module,
    /// `None` if it is to be made.
    class: Option<Node<'p>>,
    has_lookalikes: bool,
    patches: Patches<'p>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &FunctionToMethod) -> Result<(), Refusal> {
    let home = cx.module(&step.target_file)?;
    let class = super::class_of(cx, step, definitions::class_named)?;
    if let Some(class) = class.filter(|class| class.module != home) {
        super::join_class(cx, step, class.module.path());
        return Ok(());
    }
    let types = cx.types.clone();
    let mover = Mover::new(&types);
    let has_lookalikes = step.receiver.is_some()
        && class.map_or(Ok(true), |class| has_lookalikes(&mover, class, &step.class_name))?;
    let mut work = Work { mover: &mover, step, home, class, has_lookalikes, patches: Patches::default() };
    let (mut methods, mut reads, mut all_users) = (Vec::new(), Vec::new(), Vec::new());
    for name in &step.function_names {
        let method = work.method(cx, name)?;
        let users = method.callee.users(cx)?;
        reads.extend(users.reads.iter().map(|&read| (methods.len(), read)));
        all_users.push(users);
        methods.push(method);
    }
    reads.sort_by_key(|(_, read)| read.called().unwrap_or(*read).range().len());
    reads.iter().try_for_each(|&(index, read)| work.redirect(cx, &methods[index], read))?;
    methods.sort_by_key(|method| method.callee.definition.start());
    let code: Vec<_> = methods.iter().map(|method| work.code(method)).collect();
    let statement = |method: &Method<'_, 'p>| definitions::top_statement(method.callee.definition);
    let mut gone: Vec<_> = methods.iter().flat_map(|method| method.callee.statements()).collect();
    let Work { mut patches, .. } = work;
    let used_early = |statement: Node<'p>| {
        let is_read = |other: &Node<'p>| {
            reads.iter().any(|&(_, read)| other.holds(read) && !read.frame().is_function())
        };
        let reader =
            statement.parent().statements().into_iter().take_while(|other| *other != statement).find(is_read);
        [reader, definitions::earlier_caller(&mover, statement)]
            .into_iter()
            .flatten()
            .min_by_key(|other| other.start())
            .filter(|_| step.receiver.is_none() && reads.iter().any(|(_, read)| read.module == home))
    };
    if let Some(class) = class {
        if let Some(early) = used_early(definitions::top_statement(class)) {
            return Err(refusal(
                Code::EvaluationOrder,
                early,
                "may use the function before the class is there; move the class up first",
            ));
        }
        definitions::add_members(patches.file(home), class, Vec::new(), code);
    } else if let Some(&(anchor, last)) = gone.last() {
        let is_exported = reads.iter().any(|(_, read)| read.module != home)
            || methods.iter().any(|method| !definitions::export_like(statement(method)).is_empty());
        let body = Snippet::from("\n").then(Snippet::join(code, "\n\n")).reindented("", home.habits().indent);
        let definition = Snippet::from(format!(
            "{}class {} {{",
            if is_exported { "export " } else { "" },
            step.class_name
        ))
        .then(body)
        .then("\n}");
        match used_early(anchor) {
            Some(early) => definitions::insert_before(patches.file(home), early, definition),
            None => {
                patches.file(home).write_text(last, definition);
                gone.pop();
            }
        }
    }
    mover.remove(patches.file(home), &gone);
    all_users
        .iter()
        .for_each(|users| users.forget(&mut mover.importer.borrow_mut(), &mut cx.draft, cx.program));
    patches.finish(mover, &mut cx.draft.change);
    cx.send(home, &step.class_name, step.class_file.as_ref().filter(|_| class.is_none()))
}

/// On the name of a function whose first parameter is of a class of its file.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let offer = || {
        let name = Node::around(cursor.module, cursor.range);
        let definition =
            name.symbol().filter(|symbol| symbol.is_top_level() && !name.is_name())?.definition()?;
        let first =
            *definition.callable().or_else(|| definition.initializer()?.callable())?.binders().first()?;
        let class = first.annotation?.children().next()?.symbol().filter(|class| class.flags().is_class())?;
        Some(super::offer(cursor, name.text(), class.name(), first.variable()?.name()))
    };
    Vec::from_iter(offer())
}

/// Whether a value that no constructor has made may get the type of the class: by a cast, a type argument or from `any`.
fn has_lookalikes<'p>(mover: &Mover<'_, 'p>, class: Node<'p>, name: &str) -> Result<bool, Refusal> {
    if definitions::is_used_as_a_shape(mover, class) {
        return Err(refusal(
            Code::NotApplicable,
            class,
            "also describes objects that are no instances, and they would lack the method",
        ));
    }
    let is_asserted = |mention: Node<'p>| {
        let holder = mention.ancestors().find(|outer| !outer.is_in_type()).unwrap_or(mention);
        let values = holder
            .callable()
            .map_or_else(|| Vec::from_iter(holder.initializer()), |function| function.results());
        holder.cast_type().is_some()
            || holder.kind().as_call_expression().is_some()
            || values.into_iter().any(|value| mover.has_any(mover.types.of_node(value)))
    };
    let modules = mover.program.modules_mentioning(&[name])?;
    let mentions = modules.into_iter().flat_map(|module| {
        module.occurrences_spelling(&[name]).into_iter().map(move |mention| Node::new(module, mention.node))
    });
    Ok(mentions.filter(|mention| mention.is_in_type()).any(is_asserted))
}

impl<'a, 'p> Work<'a, '_, 'p> {
    fn method(&mut self, cx: &mut Context<'p>, spelled: &'a str) -> Result<Method<'a, 'p>, Refusal> {
        let subject = cx.subject(self.home, spelled, None, None)?;
        let (callee, name) = (
            if self.step.receiver.is_none() {
                Callee::with_overloads(cx, subject)?
            } else {
                Callee::of(cx, subject)?
            },
            self.step.method_name.as_deref().unwrap_or(spelled),
        );
        let (mover, function) = (self.mover, callee.function.node);
        let refuse = |code, problem: &str| Err(refusal(code, callee.name, problem));
        let is_bound = function.descendants().any(|inner| {
            inner.depends_on_call() && (inner.this_frame() == function || !function.holds(inner.this_frame()))
        });
        if function.module != self.home
            || !callee.name.symbol().is_some_and(Symbol::is_top_level)
            || is_bound
            || function.grouped().parent().annotation().is_some()
        {
            return refuse(
                Code::NotApplicable,
                "is not a plain top-level function of this file, with types of its own",
            );
        } else if names::HOOKS.contains(&name)
            || matches!(name, "constructor" | "prototype")
            || self.step.receiver.is_none() && matches!(name, "name" | "length" | "call" | "apply" | "bind")
        {
            return refuse(
                Code::NameIsBehavior,
                "has a meaning to the language as a member; rename it first",
            );
        } else if self.home.scopes.links.is_commonjs
            || definitions::top_statement(function).kind().as_export_default_declaration().is_some()
        {
            return refuse(
                Code::NotApplicable,
                "is exported in a way that a method cannot be; export it by name first",
            );
        }
        match self.class {
            None => {
                definitions::require_free(mover, definitions::top_statement(function), &self.step.class_name)?
            }
            Some(class) => {
                if let Some(other) = typed::namesake_in_family(mover.types, class, name) {
                    return Err(Refusal::new(
                        Code::NameCollision,
                        format!("the class or a relative has a member `{name}`; rename one of the two first"),
                    )
                    .at(other));
                } else if let Some(observer) = Observer::of_class(cx.program, class) {
                    cx.ask_unless_it_breaks(observer.place(), &observer.reason("its methods"))?;
                }
            }
        }
        self.patches.moving(function, self.home);
        let Some(wanted) = &self.step.receiver else { return Ok(Method { callee, name, receiver: None }) };
        let binders = callee.function.binders();
        let index = binders.iter().position(|own| {
            own.variable().is_some_and(|own| own.name() == wanted && !own.is_reassigned())
                && !own.is_rest
                && !own.is_optional
                && own.value.is_none()
        });
        let Some((index, variable)) = index.and_then(|index| Some((index, binders[index].variable()?)))
        else {
            return refuse(
                Code::SymbolNotFound,
                &format!("has no steady parameter `{wanted}` that each call passes"),
            );
        };
        let own_type = |class: Node<'p>| {
            format!(
                "{}{}",
                self.step.class_name,
                definitions::angled(
                    class
                        .type_parameters()
                        .filter_map(|own| own.kind().as_ts_type_parameter())
                        .map(|own| own.name.name.as_str().into())
                        .collect()
                )
            )
        };
        if let Some(written) = binders[index]
            .annotation
            .filter(|written| self.class.is_none_or(|class| written.text() != own_type(class)))
        {
            return Err(refusal(
                Code::NotApplicable,
                written,
                "is not just the class, with its own type parameters; make it that first",
            ));
        }
        for mention in variable.uses() {
            if mention.is_in_type()
                || mention.this_frame() != function && function.holds(mention.this_frame())
            {
                return Err(refusal(
                    Code::NameCapture,
                    mention,
                    "stands where `this` would mean something else; give it another variable first",
                ));
            }
            crate::rewrite::typescript::rename(self.patches.at(mention), mention, "this");
        }
        let shared =
            self.class.into_iter().flat_map(Node::type_parameters).chain(callee.function.type_variables());
        cx.draft.rebindings.extend(
            shared
                .map(|variable| Rebinding::Carried { file: self.home.path().clone(), at: variable.start() }),
        );
        Ok(Method { callee, name, receiver: Some(index) })
    }

    fn code(&mut self, method: &Method<'a, 'p>) -> Snippet {
        let overloads = method.callee.overloads.iter().filter_map(|own| own.callable());
        let mut all: Vec<_> = overloads
            .map(|own| Self::definition(self.class, method, own, &mut Patch::new(self.home)))
            .collect();
        all.push(Self::definition(
            self.class,
            method,
            method.callee.function,
            self.patches.at(method.callee.function.node),
        ));
        Snippet::join(all, "\n")
    }

    fn definition(
        class: Option<Node<'p>>,
        method: &Method<'a, 'p>,
        function: Callable<'p>,
        patch: &mut Patch<'p>,
    ) -> Snippet {
        let name_of = |variable: Node<'p>| variable.kind().as_ts_type_parameter().map(|own| own.name.name);
        let is_own = |variable: &Node<'p>| {
            method.receiver.is_none()
                || class
                    .into_iter()
                    .flat_map(Node::type_parameters)
                    .all(|other| name_of(other) != name_of(*variable))
        };
        let generics = function
            .type_variables()
            .into_iter()
            .filter(is_own)
            .map(|variable| patch.code(variable))
            .collect();
        let head = [
            (method.receiver.is_none(), "static "),
            (function.is_async, "async "),
            (function.is_generator, "*"),
            (true, method.name),
        ];
        let head: String = head.into_iter().filter_map(|(has, word)| has.then_some(word)).collect();
        let code = definitions::leading_comments(definitions::top_statement(function.node))
            .then(head)
            .then(definitions::angled(generics));
        code.then(definitions::parameters_and_body(patch, function, &[], method.receiver))
    }

    fn class_at(&self, read: Node<'p>) -> Result<String, Refusal> {
        let (importer, name, usage) = (
            &mut *self.mover.importer.borrow_mut(),
            &self.step.class_name,
            Usage::of_value(read.module, read.start()),
        );
        match self.home.scopes.binding(crate::typescript::scopes::TOP, name).filter(|_| self.class.is_some())
        {
            Some(class) => importer.name_for(self.home.symbol(class), usage),
            None if read.module == self.home => Ok(name.clone()),
            None => {
                let entry = Entry::new(
                    importer.verb(read.module),
                    importer.specifier(read.module, self.home.path())?,
                    Binding::Name(name.clone(), name.clone()),
                    false,
                );
                importer.bind(entry, usage)
            }
        }
    }

    fn is_instance(&self, value: Node<'p>, ty: Type) -> bool {
        let is_made = value.bare().is_this()
            || value
                .symbol()
                .and_then(Symbol::only_value)
                .unwrap_or(value)
                .bare()
                .kind()
                .as_new_expression()
                .is_some();
        self.class.is_some_and(|class| definitions::is_instance(self.mover.types, ty, class))
            && (is_made || !self.has_lookalikes)
    }

    fn redirect(
        &mut self,
        cx: &mut Context<'p>,
        method: &Method<'a, 'p>,
        read: Node<'p>,
    ) -> Result<(), Refusal> {
        let (mover, name) = (self.mover, method.name);
        cx.declare(Rebinding::Deliberate { file: read.module.path().clone(), range: read.range() });
        crate::rewrite::typescript::directives::require_same_bundle(method.callee.function.node, read)?;
        self.patches.forget(read.module, read.range());
        let Some(index) = method.receiver else {
            let spelled = format!("{}.{name}", self.class_at(read)?);
            match read.is_name() {
                true => crate::rewrite::typescript::rename(self.patches.at(read), read, &spelled),
                false => self.patches.at(read).replace(read, Phrase::new(spelled, Level::Call)),
            }
            return Ok(());
        };
        let Some(call) = read.called().filter(|call| call.kind().as_call_expression().is_some()) else {
            let others = |own: &[String]| {
                own.iter()
                    .enumerate()
                    .filter(|(position, _)| *position != index)
                    .map(|(_, name)| name.as_str())
                    .collect::<Vec<_>>()
                    .join(", ")
            };
            let count = count_given(mover.types, read).filter(|&count| count > index && !read.is_in_type());
            let phrase = count.and_then(|count| {
                definitions::forwarding(method.callee.function, count, |own| {
                    format!("{}.{name}({})", own[index], others(own))
                })
            });
            let phrase = phrase.ok_or_else(|| {
                refusal(Code::StillUsed, read, "is used as a value; wrap it in an arrow function first")
            })?;
            if (self.has_lookalikes || !is_only_called(mover.types, read))
                && !cx.ask(
                    read.place(),
                    "it would be wrapped in an arrow, which is another function and needs an instance",
                )
                && !cx.has_undecided_sites()
            {
                return Err(refusal(Code::StillUsed, read, "needs the function"));
            }
            self.patches.at(read).replace(read, phrase);
            return Ok(());
        };
        let arguments = call.arguments();
        let is_generic = self.class.is_some_and(|class| class.type_parameters().next().is_some())
            && !call.type_arguments().is_empty();
        let object = arguments.get(index).copied().filter(|_| {
            !is_generic
                && arguments[..=index].iter().all(|argument| argument.kind().as_spread_element().is_none())
        });
        let object = object.ok_or_else(|| {
            refusal(
                Code::NotApplicable,
                call,
                "does not plainly pass the receiver; write the arguments out first",
            )
        })?;
        let own = mover.effects.of(object);
        if let Some(earlier) = arguments[..index].iter().find(|&&earlier| {
            mover.effects.hazard(&mover.effects.of(earlier), &own, jumps::is_protected(call)).is_some()
        }) {
            refusal(
                Code::EvaluationOrder,
                object,
                format!("would run before {}; give that a variable first", earlier.excerpt()),
            )
            .unless_accepted()?;
        }
        let phrase = self.patches.at(object).phrase(object);
        let (callee, first) = match self.is_instance(object, mover.types.of_node(object))
            || cx.ask(object.place(), super::unproved(&self.step.class_name))
        {
            true => (phrase.at_least(Level::Call).then(format!(".{name}")), Vec::new()),
            false => (format!("{}.prototype.{name}.call", self.class_at(read)?).into(), vec![phrase.item()]),
        };
        definitions::recall(self.patches.at(call), call, callee, first, Some(index));
        Ok(())
    }
}
