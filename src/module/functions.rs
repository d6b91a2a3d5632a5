//! Terraform's functions: their values where the arguments are known, else their types.

use super::{Type, Value};

/// Past this many elements or bytes a result counts as unknown, so that doubling cannot fill the memory.
const MAX_SIZE: usize = 100_000;

const GIVE_STRINGS: &str = "abspath base64decode base64encode base64gzip base64sha256 base64sha512 basename bcrypt chomp \
    cidrhost cidrnetmask cidrsubnet dirname file filebase64 filebase64sha256 filebase64sha512 filemd5 filesha1 filesha256 \
    filesha512 format formatdate indent join jsonencode lower md5 pathexpand plantimestamp replace rsadecrypt sha1 sha256 \
    sha512 strrev substr templatefile templatestring textdecodebase64 textencodebase64 timeadd timestamp title tostring trim \
    trimprefix trimspace trimsuffix upper urlencode uuid uuidv5 yamlencode";
const GIVE_NUMBERS: &str = "abs ceil floor index length log max min parseint pow signum sum timecmp tonumber";
const GIVE_BOOLS: &str = "alltrue anytrue can contains endswith fileexists issensitive startswith strcontains tobool";
const GIVE_STRING_LISTS: &str = "cidrsubnets compact fileset formatlist keys sort split";
const GIVE_LISTS: &str = "chunklist coalescelist concat csvdecode distinct flatten list matchkeys range regexall reverse \
    setintersection setproduct setsubtract setunion slice tolist toset values";
const GIVE_MAPS: &str = "map merge tomap transpose zipmap";
const GIVE_ANYTHING: &str =
    "coalesce element ephemeralasnull jsondecode lookup nonsensitive one regex sensitive try yamldecode";

fn listed_type(name: &str) -> Option<Type> {
    let lists = [GIVE_STRINGS, GIVE_NUMBERS, GIVE_BOOLS, GIVE_STRING_LISTS, GIVE_LISTS, GIVE_MAPS, GIVE_ANYTHING];
    Some(match lists.iter().position(|names| names.split(' ').any(|listed| listed == name))? {
        0 => Type::String,
        1 => Type::Number,
        2 => Type::Bool,
        3 => Type::list(Type::String),
        4 => Type::list(Type::Any),
        5 => Type::Map,
        _ => Type::Any,
    })
}

pub fn is_function(name: &str) -> bool {
    name.contains("::") || listed_type(name).is_some()
}

/// Whether its result can be null although its arguments are not.
pub fn may_give_null(name: &str) -> bool {
    name != "coalesce" && (name.starts_with("to") || listed_type(name).is_none_or(|it| it == Type::Any))
}

pub fn call(name: &str, arguments: &[Value]) -> Value {
    if name == "try" {
        let mut possible = arguments.iter().skip_while(|it| **it == Value::Absent).peekable();
        return match possible.peek() {
            None => Value::Absent,
            Some(first) if first.is_known() || first.entries().is_some() => (*first).clone(),
            Some(Value::Unknown(Type::Any)) => Value::UNKNOWN,
            Some(_) => Value::one_of(possible),
        };
    }
    if let ("can", [argument]) = (name, arguments) {
        return Value::from_truth(argument.is_known().then_some(*argument != Value::Absent));
    }
    if arguments.contains(&Value::Absent) {
        return Value::Absent;
    }
    let small = |value: &Value| match value {
        Value::String(text) => text.len() <= MAX_SIZE,
        _ => value.elements().is_none_or(|elements| elements.len() <= MAX_SIZE),
    };
    let value = of_strings(name, arguments).or_else(|| of_collections(name, arguments)).filter(small);
    value.unwrap_or_else(|| Value::Unknown(result_type(name, arguments)))
}

fn result_type(name: &str, arguments: &[Value]) -> Type {
    let first = || arguments.first().map_or(Type::Any, Value::type_of);
    match name {
        "concat" | "coalescelist" | "setunion" => Type::list(Value::one_of(arguments).type_of().element()),
        "distinct" | "reverse" | "slice" | "tolist" | "toset" => Type::list(first().element()),
        "element" | "one" => first().element(),
        "coalesce" => Value::one_of(arguments).type_of(),
        "lookup" => arguments.get(2).map_or(Type::Any, Value::type_of),
        _ => listed_type(name).unwrap_or(Type::Any),
    }
}

