//! Inlines in rounds. A round takes the calls that do not get in each other's way, innermost first; the one that
//! takes the last call also removes the function.
//!
//! A call becomes an expression, or else statements. Where neither keeps both behaviour and types, it becomes a
//! call of a function literal.

mod arguments;
mod body;
mod callee;
mod expansion;
mod literal;

pub(in crate::atoms) use callee::Callee;
use callee::Site;
use expansion::Expansion;

use crate::analysis::Rebinding;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::InlineFunction;
use crate::report::{Code, Refusal, Remedy};
use crate::rewrite::typescript::directives;
use crate::rewrite::typescript::{Mover, Names, Patch, Room, Users, extent, refusal, room, unfold};
use crate::text::TextRange;
use crate::typescript::Module;
use crate::typescript::effects::LeadUp;
use crate::typescript::syntax::{Node, Spanned, layout, names};

/// What one round has done so far.
struct Round<'a, 't, 'p> {
    mover: &'a Mover<'t, 'p>,
    callee: &'a Callee<'p>,
    files: Vec<File<'p>>,
    is_last: bool,
    warnings: Vec<String>,
}

struct File<'p> {
    patch: Patch<'p>,
    /// Text that has been edited.
    claims: Vec<TextRange>,
    /// Code that may have been the last use of an import.
    gone: Vec<TextRange>,
    /// The new variables of each block.
    names: Vec<(Node<'p>, Names<'p>)>,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &InlineFunction) -> Result<(), Refusal> {
    let (module, name) = (cx.module(&step.target_file)?, step.function_name.as_str());
    let callee = Callee::of(cx, cx.subject(module, name, step.line, step.column)?)?;
    let at = cx.pointed_at(module, step.line, step.column)?;
    let mut users = if step.only_this_call {
        one_call(module, name, at.ok_or_else(super::missing_line)?)?
    } else {
        callee.users(cx)?
    };
    // What is not a call goes on using the function.
    users.reads.retain(|read| !step.keep_definition || read.called().is_some() || read.is_target());
    let mut sites = users.reads.iter().map(|&read| Site::at(&callee, read)).collect::<Result<Vec<_>, _>>()?;
    if let Some(site) =
        sites.iter().find(|site| callee.function.node.holds(site.call)).filter(|_| !step.only_this_call)
    {
        let message =
            format!("`{name}` calls itself, so its body cannot replace every call; inline one call instead");
        return Err(Refusal::new(Code::NotApplicable, message).at(site.call.place()));
    } else if cx.has_undecided_sites() {
        return Ok(());
    } else if sites.is_empty() {
        let message = format!("nothing calls `{name}`; {}", Remedy::REMOVE_INSTEAD);
        return Err(Refusal::new(Code::NotApplicable, message).at(callee.name.place()));
    }
    // Each round finds the function from where the step points, so a call there goes last.
    let is_anchor = |it: &Site<'_>| {
        it.call.module == module && at.is_some_and(|at| it.read.range().intersect(at).is_some())
    };
    sites.sort_by_key(|site| (is_anchor(site), site.call.module.path(), site.call.end()));

    let mover = Mover::new(&cx.types);
    let mut round =
        Round { mover: &mover, callee: &callee, files: Vec::new(), is_last: true, warnings: Vec::new() };
    for site in &sites {
        directives::require_same_side(callee.function.node, site.call)?;
        require_intact(site.call.module, site.call.range())?;
        room::require_unsuppressed(site.call)?;
        if round.is_last || !is_anchor(site) {
            round.take(site)?;
        }
    }
    let Round { mut files, is_last, warnings, .. } = round;
    let (home, is_removed) = (callee.name.module, is_last && !step.only_this_call && !step.keep_definition);
    if is_removed {
        let (range, file) =
            (layout::with_comments(home, extent(callee.definition)), file_of(&mut files, home));
        mover.remove(&mut file.patch, &[(callee.definition, range)]);
        file.gone.push(range);
    }
    let mut importer = mover.importer.into_inner();
    if step.keep_definition {
        for file in &mut files {
            file.gone.extend(
                sites
                    .iter()
                    .filter(|site| is_last && site.read.module == file.patch.module)
                    .map(|site| site.read.range()),
            );
        }
    } else if is_removed {
        users.forget(&mut importer, &mut cx.draft, cx.program);
    }
    for file in files {
        file.patch.write(&mut cx.draft.change);
        importer.drop_unused(file.patch.module, &file.gone);
    }
    importer.finish(&mut cx.draft.change);
    let own = callee.locals().into_iter().map(|local| local.place().range.start());
    cx.draft.rebindings.extend(own.map(|at| Rebinding::Carried { file: home.path().clone(), at }));
    cx.draft.warnings.extend(warnings);
    cx.draft.runs_again = !is_last;
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let node = Node::around(cursor.module, cursor.range);
    let read = if node.parent().access().is_some_and(|access| access.key == node && access.object.is_this()) {
        node.parent()
    } else {
        node
    };
    let is_function = |it: Node<'_>| it.is_function() || it.initializer().is_some_and(|it| it.is_function());
    let is_own = node.symbol().is_some_and(|symbol| symbol.definition().is_some_and(is_function));
    let is_imported = node.symbol().and_then(|symbol| symbol.import()).is_some_and(|it| {
        cursor.module.scopes.links.requests[it.request].specifier.starts_with(['.', '@', '#', '~'])
    });
    let is_method = node
        .parent()
        .kind()
        .as_method_definition()
        .is_some_and(|method| method.key.range() == node.range() && method.kind.is_method());
    let is_call = read.called().is_some_and(|call| call.kind().as_call_expression().is_some());
    let is_offered = is_own || is_method || is_call && (is_imported || read != node);
    if is_offered { super::offers_at(cursor, node.range(), is_call) } else { Vec::new() }
}

