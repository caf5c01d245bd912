//! Headless Chromium, driven through the DevTools protocol on a pipe.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::tools;

/// A cold start on a busy machine takes a good part of this.
const PATIENCE: Duration = Duration::from_secs(120);

/// One page in a browser of its own, which is closed on drop.
pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    session: Option<String>,
    /// Every event that the page has sent.
    events: Vec<Value>,
    directory: TempDir,
}

impl Browser {
    /// Opens this document from a file, and waits until it has loaded.
    pub fn open(html: &str) -> Self {
        let mut browser = Self::start();
        let file = browser.directory.path().join("report.html");
        fs::write(&file, html).unwrap();
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        let session = browser.call("Target.attachToTarget", attach);
        browser.session = session["sessionId"].as_str().map(Into::into);
        for domain in ["Page", "Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call(
            "Page.navigate",
            json!({ "url": format!("file://{}", file.display()) }),
        );
        browser.run("new Promise(done => document.readyState == 'complete' ? done() : onload = () => done())");
        browser
    }

    fn start() -> Self {
        let directory = TempDir::new().unwrap();
        let is_root = directory.path().metadata().unwrap().uid() == 0;
        // Chromium reads the protocol from descriptor 3 and writes it to 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#])
            .arg(tools::chromium())
            .args([
                "--headless",
                "--disable-gpu",
                "--remote-debugging-pipe",
                "--no-first-run",
            ])
            .args([
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
            ])
            .args([
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--window-size=1280,1000",
            ])
            .args(is_root.then_some("--no-sandbox"))
            .arg(format!(
                "--user-data-dir={}",
                directory.path().join("profile").display()
            ))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .expect("Chromium starts");
        let (sender, messages) = mpsc::channel();
        let mut stream = BufReader::new(process.stdout.take().unwrap())
            .split(0)
            .map_while(Result::ok);
        std::thread::spawn(move || {
            stream.try_for_each(|bytes| sender.send(serde_json::from_slice(&bytes).unwrap()))
        });
        Self {
            process,
            messages,
            session: None,
            events: Vec::new(),
            directory,
        }
    }

    /// Sends one command and returns its result.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        let mut request = json!({ "id": 1, "method": method, "params": params });
        if let Some(session) = &self.session {
            request["sessionId"] = session.as_str().into();
        }
        write!(self.process.stdin.as_ref().unwrap(), "{request}\0").unwrap();
        loop {
            let mut message = self
                .messages
                .recv_timeout(PATIENCE)
                .expect("Chromium answers");
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{request}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// The value of an expression, once the page has drawn what it had pending.
    pub fn run(&mut self, expression: &str) -> Value {
        let settled = format!(
            "new Promise(done => requestAnimationFrame(() => setTimeout(done))).then(() => {expression})"
        );
        let params = json!({ "expression": settled, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", params);
        assert!(reply["exceptionDetails"].is_null(), "{expression}: {reply}");
        reply["result"]["value"].take()
    }

    /// The text of each element that matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = self.run(&format!(
            "[...document.querySelectorAll({selector:?})].map(e => e.textContent)"
        ));
        serde_json::from_value(texts).unwrap()
    }

    /// Clicks with the mouse in the middle of the first element that matches.
    pub fn click(&mut self, selector: &str) {
        let element = format!("document.querySelector({selector:?})");
        self.run(&format!("{element}.scrollIntoView({{block: 'center'}})"));
        let at = self.run(&format!(
            "(r => [r.x + r.width / 2, r.y + r.height / 2])({element}.getBoundingClientRect())"
        ));
        for event in ["mousePressed", "mouseReleased"] {
            let params =
                json!({ "type": event, "x": at[0], "y": at[1], "button": "left", "clickCount": 1 });
            self.call("Input.dispatchMouseEvent", params);
        }
    }

    /// Types into a field.
    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.click(selector);
        self.call("Input.insertText", json!({ "text": text }));
    }

    /// Every script error, policy violation and request for anything but the page itself.
    pub fn trouble(&self) -> Vec<&Value> {
        let is_trouble = |event: &&Value| match event["method"].as_str() {
            Some("Runtime.exceptionThrown" | "Log.entryAdded" | "Page.javascriptDialogOpening") => {
                true
            }
            Some("Network.requestWillBeSent") => event["params"]["type"] != "Document",
            _ => false,
        };
        self.events.iter().filter(is_trouble).collect()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Waiting closes the pipe, at which Chromium quits with all its processes.
        let _ = self.process.wait();
    }
}
