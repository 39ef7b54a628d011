//! The models of frameworks, on small applications that run on the real packages.

mod clients;
mod nest;
mod python;
mod routes;
mod runners;

use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::{Project, files_below, repository, run, tool};

/// A copy of a folder of `fixtures/python-applications` or `fixtures/typescript-applications`.
struct Application(Project);

impl Application {
    fn new(name: &str) -> Self {
        Self::with_packages(name, "applications")
    }

    fn with_packages(name: &str, tools: &str) -> Self {
        let project = Project::new(files_below(&repository("fixtures/typescript-applications").join(name)));
        symlink(tool(&format!("{tools}/node_modules")), project.root().join("node_modules")).unwrap();
        Self(project)
    }

    /// Writes the result of a short command, and answers with its report.
    #[track_caller]
    fn does(&self, command: &str) -> Value {
        self.0.call(&format!("{command} --write --json")).ended(0, "").json()
    }

    /// Asserts that a question or a refusal with this text stops the command.
    #[track_caller]
    fn stops(&self, command: &str, text: &str) {
        self.0.call(&format!("{command} --json")).ended(1, text);
    }

    #[track_caller]
    fn has(&self, path: &str, text: &str) {
        assert!(self.0.read(path).contains(text), "{path} lacks {text}:\n{}", self.0.read(path));
    }

    /// What a program prints, which has to end well. One with a slash is below `.tools`.
    #[track_caller]
    fn runs(&self, line: &str) -> String {
        let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let program = if program.contains('/') { tool(program) } else { program.into() };
        let mut command = self.0.command(program.to_str().unwrap());
        // These would have Next.js and Prisma call their makers. To generate a client takes no engine.
        command.envs([
            ("NEXT_TELEMETRY_DISABLED", "1"),
            ("CHECKPOINT_DISABLE", "1"),
            ("PRISMA_SCHEMA_ENGINE_BINARY", "/bin/true"),
        ]);
        run(command.args(arguments.split_whitespace()), "").ended(0, "").stdout.clone()
    }

    /// The verdict on a diff that makes these edits, under a test command that passes.
    fn verdict_on(&self, edits: &[(&str, &str, &str)]) -> String {
        let diff = |&(path, old, new): &(&str, &str, &str)| {
            let (before, names) = (self.0.read(path), [format!("a/{path}"), format!("b/{path}")]);
            let after = before.replace(old, new);
            similar::TextDiff::from_lines(&before, &after)
                .unified_diff()
                .header(&names[0], &names[1])
                .to_string()
        };
        let diff: String = edits.iter().map(diff).collect();
        let report = run(&mut self.0.resect(&["verify-diff", "-", "--json"]), diff).json();
        assert_ne!(report["verdict"], "SAFE");
        report.to_string()
    }
}

const TSC: &str = "node/node_modules/.bin/tsc";
