//! From a file's bytes to its text: the byte order mark, and the encoding that a Python file declares.
//!
//! Invariant: a text is given out only if encoding it again yields the same bytes.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, X_USER_DEFINED};

use crate::text::{FilePath, Interpreter, Source, Storage, interpreter};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// The error completes the sentence "the file cannot be read: ...".
pub(super) fn decode(path: &FilePath, bytes: &[u8]) -> Result<Source, String> {
    let body = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let byte_order_mark = body.len() < bytes.len();
    if Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8) {
        return Err("it is saved as UTF-16; save it as UTF-8".to_owned());
    }
    if memchr::memchr(0, body).is_some() {
        return Err("it holds binary data".to_owned());
    }
    let name = declared_codec(path, body).unwrap_or("UTF-8");
    let encoding = encoding_named(name)
        .ok_or_else(|| format!("it declares the encoding `{name}`, which resect lacks; save it as UTF-8"))?;
    if byte_order_mark && encoding != UTF_8 {
        return Err(format!("it declares the encoding `{name}` after a UTF-8 byte order mark; remove one"));
    }
    let text = encoding.decode_without_bom_handling_and_without_replacement(body).ok_or_else(|| {
        format!("it is not valid {name}; save it as UTF-8, or declare the encoding that it has")
    })?;
    if encoding != UTF_8 && *encoding.encode(&text).0 != *body {
        return Err(format!("writing it back as `{name}` would change its bytes; save it as UTF-8"));
    }
    Ok(Source::stored_as(
        path.clone(),
        text.into_owned(),
        Storage { encoding, byte_order_mark, embedded_as: None },
    ))
}

/// As text, if it is any.
pub(crate) fn decode_any(path: &FilePath, bytes: &[u8]) -> Source {
    decode(path, bytes).unwrap_or_else(|_| decode_opaque(path, bytes))
}

/// Any bytes, as one character each.
pub(super) fn decode_opaque(path: &FilePath, bytes: &[u8]) -> Source {
    let text = X_USER_DEFINED.decode_without_bom_handling(bytes).0.into_owned();
    Source::stored_as(path.clone(), text, Storage { encoding: X_USER_DEFINED, ..Storage::default() })
}

/// The bytes in a form in which an ASCII byte is an ASCII character, as it need not be in Shift JIS or UTF-16.
pub(super) fn searchable<'a>(path: &FilePath, bytes: &'a [u8]) -> Cow<'a, [u8]> {
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    match marked.or_else(|| encoding_named(declared_codec(path, bytes)?)) {
        Some(encoding) if encoding != UTF_8 => Cow::Owned(encoding.decode(bytes).0.into_owned().into_bytes()),
        _ => Cow::Borrowed(bytes),
    }
}

/// A character that is new in `after`, and that Python's codec of the name that the file declares lacks.
/// The encodings that stand in for ASCII and for ISO 8859 here hold more than Python's do.
pub(crate) fn character_outside_codec(before: &str, after: &Source) -> Option<char> {
    let codec = declared_codec(&after.path, after.text().as_bytes())?.to_ascii_lowercase();
    let encoding = encoding_named(&codec)?;
    let is_extended = encoding.name().strip_prefix("windows-").is_some_and(|number| !codec.contains(number));
    let lacks = |character: &char| {
        let text = character.to_string();
        let (bytes, _, is_lossy) = encoding.encode(&text);
        is_lossy || codec.contains("ascii") || is_extended && matches!(*bytes, [0x80..=0x9F])
    };
    after.text().chars().filter(|it| !it.is_ascii()).filter(lacks).find(|&it| !before.contains(it))
}

/// PEP 263: a comment on the first line, or on the second if the first holds no code.
fn declared_codec<'a>(path: &FilePath, bytes: &'a [u8]) -> Option<&'a str> {
    if !path.is_python() && interpreter(path, bytes) != Some(Interpreter::Python) {
        return None;
    }
    let mut rest = bytes;
    for _ in 0..2 {
        let (line, end) = rest.split_at(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
        rest = end.strip_prefix(b"\r\n").or(end.get(1..)).unwrap_or_default();
        if line.trim_ascii_start().first().is_some_and(|&first| first != b'#') {
            return None;
        }
        if let Some(codec) = memchr::memmem::find_iter(line, "coding").find_map(|at| codec_at(&line[at..])) {
            return Some(codec);
        }
    }
    None
}

