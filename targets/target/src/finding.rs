/// One line of `mutrig doctor`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub health: Health,
    /// What was looked at, such as a tool, a port or a binding.
    pub subject: String,
    /// What was found and, unless all is well, what to do.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Good,
    /// Missing or doubtful, but not known to be needed.
    Warning,
    /// A run cannot work like this.
    Problem,
}

impl Health {
    pub fn of(self, subject: impl Into<String>, detail: impl Into<String>) -> Finding {
        Finding { health: self, subject: subject.into(), detail: detail.into() }
    }
}
