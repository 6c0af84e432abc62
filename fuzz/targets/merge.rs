#![no_main]

ctx_fuzz::target!(merge);
