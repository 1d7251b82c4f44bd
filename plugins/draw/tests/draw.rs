use mutrig_draw::{Drawing, Edge, Frame, Node};
use mutrig_sdk::Position;

const NAMES: [&str; 4] = ["<script>", "a\"b", "&amp; \\n", "]]> -->"];

fn drawing() -> Drawing {
    let node = |(index, name): (usize, &str)| Node {
        label: name.into(),
        frame: (index < 2).then_some(index),
        ..Node::default()
    };
    let edge = |ends: [usize; 2]| Edge { ends, label: NAMES[ends[0]].into(), ..Edge::default() };
    Drawing {
        name: NAMES[0].into(),
        frames: vec![Frame::default(), Frame { frame: Some(0), title: Some(1) }],
        nodes: NAMES.into_iter().enumerate().map(node).collect(),
        edges: [[0, 1], [1, 1], [2, 0], [3, 2]].map(edge).into(),
        cyclic: false,
    }
}

#[test]
fn names_stay_text_and_nodes_stay_apart() {
    let svg = String::from_utf8(drawing().svg(&Position::default()).unwrap().bytes).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let texts = Vec::from_iter(document.descendants().filter(|it| it.has_tag_name("text")));
    assert_eq!(Vec::from_iter(texts.iter().filter_map(|it| it.text())), [NAMES, NAMES].concat());
    let places = texts.iter().map(|it| (it.attribute("x"), it.attribute("y")));
    assert_eq!(std::collections::HashSet::<_>::from_iter(places).len(), 8);
    assert!(!svg.contains("NaN"));
}

#[test]
fn names_stay_text_for_graphviz() {
    let dot = String::from_utf8(drawing().dot().bytes).unwrap();
    assert!(dot.contains(r#"label="a\"b""#) && dot.contains(r#"label="&amp;amp; \\n""#), "{dot}");
}

#[test]
fn refuses_a_drawing_that_would_take_too_long() {
    let drawing = Drawing { nodes: vec![Node::default(); 10_000], ..Drawing::default() };
    assert!(drawing.svg(&Position::default()).unwrap_err().to_string().contains("export to dot"));
}

#[test]
fn no_two_nodes_of_a_dense_graph_overlap() {
    let mut random = fastrand::Rng::with_seed(1);
    for (nodes, edges, cyclic) in [(0, 0, true), (1, 2, true), (9, 0, true), (40, 130, false)] {
        let node = |_| Node { label: "x".repeat(random.usize(1..30)), ..Node::default() };
        let mut drawing =
            Drawing { nodes: (0..nodes).map(node).collect(), cyclic, ..Drawing::default() };
        drawing.edges.extend((0..edges).map(|_| Edge {
            ends: [random.usize(..nodes), random.usize(..nodes)],
            label: "y".repeat(random.usize(..8)),
            ..Edge::default()
        }));
        let svg = String::from_utf8(drawing.svg(&Position::default()).unwrap().bytes).unwrap();
        assert!(!svg.contains("NaN") && !svg.contains("inf"));
        let document = roxmltree::Document::parse(&svg).unwrap();
        let groups = document.descendants().filter(|it| it.attribute("class") == Some("node box"));
        let boxes = Vec::from_iter(groups.map(|group| {
            let number = |key| group.first_child().unwrap().attribute(key).unwrap().parse::<f64>();
            ["x", "y", "width", "height"].map(|key| number(key).unwrap())
        }));
        assert_eq!(boxes.len(), nodes);
        for (index, one) in boxes.iter().enumerate() {
            let before = |a: &[f64; 4], b: &[f64; 4]| a[0] + a[2] < b[0] || a[1] + a[3] < b[1];
            assert!(boxes[..index].iter().all(|other| before(one, other) || before(other, one)));
        }
    }
}
