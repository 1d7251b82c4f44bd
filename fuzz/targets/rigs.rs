#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use mutrig_fuzz::{RIGS, feed};

fuzz_target!(|input: &[u8]| -> Corpus {
    if feed(RIGS, input) { Corpus::Keep } else { Corpus::Reject }
});
