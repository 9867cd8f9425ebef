//! The `director` statement: whatever it leaves out stays at its default.

use crate::model::Role::Reads;
use crate::model::{ExtraSection, Place, Symbol, fold_word};
use crate::reader::{Name, Parsed};
use crate::say::parser::{Keywords, Parser};
use ahash::AHashMap;
use sayso_story::Role;
use sayso_story::format::{Approach, Caches, FULL, ONE, Span, Tuning, Wanderers, Wave};

const STATEMENTS: Keywords = &[
    "damage",
    "incapacitation",
    "kill reach",
    "kill",
    "combat",
    "decay",
    "peak",
    "sustain",
    "relax distance",
    "relax",
    "active distance",
    "clearance",
    "crowd",
    "wanderers",
    "mob",
    "special",
    "bosses",
    "boss spacing",
    "cache",
    "no",
];
const MOB: Keywords = &["every", "size", "grows", "behind", "ahead", "above", "anywhere"];
const SPECIAL: Keywords = &["every", "size", "most", "behind", "ahead", "above", "anywhere"];

struct Draft {
    tuning: Tuning,
    /// The roles whose default kinds have been put aside.
    replaced: Vec<Role>,
    /// Where each statement was given, by its keyword and any kind.
    given: AHashMap<String, Place>,
}

impl Draft {
    /// The first statement about a role replaces all its default kinds.
    fn clear_defaults(&mut self, role: Role) -> &mut Tuning {
        if !self.replaced.contains(&role) {
            self.replaced.push(role);
            match role {
                Role::Wanderer => self.tuning.wanderers.clear(),
                Role::Boss => self.tuning.bosses.clear(),
                Role::Cache => self.tuning.caches.clear(),
                _ => self.tuning.waves.retain(|wave| wave.role != role),
            }
        }
        &mut self.tuning
    }
}

impl Parser<'_, '_> {
    pub(super) fn director(&mut self, at: Place, earlier: Option<Place>) -> Parsed {
        if let Some(first) = earlier {
            let message =
                format!("there is already a director, at {}", self.reader.location(first));
            return self
                .reader
                .error(at, "repeated-name", message)
                .help("put the others in databases of their own")
                .fail();
        }
        let errors = self.reader.errors();
        let mut draft =
            Draft { tuning: Tuning::default(), replaced: Vec::new(), given: AHashMap::new() };
        self.block("a director", STATEMENTS, |parser, keyword, at| {
            parser.director_statement(&mut draft, keyword, at)
        })?;
        let Draft { tuning, given, .. } = draft;
        if tuning.clearance >= tuning.active_distance {
            let at = given.get("clearance").or(given.get("active distance")).copied().unwrap_or(at);
            self.reader.error(
                at,
                "conflict",
                "the clearance must be less than the active distance, or nothing can spawn",
            );
        } else if self.reader.errors() == errors && !tuning.is_sound() {
            let message = format!(
                "a director may have {} kinds in each list at most, mobs and specials together",
                Tuning::KINDS
            );
            self.reader.error(at, "limit", message);
        }
        self.reader.model.sections.push(ExtraSection {
            tag: Tuning::TAG,
            version: Tuning::VERSION,
            bytes: tuning.to_bytes(),
        });
        Ok(())
    }

    fn director_statement(
        &mut self,
        draft: &mut Draft,
        keyword: &'static str,
        at: Place,
    ) -> Parsed {
        let names_kind = matches!(keyword, "wanderers" | "mob" | "special" | "cache" | "no");
        let subject = if names_kind {
            format!("{keyword} {}", fold_word(self.token.text))
        } else {
            keyword.to_owned()
        };
        self.set(&mut draft.given.insert(subject.clone(), at).map(drop), &subject, at, |_| Ok(()))?;
        let tuning = &mut draft.tuning;
        match keyword {
            "damage" => tuning.damage = self.amount(0, FULL)?,
            "incapacitation" => tuning.incapacitation = self.amount(0, FULL)?,
            "kill" => tuning.kill = self.amount(0, FULL)?,
            "peak" => tuning.peak = self.amount(1, FULL)?,
            "kill reach" => tuning.kill_reach = self.length(0)?,
            "relax distance" => tuning.relax_distance = self.length(1)?,
            "active distance" => tuning.active_distance = self.length(1)?,
            "clearance" => tuning.clearance = self.length(0)?,
            "combat" => tuning.combat = self.duration(0)?,
            "decay" => tuning.decay = self.duration(1)?,
            "sustain" => tuning.sustain = self.durations(0)?,
            "relax" => tuning.relax = self.durations(0)?,
            "crowd" => tuning.crowd = self.count(0)?,
            "boss spacing" => tuning.boss_spacing = self.span(|parser| parser.length(1))?,
            _ => self.population(draft, keyword)?,
        }
        Ok(())
    }

    fn population(&mut self, draft: &mut Draft, keyword: &str) -> Parsed {
        match keyword {
            "no" => {
                let roles = [Role::Wanderer, Role::Mob, Role::Special, Role::Boss, Role::Cache];
                let names = ["wanderers", "mobs", "specials", "bosses", "caches"];
                let name = self.one_of(&names)?;
                roles
                    .into_iter()
                    .zip(names)
                    .filter(|pair| pair.1 == name)
                    .for_each(|(role, _)| _ = draft.clear_defaults(role));
            }
            "bosses" => draft.clear_defaults(Role::Boss).bosses = self.deck()?,
            "wanderers" => {
                let mut wanderers = Wanderers::new(&self.kind()?.text);
                if self.eat("density") {
                    wanderers.density = self.amount(0, Tuning::COUNT * ONE)?;
                }
                draft.clear_defaults(Role::Wanderer).wanderers.push(wanderers);
            }
            "cache" => {
                let caches =
                    Caches { kind: self.kind()?.text, count: self.span(|parser| parser.count(0))? };
                draft.clear_defaults(Role::Cache).caches.push(caches);
            }
            _ => {
                let wave = self.wave(keyword == "mob")?;
                draft.clear_defaults(wave.role).waves.push(wave);
            }
        }
        Ok(())
    }

