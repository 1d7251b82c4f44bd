//! The XML in which a stub describes its registers and its memory.

use std::collections::HashMap;
use std::ops::Range;

use mutrig_debug::PortResult;
use xmlparser::{Token, Tokenizer};

use super::{Stub, broken};

const MAX_INCLUDES: usize = 64;

#[derive(Debug, Default)]
pub struct Description {
    /// With their names in lower case.
    pub registers: Vec<(String, Slot)>,
    pub regions: Vec<Region>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub number: u32,
    pub size: usize,
}

#[derive(Debug)]
pub struct Region {
    pub addresses: Range<u64>,
    pub is_ram: bool,
    /// The unit of erasing, in flash.
    pub block_size: Option<u64>,
}

#[derive(Default)]
struct Element {
    name: String,
    attributes: HashMap<String, String>,
    text: String,
}

impl Description {
    pub fn read(stub: &mut Stub) -> PortResult<Self> {
        let mut description = Self::default();
        let mut pending = elements(stub, "features", "target.xml")?;
        pending.extend(elements(stub, "memory-map", "")?);
        pending.reverse();
        let mut includes = 0;
        while let Some(element) = pending.pop() {
            if element.name == "include" && includes < MAX_INCLUDES {
                includes += 1;
                let included = elements(stub, "features", element.attribute("href"))?;
                pending.extend(included.into_iter().rev());
            } else if description.add(&element).is_none() {
                return Err(broken(format!("describes a malformed <{}>", element.name)));
            }
        }
        Ok(description)
    }

    pub fn region(&self, address: u64) -> Option<&Region> {
        self.regions.iter().find(|region| region.addresses.contains(&address))
    }

    fn add(&mut self, element: &Element) -> Option<()> {
        let value = |name| integer(element.attribute(name));
        match (element.name.as_str(), element.attribute("name")) {
            ("reg", name) => {
                let next = self.registers.last().map_or(0, |(_, slot)| u64::from(slot.number) + 1);
                let number = value("regnum").unwrap_or(next).try_into().ok()?;
                let size = usize::from(u16::try_from(value("bitsize")? / 8).ok()?);
                self.registers.push((name.to_lowercase(), Slot { number, size }));
            }
            ("memory", _) => {
                let addresses = value("start")?..value("start")?.saturating_add(value("length")?);
                let is_ram = element.attribute("type") == "ram";
                self.regions.push(Region { addresses, is_ram, block_size: None });
            }
            ("property", "blocksize") => {
                self.regions.last_mut()?.block_size = integer(&element.text).filter(|&n| n > 0);
            }
            _ => {}
        }
        Some(())
    }
}

impl Element {
    fn attribute(&self, name: &str) -> &str {
        self.attributes.get(name).map_or("", String::as_str)
    }
}

/// A flat list serves, and stubs use prefixes that they never declare, which a tree would refuse.
fn elements(stub: &mut Stub, object: &str, annex: &str) -> PortResult<Vec<Element>> {
    let document = stub.document(object, annex)?;
    let mut elements = Vec::<Element>::new();
    for token in Tokenizer::from(String::from_utf8_lossy(&document).trim_matches(['\0', '\n'])) {
        let token = token.map_err(|cause| broken(format!("sent malformed XML: {cause}")))?;
        match (token, elements.last_mut()) {
            (Token::ElementStart { local, .. }, _) => {
                elements.push(Element { name: local.to_string(), ..Element::default() });
            }
            (Token::Attribute { local, value, .. }, Some(element)) => {
                element.attributes.insert(local.to_string(), value.to_string());
            }
            (Token::Text { text }, Some(element)) => element.text += text.trim(),
            _ => {}
        }
    }
    Ok(elements)
}

fn integer(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or_else(|| text.parse().ok(), |hex| super::number(hex.as_bytes()))
}
