//! Kustomize: strategic merges, JSON patches and replacements.
#![no_main]

libfuzzer_sys::fuzz_target!(
    init: ekslint_fuzz::start("patches", |seed| seed.contains("kustomization.yaml")),
    |input: &[u8]| ekslint_fuzz::check("kustomization.yaml", input)
);
