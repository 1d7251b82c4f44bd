#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use mutrig_fuzz::{PROCESSES, feed};

fuzz_target!(|input: &[u8]| -> Corpus {
    if feed(PROCESSES, input) { Corpus::Keep } else { Corpus::Reject }
});
