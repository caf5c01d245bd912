# crossplane/upjet issue 290: the claim `shop-target` and its managed resources are gone, and its
# platform is still there. The live platform `shop` has a name that is a prefix of the dead one's.

locals {
  platforms = {
    dead = { claim = "shop-target", composite = "shop-target-f4gwx" }
    live = { claim = "shop", composite = "shop-x7k2p" }
  }

  # Each managed resource's kind, and the random suffix that follows its composite's name.
  managed = {
    vpc           = { kind = "vpc.ec2", suffix = "bqnvc" }
    subnet-a      = { kind = "subnet.ec2", suffix = "d8wzl" }
    subnet-b      = { kind = "subnet.ec2", suffix = "f5tmj" }
    gateway       = { kind = "internetgateway.ec2", suffix = "g9xsb" }
    routes        = { kind = "routetable.ec2", suffix = "k6bdw" }
    cluster-group = { kind = "securitygroup.ec2", suffix = "m8rfx" }
    node-group    = { kind = "securitygroup.ec2", suffix = "n5jch" }
    cluster-role  = { kind = "role.iam", suffix = "p9slv" }
    node-role     = { kind = "role.iam", suffix = "q4wmk" }
    cluster       = { kind = "cluster.eks", suffix = "r7dnz" }
    nodegroup     = { kind = "nodegroup.eks", suffix = "s6gbp" }
  }

  object_names = {
    for fate, platform in local.platforms :
    fate => { for key, object in local.managed : key => "${platform.composite}-${object.suffix}" }
  }
}

module "platform" {
  source   = "../modules/platform"
  for_each = local.platforms

  names = {
    cluster       = each.value.claim
    nodegroup     = local.object_names[each.key]["nodegroup"]
    cluster_role  = local.object_names[each.key]["cluster-role"]
    node_role     = local.object_names[each.key]["node-role"]
    cluster_group = local.object_names[each.key]["cluster-group"]
    node_group    = local.object_names[each.key]["node-group"]
  }

  tags = {
    for key, object in local.managed : key => {
      crossplane-kind           = "${object.kind}.aws.upbound.io"
      crossplane-name           = local.object_names[each.key][key]
      crossplane-providerconfig = "default"
    }
  }
}

output "selection" {
  description = "The arguments of `unmoor collect` that name the dead stack."
  value       = ["--claim", local.platforms.dead.claim]
}

output "must_go" {
  description = "What the interrupted deletion left."
  value       = module.platform["dead"].ids
}

output "must_stay" {
  description = "The live platform."
  value       = module.platform["live"].ids
}
