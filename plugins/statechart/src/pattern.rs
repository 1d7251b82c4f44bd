/// A regular expression, written as for `format!`, that is compiled on its first use.
macro_rules! pattern {
    ($($text:tt)+) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new(&format!($($text)+)).expect("the pattern is valid")
        });
        &*PATTERN
    }};
}
