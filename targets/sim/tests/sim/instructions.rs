//! Seeded random sequences of every instruction, compared with QEMU's Cortex-M0 after each one.

use std::collections::BTreeSet;

use fastrand::Rng;
use mutrig_debug::Stop;

use crate::support::{Firmware, PATIENCE, RAM, words};

const LOG: u32 = RAM + 0x2000;
const LOG_RECORDS: usize = 100;
const RECORD_WORDS: usize = 17;
const RECORD: &str = "r4-r7, sp, r8-r11, r0-r3, r12, lr, pc, xpsr";
const SEQUENCE: usize = 6000;

/// Each encoding, with what it needs to stay inside memory. [`operand`] explains the letters.
const FORMS: &str = "
    adcs $d, $m | ands $d, $m | bics $d, $m | eors $d, $m | orrs $d, $m | sbcs $d, $m | muls $d, $m
    lsls $d, $m | lsrs $d, $m | asrs $d, $m | rors $d, $m | mvns $d, $m | negs $d, $m | movs $d, $m
    tst $d, $m | cmp $d, $m | cmn $d, $m | cmp $d, #$8 | cmp $h, $g | cmp $g, $h | cmp $g, sp
    adds $n, $d, $m | subs $n, $d, $m | adds $n, $m, #$3 | subs $n, $m, #$3
    adds $d, #$8 | subs $d, #$8 | movs $d, #$8
    lsls $d, $m, #$5 | lsrs $d, $m, #$5 + 1 | asrs $d, $m, #$5 + 1
    sxtb $d, $m | sxth $d, $m | uxtb $d, $m | uxth $d, $m | rev $d, $m | rev16 $d, $m | revsh $d, $m
    add $g, $h | add $h, $g | add $g, pc | add $g, sp | mov $g, $h | mov $h, $g | mov $g, pc | mov $g, sp
    add $d, sp, #4 * $8 | add $d, pc, #4 * $8 | ldr $d, [pc, #4 * $8]
    $S; add sp, #4 * $7 | $S; sub sp, #4 * $7 | $S; put $o, 4 * $8; add sp, $o
    $S; ldr $d, [sp, #4 * $8] | $S; str $d, [sp, #4 * $8]
    $S; push {$l} | $S; push {$l, lr} | $S; push {lr} | $S; pop {$l}
    put $b, $a; ldr $d, [$b, #4 * $5] | put $b, $a; str $d, [$b, #4 * $5]
    put $b, $a + 2 * $3; ldrh $d, [$b, #2 * $5] | put $b, $a + 2 * $3; strh $d, [$b, #2 * $5]
    put $b, $a + $3; ldrb $d, [$b, #$5] | put $b, $a + $3; strb $d, [$b, #$5]
    put $b, $v; put $o, $a - $v; ldr $d, [$b, $o] | put $b, $v; put $o, $a - $v; str $d, [$b, $o]
    put $b, $a; put $o, 2 * $8; ldrh $d, [$b, $o] | put $b, $a; put $o, 2 * $8; strh $d, [$b, $o]
    put $b, $a; put $o, $8; ldrb $d, [$b, $o] | put $b, $a; put $o, $8; strb $d, [$b, $o]
    put $b, $a; put $o, 2 * $8; ldrsh $d, [$b, $o] | put $b, $a; put $o, $8; ldrsb $d, [$b, $o]
    put r0, $a; stm r0!, {r0, r3, r7} | put $b, $a; stm $b!, {$l}
    put $b, $a; ldm $b!, {$l} | put $b, $a; ldm $b, {$L}
    b$c 1f; mov $g, pc; 1: | b 2f; 1: mov $g, pc; b 3f; 2: b$c 1b; 3: | cmp $d, $m; b$c 1f; mov $g, pc; 1:
    b 1f; .space 8 * $5; 1: | b 2f; 1: b 3f; .space 8 * $5; 2: b 1b; 3:
    bl 1f; .space 2 * $5; 1: | b 2f; 1: bx lr; .space 2 * $5; 2: bl 1b
    put $b, 1f + 1; mov $g, $b; bx $g; udf 0; 1: | put $b, 1f + 1; mov $g, $b; blx $g; udf 0; 1:
    put $b, 1f + $1; mov pc, $b; udf 0; 1: | put $b, 2 + $1; add pc, $b; udf 0; udf 0
    $S; put $b, 1f + 1; push {$b}; push {$l}; pop {$l, pc}; udf 0; 1:
    mrs $g, apsr | mrs $g, ipsr | mrs $g, epsr | mrs $g, xpsr | mrs $g, iapsr | mrs $g, eapsr
    mrs $g, iepsr | mrs $g, msp | mrs $g, psp | mrs $g, control
    put $b, $f; mov $g, $b; msr apsr_nzcvq, $g | put $b, $f; msr xpsr_nzcvq, $b | msr ipsr, $g | msr epsr, $g
    msr primask, $m; mrs $g, primask; cpsie i | cpsid i; mrs $g, primask; cpsie i
    put $b, $s + $1; msr psp, $b | put $b, 0x20004000 - 4 * $5 + $1; msr msp, $b
    put $b, $1; msr control, $b; mrs $g, control; mov $h, sp; put $b, 2; msr control, $b
    nop | .inst.n 0xbf00 | yield | sev; wfe | dsb | dmb | isb | put $b, $a; svc $8
";

/// `$d`, `$m` and `$n` are low registers, `$b` and `$o` two different ones, `$h` a high one and
/// `$g` any. A digit is a number of that many bits, `$v` any value, `$f` flags, `$a` an address
/// and `$c` a condition. `$l` is a list without `$b` and `$L` one with it. `$S` puts the stack at `$s`.
fn operand(letter: char, base: u8, rng: &mut Rng) -> String {
    let register = |number| format!("r{number}");
    let other = (base + rng.u8(1..8)) % 8;
    let mut list = |with_base: bool| {
        let members =
            (0..8).filter(|&n| if n == base { with_base } else { n == other || rng.bool() });
        members.map(register).collect::<Vec<_>>().join(", ")
    };
    match letter {
        'l' | 'L' => list(letter == 'L'),
        'd' | 'm' | 'n' => register(rng.u8(..8)),
        'b' => register(base),
        'o' => register(other),
        'h' => register(rng.choice([8, 9, 10, 11, 12, 14]).unwrap()),
        'g' => register(rng.u8(..13)),
        'v' => value(rng).to_string(),
        // QEMU keeps the Q flag, which ARMv6-M does not have.
        'f' => (rng.u32(..) & !(1 << 27)).to_string(),
        'a' => (RAM + 4 * rng.u32(..0x300)).to_string(),
        's' => (RAM + 0x1400 + 4 * rng.u32(..0x100)).to_string(),
        'c' => rng
            .choice(Vec::from_iter("eq ne cs cc mi pl vs vc hi ls ge lt gt le".split(' ')))
            .unwrap()
            .into(),
        bits => rng.u32(..1 << bits.to_digit(10).unwrap()).to_string(),
    }
}

/// Half of them lie where a carry, an overflow or a shift changes its behaviour.
fn value(rng: &mut Rng) -> u32 {
    let edges = [0, 0, 32, 32, 0x80, 0x100, 0x8000, 0x8000_0000, 0x8000_0000u32];
    match rng.u8(..4) {
        0 | 1 => rng.choice(edges).unwrap().wrapping_add_signed(rng.i32(-1..=1)),
        2 => rng.u32(..70),
        _ => rng.u32(..),
    }
}

fn instance(form: &str, rng: &mut Rng) -> String {
    let mut text = form.replace("$S", "put $b, $s; mov sp, $b");
    for register in ["$d", "$m"] {
        if form.contains(register) && rng.bool() {
            text = format!("put {register}, {}; {text}", value(rng));
        }
    }
    if rng.u8(..4) == 0 {
        text = format!("put $b, $f; msr apsr_nzcvq, $b; {text}");
    }
    let base = rng.u8(..8);
    while let Some(letter) = text.split_once('$').and_then(|(_, rest)| rest.chars().next()) {
        text = text.replace(&format!("${letter}"), &operand(letter, base, rng));
    }
    if text.contains("svc") { text } else { text + "; svc 0" }
}

/// Gives the forms that both boards were seen to run alike.
fn compare(forms: &[&'static str], seed: u64) -> BTreeSet<&'static str> {
    let rng = &mut Rng::with_seed(seed);
    let chosen: Vec<_> = (0..SEQUENCE).map(|_| *rng.choice(forms).unwrap()).collect();
    let lines: Vec<_> = chosen.iter().map(|form| instance(form, rng)).collect();
    let source = format!(
        "LOG = {LOG}; LOG_RECORDS = {LOG_RECORDS}; RECORD_WORDS = {RECORD_WORDS}\n\
         .include \"recorder.s\"\n{}\n.space 1024\n",
        lines.join("\n")
    );
    let firmware = Firmware::build("random.s", &source, &[]);
    let log_full = firmware.address("log_full");
    let mut ports = [firmware.on_sim(), firmware.on_qemu("microbit")];
    let mut seen = BTreeSet::new();
    for (lines, chosen) in lines.chunks(LOG_RECORDS).zip(chosen.chunks(LOG_RECORDS)) {
        let [ours, theirs] = ports.each_mut().map(|port| {
            port.arm(&[log_full]).unwrap();
            assert_eq!(port.resume(PATIENCE).unwrap(), Stop::Breakpoint(log_full), "seed {seed}");
            (words(port, LOG.into(), LOG_RECORDS * RECORD_WORDS), words(port, RAM.into(), 0x800))
        });
        let records = ours.0.chunks(RECORD_WORDS).zip(theirs.0.chunks(RECORD_WORDS));
        for ((ours, theirs), (line, form)) in records.zip(lines.iter().zip(chosen)) {
            assert!(
                ours == theirs,
                "seed {seed}: {line}\n{RECORD}\nsim  {ours:x?}\nQEMU {theirs:x?}"
            );
            seen.insert(*form);
        }
        assert!(ours.1 == theirs.1, "seed {seed}: memory differs after:\n{}", lines.join("\n"));
    }
    seen
}

#[test]
fn every_instruction_agrees_with_qemu() {
    let forms: Vec<_> = FORMS.trim().split(['|', '\n']).map(str::trim).collect();
    for seed in 0..5 {
        assert_eq!(compare(&forms, seed), forms.iter().copied().collect(), "seed {seed}");
    }
}
