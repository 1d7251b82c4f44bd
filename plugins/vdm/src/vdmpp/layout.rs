//! Statements from their parts, indented.

/// Whatever the statements are, no `else` after the block can belong to one of them.
pub fn block(statements: Vec<String>) -> String {
    match &statements[..] {
        [] => "skip".into(),
        [only] if !only.contains(" then") => only.clone(),
        _ => format!("({})", statements.join(";\n").replace('\n', "\n ")),
    }
}

/// The statements of the first condition that holds, or else the last ones.
pub fn branches(choices: Vec<(String, Vec<String>)>, otherwise: Vec<String>) -> String {
    if choices.is_empty() {
        return block(otherwise);
    }
    let choice = |(condition, then)| format!("if {condition} then{}", below(&block(then)));
    let chain = Vec::from_iter(choices.into_iter().map(choice)).join("\nelse");
    if otherwise.is_empty() { chain } else { format!("{chain}\nelse{}", below(&block(otherwise))) }
}

/// Each alternative has its patterns, or `others`, and its body.
pub fn cases(subject: &str, alternatives: Vec<(String, String)>) -> String {
    let lines = alternatives.iter().map(|(patterns, body)| match body.contains('\n') {
        true => format!("{patterns} ->{}", below(body)),
        false => format!("{patterns} -> {body}"),
    });
    format!("cases {subject}:{}\nend", below(&Vec::from_iter(lines).join(",\n")))
}

pub fn conjunction(conditions: impl IntoIterator<Item = String>) -> String {
    conditions.into_iter().reduce(|all, next| all + " and " + &next).unwrap_or("true".into())
}

/// On a new line, further in.
pub fn below(text: &str) -> String {
    format!("\n{text}").replace('\n', "\n  ")
}

pub fn section((heading, definitions): (&str, Vec<String>)) -> String {
    if definitions.is_empty() {
        return String::new();
    }
    let spaced = definitions.iter().any(|it| it.contains('\n'));
    format!(
        "{heading}{};\n\n",
        below(&definitions.join(if spaced { ";\n\n" } else { ";\n" })).replace("\n  \n", "\n\n")
    )
}

/// A literal that has only plain ASCII in it, whatever the text.
pub fn string(text: &str) -> String {
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ (b'"' | b'\\')) => format!("\\{}", char::from(byte)),
        Ok(byte @ b' '..=b'~') if !b"<>&".contains(&byte) => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", text.encode_utf16().map(spell).collect::<String>())
}
