//! Tells credentials from other values, and takes them out of text that others will read.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex::bytes::Regex;

const MASK: &str = "[secret]";
/// A variable with one of these anywhere in its name holds a credential.
const STEMS: [&str; 7] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIAL", "AUTH"];
/// So does one with one of these between underscores.
const WORDS: [&str; 9] = ["PASS", "PWD", "PW", "PAT", "PASSPHRASE", "DSN", "COOKIE", "SALT", "WEBHOOK"];
/// A shorter value is a switch or a placeholder.
const SHORTEST: usize = 6;
/// Runners cut long values short, so a stretch of this length is masked too.
const STRETCH: usize = 12;

/// Credentials that are known by their form. Where there is a group, that is the secret part.
static FORMS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let forms = [
        r"://[^/\s:@]*:([^/\s@{}$<>]+)@",
        r"\b(?:gh[opsur]_|github_pat_|glpat-|xox[abeprs]-|npm_|pypi-|hf_|[rs]k_live_|sk-|AIza)[A-Za-z0-9_-]*[0-9][A-Za-z0-9_-]{12,}",
        r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
        r"\beyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*",
        r"-----BEGIN [A-Z ]*PRIVATE KEY-----([^-]+)",
        r"[?&;](?:password|pwd|token|secret|sig|api_?key)=([A-Za-z0-9%._~+/-]{6,})",
    ];
    Regex::new(&format!("(?-u){}", forms.join("|"))).ok()
});

#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

/// Whether a variable holds one, by its name or by the form of its value.
pub(crate) fn is_credential(name: &str, value: &str) -> bool {
    let is_switch = ["", "0", "1", "true", "false", "yes", "no", "on", "off"]
        .iter()
        .any(|it| value.eq_ignore_ascii_case(it));
    is_named_so(name) && !is_switch || !by_form(value).is_empty()
}

impl Secrets {
    pub(crate) fn of_environment() -> Self {
        let mut secrets = Self::default();
        std::env::vars_os()
            .for_each(|(name, value)| secrets.add(&name.to_string_lossy(), &value.to_string_lossy()));
        secrets
    }

    /// Keeps what may be secret in a variable's value.
    pub(crate) fn add(&mut self, name: &str, value: &str) {
        let parts = by_form(value).into_iter().filter_map(|it| value.get(it));
        // Such as SSH_AUTH_SOCK, or GIT_AUTHOR_NAME.
        let is_plain =
            value.starts_with('/') && std::path::Path::new(value).exists() || name.contains("AUTHOR_");
        let is_commit = name.split('_').any(|it| matches!(it, "SHA" | "COMMIT" | "REVISION"));
        let whole = (is_named_so(name) && !is_plain || looks_random(value) && !is_commit).then_some(value);
        self.0.extend(parts.chain(whole).filter(|it| it.len() >= SHORTEST).map(str::to_owned));
    }

    pub(crate) fn masked(&self, text: &str) -> String {
        let stretches = self.0.iter().flat_map(|it| it.as_bytes().windows(STRETCH.min(it.len())));
        let known =
            stretches.flat_map(|it| memmem::find_iter(text.as_bytes(), it).map(|at| at..at + it.len()));
        let mut hidden = vec![false; text.len()];
        known.chain(by_form(text)).for_each(|it| hidden[it].fill(true));
        let mut masked = String::new();
        for (at, character) in text.char_indices() {
            match hidden[at] {
                true if at > 0 && hidden[at - 1] => {}
                true => masked.push_str(MASK),
                false => masked.push(character),
            }
        }
        masked
    }
}

fn is_named_so(name: &str) -> bool {
    let name = name.to_uppercase();
    STEMS.iter().any(|it| name.contains(it)) || name != "PWD" && name.split('_').any(|it| WORDS.contains(&it))
}

fn by_form(text: &str) -> Vec<Range<usize>> {
    let found = FORMS.iter().flat_map(|it| it.captures_iter(text.as_bytes()));
    found.filter_map(|it| Some(it.iter().flatten().last()?.range())).collect()
}

/// One long word in which letters and digits keep changing places.
fn looks_random(value: &str) -> bool {
    let is_one_word = value.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=_-".contains(&it))
        && !value.starts_with('/');
    let changes =
        value.as_bytes().windows(2).filter(|it| it[0].is_ascii_digit() != it[1].is_ascii_digit()).count();
    value.len() >= 20 && is_one_word && changes >= 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_credential_is_masked_by_its_name_its_form_or_its_randomness_and_also_in_part() {
        let mut secrets = Secrets::default();
        let variables = [
            ("DB_PASS", "made-up"),
            ("LINK", "x://a:hunter22@b"),
            ("X", "q7Lm2Zr9Tb4Kc8Vn1Hd6"),
            ("MODE", "testing"),
        ];
        variables.iter().for_each(|(name, value)| secrets.add(name, value));
        let text = "é made-up hunter22 q7Lm2Zr9Tb4Kc8... testing amqp://me:other@host AKIAABCDEFGHIJKLMNOP";
        assert_eq!(
            secrets.masked(text),
            "é [secret] [secret] [secret]... testing amqp://me:[secret]@host [secret]"
        );
        assert!(["PWD", "PATH", "BYPASS_CACHE"].iter().all(|it| !is_credential(it, "/home")));
        assert!(
            is_credential("DATABASE_URL", "postgres://a:b@c")
                && !is_credential("DATABASE_URL", "sqlite:///a.db")
        );
    }
}
