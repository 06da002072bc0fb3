//! Running Go templates, and reading what they give.
#![no_main]

libfuzzer_sys::fuzz_target!(
    init: ekslint_fuzz::start("charts", |seed| seed.contains("/templates/")),
    |input: &[u8]| ekslint_fuzz::check_template("a.yaml", input)
);
