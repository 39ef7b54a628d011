//! Who a file is there for, if no file of the project imports it.

use oxc_ast::ast::Statement;

use super::paths;
use crate::text::FilePath;
use crate::typescript::scopes::{Request, TOP};
use crate::typescript::{Module, Program, libraries};

/// By the names that test runners look for, and those of stories.
pub(crate) fn is_test_file(path: &FilePath) -> bool {
    let is_mark = |part: &str| matches!(part, "test" | "spec" | "stories" | "bench" | "cy" | "e2e");
    let is_of_tests = |folder: &str| matches!(folder, "test" | "tests" | "spec" | "__tests__" | "e2e");
    path.file_name().split(['.', '-', '_']).skip(1).any(is_mark) || path.rsplit('/').skip(1).any(is_of_tests)
}

impl Program {
    /// Whether its package offers the file.
    pub(crate) fn is_entry_point(&self, file: &FilePath) -> bool {
        self.package_of(file).is_some_and(|(package, _)| self.entry_points(&package).contains(file))
    }

    /// Whether something outside the project finds the file by its place, knows the names of its exports and calls them.
    ///
    /// That is so for a component or a file with a default export that only tests import, and for one that nothing imports
    /// and that is written for a library, or is CommonJS and no script.
    pub(crate) fn exports_for_a_tool(&self, module: &Module) -> bool {
        let (path, links) = (module.path(), &module.scopes.links);
        let has_default =
            path.embeds_code() || links.exports_named("default").iter().any(|export| export.scope == TOP);
        let is_of_library = |request: &Request| {
            let specifier = &*request.specifier;
            !paths::is_relative(specifier)
                && !libraries::is_known(self, specifier)
                && self.is_dependency(path, specifier)
        };
        let is_script = || {
            module.ast().body.iter().any(|statement| {
                matches!(statement, Statement::ExpressionStatement(run) if run.expression.is_call_expression())
            })
        };
        let is_imported = || {
            let files = [vec![path.clone()], self.twins_of(path)].concat();
            let importers = self.requesting_files(&files, |_, _| true);
            importers.iter().any(|importer| importer != path && !(has_default && is_test_file(importer)))
        };
        path.is_in_project()
            && !is_test_file(path)
            && !module.is_declaration_file()
            && (has_default
                || !links.exports.is_empty()
                    && (links.is_commonjs && !is_script() || links.requests.iter().any(is_of_library)))
            && !self.is_entry_point(path)
            && !is_imported()
    }
}
