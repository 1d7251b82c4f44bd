use std::sync::Arc;

/// Tells long work whether to go on. Once it has ended it stays so. The default never ends.
#[derive(Clone, Default)]
pub struct Permit(Option<Arc<dyn Fn() -> bool + Send + Sync>>);

impl Permit {
    pub fn until(has_ended: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(has_ended)))
    }

    pub fn has_ended(&self) -> bool {
        self.0.as_ref().is_some_and(|has_ended| has_ended())
    }
}
