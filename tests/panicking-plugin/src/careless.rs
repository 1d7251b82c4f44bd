//! For each view, an operator whose every mutant is invalid.

use mutrig_sdk::views::ccs::Ccs;
use mutrig_sdk::views::chart::{self, Chart, Code, Guard, Site, Statement};
use mutrig_sdk::views::cypher::Script;
use mutrig_sdk::views::extended::{self, ExtendedNet, Piece};
use mutrig_sdk::views::net::{self, ArcKind, Net};
use mutrig_sdk::views::promela::Promela;
use mutrig_sdk::{Mutation, Mutations, Operator, Plugin, Result, Span, Splice, View};

const FAR: u32 = u32::MAX;

#[derive(Clone)]
struct Careless<V: View>(fn() -> Vec<Vec<V::Edit>>);

impl<V: View<Edit: Clone>> Operator for Careless<V> {
    type View = V;

    fn name(&self) -> &str {
        "careless"
    }

    fn summary(&self) -> &str {
        "Makes no valid model"
    }

    fn mutate(&self, _: &V) -> Result<Mutations<V>> {
        let span = Span { start: FAR, end: 1 };
        let mutation = |(index, edits)| Mutation { description: format!("{index}"), span, edits };
        Ok(self.0().into_iter().enumerate().map(mutation).collect())
    }
}

pub fn add_to(plugin: Plugin) -> Plugin {
    plugin
        .operator(Careless::<Net>(nets))
        .operator(Careless::<ExtendedNet>(extended_nets))
        .operator(Careless::<Chart>(charts))
        .operator(Careless::<Promela>(splices))
        .operator(Careless::<Ccs>(splices))
        .operator(Careless::<Script>(splices))
}

fn splices() -> Vec<Vec<Splice>> {
    let splice = |start, end, text| Splice::new(Span { start, end }, text);
    vec![
        vec![splice(0, FAR, "")],
        vec![splice(FAR, FAR, " ")],
        vec![splice(5, 2, "")],
        vec![splice(0, 5, " "), splice(2, 7, " ")],
        vec![splice(0, 0, "\n) ] ")],
    ]
}

fn nets() -> Vec<Vec<net::Edit>> {
    use net::Edit::*;
    let kind = ArcKind::Input;
    let edits = [
        SetArc { transition: 0, place: FAR, kind, weight: 1 },
        SetArc { transition: FAR, place: 0, kind, weight: 1 },
        SetArc { transition: 0, place: 0, kind, weight: FAR },
        SetTokens { place: FAR, tokens: 1 },
        SetAction { transition: 0, action: FAR },
        RemoveTransition { transition: FAR },
    ];
    edits.map(|edit| vec![edit]).into()
}

fn extended_nets() -> Vec<Vec<extended::Edit>> {
    let within = |piece, splices: Vec<_>| {
        Vec::from_iter(splices.into_iter().map(|splice| extended::Edit::Code(piece, splice)))
    };
    let missing = [Piece::Guard(FAR), Piece::Action(FAR), Piece::Declaration(FAR)];
    let missing = missing.map(|piece| within(piece, vec![Splice::insert(0, " ")]));
    splices().into_iter().map(|splices| within(Piece::Guard(0), splices)).chain(missing).collect()
}

fn charts() -> Vec<Vec<chart::Edit>> {
    use chart::Edit::*;
    let (far, code) = (FAR as usize, || Code { text: ") ]".into(), ..Code::default() });
    let edits = [
        SetSource(1, far),
        SetTarget(1, far),
        SetTarget(far, 0),
        SetEvent(1, far),
        SetGuard(1, Guard::When(code())),
        SetStatements(Site::Effect(1), vec![Statement::Code(code())]),
        SetStatements(Site::Effect(far), Vec::new()),
        SetStatements(Site::Entry(far), Vec::new()),
        SetDeclarations(code()),
        RemoveTransition(far),
        AddTransition(Box::new(chart::Transition { source: far, ..Default::default() })),
    ];
    edits.map(|edit| vec![edit]).into()
}
