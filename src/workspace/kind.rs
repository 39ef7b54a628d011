//! Which family a file belongs to: by its name, or for a script by its first line.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::text::{FilePath, Interpreter, Source, interpreter};

/// Settings that are known by the start of their name.
const TOOL_FILES: [&str; 14] = [
    "Procfile",
    "Dockerfile",
    "Containerfile",
    "Jenkinsfile",
    "Pipfile",
    "MANIFEST",
    "Makefile",
    "makefile",
    "GNUmakefile",
    "Justfile",
    "justfile",
    "crontab",
    "coveragerc",
    "flaskenv",
];

/// A family of files to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FileKind {
    /// Notebooks and scripts too.
    Python,
    /// TypeScript and JavaScript, in components too.
    TypeScript,
    /// Files that can import JavaScript and are not analysed: `.mdx`, and scripts for Node without an ending.
    Component,
    /// Text in a template language that can read attributes by name.
    Template,
    /// Packaging, tool and deployment settings, which can name modules and functions.
    Configuration,
    /// Prose and data, which may spell a name although no tool that we know of loads it.
    Document,
}

impl FileKind {
    pub(super) const ALL: [Self; 6] = [
        Self::Python,
        Self::TypeScript,
        Self::Component,
        Self::Template,
        Self::Configuration,
        Self::Document,
    ];

    /// By the name alone.
    pub(crate) fn of(path: &FilePath) -> Option<Self> {
        match path.extension() {
            _ if path.is_python() => Some(Self::Python),
            _ if path.is_typescript() => Some(Self::TypeScript),
            "mdx" => Some(Self::Component),
            "html" | "htm" | "jinja" | "jinja2" | "j2" | "mako" | "tmpl" => Some(Self::Template),
            "toml" | "cfg" | "ini" | "yaml" | "yml" | "conf" | "service" => Some(Self::Configuration),
            "sh" | "bash" | "zsh" | "bat" | "cmd" | "ps1" | "mk" | "dockerfile" | "Dockerfile" => {
                Some(Self::Configuration)
            }
            "tf" | "hcl" | "nix" | "bzl" | "bazel" | "properties" | "plist" | "jsonc" | "json5" => {
                Some(Self::Configuration)
            }
            "lock" => None,
            "json" if path.stem().ends_with("-lock") => None,
            "md" | "rst" | "txt" | "adoc" | "json" | "xml" => Some(Self::Document),
            _ => {
                let name = path.file_name().trim_start_matches('.').split('.').next()?;
                TOOL_FILES.contains(&name).then_some(Self::Configuration)
            }
        }
    }

    pub(crate) fn of_source(source: &Source) -> Option<Self> {
        Self::of(&source.path)
            .or_else(|| interpreter(&source.path, source.text().as_bytes()).map(Self::run_by))
    }

    /// For a file whose name tells nothing.
    pub(super) fn of_script(path: &FilePath, native: &Path) -> Option<Self> {
        let mut start = Vec::new();
        File::open(native).and_then(|it| it.take(256).read_to_end(&mut start)).ok()?;
        interpreter(path, &start).map(Self::run_by)
    }

    fn run_by(interpreter: Interpreter) -> Self {
        match interpreter {
            Interpreter::Python => Self::Python,
            Interpreter::JavaScript => Self::Component,
            Interpreter::Shell => Self::Configuration,
        }
    }
}
