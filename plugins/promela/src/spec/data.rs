//! Variables, their types and their cells.

use std::sync::Arc;

use super::Expr;

/// A variable, or a field of a structure.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// Its first cell in the area or in the structure.
    pub offset: u32,
    pub length: Option<u32>,
    pub shape: Shape,
    pub hidden: bool,
}

#[derive(Clone)]
pub enum Shape {
    Scalar(Scalar, Width),
    Structure { name: String, size: u32, fields: Arc<[Variable]> },
}

/// How a value is shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scalar {
    Number,
    Bool,
    Chan,
    /// Of this set.
    Mtype(u32),
}

/// The bits of a value that a cell keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Width {
    mask: i32,
    sign: i32,
}

/// A channel that an area declares. Its cells are its length and then its messages.
pub struct Channel {
    /// The cell of the variable that first holds it.
    pub variable: u32,
    pub offset: u32,
    /// Zero for a rendezvous.
    pub capacity: u32,
    pub fields: Arc<[(Scalar, Width)]>,
}

pub enum Initial {
    Value(Expr),
    /// The number of the area's channel with this index.
    Channel(u32),
}

impl Width {
    pub const BYTE: Self = Self::unsigned(8);
    pub const SHORT: Self = Self { mask: 0xffff, sign: 0x8000 };
    pub const INT: Self = Self::unsigned(32);

    pub const fn unsigned(bits: u32) -> Self {
        Self { mask: (u32::MAX >> (32 - bits)) as i32, sign: 0 }
    }

    #[inline(always)]
    pub fn fit(self, value: i32) -> i32 {
        ((value & self.mask) ^ self.sign) - self.sign
    }
}

impl Shape {
    pub fn size(&self) -> u32 {
        match self {
            Self::Scalar(..) => 1,
            Self::Structure { size, .. } => *size,
        }
    }

    /// The type of each cell.
    pub fn scalars(&self) -> Vec<(Scalar, Width)> {
        match self {
            &Self::Scalar(scalar, width) => vec![(scalar, width)],
            Self::Structure { fields, .. } => (fields.iter())
                .flat_map(|field| field.shape.scalars().repeat(field.elements() as usize))
                .collect(),
        }
    }
}

impl Variable {
    pub fn elements(&self) -> u32 {
        self.length.unwrap_or(1)
    }

    pub fn cells(&self) -> std::ops::Range<u32> {
        self.offset..self.offset + self.elements() * self.shape.size()
    }

    /// The name of a cell of these variables, such as `table[2].owner`, and its type.
    pub fn name_cell(variables: &[Self], cell: u32) -> Option<(String, Scalar)> {
        let variable = variables.iter().find(|variable| variable.cells().contains(&cell))?;
        let (within, size) = (cell - variable.offset, variable.shape.size());
        let name = match variable.length {
            Some(_) => format!("{}[{}]", variable.name, within / size),
            None => variable.name.clone(),
        };
        match &variable.shape {
            &Shape::Scalar(scalar, _) => Some((name, scalar)),
            Shape::Structure { fields, .. } => {
                let (field, scalar) = Self::name_cell(fields, within % size)?;
                Some((format!("{name}.{field}"), scalar))
            }
        }
    }
}

impl Channel {
    pub fn size(&self) -> u32 {
        1 + self.capacity * self.fields.len() as u32
    }
}
