//! What ends a run without a report.

use std::any::Any;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};

use crate::syntax::Position;

/// A wrong call, a bad configuration, a named path that cannot be read, or an internal fault.
#[derive(Clone, Debug)]
pub struct Error {
    cause: String,
    place: Option<(PathBuf, Position)>,
}

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { cause: message.into(), place: None }
    }

    pub(crate) fn at(path: &Path, cause: impl fmt::Display) -> Self {
        Self::new(format!("{}: {cause}", path.display()))
    }

    pub(crate) fn on_line(path: &Path, at: Position, cause: impl fmt::Display) -> Self {
        Self { cause: cause.to_string(), place: Some((path.to_owned(), at)) }
    }

    pub(crate) fn place(&self) -> Option<(&Path, Position)> {
        self.place.as_ref().map(|(path, at)| (path.as_path(), *at))
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }

    fn from_panic(payload: &(dyn Any + Send), doing: &str) -> Self {
        if let Some(error) = payload.downcast_ref::<Self>() {
            return error.clone();
        }
        let text = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
        // After its first backtick, a message of the standard library's quotes the text that it was working on.
        let cause = text.and_then(|text| text.split('`').next()).unwrap_or("unknown cause");
        Self::new(format!("internal fault{doing}: {cause}. This is a bug in ekslint; please report it"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((path, at)) = &self.place {
            write!(f, "{}:{}:{}: ", path.display(), at.line, at.column)?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Error {}

/// Lets a panic in `work` name `path`, unless it names something nearer already.
pub(crate) fn working_on<T>(path: &Path, work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        resume_unwind(Box::new(Error::from_panic(&*payload, &format!(" while checking {}", path.display()))))
    })
}

/// Turns a panic in `work` into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| Err(Error::from_panic(&*payload, "")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_names_the_innermost_file() {
        let work =
            || working_on(Path::new("apps"), || working_on(Path::new("apps/a.yaml"), || panic!("broken `secret`")));
        let message = guarded::<()>(work).unwrap_err().to_string();
        assert!(message.starts_with("internal fault while checking apps/a.yaml: broken"), "{message}");
        assert!(!message.contains("secret"));
    }
}
