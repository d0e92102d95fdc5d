use super::Packet;
use crate::PlayerId;
use crate::common::Common;
use surefoot_wire::{StreamReceiver, StreamSender, WireError};

/// Both directions of the reliable message stream with one peer.
pub struct Channel {
    conversation: u8,
    sender: StreamSender,
    receiver: StreamReceiver,
    /// A message could not be queued, so the peer has missed it for good.
    pub failure: Option<WireError>,
}

impl Channel {
    pub fn new(client_nonce: u32) -> Self {
        Self {
            conversation: client_nonce as u8,
            sender: StreamSender::default(),
            receiver: StreamReceiver::default(),
            failure: None,
        }
    }

    pub fn push(&mut self, message: &impl serde::Serialize) {
        self.push_encoded(&surefoot_wire::message::encode(message));
    }

    pub fn push_encoded(&mut self, message: &[u8]) {
        if let Err(error) = self.sender.push(message) {
            self.failure = Some(error);
        }
    }

    /// Takes the stream's packets, and ignores any other.
    pub fn handle(&mut self, packet: &Packet) {
        match *packet {
            Packet::Chunk { conversation, bytes } if conversation == self.conversation => {
                self.receiver.handle_chunk(bytes)
            }
            Packet::ChunkAcknowledgement { conversation, total_bytes } if conversation == self.conversation => {
                self.sender.handle_acknowledgement(total_bytes);
            }
            _ => {}
        }
    }

    pub fn poll_message(&mut self, limit: usize) -> Result<Option<Vec<u8>>, WireError> {
        self.receiver.poll_message(limit)
    }

    pub fn flush(&mut self, to: PlayerId, common: &mut Common) {
        let conversation = self.conversation;
        while let Some(chunk) = self.sender.poll_chunk() {
            common.send(to, &Packet::Chunk { conversation, bytes: &chunk });
        }
        if let Some(total_bytes) = self.receiver.poll_acknowledgement() {
            common.send(to, &Packet::ChunkAcknowledgement { conversation, total_bytes });
        }
    }
}
