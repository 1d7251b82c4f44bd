use std::ops::Deref;

use crate::Project;

pub const QEMU: &str = "[target]\nkind = \"qemu\"\nmachine = \"mps2-an385\"\nelf = \"lift.elf\"\n";
pub const SIM: &str = "[target]\nkind = \"sim\"\nelf = \"lift.elf\"\n";

/// A build of the lift example in a directory of its own, as `lift.elf` beside `lift.pnml`.
pub struct Lift(Project);

impl Lift {
    pub const INPUTS: [&str; 11] = [
        "open", "close", "hold", "release", "up", "down", "arrive", "overload", "unload", "stop",
        "resume",
    ];

    pub fn build(variables: &[&str]) -> Self {
        Self(Project::example("lift", variables))
    }

    pub fn bugs() -> Vec<String> {
        Project::bugs("lift")
    }
}

impl Deref for Lift {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}
