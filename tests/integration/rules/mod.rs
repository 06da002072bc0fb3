//! The rules, by subject.

mod accuracy;
mod aws;
mod definitions;
mod disruption;
mod images;
mod network;
mod order;
mod pages;
mod policies;
mod references;
mod vsphere;
mod webhooks;
mod wiring;
