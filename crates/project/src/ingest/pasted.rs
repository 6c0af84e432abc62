//! Finds the JSON in a file, or in an answer copied from a chat with its code fences and prose.

use jsonc_parser::ParseOptions;
use serde_json::Value;

/// A block with none of these is some other part of the answer.
const OUR_KEYS: [&str; 4] = ["ctxfile_ingest_schema", "ctxfile_schema", "\"summary\"", "\"reported\""];

/// A parsed value takes some 100 bytes, however short it is. An export spends well over this on each.
const LEAST_BYTES_A_VALUE: usize = 8;
/// So few take little memory, whatever their size.
const FEW_VALUES: usize = 100_000;

/// Each JSON object that is meant for us, or why one cannot be read.
pub fn objects(text: &str) -> Result<Vec<Value>, String> {
    let values = count_values(text);
    if values > FEW_VALUES.max(text.len() / LEAST_BYTES_A_VALUE) {
        return Err(format!(
            "it holds about {values} tiny JSON values, as no export or report does; check that it is the right file"
        ));
    }
    // One value, or one on each line.
    let strict: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(text).into_iter().collect();
    let edited_list = || Some(vec![object(text, 0).ok()?]);
    if let Some(values) = strict.ok().or_else(|| text.trim_start().starts_with('[').then(edited_list)?) {
        let each = |value| match value {
            Value::Array(several) => several,
            one => vec![one],
        };
        return Ok(values.into_iter().flat_map(each).collect());
    }
    // A string in JSON holds no line break, so a line that starts with a fence is never inside one.
    let mut blocks = vec![(0, String::new())];
    for (number, line) in text.lines().enumerate() {
        if ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence)) {
            blocks.push((number, String::new()));
        }
        if let Some((_, block)) = blocks.last_mut() {
            block.extend([line, "\n"]);
        }
    }
    let ours = blocks.iter().filter_map(|(first_line, block)| {
        let start =
            block.find("\n{").map(|at| at + 1).filter(|_| !block.starts_with('{')).or(block.find('{'))?;
        let json =
            &block[start..block.rfind('}').filter(|end| *end > start).map_or(block.len(), |end| end + 1)];
        let lines_before = first_line + block[..start].matches('\n').count();
        let lower = json.to_ascii_lowercase();
        OUR_KEYS.iter().any(|key| lower.contains(key)).then(|| object(json.trim_end(), lines_before))
    });
    ours.collect()
}

/// About how many values parsing would make: one for each separator outside a string.
fn count_values(text: &str) -> usize {
    let (mut count, mut in_string, mut previous) = (0, false, b' ');
    for byte in text.bytes() {
        let is_escaped = in_string && previous == b'\\';
        match byte {
            // No string holds a line break, so a quotation mark in prose misleads only to the end of its line.
            b'\n' => in_string = false,
            b'"' if !is_escaped => in_string = !in_string,
            _ => {}
        }
        let separates = match byte {
            b',' | b'[' | b'{' => true,
            b'\n' | b' ' => !previous.is_ascii_whitespace() && !b",:[{".contains(&previous),
            _ => false,
        };
        count += usize::from(separates && !in_string);
        previous = if is_escaped { b' ' } else { byte };
    }
    count
}

/// Models add comments and trailing commas, as the schema's own example does.
fn object(json: &str, lines_before: usize) -> Result<Value, String> {
    serde_json::from_str(json).or_else(|strict| {
        let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
        let parsed = jsonc_parser::parse_to_ast(json, &Default::default(), &options);
        parsed.map(|parsed| parsed.value.map(Value::from).unwrap_or_default()).map_err(|error| {
            let advice = match json {
                _ if json.contains("“summary”") => {
                    "Its quotation marks are curly; copy it with the code block's own button"
                }
                _ if strict.is_eof() => "It seems to be cut off; copy all of it",
                _ => "Mend it, or ask the agent for valid JSON",
            };
            format!("the JSON is not valid at line {}. {advice}", lines_before + error.line_display())
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::objects;

    #[test]
    fn finds_the_payload_however_it_was_pasted() {
        let one = r#"{"summary": "Use ``` and {x}"}"#;
        let cases = [
            one.to_owned(),
            format!("[{one}]"),
            format!("```json\n{one}\n```"),
            format!("```json {one} ```"),
            format!(
                "Here is the {{payload}}:\r\n\r\n  ````JSON\r\n  {one}\r\n  ````\r\nRun {{it}} by me.\r\n"
            ),
            format!("```js\nif (a) {{ b }}\n```\nAnd:\n~~~\n{one}\n~~~"),
            format!("json\nCopy code\n{one}\nAnything else?"),
            format!("Sure, {{name}}:\n{one}"),
            format!("```\n{one}"),
            "```\n{ // the digest\n\"summary\": \"Use ``` and {x}\",\n}\n```".to_owned(),
        ];
        for text in cases {
            assert_eq!(objects(&text), Ok(vec![json!({"summary": "Use ``` and {x}"})]), "{text}");
        }
        for two in [
            format!("```\n{one}\n```\n```\n{one}\n```"),
            format!("{one}\r\n{one}\r\n"),
            format!("[\n{one}, // the first\n{one},\n]"),
        ] {
            assert_eq!(objects(&two).unwrap().len(), 2, "{two}");
        }
        assert_eq!(objects("No JSON here."), Ok(Vec::new()));
    }

    #[test]
    fn refuses_a_mass_of_tiny_values_but_not_their_look_in_a_string() {
        for unit in ["0,", "0\n", "0 ", "{}", "[0],", r#""\\","#] {
            assert!(objects(&unit.repeat(200_000)).unwrap_err().contains("tiny"), "{unit}");
        }
        let table = json!({"summary": "\"0,[{ ".repeat(200_000)});
        assert_eq!(objects(&table.to_string()), Ok(vec![table]));
    }

    #[test]
    fn says_where_the_json_is_broken() {
        let cases = [
            ("Here:\n```json\n{\n\"summary\": \"a\" \"b\"\n}\n```", "line 4. Mend"),
            ("{\"summary\": \"a\", \"open_items\": [\"b\"", "cut off"),
            ("{“ctxfile_ingest_schema”: “2”, “summary”: “a”}", "curly"),
        ];
        for (text, expected) in cases {
            let error = objects(text).unwrap_err();
            assert!(error.contains(expected), "{error}");
        }
        assert!(objects(&format!("{{\"summary\": {}", "[".repeat(100_000))).is_err());
    }
}
