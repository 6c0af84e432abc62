//! Pages as Windows and Obsidian save them.

use super::Ui;
use crate::pages::saved::{Saved, lay_out};
use crate::support::{Person, assert_has, assert_lacks, write};

#[test]
fn each_is_shown_linked_and_filed_like_a_clean_one() {
    let person = Person::with_store("dev");
    let pages = lay_out(&person);
    write(&person.concept("billing"), "See [[EU/2027/Tax notes|the tax]].\n");
    let ui = Ui::start(&person);
    assert_has(
        &ui.page("/pages/concept/billing"),
        "href=\"/pages/concept/Tax-notes\" rel=\"noreferrer\">the tax",
    );
    assert_eq!(ui.page("/pages?tag=caf%C3%A9").matches("Amounts are in øre.").count(), pages.len());
    for Saved { slug, word, .. } in pages {
        let encoded: String = slug.bytes().map(|byte| format!("%{byte:02X}")).collect();
        let view = ui.page(&format!("/pages/concept/{encoded}"));
        assert_has(&view, &format!("<p>A {word} trial lasts 7 days.</p>"));
        assert_has(&view, "href=\"/pages/concept/billing\"");
        assert_lacks(&view, "owner: payments</");
    }
}
