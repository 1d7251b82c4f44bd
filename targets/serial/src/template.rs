//! The lines that inputs send.

use std::sync::LazyLock;

use mutrig_input::{Result, Snippet};
use mutrig_target::Value;
use regex::Regex;

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(?:\$|(\w+)|\{(\w+)\})").expect("the pattern is valid"));

/// A second line would bring a second echo and a second prompt.
pub fn check(template: &Snippet) -> Result<()> {
    match template.text.trim_end_matches(['\r', '\n']).find(['\r', '\n']) {
        Some(_) => Err(template.error("`send` must be a single line")),
        None => Ok(()),
    }
}

/// The line of a template that has no arguments to take.
pub fn fixed(template: &Snippet) -> Result<String> {
    check(template)?;
    fill(template, &[])
}

/// Puts the arguments in place of `$name` and `${name}`, and `$` in place of `$$`.
pub fn fill(template: &Snippet, args: &[(String, Value)]) -> Result<String> {
    let (mut line, mut done) = (String::new(), 0);
    for found in PLACEHOLDER.captures_iter(&template.text) {
        let span = found.get_match().range();
        line.push_str(&template.text[done..span.start]);
        done = span.end;
        let Some(name) = found.get(1).or(found.get(2)).map(|name| name.as_str()) else {
            line.push('$');
            continue;
        };
        let Some((_, value)) = args.iter().find(|(arg, _)| arg == name) else {
            let error = template.error_at(span.start, format!("there is no argument `{name}`"));
            let names = args.iter().map(|(arg, _)| arg.as_str());
            return Err(error.help("write `$$` to send a dollar sign").suggest(name, names));
        };
        let text = match value {
            Value::Text(text) => text.clone(),
            value => value.to_string(),
        };
        // A line break would make the rest of the argument a command of its own.
        if text.contains(char::is_control) {
            let message = format!("the argument `{name}` is {text:?}, with a control character");
            return Err(template.error_at(span.start, message));
        }
        line.push_str(&text);
    }
    Ok(line + &template.text[done..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(template: &str, text: &str) -> Result<String> {
        let args = [("n".into(), Value::Int(-3)), ("name".into(), Value::Text(text.into()))];
        fill(&Snippet::new("campaign", template), &args)
    }

    #[test]
    fn arguments_stay_text() {
        assert_eq!(filled("go $n ${n}th $name $$n $", "$n é").unwrap(), "go -3 -3th $n é $n $");
    }

    #[test]
    fn an_argument_cannot_start_a_second_line() {
        assert!(filled("say $name", "hi\nerase").unwrap_err().message.contains("control"));
    }

    #[test]
    fn an_unknown_argument_is_refused() {
        assert_eq!(
            filled("say $nam", "").unwrap_err().to_string(),
            "campaign:1:5: there is no argument `nam`; did you mean `name`?"
        );
    }
}
