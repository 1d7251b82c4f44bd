//! A line of the source that assigns to a variable, through which a model talks to the program.

use mutrig_input::{Result, Snippet, read_file};
use mutrig_target::bindings::{Assignment, Initializer, Location};
use regex::Regex;

use super::{Scoped, Trigger};
use crate::expression::{Assignments, Expression, Text};
use crate::firmware::{Firmware, Line, Scope};
use crate::location;

/// The name of the argument that is written.
pub const VALUE: &str = "value";

pub enum Variable {
    /// One that is only ever read need not be writable.
    Number(Expression, Result<Assignments>),
    Text(Text),
}

/// The place is `LINE`, in the file that holds `main`, or `FILE:LINE`.
pub fn resolve(firmware: &Firmware, place: &Snippet) -> Result<(Trigger, Scoped<Variable>)> {
    let snippet = |text: String| Snippet { text, at: place.at.clone() };
    let (file, number) =
        place.text.rsplit_once(':').map_or((None, &*place.text), |(file, it)| (Some(file), it));
    let number =
        number.trim().parse().map_err(|_| place.error(format!("`{number}` is no line number")))?;
    let file = match file {
        Some(name) => location::file(firmware, place, name)?,
        None => {
            let main = location::resolve(firmware, &snippet("main".into()))?[0].address;
            let declared = firmware
                .index
                .function_at(main)
                .first()
                .and_then(|it| firmware.declared_at(it.die));
            declared.ok_or_else(|| place.error("the source file of `main` is not known"))?.0.file
        }
    };
    let (path, named) = (firmware.lines.path(file), firmware.lines.describe(Line { file, number }));
    let source = read_file(path)
        .map_err(|cause| place.error(format!("the line's source is needed, but {cause}")))?;
    let source = String::from_utf8_lossy(&source);
    let text = source.lines().nth(number.wrapping_sub(1) as usize);
    let text =
        text.ok_or_else(|| place.error(format!("{named} is past the end of the file")))?.trim();
    let name = assigned(text).ok_or_else(|| {
        let error = place.error(format!(
            "{named} is no assignment or initialised declaration by itself: `{text}`"
        ));
        error.help("bind a line with one whole statement, such as `x = f();` or `int x = 0;`")
    })?;

    let places = vec![snippet(format!("{}:{number}", path.display()))];
    let trigger = Trigger::output(
        firmware,
        &Location { places, after: true, condition: None, timeout: None },
        &[],
    )?;
    let name = snippet(name);
    // A variable that is declared on the last line of a block has no name once that line has run.
    let variables = Scoped::new(firmware, &trigger.sites, true, |scope| {
        Variable::new(&name, scope)
            .or_else(|_| Variable::new(&name, Scope { pc: Some(scope.near), ..scope }))
    })?;
    Ok((trigger, variables))
}

impl Variable {
    fn new(name: &Snippet, scope: Scope<'_>) -> Result<Self> {
        if let Some(text) = Text::new(name, scope)? {
            return Ok(Self::Text(text));
        }
        let value =
            Initializer::Expression(Snippet { text: format!("${VALUE}"), at: name.at.clone() });
        let write = Assignments::compile(&[Assignment { place: name.clone(), value }], scope);
        Ok(Self::Number(Expression::value(name, scope)?, write))
    }
}

/// What a line of C assigns to, if it is one whole statement that does so.
fn assigned(line: &str) -> Option<String> {
    let regex = |pattern| Regex::new(pattern).expect("the pattern is valid");
    let line = regex(r#""(\\.|[^"\\])*"|'(\\.|[^'\\])*'|/\*.*?\*/|//.*"#).replace_all(line, " ");
    let parts = regex(r"^([^=;{}]*?)\s*(?:[-+*/%&|^]|<<|>>)?=([^=;][^;]*);\s*$").captures(&line)?;
    let (left, right) = (parts[1].trim(), &parts[2]);
    let declared = regex(r"^(?:\w+[\s*]+)+(\w+)\s*(?:\[[^\]]*\]\s*)*$").captures(left);
    let is_place = regex(r"^[\s*(]*\w+(?:\s*(?:\.\w+|->\w+|\[[^\]]*\]|\)))*$").is_match(left);
    if regex(r"^(?:if|else|for|while|do|return|case|typedef)\b").is_match(left)
        || !is_one_value(right)
    {
        return None;
    }
    declared.map(|it| it[1].into()).or(is_place.then(|| left.into()))
}

/// Whether its brackets are balanced, with no comma outside them.
fn is_one_value(text: &str) -> bool {
    let depth = text.chars().try_fold(0u32, |depth, character| match character {
        '(' | '[' | '{' => Some(depth + 1),
        ')' | ']' | '}' => depth.checked_sub(1),
        ',' if depth == 0 => None,
        _ => Some(depth),
    });
    depth == Some(0)
}

#[cfg(test)]
mod tests {
    use super::assigned;

    #[test]
    fn assignments_and_declarations_name_their_variable() {
        for (line, variable) in [
            ("x = f(a, b);", "x"),
            ("const char *s = \"a;b\"; // c = d;", "s"),
            ("unsigned long n=0; /* a, b */", "n"),
            ("char buf[N + 1] = {0, 1};", "buf"),
            ("p->items[i].count += 2;", "p->items[i].count"),
            ("*out = a == b;", "*out"),
        ] {
            assert_eq!(assigned(line).as_deref(), Some(variable), "{line}");
        }
    }

    #[test]
    fn other_lines_name_none() {
        for line in [
            "",
            "f(x);",
            "x == 1;",
            "x <= 1;",
            "x != 1;",
            "int x;",
            "x++;",
            "a = 1; b = 2;",
            "int a = 1, b = 2;",
            "x = f(a,",
            "if (a) x = 1;",
            "else x = 1;",
            "for (i = 0;",
            "while ((n = f()) > 0) {",
            "f(x = 1);",
            "// x = 1;",
        ] {
            assert_eq!(assigned(line), None, "{line}");
        }
    }
}
