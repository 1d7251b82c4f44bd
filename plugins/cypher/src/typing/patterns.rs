use super::{Checker, Flaw, Variable};
use crate::text::slice;
use crate::view::{
    Direction, Element, Entity, Expr, ExprKind, Labels, LabelsKind, Link, Part, Path, Type,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Match,
    /// As a condition, which may declare nothing.
    Test,
    Create,
    Merge,
}

impl Checker<'_> {
    pub fn paths(&mut self, paths: &mut [Path], usage: Usage) {
        if matches!(usage, Usage::Create | Usage::Merge) {
            return paths.iter_mut().for_each(|path| self.written(path, usage));
        }
        let selects = |path: &Path| path.selector.as_ref().is_some_and(|it| !it.function);
        self.require(paths.len() == 1 || !paths.iter().any(selects), Flaw::BadPattern);
        // A condition within a pattern may name what the pattern declares later.
        for path in paths.iter_mut() {
            self.require(is_matchable(path) && can_have_a_node(path), Flaw::BadPattern);
            self.declare_path(path, false, usage);
        }
        paths.iter_mut().for_each(|path| self.conditions(path));
    }

    fn written(&mut self, path: &mut Path, usage: Usage) {
        let alone = path.elements.len() == 1;
        for element in &mut path.elements {
            let (entity, ty) = match element {
                Element::Node(node) => (node, Type::Node(Vec::new())),
                Element::Link(link) => {
                    let directed = usage == Usage::Merge || link.direction != Direction::Either;
                    let typed = link.entity.labels().is_some_and(|it| it.required().len() <= 1);
                    self.require(directed && typed && link.repeat().is_none(), Flaw::BadPattern);
                    (&mut link.entity, Type::Relationship(None))
                }
                Element::Group { .. } => return self.flaws.push(Flaw::BadPattern),
            };
            let (reusable, ty) = (!alone && ty.fits(&Type::Node(Vec::new())), entity.labelled(ty));
            self.entity(entity, &ty);
            self.declare_entity(entity, ty, usage);
            let plain = entity.labels.is_none() && entity.properties.is_none();
            self.require(!entity.bound || reusable && plain, Flaw::DeclaredAgain);
            let definite = entity.labels().is_none_or(is_definite);
            self.require(definite && entity.filter.is_none(), Flaw::BadPattern);
        }
        self.name_path(path, false);
    }

    fn declare_path(&mut self, path: &mut Path, repeated: bool, usage: Usage) {
        for element in &mut path.elements {
            let (entity, ty, repeated) = match element {
                Element::Node(node) => (node, Type::Node(Vec::new()), repeated),
                Element::Link(link) => {
                    let repeated = repeated || link.repeat().is_some();
                    (&mut link.entity, Type::Relationship(None), repeated)
                }
                Element::Group { path, quantifier, .. } => {
                    self.declare_path(path, repeated || quantifier.is_some(), usage);
                    continue;
                }
            };
            let ty = entity.labelled(ty);
            self.declare_entity(entity, if repeated { Type::list(ty) } else { ty }, usage);
        }
        self.name_path(path, repeated);
    }

    fn name_path(&mut self, path: &Path, repeated: bool) {
        if let Some(name) = &path.variable {
            let ty = if repeated { Type::list(Type::Path) } else { Type::Path };
            self.declare(&name.text, Variable::new(ty, false));
        }
    }

    fn declare_entity(&mut self, entity: &mut Entity, ty: Type, usage: Usage) {
        let Some(name) = entity.name().map(String::from) else { return };
        entity.bound = self.scope.contains_key(&name);
        self.require(entity.bound || usage != Usage::Test, Flaw::UndefinedVariable);
        let variable = self.scope.entry(name).or_insert(Variable::new(ty.clone(), false));
        variable.nullable &= usage != Usage::Match;
        let fits = variable.ty.fits(&ty);
        if let (Type::Node(known), Type::Node(more)) = (&mut variable.ty, ty) {
            *known = itertools::Itertools::unique(known.drain(..).chain(more)).collect();
        }
        self.require(fits, Flaw::WrongType);
    }

    fn conditions(&mut self, path: &mut Path) {
        for element in &mut path.elements {
            match element {
                Element::Node(node) => self.matched(node, Type::Node(Vec::new())),
                Element::Link(link) => {
                    let repeated = link.repeat().map(|_| names(Part::Link(link)));
                    let ty = Type::Relationship(None);
                    self.singly(repeated, |this| this.matched(&mut link.entity, ty));
                }
                Element::Group { path, filter, quantifier } => {
                    self.singly(quantifier.map(|_| names(Part::Path(path))), |this| {
                        this.conditions(path);
                        this.filter(filter);
                    });
                }
            }
        }
    }

    /// Within a repeated part, its variables are single elements and not lists.
    fn singly(&mut self, repeated: Option<Vec<String>>, check: impl FnOnce(&mut Self)) {
        let Some(names) = repeated else { return check(self) };
        self.scoped(|this| {
            for (_, variable) in this.scope.iter_mut().filter(|(name, _)| names.contains(name)) {
                if let Type::List(element) = &variable.ty {
                    variable.ty = (**element).clone();
                }
            }
            check(this);
        });
    }

    fn matched(&mut self, entity: &mut Entity, ty: Type) {
        let declared = entity.name().and_then(|name| self.scope.get(name)).map(|it| it.ty.clone());
        let ty = declared.filter(Type::is_entity).unwrap_or_else(|| entity.labelled(ty));
        self.entity(entity, &ty);
        for entry in entity.properties.iter().flat_map(|map| map.entries()) {
            self.assume_present(entity.name(), Some(&entry.key.text));
        }
    }

    fn entity(&mut self, entity: &mut Entity, ty: &Type) {
        if let Some((_, labels)) = &mut entity.labels {
            self.labels(labels, ty);
        }
        if let Some(properties) = &mut entity.properties {
            self.properties(ty, properties);
        }
        self.filter(&mut entity.filter);
    }

    /// Checks a map whose entries are the properties of an element.
    pub fn properties(&mut self, owner: &Type, map: &mut Expr) {
        self.expr(map);
        if !map.ty.is_entity() {
            self.agree(&map.ty, &Type::Map(None));
        }
        for entry in map.entries() {
            let property = self.property(owner, &entry.key.text);
            entry.value.iter().for_each(|value| self.store(&property, value));
        }
    }

    pub fn store(&mut self, property: &Type, value: &Expr) {
        let storable = !value.ty.is_entity() && !matches!(value.ty, Type::Map(_) | Type::Path);
        self.require(storable, Flaw::WrongType);
        self.relate(property, &value.ty);
    }

    pub fn labels(&mut self, labels: &mut Labels, of: &Type) {
        let text = slice(self.text, labels.span);
        let mixed =
            text.contains(':') && text.contains(['&', '!', '%']) && !text.contains(['`', '$']);
        self.require(!mixed, Flaw::BadPattern);
        match &mut labels.kind {
            LabelsKind::Name(name) => {
                let ty = match of {
                    Type::Relationship(_) => Type::Relationship(Some(name.clone())),
                    _ => Type::Node(vec![name.clone()]),
                };
                for owner in ty.owners() {
                    self.schema.keys.entry(owner).or_default();
                }
            }
            LabelsKind::Any => {}
            LabelsKind::Dynamic(names) => self.expr(names),
            LabelsKind::Parenthesised(one) | LabelsKind::Not(one) => self.labels(one, of),
            LabelsKind::All(all) | LabelsKind::Either(all) => {
                all.iter_mut().for_each(|one| self.labels(one, of));
            }
        }
    }
}

