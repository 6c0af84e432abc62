//! Walks a value beside its schema, mending what has one meaning and noting what does not.

use ctx_pages::dates;
use ctx_pages::text::{clip, inert, one_line};
use regex_lite::Regex;
use serde_json::{Map, Value};

pub fn mend(given: Value, schema: &Value) -> Result<Value, Vec<String>> {
    let mut walk = Walk::default();
    walk.value(given, schema, "").filter(|_| walk.faults.is_empty()).ok_or(walk.faults)
}

#[derive(Default)]
struct Walk {
    faults: Vec<String>,
}

impl Walk {
    fn value(&mut self, given: Value, schema: &Value, path: &str) -> Option<Value> {
        match reshape(given, schema) {
            Some(Value::Object(fields)) => return Some(self.object(fields, schema, path).into()),
            Some(Value::Array(items)) => return Some(self.list(items, schema, path).into()),
            Some(Value::String(text)) => match string(text, schema) {
                Ok(text) => return Some(text.into()),
                Err(fault) => self.faults.push(format!("{path} {fault}")),
            },
            Some(scalar) => return Some(scalar),
            None if path.is_empty() => {
                self.faults.push(format!("the payload must be {}", expectation(schema)))
            }
            None => self.faults.push(format!("{path} must be {}", expectation(schema))),
        }
        None
    }

    fn object(&mut self, given: Map<String, Value>, schema: &Value, path: &str) -> Map<String, Value> {
        let path_of = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let mut choices = Some(format!(" (there are: {})", field_names(schema)));
        let (mut mended, mut refused) = (Map::new(), Vec::new());
        let typed: Vec<_> =
            given.keys().filter(|name| schema["properties"].get(name).is_some()).cloned().collect();
        for (name, value) in given {
            let is_respelt =
                |lower: &String| schema["properties"].get(lower).is_some() && !typed.contains(lower);
            let name = Some(name.to_lowercase()).filter(is_respelt).unwrap_or(name);
            let Some(property) = schema["properties"].get(&name) else {
                let name = path_of(&clip(&one_line(&ctx_redact::redact(&inert(&name))), 80));
                self.faults
                    .push(format!("{name:?} is not a parameter{}", choices.take().unwrap_or_default()));
                continue;
            };
            if !is_left_out(&value, property) {
                match self.value(value, property, &path_of(&name)) {
                    Some(value) => drop(mended.insert(name, value)),
                    None => refused.push(name),
                }
            }
        }

        let mut require = |name: &str, when: &str| {
            if !refused.iter().any(|own| own == name) {
                let property = &schema["properties"][name];
                self.faults.push(format!("{} is required{when}: {}", path_of(name), meaning(property)));
            }
        };
        strings(&schema["required"])
            .filter(|name| !mended.contains_key(*name))
            .for_each(|name| require(name, ""));
        // The one kind of condition in use: a flag that, when true, requires fields and items in their lists.
        if let Some(flag) =
            strings(&schema["if"]["required"]).find(|flag| mended.get(*flag) == Some(&true.into()))
        {
            let is_empty = |name: &&str| {
                mended.get(*name).is_none_or(|value| value.as_array().is_some_and(Vec::is_empty))
            };
            let when = format!(" for a {flag}");
            strings(&schema["then"]["required"]).filter(is_empty).for_each(|name| require(name, &when));
        }
        mended
    }

    fn list(&mut self, items: Vec<Value>, schema: &Value, path: &str) -> Vec<Value> {
        let most = limit(schema, "maxItems");
        if items.len() > most {
            self.faults.push(format!("{path} has {} items; keep it to {most}", items.len()));
        }
        let items = items.into_iter().take(most).enumerate();
        items
            .map(|(at, item)| {
                self.value(item, &schema["items"], &format!("{path}[{at}]")).unwrap_or_default()
            })
            .collect()
    }
}

/// Models send null or an empty string for what they mean to leave out, where that cannot be a value.
fn is_left_out(value: &Value, schema: &Value) -> bool {
    let can_be_blank = match schema["type"].as_str() {
        Some("string") => {
            ["enum", "minLength", "pattern", "format"].iter().all(|rule| schema[rule].is_null())
        }
        Some("array") => is_name(&schema["items"]),
        _ => false,
    };
    value.is_null() || !can_be_blank && value.as_str().is_some_and(is_blank)
}

