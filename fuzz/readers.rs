#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| resect::fuzzing::read(input));
