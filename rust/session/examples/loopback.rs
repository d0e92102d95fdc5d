//! A server and one client in one process. Packets pass by hand on a virtual clock, and the client walks across a floor.
//!
//! Run it with `cargo run -p surefoot-session --example loopback`.

use std::error::Error;
use surefoot_session::{Event, PawnInfo, PlaceId, PlayerId, Session, registry};
use surefoot_sim::glam::{DAffine3, DVec2, DVec3, Vec3};
use surefoot_sim::level::{Collider, ColliderId, Edit, Shape};

/// The client's peer id, which a transport would give out.
const GUEST: PlayerId = PlayerId(2);
const FRAMES_PER_SECOND: u32 = 60;

/// Runs one frame of `session`, which is the peer `id`, and hands its packets to `other`.
fn run_frame(session: &mut Session, id: PlayerId, other: &mut Session) -> Result<(), Box<dyn Error>> {
    session.advance(1.0 / f64::from(FRAMES_PER_SECOND));
    while let Some(event) = session.poll_event() {
        match (event, session.server_mut()) {
            (Event::PlayerJoined(player), Some(server)) => _ = server.spawn(PawnInfo::of(player), None)?,
            (Event::Ended(reason), _) => return Err(reason.into()),
            _ => {}
        }
    }
    while let Some(packet) = session.poll_transmit() {
        other.handle_packet(id, &packet.bytes);
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    // A real game gives each session secret, random bytes.
    let (mut server, mut client) = (Session::new(registry(), [1; 32]), Session::new(registry(), [2; 32]));

    // Only the server has the level. The client is sent it on joining.
    let slab = Shape::Box { size: Vec3::new(100.0, 1.0, 100.0) }.share()?;
    let floor = Collider::new(ColliderId(1), slab, DAffine3::from_translation(DVec3::NEG_Y * 0.5));
    server.furnish(PlaceId::DEFAULT, vec![Edit::Put(floor)], None);
    server.host();
    client.join("loopback".into());

    // A second each to join, to walk forward, and to come to rest, so that the server catches up with the prediction.
    for movement in [DVec2::ZERO, DVec2::NEG_Y, DVec2::ZERO] {
        for _ in 0..FRAMES_PER_SECOND {
            if let Some(controls) = client.local_pawn().and_then(|pawn| client.controls_mut(pawn)) {
                controls.movement = movement;
            }
            run_frame(&mut client, GUEST, &mut server)?;
            run_frame(&mut server, PlayerId::HOST, &mut client)?;
        }
    }

    let pawn = client.local_pawn().ok_or("the client has no pawn")?;
    for (name, session) in [("server", &server), ("client", &client)] {
        let position = session.appearance(pawn).ok_or("the pawn is gone")?.position;
        println!("The {name} has the pawn at {position:.3}.");
    }
    println!("Corrections: {}", client.stats().corrections);
    Ok(())
}
