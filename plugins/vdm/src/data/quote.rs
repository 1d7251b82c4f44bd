use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// A name that stands for itself, such as `<Idle>`. It is free to copy, so that the threads of a
/// search share no counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quote(&'static &'static str);

impl Quote {
    /// Takes a lock, so make a model's quotes once. Each distinct name is kept for good.
    pub fn new(name: &str) -> Self {
        static KNOWN: Mutex<BTreeMap<&str, Quote>> = Mutex::new(BTreeMap::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.get(name).copied().unwrap_or_else(|| {
            let name: &str = name.to_owned().leak();
            *known.entry(name).or_insert(Self(Box::leak(Box::new(name))))
        })
    }

    pub fn name(self) -> &'static str {
        self.0
    }
}
