//! Takes credentials out of all that the project's programs have put into a verification.

use std::fs;

use crate::report::Verification;
use crate::secrets::Secrets;
use crate::workspace::Snapshot;

/// Those of the environment, and of the `.env` files that tests load: in the root and in the folders below it.
pub(super) fn secrets_of(snapshot: &Snapshot) -> Secrets {
    let mut secrets = Secrets::of_environment();
    let entries = |folder| fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    let near = entries(snapshot.root().to_owned()).flat_map(|it| entries(it.clone()).chain([it]));
    let files = near.filter(|it| {
        it.file_name().and_then(|it| it.to_str()).is_some_and(|it| it.starts_with(".env")) && it.is_file()
    });
    for text in files.filter_map(|it| fs::read_to_string(it).ok()) {
        for (name, value) in text.lines().filter_map(|it| it.split_once('=')) {
            secrets.add(name.trim_start_matches("export ").trim(), value.trim().trim_matches(['"', '\'']));
        }
    }
    secrets
}

pub(super) fn mask(snapshot: &Snapshot, verification: &mut Verification) {
    let Verification {
        gates,
        unproved,
        tests,
        tests_not_run,
        differences,
        not_compared,
        layers,
        culprit,
        warnings,
        tool_output,
        ..
    } = verification;
    let tests =
        tests.iter_mut().flat_map(|it| [&mut it.new_failures, &mut it.old_failures, &mut it.flaky]).flatten();
    let texts = (gates.iter_mut().map(|it| &mut it.detail))
        .chain(unproved.iter_mut().chain(warnings).chain(tests).chain(tests_not_run).chain([tool_output]))
        .chain(differences.iter_mut().flat_map(|it| [&mut it.input, &mut it.before, &mut it.after]))
        .chain(not_compared.iter_mut().map(|it| &mut it.reason))
        .chain(layers.iter_mut().map(|it| &mut it.detail))
        .chain(culprit.iter_mut().map(|it| &mut it.failure));
    let secrets = secrets_of(snapshot);
    texts.for_each(|it| *it = secrets.masked(it));
}
