//! The memory that the system lets this process use, and the way out before it runs short.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use rustix::process::{Resource, getrlimit};

const WATCH_INTERVAL: Duration = Duration::from_millis(20);

/// The least of what the machine has, and of what control groups and `ulimit -m` allow.
static RESIDENT: LazyLock<u64> = LazyLock::new(|| {
    let machine = rustix::system::sysinfo();
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    let limits =
        [group_limit(&groups, "/sys/fs/cgroup".as_ref()), getrlimit(Resource::Rss).current];
    limits.into_iter().flatten().fold(machine.totalram * u64::from(machine.mem_unit), u64::min)
});

/// What searches may use: as much as was asked for if that leaves room, and by default half.
pub fn for_searches(asked: Option<u64>) -> u64 {
    // A list that grows takes up to twice its size in addresses.
    let available = addresses().map_or(*RESIDENT, |bytes| RESIDENT.min(bytes / 2));
    asked.map_or(available / 2, |bytes| bytes.min(available / 4 * 3))
}

/// What `ulimit -v` and `ulimit -d` allow.
fn addresses() -> Option<u64> {
    [Resource::As, Resource::Data].into_iter().filter_map(|it| getrlimit(it).current).min()
}

/// The tightest limit of the process's groups and of those around them, in either version.
fn group_limit(groups: &str, root: &Path) -> Option<u64> {
    let files =
        groups.lines().filter_map(|line| match line.split_once(':')?.1.split_once(":/")? {
            ("", group) => Some((root.join(group), "memory.max")),
            ("memory", group) => Some((root.join("memory").join(group), "memory.limit_in_bytes")),
            _ => None,
        });
    let limit = |(group, name): (PathBuf, &str)| {
        let read = |folder: &Path| fs::read_to_string(folder.join(name)).ok()?.trim().parse().ok();
        group.ancestors().filter_map(read).min()
    };
    files.filter_map(limit).min()
}

/// The bytes that a process has in RAM. Its name is its id, or `self`.
pub fn resident(process: impl std::fmt::Display) -> Option<u64> {
    let pages = fs::read_to_string(format!("/proc/{process}/statm")).ok()?;
    Some(pages.split(' ').nth(1)?.parse::<u64>().ok()? * rustix::param::page_size() as u64)
}

/// For standard output and standard error. They are made ahead, while there is memory for them.
static LAST_WORDS: OnceLock<[Vec<u8>; 2]> = OnceLock::new();

/// Makes the process print this and exit with status 3 where the system would otherwise end it.
/// Searches stop well before that, but other work has no limit of its own.
pub fn guard(output: Vec<u8>, error: Vec<u8>) {
    LAST_WORDS.get_or_init(|| [output, error]);
    if addresses().is_some() {
        // An allocation that fails aborts the process, in a plugin's library too.
        // SAFETY: the handler only writes and exits, which a handler may do.
        unsafe { libc::signal(libc::SIGABRT, give_up as *const () as libc::sighandler_t) };
        // glibc would set aside 64 MiB of the addresses for each thread.
        #[cfg(target_env = "gnu")]
        // SAFETY: it takes no pointer.
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1)
        };
    }
    std::thread::spawn(|| {
        loop {
            std::thread::sleep(WATCH_INTERVAL);
            if resident("self").is_some_and(|bytes| bytes > *RESIDENT / 10 * 9) {
                give_up(0);
            }
        }
    });
}

extern "C" fn give_up(_signal: libc::c_int) {
    if let Some([output, error]) = LAST_WORDS.get() {
        let _ = rustix::io::write(rustix::stdio::stdout(), output);
        let _ = rustix::io::write(rustix::stdio::stderr(), error);
    }
    // SAFETY: it takes no pointer, and runs no other code.
    unsafe { libc::_exit(3) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_counts() {
        let root = tempfile::tempdir().unwrap();
        for (file, limit) in [
            ("ci/memory.max", "500\n"),
            ("ci/job/memory.max", "max\n"),
            ("memory/old/memory.limit_in_bytes", "700\n"),
        ] {
            let file = root.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, limit).unwrap();
        }
        let limit = |groups| group_limit(groups, root.path());
        assert_eq!(limit("0::/ci/job\n"), Some(500));
        assert_eq!(limit("5:cpu:/ci\n4:memory:/old\n0::/\n"), Some(700));
        assert_eq!(limit("0::/free\n"), None);
    }
}
