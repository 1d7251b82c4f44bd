use crate::{AnyOperator, Formalism, Operator};

/// What a library offers: formalisms, operators or both.
#[derive(Default)]
pub struct Plugin {
    pub formalisms: Vec<Box<dyn Formalism>>,
    pub operators: Vec<Box<dyn AnyOperator>>,
}

impl Plugin {
    pub fn formalism(mut self, formalism: impl Formalism + 'static) -> Self {
        self.formalisms.push(Box::new(formalism));
        self
    }

    pub fn operator(mut self, operator: impl Operator) -> Self {
        self.operators.push(Box::new(operator));
        self
    }

    pub fn operators(self, operators: impl IntoIterator<Item = impl Operator>) -> Self {
        operators.into_iter().fold(self, Self::operator)
    }
}
