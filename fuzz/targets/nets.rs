#![no_main]

use libfuzzer_sys::{Corpus, fuzz_target};
use mutrig_fuzz::{NETS, feed};

fuzz_target!(|input: &[u8]| -> Corpus {
    if feed(NETS, input) { Corpus::Keep } else { Corpus::Reject }
});
