//! The AWS Controllers for Kubernetes.

use serde_json::Value;
use unmoor_core::{AccountId, Basis, Mark, Owner, OwnerBrake, Target};

use super::aws::Family::Ack;
use super::aws::{self, AwsKind};
use super::built_in::Controller;
use super::claims::{UnknownClaim, claim, refer};
use super::crossplane::{follow_parent_scope, stack_by_labels};
use super::flags::is_true;
use super::mapping::{self, Mapping};
use super::object_claims::ResourceName;
use super::owner_draft::qualified;
use super::{ApiKind, Context, Fact, KindReader, OwnerDraft, ParsedObject, System, kro};
use crate::object::Object;
use crate::section::{Malformed, Section};

pub(super) const DOMAIN: &str = Ack.domains()[0];
const ADOPTION_FIELDS: &str = "services.k8s.aws/adoption-fields";
const DELETION_POLICY: &str = "services.k8s.aws/deletion-policy";
const FORCE_DELETE: &str = "ecr.services.k8s.aws/force-delete";

pub(super) const SYSTEM: System = System {
    name: "AWS Controllers for Kubernetes",
    recognise,
    kinds: || mapping::describe(Ack, DOMAIN),
};

pub(super) fn service(group: &str) -> Option<&str> {
    Ack.service(group)
}

fn controller(service: &str) -> String {
    format!("ack-{service}-controller")
}

/// The controller that a Deployment or chart of this name would be.
pub(super) fn controller_named(name: &str) -> Option<String> {
    let by_name = || name.strip_prefix("ack-")?.strip_suffix("-controller");
    name.strip_suffix("-chart").or_else(by_name).map(controller)
}

fn recognise(api: &ApiKind) -> Option<KindReader> {
    let service = service(&api.group)?;
    let purpose = mapping::purpose(mapping::find(Ack, &api.group, &api.kind));
    Some(KindReader::new(api, purpose, read).run_by(controller(service)))
}

fn read(object: &Object) -> Result<ParsedObject, Malformed> {
    let service = service(object.group()).unwrap_or_default();
    let mapping = mapping::find(Ack, object.group(), &object.kind);
    let finalizer = format!("finalizers.{}/{}", object.group(), object.kind);
    let namespace = object.namespace().unwrap_or("default");
    let (spec, status) = (object.spec(), object.status());
    let mut draft = OwnerDraft::new(object, mapping::role(mapping), &finalizer);
    let owner = &mut draft.owner;
    owner.has_adopted |= object.annotation("services.k8s.aws/adopted") == Some("true");
    if let Some(stack) = stack_by_labels(object) {
        owner.stack = stack;
    } else if let Some((instance, stack)) = kro::maker(object) {
        (owner.parent, owner.stack) = (Some(instance), stack);
    }
    owner.marks = vec![
        Mark::Ack(namespace.to_owned()),
        Mark::AckCapability(qualified(Some(namespace), &object.metadata.name)),
    ];
    owner.account = status
        .text("ackResourceMetadata.ownerAccountID")?
        .and_then(AccountId::parse);
    let region = status.text("ackResourceMetadata.region")?;
    let region = region.or(object.annotation("services.k8s.aws/region"));
    owner.region = region
        .filter(|it| !aws::is_global(Ack, service) && !it.is_empty())
        .map(Into::into);
    owner.brakes.extend(own_brakes(object));
    let Some(mapping) = mapping else {
        return Ok(ParsedObject::new(Some(draft), None));
    };
    let name = spec.text("name")?;
    mapping.add_claims(owner, ResourceName::InSpec(name), &spec, &status)?;
    claim_adopted(owner, mapping, object)?;
    // ACK has no such word for a bucket.
    owner.allows_emptying = mapping.resource() == Some(aws::REPOSITORY)
        && object.annotation(FORCE_DELETE).is_some_and(is_true);

    // ACK does not store what it resolves. A part's ARN names its whole, and otherwise the name of
    // a referred cluster is in that object.
    if let (Mapping::Part(parents), Some(arn)) = (mapping, status.text("ackResourceMetadata.arn")?)
    {
        let wholes = parents.iter().filter_map(|(_, it)| (it.by_other_form)(arn));
        claim(owner, Basis::Part, wholes);
    }
    let unplaced = mapping
        .resource()
        .filter(|it| it.is_in_cluster())
        .zip(name.map(str::to_owned));
    let unplaced = unplaced.filter(|_| owner.claims.iter().all(|it| it.basis == Basis::Reference));
    let cluster = spec.references("clusterRef.from")?.pop();
    let cluster = cluster.map(|it| (it.namespace.unwrap_or(namespace.to_owned()), it.name));
    let has_policy = object.annotation(DELETION_POLICY).is_some();
    draft.complete_with(move |owner, context| {
        inherit(owner, has_policy, context);
        let (resource, name) = unplaced.as_ref()?;
        let Some(cluster) = cluster.as_ref().and_then(|it| context.ack_clusters.get(it)) else {
            let (kind, cause) = (resource.kind(), "the Cluster that it refers to is missing");
            return Some(UnknownClaim { kind, cause });
        };
        claim(owner, Basis::Spec, resource.named(name, Some(cluster)));
        None
    });
    let key = (namespace.to_owned(), object.metadata.name.clone());
    let fact = name.filter(|_| object.kind == "Cluster");
    let fact = fact.map(|name| Fact::AckCluster(key, name.to_owned()));
    Ok(ParsedObject::new(Some(draft), fact))
}

