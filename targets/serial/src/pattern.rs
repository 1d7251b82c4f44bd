//! The campaign's regular expressions, and the values that they capture.

use mutrig_input::{Result, Snippet};
use mutrig_target::bindings::Reply;
use mutrig_target::{Event, Value};
use regex::{Captures, Regex};

use crate::lines::Line;
use crate::template;

#[derive(Clone, Debug)]
pub struct Pattern {
    source: Snippet,
    regex: Regex,
}

impl Pattern {
    pub fn new(source: Snippet) -> Result<Self> {
        let regex = compile(&source, &source.text)?;
        if regex.is_match("") {
            let error = source.error("the pattern matches even an empty line");
            return Err(error.help("include some text that the firmware prints"));
        }
        Ok(Self { source, regex })
    }

    /// The same pattern, for the whole of a text.
    pub fn anchored(&self) -> Result<Regex> {
        compile(&self.source, &format!("^(?:{})$", self.source.text))
    }

    pub fn matches(&self, line: &Line) -> bool {
        self.regex.is_match(line.body()) || self.regex.is_match(line.whole())
    }

    /// For each occurrence in the line, its column and the output with the named groups.
    pub fn events(&self, line: &Line, binding: usize) -> Vec<(usize, Event)> {
        let (skipped, occurrences) = self.occurrences(line);
        let event = |found: &Captures<'_>| {
            let argument = |name: &str| Some((name.to_owned(), value(found.name(name)?.as_str())));
            let args = self.regex.capture_names().flatten().filter_map(argument).collect();
            (skipped + found.get_match().start(), Event { binding, args })
        };
        occurrences.iter().map(event).collect()
    }

    /// A prompt may be just in the way, or be the very thing that the pattern looks for. Also gives
    /// the number of bytes that were skipped.
    fn occurrences<'l>(&self, line: &'l Line) -> (usize, Vec<Captures<'l>>) {
        let text = if self.regex.is_match(line.body()) { line.body() } else { line.whole() };
        (line.whole().len() - text.len(), self.regex.captures_iter(text).collect())
    }
}

/// An observed value that the firmware prints.
#[derive(Clone, Debug)]
pub struct Field {
    pub pattern: Pattern,
    pub query: Option<String>,
    is: Option<String>,
}

impl Field {
    pub fn new(reply: &Reply) -> Result<Self> {
        let pattern = Pattern::new(reply.pattern.clone())?;
        if pattern.regex.captures_len() != 2 {
            let error = reply.pattern.error("the pattern must capture exactly one value");
            return Err(error.help(r"write it like 'floor=(\d+)', with `(?:…)` for other groups"));
        }
        let query = reply.query.as_ref().map(template::fixed);
        let is = reply.is.as_ref().map(|is| is.text.clone());
        Ok(Self { pattern, query: query.transpose()?, is })
    }

    pub fn read(&self, line: &Line) -> Option<Value> {
        let text = self.pattern.occurrences(line).1.last()?.get(1).map_or("", |it| it.as_str());
        Some(self.is.as_ref().map_or_else(|| value(text), |is| Value::Bool(is == text)))
    }

    /// Why there is no value.
    pub fn unmatched(&self) -> String {
        format!("no line matched `{}`", self.pattern.source.text)
    }
}

fn compile(source: &Snippet, pattern: &str) -> Result<Regex> {
    Regex::new(pattern).map_err(|error| {
        // The lines before the last draw the pattern, which the position already shows.
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        source.error(format!("the regular expression is not valid: {cause}"))
    })
}

fn value(text: &str) -> Value {
    let number = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => i128::from_str_radix(digits, 16),
        None => text.parse(),
    };
    let boolean = |_| text.to_ascii_lowercase().parse().map(Value::Bool);
    number.map(Value::Int).or_else(boolean).unwrap_or_else(|_| Value::Text(text.to_owned()))
}
