//! Random expressions, worked out plainly while their text is made.

use fastrand::Rng;
use mutrig_vdm::Interval;

use crate::{NAMES, parse};

struct Generator {
    rng: Rng,
    values: [i64; 3],
}

impl Generator {
    fn number(&mut self, depth: u32) -> (String, i64) {
        if depth == 0 {
            let (variable, constant) = (self.rng.usize(..4), self.rng.i64(0..4));
            return match self.values.get(variable) {
                Some(&value) => (NAMES[variable].into(), value),
                None => (constant.to_string(), constant),
            };
        }
        let (a, x) = self.number(depth - 1);
        let other_depth = self.rng.u32(..depth);
        let (b, y) = self.number(other_depth);
        let d = self.rng.choice([-3, -1, 2, 3]).unwrap();
        match self.rng.u8(..9) {
            0 => (format!("({a} + {b})"), x + y),
            1 => (format!("({a} - {b})"), x - y),
            2 if depth == 1 => (format!("({a} * {b})"), x * y),
            3 => (format!("({a} div {d})"), x / d),
            4 => (format!("({a} rem {d})"), x % d),
            5 => (format!("({a} mod {d})"), x - d * (x as f64 / d as f64).floor() as i64),
            6 => (format!("(abs {a})"), x.abs()),
            7 => {
                let (condition, holds) = self.condition(depth - 1);
                (format!("(if {condition} then {a} else {b})"), if holds { x } else { y })
            }
            _ => (format!("({d} * {a})"), d * x),
        }
    }

    fn condition(&mut self, depth: u32) -> (String, bool) {
        let (text, holds) = if depth == 0 || self.rng.bool() {
            let [(a, x), (b, y), (c, z)] = [depth, depth / 2, 0].map(|depth| self.number(depth));
            match self.rng.u8(..8) {
                0 => (format!("{a} = {b}"), x == y),
                1 => (format!("{a} <> {b}"), x != y),
                2 => (format!("{a} < {b}"), x < y),
                3 => (format!("{a} <= {b}"), x <= y),
                4 => (format!("{a} > {b}"), x > y),
                5 => (format!("{a} >= {b}"), x >= y),
                6 => (format!("{a} not in set {{{b}, 1, {c}, 3}}"), ![y, 1, z, 3].contains(&x)),
                _ => (format!("{a} in set {{{b}, ..., {c}}}"), (y..=z).contains(&x)),
            }
        } else {
            let [(a, x), (b, y), (c, z)] = [depth - 1; 3].map(|depth| self.condition(depth));
            match self.rng.u8(..6) {
                0 => (format!("{a} and {b}"), x && y),
                1 => (format!("{a} or {b}"), x || y),
                2 => (format!("{a} => {b}"), !x || y),
                3 => (format!("{a} <=> {b}"), x == y),
                4 => (format!("not {a}"), !x),
                _ => (format!("if {a} then {b} else {c}"), if x { y } else { z }),
            }
        };
        (format!("({text})"), holds)
    }
}

#[test]
fn evaluation_is_exact_on_values_and_sound_on_intervals() {
    let mut decided = 0;
    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let values = [(); 3].map(|()| rng.i64(-3..6));
        let around = values.map(|value| {
            let mut slack = || Some(rng.i128(0..4)).filter(|&slack| slack < 3);
            let value = i128::from(value);
            Interval { low: slack().map(|it| value - it), high: slack().map(|it| value + it) }
        });
        let (text, expected) = Generator { rng, values }.condition(seed as u32 % 4);
        let formula = parse(&text).unwrap();

        let used = formula.variables();
        let value =
            |variable| values[used.contains(&variable).then_some(variable).unwrap() as usize];
        assert_eq!(formula.holds(&value), expected, "{text} with {values:?}");
        assert_eq!(
            formula.judge(&|it| Interval::exactly(value(it).into())),
            Some(expected),
            "{text}"
        );
        let judged = formula.judge(&|variable| around[variable as usize]);
        assert_ne!(judged, Some(!expected), "{text} with {around:?}");
        decided += u32::from(judged.is_some());
    }
    assert!(decided > 5_000, "only {decided} were decided");
}

#[test]
fn damaged_text_never_panics() {
    let mut refused = 0;
    for seed in 0..10_000 {
        let mut generator = Generator { rng: Rng::with_seed(seed), values: [0; 3] };
        let mut text: Vec<char> = generator.condition(2).0.chars().collect();
        let at = generator.rng.usize(..text.len());
        text[at] = generator.rng.choice("\"`\\{}(.,é≥ 9-".chars().collect::<Vec<_>>()).unwrap();
        refused += u32::from(parse(&String::from_iter(text)).is_err());
    }
    assert!(refused > 5_000);
}
