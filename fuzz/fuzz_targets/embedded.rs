//! JSON and YAML within strings.
#![no_main]

libfuzzer_sys::fuzz_target!(
    init: ekslint_fuzz::start("embedded", |seed| seed.contains(": |") || seed.contains("{\"")),
    |input: &[u8]| ekslint_fuzz::check("a.yaml", input)
);
