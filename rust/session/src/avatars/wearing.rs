//! Asking for an avatar, and the server's and each client's say in that.

use super::{Avatar, Closure, Digest, Job, Shelf, Ticket};
use crate::protocol::{FromClient, FromServer, display_name};
use crate::{Event, PlayerId, Session};

/// This player's choice, on its way to the server.
#[derive(Default)]
pub(super) struct Own {
    /// The value of `client.avatar` that has been acted on.
    choice: Option<String>,
    import: Option<Ticket>,
    pub offered: Avatar,
    /// How far through its files the server has asked, in bytes, and when.
    sent: Option<(u64, f64)>,
}

impl Own {
    pub fn note_sent(&mut self, digest: &Digest, end: u64, now: f64) {
        let members = self.offered.members();
        if let Some(index) = members.iter().position(|member| member.digest == *digest) {
            let through = members[..index].iter().map(|member| member.length).sum::<u64>() + end;
            self.sent = Some((through.max(self.sent.map_or(0, |(old, _)| old)), now));
        }
    }

    pub fn progress(&self, now: f64) -> Option<f64> {
        const QUIET_SECONDS: f64 = 1.0;
        let total: u64 = self.offered.members().iter().map(|member| member.length).sum();
        let sent =
            self.sent.filter(|(_, at)| now - at < QUIET_SECONDS).map(|(sent, _)| sent as f64 / total.max(1) as f64);
        self.import.map(|_| 0.0).or(sent)
    }
}

impl Session {
    /// Has `client.avatar` asked for again, though it is the same.
    pub(crate) fn ask_for_avatar_again(&mut self) {
        self.avatars_mut().present.own.choice = None;
    }

    pub(super) fn follow_own_choice(&mut self) {
        let choice = &self.settings().avatars.choice;
        if self.local_player().is_none() {
            return self.avatars_mut().present.own = Own::default();
        } else if self.avatars().present.own.choice.as_ref() == Some(choice) {
            return;
        }
        let choice = choice.clone();
        let shipped =
            self.shipped_avatars().into_iter().flatten().find(|name| name.eq_ignore_ascii_case(choice.trim())).cloned();
        let known =
            shipped.map(Avatar::Shipped).or(["", "default"].contains(&choice.trim()).then_some(Avatar::Default));
        if known.is_none() && !self.is_open(Shelf::Cache) {
            return;
        }
        let limit = self.settings().avatars.upload_bytes as u64;
        let avatars = self.avatars_mut();
        let import = known.is_none().then(|| avatars.ticket());
        avatars.jobs.extend(import.map(|ticket| Job::Import { ticket, path: choice.trim().into(), limit }));
        (avatars.present.own.choice, avatars.present.own.import) = (Some(choice), import);
        known.into_iter().for_each(|avatar| self.offer(avatar));
    }

    pub(super) fn offer_imported(&mut self, ticket: Ticket, result: Result<Closure, String>) {
        if self.avatars_mut().present.own.import.take_if(|own| *own == ticket).is_none() {
            return;
        }
        match result {
            Ok(closure) => self.offer(Avatar::Custom(closure)),
            Err(cause) => {
                let notice = format!("The avatar {} cannot be worn: {cause}.", self.settings().avatars.choice);
                self.common_mut().events.push_back(Event::Notice(notice));
            }
        }
        self.make_room_in_cache(0);
    }

    fn offer(&mut self, avatar: Avatar) {
        let own = &mut self.avatars_mut().present.own;
        (own.offered, own.sent) = (avatar.clone(), None);
        match self {
            Session::Client(client) => client.send(&FromClient::Wear(avatar)),
            Session::Server(server) => drop(server.common.avatars.present.wishes.insert(PlayerId::HOST, avatar)),
        }
    }

    /// Starts and stops fetches, as players come, go and change their minds.
    pub(super) fn follow_wishes(&mut self) {
        let present = &self.avatars().present;
        let known = present.worn.keys().chain(present.fetches.keys()).chain(present.sending.peers.keys());
        for player in known
            .filter(|&&it| self.player_name(it).is_none() && (self.server().is_some() || it != PlayerId::HOST))
            .copied()
            .collect::<Vec<_>>()
        {
            self.drop_fetch(player);
            self.take_off(player);
            self.avatars_mut().present.sending.peers.remove(&player);
        }
        if self.client().is_some() {
            return self.fetch_what_is_worn();
        }
        let wants_files = self.avatars().present.wishes.values().any(|wish| !wish.members().is_empty());
        if wants_files && !self.is_open(Shelf::Store) {
            return;
        }
        for (player, wish) in std::mem::take(&mut self.avatars_mut().present.wishes) {
            self.drop_fetch(player);
            match wish {
                _ if self.player_name(player).is_none() || self.avatar_of(player) == Some(&wish) => {}
                Avatar::Shipped(name) if !self.shipped_avatars().is_some_and(|all| all.contains(&name)) => {
                    self.refuse_avatar(player, &display_name(&name), "this server has none of that name")
                }
                Avatar::Custom(closure) => match self.admit_upload(player, &closure) {
                    Ok(()) => self.start_fetch(player, closure),
                    Err(cause) => self.refuse_avatar(player, &closure.title(), &cause),
                },
                avatar => self.publish_avatar(player, avatar),
            }
        }
    }

