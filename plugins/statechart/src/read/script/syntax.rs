//! The part of JavaScript that guards and actions are written in.

pub enum Expression {
    Number(i64),
    Truth(bool),
    Text(String),
    Name(String),
    Unary(&'static str, Box<Self>),
    Binary(&'static str, Box<[Self; 2]>),
    Conditional(Box<[Self; 3]>),
    Call(String, Vec<Self>),
}

pub enum Statement {
    Assign(String, Expression),
    If(Expression, Vec<Self>, Vec<Self>),
    Call(String, Vec<Expression>),
}

/// Why a script cannot be translated.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("JavaScript's `{0}` is not supported here")]
    Unsupported(String),
    #[error("the script ends too soon")]
    Unfinished,
    #[error("the script is nested more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("the script is longer than {} KiB", MAX_BYTES >> 10)]
    TooLong,
    #[error("`/` can give a fraction; write `Math.floor(a / b)` or `Math.trunc(a / b)`")]
    Fraction,
    #[error("`{0}` is never given a value")]
    Undefined(String),
    #[error("numbers, booleans and strings cannot be mixed like this")]
    Mixed,
}

type Result<T> = std::result::Result<T, Refusal>;

const MAX_BYTES: usize = 64 << 10;
const MAX_DEPTH: usize = 100;

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[&str]; 6] = [
    &["||"],
    &["&&"],
    &["===", "!==", "==", "!="],
    &["<=", ">=", "<", ">"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub fn expression(text: &str) -> Result<Expression> {
    let mut parser = Parser::new(text)?;
    let expression = parser.expression()?;
    parser.accept(";");
    parser.tokens.pop().map_or(Ok(expression), |token| Err(Refusal::Unsupported(token.into())))
}

pub fn statements(text: &str) -> Result<Vec<Statement>> {
    let (mut parser, mut statements) = (Parser::new(text)?, Vec::new());
    while !parser.tokens.is_empty() {
        statements.extend(parser.statement()?);
    }
    Ok(statements)
}

struct Parser<'a> {
    /// The next is the last.
    tokens: Vec<&'a str>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self> {
        if text.len() > MAX_BYTES {
            return Err(Refusal::TooLong);
        }
        let token = pattern!(
            r#"(?s)//[^\n]*|/\*.*?\*/|[\w$][\w$.]*|"[^"\\]*"|'[^'\\]*'|[=!]==|[-+*%=!<>]=|&&|\|\||\+\+|--|\S"#
        );
        let tokens = token.find_iter(text).map(|it| it.as_str());
        let mut tokens =
            Vec::from_iter(tokens.filter(|it| !it.starts_with("//") && !it.starts_with("/*")));
        tokens.reverse();
        Ok(Self { tokens, depth: 0 })
    }

    fn accept(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn accept_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.accept(token))
    }

    fn next(&mut self) -> Result<&'a str> {
        self.tokens.pop().ok_or(Refusal::Unfinished)
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) { Ok(()) } else { Err(Refusal::Unsupported(self.next()?.into())) }
    }

    fn deeper(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(Refusal::TooDeep) } else { Ok(()) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deeper()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn name(&mut self) -> Result<String> {
        const RESERVED: &str =
            "null|undefined|NaN|new|function|typeof|for|while|do|switch|return|this|_event";
        let token = self.next()?;
        let is_name = pattern!(r"^((global|Math)\.)?[\w$&&\D][\w$]*$").is_match(token);
        if is_name && !pattern!("^({RESERVED})$").is_match(token) {
            Ok(token.into())
        } else {
            Err(Refusal::Unsupported(token.into()))
        }
    }

    fn statement(&mut self) -> Result<Vec<Statement>> {
        let mut statements = Vec::new();
        if self.accept("{") {
            while !self.accept("}") {
                statements.extend(self.nested(Self::statement)?);
            }
        } else if self.accept("if") {
            self.expect("(")?;
            let condition = self.expression()?;
            self.expect(")")?;
            let then = self.nested(Self::statement)?;
            let otherwise =
                if self.accept("else") { self.nested(Self::statement)? } else { vec![] };
            statements.push(Statement::If(condition, then, otherwise));
        } else if !self.accept(";") {
            self.accept_any(&["var", "let", "const"]);
            while statements.is_empty() || self.accept(",") {
                statements.push(self.assignment()?);
            }
            self.accept(";");
        }
        Ok(statements)
    }

    fn assignment(&mut self) -> Result<Statement> {
        let prefix = self.accept_any(&["++", "--"]);
        let name = self.name()?;
        if prefix.is_none() && self.accept("(") {
            return Ok(Statement::Call(name, self.arguments()?));
        }
        let (operator, operand) = match prefix.or_else(|| self.accept_any(&["++", "--"])) {
            Some(step) => (step, Expression::Number(1)),
            None => match self.accept_any(&["+=", "-=", "*=", "%="]) {
                Some(operator) => (operator, self.expression()?),
                None => {
                    return self
                        .expect("=")
                        .and_then(|()| Ok(Statement::Assign(name, self.expression()?)));
                }
            },
        };
        let operands = Box::new([Expression::Name(name.clone()), operand]);
        Ok(Statement::Assign(name, Expression::Binary(&operator[..1], operands)))
    }

    fn arguments(&mut self) -> Result<Vec<Expression>> {
        let mut arguments = Vec::new();
        while !self.accept(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    fn expression(&mut self) -> Result<Expression> {
        self.nested(|parser| {
            let condition = parser.binary(0)?;
            if !parser.accept("?") {
                return Ok(condition);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            Ok(Expression::Conditional(Box::new([condition, then, parser.expression()?])))
        })
    }

    fn binary(&mut self, level: usize) -> Result<Expression> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let (mut left, depth) = (self.binary(level + 1)?, self.depth);
        while let Some(operator) = self.accept_any(operators) {
            self.deeper()?;
            left = Expression::Binary(operator, Box::new([left, self.binary(level + 1)?]));
        }
        self.depth = depth;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        if let Some(operator) = self.accept_any(&["!", "-", "+"]) {
            return Ok(Expression::Unary(operator, Box::new(self.nested(Self::operand)?)));
        }
        let token = self.next()?;
        Ok(match token {
            "(" => self.expression().and_then(|inner| self.expect(")").map(|()| inner))?,
            "true" | "false" => Expression::Truth(token == "true"),
            // A leading 0 means octal, and past 15 digits JavaScript rounds.
            _ if pattern!(r"^(0|[1-9][0-9]{{0,14}})$").is_match(token) => {
                Expression::Number(token.parse().expect("the digits fit"))
            }
            _ if token.len() > 1 && token.starts_with(['"', '\'']) => {
                Expression::Text(token[1..token.len() - 1].into())
            }
            _ => {
                self.tokens.push(token);
                let name = self.name()?;
                if self.accept("(") {
                    Expression::Call(name, self.arguments()?)
                } else {
                    Expression::Name(name)
                }
            }
        })
    }
}
