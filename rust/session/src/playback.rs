//! Watching a recording: the world becomes the client of a hidden server that replays it.

use crate::server::VIEWER;
use crate::{Event, PlayerId, Session};
use surefoot_prefs::{Access, CHEATS, Layer, Value};

impl Session {
    fn replaying(&mut self, bytes: Vec<u8>) -> Result<Session, String> {
        let mut prefs = self.prefs().clone();
        prefs.clear(Layer::Server, |_| true);
        let own = [
            ("server.password", String::new()),
            ("server.operators", self.identity().fingerprint()),
            (CHEATS, "1".into()),
        ];
        let clean_link = ["net.fakeLag", "net.fakeJitter", "net.fakeLoss"].map(|name| (name, "0".into()));
        for (name, text) in own.into_iter().chain(clean_link) {
            prefs.set(name, Value::Text(text), Layer::Script, Access::Trusted).map_err(|cause| cause.to_string())?;
        }
        let mut hidden = Session::new(prefs, self.common_mut().fresh_challenge());
        // It reads no models, and the viewer will say which of them are missing.
        hidden.common_mut().diagnostics = crate::Diagnostics::silent();
        hidden.server_mut().map_or(Ok(()), |server| server.start_replay(bytes))?;
        Ok(hidden)
    }

    /// Runs all of a recording at once, and says whether its states came out the same.
    pub fn verify_recording(&mut self, bytes: Vec<u8>) -> Result<String, String> {
        let Session::Server(mut server) = self.replaying(bytes)? else { return Err("it has no server".into()) };
        loop {
            match server.replay_verdict() {
                Some(verdict) => return verdict,
                None => server.step(1),
            }
            server.common.events.clear();
        }
    }

    /// It ends as a session does, with the verdict as the reason.
    pub fn play_recording(&mut self, bytes: Vec<u8>) -> Result<(), String> {
        if self.is_hosting() || (self.client().is_some() && !self.is_playing_back()) {
            return Err("leave the game first".into());
        }
        let mut hidden = self.replaying(bytes)?;
        hidden.host();
        self.join("a recording".into());
        self.common_mut().outbox.clear();
        if let Session::Client(client) = self {
            client.playback = Some(hidden);
        }
        Ok(())
    }

    pub fn is_playing_back(&self) -> bool {
        self.client().is_some_and(|client| client.playback.is_some())
    }

    pub(crate) fn advance_playback(&mut self, seconds: f64) {
        let Session::Client(client) = self else { return };
        let Some(hidden) = &mut client.playback else { return };
        client.common.outbox.drain(..).for_each(|packet| hidden.handle_packet(VIEWER, &packet.bytes));
        // It waits for the viewer to arrive.
        hidden.advance(if hidden.player_name(VIEWER).is_some() { seconds } else { 0.0 });
        while let Some(event) = hidden.poll_event() {
            if let (Event::PlayerJoined(VIEWER), Some(server)) = (event, hidden.server_mut()) {
                server.spawn_viewer();
            }
        }
        let packets: Vec<_> = std::iter::from_fn(|| hidden.poll_transmit()).collect();
        if let Some(Ok(verdict) | Err(verdict)) = hidden.server().and_then(|server| server.replay_verdict()) {
            client.end(verdict);
        }
        packets.iter().for_each(|packet| self.handle_packet(PlayerId::HOST, &packet.bytes));
    }
}
