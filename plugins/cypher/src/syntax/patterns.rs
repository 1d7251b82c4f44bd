use mutrig_input::Result;
use mutrig_sdk::Span;

use super::cursor::Parser;
use super::lexer::Kind;
use crate::view::{
    Choice, Direction, Element, Entity, Labels, LabelsKind, Link, Path, Repeat, Selector,
};

const SHORTEST_FUNCTIONS: [&str; 2] = ["shortestPath (", "allShortestPaths ("];

impl Parser<'_> {
    /// Whether an expression at the index is a pattern, and not one in parentheses.
    pub fn is_pattern(&self, index: usize) -> bool {
        if self.is_any(index, &SHORTEST_FUNCTIONS) {
            return true;
        }
        let inside = index + 1 + usize::from(self.is_name(index + 1));
        let arrow = self.beyond(index) + usize::from(self.is(self.beyond(index), "<"));
        let tail = if self.is(arrow + 1, "[") { self.beyond(arrow + 1) } else { arrow + 1 };
        self.is(index, "(")
            && self.is_any(inside, &[")", ":", "{", "WHERE", "IS"])
            && self.is(arrow, "-")
            && self.is_any(tail, &["- (", "- > ("])
    }

    pub fn path(&mut self) -> Result<Path> {
        self.nested(3, |parser| parser.path_of(true))
    }

    /// A pattern in an expression, where a `+` or a `*` after it is arithmetic.
    pub fn simple_path(&mut self) -> Result<Path> {
        self.nested(3, |parser| parser.path_of(false))
    }

    fn path_of(&mut self, groups: bool) -> Result<Path> {
        let start = self.start();
        let named = self.is_name(self.next) && self.is(self.next + 1, "=");
        let variable = named.then(|| self.name()).transpose()?;
        self.next += usize::from(named);
        let selector = self.selector()?;
        let (body, mut elements) = (self.start(), Vec::new());
        while elements.is_empty() || groups && self.at("(") {
            elements.push(if groups && self.at_group() { self.group()? } else { self.node()? });
            while self.at_link(groups) {
                elements.push(self.link()?);
                elements.push(self.node()?);
            }
        }
        let body = self.since(body);
        if selector.as_ref().is_some_and(|selector| selector.function) {
            self.expect(")")?;
        }
        Ok(Path { span: self.since(start), variable, selector, body, elements })
    }

    fn at_link(&self, anywhere: bool) -> bool {
        self.is_any(self.next, &["- -", "- [", "< - -", "< - ["]) || anywhere && self.at("-")
    }

    fn at_group(&self) -> bool {
        self.at("( (") || self.at("(") && self.is(self.next + 2, "=")
    }

    fn selector(&mut self) -> Result<Option<Selector>> {
        let span = self.peek().span;
        for (function, choice) in SHORTEST_FUNCTIONS.iter().zip([Choice::Shortest, Choice::Groups])
        {
            if self.eat(function) {
                return Ok(Some(Selector { span, function: true, choice: choice(1) }));
            }
        }
        let choice = if self.eat("ANY SHORTEST") {
            Some(Choice::Shortest(1))
        } else if self.eat("ALL SHORTEST") {
            Some(Choice::Groups(1))
        } else if self.eat("ANY") {
            Some(Choice::Any(self.count()?.unwrap_or(1)))
        } else if self.eat("SHORTEST") {
            Some(Choice::Shortest(self.count()?.unwrap_or(1)))
        } else {
            self.eat("ALL");
            None
        };
        self.eat_any(&["PATHS", "PATH"]);
        Ok(choice.map(|choice| {
            let choice = match choice {
                Choice::Shortest(count) if self.eat_any(&["GROUPS", "GROUP"]) => {
                    Choice::Groups(count)
                }
                _ => choice,
            };
            Selector { span: self.since(span.start), function: false, choice }
        }))
    }

    fn count(&mut self) -> Result<Option<u64>> {
        if self.peek().kind != Kind::Number {
            return Ok(None);
        }
        let count = self.text(self.peek().span).replace('_', "").parse::<u32>();
        let count = count.map_err(|_| self.expected("a whole number below 2^32"))?;
        self.advance();
        Ok(Some(count.into()))
    }

    fn group(&mut self) -> Result<Element> {
        self.expect("(")?;
        let (path, filter) = (self.path()?, self.filter()?);
        self.expect(")")?;
        Ok(Element::Group { path, filter, quantifier: self.quantifier()? })
    }

    fn node(&mut self) -> Result<Element> {
        let start = self.expect("(")?.start;
        Ok(Element::Node(self.entity(start, ")")?.0))
    }

    fn link(&mut self) -> Result<Element> {
        let (start, left) = (self.start(), self.eat("<"));
        let end = self.expect("-")?.end;
        let (entity, length) = match self.take("[") {
            Some(bracket) => self.entity(bracket.start, "]")?,
            None => (Entity { span: Span { start: end, end }, ..Entity::default() }, None),
        };
        self.expect("-")?;
        let direction = match (left, self.eat(">")) {
            (false, true) => Direction::Right,
            (true, false) => Direction::Left,
            _ => Direction::Either,
        };
        let span = self.since(start);
        Ok(Element::Link(Link { span, entity, direction, length, quantifier: self.quantifier()? }))
    }

    fn entity(&mut self, start: u32, closing: &str) -> Result<(Entity, Option<Repeat>)> {
        let keyword = self.is_any(self.next, &["WHERE", "IS"])
            && !self.is_any(self.next + 1, &[closing, ":", "{", "WHERE", "IS"]);
        let variable = (self.is_name(self.next) && !keyword).then(|| self.name()).transpose()?;
        let colon = self.start();
        let labels = self.eat_any(&[":", "IS"]).then(|| self.labels()).transpose()?;
        let labels = labels.map(|labels| (self.since(colon), labels));
        let length = if closing == "]" { self.length()? } else { None };
        let properties = self.is_any(self.next, &["{", "$"]).then(|| self.atom()).transpose()?;
        let (properties, filter) = (properties.map(Box::new), self.filter()?);
        self.expect(closing)?;
        let span = self.since(start);
        Ok((Entity { span, variable, bound: false, labels, properties, filter }, length))
    }

    fn length(&mut self) -> Result<Option<Repeat>> {
        let Some(star) = self.take("*") else { return Ok(None) };
        let min = self.count()?;
        let max = self.after("..", Self::count)?.unwrap_or(min);
        Ok(Some(Repeat { span: self.since(star.start), min: min.unwrap_or(1), max }))
    }

    fn quantifier(&mut self) -> Result<Option<Repeat>> {
        let start = self.start();
        let (min, max) = if self.eat("+") {
            (1, None)
        } else if self.eat("*") {
            (0, None)
        } else if self.eat("{") {
            let min = self.count()?;
            let max = self.after(",", Self::count)?.unwrap_or(min);
            self.expect("}")?;
            (min.unwrap_or(0), max)
        } else {
            return Ok(None);
        };
        Ok(Some(Repeat { span: self.since(start), min, max }))
    }

    /// What follows the first colon.
    pub fn labels(&mut self) -> Result<Labels> {
        let mut options = vec![self.conjunction()?];
        while self.bar != Some(self.next) && self.eat_any(&["| :", "|"]) {
            options.push(self.conjunction()?);
        }
        Ok(self.joined(options, LabelsKind::Either))
    }

    fn conjunction(&mut self) -> Result<Labels> {
        let mut operands = vec![self.label()?];
        while self.eat_any(&["&", ":"]) {
            operands.push(self.label()?);
        }
        Ok(self.joined(operands, LabelsKind::All))
    }

    fn joined(&self, mut operands: Vec<Labels>, kind: fn(Vec<Labels>) -> LabelsKind) -> Labels {
        match operands.len() {
            1 => operands.remove(0),
            _ => Labels { span: self.since(operands[0].span.start), kind: kind(operands) },
        }
    }

    fn label(&mut self) -> Result<Labels> {
        let start = self.start();
        let kind = if self.eat("!") {
            LabelsKind::Not(Box::new(self.nested(2, Self::label)?))
        } else if self.eat("%") {
            LabelsKind::Any
        } else if self.eat("(") {
            let inner = self.nested(4, Self::labels)?;
            self.expect(")").map(|_| LabelsKind::Parenthesised(Box::new(inner)))?
        } else if self.eat_any(&["$ (", "$ all (", "$ any ("]) {
            let names = self.boxed()?;
            self.expect(")").map(|_| LabelsKind::Dynamic(names))?
        } else {
            LabelsKind::Name(self.name()?.text)
        };
        Ok(Labels { span: self.since(start), kind })
    }
}
