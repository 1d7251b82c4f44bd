//! A machine's large RAM, which most firmware never touches.
//!
//! QEMU goes through all of it for each snapshot. If it is a file that QEMU is told to leave out,
//! the kernel knows which pages were ever used, and only those need saving.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::FileExt;

use rustix::fs::{FallocateFlags, MemfdFlags, SeekFrom, fallocate, memfd_create, seek};
use rustix::io::Errno;

const PAGE: usize = 4096;

pub struct Ram {
    file: File,
    size: u64,
}

/// Those that are not all zeros, each with its offset.
#[derive(Default)]
pub struct Pages(Vec<(u64, [u8; PAGE])>);

impl Ram {
    /// The monitor command. A QEMU that ignores it saves the RAM too, which only takes longer.
    pub const LEAVE_OUT: &str = "migrate_set_capability x-ignore-shared on";

    pub fn new(size: u64) -> io::Result<Self> {
        let file = File::from(memfd_create("ram", MemfdFlags::CLOEXEC)?);
        file.set_len(size).map(|()| Self { file, size })
    }

    pub fn descriptor(&self) -> RawFd {
        self.file.as_raw_fd()
    }

    pub fn options(&self) -> [String; 4] {
        let (size, file) = (self.size, self.descriptor());
        let backend =
            format!("memory-backend-file,id=ram,size={size},share=on,mem-path=/dev/fd/{file}");
        ["-object".into(), backend, "-machine".into(), "memory-backend=ram".into()]
    }

    pub fn save(&self) -> io::Result<Pages> {
        let (mut pages, mut offset) = (Vec::new(), 0);
        loop {
            offset = match seek(&self.file, SeekFrom::Data(offset)) {
                Err(Errno::NXIO) => return Ok(Pages(pages)),
                used => used?,
            };
            let mut page = [0; PAGE];
            self.file.read_exact_at(&mut page, offset)?;
            pages.extend((page != [0; PAGE]).then_some((offset, page)));
            offset += PAGE as u64;
        }
    }

    pub fn restore(&self, Pages(pages): &Pages) -> io::Result<()> {
        fallocate(
            &self.file,
            FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE,
            0,
            self.size,
        )?;
        pages.iter().try_for_each(|(offset, page)| self.file.write_all_at(page, *offset))
    }
}
