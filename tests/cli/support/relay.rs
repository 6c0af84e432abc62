//! Stands between a client and a server on loopback, and does to each request what a test says.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub enum Treatment {
    Pass,
    /// The server gets the request, and the client never hears back.
    DropReply,
    /// Accept the connection and say nothing.
    Hang,
    Answer(u16, String),
}

type Rule = Box<dyn FnMut(&str) -> Treatment + Send>;

pub struct Relay {
    pub url: String,
    rule: Arc<Mutex<Rule>>,
}

impl Relay {
    pub fn to(address: &str) -> Relay {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let rule: Arc<Mutex<Rule>> = Arc::new(Mutex::new(Box::new(|_| Treatment::Pass)));
        let relay = Relay { url: format!("http://{}", listener.local_addr().unwrap()), rule: rule.clone() };
        let address = address.to_owned();
        std::thread::spawn(move || {
            let mut hanging = Vec::new();
            for mut client in listener.incoming().flatten() {
                let request = read_request(&client);
                let treatment = (rule.lock().unwrap())(&request);
                let reply = match treatment {
                    Treatment::Pass => forward(&address, &request),
                    Treatment::DropReply => forward(&address, &request)[..0].to_vec(),
                    Treatment::Hang => Vec::new(),
                    Treatment::Answer(status, ref body) => format!(
                        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                        body.len()
                    )
                    .into_bytes(),
                };
                // A client that has given up is no fault of the relay's.
                let _ = client.write_all(&reply);
                hanging.extend(matches!(treatment, Treatment::Hang).then_some(client));
            }
        });
        relay
    }

    /// `rule` gets each whole request as text.
    pub fn set(&self, rule: impl FnMut(&str) -> Treatment + Send + 'static) {
        *self.rule.lock().unwrap() = Box::new(rule);
    }
}

fn read_request(client: &TcpStream) -> String {
    let (mut reader, mut head) = (BufReader::new(client), String::new());
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head).unwrap_or(0) > 0 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut request = head.replacen("\r\n", "\r\nconnection: close\r\n", 1);
    let _ = reader.take(length.unwrap_or(0)).read_to_string(&mut request);
    request
}

fn forward(address: &str, request: &str) -> Vec<u8> {
    let (mut server, mut reply) = (TcpStream::connect(address).unwrap(), Vec::new());
    server.write_all(request.as_bytes()).unwrap();
    server.read_to_end(&mut reply).unwrap();
    reply
}
