//! Water, swimming and props, in one offline world.

mod field;
mod floating;
mod pushing;
mod swimming;
