//! Requests written by hand, so that a test decides when, and how much of, the body is sent.

use std::io::{Read, Write};
use std::net::TcpStream;

use super::{Client, Server};

pub fn begin(server: &Server, client: &Client, route: &str, framing: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    let authorization = client.token.as_deref().unwrap_or_default();
    write!(
        stream,
        "POST {route} HTTP/1.1\r\nHost: test\r\nAuthorization: bearer {authorization}\r\n{framing}\r\n\r\n"
    )
    .unwrap();
    stream
}

pub fn status_of(stream: &mut TcpStream) -> u16 {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        stream.read_exact(&mut byte).unwrap();
        head.extend(byte);
    }
    String::from_utf8(head).unwrap().split(' ').nth(1).unwrap().parse().unwrap()
}
