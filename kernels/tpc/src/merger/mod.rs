//! Joins the tracklets of one particle: within a sector, between sectors and across the central electrode.

pub mod lengths;
pub mod link;
pub mod list;
pub mod refine;
pub mod resolve;
pub mod share;
