//! The formalisms and operators that a job can use.

mod libraries;
mod scaffold;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mutrig_input::{Position, Snippet};
use mutrig_sdk::export::Entry;
use mutrig_sdk::{
    AnyOperator, File, Formalism, FormalismInfo, OperatorInfo, Plugin, Table, entry, import,
};

use crate::error::{Error, Result};
pub use scaffold::Scaffold;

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
        for path in &plugins.directories {
            catalogue.load_from(path.as_ref())?;
        }
        Ok(catalogue)
    }

    pub fn load_from(&mut self, path: &Path) -> Result<()> {
        for library in libraries::libraries(path)? {
            let plugin = import::library(&library).map_err(|cause| {
                let error = Position::whole(library.display()).error(cause.to_string());
                error.help("build it with the SDK that `mutrig plugin new` writes, or leave it out")
            })?;
            self.add(plugin, Some(&library))?;
        }
        Ok(())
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

    /// The formalism's operators with the given names, or all if none is given, each with its options.
    pub fn operators_for(
        &self,
        formalism: &FormalismInfo,
        names: &[Snippet],
        options: &[(Snippet, Table)],
    ) -> Result<Vec<Box<dyn AnyOperator>>> {
        let all = self.operators.iter().filter(|it| serves(&it.object.info(), formalism));
        let known = || all.clone().map(|operator| operator.name.as_str());
        let mut named = names.iter().chain(options.iter().map(|(name, _)| name));
        if let Some(name) = named.find(|name| known().all(|known| known != name.text)) {
            let error = name.error(format!("`{}` has no operator `{}`", formalism.name, name.text));
            let error = error.help("`mutrig plugin list` shows them, and `--plugins` adds more");
            return Err(error.suggest(&name.text, known()).into());
        }
        let mut chosen = Vec::new();
        for operator in all {
            let table = options.iter().find(|(name, _)| name.text == operator.name);
            if names.is_empty() || names.iter().any(|name| name.text == operator.name) {
                chosen.push(operator.configured(formalism, table.map(|(_, table)| table))?);
            } else if let Some((_, table)) = table {
                operator.configured(formalism, Some(table))?;
            }
        }
        Ok(chosen)
    }
}

/// Whether the formalism offers the operator's view, in whatever version.
pub fn serves(operator: &OperatorInfo, formalism: &FormalismInfo) -> bool {
    formalism.views.iter().any(|view| view.name == operator.view.name)
}

impl Offered<dyn AnyOperator> {
    fn configured(
        &self,
        formalism: &FormalismInfo,
        options: Option<&Table>,
    ) -> Result<Box<dyn AnyOperator>> {
        let (name, view) = (&self.name, self.object.info().view);
        if !formalism.views.contains(&view) {
            let message = format!(
                "the operator `{name}` reads version {} of the `{}` view, which `{}` does not offer",
                view.version, view.name, formalism.name
            );
            return Err(Position::whole(self.origin()).error(message).into());
        }
        let none = || Table::of(Position::whole(format!("[operators.{name}]")), []);
        let configured = self.object.configured(options.map_or_else(none, Table::clone));
        configured.map_err(|cause| Error::from(cause).within(format!("operator `{name}`")))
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
