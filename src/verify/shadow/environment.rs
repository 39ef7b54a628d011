//! Stands in for a Python environment where no sandbox protects it. It sees all the real packages, and what a
//! command installs or removes stays in it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::copy::link;

/// A larger program is no script with the path of its interpreter.
const MOST_SCRIPT_BYTES: u64 = 64 << 10;

/// Makes it at `place`, unless it is there, and answers which of the two is to be used.
pub(super) fn stand_in(real: &Path, place: &Path) -> io::Result<PathBuf> {
    // On Windows each script is a launcher with the real path built in.
    let Ok(programs) = fs::read_dir(real.join("bin")) else { return Ok(real.to_owned()) };
    if place.join("pyvenv.cfg").exists() {
        return Ok(place.to_owned());
    }
    fs::create_dir_all(place.join("bin"))?;
    let of_conda = || format!("home = {}\n", real.join("bin").display()).into_bytes();
    fs::write(place.join("pyvenv.cfg"), fs::read(real.join("pyvenv.cfg")).unwrap_or_else(|_| of_conda()))?;
    for version in fs::read_dir(real.join("lib")).into_iter().flatten().flatten() {
        let (packages, own) = (
            version.path().join("site-packages"),
            place.join("lib").join(version.file_name()).join("site-packages"),
        );
        if let Some(path) = packages.to_str().filter(|_| packages.is_dir()) {
            fs::create_dir_all(&own)?;
            // The first line is for type checkers, which run nothing.
            fs::write(
                own.join("resect.pth"),
                format!("{path}\nimport site; site.addsitedir({})\n", serde_json::Value::from(path)),
            )?;
        }
    }
    for program in programs.flatten() {
        let (path, own) = (program.path(), place.join("bin").join(program.file_name()));
        let permissions = path
            .metadata()
            .ok()
            .filter(|it| it.is_file() && it.len() <= MOST_SCRIPT_BYTES)
            .map(|it| it.permissions());
        match permissions.and_then(|it| Some((it, repointed(&fs::read_to_string(&path).ok()?, real, place)?)))
        {
            Some((permissions, script)) => {
                fs::write(&own, script).and_then(|()| fs::set_permissions(&own, permissions))?
            }
            None => link(&path, &own)?,
        }
    }
    Ok(place.to_owned())
}

/// The script with the interpreter of the stand-in.
fn repointed(script: &str, real: &Path, place: &Path) -> Option<String> {
    let (first, rest) = script.split_once('\n')?;
    match first.starts_with("#!") && first.contains("python") {
        true => Some(format!(
            "#!/bin/sh\n'''exec' {} \"$0\" \"$@\"\n' '''\n{rest}",
            shlex::try_quote(place.join("bin/python").to_str()?).ok()?
        )),
        false => Some(script.replace(real.to_str()?, place.to_str()?)),
    }
}
