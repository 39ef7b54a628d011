//! Moves the declarations of a top-level name, imports what they need, and lets their users follow.
//!
//! Where a user cannot follow, as with a dynamic import or a mock, the old file exports the name again.

mod arrival;
mod directives;
mod frameworks;
mod helpers;
mod moved_code;
mod users;

use self::moved_code::MovedCode;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::{Helpers, MoveSymbol};
use crate::report::{Code, Refusal};
use crate::text::{AppliedChange, TextLen, TextRange};
use crate::typescript::imports::{Importer, cycles};
use crate::typescript::libraries::Observer;
use crate::typescript::modules::paths;
use crate::typescript::references::Subject;
use crate::typescript::scopes::{Form, Role, TOP};
use crate::typescript::{Module, Program, Symbol};

/// One attempt at a move.
struct Move<'m, 'p> {
    step: &'m MoveSymbol,
    moved: &'m MovedCode<'p>,
    source: &'p Module,
    target: &'p Module,
    importer: Importer<'p>,
}

/// How the old file loads a module that acts as it loads, and that only the moved code uses.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loading {
    /// By an import without names.
    Kept,
    ThroughTarget,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &MoveSymbol) -> Result<(), Refusal> {
    move_code(cx, step, false)
}

/// With `is_whole`, the statements that declare nothing go too.
pub(in crate::atoms) fn move_code(
    cx: &mut Context<'_>,
    step: &MoveSymbol,
    is_whole: bool,
) -> Result<(), Refusal> {
    let (program, source) = (cx.program, cx.module(&step.source_file)?);
    let symbols = step
        .names()
        .into_iter()
        .map(|name| named_symbol(cx, source, name, step))
        .collect::<Result<Vec<_>, _>>()?;
    let symbol = symbols[0];
    let path = program.snapshot.project_path(&step.target_file)?;
    let target = match program.snapshot.is_file(&path) {
        true => cx.module(&step.target_file)?,
        false if path.is_typescript() && !program.snapshot.is_folder(&path) => {
            program.blank(cx.draft.change.create_file(path))
        }
        false => {
            return Err(Refusal::new(
                Code::NotApplicable,
                format!("{path} cannot be a TypeScript or JavaScript file; give another path"),
            ));
        }
    };
    if target == source {
        return Err(Refusal::new(
            Code::NotApplicable,
            format!("`{}` is in {} already", symbol.name(), source.path()),
        ));
    }
    for module in [source, target] {
        require_intact(module, TextRange::up_to(module.source.text().text_len()))?;
    }
    let (start, mut moved) = (cx.draft.change.clone(), MovedCode::of_all(program, &symbols, is_whole)?);
    let mut reason = frameworks::seal(program, source).filter(|_| moved.take_private_needs(program));
    let is_sealed = reason.is_some();
    if frameworks::moves_shared_need_first(cx, &moved, step) {
        return Ok(());
    }
    if let Some(wider) = helpers::taken_along(cx, &moved, target, step.helpers).filter(|_| !is_sealed) {
        (moved, reason) = (wider, Some("only the moved code uses it"));
    }
    let mut has_bare_import = carry(cx, step, &moved, target, Loading::Kept)?;
    // A cycle may be avoided if what only the symbol uses goes along.
    let mut wider = moved.clone();
    if !is_sealed
        && step.helpers != Some(Helpers::Leave)
        && wider.take_private_needs(program)
        && !passes(cx, cycles::require_no_early_read)?
        && !cx.tolerates_cycle()
    {
        (moved, cx.draft.change) = (wider, start.clone());
        has_bare_import = carry(cx, step, &moved, target, Loading::Kept)?;
        reason = Some("the files would otherwise need each other as they load");
    }
    if has_bare_import {
        let safe = std::mem::replace(&mut cx.draft.change, start);
        carry(cx, step, &moved, target, Loading::ThroughTarget)?;
        if !passes(cx, cycles::require_same_effects)? || !passes(cx, cycles::require_no_early_read)? {
            cx.draft.change = safe;
        }
    }
    if let Some(observer) =
        moved.symbols.iter().find_map(|symbol| Observer::of_decorators(program, symbol.definition()?))
    {
        cx.ask(observer.place(), observer.reason("the file that it is in"));
    }
    symbols.iter().try_for_each(|&symbol| frameworks::ask_about_target(cx, symbol, target))?;
    if let Some(reason) = reason {
        let names: Vec<_> =
            moved.symbols[symbols.len()..].iter().map(|it| format!("`{}`", it.name())).collect();
        cx.warn(format!("{} moved along, since {reason}", names.join(", ")));
    }
    Ok(())
}

