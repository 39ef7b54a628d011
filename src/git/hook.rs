//! Installs the pre-commit hook that audits what is staged.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::Checkout;
use crate::report::{Code, Refusal};
use crate::text::FilePath;

const HEADER: &str = "#!/bin/sh\n# Installed by `resect install-hook`. `git commit --no-verify` skips it.\n";

pub(crate) struct Installed {
    pub(crate) hook: PathBuf,
    /// Where someone else's hook has gone.
    pub(crate) replaced: Option<PathBuf>,
}

impl Checkout {
    pub(crate) fn install_hook(&self, replaces_others: bool) -> Result<Installed, Refusal> {
        let folder = self.hooks_folder()?;
        let hook = folder.join("pre-commit");
        let failed =
            |error| Refusal::new(Code::WriteFailed, format!("cannot write {}: {error}", hook.display()));
        let script = self.script().map_err(failed)?;
        let is_ours = |text: String| lasting_lines(&text).eq(lasting_lines(&script));
        let is_foreign = hook.symlink_metadata().is_ok() && !fs::read_to_string(&hook).is_ok_and(is_ours);
        if is_foreign && !replaces_others {
            let message = format!(
                "{} is another hook; call `resect audit --staged` from it, or pass `--force` to set it aside",
                hook.display()
            );
            return Err(Refusal::new(Code::FileExists, message));
        }
        let mut aside = (1..).map(|it| folder.join(format!("pre-commit.replaced-{it}")));
        let replaced = aside.find(|it| it.symlink_metadata().is_err()).filter(|_| is_foreign);
        write(&folder, &hook, &script, replaced.as_deref()).map_err(failed)?;
        Ok(Installed { hook, replaced })
    }

    /// A git client may give its hooks a bare `PATH`, so the script holds that of the installation.
    fn script(&self) -> io::Result<String> {
        let quoted = |text: &str| shlex::try_quote(text).map(String::from).map_err(io::Error::other);
        let spelled =
            |path: &Path| quoted(&FilePath::from_native(path).ok_or(io::ErrorKind::InvalidFilename)?);
        let (program, project) =
            (spelled(&env::current_exe()?)?, spelled(&Path::new(".").join(self.prefix()))?);
        let search_path = quoted(&env::var("PATH").ok().filter(|_| cfg!(unix)).unwrap_or_default())?;
        Ok(format!(
            "{HEADER}program={program}\nPATH=\"$PATH\":{search_path}\n[ -x \"$program\" ] || program=resect\n\
             [ -d {project} ] || exit 0\nexec \"$program\" audit --staged --path {project}\n"
        ))
    }
}

/// Those that do not depend on where resect is installed.
fn lasting_lines(script: &str) -> impl Iterator<Item = &str> {
    script.lines().filter(|it| !it.starts_with("program=") && !it.starts_with("PATH="))
}

fn write(folder: &Path, hook: &Path, script: &str, aside: Option<&Path>) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(script.as_bytes())?;
    aside.map_or(Ok(()), |it| fs::rename(hook, it))?;
    Ok(file.persist(hook).map(drop)?)
}