fn of_strings(name: &str, arguments: &[Value]) -> Option<Value> {
    let texts: Vec<String> = arguments.iter().map(Value::text).collect::<Option<_>>()?;
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    Some(match (name, &texts[..]) {
        ("tostring", [text]) => (*text).into(),
        ("tonumber", [_]) => Value::Number(arguments[0].number()?),
        ("tobool", [text]) => Value::Bool(text.parse().ok()?),
        ("lower", [text]) => Value::String(text.to_lowercase()),
        ("upper", [text]) => Value::String(text.to_uppercase()),
        ("trimspace", [text]) => text.trim().into(),
        ("trimprefix", [text, prefix]) => text.strip_prefix(prefix).unwrap_or(text).into(),
        ("trimsuffix", [text, suffix]) => text.strip_suffix(suffix).unwrap_or(text).into(),
        ("startswith", [text, prefix]) => Value::Bool(text.starts_with(prefix)),
        ("endswith", [text, suffix]) => Value::Bool(text.ends_with(suffix)),
        ("strcontains", [text, part]) => Value::Bool(text.contains(part)),
        ("length", [text]) if text.is_ascii() => Value::Number(text.len() as f64),
        ("replace", [text, from, to]) if !from.starts_with('/') && text.len() * to.len() <= MAX_SIZE => {
            Value::String(text.replace(from, to))
        }
        ("split", [separator, text]) if !separator.is_empty() => Value::list(text.split(separator).map(Value::from)),
        ("format", [template, values @ ..]) => Value::String(format(template, values)?),
        ("range", [_]) => {
            let limit = arguments[0].number().filter(|limit| (0.0..=1024.0).contains(limit))?;
            Value::list((0..limit.ceil() as u32).map(|it| Value::Number(it.into())))
        }
        ("min" | "max", _) => {
            let numbers: Vec<_> = arguments.iter().map(Value::number).collect::<Option<_>>()?;
            Value::Number(numbers.into_iter().reduce(if name == "min" { f64::min } else { f64::max })?)
        }
        _ => return None,
    })
}

fn format(template: &str, values: &[&str]) -> Option<String> {
    let mut pieces = template.split('%');
    let mut result = pieces.next()?.to_owned();
    for value in values {
        result.extend([value, pieces.next()?.strip_prefix(['s', 'd', 'v'])?]);
    }
    pieces.next().is_none().then_some(result)
}

fn of_collections(name: &str, arguments: &[Value]) -> Option<Value> {
    let known = |value: &Value| value.elements().filter(|_| value.is_known()).map(<[Value]>::to_vec);
    let texts = |value: &Value| value.elements()?.iter().map(Value::text).collect::<Option<Vec<_>>>();
    Some(match (name, arguments) {
        ("tostring" | "tonumber" | "tobool", [Value::Null]) => Value::Null,
        ("length", [collection]) => Value::Number(collection.entries()?.len() as f64),
        ("keys", [map @ Value::Map(_)]) => Value::list(map.entries()?.into_iter().map(|(key, _)| key)),
        ("values", [map @ Value::Map(_)]) => Value::list(map.entries()?.into_iter().map(|(_, value)| value)),
        ("lookup", [map @ Value::Map(_), key @ Value::String(_), default @ ..]) => match map.get(key) {
            Value::Absent => default.first()?.clone(),
            found => found,
        },
        ("merge", maps) => {
            let entries =
                maps.iter().map(|map| if let Value::Map(entries) = map { Some(entries.to_vec()) } else { None });
            Value::map(entries.collect::<Option<Vec<_>>>()?.concat())
        }
        ("concat", lists) => Value::list(lists.iter().map(Value::elements).collect::<Option<Vec<_>>>()?.concat()),
        ("flatten", [list]) => Value::list(flatten(list.elements()?)?),
        ("compact", [list]) => Value::list(texts(list)?.into_iter().filter(|it| !it.is_empty()).map(Value::String)),
        ("join", [Value::String(separator), list]) => Value::String(texts(list)?.join(separator)),
        ("tolist", [list]) => Value::list(list.elements()?.to_vec()),
        ("toset", [list]) if list.elements()?.iter().all(|it| matches!(it, Value::String(_))) => Value::Set(
            texts(list)?
                .into_iter()
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .map(Value::String)
                .collect(),
        ),
        ("distinct", [list]) => {
            let all = known(list).filter(|all| all.len() <= 1024)?;
            Value::list(all.iter().enumerate().filter(|(at, it)| !all[..*at].contains(it)).map(|(_, it)| it.clone()))
        }
        ("contains", [list, wanted]) if wanted.is_known() => {
            let found = list.elements()?.contains(wanted);
            Value::Bool((found || list.is_known()).then_some(found)?)
        }
        ("element", [Value::List(list), index]) => {
            list.get((index.number()? as usize).checked_rem(list.len())?)?.clone()
        }
        ("one", [list]) if list.elements()?.len() <= 1 => list.elements()?.first().cloned().unwrap_or(Value::Null),
        ("coalesce", values) => {
            let first = values.iter().find(|it| **it != Value::Null && **it != "".into())?;
            first.is_known().then(|| first.clone())?
        }
        ("alltrue" | "anytrue", [list]) => {
            let (decisive, truths): (bool, Vec<_>) =
                (name == "anytrue", list.elements()?.iter().map(Value::truth).collect());
            let decided = truths.contains(&Some(decisive));
            Value::Bool((decided || !truths.contains(&None)).then_some(decided == decisive)?)
        }
        _ => return None,
    })
}

fn flatten(elements: &[Value]) -> Option<Vec<Value>> {
    let mut flat = Vec::new();
    for element in elements {
        match element {
            Value::Unknown(Type::Any | Type::List(_)) => return None,
            Value::List(inner) | Value::Set(inner) => flat.extend(flatten(inner)?),
            _ => flat.push(element.clone()),
        }
    }
    (flat.len() <= MAX_SIZE).then_some(flat)
}
