//! Shell scripts, GitHub workflows and GitLab CI.
#![no_main]

libfuzzer_sys::fuzz_target!(
    init: ekslint_fuzz::start("shell", |seed| seed.contains("AWS_SESSION_TOKEN") || seed.contains("jobs:")),
    |input: &[u8]| ekslint_fuzz::check("a.sh", input)
);
