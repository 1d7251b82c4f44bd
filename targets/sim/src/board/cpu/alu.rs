//! Arithmetic that sets the condition flags. Each operation gives its result.

#[derive(Clone, Copy, Default)]
pub struct Flags {
    negative: bool,
    zero: bool,
    pub carry: bool,
    overflow: bool,
}

impl Flags {
    pub fn from_bits(apsr: u32) -> Self {
        let [negative, zero, carry, overflow] = [31, 30, 29, 28].map(|bit| apsr >> bit & 1 != 0);
        Self { negative, zero, carry, overflow }
    }

    pub fn bits(self) -> u32 {
        let flags = [self.negative, self.zero, self.carry, self.overflow];
        flags.into_iter().fold(0, |bits, flag| bits << 1 | u32::from(flag)) << 28
    }

    #[inline(always)]
    pub fn hold(&self, condition: u8) -> bool {
        let holds = match condition >> 1 {
            0 => self.zero,
            1 => self.carry,
            2 => self.negative,
            3 => self.overflow,
            4 => self.carry && !self.zero,
            5 => self.negative == self.overflow,
            _ => self.negative == self.overflow && !self.zero,
        };
        holds != (condition & 1 != 0)
    }

    #[inline(always)]
    pub fn test(&mut self, result: u32) -> u32 {
        self.negative = result >> 31 != 0;
        self.zero = result == 0;
        result
    }

    #[inline(always)]
    pub fn add(&mut self, a: u32, b: u32, carry: bool) -> u32 {
        let result;
        (result, self.carry) = a.carrying_add(b, carry);
        self.overflow = ((a ^ result) & (b ^ result)) >> 31 != 0;
        self.test(result)
    }

    #[inline(always)]
    pub fn subtract(&mut self, a: u32, b: u32) -> u32 {
        self.add(a, !b, true)
    }

    #[inline(always)]
    pub fn shift_left(&mut self, value: u32, by: u8) -> u32 {
        let wide = u64::from(value) << by.min(33);
        self.shifted(wide as u32, by, wide >> 32 & 1 != 0)
    }

    #[inline(always)]
    pub fn shift_right(&mut self, value: u32, by: u8) -> u32 {
        let wide = u64::from(value) << 1 >> by.min(33);
        self.shifted((wide >> 1) as u32, by, wide & 1 != 0)
    }

    #[inline(always)]
    pub fn shift_right_signed(&mut self, value: u32, by: u8) -> u32 {
        let wide = i64::from(value as i32) << 1 >> by.min(33);
        self.shifted((wide >> 1) as u32, by, wide & 1 != 0)
    }

    pub fn rotate_right(&mut self, value: u32, by: u8) -> u32 {
        let result = value.rotate_right(by.into());
        self.shifted(result, by, result >> 31 != 0)
    }

    #[inline(always)]
    fn shifted(&mut self, result: u32, by: u8, last_bit_out: bool) -> u32 {
        if by != 0 {
            self.carry = last_bit_out;
        }
        self.test(result)
    }
}
