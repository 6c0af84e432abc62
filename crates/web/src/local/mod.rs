//! The server behind `ctx ui`.

mod guard;
mod pages;
mod sessions;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::middleware::{from_fn_with_state, map_response};
use axum::response::Response;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use ctx_pages::MAX_PAGE_BYTES;
use ctx_project::search::Search;
use ctx_project::wiring::Machine;
use ctx_project::{Environment, Error, Project, Result, Warm};
use ctx_store::Layout;
use guard::Guard;

use crate::views::{OverviewView, SearchView};
use crate::{ASSET_ROUTE, Fields, Site, asset, harden};

/// An edit holds a page twice. A form may spell a byte as three, and a line feed as six.
const MOST_FORM_BYTES: usize = 16 * MAX_PAGE_BYTES;
/// A large project's code is checked again at most this often.
const CHECK_REST: Duration = Duration::from_secs(10);

/// A dashboard that has its port. Browsers that connect now are answered once it runs.
pub struct Dashboard {
    listener: TcpListener,
    guard: Arc<Guard>,
}

struct Context {
    site: Site,
    layout: Layout,
    environment: Environment,
    /// Where `ctx ui` was started, which decides the checkout and the branch.
    folder: PathBuf,
    /// A request holds it throughout, since a second would have to list every page again.
    warm: Mutex<Arc<Warm>>,
    check_code: SyncSender<()>,
}

type App = State<Arc<Context>>;

impl Dashboard {
    /// Port 0 takes any that is free.
    pub fn bind(port: u16) -> io::Result<Dashboard> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        Ok(Dashboard { guard: Arc::new(Guard::new(listener.local_addr()?.port())), listener })
    }

    /// Lets in whoever has it, for as long as this process runs.
    pub fn url(&self) -> String {
        self.guard.url()
    }

    /// Works once. It is for a browser's command line, which other users of the machine can read.
    pub fn url_for_one_visit(&self) -> String {
        self.guard.url_for_one_visit()
    }

    /// Serves until the process is stopped.
    pub fn run(self, layout: Layout, environment: Environment, folder: PathBuf) -> io::Result<()> {
        let site =
            Site::Project(layout.root().file_name().unwrap_or_default().to_string_lossy().into_owned());
        let (check_code, requests) = mpsc::sync_channel(0);
        let context =
            Arc::new(Context { site, layout, environment, folder, warm: Mutex::default(), check_code });
        let router = routes()
            .layer(DefaultBodyLimit::max(MOST_FORM_BYTES))
            .layer(from_fn_with_state(self.guard, guard::admit))
            .layer(map_response(harden))
            .with_state(context.clone());
        thread::spawn(move || context.work_ahead(&requests));
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            // Otherwise a reply's last bytes can wait 40 ms. It fails only if the browser has left.
            let listener =
                tokio::net::TcpListener::from_std(self.listener)?.tap_io(|io| drop(io.set_nodelay(true)));
            axum::serve(listener, router).await
        })
    }
}

fn routes() -> Router<Arc<Context>> {
    Router::new()
        .route("/", get(overview))
        .route("/search", get(search))
        .route("/pages", get(pages::list))
        .route("/pages/{kind}/{slug}", get(pages::show))
        .route("/pages/{kind}/{slug}/history", get(pages::history))
        .route("/pages/{kind}/{slug}/edit", get(pages::editor).post(pages::save))
        .route("/pages/{kind}/{slug}/resolve", get(pages::resolver).post(pages::resolve))
        .route("/pages/{kind}/{slug}/pull", post(pages::pull))
        .route("/pages/{kind}/{slug}/remove", post(pages::remove))
        .route("/pages/{kind}/{slug}/restore", post(pages::restore))
        .route("/sessions", get(sessions::list))
        .route("/session", get(sessions::show))
        .route("/session/delete", post(sessions::delete))
        .route("/threads", get(sessions::threads))
        .route("/thread", get(sessions::thread))
        .route("/thread/close", post(sessions::close_thread))
        .route("/thread/delete", post(sessions::delete_thread))
        .route(ASSET_ROUTE, get(asset))
        .fallback(async |State(context): App| {
            context.site.refuse(StatusCode::NOT_FOUND, "Nothing is at this address.")
        })
        .method_not_allowed_fallback(async |State(context): App| {
            let text = "Nothing was done. A change is made with its button, and not by opening its address.";
            context.site.refuse(StatusCode::METHOD_NOT_ALLOWED, text)
        })
}

impl Context {
    fn project(&self) -> Project {
        Project::new(self.layout.clone(), self.environment.clone())
    }

    fn warm<T>(&self, work: impl FnOnce(&Project) -> T) -> T {
        let warm = self.warm.lock().unwrap_or_else(PoisonError::into_inner);
        work(&self.project().warmed(warm.clone()))
    }

    /// Indexes while the browser starts, and then checks a large project's code whenever a view has asked.
    /// What fails here fails again in a request, which says why.
    fn work_ahead(&self, requests: &Receiver<()>) {
        self.warm(Project::refresh_index).ok();
        loop {
            if self.warm(Project::is_checked_in_background).unwrap_or(false) {
                self.project().verdicts(&self.folder).ok();
                thread::sleep(CHECK_REST);
            }
            if requests.recv().is_err() {
                return;
            }
        }
    }

    /// Does `work` off the runtime's thread, and shows its error as a page.
    async fn answer(
        self: Arc<Self>,
        work: impl FnOnce(&Context) -> Result<Response> + Send + 'static,
    ) -> Response {
        let answer = move || {
            work(&self).unwrap_or_else(|error| self.site.refuse(status_of(&error), &error.to_string()))
        };
        tokio::task::spawn_blocking(answer).await.unwrap_or_else(|_| {
            Site::Door.refuse(StatusCode::INTERNAL_SERVER_ERROR, "ctx failed; its terminal says where.")
        })
    }

    /// [`Context::answer`] with the project.
    async fn with_project(
        self: Arc<Self>,
        work: impl FnOnce(&Context, &Project) -> Result<Response> + Send + 'static,
    ) -> Response {
        self.answer(|context| context.warm(|project| work(context, project))).await
    }
}

fn status_of(error: &Error) -> StatusCode {
    match error {
        Error::NoSuchPage { .. }
        | Error::NoSuchVersion(_)
        | Error::NoSuchSession(_)
        | Error::NoSuchReport(_)
        | Error::NoThread(_) => StatusCode::NOT_FOUND,
        Error::Remote(_) => StatusCode::BAD_GATEWAY,
        Error::Store(_) | Error::NotErased(_) => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_REQUEST,
    }
}

async fn overview(State(context): App) -> Response {
    let work = |context: &Context, project: &Project| {
        let machine = match Machine::from_environment() {
            Ok(machine) => machine,
            Err(error) => {
                return Ok(context.site.refuse(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()));
            }
        };
        let it = &project.overview(&context.folder, machine)?;
        context.check_code.try_send(()).ok();
        Ok(context.site.show(&OverviewView { site: &context.site, it }))
    };
    context.with_project(work).await
}

async fn search(State(context): App, fields: Fields) -> Response {
    let work = move |context: &Context, project: &Project| {
        let results = SearchView::run(&fields, |search| {
            project.search(&Search { folder: Some(context.folder.clone()), ..search.clone() })
        })?;
        project.library(|library| SearchView::respond(&context.site, &fields, library, results.as_ref()))
    };
    context.with_project(work).await
}
