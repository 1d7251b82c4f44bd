//! The examples at the end of each command's help.

use clap::Command;

/// Each follows `mutrig`, and comes with what it does.
const EXAMPLES: &[(&str, &str)] = &[
    ("demo", "See a pass and a finding"),
    ("demo --out lift", "Keep the files, to try other commands on"),
    ("init door.puml build/door.elf", "Write campaign.toml, with bindings proposed"),
    ("init queries.cypher --out db.toml", "Write a campaign for queries"),
    ("check lift.pnml", "Look for a deadlock"),
    ("check lift.pnml --fault 'door_open >= 1 and moving >= 1'", "Look for a way to a fault"),
    ("check mutex.pml --ltl '[] (inside <= 1)'", "Verify a formula"),
    ("mutate lift.pnml", "List all mutants"),
    ("mutate lift.pnml --operator drop-check --out mutants", "Write some as files"),
    ("generate campaign.toml --out suite.json", "Keep a suite for `run --suite`"),
    ("generate door.puml --criterion switch:1", "Cover each pair of transitions"),
    ("coverage door.puml --criterion transitions --test 'open close'", "See what a test misses"),
    (
        "coverage campaign.toml --suite suite.json --min-score 90",
        "Exit 1 if it kills too few mutants",
    ),
    ("repair race.pml", "Show each repair as a diff"),
    ("repair race.pml --apply 1", "Write the best over the model"),
    ("export lift.pnml --to svg", "Print a drawing"),
    ("run campaign.toml", "Generate tests and run them"),
    ("run campaign.toml --min-score 95 --time-limit 10m", "As a gate in CI"),
    ("run campaign.toml --report report.html --report junit.xml", "Also write reports"),
    ("report result.json --out report.html", "From what `run --json` printed"),
    ("replay campaign.toml --test 'up open'", "Run these inputs"),
    ("replay campaign.toml 3f2a", "Run the test whose id starts so"),
    ("debug campaign.toml --test 'up open' --before", "Halt before the firmware acts on `open`"),
    ("doctor", "Check tools, probes and ports"),
    ("doctor campaign.toml", "Also show what each binding resolves to"),
    ("serve --config lab.toml", "Share the boards that the file lists"),
    ("jobs --unfinished", "See what runs and what waits"),
    ("watch 5c1e09a7b2d4", "Follow a job from `run --detach`"),
    ("cancel 5c1e09a7b2d4", "Stop it"),
    ("rerun 5c1e09a7b2d4 --failed", "Run the tests again that did not pass"),
    ("targets --server unix:/run/mutrig/mutrig.sock", "See which boards are free"),
    ("plugin list --plugins my-operator", "See that a plugin loads"),
    ("plugin new my-operator --for pn", "Start an operator for Petri nets"),
    ("schema", "Print it, to be saved as campaign.schema.json"),
    ("completions bash", "Print a script for `source`"),
];
/// Those that the help of `mutrig` itself shows.
const FIRST_STEPS: [&str; 3] = ["demo", "init door.puml build/door.elf", "run campaign.toml"];

pub fn add(root: Command) -> Command {
    let help = section(|line| FIRST_STEPS.contains(&line));
    root.after_help(help).mut_subcommands(|command| add_below("", command))
}

fn add_below(parents: &str, command: Command) -> Command {
    let path = format!("{parents}{} ", command.get_name());
    let help = section(|line| format!("{line} ").starts_with(&path));
    command.after_help(help).mut_subcommands(|inner| add_below(&path, inner))
}

fn section(is_shown: impl Fn(&str) -> bool) -> String {
    let shown = EXAMPLES.iter().filter(|it| is_shown(it.0));
    let lines = shown.map(|(line, purpose)| format!("\n  # {purpose}\n  mutrig {line}"));
    let style = *Command::new("").get_styles().get_header();
    format!("{style}Examples:{style:#}{}", String::from_iter(lines))
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::cli::args::Cli;

    #[test]
    fn every_example_parses() {
        for (line, _) in EXAMPLES {
            let words = shlex::split(&format!("mutrig {line}")).unwrap();
            Cli::try_parse_from(words).map_err(|error| format!("{line}: {error}")).unwrap();
        }
    }

    #[test]
    fn every_command_has_an_example() {
        let mut open = vec![add(Cli::command())];
        while let Some(command) = open.pop() {
            let help = command.get_after_help().unwrap().to_string();
            assert!(help.contains("\n  mutrig "), "`{}` has none", command.get_name());
            open.extend(command.get_subcommands().filter(|it| !it.is_hide_set()).cloned());
        }
    }
}
