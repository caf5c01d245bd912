//! Why a resource is `suspect` or `unknown`, and the facts to decide by.

use super::Topic;

/// The codes of [`crate::Doubt`].
pub const DOUBTS: Topic = Topic {
    title: "Doubts",
    intro: "These make a resource `suspect`. Unless the entry says otherwise, [decide about \
            it](suspects.md).",
    entries: &[
        (
            "mark-only",
            "Its tags name an owner or a cluster that is not there. First check that the run \
             reads every management cluster that uses the account.",
        ),
        (
            "owner-vanished",
            "The ledger knew its owner, which went while nothing watched. Run the watcher, so \
             that later deletions are seen.",
        ),
        (
            "last-state-lost",
            "Its owner was being deleted, and went unwatched. The API server has forgotten those \
             changes or the CRD is gone, so the owner may have been switched to `Orphan` first. \
             An Event of its controller, or `--retired-cluster`, can still give proof.",
        ),
        (
            "last-state-unread",
            "Its owner is gone, and the replay of its last state failed, or had not reached the \
             deletion after 5 seconds without a change. This is a gap, and the next run asks \
             again. `--expire-suspects` does not let it go.",
        ),
        (
            "owner-dropped",
            "Its owner lost the controller's finalizer before it was deleted, which is a way to \
             keep a resource. `--expire-suspects` does not let it go.",
        ),
        (
            "weak-claim",
            "Its owner is not live, but identifies the resource too loosely to give proof.",
        ),
        (
            "named-only",
            "A deleted owner points to it by external name, but neither that owner's status nor a \
             tag shows that it managed it. So merely creating and deleting an object condemns \
             nothing. `--expire-suspects` does not let it go.",
        ),
        (
            "cluster-unobserved",
            "The ledger has its owner from a management cluster that this run does not read, and \
             where the owner may be alive. Add that `--context`, or `--retired-cluster` if the \
             cluster is gone. `--expire-suspects` does not let it go.",
        ),
        (
            "proof-voided",
            "After its deletion was asked for, it was claimed, kept or restored, or its owner was \
             paused or had a controller at zero replicas. It needs an approval or a new deletion. \
             `--expire-suspects` does not let it go.",
        ),
        (
            "root-live",
            "Its owner was deleted, but a live object still asks for it or for its composite, or \
             its kro instance is live. That looks like an accidental prune, so neither an \
             approval nor age lets it go. Delete the live object if you mean it. A kro instance \
             does not list its objects, so this also holds for one that kro pruned on purpose.",
        ),
        (
            "duplicate",
            "It bears the tags of an owner that names another resource, as after an interrupted \
             create. Approve it by its stack's id.",
        ),
        (
            "stray",
            "Its tags name a cluster, but it lies outside that cluster's VPC or was not made \
             within its life. Where a cluster's age is unknown, so is data that is older than its \
             owners. It is in a stack of its own, `NAME (strays)`.",
        ),
        (
            "no-signature",
            "It has a cluster's tag, but not all the tags that any of the cluster's controllers \
             writes, so a person may have made it. It is in the stack `NAME (strays)`.",
        ),
        (
            "taken-over",
            "Its owner was deleted, but it now bears the mark of another owner or manager, or has \
             lost its owner's, as after an import into Terraform. That voids the proof. \
             `--expire-suspects` does not let it go.",
        ),
        (
            "idle-holder",
            "It is idle and unmarked, such as an unused security group, and holds a leftover. It \
             joins that leftover's stack, unless it is a subnet or the like in a VPC that stays.",
        ),
        (
            "leak",
            "A live cluster's controller made it for an object that the cluster no longer has, \
             and it is older than `--grace`. Where AWS gives no creation time, its age counts \
             from the first run that saw it. Only the id of the stack `NAME (leaks)` approves it. \
             See [leaks in live clusters](sources.md#leaks-in-live-clusters).",
        ),
        (
            "still-runs",
            "It is a running node of a cluster outside EKS, and bears the marks of a vanished \
             owner. Only its stack's id approves it, and no name does.",
        ),
        (
            "maker-lost",
            "It is a record of external-dns that an earlier run saw lead to a leftover balancer, \
             and this run cannot tie to one. The balancer may only be unread, so neither an \
             approval nor age lets it go. If the balancer is gone, remove the record yourself.",
        ),
        (
            "unowned-credential",
            "It is an IAM user with a key, password or other credential that no deleted owner \
             manages, and its own owner has no `forceDestroy`. The controller would refuse this \
             deletion too. `--expire-suspects` does not let it go.",
        ),
        (
            "unowned-target",
            "It is an EventBridge rule with a target that no deleted owner manages, so someone \
             else may rely on it. `--expire-suspects` does not let it go.",
        ),
    ],
};

/// The codes of [`crate::Unread`].
pub const UNREAD: Topic = Topic {
    title: "What was not read",
    intro: "These make a resource `unknown`. Mend the read and run again.",
    entries: &[
        (
            "gap",
            "A read that its verdict depends on failed. The report lists it under \"Failed \
             reads\", and `unmoor doctor` checks the permissions.",
        ),
        (
            "owners-not-read",
            "Nothing looked for its owner. Give a kubeconfig, `--manifests` or `--no-kubernetes`.",
        ),
        (
            "owner-kind-not-read",
            "The kind of its owner could not be listed. Grant `list` and `watch` on it.",
        ),
        (
            "not-in-dump",
            "The ledger last saw its owner live, and the dump lacks it. Add that kind with \
             `--all-namespaces`. A dump without the Namespace `kube-system` may be from any \
             cluster, so it must have the live owners of all.",
        ),
        (
            "newer-than-dump",
            "It was made after the dump's oldest file, and no owner in the dump claims it. Dump \
             the owners again. AWS gives no creation time for some kinds, such as VPCs and \
             subnets, so this cannot protect those.",
        ),
        (
            "region-not-read",
            "It was last used in a region that this run did not read. Add that `--region`.",
        ),
    ],
};

/// The codes of the facts about a suspect stack.
pub const FACTS: Topic = Topic {
    title: "Facts to decide by",
    intro: "`explain` reads these for a suspect stack, and `scan -o html` for its first 15. They \
            change no verdict and are not stored. JSON has them under `facts`.",
    entries: &[
        (
            "made",
            "Who created the cluster, the VPC or the oldest resource. CloudTrail keeps that for \
             90 days.",
        ),
        ("running", "The stack's clusters and running machines."),
        ("serving", "The registered targets of its load balancers."),
        (
            "last-used",
            "The last day of use, in UTC. It comes from IAM for roles, and from 15 months of \
             CloudWatch metrics for balancers, NAT gateways, machines, volumes, database \
             instances, file systems, tables, functions, queues and topics. Running machines keep \
             their own gateways, disks and roles busy, so while there are any, only a balancer's \
             traffic counts. A scanner's requests are traffic too. AWS bills `GetMetricData` by \
             the metric: one or two for each resource that has any.",
        ),
        ("marked-by", "The tags of other clusters and managers."),
        (
            "needed-by",
            "The resources and objects outside the stack that refer to it, and the reads that \
             would block its deletion.",
        ),
        (
            "cost",
            "What it has cost at today's list price, since its last use or since it was first \
             seen without an owner, whichever is earlier.",
        ),
        (
            "unread",
            "One of these reads failed. That does not change the exit status.",
        ),
    ],
};
