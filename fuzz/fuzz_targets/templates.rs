//! Parsing Go templates. Helm parses a file whose name begins with `_`, and does not run it.
#![no_main]

libfuzzer_sys::fuzz_target!(
    init: ekslint_fuzz::start("templates", |seed| seed.contains("/templates/")),
    |input: &[u8]| ekslint_fuzz::check_template("_a.tpl", input)
);
