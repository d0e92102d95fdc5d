//! Nodes that look after the picture. They speak to the rendering server where they can, so the game's own settings stay.

mod effects;
mod governor;
mod shadows;
mod watchdog;
