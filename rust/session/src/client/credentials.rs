//! Showing the server who this player is, and deciding whether it is the server that it claims to be.

use super::Client;
use crate::ClientPrefs;
use crate::identity::Challenge;
use crate::limits::MAX_KNOWN_SERVERS;
use crate::protocol::{FromClient, Hello, MOVEMENT, display_name, state_section};
use surefoot_prefs::{SavedEdit, Shelf, Value};

impl Client {
    pub(super) fn answer(&mut self, challenge: Challenge) {
        self.refresh();
        let ClientPrefs { name, scale, password, .. } = self.common.settings.client.clone();
        let (public_key, password_proof) = (self.common.identity.public_key(), challenge.password_proof(&password));
        self.challenge = Some(challenge);
        let saved = &self.common.console.saved;
        if self.playback.is_none()
            && self.known_address().is_none()
            && saved.entries(&Shelf::Servers).count() < MAX_KNOWN_SERVERS
        {
            self.trust();
        }
        let (signature, input) = (self.signature(0, ""), self.input_section.clone());
        self.send(&FromClient::Hello(Hello {
            name: display_name(&name),
            scale,
            input,
            state: state_section(),
            movement: *MOVEMENT,
            public_key,
            signature,
            password_proof,
        }));
    }

    fn known_address(&self) -> Option<String> {
        Some(self.common.console.saved.get(&Shelf::Servers, &self.challenge.as_ref()?.server)?.to_string())
    }

    /// Where this server's identity was met before, if that is not here. Somebody may then be relaying for it.
    pub(crate) fn moved_from(&self) -> Option<String> {
        self.known_address().filter(|known| *known != self.address)
    }

    /// Accepts that the server lives at this address.
    pub(crate) fn trust(&mut self) {
        if let Some(challenge) = &self.challenge {
            let value = Some(Value::Text(self.address.clone()));
            self.common.console.save(SavedEdit { shelf: Shelf::Servers, key: challenge.server.clone(), value });
        }
    }

    /// Empty for a server that may be a relay.
    fn signature(&self, serial: u64, line: &str) -> Vec<u8> {
        let challenge = self.challenge.as_ref().filter(|_| self.moved_from().is_none());
        challenge.map(|challenge| self.common.identity.sign(challenge, serial, line)).unwrap_or_default()
    }

    pub(crate) fn send_command(&mut self, line: String) {
        self.serial += 1;
        self.send(&FromClient::Command { signature: self.signature(self.serial, &line), serial: self.serial, line });
    }
}
