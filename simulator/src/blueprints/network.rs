use super::{Marks, Member, Roster};
use crate::Builder;

const EVERYWHERE: &str = "0.0.0.0/0";

/// A VPC whose private subnets reach the internet through a NAT gateway.
#[derive(Clone, Debug)]
pub struct Network {
    /// Key `vpc`.
    pub vpc: String,
    /// The internet gateway, key `gateway`.
    pub gateway: String,
    /// Subnets, keys `public-a` and `public-b`.
    pub public: [String; 2],
    /// Subnets, keys `private-a` and `private-b`.
    pub private: [String; 2],
    /// The NAT gateway's address, key `nat-address`.
    pub address: String,
    /// Key `nat`.
    pub nat: String,
    /// Key `public-routes`.
    pub public_table: String,
    /// Key `private-routes`.
    pub private_table: String,
    /// All of the above.
    pub members: Vec<Member>,
}

impl Network {
    /// The public subnets, as the builder takes them.
    pub fn public_subnets(&self) -> [&str; 2] {
        self.public.each_ref().map(String::as_str)
    }

    /// The private subnets, as the builder takes them.
    pub fn private_subnets(&self) -> [&str; 2] {
        self.private.each_ref().map(String::as_str)
    }
}

impl Builder {
    /// A whole [`Network`].
    pub fn network(&self, marks: Marks) -> Network {
        let mut roster = Roster {
            builder: self,
            marks,
            members: Vec::new(),
        };
        let vpc = roster.add("vpc", "vpc", Builder::vpc);
        let gateway = roster.add("internet-gateway", "gateway", |make| {
            make.internet_gateway(Some(&vpc))
        });
        let public =
            ["public-a", "public-b"].map(|key| roster.add("subnet", key, |make| make.subnet(&vpc)));
        let private = ["private-a", "private-b"]
            .map(|key| roster.add("subnet", key, |make| make.subnet(&vpc)));
        let address = roster.add("address", "nat-address", Builder::address);
        let nat = roster.add("nat-gateway", "nat", |make| {
            make.nat_gateway(&public[0], &address)
        });
        let public_table = roster.add("route-table", "public-routes", |make| {
            make.route_table(&vpc, &[&public[0], &public[1]])
        });
        let private_table = roster.add("route-table", "private-routes", |make| {
            make.route_table(&vpc, &[&private[0], &private[1]])
        });
        self.route(&public_table, EVERYWHERE, &gateway);
        self.route(&private_table, EVERYWHERE, &nat);
        Network {
            vpc,
            gateway,
            public,
            private,
            address,
            nat,
            public_table,
            private_table,
            members: roster.members,
        }
    }
}
