//! The handshake by which an agent writes down its reasoning before its conclusions go to the team.

mod fallback;
mod pending;

use std::collections::BTreeMap;
use std::time::Duration;

use ctx_pages::{Edit, Page, PagePath, PageType, Slug, folded_tag};
use ctx_store::buffers::SessionId;
use ctx_store::{Fact, Viewer};
use ctx_sync::{Hold, Replica};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::fallback::{Distillation, Fallback};
use self::pending::Reach;
pub use self::pending::{Caller, Material, Session};
use crate::push::{Action, Push, Pushed};
use crate::read::{Filter, PageName};
use crate::write::page_path;
use crate::{Error, Project, Result};

const PUSH_WINDOW: Duration = Duration::from_secs(6 * 3600);
const REQUEST_WINDOW: Duration = Duration::from_secs(24 * 3600);
/// Leaves room in a slug for the date and `-reasoning`.
const TOPIC_BYTES: usize = 120;

#[derive(Debug, Default)]
pub struct AgentPush {
    pub filter: Filter,
    pub message: Option<String>,
    pub no_distill: bool,
    pub distill_done: bool,
    pub source_slug: Option<String>,
    pub session_id: Option<String>,
}

#[derive(Debug)]
pub struct Pause {
    pub suggested_slug: String,
    pub tags: Vec<String>,
    pub pages: Vec<PagePath>,
    /// The entity pages that exist already.
    pub entities: Vec<Slug>,
    pub material: Material,
}

pub enum Outcome {
    Paused(Pause),
    Sent(Pushed),
}

/// The turns that agents have been shown. Only those are archived, and later ones stay pending.
#[derive(Default, Serialize, Deserialize)]
struct Offers(BTreeMap<SessionId, Offer>);

#[derive(Clone, Serialize, Deserialize)]
struct Offer {
    #[serde(flatten)]
    reach: Reach,
    to: Viewer,
    at: Timestamp,
    /// The page that distils them, while the push that carries it has yet to succeed.
    source: Option<PagePath>,
}

impl Fact for Offers {
    const NAME: &'static str = "distill_offers";
}

impl Project {
    pub fn push_as_agent(&self, request: AgentPush, caller: Caller) -> Result<Outcome> {
        let viewer = caller.viewer;
        let mut push = self.plan_push(request.filter, Some(viewer))?;
        let named = request.session_id.as_deref().filter(|id| !id.is_empty());
        let mut distilled = None;
        if request.distill_done {
            let slug =
                request.source_slug.filter(|slug| !slug.trim().is_empty()).ok_or(Error::NoSourceSlug)?;
            let source = find_source(&push, &slug)?;
            distilled = self.note_distilled(named, caller, &source)?;
            link_source(&mut push, source)?;
        } else if !request.no_distill
            && !self.environment.is_distill_disabled
            && written_pages(&push).any(|path| path.kind.needs_reasoning() || path.kind == PageType::Source)
            && let Some(material) = self.material(named, caller, PUSH_WINDOW)?
        {
            match self.unfinished(&material)?.filter(|(_, source)| push.text(source).is_some()) {
                Some((turns, source)) => {
                    distilled = Some(turns);
                    link_source(&mut push, source)?;
                }
                None => {
                    if let Some(first) = conclusions(&push).first() {
                        self.offer(&material, viewer)?;
                        return Ok(Outcome::Paused(pause(&push, first, material)));
                    }
                }
            }
        }

        let pushed = push.send(request.message.as_deref(), "agent", &mut |_, _| {})?;
        if let Some((session, reach)) = distilled.filter(|_| pushed.is_complete()) {
            self.close_offer(&session, reach)?;
        }
        Ok(Outcome::Sent(pushed))
    }

    /// Archives the turns whose source page has reached the team.
    fn close_offer(&self, session: &SessionId, reach: Reach) -> Result<()> {
        self.archive_turns(session, reach)?;
        Ok(self.memory()?.update_fact(|offers: &mut Offers| drop(offers.0.remove(session)))?)
    }

    /// The turns to distil on request: the named session's, else the caller's, else the latest.
    pub fn capture_session(&self, named: Option<&str>, caller: Caller) -> Result<Option<Material>> {
        let material = match self.material(named.filter(|id| !id.is_empty()), caller, REQUEST_WINDOW)? {
            None => self.latest_material(caller.agent, REQUEST_WINDOW)?,
            own => own,
        };
        material.iter().try_for_each(|material| self.offer(material, caller.viewer))?;
        Ok(material)
    }

    fn offer(&self, material: &Material, viewer: &Viewer) -> Result<()> {
        let Material::One(session) = material else { return Ok(()) };
        self.keep_offer(&session.id, Offer::new(session, viewer))
    }

    fn keep_offer(&self, session: &SessionId, offer: Offer) -> Result<()> {
        Ok(self.memory()?.update_fact(|offers: &mut Offers| {
            offers.0.retain(|_, old| offer.at.duration_since(old.at).unsigned_abs() < REQUEST_WINDOW);
            offers.0.insert(session.clone(), offer);
        })?)
    }

