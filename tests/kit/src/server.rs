//! A web server for sources at URLs.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use crate::Scratch;

impl Scratch {
    /// Serves the folder on loopback until the tests end, and gives its address. `/cut.csv` breaks off,
    /// `/stalled.csv` never ends, and `/moved.csv` redirects.
    pub fn serve(&self) -> String {
        let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), self.path(""));
        let address = listener.local_addr().unwrap().to_string();
        thread::spawn(move || {
            let mut stalled = Vec::new();
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let request = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                let name = request[0].split([' ', '?']).nth(1).unwrap()[1..].replace("%20", " ");
                let (status, body) = match (name.as_str(), fs::read(folder.join(&name))) {
                    ("moved.csv", _) => ("302 Found\r\nLocation: /towns.csv", Vec::new()),
                    ("private.csv", _) => ("403 Forbidden", Vec::new()),
                    ("cut.csv" | "stalled.csv", _) => ("200 OK", b"n\n1\n".to_vec()),
                    (_, Ok(body)) => ("200 OK", body),
                    (_, Err(_)) => ("404 Not Found", Vec::new()),
                };
                let length = body.len() + usize::from(name == "cut.csv" || name == "stalled.csv");
                let head = format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
                stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
                stalled.extend((name == "stalled.csv").then_some(stream));
            }
        });
        address
    }
}
