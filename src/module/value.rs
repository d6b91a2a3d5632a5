//! What is known of an expression's value without running Terraform.

use std::sync::Arc;

use crate::syntax::text;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Any,
    String,
    Number,
    Bool,
    /// Or a set.
    List(Arc<Type>),
    Map,
    /// A resource or a block in it: the key of its schema row, and the path so far.
    Block(Arc<str>, Arc<str>),
}

impl Type {
    pub fn list(element: Type) -> Self {
        Self::List(element.into())
    }

    pub fn name(&self) -> Option<&'static str> {
        Some(match self {
            Self::Any => return None,
            Self::String => "string",
            Self::Number => "number",
            Self::Bool => "bool",
            Self::List(_) => "list",
            Self::Map | Self::Block(..) => "map",
        })
    }

    pub fn element(&self) -> Type {
        match self {
            Self::List(element) => (**element).clone(),
            _ => Self::Any,
        }
    }

    /// The type of something that is one of the two.
    pub fn unify(self, other: Type) -> Type {
        let is_scalar = |it: &Type| matches!(it, Self::String | Self::Number | Self::Bool);
        match (&self, &other) {
            _ if self == other => self,
            (Self::List(a), Self::List(b)) => Self::list((**a).clone().unify((**b).clone())),
            // Terraform requires that the alternatives convert to one type.
            (Self::List(_), Self::Any) | (Self::Any, Self::List(_)) => Self::list(Self::Any),
            _ if is_scalar(&self) && is_scalar(&other) => Self::String,
            _ => Self::Any,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Reading it is an error, which `try` catches.
    Absent,
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    List(Arc<[Value]>),
    /// Sorted strings.
    Set(Arc<[Value]>),
    Map(Arc<[(String, Value)]>),
    Unknown(Type),
}

impl Value {
    pub const UNKNOWN: Value = Value::Unknown(Type::Any);

    pub fn list(elements: impl IntoIterator<Item = Value>) -> Self {
        Self::List(elements.into_iter().collect())
    }

    /// Later entries win, and keys are sorted as Terraform iterates them.
    pub fn map(entries: impl IntoIterator<Item = (String, Value)>) -> Self {
        Self::Map(entries.into_iter().collect::<std::collections::BTreeMap<_, _>>().into_iter().collect())
    }

    pub fn from_truth(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown(Type::Bool), Self::Bool)
    }

    /// As a condition: what is absent is false, and `None` is unknown.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Self::Bool(truth) => Some(*truth),
            Self::String(text) => text.parse().ok(),
            Self::Absent | Self::Null => Some(false),
            _ => None,
        }
    }

    /// As Terraform converts a scalar to a string.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Bool(truth) => Some(truth.to_string()),
            Self::Number(number) => Some(number.to_string()),
            Self::String(text) => Some(text.clone()),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::String(text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
            _ => None,
        }
    }

    pub fn elements(&self) -> Option<&[Value]> {
        match self {
            Self::List(elements) | Self::Set(elements) => Some(elements),
            _ => None,
        }
    }

    /// The keys and values that a `for` would see.
    pub fn entries(&self) -> Option<Vec<(Value, Value)>> {
        Some(match self {
            Self::List(elements) => {
                elements.iter().enumerate().map(|(at, it)| (Self::Number(at as f64), it.clone())).collect()
            }
            Self::Set(elements) => elements.iter().map(|it| (it.clone(), it.clone())).collect(),
            Self::Map(entries) => entries.iter().map(|(key, it)| (key.as_str().into(), it.clone())).collect(),
            _ => return None,
        })
    }

    /// An element or attribute of a known collection.
    pub fn get(&self, key: &Value) -> Value {
        let found = match (self, key) {
            (Self::Unknown(it), _) => return Self::Unknown(it.element()),
            (Self::List(_), Self::Unknown(_)) => return Self::Unknown(self.type_of().element()),
            (Self::Map(entries), Self::Unknown(_)) => return Self::one_of(entries.iter().map(|(_, it)| it)),
            (Self::List(elements), _) => key.number().filter(|at| *at >= 0.0).and_then(|at| elements.get(at as usize)),
            (Self::Map(entries), _) => {
                key.text().and_then(|key| entries.iter().find(|(name, _)| *name == key)).map(|(_, it)| it)
            }
            _ => None,
        };
        found.cloned().unwrap_or(Self::Absent)
    }

    /// Something that is one of these.
    pub fn one_of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Value {
        let telling = values.into_iter().filter(|it| !matches!(it, Self::Null | Self::Absent));
        Self::Unknown(telling.map(Self::type_of).reduce(Type::unify).unwrap_or(Type::Any))
    }

    pub fn type_of(&self) -> Type {
        match self {
            Self::Absent | Self::Null => Type::Any,
            Self::Bool(_) => Type::Bool,
            Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::List(elements) | Self::Set(elements) => {
                // A tuple's elements need not share a type.
                let same = |a: Type, b: Type| if a.name() == b.name() { a.unify(b) } else { Type::Any };
                Type::list(elements.iter().map(Self::type_of).reduce(same).unwrap_or(Type::Any))
            }
            Self::Map(_) => Type::Map,
            Self::Unknown(it) => it.clone(),
        }
    }

    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown(_) => false,
            Self::List(elements) | Self::Set(elements) => elements.iter().all(Self::is_known),
            Self::Map(entries) => entries.iter().all(|(_, value)| value.is_known()),
            _ => true,
        }
    }

    /// As HCL, if it is wholly known.
    pub fn code(&self) -> Option<String> {
        let listed = |elements: &[Value]| Some(elements.iter().map(Self::code).collect::<Option<Vec<_>>>()?.join(", "));
        Some(match self {
            Self::Absent | Self::Unknown(_) => return None,
            Self::Null => "null".into(),
            Self::String(value) => text::quote(value),
            Self::Bool(_) | Self::Number(_) => self.text()?,
            Self::List(elements) => format!("[{}]", listed(elements)?),
            Self::Set(elements) => format!("toset([{}])", listed(elements)?),
            Self::Map(entries) if entries.is_empty() => "{}".into(),
            Self::Map(entries) => {
                let entry =
                    |(key, value): &(String, Value)| Some(format!("{} = {}\n", text::object_key(key), value.code()?));
                format!("{{\n{}}}", entries.iter().map(entry).collect::<Option<String>>()?)
            }
        })
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.to_owned())
    }
}

impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => number.as_f64().map_or(Self::UNKNOWN, Self::Number),
            Json::String(text) => text.as_str().into(),
            Json::Array(elements) => Self::list(elements.iter().map(Self::from)),
            Json::Object(entries) => Self::map(entries.iter().map(|(key, value)| (key.clone(), value.into()))),
        }
    }
}
