//! The routes about pages.

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use ctx_pages::{ContentHash, PagePath, retype};
use ctx_project::dashboard::Concern;
use ctx_project::editing::{Choice, Saving};
use ctx_project::read::PageName;
use ctx_project::status::Standing;
use ctx_project::{Error, Project, Result};
use ctx_sync::wire::Commit;

use super::{App, Context, status_of};
use crate::site::encode;
use crate::views::{ArticleView, Editor, History, PageList, ROWS, Resolver};
use crate::{Fields, words};

/// A page's type and slug.
type Named = Path<(String, String)>;

fn path_of(Path((kind, slug)): Named) -> Result<PagePath> {
    Ok(PagePath { kind: kind.parse()?, slug: slug.parse()? })
}

async fn on_page(
    State(context): App,
    named: Named,
    work: impl FnOnce(&Context, &Project, &PagePath) -> Result<Response> + Send + 'static,
) -> Response {
    context.with_project(|context, project| work(context, project, &path_of(named)?)).await
}

fn go_to(url: &str) -> Result<Response> {
    Ok(Redirect::to(url).into_response())
}

pub async fn list(State(context): App, fields: Fields) -> Response {
    let work = move |Context { site, folder, check_code, .. }: &Context, project: &Project| {
        let concern = Concern::ALL.into_iter().find(|concern| concern.name() == fields.text("state"));
        let mut view = project.library(|library| match concern {
            Some(concern) => PageList::waiting(site, &fields, library, concern),
            None => PageList::new(site, &fields, library),
        })?;
        match concern {
            Some(it) => {
                view.fill(&fields, project.waiting(folder, it, fields.window(ROWS))?, project.has_remote())
            }
            None => {
                project.check_code_if_quick(folder)?;
                view.label(&project.page_states(folder, view.pages())?, project.has_remote());
            }
        }
        // The address outlives an undo, in the browser's history.
        if let Ok(path) = fields.text("removed").parse::<PagePath>() {
            view.removed = project.library(|library| library.card(&path))?.is_none().then_some(path);
        }
        check_code.try_send(()).ok();
        Ok(site.show(&view))
    };
    context.with_project(work).await
}

pub async fn show(app: App, named: Named) -> Response {
    on_page(app, named, |Context { site, folder, .. }, project, path| {
        Ok(site.show(&ArticleView::local(site, &project.open_page(folder, path)?, project.has_remote())))
    })
    .await
}

pub async fn history(State(context): App, named: Named, fields: Fields) -> Response {
    let work = move |context: &Context| {
        let path = path_of(named)?;
        let edits = context.warm(|project| project.unpushed_edits(&path)).unwrap_or_default();
        let has_edits = edits.is_some();
        let choose = |commits: &[Commit]| {
            Ok(History::choose(&path, &fields, commits, has_edits)?.map(|commit| commit.sha.into()))
        };
        // No other view waits while the remote is asked.
        let ((commits, diff), trouble) = match context.project().page_history(&path, choose) {
            Ok(found) => (found, None),
            Err(error @ Error::NoSuchVersion(_)) => return Err(error),
            Err(Error::NotConfigured(_)) => (
                Default::default(),
                Some("A remote keeps each version that is pushed. `ctx remote set URL` chooses one.".into()),
            ),
            Err(error) => (Default::default(), Some(format!("The pushed versions cannot be shown: {error}"))),
        };
        // With no commits to choose from, the trouble is all that there is to say.
        let chosen = History::choose(&path, &fields, &commits, has_edits).unwrap_or_default();
        let mut view = History::new(&context.site, &path, &fields, &commits, chosen, diff.or(edits));
        (view.has_edits, view.trouble) = (has_edits, trouble);
        Ok(context.site.show(&view))
    };
    context.answer(work).await
}

pub async fn editor(app: App, named: Named) -> Response {
    on_page(app, named, |Context { site, .. }, project, path| {
        let text = &retype::plain(&project.source(path)?);
        Ok(site.show(&Editor { site, path, seen: text, text, trouble: None }))
    })
    .await
}

