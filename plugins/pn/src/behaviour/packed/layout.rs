//! Where each place's count lies in a packed marking.

use mutrig_sdk::views::net::PlaceId;

/// A field never spans two words, and fields keep their order whatever their widths.
pub struct Layout {
    /// One for each place.
    pub fields: Vec<Field>,
    pub words: usize,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub word: usize,
    pub shift: u32,
    /// The largest number that fits, which has all its bits set.
    pub most: u64,
    /// Where a group shares the field, the number that says that this place has the token.
    pub code: Option<u64>,
}

impl Field {
    pub fn mask(self) -> u64 {
        self.most << self.shift
    }

    /// What one token adds to the word.
    pub fn unit(self) -> u64 {
        self.code.unwrap_or(1) << self.shift
    }
}

/// The bits that a count needs.
pub fn width(count: i64) -> u32 {
    count.max(1).ilog2() + 1
}

impl Layout {
    /// Gives each group a field, and each other place at least its width. Unless the net seems
    /// safe, the narrow ones share the bits that would go unused.
    pub fn new(widths: &[u32], groups: &[Vec<PlaceId>]) -> Self {
        let tight = Self::at_least(widths, groups, 1);
        let widest = widths.iter().copied().max().filter(|&widest| widest > 1);
        let floors = 2..=widest.map_or(0, |widest| (widest + 4).min(62));
        let roomy = floors.map(|floor| Self::at_least(widths, groups, floor));
        roomy.take_while(|layout| layout.words == tight.words).last().unwrap_or(tight)
    }

    fn at_least(widths: &[u32], groups: &[Vec<PlaceId>], floor: u32) -> Self {
        let (mut word, mut used) = (0, 0);
        let mut next = |width: u32| {
            if used + width > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += width;
            Field { word, shift: used - width, most: (1 << width) - 1, code: None }
        };
        let mut shared = vec![None; widths.len()];
        for group in groups {
            let field = next(width(group.len() as i64));
            for (&place, code) in group.iter().zip(1..) {
                shared[place as usize] = Some(Field { code: Some(code), ..field });
            }
        }
        let field =
            |(shared, &width): (Option<_>, &u32)| shared.unwrap_or_else(|| next(width.max(floor)));
        let fields = shared.into_iter().zip(widths).map(field).collect();
        Self { fields, words: word + 1 }
    }

    pub fn pack(&self, counts: &[i64]) -> Vec<u64> {
        let mut state = vec![0; self.words];
        for (field, &count) in self.fields.iter().zip(counts) {
            state[field.word] |= count as u64 * field.unit();
        }
        state
    }

    #[inline]
    pub fn count(&self, state: &[u64], place: PlaceId) -> i64 {
        let field = self.fields[place as usize];
        let number = state[field.word] >> field.shift & field.most;
        field.code.map_or(number as i64, |code| (number == code).into())
    }

    pub fn unpack(&self, state: &[u64]) -> Vec<i64> {
        (0..self.fields.len() as u32).map(|place| self.count(state, place)).collect()
    }
}
