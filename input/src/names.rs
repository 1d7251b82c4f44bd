//! Names, as people spell and misspell them.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// Longer names get no suggestion, whose cost grows with the square of their length.
const MAX_MISSPELT_BYTES: usize = 200;

/// In Unicode's form NFC, so that `é` is one name whether it was saved as one character or two.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { String::from_iter(text.nfc()).into() }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = (name.len() <= MAX_MISSPELT_BYTES).then(|| name.to_lowercase())?;
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(&name, &candidate.to_lowercase()), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .min_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)))
        .map(|(_, candidate)| candidate)
}
