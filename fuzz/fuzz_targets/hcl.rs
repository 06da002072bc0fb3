//! Reading and evaluating HCL.
#![no_main]

libfuzzer_sys::fuzz_target!(
    init: ekslint_fuzz::start("hcl", |seed| seed.contains(".tf --")),
    |input: &[u8]| ekslint_fuzz::check("main.tf", input)
);
