//! VDMJ, the reference interpreter, judges the evaluator and the exported classes.

mod expressions;
mod replay;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const VERSION: &str = "4.6.0";

/// Maven fetches it once.
static JAR: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = env!("CARGO_TARGET_TMPDIR");
    let jar = Path::new(folder).join(format!("vdmj-{VERSION}.jar"));
    if !jar.exists() {
        let artifact = format!("-Dartifact=dk.au.ece.vdmj:vdmj:{VERSION}");
        let mut maven = Command::new("mvn");
        maven.args([
            "-q",
            "-B",
            "dependency:copy",
            &artifact,
            &format!("-DoutputDirectory={folder}"),
        ]);
        let output = maven.current_dir(folder).output().expect("tests/install brings Maven");
        assert!(jar.exists(), "{}", String::from_utf8_lossy(&output.stdout));
    }
    jar
});

/// Type-checks the classes, and gives the labels of those of the operation bodies that do not
/// return true.
fn failing(classes: &[String], checks: &[(String, String)]) -> Vec<String> {
    let operation = |(index, (_, body)): (usize, &(_, String))| {
        format!("c{index} : () ==> bool\nc{index}() == {body};\n")
    };
    let calls = Vec::from_iter((0..checks.len()).map(|index| format!("c{index}()"))).join(", ");
    let operations = String::from_iter(checks.iter().enumerate().map(operation));
    let judge = format!(
        "class Judge operations\n{operations}public run : () ==> seq of bool\nrun() == return [{calls}]\nend Judge\n"
    );
    let (file, text) =
        (tempfile::NamedTempFile::with_suffix(".vdmpp").unwrap(), classes.concat() + &judge);
    std::fs::write(&file, &text).unwrap();

    let mut java = Command::new("java");
    java.args(["-XX:TieredStopAtLevel=1", "-Xss16m", "-jar"]).arg(&*JAR);
    let output = java
        .args(["-vdmpp", "-q", "-w", "-e", "new Judge().run()"])
        .arg(file.path())
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    let blamed = printed.split("at line ").skip(1).filter_map(|rest| {
        text.lines()
            .nth(rest.split(':').next()?.parse::<usize>().ok()? - 1)
            .map(|it| format!("{it:.300}\n"))
    });
    let answers = Vec::from_iter(printed.trim().trim_matches(['[', ']']).split(", "));
    assert!(
        output.status.success() && answers.len() == checks.len(),
        "{printed}\n{}",
        String::from_iter(blamed)
    );
    checks.iter().zip(answers).filter(|it| it.1 != "true").map(|it| it.0.0.clone()).collect()
}
