//! The manual's commands print what it shows, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use mutrig_tests::{Output, Project, artifacts, repository};

/// The Markdown files of the manual.
pub fn pages() -> Vec<PathBuf> {
    let folders = ["", "docs", "docs/targets", "examples"].map(repository);
    let files =
        folders.iter().flat_map(|it| fs::read_dir(it).unwrap()).map(|it| it.unwrap().path());
    files.filter(|it| it.extension().is_some_and(|it| it == "md")).collect()
}

/// The prose, and each fenced block after its info string.
pub fn parts(page: &Path) -> (String, Vec<(String, String)>) {
    let (mut prose, mut blocks, mut is_inside) = (String::new(), Vec::new(), false);
    for line in fs::read_to_string(page).unwrap().split_inclusive('\n') {
        match (line.trim().strip_prefix("```"), blocks.last_mut()) {
            (Some(_), _) if is_inside => is_inside = false,
            (Some(info), _) => {
                blocks.push((info.to_owned(), String::new()));
                is_inside = true;
            }
            (None, Some((_, text))) if is_inside => text.push_str(line),
            (None, _) => prose.push_str(line),
        }
    }
    (prose, blocks)
}

/// Does what a reader would: saves or patches each block with a `file=`, and types the `console` ones.
fn follow(page: &str) {
    let (project, mut status, mut commands) = (Project::empty(), 0, 0);
    let path = format!("{}:{}", artifacts().display(), std::env::var("PATH").unwrap());
    for (info, text) in parts(&repository(page)).1 {
        match info.split_once(" file=") {
            Some(("diff", file)) => {
                let side = |sign| {
                    String::from_iter(
                        text.split_inclusive('\n').filter_map(|it| it.strip_prefix(sign)),
                    )
                };
                assert!(project.read(file).contains(&side('-')), "{file} lacks:\n{text}");
                project.write(file, project.read(file).replacen(&side('-'), &side('+'), 1));
            }
            Some((_, file)) => drop(project.write(file, &text)),
            None if info == "console" => {
                for exchange in format!("\n{text}").split("\n$ ").skip(1) {
                    let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                    let mut shell = Command::new("sh");
                    shell.args(["-c", &format!("exec 2>&1; (exit {status}); {command}")]);
                    let output = Output::from(
                        shell.env("PATH", &path).current_dir(project.path()).output().unwrap(),
                    );
                    let [shown, printed] =
                        [shown, &output.stdout].map(|it| Vec::from_iter(it.lines()));
                    assert!(
                        fits(&shown, &printed),
                        "in {page}, `{command}` prints:\n{}",
                        output.stdout
                    );
                    (status, commands) = (output.status.unwrap(), commands + 1);
                }
            }
            None => {}
        }
    }
    assert!(commands > 0, "{page} shows no command");
}

/// A line `...` stands for any lines.
fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    follow("README.md");
}

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    follow("docs/tutorial.md");
}

/// As GitHub makes them.
fn anchors(page: &Path) -> Vec<String> {
    let is_kept = |it: &char| it.is_alphanumeric() || " -_".contains(*it);
    let anchor = |line: &str| {
        let title = line.strip_prefix('#')?.trim_start_matches('#').trim().to_lowercase();
        Some(String::from_iter(title.chars().filter(is_kept)).replace(' ', "-"))
    };
    parts(page).0.lines().filter_map(anchor).collect()
}

#[test]
fn every_link_leads_somewhere_and_every_page_has_one() {
    let (mut broken, mut unlinked) = (Vec::new(), pages());
    for page in pages() {
        let outside_code = String::from_iter(parts(&page).0.split('`').step_by(2));
        let links =
            outside_code.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            match target.canonicalize() {
                Ok(target)
                    if anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor) =>
                {
                    unlinked.retain(|it| it.canonicalize().unwrap() != target);
                }
                _ => broken.push(format!("{}: {link}", page.display())),
            }
        }
    }
    assert_eq!(broken, [""; 0]);
    assert_eq!(unlinked, [repository("README.md")]);
}
