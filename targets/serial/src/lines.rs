//! Cuts what the port says into lines. How the bytes were split into reads makes no difference.

use std::sync::LazyLock;

use regex::Regex;

/// No longer start of a line is taken for a prompt.
const MAX_PROMPT_BYTES: usize = 256;

/// A terminal's escape sequences, and control characters other than the tab.
static UNPRINTED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]|[\p{Cc}--\t]").expect("the pattern is valid")
});

/// A line as a terminal shows it, never blank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    text: String,
    /// Where the prompt at its start ends, or 0.
    prompt_end: usize,
}

impl Line {
    fn new(bytes: &[u8], prompt: Option<&Regex>) -> Option<Self> {
        let text = UNPRINTED.replace_all(&String::from_utf8_lossy(bytes), "").into_owned();
        let mut prompt_end = 0;
        while let Some(length) = prompt.and_then(|it| prompt_length(it, &text[prompt_end..])) {
            prompt_end += length;
        }
        (!text.trim().is_empty()).then_some(Self { text, prompt_end })
    }

    pub fn whole(&self) -> &str {
        self.text.trim()
    }

    /// What follows the prompt, if there is one.
    pub fn body(&self) -> &str {
        self.text[self.prompt_end..].trim()
    }

    pub fn has_prompt(&self) -> bool {
        self.prompt_end > 0
    }

    pub fn is_prompt(&self) -> bool {
        self.body().is_empty()
    }
}

fn prompt_length(prompt: &Regex, text: &str) -> Option<usize> {
    (1..=text.len().min(MAX_PROMPT_BYTES))
        .find(|&end| text.get(..end).is_some_and(|start| prompt.is_match(start)))
}

pub struct Lines<'a> {
    /// Anchored at both ends.
    prompt: Option<&'a Regex>,
    unfinished: Vec<u8>,
}

impl<'a> Lines<'a> {
    pub fn new(prompt: Option<&'a Regex>) -> Self {
        Self { prompt, unfinished: Vec::new() }
    }

    /// Gives the lines that these bytes finish. Both CR and LF end a line.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Line> {
        let mut lines = Vec::new();
        for &byte in bytes {
            if matches!(byte, b'\r' | b'\n') {
                lines.extend(self.unfinished());
                self.unfinished.clear();
            } else {
                self.unfinished.push(byte);
            }
        }
        lines
    }

    pub fn unfinished(&self) -> Option<Line> {
        Line::new(&self.unfinished, self.prompt)
    }

    /// Takes the unfinished line if it is a prompt, which needs no line break.
    pub fn take_prompt(&mut self) -> Option<Line> {
        self.unfinished().filter(Line::is_prompt).inspect(|_| self.unfinished.clear())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_the_same_however_the_bytes_arrive() {
        let said = "\0ready\r\n\x1b[1;32m> \x1b[m> öpen \r\n\r\na > b\rlast\n> ".as_bytes();
        let prompt = Regex::new("^> $").unwrap();
        for seed in 0..200 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut lines = Lines::new(Some(&prompt));
            let (mut found, mut rest) = (Vec::new(), said);
            while !rest.is_empty() {
                let read = rest.split_off(..random.usize(1..=rest.len().min(9))).unwrap();
                found.extend(lines.push(read));
            }
            found.extend(lines.take_prompt());
            let found: Vec<_> = found.iter().map(|line| (line.has_prompt(), line.body())).collect();
            assert_eq!(
                found,
                [(false, "ready"), (true, "öpen"), (false, "a > b"), (false, "last"), (true, "")]
            );
        }
    }
}
