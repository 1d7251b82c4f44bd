//! The memory of a halted process of this host, as the kernel shows it.

use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;

use rustix::process::Pid;
use xxhash_rust::xxh3::Xxh3;

const MAX_BYTES: u64 = 16 << 20;
/// Of the 128 KiB that a stack has from the start.
const SPARE_BYTES: u64 = 16 << 10;

/// Of all that it can write, and of its open files' positions. There is none if it has threads.
pub fn digest(process: Pid) -> Option<u64> {
    let (mappings, mut hasher) = (writable(process)?, Xxh3::new());
    let size: u64 = mappings.iter().map(|(range, _)| range.end - range.start).sum();
    if size > MAX_BYTES || fs::read_dir(format!("/proc/{process}/task")).ok()?.count() > 1 {
        return None;
    }
    let memory = File::open(format!("/proc/{process}/mem")).ok()?;
    for (range, _) in mappings {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        memory.read_exact_at(&mut bytes, range.start).ok()?;
        hasher.update(&bytes);
    }
    for file in fs::read_dir(format!("/proc/{process}/fdinfo")).ok()? {
        hasher.update(&fs::read(file.ok()?.path()).ok()?);
    }
    Some(hasher.digest())
}

/// The far end of its stack.
pub fn spare(process: Pid) -> Option<Range<u64>> {
    let (stack, _) = writable(process)?.into_iter().find(|(_, is_stack)| *is_stack)?;
    Some(stack.start..stack.start + SPARE_BYTES)
}

/// Each with whether it is the stack.
fn writable(process: Pid) -> Option<Vec<(Range<u64>, bool)>> {
    let mapping = |line: &str| {
        let (range, rest) = line.split_once(' ')?;
        let [start, end] =
            <[_; 2]>::from(range.split_once('-')?).map(|it| u64::from_str_radix(it, 16).ok());
        rest.starts_with("rw").then_some((start?..end?, rest.ends_with("[stack]")))
    };
    Some(
        fs::read_to_string(format!("/proc/{process}/maps"))
            .ok()?
            .lines()
            .filter_map(mapping)
            .collect(),
    )
}
