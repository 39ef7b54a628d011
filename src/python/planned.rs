//! A file as a step of a plan left it, analysed once for all later steps.

use std::sync::{Arc, OnceLock};

use super::Module;
use crate::text::{AppliedFile, Source, TextRange};

pub(super) struct Planned {
    /// The file before the step, if that only swapped words.
    former: Option<Arc<Module>>,
    swaps: Vec<(TextRange, TextRange)>,
    module: OnceLock<Arc<Module>>,
}

impl Planned {
    /// `former` is the file before the step, if it has been analysed.
    pub(super) fn new(former: Option<Arc<Module>>, file: &AppliedFile) -> Self {
        let former = former.filter(|_| file.only_swaps_words());
        let swaps = if former.is_some() { file.replaced.clone() } else { Vec::new() };
        Self { former, swaps, module: OnceLock::new() }
    }

    pub(super) fn module(&self, source: Arc<Source>) -> Arc<Module> {
        let analyse = || {
            let swapped =
                self.former.as_ref().and_then(|it| it.scopes.with_swaps(&it.source, &source, &self.swaps));
            Arc::new(match swapped {
                Some(scopes) => Module::without_tree(source, Arc::new(scopes)),
                None => Module::parse(source),
            })
        };
        self.module.get_or_init(analyse).clone()
    }
}
