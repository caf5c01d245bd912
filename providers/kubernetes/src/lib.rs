//! Reads owners and Nodes from Kubernetes for unmoor.
