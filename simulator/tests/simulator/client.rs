//! Just enough of each protocol to make calls.

use std::time::Duration;

use bytes::Bytes;
use serde_json::Value;
use unmoor_simulator::blueprints::{Platform, untagged};
use unmoor_simulator::{Builder, DEFAULT_REGION, Simulator};

pub type Pairs<'a> = &'a [(&'a str, &'a str)];

#[derive(Clone)]
pub struct Client {
    pub aws: Simulator,
    pub key: String,
    pub region: &'static str,
}

#[derive(Debug)]
pub struct Answer(pub http::Response<Bytes>);

pub fn empty() -> (Client, Builder) {
    let aws = Simulator::new(1);
    let make = aws.builder();
    (
        Client {
            aws,
            key: "AKIATEST".to_owned(),
            region: DEFAULT_REGION,
        },
        make,
    )
}

/// A cloud with a running platform whose cluster is called `shop`.
pub fn shop() -> (Client, Builder, Platform) {
    let (client, make) = empty();
    let shop = make.platform("shop", &untagged);
    (client, make, shop)
}

pub const NODEGROUP: &str = "/clusters/shop/node-groups/shop-workers";

pub async fn wait(seconds: u64) {
    tokio::time::advance(Duration::from_secs(seconds)).await;
}

impl Client {
    pub async fn send(
        &self,
        service: &str,
        method: &str,
        path: &str,
        headers: Pairs<'_>,
        body: String,
    ) -> Answer {
        let scope = format!(
            "{}/20260101/{}/{service}/aws4_request",
            self.key, self.region
        );
        let mut request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("user-agent", "test/1")
            .header(
                "authorization",
                format!("AWS4-HMAC-SHA256 Credential={scope}, Signature=0"),
            );
        for (name, value) in headers {
            request = request.header(*name, *value);
        }
        Answer(
            self.aws
                .handle(request.body(body.into()).expect("a valid request"))
                .await,
        )
    }

    pub async fn query(&self, service: &str, action: &str, params: Pairs<'_>) -> Answer {
        let (service, version) = match service {
            "elb" => ("elasticloadbalancing", "2012-06-01"),
            "elbv2" => ("elasticloadbalancing", "2015-12-01"),
            other => (other, "any"),
        };
        let form = form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("Action", action), ("Version", version)])
            .extend_pairs(params)
            .finish();
        self.send(service, "POST", "/", &[], form).await
    }

    pub async fn ec2(&self, action: &str, params: Pairs<'_>) -> Answer {
        self.query("ec2", action, params).await
    }

    pub async fn iam(&self, action: &str, params: Pairs<'_>) -> Answer {
        self.query("iam", action, params).await
    }

    pub async fn eks(&self, method: &str, path: &str) -> Answer {
        self.send("eks", method, path, &[], String::new()).await
    }

    pub async fn json(&self, service: &str, action: &str, body: Value) -> Answer {
        let target = format!("Service.{action}");
        self.send(
            service,
            "POST",
            "/",
            &[("x-amz-target", &target)],
            body.to_string(),
        )
        .await
    }

    /// The text of each `element` in what an EC2 Describe call says about one resource.
    pub async fn read(&self, action: &str, key: &str, id: &str, element: &str) -> Vec<String> {
        self.ec2(action, &[(&format!("{key}.1"), id)])
            .await
            .ok()
            .all(element)
    }

    /// Asks to detach an interface, which EC2 takes by the id of its attachment.
    pub async fn detach(&self, interface: &str) -> Answer {
        let attachment = self
            .read(
                "DescribeNetworkInterfaces",
                "NetworkInterfaceId",
                interface,
                "attachmentId",
            )
            .await;
        self.ec2(
            "DetachNetworkInterface",
            &[("AttachmentId", &attachment[0])],
        )
        .await
    }
}

impl Answer {
    pub fn text(&self) -> &str {
        std::str::from_utf8(self.0.body()).expect("a reply in UTF-8")
    }

    pub fn header(&self, name: &str) -> &str {
        self.0
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    }

    /// The error code, or nothing for a success.
    pub fn code(&self) -> &str {
        self.header("x-amzn-errortype")
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.0.status(), 200, "{}", self.text());
        self
    }

    #[track_caller]
    pub fn fails(self, code: &str) -> Self {
        assert_eq!(self.code(), code, "{}", self.text());
        assert!(self.text().contains(code) && !self.0.status().is_success());
        self
    }

    /// The text of every XML element of this name.
    pub fn all(&self, element: &str) -> Vec<String> {
        let (open, close) = (format!("<{element}>"), format!("</{element}>"));
        let inside = self
            .text()
            .split(&open)
            .skip(1)
            .filter_map(|rest| rest.split_once(&close));
        inside.map(|(text, _)| text.to_owned()).collect()
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(self.text()).expect("a reply in JSON")
    }
}
