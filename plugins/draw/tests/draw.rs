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
