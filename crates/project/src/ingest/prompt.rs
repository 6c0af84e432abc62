//! The prompt that has any agent report its session.

use super::Harness;

/// For `harness`, or with none for any agent. It works with the MCP server and, through `ctx import`, without.
pub fn prompt(harness: Option<&Harness>) -> String {
    let (harness, naming) = match harness {
        Some(harness) => (harness.to_string(), ""),
        None => (
            "custom:your-name".to_owned(),
            "Put your own name after \"custom:\", in lowercase letters, digits and hyphens. ",
        ),
    };
    format!(
        r#"Go over this whole session and report it with the ingest_context tool, in this shape:

```json
{{
  "ctxfile_ingest_schema": "2",
  "source": {{ "harness": "{harness}" }},
  "session": {{
    "summary": "what we did and why, in at most 8,000 characters",
    "key_decisions": ["a choice that will matter later, with its reason"],
    "files_touched": ["a path that you created or changed"],
    "open_items": ["something unfinished or blocked"]
  }}
}}
```

{naming}Keep each list item within 500 characters, and leave secrets out.
If I gave this work a name, add it to session as "thread".
If I asked for a handoff, also add "handoff": true, "state", "gotchas" (a list), "artifacts" (a list of
{{"ref", "role"}}) and "suggested_first_prompt".

If the tool lists bad fields, mend them all and call it once more.
If you have no such tool, answer with only the JSON in a code block, and I will give it to `ctx import`."#
    )
}
