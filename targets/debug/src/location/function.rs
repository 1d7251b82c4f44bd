//! Where to stop so that each call of a function is one arrival.

use mutrig_input::Snippet;

use super::graph::{Addresses, Graph};
use super::{End, Site};
use crate::expression::{Problem, parse_name};
use crate::firmware::{Die, Firmware, Instance, Kind, Name, Named, Scope, Symbol};

type Result<T> = std::result::Result<T, Problem>;

pub fn sites(firmware: &Firmware, name: &Name) -> Result<Vec<Site>> {
    let Some(origin) = origin(firmware, name)? else { return by_symbol(firmware, name) };
    let is_copy = |instance: &Instance| origin.contains(&firmware.index.origin(instance.die));
    let mut sites = Vec::new();
    for code in firmware.index.functions().filter(|code| code.iter().any(is_copy)) {
        let graph = Graph::new(firmware, &code[0]);
        let (rests, copies): (Vec<_>, Vec<_>) =
            code.iter().filter(|it| is_copy(it)).partition(|it| is_rest(firmware, code, it));
        let mut starts = Addresses::new();
        for copy in &copies {
            starts.extend(if copy.depth == 0 {
                vec![body(firmware, copy)]
            } else {
                markers(firmware, code, copy)
            });
        }
        starts.retain(|&start| {
            copies.iter().any(|it| it.start() == start)
                || rests.iter().all(|it| it.start() != start)
        });
        for &address in starts.iter().filter(|&&start| graph.has_instruction(start)) {
            let nearness = |it: &&&Instance| (!it.contains(address), it.start().abs_diff(address));
            let copy = copies.iter().min_by_key(nearness).expect("a start comes from a copy");
            let is_own = |it| copy.contains(it) && !starts.contains(&it);
            let end = match copy.depth {
                0 => End::RETURN,
                _ => End::new(&graph, address, |it| !is_own(it), is_own),
            };
            let is_predicated = graph.is_predicated(address);
            sites.push(Site { address, end, function: copy.ranges.clone(), is_predicated });
        }
    }
    Ok(sites)
}

/// The copy that is neither inlined nor specialised.
pub fn callable<'a>(firmware: &'a Firmware, text: &Snippet) -> mutrig_input::Result<&'a Instance> {
    let name = parse_name(text, Scope::global(firmware));
    let name = name.ok_or_else(|| text.error("`call` must be the name of a function"))?;
    let at_text = |problem: Problem| problem.at(text, 0);
    let Some(origin) = origin(firmware, &name).map_err(at_text)? else {
        by_symbol(firmware, &name).map_err(at_text)?;
        return Err(text
            .error(format!("`{name}` has no debug information"))
            .help("compile it with -g"));
    };
    let is_callable = |it: &&Instance| {
        let is_named = |symbol: &Symbol| {
            symbol.range.start == it.start() && name.path.last() == Some(&symbol.name)
        };
        it.depth == 0
            && origin.contains(&firmware.index.origin(it.die))
            && firmware.layout.functions.iter().any(is_named)
    };
    firmware.index.instances.iter().find(is_callable).ok_or_else(|| {
        text.error(format!("`{name}` cannot be called: it is inlined or specialised everywhere"))
            .help("call a function that is not `static`, and in Rust one that is `extern \"C\"` and `no_mangle`")
    })
}

/// The entries that name the function, if it has code. A header's function has one in each unit.
fn origin(firmware: &Firmware, name: &Name) -> Result<Option<Vec<Die>>> {
    let index = &firmware.index;
    let has_code =
        |named: &&Named| index.instances.iter().any(|it| index.origin(it.die) == named.die);
    let found: Vec<_> = firmware.find(Kind::Function, name).filter(has_code).collect();
    let place = |named: &Named| firmware.declared_at(named.die).map(|(line, _)| line);
    if found.iter().any(|named| place(named) != place(found[0])) {
        return Err(firmware.ambiguity(name, found.into_iter()));
    }
    Ok((!found.is_empty()).then(|| found.iter().map(|named| named.die).collect()))
}

