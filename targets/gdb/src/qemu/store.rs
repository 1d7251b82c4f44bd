//! The empty disk in which QEMU keeps its snapshots.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

const CLUSTER_BITS: u32 = 16;
const CLUSTER: u64 = 1 << CLUSTER_BITS;

/// A qcow2 image of size 0 in a file without a name: a header, a table of reference counts, and
/// the block that counts these three clusters.
pub fn create() -> io::Result<File> {
    let file = tempfile::tempfile()?;
    file.set_len(3 * CLUSTER)?;
    let fields: [(u64, &[u8]); 7] = [
        (0, b"QFI\xfb"),
        (4, &2_u32.to_be_bytes()), // the version
        (20, &CLUSTER_BITS.to_be_bytes()),
        (48, &CLUSTER.to_be_bytes()), // where the table is
        (56, &1_u32.to_be_bytes()),   // its length in clusters
        (CLUSTER, &(2 * CLUSTER).to_be_bytes()),
        (2 * CLUSTER, &[0, 1, 0, 1, 0, 1]),
    ];
    fields.iter().try_for_each(|(offset, bytes)| file.write_all_at(bytes, *offset))?;
    Ok(file)
}
