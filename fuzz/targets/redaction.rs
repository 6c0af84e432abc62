#![no_main]

ctx_fuzz::target!(redaction);
