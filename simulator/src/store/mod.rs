//! The state of the simulated cloud. It knows resources and links, but no particular kind.

mod lifecycle;
mod resource;
mod scope;
mod timeline;
mod world;

pub(crate) use resource::{Kind, Link, Resource, tag_list};
pub use resource::{Tags, tags};
pub(crate) use scope::Scope;
pub(crate) use world::World;
