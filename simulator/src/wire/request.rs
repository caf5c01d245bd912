use bytes::Bytes;
use percent_encoding::percent_decode_str;

use super::{Action, Failure, Params, Protocol, Service, cbor};
use crate::store::{Kind, Scope};

const CLASSIC_BALANCER_VERSION: &str = "2012-06-01";

/// What a SigV4 signature says about its request. The signature itself is not checked.
pub(crate) struct Credential<'a> {
    pub access_key: &'a str,
    pub region: &'a str,
    pub service: Service,
}

impl<'a> Credential<'a> {
    pub fn read(http: &'a http::Request<Bytes>) -> Result<Self, Failure> {
        let unsigned =
            || Failure::new("MissingAuthenticationToken", "The request is not signed").status(403);
        let (_, rest) = header(http, "authorization")
            .split_once("Credential=")
            .ok_or_else(unsigned)?;
        let [access_key, _date, region, service, _] = rest.splitn(5, '/').collect::<Vec<_>>()[..]
        else {
            return Err(unsigned());
        };
        let unknown = || {
            Failure::new(
                "UnknownService",
                format!("The simulator has no service '{service}'"),
            )
        };
        Ok(Self {
            access_key,
            region,
            service: Service::signed_as(service).ok_or_else(unknown)?,
        })
    }
}

/// A call that has been understood.
pub(crate) struct Request {
    pub service: Service,
    pub action: &'static Action,
    pub kind: Option<&'static Kind>,
    pub scope: Scope,
    pub access_key: String,
    pub user_agent: String,
    pub params: Params,
    /// The values of the action's key: the ids or names that the call is about.
    pub keys: Vec<String>,
    pub body: Bytes,
    /// The most that a page holds, whatever the caller asked for.
    pub page_cap: usize,
}

impl Request {
    pub fn new(
        service: Service,
        (action, kind): (&'static Action, Option<&'static Kind>),
        scope: &Scope,
        params: Params,
    ) -> Self {
        let joined: Option<Vec<&str>> =
            action.key.split('/').map(|name| params.get(name)).collect();
        let keys = match joined {
            Some(parts) => vec![parts.join("/")],
            None => params
                .list(action.key)
                .into_iter()
                .map(str::to_owned)
                .collect(),
        };
        Self {
            service,
            action,
            kind,
            scope: service.home(scope),
            access_key: String::new(),
            user_agent: String::new(),
            params,
            keys,
            body: Bytes::new(),
            page_cap: usize::MAX,
        }
    }

    pub fn read(
        http: &http::Request<Bytes>,
        credential: &Credential,
        account: &str,
    ) -> Result<Self, Failure> {
        let mut params = read_params(http, credential.service)?;
        let classic = credential.service == Service::ElbV2
            && params.get("Version") == Some(CLASSIC_BALANCER_VERSION);
        let service = if classic {
            Service::Elb
        } else {
            credential.service
        };
        let line = || format!("{} {}", http.method(), http.uri().path());
        let name = match service.protocol() {
            _ if service == Service::Route53 => line(),
            Protocol::Ec2 | Protocol::Query => params.get("Action").unwrap_or_default().to_owned(),
            Protocol::Json => header(http, "x-amz-target")
                .rsplit('.')
                .next()
                .unwrap_or_default()
                .to_owned(),
            Protocol::Cbor => line().rsplit('/').next().unwrap_or_default().to_owned(),
            Protocol::RestJson | Protocol::RestXml => line(),
        };
        let found = Action::all(service)
            .find(|(action, _)| {
                action.name == name || follows_route(action.route, &name, &mut params)
            })
            .ok_or_else(|| {
                Failure::new(
                    "InvalidAction",
                    format!("The simulator's {} has no action '{name}'", service.name()),
                )
            })?;
        Ok(Self {
            access_key: credential.access_key.to_owned(),
            user_agent: header(http, "user-agent").to_owned(),
            body: http.body().clone(),
            ..Self::new(
                service,
                found,
                &Scope::new(account, credential.region),
                params,
            )
        })
    }

