use std::ops::Index;

/// Many short lists in one allocation, since they are made anew for each mutant.
pub struct Lists<T> {
    items: Vec<T>,
    /// Where each list begins, and where the last one ends.
    starts: Vec<u32>,
}

impl<T: Copy> Lists<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), starts: vec![0] }
    }

    /// So many lists, of items that each come with the number of their list.
    pub fn grouped(lists: usize, pairs: &[(u32, T)]) -> Self {
        let mut starts = vec![0; lists + 1];
        pairs.iter().for_each(|pair| starts[pair.0 as usize] += 1);
        (0..lists).for_each(|list| starts[list + 1] += starts[list]);
        let mut items = Vec::from_iter(pairs.iter().map(|pair| pair.1));
        for &(list, item) in pairs.iter().rev() {
            starts[list as usize] -= 1;
            items[starts[list as usize] as usize] = item;
        }
        Self { items, starts }
    }

    pub fn push(&mut self, list: impl Iterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
    }

    pub fn iter(&self) -> impl Iterator<Item = &[T]> {
        self.starts.windows(2).map(|ends| &self.items[ends[0] as usize..ends[1] as usize])
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The items of all lists, one after another.
    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: u32) -> &[T] {
        &self.items[self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize]
    }
}
