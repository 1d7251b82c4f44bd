//! Removes steps from a failing test until none can go.

/// So many of the last steps are first tried alone.
const MAX_TAIL: usize = 8;

/// Shrinks `steps` in place. `fails` runs a candidate and, if it still fails, says after how many
/// steps. After an error, `steps` is the shortest that was seen to fail.
pub fn shrink<T: Clone, E>(
    steps: &mut Vec<T>,
    mut fails: impl FnMut(&[T]) -> Result<Option<usize>, E>,
) -> Result<(), E> {
    // A chained test often comes back to where it began, by a round that cannot go bit by bit.
    for length in 1..steps.len().min(MAX_TAIL + 1) {
        let tail = &steps[steps.len() - length..];
        if let Some(length) = fails(tail)? {
            *steps = tail[..length].to_vec();
            break;
        }
    }
    let mut width = steps.len() / 2;
    loop {
        let before = steps.len();
        // Removing the last step alone gives a prefix, which has passed already.
        let mut start = 0;
        while width > 0 && start + width < steps.len() {
            let mut candidate = [&steps[..start], &steps[start + width..]].concat();
            match fails(&candidate)? {
                Some(length) => {
                    candidate.truncate(length);
                    *steps = candidate;
                }
                // Steps often cancel in pairs, such as open and close, so short runs are tried everywhere.
                None => start += if width <= 4 { 1 } else { width },
            }
        }
        width = match width {
            _ if steps.len() < before && width <= 4 => (steps.len() / 2).min(4),
            0 | 1 => return Ok(()),
            2..=4 => width - 1,
            _ => (width / 2).max(4),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_back_to_the_start_is_removed() {
        let mut steps = vec!["offer", "ack", "stop", "start", "wait"];
        let fails = |steps: &[&str]| [1, 5].into_iter().find(|&length| length == steps.len());
        shrink(&mut steps, |steps| Ok::<_, ()>(fails(steps))).unwrap();
        assert_eq!(steps, ["wait"]);
    }

    #[test]
    fn the_result_fails_and_no_step_of_it_can_go() {
        for seed in 0..500 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let machine: Vec<usize> = (0..12 * 3).map(|_| rng.usize(..12)).collect();
            let fails = |steps: &[usize]| {
                let mut state = 0;
                let wrong = steps.iter().position(|input| {
                    state = machine[state * 3 + input];
                    state == 11
                });
                wrong.map(|index| index + 1)
            };
            let mut steps: Vec<_> = (0..200).map(|_| rng.usize(..3)).collect();
            let Some(length) = fails(&steps) else { continue };
            steps.truncate(length);
            shrink(&mut steps, |steps| Ok::<_, ()>(fails(steps))).unwrap();
            assert_eq!(fails(&steps), Some(steps.len()));
            for index in 0..steps.len() {
                assert_eq!(
                    fails(&[&steps[..index], &steps[index + 1..]].concat()),
                    None,
                    "seed {seed}"
                );
            }
        }
    }
}