fn one_call<'p>(module: &'p Module, name: &str, at: TextRange) -> Result<Users<'p>, Refusal> {
    let mentions = names::name_ranges(module.source.text(), name.rsplit('.').next().unwrap_or(name))
        .filter(|it| it.intersect(at).is_some());
    let mut reads =
        mentions.map(|it| Node::around(module, it)).map(|it| if it.is_name() { it } else { it.parent() });
    let read = reads.find(|read| read.called().is_some()).ok_or_else(|| {
        Refusal::new(Code::InvalidSelection, format!("there is no call of `{name}` here; point at one"))
            .at(module.place(at))
    })?;
    Ok(Users::only(read))
}

fn file_of<'f, 'p>(files: &'f mut Vec<File<'p>>, module: &'p Module) -> &'f mut File<'p> {
    let index = files.iter().position(|file| file.patch.module == module).unwrap_or(files.len());
    if index == files.len() {
        files.push(File {
            patch: Patch::new(module),
            claims: Vec::new(),
            gone: Vec::new(),
            names: Vec::new(),
        });
    }
    &mut files[index]
}

impl<'p> Round<'_, '_, 'p> {
    fn take(&mut self, site: &Site<'p>) -> Result<(), Refusal> {
        let (mover, callee, call) = (self.mover, self.callee, site.call);
        let file = file_of(&mut self.files, call.module);
        let room = Room::around(call);
        let reach = room.map_or(call.range(), |it| it.anchor.range());
        let overlaps = |range: TextRange| {
            file.claims.iter().any(|it| it.intersect(range).is_some_and(|it| !it.is_empty()))
        };
        if overlaps(call.range()) {
            self.is_last = false;
            return Ok(());
        }
        let is_crowded = overlaps(reach);
        let anchor = room.map_or(call, |it| it.anchor);
        let block = anchor.ancestors().find(|it| it.kind().as_switch_case().is_none()).unwrap_or(anchor);
        let known = file.names.iter().position(|name| name.0 == block).map(|it| file.names.swap_remove(it).1);
        let mut names = known.unwrap_or_else(|| mover.names_beside(anchor));
        anchor.descendants().filter(|it| it.symbol().is_some()).for_each(|inner| names.reserve(inner.text()));

        let mut failure = None;
        for is_tidy in [true, false] {
            let expansion = mover.attempt(&mut file.patch, |patch| {
                let expansion = Expansion::new(mover, callee, site, names.clone(), is_tidy).write(patch)?;
                if expansion.1 && is_crowded {
                    Err(refusal(Code::Cancelled, call, "waits for the next round"))
                } else {
                    Ok(expansion)
                }
            });
            match expansion {
                Ok((names, takes_room)) => {
                    if takes_room {
                        mover.ask_about_eval(block, None);
                    }
                    file.claims.push(if takes_room { reach } else { call.range() });
                    file.gone.extend(site.dropped(callee));
                    file.names.push((block, names));
                    return Ok(());
                }
                Err(refusal) if refusal.code == Code::Cancelled => {
                    file.names.push((block, names));
                    self.is_last = false;
                    return Ok(());
                }
                Err(refusal) => failure = Some(refusal),
            }
        }
        file.names.push((block, names));
        let is_guarded = failure.as_ref().is_some_and(|it| it.code == Code::EvaluationOrder)
            && !LeadUp::within(mover.types, anchor, call).guards.is_empty();
        let is_statement = room.is_some_and(|it| it.anchor.kind().as_expression_statement().is_some());
        if is_guarded
            && is_statement
            && (is_crowded || room.is_some_and(|room| unfold::once(mover, &mut file.patch, room, call)))
        {
            file.claims.extend((!is_crowded).then_some(reach));
            self.is_last = false;
            return Ok(());
        }
        literal::write(mover, &mut file.patch, callee, site)?;
        file.claims.push(call.range());
        file.gone.extend(site.dropped(callee).take(1));
        self.warnings
            .extend(failure.map(|it| {
                format!("the call at {} becomes a call of a function literal: {it}", call.place())
            }));
        Ok(())
    }
}