fn is_blank(text: &str) -> bool {
    inert(text).trim().is_empty()
}

/// A string with no limit of its own is a slug, a tag or the like. In prose, a comma separates nothing
/// and a bare number is a mistake.
fn is_name(schema: &Value) -> bool {
    schema["type"] == "string" && schema["maxLength"].is_null()
}

/// `given` as the type that the schema wants, if it can mean only one such value.
fn reshape(given: Value, schema: &Value) -> Option<Value> {
    let unquoted = |text: &str| serde_json::from_str::<Value>(text).ok().filter(|value| !value.is_string());
    match (schema["type"].as_str()?, given) {
        ("string", value @ Value::String(_))
        | ("boolean", value @ Value::Bool(_))
        | ("array", value @ Value::Array(_))
        | ("object", value @ Value::Object(_)) => Some(value),
        ("string", Value::Number(number)) if is_name(schema) => Some(number.to_string().into()),
        ("integer", Value::Number(number)) => number
            .as_f64()
            .filter(|number| *number >= 0.0 && number.fract() == 0.0)
            .map(|number| (number as u32).into()),
        ("boolean" | "integer", Value::String(text)) => reshape(unquoted(&text.to_lowercase())?, schema),
        ("object", Value::String(text)) => reshape(unquoted(&text)?, schema),
        ("array", Value::String(text)) => Some(match unquoted(&text) {
            Some(list @ Value::Array(_)) => list,
            _ if is_name(&schema["items"]) => text.split(',').map(str::trim).collect(),
            _ => vec![text].into(),
        }),
        ("array", item @ Value::Object(_)) if schema["items"]["type"] == "object" => Some(vec![item].into()),
        _ => None,
    }
}

/// The text in its usual spelling, or the end of a sentence that says what is wrong with it.
fn string(text: String, schema: &Value) -> Result<String, String> {
    let (length, most) = (text.chars().count(), limit(schema, "maxLength"));
    if length > most {
        return Err(format!("has {length} characters; keep it to {most}"));
    }
    let accepted = if schema["enum"].is_array() {
        strings(&schema["enum"]).find(|choice| choice.eq_ignore_ascii_case(text.trim())).map(str::to_owned)
    } else if schema["format"] == "date-time" {
        dates::parse(text.trim()).map(|time| time.to_string())
    } else if let Some(pattern) = schema["pattern"].as_str() {
        let (pattern, plain) = (Regex::new(pattern).expect("a valid pattern"), text.trim().to_lowercase());
        [text, plain].into_iter().find(|spelling| pattern.is_match(spelling))
    } else if schema["minLength"].is_number() && is_blank(&text) {
        return Err("is empty; fill it in or leave it out".to_owned());
    } else {
        Some(text)
    };
    accepted.ok_or_else(|| format!("must be {}", expectation(schema)))
}

/// What a field is for, and what it looks like.
fn meaning(schema: &Value) -> String {
    match schema["description"].as_str().filter(|_| schema["pattern"].is_null()) {
        Some(description) => format!("{} ({description})", expectation(schema)),
        None => expectation(schema),
    }
}

fn expectation(schema: &Value) -> String {
    let items = &schema["items"];
    match schema["type"].as_str().unwrap_or_default() {
        _ if schema["enum"].is_array() => {
            format!("one of {}", strings(&schema["enum"]).collect::<Vec<_>>().join(", "))
        }
        _ if schema["format"] == "date-time" => "an ISO 8601 time, such as 2027-01-24T18:00:00Z".to_owned(),
        _ if schema["pattern"].is_string() => schema["description"].as_str().unwrap_or_default().to_owned(),
        "array" if items["type"] == "object" => format!("a list of {{{}}}", field_names(items)),
        "array" => "a list of strings".to_owned(),
        "object" => format!("an object {{{}}}", field_names(schema)),
        "boolean" => "true or false".to_owned(),
        "integer" => "a whole number, 0 or more".to_owned(),
        _ => "a string".to_owned(),
    }
}

fn field_names(schema: &Value) -> String {
    let names = schema["properties"].as_object().into_iter().flatten().map(|(name, _)| name.as_str());
    names.collect::<Vec<_>>().join(", ")
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn limit(schema: &Value, keyword: &str) -> usize {
    schema[keyword].as_u64().map_or(usize::MAX, |most| most as usize)
}
