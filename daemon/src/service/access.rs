//! Who is calling, and whether they may.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use subtle::ConstantTimeEq;
use tonic::Status;

use super::Config;
use super::config::{OWNER, Token};

/// Calls that one connection may have under way.
pub const MAX_STREAMS: u32 = 1024;

#[derive(Clone)]
pub struct Caller {
    pub name: String,
    pub is_remote: bool,
    read_only: bool,
}

impl Caller {
    /// Of a call that changes something.
    pub fn writing<T>(request: &tonic::Request<T>) -> Result<Self, Status> {
        let caller = request.extensions().get::<Self>().filter(|caller| !caller.read_only);
        caller.cloned().ok_or_else(|| Status::permission_denied("this token is read-only"))
    }
}

pub fn for_owner(routes: Router) -> Router {
    routes.layer(Extension(Caller { name: OWNER.into(), is_remote: false, read_only: false }))
}

pub fn for_tokens(routes: Router, config: &Config) -> Router {
    let rate = f64::from(config.limits.requests);
    let allowance = || Mutex::new((rate, Instant::now()));
    let tokens = config.tokens.iter().map(|token| (token.clone(), allowance())).collect();
    routes.layer(from_fn_with_state(Arc::new(Guard { tokens, rate }), guard))
}

struct Guard {
    /// Each with how many calls it had left, and when.
    tokens: Vec<(Token, Mutex<(f64, Instant)>)>,
    rate: f64,
}

async fn guard(State(guard): State<Arc<Guard>>, mut request: Request, next: Next) -> Response {
    let headers = request.headers();
    let header = |name| headers.get(name).map(|it| it.as_bytes()).unwrap_or_default();
    let is_grpc = header(header::CONTENT_TYPE).starts_with(b"application/grpc");
    let admitted = guard.admit(header(header::AUTHORIZATION));
    match admitted {
        Ok(caller) => {
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err((status, _)) if is_grpc => status.into_http(),
        Err((status, code)) => (code, status.message().to_string()).into_response(),
    }
}

impl Guard {
    fn admit(&self, authorization: &[u8]) -> Result<Caller, (Status, StatusCode)> {
        let given = authorization.strip_prefix(b"Bearer ").unwrap_or_default();
        let Some((token, allowance)) =
            self.tokens.iter().find(|(it, _)| it.secret.as_bytes().ct_eq(given).into())
        else {
            return Err((
                Status::unauthenticated("the token is missing or wrong"),
                StatusCode::UNAUTHORIZED,
            ));
        };
        let (left, since) = &mut *allowance.lock().expect("counting does not panic");
        (*left, *since) =
            ((*left + since.elapsed().as_secs_f64() * self.rate).min(self.rate), Instant::now());
        if *left < 1.0 {
            let status = Status::resource_exhausted(format!(
                "a token may make {} calls a second",
                self.rate
            ));
            return Err((status, StatusCode::TOO_MANY_REQUESTS));
        }
        *left -= 1.0;
        Ok(Caller { name: token.name.clone(), is_remote: true, read_only: token.read_only })
    }
}
