//! Asking for an avatar, and the server's and each client's say in that.

use super::{Avatar, Closure, Digest, Job, Present, Shelf, Ticket};
use crate::protocol::{FromClient, FromServer, display_name};
use crate::{Event, PlayerId, Session};

/// This player's choice, on its way to the server.
#[derive(Default)]
pub(super) struct Own {
    /// The value of `client.avatar` that has been acted on.
    choice: Option<String>,
    /// The value that a refusal goes back to: the last to be worn, or else the one that the player came with.
    kept: Option<String>,
    /// What the server has turned down since the last frame.
    refused: Option<Avatar>,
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

impl Present {
    pub fn note_refusal(&mut self, avatar: Avatar) {
        self.own.refused = Some(avatar);
    }

    /// On a client. One that could not be shown is tried again, since the server has just checked it.
    pub fn note_wearing(&mut self, wearer: PlayerId, avatar: Avatar) {
        if let Avatar::Custom(closure) = &avatar {
            let barcode = closure.barcode();
            self.verdicts.retain(|judged, is_good| *is_good || *judged != barcode);
        }
        self.worn.insert(wearer, avatar);
    }
}

impl Session {
    /// Has `client.avatar` asked for again, though it is the same.
    pub(crate) fn ask_for_avatar_again(&mut self) {
        self.avatars_mut().present.own.choice = None;
    }

    pub(super) fn follow_own_choice(&mut self) {
        let Some(player) = self.local_player() else { return self.avatars_mut().present.own = Own::default() };
        let choice = self.settings().avatars.choice.clone();
        let Present { own, worn, .. } = &mut self.avatars_mut().present;
        let is_refused = own.refused.take().is_some_and(|refused| refused == own.offered);
        let is_acted_on = own.choice.as_ref() == Some(&choice);
        let is_offered = is_acted_on && own.import.is_none();
        if own.kept.is_none() || is_offered && own.offered == *worn.get(&player).unwrap_or(&Avatar::Default) {
            own.kept = Some(choice.clone());
        }
        if is_offered && is_refused {
            self.restore_choice();
        }
        if is_acted_on {
            return;
        }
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
                self.restore_choice();
            }
        }
        self.make_room_in_cache(0);
    }

    /// Otherwise the next scene or server would be offered the refused avatar in place of the one that is worn.
    fn restore_choice(&mut self) {
        let (own, choice) = (&self.avatars().present.own, &self.settings().avatars.choice);
        let Some(kept) = own.kept.clone().filter(|kept| kept != choice && own.choice.as_ref() == Some(choice)) else {
            return;
        };
        self.execute(&format!("client.avatar {}", surefoot_prefs::quoted(&kept)));
        let player = self.local_player();
        let Present { own, worn, .. } = &mut self.avatars_mut().present;
        own.choice = Some(kept);
        own.offered = player.and_then(|player| worn.get(&player)).cloned().unwrap_or(Avatar::Default);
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
                _ if self.player_name(player).is_none() => {}
                // Files are checked again, so that picking the same avatar repairs it.
                _ if wish.members().is_empty() && self.avatar_of(player) == Some(&wish) => {}
                Avatar::Shipped(name) if !self.shipped_avatars().is_some_and(|all| all.contains(&name)) => {
                    self.refuse_avatar(player, Avatar::Shipped(name), "this server has none of that name")
                }
                Avatar::Custom(closure) => match self.admit_upload(player, &closure) {
                    Ok(()) => self.start_fetch(player, closure),
                    Err(cause) => self.refuse_avatar(player, Avatar::Custom(closure), &cause),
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

    pub(super) fn refuse_avatar(&mut self, player: PlayerId, avatar: Avatar, cause: &str) {
        let title = match &avatar {
            Avatar::Default => "default".into(),
            Avatar::Shipped(name) => display_name(name),
            Avatar::Custom(closure) => closure.title(),
        };
        let Some(server) = self.server_mut() else { return };
        server.notify(player, format!("The avatar {title} was refused: {cause}."));
        match player {
            PlayerId::HOST => server.common.avatars.present.note_refusal(avatar),
            _ => server.tell(player, &FromServer::Refused(avatar)),
        }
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
