#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use mutrig_fuzz::{DIAGRAMS, feed};

fuzz_target!(|input: &[u8]| -> Corpus {
    if feed(DIAGRAMS, input) { Corpus::Keep } else { Corpus::Reject }
});
