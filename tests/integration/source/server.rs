//! An HTTP server on loopback, which answers as it is told and remembers what it was asked.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub(super) struct Request {
    /// With its query.
    pub(super) path: String,
    pub(super) authorization: Option<String>,
}

#[derive(Clone)]
pub(super) struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    /// What `Content-Length` says.
    length: usize,
}

impl Reply {
    pub(super) fn ok(body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        Self { status: 200, headers: Vec::new(), length: body.len(), body }
    }

    pub(super) fn status(status: u16) -> Self {
        Self { status, ..Self::ok("") }
    }

    pub(super) fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub(super) fn claiming(self, length: usize) -> Self {
        Self { length, ..self }
    }
}

/// It answers a request itself, or leaves it to the files.
type Guard = Box<dyn FnMut(&Request) -> Option<Reply> + Send>;

#[derive(Default)]
struct State {
    files: Mutex<HashMap<String, Reply>>,
    guard: Mutex<Option<Guard>>,
    requests: Mutex<Vec<Request>>,
    connections: AtomicUsize,
    has_ended: AtomicBool,
}

pub(super) struct Server {
    pub(super) address: SocketAddr,
    pub(super) url: String,
    state: Arc<State>,
}

impl Server {
    pub(super) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let state = Arc::<State>::default();
        let shared = Arc::clone(&state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.has_ended.load(Ordering::SeqCst)) {
                shared.connections.fetch_add(1, Ordering::SeqCst);
                // A client may hang up at any time.
                drop(shared.answer(&stream));
            }
        });
        Self { address, url: format!("http://{address}"), state }
    }

    pub(super) fn serve(&self, path: &str, reply: Reply) {
        self.state.files.lock().unwrap().insert(path.to_owned(), reply);
    }

    pub(super) fn guard(&self, guard: impl FnMut(&Request) -> Option<Reply> + Send + 'static) {
        *self.state.guard.lock().unwrap() = Some(Box::new(guard));
    }

    /// Answers 401 to all but this `Authorization` header.
    pub(super) fn demand(&self, authorization: &'static str) {
        self.guard(move |request| {
            (request.authorization.as_deref() != Some(authorization)).then(|| Reply::status(401))
        });
    }

    /// Those since this was last asked.
    pub(super) fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state.requests.lock().unwrap())
    }

    pub(super) fn paths(&self) -> Vec<String> {
        self.requests().into_iter().map(|request| request.path).collect()
    }

    pub(super) fn connections(&self) -> usize {
        self.state.connections.load(Ordering::SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state.has_ended.store(true, Ordering::SeqCst);
        // This wakes the thread.
        drop(TcpStream::connect(self.address));
    }
}

impl State {
    fn answer(&self, mut stream: &TcpStream) -> std::io::Result<()> {
        let lines = BufReader::new(stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let mut headers = head.iter().filter_map(|line| line.split_once(": "));
        let request = Request {
            path: head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default().to_owned(),
            authorization: headers
                .find(|(name, _)| name.eq_ignore_ascii_case("authorization"))
                .map(|(_, value)| value.into()),
        };
        self.requests.lock().unwrap().push(request.clone());
        let guarded = self.guard.lock().unwrap().as_mut().and_then(|guard| guard(&request));
        let file = || self.files.lock().unwrap().get(&request.path).cloned();
        let reply = guarded.or_else(file).unwrap_or_else(|| Reply::status(404));
        let headers: String = reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let Reply { status, length, .. } = reply;
        write!(stream, "HTTP/1.1 {status} Status\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n")?;
        stream.write_all(&reply.body)
    }
}
