//! A model without data can still spell it out in its actions' names: `sent(len=64, retry=false)`.

use mutrig_sdk::Value;

pub type Args = Vec<(String, Value)>;

/// The text between the brackets, if the action's name is `family(…)`.
pub fn bracketed<'a>(action: &'a str, family: &str) -> Option<&'a str> {
    action.strip_prefix(family)?.trim_start().strip_prefix('(')?.strip_suffix(')')
}

pub fn args(text: &str) -> Option<Args> {
    let arg = |arg: &str| {
        let (name, value) = arg.split_once('=')?;
        Some((name.trim().into(), literal(value.trim())))
    };
    text.split(',').map(arg).collect()
}

fn literal(word: &str) -> Value {
    let hexadecimal = word.strip_prefix("0x").and_then(|it| i64::from_str_radix(it, 16).ok());
    let number = hexadecimal.or(word.parse().ok()).map(Value::Int);
    number.or(word.parse().ok().map(Value::Bool)).unwrap_or_else(|| Value::Text(word.into()))
}
