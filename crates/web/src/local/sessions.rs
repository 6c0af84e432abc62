//! The routes about sessions and threads.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use ctx_project::Project;
use ctx_project::dashboard::Place;

use super::{App, Context};
use crate::Fields;
use crate::site::thread_url;
use crate::views::{ROWS, SessionList, SessionView, ThreadList, ThreadView};

const TURNS: usize = 20;

pub async fn list(State(context): App, fields: Fields) -> Response {
    let work = move |context: &Context, project: &Project| {
        let sessions = project.browse_sessions(fields.get("agent"), fields.window(ROWS))?;
        Ok(context.site.show(&SessionList::new(&fields, sessions)))
    };
    context.with_project(work).await
}

pub async fn show(State(context): App, fields: Fields) -> Response {
    let work = move |context: &Context, project: &Project| {
        let place = Place { window: fields.window(TURNS), turn: fields.text("turn").parse().ok() };
        let opened = project.open_session(fields.text("id"), place)?;
        Ok(match SessionView::new(&fields, &opened) {
            Some(view) => context.site.show(&view),
            None => context.site.refuse(StatusCode::NOT_FOUND, "This session has no such revision."),
        })
    };
    context.with_project(work).await
}

pub async fn delete(State(context): App, fields: Fields) -> Response {
    let work = move |_: &Context, project: &Project| {
        project.delete_session(fields.text("id")).map(|()| Redirect::to("/sessions").into_response())
    };
    context.with_project(work).await
}

pub async fn threads(State(context): App, fields: Fields) -> Response {
    context
        .with_project(move |context, project| {
            Ok(context.site.show(&ThreadList::new(&fields, project.threads()?)))
        })
        .await
}

pub async fn thread(State(context): App, fields: Fields) -> Response {
    let work = move |Context { site, .. }: &Context, project: &Project| {
        let thread = project.thread_titled(fields.text("title"))?;
        Ok(site.show(&ThreadView::new(site, &fields, &thread, &project.history_of(thread.clone())?)))
    };
    context.with_project(work).await
}

pub async fn close_thread(State(context): App, fields: Fields) -> Response {
    let work = move |_: &Context, project: &Project| {
        let title = project.close_thread(&project.thread_titled(fields.text("title"))?.title)?;
        Ok(Redirect::to(&thread_url(&title)).into_response())
    };
    context.with_project(work).await
}

pub async fn delete_thread(State(context): App, fields: Fields) -> Response {
    let work = move |_: &Context, project: &Project| {
        project.erase_thread(fields.text("title")).map(|()| Redirect::to("/threads").into_response())
    };
    context.with_project(work).await
}
