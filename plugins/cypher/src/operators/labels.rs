use itertools::Itertools;

use super::site::Site;
use crate::view::{Entity, ExprKind, Labels, LabelsKind, Part, Type};

pub fn drop_label(site: &mut Site) {
    if let Part::Node(node) = site.part
        && !site.is_written()
    {
        drop_labels(site, node);
    }
}

pub fn drop_labels(site: &mut Site, node: &Entity) {
    match &node.labels {
        Some((_, Labels { kind: LabelsKind::All(all), .. })) => {
            site.remove_each(all.iter().map(|it| it.span))
        }
        Some((whole, _)) => site.remove(*whole),
        None => {}
    }
}

pub fn drop_type(site: &mut Site) {
    let Part::Link(link) = site.part else { return };
    match &link.entity.labels {
        _ if site.is_written() => {}
        Some((_, Labels { kind: LabelsKind::Either(all), .. })) => {
            site.remove_each(all.iter().map(|it| it.span))
        }
        Some((whole, _)) => site.remove(*whole),
        None => {}
    }
}

pub fn change_expression(site: &mut Site) {
    let Part::Labels(labels) = site.part else { return };
    if site.is_written() {
        return;
    }
    let parent =
        site.parent().and_then(|it| if let Part::Labels(it) = it { Some(&it.kind) } else { None });
    match &labels.kind {
        LabelsKind::Not(inner) => site.replace(labels.span, site.text(inner.span)),
        LabelsKind::Name(_)
            if matches!(parent, Some(LabelsKind::All(_) | LabelsKind::Either(_))) =>
        {
            site.replace(labels.span, format!("!{}", site.text(labels.span)));
        }
        LabelsKind::All(operands) | LabelsKind::Either(operands) => {
            let joiner = if matches!(labels.kind, LabelsKind::All(_)) { "|" } else { "&" };
            // No relationship has two types.
            if joiner == "|" || !names_a_type(site) {
                site.replace(
                    labels.span,
                    operands.iter().map(|it| site.text(it.span)).join(joiner),
                );
            }
            site.remove_each(operands.iter().map(|operand| operand.span));
        }
        _ => {}
    }
}

/// For a part of a label expression, whether it is about relationships.
pub fn names_a_type(site: &Site) -> bool {
    match site.ancestors().find(|part| !matches!(part, Part::Labels(_))) {
        Some(Part::Expr(expr)) => {
            matches!(&expr.kind, ExprKind::HasLabels(of, _) if matches!(of.ty, Type::Relationship(_)))
        }
        owner => matches!(owner, Some(Part::Link(_))),
    }
}
