//! Getting the files of a closure that this peer lacks, and checking the whole. Server and client do it alike.

use super::depot::footprint;
use super::pacer::{MOST_RATE, Pacer};
use super::pull::Pull;
use super::{Avatar, Closure, Job, Ticket};
use crate::limits::AVATAR_STALL_SECONDS;
use crate::protocol::Packet;
use crate::{PlayerId, Session};
use surefoot_wire::{WireError, message};

/// Frames' worth of blocks that may wait for a slow disk.
const MAX_WRITES: usize = 16;
/// Files that are found damaged are fetched again this many times.
const MAX_REPAIRS: u8 = 2;

pub(super) struct Fetch {
    pub ticket: Ticket,
    pub closure: Closure,
    pull: Option<Pull>,
    pacer: Pacer,
    /// Jobs that have yet to be answered, and whether the last is the check.
    steps: usize,
    is_checking: bool,
    repairs: u8,
    /// In bytes, as of the last file that was finished.
    missing: u64,
}

impl Fetch {
    pub fn progress(&self) -> f64 {
        let total: u64 = self.closure.0.iter().map(|member| member.length).sum();
        let left = self.missing.saturating_sub(self.pull.as_ref().map_or(0, |pull| pull.received));
        1.0 - left as f64 / total.max(1) as f64
    }
}

impl Session {
    /// The room on the disk that a closure still needs.
    pub(super) fn room_needed(&self, closure: &Closure) -> u64 {
        let depot = &self.avatars().depots[self.shelf() as usize];
        closure.0.iter().filter(|member| !depot.has(member)).map(|member| footprint(member.length)).sum()
    }

    pub(super) fn start_fetch(&mut self, wearer: PlayerId, closure: Closure) {
        let round_trip = self.server().and_then(|server| server.round_trip(wearer)).unwrap_or(self.round_trip());
        let (missing, ticket) = (closure.0.iter().map(|member| member.length).sum(), self.avatars_mut().ticket());
        let fetch = Fetch {
            ticket,
            closure,
            pull: None,
            pacer: Pacer::new(round_trip),
            steps: 0,
            is_checking: false,
            repairs: 0,
            missing,
        };
        self.avatars_mut().present.fetches.insert(wearer, fetch);
    }

    pub(super) fn drop_fetch(&mut self, wearer: PlayerId) -> Option<Closure> {
        let (now, shelf) = (self.common().now, self.shelf());
        let avatars = self.avatars_mut();
        let fetch = avatars.present.fetches.remove(&wearer)?;
        avatars.jobs.push_back(Job::Abandon(fetch.ticket));
        avatars.depots[shelf as usize].touch(&fetch.closure.0, now);
        Some(fetch.closure)
    }

    fn end_fetch(&mut self, wearer: PlayerId, result: Result<(), String>) {
        let Some(closure) = self.drop_fetch(wearer) else { return };
        match (self.client().is_some(), result) {
            (true, result) => self.judge(wearer, &closure, result),
            (false, Ok(())) => self.publish_avatar(wearer, Avatar::Custom(closure)),
            (false, Err(cause)) => self.refuse_avatar(wearer, Avatar::Custom(closure), &cause),
        }
    }

    pub(super) fn advance_fetches(&mut self) {
        let (shelf, is_client) = (self.shelf(), self.client().is_some());
        let common = self.common_mut();
        let (now, seconds, avatars) = (common.now, common.frame_seconds, &mut common.avatars);
        let (depot, most) = (&avatars.depots[shelf as usize], MOST_RATE / avatars.present.fetches.len() as f64);
        let (mut requests, mut stalled) = (Vec::new(), Vec::new());
        for (&wearer, fetch) in &mut avatars.present.fetches {
            let ticket = fetch.ticket;
            let mut jobs = Vec::new();
            if let Some(pull) = &mut fetch.pull {
                jobs.extend((!pull.pieces.is_empty()).then(|| Job::Write {
                    shelf,
                    ticket,
                    pieces: std::mem::take(&mut pull.pieces),
                }));
                let count = fetch.pacer.take(now, seconds, most) * usize::from(fetch.steps < MAX_WRITES);
                requests.extend(
                    pull.request(count, now, &mut fetch.pacer)
                        .map(|it| (if is_client { PlayerId::HOST } else { wearer }, it)),
                );
                stalled.extend((now - pull.heard_at > AVATAR_STALL_SECONDS).then_some(wearer));
                if let Some(pull) = fetch.pull.take_if(|pull| pull.is_complete()) {
                    fetch.missing = fetch.missing.saturating_sub(pull.received);
                    jobs.push(Job::Finish { shelf, ticket, member: pull.member });
                }
            } else if fetch.steps == 0 {
                let mut lacking = fetch.closure.0.iter().filter(|member| !depot.has(member));
                fetch.missing = lacking.clone().map(|member| member.length).sum();
                match lacking.next().cloned() {
                    Some(member) if !is_client && wearer == PlayerId::HOST => jobs.push(Job::Copy { ticket, member }),
                    Some(member) => fetch.pull = Some(Pull::new(member, now)),
                    None => {
                        jobs.push(Job::Check { shelf, ticket, closure: fetch.closure.clone() });
                        fetch.is_checking = true;
                    }
                }
            }
            fetch.steps += jobs.len();
            avatars.jobs.extend(jobs);
        }
        requests.iter().for_each(|(to, request)| common.send(*to, &Packet::Request(&message::encode(request))));
        stalled.into_iter().for_each(|wearer| self.end_fetch(wearer, Err("its files stopped coming".into())));
    }

    pub(super) fn continue_fetch(&mut self, ticket: Ticket, result: Result<(), String>) {
        let shelf = self.shelf();
        let avatars = self.avatars_mut();
        let Some((&wearer, fetch)) = avatars.present.fetches.iter_mut().find(|(_, fetch)| fetch.ticket == ticket)
        else {
            return;
        };
        fetch.steps -= 1;
        let was_check = std::mem::take(&mut fetch.is_checking);
        let has_lost_files =
            was_check && !fetch.closure.0.iter().all(|member| avatars.depots[shelf as usize].has(member));
        if has_lost_files && fetch.repairs < MAX_REPAIRS {
            fetch.repairs += 1;
        } else if was_check || result.is_err() {
            self.end_fetch(wearer, result);
        }
    }

    pub(crate) fn handle_block(&mut self, from: PlayerId, bytes: &[u8]) -> Result<(), WireError> {
        let (now, is_client) = (self.common().now, self.client().is_some());
        let is_sender = |wearer: PlayerId| from == if is_client { PlayerId::HOST } else { wearer };
        if let Some((&wearer, Fetch { pull: Some(pull), pacer, .. })) =
            self.avatars_mut().present.fetches.iter_mut().find(|(wearer, _)| is_sender(**wearer))
            && let Err(cause) = pull.receive(message::decode::<_, { 4 << 10 }>(bytes)?, now, pacer)
        {
            self.end_fetch(wearer, Err(cause));
        }
        Ok(())
    }
}