fn own_brakes(object: &Object) -> impl Iterator<Item = OwnerBrake> {
    const READ_ONLY: &str = "services.k8s.aws/read-only";
    let keeps = object
        .annotation(DELETION_POLICY)
        .filter(|it| *it != "delete");
    let reads = object
        .annotation(READ_ONLY)
        .filter(|it| it.eq_ignore_ascii_case("true"));
    let settings = [(DELETION_POLICY, keeps), (READ_ONLY, reads)].into_iter();
    settings.filter_map(|(key, value)| Some(OwnerBrake::Policy(format!("{key}: {}", value?))))
}

fn claim_adopted(owner: &mut Owner, mapping: &Mapping, object: &Object) -> Result<(), Malformed> {
    let text = object
        .annotation(ADOPTION_FIELDS)
        .filter(|it| !it.is_empty());
    let (Some(resource), Some(text)) = (mapping.resource(), text) else {
        return Ok(());
    };
    let is_settled = owner.claims.iter().any(|it| it.basis == Basis::Status);
    let must_adopt = object.annotation("services.k8s.aws/adoption-policy") == Some("adopt");
    match adoption_targets(resource, text) {
        // The controller goes by its status from then on, whatever the annotation says.
        Ok(targets) if is_settled => refer(owner, targets),
        Ok(targets) => claim(owner, Basis::Spec, targets),
        Err(cause) if must_adopt && !is_settled => return Err(cause),
        // The controller then goes by the spec.
        Err(_) => {}
    }
    Ok(())
}

fn adoption_targets(resource: &AwsKind, text: &str) -> Result<Vec<Target>, Malformed> {
    let fields: Value = serde_json::from_str(text).map_err(|cause| {
        Malformed(format!(
            "the annotation {ADOPTION_FIELDS} is not JSON: {cause}"
        ))
    })?;
    let fields = Section::new(ADOPTION_FIELDS, &fields);
    let cluster = fields.text("clusterName")?;
    // Each controller has its own key for the name, such as `tableName` or `queueURL`.
    let name = fields.text("name")?;
    let values = fields.texts("*")?.into_iter();
    let own = values.filter(|it| name.is_none_or(|name| name == *it) || resource.is_id(it));
    Ok(own.filter_map(|it| resource.named(it, cluster)).collect())
}

