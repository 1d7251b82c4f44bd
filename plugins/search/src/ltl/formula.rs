/// A statement about an endless run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Formula {
    Constant(bool),
    /// Something that the formalism can tell from one state.
    Atom(u32),
    Not(Box<Formula>),
    Next(Box<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
    Binary(Connective, Box<Formula>, Box<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Connective {
    And,
    Or,
    Implies,
    Equivalent,
    Until,
    WeakUntil,
    Release,
}

impl Formula {
    /// Whether it speaks of the first state alone.
    pub(super) fn is_condition(&self) -> bool {
        use Connective::*;
        match self {
            Self::Constant(_) | Self::Atom(_) => true,
            Self::Not(inner) => inner.is_condition(),
            Self::Binary(And | Or | Implies | Equivalent, left, right) => {
                left.is_condition() && right.is_condition()
            }
            _ => false,
        }
    }

    /// Whether it holds on a run that never leaves one state. The right side of `&&`, `||` and
    /// `->` is asked only if it matters, so the left side can guard an index or a divisor.
    pub(super) fn holds<E>(
        &self,
        atom: &mut impl FnMut(u32) -> Result<bool, E>,
    ) -> Result<bool, E> {
        Ok(match self {
            Self::Constant(value) => *value,
            Self::Atom(index) => atom(*index)?,
            Self::Not(inner) => !inner.holds(atom)?,
            Self::Next(inner) | Self::Always(inner) | Self::Eventually(inner) => {
                inner.holds(atom)?
            }
            Self::Binary(connective, left, right) => match connective {
                Connective::And => left.holds(atom)? && right.holds(atom)?,
                Connective::Or | Connective::WeakUntil => left.holds(atom)? || right.holds(atom)?,
                Connective::Implies => !left.holds(atom)? || right.holds(atom)?,
                Connective::Equivalent => left.holds(atom)? == right.holds(atom)?,
                Connective::Until | Connective::Release => right.holds(atom)?,
            },
        })
    }
}
