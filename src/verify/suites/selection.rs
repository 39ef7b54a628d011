//! Whether a runner's arguments may leave tests out. Only what is known to be harmless passes.

use crate::text::FilePath;

const HARMLESS: &str = "-q -qq -v -vv -vvv -x -s -l -b -f -i -ra -rA -rf --quiet --verbose --exitfirst --failfast --buffer \
    --no-header --no-summary --showlocals --disable-warnings --strict-markers --strict-config --doctest-modules --no-cov \
    --run --silent --globals --ci --runInBand --no-cache --no-color --passWithNoTests --coverage --forceExit run discover \
    --no-watch --no-coverage --detectOpenHandles --noinput --no-input --keepdb --parallel --shuffle --reverse \
    --debug-mode --timing --force-color --cov-branch --cov-append --reuse-db --create-db --nomigrations --no-migrations auto";
/// These take a value, after `=` or as the next word.
const HARMLESS_WITH_VALUE: &str = "-n -p -W -r --tb --color --maxfail --durations --capture --dist --numprocesses --timeout \
    --assert --import-mode --junitxml --junit-xml --basetemp --cov-report --reporter --reporters --environment --env \
    --pool --maxWorkers --testTimeout --bail --settings --verbosity --cov-config --cov-fail-under --ds";

/// The first of `arguments` that narrows a run. Paths are fine if together they hold all of `files`, which are
/// relative to the working folder.
pub(super) fn narrowing(arguments: &[String], files: &[&str]) -> Option<String> {
    let is_in = |list: &str, word: &str| list.split(' ').any(|it| it == word);
    let (mut paths, mut words) = (Vec::new(), arguments.iter().peekable());
    while let Some(word) = words.next() {
        let option = word.split_once('=').map_or(word.as_str(), |it| it.0);
        match word.as_str() {
            _ if is_in(HARMLESS_WITH_VALUE, word) => drop(words.next()),
            "--cov" => drop(words.next_if(|it| !it.starts_with('-'))),
            _ if is_in(HARMLESS, option) || is_in(HARMLESS_WITH_VALUE, option) || option == "--cov" => {}
            // Such as the count after `--parallel`, or `-n2`.
            _ if word.trim_start_matches("-n").trim_start_matches("-v").parse::<u32>().is_ok() => {}
            _ if word.starts_with('-') => return Some(word.clone()),
            path => paths.push(path),
        }
    }
    let holds = |path: &str, file: &str| {
        let path = path.trim_start_matches("./").trim_end_matches('/');
        let module = file.trim_end_matches(".py").replace('/', ".");
        matches!(path, "" | ".")
            || path == file
            || format!("{module}.").starts_with(&format!("{path}."))
            || FilePath::new(file).below(path).is_some()
    };
    let are_all = !files.is_empty() && files.iter().all(|file| paths.iter().any(|path| holds(path, file)));
    paths.first().filter(|_| !are_all).map(|it| (*it).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_harmless_options_and_paths_that_hold_every_test_pass() {
        let judge =
            |line: &str| narrowing(&shlex::split(line).unwrap(), &["tests/test_a.py", "tests/b/test_b.py"]);
        for whole in [
            "",
            "-q -n 2 --tb=short",
            "./tests/",
            "tests/test_a.py tests/b",
            "--parallel 2 --noinput tests",
            "--cov shop",
        ] {
            assert_eq!(judge(whole), None, "{whole}");
        }
        for (line, culprit) in [
            ("-k fast", "-k"),
            ("-q tests/b", "tests/b"),
            ("--lf", "--lf"),
            ("tests/test_a.py::x tests/b", "tests/test_a.py::x"),
        ] {
            assert_eq!(judge(line).as_deref(), Some(culprit));
        }
    }
}