fn codec_at(text: &[u8]) -> Option<&str> {
    let value = text.strip_prefix(b"coding:").or(text.strip_prefix(b"coding="))?.trim_ascii_start();
    let name = value.split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte)).next()?;
    str::from_utf8(name).ok().filter(|name| !name.is_empty())
}

/// Python's name of a codec, where it differs from the web's.
fn encoding_named(codec: &str) -> Option<&'static Encoding> {
    let codec = codec.to_ascii_lowercase().replace('_', "-");
    // Python allows a suffix on these, as in Emacs's `utf-8-unix`.
    let is =
        |name: &str| codec.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    let label = match codec.replace('-', "").as_str() {
        _ if is("utf-8") => "utf-8",
        _ if is("latin-1") || is("iso-8859-1") || is("iso-latin-1") => "latin1",
        "u8" | "utf" | "ascii" | "usascii" => "utf-8",
        "latin" | "8859" => "latin1",
        "latin7" => "iso-8859-13",
        "latin8" => "iso-8859-14",
        "latin9" => "iso-8859-15",
        "latin10" => "iso-8859-16",
        "cp874" => "windows-874",
        "cp932" | "shiftjis" => "shift_jis",
        "cp936" | "euccn" => "gbk",
        "cp949" | "uhc" | "euckr" => "euc-kr",
        "cp950" | "big5hkscs" => "big5",
        "eucjp" | "ujis" => "euc-jp",
        "macroman" => "macintosh",
        "maccyrillic" => "x-mac-cyrillic",
        _ => &codec,
    };
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn python(bytes: &[u8]) -> Result<Source, String> {
        decode(&FilePath::new("a.py"), bytes)
    }

    #[test]
    fn the_byte_order_mark_is_kept_out_of_the_text() {
        let source = python(b"\xEF\xBB\xBF# coding: utf-8\r\nx = 1\r\n").unwrap();
        assert_eq!(source.text(), "# coding: utf-8\r\nx = 1\r\n");
        assert!(source.storage.byte_order_mark);
    }

    #[test]
    fn the_declared_encoding_is_honoured() {
        let cases: [(&[u8], char); 7] = [
            (b"# -*- coding: latin-1 -*-\n# \xE9", 'é'),
            (b"#!/bin/python\r\n# vim: set fileencoding=ISO8859_15 :\r\n# \xA4", '€'),
            (b"\n\t# coding=cp1251\n# \xE6", 'ж'),
            (b"# coding: koi8_r\r# \xD6", 'ж'),
            (b"# coding: cp932\n# \x83\x5C", 'ソ'),
            (b"# coding: euc_kr\n# \xB0\xA1", '가'),
            (b"# coding: utf-8-unix\n# \xC3\xA9", 'é'),
        ];
        for (bytes, last) in cases {
            let source = python(bytes).unwrap();
            assert!(source.text().ends_with(last), "{}", source.text());
            assert_eq!(*source.storage.encoding.encode(source.text()).0, *bytes);
        }
    }

    #[test]
    fn a_refusal_names_the_cause() {
        let cases: [(&[u8], &str); 8] = [
            (b"x = '\xE9'", "not valid UTF-8"),
            (b"x = 1\n# coding: latin-1\n# \xE9", "not valid UTF-8"),
            (b"#\n#\n# coding: latin-1\n# \xE9", "not valid UTF-8"),
            (b"# coding: klingon\n", "`klingon`"),
            (b"\xEF\xBB\xBF# coding: latin-1\n", "byte order mark"),
            (b"\xFF\xFEx\0", "UTF-16"),
            (b"x\0y", "binary"),
            (b"# coding: cp932\n# \x87\x90", "would change its bytes"),
        ];
        for (bytes, cause) in cases {
            let message = python(bytes).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn opaque_text_gives_every_byte_back() {
        let bytes: Vec<u8> = [0xFF, 0xFE].into_iter().chain(0..=255).collect();
        let source = decode_opaque(&FilePath::new("logo.png"), &bytes);
        assert_eq!(*source.storage.encoding.encode(source.text()).0, *bytes);
    }
}