    /// The one id or name that the call is about.
    pub fn key(&self) -> Result<&str, Failure> {
        self.keys
            .first()
            .map(String::as_str)
            .ok_or_else(|| self.lacks(self.action.key))
    }

    pub fn required(&self, name: &str) -> Result<&str, Failure> {
        self.params.get(name).ok_or_else(|| self.lacks(name))
    }

    /// Refuses parameters that the simulator would otherwise ignore in silence.
    pub fn accept_only(&self, names: &[&str]) -> Result<(), Failure> {
        let root = |name: &'_ str| name.split('.').next().unwrap_or_default().to_owned();
        let known = |name: &String| {
            ["Action", "Version", "DryRun"]
                .iter()
                .chain(names)
                .any(|each| each == name)
                || *name == root(self.action.key)
        };
        match self
            .params
            .iter()
            .map(|(name, _)| root(name))
            .find(|name| !known(name))
        {
            Some(name) => Err(Failure::new(
                "UnknownParameter",
                format!("The parameter {name} is not recognized"),
            )),
            None => Ok(()),
        }
    }

    /// The action as a policy names it.
    pub fn permission(&self) -> String {
        format!("{}:{}", self.service.prefix(), self.action.permission)
    }

    pub fn lacks(&self, name: &str) -> Failure {
        let message = format!("The request must contain the parameter {name}");
        match self.service {
            Service::Ec2 => Failure::new("MissingParameter", message),
            service => service.invalid(message),
        }
    }
}

fn header<'a>(http: &'a http::Request<Bytes>, name: &str) -> &'a str {
    http.headers()
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

fn read_params(http: &http::Request<Bytes>, service: Service) -> Result<Params, Failure> {
    let mut params = Params::default();
    params.add_form(http.uri().query().unwrap_or_default().as_bytes());
    match service.protocol() {
        Protocol::Ec2 | Protocol::Query => params.add_form(http.body()),
        Protocol::Json | Protocol::RestJson if http.body().is_empty() => {}
        Protocol::Json | Protocol::RestJson => {
            let document = serde_json::from_slice(http.body())
                .map_err(|error| Failure::new("SerializationException", error.to_string()))?;
            params.add_json("", &document);
        }
        Protocol::Cbor => {
            let document = cbor::read(http.body())
                .map_err(|error| Failure::new("SerializationException", error.to_string()))?;
            params.add_json("", &document);
        }
        Protocol::RestXml => {
            for name in ["if-match", "if-none-match"]
                .into_iter()
                .filter(|name| http.headers().contains_key(*name))
            {
                params.insert(name, header(http, name));
            }
        }
    }
    Ok(params)
}

/// Matches `GET /clusters/c1` to `GET /clusters/{name}`, and on success adds the labels to
/// `params`. A last label that ends in `+` takes the rest of the path.
fn follows_route(route: &str, line: &str, params: &mut Params) -> bool {
    let (route, selector) = route.split_once('?').unwrap_or((route, ""));
    if !selector.is_empty() && params.get(selector).is_none() {
        return false;
    }
    let line = match route.strip_suffix('/') {
        Some(_) => line.trim_end_matches('/'),
        None => line,
    };
    let pattern: Vec<&str> = route.trim_end_matches('/').split('/').collect();
    let limit = if route.ends_with("+}") {
        pattern.len()
    } else {
        usize::MAX
    };
    let segments: Vec<&str> = line.splitn(limit, '/').collect();
    let pairs = || pattern.iter().zip(&segments);
    let fits = |(expected, found): (&&str, &&str)| {
        !found.is_empty() && (expected.starts_with('{') || expected == found)
    };
    if pattern.len() != segments.len() || !pairs().all(fits) {
        return false;
    }
    for (label, value) in pairs().filter(|(label, _)| label.starts_with('{')) {
        params.insert(
            label.trim_matches(['{', '+', '}']),
            &percent_decode_str(value).decode_utf8_lossy(),
        );
    }
    true
}
