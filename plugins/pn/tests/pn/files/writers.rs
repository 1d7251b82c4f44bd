use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use mutrig_pn::{Format, edit};
use mutrig_sdk::views::net::{ArcKind, Edit, Net};
use mutrig_sdk::{Error, Message};

use super::summary;
use crate::{file, load, random, reference};

const FORMATS: [(Format, &str); 3] =
    [(Format::Pnml, ".pnml"), (Format::Tina, ".net"), (Format::Lola, ".lola")];

const AWKWARD: [&str; 12] =
    ["<script>", "a\"b", "{x}", r"a\", "&amp;", "a b", "tr", "PLACE", "门'", "]]>", r"\N", "#1"];

fn awkward_net(rng: &mut Rng, format: Format) -> Net {
    let mut net = random::net(rng, format);
    let mut names = AWKWARD;
    rng.shuffle(&mut names);
    for (place, name) in net.places.iter_mut().zip(names) {
        (place.id, place.name) = (name.into(), name.into());
    }
    net.transitions.iter_mut().zip(names).for_each(|(it, name)| it.id = name.into());
    net.actions.iter_mut().zip(names.iter().rev()).for_each(|(it, &name)| it.name = name.into());
    net.name = names[0].into();
    net
}

#[test]
fn what_is_written_reads_back_the_same() {
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let (format, ending) = FORMATS[seed as usize % 3];
        let plain = random::net(&mut rng, format);
        assert_eq!(mutrig_pn::write(&plain, format).name, ending);
        for net in [plain, awkward_net(&mut rng, format)] {
            for (format, _) in FORMATS {
                let again = mutrig_pn::read(&mutrig_pn::write(&net, format)).unwrap();
                assert_eq!(summary(&again), summary(&net), "seed {seed}, {format:?}");
            }
        }
    }
}

#[test]
fn a_mutant_file_behaves_as_the_mutant() {
    for seed in 0..60 {
        let (format, ending) = FORMATS[seed as usize % 3];
        let (model, net) = load(&random::file(&mut Rng::with_seed(seed), format));
        for mutation in random::mutations(&net) {
            let written = model.mutant_file(&Message::encode(&mutation.edits)).unwrap();
            assert_eq!(written.name, ending, "{}", mutation.description);
            let mutant = edit::apply(&net, &mutation.edits).unwrap();
            let again = mutrig_pn::read(&written).unwrap();
            assert_eq!(reference::initial(&again), reference::initial(&mutant));
            for marking in reference::markings(&mutant, 20).distances.keys() {
                let [read, made] = [&again, &mutant].map(|net| {
                    let steps = reference::successors(net, marking).into_iter();
                    Vec::from_iter(
                        steps.map(|(action, next)| (&net.actions[action as usize], next)),
                    )
                });
                assert_eq!(read, made, "seed {seed}: {}", mutation.description);
            }
        }
    }
}

#[test]
fn a_mutant_keeps_to_its_format_if_it_can() {
    let (model, _) = load(&file("x.lola", "PLACE p; MARKING; TRANSITION t CONSUME; PRODUCE;"));
    let with = |place, kind| {
        model.mutant_file(&Message::encode(&[Edit::SetArc {
            transition: 0,
            place,
            kind,
            weight: 1,
        }]))
    };
    let checked = with(0, ArcKind::Read).unwrap();
    assert_eq!(checked.name, ".lola");
    assert_eq!(summary(&mutrig_pn::read(&checked).unwrap())[1], "t: Input p*1 Output p*1");
    assert_eq!(with(0, ArcKind::Inhibitor).unwrap().name, ".pnml");
    assert!(matches!(with(1, ArcKind::Input), Err(Error::InvalidMutant(_))));
}

#[test]
fn graphviz_draws_every_name_as_text() {
    for seed in 0..8 {
        let net = awkward_net(&mut Rng::with_seed(seed), Format::Pnml);
        let mut dot =
            (Command::new("dot").arg("-Tsvg").stdin(Stdio::piped()).stdout(Stdio::piped()))
                .spawn()
                .expect("Graphviz must be installed");
        dot.stdin.take().unwrap().write_all(&mutrig_pn::drawing(&net).dot().bytes).unwrap();
        let output = dot.wait_with_output().unwrap();
        assert!(output.status.success());
        let svg = String::from_utf8(output.stdout).unwrap();
        let svg = roxmltree::Document::parse(&svg[svg.find("<svg").unwrap()..]).unwrap();
        for name in
            net.places.iter().map(|it| &it.name).chain(net.actions.iter().map(|it| &it.name))
        {
            let shown =
                |node: roxmltree::Node| node.has_tag_name("text") && node.text() == Some(name);
            assert!(svg.descendants().any(shown), "{name}");
        }
    }
}