/// Adds what an object leaves to its namespace, and that to the controller.
fn inherit(owner: &mut Owner, has_policy: bool, context: &Context) {
    follow_parent_scope(owner);
    let service = service(&owner.object.group).unwrap_or_default();
    let namespace = owner.object.namespace.as_deref().unwrap_or("default");
    let annotation = |key: &str| context.namespaces.get(namespace)?.get(key);
    if owner.account.is_none() {
        let account = annotation("services.k8s.aws/owner-account-id");
        owner.account = account.and_then(|it| AccountId::parse(it));
    }
    if owner.region.is_none() && !aws::is_global(Ack, service) {
        let by_flag = match controllers_for(service, namespace, context)[..] {
            [only] => only.flags.value("--aws-region", ""),
            _ => None,
        };
        let region = annotation("services.k8s.aws/default-region").map(String::as_str);
        owner.region = region
            .or(by_flag)
            .filter(|it| !it.is_empty())
            .map(Into::into);
    }
    if !has_policy {
        let brake = inherited_policy(service, namespace, context);
        owner.brakes.extend(brake);
    }
}

/// The brake that keeps the resource, unless the policy is known to delete it.
fn inherited_policy(service: &str, namespace: &str, context: &Context) -> Option<OwnerBrake> {
    let keeps = |setting: String| Some(OwnerBrake::Policy(setting));
    let untold = |what: String| {
        keeps(format!(
            "a deletion policy that cannot be told without {what}"
        ))
    };
    let Some(annotations) = context.namespaces.get(namespace) else {
        return untold(format!("the Namespace {namespace}"));
    };
    let key = format!("{service}.{DELETION_POLICY}");
    let of_namespace = annotations.get(&key).filter(|it| !it.is_empty());
    // Someone wants these kept, even if the controller would not hear of it.
    if let Some(policy) = of_namespace.filter(|it| *it != "delete") {
        return keeps(format!("{key}: {policy} on its Namespace"));
    }
    let controllers = controllers_for(service, namespace, context);
    if controllers.is_empty() && of_namespace.is_none() {
        return Some(OwnerBrake::ControllerUnseen(controller(service)));
    }
    let goes_by_flag = |it: &&Controller| of_namespace.is_none() || !reads_namespace(it, namespace);
    let mut deciding = controllers.into_iter().filter(goes_by_flag);
    deciding.find_map(|it| match it.flags.value("--deletion-policy", "delete") {
        Some("delete") => None,
        Some(policy) => keeps(format!("--deletion-policy {policy} of {}", it.name)),
        None => untold(format!("the value of --deletion-policy in {}", it.name)),
    })
}

/// The controllers of a service that may be watching a namespace.
fn controllers_for<'a>(
    service: &str,
    namespace: &str,
    context: &'a Context,
) -> Vec<&'a Controller> {
    let name = controller(service);
    let may_watch = |it: &&Controller| match it.flags.value("--watch-namespace", "") {
        None | Some("") => true,
        Some(list) => list.split(',').any(|it| it.trim() == namespace),
    };
    let all = context.controllers.iter().filter(|it| it.is(&name));
    all.filter(may_watch).collect()
}

/// Whether a controller is known to read a Namespace's annotations. It has them only from the
/// caches for work across accounts, which it does not always start.
fn reads_namespace(controller: &Controller, namespace: &str) -> bool {
    const IGNORED: [&str; 3] = ["kube-node-lease", "kube-public", "kube-system"];
    let flags = &controller.flags;
    let watched = flags.value("--watch-namespace", "");
    let maps_accounts = flags.value("--enable-carm", "true").is_some_and(is_true)
        && watched.is_some_and(|list| list.is_empty() || list.contains(','))
        && !IGNORED.contains(&namespace);
    maps_accounts || flags.has_gate("IAMRoleSelector")
}
