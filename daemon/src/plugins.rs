//! The formalisms and operators that a job can use.

use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};

use mutrig_input::{Position, Snippet};
use mutrig_sdk::export::Entry;
use mutrig_sdk::{AnyOperator, Formalism, FormalismInfo, Plugin, entry, import};

use crate::error::{Error, Result};

const BUNDLED: [Entry; 1] = [entry!(mutrig_pn::plugin())];

/// Something that a plugin offers, and the library that it came from, if any.
pub struct Offered<T: ?Sized> {
    pub name: String,
    pub library: Option<PathBuf>,
    pub object: Box<T>,
}

#[derive(Default)]
pub struct Catalogue {
    pub formalisms: Vec<Offered<dyn Formalism>>,
    pub operators: Vec<Offered<dyn AnyOperator>>,
}

impl Catalogue {
    pub fn load(plugins: &mutrig_proto::Plugins) -> Result<Self> {
        let mut catalogue = Self::default();
        if !plugins.without_bundled {
            for entry in BUNDLED {
                catalogue.add(import::linked(entry)?, None)?;
            }
        }
        for directory in &plugins.directories {
            for path in libraries(Path::new(directory))? {
                let plugin = import::library(&path).map_err(|cause| {
                    let error = Position::whole(path.display()).error(cause.to_string());
                    error.help("build it with this version's SDK, or take it out of the directory")
                })?;
                catalogue.add(plugin, Some(&path))?;
            }
        }
        Ok(catalogue)
    }

    fn add(&mut self, plugin: Plugin, library: Option<&Path>) -> Result<()> {
        for object in plugin.formalisms {
            let new =
                Offered { name: object.info().name, library: library.map(Into::into), object };
            add_or_replace(&mut self.formalisms, new, |_| true)?;
        }
        for object in plugin.operators {
            let info = object.info();
            let new = Offered { name: info.name, library: library.map(Into::into), object };
            add_or_replace(&mut self.operators, new, |old| old.info().view.name == info.view.name)?;
        }
        Ok(())
    }

    /// The formalism with the longest extension that the file has.
    pub fn formalism_for(&self, file: &Path) -> Option<&dyn Formalism> {
        let name = file.to_string_lossy().to_lowercase();
        let fit = |formalism: &dyn Formalism| {
            let extensions = formalism.info().extensions;
            extensions.iter().filter(|extension| name.ends_with(*extension)).map(String::len).max()
        };
        let formalisms = self.formalisms.iter().map(|offered| &*offered.object);
        formalisms
            .filter(|formalism| fit(*formalism).is_some())
            .max_by_key(|formalism| fit(*formalism))
    }

    pub fn unknown_format(&self, file: &Path) -> Error {
        let known = self.formalisms.iter().flat_map(|offered| offered.object.info().extensions);
        let endings: Vec<_> = known.chain([".toml for a campaign".into()]).collect();
        let error = Position::whole(file.display()).error("no plugin reads files with this ending");
        error.help(format!("the known endings are {}", endings.join(", "))).into()
    }

    /// The formalism's operators with the given names, or all of them if none is given.
    pub fn operators_for(
        &self,
        formalism: &FormalismInfo,
        names: &[Snippet],
    ) -> Result<Vec<&Offered<dyn AnyOperator>>> {
        let applies = |operator: &&Offered<dyn AnyOperator>| {
            operator.object.info().view.name == formalism.view.name
        };
        let mut operators: Vec<_> = self.operators.iter().filter(applies).collect();
        let known = || operators.iter().map(|operator| operator.name.as_str());
        if let Some(name) = names.iter().find(|name| known().all(|known| known != name.text)) {
            let error = name.error(format!("`{}` has no operator `{}`", formalism.name, name.text));
            return Err(error
                .help("`mutrig plugin list` shows them")
                .suggest(&name.text, known())
                .into());
        }
        operators.retain(|operator| {
            names.is_empty() || names.iter().any(|name| name.text == operator.name)
        });
        if let Some(stale) =
            operators.iter().find(|operator| operator.object.info().view != formalism.view)
        {
            let (built, offered) = (stale.object.info().view.version, formalism.view.version);
            let message = format!(
                "the operator `{}` reads version {built} of the `{}` view, and `{}` offers version {offered}",
                stale.name, formalism.view.name, formalism.name
            );
            return Err(Position::whole(stale.origin()).error(message).into());
        }
        Ok(operators)
    }
}

impl<T: ?Sized> Offered<T> {
    pub fn origin(&self) -> String {
        self.library.as_ref().map_or("bundled".into(), |path| path.display().to_string())
    }
}

/// A library may take the place of what is bundled, but two libraries may not clash.
fn add_or_replace<T: ?Sized>(
    list: &mut Vec<Offered<T>>,
    new: Offered<T>,
    competes: impl Fn(&T) -> bool,
) -> Result<()> {
    match list.iter_mut().find(|old| old.name == new.name && competes(&old.object)) {
        None => list.push(new),
        Some(old) if old.library.is_none() || old.library == new.library => *old = new,
        Some(old) => {
            let message = format!("`{}` is also offered by {}", new.name, old.origin());
            return Err(Position::whole(new.origin()).error(message).into());
        }
    }
    Ok(())
}

fn libraries(directory: &Path) -> Result<Vec<PathBuf>> {
    let list =
        || std::fs::read_dir(directory.canonicalize()?)?.map(|entry| Ok(entry?.path())).collect();
    let listed: std::io::Result<Vec<_>> = list();
    let mut paths = listed.map_err(|cause| {
        Position::whole(directory.display())
            .error(format!("cannot read the plugin directory: {cause}"))
    })?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == DLL_EXTENSION));
    paths.sort();
    Ok(paths)
}
