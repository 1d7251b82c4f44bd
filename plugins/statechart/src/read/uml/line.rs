//! The lines of PlantUML and Mermaid, which differ little in what matters here.

use mutrig_input::{Result, Source};
use regex::{Captures, Regex};

use crate::Format;
use crate::read::draft::span_in;
use crate::read::size::{MAX_PARTS, too_many};

/// A line that has a meaning. Its texts are slices of the file's text.
#[derive(Clone, Copy)]
pub enum Line<'a> {
    /// Another diagram begins, with this name or none.
    Diagram(&'a str),
    State {
        name: &'a str,
        stereotype: &'a str,
        opens: bool,
    },
    Arrow {
        from: &'a str,
        to: &'a str,
        label: &'a str,
    },
    Description {
        name: &'a str,
        text: &'a str,
    },
    /// Another region begins.
    Divider,
    Close(&'a str),
    Variables(&'a str),
    Signals(&'a str),
}

const NAME: &str = r#"(?:"[^"]+"|[^\s:"<>{}\[\]\#=-]+)"#;

/// How the lines begin that only change the look of the diagram.
const DECORATION: &str = r"(?ix)
    (?:title|caption|(?:(?:left|right|center)\s)?(?:header|footer)|legend|skinparam|skin|hide|show
        |scale|sprite|mainframe|page|set\sseparator|direction|classDef|class|style|click|url)\s+[^\s:]
    | (?:accTitle|accDescr|title): | acc(?:Title|Descr)\s | (?:left\sto\sright|top\sto\sbottom)\s
    | allow_?mixing$ | !(?:theme|pragma|option)\s | !include\s+<";

/// The text with its comments blanked out, so that offsets stay the same.
pub fn without_comments(text: &str, format: Format) -> String {
    let comments = match format {
        Format::Mermaid => {
            pattern!(r"(?ms)%%\{{(?:[^%]|%[^%])*?\}}%%|%%[^\n]*|^[ \t]*(?:#|```)[^\n]*")
        }
        _ => pattern!(r"(?ms)^[ \t]*'[^\n]*|/'.*?'/"),
    };
    let blank = |found: &Captures| -> String {
        found[0].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect()
    };
    comments.replace_all(text, blank).into_owned()
}

pub fn lines<'a>(text: &'a str, format: Format, source: &Source) -> Result<Vec<Line<'a>>> {
    if let Some(line) = text.lines().filter(|line| !line.trim().is_empty()).nth(MAX_PARTS) {
        return too_many(MAX_PARTS, "lines", source, span_in(text, line));
    }
    let mut reader = Reader { source, text, rest: text, lines: Vec::new(), format };
    // PlantUML draws only what stands between its marks, if there are any.
    let marked = format == Format::PlantUml && pattern!(r"(?im)^\s*@startuml").is_match(text);
    let (mut inside, mut title) = (!marked, &text[..0]);
    while let Some(line) = reader.next_line() {
        if let Some(found) = pattern!(r"(?i)^@startuml\s*(?:\(id=(.*)\)|(.*))").captures(line) {
            reader.lines.push(Line::Diagram(any(&found, &[1, 2], line).trim_matches('"')));
            inside = true;
        } else if pattern!(r"(?i)^@enduml").is_match(line) {
            inside = false;
        } else if pattern!(r"(?i)^stateDiagram(-v2)?;?$").is_match(line) {
            reader.lines.push(Line::Diagram(std::mem::replace(&mut title, &line[..0])));
        } else if format == Format::Mermaid && line == "---" {
            let settings = reader.block(line, pattern!("^---$"))?;
            let named = pattern!(r"(?m)^title:[ \t]*(.*)").captures(settings);
            title = named.map_or(&line[..0], |found| any(&found, &[1], line));
        } else if inside && !line.is_empty() {
            reader.read(line)?;
        }
    }
    Ok(reader.lines)
}

/// The first of the groups that matched, or else nothing at the start of the line.
fn any<'a>(found: &Captures<'a>, groups: &[usize], line: &'a str) -> &'a str {
    groups.iter().find_map(|&group| found.get(group)).map_or(&line[..0], |it| it.as_str().trim())
}

struct Reader<'a, 'b> {
    source: &'b Source,
    format: Format,
    text: &'a str,
    rest: &'a str,
    lines: Vec<Line<'a>>,
}

impl<'a> Reader<'a, '_> {
    fn next_line(&mut self) -> Option<&'a str> {
        let line = self.rest.split_inclusive(['\n', '\r']).next()?;
        self.rest = &self.rest[line.len()..];
        Some(line.trim())
    }

    fn refuse<T>(&self, at: &str, message: String, help: &str) -> Result<T> {
        Err(self.source.error(span_in(self.text, at).start as usize, message).help(help))
    }

    /// The text up to the line that ends a block.
    fn block(&mut self, opening: &str, end: &Regex) -> Result<&'a str> {
        let start = self.rest;
        loop {
            let length = start.len() - self.rest.len();
            match self.next_line() {
                Some(line) if end.is_match(line) => return Ok(&start[..length]),
                Some(_) => {}
                None => return self.refuse(opening, "this block has no end".into(), "close it"),
            }
        }
    }

    fn read(&mut self, line: &'a str) -> Result<()> {
        let ended = line.strip_suffix(';').filter(|_| self.format == Format::Mermaid);
        let line = ended.filter(|it| !pattern!(r"#\w+$").is_match(it)).unwrap_or(line).trim_end();
        if self.arrow(line) || self.state(line) || self.note(line)? || self.decoration(line)? {
            return Ok(());
        }
        let described = pattern!(r"^({NAME})(?::::[\w-]+)?\s*(?::(.*))?$").captures(line);
        let meaning = match (line, described) {
            ("}", _) => Line::Close(line),
            _ if pattern!(r"^(--+|\|\|+)$").is_match(line) => Line::Divider,
            _ if line.starts_with('!') => {
                let directive = line.split_whitespace().next().unwrap_or(line);
                let message = format!("the preprocessor's `{directive}` is not supported");
                return self.refuse(line, message, "expand it with `plantuml -preproc`");
            }
            (_, Some(found)) if found.get(2).is_some() || self.format == Format::Mermaid => {
                if pattern!(r"^(\w+Diagram(-v2)?|graph|flowchart|gantt|pie|mindmap)$")
                    .is_match(line)
                {
                    return self.unknown(line);
                }
                Line::Description { name: any(&found, &[1], line), text: any(&found, &[2], line) }
            }
            _ => return self.unknown(line),
        };
        self.lines.push(meaning);
        Ok(())
    }

    fn unknown(&self, line: &str) -> Result<()> {
        let shown = line[..line.floor_char_boundary(60)].escape_debug();
        let message = format!("`{shown}` is not a line of a state diagram");
        self.refuse(line, message, "a transition is written `From --> To : event [guard] / action`")
    }

    fn arrow(&mut self, line: &'a str) -> bool {
        const STYLE: &str = r"(?:\[[^\]]*\])?";
        const WAY: &str = "(?i:left|right|up|down|le?|ri?|u|do?)?";
        let found = pattern!(
            r"(?x)^(\[\*\]|{NAME}?\[[Hh]\*?\]|==+{NAME}==+|{NAME}) (?::::[\w-]+)? \s*
              (?: x?-+({STYLE}{WAY}{STYLE})-*>(?:o\s)? | (?:o)?<-*({STYLE}{WAY}{STYLE})-+(?:x\s)? ) \s*
              (\[\*\]|{NAME}?\[[Hh]\*?\]|==+{NAME}==+|{NAME}) (?::::[\w-]+)? \s*
              (?:<<[^>]*>>\s*|\#[\w;.]+\s*)* (?::(.*))?$"
        );
        let Some(found) = found.captures(line) else { return false };
        let (left, right) = (any(&found, &[1], line), any(&found, &[4], line));
        let (from, to) = if found.get(2).is_some() { (left, right) } else { (right, left) };
        if !any(&found, &[2, 3], line).contains("hidden") {
            self.lines.push(Line::Arrow { from, to, label: any(&found, &[5], line) });
        }
        true
    }

    fn state(&mut self, line: &'a str) -> bool {
        let found = pattern!(
            r#"(?x)^(?i:state)\s+ (?: "[^"]*"\s*(?i:as)\s+({NAME}) | ({NAME})(?:\s+(?i:as)\s+(?:"[^"]*"|({NAME})))? )
              (?:\s*(?: <<([^>]*)>> | \[\[(choice|fork|join)\]\] | \[\[.*\]\] | \$\w+ | :::[\w-]+
                      | \#[^\s{{:]*(?::[^\s{{:]+)* ))*
              \s* (?: (\{{|\sbegin) \s*(\}})? | :(.*) )?$"#
        );
        let line_end = pattern!(r"(?i)^end\s?state$");
        let Some(found) = found.captures(line) else {
            let closes = line_end.is_match(line);
            self.lines.extend(closes.then_some(Line::Close(line)));
            return closes;
        };
        let (name, stereotype) = (any(&found, &[1, 3, 2], line), any(&found, &[4, 5], line));
        // The brace can stand on a line of its own.
        let brace = self.rest.trim_start().strip_prefix('{');
        self.rest = brace.unwrap_or(self.rest);
        let opens = brace.is_some() || found.get(6).is_some() && found.get(7).is_none();
        self.lines.push(Line::State { name, stereotype, opens });
        self.lines.extend(found.get(8).map(|it| Line::Description { name, text: it.as_str() }));
        true
    }

    fn note(&mut self, line: &'a str) -> Result<bool> {
        let found = pattern!(
            r#"(?ix)^(?:floating\s+)?note\s+ (?: "(.*)"\s*as\s+(\w+).* | as\s+(\w+)[^:]*
               | (?:left|right|top|bottom|on|over|of)\b(?:\#\S+|[^:])*?(?::(.*))? )$"#
        );
        let Some(found) = found.captures(line) else { return Ok(false) };
        let text = match found.get(1).or(found.get(4)) {
            Some(text) => text.as_str(),
            None if line.ends_with('{') => self.block(line, pattern!(r"^\}}$"))?,
            None => self.block(line, pattern!(r"(?i)^end\s?note$"))?,
        };
        // Mermaid cannot name a note, so its first line does.
        let headed = pattern!(r"(?s)^\s*(variables|signals)[ \t\r]*\n(.*)").captures(text);
        let (name, text) = match &headed {
            Some(headed) => (any(headed, &[1], line), any(headed, &[2], line)),
            None => (any(&found, &[2, 3], line), text),
        };
        self.lines.extend(match name.to_lowercase().as_str() {
            "variables" => Some(Line::Variables(text)),
            "signals" => Some(Line::Signals(text)),
            _ => None,
        });
        Ok(true)
    }

    fn decoration(&mut self, line: &'a str) -> Result<bool> {
        const SIDE: &str = "(top|bottom|left|right|center)";
        if pattern!(r"(?i)^(({SIDE} +)?(title|header|footer)|legend( +{SIDE})*)$").is_match(line) {
            self.block(line, pattern!(r"(?i)^end ?(title|header|footer|legend)$"))?;
        } else if line.starts_with("<style>") {
            if !line.ends_with("</style>") {
                self.block(line, pattern!("</style>$"))?;
            }
        } else if pattern!(r"(?i)^(skinparam|accDescr|sprite)\b[^{{}}]*\{{$").is_match(line) {
            let mut depth = 1;
            while depth > 0 {
                let inside = self.block(line, pattern!(r"\}}$"))?;
                depth = depth + inside.matches('{').count() - 1;
            }
        } else {
            // A note can be tied to a state by a line without a head.
            let tie = pattern!(r"^{NAME}\s*\.+(?:[a-z]+\.+)?\s+{NAME}$");
            return Ok(pattern!("^(?:{DECORATION})").is_match(line) || tie.is_match(line));
        }
        Ok(true)
    }
}
