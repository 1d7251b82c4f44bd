//! The probes on this computer, and the choice of one.

use mutrig_input::{Position, Result, Snippet};
use mutrig_target::{Finding, Health};
use probe_rs::probe::glasgow::GlasgowFactory;
use probe_rs::probe::list::{Accessibility, Lister, ProbeListItem};
use probe_rs::probe::{DebugProbeInfo, DebugProbeSelector, ProbeFactory};

const UDEV_ADVICE: &str = "install probe-rs's udev rules (https://probe.rs/docs/getting-started/\
                           probe-setup), run `udevadm control --reload` and plug the probe in again";

/// The probes that are attached, and whether this user may open them.
pub fn examine_host() -> Vec<Finding> {
    findings(&Lister::new().list_all_with_access())
}

/// The one probe that `wanted`, a serial number or a selector, can mean.
pub fn find(wanted: Option<&Snippet>, table: &Position) -> Result<DebugProbeInfo> {
    let (lister, selector) = (Lister::new(), wanted.and_then(selector));
    // A Glasgow is never listed. Its selector says where it is, so no other device is looked at.
    let mut probes = GlasgowFactory.list_probes_filtered(selector.as_ref());
    if probes.is_empty() {
        probes = lister.list_all_with_access();
    }
    // Any other probe on the network is listed only when it is asked for.
    if let Some(selector) = selector
        && !probes.iter().any(|probe| selector.matches_probe(&probe.info))
    {
        probes.extend(lister.list_with_access(Some(&selector)));
    }
    choose(&probes, wanted, table)
}

fn selector(wanted: &Snippet) -> Option<DebugProbeSelector> {
    wanted.text.parse().ok()
}

fn is_meant(probe: &DebugProbeInfo, wanted: &Snippet) -> bool {
    probe.serial_number.as_ref().is_some_and(|serial| serial.eq_ignore_ascii_case(&wanted.text))
        || selector(wanted).is_some_and(|selector| selector.matches_probe(probe))
}

fn choose(
    probes: &[ProbeListItem],
    wanted: Option<&Snippet>,
    table: &Position,
) -> Result<DebugProbeInfo> {
    let at = wanted.map_or(table, |wanted| &wanted.at);
    let meant = |probe: &&ProbeListItem| wanted.is_none_or(|wanted| is_meant(&probe.info, wanted));
    let candidates: Vec<_> = probes.iter().filter(meant).collect();
    match (&candidates[..], wanted) {
        ([probe], _) if probe.accessibility == Accessibility::Accessible => Ok(probe.info.clone()),
        ([probe], _) => {
            let message = format!("this user may not open the probe {}", name(&probe.info));
            Err(at.error(message).help(UDEV_ADVICE))
        }
        ([], Some(wanted)) if !probes.is_empty() => Err(at
            .error(format!("the probe `{}` is not attached", wanted.text))
            .help(format!("attached are {}", names(probes)))),
        ([], _) => Err(at
            .error("no debug probe is attached")
            .help("plug one in, or try `kind = \"sim\"`, which needs no hardware")),
        (several, _) => Err(at
            .error(format!("{} probes could be meant", several.len()))
            .help(format!("set `probe` to one of {}", names(several.iter().copied())))),
    }
}

pub fn name(probe: &DebugProbeInfo) -> String {
    format!("`{}` ({})", DebugProbeSelector::from(probe), probe.identifier)
}

fn names<'a>(probes: impl IntoIterator<Item = &'a ProbeListItem>) -> String {
    probes.into_iter().map(|probe| name(&probe.info)).collect::<Vec<_>>().join(", ")
}

fn findings(probes: &[ProbeListItem]) -> Vec<Finding> {
    if probes.is_empty() {
        return vec![
            Health::Warning.of("probe", "none is attached; only `kind = \"probe\"` needs one"),
        ];
    }
    let finding = |probe: &ProbeListItem| match probe.accessibility {
        Accessibility::Accessible => Health::Good.of("probe", name(&probe.info)),
        Accessibility::PermissionDenied => Health::Warning
            .of("probe", format!("this user may not open {}; {UDEV_ADVICE}", name(&probe.info))),
    };
    probes.iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use probe_rs::probe::stlink::StLinkFactory;

    use super::*;

    fn probe(serial: &str) -> ProbeListItem {
        let serial = Some(serial.into());
        let info =
            DebugProbeInfo::new("STLink", 0x483, 0x374b, serial, &StLinkFactory, None, false);
        ProbeListItem::accessible(info)
    }

    /// The serial number of the chosen probe, or the error.
    fn chosen(probes: &[ProbeListItem], wanted: Option<&str>) -> String {
        let wanted = wanted.map(|text| Snippet::new("probe", text));
        choose(probes, wanted.as_ref(), &Position::default())
            .map_or_else(|error| error.to_string(), |probe| probe.serial_number.unwrap())
    }

    #[test]
    fn a_lone_probe_needs_no_name() {
        assert_eq!(chosen(&[probe("A1")], None), "A1");
    }

    #[test]
    fn one_of_two_is_chosen_by_serial_number_or_selector() {
        let probes = [probe("A1"), probe("DC:DA:0C")];
        assert_eq!(chosen(&probes, Some("a1")), "A1");
        assert_eq!(chosen(&probes, Some("0483:374b:A1")), "A1");
        assert_eq!(chosen(&probes, Some("DC:DA:0C")), "DC:DA:0C");
    }

    #[test]
    fn two_probes_are_never_guessed_between() {
        for wanted in [None, Some("0483:374b")] {
            let error = chosen(&[probe("A1"), probe("B2")], wanted);
            assert!(error.contains("`0483:374b:A1` (STLink), `0483:374b:B2`"), "{error}");
        }
    }

    #[test]
    fn another_probe_never_stands_in() {
        assert!(chosen(&[probe("A1")], Some("B2")).contains("`B2` is not attached"));
        assert!(chosen(&[], Some("B2")).contains("no debug probe"));
    }

    #[test]
    fn a_missing_probe_or_permission_is_explained() {
        let denied =
            [ProbeListItem { accessibility: Accessibility::PermissionDenied, ..probe("A1") }];
        assert!(chosen(&denied, None).contains("udev"));
        assert!(findings(&denied)[0].detail.contains("udev"));
        assert_eq!(findings(&[])[0].health, Health::Warning);
        assert_eq!(findings(&[probe("A1")])[0].health, Health::Good);
    }
}
