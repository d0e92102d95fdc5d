use crate::maps::MapId;
use crate::{PawnId, PawnInfo, PlaceId, PlayerId};
use surefoot_sim::mover::Cue;

/// Something that the game has to act on or may want to show.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// On a server, the game answers by spawning the player's pawn.
    PlayerJoined(PlayerId),
    PlayerLeft(PlayerId),
    /// On a client, a pawn is added once its position is known.
    PawnAdded(PawnId, PawnInfo),
    PawnChanged(PawnId, PawnInfo),
    PawnRemoved(PawnId),
    /// On a server, a pawn fell below `world.killHeight` and is back at a spawn point.
    Fell(PawnId),
    /// On a server, a restart or a new map sent a pawn back to a spawn point.
    Respawned(PawnId),
    /// On a server, the game should load the map at this path in place of the default place's first.
    LoadMap(String),
    /// On a server, the game should open the place of this name, and send the player there.
    TravelWanted(PlayerId, String),
    /// On a server, a pawn is in another place, with what is attached to it.
    Travelled(PawnId),
    /// On a server, a place has gone with all that was in it.
    PlaceClosed(PlaceId),
    /// A client has a new place. What the game gives it of that before the frame ends need not be sent.
    Entered,
    /// The game should put this place's authored objects back as they started.
    Reverted(PlaceId),
    /// A version of a map is safely on disk.
    VersionSaved(MapId, u64),
    /// The game should pin its maps, and tell this player what came of that.
    Publish(PlayerId),
    Cue(PawnId, Cue),
    /// A player ran one of the game's own commands.
    Command {
        name: String,
        arguments: Vec<String>,
        player: PlayerId,
    },
    /// Text for the local player, such as the server's answer to a command.
    Notice(String),
    /// The server should close this peer's connection, once the packets queued for it have left.
    Drop(PlayerId),
    /// Nothing has come from the server for a while, though the connection is still open.
    Interrupted,
    Recovered,
    /// The player at this machine wants the game to close.
    Quit,
    /// A client can go no further, for this reason in plain words.
    Ended(String),
}
