//! Reads `.tf.json` by writing it as HCL, so that names and references are found the same way in both.

use std::fmt::Write;
use std::sync::Arc;

use serde_json::Value;

use super::{Body, Dialect, Expr, Source, SyntaxError, parse_body, text};

/// The spans of the result lie in the HCL, which has the same path.
pub fn parse_json(source: &Arc<Source>) -> Result<Body, SyntaxError> {
    let document: Value = serde_json::from_str(&source.text[source.first_offset()..]).map_err(|error| {
        let line = source.line_starts().get(error.line().saturating_sub(1)).copied().unwrap_or_default();
        SyntaxError::new(source, line + error.column().saturating_sub(1), format!("not JSON: {error}"))
    })?;
    let mut hcl = String::new();
    for (keyword, content) in entries(&document) {
        let labels = match keyword {
            "resource" | "data" | "ephemeral" => 2,
            "module" | "variable" | "output" | "provider" | "check" => 1,
            _ => 0,
        };
        write_blocks(&mut hcl, keyword, labels, content);
    }
    parse_body(&Source::new(&source.path, hcl), Dialect::Terraform)
        .map_err(|error| SyntaxError::new(source, 0, error.cause))
}

fn entries(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let all = value.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value));
    all.filter(|(name, _)| text::is_identifier(name))
}

fn write_blocks(hcl: &mut String, heading: &str, labels: usize, content: &Value) {
    if let Value::Array(blocks) = content {
        return blocks.iter().for_each(|block| write_blocks(hcl, heading, labels, block));
    }
    if labels > 0 {
        return entries(content)
            .for_each(|(label, rest)| write_blocks(hcl, &format!("{heading} \"{label}\""), labels - 1, rest));
    }
    let _ = writeln!(hcl, "{heading} {{");
    for (name, value) in entries(content) {
        match name {
            "lifecycle" | "required_providers" | "cloud" | "content" if !value.is_string() => {
                write_blocks(hcl, name, 0, value)
            }
            "backend" | "dynamic" if !value.is_string() => write_blocks(hcl, name, 1, value),
            _ => {
                let is_code =
                    matches!(name, "depends_on" | "ignore_changes" | "provider" | "providers" | "from" | "to");
                let _ = writeln!(hcl, "  {name} = {}", expression(value, is_code));
            }
        }
    }
    hcl.push_str("}\n");
}

fn expression(value: &Value, is_code: bool) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(code) if is_code && Expr::parse(code).is_ok() => code.clone(),
        // A heredoc, because quotes in a JSON template's text are not escaped.
        Value::String(template) if template.contains("${") => {
            let candidates = [format!("\"{template}\""), format!("(<<JSON_TEXT\n{template}\nJSON_TEXT\n)")];
            candidates.into_iter().find(|code| Expr::parse(code).is_ok()).unwrap_or_else(|| text::quote(template))
        }
        Value::String(plain) => text::quote(plain),
        Value::Array(elements) => format!("[{}]", join(elements.iter().map(|it| expression(it, is_code)).collect())),
        Value::Object(entries) => {
            let entry =
                |(key, value)| format!("{} = {}", expression(&Value::from(key), false), expression(value, is_code));
            format!("{{ {} }}", join(entries.iter().map(|(key, value)| (key.as_str(), value)).map(entry).collect()))
        }
        scalar => scalar.to_string(),
    }
}
