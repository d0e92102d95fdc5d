use crate::limits::{MAX_AVATAR_FILES, MAX_AVATAR_NAME_BYTES};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A SHA-256 hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    /// Enough to tell apart the files in one conversation.
    pub(crate) fn tag(&self) -> u64 {
        self.0.first_chunk().map_or(0, |start| u64::from_le_bytes(*start))
    }
}

/// One file of a closure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// How the model refers to it. It is never used as a path.
    pub name: String,
    pub digest: Digest,
    pub length: u64,
}

/// A glTF model, and then the files that it needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<Member>", into = "Vec<Member>")]
pub struct Closure(pub Arc<[Member]>, Digest);

impl From<Vec<Member>> for Closure {
    fn from(members: Vec<Member>) -> Self {
        let barcode = Digest(crate::identity::digest(&[&surefoot_wire::message::encode(&members)]));
        Self(members.into(), barcode)
    }
}

impl From<Closure> for Vec<Member> {
    fn from(closure: Closure) -> Self {
        closure.0.to_vec()
    }
}

impl Closure {
    /// A hash of its list of files, and so of all that they hold.
    pub fn barcode(&self) -> Digest {
        self.1
    }

    /// For messages.
    pub fn title(&self) -> String {
        crate::protocol::display_name(self.0.first().map_or("", |model| &model.name))
    }

    /// The declared lengths are added up in order, and the member that crosses `limit` bytes is named.
    pub fn check_size(&self, limit: u64) -> Result<(), String> {
        if !(1..=MAX_AVATAR_FILES).contains(&self.0.len())
            || self.0.iter().any(|it| it.name.len() > MAX_AVATAR_NAME_BYTES)
        {
            return Err(format!(
                "it must have from 1 to {MAX_AVATAR_FILES} files, with names of at most {MAX_AVATAR_NAME_BYTES} bytes"
            ));
        }
        let mut total = 0u64;
        let crossing = self.0.iter().find(|member| {
            total = total.saturating_add(member.length);
            total > limit
        });
        crossing.map_or(Ok(()), |member| {
            Err(format!("its file {:?} takes it over the limit of {limit} bytes", member.name))
        })
    }
}

/// What a player wears.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Avatar {
    #[default]
    Default,
    /// One that the game has, by name.
    Shipped(String),
    Custom(Closure),
}

impl Avatar {
    pub(super) fn members(&self) -> &[Member] {
        if let Avatar::Custom(closure) = self { &closure.0 } else { &[] }
    }
}
