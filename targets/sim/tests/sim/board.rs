//! The board alone, where QEMU has nothing to compare with.

use fastrand::Rng;
use mutrig_sim::{Board, Fault, Halt, MemoryMap, NoMemory, Region, Register};

use crate::support::{Firmware, RAM};

fn board_with(firmware: &Firmware) -> Board {
    let mut board = Board::new(MemoryMap::default());
    for segment in &firmware.image.segments {
        board.write(segment.load_address as u32, &segment.bytes).unwrap();
    }
    board.reset();
    board
}

fn printed_in(cycles: u64, board: &mut Board) -> String {
    assert_eq!(board.run(cycles), Halt::Paused);
    String::from_utf8(board.take_output()).unwrap()
}

fn word(board: &mut Board, address: u32) -> u32 {
    let mut bytes = [0; 4];
    board.read(address, &mut bytes).unwrap();
    u32::from_le_bytes(bytes)
}

#[test]
fn the_uart_receives_at_its_baud_rate() {
    let mut board = board_with(&Firmware::named("uart.c", &[]));
    printed_in(10_000, &mut board);
    board.send(b"abcdef");
    assert_eq!(printed_in(3500, &mut board), "AB");
    assert_eq!(printed_in(100_000, &mut board), "CDEF");
}

#[test]
fn sleep_on_exit_keeps_thread_mode_from_running() {
    let text = r#"void irq(void) { static int count; print("i"); if (++count == 3) SCR = 0; }
        int main(void) { ISER = 1 << 31; SCR = 2; ASM("wfi"); print("main"); }"#;
    let mut board = board_with(&Firmware::from_c(text, &[]));
    for expected in ["", "i", "i", "imain"] {
        assert_eq!(printed_in(1000, &mut board), expected);
        assert_eq!(board.is_asleep(), expected != "imain");
        board.pend_irq(31);
    }
}

#[test]
fn wfe_waits_for_an_event_and_a_disabled_interrupt_can_send_one() {
    let text = r#"int main(void) { ASM("sev; wfe"); print("a"); SCR = 16; ASM("wfe"); print("b");
        SCR = 0; ASM("wfe"); print("c"); }"#;
    let mut board = board_with(&Firmware::from_c(text, &[]));
    for (irq, expected) in (0..).zip(["a", "b", ""]) {
        assert_eq!(printed_in(1000, &mut board), expected);
        board.pend_irq(irq);
    }
}

#[test]
fn systick_agrees_with_a_counter_that_is_clocked_every_cycle() {
    const CSR: u32 = 0xE000_E010;
    let mut board = board_with(&Firmware::from_c(r#"int main(void) { ASM("wfi"); }"#, &[]));
    board.run(1000);
    let mut rng = Rng::with_seed(4);
    let (mut enabled, mut reload, mut current, mut counted) = (0, 0, 0u32, 0);
    for _ in 0..5000 {
        let (offset, value) = (4 * rng.u32(..3), rng.u32(..20) & !2);
        board.write(CSR + offset, &value.to_le_bytes()).unwrap();
        match offset {
            0 => enabled = value & 1,
            4 => reload = value,
            _ => (current, counted) = (0, 0),
        }
        let cycles = rng.u64(..30);
        board.run(cycles);
        for _ in 0..cycles * u64::from(enabled) {
            counted |= u32::from(current == 1);
            current = current.checked_sub(1).unwrap_or(reload);
        }
        assert_eq!((word(&mut board, CSR + 8), word(&mut board, CSR) >> 16), (current, counted));
    }
}

#[test]
fn code_in_ram_can_change_code_in_flash_once_that_is_writable() {
    let (movs_r2, strh_r1_at_r0, bkpt) = (0x2200u16, 0x8001u16, 0xBE00u16);
    let mut board = Board::new(MemoryMap::default());
    board.write(0x100, [movs_r2, bkpt].map(u16::to_le_bytes).as_flattened()).unwrap();
    board.write(RAM, [strh_r1_at_r0, bkpt].map(u16::to_le_bytes).as_flattened()).unwrap();
    board.set_register(Register::Xpsr, 1 << 24);
    board.set_register(Register::R(0), 0x100);
    board.set_register(Register::R(1), u32::from(movs_r2) + 7);
    let original = board.snapshot();
    let run_from = |board: &mut Board, pc| {
        board.set_register(Register::PC, pc);
        (board.run(100), board.register(Register::R(2)))
    };
    assert_eq!(run_from(&mut board, RAM).0, Halt::Fault(Fault::ReadOnly(0x100)));
    board.set_flash_writable(true);
    for _ in 0..2 {
        board.restore(&original);
        assert_eq!(run_from(&mut board, 0x100), (Halt::Bkpt(0), 0));
        assert_eq!(run_from(&mut board, RAM).0, Halt::Bkpt(0));
        assert_eq!(run_from(&mut board, 0x100), (Halt::Bkpt(0), 7));
    }
}

#[test]
fn a_debugger_is_told_where_memory_ends() {
    let mut board = Board::new(MemoryMap::default());
    assert_eq!(board.read(0x203F_FFFD, &mut [0; 8]), Err(NoMemory(0x2040_0000)));
    assert_eq!(board.write(u32::MAX, &[0; 2]), Err(NoMemory(u32::MAX)));
}

#[test]
fn random_code_with_random_registers_never_panics() {
    let mut rng = Rng::with_seed(5);
    let flash = Region { start: 0, size: 0x1_0000 };
    let mut board = Board::new(MemoryMap { flash, ..MemoryMap::default() });
    let mut code = vec![0; flash.size as usize];
    rng.fill(&mut code);
    board.write(0, &code).unwrap();
    let places = [0, RAM, 0x4000_4000, 0xE000_E000, 0xE000_E100, 0xE000_E400, 0xE000_ED00, !63];
    for round in 0..200_000 {
        if round % 16 == 0 {
            board.reset();
        }
        for number in 0..15 {
            let near = rng.choice(places).unwrap() + 4 * rng.u32(..16);
            board.set_register(Register::R(number), if rng.bool() { near } else { rng.u32(..) });
        }
        board.set_register(Register::PC, rng.u32(..flash.size));
        board.set_register(Register::Xpsr, 1 << 24);
        let before = board.cycles();
        if board.run(200) == Halt::Paused {
            assert!(board.cycles() >= before + 200);
        }
        board.step();
    }
}