    /// Works out which turns `source` distils, and remembers that until its push succeeds.
    fn note_distilled(
        &self,
        named: Option<&str>,
        caller: Caller,
        source: &PagePath,
    ) -> Result<Option<(SessionId, Reach)>> {
        let viewer = caller.viewer;
        let offers: Offers = self.memory()?.fact()?.unwrap_or_default();
        let fitting = offers.0.into_iter().filter(|(session, offer)| match named {
            Some(id) => *session == SessionId::new(id),
            None => viewer.may_be(&offer.to),
        });
        let (session, offer) = match fitting.max_by_key(|(_, offer)| (offer.to == *viewer, offer.at)) {
            Some(offered) => offered,
            None => {
                let Some(Material::One(session)) = self.material(named, caller, PUSH_WINDOW)? else {
                    return Ok(None);
                };
                (session.id.clone(), Offer::new(&session, viewer))
            }
        };
        let reach = offer.reach;
        self.keep_offer(&session, Offer { source: Some(source.clone()), ..offer })?;
        Ok(Some((session, reach)))
    }

    /// The source page that distils all of `material` already, from a push that did not go through.
    fn unfinished(&self, material: &Material) -> Result<Option<((SessionId, Reach), PagePath)>> {
        let Material::One(session) = material else { return Ok(None) };
        let offer = self.memory()?.fact::<Offers>()?.and_then(|mut offers| offers.0.remove(&session.id));
        let source = offer.filter(|offer| offer.reach == session.reach).and_then(|offer| offer.source);
        Ok(source.map(|source| ((session.id.clone(), session.reach), source)))
    }
}

impl Offer {
    fn new(session: &Session, viewer: &Viewer) -> Offer {
        Offer { reach: session.reach, to: viewer.clone(), at: Timestamp::now(), source: None }
    }
}

/// The source page that an agent names, by its slug or by the path that it was told.
fn find_source(push: &Push, name: &str) -> Result<PagePath> {
    let paths = push.engine.replica().paths();
    let sources = paths.iter().filter(|path| path.kind == PageType::Source);
    match PageName::new(name, Some(PageType::Source)).find(sources) {
        Err(Error::NoSuchPage { .. }) => {
            Err(Error::NoSourcePage { slug: page_path(name, PageType::Source)?.slug.to_string() })
        }
        found => found,
    }
}

fn written_pages<'a>(push: &'a Push) -> impl Iterator<Item = &'a PagePath> {
    push.plan
        .actions
        .iter()
        .filter(|(_, action)| matches!(action, Action::New | Action::Edit))
        .map(|(path, _)| path)
}

/// The concept and analysis pages in the batch. A new name needs no reasoning.
fn conclusions(push: &Push) -> Vec<PagePath> {
    let renamed = push.plan.new_names();
    written_pages(push)
        .filter(|path| path.kind.needs_reasoning() && !renamed.contains(path))
        .cloned()
        .collect()
}

/// What a page with the reasoning behind `topic` is usually called.
pub fn reasoning_slug(topic: &str, now: Timestamp) -> String {
    format!("{}-{}-reasoning", now.strftime("%F"), &topic[..topic.floor_char_boundary(TOPIC_BYTES)])
}

fn pause(push: &Push, first: &PagePath, material: Material) -> Pause {
    let pages: Vec<_> = written_pages(push).cloned().collect();
    let mut tags = BTreeMap::new();
    for tag in pages.iter().filter_map(|path| push.text(path)).flat_map(|text| Page::parse(&text).meta().tags)
    {
        tags.entry(folded_tag(&tag)).or_insert(tag);
    }
    let existing = push.engine.replica().paths();
    let usual = reasoning_slug(first.slug.as_str(), Timestamp::now());
    // A second push on the same day must not be steered into replacing the first one's reasoning.
    let is_free = |slug: &String| {
        !existing.iter().any(|path| path.kind == PageType::Source && path.slug.as_str() == slug)
    };
    let suggested_slug =
        std::iter::once(usual.clone()).chain((2..).map(|number| format!("{usual}-{number}"))).find(is_free);
    Pause {
        suggested_slug: suggested_slug.unwrap_or(usual),
        tags: tags.into_values().collect(),
        pages,
        entities: existing
            .into_iter()
            .filter(|path| path.kind == PageType::Entity)
            .map(|path| path.slug)
            .collect(),
        material,
    }
}

/// Names `source` in each page that it explains, and adds it to the batch.
fn link_source(push: &mut Push, source: PagePath) -> Result<()> {
    let is_private = push.engine.change(&source).is_some_and(|change| change.hold == Some(Hold::Private));
    let slug = source.slug.to_string();
    for path in conclusions(push).into_iter().filter(|_| !is_private) {
        push.engine.edit(&path, |text| {
            let mut page = Page::parse(text);
            let sources = [page.meta().sources, vec![slug.clone()]].concat();
            page.apply(&path, &Edit { sources: Some(sources), ..Edit::default() }, Timestamp::now());
            page.render()
        })?;
    }
    push.engine.save()?;
    push.companion = Some(source);
    push.replan()
}