fn names(part: Part) -> Vec<String> {
    part.descendants().filter_map(|part| part.entity()?.name()).map(String::from).collect()
}

/// Whether it says exactly which labels to write.
fn is_definite(labels: &Labels) -> bool {
    match &labels.kind {
        LabelsKind::All(all) => all.iter().all(is_definite),
        kind => matches!(kind, LabelsKind::Name(_) | LabelsKind::Dynamic(_)),
    }
}

fn can_have_a_node(path: &Path) -> bool {
    path.elements.iter().any(|element| match element {
        Element::Group { quantifier: Some(repeat), .. } => repeat.min > 0,
        _ => true,
    })
}

fn is_matchable(path: &Path) -> bool {
    let shortest = path.selector.as_ref().is_some_and(|selector| selector.function);
    let allowed = |link: &Link| {
        let mut labels = Part::Link(link).descendants();
        let plain = !labels.any(|part| {
            matches!(
                part,
                Part::Labels(Labels { kind: LabelsKind::Not(_) | LabelsKind::All(_), .. })
            )
        });
        let by_parameter = |map: &Expr| matches!(map.kind, ExprKind::Parameter(_));
        (link.length.is_none() || plain && link.entity.filter.is_none())
            && !link.entity.properties.as_deref().is_some_and(by_parameter)
            && !(shortest && link.repeat().is_some_and(|repeat| repeat.min > 1))
            && !(shortest && link.entity.properties.is_some())
    };
    let ends_differ = match &path.elements[..] {
        [Element::Node(one), _, Element::Node(other)] => {
            one.name().is_none() || one.name() != other.name()
        }
        _ => false,
    };
    (!shortest || ends_differ)
        && path
            .elements
            .iter()
            .all(|element| !matches!(element, Element::Link(link) if !allowed(link)))
}
