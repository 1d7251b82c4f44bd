//! What each binding came to, for `mutrig doctor`.

use mutrig_target::{Finding, Health};

use super::{Plan, TriggerId};
use crate::expression::{Code, Home, Place};

impl Plan {
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (key, trigger) in [("input", self.input), ("settled", self.settled)] {
            findings.extend(trigger.map(|it| Health::Good.of(key, self.describe(it))));
        }
        for action in &self.actions {
            let writes = action.set.first().places().chain(action.clear.first().places());
            let writes = writes.map(|(text, place)| format!("`{}` {}", text.text, describe(place)));
            let own = action.input.filter(|&input| Some(input) != self.input);
            let own = own.map(|input| format!("stops at {}", self.describe(input)));
            let parts: Vec<_> =
                own.into_iter().chain(writes.map(|it| format!("writes {it}"))).collect();
            findings.push(Health::Good.of(&action.name.text, parts.join("; ")));
        }
        for (trigger, output) in self.bindings.outputs.iter().enumerate() {
            findings.push(Health::Good.of(&output.action.text, self.describe(trigger)));
        }
        let readings = self.readings.values().next().map(|it| &it.first().list[..]);
        for (observed, expression) in
            self.bindings.observed.iter().zip(readings.unwrap_or_default())
        {
            let is_read = |code: &Code| matches!(code, Code::Load(..) | Code::Register(_));
            findings.push(match expression.code.contains(&is_read) {
                true => Health::Good.of(&observed.name.text, "can be read when a step ends"),
                false => Health::Warning.of(&observed.name.text, "is a constant, so shows nothing"),
            });
        }
        findings
    }

    fn describe(&self, trigger: TriggerId) -> String {
        let place = |address| {
            let frames = self.firmware.frames_at(address);
            let function = frames.last().and_then(|frame| frame.function.as_deref());
            format!("{address:#x} in {}", function.unwrap_or("no known function"))
        };
        let trigger = &self.triggers[trigger];
        let places: Vec<_> = trigger.sites.iter().map(|site| place(site.address)).collect();
        format!("`{}` is at {}", trigger.text.text, places.join(", "))
    }
}

fn describe(place: &Place) -> String {
    match place.0.first().map(|piece| &piece.home) {
        Some(Home::Memory(Code::Linked(address))) => format!("at {address:#x}"),
        Some(Home::Memory(Code::Constant(address))) => format!("at {address:#x}"),
        Some(Home::Register(number)) => format!("in register {number}"),
        _ => "at an address that is found in each step".into(),
    }
}
