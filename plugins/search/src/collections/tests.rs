use fastrand::Rng;

use super::{Interner, Tree, components};

#[test]
fn an_interner_numbers_distinct_slices_in_order() {
    let (mut rng, mut interner, mut list) = (Rng::with_seed(1), Interner::default(), Vec::new());
    for _ in 0..3000 {
        let slice: Vec<u8> = (0..rng.usize(..6)).map(|_| rng.u8(..4)).collect();
        let known = list.iter().position(|other| *other == slice).map(|index| index as u32);
        assert_eq!(interner.find(&slice), known);
        let (number, new) = interner.insert(&slice);
        assert_eq!((number, new), (known.unwrap_or(list.len() as u32), known.is_none()));
        assert_eq!(interner[number], slice);
        list.extend(new.then_some(slice));
    }
}

#[test]
fn nodes_share_a_component_just_if_each_reaches_the_other() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let nodes = rng.u32(1..10);
        let edges =
            Vec::from_iter((0..rng.u32(..16)).map(|_| (rng.u32(..nodes), rng.u32(..nodes))));
        let reaches = |from, to| {
            let mut tree = Tree::<u32, ()>::new([from]);
            while let Some((_, node)) = tree.visit() {
                for edge in edges.iter().filter(|edge| edge.0 == node) {
                    tree.reach(edge.1, None);
                }
            }
            tree.find(to).is_some()
        };
        let component = components(nodes, edges.iter().copied());
        for (a, b) in (0..nodes).flat_map(|a| (0..nodes).map(move |b| (a, b))) {
            let together = component[a as usize] == component[b as usize];
            assert_eq!(together, reaches(a, b) && reaches(b, a), "seed {seed}");
        }
    }
}
