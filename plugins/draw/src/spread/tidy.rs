//! Puts boxes on a grid where they do not overlap, and then improves that by simulated annealing.

use fastrand::Rng;

use crate::geometry::{Area, Point};

const GRID: f64 = 20.0;
/// The least room between two boxes, and between a box and a line that passes it.
const GAP: f64 = 36.0;
const CLEARANCE: f64 = 8.0;
/// A page of more than a few boxes is at least this many times as large as they are.
const ROOM: f64 = 2.5;
const FEW: usize = 50;
/// What these cost, where a line of 100 pixels costs 1.
const CROSSING: f64 = 3.0;
const LINE_OVER_BOX: f64 = 20.0;
/// The most comparisons of two lines, or of a line and a box.
const MAX_WORK: usize = 12_000_000;
const MAX_MOVES_OF_A_BOX: usize = 400;

struct Page<'a> {
    boxes: Vec<Area>,
    neighbours: &'a [Vec<usize>],
    lines: Vec<[usize; 2]>,
}

pub fn tidy(rough: Vec<Area>, neighbours: &[Vec<usize>], random: &mut Rng) -> Vec<Point> {
    let pairs =
        neighbours.iter().enumerate().flat_map(|(one, all)| all.iter().map(move |&it| [one, it]));
    let lines = pairs.filter(|[one, other]| one < other).collect();
    let mut page = Page { boxes: Vec::new(), neighbours, lines };
    // In a dense graph all boxes are near each other, and most would find no room.
    let needed: f64 = rough.iter().map(|it| (it.size[0] + GAP) * (it.size[1] + GAP)).sum();
    let reach = |axis: usize| rough.iter().map(|it| it.centre[axis].abs()).sum::<f64>();
    let taken = 16.0 * reach(0) * reach(1) / (rough.len() as f64).powi(2);
    let scale = (ROOM * needed / taken.max(needed / 100.0)).sqrt().max(1.0);
    let scale = if rough.len() > FEW { scale } else { 1.0 };
    rough.iter().for_each(|&it| page.add(Area { centre: it.centre.map(|it| it * scale), ..it }));
    page.anneal(random);
    page.boxes.iter().map(|area| area.centre).collect()
}

fn on_grid(point: Point) -> Point {
    point.map(|it| (it / GRID).round() * GRID)
}

impl Page<'_> {
    /// Tries the points of a spiral around the wanted place.
    fn add(&mut self, Area { centre: [x, y], size }: Area) {
        let mut tried = (0..).map(f64::from).map(|turn| {
            let (radius, (sin, cos)) = (GRID * turn.sqrt(), (turn * 2.4).sin_cos());
            Area { centre: on_grid([x + 1.5 * radius * cos, y + radius * sin]), size }
        });
        let free = tried.find(|&area| self.is_free(area, self.boxes.len()));
        self.boxes.extend(free);
    }

    fn is_free(&self, area: Area, id: usize) -> bool {
        let is_apart = |other: &Area, axis: usize| {
            let distance = (area.centre[axis] - other.centre[axis]).abs();
            distance >= (area.size[axis] + other.size[axis]) / 2.0 + GAP
        };
        let mut others = self.boxes.iter().enumerate();
        others.all(|(at, other)| at == id || is_apart(other, 0) || is_apart(other, 1))
    }

    fn anneal(&mut self, random: &mut Rng) {
        let (count, lines) = (self.boxes.len(), self.lines.len());
        let work = 1 + (1 + 2 * lines / count.max(1)) * (lines + count);
        let moves = (MAX_WORK / work).min(MAX_MOVES_OF_A_BOX * count);
        // With few moves to spend, none can go on climbing out of a local minimum.
        let heat = 3.0 * moves as f64 / (MAX_MOVES_OF_A_BOX * count) as f64;
        for step in 0..moves {
            let (left, id) = (1.0 - step as f64 / moves as f64, random.usize(..count));
            let (old, reach) = (self.boxes[id], GRID * (1.5 + 12.0 * left * random.f64()));
            let centre = on_grid(old.centre.map(|it| it + reach * (2.0 * random.f64() - 1.0)));
            if self.is_free(Area { centre, ..old }, id) {
                let bearable = self.cost(id) - heat * left * left * random.f64().ln();
                self.boxes[id].centre = centre;
                if self.cost(id) > bearable {
                    self.boxes[id] = old;
                }
            }
        }
    }

    /// All that depends on where the box is.
    fn cost(&self, id: usize) -> f64 {
        let ends = |[one, other]: [usize; 2]| [self.boxes[one].centre, self.boxes[other].centre];
        // Nothing else would keep a box with no lines from drifting away.
        let [x, y] = self.boxes[id].centre;
        let mut cost = if self.neighbours[id].is_empty() { x.hypot(y) / 20.0 } else { 0.0 };
        for &line in self.lines.iter().filter(|line| line[0] != id && line[1] != id) {
            cost += if touches(ends(line), self.boxes[id]) { LINE_OVER_BOX } else { 0.0 };
            for &other in self.neighbours[id].iter().filter(|&&it| line[0] != it && line[1] != it) {
                cost += if cross(ends(line), ends([id, other])) { CROSSING } else { 0.0 };
            }
        }
        for &other in &self.neighbours[id] {
            let [from, to] = ends([id, other]);
            // Screens are wider than they are high.
            cost += ((from[0] - to[0]).powi(2) * 0.4 + (from[1] - to[1]).powi(2) * 2.2) / 10_000.0;
            let passed = self.boxes.iter().enumerate().filter(|it| it.0 != id && it.0 != other);
            cost += LINE_OVER_BOX * passed.filter(|it| touches([from, to], *it.1)).count() as f64;
        }
        cost
    }
}

/// Its sign says on which side of the line the point is.
fn side([from, to]: [Point; 2], point: Point) -> f64 {
    (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
}

fn cross(one: [Point; 2], other: [Point; 2]) -> bool {
    side(one, other[0]) * side(one, other[1]) < 0.0
        && side(other, one[0]) * side(other, one[1]) < 0.0
}

/// They touch unless one of the two axes, or the line's normal, parts them.
fn touches(line @ [from, to]: [Point; 2], Area { centre, size }: Area) -> bool {
    let half = [size[0] / 2.0 + CLEARANCE, size[1] / 2.0 + CLEARANCE];
    let run = [(to[0] - from[0]).abs(), (to[1] - from[1]).abs()];
    (from[0] + to[0] - 2.0 * centre[0]).abs() <= 2.0 * half[0] + run[0]
        && (from[1] + to[1] - 2.0 * centre[1]).abs() <= 2.0 * half[1] + run[1]
        && side(line, centre).abs() <= half[0] * run[1] + half[1] * run[0]
}
