//! Has a model write the reasoning page for a session. The turns are neither stored nor logged.

mod prompt;

use std::time::Duration;

use ctx_pages::purge::Purge;
use ctx_pages::text::{clip, inert};
use ctx_pages::{Edit, Page, PagePath, PageType, Slug};
use ctx_project::distill::reasoning_slug;
use ctx_sync::ServerUrl;
use ctx_sync::wire::{DistillReply, DistillRequest};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Semaphore;

use crate::Result;
use crate::accounts::Ration;
use crate::error::Refusal;
use crate::upstream::Upstream;

const MAX_CALLS_AT_ONCE: usize = 8;
const MAX_BODY_BYTES: usize = 64 * 1024;
const SUMMARY_BYTES: usize = 100;

/// An OpenAI-compatible endpoint. Has no `Debug`, because of the key.
pub struct ModelSettings {
    /// What `/chat/completions` is added to.
    pub url: ServerUrl,
    pub name: String,
    pub api_key: Option<String>,
    /// How much of a session fits in the model's context.
    pub input_bytes: usize,
    pub output_tokens: u32,
    pub deadline: Duration,
    /// For each user. 0 means no limit.
    pub calls_per_day: u32,
}

pub struct Model {
    settings: ModelSettings,
    calls: Semaphore,
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
}

impl Model {
    pub fn new(settings: ModelSettings) -> Model {
        Model { settings, calls: Semaphore::new(MAX_CALLS_AT_ONCE) }
    }

    pub(crate) fn ration(&self) -> Ration {
        Ration::model_calls(self.settings.calls_per_day)
    }

    /// Blocks until the model has answered. That holds a thread, so only a few calls run at once.
    pub(crate) fn distill(&self, request: &DistillRequest, purges: &[Purge]) -> Result<DistillReply> {
        let _turn =
            self.calls.try_acquire().map_err(|_| Refusal::Model("is busy with other sessions".to_owned()))?;
        let slugs = request.page_slugs.iter().map(|slug| slug.parse().map_err(Refusal::malformed));
        let slugs: Vec<Slug> = slugs.collect::<Result<_, _>>()?;
        let buffer = request.buffer.as_deref().unwrap_or_default();
        let choice = self.complete(&prompt::task(buffer, &slugs, purges, self.settings.input_bytes)?)?;
        let is_cut = choice.finish_reason.as_deref() == Some("length");
        let answer = choice.message.content.unwrap_or_default();
        let text = inert(page_in(&answer));
        let text = ctx_redact::redact(&text);
        if !text.contains(char::is_alphanumeric) {
            let why = if is_cut { "used up its tokens before it wrote anything" } else { "wrote nothing" };
            return Err(Refusal::Model(why.to_owned()).into());
        }

        let (now, model) = (Timestamp::now(), &self.settings.name);
        let slug = reasoning_slug(slugs.first().map_or("session", Slug::as_str), now);
        let path = PagePath { kind: PageType::Source, slug: slug.parse().map_err(Refusal::malformed)? };
        let ending =
            if is_cut || text.len() > MAX_BODY_BYTES { "\n> The model was cut off here.\n" } else { "" };
        let edit = Edit {
            body: Some(format!(
                "> Written by a model ({model}) from the session's turns, not by those who took part. It may be wrong.\n\n{}\n{ending}",
                clip(&text, MAX_BODY_BYTES)
            )),
            reasoning_summary: Some(
                clip(&format!("Model-written: {}", gist(&text)), SUMMARY_BYTES).into_owned(),
            ),
            agent: Some(format!("server model {model}")),
            ..Edit::default()
        };
        let mut page = Page::new(&path, model, now);
        page.apply(&path, &edit, now);
        Ok(DistillReply { source_path: path.to_string(), body: page.render(), model: model.clone() })
    }

    fn complete(&self, task: &str) -> Result<Choice> {
        let ModelSettings { url, name, api_key, output_tokens, deadline, .. } = &self.settings;
        let messages =
            json!([{"role": "system", "content": prompt::ROLE}, {"role": "user", "content": task}]);
        let authorization = api_key.as_ref().map(|key| format!("Bearer {key}"));
        let ask = |limit: &str| {
            let body = json!({"model": name, "messages": messages, limit: output_tokens}).to_string();
            let endpoint = format!("{url}/chat/completions");
            Upstream::new(url, *deadline).post(&endpoint, authorization.as_deref(), "application/json", body)
        };
        // Most servers know only the first name, and OpenAI's reasoning models only the second.
        let outcome: Result<Completion, _> = match ask("max_tokens") {
            Err(failure) if failure.to_string().contains("max_completion_tokens") => {
                ask("max_completion_tokens")
            }
            outcome => outcome,
        };
        let choices = outcome.map_err(|failure| Refusal::Model(failure.to_string()))?.choices;
        Ok(choices.into_iter().next().ok_or_else(|| Refusal::Model("wrote nothing".to_owned()))?)
    }
}

/// The answer without the thinking that some models put first, or a fence around all of it.
fn page_in(answer: &str) -> &str {
    let text = match answer.trim().strip_prefix("<think>") {
        Some(thinking) => thinking.split_once("</think>").map_or("", |(_, rest)| rest.trim()),
        None => answer.trim(),
    };
    let fenced = text.split_once('\n').filter(|(first, _)| matches!(first.trim(), "```markdown" | "```md"));
    fenced.map_or(text, |(_, rest)| rest.strip_suffix("```").unwrap_or(rest).trim())
}

fn gist(text: &str) -> String {
    // The empty line keeps the model's text from being read as frontmatter.
    Page::parse(&format!("\n{text}")).summary()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_page_in_an_answer() {
        let cases = [
            ("## Decision\nA\n", "## Decision\nA"),
            ("<think>Hm.</think>\n\n```markdown\n## Decision\nA\n```\n", "## Decision\nA"),
            ("<think>Hm, and", ""),
            ("```sh\nls\n```", "```sh\nls\n```"),
        ];
        for (answer, expected) in cases {
            assert_eq!(page_in(answer), expected);
        }
    }
}
