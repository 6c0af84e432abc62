//! An agent's settings, which the first byte chooses, while ctx is added to them and removed again.

use std::sync::LazyLock;

use ctx_agents::Agent;
use ctx_agents::wiring::{Document, Flaw, Part, Places, Profile, Site, Syntax, Undo, hooks, servers};

const OURS: &str = "/opt/it's ours/ctx";

static SITES: LazyLock<Vec<(&Profile, Site)>> = LazyLock::new(|| {
    let places = Places {
        home: "/h".into(),
        folder: "/h/a".into(),
        folder_was_moved: false,
        main_checkout: "/p".into(),
        project: "/p".into(),
        variable: |_| None,
    };
    let of =
        |profile: &'static Profile| (profile.sites)(&places).into_iter().map(move |site| (profile, site));
    let mut sites: Vec<_> = Agent::ALL.into_iter().map(Profile::of).flat_map(of).collect();
    sites.retain(|(_, site)| ![Syntax::Script, Syntax::Lines].contains(&site.syntax));
    sites
});

pub fn seeds() -> Vec<Vec<u8>> {
    let files = |syntax| match syntax {
        Syntax::Toml => [
            "model = 'a' # why\n\n[mcp_servers.b]\ncommand = \"b\"\nargs = [\n  \"c\",\n]\n\n[z]\ny = \"\"\"\n\"\"\"",
            "mcp_servers = { b = { command = 'b' } }\r\na.b = 1\r\n",
            "[mcp_servers]\nb.command = 'b'\n[[c]]\n",
        ],
        Syntax::Yaml => [
            "# why\nmodel: &a\n  b: |\n    c\nhooks:\n  pre_llm_call:\n  - command: d # e\nmcp_servers:\n  f: *a\n",
            "---\r\nhooks: {}\r\nmcp_servers:\r\n...\r\n",
            "hooks: {post_llm_call: [{command: 'a'}]}\nmcp_servers: null",
        ],
        _ => [
            "{\n  \"version\": 1,\n  \"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"a\"}]}], \"stop\": []},\n  \
             \"mcpServers\": {\n    \"b\": {\"command\": \"b\"}\n  }\n}\n",
            "\u{feff}// why\r\n{\r\n\t\"mcp\": {servers: {/* none */},}, // a\r\n\t\"hooks\": { },\r\n}",
            "{\"projects\":{\"/p\":{\"mcpServers\":{}}}}",
        ],
    };
    let sites = SITES.iter().zip(0..);
    sites
        .flat_map(|((_, site), at)| files(site.syntax).map(|file| [&[at], file.as_bytes()].concat()))
        .collect()
}

pub fn check(input: &[u8]) {
    let Some((&choice, before)) = input.split_first() else { return };
    let (profile, site) = &SITES[usize::from(choice) % SITES.len()];
    let Ok(mut document) = Document::open(Some(before), site.syntax, Undo::default()) else { return };
    let Ok(theirs) = entries(&document, profile, site) else { return };
    let was_accepted = document.objection().is_none();
    let ours = match site.part {
        Part::Hooks => (profile.hooks.slots()).try_fold(0, |count, slot| {
            hooks::add(&mut document, site, &profile.hooks, slot, OURS).map(|()| count + 1)
        }),
        Part::Mcp => servers::add(&mut document, site, profile, OURS, OURS).map(|()| 1),
    };
    // A refusal leaves the file unwritten.
    let Ok(ours) = ours else { return };

    let (between, undo) = document.close();
    let mut document = Document::open(between.as_deref(), site.syntax, undo).unwrap();
    let between = shown(&between.unwrap());
    let (added, kept): (Vec<_>, Vec<_>) =
        entries(&document, profile, site).expect(&between).into_iter().partition(|command| command == OURS);
    assert_eq!((added.len(), kept), (ours, theirs), "in {between}");
    assert!(!was_accepted || document.objection().is_none(), "the agent would refuse {between}");

    let removal = match site.part {
        Part::Hooks => {
            let all = hooks::list(&document, site, &profile.hooks).unwrap();
            let ours: Vec<_> = all.iter().filter(|hook| hook.handler.command == OURS).collect();
            hooks::remove(&mut document, site, &profile.hooks, &ours, |_| false)
        }
        Part::Mcp => servers::remove(&mut document, site, OURS),
    };
    removal.expect(&between);
    assert_eq!(document.close().0.as_deref().map(shown), Some(shown(before)), "through {between}");
}

fn shown(bytes: &[u8]) -> String {
    bytes.escape_ascii().to_string()
}

/// The command of each.
fn entries(document: &Document, profile: &Profile, site: &Site) -> Result<Vec<String>, Flaw> {
    Ok(match site.part {
        Part::Hooks => hooks::list(document, site, &profile.hooks)?
            .into_iter()
            .map(|hook| hook.handler.command)
            .collect(),
        Part::Mcp => servers::list(document, site)?.into_iter().map(|server| server.command).collect(),
    })
}
