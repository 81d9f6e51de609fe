use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use geoferry_testkit::{Fmw, FmwTrial, Trial};

use crate::column;

/// A server on loopback that answers `é` in Latin-1. It gives its URL, and each request that it gets.
fn recorder() -> (String, Receiver<String>) {
    let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (mut reader, mut request) = (BufReader::new(&stream), String::new());
            while reader.read_line(&mut request).unwrap() > 2 {}
            let length = request.lines().find_map(|line| line.strip_prefix("content-length: "));
            reader.take(length.map_or(0, |length| length.parse().unwrap())).read_to_string(&mut request).unwrap();
            sender.send(request).unwrap();
            let head =
                "HTTP/1.1 201 Created\r\nContent-Type: text/plain; charset=ISO-8859-1\r\nConnection: close\r\n\r\n";
            stream.write_all(&[head.as_bytes(), b"\xe9"].concat()).unwrap();
        }
    });
    (url, requests)
}

fn caller(url: &str, method: &str, more: &[(&str, &str)]) -> FmwTrial {
    let url = Fmw::encode(url);
    let usual =
        [("TARGET_URL", &*url), ("HTTP_METHOD", method), ("TARGET_ATTR", "body"), ("STATUS_CODE_ATTR", "status")];
    FmwTrial::of("HTTPCaller", 8, &[&usual[..], more].concat())
}

#[test]
fn a_request_carries_the_values_of_its_feature() {
    let ((url, requests), value) = (recorder(), Fmw::encode("@Value(town)"));
    let parameters = [
        ("ADDITIONAL_URL_PARAMETERS", &*format!("q;{value} f;json")),
        ("CUSTOM_HEADERS", "X-Client;my<space>job"),
        ("HTTP_AUTH_GROUP", "YES"),
        ("AUTH_METHOD", "Basic"),
        ("AUTH_USERNAME", "ann"),
        ("AUTH_PASSWORD", "secret"),
        ("UPLOAD_TYPE", "STRING_UPLOAD"),
        ("UPLOAD_BODY", &value),
        ("UPLOAD_CONTENT_TYPE", "Text (text/plain)"),
    ];
    let trial = caller(&format!("{url}/a b?v=1"), "POST", &parameters).input("", "town\nA&B=ü\n");
    assert_eq!(trial.outputs(["Output"]), ["town,status,body\nA&B=ü,201,é\n"]);
    let request = requests.try_recv().unwrap();
    assert!(request.starts_with("POST /a%20b?v=1&q=A%26B%3D%C3%BC&f=json HTTP/1.1\r\n"), "{request}");
    for part in
        ["x-client: my job\r\n", "authorization: Basic YW5uOnNlY3JldA==", "type: text/plain\r\n", "\r\n\r\nA&B=ü"]
    {
        assert!(request.contains(part), "{request}");
    }
}

#[test]
fn a_form_holds_values_and_files() {
    let (url, requests) = recorder();
    let parts = "f StringUpload SOURCE_EXPRESSION;json;MIME_TYPE;text<solidus>plain \
                 doc FileUpload SOURCE_FILE;doc.txt;MIME_TYPE;";
    let trial = caller(&url, "POST", &[("UPLOAD_TYPE", "MULTIPART_UPLOAD"), ("MULTIPARTS", parts)]).input("", "a\n1\n");
    trial.scratch.write("doc.txt", "words");
    trial.run(&["Output"]).succeeds();
    let request = requests.try_recv().unwrap();
    let boundary = request.split("boundary=").nth(1).and_then(|rest| rest.lines().next()).unwrap();
    let form = "--#\r\nContent-Disposition: form-data; name=\"f\"\r\nContent-Type: text/plain\r\n\r\njson\r\n\
                --#\r\nContent-Disposition: form-data; name=\"doc\"; filename=\"doc.txt\"\r\n\r\nwords\r\n--#--\r\n";
    assert!(request.ends_with(&form.replace('#', boundary)), "{request}");
}

#[test]
fn a_node_without_an_input_calls_once() {
    let (url, requests) = recorder();
    assert_eq!(caller(&url, "GET", &[("INPUT_PORT_CONNECTED", "*")]).outputs(["Output"]), ["status,body\n201,é\n"]);
    assert_eq!(requests.try_iter().count(), 1);
}

#[test]
fn failures_are_rejected_and_no_message_holds_a_secret() {
    let served = geoferry_testkit::Scratch::new();
    served.write("towns.csv", "Bern");
    let settings = format!("url = 'http://{}/@Value(file)?key=hush'\nuser = 'ann'\npassword = 'hush'", served.serve());
    let trial = Trial::of("HTTPCaller", &settings).input("Input", "file\nmoved.csv\nprivate.csv\ncut.csv\n");
    trial.run(&["Output"]).fails().says("403").does_not_say("hush");
    let [output, rejected] = trial.outputs(["Output", "<Rejected>"]);
    assert_eq!(output, "file,_http_status_code,_response_body\nmoved.csv,200,Bern\n");
    assert_eq!([column(&rejected, "file"), column(&rejected, "_http_status_code")], ["private.csv cut.csv", "403 200"]);
    assert!(!rejected.contains("hush"), "{rejected}");
}

#[test]
fn only_a_whole_answer_is_saved() {
    let served = geoferry_testkit::Scratch::new();
    served.write("towns.csv", "Bern");
    let settings = format!("url = 'http://{}/@Value(file)'\noutput_file = 'got/@Value(file)'", served.serve());
    let trial = Trial::of("HTTPCaller", &settings).input("Input", "file\ntowns.csv\ncut.csv\nabsent.csv\n");
    trial.run(&["Output", "<Rejected>"]).succeeds();
    assert_eq!(trial.scratch.read("got/towns.csv"), "Bern");
    assert_eq!(std::fs::read_dir(trial.scratch.path("got")).unwrap().count(), 1);
}

#[test]
fn an_answer_that_stalls_is_given_up() {
    let served = geoferry_testkit::Scratch::new();
    let settings = format!("url = 'http://{}/stalled.csv'\nresponse_timeout = 1", served.serve());
    Trial::of("HTTPCaller", &settings).input("Input", "n\n1\n").run(&["Output"]).fails().says("timeout");
}

#[test]
fn a_named_connection_is_refused() {
    let connection = [("HTTP_AUTH_GROUP", "YES"), ("AUTH_METHOD", "Web Connection"), ("AUTH_NAMED_CONNECTION", "mine")];
    caller(&recorder().0, "GET", &connection).input("", "a\n1\n").check().exits(3).says("named web connection");
}

#[test]
fn the_old_fetcher_has_its_headers_in_lines() {
    let (url, requests) = recorder();
    let parameters = [("TARGET_URL", &*url), ("REQUEST_HEADER", "A:1<lf>B:<space>2"), ("TARGET_ATTR", "body")];
    assert_eq!(FmwTrial::of("HTTPFetcher", 3, &parameters).input("", "n\n1\n").outputs(["OUTPUT"]), ["n,body\n1,é\n"]);
    assert!(requests.try_recv().unwrap().contains("a: 1\r\nb: 2\r\n"));
}
