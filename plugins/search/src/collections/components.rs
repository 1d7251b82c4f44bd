/// For each node of a graph, a number that it shares with just those that it can reach and be
/// reached from. This is Kosaraju's algorithm.
pub fn components(nodes: u32, edges: impl Iterator<Item = (u32, u32)>) -> Vec<u32> {
    let mut forward = vec![Vec::new(); nodes as usize];
    let mut backward = forward.clone();
    for (from, to) in edges {
        forward[from as usize].push(to);
        backward[to as usize].push(from);
    }

    let mut seen = vec![false; nodes as usize];
    let mut finished = Vec::new();
    let mut stack = Vec::new();
    for root in 0..nodes {
        let mut next = Some(root);
        loop {
            match next {
                Some(node) if std::mem::replace(&mut seen[node as usize], true) => {}
                Some(node) => stack.push(node),
                None => finished.extend(stack.pop()),
            }
            let Some(&top) = stack.last() else { break };
            next = forward[top as usize].pop();
        }
    }

    let mut component = vec![None; nodes as usize];
    for &root in finished.iter().rev() {
        stack.push(root);
        while let Some(node) = stack.pop() {
            component[node as usize].get_or_insert(root);
            stack.append(&mut backward[node as usize]);
        }
    }
    component.into_iter().flatten().collect()
}
