//! `mutrig plugin new`: a crate of operators. It gets a copy of the SDK that this binary was built
//! with, so it needs no checkout and always fits.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use mutrig_input::{Item, Position};
use mutrig_sdk::{Formalism, Template};
use serde::Serialize;

use super::Catalogue;
use crate::error::Result;
use crate::output;

/// The SDK and the crates below it, each at its path in the workspace.
static SDK: [(&str, Dir); 3] = [
    ("input", include_dir!("$CARGO_MANIFEST_DIR/../input")),
    ("plugins/abi", include_dir!("$CARGO_MANIFEST_DIR/../plugins/abi")),
    ("plugins/sdk", include_dir!("$CARGO_MANIFEST_DIR/../plugins/sdk")),
];
const WORKSPACE: &str = include_str!("../../../../Cargo.toml");
/// Cargo keeps the versions in the lock file, and drops the packages that the crate does not use.
const COPIED: [(&str, &str); 5] = [
    ("Cargo.lock", include_str!("../../../../Cargo.lock")),
    ("rustfmt.toml", include_str!("../../../../rustfmt.toml")),
    ("sdk/LICENSE-APACHE", include_str!("../../../../LICENSE-APACHE")),
    ("sdk/LICENSE-MIT", include_str!("../../../../LICENSE-MIT")),
    (".gitignore", "/target\n"),
];

#[derive(Serialize)]
pub struct Scaffold {
    /// Absolute.
    pub directory: PathBuf,
    pub formalism: String,
    pub operator: String,
    /// The name of the model's file in the directory.
    pub sample: String,
}

impl Scaffold {
    /// The directory must be new or empty.
    pub fn write(directory: &Path, formalism: &str, catalogue: &Catalogue) -> Result<Self> {
        let (formalism, template) = template(formalism, catalogue)?;
        let view = formalism.load(&template.sample)?.view()?;
        if directory.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            let error = Position::whole(directory.display()).error("the directory is not empty");
            return Err(error.help("choose a new one").into());
        }
        let scaffold = Self {
            directory: output::directory(directory)?,
            formalism: formalism.info().name,
            operator: template.operator,
            sample: template.sample.name,
        };
        scaffold.add("Cargo.toml", scaffold.filled(include_str!("manifest.toml")))?;
        scaffold.add("README.md", scaffold.filled(include_str!("guide.md")))?;
        scaffold.add("src/lib.rs", template.source)?;
        scaffold.add(&scaffold.sample, template.sample.bytes)?;
        scaffold.add("sample.view", view.0)?;
        scaffold.add("sdk/Cargo.toml", sdk_workspace())?;
        COPIED.iter().try_for_each(|(path, text)| scaffold.add(path, text))?;
        SDK.iter().try_for_each(|(path, it)| scaffold.add_all(&Path::new("sdk").join(path), it))?;
        Ok(scaffold)
    }

    fn filled(&self, text: &str) -> String {
        text.replace("{name}", &crate_name(&self.directory))
            .replace("{formalism}", &self.formalism)
            .replace("{operator}", &self.operator)
            .replace("{sample}", &self.sample)
            .replace("{version}", env!("CARGO_PKG_VERSION"))
    }

    fn add(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.directory.join(path);
        path.parent().map(output::directory).transpose()?;
        Ok(output::write(&path, content.as_ref())?)
    }

    fn add_all(&self, root: &Path, directory: &Dir) -> Result<()> {
        directory.files().try_for_each(|file| self.add(root.join(file.path()), file.contents()))?;
        directory.dirs().try_for_each(|inner| self.add_all(root, inner))
    }
}

fn template<'a>(name: &str, catalogue: &'a Catalogue) -> Result<(&'a dyn Formalism, Template)> {
    let choices = Vec::from_iter(catalogue.formalisms.iter().map(|it| (&*it.name, &*it.object)));
    let formalism = Item::option("--for", name).choice(&choices)?;
    let missing = || Position::whole("--for").error(format!("`{name}` offers no template"));
    Ok((formalism, formalism.info().template.ok_or_else(missing)?))
}

/// What the SDK's crates inherit, without the other members and the profiles.
fn sdk_workspace() -> String {
    let find = |table| WORKSPACE.find(table).expect("the workspace's manifest has the table");
    let inherited = &WORKSPACE[find("[workspace.package]")..find("[workspace.lints")];
    let members = SDK.each_ref().map(|(path, _)| path);
    format!(
        "[workspace]\nresolver = \"3\"\nmembers = {members:?}\n\n{inherited}[workspace.lints]\n"
    )
}

/// The directory's name, as far as Cargo takes it.
fn crate_name(directory: &Path) -> String {
    let name = directory.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = name.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let mut words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    if !words.first().is_some_and(|word| word.starts_with(char::is_alphabetic)) {
        words.insert(0, "operators");
    }
    words.join("-")
}
