//! Asks an agent to write down its reasoning.

use ctx_pages::sections::REASONING_OUTLINE;
use ctx_project::anchors::Citation;
use ctx_project::distill::{Material, Pause};

use super::buffer;
use crate::quote;

/// For each of the lists of pages.
const LIST_BYTES: usize = 2_000;

fn template() -> String {
    let outline: String = REASONING_OUTLINE.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "TEMPLATE (keep this order, and leave out a section that has nothing in it):\n\n{outline}\n\
         IMPORTANT: redact any API keys, tokens, passwords or PII. Teammates will read this page."
    )
}

pub fn push_paused(pause: &Pause, edited: &[Citation], room: usize) -> String {
    let Pause { suggested_slug: slug, material, .. } = pause;
    let tags = quote::defuse(
        &serde_json::Value::from(
            pause.tags.iter().map(|tag| quote::inline(tag)).take(15).collect::<Vec<_>>(),
        )
        .to_string(),
    );
    let pages: Vec<_> = pause.pages.iter().map(|path| format!("- {path} ({})", path.kind)).collect();
    let entities: Vec<_> = pause.entities.iter().map(ToString::to_string).collect();
    let entities = if entities.is_empty() { "none".to_owned() } else { listed(&entities, ", ") };
    let session = match material {
        Material::One(_) => "",
        Material::Several(_) => "\n  session_id:   the session that you chose",
    };
    format!(
        "<PUSH_PAUSED reason=distill_required>

Nothing has been sent yet. These pages state conclusions, and the team also needs the reasoning behind them.
Take the three steps in order.

STEP 1 — call ctx_write_page with:
  type:              \"source\"
  slug:              \"{slug}\"   (a suggestion)
  tags:              {tags}   (those of the pages in this batch)
  reasoning_summary: the gist, on one line of at most 100 characters
  body:              the TEMPLATE below, filled in from the BUFFER and from the current turn, which it may lack
{}
{template}

STEP 2 — entity coverage: each system, service, library, product or database that the concept and analysis
pages name should have a page under wiki/entities/. Write those that are missing with
ctx_write_page(type=\"entity\"), and keep them short: purpose, where it lives in this project, gotchas, and links
to related concepts. If none is missing, go on. Entity pages so far: {entities}

STEP 3 — call ctx_push again with the same filters, and:
  distill_done: true
  source_slug:  \"{slug}\"   (or the slug that you used){session}

That call adds the source page to the `sources:` of each concept and analysis page, pushes them together, and
then archives the buffer. With a filter, give new entity pages a matching tag so that they go too.

---

PAGES being pushed in this batch:
{}

{}

</PUSH_PAUSED>",
        offer(edited),
        listed(&pages, "\n"),
        turns(material, room),
        template = template(),
    )
}

pub fn capture_session(
    material: &Material,
    from_turn: Option<u64>,
    edited: &[Citation],
    room: usize,
) -> String {
    match (material, from_turn) {
        (Material::Several(_), _) => turns(material, room),
        (Material::One(session), Some(first)) => buffer::from_turn(session, first, room),
        (Material::One(_), None) => format!(
            "To keep this session's reasoning, call ctx_write_page with type \"source\", a slug such as \
             \"{}\", a one-line reasoning_summary and a body that follows the template. \
             To share it, call ctx_push with distill_done: true and source_slug.\n{}\n{template}\n\n{}",
            ctx_project::distill::reasoning_slug("TOPIC", jiff::Timestamp::now()),
            offer(edited),
            turns(material, room),
            template = template(),
        ),
    }
}

/// The `files` argument, ready to pass on. Nothing if the session edited nothing.
fn offer(edited: &[Citation]) -> String {
    if edited.is_empty() {
        return String::new();
    }
    let places = edited
        .iter()
        .map(ToString::to_string)
        .filter(|place| place.len() <= 120 && ctx_redact::find(place).is_empty());
    format!(
        "  files:             {}
                     (the code that this session edited; keep what the reasoning is about. Also give each concept
                     or analysis page that has no `files` the lines that carry out its decision.)\n",
        quote::defuse(&serde_json::Value::from_iter(places).to_string())
    )
}

fn turns(material: &Material, room: usize) -> String {
    match material {
        Material::One(session) => {
            format!("BUFFER (this session's turns, oldest first):\n{}", buffer::overview(session, room))
        }
        Material::Several(sessions) => format!(
            "BUFFER: several sessions are active, and ctx cannot tell which is yours. Choose it here, and call \
             ctx_capture_session(session_id) for its turns.\n{}",
            buffer::choices(sessions, room)
        ),
    }
}

/// As many slugs or paths as fit. They need no defusing, since they hold no sign but `-_./`.
pub(super) fn listed(items: &[String], separator: &str) -> String {
    let mut spent = 0;
    let fitting = items.iter().take_while(|item| {
        spent += item.len() + 2;
        spent <= LIST_BYTES
    });
    let shown = fitting.count();
    let rest =
        (shown < items.len()).then(|| format!("and {} more, which ctx_read lists", items.len() - shown));
    items[..shown].iter().cloned().chain(rest).collect::<Vec<_>>().join(separator)
}
