//! Terragrunt's units and what they generate, variable files, and the commands that name those.
#![no_main]

libfuzzer_sys::fuzz_target!(
    init: ekslint_fuzz::start("terragrunt", |seed| seed.contains(".hcl --") || seed.contains(".tfvars --")),
    |input: &[u8]| ekslint_fuzz::check("terragrunt.hcl", input)
);
