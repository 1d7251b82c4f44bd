use std::collections::HashMap;

/// The names that an expression may use, each with the index of its variable.
///
/// A variable may have several names. A name that is given twice keeps its first meaning.
#[derive(Clone, Debug, Default)]
pub struct Scope<'a> {
    variables: HashMap<&'a str, u32>,
}

impl<'a> Scope<'a> {
    pub fn resolve(&self, name: &str) -> Option<u32> {
        self.variables.get(name).copied()
    }

    pub(crate) fn nearest(&self, name: &str) -> Option<&'a str> {
        mutrig_input::nearest(name, self.variables.keys().copied())
    }
}

impl<'a> FromIterator<(&'a str, u32)> for Scope<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, u32)>>(names: I) -> Self {
        let mut variables = HashMap::new();
        for (name, index) in names {
            variables.entry(name).or_insert(index);
        }
        Self { variables }
    }
}
