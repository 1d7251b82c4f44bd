//! Tells a mutant by the words that change, with a few around them.

use mutrig_sdk::{Span, Splice};

use crate::text::{slice, spliced};

const WORDS_AROUND: usize = 3;
const MOST_WORDS: usize = 24;

pub fn describe(text: &str, context: Span, edits: &[Splice]) -> String {
    let hull = edits.iter().fold(context, |hull, Splice { span, .. }| Span {
        start: hull.start.min(span.start),
        end: hull.end.max(span.end),
    });
    let mutant = spliced(text, hull, edits).unwrap_or_default();
    let old: Vec<_> = slice(text, hull).split_whitespace().collect();
    let new: Vec<_> = mutant.split_whitespace().collect();
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let tails = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = tails.take_while(|(old, new)| old == new).count();
    let (head, tail) = (head.saturating_sub(WORDS_AROUND), tail.saturating_sub(WORDS_AROUND));
    let excerpt = |words: &[&str]| match &words[head..words.len() - tail] {
        words if words.len() <= MOST_WORDS => words.join(" "),
        words => {
            let (first, last) = (&words[..MOST_WORDS / 2], &words[words.len() - MOST_WORDS / 2..]);
            format!("{} … {}", first.join(" "), last.join(" "))
        }
    };
    match new.is_empty() {
        true => format!("`{}` is dropped", excerpt(&old)),
        false => format!("`{}` becomes `{}`", excerpt(&old), excerpt(&new)),
    }
}
