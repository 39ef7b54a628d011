//! `keep_old_name`: each file that passes the symbol on goes on exporting it under its old name too.

use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::typescript::modules::Meaning;
use crate::typescript::references::{References, Subject};
use crate::typescript::scopes::{Request, RequestKind, TOP};
use crate::typescript::{Module, Space, Spanned};

/// Writes the exports, and takes the uses that go through them out of `found`.
pub(super) fn keep<'p>(
    cx: &mut Context<'p>,
    subject: Subject<'p>,
    new_name: &str,
    found: &mut References<'p>,
) -> Result<(), Refusal> {
    let (program, home, name) = (cx.program, subject.module(), subject.name());
    let exporters: Vec<_> =
        found.exporters.iter().filter(|own| own.scope == TOP).map(|own| own.module).collect();
    let is_plain = !exporters.is_empty() && exporters.iter().all(|module| module.scopes.links.is_ecmascript);
    let (Subject::Variable(symbol, space), true) = (subject, is_plain) else {
        let message = "only a name that a module has in an `export` can be offered under its old name too";
        return Err(Refusal::new(Code::NotApplicable, message).at(subject.place()));
    };
    let barrels: Vec<_> = exporters.iter().copied().filter(|&module| module != home).collect();
    for &module in if barrels.is_empty() { &exporters } else { &barrels } {
        let brings = |request: &&Request| {
            matches!(request.kind, RequestKind::Import | RequestKind::Reexport)
                && program
                    .requested(module, request)
                    .is_some_and(|from| program.export(from, name, space) == Meaning::Symbol(symbol))
        };
        let (request, habits) =
            (module.scopes.links.requests.iter().find(brings).filter(|_| module != home), module.habits());
        let is_type = !(symbol.declared().space() & space).meets(Space::VALUE)
            || request.is_some_and(|request| request.is_type_only);
        let from =
            request.map(|request| format!(" from {}", habits.quoted(&request.specifier))).unwrap_or_default();
        let line = format!(
            "export {}{{ {new_name} as {name} }}{from}{}",
            if is_type { "type " } else { "" },
            habits.semicolon
        );
        let anchor = request.map_or(symbol.place().range, |request| request.range);
        let statements = &module.ast().body;
        let Some(statement) = statements
            .iter()
            .find(|own| own.range().contains_range(anchor))
            .filter(|_| request.is_some())
            .or(statements.last())
        else {
            continue;
        };
        let end = crate::typescript::syntax::layout::with_comments(module, statement.range()).end();
        cx.draft.change.insert(
            &module.source,
            end,
            format!("{}{line}", if request.is_some() { "\n" } else { "\n\n" }),
        );
    }
    let direct: Vec<&Module> =
        program.requesters(std::slice::from_ref(home.path()))?.iter().map(|user| user.module).collect();
    found.sites.retain(|site| {
        barrels.is_empty()
            || site.module == home
            || exporters.contains(&site.module)
            || direct.contains(&site.module)
    });
    Ok(())
}
