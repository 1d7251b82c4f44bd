//! The daemon's side of the ABI: a library or a linked entry becomes a [`Plugin`].

pub(crate) mod proxy;

use std::path::Path;

use abi_stable::StableAbi;
use abi_stable::abi_stability::check_layout_compatibility;
use libloading::Library;
use mutrig_abi::raw::{ENTRY_SYMBOL, Entry, RawPlugin, Reply, VERSION_SYMBOL};

use crate::{ABI_VERSION, Error, Plugin};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("cannot load the library: {}", innermost(.0))]
    Open(libloading::Error),
    #[error("the library is no mutrig plugin: it does not call `export_plugin!`")]
    NotAPlugin,
    #[error(
        "the plugin was built for ABI version {0}, and this mutrig has ABI version {ABI_VERSION}"
    )]
    Version(u32),
    #[error("the plugin's types are not those of ABI version {ABI_VERSION}")]
    Layout,
    #[error(transparent)]
    Create(#[from] Error),
}

fn innermost(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), innermost)
}

/// Loads a shared library, and so runs its code.
pub fn library(path: &Path) -> Result<Plugin, LoadError> {
    // SAFETY: the user named this library as a plugin, which is to trust its initialisers.
    let library = unsafe { Library::new(path) }.map_err(LoadError::Open)?;
    // The plugin's objects point into the library, so it is never unloaded.
    let library = Box::leak(Box::new(library));
    // SAFETY: in every ABI version this symbol is a `u32`.
    let version = unsafe { read::<u32>(library, VERSION_SYMBOL) }?;
    if version != ABI_VERSION {
        return Err(LoadError::Version(version));
    }
    // SAFETY: in this ABI version the symbol is an `Entry`.
    let entry = unsafe { read::<Entry>(library, ENTRY_SYMBOL) }?;
    check_layout_compatibility(<Reply<RawPlugin>>::LAYOUT, entry.layout)
        .into_result()
        .map_err(|_| LoadError::Layout)?;
    Ok(linked(entry)?)
}

/// Uses a plugin that is linked in, through the same objects as a library's.
pub fn linked(entry: Entry) -> crate::Result<Plugin> {
    proxy::plugin((entry.create)())
}

/// # Safety
/// If the library has the symbol, it must be a static of type `T`.
unsafe fn read<T: Copy>(library: &Library, name: &str) -> Result<T, LoadError> {
    // SAFETY: the caller vouches for the type.
    unsafe { library.get::<*const T>(name).map(|address| **address) }
        .map_err(|_| LoadError::NotAPlugin)
}
