/// Why a query gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// A syntax error, which no other data would avoid.
    Malformed(String),
    /// A type error.
    IllTyped(String),
    /// An error that the data brought out, such as a division by zero or a broken constraint.
    Raised(String),
    /// Time or memory ran out, or the server was at fault.
    Undecided(String),
}

impl Failure {
    /// From one of Neo4j's status codes, such as `Neo.ClientError.Statement.SyntaxError`.
    pub(crate) fn new(code: &str, message: &str) -> Self {
        let title = code.rsplit('.').next().unwrap_or_default();
        let text = format!("{title}: {}", message.lines().next().unwrap_or_default());
        match title {
            "SyntaxError" | "ParameterMissing" | "ProcedureNotFound" => Self::Malformed(text),
            "TypeError" | "SemanticError" => Self::IllTyped(text),
            "ArithmeticError"
            | "ArgumentError"
            | "ConstraintValidationFailed"
            | "ConstraintVerificationFailed"
            | "EntityNotFound"
            | "ProcedureCallFailed" => Self::Raised(text),
            // `shortestPath` was given one node for both of its ends.
            "ExecutionFailed" if message.starts_with("The shortest path") => Self::Raised(text),
            _ => Self::Undecided(text),
        }
    }

    pub fn text(&self) -> &str {
        let (Self::Malformed(text)
        | Self::IllTyped(text)
        | Self::Raised(text)
        | Self::Undecided(text)) = self;
        text
    }
}
