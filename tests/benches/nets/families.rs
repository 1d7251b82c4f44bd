//! Nets that are too large to list, with faults whose distance is known.

pub struct Question {
    pub net: String,
    /// In Tina's format.
    pub text: String,
    pub about: &'static str,
    pub fault: String,
    pub shortest: Option<usize>,
}

/// In these, `#` is the number of a component and `@` that of the next in the ring.
const EITHER_FORK: &str = "pl think# (1)\npl fork# (1)
tr a# think# fork# -> left#\ntr b# think# fork@ -> right#
tr c# left# fork@ -> eat#\ntr d# right# fork# -> eat#\ntr e# eat# -> think# fork# fork@\n";
const LEFT_FORK: &str = "pl think# (1)\npl fork# (1)
tr a# think# -> hungry#\ntr b# hungry# fork# -> left#\ntr c# left# fork@ -> eat#
tr d# eat# -> full# fork#\ntr e# full# -> think# fork@\n";
const INHIBITED: &str = "pl think# (1)
tr a# think# used#?-1 -> left# used#\ntr b# left# used@?-1 -> eat# used@
tr c# eat# used# used@ -> think#\n";
const LOCKS: &str = "pl p# (1)\npl q# (1)\npl A# (1)\npl B# (1)
tr a# p# A# -> pa#\ntr b# pa# B# -> pb#\ntr c# pb# -> p# A# B#
tr d# q# B# -> qb#\ntr e# qb# A# -> qa#\ntr f# qa# -> q# A# B#\n";
const JOBS: &str = "pl new# (1)\npl off# (1)
tr a# new# -> ready#\ntr b# off# -> on#\ntr c# on# ready#?1 -> off#
tr d# ready# on#?1 -> made#\ntr e# made# -> done#\ntr f# made# -> new#\n";
const KANBAN_CELL: &str =
    "pl P# (50)\ntr ok# M# -> Out#\ntr redo# M# -> Back#\ntr back# Back# -> M#\n";
const KANBAN_LINKS: &str = "tr enter P3 -> M3\ntr split P1 P2 Out3 -> P3 M1 M2
tr join Out1 Out2 P0 -> P1 P2 M0\ntr leave Out0 -> P0\n";

fn ring(part: &str, size: usize) -> String {
    let numbered =
        |it: usize| part.replace('#', &it.to_string()).replace('@', &((it + 1) % size).to_string());
    (0..size).map(numbered).collect()
}

/// The part with each of the numbers, and the word between them.
fn joined(part: &str, word: &str, numbers: impl Iterator<Item = usize>) -> String {
    Vec::from_iter(numbers.map(|it| part.replace('#', &it.to_string()))).join(word)
}

pub fn questions() -> Vec<Question> {
    let mut all = Vec::new();
    let mut ask = |net: &str, text: &str, about, fault: &str, shortest| {
        all.push(Question {
            net: net.into(),
            text: text.into(),
            about,
            fault: fault.into(),
            shortest,
        });
    };
    // Each with the steps of one philosopher to hold one fork, and to eat.
    for (size, manner, part, holding, eating) in [
        (50, "either fork first", EITHER_FORK, 1, 2),
        (100, "left fork first", LEFT_FORK, 2, 3),
        (50, "inhibitor arcs", INHIBITED, 1, 2),
    ] {
        let (net, text) = (format!("{size} philosophers, {manner}"), ring(part, size));
        let alternate = joined("eat# >= 1", " and ", (0..size).step_by(2));
        ask(&net, &text, "Deadlock", "deadlock", Some(size * holding));
        ask(&net, &text, "Every other one eats", &alternate, Some(size / 2 * eating));
        ask(&net, &text, "Two neighbours eat", "eat0 + eat1 >= 2", None);
    }
    let kanban = ring(KANBAN_CELL, 4) + KANBAN_LINKS;
    ask("Kanban-50", &kanban, "50 parts are finished", "Out0 = 50", Some(350));
    ask("Kanban-50", &kanban, "No card is left", "P0 + P1 + P2 + P3 = 0", Some(500));
    ask("Kanban-50", &kanban, "Deadlock", "deadlock", None);
    ask("40 pairs of locks", &ring(LOCKS, 40), "Deadlock", "deadlock", Some(80));
    let jobs = ring(JOBS, 40);
    ask("40 jobs", &jobs, "All are done", &joined("done# = 1", " and ", 0..40), Some(160));
    ask("40 jobs", &jobs, "30 are done", &(joined("done#", " + ", 0..40) + " >= 30"), Some(120));
    all
}
