//! Parameters and rows. Both databases hold whole numbers, text and bytes, and nothing else.

use std::borrow::Cow;
use std::fmt::Display;

use crate::{Error, Result};

pub type Params<'a> = &'a [Param<'a>];

/// A statement's parameters, borrowed from the given values.
macro_rules! params {
    ($($value:expr),* $(,)?) => { &[$($crate::db::ToParam::to_param(&$value)),*] };
}
pub(crate) use params;

/// Even NULL has a type, so that PostgreSQL never has to guess one.
#[derive(Clone)]
pub enum Param<'a> {
    Integer(Option<i64>),
    Text(Option<Cow<'a, str>>),
    Blob(Option<Cow<'a, [u8]>>),
}

impl Param<'_> {
    pub fn into_owned(self) -> Param<'static> {
        match self {
            Param::Integer(number) => Param::Integer(number),
            Param::Text(text) => Param::Text(text.map(|text| text.into_owned().into())),
            Param::Blob(bytes) => Param::Blob(bytes.map(|bytes| bytes.into_owned().into())),
        }
    }

    pub(super) fn value(&self) -> Value<'_> {
        match self {
            Param::Integer(Some(number)) => Value::Integer(*number),
            Param::Text(Some(text)) => Value::Text(text),
            Param::Blob(Some(bytes)) => Value::Blob(bytes),
            _ => Value::Null,
        }
    }
}

pub trait ToParam {
    const NULL: Param<'static>;

    fn to_param(&self) -> Param<'_>;
}

macro_rules! to_param {
    ($variant:ident: $($type:ty),* => |$value:ident| $converted:expr) => {$(
        impl ToParam for $type {
            const NULL: Param<'static> = Param::$variant(None);

            fn to_param(&self) -> Param<'_> {
                let $value = self;
                Param::$variant(Some($converted.into()))
            }
        }
    )*};
}

to_param!(Integer: bool, i32, u32, i64 => |number| *number);
to_param!(Text: str, String, Cow<'_, str> => |text| AsRef::<str>::as_ref(text));
to_param!(Blob: [u8], Vec<u8> => |bytes| AsRef::<[u8]>::as_ref(bytes));

impl<const N: usize> ToParam for [u8; N] {
    const NULL: Param<'static> = Param::Blob(None);

    fn to_param(&self) -> Param<'_> {
        self[..].to_param()
    }
}

impl<T: ToParam + ?Sized> ToParam for &T {
    const NULL: Param<'static> = T::NULL;

    fn to_param(&self) -> Param<'_> {
        T::to_param(self)
    }
}

impl<T: ToParam> ToParam for Option<T> {
    const NULL: Param<'static> = T::NULL;

    fn to_param(&self) -> Param<'_> {
        self.as_ref().map_or(T::NULL, T::to_param)
    }
}

/// What one column of one row holds.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Text(&'a str),
    Blob(&'a [u8]),
}

pub trait FromValue: Sized {
    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! from_value {
    ($variant:ident: $($type:ty),* => |$value:ident| $converted:expr) => {$(
        impl FromValue for $type {
            fn from_value(value: Value) -> Option<Self> {
                if let Value::$variant($value) = value { $converted } else { None }
            }
        }
    )*};
}

from_value!(Integer: i64 => |number| Some(number));
from_value!(Integer: u32, u64, usize => |number| number.try_into().ok());
from_value!(Integer: bool => |number| Some(number != 0));
from_value!(Text: String => |text| Some(text.to_owned()));
from_value!(Blob: Vec<u8> => |bytes| Some(bytes.to_vec()));

impl<const N: usize> FromValue for [u8; N] {
    fn from_value(value: Value) -> Option<Self> {
        if let Value::Blob(bytes) = value { bytes.try_into().ok() } else { None }
    }
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(value: Value) -> Option<Self> {
        if let Value::Null = value { Some(None) } else { T::from_value(value).map(Some) }
    }
}

/// A row as its driver has it.
pub trait Cells {
    fn position(&self, name: &str) -> Option<usize>;
    fn value(&self, position: usize) -> Option<Value<'_>>;
}

pub struct Row<'r>(pub(super) &'r dyn Cells);

/// A column's name, or its position from 0.
pub trait Column: Display + Copy {
    fn position_in(self, row: &Row) -> Option<usize>;
}

impl Column for usize {
    fn position_in(self, _: &Row) -> Option<usize> {
        Some(self)
    }
}

impl Column for &str {
    fn position_in(self, row: &Row) -> Option<usize> {
        row.0.position(self)
    }
}

impl Row<'_> {
    pub fn get<C: Column, T: FromValue>(&self, column: C) -> Result<T> {
        T::from_value(self.value(column)?).ok_or_else(|| unreadable(column))
    }

    pub(super) fn value(&self, column: impl Column) -> Result<Value<'_>> {
        column.position_in(self).and_then(|position| self.0.value(position)).ok_or_else(|| unreadable(column))
    }
}

/// A column as a checked type. A value that fails the check means that the database is damaged.
pub fn converted<Stored: FromValue, T, E>(
    row: &Row,
    column: &str,
    convert: impl FnOnce(Stored) -> Result<T, E>,
) -> Result<T> {
    convert(row.get(column)?).map_err(|_| unreadable(column))
}

/// Does not quote the value, which may be a page's text.
fn unreadable(column: impl Column) -> Error {
    Error::Database(format!("column {column} is missing or holds the wrong kind of value"))
}
