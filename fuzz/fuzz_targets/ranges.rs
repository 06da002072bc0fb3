//! Ranges of addresses and of chart versions.
#![no_main]

libfuzzer_sys::fuzz_target!(
    init: ekslint_fuzz::start("ranges", |seed| seed.contains("cidr") || seed.contains("dhcp")),
    |input: &[u8]| ekslint_fuzz::check("cluster.yaml", input)
);