/// Whether the program passes `check` once the draft is applied.
fn passes(
    cx: &Context<'_>,
    check: fn(&Program, &Program, &AppliedChange) -> Result<(), Refusal>,
) -> Result<bool, Refusal> {
    let change = cx.draft.change.clone().apply().map_err(Refusal::from)?;
    let after = cx.program.after(&change, cx.program.snapshot.after(&change));
    Ok(check(cx.program, &after, &change).is_ok())
}

/// On the name of a top-level definition: a new file beside this one, named after it.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let module = cursor.module;
    let name = module
        .scopes
        .occurrence_at(cursor.range.start())
        .filter(|it| it.role == Role::Declaration && it.range.contains_range(cursor.range));
    let symbol = name
        .and_then(|it| it.symbol)
        .map(|it| module.symbol(it))
        .filter(|it| it.is_top_level() && it.import().is_none());
    let (stem, ending) = paths::split_ending(module.path().file_name());
    let symbol = symbol.filter(|symbol| !symbol.name().eq_ignore_ascii_case(stem));
    symbol
        .map(|symbol| super::offer(module.path(), symbol.name(), &format!("{}{ending}", symbol.name())))
        .into_iter()
        .collect()
}

/// A type and a value of one name move together, since their users import them with one word.
fn named_symbol<'p>(
    cx: &Context<'p>,
    source: &'p Module,
    name: &str,
    step: &MoveSymbol,
) -> Result<Symbol<'p>, Refusal> {
    let symbol = match source.scopes.binding(TOP, name) {
        Some(id) => source.symbol(id),
        None => match cx.subject(source, name, step.line, step.column)? {
            Subject::Variable(symbol, _) if symbol.is_top_level() && symbol.module == source => symbol,
            other => {
                let message = format!(
                    "`{}` is not a top-level definition of {}; only those can move",
                    other.qualified_name(),
                    source.path()
                );
                return Err(Refusal::new(Code::NotApplicable, message).at(other.place()));
            }
        },
    };
    if symbol.import().is_some() || symbol.flags().is_import() {
        let message =
            format!("{} only imports `{}`; name the file that defines it", source.path(), symbol.name());
        return Err(Refusal::new(Code::NotApplicable, message).at(symbol.place()));
    }
    Ok(symbol)
}

/// Answers whether the old file keeps an import that its import of the target may make needless.
fn carry<'p>(
    cx: &mut Context<'p>,
    step: &MoveSymbol,
    moved: &MovedCode<'p>,
    target: &'p Module,
    loading: Loading,
) -> Result<bool, Refusal> {
    let source = moved.symbols[0].module;
    let mut importer = Importer::new(cx.program);
    importer.write_like(source);
    let mut moving = Move { step, moved, source, target, importer };
    moved.check(cx, target)?;
    directives::check(cx, moved, target)?;
    arrival::require_room(cx.program, &moving)?;
    let mut wanted = Vec::new();
    for (index, &symbol) in moved.symbols.iter().enumerate() {
        let is_named = index < step.names().len();
        if (is_named || helpers::is_exported(symbol))
            && users::follow(cx, &mut moving, symbol, is_named && step.keep_old_name)?
            || is_named && step.export
        {
            wanted.push(symbol);
        }
    }
    arrival::write(cx, &mut moving, wanted)?;
    moving.importer.drop_unused(source, &moved.ranges());
    for range in moved.removals() {
        moving.importer.remove_statement(source, range);
    }
    moved.cut_declarators(&mut cx.draft.change);
    let loads_target = moved
        .symbols
        .iter()
        .flat_map(|symbol| symbol.occurrences())
        .any(|it| it.role == Role::Read && it.form != Form::ExportShorthand && !moved.holds(it.range));
    let has_bare_import = loads_target && moving.importer.keeps_loading(source);
    if loading == Loading::ThroughTarget {
        moving.importer.load_indirectly(source);
    }
    moving.importer.finish(&mut cx.draft.change);
    Ok(has_bare_import)
}
