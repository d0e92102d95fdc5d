use crate::protocol::SECTION_COUNT;

/// The likeliest reason that a prediction was wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The server moved the pawn, as with a teleport or an impulse.
    Server,
    /// An input did not reach the server by its tick.
    LateInput,
    /// Another pawn, or a prop, was close.
    Contact,
    Rules,
    Level,
    /// The client's clock had just jumped.
    Stall,
    /// A game's script changed it on the server, or did otherwise on the client.
    Script,
    Unexplained,
}

impl Cause {
    pub const ALL: [Cause; 8] = [
        Self::Server,
        Self::LateInput,
        Self::Contact,
        Self::Rules,
        Self::Level,
        Self::Stall,
        Self::Script,
        Self::Unexplained,
    ];

    pub fn name(self) -> &'static str {
        ["server", "late_input", "contact", "rules", "level", "stall", "script", "unexplained"][self as usize]
    }
}

/// Totals since the world was made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stats {
    /// Times that the server's state replaced a different predicted one.
    pub corrections: u64,
    /// The same, in the order of [`Cause::ALL`].
    pub causes: [u64; Cause::ALL.len()],
    /// Times that the client's clock jumped to rejoin the server's.
    pub baseline_adopts: u64,
    /// Without the transport's own headers.
    pub bytes_sent: u64,
    pub bytes_received: u64,
    /// These three count both directions.
    pub section_bits: [u64; SECTION_COUNT],
    pub input_bytes: u64,
    pub stream_bytes: u64,
    /// Packets that were malformed or over a limit.
    pub packets_refused: u64,
    pub ticks_run: u64,
    /// Real time that the world has cost, as the game has measured it.
    pub work_seconds: f64,
    /// These two are a governor's latest, and not totals.
    pub graphics_tier: usize,
    pub frame_seconds: f64,
}
