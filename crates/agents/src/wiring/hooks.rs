//! Lists, adds, changes and removes the hooks in one file.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::document::{self, Step, json, path};
use super::plugin::{self, Plugin};
use super::{Document, Flaw, HookLayout, HookStyle, Reach, Site, Slot};

/// The top-level key that two of the layouts require.
const VERSION_KEY: &str = "version";

/// A hook that runs a command, whoever put it there.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Hook {
    pub event: String,
    pub handler: Handler,
    /// The tools that its group is for.
    pub(super) matcher: Option<String>,
    /// The position in the event's list.
    pub(super) group: usize,
    /// The position within the group, where handlers are grouped.
    pub(super) index: Option<usize>,
    is_alone_in_group: bool,
    /// The hook is a script of ours that the user has changed.
    pub is_edited: bool,
    /// The hook is a script that another release wrote.
    pub is_outdated: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handler {
    #[serde(default)]
    pub(super) r#async: bool,
    #[serde(alias = "bash")]
    pub command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) status_message: Option<String>,
    pub(super) timeout: Option<serde_json::Number>,
}

impl Hook {
    /// Whether taking `other` out of the list would move this hook.
    pub fn follows(&self, other: &Hook) -> bool {
        self.event == other.event && self.group > other.group
    }

    fn group_path(&self, site: &Site) -> Vec<Step> {
        group_path(site, &self.event, self.group)
    }

    fn handler_path(&self, site: &Site) -> Vec<Step> {
        let within = self.index.map(|index| [Step::Key("hooks".to_owned()), Step::Index(index)]);
        self.group_path(site).into_iter().chain(within.into_iter().flatten()).collect()
    }
}

fn group_path(site: &Site, event: &str, group: usize) -> Vec<Step> {
    [path(&site.keys), vec![Step::Key(event.to_owned()), Step::Index(group)]].concat()
}

/// Every command hook, in the file's order. Entries of other kinds are passed over.
pub fn list(document: &Document, site: &Site, style: &HookStyle) -> Result<Vec<Hook>, Flaw> {
    if let HookLayout::Plugin { script } = style.layout {
        let as_hook = |Plugin { command, is_edited, is_outdated }| Hook {
            event: style.events.concat(),
            handler: Handler { command, ..Handler::default() },
            is_edited,
            is_outdated,
            ..Hook::default()
        };
        return Ok(Plugin::read(document, script)?.map(as_hook).into_iter().collect());
    }
    let Some(Value::Object(events)) = document::get(document, &path(&site.keys))? else {
        return Ok(Vec::new());
    };
    let mut hooks = Vec::new();
    for (event, groups) in &events {
        for (group, entry) in elements(groups).iter().enumerate() {
            let handlers = match style.layout {
                HookLayout::Grouped => elements(&entry["hooks"]),
                _ => std::slice::from_ref(entry),
            };
            hooks.extend(handlers.iter().enumerate().filter_map(|(index, handler)| {
                Some(Hook {
                    event: event.clone(),
                    handler: Handler::deserialize(handler).ok()?,
                    matcher: entry["matcher"].as_str().map(str::to_owned),
                    group,
                    index: (style.layout == HookLayout::Grouped).then_some(index),
                    is_alone_in_group: handlers.len() == 1,
                    ..Hook::default()
                })
            }));
        }
    }
    Ok(hooks)
}

fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Adds a hook after the event's others, so that none of them changes position.
pub fn add(
    document: &mut Document,
    site: &Site,
    style: &HookStyle,
    slot: Slot,
    command: &str,
) -> Result<(), Flaw> {
    let timeout = style.timeout;
    let fields = match style.layout {
        HookLayout::Grouped => {
            json!({"hooks": [{"type": "command", "command": command, "timeout": timeout}]})
        }
        HookLayout::Flat | HookLayout::Unversioned => json!({"command": command, "timeout": timeout}),
        HookLayout::Typed => {
            let key = if site.reach == Reach::Shared { "bash" } else { "command" };
            json!({"type": "command", key: command, "timeoutSec": timeout})
        }
        HookLayout::Plugin { script } => {
            plugin::write(document, script, command, timeout);
            return Ok(());
        }
    };
    let matcher = slot.matcher.map(|matcher| ("matcher".to_owned(), matcher.into()));
    let entry = matcher.into_iter().chain(fields.as_object().cloned().unwrap_or_default()).collect();
    if has_version(style) && list(document, site, style)?.is_empty() {
        json::require(document, VERSION_KEY, json!(1))?;
    }
    document::set(document, &group_path(site, slot.event, usize::MAX), Value::Object(entry))
}

