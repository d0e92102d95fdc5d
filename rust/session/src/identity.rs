//! Key pairs, and the signatures that tie a command to one player, connection and server.

use crate::PlayerId;
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const FINGERPRINT_BYTES: usize = 16;

/// A hash of several parts, which no other way of dividing the same bytes shares.
pub(crate) fn digest(parts: &[&[u8]]) -> [u8; 32] {
    let framed =
        |hasher: Sha256, part: &&[u8]| hasher.chain_update((part.len() as u64).to_le_bytes()).chain_update(part);
    parts.iter().fold(Sha256::new(), framed).finalize().into()
}

pub(crate) fn fingerprint(public_key: &[u8; 32]) -> String {
    digest(&[public_key])[..FINGERPRINT_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn is_fingerprint(text: &str) -> bool {
    text.len() == 2 * FINGERPRINT_BYTES && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// An install's key pair.
#[derive(Clone)]
pub struct Identity(SigningKey);

impl Identity {
    pub fn from_secret(secret: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(secret))
    }

    /// What `server.operators` lists.
    pub fn fingerprint(&self) -> String {
        fingerprint(&self.public_key())
    }

    pub(crate) fn public_key(&self) -> [u8; 32] {
        self.0.verifying_key().to_bytes()
    }

    pub(crate) fn sign(&self, challenge: &Challenge, serial: u64, line: &str) -> Vec<u8> {
        self.0.sign(&challenge.command(serial, line)).to_bytes().to_vec()
    }
}

/// What a server gives each connection. All that the client signs includes it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Challenge {
    /// The server's fingerprint.
    pub server: String,
    pub player: PlayerId,
    pub nonce: [u8; 32],
}

impl Challenge {
    pub fn is_plausible(&self) -> bool {
        is_fingerprint(&self.server)
    }

    fn bind(&self, purpose: &str, serial: u64, text: &str) -> [u8; 32] {
        let (player, serial) = (self.player.0.to_le_bytes(), serial.to_le_bytes());
        digest(&[purpose.as_bytes(), self.server.as_bytes(), &player, &self.nonce, &serial, text.as_bytes()])
    }

    fn command(&self, serial: u64, line: &str) -> [u8; 32] {
        self.bind("surefoot command", serial, line)
    }

    pub fn password_proof(&self, password: &str) -> [u8; 32] {
        self.bind("surefoot password", 0, password)
    }

    pub fn verifies(&self, public_key: &[u8; 32], serial: u64, line: &str, signature: &[u8]) -> bool {
        let parts = VerifyingKey::from_bytes(public_key).and_then(|key| Ok((key, Signature::from_slice(signature)?)));
        parts.and_then(|(key, signature)| key.verify_strict(&self.command(serial, line), &signature)).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_holds_for_one_line_serial_connection_player_server_and_key() {
        let (identity, other) = (Identity::from_secret(&[1; 32]), Identity::from_secret(&[2; 32]));
        let challenge = Challenge { server: other.fingerprint(), player: PlayerId(2), nonce: [3; 32] };
        let (key, signature) = (identity.public_key(), identity.sign(&challenge, 5, "noclip"));
        assert!(challenge.verifies(&key, 5, "noclip", &signature));
        assert!(
            !challenge.verifies(&key, 6, "noclip", &signature) && !challenge.verifies(&key, 5, "restart", &signature)
        );
        assert!(
            !challenge.verifies(&other.public_key(), 5, "noclip", &signature)
                && !challenge.verifies(&key, 5, "noclip", &[])
        );
        for elsewhere in [
            Challenge { nonce: [4; 32], ..challenge.clone() },
            Challenge { player: PlayerId(3), ..challenge.clone() },
            Challenge { server: identity.fingerprint(), ..challenge.clone() },
        ] {
            assert!(!elsewhere.verifies(&key, 5, "noclip", &signature));
        }
    }
}
