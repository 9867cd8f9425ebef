//! One call at a time, by the header's sections. `r` is the runtime, or now and then null.

use super::{Kind, Program, Runtime, buffer, host, list, read_texts};
use sayso_ffi::*;
use std::mem::zeroed;
use std::ptr::{null, null_mut};

impl Program<'_> {
    pub(super) unsafe fn call(&mut self) -> sayso_status {
        let r = self.or_null(self.runtime);
        match self.choices.below(26) {
            0..4 => self.speech(r),
            4 | 5 => sayso_advance(r, self.choices.time()),
            6 | 7 => self.cues(r),
            8 => self.lines(r),
            9 => self.cast(r),
            10 => self.knowledge(r),
            11 => self.scenes(r),
            12 => self.matching(r),
            13 => self.names(r),
            14 => self.rules(r),
            15 => self.quests(r),
            16 | 17 => self.director(r),
            18 | 19 => self.languages(r),
            20 => self.budgets(r),
            21 => self.voices(r),
            22 => self.messages(r),
            23 => self.partial_saves(r),
            24 if self.choices.one_in(8) => self.latest_log(r),
            24 if self.choices.one_in(8) => self.process(),
            _ => self.upkeep(r),
        }
    }

    pub(super) unsafe fn call_agents(&mut self) -> sayso_status {
        let r = self.or_null(self.runtime);
        match self.choices.below(20) {
            0..5 => self.stage(r),
            5..10 => self.bodies(r),
            10..13 => self.teammates(r),
            13 | 14 => self.navigation(),
            15..18 => sayso_advance(r, self.choices.time()),
            18 if self.choices.one_in(4) => self.start_stage(r).min(self.start_bodies(r)),
            18 => self.cast(r),
            _ => self.upkeep(r),
        }
    }

    pub(super) unsafe fn speech(&mut self, r: Runtime) -> sayso_status {
        let (speaker, concept_id) = (self.handle(Kind::Speaker), self.id(Kind::Concept));
        let (held, mut outcome, mut choice) = (self.facts(), zeroed(), zeroed());
        let (facts, fact_count) = (self.or_null(held.as_ptr().cast_mut()), held.len());
        let mut request = sayso_request { speaker, concept_id, facts, fact_count };
        let request = self.or_null(&mut request);
        let status = match self.choices.below(8) {
            0 => buffer(|text| sayso_request_explain(r, request, self.name(), 2, text)).0,
            1 => sayso_preview_batch(r, self.or_null(self.scratch), request, 1, &mut choice),
            2 => {
                sayso_preview(r, request, &mut choice);
                if self.choices.one_in(4) {
                    choice.rule_id = self.handle(Kind::Identity);
                }
                sayso_speak(r, request, &choice, &mut outcome)
            }
            _ => sayso_raise(r, request, self.or_null(&mut outcome)),
        };
        self.keep(Kind::Ticket, [outcome.ticket]);
        status
    }

    unsafe fn cues(&mut self, r: Runtime) -> sayso_status {
        let (mut cue, capacity) = (self.sized::<sayso_cue>(), self.choices.below(4));
        let status = match self.choices.below(4) {
            0 => sayso_speaker_current_line(r, self.handle(Kind::Speaker), &mut cue),
            _ => sayso_poll(r, self.or_null(&mut cue)),
        };
        let mut database = null();
        sayso_cue_database(r, &cue, self.or_null(&mut database));
        read_texts(&[cue.rule_name, cue.line_name, cue.text, database]);
        self.keep(Kind::Ticket, [cue.ticket]);
        self.keep(Kind::Identity, [cue.rule_id, cue.line_id]);
        // A cue that is kept through other calls must be refused or still be good.
        if self.choices.one_in(8) {
            self.upkeep(r);
        }
        let mut fields = list(capacity, |a, n, c| sayso_cue_payload(r, &cue, a, n, c)).1;
        fields.push(zeroed());
        sayso_cue_field(r, &cue, self.name(), fields.last_mut().unwrap());
        fields.iter().for_each(|field| read_texts(&[field.name, field.text]));
        let mut text = [0; 8];
        sayso_cue_text(r, &cue, text.as_mut_ptr(), 2 * capacity.min(4), self.or_null(&mut 0));
        let listeners = list(capacity, |a, n, c| sayso_cue_listeners(r, &cue, a, n, c)).1;
        listeners.iter().for_each(|listener| read_texts(&[listener.knows_as]));
        status
    }

    unsafe fn lines(&mut self, r: Runtime) -> sayso_status {
        let ticket = self.handle(Kind::Ticket);
        match self.choices.below(7) {
            0 => sayso_line_set_duration(r, ticket, self.choices.time()),
            1 => sayso_line_cut(r, ticket),
            2 => sayso_line_fail(r, ticket),
            3 => sayso_line_report_point_of_no_return(r, ticket),
            4 => sayso_line_move_point_of_no_return(r, ticket, self.choices.number()),
            _ => sayso_line_end(r, ticket),
        }
    }

    unsafe fn cast(&mut self, r: Runtime) -> sayso_status {
        let (speaker, other) = (self.handle(Kind::Speaker), self.handle(Kind::Speaker));
        let (id, mut found, mut text) = (self.choices.below(8) as u64, 0, null());
        let status = match self.choices.below(14) {
            0 | 1 => sayso_speaker_add(r, id, self.id(Kind::Word), self.or_null(&mut found)),
            2 => sayso_speaker_remove(r, speaker),
            3 => sayso_speaker_find(r, id, self.or_null(&mut found)),
            4 => sayso_speaker_id(r, speaker, self.or_null(&mut 0)),
            5 => list(id as usize, |a, n, c| sayso_speaker_list(r, a, n, c)).0,
            6 => sayso_speaker_set_parked(r, speaker, id == 0),
            7 => sayso_speaker_is_parked(r, speaker, self.or_null(&mut false)),
            8 => sayso_speaker_is_busy(r, speaker, self.or_null(&mut false)),
            9 => {
                let mut position = [(); 3].map(|()| self.choices.number());
                sayso_speaker_set_position(r, speaker, self.or_null(position.as_mut_ptr()))
            }
            10 => sayso_speaker_set_place(r, speaker, self.id(Kind::Word)),
            11 => sayso_speaker_is_heard(r, speaker, other, self.or_null(&mut false)),
            12 => sayso_speaker_set_known_as(r, speaker, other, self.name()),
            _ => sayso_speaker_known_as(r, speaker, other, self.or_null(&mut text)),
        };
        read_texts(&[text]);
        self.keep(Kind::Speaker, [found]);
        status
    }

    unsafe fn knowledge(&mut self, r: Runtime) -> sayso_status {
        let (owner, capacity) = (self.owner(), self.choices.below(4));
        match self.choices.below(8) {
            0 => sayso_facts_clear(r, owner),
            1 => list(capacity, |a, n, c| sayso_facts_list(r, owner, a, n, c)).0,
            2 => sayso_memory_set(r, owner, self.fact(), self.choices.time()),
            3 => sayso_memory_get(r, owner, self.id(Kind::Key), self.or_null(&mut zeroed())),
            4 => list(capacity, |a, n, c| sayso_memory_list(r, owner, a, n, c)).0,
            5 => {
                let (index, fact) = (self.fact().value, self.fact());
                sayso_memory_set_for(r, owner, index, fact, self.choices.time());
                sayso_memory_get_for(r, owner, index, fact.key, self.or_null(&mut zeroed()))
            }
            _ => {
                let facts = self.facts();
                sayso_facts_set(r, owner, facts.as_ptr(), facts.len())
            }
        }
    }

    unsafe fn scenes(&mut self, r: Runtime) -> sayso_status {
        let (speaker, word, all) =
            (self.handle(Kind::Speaker), self.id(Kind::Word), self.speakers());
        let (first, count, mut begun) = (all.as_ptr(), all.len(), 0);
        let status = match self.choices.below(9) {
            0 => sayso_conversation_begin(r, word, first, count, self.id(Kind::Word), &mut begun),
            1 => sayso_conversation_end(r, self.handle(Kind::Conversation)),
            2 => list(count, |a, n, c| sayso_speaker_conversations(r, speaker, a, n, c)).0,
            3 => sayso_scene_open(r, word),
            4 => sayso_scene_close(r, word),
            5 => sayso_speaker_report_safe_moment(r, speaker),
            6 => sayso_speaker_abandon_talk(r, speaker),
            _ => {
                let (concept, facts) = (self.id(Kind::Concept), self.facts());
                sayso_stimulate(r, concept, facts.as_ptr(), facts.len(), first, count)
            }
        };
        self.keep(Kind::Conversation, [begun]);
        status
    }

    unsafe fn matching(&mut self, r: Runtime) -> sayso_status {
        let (mut query, facts) = (self.sized::<sayso_query>(), self.facts());
        let layer = |_| sayso_layer { facts: facts.as_ptr(), fact_count: facts.len() };
        let layers: Box<[_]> = (0..self.choices.below(18)).map(layer).collect();
        (query.concept_id, query.speaker) = (self.id(Kind::Concept), self.handle(Kind::Speaker));
        (query.facts, query.fact_count) = (facts.as_ptr(), facts.len());
        (query.layers, query.layer_count) = (layers.as_ptr(), layers.len());
        let (query, capacity) = (self.or_null(&mut query), self.choices.below(4));
        let (mut held, mut best) = (vec![0; capacity], zeroed());
        let (ties, scratch) = (self.or_null(held.as_mut_ptr()), self.or_null(self.scratch));
        let status = match self.choices.below(8) {
            0 => sayso_match(r, query, ties, capacity, &mut best),
            1 => {
                let filter = Some(host::filter as _);
                sayso_match_in(r, scratch, query, filter, r.cast(), ties, capacity, &mut best)
            }
            2 => list(capacity, |a, n, c| sayso_match_all(r, query, a, n, c)).0,
            3 => buffer(|text| sayso_query_explain(r, query, null(), usize::MAX, text)).0,
            4 => buffer(|text| sayso_query_dump_facts(r, query, text)).0,
            5 => {
                let speakers = [(); 5].map(|()| self.handle(Kind::Speaker));
                let mut winners: [sayso_winner; 5] = zeroed();
                let (first, count, to) = (speakers.as_ptr(), capacity + 1, winners.as_mut_ptr());
                match self.choices.one_in(2) {
                    true => sayso_match_crowd_in(r, scratch, query, first, count, to),
                    false => sayso_match_crowd(r, query, first, count, to),
                }
            }
            6 => {
                let speakers: Vec<_> = facts.iter().map(|_| self.handle(Kind::Speaker)).collect();
                let (key, kind) =
                    (facts.first().map_or(0, |it| it.key), self.choices.below(6) as u32);
                let (values, stride) = (facts.as_ptr().cast(), size_of::<sayso_fact>());
                sayso_facts_set_column(
                    r,
                    key,
                    speakers.as_ptr(),
                    8,
                    values,
                    stride,
                    kind,
                    facts.len(),
                )
            }
            _ => sayso_scratch_refresh(r, scratch),
        };
        self.keep(Kind::Rule, held);
        status
    }

    unsafe fn names(&mut self, r: Runtime) -> sayso_status {
        let (name, mut key, mut word, mut text) = (self.name(), 0, 0, null());
        let status = match self.choices.below(8) {
            0 => sayso_key_get(r, name, self.or_null(&mut key)),
            1 => sayso_key_find(r, name, self.or_null(&mut key)),
            2 => sayso_key_name(r, self.id(Kind::Key), self.or_null(&mut text)),
            3 => sayso_word_get(r, name, self.or_null(&mut word)),
            4 => sayso_word_find(r, name, self.or_null(&mut word)),
            5 => sayso_word_name(r, self.id(Kind::Word), self.or_null(&mut text)),
            6 => sayso_value_parse(r, name, self.or_null(&mut zeroed())),
            _ => list(3, |a, n, c| sayso_concept_keys(r, self.id(Kind::Concept), a, n, c)).0,
        };
        read_texts(&[text]);
        self.keep(Kind::Key, [key]);
        self.keep(Kind::Word, [word]);
        status
    }

    unsafe fn rules(&mut self, r: Runtime) -> sayso_status {
        let (id, capacity) = (self.handle(Kind::Identity), self.choices.below(8));
        let (mut rule, mut line) =
            (self.sized::<sayso_rule_info>(), self.sized::<sayso_line_info>());
        let status = match self.choices.below(8) {
            0 => sayso_rule_describe(r, self.handle(Kind::Rule), &mut rule),
            1 => sayso_rule_find(r, id, self.or_null(&mut 0)),
            2 => list(capacity, |a, n, c| sayso_rule_list(r, a, n, c)).0,
            3 => sayso_line_describe(r, id, &mut line),
            4 => list(capacity, |a, n, c| sayso_line_payload(r, id, a, n, c)).0,
            5 => sayso_line_describe_in(r, self.name(), id, &mut line),
            6 => list(capacity, |a, n, c| sayso_line_payload_in(r, self.name(), id, a, n, c)).0,
            _ => list(capacity, |a, n, c| sayso_line_list(r, a, n, c)).0,
        };
        read_texts(&[rule.name, rule.database, rule.location.file]);
        read_texts(&[line.name, line.text, line.location.file]);
        status
    }

    /// Mounts, the host, saves and logs.
    unsafe fn upkeep(&mut self, r: Runtime) -> sayso_status {
        let (mount, which) = (self.id(Kind::Mount), self.choices.below(2));
        let (database, mut mounted) = (self.or_null(self.databases[which]), 0);
        let mut info = self.sized::<sayso_database_info>();
        let (save, length) = (self.save.as_ptr().cast(), self.save.len().saturating_sub(which));
        let status = match self.choices.below(16) {
            0 | 1 => sayso_runtime_mount(r, database, self.or_null(&mut mounted)),
            2 => sayso_runtime_unmount(r, mount),
            3 => sayso_runtime_reload(r, mount, database),
            4 => sayso_mount_describe(r, mount, &mut info),
            5 => sayso_database_describe(database, &mut info),
            6 => buffer(|text| sayso_runtime_mount_notices(r, text)).0,
            7 => sayso_runtime_set_simd(r, self.choices.below(7) as u32),
            8 | 9 => {
                let mut host = self.sized();
                host::fill(&mut host, self.runtime);
                sayso_runtime_set_tracing(r, which == 1);
                sayso_runtime_set_host(r, self.or_null(&mut host))
            }
            10 if which == 0 => sayso_recording_start(r, Some(host::sink), r.cast()),
            10 => sayso_recording_stop(r),
            11 | 12 if which == 0 => self.keep_save(|save| sayso_save(r, save)),
            11 | 12 => self.keep_save(|save| sayso_region_save(r, mount, save)),
            13 => buffer(|lost| sayso_load(r, save, length, lost)).0,
            14 => sayso_region_load(r, mount, save, length),
            _ => {
                // A mounted database must outlive its handle.
                sayso_database_close(std::mem::replace(
                    &mut self.game.databases[which],
                    null_mut(),
                ));
                let (source, to) = (
                    "rule New { concept Greet line new \"New\" }",
                    &mut self.game.databases[which],
                );
                sayso_compile_text(
                    c"new.say".as_ptr(),
                    source.as_ptr().cast(),
                    source.len(),
                    null(),
                    to,
                )
            }
        };
        read_texts(&[info.name]);
        self.keep(Kind::Mount, [mounted]);
        status
    }
}
