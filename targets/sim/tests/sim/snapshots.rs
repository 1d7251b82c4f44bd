//! A restored board goes on exactly as the saved one did.

use std::time::Duration;

use fastrand::Rng;
use mutrig_debug::Register;
use mutrig_sim::{Board, MemoryMap};
use mutrig_target::SnapshotId;

use crate::support::{Firmware, Port, RAM, words};

fn run_on(port: &mut Port) -> (Vec<u64>, Vec<u32>) {
    port.resume(Duration::from_micros(777)).unwrap();
    let registers = (0..16).map(Register::Dwarf).chain([Register::Status, Register::ProcessStack]);
    (
        registers.map(|register| port.register(register).unwrap()).collect(),
        words(port, RAM.into(), 0x1000),
    )
}

#[test]
fn a_scheduler_repeats_itself_from_any_snapshot_and_after_a_reset() {
    let mut port = Firmware::named("scheduler.c", &[]).on_sim();
    let history: Vec<_> = (0..50)
        .map(|id| {
            port.snapshots().unwrap().save(SnapshotId(id)).unwrap();
            run_on(&mut port)
        })
        .collect();
    assert!(history.windows(2).all(|pair| pair[0] != pair[1]));
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let id = rng.u32(..50);
        port.snapshots().unwrap().restore(SnapshotId(id)).unwrap();
        assert!(run_on(&mut port) == history[id as usize], "snapshot {id}");
        if rng.bool() {
            port.reset().unwrap();
            assert!(run_on(&mut port) == history[0]);
        }
    }
    assert!(port.snapshots().unwrap().restore(SnapshotId(50)).is_err());
}

#[test]
fn paged_snapshots_agree_with_whole_copies() {
    const SIZE: usize = 20_004;
    let mut map = MemoryMap::default();
    map.ram.size = SIZE as u32;
    let (mut board, mut rng) = (Board::new(map), Rng::with_seed(3));
    let (mut expected, mut actual) = (vec![0; SIZE], vec![0; SIZE]);
    let mut saved = vec![(board.snapshot(), expected.clone())];
    for _ in 0..2000 {
        match rng.u8(..4) {
            0 => saved.push((board.snapshot(), expected.clone())),
            1 => {
                let (snapshot, copy) = rng.choice(&saved).unwrap();
                board.restore(snapshot);
                expected.clone_from(copy);
            }
            _ => {
                let start = rng.usize(..SIZE);
                let bytes = &mut expected[start..SIZE.min(start + rng.usize(1..700))];
                rng.fill(bytes);
                board.write(RAM + start as u32, bytes).unwrap();
            }
        }
        board.read(RAM, &mut actual).unwrap();
        assert!(actual == expected);
    }
}