    fn kind(&mut self) -> Parsed<Name> {
        if self.at_number() || self.token.is_any(MOB) || self.token.is_any(&["density", "most"]) {
            return self
                .expected("the name of a kind")
                .help("name the kind first, as in: mob Common every 90..180")
                .fail();
        }
        self.name("the name of a kind", Reads(Symbol::Spawn))
    }

    fn wave(&mut self, is_mob: bool) -> Parsed<Wave> {
        let kind = self.kind()?.text;
        let (mut wave, options) = if is_mob {
            (Wave::mob(&kind), MOB)
        } else {
            (Wave::special(&kind, Approach::Anywhere), SPECIAL)
        };
        while !self.at_statement_end() && !self.at_block() {
            let option = self.one_of(options)?;
            self.wave_option(&mut wave, option)?;
        }
        if self.at_block() {
            self.block(
                if is_mob { "a mob" } else { "a special" },
                options,
                |parser, option, _| parser.wave_option(&mut wave, option),
            )?;
        }
        Ok(wave)
    }

    fn wave_option(&mut self, wave: &mut Wave, option: &str) -> Parsed {
        match option {
            "every" => wave.every = self.durations(1)?,
            "size" => wave.size = self.span(|parser| parser.count(1))?,
            "grows" => wave.growth = self.duration(0)?,
            "most" => wave.most = self.count(1)?,
            "ahead" => wave.approach = Approach::Ahead,
            "above" => wave.approach = Approach::Above,
            "anywhere" => wave.approach = Approach::Anywhere,
            _ => {
                let (at, has_share) = (
                    self.token.at,
                    self.token.text.starts_with(|c: char| c.is_ascii_digit() || c == '.'),
                );
                let (share, has_sign) = if has_share { self.percent()? } else { (100.0, true) };
                if !has_sign {
                    return self
                        .reader
                        .error(at, "syntax", "this is a percentage, and needs its %")
                        .help("as in: behind 75%")
                        .fail();
                }
                (wave.approach, wave.behind) = (Approach::Behind, share.round() as u64);
            }
        }
        Ok(())
    }

    fn deck(&mut self) -> Parsed<Vec<String>> {
        let (start, mut cards) = (self.token.at, Vec::<String>::new());
        while cards.is_empty() || !self.at_statement_end() && cards.len() <= Tuning::KINDS {
            let card = if self.eat("nothing") { String::new() } else { self.kind()?.text };
            if !card.is_empty() && cards.iter().any(|other| other.eq_ignore_ascii_case(&card)) {
                return self
                    .reader
                    .error(
                        self.since(start),
                        "repeated-name",
                        format!("\"{card}\" is in the deck twice"),
                    )
                    .fail();
            }
            cards.push(card);
            self.eat(",");
        }
        if cards.len() == 1 {
            let message = "a deck of one card would deal it twice running";
            return self
                .reader
                .error(start, "conflict", message)
                .help("add another boss, or \"nothing\"; for none, write \"no bosses\"")
                .fail();
        }
        Ok(cards)
    }

    /// In thousandths.
    fn amount(&mut self, least: u64, most: u64) -> Parsed<u64> {
        let at = self.token.at;
        let amount = (f64::from(self.number()?) * ONE as f64).round();
        if (least as f64..=most as f64).contains(&amount) {
            return Ok(amount as u64);
        }
        self.out_of_range(
            at,
            format!("this must be from {} to {}", least as f64 / ONE as f64, most / ONE),
        )
    }

    fn length(&mut self, least: u64) -> Parsed<u64> {
        self.amount(least, 1_000_000_000 * ONE)
    }

    fn count(&mut self, least: i64) -> Parsed<u64> {
        self.whole_number(least..=Tuning::COUNT as i64).map(|count| count as u64)
    }

    fn duration(&mut self, least: u64) -> Parsed<u64> {
        let at = self.token.at;
        let time = self.time()?;
        self.checked_span(Span::new(time, time), least, at).map(|span| span.low)
    }

    fn durations(&mut self, least: u64) -> Parsed<Span> {
        let at = self.token.at;
        let interval = self.interval()?;
        self.checked_span(Span::new(interval.low, interval.high), least, at)
    }

    fn checked_span(&mut self, span: Span, least: u64, start: Place) -> Parsed<Span> {
        match span {
            _ if span.low < least => {
                self.out_of_range(self.since(start), "this time must be above 0")
            }
            _ if span.high > Tuning::LARGEST => {
                self.out_of_range(self.since(start), "this time may be 12 days at most")
            }
            _ => Ok(span),
        }
    }

    /// One number, or a range of them.
    fn span(&mut self, end: fn(&mut Self) -> Parsed<u64>) -> Parsed<Span> {
        let at = self.token.at;
        let low = end(self)?;
        let high = if self.eat("..") { end(self)? } else { low };
        self.in_order(low <= high, at).map(|()| Span::new(low, high))
    }
}