    fn admit_upload(&mut self, player: PlayerId, closure: &Closure) -> Result<(), String> {
        /// The share of the hour's budget that even one with nothing to upload takes, since it is still checked, and loaded by everyone.
        const CHANGE_SHARE: f64 = 1.0 / 120.0;
        const HOUR_SECONDS: f64 = 3600.0;
        let (prefs, now) = (self.settings().avatars.clone(), self.common().now);
        closure.check_size(prefs.upload_bytes as u64)?;
        let (needed, present) = (self.room_needed(closure), &self.avatars().present);
        let promised: u64 = present.fetches.values().map(|fetch| self.room_needed(&fetch.closure)).sum();
        if needed > 0 && !prefs.custom {
            return Err("this server does not take custom avatars".into());
        } else if needed > 0
            && self.avatars().depots[Shelf::Store as usize].bytes() + promised + needed > prefs.store_bytes as u64
        {
            return Err("the server's avatar store is full".into());
        }
        let key = self.server().and_then(|server| server.players.get(&player)?.fingerprint.clone()).unwrap_or_default();
        let (budget, allowance) =
            (prefs.hourly_bytes as f64, self.avatars_mut().present.uploads.entry(key).or_default());
        let is_allowed = player == PlayerId::HOST
            || allowance.take((needed as f64 / budget).max(CHANGE_SHARE), now, (1.0 / HOUR_SECONDS, 1.0));
        if is_allowed {
            Ok(())
        } else {
            Err("you have uploaded or changed too much of late, so try again later".into())
        }
    }

    fn take_off(&mut self, player: PlayerId) {
        let (now, shelf) = (self.common().now, self.shelf());
        let avatars = self.avatars_mut();
        avatars.present.worn.remove(&player).inspect(|old| avatars.depots[shelf as usize].touch(old.members(), now));
    }

    pub(super) fn publish_avatar(&mut self, player: PlayerId, avatar: Avatar) {
        self.take_off(player);
        self.server_mut()
            .into_iter()
            .for_each(|server| server.broadcast(None, &FromServer::Wearing(player, avatar.clone())));
        self.avatars_mut().present.worn.insert(player, avatar);
    }

    pub(super) fn refuse_avatar(&mut self, player: PlayerId, title: &str, cause: &str) {
        self.server_mut()
            .into_iter()
            .for_each(|server| server.notify(player, format!("The avatar {title} was refused: {cause}.")));
    }

    /// On a client. One at a time, since all come over the same link.
    fn fetch_what_is_worn(&mut self) {
        let present = &self.avatars().present;
        let stale = present
            .fetches
            .iter()
            .find(|(wearer, fetch)| present.worn.get(wearer).is_none_or(|worn| worn.members() != &*fetch.closure.0));
        if let Some((&wearer, _)) = stale {
            self.drop_fetch(wearer);
        }
        let present = &self.avatars().present;
        let custom = present
            .worn
            .iter()
            .filter_map(|(&wearer, worn)| if let Avatar::Custom(it) = worn { Some((wearer, it)) } else { None });
        let barcodes: Vec<_> = custom.clone().map(|(_, closure)| closure.barcode()).collect();
        let due = custom.zip(&barcodes).find(|(_, barcode)| !present.verdicts.contains_key(barcode));
        let due = due.filter(|_| present.fetches.is_empty()).map(|((wearer, closure), _)| (wearer, closure.clone()));
        self.avatars_mut().present.verdicts.retain(|barcode, _| barcodes.contains(barcode));
        let Some((wearer, closure)) = due.filter(|_| self.is_open(Shelf::Cache)) else { return };
        match closure.check_size(self.settings().avatars.download_bytes as u64) {
            Ok(()) if self.make_room_in_cache(self.room_needed(&closure)) => self.start_fetch(wearer, closure),
            refusal => {
                self.judge(wearer, &closure, refusal.and(Err("it does not fit in client.avatars.cacheBytes".into())))
            }
        }
    }

    pub(super) fn judge(&mut self, wearer: PlayerId, closure: &Closure, result: Result<(), String>) {
        self.avatars_mut().present.verdicts.insert(closure.barcode(), result.is_ok());
        if let Err(cause) = result {
            let notice =
                format!("The avatar of {} is not shown: {cause}.", self.player_name(wearer).unwrap_or_default());
            self.common_mut().events.push_back(Event::Notice(notice));
        }
    }
}
