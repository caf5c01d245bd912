//! How resources end, at once or later.

use std::time::Duration;

use super::timeline::Timer;
use super::{Link, Resource, World};
use crate::Deletion;
use crate::services::remember_tags;

/// EC2 lists what it has deleted for about an hour more.
const TOMBSTONE_LIFE: Duration = Duration::from_secs(3600);

impl World {
    /// Runs `run` after `delay`, unless the resource has ended by then.
    pub fn after(&mut self, delay: Duration, id: &str, run: fn(&mut World, &Resource)) {
        let timer = Timer {
            id: id.to_owned(),
            serial: self[id].serial,
            run,
            background: false,
        };
        self.timeline.schedule(delay, timer);
    }

    /// Puts the resource into its deleting state. Returns false if it already was, or has ended.
    pub fn begin_deletion(&mut self, id: &str, state: &'static str) -> bool {
        if self[id].gone || self[id].state == state {
            return false;
        }
        self.edit(id).state = state;
        let started = self.timeline.now();
        self.deletions.insert(
            id.to_owned(),
            Deletion {
                started,
                ended: None,
            },
        );
        true
    }

    /// Ends the resource after the time that its kind takes.
    pub fn delete_slowly(&mut self, id: &str, state: &'static str) {
        if self.begin_deletion(id, state) {
            let delay = self.timeline.deletion_time(&self[id]);
            self.after(delay, id, |world, resource| world.end(&resource.id));
        }
    }

    /// Ends the resource now, with all that goes with it.
    pub fn end(&mut self, id: &str) {
        let Some(resource) = self.get(id).cloned() else {
            return;
        };
        for child in self.ids_of_users(id, Link::Parent) {
            self.end(&child);
        }
        for guest in self.ids_of_users(id, Link::Host) {
            self.unlink(&guest, Link::Host, id);
        }
        (resource.kind.release)(self, &resource);
        if !resource.kind.detail {
            remember_tags(self, &resource);
            self.record_end(id);
        }
        match resource.kind.tombstone {
            Some(state) => self.bury(id, state),
            None => self.remove(id),
        }
    }

    /// Does all that was due by `elapsed`, each thing at its own time.
    pub fn advance(&mut self, elapsed: Duration) {
        while let Some(next) = self
            .timeline
            .timers
            .first_entry()
            .filter(|next| next.key().0 <= elapsed)
        {
            let ((due, _), timer) = next.remove_entry();
            self.timeline.elapsed = self.timeline.elapsed.max(due);
            self.fire(&timer);
        }
        self.timeline.elapsed = self.timeline.elapsed.max(elapsed);
    }

    /// Does now all that is under way.
    pub fn settle(&mut self) {
        loop {
            let pending = self
                .timeline
                .timers
                .extract_if(.., |_, timer| !timer.background);
            let pending: Vec<Timer> = pending.map(|(_, timer)| timer).collect();
            if pending.is_empty() {
                return;
            }
            pending.iter().for_each(|timer| self.fire(timer));
        }
    }

    fn fire(&mut self, timer: &Timer) {
        let same =
            |found: &&Resource| found.serial == timer.serial && found.gone == timer.background;
        if let Some(resource) = self.listed(&timer.id).filter(same).cloned() {
            (timer.run)(self, &resource);
        }
    }

    fn ids_of_users(&self, id: &str, link: Link) -> Vec<String> {
        self.all_users(id, link)
            .map(|user| user.id.clone())
            .collect()
    }

    fn record_end(&mut self, id: &str) {
        let now = self.timeline.now();
        let running = self
            .deletions
            .get(id)
            .filter(|deletion| deletion.ended.is_none());
        let started = running.map_or(now, |deletion| deletion.started);
        self.deletions.insert(
            id.to_owned(),
            Deletion {
                started,
                ended: Some(now),
            },
        );
    }

    fn bury(&mut self, id: &str, state: &'static str) {
        let tombstone = self.edit(id);
        tombstone.state = state;
        tombstone.gone = true;
        let timer = Timer {
            id: id.to_owned(),
            serial: tombstone.serial,
            run: |world, tombstone| world.remove(&tombstone.id),
            background: true,
        };
        self.timeline
            .schedule(TOMBSTONE_LIFE.mul_f64(self.timeline.scale), timer);
    }
}