/// GCC may split a function, and describes the rest that its head calls as one more copy.
fn is_rest(firmware: &Firmware, code: &[Instance], copy: &Instance) -> bool {
    if copy.depth == 0 {
        let symbol = firmware.layout.function_at(copy.start());
        return symbol.is_some_and(|symbol| symbol.name.contains(".part."));
    }
    let before = code.iter().take_while(|it| it.die != copy.die);
    let caller = before.filter(|it| it.depth < copy.depth).last();
    caller.is_some_and(|it| firmware.index.origin(it.die) == firmware.index.origin(copy.die))
        && firmware.call_line(copy) == firmware.declared_at(copy.die).map(|(line, _)| line)
}

/// An inlined call has one entry in DWARF, but GCC marks each duplicate of it in the line table.
fn markers(firmware: &Firmware, code: &[Instance], copy: &Instance) -> Vec<u64> {
    let declared = firmware.declared_at(copy.die).filter(|_| firmware.has_markers(&code[0]));
    let rows = code[0].ranges.iter().flat_map(|range| firmware.lines.within(range));
    let marks = rows.filter(|row| row.is_statement && Some((row.line, row.column)) == declared);
    marks.map(|row| row.address).chain([copy.start()]).collect()
}

/// The first address at which the parameters are where the debug information says.
fn body(firmware: &Firmware, function: &Instance) -> u64 {
    let start = function.start();
    if firmware.has_markers(function) || !firmware.has_parameter_in_memory(function) {
        return start;
    }
    let rows = function.ranges.iter().find(|range| range.contains(&start));
    let rows = rows.map(|range| firmware.lines.within(range)).unwrap_or_default();
    let marked = rows.iter().find(|row| row.ends_prologue);
    let after = marked.or(rows.iter().find(|row| row.address > start)).map(|row| row.address);
    let graph = Graph::new(firmware, function);
    let repeats = |after| !graph.walk_from(after, |address| address == after).stops.is_empty();
    match after {
        // A body that starts with a loop has no instruction that runs once.
        Some(after) if repeats(after) => {
            graph.straight_from(start).take_while(|&it| it < after).last().unwrap_or(start)
        }
        after => after.unwrap_or(start),
    }
}

/// For code without debug information, such as a library's.
fn by_symbol(firmware: &Firmware, name: &Name) -> Result<Vec<Site>> {
    let (text, symbols) = (name.to_string(), &firmware.layout.functions);
    let is_described = firmware.find(Kind::Function, name).next().is_some();
    let Some(symbol) = symbols.iter().find(|symbol| symbol.name == text) else {
        if is_described {
            let problem = Problem::new(format!("`{name}` has no code in the firmware"));
            return Err(problem.help("nothing calls it, or it does nothing and was optimised out"));
        }
        let index = &firmware.index;
        let has_code: std::collections::HashSet<_> =
            index.instances.iter().map(|it| index.origin(it.die)).collect();
        let known = index.named(Kind::Function).filter(|it| has_code.contains(&it.die));
        let known = known.map(Named::name).chain(symbols.iter().map(|it| it.name.as_str()));
        return Err(
            Problem::new(format!("the firmware has no function `{name}`")).suggest(&text, known)
        );
    };
    let address = symbol.range.start;
    let described = firmware.index.function_at(address).first();
    match described.and_then(|it| firmware.info.entry(it.die)?.name()) {
        Some(other) if is_described && other != text => {
            let problem = Problem::new(format!("`{name}` shares its code with `{other}`"));
            Err(problem.help("bind the lines that call it, or compile with -fno-ipa-icf"))
        }
        _ => Ok(vec![Site { function: vec![symbol.range.clone()], ..Site::at(address) }]),
    }
}
