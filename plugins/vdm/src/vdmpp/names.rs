//! Identifiers for names that may be anything.

use std::collections::{HashMap, HashSet};

const RESERVED: &str = "abs all always and as async atomic be bool by card cases char class comp \
    compose conc cycles dcl def definitions dinter div dlmodule do dom dunion duration elems else \
    elseif end eq error errs exists exists1 exit exports ext false floor for forall from functions hd \
    if imports in inds init inmap instance int inter inv inverse iota is isofbaseclass isofclass \
    lambda len let map measure merge mod module mu munion mutex nat nat1 new nil not of operations \
    or ord others per periodic post power pre private protected psubset public pure rat rd real rem \
    renamed responsibility RESULT return reverse rng samebaseclass sameclass self seq seq1 set set1 \
    skip specified sporadic st start startlist static stop stoplist struct subclass subset \
    sync system then thread threadid time tixe tl to token traces trap true types undefined union \
    uselib values variables while with wr yet";

/// VDM gives these a meaning at the start of an identifier.
const PREFIXES: &[&str] = &[
    "eq_", "init_", "inv_", "is_", "max_", "measure_", "min_", "mk_", "narrow_", "obj_", "ord_",
    "post_", "pre_",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    Declared,
    Local,
    Helper,
    Field,
    Quote,
}

/// No two names share an identifier, so none hides another.
#[derive(Default)]
pub struct Names {
    given: HashMap<(Kind, String), String>,
    /// Fields and quotes each have a space of their own.
    taken: HashSet<(Option<Kind>, String)>,
}

/// The identifier for a name, unless another name has it already.
pub fn identifier(name: &str) -> String {
    let mut text = name.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    if !text.starts_with(|it: char| it.is_ascii_alphabetic()) {
        text.insert(0, 'x');
    }
    if RESERVED.split(' ').any(|word| word == text) {
        text.push('_');
    }
    if PREFIXES.iter().any(|prefix| text.starts_with(prefix)) {
        text[..1].make_ascii_uppercase();
    }
    text
}

impl Names {
    pub fn of(&mut self, kind: Kind, name: &str) -> String {
        self.used(kind, name).unwrap_or_else(|| {
            let new = self.claim(matches!(kind, Kind::Field | Kind::Quote).then_some(kind), name);
            self.given.insert((kind, name.into()), new.clone());
            new
        })
    }

    pub fn used(&self, kind: Kind, name: &str) -> Option<String> {
        self.given.get(&(kind, name.into())).cloned()
    }

    pub fn fresh(&mut self, name: &str) -> String {
        self.claim(None, name)
    }

    fn claim(&mut self, space: Option<Kind>, name: &str) -> String {
        let (plain, mut count) = (identifier(name), 1);
        let mut text = plain.clone();
        while !self.taken.insert((space, text.clone())) {
            count += 1;
            text = format!("{plain}'{count}");
        }
        text
    }
}
