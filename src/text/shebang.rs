//! The language of a script whose name does not tell it.

use super::FilePath;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpreter {
    Python,
    JavaScript,
    Shell,
}

/// What the first line names, perhaps through `env` or a runner.
pub(crate) fn interpreter(path: &FilePath, content: &[u8]) -> Option<Interpreter> {
    let line =
        content.strip_prefix(b"#!").filter(|_| path.may_be_script())?.split(|&it| it == b'\n').next()?;
    let mut programs = str::from_utf8(line).ok()?.split_whitespace().filter_map(|it| it.rsplit('/').next());
    programs.find_map(|program| match program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.') {
        "python" | "pythonw" | "pypy" | "ipython" | "uv" | "pipx" => Some(Interpreter::Python),
        "node" | "nodejs" | "bun" | "deno" | "tsx" | "ts-node" | "zx" => Some(Interpreter::JavaScript),
        "sh" | "bash" | "zsh" | "dash" => Some(Interpreter::Shell),
        _ => None,
    })
}
