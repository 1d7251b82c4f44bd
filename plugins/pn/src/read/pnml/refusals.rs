//! The constructs that change a net's meaning in a way that mutrig cannot represent.
//! Other unknown elements are layout or notes, and are passed over.

use mutrig_input::Result;

use super::tapaal::is_component;
use super::{Element, Guards, Reader};

pub const UNTIMED_INTERVAL: &str = "[0,inf)";

const HIGH_LEVEL: &str = "high-level nets with colours";
const TIME: &str = "time constraints";
const GUARDS: &str = "data guards";
const ACTIONS: &str = "actions on data";

const HIGH_LEVEL_TYPES: &[&str] = &["symmetricnet", "highlevelnet", "hlpng", "hlcore"];

/// Tags on a page, or in a place, transition or arc.
const REFUSED_TAGS: &[(&str, &str)] = &[
    ("transportArc", "transport arcs"),
    ("module", "modules"),
    ("instance", "modules"),
    ("hlinitialMarking", HIGH_LEVEL),
    ("hlinscription", HIGH_LEVEL),
    ("condition", GUARDS),
    ("conditions", GUARDS),
    ("precondition", GUARDS),
    ("postcondition", ACTIONS),
    ("assignments", ACTIONS),
    ("expression", ACTIONS),
    ("uplink", "synchronous channels"),
    ("downlink", "synchronous channels"),
    ("delay", TIME),
    ("duration", TIME),
    ("interval", TIME),
    ("time", TIME),
];

impl Reader<'_> {
    pub(super) fn refuse_in_file(&self, root: Element) -> Result<()> {
        if let Some(second) = root.all("net").nth(1)
            && !root.all("net").all(is_component)
        {
            let error =
                self.draft.error(second.span(), "several nets in one file are not supported");
            return Err(error.help("save the one to test in a file of its own"));
        }
        for net in root.all("net") {
            let kind = net.attribute("type").unwrap_or_default().to_lowercase();
            self.refuse_if(HIGH_LEVEL_TYPES.iter().any(|it| kind.contains(it)), net, HIGH_LEVEL)?;
        }
        if let Some(overlay) = root.overlay() {
            self.refuse_if(self.guards == Guards::Refused, overlay, GUARDS)?;
        }
        for shared in root.all("shared-place") {
            self.refuse_in_place(shared)?;
        }
        for shared in root.all("shared-transition") {
            self.refuse_in_transition(shared)?;
        }
        for feature in root.all("feature") {
            self.refuse_if(feature.flag("isColored"), feature, HIGH_LEVEL)?;
            self.refuse_if(feature.flag("isStochastic"), feature, "stochastic timed-arc nets")?;
        }
        root.children().try_for_each(|child| self.refuse_tag(child))
    }

    pub(super) fn refuse_on_page(&self, element: Element) -> Result<()> {
        self.refuse_tag(element)?;
        let joins = element.attribute("source").and(element.attribute("target")).is_some();
        self.refuse_if(joins, element, &format!("arcs of type <{}>", element.tag()))
    }

    pub(super) fn refuse_in_place(&self, place: Element) -> Result<()> {
        let invariant = place.first_value("invariant").filter(|it| it.replace(' ', "") != "<inf");
        self.refuse_if(invariant.is_some(), place, "timed-arc nets (age invariants)")?;
        let sort = place.child("type").is_some_and(|it| it.child("structure").is_some());
        self.refuse_if(sort && !self.tapaal.uncoloured, place, HIGH_LEVEL)?;
        if !sort {
            self.refuse_type(place, &["channel", "normal", "place"])?;
        }
        place.children().try_for_each(|child| self.refuse_tag(child))
    }

    pub(super) fn refuse_in_transition(&self, transition: Element) -> Result<()> {
        let guarded = self.guards == Guards::Refused && transition.guards().next().is_some();
        self.refuse_if(guarded, transition, GUARDS)?;
        self.refuse_if(transition.flag("urgent"), transition, "timed-arc nets (urgency)")?;
        self.refuse_type(transition, &["and", "normal"])?;
        transition.children().try_for_each(|child| self.refuse_tag(child))
    }

    pub(super) fn refuse_in_arc(&self, arc: Element) -> Result<()> {
        self.refuse_if(arc.attribute("type") == Some("transport"), arc, "transport arcs")?;
        let interval = arc.attribute("inscription").unwrap_or_default().replace(' ', "");
        let timed = interval.starts_with(['[', '(']) && interval != UNTIMED_INTERVAL;
        self.refuse_if(timed, arc, "timed-arc nets (age intervals)")?;
        arc.children().try_for_each(|child| self.refuse_tag(child))
    }

    /// Such as Yasper's stores and XOR transitions.
    fn refuse_type(&self, node: Element, plain: &[&str]) -> Result<()> {
        node.values("type").try_for_each(|(name, _)| {
            let what = format!("{}s of type `{name}`", node.tag());
            self.refuse_if(!plain.contains(&name.to_lowercase().as_str()), node, &what)
        })
    }

    fn refuse_tag(&self, element: Element) -> Result<()> {
        let Some(&(_, what)) = REFUSED_TAGS.iter().find(|(tag, _)| element.is(tag)) else {
            return Ok(());
        };
        let harmless = match what {
            HIGH_LEVEL => self.tapaal.uncoloured,
            TIME => is_any_time(element),
            _ => false,
        };
        self.refuse_if(!harmless, element, &format!("{what} (<{}>)", element.tag()))
    }

    fn refuse_if(&self, found: bool, element: Element, what: &str) -> Result<()> {
        if found { Err(self.draft.unsupported(element.span(), what)) } else { Ok(()) }
    }
}

/// The interval from zero to infinity, in the MathML that Tina writes.
fn is_any_time(delay: Element) -> bool {
    delay.child("interval").is_some_and(|interval| {
        interval.attribute("closure") == Some("closed-open")
            && interval.children().map(Element::value).eq(["0", "infty"])
    })
}
