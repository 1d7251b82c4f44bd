//! The numbers that SPIN gives to statements as it reads them.

use hashbrown::HashMap;

use crate::spec::{Marks, Spec};
use crate::syntax::{BlockKind, Program, Statement, StatementKind, descendants};

/// For each compiled statement, the number of the step that it begins.
pub struct Numbers(Vec<u32>);

impl Numbers {
    /// Statements are compiled in SPIN's order, so only the exceptions are dealt with here.
    pub fn new(program: &Program, spec: &Spec) -> Self {
        let all = 1..spec.locations.len() as u32;
        let mut compiled: HashMap<u32, Vec<u32>> = HashMap::new();
        for (id, statement) in all.clone().filter_map(|it| Some((spec.statement(it).id?, it))) {
            compiled.entry(id).or_default().push(statement);
        }
        let own =
            |statement: &Statement| compiled.get(&statement.id).map_or(&[][..], Vec::as_slice);
        let statements = Vec::from_iter(program.processes().flat_map(|it| descendants(&it.body)));

        // Each with the statement that it comes before. `None` is one that only SPIN has.
        let mut order = Vec::from_iter(all.map(|it| (it, Some(it))));
        for statement in &statements {
            match &statement.kind {
                // The escape is finished before what it escapes from.
                StatementKind::Unless { body, .. } => {
                    for &late in own(body).iter().rev().take(closing_numbers(body)) {
                        order[late as usize - 1].0 = own(statement)[0];
                    }
                }
                // Such a label is put on a `skip` that is made for it, and that is the step.
                StatementKind::Goto(_) | StatementKind::Break if is_marked(statement) => {
                    order.extend(own(statement).iter().map(|&it| (it, None)));
                }
                _ => {}
            }
        }
        order.sort_unstable();

        let mut numbers = vec![0; spec.locations.len()];
        for (number, (_, statement)) in (0..).zip(order) {
            statement.inspect(|&it| numbers[it as usize] = number);
        }
        // A `d_step` is one step. The outermost comes first here, and so is done last.
        for statement in statements.iter().rev() {
            if let (StatementKind::Block(BlockKind::DStep, body), &[whole]) =
                (&statement.kind, own(statement))
            {
                descendants(body)
                    .flat_map(own)
                    .for_each(|&it| numbers[it as usize] = numbers[whole as usize]);
            }
        }
        Self(numbers)
    }

    pub fn of(&self, statement: u32) -> u32 {
        self.0[statement as usize]
    }

    /// A compiled statement that has the number.
    pub fn statement(&self, number: u32) -> Option<u32> {
        (1..self.0.len() as u32).find(|&statement| self.of(statement) == number)
    }
}

/// How many numbers a statement gets once all its parts have theirs.
fn closing_numbers(statement: &Statement) -> usize {
    match statement.kind {
        StatementKind::If(_) | StatementKind::Select { listed: true, .. } => 2,
        StatementKind::Do(_) | StatementKind::For { .. } | StatementKind::Select { .. } => 3,
        _ => 1,
    }
}

fn is_marked(statement: &Statement) -> bool {
    statement.labels.iter().any(|label| Marks::of(&label.text) != Marks::default())
}