fn has_version(style: &HookStyle) -> bool {
    matches!(style.layout, HookLayout::Flat | HookLayout::Typed)
}

/// Makes `hook` run `command`. A plugin also gets this release's script.
pub fn set_command(
    document: &mut Document,
    site: &Site,
    style: &HookStyle,
    hook: &Hook,
    command: &str,
) -> Result<(), Flaw> {
    let place = |key| [hook.handler_path(site), path([key])].concat();
    let key = match style.layout {
        HookLayout::Plugin { script } => {
            plugin::write(document, script, command, style.timeout);
            return Ok(());
        }
        _ if hook.handler.command == command => return Ok(()),
        HookLayout::Typed if document::get(document, &place("bash"))?.is_some() => "bash",
        _ => "command",
    };
    document::set(document, &place(key), command.into())
}

/// Removes `hooks`, which are in the file's order. Where `holds_a_place` says so, an empty group
/// stays behind, so that the hooks after it keep their positions.
pub fn remove(
    document: &mut Document,
    site: &Site,
    style: &HookStyle,
    hooks: &[&Hook],
    holds_a_place: impl Fn(&Hook) -> bool,
) -> Result<(), Flaw> {
    for hook in hooks.iter().rev() {
        if let HookLayout::Plugin { .. } = style.layout {
            document.replace_whole(String::new());
        } else if !hook.is_alone_in_group {
            document::remove(document, &hook.handler_path(site))?;
        } else if holds_a_place(hook) {
            document::set(document, &hook.group_path(site), json!({"hooks": []}))?;
        } else {
            document::remove(document, &hook.group_path(site))?;
        }
    }
    if has_version(style) && list(document, site, style)?.is_empty() {
        json::unrequire(document, VERSION_KEY)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Agent;
    use crate::wiring::{Profile, Syntax};

    fn site() -> Site {
        Site::hooks(Reach::User, "hooks.json".into(), Syntax::Json)
    }

    fn remove_ours(document: &mut Document, style: &HookStyle, holds_a_place: bool) {
        let all = list(document, &site(), style).unwrap();
        let ours: Vec<_> = all.iter().filter(|hook| hook.handler.command == "ours").collect();
        remove(document, &site(), style, &ours, |_| holds_a_place).unwrap();
    }

    #[test]
    fn adding_then_removing_gives_the_file_back() {
        let files = [
            "",
            "{}",
            r#"{"version": 1}"#,
            r#"{"hooks": {}}"#,
            r#"{"hooks": {"Stop": [], "afterAgentResponse": [ ]}}"#,
            r#"{"hooks": {"Stop": [{"hooks": [{"type": "prompt"}]}, 7], "stop": [{"command": "x"}]}}"#,
        ];
        for (agent, before) in Agent::ALL.into_iter().flat_map(|agent| files.map(|file| (agent, file))) {
            let (style, mut document) = (&Profile::of(agent).hooks, Document::of(before));
            if matches!(style.layout, HookLayout::Plugin { .. }) && !before.is_empty() {
                continue;
            }
            for slot in style.slots() {
                add(&mut document, &site(), style, slot, "ours").unwrap();
            }
            let hooks = list(&document, &site(), style).unwrap();
            assert_eq!(
                hooks.iter().filter(|hook| hook.handler.command == "ours").count(),
                style.slots().count()
            );
            remove_ours(&mut document, style, false);
            assert_eq!(document.text().unwrap(), before, "{agent}");
        }
    }

    #[test]
    fn removal_spares_the_neighbours() {
        let file = |groups: &str| format!(r#"{{"hooks": {{"Stop": [{groups}]}}}}"#);
        let (ours, mine) = (r#"{"command": "ours"}"#, r#"{"command": "mine"}"#);
        let group = |handlers: &str| format!(r#"{{"matcher": "", "hooks": [{handlers}]}}"#);
        // Columns: groups before, whether ours holds a place, groups after.
        let cases = [
            (group(&format!("{ours}, {mine}")), false, group(mine)),
            (format!("{}, {}", group(ours), group(mine)), false, group(mine)),
            (
                format!("{}, {}", group(ours), group(mine)),
                true,
                format!(r#"{{"hooks":[]}}, {}"#, group(mine)),
            ),
        ];
        for (before, holds_a_place, after) in cases {
            let mut document = Document::of(&file(&before));
            remove_ours(&mut document, &Profile::of(Agent::Codex).hooks, holds_a_place);
            assert_eq!(document.text().unwrap(), file(&after));
        }
    }
}
