//! What front ends work out from a project's files, kept so that it is done once a run.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Project;

type Slot = Arc<OnceLock<Box<dyn Any + Send + Sync>>>;

#[derive(Default)]
pub(super) struct Memo(Mutex<HashMap<(TypeId, PathBuf), Slot>>);

impl Project {
    /// The one value of its type for `path`. Other threads wait for `make`, which must not ask for the same again.
    pub(crate) fn once<T: Any + Clone + Send + Sync>(&self, path: &Path, make: impl FnOnce() -> T) -> T {
        let slot = {
            let mut slots = self.memo.0.lock().unwrap_or_else(PoisonError::into_inner);
            Arc::clone(slots.entry((TypeId::of::<T>(), path.to_owned())).or_default())
        };
        let kept = slot.get_or_init(|| Box::new(make()));
        kept.downcast_ref::<T>().expect("a slot holds the type that it is found by").clone()
    }
}
