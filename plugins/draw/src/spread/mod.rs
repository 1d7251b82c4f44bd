//! Places boxes with no regard to rows, so that the lines between them are short and straight. That
//! suits graphs with many cycles, and its time has a bound.
//!
//! `stress` finds the rough shape. `tidy` parts the boxes, and moves them out of the lines' way.

mod stress;
mod tidy;

use crate::geometry::{Area, Point};

/// The centre of each box. No two boxes overlap, and the same graph always gets the same places.
pub fn spread(sizes: &[Point], lines: &[[usize; 2]]) -> Vec<Point> {
    let mut neighbours = vec![Vec::new(); sizes.len()];
    for &[one, other] in lines {
        if one != other && !neighbours[one].contains(&other) {
            neighbours[one].push(other);
            neighbours[other].push(one);
        }
    }
    let mut random = fastrand::Rng::with_seed(0);
    let centres = stress::shape(sizes, &neighbours, &mut random);
    let boxes = centres.into_iter().zip(sizes).map(|(centre, &size)| Area { centre, size });
    tidy::tidy(boxes.collect(), &neighbours, &mut random)
}
