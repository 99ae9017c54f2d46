/// Any error. One that a hook returns is a failure of that hook, handled by its `on-error`.
pub type Error = Box<dyn std::error::Error>;
pub type Result<T> = std::result::Result<T, Error>;
