//! Makes distances on the page follow those in the graph, by stochastic gradient descent.

use std::collections::VecDeque;

use fastrand::Rng;

use crate::geometry::Point;

/// Of a line, between the borders of its boxes.
const LENGTH: f64 = 60.0;
const WIDENING: f64 = 1.3;
const ROUNDS: usize = 30;
const MAX_PAIRS_IN_A_ROUND: usize = 60_000;

pub fn shape(sizes: &[Point], neighbours: &[Vec<usize>], random: &mut Rng) -> Vec<Point> {
    let count = sizes.len();
    let distances = Vec::from_iter((0..count).map(|from| distances(from, sizes, neighbours)));
    let finite = distances.iter().flatten().filter(|it| it.is_finite());
    let longest = finite.fold(2.0 * LENGTH, |longest, &it| it.max(longest));
    // Parts that no line joins keep about as far apart as they would be in a square.
    let apart = (longest / 2.0).max(LENGTH * (count as f64).sqrt());
    let mut places = Vec::from_iter((0..count).map(|_| [random.f64(), random.f64()]));
    let (first, last) = (longest.max(apart).powi(2), 0.05 * LENGTH.powi(2));
    for round in 0..ROUNDS {
        let rate = first * (last / first).powf(round as f64 / (ROUNDS - 1) as f64);
        for _ in 0..(count * count).min(MAX_PAIRS_IN_A_ROUND) {
            let one = random.usize(..count);
            // Neighbours matter most, and in a large graph chance alone would seldom pick them.
            let near = random.choice(&neighbours[one]).filter(|_| random.u8(..8) == 0);
            let other = near.map_or_else(|| random.usize(..count), |&it| it);
            let wanted = Some(distances[one][other]).filter(|it| it.is_finite()).unwrap_or(apart);
            let offset = [places[one][0] - places[other][0], places[one][1] - places[other][1]];
            let length = offset[0].hypot(offset[1]).max(f64::EPSILON);
            let pull = (rate / (wanted * wanted)).min(1.0) * (length - wanted) / (2.0 * length);
            for (end, sign) in [(one, -pull), (other, pull)] {
                places[end] =
                    [places[end][0] + sign * offset[0], places[end][1] + sign * offset[1]];
            }
        }
    }
    lying(places)
}

fn distances(from: usize, sizes: &[Point], neighbours: &[Vec<usize>]) -> Vec<f64> {
    let radius = |id: usize| (sizes[id][0] + sizes[id][1]) / 4.0;
    let (mut distances, mut open) = (vec![f64::INFINITY; sizes.len()], VecDeque::from([from]));
    distances[from] = 0.0;
    while let Some(one) = open.pop_front() {
        for &other in &neighbours[one] {
            if distances[other].is_infinite() {
                distances[other] = distances[one] + radius(one) + LENGTH + radius(other);
                open.push_back(other);
            }
        }
    }
    distances
}

/// Turns the picture so that it is wide, with the first box on the left.
fn lying(places: Vec<Point>) -> Vec<Point> {
    let mean =
        [0, 1].map(|axis| places.iter().map(|it| it[axis]).sum::<f64>() / places.len() as f64);
    let places = Vec::from_iter(places.iter().map(|it| [it[0] - mean[0], it[1] - mean[1]]));
    let moment =
        |one: usize, other: usize| places.iter().map(|it| it[one] * it[other]).sum::<f64>();
    let (sin, cos) = ((2.0 * moment(0, 1)).atan2(moment(0, 0) - moment(1, 1)) / 2.0).sin_cos();
    let turn = |&[x, y]: &Point| [WIDENING * (x * cos + y * sin), (y * cos - x * sin) / WIDENING];
    let sign = places.first().map_or(1.0, |first| -turn(first)[0].signum());
    places.iter().map(|place| turn(place).map(|it| sign * it)).collect()
}
