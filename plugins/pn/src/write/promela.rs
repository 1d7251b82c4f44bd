//! A net as Promela. A place is a variable, and a transition is an option of one loop.

use mutrig_input::{Position, Result};
use mutrig_sdk::File;
use mutrig_sdk::views::net::Net;
use mutrig_vdm::Program;
use mutrig_vdm::promela::{Process, all, announcement};

use super::{needs, tokens_after};
use crate::firing::Rule;

/// The program's rules, if it has any, are those of the transitions. Its supplied names go through
/// the places once or twice.
pub fn promela(net: &Net, program: &Program, position: &Position) -> Result<File> {
    let mut process = Process::new(program, position)?;
    let places = net
        .places
        .iter()
        .map(|it| process.declare("int", "place", &it.name, &it.tokens.to_string()));
    let places = Vec::from_iter(places);
    process.supplied = [&places[..], &places[..]].concat();

    let rules = Vec::from_iter(net.transitions.iter().map(|it| Rule::of(net, it)));
    let ready = |process: &mut Process, transition: usize, arguments: &[String]| {
        let tokens =
            rules[transition].links.iter().flat_map(|it| needs(&places[it.place as usize], it));
        let guard = process.has_code().then(|| process.guard(transition, arguments)).transpose()?;
        Result::Ok(all(tokens.chain(guard)))
    };
    let mut steps = Vec::new();
    for (index, transition) in net.transitions.iter().enumerate() {
        let tuples = if process.has_code() { process.arguments(index)? } else { vec![Vec::new()] };
        for arguments in &tuples {
            let mut conditions = vec![ready(&mut process, index, arguments)?];
            for &superior in &transition.yields_to {
                conditions.push(format!("!({})", ready(&mut process, superior as usize, &[])?));
            }
            let mut statements = vec![announcement("", &transition.name, arguments)];
            if process.has_code() {
                statements.extend(process.action(index, arguments)?);
            }
            for link in rules[index].changes() {
                let place = &places[link.place as usize];
                statements.push(format!("{place} = {}", tokens_after(place, link)));
            }
            steps.push((all(conditions), statements));
        }
    }
    Ok(process.finish(Vec::new(), steps, Vec::new()))
}
