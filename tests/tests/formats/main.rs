//! The files that Surefoot reads.

mod avatars;
mod maps;
mod models;
mod patches;
mod terrain;
mod versions;
