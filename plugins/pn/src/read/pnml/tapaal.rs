//! What TAPAAL adds to PNML: components that share nodes, and named constants.

use std::collections::{HashMap, HashSet};

use super::Element;

#[derive(Default)]
pub struct Project<'a> {
    /// It gives even a plain net one colour, and says so.
    pub uncoloured: bool,
    constants: HashMap<&'a str, &'a str>,
    /// The nodes that stand in several components, by name.
    pub shared: HashSet<&'a str>,
    /// A node's name in the whole net, by its component and its id there.
    names: HashMap<(&'a str, &'a str), String>,
}

/// TAPAAL alone lets a net be switched off.
pub fn is_component(net: Element) -> bool {
    net.attribute("active").is_some()
}

/// The nets that take part.
pub fn active_nets(root: Element) -> impl Iterator<Item = Element> {
    root.all("net").filter(|net| !is_component(*net) || net.flag("active"))
}

impl<'a> Project<'a> {
    pub fn of(root: Element<'a>) -> Self {
        let shared = root.all("shared-place").chain(root.all("shared-transition"));
        let constant = |it: Element<'a>| it.attribute("name").zip(it.attribute("value"));
        let mut project = Self {
            uncoloured: root.all("feature").any(|it| it.attribute("isColored") == Some("false")),
            constants: root.all("constant").filter_map(constant).collect(),
            shared: shared.filter_map(|it| it.attribute("name")).collect(),
            names: HashMap::new(),
        };
        if active_nets(root).nth(1).is_some() {
            active_nets(root).for_each(|component| project.name_nodes(component));
        }
        project
    }

    /// As TAPAAL's queries do: `component.node`, unless the node is shared.
    fn name_nodes(&mut self, component: Element<'a>) {
        let prefix = component.attribute("id").unwrap_or_default();
        for node in component.all("place").chain(component.all("transition")) {
            let Some(id) = node.attribute("id") else { continue };
            let name = node.attribute("name").unwrap_or(id);
            let shared = self.shared.contains(name);
            let name = if shared { name.into() } else { format!("{prefix}.{name}") };
            self.names.insert((prefix, id), name);
        }
    }

    /// What an id means where the element stands, if the net has several components.
    pub fn name(&self, element: Element<'a>, id: &'a str) -> Option<String> {
        self.names.get(&(element.parent()?.attribute("id").unwrap_or_default(), id)).cloned()
    }

    pub fn resolve<'b>(&'b self, number: &'b str) -> &'b str {
        self.constants.get(number).copied().unwrap_or(number)
    }
}
