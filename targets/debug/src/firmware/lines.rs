//! The line table of the code that the linker kept.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use gimli::Reader as _;

use super::entry::Reader;
use super::{Index, Info};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    pub file: FileId,
    /// 0 for code that belongs to no one line.
    pub number: u32,
}

/// Of several rows at one address, the last describes the instruction.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub address: u64,
    pub line: Line,
    pub column: u32,
    pub is_statement: bool,
    pub ends_prologue: bool,
    pub ends_sequence: bool,
}

#[derive(Default)]
pub struct Lines {
    paths: Vec<PathBuf>,
    ids: HashMap<PathBuf, FileId>,
    /// For each unit, its files by their numbers.
    unit_files: Vec<Vec<Option<FileId>>>,
    /// For each unit, whether its statement rows are GCC's markers.
    marked: Vec<bool>,
    /// By address, and in the order of execution at one address.
    rows: Vec<Row>,
}

impl Lines {
    pub fn new(info: &Info, index: &Index) -> gimli::Result<Self> {
        let mut lines = Self::default();
        for (number, unit) in info.units.iter().enumerate() {
            let first = lines.rows.len();
            let files = lines.add_files(unit.unit_ref(&info.dwarf));
            lines.add_rows(unit, &files, index)?;
            lines.unit_files.push(files);
            let producer = info.root(number).and_then(|root| root.text(gimli::DW_AT_producer));
            lines.marked.push(has_markers(&producer.unwrap_or_default(), &lines.rows[first..]));
        }
        lines.rows.sort_by_key(|row| (row.address, !row.ends_sequence));
        Ok(lines)
    }

    fn add_files(&mut self, unit: gimli::UnitRef<'_, Reader>) -> Vec<Option<FileId>> {
        let Some(header) = unit.line_program.as_ref().map(|it| it.header()) else { return vec![] };
        let path = |number| {
            let file = header.file(number)?;
            let directory = file.directory(header).filter(|_| file.directory_index() != 0);
            let directory = directory.and_then(|it| unit.attr_string(it).ok());
            let name = unit.attr_string(file.path_name()).ok();
            Some(join([unit.comp_dir.clone(), directory, name].into_iter().flatten()))
        };
        (0..=header.file_names().len() as u64).map(|it| Some(self.intern(path(it)?))).collect()
    }

    fn intern(&mut self, path: PathBuf) -> FileId {
        *self.ids.entry(path).or_insert_with_key(|path| {
            self.paths.push(path.clone());
            FileId(self.paths.len() as u32 - 1)
        })
    }

    fn add_rows(
        &mut self,
        unit: &gimli::Unit<Reader>,
        files: &[Option<FileId>],
        index: &Index,
    ) -> gimli::Result<()> {
        // A type's unit shares the table of another, for its file names.
        let has_code = !matches!(unit.header.type_(), gimli::UnitType::Type { .. });
        let Some(program) = unit.line_program.clone().filter(|_| has_code) else { return Ok(()) };
        let (mut rows, mut sequence) = (program.rows(), Vec::new());
        while let Some((_, row)) = rows.next_row()? {
            let file = files.get(row.file_index() as usize).copied().flatten();
            let file = file.unwrap_or_else(|| self.intern(PathBuf::from("?")));
            let number = row.line().filter(|_| !row.end_sequence()).map_or(0, |it| it.get() as u32);
            let column = match row.column() {
                gimli::ColumnType::LeftEdge => 0,
                gimli::ColumnType::Column(column) => column.get() as u32,
            };
            if row.end_sequence() {
                // These describe no instruction, and would seem to describe the next function.
                while sequence.pop_if(|last: &mut Row| last.address == row.address()).is_some() {}
            }
            sequence.push(Row {
                address: row.address(),
                line: Line { file, number },
                column,
                is_statement: row.is_stmt() && number != 0,
                ends_prologue: row.prologue_end(),
                ends_sequence: row.end_sequence(),
            });
            if row.end_sequence() {
                if index.kept(&(sequence[0].address..row.address())) {
                    self.rows.append(&mut sequence);
                }
                sequence.clear();
            }
        }
        Ok(())
    }

    /// Puts before each relative path the first directory in which it exists.
    pub fn find_sources<'a>(&mut self, directories: impl Iterator<Item = &'a Path> + Clone) {
        for path in self.paths.iter_mut().filter(|path| path.is_relative()) {
            let mut places = directories.clone().map(|directory| directory.join(&*path));
            if let Some(found) = places.find(|place| place.is_file()) {
                *path = std::path::absolute(&found).unwrap_or(found);
            }
        }
    }

    pub fn file(&self, unit: usize, number: u64) -> Option<FileId> {
        *self.unit_files[unit].get(number as usize)?
    }

    pub fn path(&self, file: FileId) -> &Path {
        &self.paths[file.0 as usize]
    }

    /// As a campaign would name it.
    pub fn describe(&self, line: Line) -> String {
        format!(
            "{}:{}",
            self.path(line.file).file_name().unwrap_or_default().display(),
            line.number
        )
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> {
        (0..self.paths.len() as u32).map(FileId)
    }

    /// Whether a file's path ends as the user wrote it.
    pub fn is_called(&self, file: FileId, suffix: &str) -> bool {
        let suffix = suffix.replace('\\', "/");
        let parts = Path::new(&suffix).components();
        let parts = parts.skip_while(|it| matches!(it, Component::CurDir | Component::ParentDir));
        self.path(file).ends_with(parts.collect::<PathBuf>())
    }

    /// When it optimises, GCC gives each copy of a statement's start a row of its own, and calls
    /// no other row a statement. Other code has a statement row wherever the line changes.
    pub fn has_markers(&self, unit: usize) -> bool {
        self.marked[unit]
    }

    pub fn rows(&self) -> &[Row] {
        &self.rows
    }

    pub fn within(&self, code: &Range<u64>) -> &[Row] {
        let position = |address| self.rows.partition_point(|row| row.address < address);
        let rows = self.rows.get(position(code.start)..position(code.end)).unwrap_or_default();
        &rows[rows.iter().take_while(|row| row.ends_sequence).count()..]
    }

    /// The row that describes an instruction.
    pub fn at(&self, address: u64) -> Option<&Row> {
        let passed = self.rows.partition_point(|row| row.address <= address);
        self.rows[..passed].last().filter(|row| !row.ends_sequence)
    }
}

fn has_markers(producer: &str, rows: &[Row]) -> bool {
    let level = producer.split(' ').rfind(|word| word.starts_with("-O"));
    let is_marker = |pair: &[Row]| pair[0].is_statement && pair[0].address == pair[1].address;
    producer.starts_with("GNU ")
        && level.map_or(!producer.contains(" -g"), |level| level != "-O0")
        && rows.windows(2).any(is_marker)
}

/// Joins the parts of a path that may come from Windows, and resolves `.` and `..` in it.
fn join(parts: impl Iterator<Item = Reader>) -> PathBuf {
    let mut path = PathBuf::new();
    for part in parts {
        let part = part.to_string_lossy().unwrap_or_default().replace('\\', "/");
        if part.get(1..3) == Some(":/") {
            path.clear();
        }
        for component in Path::new(&part).components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir if path.file_name().is_some() => _ = path.pop(),
                other => path.push(other),
            }
        }
    }
    path
}