/// Whatever goes wrong, the reply holds what was typed.
pub async fn save(app: App, named: Named, form: Bytes) -> Response {
    on_page(app, named, move |Context { site, .. }, project, path| {
        let form = Fields::parse(&form);
        let again = |status, seen, text, trouble| site.show_as(status, &Editor { site, path, seen, text, trouble: Some(trouble) });
        let (seen, typed) = (form.text("seen"), form.text("text"));
        match &project.save_edit(path, seen, typed) {
            Ok(Saving::Saved) => go_to(&site.page(path)),
            Ok(Saving::Overtaken { current, merged, is_clean }) => {
                let next = match is_clean {
                    true => "The text below has both those changes and yours. Read it, then save again.",
                    false => "Where you changed the same lines, both stand below between `<<<<<<<` and `>>>>>>>`, yours first. \
                        Keep what is right, then save again.",
                };
                let trouble = format!("Nothing was saved, because the file changed while you were editing. {next}");
                Ok(again(StatusCode::CONFLICT, current, merged, &trouble))
            }
            Err(error) => Ok(again(status_of(error), seen, typed, &words::capitalized(&format!("nothing was saved: {error}")))),
        }
    })
    .await
}

pub async fn resolver(app: App, named: Named) -> Response {
    on_page(app, named, |Context { site, folder, .. }, project, path| {
        let text = project.source(path)?;
        let mut view = Resolver::new(site, path, &text);
        view.needs_pull = project.open_page(folder, path)?.state.standing == Standing::Conflict;
        Ok(site.show(&view))
    })
    .await
}

pub async fn resolve(app: App, named: Named, form: Bytes) -> Response {
    on_page(app, named, move |Context { site, .. }, project, path| {
        let (form, mut seen) = (Fields::parse(&form), ContentHash([0; 16]));
        let choice = |number: usize| match form.text(&format!("choice-{number}")) {
            "ours" => Some(Choice::Ours),
            "theirs" => Some(Choice::Theirs),
            "both" => Some(Choice::Both),
            "own" => Some(Choice::Own(form.text(&format!("own-{number}")))),
            _ => None,
        };
        let choices: Vec<_> = (1..).map_while(choice).collect();
        let outcome = hex::decode_to_slice(form.text("seen"), &mut seen.0)
            .map_or(Ok(false), |()| project.resolve(path, seen, &choices));
        let (status, trouble) = match outcome {
            Ok(true) => return go_to(&site.page(path)),
            Ok(false) => (
                StatusCode::CONFLICT,
                "Nothing was saved, because the file changed while you were choosing. This is how it stands now.".into(),
            ),
            Err(error @ Error::Unchosen(_)) => (status_of(&error), words::capitalized(&error.to_string())),
            Err(error) => (status_of(&error), words::capitalized(&format!("nothing was saved: {error}"))),
        };
        // The wordings come back even if the file is gone.
        let text = project.source(path).unwrap_or_default();
        let typed = choices
            .iter()
            .filter_map(|choice| if let Choice::Own(text) = choice { Some(*text) } else { None });
        let mut view = Resolver::new(site, path, &text);
        view.unsaved = Some((&trouble, typed.collect()));
        Ok(site.show_as(status, &view))
    })
    .await
}

pub async fn pull(State(context): App, named: Named) -> Response {
    let work = |context: &Context| {
        let path = path_of(named)?;
        context.project().pull(false, None, &mut |_, _| {})?;
        go_to(&format!("{}/resolve", context.site.page(&path)))
    };
    context.answer(work).await
}

pub async fn remove(app: App, named: Named) -> Response {
    on_page(app, named, |_, project, path| {
        let removed = project.remove(&PageName::of(path))?;
        go_to(&format!("/pages?removed={}", encode(&removed.path.to_string())))
    })
    .await
}

pub async fn restore(app: App, named: Named) -> Response {
    on_page(app, named, |context, project, path| {
        go_to(&context.site.page(&project.restore(&PageName::of(path), None, false)?.path))
    })
    .await
}
