//! Services that the simulator shows only by their interfaces.

use super::network_interface;
use crate::Builder;
use crate::store::Link;

/// Something that works in a subnet and is no machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupant {
    /// An RDS database.
    Database,
    /// An EFS mount target.
    FileSystem,
    /// A Lambda function.
    Function,
    /// An ECS task.
    Task,
}

impl Builder {
    /// The interface of an occupant. It goes only by [`crate::Simulator::vanish`].
    pub fn occupant(&self, occupant: Occupant, subnet: &str, groups: &[&str]) -> String {
        self.change(|world| {
            let unique = world.hex(17);
            let (interface_type, holder, description) = match occupant {
                Occupant::Database => ("interface", "amazon-rds", "RDSNetworkInterface".to_owned()),
                Occupant::FileSystem => (
                    "efs",
                    "amazon-aws",
                    format!("EFS mount target for fs-{unique} (fsmt-{unique})"),
                ),
                Occupant::Function => (
                    "lambda",
                    "amazon-aws",
                    format!("AWS Lambda VPC ENI-worker-{unique}"),
                ),
                Occupant::Task => (
                    "interface",
                    "578734482556",
                    self.scope.arn("ecs", &format!("attachment/{unique}")),
                ),
            };
            let draft =
                network_interface::of_service(world, subnet, interface_type, holder, &description);
            world.insert(
                draft
                    .link_all(Link::Group, groups)
                    .with("occupant", true)
                    .tagged(self.tags.clone()),
            )
        })
    }
}
