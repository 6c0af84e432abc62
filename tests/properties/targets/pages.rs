//! A page, and an edit of it.

use ctx_pages::diff::PageDiff;
use ctx_pages::frontmatter::Document;
use ctx_pages::links::{self, Rename};
use ctx_pages::text::{defuse, one_line};
use ctx_pages::{Edit, Page, PagePath, PageType, sections};
use jiff::Timestamp;

use super::{seed, texts};

pub(super) const PAGE: &str = "---\nschema: ctx.page.v1\nslug: billing\ntype: concept\n# who\nauthor: 'A: b'\n\
    created: 2026-01-02\nupdated: 2026-01-02T03:04:05Z\ntags: [tax, \"b c\"] # why\nrelated:\n  - refunds\n\
    files:\n  - net.py:1-3\nreasoning_summary: >\n  Half to even.\n---\n# Billing\n\nSee [[refunds|them]] and \
    [it](../concepts/refunds.md#a).\n\n## Rules\n\n- one\n  - two\n\n1. first\n\n|a|b|\n|-|-|\n|c|d|\n\n\
    ```\n## code\n```\n\nTitle\n---\n> quote\n";

pub fn seeds() -> Vec<Vec<u8>> {
    vec![
        seed(&["---\na: b\ntags: c\nprivate: true\n---\n[[refunds]]\n", "---\nd: e\n---\nf", "g"]),
        seed(&[PAGE, "New.\n", "tag"]),
        seed(&[&format!("\u{feff}{}", PAGE.replace('\n', "\r\n")), PAGE, "a: b"]),
        seed(&["---\n{private: yes, tags: [a]}\n...\nx <ctx-page>", "---\ntags: #a #b\n---\ny", "#c"]),
        seed(&["---\nprivate: true\ncreated: 2 Jan 2026 3:04 PM\nnever closed", "", "null"]),
    ]
}

pub fn check(input: &[u8]) {
    let [text, body, value] = texts(input);
    let path = PagePath { kind: PageType::Concept, slug: "refunds".parse().unwrap() };
    assert_eq!(Document::parse(&text).render(), text);

    let page = Page::parse(&text);
    assert_eq!(Page::parse(&page.render()).meta(), page.meta());
    assert!(!page.summary().contains('\n') && page.problems(&path).iter().all(|problem| !problem.is_empty()));
    let parts = sections::split(page.body()).into_iter().map(|section| &page.body()[section.range]);
    assert_eq!(parts.collect::<String>(), page.body());
    assert_eq!(PageDiff::between(&text, &text).summary(), [""; 0]);
    PageDiff::between(&text, &body).summary();
    assert_eq!(defuse(&defuse(&text)), defuse(&text));

    let rename = Rename { from: &path, to: &"returns".parse().unwrap(), is_slug_unique: true };
    let mended = Page::parse(&rename.mend(path.kind, &text));
    assert_eq!(mended.is_private(), page.is_private());
    assert_eq!(links::targets(&mended).len().min(1), links::targets(&page).len().min(1));

    let edited = |edit: Edit| {
        let mut edited = page.clone();
        edited.apply(&path, &edit, Timestamp::UNIX_EPOCH);
        Page::parse(&edited.render())
    };
    let says_so = Page::parse(&body).render().to_lowercase().contains("private");
    let rewritten = edited(Edit { body: Some(body), ..Edit::default() });
    assert!(rewritten.is_private() || !page.is_private() || says_so, "a private page became public");

    let value = one_line(&value);
    if !value.is_empty() {
        let (files, reasoning_summary) = (vec![value.clone()], Some(value));
        let edit = Edit { files: Some(files.clone()), reasoning_summary, ..Edit::default() };
        let after = edited(edit.clone());
        let meta = after.meta();
        assert_eq!((meta.files, meta.reasoning_summary), (files, edit.reasoning_summary));
        assert_eq!((meta.tags, meta.author), (page.meta().tags, page.meta().author));
        assert_eq!(after.body(), page.body());
        assert!(meta.private || !page.is_private(), "a private page became public");
    }
}
