//! Splitting a file into documents, the tree, aliases and template marks.
#![no_main]

libfuzzer_sys::fuzz_target!(
    init: ekslint_fuzz::start("documents", |seed| seed.len() < 600),
    |input: &[u8]| ekslint_fuzz::check("a.yaml", input)
);
