use std::time::Duration;

use serde_json::{Value, json};

use super::iam;
use crate::Builder;
use crate::store::{Kind, Resource, World};
use crate::wire::{Action, Failure, Outcome, Paging, Request, Service, done, epoch_seconds, reply};

const PAGING: Paging = Paging {
    size: "MaxItems",
    token: "NextToken",
    sizes: 1..=1000,
    default: Some(1000),
};
const KEY: &str = "CertificateArn";
const ALGORITHM: &str = "EC_prime256v1";
/// For how long a deleted user still counts.
const LAG: Duration = Duration::from_secs(120);

pub(crate) static KIND: Kind = Kind {
    name: "certificate",
    service: Service::Acm,
    missing: "ResourceNotFoundException",
    actions: &[
        Action::new("ListCertificates", "", list),
        Action::new("DescribeCertificate", KEY, describe),
        Action::new("ListTagsForCertificate", KEY, |world, request| {
            reply(json!({"Tags": world.target(request, &KIND)?.tag_list()}))
        }),
        Action::new("DeleteCertificate", KEY, delete),
    ],
    ..Kind::PLAIN
};

/// Every certificate here has a type of key that is listed only when it is asked for.
fn list(world: &mut World, request: &Request) -> Outcome {
    let is_asked = request
        .params
        .list("Includes.keyTypes")
        .contains(&ALGORITHM);
    let all = world.list(&request.scope, &KIND, PAGING.after(request)?);
    let shown = all.filter(|it| is_asked && !it.flag("omitted"));
    let (page, token) = PAGING.resources(request, shown)?;
    let summaries: Value = page.into_iter().map(|it| json!({KEY: it.id})).collect();
    reply(json!({"CertificateSummaryList": summaries, "NextToken": token}))
}

fn users<'a>(world: &World, certificate: &'a Resource) -> Vec<&'a str> {
    let mut users = certificate.texts("users");
    users.retain(|id| {
        let ended = world.deletions.get(*id).and_then(|it| it.ended);
        ended.is_none_or(|at| world.timeline.now() < at + LAG.mul_f64(world.timeline.scale))
    });
    users
}

fn describe(world: &mut World, request: &Request) -> Outcome {
    let certificate = world.target(request, &KIND)?;
    let time = if certificate["type"] == "IMPORTED" {
        "ImportedAt"
    } else {
        "CreatedAt"
    };
    let mut validations = Vec::new();
    for name in certificate.texts("validated_by") {
        let record = json!({"Name": name, "Type": "CNAME", "Value": "_0.acm-validations.aws."});
        validations.push(json!({"DomainName": certificate["domain"], "ResourceRecord": record}));
    }
    reply(json!({"Certificate": {
        "DomainValidationOptions": validations,
        KEY: certificate.id,
        "DomainName": certificate["domain"],
        "Type": certificate["type"],
        "KeyAlgorithm": ALGORITHM,
        time: epoch_seconds(certificate.created),
        "CertificateKeyPairOrigin": certificate["origin"],
        "InUseBy": users(world, &certificate),
    }}))
}

fn delete(world: &mut World, request: &Request) -> Outcome {
    let certificate = world.target(request, &KIND)?;
    if !users(world, &certificate).is_empty() {
        let message = format!("Certificate {} is in use.", certificate.id);
        return Err(Failure::refusal("ResourceInUseException", message));
    }
    if certificate["origin"] == "ACME" {
        let message = "A certificate that was issued through ACME cannot be deleted.";
        return Err(Failure::refusal("ValidationException", message));
    }
    world.end(&certificate.id);
    done()
}

impl Builder {
    /// Makes a certificate one that an ACME client asked for.
    pub fn issue_through_acme(&self, certificate: &str) {
        self.change(|world| world.set(certificate, "origin", "ACME"));
    }

    /// Moves a certificate to a root hierarchy that listings leave out.
    pub fn omit_certificate(&self, certificate: &str) {
        self.change(|world| world.set(certificate, "omitted", true));
    }

    /// A certificate of a type such as `AMAZON_ISSUED` or `IMPORTED`.
    pub fn certificate(&self, domain: &str, class: &str) -> String {
        self.create(&KIND, |world, draft| {
            let draft = draft.at(&format!("certificate/{}", world.uuid()));
            world.insert(draft.with("domain", domain).with("type", class))
        })
    }

    /// Has AWS renew a certificate through the CNAME record with this name.
    pub fn validate_certificate(&self, certificate: &str, record: &str) {
        self.change(|world| iam::add_text(world, certificate, "validated_by", record));
    }

    /// Has a load balancer, or anything else with an ARN, serve a certificate.
    pub fn serve_certificate(&self, user: &str, certificate: &str) {
        self.change(|world| iam::add_text(world, certificate, "users", user));
    }
}
