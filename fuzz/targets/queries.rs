#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use mutrig_fuzz::{QUERIES, feed};

fuzz_target!(|input: &[u8]| -> Corpus {
    if feed(QUERIES, input) { Corpus::Keep } else { Corpus::Reject }
});
