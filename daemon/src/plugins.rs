//! The formalisms and operators that a job can use.

use std::collections::BTreeSet;
use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};

use mutrig_input::{Position, Snippet};
use mutrig_sdk::export::Entry;
use mutrig_sdk::{AnyOperator, File, Formalism, FormalismInfo, Plugin, entry, import};

use crate::error::{Error, Result};

const BUNDLED: &[Entry] = &[
    entry!(mutrig_pn::plugin()),
    entry!(mutrig_epn::plugin()),
    entry!(mutrig_statechart::plugin()),
    entry!(mutrig_promela::plugin()),
    entry!(mutrig_cypher::plugin()),
    entry!(mutrig_ccs::plugin()),
];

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
            for &entry in BUNDLED {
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

    /// The formalisms that have the file's ending, each with the length of that ending.
    pub fn readers(&self, file: &Path) -> impl Iterator<Item = (&dyn Formalism, usize)> {
        let name = file.to_string_lossy().to_lowercase();
        self.formalisms.iter().filter_map(move |Offered { object, .. }| {
            let endings = object.info().extensions.into_iter();
            Some((&**object, endings.filter(|it| name.ends_with(it)).map(|it| it.len()).max()?))
        })
    }

    /// The longest ending wins, and then the strongest claim.
    pub fn formalism_for(&self, file: &File) -> Result<&dyn Formalism> {
        let (path, mut ranked) = (Path::new(&file.name), Vec::new());
        for (reader, length) in self.readers(path) {
            ranked.push((reader, (length, reader.claim(file)?)));
        }
        let best = ranked.into_iter().max_by_key(|&(_, rank)| rank);
        best.map(|(reader, _)| reader).ok_or_else(|| self.unknown_format(path))
    }

    pub fn libraries(&self) -> impl Iterator<Item = &PathBuf> {
        let formalisms = self.formalisms.iter().flat_map(|offered| &offered.library);
        BTreeSet::from_iter(formalisms.chain(self.operators.iter().flat_map(|it| &it.library)))
            .into_iter()
    }

    fn unknown_format(&self, file: &Path) -> Error {
        let known = self.formalisms.iter().flat_map(|offered| offered.object.info().extensions);
        let mut endings: Vec<_> = known.chain([".toml for a campaign".into()]).collect();
        endings.sort();
        endings.dedup();
        let error = Position::whole(file.display()).error("no plugin reads files with this ending");
        error.help(format!("the known endings are {}", endings.join(", "))).into()
    }

    /// The formalism's operators with the given names, or all of them if none is given.
    pub fn operators_for(
        &self,
        formalism: &FormalismInfo,
        names: &[Snippet],
    ) -> Result<Vec<&Offered<dyn AnyOperator>>> {
        let view_for = |operator: &Offered<dyn AnyOperator>| {
            formalism.views.iter().find(|view| view.name == operator.object.info().view.name)
        };
        let mut operators: Vec<_> =
            self.operators.iter().filter(|operator| view_for(operator).is_some()).collect();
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
        let mut views = operators.iter().filter_map(|it| Some((it, view_for(it)?)));
        if let Some((stale, view)) = views.find(|(it, view)| it.object.info().view != **view) {
            let (built, offered) = (stale.object.info().view.version, view.version);
            let message = format!(
                "the operator `{}` reads version {built} of the `{}` view, and `{}` offers version {offered}",
                stale.name, view.name, formalism.name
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
