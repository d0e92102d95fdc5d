//! The files that Surefoot reads.

mod maps;
mod models;
